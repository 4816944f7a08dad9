// Package cost turns bytes held over time into money, exactly.
package cost

import (
	"fmt"
	"time"
	_ "time/tzdata" // A static binary cannot count on the host's zone files.
)

// Day is a calendar date, counted from 1970-01-01.
type Day int32

const dayMs = 24 * 60 * 60 * 1000

// ParseDay reads a date such as 2026-01-31.
func ParseDay(text string) (Day, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a date such as 2026-01-31", text)
	}
	return dayOf(date.Date()), nil
}

func dayOf(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMilli() / dayMs)
}

func (d Day) utc() time.Time { return time.UnixMilli(int64(d) * dayMs).UTC() }

// String writes the date as ParseDay reads it.
func (d Day) String() string { return d.utc().Format(time.DateOnly) }

// Month returns the first day of d's month.
func (d Day) Month() Day { return d - Day(d.utc().Day()-1) }

// NextMonth returns the first day of the month after d's.
func (d Day) NextMonth() Day {
	year, month, _ := d.utc().Date()
	return dayOf(year, month+1, 1)
}

// Era is a billing time zone and the first day on which it applies.
type Era struct {
	From Day
	Zone *time.Location
}

// Calendar says when billing days begin. Its eras are in order, and the first
// also covers all earlier days. An empty calendar is UTC.
type Calendar []Era

// Zone returns the time zone in which a day begins.
func (c Calendar) Zone(day Day) *time.Location {
	zone := time.UTC
	for i, era := range c {
		if i == 0 || era.From <= day {
			zone = era.Zone
		}
	}
	return zone
}

// Start returns the instant at which a day begins, in Unix milliseconds.
func (c Calendar) Start(day Day) int64 {
	start := midnight(day, c.Zone(day))
	if len(c) > 1 {
		// Zones can be 26 hours apart, and a day may not begin before the one before it.
		start = max(start, midnight(day-1, c.Zone(day-1)))
	}
	return start
}

func midnight(day Day, zone *time.Location) int64 {
	year, month, date := day.utc().Date()
	start := time.Date(year, month, date, 0, 0, 0, 0, zone)
	if dayOf(start.Date()) < day {
		// The clocks skipped midnight: the day begins when they jump.
		_, start = start.ZoneBounds()
	}
	return start.UnixMilli()
}

// DayAt returns the day that holds an instant.
func (c Calendar) DayAt(ms int64) Day {
	day := Day(ms/dayMs) + 1
	for c.Start(day) > ms {
		day--
	}
	return day
}

// WithZone returns the calendar with zone in force from the first month that
// has begun neither in it nor in the zone of today. Days already billed keep
// their bounds, and a change that is still pending is replaced.
func (c Calendar) WithZone(zone *time.Location, nowMs int64) Calendar {
	today := c.DayAt(nowMs)
	kept := Calendar{{Zone: c.Zone(0)}}
	for i, era := range c {
		// A change is no longer pending once it has made the day before it longer.
		if i > 0 && (era.From <= today || midnight(era.From, c[i-1].Zone) <= nowMs) {
			kept = append(kept, era)
		}
	}
	last := kept[len(kept)-1]
	if last.Zone.String() == zone.String() {
		return kept
	}
	from := max(today, last.From).NextMonth()
	if midnight(from, zone) <= nowMs {
		from = from.NextMonth()
	}
	return append(kept, Era{From: from, Zone: zone})
}
