package metadata

import (
	"errors"
	"fmt"
	"slices"
)

// View is a view's metadata file.
type View struct {
	FormatVersion  int           `json:"format-version"`
	UUID           string        `json:"view-uuid"`
	Location       string        `json:"location"`
	CurrentVersion int64         `json:"current-version-id"`
	Versions       []ViewVersion `json:"versions"`
	VersionLog     []ViewLogItem `json:"version-log"`
	Schemas        []Schema      `json:"schemas"`
	Properties     Strings       `json:"properties"`
}

// ViewVersion is one definition of a view.
type ViewVersion struct {
	ID               int64            `json:"version-id"`
	TimestampMs      int64            `json:"timestamp-ms"`
	SchemaID         int32            `json:"schema-id"`
	Summary          Strings          `json:"summary"`
	Representations  []Representation `json:"representations"`
	DefaultCatalog   string           `json:"default-catalog"`
	DefaultNamespace []string         `json:"default-namespace"`
}

// Representation is a definition in one engine's language. Only the type "sql" is specified.
type Representation struct {
	Type    string `json:"type"`
	SQL     string `json:"sql"`
	Dialect string `json:"dialect"`
}

// ViewLogItem says when a version became the current one.
type ViewLogItem struct {
	TimestampMs int64 `json:"timestamp-ms"`
	VersionID   int64 `json:"version-id"`
}

// ParseView reads a view's metadata file, compressed with gzip or not.
func ParseView(data []byte) (*View, error) {
	var doc struct {
		View
		TableUUID string `json:"table-uuid"`
	}
	if err := decode(data, &doc); err != nil {
		return nil, err
	}
	switch {
	case doc.TableUUID != "":
		return nil, errors.New("this is the metadata of a table, not of a view")
	case doc.FormatVersion < 1:
		return nil, fmt.Errorf("%w: it has no format-version", ErrDamaged)
	case !slices.ContainsFunc(doc.Versions, func(version ViewVersion) bool { return version.ID == doc.CurrentVersion }):
		return nil, fmt.Errorf("%w: its current version %d is not among its versions", ErrDamaged, doc.CurrentVersion)
	}
	return &doc.View, nil
}

// Columns returns the columns of a version, or none if its schema is gone.
func (v *View) Columns(version ViewVersion) []Column {
	for _, schema := range v.Schemas {
		if schema.ID == version.SchemaID {
			return schema.Columns()
		}
	}
	return nil
}

// CurrentSinceMs returns when the current version became so, which after a
// rollback is later than when it was made.
func (v *View) CurrentSinceMs() (sinceMs int64) {
	for _, version := range v.Versions {
		if version.ID == v.CurrentVersion {
			sinceMs = version.TimestampMs
		}
	}
	for _, item := range v.VersionLog {
		if item.VersionID == v.CurrentVersion {
			sinceMs = max(sinceMs, item.TimestampMs)
		}
	}
	return sinceMs
}
