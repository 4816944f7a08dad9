package inventory

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"
)

// suspect is a listed file that the table does not reach, with what the ledger knows of its path.
type suspect struct {
	// releasedMs is when any table last stopped paying for it.
	releasedMs int64
	// letGoMs is when this table last stopped reaching it, or 0.
	letGoMs int64
	// Another table reaches it, pays for it as an orphan, or will because it let go of it last.
	reached, charged, owed bool
	// judged guards against a listing that repeats a file.
	judged bool
}

// suspects are kept by key, without their paths.
type suspects struct {
	index   *keyIndex
	all     []suspect
	folders folderSet
}

func (s *suspects) add(key pathKey, path string) {
	if _, found := s.index.find(key); found {
		return
	}
	s.index.keys, s.all = append(s.index.keys, key), append(s.all, suspect{})
	s.index.insert(uint32(len(s.all) - 1))
	s.folders.add(path)
}

func (s *suspects) find(key pathKey) *suspect {
	if i, found := s.index.find(key); found {
		return &s.all[i]
	}
	return nil
}

// trace goes through a table's timeline for its files that are suspects, and returns their ids.
// It calls letGo for each time that the table stopped reaching one.
func (s *suspects) trace(keys []pathKey, timeline []Move, letGo func(id uint32, of *suspect, atMs int64)) *roaring.Bitmap {
	known := roaring.New()
	for id, key := range keys {
		if s.find(key) != nil {
			known.Add(uint32(id))
		}
	}
	for _, move := range timeline {
		if move.To.isReached() {
			continue
		}
		for id := range roaring.Values(roaring.And(move.Files, known)) {
			of := s.find(keys[id])
			if move.To == Released {
				of.releasedMs = max(of.releasedMs, move.AtMs)
			}
			if move.From.isReached() {
				letGo(id, of, move.AtMs)
			}
		}
	}
	return known
}

func (c Class) isReached() bool { return c != Released && c != Orphan }

// Neighbour is another table that has, or had, files in the folders of a scan's suspects.
type Neighbour struct {
	Holder
	// Untracked means that it has ended in the ledger, but may well still be there.
	Untracked bool
}

// traceNeighbour must follow the trace of the table itself, whose age is given.
func (s *suspects) traceNeighbour(ctx context.Context, other Neighbour, age int64) error {
	files, pathMap := OpenFiles(other.Archive, other.State), other.pathMap()
	keys, _, err := files.loadKeys(ctx, pathMap)
	if err != nil {
		return err
	}
	letGoLast := roaring.New()
	known := s.trace(keys, other.timeline(), func(id uint32, of *suspect, atMs int64) {
		if atMs > of.letGoMs || (atMs == of.letGoMs && other.Age < age) {
			letGoLast.Add(id)
		}
	})
	if other.EndedMs != 0 && !other.Untracked {
		return nil
	}
	for id := range roaring.Values(roaring.And(known, other.State.Held())) {
		if of := s.find(keys[id]); other.State.ClassOf(id) == Orphan {
			of.charged = true
		} else {
			of.reached = true
		}
	}
	// It can only come to pay for what its own scans list.
	folders := Outermost(other.State.Places)
	for id := range roaring.Values(letGoLast) {
		path, err := files.Path(ctx, id)
		if err != nil {
			return err
		}
		if anyHolds(folders, pathMap.Resolve(path)) {
			s.find(keys[id]).owed = true
		}
	}
	return nil
}
