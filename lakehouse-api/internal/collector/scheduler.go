package collector

import (
	"context"
	"log/slog"
	"time"

	"lakehouse/api/internal/jobs"
)

// Timetable knows when each catalog is next to be swept.
type Timetable interface {
	Now(ctx context.Context) (time.Time, error)
	QueueDue(ctx context.Context, now time.Time) error
}

// Scheduler queues the sweeps that fall due. The timetable is in the database
// and not in timers, so it outlives a restart and follows another process's
// edits. Every replica runs one.
type Scheduler struct {
	Timetable Timetable
	Logger    *slog.Logger
}

// Run queues sweeps until ctx ends.
func (s Scheduler) Run(ctx context.Context) {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	trouble := jobs.Complaint{Logger: s.Logger, Message: "cannot queue a scheduled sweep"}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// A query that is cut short only spoils a connection, to save a millisecond.
			trouble.Note(s.Tick(context.WithoutCancel(ctx)))
		}
	}
}

// Tick queues the sweeps that are due now.
func (s Scheduler) Tick(ctx context.Context) error {
	now, err := s.Timetable.Now(ctx)
	if err != nil {
		return err
	}
	return s.Timetable.QueueDue(ctx, now)
}
