package inventory

import (
	"maps"
	"slices"

	"lakehouse/common/metadata"
)

// DoubtKind is a reason why figures are not exact. The names are persisted.
type DoubtKind string

// The kinds of doubt.
const (
	// Reconstructed time lacks the files that had expired before the first sweep.
	Reconstructed DoubtKind = "reconstructed"
	// Estimated time holds a change that happened at an unknown point within it.
	Estimated DoubtKind = "estimated"
	// EstimatedRetention is Estimated for every class but Live, which the snapshot log dates.
	EstimatedRetention DoubtKind = "estimated_retention"
	// Incomplete time lacks the files of a snapshot that could not be read.
	Incomplete DoubtKind = "incomplete"
)

// Doubt is a stretch of the timeline, ends included, that is not exact. A table
// that is still incomplete says so in its State instead.
type Doubt struct {
	Kind         DoubtKind
	FromMs, ToMs int64
}

func (u *update) doubt(kind DoubtKind, fromMs int64) {
	u.change.Doubts = append(u.change.Doubts, Doubt{kind, fromMs, u.clock.versionMs})
}

func (u *update) noteDoubts() {
	switch {
	case u.before.isNew():
		u.noteReconstruction()
	case u.clock.guessed && len(u.change.Moves) > 0:
		u.doubt(Estimated, u.clock.settledMs)
	case !u.change.SkippedVersions:
	case u.missedReigns():
		u.doubt(Estimated, u.clock.settledMs)
	case u.unexplained || len(u.change.Expired) > 0 || u.sideRefsChanged():
		// Skipped versions that only committed lose nothing: each commit carries its time.
		u.doubt(EstimatedRetention, u.clock.settledMs)
	}
	u.noteIncompleteness()
}

func (u *update) noteReconstruction() {
	if len(u.pending) == 0 && len(u.table.MetadataLog) == 0 {
		return
	}
	fromMs := u.clock.versionMs
	if len(u.change.Moves) > 0 {
		fromMs = u.change.Moves[0].AtMs
	}
	if len(u.pending) > 0 {
		// The table is older than its oldest snapshot, by who knows how much.
		if oldest := u.pending[0].recorded; oldest.Parent() != metadata.NoSnapshot || oldest.Sequence > 1 {
			fromMs = 0
		}
	}
	u.doubt(Reconstructed, fromMs)
}

func (u *update) sideRefsChanged() bool {
	before, after := maps.Clone(u.before.Refs), maps.Clone(u.table.Refs)
	delete(before, metadata.MainBranch)
	delete(after, metadata.MainBranch)
	return !maps.Equal(before, after)
}

// missedReigns reports whether a snapshot may have been current unseen: the
// snapshot log no longer reaches back to the last version, or a new snapshot's
// parent came and expired. Some writers then erase the parent's id.
func (u *update) missedReigns() bool {
	hadCurrent := u.before.Current() != metadata.NoSnapshot
	log := u.table.SnapshotLog
	if hadCurrent && !slices.Contains(log, u.before.LastLogged) {
		return true
	}
	for _, snapshot := range u.pending {
		parent := snapshot.recorded.Parent()
		if snapshot.reason == firstSight && u.snapshot(parent) == nil && (hadCurrent || parent != metadata.NoSnapshot || snapshot.recorded.Sequence > 1) {
			return true
		}
	}
	// The table's first commit is always logged, until an expiry trims the log.
	return !hadCurrent && len(u.pending) > 0 && len(log) > 0 && log[0] != metadata.SnapshotLogEntry{SnapshotID: u.pending[0].recorded.ID, TimestampMs: u.pending[0].recorded.TimestampMs}
}

func (u *update) noteIncompleteness() {
	sinceMs := int64(0)
	if len(u.change.Summary.Warnings) > 0 {
		sinceMs = u.clock.versionMs
		for _, snapshot := range u.state.Snapshots {
			if snapshot.Problem != "" {
				sinceMs = min(sinceMs, snapshot.AtMs)
			}
		}
	}
	u.state.IncompleteSinceMs = sinceMs
	if was := u.before.IncompleteSinceMs; was == 0 || (sinceMs != 0 && sinceMs <= was) {
		return
	}
	// Files that were found are back-dated, but what they pushed out of a class is not.
	kind := Estimated
	for id, snapshot := range u.before.Snapshots {
		if snapshot.Problem != "" && u.state.Snapshots[id] == nil {
			kind = Incomplete
		}
	}
	u.doubt(kind, u.before.IncompleteSinceMs)
}
