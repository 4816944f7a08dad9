package inventory

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/metadata"
	"lakehouse/common/writer"
)

// Commit is a snapshot, and what it did.
type Commit struct {
	// Number counts the table's commits in the order they were seen, from 1.
	Number uint32
	// Run is the Number of the first commit of the same run.
	Run      uint32
	Snapshot *metadata.Snapshot
	// AtMs is where the timeline puts it.
	AtMs            int64
	ImplausibleTime bool
	Writer          writer.Trace
	Added, Removed  Amount
	Problem         string
}

// difference is the files that a commit added and removed.
type difference struct {
	added, removed *roaring.Bitmap
	unseen         map[pathKey]File
}

// describeCommits measures each pending snapshot, and settles who pays for its
// files. Parents come first, so a compaction finds its inputs already settled.
func (u *update) describeCommits(ctx context.Context) error {
	if len(u.pending) == 0 {
		return nil
	}
	cursor := newView(u.manifests, u.files.count)
	for _, snapshot := range u.pending {
		if snapshot.reason == wasRewritten && u.before.Snapshots[snapshot.recorded.ID].Problem == snapshot.Problem {
			continue
		}
		diff := u.compare(cursor, snapshot)
		if snapshot.CopiedMs == 0 {
			if err := u.settleOrigins(ctx, snapshot, diff); err != nil {
				return err
			}
		}
		commit := Commit{
			Number: snapshot.Commit, Run: snapshot.Run, Snapshot: snapshot.recorded, AtMs: snapshot.AtMs,
			ImplausibleTime: !u.clock.plausible(snapshot.recorded.TimestampMs),
			Writer:          writer.Identify(snapshot.recorded.Summary), Problem: snapshot.Problem,
		}
		err := u.files.Each(ctx, diff.added, func(_ uint32, file *File) error {
			commit.Added.count(file)
			return nil
		})
		if err != nil {
			return err
		}
		err = u.eachRemoved(ctx, diff, func(file *File) error {
			commit.Removed.count(file)
			return nil
		})
		if err != nil {
			return err
		}
		u.change.Commits = append(u.change.Commits, commit)
	}
	return nil
}

func (u *update) readableParent(snapshot *pendingSnapshot) *Snapshot {
	if parent := u.snapshot(snapshot.recorded.Parent()); parent != nil && parent != snapshot.Snapshot && parent.Problem == "" {
		return parent
	}
	return nil
}

// compare prefers the parent to the snapshot's own claims, which some writers
// make carelessly or not at all.
func (u *update) compare(cursor *view, snapshot *pendingSnapshot) difference {
	if parent := u.readableParent(snapshot); parent != nil && snapshot.Problem == "" {
		diff := difference{added: roaring.New(), removed: roaring.New()}
		cursor.moveTo(&parent.Manifests.Bitmap, ignore, ignore)
		cursor.moveTo(&snapshot.Manifests.Bitmap, diff.added.Add, diff.removed.Add)
		return diff
	}
	cursor.moveTo(&snapshot.Manifests.Bitmap, ignore, ignore)
	diff := difference{added: &snapshot.claims.added, removed: roaring.New(), unseen: snapshot.claims.unseen}
	// A Puffin file stays for as long as any of its deletion vectors does.
	snapshot.claims.removed.Iterate(func(id uint32) bool {
		if !cursor.reaches(id) {
			diff.removed.Add(id)
		}
		return true
	})
	for key := range diff.unseen {
		if id, held := u.files.index.find(key); held && cursor.reaches(id) {
			delete(diff.unseen, key)
		}
	}
	return diff
}

func (u *update) eachRemoved(ctx context.Context, diff difference, visit func(*File) error) error {
	for _, file := range diff.unseen {
		if err := visit(&file); err != nil {
			return err
		}
	}
	return u.files.Each(ctx, diff.removed, func(_ uint32, file *File) error { return visit(file) })
}

// settleOrigins charges the files that a snapshot brought to its run or, after
// a compaction, to the runs behind the files that they replace.
func (u *update) settleOrigins(ctx context.Context, snapshot *pendingSnapshot, diff difference) error {
	compared := u.readableParent(snapshot) != nil
	own := roaring.New()
	err := u.files.Each(ctx, snapshot.fresh, func(id uint32, file *File) error {
		if compared || file.Commit == snapshot.Commit {
			file.Commit, file.Origin = snapshot.Commit, int32(snapshot.Run)
			own.Add(id)
		}
		return nil
	})
	if err != nil || !snapshot.Replaces || own.IsEmpty() {
		return err
	}
	return u.carryOrigins(ctx, own, diff, compared || snapshot.recorded.Parent() == metadata.NoSnapshot)
}
