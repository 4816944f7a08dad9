package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/database/databasetest"
)

func TestCatalogsThatHangKeepNoOtherWaiting(t *testing.T) {
	p := start(t, t.TempDir())
	const hanging = 12
	for i := range hanging {
		p.enqueue(fmt.Sprint("hangs", i), Scheduled)
	}
	for range hanging {
		<-p.attempts
	}
	job := p.enqueue("prod", Scheduled)
	p.running(job).end <- nil
	p.ends(job, Succeeded)
}

func replicas(t *testing.T) (a, b process) {
	databasetest.NeedPostgres(t)
	t.Parallel()
	dir := t.TempDir()
	a, b = open(t, dir), open(t, dir)
	a.Replica, b.Replica = "a", "b"
	return a, b
}

func TestReplicasRunEachJobOnceAndSayWhichDid(t *testing.T) {
	a, b := replicas(t)
	var queued []Job
	for i := range 20 {
		queued = append(queued, a.enqueue(fmt.Sprint("catalog", i), Scheduled))
	}
	a.Start(t.Context())
	b.Start(t.Context())
	ranOn := map[int64][]string{}
	for range queued {
		select {
		case work := <-a.attempts:
			ranOn[work.ID] = append(ranOn[work.ID], "a")
			work.end <- nil
		case work := <-b.attempts:
			ranOn[work.ID] = append(ranOn[work.ID], "b")
			work.end <- nil
		}
	}
	for _, job := range queued {
		job = b.ends(job, Succeeded)
		assert.Equal(t, []string{job.Replica}, ranOn[job.ID])
		assert.Equal(t, 1, job.Attempt)
	}
}

func TestABusyReplicaLeavesANewJobToAnIdleOne(t *testing.T) {
	a, b := replicas(t)
	a.Start(t.Context())
	a.running(a.enqueue("first", Manual))
	now := time.Now()
	job := record{Catalog: "second", CreatedMs: now.UnixMilli()}
	assert.False(t, a.wants(job, now))
	assert.True(t, b.wants(job, now))
	assert.True(t, a.wants(job, now.Add(time.Second)), "but not for long")
}

func TestALeaseIsRenewedWhileAJobMakesNoProgress(t *testing.T) {
	a, b := replicas(t)
	a.Start(t.Context())
	job := a.enqueue("prod", Manual)
	a.running(job)
	leaseEnd := func() int64 {
		stored, err := load(b.db.Read(t.Context()), job.ID)
		require.NoError(t, err)
		return stored.LeaseEndsMs
	}
	first := leaseEnd()
	assert.Eventually(t, func() bool { return leaseEnd() > first }, time.Minute, 50*time.Millisecond)
}

func writeKey(ctx context.Context, p process, secret string, beforeCommit func()) error {
	return p.db.Write(ctx, func(tx *gorm.DB) error {
		err := tx.Exec("INSERT INTO signing_keys (id, secret) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret", secret).Error
		beforeCommit()
		return err
	})
}

// The frozen replica is one that claims a job and never starts its loops.
func TestAReplicaThatWakesCannotWriteOverItsSuccessor(t *testing.T) {
	frozen, successor := replicas(t)
	job := frozen.enqueue("prod", Manual)
	claimed, ok, err := frozen.claim(t.Context(), job.ID)
	require.NoError(t, err)
	require.True(t, ok)
	frozen.launch(t.Context(), new(sync.WaitGroup), claimed)
	stale := frozen.running(job)

	var resumed attempt
	err = writeKey(stale.ctx, frozen, "in the middle of a transaction", func() {
		successor.execute("UPDATE jobs SET lease_ends_ms = 0")
		successor.Start(t.Context())
		resumed = successor.running(job)
		require.NoError(t, writeKey(resumed.ctx, successor, "successor", func() {}))
	})
	require.Error(t, err)
	require.ErrorIs(t, writeKey(context.WithoutCancel(stale.ctx), frozen, "after waking", func() {}), errTakenOver)
	attempt := frozen.Queue.attempts()[0]
	require.NoError(t, frozen.renew(t.Context(), attempt, &Progress{Done: 99}))
	_, err = frozen.settle(t.Context(), attempt, errors.New("stale"), false)
	require.ErrorIs(t, err, errTakenOver)
	require.NoError(t, frozen.dispatch(t.Context(), new(sync.WaitGroup)))
	require.Error(t, stale.ctx.Err(), "it stops working")

	running := successor.ends(job, Running)
	assert.Equal(t, []any{"b", 0}, []any{running.Replica, running.Progress.Done})
	resumed.end <- nil
	successor.ends(job, Succeeded)
	var secret string
	require.NoError(t, successor.db.Read(t.Context()).Raw("SELECT secret FROM signing_keys").Scan(&secret).Error)
	assert.Equal(t, "successor", secret)
	require.Eventually(t, func() bool { return len(frozen.Queue.attempts()) == 0 }, time.Minute, 10*time.Millisecond)
}
