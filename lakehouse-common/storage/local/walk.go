package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

const pageSize = 1000

type walk struct {
	deep, skipsLinks bool
	visit            storage.Visitor
	// root is the walked folder with its links resolved.
	root string
}

func (store) Walk(ctx context.Context, folder string, scope storage.Scope, visit storage.Visitor) error {
	if scope == storage.OldVersions || scope == storage.Uploads {
		return ctx.Err() // A disk keeps neither versions nor uploads.
	}
	folder = storage.Identity(folder)
	return walk{scope != storage.Children, scope == storage.UnlinkedFiles, visit, resolved(folder)}.folder(ctx, folder, false)
}

func resolved(path string) string {
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

func (w walk) folder(ctx context.Context, folder string, linked bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Checked before opening: a named pipe would block.
	info, err := os.Stat(folder)
	if err != nil {
		return unlessGone(folder, err)
	}
	if !info.IsDir() {
		return nil
	}
	directory, err := os.Open(folder)
	if err != nil {
		return unlessGone(folder, err)
	}
	defer directory.Close()
	for ctx.Err() == nil {
		entries, err := directory.ReadDir(pageSize)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return unlessGone(folder, err)
		}
		if err := w.page(ctx, folder, entries, linked); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w walk) page(ctx context.Context, folder string, entries []fs.DirEntry, linked bool) error {
	var page, below []storage.Object
	for _, entry := range entries {
		object, found, err := child(folder, entry)
		if err != nil {
			return err
		}
		// What a link leads to inside the walked folder is counted where it is.
		if !found || w.deep && object.Linked && (w.skipsLinks || storage.Holds(w.root, resolved(object.Path))) {
			continue
		}
		if object.Linked = object.Linked || linked; w.deep && object.IsFolder {
			below = append(below, object)
		} else {
			page = append(page, object)
		}
	}
	if err := w.visit(page); err != nil {
		return err
	}
	for _, object := range below {
		if err := w.folder(ctx, object.Path, object.Linked); err != nil {
			return err
		}
	}
	return nil
}

// unlessGone is nil for a folder that is not there, which a link to an unmounted volume must not pass for.
func unlessGone(folder string, err error) error {
	if err = explainFolder(folder, err); errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return err
}

func explainFolder(folder string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		if target, linkErr := os.Readlink(filepath.Clean(folder)); linkErr == nil {
			return fault.New(fault.Other, "mount it or remove the link", "%s links to %s, which is missing", folder, target)
		}
	}
	return explain(folder, err)
}
