package collector

import (
	"context"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/jobs"
)

// Connector opens a saved catalog.
type Connector interface {
	Connect(ctx context.Context, name string) (catalogs.Connection, error)
}

// SweepFunc is Sweeper.Sweep.
type SweepFunc func(ctx context.Context, source Source, options Options, report func(Progress)) (Progress, error)

// SweepJob returns the handler of sweep jobs. Each table commits by itself,
// so another attempt resumes where the last one stopped.
func SweepJob(connector Connector, sweep SweepFunc) jobs.Handler {
	return func(ctx context.Context, job jobs.Job, report func(jobs.Progress)) error {
		connection, err := connector.Connect(ctx, job.Catalog)
		if err != nil {
			return err
		}
		defer func() { _ = connection.Catalog.Close() }()
		source := Source{
			Name: job.Catalog, Catalog: connection.Catalog, Store: connection.Store,
			PathMap: connection.PathMap, Includes: connection.Filter.Includes,
		}
		final, err := sweep(ctx, source, Options{RetryIncomplete: job.Trigger != jobs.Scheduled}, func(progress Progress) {
			report(progress.ofJob())
		})
		report(final.ofJob())
		return err
	}
}

func (p Progress) ofJob() jobs.Progress {
	failures := make([]jobs.Failure, len(p.Failures))
	for i, failure := range p.Failures {
		failures[i] = jobs.Failure(failure)
	}
	return jobs.Progress{
		Total: p.Total, Done: p.Done, Changed: p.Changed, Incomplete: p.Incomplete, Failed: p.Failed, Dropped: p.Dropped,
		Failures: failures,
	}
}
