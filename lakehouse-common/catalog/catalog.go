// Package catalog finds tables and their current metadata files. Each kind of
// catalog is a subpackage.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"lakehouse/common/storage"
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
	// Credentials open the table's files, where the catalog vends any.
	Credentials storage.Credentials
}

// Entry is a listed table. Pointer is set where listing gives it for free.
type Entry struct {
	Name    Name
	Pointer Pointer
}

// View is a listed view. An Iceberg view has a Pointer. An engine's own view,
// as Hive and Trino keep in a metastore, has only its current SQL.
type View struct {
	Name    Name
	Pointer Pointer
	SQL     string
	// Dialect is "hive", "spark" or "trino".
	Dialect string
	// Err says why a listed view could not be loaded.
	Err error
}

// OtherTable is a table that is not Iceberg's, noted so that its files can be told from orphans.
type OtherTable struct {
	Name Name
	// Format is in lower case: "hive", "delta", "hudi", "paimon", or whatever the catalog calls it.
	Format   string
	Location string
}

// Listing is what a catalog holds.
type Listing struct {
	Tables []Entry
	Views  []View
	Others []OtherTable
	// ViewsErr is set if only the views could not all be listed.
	ViewsErr error
}

// Contact describes a catalog that has answered. Its texts are for people.
type Contact struct {
	// Server is what answered, such as "Hive Metastore at hms2:9083".
	Server string
	// Identity is how the caller was authenticated, such as "Kerberos, as
	// lakehouse@EXAMPLE.COM". It is empty if no credentials were sent.
	Identity string
	// Warnings are failures that were worked around, such as a dead first address.
	Warnings []error
}

// Catalog is read-only access to a catalog. It is safe for concurrent use, and
// is kept open between sweeps, so it must recover when its server comes back.
// Its errors are classified as in package fault, and every request has a timeout.
type Catalog interface {
	// Probe makes the cheapest request that needs the credentials. With an error,
	// Server is still set if the server answered.
	Probe(ctx context.Context) (Contact, error)
	// List returns every table and view. With an error the listing holds what was
	// found so far, and the absence of a name means nothing.
	List(ctx context.Context) (Listing, error)
	// Current returns a table's pointer as cheaply as the catalog allows, given
	// the last one known (the zero value if none).
	Current(ctx context.Context, name Name, known Pointer) (Pointer, error)
	Close() error
}
