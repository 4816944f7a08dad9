package tablegen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"lakehouse/common/tablegen"
)

func appendAt(t testing.TB, gen *tablegen.Table, n int, sizes ...int64) *tablegen.Snapshot {
	t.Helper()
	c := tablegen.Commit{At: hour(n)}
	for _, size := range sizes {
		c.Add = append(c.Add, tablegen.File{Size: size, Records: 1})
	}
	return commit(t, gen, c)
}

func TestRemovalFiltersTheManifest(t *testing.T) {
	gen := create(t, tablegen.Options{})
	first := appendAt(t, gen, 1, 10, 20)
	second := commit(t, gen, tablegen.Commit{
		At: hour(2), Add: []tablegen.File{{Size: 30, Records: 5}}, Remove: []string{first.Added[0].Path},
		Summary: map[string]string{"app-name": "nightly"},
	})

	got := map[int64]string{}
	for _, e := range entries(t, second.ManifestList.Path) {
		got[e.DataFile().FileSizeBytes()] = fmt.Sprint(e.Status(), e.SnapshotID(), e.SequenceNum())
	}
	require.Equal(t, map[int64]string{
		10: fmt.Sprint(iceberg.EntryStatusDELETED, second.ID, 1),
		20: fmt.Sprint(iceberg.EntryStatusEXISTING, first.ID, 1),
		30: fmt.Sprint(iceberg.EntryStatusADDED, second.ID, 2),
	}, got)
	summary := load(t, gen).CurrentSnapshot().Summary
	require.EqualValues(t, "overwrite", summary.Operation)
	require.Subset(t, summary.Properties, map[string]string{
		"app-name": "nightly", "total-files-size": "50", "total-records": "6", "deleted-data-files": "1",
	})
}

func TestManifestsMergeAndRollOver(t *testing.T) {
	gen := create(t, tablegen.Options{})
	appendAt(t, gen, 1, 1)
	require.Len(t, appendAt(t, gen, 2, 2).Manifests, 2)
	merged, err := gen.RewriteManifests(hour(3), nil)
	require.NoError(t, err)
	require.Len(t, merged.Manifests, 1)

	require.NoError(t, gen.SetProperties(hour(4), map[string]string{tablegen.ManifestTargetSize: "8000"}))
	large := appendAt(t, gen, 5, make([]int64, 2000)...)
	require.Greater(t, len(large.Manifests), 2)
	require.Len(t, entries(t, large.ManifestList.Path), 2002)
}

func TestExpiryCutsTheSnapshotLogAtTheGap(t *testing.T) {
	gen := create(t, tablegen.Options{})
	first, second, third := appendAt(t, gen, 1, 1), appendAt(t, gen, 2, 1), appendAt(t, gen, 3, 1)
	require.NoError(t, gen.Rollback(hour(4), first.ID))
	require.NoError(t, gen.Expire(hour(5), second.ID))

	require.Equal(t, []tablegen.LogEntry{{At: hour(3), SnapshotID: third.ID}, {At: hour(4), SnapshotID: first.ID}}, gen.SnapshotLog())
	require.Len(t, slices.Collect(load(t, gen).SnapshotLogs()), 2)
	require.NoFileExists(t, second.ManifestList.Path)
	require.FileExists(t, second.Manifests[0].Path, "the third snapshot still lists it")
}

func TestExpiryLeavesFilesOutsideTheTable(t *testing.T) {
	gen := create(t, tablegen.Options{})
	outside := filepath.Join(t.TempDir(), "shared.parquet")
	require.NoError(t, os.WriteFile(outside, []byte("x"), 0o600))
	first := commit(t, gen, tablegen.Commit{At: hour(1), Add: []tablegen.File{{Path: outside, Size: 1}}})
	commit(t, gen, tablegen.Commit{At: hour(2), Remove: []string{outside}})
	require.NoError(t, gen.Expire(hour(3), first.ID))
	require.FileExists(t, outside)
}

func TestCherryPick(t *testing.T) {
	gen := create(t, tablegen.Options{})
	appendAt(t, gen, 1, 1)
	stage := func(n int) *tablegen.Snapshot {
		return commit(t, gen, tablegen.Commit{
			At: hour(n), Stage: true, Add: []tablegen.File{{Size: 7}}, Summary: map[string]string{"wap.id": fmt.Sprint(n)},
		})
	}
	early, late := stage(2), stage(3)
	require.Len(t, gen.Current().Files(), 1)

	published, err := gen.CherryPick(hour(4), early.ID, nil)
	require.NoError(t, err)
	require.Same(t, early, published, "main had not moved, so it fast-forwards")

	published, err = gen.CherryPick(hour(5), late.ID, nil)
	require.NoError(t, err)
	require.Equal(t, early.ID, published.ParentID)
	require.Equal(t, late.Added, published.Added)
	require.Subset(t, published.Summary, map[string]string{"published-wap-id": "3", "source-snapshot-id": fmt.Sprint(late.ID)})

	_, err = gen.CherryPick(hour(6), late.ID, nil)
	require.ErrorContains(t, err, "already part of main")
}

