package inventory

import (
	"context"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/manifest"
	"lakehouse/common/metadata"
)

// queuedManifest is a manifest to read, and the first snapshot that lists it.
type queuedManifest struct {
	id     uint32
	listed manifest.Listed
	owner  *pendingSnapshot
}

// manifestQueue gives ids to the manifests that lists name.
type manifestQueue struct {
	byFile map[uint32]uint32
	byKey  map[pathKey]uint32
	// byPath spares resolving a path again for each of the lists that repeat it.
	byPath map[string]uint32
	queued []queuedManifest
}

type listResult struct {
	manifests []manifest.Listed
	size      int64
	problem   string
}

// readSnapshots reads the pending snapshots' lists, then the manifests that are new.
func (u *update) readSnapshots(ctx context.Context) error {
	queue := &manifestQueue{byFile: map[uint32]uint32{}, byKey: map[pathKey]uint32{}, byPath: map[string]uint32{}}
	for id, known := range u.manifests {
		queue.byFile[known.self] = id
	}
	err := readInOrder(ctx, len(u.pending), unknownSize,
		func(ctx context.Context, s *scratch, i int) (listResult, error) {
			return u.fetchList(ctx, s, u.pending[i].recorded)
		},
		func(i int, list listResult) error { return u.useList(ctx, queue, u.pending[i], list) })
	if err != nil {
		return err
	}
	problems, err := u.readManifests(ctx, queue.queued)
	if err != nil {
		return err
	}
	unreadable := roaring.New()
	for id := range problems {
		unreadable.Add(id)
	}
	for _, snapshot := range u.pending {
		if lost := roaring.And(&snapshot.Manifests.Bitmap, unreadable); !lost.IsEmpty() {
			snapshot.Problem = problems[lost.Minimum()]
			snapshot.Manifests.AndNot(lost)
		}
		if snapshot.Problem != "" && snapshot.reason != wasUnreadable {
			u.change.NewProblems = true
		}
	}
	return nil
}

func (u *update) fetchList(ctx context.Context, s *scratch, snapshot *metadata.Snapshot) (list listResult, err error) {
	if snapshot.ManifestList == "" {
		if snapshot.Manifests == nil {
			list.problem = "it names neither a manifest list nor manifests"
		}
		for _, path := range snapshot.Manifests {
			list.manifests = append(list.manifests, manifest.Embedded(path))
		}
		return list, nil
	}
	if err = u.source.read(ctx, snapshot.ManifestList, &s.buffer); err == nil {
		list.size = int64(s.buffer.Len())
		list.manifests, err = s.reader.ReadList(s.buffer.Bytes())
	}
	if err != nil {
		list.problem, err = u.source.problem("manifest list", snapshot.ManifestList, err)
		return list, err
	}
	// A list cut right after its header is valid Avro, and would empty the table.
	if added, _ := strconv.Atoi(snapshot.Summary["added-data-files"]); len(list.manifests) == 0 && added > 0 {
		list.problem = "manifest list " + u.source.PathMap.Resolve(snapshot.ManifestList) +
			" is damaged: it names no manifest, though its commit added files"
	}
	return list, nil
}

func (u *update) useList(ctx context.Context, queue *manifestQueue, snapshot *pendingSnapshot, list listResult) error {
	if snapshot.Problem = list.problem; list.problem != "" {
		return nil
	}
	if path := snapshot.recorded.ManifestList; path != "" {
		id, err := u.metadataFile(ctx, path, ManifestList, list.size, snapshot.Snapshot)
		if err != nil {
			return err
		}
		snapshot.List = &id
	}
	ids := make([]uint32, len(list.manifests))
	for i, listed := range list.manifests {
		id, seen := queue.byPath[listed.Path]
		if !seen {
			id = u.manifestID(queue, snapshot, listed)
			queue.byPath[listed.Path] = id
		}
		ids[i] = id
	}
	snapshot.Manifests.AddMany(ids)
	snapshot.Manifests.RunOptimize()
	return nil
}

func (u *update) manifestID(queue *manifestQueue, snapshot *pendingSnapshot, listed manifest.Listed) uint32 {
	key := keyOf(u.source.PathMap.Resolve(listed.Path))
	id, known := queue.byKey[key]
	if known {
		return id
	}
	if file, held := u.files.index.find(key); held {
		id, known = queue.byFile[file]
	}
	if !known {
		id = u.state.Manifests
		u.state.Manifests++
	}
	// A snapshot that is read again needs its own manifests again, for its claims.
	if !known || (snapshot.reason == wasUnreadable && listed.AddedBy == snapshot.recorded.ID) {
		queue.queued = append(queue.queued, queuedManifest{id, listed, snapshot})
	}
	queue.byKey[key] = id
	return id
}

// metadataFile returns the id of a file that describes the table, registering
// it if need be. Its committer, which may be nil, pays for it.
func (u *update) metadataFile(ctx context.Context, path string, kind Kind, size int64, committer *Snapshot) (uint32, error) {
	if id, held := u.files.find(path); held {
		return id, nil
	}
	file := File{Size: size, Kind: kind}
	if committer != nil {
		file.Commit, file.Origin = committer.Commit, int32(committer.Run)
	}
	return u.files.add(ctx, path, file)
}
