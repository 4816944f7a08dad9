// Package survey lists a warehouse around its tracked tables, and sorts what is
// billed there into piles. Its memory follows the number of piles, not of files.
package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"lakehouse/common/storage"
)

// parallelism is how many folders are listed at once. The store has its own limit.
const parallelism = 8

// Place is a folder that a catalog knows, or knew.
type Place struct {
	// Kind is that of the pile that its files make, and empty for a tracked table, whose files make none.
	Kind Kind
	// TableID is set for a table in the ledger; Name and Format for one that is not Iceberg's.
	TableID      int64
	Name, Format string
}

// Plan says what to list. Its paths are identities with no final slash.
type Plan struct {
	Store storage.Store
	// Roots, of which none holds another, each have the time after which a file counts as newly arrived.
	Roots  map[string]int64
	Places map[string]Place
	// Boundaries are other folders that no pile may span, such as other catalogs' warehouses.
	Boundaries []string
	// Occupied are the folders above tracked tables. A root among them that lists as empty is not believed.
	Occupied Folders
	// Charged reports whether a tracked table pays for a file that lies outside its location.
	Charged func(path string) bool
}

// Result is what a survey found. No file is in two piles.
type Result struct {
	Piles []*Pile
	Gaps  []Gap
}

type pileKey struct {
	kind Kind
	path string
}

type survey struct {
	Plan
	// structure is the folders above a place or a boundary, and the boundaries themselves.
	structure Folders
	refusals  refusals

	mutex sync.Mutex
	piles map[pileKey]*Pile
	gaps  []Gap
}

// Run lists everything in the plan. What cannot be listed is a gap, so it fails only when ctx ends.
func Run(ctx context.Context, plan Plan) (Result, error) {
	s := &survey{Plan: plan, structure: Above(slices.Collect(maps.Keys(plan.Places))), piles: map[pileKey]*Pile{}}
	maps.Copy(s.structure, Above(plan.Boundaries))
	maps.Copy(s.structure, NewFolders(plan.Boundaries...))
	var listings errgroup.Group
	listings.SetLimit(parallelism)
	for _, root := range slices.Sorted(maps.Keys(plan.Roots)) {
		s.startFiles(ctx, &listings, root)
		listings.Go(func() error { return s.hidden(ctx, root, OldVersions, storage.OldVersions) })
		listings.Go(func() error { return s.hidden(ctx, root, Uploads, storage.Uploads) })
	}
	listings.Go(func() error { return s.trash(ctx) })
	if err := cmp.Or(listings.Wait(), ctx.Err()); err != nil {
		return Result{}, err
	}
	slices.SortFunc(s.gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.Path, b.Path)) })
	return Result{Gaps: s.gaps, Piles: slices.SortedFunc(maps.Values(s.piles), func(a, b *Pile) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	})}, nil
}

func (s *survey) keep(piles ...*Pile) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, pile := range piles {
		key := pileKey{pile.Kind, pile.Path}
		if known := s.piles[key]; known != nil {
			known.merge(&pile.Tally)
		} else if pile.Files > 0 {
			s.piles[key] = pile
		}
	}
}

// placeOf returns the innermost place that is a folder or holds it.
func (s *survey) placeOf(folder string) (path string, place Place, found bool) {
	for path = folder; path != ""; path = Parent(path) {
		if place, found = s.Places[path]; found {
			break
		}
	}
	return path, place, found
}
