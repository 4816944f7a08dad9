package ledger_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"lakehouse/common/tablegen"
)

// randomTable does random things to a table, and keeps its own log of the truth.
type randomTable struct {
	*lake
	gen     *tablegen.Table
	random  *rand.Rand
	expires bool
	removed []tablegen.File
	staged  []int64
	commits []*tablegen.Snapshot
	// log has the bytes by class and by partition after each operation.
	log []moment
}

type moment struct {
	at          time.Time
	byClass     map[string]int64
	byPartition map[string]int64
}

func newRandomTable(l *lake, name string, seed uint64, layout tablegen.Layout, expires bool) *randomTable {
	r := &randomTable{lake: l, random: rand.New(rand.NewPCG(seed, 7)), expires: expires}
	r.gen = l.create(name, func(o *tablegen.Options) {
		o.FormatVersion, o.Layout = int(1+seed%2), layout
		o.Properties = map[string]string{tablegen.PreviousVersionsMax: "6", tablegen.DeleteAfterCommit: fmt.Sprint(seed%3 == 0)}
	})
	r.note()
	return r
}

func (r *randomTable) step() {
	if r.random.IntN(8) > 0 { // Else in the same millisecond as the last.
		r.later(time.Duration(1+r.random.Int64N(20*3600*1000)) * time.Millisecond)
	}
	r.operate()
	if all := r.gen.Snapshots(); len(all) > 0 && !slices.Contains(r.commits, all[len(all)-1]) {
		r.commits = append(r.commits, all[len(all)-1])
	}
	r.note()
}

func (r *randomTable) operate() {
	gen, snapshots := r.gen, r.gen.Snapshots()
	if gen.Current() == nil {
		r.write(tablegen.Commit{})
		return
	}
	some, ref := snapshots[r.random.IntN(len(snapshots))].ID, fmt.Sprint("tag", r.random.IntN(2))
	switch r.random.IntN(20) {
	case 0:
		require.NoError(r, gen.SetTag(r.now, ref, some))
	case 1:
		if names := slices.Sorted(maps.Keys(gen.Refs())); len(names) > 1 {
			require.NoError(r, gen.RemoveRef(r.now, names[1+r.random.IntN(len(names)-1)]))
		}
	case 2:
		require.NoError(r, gen.Rollback(r.now, some))
	case 3:
		_, err := gen.RewriteManifests(r.now, nil)
		require.NoError(r, err)
	case 4, 5:
		if r.expires {
			everything := r.random.IntN(3) == 0
			ids := slices.DeleteFunc(gen.OlderThan(r.now), func(int64) bool { return !everything && r.random.IntN(2) == 0 })
			require.NoError(r, gen.Expire(r.now, ids...))
		}
	case 6:
		choices := [][]tablegen.PartitionField{nil, {{Column: "part"}}, {{Column: "data"}, {Column: "part"}}}
		require.NoError(r, gen.SetPartitioning(r.now, choices[r.random.IntN(3)]...))
	case 7:
		r.write(tablegen.Commit{Branch: "side"})
	case 8:
		r.staged = append(r.staged, r.commit(gen, tablegen.Commit{Stage: true, Add: r.newFiles(2)}).ID)
	case 9:
		if last := len(r.staged) - 1; last >= 0 && r.canPublish(gen.Snapshot(r.staged[last])) {
			_, err := gen.CherryPick(r.now, r.staged[last], nil)
			require.NoError(r, err)
			r.staged = r.staged[:last]
		}
	case 10:
		if len(r.removed) > 0 {
			if again := r.removed[r.random.IntN(len(r.removed)):][:1]; !r.anyLive(again) {
				r.commit(gen, tablegen.Commit{Add: again})
			}
		}
	case 11:
		_, err := gen.SetStatistics(r.now, some, 3)
		require.NoError(r, err)
	case 12, 13:
		r.write(tablegen.Commit{Operation: tablegen.Replace})
	default:
		r.write(tablegen.Commit{Merge: r.random.IntN(4) == 0})
	}
}

func (r *randomTable) canPublish(staged *tablegen.Snapshot) bool {
	return staged != nil && !r.anyLive(staged.Added) && !slices.Contains(r.gen.Ancestors(r.gen.Current().ID), staged)
}

func (r *randomTable) anyLive(files []tablegen.File) bool {
	live := tablegen.Paths(r.gen.Current().Files())
	return slices.ContainsFunc(files, func(f tablegen.File) bool { return slices.Contains(live, f.Path) })
}

func (r *randomTable) newFiles(count int) (files []tablegen.File) {
	for range count {
		file := tablegen.File{Size: 1 + r.random.Int64N(50*gib), Records: 1 + r.random.Int64N(50)}
		for _, field := range r.gen.Spec().Fields() {
			var value any
			if _, void := field.Transform.(iceberg.VoidTransform); !void {
				value = []any{"a", "b", nil}[r.random.IntN(3)]
			}
			file.Partition = append(file.Partition, value)
		}
		if r.gen.FormatVersion() > 1 && r.random.IntN(4) == 0 {
			file.Content = tablegen.Content(1 + r.random.IntN(2))
		}
		files = append(files, file)
	}
	return files
}

func (r *randomTable) write(commit tablegen.Commit) {
	commit.Add = r.newFiles(r.random.IntN(4))
	commit.Summary = spark(fmt.Sprint("job", r.random.IntN(3)), fmt.Sprint("run", r.random.IntN(9)))
	parent := r.gen.Head(commit.Branch)
	if parent == nil {
		parent = r.gen.Current()
	}
	for _, file := range parent.Files() {
		if r.random.IntN(5) == 0 {
			commit.Remove = append(commit.Remove, file.Path)
		}
	}
	r.removed = append(r.removed, r.commit(r.gen, commit).Removed...)
}

func (r *randomTable) note() {
	now := moment{at: r.now, byClass: map[string]int64{}, byPartition: map[string]int64{}}
	counted := map[string]bool{}
	count := func(snapshot *tablegen.Snapshot, class string) {
		for _, file := range snapshot.Files() {
			if !counted[file.Path] {
				counted[file.Path] = true
				now.byClass[class] += file.Size
				now.byPartition[partitionName(file)] += file.Size
			}
		}
	}
	count(r.gen.Current(), "live")
	for name := range r.gen.Refs() {
		count(r.gen.Head(name), "pinned")
	}
	for _, snapshot := range r.gen.Snapshots() {
		count(snapshot, "history")
	}
	for _, size := range r.gen.MetadataFiles() {
		now.byClass["metadata"] += size
	}
	if hint, ok := r.gen.VersionHint(); ok {
		now.byClass["metadata"] += hint.Size
	}
	for _, version := range r.gen.UnloggedVersions() {
		now.byClass["orphan"] += version.Size
	}
	now.byPartition["(metadata)"] = now.byClass["metadata"] + now.byClass["orphan"]
	r.log = append(r.log, now)
}

func partitionName(file tablegen.File) (name string) {
	for i, field := range file.Spec.Fields() {
		if _, void := field.Transform.(iceberg.VoidTransform); !void {
			value := file.Partition[i]
			if value == nil {
				value = "null"
			}
			name += fmt.Sprintf("/%s=%v", field.Name, value)
		}
	}
	if name == "" {
		return "(unpartitioned)"
	}
	return name[1:]
}
