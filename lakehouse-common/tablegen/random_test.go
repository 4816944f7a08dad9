package tablegen_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"lakehouse/common/tablegen"
)

// After any sequence of operations, iceberg-go reads what the model says, and
// the folder holds exactly the files that the model accounts for.
func TestModelMatchesDisk(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			gen := create(t, tablegen.Options{
				FormatVersion: int(1 + seed%2),
				Layout:        tablegen.Layout(seed % 3),
				Partitioning:  []tablegen.PartitionField{{Column: "part"}},
				Properties: map[string]string{
					tablegen.PreviousVersionsMax: "5",
					tablegen.DeleteAfterCommit:   fmt.Sprint(seed%4 < 2),
				},
				Seed: seed + 1,
			})
			var removed []tablegen.File
			for step := 1; step <= 60; step++ {
				removed = append(removed, randomOperation(t, gen, random, hour(step), removed)...)
				if step%20 == 0 {
					checkAgainstLibrary(t, gen)
					checkFolder(t, gen)
				}
			}
		})
	}
}

func randomOperation(t *testing.T, gen *tablegen.Table, random *rand.Rand, at time.Time, removed []tablegen.File) []tablegen.File {
	t.Helper()
	snapshots := gen.Snapshots()
	if gen.Current() == nil {
		return randomCommit(t, gen, random, tablegen.Commit{At: at})
	}
	some := snapshots[random.IntN(len(snapshots))].ID
	switch random.IntN(14) {
	case 0:
		require.NoError(t, gen.SetTag(at, "tag", some))
	case 1:
		require.NoError(t, gen.Rollback(at, some))
	case 2:
		_, err := gen.RewriteManifests(at, nil)
		require.NoError(t, err)
	case 3, 4:
		ids := slices.DeleteFunc(gen.OlderThan(at), func(int64) bool { return random.IntN(2) == 0 })
		require.NoError(t, gen.Expire(at, ids...))
	case 5:
		choices := [][]tablegen.PartitionField{nil, {{Column: "part"}}, {{Column: "data"}, {Column: "part"}}}
		require.NoError(t, gen.SetPartitioning(at, choices[random.IntN(3)]...))
	case 6:
		return randomCommit(t, gen, random, tablegen.Commit{At: at, Branch: "side"})
	case 7:
		return randomCommit(t, gen, random, tablegen.Commit{At: at, Stage: true})
	case 8:
		if len(removed) > 0 {
			return randomCommit(t, gen, random, tablegen.Commit{At: at, Add: []tablegen.File{removed[random.IntN(len(removed))]}})
		}
	case 9:
		if gen.FormatVersion() == 1 && random.IntN(2) == 0 {
			require.NoError(t, gen.UpgradeFormat(at))
		}
	default:
		return randomCommit(t, gen, random, tablegen.Commit{At: at, Merge: random.IntN(4) == 0})
	}
	return nil
}

// randomCommit also puts the added files on disk, to see that expiry deletes the right ones.
func randomCommit(t *testing.T, gen *tablegen.Table, random *rand.Rand, c tablegen.Commit) []tablegen.File {
	t.Helper()
	for range random.IntN(4) {
		file := tablegen.File{Size: 1 + random.Int64N(1000), Records: 1 + random.Int64N(50)}
		for _, field := range gen.Spec().Fields() {
			var value any
			if _, void := field.Transform.(iceberg.VoidTransform); !void {
				value = []any{"a", "b c/d", nil}[random.IntN(3)]
			}
			file.Partition = append(file.Partition, value)
		}
		if gen.FormatVersion() > 1 && random.IntN(3) == 0 {
			file.Content = tablegen.Content(1 + random.IntN(2))
		}
		c.Add = append(c.Add, file)
	}
	parent := gen.Head(c.Branch)
	if parent == nil {
		parent = gen.Current()
	}
	for _, file := range parent.Files() {
		if random.IntN(6) == 0 {
			c.Remove = append(c.Remove, file.Path)
		}
	}
	snapshot := commit(t, gen, c)
	for _, file := range snapshot.Added {
		require.NoError(t, os.MkdirAll(filepath.Dir(file.Path), 0o750))
		require.NoError(t, os.WriteFile(file.Path, make([]byte, file.Size), 0o600))
	}
	return snapshot.Removed
}

