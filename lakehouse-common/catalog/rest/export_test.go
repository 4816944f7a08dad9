package rest

import (
	"context"
	"time"

	"lakehouse/common/catalog"
)

// Configure makes the first request, so that a test can change the server's answers to the rest.
func Configure(ctx context.Context, c catalog.Catalog) error { return c.(*restCatalog).ready(ctx) }

// SetClock tells the time to the credentials that the catalog vends from now on.
func SetClock(c catalog.Catalog, now func() time.Time) { c.(*restCatalog).now = now }
