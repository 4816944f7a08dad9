// Package warehouse finds table folders under a root folder.
package warehouse

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/versions"
	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

// dataFolder matches a partition's folder, or a level of the hashed object storage layout.
var dataFolder = regexp.MustCompile(`=|^[01]{4}$|^[0-9a-f]{8}$`)

// Warehouse is a root folder, in which folders are namespaces until one is a table.
type Warehouse struct {
	Store storage.Store
	Root  string
}

// Folder returns where a table of that name is.
func (w Warehouse) Folder(name catalog.Name) string {
	return storage.Join(w.Root, append(slices.Clone(name.Namespace), name.Table)...)
}

// Tables returns the tables under the root, in order. A folder that cannot be
// read gives an error, along with the tables found elsewhere.
func (w Warehouse) Tables(ctx context.Context) ([]catalog.Name, error) {
	folders, err := w.topFolders(ctx)
	if err != nil {
		return nil, err
	}
	searching, stop := context.WithCancel(ctx)
	defer stop()
	search := &search{warehouse: w, slots: make(chan struct{}, concurrentFolders), stop: stop}
	search.visit(searching, nil, folders)
	search.running.Wait()
	slices.SortFunc(search.tables, catalog.Name.Compare)
	if ctx.Err() != nil {
		return search.tables, ctx.Err()
	}
	return search.tables, search.err
}

// Probe checks that the root can be listed.
func (w Warehouse) Probe(ctx context.Context) (catalog.Contact, error) {
	_, err := w.topFolders(ctx)
	// A store's refusal, or its word that nothing is there, is still an answer.
	refusal, classified := errors.AsType[*fault.Error](err)
	if err == nil || classified && slices.Contains([]fault.Kind{fault.Other, fault.Denied, fault.Busy}, refusal.Kind) {
		return catalog.Contact{Server: "the storage of " + w.Root}, err
	}
	return catalog.Contact{}, err
}

// Missing explains why a table's folder gave no metadata file. It says
// catalog.ErrNoSuchTable only if the warehouse is there and the table is not.
func (w Warehouse) Missing(ctx context.Context, name catalog.Name) error {
	if _, err := w.topFolders(ctx); err != nil {
		return err
	}
	isTable, _, err := w.examine(ctx, w.Folder(name))
	switch {
	case err != nil:
		return err
	case !isTable:
		return fmt.Errorf("%s: %w", name, catalog.ErrNoSuchTable)
	}
	return fmt.Errorf("%s holds no committed *.metadata.json file; restore the table's metadata files, "+
		"or if the table is gone for good, remove its folder", storage.Join(w.Folder(name), "metadata"))
}

// topFolders refuses an empty root, which is what an unmounted volume looks
// like: an empty list would mark every table as dropped.
func (w Warehouse) topFolders(ctx context.Context) ([]string, error) {
	objects, err := w.Store.List(ctx, w.Root)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	folders := folderNames(objects)
	if len(folders) == 0 {
		return nil, fault.New(fault.Other, "check the warehouse property, and that its volume is mounted", "the warehouse %s is missing or has no folders", w.Root)
	}
	if slices.Contains(folders, "metadata") {
		inside, err := w.listIfThere(ctx, storage.Join(w.Root, "metadata"))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(inside, isTableMetadata) {
			return nil, fault.New(fault.Other, "give the folder above it, or use the type tables and put it in locations", "the warehouse %s is itself a table", w.Root)
		}
	}
	return folders, nil
}

// examine reports whether a folder is a table, whole or damaged, and if not, which folders it holds.
func (w Warehouse) examine(ctx context.Context, folder string) (isTable bool, folders []string, err error) {
	// The hint spares a listing of every manifest that the table has.
	if _, err := w.Store.Stat(ctx, storage.Join(folder, "metadata", versions.HintName)); !errors.Is(err, storage.ErrNotFound) {
		return err == nil, nil, err
	}
	metadata, err := w.listIfThere(ctx, storage.Join(folder, "metadata"))
	if err != nil || slices.ContainsFunc(metadata, isTableMetadata) {
		return err == nil, nil, err
	}
	if strings.Contains(storage.Object{Path: folder}.Name(), "=") {
		return false, nil, nil // a partition of some other kind of table
	}
	objects, err := w.listIfThere(ctx, folder)
	if err != nil {
		return false, nil, err
	}
	folders = folderNames(objects)
	if len(folderNames(metadata)) > 0 {
		return false, folders, nil // a table or a namespace that is called metadata
	}
	isTable, err = w.lostItsMetadata(ctx, folder, folders)
	if isTable && storage.Scheme(folder) != "file" {
		// A drop removes a local table's folders, but some object stores go on listing empty ones.
		isTable, err = w.holdsAFile(ctx, folder)
	}
	return isTable, folders, err
}

func (w Warehouse) holdsAFile(ctx context.Context, folder string) (bool, error) {
	objects, err := w.listIfThere(ctx, folder)
	if err != nil || slices.ContainsFunc(objects, func(object storage.Object) bool { return !object.IsFolder }) {
		return err == nil, err
	}
	for _, name := range folderNames(objects) {
		if found, err := w.holdsAFile(ctx, storage.Join(folder, name)); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// lostItsMetadata recognises a table by its layout alone. On an object store
// the metadata folder disappears with its last file, and only data is left.
func (w Warehouse) lostItsMetadata(ctx context.Context, folder string, folders []string) (bool, error) {
	switch strings.Join(folders, "/") {
	case "metadata":
		return true, nil
	case "data", "data/metadata":
		data, err := w.listIfThere(ctx, storage.Join(folder, "data"))
		if err != nil || slices.Contains(folderNames(data), "metadata") {
			return false, err
		}
		inside := folderNames(data)
		if len(inside) > 0 {
			return !slices.ContainsFunc(inside, func(name string) bool { return !dataFolder.MatchString(name) }), nil
		}
		return len(data) > 0 || len(folders) == 2, nil
	}
	return false, nil
}

func (w Warehouse) listIfThere(ctx context.Context, folder string) ([]storage.Object, error) {
	objects, err := w.Store.List(ctx, folder)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	return objects, err
}

func isTableMetadata(object storage.Object) bool {
	name := object.Name()
	return !object.IsFolder && (versions.IsMetadataFile(name) || strings.HasSuffix(name, ".avro"))
}

// folderNames leaves out hidden folders, since .Trash and .snapshot hold copies
// of tables, and lost+found, which only root can read.
func folderNames(objects []storage.Object) []string {
	var names []string
	for _, object := range objects {
		if name := object.Name(); object.IsFolder && name != "" && name[0] != '.' && name != "lost+found" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
