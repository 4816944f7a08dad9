package listings

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"lakehouse/common/catalog"
	"lakehouse/common/inventory"
	"lakehouse/common/metadata"
	"lakehouse/common/storage"
	"lakehouse/common/writer"
)

const icebergFormat = "iceberg"

// loadedView is a view as its catalog has it now.
type loadedView struct {
	uuid       string
	properties map[string]string
	// versions are oldest first, and have no view or number yet.
	versions      []versionRow
	currentDigest string
	changedMs     int64
}

func formatOf(view catalog.View) string {
	if view.Pointer.Location == "" && view.Pointer.Metadata == nil {
		return cmp.Or(view.Dialect, icebergFormat)
	}
	return icebergFormat
}

func digestOf(values ...any) string {
	encoded, _ := json.Marshal(values) // Plain values cannot fail to encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}

// engineDigest identifies the one definition that an engine's own view has.
func engineDigest(view catalog.View) string { return digestOf(view.Dialect, view.SQL) }

func loadView(ctx context.Context, files inventory.Source, view catalog.View, nowMs int64) (loaded loadedView, err error) {
	defer inventory.RecoverInto(&err)
	if view.Err != nil {
		return loaded, view.Err
	}
	if formatOf(view) != icebergFormat {
		version := versionRow{Digest: engineDigest(view), CreatedMs: nowMs, Definition: Definition{
			Engine: view.Dialect, Queries: []Query{{Dialect: view.Dialect, SQL: view.SQL}},
		}}
		return loadedView{versions: []versionRow{version}, currentDigest: version.Digest, changedMs: nowMs}, nil
	}
	content, path := view.Pointer.Metadata, files.PathMap.Resolve(view.Pointer.Location)
	if content == nil {
		if content, err = storage.ReadAll(ctx, storage.WithCredentials(files.Store, view.Pointer.Credentials), path); err != nil {
			return loaded, fmt.Errorf("cannot read the view's metadata file: %w", err)
		}
	}
	parsed, err := metadata.ParseView(content)
	if err != nil {
		return loaded, fmt.Errorf("%s: %w", path, err)
	}
	return fromMetadata(parsed), nil
}

func fromMetadata(view *metadata.View) loadedView {
	loaded := loadedView{uuid: view.UUID, properties: view.Properties, changedMs: view.CurrentSinceMs()}
	slices.SortFunc(view.Versions, func(a, b metadata.ViewVersion) int { return cmp.Compare(a.ID, b.ID) })
	for _, version := range view.Versions {
		trace := writer.Identify(version.Summary)
		definition := Definition{
			Engine: trace.Engine, EngineVersion: trace.EngineVersion, Author: trace.Name,
			DefaultCatalog: version.DefaultCatalog, DefaultNamespace: version.DefaultNamespace,
		}
		for _, representation := range version.Representations {
			if representation.Type == "sql" {
				definition.Queries = append(definition.Queries, Query{Dialect: representation.Dialect, SQL: representation.SQL})
			}
		}
		for _, c := range view.Columns(version) {
			definition.Columns = append(definition.Columns, ViewColumn{ID: c.ID, Name: c.Path, Depth: c.Depth, Type: c.Type, Required: c.Required, Doc: c.Doc})
		}
		row := versionRow{
			VersionID: &version.ID, CreatedMs: version.TimestampMs, Definition: definition,
			Digest: digestOf(version.ID, version.TimestampMs, version.Representations),
		}
		if version.ID == view.CurrentVersion {
			loaded.currentDigest = row.Digest
		}
		loaded.versions = append(loaded.versions, row)
	}
	return loaded
}
