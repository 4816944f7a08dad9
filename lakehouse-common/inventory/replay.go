package inventory

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/metadata"
)

// replayer plays a table's retained history forward and notes each file's class.
//
// Files that were known before the update keep the timeline that they have: they
// move only from the last version's time on. New files move at any time. That
// one rule gives the first sweep its history, and back-dates the files of a
// snapshot that has become readable.
type replayer struct {
	*update
	tracker                *tracker
	live, pinned, retained *view
	// The manifests that each view should show at the next flush.
	wantLive, wantPinned, wantRetained *roaring.Bitmap
	// assigned is the class of a file that no manifest entry reaches.
	assigned []Class
	// deferred are known files to look at once they may move.
	deferred *roaring.Bitmap
	lineage  lineage
}

func (u *update) replay(ctx context.Context) error {
	count := u.files.count
	r := &replayer{
		update: u, tracker: newTracker(count), assigned: make([]Class, count), deferred: roaring.New(),
		lineage: newLineage(u.state.Overwritten),
		live:    newView(u.manifests, count), pinned: newView(u.manifests, count), retained: newView(u.manifests, count),
		wantLive: roaring.New(), wantPinned: roaring.New(), wantRetained: roaring.New(),
	}
	r.restoreClasses()
	startMs := r.startMs()
	err := runEvents(r.events(), func(atMs int64) error {
		if atMs < startMs {
			return nil
		}
		return r.settle(ctx, atMs)
	})
	if err != nil {
		return err
	}
	u.change.Moves, u.state.Overwritten = r.tracker.moves, r.lineage.stillHeld(r.tracker.classes)
	if err := u.files.measureMoves(ctx, u.change.Moves); err != nil {
		return err
	}
	for _, move := range u.change.Moves {
		if err := u.state.apply(ctx, u.files.Files, move); err != nil {
			return err
		}
	}
	return nil
}

func (r *replayer) restoreClasses() {
	for _, class := range Classes() {
		r.state.Classes[class].Iterate(func(id uint32) bool {
			r.tracker.classes[id] = class
			if class == Metadata || class == Orphan {
				r.assigned[id] = class
			}
			return true
		})
	}
	// A snapshot can expire at the very instant the replay starts, and so never enter a view.
	for _, class := range []Class{Live, Pinned, History} {
		r.deferred.Or(&r.state.Classes[class].Bitmap)
	}
	r.state.Withheld.Iterate(func(id uint32) bool {
		r.assigned[id] = r.tracker.classes[id]
		return true
	})
}

// startMs is the first instant at which anything can move.
func (r *replayer) startMs() int64 {
	start := r.clock.settledMs
	for _, snapshot := range r.pending {
		if snapshot.reason == wasUnreadable {
			start = min(start, max(snapshot.AtMs, snapshot.CopiedMs))
		}
	}
	return start
}

func (r *replayer) events() []event {
	// past is each snapshot as it stood before this version's instant.
	past := maps.Clone(r.state.Snapshots)
	for id, snapshot := range r.before.Snapshots {
		if past[id] == nil {
			past[id] = snapshot
		}
	}
	for _, snapshot := range r.pending {
		if snapshot.reason == wasRewritten {
			past[snapshot.recorded.ID] = r.before.Snapshots[snapshot.recorded.ID]
		}
	}

	var events []event
	for _, snapshot := range past {
		events = append(events, event{max(snapshot.AtMs, snapshot.CopiedMs), func() { r.retain(snapshot) }})
	}
	reigns := r.reigns()
	r.noteRollbacks(reigns)
	for _, reign := range reigns {
		events = append(events, event{reign.atMs, func() { r.wantLive = manifestsOrNone(past[reign.snapshotID]) }})
	}
	for _, document := range r.documents {
		events = append(events, event{document.atMs, func() { r.assign(document.id, document.class) }})
	}
	for _, overwrite := range r.overwrites {
		events = append(events, event{overwrite.atMs, func() {
			r.lineage.link(overwrite.old, overwrite.new)
			r.touch(overwrite.old)
		}})
	}
	if !r.before.isNew() {
		events = append(events, event{r.clock.settledMs, func() { r.wantPinned = headManifests(r.before.Refs, past) }})
	}
	return append(events, event{r.clock.versionMs, func() { r.enterVersion(past) }})
}

func manifestsOrNone(snapshot *Snapshot) *roaring.Bitmap {
	if snapshot == nil {
		return roaring.New()
	}
	return &snapshot.Manifests.Bitmap
}

