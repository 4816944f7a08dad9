package inventory

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/storage"
)

// registry gives ids to files during an update. Only files that are still held
// can be found: a path that was released and comes back is a new file, as is
// one that only a scan had found.
type registry struct {
	*Files
	pathMap storage.PathMap
	mapping uint64
	index   *keyIndex
	// firstNew is the number of files before the update.
	firstNew uint32
	// tail holds the paths of the block that is being filled.
	tail    []string
	folders folderSet
	roots   rootFinder
}

func openRegistry(ctx context.Context, archive Archive, state *State, pathMap storage.PathMap) (*registry, error) {
	r := &registry{
		Files: OpenFiles(archive, state), pathMap: pathMap, mapping: fingerprint(pathMap), firstNew: state.Files,
		roots: newRootFinder(&state.Shelves, pathMap, state.Location),
	}
	keys, rekeyed, err := r.loadKeys(ctx, pathMap)
	if err != nil {
		return nil, err
	}
	held := roaring.AndNot(state.Held(), &state.Scans.Strays.Bitmap)
	r.index = newKeyIndex(keys, int(held.GetCardinality()))
	held.Iterate(func(id uint32) bool {
		r.index.insert(id)
		return true
	})
	for _, block := range rekeyed {
		if err := r.stageKeys(ctx, block); err != nil {
			return nil, err
		}
	}
	if state.Files > 0 && fingerprint(storage.NewPathMap(state.PathMap)) != r.mapping {
		if err := r.refolder(ctx); err != nil {
			return nil, err
		}
	}
	return r, r.loadTail(ctx)
}

// refolder notes the folders of all files, after the path map has changed.
func (r *registry) refolder(ctx context.Context) error {
	for id := range r.count {
		path, err := r.Path(ctx, id)
		if err != nil {
			return err
		}
		r.folders.add(r.pathMap.Resolve(path))
	}
	return nil
}

func (r *registry) loadTail(ctx context.Context) (err error) {
	if r.count%BlockSize == 0 {
		return nil
	}
	if _, err = r.Get(ctx, r.count-1); err != nil {
		return err
	}
	r.tail, err = loadBlock(ctx, r.Files, PathsPart, r.count/BlockSize, decodePaths)
	return err
}

// find returns the id of a held file by its recorded path.
func (r *registry) find(path string) (uint32, bool) {
	return r.index.find(keyOf(r.pathMap.Resolve(path)))
}

// add registers a file by its recorded path.
func (r *registry) add(ctx context.Context, path string, file File) (uint32, error) {
	resolved := r.pathMap.Resolve(path)
	return r.addResolved(ctx, path, resolved, keyOf(resolved), file)
}

func (r *registry) addResolved(ctx context.Context, path, resolved string, key pathKey, file File) (uint32, error) {
	id := r.count
	if id%BlockSize == 0 {
		r.facts = append(r.facts, make([]File, 0, min(BlockSize, max(id, 64))))
	}
	r.count++
	r.facts[id/BlockSize] = append(r.facts[id/BlockSize], file)
	r.index.keys = append(r.index.keys, key)
	r.index.insert(id)
	r.folders.add(resolved)
	r.roots.place(id, path, resolved)
	if r.tail = append(r.tail, path); len(r.tail) < BlockSize {
		return id, nil
	}
	return id, r.stageTail(ctx)
}

// stageTail lets go of paths as soon as their block is full: they are most of a file's size.
func (r *registry) stageTail(ctx context.Context) error {
	block := (r.count - 1) / BlockSize
	paths := encodePaths(r.tail)
	r.tail = r.tail[:0]
	if err := r.archive.Stage(ctx, PathsPart, block, paths); err != nil {
		return err
	}
	return r.stageKeys(ctx, block)
}

func (r *registry) stageKeys(ctx context.Context, block uint32) error {
	keys := r.index.keys[block*BlockSize:][:blockLength(block, r.count)]
	return r.archive.Stage(ctx, KeysPart, block, encodeKeys(keys, r.mapping))
}

// finish stages the rest. Facts come last, because attribution changes them.
func (r *registry) finish(ctx context.Context) error {
	if r.count == r.firstNew {
		return nil
	}
	if len(r.tail) > 0 {
		if err := r.stageTail(ctx); err != nil {
			return err
		}
	}
	for block := r.firstNew / BlockSize; int(block) < len(r.facts); block++ {
		if err := r.archive.Stage(ctx, FactsPart, block, encodeFacts(r.facts[block])); err != nil {
			return err
		}
	}
	return nil
}
