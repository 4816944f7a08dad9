package ledger_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/database"
	"lakehouse/common/catalog"
	"lakehouse/common/fault"
)

type viewlessCatalog struct {
	catalog.Catalog
	viewsErr error
}

func (c viewlessCatalog) List(ctx context.Context) (catalog.Listing, error) {
	listing, err := c.Catalog.List(ctx)
	listing.ViewsErr = c.viewsErr
	return listing, err
}

func TestACatalogThatGoesDownWhileListingItsViewsIsStale(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.a"), nil, file("a", 100))
	throttled := fault.New(fault.Busy, "", "HTTP 429")
	l.wrap = func(c catalog.Catalog) catalog.Catalog { return viewlessCatalog{c, throttled} }
	_, err := l.trySweep("prod", collector.Options{})
	require.ErrorIs(t, err, throttled)
	require.Equal(t, "the views could not be listed: HTTP 429", l.outage().Reason)
	require.EqualValues(t, 100, l.table("prod.db.a").Bytes.Live)

	l.wrap = func(c catalog.Catalog) catalog.Catalog {
		return viewlessCatalog{c, fault.New(fault.Denied, "", "HTTP 403")}
	}
	l.sweep()
	require.Zero(t, l.outage(), "the right to list views is optional")
}

func TestASweepFailsIfItCouldSaveNeitherATableNorItsProblem(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.a")
	l.sweep()
	l.tick()
	l.append(table, nil, file("a", 100))
	errRestarting, writes := errors.New("the database is restarting"), 0
	ctx := database.WithFence(t.Context(), func(*gorm.DB) error {
		if writes++; writes <= 2 {
			return errRestarting
		}
		return nil
	})
	source := l.source("prod")
	_, err := l.sweeper().Sweep(ctx, source, collector.Options{}, nil)
	require.NoError(t, source.Catalog.Close())
	require.ErrorIs(t, err, errRestarting, "so that its job is tried again")
}