func TestStatisticsGoWithTheirSnapshot(t *testing.T) {
	gen := create(t, tablegen.Options{})
	first := appendAt(t, gen, 1, 1)
	file, err := gen.SetStatistics(hour(2), first.ID, 100)
	require.NoError(t, err)
	listed := slices.Collect(load(t, gen).Statistics())
	require.Len(t, listed, 1)
	require.EqualValues(t, len(read(t, listed[0].StatisticsPath)), listed[0].FileSizeInBytes)

	appendAt(t, gen, 3, 1)
	require.NoError(t, gen.Expire(hour(4), first.ID))
	require.Empty(t, slices.Collect(load(t, gen).Statistics()))
	require.NoFileExists(t, file.Path)
}

func TestSchemaEvolution(t *testing.T) {
	gen := create(t, tablegen.Options{})
	require.NoError(t, gen.AddColumn(hour(1), "count", iceberg.Int32Type{}))
	require.NoError(t, gen.WidenColumn(hour(2), "count", iceberg.Int64Type{}))
	require.NoError(t, gen.RenameColumn(hour(3), "count", "total"))
	column, _ := load(t, gen).CurrentSchema().FindFieldByID(4)
	require.Equal(t, "total long", fmt.Sprint(column.Name, " ", column.Type))

	require.NoError(t, gen.DropColumn(hour(4), "total"))
	require.Equal(t, 0, gen.Schema().ID, "an earlier schema is reused")
	require.NoError(t, gen.AddColumn(hour(5), "total", iceberg.Int64Type{}))
	require.Equal(t, 5, load(t, gen).LastColumnID(), "a dropped column's id is not")
}

func TestVersion1SpecKeepsRemovedFieldsAsVoid(t *testing.T) {
	gen := create(t, tablegen.Options{FormatVersion: 1, Partitioning: []tablegen.PartitionField{{Column: "part"}}})
	require.NoError(t, gen.SetPartitioning(hour(1), tablegen.PartitionField{Column: "id", Transform: "bucket[4]"}))
	snapshot := commit(t, gen, tablegen.Commit{At: hour(2), Add: []tablegen.File{{Partition: []any{nil, int32(3)}}}})
	require.Equal(t, "part=null/id_bucket_4=3", snapshot.Added[0].PartitionPath)
	spec := load(t, gen).PartitionSpec()
	require.Equal(t, "void", spec.Field(0).Transform.String())
}

func TestRefusedOperationsWriteNothing(t *testing.T) {
	gen := create(t, tablegen.Options{FormatVersion: 1, Partitioning: []tablegen.PartitionField{{Column: "part"}}})
	head := commit(t, gen, tablegen.Commit{At: hour(1)})
	require.NoError(t, gen.SetTag(hour(2), "keep", head.ID))
	before := gen.Version()
	try := func(c tablegen.Commit) error {
		_, err := gen.Commit(c)
		return err
	}
	_, again := tablegen.Create(hour(3), tablegen.Options{Location: gen.Location()})
	_, relative := tablegen.Create(hour(3), tablegen.Options{Location: "orders"})
	for message, err := range map[string]error{
		"already holds a table": again,
		"not an absolute":       relative,
		"does not hold it":      try(tablegen.Commit{Remove: []string{"absent"}}),
		"0 partition values":    try(tablegen.Commit{Add: []tablegen.File{{}}}),
		"need format version 2": try(tablegen.Commit{Add: []tablegen.File{{Partition: []any{"a"}, Content: tablegen.PositionDeletes}}}),
		"only branches":         try(tablegen.Commit{Branch: "keep"}),
		"cannot expire":         gen.Expire(hour(3), head.ID),
		"no snapshot 7":         gen.Rollback(hour(3), 7),
		"is a tag":              gen.SetBranch(hour(3), "keep", head.ID),
		"source of partition":   gen.DropColumn(hour(3), "part"),
		"cannot change from":    gen.WidenColumn(hour(3), "id", iceberg.Int32Type{}),
		"no such column":        gen.SetPartitioning(hour(3), tablegen.PartitionField{Column: "absent"}),
	} {
		require.ErrorContains(t, err, message)
	}
	require.Equal(t, before, gen.Version())
	checkFolder(t, gen)
}

func TestSeedDecidesIDs(t *testing.T) {
	id := func(seed uint64) int64 { return appendAt(t, create(t, tablegen.Options{Seed: seed}), 1).ID }
	first, second := id(1), id(1)
	require.Equal(t, first, second)
	require.NotEqual(t, first, id(2))
}

func BenchmarkSmallCommit(b *testing.B) {
	gen := create(b, tablegen.Options{Properties: map[string]string{tablegen.PreviousVersionsMax: "10", tablegen.DeleteAfterCommit: "true"}})
	for n := 1; b.Loop(); n++ {
		appendAt(b, gen, n, 100)
		if n%50 == 0 {
			gen = create(b, tablegen.Options{Properties: gen.Properties()})
		}
	}
}
