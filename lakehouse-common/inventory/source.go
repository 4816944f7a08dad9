package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"lakehouse/common/cost"
	"lakehouse/common/manifest"
	"lakehouse/common/metadata"
	"lakehouse/common/storage"
)

// maxFileSize bounds a metadata file, a manifest list or a manifest as stored.
const maxFileSize = 1 << 30

// Source is where a table's files are read from.
type Source struct {
	Store   storage.Store
	PathMap storage.PathMap
	// Calendar says where a long run is cut into days. Without one they are UTC's.
	Calendar cost.Calendar
}

// Version is one metadata file of a table.
type Version struct {
	Location string
	// Size is NotStored for metadata that came from a catalog and is in no file.
	Size  int64
	Table *metadata.Table
}

// NotStored is the Size of a Version that has no file.
const NotStored = -1

// Load reads a metadata file.
func (s Source) Load(ctx context.Context, location string) (Version, error) {
	var buffer bytes.Buffer
	err := s.read(ctx, location, &buffer)
	if errors.Is(err, storage.ErrNotFound) {
		return Version{}, missingMetadataError{s.PathMap.Resolve(location)}
	}
	if err != nil {
		return Version{}, fmt.Errorf("cannot read the metadata file: %w", err)
	}
	table, err := metadata.Parse(buffer.Bytes())
	if errors.Is(err, metadata.ErrDamaged) {
		return Version{}, fmt.Errorf("%s: %w. Restore it from a backup, or point the table at an earlier metadata file", s.PathMap.Resolve(location), err)
	}
	if err != nil {
		return Version{}, fmt.Errorf("%s: %w", s.PathMap.Resolve(location), err)
	}
	return Version{Location: location, Size: int64(buffer.Len()), Table: table}, nil
}

type missingMetadataError struct{ path string }

func (e missingMetadataError) Error() string {
	return "the metadata file " + e.path + " is missing. Restore it, or point the table at a metadata file that exists; " +
		"if the table was moved, map its old prefix to the new one"
}

func (missingMetadataError) Unwrap() error { return storage.ErrNotFound }

func (s Source) read(ctx context.Context, recorded string, buffer *bytes.Buffer) error {
	path := s.PathMap.Resolve(recorded)
	file, err := s.Store.Open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(file, maxFileSize+1)); err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	if buffer.Len() > maxFileSize {
		return fmt.Errorf("%s is over 1 GiB, which no metadata file should be", path)
	}
	return nil
}

// problem describes a file that is missing or damaged. Any other failure may
// pass, and must stop the update rather than be recorded as the table's state.
func (s Source) problem(what, recorded string, err error) (string, error) {
	path := s.PathMap.Resolve(recorded)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return fmt.Sprintf("%s %s is missing", what, path), nil
	case errors.Is(err, storage.ErrUnsupported):
		return fmt.Sprintf("%s %s is on a kind of storage that is not supported or not set up", what, path), nil
	case errors.Is(err, manifest.ErrDamaged):
		return fmt.Sprintf("%s %s is %v", what, path, err), nil
	}
	return "", fmt.Errorf("cannot read %s: %w", what, err)
}
