// Package report describes one table from its files alone, for `lakehouse inspect`.
package report

import (
	"context"
	"time"

	"lakehouse/common/catalog"
	"lakehouse/common/inventory"
)

// Report is a table as a first sweep would find it.
type Report struct {
	Summary inventory.Summary
	version inventory.Version
	state   *inventory.State
	change  *inventory.Change
}

// Read reads the table at location, which is its folder or a metadata file.
func Read(ctx context.Context, source inventory.Source, location string, now time.Time) (*Report, error) {
	current, err := catalog.LatestMetadata(ctx, source.Store, location)
	if err != nil {
		return nil, err
	}
	version, err := source.Load(ctx, current)
	if err != nil {
		return nil, err
	}
	state := &inventory.State{}
	change, err := inventory.Advance(ctx, state, inventory.NoArchive{}, source, version, now)
	if err != nil {
		return nil, err
	}
	return &Report{Summary: change.Summary, version: version, state: state, change: change}, nil
}
