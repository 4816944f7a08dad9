package survey

import (
	"context"
	"math"

	"lakehouse/common/storage"
)

// heap sorts files that no ordinary listing shows by the folder that they belong to, tracked tables included.
type heap struct {
	*survey
	kind  Kind
	piles map[string]*Pile
}

func (s *survey) newHeap(kind Kind) heap { return heap{s, kind, map[string]*Pile{}} }

func (h heap) add(root string, file storage.Object) {
	folder := Parent(file.Path)
	path, place, found := h.placeOf(folder)
	shallow := false
	switch {
	case found && len(path) < len(root):
		path = root
	case found:
	case folder == root || h.structure[folder]:
		path, shallow = folder, true
	default:
		for path = folder; Parent(path) != root && !h.structure[Parent(path)] && Parent(path) != ""; {
			path = Parent(path)
		}
	}
	if h.piles[path] == nil {
		place.Kind = h.kind
		h.piles[path] = &Pile{Place: place, Path: path, Shallow: shallow}
	}
	// A file's own time does not say when it was replaced or deleted.
	h.piles[path].count(file, math.MaxInt64)
}

func (h heap) keepAll() {
	for _, pile := range h.piles {
		h.keep(pile)
	}
}

func (s *survey) hidden(ctx context.Context, root string, kind Kind, scope storage.Scope) error {
	found := s.newHeap(kind)
	if s.walk(ctx, kind.Layer(), root, scope, func(file storage.Object) { found.add(root, file) }) {
		found.keepAll()
	}
	return ctx.Err()
}
