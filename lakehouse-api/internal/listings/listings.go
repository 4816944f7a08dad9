// Package listings keeps what catalogs hold beside Iceberg tables: views, with
// every version that a sweep has seen, and tables of other formats.
package listings

import (
	"context"
	"errors"
	"strings"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/namespace"
	"lakehouse/common/catalog"
	"lakehouse/common/inventory"
)

// Store records listings, and answers for them.
type Store struct {
	// Now is the clock, which dates the versions of views that carry no time.
	Now func() time.Time
	db  *database.DB
}

// New returns the store in db.
func New(db *database.DB) *Store {
	return &Store{Now: time.Now, db: db}
}

// Sighting is what one sweep found in a catalog.
type Sighting struct {
	Catalog string
	Listing catalog.Listing
	// Whole is false if the listing failed in part, and then nothing counts as gone.
	Whole    bool
	Includes func(catalog.Name) bool
	Files    inventory.Source
}

// Record brings a catalog's views and other tables up to date. A view that
// cannot be read keeps its versions, and gets a problem.
func (s *Store) Record(ctx context.Context, sighting Sighting) error {
	return errors.Join(s.recordOthers(ctx, sighting), s.recordViews(ctx, sighting))
}

// Untrack is for a catalog that is being removed. Its views keep their versions.
func (s *Store) Untrack(ctx context.Context, catalogName string) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := tx.Where("catalog = ?", catalogName).Delete(&otherRow{}).Error; err != nil {
			return err
		}
		return tx.Model(&viewRow{}).Where("catalog = ? AND state = ?", catalogName, active).
			Updates(map[string]any{"state": untracked, "problem": ""}).Error
	})
}

// Named is the columns that name a row, as in the ledger's tables.
type Named struct {
	Catalog    string
	Namespace  string
	Name       string
	SearchName string
}

func nameOf(catalogName string, name catalog.Name) Named {
	return Named{
		Catalog: catalogName, Namespace: namespace.Encode(name.Namespace), Name: name.Table,
		SearchName: strings.ToLower(catalogName + "." + name.String()),
	}
}

func (n Named) inCatalog() catalog.Name {
	return catalog.Name{Namespace: namespace.Decode(n.Namespace), Table: n.Name}
}
