package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// Scans is what listings of storage have added to a State.
type Scans struct {
	// StartedMs is when the last listing began, and AtMs where the timeline puts what it found gone.
	StartedMs int64 `json:"started_ms,omitempty"`
	AtMs      int64 `json:"at_ms,omitempty"`
	// Seen are the orphans that a listing showed. Any other is an estimate.
	Seen      Set   `json:"seen"`
	SeenBytes int64 `json:"seen_bytes,omitempty"`
	// Strays are the orphans that a scan registered. Only their size is sure, so
	// a commit that adopts one registers its path again.
	Strays Set `json:"strays"`
	// Arrivals date the strays that are charged from later than a commit yet to be seen may be.
	Arrivals []*Arrival `json:"arrivals,omitempty"`
}

// Arrival is the strays that are charged from one instant.
type Arrival struct {
	AtMs  int64 `json:"at_ms"`
	Files Set   `json:"files"`
}

// EstimatedOrphanBytes is the part of the orphan class that no scan has seen.
func (s *State) EstimatedOrphanBytes() int64 { return s.Totals[Orphan].Bytes - s.Scans.SeenBytes }

// ForgetScans takes back what scans added, for a second registration that has had none.
func (s *State) ForgetScans(ctx context.Context, archive Archive) (err error) {
	files, move := OpenFiles(archive, s), Move{From: Orphan, To: Released, Files: s.Scans.Strays.Clone()}
	if move.Measure, err = files.Measure(ctx, move.Files); err != nil {
		return err
	}
	s.Scans = Scans{}
	return s.apply(ctx, files, move)
}

// adoptStrays ends the charge for each stray at the instant when the table starts to pay for its path in another class.
func (u *update) adoptStrays(ctx context.Context) error {
	scans := &u.state.Scans
	if scans.Seen.IsEmpty() {
		return nil
	}
	strayOf, adopters := map[uint32]uint32{}, roaring.New()
	scans.Strays.Iterate(func(stray uint32) bool {
		if id, held := u.files.index.find(u.files.index.keys[stray]); held {
			strayOf[id] = stray
			adopters.Add(id)
		}
		return true
	})
	ending := map[int64]*roaring.Bitmap{}
	end := func(adopting *roaring.Bitmap, atMs int64) {
		strays := roaring.New()
		for id := range roaring.Values(adopting) {
			strays.Add(strayOf[id])
		}
		adopters.AndNot(adopting)
		scans.endFrom(ending, strays, atMs)
	}
	for _, move := range u.change.Moves {
		if move.From == Released && adopters.Intersects(move.Files) {
			end(roaring.And(adopters, move.Files), move.AtMs)
		}
	}
	// What is left was held all along, under a path that a new path map has made the stray's.
	end(roaring.And(adopters, u.state.Held()), u.clock.versionMs)

	moves := movesAt(ending, Orphan, Released)
	if err := u.state.makeMoves(ctx, u.files.Files, moves); err != nil {
		return err
	}
	u.change.Moves = append(u.change.Moves, moves...)
	slices.SortStableFunc(u.change.Moves, func(a, b Move) int { return cmp.Compare(a.AtMs, b.AtMs) })
	if u.before.IncompleteSinceMs == 0 {
		scans.Arrivals = slices.DeleteFunc(scans.Arrivals, func(a *Arrival) bool { return a.AtMs <= u.clock.settledMs })
	}
	return u.state.forgetEndedOrphans(ctx, u.files.Files)
}

// endFrom notes that strays end at an instant, or as they begin if that is later.
func (s *Scans) endFrom(ending map[int64]*roaring.Bitmap, strays *roaring.Bitmap, atMs int64) {
	for _, arrival := range s.Arrivals {
		if arrival.AtMs > atMs && strays.Intersects(&arrival.Files.Bitmap) {
			setAt(ending, arrival.AtMs).Or(roaring.And(strays, &arrival.Files.Bitmap))
			strays.AndNot(&arrival.Files.Bitmap)
		}
	}
	setAt(ending, atMs).Or(strays)
}

func setAt[K comparable](sets map[K]*roaring.Bitmap, key K) *roaring.Bitmap {
	if sets[key] == nil {
		sets[key] = roaring.New()
	}
	return sets[key]
}

func movesAt(files map[int64]*roaring.Bitmap, from, to Class) (moves []Move) {
	for _, atMs := range slices.Sorted(maps.Keys(files)) {
		if !files[atMs].IsEmpty() {
			moves = append(moves, Move{AtMs: atMs, From: from, To: to, Files: files[atMs]})
		}
	}
	return moves
}

// makeMoves measures moves and applies them.
func (s *State) makeMoves(ctx context.Context, files *Files, moves []Move) error {
	if err := files.measureMoves(ctx, moves); err != nil {
		return err
	}
	for _, move := range moves {
		if err := s.apply(ctx, files, move); err != nil {
			return err
		}
	}
	return nil
}

// forgetEndedOrphans keeps Scans to the files that are still orphans.
func (s *State) forgetEndedOrphans(ctx context.Context, files *Files) error {
	scans, orphans := &s.Scans, &s.Classes[Orphan].Bitmap
	ended, err := files.Measure(ctx, roaring.AndNot(&scans.Seen.Bitmap, orphans))
	scans.SeenBytes -= ended.Total.Bytes
	scans.Seen.And(orphans)
	scans.Strays.And(orphans)
	scans.Arrivals = slices.DeleteFunc(scans.Arrivals, func(a *Arrival) bool { return !a.Files.Intersects(orphans) })
	return err
}
