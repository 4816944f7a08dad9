package collector_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/jobs"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/storage/local"
)

type hadoopConnector struct{}

func (hadoopConnector) Connect(ctx context.Context, name string) (catalogs.Connection, error) {
	opened, err := hadoop.Open(ctx, name, map[string]string{"warehouse": "/lake"}, local.New())
	return catalogs.Connection{Catalog: opened}, err
}

func TestOnlyASlowFailureThatSomeoneWaitsForIsNotRepeated(t *testing.T) {
	for _, tc := range []struct {
		trigger                    jobs.Trigger
		takes                      time.Duration
		listed                     int
		retryIncomplete, permanent bool
	}{
		{jobs.Manual, time.Minute, 0, true, true},
		{jobs.First, time.Minute, 0, true, true},
		{jobs.Manual, time.Second, 0, true, false},
		{jobs.Manual, time.Minute, 7, true, false},
		{jobs.Scheduled, time.Minute, 0, false, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			unreachable := errors.New("unreachable")
			sweep := func(_ context.Context, _ collector.Source, options collector.Options, _ func(collector.Progress)) (collector.Progress, error) {
				assert.Equal(t, tc.retryIncomplete, options.RetryIncomplete)
				time.Sleep(tc.takes) // On synctest's clock.
				return collector.Progress{Total: tc.listed}, unreachable
			}
			var reported jobs.Progress
			err := collector.SweepJob(hadoopConnector{}, sweep)(t.Context(), jobs.Job{Trigger: tc.trigger}, func(p jobs.Progress) { reported = p })
			assert.ErrorIs(t, err, unreachable)
			assert.Equal(t, tc.permanent, jobs.IsPermanent(err), "%+v", tc)
			assert.Equal(t, tc.listed, reported.Total)
		})
	}
}
