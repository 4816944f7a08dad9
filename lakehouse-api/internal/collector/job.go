package collector

import (
	"context"
	"time"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/jobs"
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
		var progress Progress
		connection, err := connector.Connect(ctx, job.Catalog)
		if err == nil {
			defer func() { _ = connection.Catalog.Close() }()
			source := Source{
				Name: job.Catalog, Catalog: connection.Catalog, Store: connection.Store,
				PathMap: connection.PathMap, Includes: connection.Filter.Includes,
			}
			progress, err = sweep(ctx, source, Options{RetryIncomplete: watched}, report)
			report(progress)
		}
		// Whoever is waiting would rather learn of a wrong address than sit through it again.
		if err != nil && watched && progress.Total == 0 && time.Since(started) > slowFailure {
			return jobs.Permanent(err)
		}
		return err
	}
}
