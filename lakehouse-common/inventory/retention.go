package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// Reach works out which files some of a table's snapshots need, from the archive alone.
type Reach struct {
	state     *State
	files     *Files
	manifests map[uint32]*members
	// held are the files that the table reaches now.
	held *roaring.Bitmap
}

// OpenReach loads the members of the table's manifests.
func OpenReach(ctx context.Context, state *State, archive Archive) (*Reach, error) {
	manifests, err := loadMembers(ctx, archive, manifestsOf(slices.Collect(maps.Values(state.Snapshots))))
	return &Reach{state: state, files: OpenFiles(archive, state), manifests: manifests, held: state.reached()}, err
}

// reached returns the files that the table needs, which its orphans are not.
func (s *State) reached() *roaring.Bitmap {
	return roaring.AndNot(s.Held(), &s.Classes[Orphan].Bitmap)
}

// Of returns the files of some snapshots: data and delete files, manifests, manifest lists and statistics.
func (r *Reach) Of(snapshotIDs []int64) *roaring.Bitmap {
	files, manifests, wanted := roaring.New(), roaring.New(), make(map[int64]bool, len(snapshotIDs))
	for _, id := range snapshotIDs {
		if snapshot := r.state.Snapshots[id]; snapshot != nil {
			wanted[id] = true
			manifests.Or(&snapshot.Manifests.Bitmap)
			if snapshot.List != nil {
				files.Add(*snapshot.List)
			}
		}
	}
	manifests.Iterate(func(id uint32) bool {
		files.Add(r.manifests[id].self)
		files.Or(r.manifests[id].files)
		return true
	})
	for i, snapshotID := range r.state.Documents.StatisticsOf {
		if wanted[snapshotID] {
			files.Add(r.state.Documents.Statistics[i])
		}
	}
	overwrites := lineage{next: r.state.Overwritten}
	for old := range r.state.Overwritten {
		if files.Contains(old) {
			files.Add(overwrites.latest(old))
		}
	}
	files.And(r.held)
	return files
}

// Freed returns the files that nothing reaches once some snapshots have expired.
// As in a sweep, it leaves out what an unreadable snapshot that stays might reach.
func (r *Reach) Freed(ctx context.Context, expired []int64) (*roaring.Bitmap, error) {
	kept := maps.Clone(r.state.Snapshots)
	for _, id := range expired {
		delete(kept, id)
	}
	freed := r.Of(expired)
	freed.AndNot(r.Of(slices.Collect(maps.Keys(kept))))
	var lastUnreadable uint32
	for _, snapshot := range kept {
		if snapshot.Problem != "" {
			lastUnreadable = max(lastUnreadable, snapshot.Commit)
		}
	}
	if lastUnreadable == 0 {
		return freed, nil
	}
	err := r.files.Each(ctx, freed.Clone(), func(id uint32, file *File) error {
		if file.Kind <= ManifestFile && file.Commit <= lastUnreadable {
			freed.Remove(id)
		}
		return nil
	})
	return freed, err
}

// Bytes adds up some files, and those of them that are metadata.
func (r *Reach) Bytes(ctx context.Context, files *roaring.Bitmap) (all, metadata int64, err error) {
	err = r.files.Each(ctx, files, func(_ uint32, file *File) error {
		if all += file.Size; file.Kind >= ManifestFile {
			metadata += file.Size
		}
		return nil
	})
	return all, metadata, err
}

// SharedWith returns the table's files that other tables reach too. The holders need no moves.
func (r *Reach) SharedWith(ctx context.Context, others []Holder) (*roaring.Bitmap, error) {
	shared := roaring.New()
	if len(others) == 0 {
		return shared, nil
	}
	keys, _, err := r.files.loadKeys(ctx, Holder{State: r.state}.pathMap())
	if err != nil {
		return nil, err
	}
	ours := newKeyIndex(keys, int(r.held.GetCardinality()))
	r.held.Iterate(func(id uint32) bool {
		ours.insert(id)
		return true
	})
	for _, other := range others {
		theirs, _, err := OpenFiles(other.Archive, other.State).loadKeys(ctx, other.pathMap())
		if err != nil {
			return nil, err
		}
		other.State.reached().Iterate(func(their uint32) bool {
			if id, found := ours.find(theirs[their]); found {
				shared.Add(id)
			}
			return true
		})
	}
	return shared, nil
}
