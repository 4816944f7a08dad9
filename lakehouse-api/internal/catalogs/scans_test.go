package catalogs_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
)

func TestScansHaveAScheduleOfTheirOwn(t *testing.T) {
	f := newFixture(t)
	definition := hadoopAt("prod", "/lake")
	definition.ScanSchedule, definition.TimeZone = " 0  3 * * * ", "Asia/Shanghai"
	created := f.create(definition)
	require.Equal(t, []any{"0 3 * * *", 19}, []any{created.ScanSchedule, created.NextScanAt.Hour()})
	require.Nil(t, created.NextRunAt)
	after := func(elapsed time.Duration) catalogs.Catalog {
		require.NoError(t, f.queue.CancelAll(t.Context(), "prod"))
		require.NoError(t, f.QueueDue(t.Context(), created.NextScanAt.Add(elapsed)))
		return servertest.Get[catalogs.Catalog](f.client, "/catalogs/prod")
	}
	require.Nil(t, after(-time.Second).ActiveScan)
	due := after(0)
	require.Equal(t, []any{jobs.Scan, jobs.Scheduled, created.NextScanAt.Add(24 * time.Hour)}, []any{due.ActiveScan.Kind, due.ActiveScan.Trigger, *due.NextScanAt})
	require.Nil(t, due.Active, "a scan is not shown as a sweep")
	later := after(time.Hour)
	require.Equal(t, []any{(*jobs.Job)(nil), jobs.Scan, jobs.Sweep}, []any{later.ActiveScan, later.LastScan.Kind, later.Last.Kind})

	definition.ScanSchedule = ""
	f.client.Do(http.MethodPut, "/catalogs/prod", definition).Expect(http.StatusOK)
	off := after(1000 * time.Hour)
	require.Nil(t, off.NextScanAt)
	require.Nil(t, off.ActiveScan)
}

func TestABadScanScheduleIsRefusedAtItsField(t *testing.T) {
	for _, schedule := range []string{"weekly", "0 0 30 2 *", "CRON_TZ=UTC @daily"} {
		definition := hadoopAt("prod", "/lake")
		definition.ScanSchedule = schedule
		_, err := definition.Checked()
		var invalid *server.Error
		require.ErrorAs(t, err, &invalid)
		require.Equal(t, "body.scan_schedule", invalid.Location)
		require.Contains(t, invalid.Message, schedule)
	}
}

func TestRequestsShareOnlyAQueuedScanOfTheSameThing(t *testing.T) {
	f := newFixture(t)
	f.create(hadoopAt("prod", "/lake"))
	whole := func() int64 {
		return servertest.Decode[jobs.Job](f.client.Do(http.MethodPost, "/catalogs/prod/scan", nil).Expect(http.StatusAccepted)).ID
	}
	table := func(id int64) int64 {
		job, err := f.ScanTable(t.Context(), "prod", jobs.Subject{ID: id, Name: "db.t"})
		require.NoError(t, err)
		require.Equal(t, id, job.Table.ID)
		return job.ID
	}
	require.Equal(t, []int64{2, 3, 4, 3, 2}, []int64{whole(), table(7), table(8), table(7), whole()})
	f.client.Do(http.MethodPost, "/catalogs/nowhere/scan", nil).Problem(server.CodeNotFound)
}
