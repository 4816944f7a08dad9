package inventory

import "lakehouse/common/metadata"

const (
	// icebergEpochMs is 2017-01-01: no table is older.
	icebergEpochMs = 1483228800000
	// maxSkewMs is how far ahead a writer's clock may run without being flagged.
	maxSkewMs = 15 * 60 * 1000
)

// clock places the times that writers recorded on the timeline.
type clock struct {
	nowMs int64
	// settledMs is the time of the last version seen, or 0. Nothing new goes before it.
	settledMs int64
	// versionMs is the time of this version. Nothing goes after it.
	versionMs int64
	// guessed means the version's own time could not be used.
	guessed bool
}

func newClock(table *metadata.Table, settledMs, nowMs int64, followsOn bool) clock {
	c := clock{nowMs: nowMs, settledMs: settledMs, versionMs: table.LastUpdatedMs}
	// An older version that does not follow on from the last is a pointer that
	// was moved back, at some time up to now.
	movedBack := c.versionMs < settledMs-maxSkewMs || (c.versionMs <= settledMs && !followsOn)
	if movedBack || !c.plausible(c.versionMs) {
		c.versionMs, c.guessed = nowMs, true
	}
	for i := range table.Snapshots {
		c.stretch(table.Snapshots[i].TimestampMs)
	}
	for _, entry := range table.SnapshotLog {
		c.stretch(entry.TimestampMs)
	}
	c.versionMs = max(min(c.versionMs, nowMs), settledMs)
	return c
}

func (c *clock) stretch(ms int64) {
	if c.plausible(ms) {
		c.versionMs = max(c.versionMs, ms)
	}
}

func (c *clock) plausible(ms int64) bool {
	return ms >= icebergEpochMs && ms <= c.nowMs+maxSkewMs
}

// place returns the timeline's time for a recorded one, or fallback where that is implausible.
func (c *clock) place(ms, fallback int64) int64 {
	if !c.plausible(ms) {
		return fallback
	}
	return min(ms, c.versionMs)
}
