package hadoopconf

import (
	"strconv"
	"strings"
	"time"

	"lakehouse/common/internal/settings"
)

const longestDuration = 24 * time.Hour

// Duration reads a time such as 600s or 10min, in the given unit if it names none. To Hadoop 0 means
// no limit, which no request here may have, so it gives the fallback.
func (c Conf) Duration(problems *settings.Reader, fallback, unit time.Duration, keys ...string) time.Duration {
	key, value := c.Lookup(keys...)
	if key == "" {
		return fallback
	}
	number := strings.TrimRight(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz ")
	amount, err := strconv.ParseInt(number, 10, 64)
	unit, known := map[string]time.Duration{
		"": unit, "l": unit,
		"ms": time.Millisecond, "msec": time.Millisecond,
		"s": time.Second, "sec": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": longestDuration, "day": longestDuration, "days": longestDuration,
	}[strings.TrimSpace(strings.ToLower(value)[len(number):])]
	if err != nil || !known {
		problems.Problemf("%s is %q; use a time such as 60s or 500ms", key, value)
		return fallback
	}
	if amount <= 0 {
		return fallback
	}
	return time.Duration(min(amount, int64(longestDuration/unit))) * unit
}
