package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"gorm.io/gorm"
)

const (
	maxAttempts      = 3
	progressInterval = 200 * time.Millisecond
)

// backoff is short, so that a wrong address fails while its author is still
// watching. A longer outage is covered by the next scheduled sweep.
func backoff(attempt int) time.Duration {
	return time.Second << (attempt - 1)
}

// Permanent marks a handler's error as one that another attempt cannot cure.
func Permanent(err error) error { return permanentError{err} }

// IsPermanent reports whether an error was marked by Permanent.
func IsPermanent(err error) bool {
	_, permanent := errors.AsType[permanentError](err)
	return permanent
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// delivery is a River job: a request to run one of ours.
type delivery struct {
	JobID int64 `json:"job_id"`
}

func (delivery) Kind() string { return "job" }

type worker struct {
	river.WorkerDefaults[delivery]
	queue *Queue
}

func (w *worker) NextRetry(delivered *river.Job[delivery]) time.Time {
	return time.Now().Add(w.queue.backoff(min(delivered.Attempt, maxAttempts)))
}

// Work returns an error only to have River deliver the job again.
func (w *worker) Work(ctx context.Context, delivered *river.Job[delivery]) error {
	job, claimed, err := w.queue.claim(ctx, delivered)
	if err != nil || !claimed {
		return err
	}
	progress, failure := w.queue.attempt(ctx, job)
	for {
		job, err = w.queue.settle(context.WithoutCancel(ctx), delivered.Args.JobID, progress, failure, ctx.Err() != nil)
		if err == nil {
			break
		}
		// A job left as running, say on a full disk, would block its catalog until a restart.
		w.queue.logger.Error("cannot record the end of a job", "job", delivered.Args.JobID, "error", err)
		select {
		case <-w.queue.stopping: // Not ctx, which a cancellation ends too.
			return err
		case <-time.After(w.queue.backoff(maxAttempts)):
		}
	}
	w.queue.logOutcome(ctx, job)
	if job.State == Queued {
		return failure
	}
	return nil
}

// logOutcome keeps quiet about the many sweeps that find nothing new.
func (q *Queue) logOutcome(ctx context.Context, job record) {
	logger := q.logger.With("job", job.ID, "kind", job.Kind, "catalog", job.Catalog)
	if job.State == Failed {
		logger.WarnContext(ctx, "job failed", "error", job.Error)
		return
	}
	level, progress := slog.LevelInfo, job.Progress
	if job.State == Queued || job.State == Succeeded && progress.Changed+progress.Dropped == 0 {
		level = slog.LevelDebug
	}
	logger.Log(ctx, level, "job "+string(job.State), "tables", progress.Done, "changed", progress.Changed, "failed", progress.Failed, "dropped", progress.Dropped)
}

// claim marks a job as running, unless the delivery is stale or it is another job's turn.
func (q *Queue) claim(ctx context.Context, delivered *river.Job[delivery]) (job record, claimed bool, err error) {
	err = q.db.Write(ctx, func(tx *gorm.DB) error {
		found := tx.Where("id = ? AND delivery_id = ? AND state = ?", delivered.Args.JobID, delivered.ID, Queued).Find(&job)
		if found.Error != nil || found.RowsAffected == 0 {
			return found.Error
		}
		others, err := unfinished(tx.Where("kind = ?", job.Kind), job.Catalog)
		if err != nil {
			return err
		}
		claimed = !slices.ContainsFunc(others, func(other record) bool { return other.State == Running })
		if claimed {
			job.State, job.StartedMs, job.RetryMs, job.Progress = Running, new(time.Now().UnixMilli()), nil, Progress{}
			job.Attempt++
		} else {
			job.DeliveryID = nil // The running job delivers it when it ends.
		}
		return tx.Save(&job).Error
	})
	return job, claimed, err
}

// attempt calls the handler, and saves its progress at a pace that leaves the writer free.
func (q *Queue) attempt(ctx context.Context, job record) (final Progress, failure error) {
	var latest atomic.Pointer[Progress]
	latest.Store(&Progress{})
	saving, stopSaving := context.WithCancel(ctx)
	var saver sync.WaitGroup
	saver.Go(func() { q.saveProgress(saving, job.ID, &latest) })
	defer func() {
		if cause := recover(); cause != nil {
			q.logger.Error("job panicked", "job", job.ID, "panic", cause, "stack", string(debug.Stack()))
			failure = Permanent(errors.New("the job met an unexpected error; the server's log has the cause"))
		}
		stopSaving()
		saver.Wait()
		final = *latest.Load()
	}()
	handler, ok := q.handlers[job.Kind]
	if !ok {
		return final, Permanent(fmt.Errorf("this release cannot run jobs of kind %s", job.Kind))
	}
	return final, handler(ctx, job.view(), func(progress Progress) { latest.Store(&progress) })
}

func (q *Queue) saveProgress(ctx context.Context, id int64, latest *atomic.Pointer[Progress]) {
	var saved *Progress
	for pause(ctx, progressInterval) {
		progress := latest.Load()
		if progress == saved {
			continue
		}
		err := q.db.Write(ctx, func(tx *gorm.DB) error {
			return tx.Select("progress").Updates(&record{ID: id, Progress: *progress}).Error
		})
		if err != nil && ctx.Err() == nil {
			q.logger.Warn("cannot save a job's progress", "job", id, "error", err)
		}
		saved = progress
	}
}

// settle records how an attempt ended, and gives the turn to the jobs behind it.
func (q *Queue) settle(ctx context.Context, id int64, progress Progress, failure error, interrupted bool) (job record, err error) {
	err = q.db.Write(ctx, func(tx *gorm.DB) error {
		if job, err = load(tx, id); err != nil {
			return err
		}
		job.Progress = progress
		switch {
		case failure == nil:
			job.Error = ""
			job.finish(Succeeded)
		case interrupted || job.CancelRequested:
			job.interrupt()
		case IsPermanent(failure) || job.Attempt >= maxAttempts:
			job.Error = failure.Error()
			job.finish(Failed)
		default:
			job.State, job.Error, job.RetryMs = Queued, failure.Error(), new(time.Now().Add(q.backoff(job.Attempt)).UnixMilli())
		}
		if err := tx.Save(&job).Error; err != nil {
			return err
		}
		return q.deliverWaiting(tx, job)
	})
	return job, err
}

func (q *Queue) deliverWaiting(tx *gorm.DB, ended record) error {
	waiting, err := unfinished(tx.Where("kind = ? AND id <> ? AND delivery_id IS NULL", ended.Kind, ended.ID), ended.Catalog)
	if err != nil {
		return err
	}
	for _, job := range waiting {
		if err := q.deliver(tx, &job); err != nil {
			return err
		}
	}
	return nil
}
