package scans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/inventory"
)

const (
	// Listing mostly waits on the network.
	concurrentTables  = 4
	maxListedFailures = 100
)

// run is one attempt at a scan job.
type run struct {
	*Scanner
	job     jobs.Job
	report  func(jobs.Progress)
	shared  map[string]*sharedListing
	outages outages

	connecting  sync.Mutex
	connections map[string]catalogs.Connection

	mutex    sync.Mutex
	progress jobs.Progress
}

// Handle is the handler of both kinds of scan job. Each table commits by itself, so another attempt resumes where the last one stopped.
func (s *Scanner) Handle(ctx context.Context, job jobs.Job, report func(jobs.Progress)) error {
	r := &run{Scanner: s, job: job, report: report, connections: map[string]catalogs.Connection{}}
	defer r.close()
	connection, err := r.connect(ctx, job.Catalog)
	if err != nil {
		return err
	}
	if job.Table != nil {
		err = r.scanOne(ctx, *job.Table)
	} else {
		err = r.scanAll(ctx)
	}
	// What was recorded stays even after a cancel, so its shared files must not be left counted twice.
	err = errors.Join(err, s.ledger.SettleShares(context.WithoutCancel(ctx)))
	if s.Warehouse == nil {
		return err
	}
	if err = errors.Join(err, s.Warehouse.TablesScanned(context.WithoutCancel(ctx), job.Catalog)); err != nil || job.Table != nil {
		return err
	}
	if err := s.Warehouse.Scan(catalog.WithFilter(ctx, connection.Filter), job.Catalog, connection); err != nil {
		return fmt.Errorf("the tables were scanned, but not the warehouse beyond them: %w", err)
	}
	return nil
}

// connect opens a catalog once for the run. A table's twin can be in another than the job's.
func (r *run) connect(ctx context.Context, name string) (connection catalogs.Connection, err error) {
	r.connecting.Lock()
	defer r.connecting.Unlock()
	connection, open := r.connections[name]
	if !open {
		if connection, err = r.catalogs.Connect(ctx, name); err == nil {
			r.connections[name] = connection
		}
	}
	return connection, err
}

func (r *run) close() {
	for _, connection := range r.connections {
		_ = connection.Catalog.Close()
	}
	for _, shared := range r.shared {
		shared.close()
	}
}

func (r *run) scanOne(ctx context.Context, table jobs.Subject) error {
	r.count(func(p *jobs.Progress) { p.Total = 1 })
	err := r.scanAndCount(ctx, table.ID)
	if err != nil && ctx.Err() == nil && !fault.IsOutage(err) {
		return jobs.Permanent(err)
	}
	return err
}

// scanAll fails only if a server was down for every table, or the job was stopped.
func (r *run) scanAll(ctx context.Context) error {
	ids, done, err := r.ledger.Unscanned(ctx, r.job.Catalog, r.job.ID)
	if err != nil {
		return err
	}
	if err := r.findSharedFolders(ctx); err != nil {
		return err
	}
	r.count(func(p *jobs.Progress) { p.Total, p.Done = len(ids)+done, done })
	var group errgroup.Group
	group.SetLimit(concurrentTables)
	for _, id := range ids {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			_ = r.scanAndCount(ctx, id) // Failures are counted, not returned.
			return nil
		})
	}
	_ = group.Wait()
	r.count(func(p *jobs.Progress) {
		slices.SortFunc(p.Failures, func(a, b jobs.Failure) int { return cmp.Compare(a.Table, b.Table) })
	})
	if ctx.Err() == nil && r.progress.Failed == r.progress.Total && r.outages.failures == r.progress.Failed {
		return r.outages.last
	}
	return ctx.Err()
}

func (r *run) scanAndCount(ctx context.Context, tableID int64) error {
	table, err := r.ledger.ScanTarget(ctx, tableID)
	var found *inventory.Reconciliation
	if err == nil {
		found, err = r.outages.guard(table.Pointer.Location, func() (*inventory.Reconciliation, error) { return r.scan(ctx, tableID) })
	}
	switch {
	case err != nil && ctx.Err() != nil:
	case errors.Is(err, ledger.ErrNotTracked), errors.Is(err, catalog.ErrNoSuchTable):
		// Only a sweep can tell a drop from a rename.
		r.count(func(p *jobs.Progress) { p.Done++ })
		return fmt.Errorf("the table has been dropped, renamed or excluded; collect the catalog to see which: %w", err)
	case err != nil:
		r.noteFailure(ctx, tableID, table.Name.String(), err)
	default:
		r.count(func(p *jobs.Progress) {
			p.Done, p.Changed = p.Done+1, p.Changed+1
			if found != nil && found.Flagged {
				p.Flagged++
			}
			if table.Incomplete {
				p.Incomplete++
			}
		})
	}
	return err
}

func (r *run) noteFailure(ctx context.Context, tableID int64, name string, failure error) {
	logger := r.logger.With("catalog", r.job.Catalog, "table", name)
	if panicked, ok := errors.AsType[*inventory.PanicError](failure); ok {
		logger.ErrorContext(ctx, "a table's scan caused a panic", "stack", string(panicked.Stack))
	}
	if err := r.ledger.SetScanProblem(ctx, tableID, failure.Error()); err != nil {
		logger.ErrorContext(ctx, "cannot record why a scan failed", "error", err)
	}
	r.count(func(p *jobs.Progress) {
		if p.Done, p.Failed = p.Done+1, p.Failed+1; len(p.Failures) < maxListedFailures {
			logger.WarnContext(ctx, "cannot scan a table", "error", failure)
			p.Failures = append(p.Failures, jobs.Failure{Table: name, Message: failure.Error()})
		}
	})
}

func (r *run) count(change func(*jobs.Progress)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.progress)
	progress := r.progress
	progress.Failures = slices.Clone(progress.Failures)
	r.report(progress)
}
