package catalogs

import (
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/require"
)

// These zones change their clocks at midnight or by half an hour. 2048 is a
// leap year that lies beyond the transitions that zone files list.
func TestRunsAreTheMomentsAtWhichTheWallClockMatches(t *testing.T) {
	start := time.Date(2048, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, zone := range []string{"UTC", "Europe/Berlin", "America/Santiago", "Africa/Cairo", "Asia/Beirut", "Australia/Lord_Howe"} {
		for _, text := range []string{"0 0 * * *", "30 2 * * *", "0 9 * * 5", "0 9 * * 6", "0 9 * * 0", "0 0 1 * *"} {
			planned, err := parseSchedule(text, zone)
			require.NoError(t, err)
			rule, last := planned.rule.(*cron.SpecSchedule), start
			for step := range 400 * 48 {
				wall := start.Add(time.Duration(step+1) * 30 * time.Minute).In(planned.zone)
				if rule.Minute>>wall.Minute()&(rule.Hour>>wall.Hour())&(rule.Dom>>wall.Day())&(rule.Dow>>wall.Weekday())&1 == 1 {
					require.Equal(t, wall.UTC(), *planned.next(last), "%q in %s", text, zone)
					last = wall
				}
			}
		}
	}
}

func TestAnIntervalIgnoresAChangeOfTheClocks(t *testing.T) {
	planned, err := parseSchedule("@every 24h", "Europe/Berlin")
	require.NoError(t, err)
	eve := time.Date(2027, 3, 27, 12, 0, 0, 0, time.UTC)
	require.Equal(t, eve.Add(24*time.Hour), *planned.next(eve))
}
