package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"gorm.io/gorm"
)

const (
	retention     = 14 * 24 * time.Hour
	pruneInterval = time.Hour
	lockInterval  = 250 * time.Millisecond
)

// Start runs jobs until Close: at once, or as soon as the process that runs
// them now has ended. Calling it again does nothing.
func (q *Queue) Start(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stop != nil {
		return
	}
	ctx, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	q.stopping, q.stopped = ctx.Done(), make(chan struct{})
	go func() {
		defer close(q.stopped)
		q.run(ctx)
	}()
}

// Close interrupts the running jobs, which stay queued for the next start.
func (q *Queue) Close() error {
	q.mu.Lock()
	stop, stopped := q.stop, q.stopped
	q.mu.Unlock()
	if stop != nil {
		stop()
		<-stopped
	}
	return q.lock.Unlock()
}

func (q *Queue) run(ctx context.Context) {
	for !q.startWorking(ctx) {
		if !pause(ctx, lockInterval) {
			return
		}
	}
	for {
		if err := q.prune(ctx, time.Now().Add(-retention)); err != nil && ctx.Err() == nil {
			q.logger.Error("cannot prune old jobs", "error", err)
		}
		if !pause(ctx, pruneInterval) {
			break
		}
	}
	if err := q.river.StopAndCancel(context.WithoutCancel(ctx)); err != nil {
		q.logger.Error("cannot stop the job queue", "error", err)
	}
}

func (q *Queue) startWorking(ctx context.Context) bool {
	owner, err := q.takeOver(ctx)
	if owner {
		err = q.river.Start(context.WithoutCancel(ctx))
	}
	if err != nil && ctx.Err() == nil {
		q.logger.Error("cannot start the job queue", "error", err)
	}
	return owner && err == nil
}

// takeOver reports whether this process is the one that runs jobs, and makes
// it so if no other is. The system frees the lock of a process that is killed.
func (q *Queue) takeOver(ctx context.Context) (bool, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.owner {
		return true, nil
	}
	if locked, err := q.lock.TryLock(); err != nil || !locked {
		return false, err
	}
	if err := q.db.Write(ctx, q.requeueAbandoned); err != nil {
		return false, fmt.Errorf("recovering interrupted jobs: %w", err)
	}
	q.owner = true
	return true, nil
}

// requeueAbandoned runs when the lock has just been taken, so whatever is
// marked as running is not. River alone would never rescue a job with no timeout.
func (q *Queue) requeueAbandoned(tx *gorm.DB) error {
	for _, table := range []string{"river_job", "river_leader"} {
		if err := tx.Exec("DELETE FROM " + table).Error; err != nil {
			return err
		}
	}
	var abandoned []record
	if err := tx.Where("state IN ?", []State{Queued, Running}).Order("id").Find(&abandoned).Error; err != nil {
		return err
	}
	for _, job := range abandoned {
		if job.State == Running {
			job.abandon()
		}
		if job.State == Queued {
			if err := q.deliver(tx, &job); err != nil {
				return err
			}
		} else if err := tx.Save(&job).Error; err != nil {
			return err
		}
	}
	return nil
}

// abandon ends an attempt whose process died. One that had saved nothing counts
// as a failure: the job may be the cause, and would then bring down every restart.
func (r *record) abandon() {
	switch {
	case r.CancelRequested || r.Progress.Changed > 0:
		r.interrupt()
	case r.Attempt >= maxAttempts:
		r.Error = "the process ended abruptly during this job; see whether it ran out of memory or its log shows a crash, then retry"
		r.finish(Failed)
	default:
		r.State = Queued
	}
}

// interrupt ends an attempt that was stopped from outside. It does not count as a failure.
func (r *record) interrupt() {
	if r.CancelRequested {
		r.finish(Cancelled)
		return
	}
	r.State, r.DeliveryID = Queued, nil
	r.Attempt--
}

// errorsOnly silences River's routine messages, whose job ids are not ours.
type errorsOnly struct{ slog.Handler }

func (h errorsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError && h.Handler.Enabled(ctx, level)
}
