package app

import (
	"context"
	"fmt"

	"lakehouse/api/internal/naming"
	"lakehouse/api/internal/usage"
)

// Naming returns the service that names writers.
func (a *App) Naming() *naming.Service { return a.books.naming }

// DeclareWriter names the writer of a table, such as db.orders, from its beginning.
func (a *App) DeclareWriter(ctx context.Context, catalog, table, writer string) error {
	tracked, err := a.books.ledger.Tracked(ctx, catalog)
	if err != nil {
		return err
	}
	for _, found := range tracked {
		if found.Name.String() == table {
			return a.books.naming.Declare(ctx, found.ID, usage.Dawn, writer)
		}
	}
	return fmt.Errorf("the catalog %s has no table %s", catalog, table)
}
