package ledger_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
	"lakehouse/common/tablegen"
)

// classed is a file as the oracle or the ledger sees it.
type classed struct {
	Class string
	Bytes int64
}

type verdict struct {
	files                           map[string]classed
	dataFiles, deleteFiles, records int64
}

// oracle reads every manifest of every snapshot from disk, with iceberg-go and
// none of our own code. It remembers only the decoding of files, which never change.
type oracle struct {
	l       *lake
	entries map[string][]iceberg.ManifestEntry
	lists   map[string][]iceberg.ManifestFile
}

func (o *oracle) read(path string) []byte {
	data, err := os.ReadFile(tablegen.LocalPath(path))
	require.NoError(o.l, err)
	return data
}

func (o *oracle) judge(metadataPath string) verdict {
	if o.entries == nil {
		o.entries, o.lists = map[string][]iceberg.ManifestEntry{}, map[string][]iceberg.ManifestFile{}
	}
	metadata, err := table.ParseMetadataBytes(o.read(metadataPath))
	require.NoError(o.l, err)
	v := verdict{files: map[string]classed{}}
	addMetadata := func(path string) { v.files[path] = classed{"metadata", int64(len(o.read(path)))} }
	addMetadata(metadataPath)
	for previous := range metadata.PreviousFiles() {
		addMetadata(previous.MetadataFile)
	}
	for statistics := range metadata.Statistics() {
		addMetadata(statistics.StatisticsPath)
	}
	if hint := filepath.Join(filepath.Dir(metadataPath), "version-hint.text"); exists(hint) {
		addMetadata(hint)
	}
	visit := func(snapshot *table.Snapshot, class string) {
		addMetadata(snapshot.ManifestList)
		if o.lists[snapshot.ManifestList] == nil {
			o.lists[snapshot.ManifestList], err = iceberg.ReadManifestList(bytes.NewReader(o.read(snapshot.ManifestList)))
			require.NoError(o.l, err)
		}
		for _, manifest := range o.lists[snapshot.ManifestList] {
			path := manifest.FilePath()
			v.files[path] = classed{"metadata", manifest.Length()}
			if _, decoded := o.entries[path]; !decoded {
				o.entries[path], err = iceberg.ReadManifest(manifest, bytes.NewReader(o.read(path)), true)
				require.NoError(o.l, err)
			}
			for _, entry := range o.entries[path] {
				v.add(entry.DataFile(), class)
			}
		}
	}
	if current := metadata.CurrentSnapshot(); current != nil {
		visit(current, "live")
	}
	for _, ref := range metadata.Refs() {
		visit(metadata.SnapshotByID(ref.SnapshotID), "pinned")
	}
	for _, snapshot := range metadata.Snapshots() {
		visit(&snapshot, "history")
	}
	return v
}

func (v *verdict) add(file iceberg.DataFile, class string) {
	if _, counted := v.files[file.FilePath()]; counted {
		return
	}
	v.files[file.FilePath()] = classed{class, file.FileSizeBytes()}
	if class == "live" && file.ContentType() == iceberg.EntryContentData {
		v.dataFiles++
		v.records += file.Count()
	} else if class == "live" {
		v.deleteFiles++
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// requireLedgerAgrees compares every file, and the sums that are stored apart from them.
func (o *oracle) requireLedgerAgrees(name string) {
	l := o.l
	l.Helper()
	want, got := o.judge(l.names[name].Version().Path), l.table(name)
	files, sums := map[string]classed{}, map[string]int64{}
	for _, file := range list[ledger.File](l, "/tables/%d/files?limit=1000", got.ID) {
		if file.Class != "orphan" {
			require.NotContains(l, files, file.Path)
			files[file.Path] = classed{file.Class, file.Bytes}
		}
	}
	require.Equal(l, want.files, files)
	for _, file := range want.files {
		sums[file.Class] += file.Bytes
	}
	require.Empty(l, got.Warnings)
	require.Equal(l,
		[]int64{sums["live"], sums["pinned"], sums["history"], sums["metadata"], want.dataFiles, want.deleteFiles, want.records},
		[]int64{got.Bytes.Live, got.Bytes.Pinned, got.Bytes.History, got.Bytes.Metadata, got.DataFiles, got.DeleteFiles, got.Records})

	var partitions ledger.Partition
	for _, p := range list[ledger.Partition](l, "/tables/%d/partitions", got.ID) {
		partitions.LiveBytes += p.LiveBytes
		partitions.PinnedBytes += p.PinnedBytes
		partitions.HistoryBytes += p.HistoryBytes
		partitions.DataFiles += p.DataFiles
	}
	require.Equal(l, ledger.Partition{LiveBytes: sums["live"], PinnedBytes: sums["pinned"], HistoryBytes: sums["history"], DataFiles: want.dataFiles}, partitions)
	var bucketed int64
	for _, bucket := range got.FileSizes {
		bucketed += bucket.Files
	}
	require.Equal(l, want.dataFiles, bucketed)
	orphans := *cmp.Or(got.Bytes.Orphan, &got.EstimatedOrphanBytes)
	require.Equal(l, sums["live"]+sums["pinned"]+sums["history"]+sums["metadata"]+orphans, got.ChargedBytes+got.SharedBytes)
}
