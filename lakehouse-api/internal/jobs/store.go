package jobs

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
)

type record struct {
	ID              int64
	Kind            Kind
	Catalog         string
	TriggeredBy     Trigger
	State           State
	Progress        Progress `gorm:"serializer:json"`
	Error           string
	Attempt         int
	CancelRequested bool
	DeliveryID      *int64
	CreatedMs       int64
	StartedMs       *int64
	FinishedMs      *int64
	RetryMs         *int64
}

func (record) TableName() string { return "jobs" }

func (r record) view() Job {
	job := Job{
		ID: r.ID, Kind: r.Kind, Catalog: r.Catalog, Trigger: r.TriggeredBy, State: r.State, Progress: r.Progress,
		Attempt: r.Attempt, MaxAttempts: maxAttempts, CancelRequested: r.CancelRequested,
		CreatedAt:  time.UnixMilli(r.CreatedMs).UTC(),
		StartedAt:  database.Time(r.StartedMs),
		FinishedAt: database.Time(r.FinishedMs),
		RetryAt:    database.Time(r.RetryMs),
	}
	if r.Error != "" {
		job.Error = &r.Error
	}
	return job
}

func (r *record) finish(state State) {
	r.State, r.FinishedMs, r.RetryMs, r.DeliveryID = state, new(time.Now().UnixMilli()), nil, nil
}

func load(db *gorm.DB, id int64) (record, error) {
	var job record
	err := db.Take(&job, "id = ?", id).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return job, server.NotFound("there is no job %d; finished jobs are kept for a limited time", id)
	}
	return job, err
}

// unfinished returns a catalog's running and queued jobs, oldest first.
func unfinished(db *gorm.DB, catalog string) ([]record, error) {
	var found []record
	err := db.Where("catalog = ? AND state IN ?", catalog, []State{Queued, Running}).Order("id").Find(&found).Error
	return found, err
}

// Get returns a job.
func (q *Queue) Get(ctx context.Context, id int64) (Job, error) {
	job, err := load(q.db.Read(ctx), id)
	return job.view(), err
}

// Activity returns the state of a catalog's jobs.
func (q *Queue) Activity(ctx context.Context, catalog string) (Activity, error) {
	var activity Activity
	err := q.db.Snapshot(ctx, func(tx *gorm.DB) error {
		active, err := unfinished(tx, catalog)
		if err != nil {
			return err
		}
		for _, job := range active {
			if activity.Active == nil || job.State == Running {
				activity.Active = new(job.view())
			}
		}
		var last []record
		if err := tx.Where("catalog = ? AND finished_ms IS NOT NULL", catalog).Order("finished_ms DESC, id DESC").Limit(1).Find(&last).Error; err != nil {
			return err
		}
		if len(last) > 0 {
			activity.Last = new(last[0].view())
		}
		var success struct{ FinishedMs *int64 }
		err = tx.Raw("SELECT MAX(finished_ms) AS finished_ms FROM jobs WHERE catalog = ? AND state = ?", catalog, Succeeded).Scan(&success).Error
		activity.LastSuccessAt = database.Time(success.FinishedMs)
		return err
	})
	return activity, err
}

// prune deletes jobs that finished before cutoff. A catalog's newest job in
// each state stays, so that its last success is known however long ago it was.
func (q *Queue) prune(ctx context.Context, cutoff time.Time) error {
	return q.db.Write(ctx, func(tx *gorm.DB) error {
		return tx.Exec("DELETE FROM jobs WHERE finished_ms < ? AND id NOT IN (SELECT MAX(id) FROM jobs GROUP BY kind, catalog, state)", cutoff.UnixMilli()).Error
	})
}
