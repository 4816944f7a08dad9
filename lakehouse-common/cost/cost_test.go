package cost_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/common/cost"
)

func zone(t *testing.T, name string) *time.Location {
	location, err := time.LoadLocation(name)
	require.NoError(t, err)
	return location
}

func day(t *testing.T, date string) cost.Day {
	parsed, err := cost.ParseDay(date)
	require.NoError(t, err)
	return parsed
}

func instant(t *testing.T, text string) int64 {
	parsed, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return parsed.UnixMilli()
}

func TestDaysHaveTheirOwnLengths(t *testing.T) {
	for _, c := range []struct {
		zone, date, start string
		hours             float64
	}{
		{"America/New_York", "2026-03-08", "2026-03-08T05:00:00Z", 23},
		{"America/New_York", "2026-11-01", "2026-11-01T04:00:00Z", 25},
		{"Australia/Lord_Howe", "2026-10-04", "2026-10-03T13:30:00Z", 23.5},
		// These skip midnight, or repeat the hour after it.
		{"America/Santiago", "2026-09-06", "2026-09-06T04:00:00Z", 23},
		{"Africa/Cairo", "2026-04-24", "2026-04-23T22:00:00Z", 23},
		{"America/Havana", "2026-11-01", "2026-11-01T04:00:00Z", 25},
		{"Pacific/Kiritimati", "2026-01-01", "2025-12-31T10:00:00Z", 24},
	} {
		calendar, date := cost.Calendar{{Zone: zone(t, c.zone)}}, day(t, c.date)
		start := calendar.Start(date)
		require.Equal(t, instant(t, c.start), start, c.zone)
		require.InDelta(t, c.hours, float64(calendar.Start(date+1)-start)/3.6e6, 0, c.zone)
		require.Equal(t, []cost.Day{date - 1, date}, []cost.Day{calendar.DayAt(start - 1), calendar.DayAt(start)}, c.zone)
	}
}

func TestANewZoneWaitsForAMonthThatHasBegunInNeither(t *testing.T) {
	utc, shanghai := cost.Calendar{{Zone: time.UTC}}, zone(t, "Asia/Shanghai")
	require.Equal(t, "2026-05-01", utc.WithZone(shanghai, instant(t, "2026-04-30T15:00:00Z"))[1].From.String())
	pending := utc.WithZone(shanghai, instant(t, "2026-04-30T17:00:00Z"))
	require.Equal(t, "2026-06-01", pending[1].From.String())
	require.Equal(t, utc, pending.WithZone(time.UTC, instant(t, "2026-05-10T00:00:00Z")), "a pending change can be taken back")
}

func TestAChangeOfZoneThatHasLengthenedADayCannotBeTakenBack(t *testing.T) {
	pending := cost.Calendar{{Zone: time.UTC}}.WithZone(zone(t, "Pacific/Honolulu"), instant(t, "2026-04-10T00:00:00Z"))
	now := instant(t, "2026-05-01T05:00:00Z")
	for _, name := range []string{"UTC", "Asia/Shanghai", "America/Los_Angeles"} {
		changed := pending.WithZone(zone(t, name), now)
		require.Equal(t, "2026-04-30", changed.DayAt(now).String(), "what has been booked stays on its day in %s", name)
		require.Equal(t, name, changed.Zone(day(t, "2026-06-01")).String())
	}
}

func TestDaysNeverRunBackwardsAcrossTheDateLine(t *testing.T) {
	calendar := cost.Calendar{{Zone: zone(t, "Etc/GMT+12")}}.WithZone(zone(t, "Pacific/Kiritimati"), instant(t, "2026-04-10T00:00:00Z"))
	for date := day(t, "2026-04-28"); date < day(t, "2026-05-04"); date++ {
		require.LessOrEqual(t, calendar.Start(date), calendar.Start(date+1))
	}
}

func TestAHundredGiBForAMonth(t *testing.T) {
	price, err := cost.ParsePrice("0.023")
	require.NoError(t, err)
	require.Equal(t, "2.3", price.RunRate(100<<30).String())
	for _, month := range []string{"2026-01-01", "2026-02-01", "2028-02-01", "2026-04-01"} {
		from := day(t, month)
		bill := cost.NewBill(cost.NewPeriod(nil, from, from.NextMonth(), cost.Daily, instant(t, "2030-01-01T00:00:00Z")), cost.Flat(price))
		bill.Add(cost.Holding{{}: {Opening: 12345}})
		points, total := bill.Add(cost.Holding{{}: {Opening: 100 << 30}})
		require.Equal(t, "2.3", total.String(), "whatever was rounded before it")
		require.Len(t, points, int(from.NextMonth()-from))
	}
}

func TestParsePrice(t *testing.T) {
	for _, text := range []string{"", "-1", "0,023", "$1", "1e9999999", "NaN", "1 000"} {
		_, err := cost.ParsePrice(text)
		require.ErrorContains(t, err, "is not a price", text)
	}
	for text, want := range map[string]string{"0": "0", ".5": "0.5", "0.0230": "0.023", "24117.248": "24117.248"} {
		price, err := cost.ParsePrice(text)
		require.NoError(t, err)
		require.Equal(t, want, price.String())
	}
}
