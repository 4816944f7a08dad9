package remote_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
)

// waits returns the pauses between attempts that are all throttled. The clock is the test's own.
func waits(t *testing.T, header http.Header) (pauses []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		last := time.Now()
		_, err := remote.Retry(t.Context(), remote.Retries{Count: 5, MaxWait: 2 * time.Second}, func() (any, error) {
			pauses, last = append(pauses, time.Since(last)), time.Now()
			return nil, remote.Server{}.Busy(429, "").Answered(&http.Response{StatusCode: http.StatusTooManyRequests, Header: header}, "")
		})
		require.Equal(t, fault.Busy, fault.KindOf(err))
	})
	return pauses[1:]
}

func TestPausesGrowUpToTheirLimit(t *testing.T) {
	pauses := waits(t, nil)
	require.Len(t, pauses, 5)
	for i, middle := range []time.Duration{200, 400, 800, 1600, 2000} {
		require.InEpsilon(t, float64(middle*time.Millisecond), float64(pauses[i]), 0.501)
	}
}

func TestRetryAfterIsKeptToWithinTwoMinutes(t *testing.T) {
	require.Equal(t, []time.Duration{50 * time.Second, 50 * time.Second}, waits(t, http.Header{"Retry-After": {"50"}}))
}
