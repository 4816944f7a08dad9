package collector

import (
	"context"
	"errors"
	"time"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/jobs"
	"lakehouse/common/catalog"
)

// Connector opens a saved catalog.
type Connector interface {
	Connect(ctx context.Context, name string) (catalogs.Connection, error)
}

// SweepFunc is Sweeper.Sweep.
type SweepFunc func(ctx context.Context, source Source, options Options, report func(Progress)) (Progress, error)

// A catalog that takes longer than this to fail has been through its driver's
// own timeouts and retries.
const slowFailure = 5 * time.Second

// SweepJob returns the handler of sweep jobs. Each table commits by itself,
// so another attempt resumes where the last one stopped.
func SweepJob(connector Connector, sweep SweepFunc) jobs.Handler {
	return func(ctx context.Context, job jobs.Job, report func(jobs.Progress)) error {
		started, watched := time.Now(), job.Trigger != jobs.Scheduled
		connection, err := connector.Connect(ctx, job.Catalog)
		if errors.Is(err, catalogs.ErrRemoved) {
			return jobs.Permanent(err)
		}
		if err != nil {
			connection = catalogs.Connection{Catalog: unopened{err}}
		}
		defer func() { _ = connection.Catalog.Close() }()
		source := Source{
			Name: job.Catalog, Catalog: connection.Catalog, Store: connection.Store,
			PathMap: connection.PathMap, Includes: connection.Filter.Includes,
		}
		progress, err := sweep(catalog.WithFilter(ctx, connection.Filter), source, Options{RetryIncomplete: watched}, report)
		report(progress)
		// Whoever is waiting would rather learn of a wrong address than sit through it again.
		if err != nil && watched && progress.Total == 0 && time.Since(started) > slowFailure {
			return jobs.Permanent(err)
		}
		return err
	}
}

// unopened stands for a catalog that could not be opened, so that its tables go stale as in any outage.
type unopened struct{ cause error }

func (u unopened) Probe(context.Context) (catalog.Contact, error) { return catalog.Contact{}, u.cause }
func (u unopened) List(context.Context) (catalog.Listing, error)  { return catalog.Listing{}, u.cause }
func (unopened) Close() error                                     { return nil }

func (u unopened) Current(context.Context, catalog.Name, catalog.Pointer) (catalog.Pointer, error) {
	return catalog.Pointer{}, u.cause
}
