package collector

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"lakehouse/api/internal/jobs"
)

// Timetable knows when each catalog is next to be swept.
type Timetable interface {
	Due(ctx context.Context, now time.Time) (map[string]jobs.Trigger, error)
	MarkQueued(ctx context.Context, name string, now time.Time) error
}

// Enqueuer queues jobs.
type Enqueuer interface {
	Enqueue(ctx context.Context, kind jobs.Kind, catalog string, trigger jobs.Trigger) (jobs.Job, error)
}

// Scheduler queues the sweeps that fall due. The timetable is in the database
// and not in timers, so it outlives a restart and follows another process's edits.
type Scheduler struct {
	Timetable Timetable
	Queue     Enqueuer
	Logger    *slog.Logger
}

// Run queues sweeps until ctx ends.
func (s Scheduler) Run(ctx context.Context) {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			// A query that is cut short only spoils a connection, to save a millisecond.
			if err := s.QueueDue(context.WithoutCancel(ctx), now); err != nil {
				s.Logger.Error("cannot queue a scheduled sweep", "error", err)
			}
		}
	}
}

// QueueDue queues a sweep of each catalog that is due at now. It marks them
// afterwards, so that a crash in between repeats a sweep and never loses one.
func (s Scheduler) QueueDue(ctx context.Context, now time.Time) error {
	due, problems := s.Timetable.Due(ctx, now)
	for name, trigger := range due {
		_, err := s.Queue.Enqueue(ctx, jobs.Sweep, name, trigger)
		if err == nil {
			err = s.Timetable.MarkQueued(ctx, name, now)
		}
		problems = errors.Join(problems, err)
	}
	return problems
}
