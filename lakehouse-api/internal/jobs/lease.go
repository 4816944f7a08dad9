package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
)

const (
	// leaseLength is how long the jobs of a replica that is killed, frozen or cut off wait for another.
	leaseLength   = 15 * time.Second
	renewInterval = 2 * time.Second
	// progressInterval leaves SQLite's one writer free most of the time.
	progressInterval = 200 * time.Millisecond
)

var errTakenOver = errors.New("another replica has taken over this job")

func (r record) leaseLock() string { return "lease " + r.Lease }

func (r record) whileLeased(tx *gorm.DB) *gorm.DB {
	return tx.Model(&record{}).Where("id = ? AND lease = ?", r.ID, r.Lease)
}

// holdLease is the fence of an attempt's writes. The lock keeps the job from
// being taken over between this check and the commit.
func (r record) holdLease(tx *gorm.DB) error {
	if err := database.LockShared(tx, r.leaseLock()); err != nil {
		return err
	}
	var held int64
	if err := r.whileLeased(tx).Count(&held).Error; err != nil || held > 0 {
		return err
	}
	return errTakenOver
}

// keepLeases renews the leases of this process's attempts, and saves their progress, until ctx ends.
func (q *Queue) keepLeases(ctx context.Context) {
	trouble := Complaint{Logger: q.logger, Message: "cannot save the progress of a job"}
	for pause(ctx, progressInterval) {
		for _, attempt := range q.attempts() {
			progress := attempt.progress.Load()
			if progress != attempt.saved || q.db.Shared() && time.Since(attempt.renewed) >= renewInterval {
				trouble.Note(q.renew(context.WithoutCancel(ctx), attempt, progress))
			}
		}
	}
}

func (q *Queue) renew(ctx context.Context, attempt *running, progress *Progress) error {
	err := q.db.Write(ctx, func(tx *gorm.DB) error {
		now, err := database.Now(tx)
		if err != nil {
			return err
		}
		return attempt.job.whileLeased(tx).Select("progress", "lease_ends_ms").
			Updates(&record{Progress: *progress, LeaseEndsMs: now.Add(leaseLength).UnixMilli()}).Error
	})
	if err == nil {
		attempt.saved, attempt.renewed = progress, time.Now()
	}
	return err
}

// survey frees the jobs of processes that are gone, and returns the unfinished
// jobs, oldest first, with the time. On SQLite it returns none unless this
// process is the one that runs them.
func (q *Queue) survey(ctx context.Context) (active []record, now time.Time, err error) {
	if !q.db.Shared() {
		if owner, err := q.takeOver(ctx); err != nil || !owner {
			return nil, now, err
		}
	}
	if now, err = database.Now(q.db.Read(ctx)); err != nil {
		return nil, now, err
	}
	if err := q.db.Read(ctx).Omit("progress", "error").Where("state IN ?", []State{Queued, Running}).Order("id").Find(&active).Error; err != nil {
		return nil, now, err
	}
	for i, job := range active {
		if q.db.Shared() && job.State == Running && job.LeaseEndsMs < now.UnixMilli() && !q.isRunning(job) {
			if active[i], err = q.abandon(ctx, job); err != nil {
				return nil, now, err
			}
		}
	}
	return active, now, nil
}

// takeOver reports whether this process is the one that runs SQLite's jobs, and
// makes it so if no other is. The system frees the lock of a process that is killed.
func (q *Queue) takeOver(ctx context.Context) (bool, error) {
	q.ownerMutex.Lock()
	defer q.ownerMutex.Unlock()
	if q.owner {
		return true, nil
	}
	if locked, err := q.workerLock.TryLock(); err != nil || !locked {
		return false, err
	}
	var abandoned []record
	if err := q.db.Read(ctx).Where("state = ?", Running).Find(&abandoned).Error; err != nil {
		return false, err
	}
	for _, job := range abandoned {
		if _, err := q.abandon(ctx, job); err != nil {
			return false, err
		}
	}
	q.owner = true
	return true, nil
}

// abandon ends an attempt whose process is gone, unless it has shown life since
// it was seen. One that had saved nothing counts as a failure: the job may be
// the cause, and would then bring down every process that takes it.
func (q *Queue) abandon(ctx context.Context, seen record) (record, error) {
	job, err := q.change(ctx, seen.ID, func(tx *gorm.DB, job *record, now time.Time) error {
		if job.State != Running || job.Lease != seen.Lease || job.LeaseEndsMs != seen.LeaseEndsMs {
			return nil
		}
		if err := database.Seize(tx, job.leaseLock()); err != nil {
			return err
		}
		q.logger.Info("a job's process is gone or silent, so its attempt is ended", "job", job.ID, "replica", job.Replica)
		switch job.Lease = ""; {
		case job.CancelRequested || job.Progress.Changed > 0:
			job.interrupt(now)
		case job.Attempt >= maxAttempts:
			job.Error = "the process ended abruptly during this job; see whether it ran out of memory or its log shows a crash, then retry"
			job.finish(Failed, now)
		default:
			job.State = Queued
		}
		return tx.Save(job).Error
	})
	if err != nil {
		return job, fmt.Errorf("recovering the interrupted job %d: %w", seen.ID, err)
	}
	return job, nil
}
