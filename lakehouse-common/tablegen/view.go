package tablegen

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"lakehouse/common/metadata"
)

// View writes the metadata files of an Iceberg view to local disk.
type View struct {
	// Keep is how many versions the metadata retains. Zero keeps all.
	Keep    int
	doc     metadata.View
	written int
	path    string
}

// ViewVersion is a definition to give a view.
type ViewVersion struct {
	At        time.Time
	Namespace []string
	Queries   []metadata.Representation
	// Columns are pairs of a name and a primitive type.
	Columns [][2]string
	Summary map[string]string
}

// NewView returns a view with no version yet. Its uuid follows from its location.
func NewView(location string, properties map[string]string) *View {
	id := uuid.NewSHA1(uuid.NameSpaceURL, []byte(location))
	return &View{doc: metadata.View{FormatVersion: 1, UUID: id.String(), Location: location, Properties: properties}}
}

// Path is the current metadata file.
func (v *View) Path() string { return v.path }

// Replace adds a version and makes it current.
func (v *View) Replace(version ViewVersion) error {
	schema := metadata.Schema{ID: int32(len(v.doc.Schemas))}
	for i, column := range version.Columns {
		schema.Fields = append(schema.Fields, metadata.Field{ID: int32(i + 1), Name: column[0], Type: fmt.Appendf(nil, "%q", column[1])})
	}
	added := metadata.ViewVersion{
		ID: 1, TimestampMs: version.At.UnixMilli(), SchemaID: schema.ID, Summary: version.Summary,
		Representations: version.Queries, DefaultNamespace: version.Namespace,
	}
	if count := len(v.doc.Versions); count > 0 {
		added.ID = v.doc.Versions[count-1].ID + 1
	}
	v.doc.Schemas, v.doc.Versions = append(v.doc.Schemas, schema), append(v.doc.Versions, added)
	if v.Keep > 0 {
		v.doc.Versions = slices.Delete(v.doc.Versions, 0, max(0, len(v.doc.Versions)-v.Keep))
	}
	return v.SetCurrent(version.At, added.ID)
}

// SetCurrent makes a retained version current, as a rollback does.
func (v *View) SetCurrent(at time.Time, versionID int64) error {
	v.doc.CurrentVersion = versionID
	v.doc.VersionLog = append(v.doc.VersionLog, metadata.ViewLogItem{TimestampMs: at.UnixMilli(), VersionID: versionID})
	type typedSchema struct {
		Type string `json:"type"`
		metadata.Schema
	}
	file := struct {
		metadata.View
		Schemas []typedSchema `json:"schemas"`
	}{View: v.doc}
	for _, schema := range v.doc.Schemas {
		file.Schemas = append(file.Schemas, typedSchema{"struct", schema})
	}
	content, err := json.Marshal(file)
	if err != nil {
		return err
	}
	v.path = filepath.Join(v.doc.Location, "metadata", fmt.Sprintf("%05d-%s.metadata.json", v.written, v.doc.UUID))
	v.written++
	if err := os.MkdirAll(filepath.Dir(v.path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(v.path, content, 0o600)
}
