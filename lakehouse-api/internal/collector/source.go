// Package collector sweeps catalogs into the ledger, on a schedule or on demand.
package collector

import (
	"lakehouse/api/internal/jobs"
	"lakehouse/common/catalog"
	"lakehouse/common/storage"
)

// Source is an opened catalog, ready to be swept.
type Source struct {
	Name    string
	Catalog catalog.Catalog
	Store   storage.Store
	PathMap storage.PathMap
	// Includes applies the catalog's include and exclude patterns.
	Includes func(catalog.Name) bool
}

// Options adjust one sweep.
type Options struct {
	// RetryIncomplete looks again for the missing files of tables whose pointer
	// has not moved. Without it they are looked for once an hour.
	RetryIncomplete bool
}

// Progress counts a sweep's tables, as its job reports them.
type Progress = jobs.Progress

// Failure is a table that a sweep could not collect.
type Failure = jobs.Failure
