package survey

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"lakehouse/common/storage"
)

var errEmpty = errors.New("it lists as empty though tracked tables are in it; check that the storage is mounted")

func (s *survey) startFiles(ctx context.Context, listings *errgroup.Group, root string) {
	d := descent{survey: s, listings: listings, sinceMs: s.Roots[root]}
	var owner *Pile
	if _, place, found := s.placeOf(root); found {
		if place.Kind == "" {
			return
		}
		owner = &Pile{Place: place, Path: root}
	}
	if owner == nil {
		d.byLevel(ctx, root, nil)
	} else {
		d.enter(ctx, root, owner)
	}
}

// descent lists one root's files. It goes a level at a time down to the places,
// so that tracked tables are never listed, and takes all else in flat listings.
type descent struct {
	*survey
	listings *errgroup.Group
	sinceMs  int64
}

// enter takes the empty pile of the place that holds the folder, or nil.
func (d descent) enter(ctx context.Context, folder string, owner *Pile) {
	if place, found := d.Places[folder]; found {
		if place.Kind == "" {
			return
		}
		owner = &Pile{Place: place, Path: folder}
	}
	switch {
	case ctx.Err() != nil:
	case d.structure[folder]:
		d.byLevel(ctx, folder, owner)
	default:
		d.listings.Go(func() error { return d.flat(ctx, folder, owner) })
	}
}

func (d descent) byLevel(ctx context.Context, folder string, owner *Pile) {
	loose, below := Pile{Place: Place{Kind: Unclaimed}, Path: folder, Shallow: true}, Folders{}
	if owner != nil {
		loose = *owner
	}
	isEmpty := true
	whole := d.walk(ctx, Files, folder, storage.Children, func(object storage.Object) {
		isEmpty = false
		_, isPlace := d.Places[object.Path]
		switch {
		case object.IsFolder && (!object.Linked || isPlace || d.structure[object.Path]):
			below[object.Path] = true
		case !object.IsFolder && d.counts(object):
			loose.count(object, d.sinceMs)
		}
	})
	if !whole {
		return
	}
	if _, isRoot := d.Roots[folder]; isRoot && isEmpty && d.Occupied[folder] {
		d.noteGap(Gap{Layer: Files, Path: folder, Err: errEmpty})
		return
	}
	d.keep(&loose)
	for _, path := range slices.Sorted(maps.Keys(below)) {
		d.enter(ctx, path, owner)
	}
}

func (d descent) flat(ctx context.Context, folder string, owner *Pile) error {
	sorter := newSorter(folder, d.sinceMs, owner)
	whole := d.walk(ctx, Files, folder, storage.UnlinkedFiles, func(file storage.Object) {
		if d.counts(file) {
			sorter.add(file)
		}
	})
	if whole {
		d.keep(sorter.finish()...)
	}
	return ctx.Err()
}

func (s *survey) counts(file storage.Object) bool {
	return !file.Linked && !inUsersTrash(file.Path) && (s.Charged == nil || !s.Charged(file.Path))
}
