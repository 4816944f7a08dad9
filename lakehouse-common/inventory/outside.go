package inventory

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/storage"
)

// PathSet holds paths as their hashes, in sixteen bytes each.
type PathSet map[pathKey]struct{}

// Has takes a path's identity.
func (p PathSet) Has(path string) bool {
	if len(p) == 0 {
		return false
	}
	_, found := p[keyOf(path)]
	return found
}

// AddOutside adds the files that a table holds outside its location, so that nobody else is charged for them.
func (p PathSet) AddOutside(ctx context.Context, table Holder) (err error) {
	home, pathMap, candidates := table.location(), table.pathMap(), roaring.New()
	for _, root := range table.State.Shelves.Roots {
		if root.Path != home && !storage.Holds(home, root.Path) {
			candidates.Or(&root.Files.Bitmap)
		}
	}
	candidates.And(table.State.Held())
	files := OpenFiles(table.Archive, table.State)
	candidates.Iterate(func(id uint32) bool {
		var path string
		if path, err = files.Path(ctx, id); err == nil {
			p[keyOf(pathMap.Resolve(path))] = struct{}{}
		}
		return err == nil
	})
	return err
}
