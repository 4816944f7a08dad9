package tablegen

import (
	"fmt"
	"slices"
	"time"
)

// Expire removes the given snapshots, then deletes the manifest lists,
// manifests, statistics and files that no other snapshot reaches. The head of a
// branch or tag cannot expire. With no ids it writes no version.
func (t *Table) Expire(at time.Time, snapshotIDs ...int64) error {
	if len(snapshotIDs) == 0 {
		return nil
	}
	for _, id := range snapshotIDs {
		if _, err := t.retained(id); err != nil {
			return err
		}
		for name, ref := range t.refs {
			if ref.SnapshotID == id {
				return fmt.Errorf("snapshot %d cannot expire: %s %q names it", id, ref.kind(), name)
			}
		}
	}

	var unreachable []string
	for _, id := range snapshotIDs {
		if snapshot := t.snapshotByID[id]; snapshot != nil {
			delete(t.snapshotByID, id)
			unreachable = append(unreachable, t.release(snapshot)...)
		}
	}
	t.snapshots = slices.DeleteFunc(t.snapshots, func(s *Snapshot) bool { return t.snapshotByID[s.ID] == nil })
	t.trimSnapshotLog()
	if err := t.writeVersion(at); err != nil {
		return err
	}
	for _, path := range unreachable {
		if err := t.remove(path); err != nil {
			return err
		}
	}
	return nil
}

// OlderThan returns the snapshots that an expiry by age would take: those from
// before cutoff, but for the heads of branches and tags.
func (t *Table) OlderThan(cutoff time.Time) []int64 {
	heads := map[int64]bool{}
	for _, ref := range t.refs {
		heads[ref.SnapshotID] = true
	}
	var ids []int64
	for _, snapshot := range t.snapshots {
		if snapshot.At.Before(cutoff) && !heads[snapshot.ID] {
			ids = append(ids, snapshot.ID)
		}
	}
	return ids
}

// release lets go of a snapshot, and returns the paths that only it reached.
func (t *Table) release(snapshot *Snapshot) []string {
	paths := append(t.dropStatistics(snapshot.ID), snapshot.ManifestList.Path)
	for _, manifest := range snapshot.Manifests {
		if manifest.snapshots--; manifest.snapshots > 0 {
			continue
		}
		paths = append(paths, manifest.Path)
		for _, e := range manifest.live {
			if t.holders[e.file.Path]--; t.holders[e.file.Path] == 0 {
				delete(t.holders, e.file.Path)
				paths = append(paths, e.file.Path)
			}
		}
	}
	return paths
}

// trimSnapshotLog drops everything up to the last entry of an expired snapshot.
// A gap would make time travel answer with the wrong snapshot, so Java keeps none.
func (t *Table) trimSnapshotLog() {
	for i, entry := range slices.Backward(t.snapshotLog) {
		if t.snapshotByID[entry.SnapshotID] == nil {
			t.snapshotLog = t.snapshotLog[i+1:]
			return
		}
	}
}
