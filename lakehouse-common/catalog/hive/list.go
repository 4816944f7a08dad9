package hive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/hive/metastore"
	model "lakehouse/common/catalog/internal/metastore"
	"lakehouse/common/fault"
)

const (
	maxPasses = 4
	// maxFailuresInBatch ends the search for a batch's bad tables when all seem to be bad.
	maxFailuresInBatch = 5
)

type tableName struct{ database, table string }

func (n tableName) name() catalog.Name {
	return catalog.Name{Namespace: []string{n.database}, Table: n.table}
}

// lister gathers one listing. The metastore has no snapshots, so a table that is renamed meanwhile can
// be missed under both names, and would pass for dropped. The names are therefore read again, until
// a pass finds nothing gone.
type lister struct {
	client *metastore.Client

	mutex sync.Mutex
	found map[tableName]model.Description
	// failures are those of single tables, and of whole databases under an empty table name.
	failures map[tableName]error
	named    map[tableName]bool
	vanished bool
}

func (c hiveCatalog) List(ctx context.Context) (catalog.Listing, error) {
	l := &lister{client: c.Client, found: map[tableName]model.Description{}, failures: map[tableName]error{}}
	for pass := 1; ; pass++ {
		if err := l.pass(ctx); err != nil {
			return l.listing(), err
		}
		if len(l.failures) > 0 {
			return l.listing(), l.failure()
		}
		for name, entry := range l.found {
			if !l.named[name] {
				l.vanished = l.vanished || entry.Table != nil
				delete(l.found, name)
			}
		}
		switch {
		case pass > 1 && !l.vanished:
			return l.listing(), nil
		case pass == maxPasses:
			return l.listing(), fault.New(fault.Other, "collect again", "tables kept being renamed or dropped while the metastore was listed")
		}
	}
}

// pass reads all names, and the tables that earlier passes have not.
func (l *lister) pass(ctx context.Context) error {
	databases, err := l.client.Databases(ctx)
	if err != nil {
		return err
	}
	l.named, l.vanished = map[tableName]bool{}, false
	var listings, batches []func(context.Context) error
	filter := catalog.FilterOf(ctx)
	for _, database := range databases {
		if !filter.MayInclude([]string{database}) {
			continue
		}
		listings = append(listings, func(ctx context.Context) error {
			names, err := l.client.TableNames(ctx, database)
			if err != nil {
				return l.fail(ctx, tableName{database: database}, err)
			}
			names = slices.DeleteFunc(names, func(table string) bool { return !filter.Includes(tableName{database, table}.name()) })
			l.mutex.Lock()
			defer l.mutex.Unlock()
			for batch := range slices.Chunk(l.noteNames(database, names), l.client.BatchSize()) {
				batches = append(batches, func(ctx context.Context) error { return l.readBatch(ctx, database, batch) })
			}
			return nil
		})
	}
	if err := l.runAll(ctx, listings); err != nil {
		return err
	}
	return l.runAll(ctx, batches)
}

func (l *lister) runAll(ctx context.Context, tasks []func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.client.Concurrency())
	for _, task := range tasks {
		group.Go(func() error { return task(ctx) })
	}
	return group.Wait()
}

func (l *lister) noteNames(database string, names []string) (unread []string) {
	for _, table := range names {
		name := tableName{database, table}
		if _, isRead := l.found[name]; !isRead && !l.named[name] {
			unread = append(unread, table)
		}
		l.named[name] = true
	}
	return unread
}

// readBatch asks singly for whatever the batch did not bring: one bad table fails
// a whole batch, and only a single request says why a table was left out.
func (l *lister) readBatch(ctx context.Context, database string, names []string) error {
	tables, err := l.client.Tables(ctx, database, names)
	if endsListing(ctx, err) {
		return err
	}
	brought := map[string]*metastore.Table{}
	for _, table := range tables {
		brought[strings.ToLower(table.TableName)] = table
	}
	failures := 0
	for _, name := range names {
		table, key := brought[strings.ToLower(name)], tableName{database, name}
		if table == nil {
			if failures == maxFailuresInBatch {
				continue
			}
			if table, err = l.client.Table(ctx, database, name); err != nil {
				if !errors.Is(err, metastore.ErrNotFound) {
					failures++
				}
				if err := l.fail(ctx, key, err); err != nil {
					return err
				}
				continue
			}
		}
		l.mutex.Lock()
		l.found[key] = entryOf(key.name(), table).Describe()
		l.mutex.Unlock()
	}
	return nil
}

func endsListing(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || fault.IsOutage(err) || fault.KindOf(err) == fault.Unauthenticated)
}

// fail notes a failure, or returns it if the listing cannot go on.
func (l *lister) fail(ctx context.Context, name tableName, err error) error {
	if endsListing(ctx, err) {
		return err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if errors.Is(err, metastore.ErrNotFound) {
		l.vanished = true
	} else {
		l.failures[name] = err
	}
	return nil
}

func compareNames(a, b tableName) int { return a.name().Compare(b.name()) }

func (l *lister) failure() error {
	first := slices.MinFunc(slices.Collect(maps.Keys(l.failures)), compareNames)
	what := first.name().String()
	if first.table == "" {
		what = "the database " + first.database
	}
	if len(l.failures) > 1 {
		what += fmt.Sprintf(" and at least %d more", len(l.failures)-1)
	}
	return fmt.Errorf("cannot read %s: %w", what, l.failures[first])
}

func (l *lister) listing() (listing catalog.Listing) {
	for _, name := range slices.SortedFunc(maps.Keys(l.found), compareNames) {
		l.found[name].AddTo(&listing)
	}
	return listing
}
