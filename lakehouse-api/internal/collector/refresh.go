package collector

import (
	"context"
	"errors"

	"lakehouse/api/internal/ledger"
	"lakehouse/common/catalog"
	"lakehouse/common/storage"
)

var errReplaced = errors.New("another table has taken its name since the last sweep; collect the catalog first")

// Refresh brings one tracked table up to date, and returns the store that opens its files.
// It leaves to a sweep whatever needs the whole catalog: drops, renames and new tables.
func (s *Sweeper) Refresh(ctx context.Context, source Source, table ledger.Tracked) (storage.Store, error) {
	pointer, err := source.Catalog.Current(ctx, table.Name, table.Pointer)
	if err != nil {
		return nil, err
	}
	w := &sweep{
		Sweeper: s, source: source, reads: newReadSlots(s.sharedReads), knownOnly: true,
		byName: map[nameKey][]ledger.Tracked{keyOf(table.Name): {table}}, problems: map[string][]int64{},
	}
	_, err = w.collect(ctx, catalog.Entry{Name: table.Name, Pointer: pointer})
	return w.files(pointer).Store, err
}
