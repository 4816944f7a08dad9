package collector_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/server/servertest"
)

func TestTheSchedulerQueuesFirstSweepsAndEachTickOnce(t *testing.T) {
	ctx, dir, logger := t.Context(), t.TempDir(), servertest.Logger(t)
	db := databasetest.Open(t, dir)
	queue, err := jobs.New(db, dir, logger)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, queue.Close()) })
	timetable := catalogs.New(db, nil, catalogs.Drivers{}, queue, nil, logger)
	warehouse := map[string]string{"warehouse": "/lake"}
	definitions := []catalogs.Definition{
		{Name: "daily", Type: "hadoop", Schedule: "@every 24h", Properties: warehouse},
		{Name: "manual", Type: "hadoop", Properties: warehouse},
	}
	require.NoError(t, timetable.Configure(ctx, definitions))

	start := time.Now()
	queuedAfter := func(elapsed time.Duration) map[string]jobs.Trigger {
		require.NoError(t, timetable.QueueDue(ctx, start.Add(elapsed)))
		queued := map[string]jobs.Trigger{}
		for _, definition := range definitions {
			activity, err := queue.Activity(ctx, definition.Name)
			require.NoError(t, err)
			if activity.Active != nil {
				queued[definition.Name] = activity.Active.Trigger
			}
			require.NoError(t, queue.CancelAll(ctx, definition.Name))
		}
		return queued
	}
	const day = 24 * time.Hour
	daily := map[string]jobs.Trigger{"daily": jobs.Scheduled}

	assert.Equal(t, map[string]jobs.Trigger{"daily": jobs.First, "manual": jobs.First}, queuedAfter(0))
	require.NoError(t, timetable.Configure(ctx, definitions))
	assert.Empty(t, queuedAfter(day/2), "a restart sweeps nothing early")
	assert.Equal(t, daily, queuedAfter(day))
	assert.Empty(t, queuedAfter(day))
	assert.Equal(t, daily, queuedAfter(10*day))
	assert.Empty(t, queuedAfter(10*day), "missed runs count as one")
}
