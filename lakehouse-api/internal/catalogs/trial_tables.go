package catalogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/manifest"
	"lakehouse/common/metadata"
	"lakehouse/common/storage"
)

var errNoManifest = errors.New("no manifest")

// tryTables stops at the first table that passes both steps.
func (c Connection) tryTables(ctx context.Context, entries []catalog.Entry, load, read *TestStep) {
	var loadErr, readErr error
	for _, entry := range entries {
		start := time.Now()
		table, store, err := c.loadTable(ctx, entry)
		load.spend(start)
		if err != nil {
			loadErr = cmp.Or(loadErr, fmt.Errorf("%s: %w", entry.Name, err))
		} else {
			load.pass("Loaded %s. Format version: %d. Snapshots: %d.", entry.Name, table.FormatVersion, len(table.Snapshots))
			err = c.tryManifest(ctx, store, entry.Name, table, read)
			if err != nil && !errors.Is(err, errNoManifest) {
				readErr = cmp.Or(readErr, fmt.Errorf("%s: %w", entry.Name, err))
			}
		}
		// The next table would only wait out the same failure.
		if err == nil || fault.IsOutage(err) || ctx.Err() != nil {
			break
		}
	}
	load.conclude(ctx, loadErr)
	read.conclude(ctx, readErr)
}

// loadTable also returns the store as this table must be read through it.
func (c Connection) loadTable(ctx context.Context, entry catalog.Entry) (*metadata.Table, storage.Store, error) {
	pointer := entry.Pointer
	if pointer.Location == "" {
		var err error
		if pointer, err = c.Catalog.Current(ctx, entry.Name, catalog.Pointer{}); err != nil {
			return nil, nil, err
		}
	}
	store := storage.WithCredentials(c.Store, pointer.Credentials)
	content, err := storage.ReadAll(ctx, store, c.PathMap.Resolve(pointer.Location))
	if errors.Is(err, storage.ErrNotFound) && pointer.Metadata != nil {
		content, err = pointer.Metadata, nil
	}
	if err != nil {
		return nil, nil, err
	}
	table, err := metadata.Parse(content)
	return table, store, err
}

func (c Connection) tryManifest(ctx context.Context, store storage.Store, name catalog.Name, table *metadata.Table, step *TestStep) error {
	current := slices.IndexFunc(table.Snapshots, func(s metadata.Snapshot) bool { return s.ID == table.CurrentSnapshot })
	var manifests []manifest.Listed
	var reader manifest.Reader
	if current >= 0 {
		defer step.spend(time.Now())
		var err error
		if manifests, err = c.manifestsOf(ctx, store, &reader, table.Snapshots[current]); err != nil {
			return err
		}
	}
	if len(manifests) == 0 {
		step.Message = "The tables that were tried are empty, and have no manifest."
		return errNoManifest
	}
	smallest := slices.MinFunc(manifests, func(a, b manifest.Listed) int { return cmp.Compare(a.Length, b.Length) })
	content, err := storage.ReadAll(ctx, store, c.PathMap.Resolve(smallest.Path))
	if err != nil {
		return err
	}
	decoded, err := reader.Read(content, smallest, table)
	if err != nil {
		return fmt.Errorf("%s: %w", smallest.Path, err)
	}
	step.pass("Read a manifest of %s. Files in it: %d. Manifests in the current snapshot: %d.", name, len(decoded.Entries), len(manifests))
	return nil
}

func (c Connection) manifestsOf(ctx context.Context, store storage.Store, reader *manifest.Reader, snapshot metadata.Snapshot) (manifests []manifest.Listed, err error) {
	if snapshot.ManifestList == "" {
		for _, path := range snapshot.Manifests {
			manifests = append(manifests, manifest.Embedded(path))
		}
		return manifests, nil
	}
	content, err := storage.ReadAll(ctx, store, c.PathMap.Resolve(snapshot.ManifestList))
	if err != nil {
		return nil, err
	}
	if manifests, err = reader.ReadList(content); err != nil {
		return nil, fmt.Errorf("%s: %w", snapshot.ManifestList, err)
	}
	return manifests, nil
}

// conclude fails a step that no table passed, and only warns if another table did.
func (s *TestStep) conclude(ctx context.Context, err error) {
	switch {
	case err == nil:
	case s.Status == passed && ctx.Err() == nil:
		s.report(warning, err, fileAdvice(err))
		s.Advice = "Other tables can be read, and will be collected. " + s.Advice
	default:
		s.fail(ctx, err, fileAdvice(err))
	}
}
