package inventory

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// tracker turns changes of class into moves. Callers touch the files that may
// have changed, then flush once for each instant.
type tracker struct {
	classes []Class
	isDirty []bool
	dirty   []uint32
	moves   []Move
}

func newTracker(files uint32) *tracker {
	return &tracker{classes: make([]Class, files), isDirty: make([]bool, files)}
}

func (t *tracker) touch(id uint32) {
	if !t.isDirty[id] {
		t.isDirty[id] = true
		t.dirty = append(t.dirty, id)
	}
}

func (t *tracker) flush(atMs int64, classify func(id uint32) Class) {
	var moved [classCount][classCount]*roaring.Bitmap
	for _, id := range t.dirty {
		t.isDirty[id] = false
		from, to := t.classes[id], classify(id)
		if from == to {
			continue
		}
		if moved[from][to] == nil {
			moved[from][to] = roaring.New()
		}
		moved[from][to].Add(id)
		t.classes[id] = to
	}
	t.dirty = t.dirty[:0]
	for from := range classCount {
		for to := range classCount {
			if files := moved[from][to]; files != nil {
				files.RunOptimize()
				t.moves = append(t.moves, Move{AtMs: atMs, From: from, To: to, Files: files})
			}
		}
	}
}

// event is something that happens on a timeline.
type event struct {
	atMs  int64
	apply func()
}

// runEvents applies events in order of time, and calls settled after the last of each instant.
func runEvents(events []event, settled func(atMs int64) error) error {
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.atMs, b.atMs) })
	for i, next := range events {
		next.apply()
		if i == len(events)-1 || events[i+1].atMs != next.atMs {
			if err := settled(next.atMs); err != nil {
				return err
			}
		}
	}
	return nil
}
