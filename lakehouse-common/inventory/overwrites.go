package inventory

import (
	"context"
	"maps"

	"lakehouse/common/manifest"
)

// overwrite is a path being written again while old snapshots still name it,
// as when Hive's 000000_0 is replaced and imported anew. There is one file in
// storage: from then on, whatever reached the old one reaches the new.
type overwrite struct {
	atMs     int64
	old, new uint32
}

// keepsItsSize reports whether an added entry is the file already held under
// its path. If not, the next file to be registered overwrites that one.
func (u *update) keepsItsSize(ctx context.Context, id uint32, entry *manifest.Entry, adder *pendingSnapshot) (bool, error) {
	file, err := u.files.Get(ctx, id)
	if err != nil || file.Size == entry.Size || file.Kind == DeletionVectors || file.Kind >= ManifestFile || adder.fresh.Contains(id) || file.Commit == adder.Commit {
		return true, err
	}
	u.overwrites = append(u.overwrites, overwrite{adder.AtMs, id, u.files.count})
	return false, nil
}

// lineage links overwritten files to their successors during a replay.
type lineage struct {
	next, previous map[uint32]uint32
}

func newLineage(overwritten map[uint32]uint32) lineage {
	l := lineage{map[uint32]uint32{}, map[uint32]uint32{}}
	for old, successor := range overwritten {
		l.link(old, successor)
	}
	return l
}

func (l lineage) link(old, successor uint32) { l.next[old], l.previous[successor] = successor, old }

// latest returns the file that is now at id's path.
func (l lineage) latest(id uint32) uint32 {
	for successor, overwritten := l.next[id]; overwritten; successor, overwritten = l.next[id] {
		id = successor
	}
	return id
}

// reachedBy reports whether a view reaches a file, or one that it overwrote.
func (l lineage) reachedBy(v *view, id uint32) bool {
	for found := true; found; id, found = l.previous[id] {
		if v.reaches(id) {
			return true
		}
	}
	return false
}

// stillHeld returns the links whose path is still reached.
func (l lineage) stillHeld(classes []Class) map[uint32]uint32 {
	links := maps.Clone(l.next)
	maps.DeleteFunc(links, func(old, _ uint32) bool { return classes[l.latest(old)] == Released })
	return links
}
