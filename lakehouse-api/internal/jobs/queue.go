// Package jobs runs durable background work.
//
// The jobs table is what users see, and decides whose turn it is. River
// delivers each job to a worker, again after a failed attempt, and carries
// cancellations between processes. Any process may queue and watch jobs; only
// the one that holds the data directory's worker lock runs them.
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"
	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
)

const (
	// Each sweep has a worker pool of its own, so a few at once fill a machine.
	concurrentJobs = 8
	watchInterval  = 25 * time.Millisecond
)

// Handler does a job. It may call report from any goroutine, and must return
// soon after ctx ends. Its error is shown to users, so it must hold no secret.
type Handler func(ctx context.Context, job Job, report func(Progress)) error

// Queue stores jobs, and runs them once started.
type Queue struct {
	db       *database.DB
	logger   *slog.Logger
	river    *river.Client[*sql.Tx]
	handlers map[Kind]Handler
	backoff  func(attempt int) time.Duration

	mu       sync.Mutex
	lock     *flock.Flock
	owner    bool
	stop     context.CancelFunc
	stopping <-chan struct{}
	stopped  chan struct{}
}

// New returns a queue over the database in dataDir. It runs nothing until Start.
func New(db *database.DB, dataDir string, logger *slog.Logger) (*Queue, error) {
	queue := &Queue{
		db: db, logger: logger, handlers: map[Kind]Handler{}, backoff: backoff,
		lock: flock.New(filepath.Join(dataDir, "worker.lock")),
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: queue})
	var err error
	queue.river, err = river.NewClient(riversqlite.New(db.Writer()), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: concurrentJobs}},
		Logger:  slog.New(errorsOnly{logger.Handler()}),
		// A first sweep of a large lake can take hours.
		JobTimeout: -1,
		// River drops the wake-up for a job that is inserted within the cooldown of another.
		FetchCooldown: river.FetchCooldownMin,
	})
	return queue, err
}

// Handle sets the handler of a kind of job. Call it before Start.
func (q *Queue) Handle(kind Kind, handler Handler) {
	q.handlers[kind] = handler
}

// Enqueue returns a job that will start after this call: the one that is
// already queued for the catalog, or else a new one. Only a manual request
// queues behind a running job; any other is answered with that job, so that a
// slow sweep is not followed by one for a tick that it overran.
func (q *Queue) Enqueue(ctx context.Context, kind Kind, catalog string, trigger Trigger) (Job, error) {
	var job record
	err := q.db.Write(ctx, func(tx *gorm.DB) error {
		others, err := unfinished(tx.Where("kind = ?", kind), catalog)
		if err != nil {
			return err
		}
		for _, job = range others {
			if trigger != Manual {
				return q.redeliverIfLost(tx, &job)
			}
			if job.State == Queued {
				job.TriggeredBy = Manual
				return q.restart(tx, &job)
			}
		}
		job = record{Kind: kind, Catalog: catalog, TriggeredBy: trigger, State: Queued, CreatedMs: time.Now().UnixMilli()}
		if err := tx.Create(&job).Error; err != nil {
			return err
		}
		return q.deliver(tx, &job)
	})
	return job.view(), err
}

// redeliverIfLost mends a queued job that River will not deliver, as after a
// spell of failed writes. It would otherwise absorb every scheduled sweep.
func (q *Queue) redeliverIfLost(tx *gorm.DB, job *record) error {
	if job.State != Queued || job.DeliveryID == nil {
		return nil
	}
	sent, err := q.river.JobGetTx(tx.Statement.Context, sqlTx(tx), *job.DeliveryID)
	if errors.Is(err, rivertype.ErrNotFound) || err == nil && (sent.FinalizedAt != nil || sent.State == rivertype.JobStateRunning) {
		return q.deliver(tx, job)
	}
	return err
}

// Retry queues a failed or cancelled job again, under the same id.
func (q *Queue) Retry(ctx context.Context, id int64) (Job, error) {
	var job record
	err := q.db.Write(ctx, func(tx *gorm.DB) (err error) {
		if job, err = load(tx, id); err != nil {
			return err
		}
		if job.State != Failed && job.State != Cancelled {
			return server.Errorf(server.CodeConflict, "only a failed or cancelled job can be retried, and the state of job %d is %s", id, job.State)
		}
		job.TriggeredBy, job.Error, job.Progress, job.StartedMs = Manual, "", Progress{}, nil
		return q.restart(tx, &job)
	})
	return job.view(), err
}

// restart gives a job a full set of attempts, the first of them at once.
func (q *Queue) restart(tx *gorm.DB, job *record) error {
	job.State, job.Attempt, job.CancelRequested, job.FinishedMs, job.RetryMs = Queued, 0, false, nil, nil
	return q.deliver(tx, job)
}

// deliver saves a job with a new delivery, which makes any earlier one stale.
func (q *Queue) deliver(tx *gorm.DB, job *record) error {
	inserted, err := q.river.InsertTx(tx.Statement.Context, sqlTx(tx), delivery{JobID: job.ID}, nil)
	if err != nil {
		return err
	}
	job.DeliveryID = &inserted.Job.ID
	return tx.Save(job).Error
}

// Cancel ends a queued job, or tells a running one to stop.
func (q *Queue) Cancel(ctx context.Context, id int64) (Job, error) {
	var job record
	err := q.db.Write(ctx, func(tx *gorm.DB) (err error) {
		if job, err = load(tx, id); err != nil || job.State == Cancelled {
			return err
		}
		if job.State.Finished() {
			return server.Errorf(server.CodeConflict, "job %d has already %s, so there is nothing to cancel", id, job.State)
		}
		return q.cancel(tx, &job)
	})
	return job.view(), err
}

func (q *Queue) cancel(tx *gorm.DB, job *record) error {
	if job.DeliveryID != nil {
		_, err := q.river.JobCancelTx(tx.Statement.Context, sqlTx(tx), *job.DeliveryID)
		if err != nil && !errors.Is(err, rivertype.ErrNotFound) {
			return err
		}
	}
	job.CancelRequested = true
	if job.State == Queued {
		job.finish(Cancelled)
	}
	return tx.Save(job).Error
}

// CancelAll cancels a catalog's jobs and waits until none of them is running.
func (q *Queue) CancelAll(ctx context.Context, catalog string) error {
	var active []record
	err := q.db.Write(ctx, func(tx *gorm.DB) (err error) {
		if active, err = unfinished(tx, catalog); err != nil {
			return err
		}
		for i := range active {
			if err := q.cancel(tx, &active[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, job := range active {
		if _, err := q.Wait(ctx, job.ID, func(Job) {}); err != nil {
			return err
		}
	}
	return nil
}

// Wait calls watch whenever a job changes, and returns it once it has
// finished. It polls, because the job may be running in another process.
func (q *Queue) Wait(ctx context.Context, id int64, watch func(Job)) (Job, error) {
	var seen Job
	for {
		// If the process that was running the job has died, nothing else would end it.
		if _, err := q.takeOver(ctx); err != nil {
			return seen, err
		}
		job, err := q.Get(context.WithoutCancel(ctx), id)
		if err != nil {
			return seen, fmt.Errorf("watching job %d: %w", id, err)
		}
		if !reflect.DeepEqual(job, seen) {
			seen = job
			watch(job)
		}
		if job.State.Finished() {
			return job, nil
		}
		if !pause(ctx, watchInterval) {
			return job, ctx.Err()
		}
	}
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// sqlTx lets River write in the same transaction as GORM.
func sqlTx(tx *gorm.DB) *sql.Tx {
	return tx.Statement.ConnPool.(*sql.Tx)
}
