package scans

import (
	"context"
	"errors"
	"time"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/catalog"
	"lakehouse/common/inventory"
	"lakehouse/common/storage"
)

const (
	// maxUpdates bounds how often an update is made again because a sweep overtook it.
	maxUpdates    = 8
	sweepInterval = 200 * time.Millisecond
)

// scan brings a table up to date on both sides of the listing, so that what it wrote or released meanwhile is known as such.
func (r *run) scan(ctx context.Context, tableID int64) (found *inventory.Reconciliation, err error) {
	defer inventory.RecoverInto(&err)
	listed := ledger.Listed{TableID: tableID, JobID: r.job.ID}
	if listed.Store, err = r.refresh(ctx, tableID); err != nil {
		return nil, err
	}
	start, err := r.ledger.StartScan(ctx, tableID)
	if err != nil {
		return nil, err
	}
	listed.Mark = start.Mark
	for _, folder := range start.Folders {
		listing, mark := r.shared[folder].listingFor(ctx, r, tableID, listed.Store)
		if listing == nil {
			if listing, err = r.list(ctx, listed.Store, folder); err != nil {
				return nil, err
			}
			defer listing.Close()
		} else {
			listed.Mark = listed.Mark.Earlier(mark)
		}
		listed.Listings = append(listed.Listings, listing)
	}
	if listed.Unsure, err = r.refreshRivals(ctx, tableID); err != nil {
		return nil, err
	}
	if _, err := r.refresh(ctx, tableID); err != nil {
		return nil, err
	}
	err = r.update(ctx, tableID, func(ledger.ScanTarget) (err error) {
		select {
		case r.comparisons <- struct{}{}:
			defer func() { <-r.comparisons }()
		case <-ctx.Done():
			return ctx.Err()
		}
		found, err = r.ledger.RecordScan(ctx, listed)
		return err
	})
	return found, err
}

func (r *run) list(ctx context.Context, store storage.Store, folder string) (*inventory.Listing, error) {
	return inventory.List(ctx, store, folder, func(files, bytes int64) {
		r.count(func(p *jobs.Progress) { p.ListedFiles, p.ListedBytes = p.ListedFiles+files, p.ListedBytes+bytes })
	})
}

// refreshRivals reports whether some could not be brought up to date.
func (r *run) refreshRivals(ctx context.Context, tableID int64) (unsure bool, _ error) {
	rivals, err := r.ledger.Rivals(ctx, tableID)
	for _, id := range rivals {
		_, err := r.refresh(ctx, id)
		if err == nil {
			var rival ledger.ScanTarget
			rival, err = r.ledger.ScanTarget(ctx, id)
			unsure = unsure || rival.Incomplete
		}
		unsure = unsure || (err != nil && !errors.Is(err, ledger.ErrNotTracked))
	}
	return unsure, errors.Join(err, ctx.Err())
}

func (r *run) refresh(ctx context.Context, tableID int64) (store storage.Store, err error) {
	err = r.update(ctx, tableID, func(table ledger.ScanTarget) error {
		connection, err := r.connect(ctx, table.Catalog)
		if err != nil {
			return err
		}
		source := collector.Source{Name: table.Catalog, Catalog: connection.Catalog, Store: connection.Store, PathMap: connection.PathMap}
		store, err = r.refresher.Refresh(catalog.WithFilter(ctx, connection.Filter), source, table.Tracked)
		return err
	})
	return store, err
}

// update changes a table, giving way to a sweep that is at work on it.
func (r *run) update(ctx context.Context, tableID int64, change func(ledger.ScanTarget) error) error {
	return r.alone(ctx, tableID, func() error {
		for attempt := 1; ; attempt++ {
			table, err := r.afterSweep(ctx, tableID)
			if err != nil {
				return err
			}
			if err := change(table); !ledger.IsSuperseded(err) || attempt == maxUpdates {
				return err
			}
		}
	})
}

// afterSweep returns a table once no sweep is updating it. An update that failed leaves the same sign, so the job is asked too.
func (r *run) afterSweep(ctx context.Context, tableID int64) (ledger.ScanTarget, error) {
	for {
		table, err := r.ledger.ScanTarget(ctx, tableID)
		if err != nil || !table.Updating {
			return table, err
		}
		activity, err := r.queue.Activity(ctx, table.Catalog)
		if err != nil || activity.Active == nil || activity.Active.State != jobs.Running {
			return table, err
		}
		select {
		case <-ctx.Done():
			return table, ctx.Err()
		case <-time.After(sweepInterval):
		}
	}
}
