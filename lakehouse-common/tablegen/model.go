package tablegen

import (
	"maps"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
)

// Content is what a file holds.
type Content = iceberg.ManifestEntryContent

// The kinds of content.
const (
	Data            = iceberg.EntryContentData
	PositionDeletes = iceberg.EntryContentPosDeletes
	EqualityDeletes = iceberg.EntryContentEqDeletes
)

// File describes a data or delete file. One taken from a snapshot can be added
// again as it is.
type File struct {
	// Path defaults to a new name under the table's data folder.
	Path    string
	Content Content
	// Spec defaults to the table's current partition spec.
	Spec *iceberg.PartitionSpec
	// Partition has one transformed value for each field of Spec: nil, a
	// string, an int32 (also for days, hours and buckets), an int64, and so on.
	Partition []any
	// PartitionPath, such as "day=2026-01-31", is filled in by the commit.
	PartitionPath string
	Size          int64
	Records       int64
	// EqualityIDs are an equality delete's columns; by default the first column.
	EqualityIDs []int
	// Metrics is called whenever the file is written to a manifest, so that a
	// million files need not hold their statistics in memory. It may be nil.
	Metrics func() Metrics
}

// Metrics are a file's column statistics, by field id.
type Metrics struct {
	ColumnSizes, ValueCounts, NullCounts, NaNCounts map[int]int64
	LowerBounds, UpperBounds                        map[int][]byte
	SplitOffsets                                    []int64
}

// StoredFile is a metadata file that was written to disk.
type StoredFile struct {
	Path string
	Size int64
}

// Version is one metadata JSON file.
type Version struct {
	StoredFile
	// Number starts at 1 whatever the layout.
	Number int
	At     time.Time
	// Deleted says that delete-after-commit has removed it from disk.
	Deleted bool
}

// Snapshot is a commit. Callers must not change it.
type Snapshot struct {
	ID int64
	// ParentID is zero for a first snapshot. The parent may have expired.
	ParentID       int64
	SequenceNumber int64
	At             time.Time
	Operation      Operation
	Summary        map[string]string
	ManifestList   StoredFile
	Manifests      []*Manifest
	Added, Removed []File

	totals  totals
	encoded []byte
}

// Files returns the snapshot's data and delete files, each path once.
func (s *Snapshot) Files() []File {
	if s == nil {
		return nil
	}
	var files []File
	seen := map[string]bool{}
	for _, manifest := range s.Manifests {
		for _, e := range manifest.live {
			if !seen[e.file.Path] {
				seen[e.file.Path] = true
				files = append(files, *e.file)
			}
		}
	}
	return files
}

// Ref is a branch or a tag.
type Ref struct {
	SnapshotID int64
	Tag        bool
	Retention
}

// Retention is a ref's own settings for expiries. Zero leaves one to the table.
type Retention struct {
	MinSnapshots     int64 `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAgeMs int64 `json:"max-snapshot-age-ms,omitempty"`
	MaxRefAgeMs      int64 `json:"max-ref-age-ms,omitempty"`
}

// LogEntry says when a snapshot became the current one.
type LogEntry struct {
	At         time.Time
	SnapshotID int64
}

// Location returns the table's folder, spelled as it was given.
func (t *Table) Location() string { return t.location }

// UUID returns the table's uuid.
func (t *Table) UUID() string { return t.uuid }

// FormatVersion returns 1 or 2.
func (t *Table) FormatVersion() int { return t.formatVersion }

// Properties returns a copy of the table's properties.
func (t *Table) Properties() map[string]string { return maps.Clone(t.properties) }

// Schema returns the current schema.
func (t *Table) Schema() *iceberg.Schema { return t.schema }

// Spec returns the current partition spec.
func (t *Table) Spec() *iceberg.PartitionSpec { return t.spec }

// Current returns the head of main, or nil.
func (t *Table) Current() *Snapshot { return t.Head(Main) }

// Head returns the snapshot that a branch or tag names, or nil.
func (t *Table) Head(ref string) *Snapshot { return t.snapshotByID[t.refs[ref].SnapshotID] }

// Snapshot returns a retained snapshot, or nil.
func (t *Table) Snapshot(id int64) *Snapshot { return t.snapshotByID[id] }

// Snapshots returns the retained snapshots in the order they were committed.
func (t *Table) Snapshots() []*Snapshot { return slices.Clone(t.snapshots) }

// Ancestors returns a snapshot and its retained ancestors, newest first.
func (t *Table) Ancestors(id int64) []*Snapshot {
	var chain []*Snapshot
	for s := t.snapshotByID[id]; s != nil; s = t.snapshotByID[s.ParentID] {
		chain = append(chain, s)
	}
	return chain
}

// Refs returns the branches and tags, main among them.
func (t *Table) Refs() map[string]Ref { return maps.Clone(t.refs) }

// SnapshotLog returns the snapshot log as the current version holds it.
func (t *Table) SnapshotLog() []LogEntry { return slices.Clone(t.snapshotLog) }

// Version returns the current metadata file.
func (t *Table) Version() Version { return t.versions[len(t.versions)-1] }

// Versions returns every metadata file ever written, oldest first.
func (t *Table) Versions() []Version { return slices.Clone(t.versions) }

// UnloggedVersions returns the metadata files that fell off the metadata log
// and are still on disk.
func (t *Table) UnloggedVersions() []Version {
	return slices.DeleteFunc(slices.Clone(t.versions[:t.firstLogged]), func(v Version) bool { return v.Deleted })
}

// MetadataFiles returns the size, by path, of every metadata file that the
// current version reaches: itself, logged versions, manifest lists, manifests
// and statistics files. The version hint is apart, in VersionHint.
func (t *Table) MetadataFiles() map[string]int64 {
	sizes := map[string]int64{}
	for _, version := range t.versions[t.firstLogged:] {
		sizes[version.Path] = version.Size
	}
	for _, snapshot := range t.snapshots {
		sizes[snapshot.ManifestList.Path] = snapshot.ManifestList.Size
		for _, manifest := range snapshot.Manifests {
			sizes[manifest.Path] = manifest.Size
		}
	}
	for _, file := range t.statistics {
		sizes[file.Path] = file.Size
	}
	return sizes
}
