// Package metadata reads table metadata files for counting. It accepts what
// real engines write, including column types and format versions that
// iceberg-go refuses, so nothing read here may be the basis of a commit.
package metadata

import (
	"encoding/json"
	"strings"
)

// NoSnapshot stands for an absent snapshot id, as it does in Iceberg.
const NoSnapshot int64 = -1

// NewestFormat is the highest format version that is fully understood.
const NewestFormat = 3

// MainBranch is the ref of the current snapshot.
const MainBranch = "main"

// Table is one version of a table's metadata.
type Table struct {
	FormatVersion   int
	UUID            string
	Location        string
	LastUpdatedMs   int64
	CurrentSnapshot int64
	CurrentSchema   int32
	DefaultSpec     int32
	Properties      Strings
	Schemas         []Schema
	Specs           []Spec
	Snapshots       []Snapshot
	// Refs holds main whenever there is a current snapshot.
	Refs        map[string]Ref
	SnapshotLog []SnapshotLogEntry
	MetadataLog []MetadataLogEntry
	// Statistics lists table and partition statistics files alike.
	Statistics []StatisticsFile
}

// Snapshot is a retained commit.
type Snapshot struct {
	ID           int64   `json:"snapshot-id"`
	ParentID     *int64  `json:"parent-snapshot-id"`
	Sequence     int64   `json:"sequence-number"`
	TimestampMs  int64   `json:"timestamp-ms"`
	SchemaID     *int32  `json:"schema-id"`
	Summary      Strings `json:"summary"`
	ManifestList string  `json:"manifest-list"`
	// Manifests is set by old v1 writers in place of a manifest list.
	Manifests []string `json:"manifests"`
}

// Parent returns the parent's id, or NoSnapshot.
func (s *Snapshot) Parent() int64 {
	if s.ParentID == nil {
		return NoSnapshot
	}
	return *s.ParentID
}

// Operation returns append, overwrite, delete or replace, or "unknown".
func (s *Snapshot) Operation() string {
	if operation := s.Summary["operation"]; operation != "" {
		return strings.ToLower(operation)
	}
	return "unknown"
}

// Ref is a branch or a tag.
type Ref struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
	// Its own retention. Each is 0 where the table's applies.
	MinSnapshotsToKeep int64 `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAgeMs   int64 `json:"max-snapshot-age-ms,omitempty"`
	MaxRefAgeMs        int64 `json:"max-ref-age-ms,omitempty"`
}

// IsTag tells a tag from a branch.
func (r Ref) IsTag() bool { return strings.EqualFold(r.Type, "tag") }

// SnapshotLogEntry says when a snapshot became the current one.
type SnapshotLogEntry struct {
	SnapshotID  int64 `json:"snapshot-id"`
	TimestampMs int64 `json:"timestamp-ms"`
}

// MetadataLogEntry is an earlier metadata file and the time it was written.
type MetadataLogEntry struct {
	Path        string `json:"metadata-file"`
	TimestampMs int64  `json:"timestamp-ms"`
}

// StatisticsFile is a Puffin or partition statistics file.
type StatisticsFile struct {
	SnapshotID int64  `json:"snapshot-id"`
	Path       string `json:"statistics-path"`
	Size       int64  `json:"file-size-in-bytes"`
}

// Strings is a map of text that also takes the numbers, booleans and nulls
// that some writers put where the specification asks for strings.
type Strings map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Strings) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*map[string]string)(s)) == nil {
		return nil
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	*s = make(Strings, len(values))
	for key, raw := range values {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		(*s)[key] = text
	}
	return nil
}

// Identity is what makes two metadata files versions of one table: the uuid,
// or the location for old v1 tables that have none.
func (t *Table) Identity() string {
	if t.UUID != "" {
		return strings.ToLower(t.UUID)
	}
	return strings.TrimRight(t.Location, "/")
}

// DeletesOldMetadata reports whether writers delete the metadata files that
// fall off the log.
func (t *Table) DeletesOldMetadata() bool {
	return strings.EqualFold(strings.TrimSpace(t.Properties["write.metadata.delete-after-commit.enabled"]), "true")
}

// Spec returns the partition spec with this id, or one with no fields.
func (t *Table) Spec(id int32) Spec {
	for _, spec := range t.Specs {
		if spec.ID == id {
			return spec
		}
	}
	return Spec{ID: id}
}
