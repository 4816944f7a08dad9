// Package storage reads files from the places where tables are kept, and
// decides when two spellings of a path name one file.
package storage

import (
	"context"
	"errors"
	"io"
	"time"
)

var (
	// ErrNotFound means the store answered that the file does not exist. A
	// refusal, a timeout or a missing bucket is never reported as this.
	ErrNotFound = errors.New("file not found")
	// ErrUnsupported means no store serves the path's scheme.
	ErrUnsupported = errors.New("unsupported storage scheme")
)

// Object is a file, or in a listing also a folder.
type Object struct {
	Path     string
	Size     int64
	Modified time.Time
	IsFolder bool
}

// Store is read-only access to files. Paths are literal: a store never
// percent-decodes them. A Store is safe for concurrent use.
type Store interface {
	Open(ctx context.Context, path string) (io.ReadCloser, error)
	Stat(ctx context.Context, path string) (Object, error)
	// List returns a folder's direct children, or ErrNotFound if it has none
	// and does not exist.
	List(ctx context.Context, folder string) ([]Object, error)
}
