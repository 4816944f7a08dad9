// Package local reads tables on the machine's own file system.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

type store struct{}

// New returns the store for bare paths and file: URIs. Relative paths start at
// the working directory.
func New() storage.Store { return store{} }

func (s store) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	path = storage.Identity(path)
	// Checked before opening: a named pipe would block, and a device never ends.
	info, err := os.Stat(path)
	if err != nil {
		return nil, explain(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, fault.New(fault.Other, "check the path", "%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, explain(path, err)
	}
	return file, nil
}

func (store) Stat(ctx context.Context, path string) (storage.Object, error) {
	if err := ctx.Err(); err != nil {
		return storage.Object{}, err
	}
	path = storage.Identity(path)
	info, err := os.Stat(path)
	if err != nil {
		return storage.Object{}, explain(path, err)
	}
	return describe(path, info), nil
}

func (store) List(ctx context.Context, folder string) ([]storage.Object, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	folder = storage.Identity(folder)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, explainFolder(folder, err)
	}
	objects := make([]storage.Object, 0, len(entries))
	for _, entry := range entries {
		object, found, err := child(folder, entry)
		if err != nil {
			return nil, err
		}
		if found {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func child(folder string, entry fs.DirEntry) (object storage.Object, found bool, _ error) {
	path := storage.Join(folder, entry.Name())
	isLink := entry.Type()&fs.ModeSymlink != 0
	info, err := os.Stat(path)
	switch {
	case err != nil && isLink:
		// Perhaps an unmounted volume: listing it will say so, where leaving it out would hide its tables.
		return storage.Object{Path: path, IsFolder: true, Linked: true}, true, nil
	case errors.Is(err, fs.ErrNotExist):
		return object, false, nil // Deleted since the folder was read.
	case err != nil:
		return object, false, explain(path, err)
	}
	object = describe(path, info)
	object.Linked = isLink
	return object, !isLink || !leadsBack(folder, info), nil
}

// leadsBack reports whether a link's target is the folder or one above it,
// which would send a walk in circles.
func leadsBack(folder string, target fs.FileInfo) bool {
	folder, err := filepath.Abs(folder)
	if err != nil || !target.IsDir() {
		return false
	}
	for {
		if info, err := os.Stat(folder); err == nil && os.SameFile(info, target) {
			return true
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return false
		}
		folder = parent
	}
}

func describe(path string, info fs.FileInfo) storage.Object {
	if info.IsDir() {
		return storage.Object{Path: path, IsFolder: true}
	}
	return storage.Object{
		Path:     path,
		Size:     info.Size(),
		Modified: info.ModTime(),
		ETag:     fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size()),
	}
}

func explain(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%s: %w", path, storage.ErrNotFound)
	case errors.Is(err, fs.ErrPermission):
		return fault.New(fault.Denied, "give read access to the user that runs lakehouse", "%s: %w", path, fs.ErrPermission)
	case errors.Is(err, syscall.ESTALE), errors.Is(err, syscall.ENOTCONN), errors.Is(err, syscall.EHOSTDOWN), errors.Is(err, syscall.ETIMEDOUT):
		return fault.New(fault.Unreachable, "check the file server, and mount the volume again", "%w", err)
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return fault.New(fault.Busy, "raise the limit on open files, or lower max-concurrent-requests", "%w", err)
	}
	return fault.New(fault.Other, "check the path and the disk", "%w", err)
}