func checkAgainstLibrary(t *testing.T, gen *tablegen.Table) {
	t.Helper()
	metadata := load(t, gen)
	require.Equal(t, gen.Version().At.UnixMilli(), metadata.LastUpdatedMillis())
	require.Equal(t, gen.Current().ID, metadata.CurrentSnapshot().SnapshotID)
	require.Len(t, maps.Collect(metadata.Refs()), len(gen.Refs()))
	require.Len(t, metadata.Snapshots(), len(gen.Snapshots()))
	for _, read := range metadata.Snapshots() {
		want, got := map[string]string{}, map[string]string{}
		for _, f := range gen.Snapshot(read.SnapshotID).Files() {
			want[f.Path] = fmt.Sprint(f.Content, f.Size, f.Records, f.Spec.ID(), f.Partition)
		}
		for _, entry := range entries(t, read.ManifestList) {
			if entry.Status() == iceberg.EntryStatusDELETED {
				continue
			}
			f, partition := entry.DataFile(), []any{}
			for _, field := range metadata.PartitionSpecByID(int(f.SpecID())).Fields() {
				partition = append(partition, f.Partition()[field.FieldID])
			}
			got[f.FilePath()] = fmt.Sprint(f.ContentType(), f.FileSizeBytes(), f.Count(), f.SpecID(), partition)
		}
		require.Equal(t, want, got)
	}
}

func checkFolder(t *testing.T, gen *tablegen.Table) {
	t.Helper()
	want := gen.MetadataFiles()
	if hint, ok := gen.VersionHint(); ok {
		want[hint.Path] = hint.Size
	}
	for _, version := range gen.UnloggedVersions() {
		want[version.Path] = version.Size
	}
	for _, snapshot := range gen.Snapshots() {
		for _, file := range snapshot.Files() {
			want[file.Path] = file.Size
		}
	}
	got := map[string]int64{}
	require.NoError(t, filepath.Walk(gen.Location(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			got[path] = info.Size()
		}
		return err
	}))
	require.Equal(t, want, got)
}

func hour(n int) time.Time { return time.Date(2026, 1, 1, n, 0, 0, 0, time.UTC) }

func create(t testing.TB, options tablegen.Options) *tablegen.Table {
	t.Helper()
	options.Location = filepath.Join(t.TempDir(), "orders")
	gen, err := tablegen.Create(hour(0), options)
	require.NoError(t, err)
	return gen
}

func commit(t testing.TB, gen *tablegen.Table, c tablegen.Commit) *tablegen.Snapshot {
	t.Helper()
	snapshot, err := gen.Commit(c)
	require.NoError(t, err)
	return snapshot
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(tablegen.LocalPath(path))
	require.NoError(t, err)
	return content
}

func load(t *testing.T, gen *tablegen.Table) table.Metadata {
	t.Helper()
	metadata, err := table.ParseMetadataBytes(read(t, gen.Version().Path))
	require.NoError(t, err)
	return metadata
}

func entries(t *testing.T, manifestList string) []iceberg.ManifestEntry {
	t.Helper()
	manifests, err := iceberg.ReadManifestList(bytes.NewReader(read(t, manifestList)))
	require.NoError(t, err)
	var all []iceberg.ManifestEntry
	for _, manifest := range manifests {
		content := read(t, manifest.FilePath())
		require.EqualValues(t, len(content), manifest.Length())
		found, err := iceberg.ReadManifest(manifest, bytes.NewReader(content), false)
		require.NoError(t, err)
		require.Len(t, found, int(manifest.AddedDataFiles()+manifest.ExistingDataFiles()+manifest.DeletedDataFiles()))
		all = append(all, found...)
	}
	return all
}
