package inventory

import (
	"cmp"
	"slices"

	"lakehouse/common/metadata"
)

// reign is a snapshot becoming the current one.
type reign struct {
	snapshotID int64
	atMs       int64
}

// Rollback is the current snapshot going back to an earlier one.
type Rollback struct {
	AtMs     int64
	From, To int64
}

// reigns returns which snapshot was current when, in order: by the snapshot
// log, by ancestry where an expiry has trimmed the log, and by the last state
// at the time of the last version seen.
func (u *update) reigns() []reign {
	var logged []reign
	seen := 0
	lastSeen := slices.Index(u.table.SnapshotLog, u.before.LastLogged)
	for i, entry := range u.table.SnapshotLog {
		snapshot := u.snapshot(entry.SnapshotID)
		if snapshot == nil {
			continue
		}
		atMs := max(u.clock.place(entry.TimestampMs, snapshot.AtMs), snapshot.AtMs)
		if i <= lastSeen {
			// From a clock that runs ahead, an entry that was seen can still look new.
			atMs, seen = min(atMs, u.clock.settledMs), seen+1
		}
		logged = append(logged, reign{entry.SnapshotID, atMs})
	}
	reigns := append(u.unloggedReigns(logged), logged...)
	if !u.before.isNew() {
		firstNew := len(reigns) - len(logged) + seen
		if lastSeen < 0 {
			firstNew = u.firstUnseen(reigns)
		}
		reigns = slices.Insert(reigns, firstNew, reign{u.before.Current(), u.clock.settledMs})
	}
	reigns = append(reigns, reign{u.table.CurrentSnapshot, u.clock.versionMs})
	for i := 1; i < len(reigns); i++ {
		reigns[i].atMs = max(reigns[i].atMs, reigns[i-1].atMs)
	}
	return reigns
}

// firstUnseen goes by time, for a log that has lost the last entry seen.
func (u *update) firstUnseen(reigns []reign) int {
	for i, reign := range reigns {
		if reign.atMs > u.clock.settledMs || u.before.Snapshots[reign.snapshotID] == nil {
			return i
		}
	}
	return len(reigns)
}

// unloggedReigns covers the time before the log begins. Ancestors of a logged
// snapshot were current in their day, and so, most likely, were tagged
// snapshots that no other branch leads to.
func (u *update) unloggedReigns(logged []reign) []reign {
	first := reign{u.table.CurrentSnapshot, u.clock.versionMs + 1}
	if len(logged) > 0 {
		first = logged[0]
	}
	parents := make(map[int64]int64, len(u.table.Snapshots))
	for i := range u.table.Snapshots {
		parents[u.table.Snapshots[i].ID] = u.table.Snapshots[i].Parent()
	}
	// Each snapshot is claimed once, by the first walk that comes to it.
	claimed := map[int64]bool{}
	var reigns []reign
	walk := func(id int64, wasCurrent bool) {
		for ; u.state.Snapshots[id] != nil && !claimed[id]; id = parents[id] {
			claimed[id] = true
			if atMs := u.state.Snapshots[id].AtMs; wasCurrent && atMs < first.atMs && (id != first.snapshotID || len(logged) == 0) {
				reigns = append(reigns, reign{id, atMs})
			}
		}
	}
	walk(first.snapshotID, true)
	for _, tags := range []bool{false, true} {
		for _, ref := range u.table.Refs {
			if ref.IsTag() == tags {
				walk(ref.SnapshotID, tags)
			}
		}
	}
	slices.SortFunc(reigns, func(a, b reign) int {
		return cmp.Or(cmp.Compare(a.atMs, b.atMs), cmp.Compare(u.snapshot(a.snapshotID).Commit, u.snapshot(b.snapshotID).Commit))
	})
	return reigns
}

// noteRollbacks records where the current snapshot went back to an ancestor or an earlier reign.
func (u *update) noteRollbacks(reigns []reign) {
	for i := 1; i < len(reigns); i++ {
		from, to := reigns[i-1].snapshotID, reigns[i].snapshotID
		if reigns[i].atMs <= u.clock.settledMs || from == metadata.NoSnapshot {
			continue
		}
		if left, entered := u.snapshot(from), u.snapshot(to); left != nil && entered != nil && entered.Commit < left.Commit {
			u.change.Rollbacks = append(u.change.Rollbacks, Rollback{reigns[i].atMs, from, to})
		}
	}
}
