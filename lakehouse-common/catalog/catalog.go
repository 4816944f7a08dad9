// Package catalog finds tables and their current metadata files. Each kind of
// catalog is a subpackage.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrNoSuchTable means the catalog answered that the table does not exist.
var ErrNoSuchTable = errors.New("no such table")

// Name is a table's name within its catalog.
type Name struct {
	Namespace []string
	Table     string
}

// String joins the levels with dots. It is for people and patterns, not for
// identity: a level can itself hold a dot.
func (n Name) String() string {
	if len(n.Namespace) == 0 {
		return n.Table
	}
	return strings.Join(n.Namespace, ".") + "." + n.Table
}

// Compare orders names by namespace, then by table.
func (n Name) Compare(other Name) int {
	return cmp.Or(slices.Compare(n.Namespace, other.Namespace), cmp.Compare(n.Table, other.Table))
}

// Pointer says which metadata file is a table's current one.
type Pointer struct {
	Location string
	// ETag lets a REST catalog answer that nothing has changed. For a table
	// found by its folder it is the metadata file's: dropped and created again,
	// such a table reuses its file names, and only the ETag shows the change.
	ETag string
	// Metadata is the table's metadata JSON where the catalog sent it along.
	Metadata []byte
}

// Entry is a listed table. Pointer is set where listing gives it for free.
type Entry struct {
	Name    Name
	Pointer Pointer
}

// Catalog is read-only access to a catalog. It is safe for concurrent use.
type Catalog interface {
	// List returns every table. With an error the entries are those found so
	// far, and the absence of a table means nothing.
	List(ctx context.Context) ([]Entry, error)
	// Current returns a table's pointer as cheaply as the catalog allows, given
	// the last one known (the zero value if none).
	Current(ctx context.Context, name Name, known Pointer) (Pointer, error)
	Close() error
}