func headManifests(refs map[string]metadata.Ref, snapshots map[int64]*Snapshot) *roaring.Bitmap {
	heads := roaring.New()
	for name, ref := range refs {
		if name != metadata.MainBranch {
			heads.Or(manifestsOrNone(snapshots[ref.SnapshotID]))
		}
	}
	return heads
}

func (r *replayer) retain(snapshot *Snapshot) {
	r.wantRetained.Or(&snapshot.Manifests.Bitmap)
	if snapshot.List != nil {
		r.assign(*snapshot.List, Metadata)
	}
}

func (r *replayer) assign(id uint32, class Class) {
	r.assigned[id] = class
	r.touch(id)
}

func (r *replayer) touch(id uint32) {
	r.tracker.touch(id)
	if len(r.lineage.next) > 0 {
		r.tracker.touch(r.lineage.latest(id))
	}
}

// enterVersion applies what has no time of its own: expiries, and refs other than main.
func (r *replayer) enterVersion(past map[int64]*Snapshot) {
	r.state.Withheld.Iterate(func(id uint32) bool {
		r.assign(id, Released)
		return true
	})
	for _, snapshot := range past {
		if snapshot.List != nil {
			r.assign(*snapshot.List, Released)
		}
	}
	r.wantRetained = roaring.New()
	for _, snapshot := range r.state.Snapshots {
		r.retain(snapshot)
	}
	for _, id := range slices.Sorted(maps.Keys(r.manifests)) {
		if r.wantRetained.Contains(id) {
			r.assign(r.manifests[id].self, Metadata)
		} else {
			r.assign(r.manifests[id].self, Released)
			r.change.ForgottenManifests = append(r.change.ForgottenManifests, id)
		}
	}
	r.wantLive = manifestsOrNone(r.state.Snapshots[r.table.CurrentSnapshot])
	r.wantPinned = headManifests(r.table.Refs, r.state.Snapshots)
}

func (r *replayer) settle(ctx context.Context, atMs int64) error {
	roaring.AndNot(r.wantRetained, r.retained.manifests).Iterate(func(id uint32) bool {
		r.assign(r.manifests[id].self, Metadata)
		return true
	})
	r.retained.moveTo(r.wantRetained.Clone(), r.touch, r.touch)
	r.live.moveTo(r.wantLive, r.touch, r.touch)
	r.pinned.moveTo(r.wantPinned, r.touch, r.touch)

	if atMs < r.clock.settledMs {
		r.tracker.flush(atMs, r.classifyNewOnly)
		return nil
	}
	r.deferred.Iterate(func(id uint32) bool {
		r.touch(id)
		return true
	})
	r.deferred.Clear()
	if atMs == r.clock.versionMs {
		if err := r.withhold(ctx); err != nil {
			return err
		}
	}
	r.tracker.flush(atMs, r.classify)
	return nil
}

func (r *replayer) classify(id uint32) Class {
	switch {
	case r.lineage.latest(id) != id:
		return Released
	case r.lineage.reachedBy(r.live, id):
		return Live
	case r.lineage.reachedBy(r.pinned, id):
		return Pinned
	case r.lineage.reachedBy(r.retained, id):
		return History
	}
	return r.assigned[id]
}

func (r *replayer) classifyNewOnly(id uint32) Class {
	if id >= r.files.firstNew {
		return r.classify(id)
	}
	r.deferred.Add(id)
	return r.tracker.classes[id]
}

// withhold keeps what an unreadable snapshot might reach from being released:
// any data file, delete file or manifest that was not added after it.
func (r *replayer) withhold(ctx context.Context) error {
	r.state.Withheld.Clear()
	lastUnreadable := r.lastUnreadableCommit()
	if lastUnreadable == 0 {
		return nil
	}
	for _, id := range r.tracker.dirty {
		if r.tracker.classes[id] == Released || r.classify(id) != Released || r.lineage.latest(id) != id {
			continue
		}
		file, err := r.files.Get(ctx, id)
		if err != nil {
			return err
		}
		if file.Kind > ManifestFile || file.Commit > lastUnreadable {
			continue
		}
		r.state.Withheld.Add(id)
		if r.assigned[id] = History; file.Kind == ManifestFile {
			r.assigned[id] = Metadata
		}
	}
	return nil
}

func (r *replayer) lastUnreadableCommit() (last uint32) {
	if r.table.FormatVersion > metadata.NewestFormat || len(r.danglingRefs()) > 0 {
		return math.MaxUint32
	}
	for _, snapshot := range r.state.Snapshots {
		if snapshot.Problem != "" {
			last = max(last, snapshot.Commit)
		}
	}
	return last
}
