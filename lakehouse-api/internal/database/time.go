package database

import "time"

// Time converts a nullable column of milliseconds since the epoch.
func Time(ms *int64) *time.Time {
	if ms == nil {
		return nil
	}
	return new(time.UnixMilli(*ms).UTC())
}
