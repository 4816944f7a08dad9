package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakehouse/common/storage"
)

// Documents are the metadata files that no snapshot reaches.
type Documents struct {
	// Versions are the current and logged metadata JSON files, oldest first.
	Versions   []uint32 `json:"versions"`
	Statistics []uint32 `json:"statistics"`
	// StatisticsOf has the snapshot of each of Statistics.
	StatisticsOf []int64 `json:"statistics_of,omitempty"`
	Hint         *uint32 `json:"hint,omitempty"`
	// Missing are logged files that storage does not have, so as not to ask again.
	Missing []string `json:"missing,omitempty"`
}

// documentEvent is a document entering a class.
type documentEvent struct {
	atMs  int64
	id    uint32
	class Class
}

func (u *update) trackDocuments(ctx context.Context) error {
	u.state.Documents = Documents{}
	versions := u.loggedVersions(slices.Concat(u.unloggedVersions(ctx), u.table.MetadataLog))
	if err := u.sizeVersions(ctx, versions); err != nil {
		return err
	}
	if err := u.trackVersions(ctx, versions); err != nil {
		return err
	}
	if err := u.trackStatistics(ctx); err != nil {
		return err
	}
	return u.trackHint(ctx, versions[0].atMs)
}

func (u *update) storedSize(ctx context.Context, resolved string) (int64, error) {
	object, err := u.source.Store.Stat(ctx, resolved)
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrUnsupported) {
		return NotStored, nil
	}
	if err != nil {
		return 0, fmt.Errorf("cannot find the size of a metadata file: %w", err)
	}
	return object.Size, nil
}

func without(ids, remove []uint32) []uint32 {
	removed := make(map[uint32]bool, len(remove))
	for _, id := range remove {
		removed[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id uint32) bool { return removed[id] })
}

func (u *update) trackStatistics(ctx context.Context) error {
	documents := &u.state.Documents
	for _, file := range u.table.Statistics {
		if file.Path == "" {
			continue
		}
		// Whoever analysed a snapshot need not be who wrote it.
		id, err := u.metadataFile(ctx, file.Path, Statistics, max(file.Size, 0), nil)
		if err != nil {
			return err
		}
		documents.Statistics, documents.StatisticsOf = append(documents.Statistics, id), append(documents.StatisticsOf, file.SnapshotID)
		u.documents = append(u.documents, documentEvent{u.clock.versionMs, id, Metadata})
	}
	for _, id := range without(u.before.Documents.Statistics, documents.Statistics) {
		u.documents = append(u.documents, documentEvent{u.clock.versionMs, id, Released})
	}
	return nil
}

// trackHint follows the one file that is rewritten in place: at another size
// it counts as another file.
func (u *update) trackHint(ctx context.Context, firstVersionMs int64) error {
	slash := strings.LastIndexByte(u.version.Location, '/')
	old := u.before.Documents.Hint
	if !u.before.isNew() && old == nil && !strings.HasPrefix(u.version.Location[slash+1:], "v") {
		return nil
	}
	path := u.version.Location[:slash+1] + "version-hint.text"
	size, err := u.storedSize(ctx, u.source.PathMap.Resolve(path))
	if err != nil {
		return err
	}
	if old != nil {
		file, err := u.files.Get(ctx, *old)
		if err != nil {
			return err
		}
		if id, held := u.files.find(path); held && id == *old && file.Size == size {
			u.state.Documents.Hint = old
			return nil
		}
		u.documents = append(u.documents, documentEvent{u.clock.versionMs, *old, Released})
	}
	if size == NotStored {
		return nil
	}
	atMs := u.clock.versionMs
	if u.before.isNew() {
		atMs = firstVersionMs
	}
	id, err := u.files.add(ctx, path, File{Size: size, Kind: VersionHint})
	u.state.Documents.Hint = &id
	u.documents = append(u.documents, documentEvent{atMs, id, Metadata})
	return err
}
