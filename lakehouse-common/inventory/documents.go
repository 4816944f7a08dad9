package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"lakehouse/common/storage"
)

// Documents are the metadata files that no snapshot reaches.
type Documents struct {
	// Versions are the current and logged metadata JSON files, oldest first.
	Versions   []uint32 `json:"versions"`
	Statistics []uint32 `json:"statistics"`
	Hint       *uint32  `json:"hint,omitempty"`
	// Missing are logged files that storage does not have, so as not to ask again.
	Missing []string `json:"missing,omitempty"`
}

// documentEvent is a document entering a class.
type documentEvent struct {
	atMs  int64
	id    uint32
	class Class
}

// loggedVersion is a metadata JSON file that the table reaches.
type loggedVersion struct {
	path     string
	resolved string
	atMs     int64
	// sinceMs is the time of the version before it.
	sinceMs int64
	size    int64
	isNew   bool
}

func (u *update) trackDocuments(ctx context.Context) error {
	u.state.Documents = Documents{}
	versions := u.loggedVersions()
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

func (u *update) loggedVersions() []loggedVersion {
	log := u.table.MetadataLog
	versions := make([]loggedVersion, len(log)+1)
	versions[len(log)] = loggedVersion{path: u.version.Location, atMs: u.clock.versionMs, size: u.version.Size}
	for i, entry := range slices.Backward(log) {
		next := &versions[i+1]
		versions[i] = loggedVersion{path: entry.Path, atMs: min(u.clock.place(entry.TimestampMs, next.atMs), next.atMs), size: NotStored}
		next.sinceMs = versions[i].atMs
	}
	// Versions up to the last one seen are old even where their file is missing.
	last, isNew := u.source.PathMap.Resolve(u.before.MetadataLocation), true
	for i := range slices.Backward(versions) {
		versions[i].resolved = u.source.PathMap.Resolve(versions[i].path)
		isNew = isNew && (u.before.isNew() || versions[i].resolved != last)
		versions[i].isNew = isNew
	}
	return versions
}

// sizeVersions asks storage about the logged files that it has not asked about.
func (u *update) sizeVersions(ctx context.Context, versions []loggedVersion) error {
	var unsized []*loggedVersion
	for i := range len(versions) - 1 {
		if _, held := u.files.find(versions[i].path); !held && !slices.Contains(u.before.Documents.Missing, versions[i].resolved) {
			unsized = append(unsized, &versions[i])
		}
	}
	return readInOrder(ctx, len(unsized), unknownSize,
		func(ctx context.Context, _ *scratch, i int) (int64, error) {
			return u.storedSize(ctx, unsized[i].resolved)
		},
		func(i int, size int64) error {
			unsized[i].size = size
			return nil
		})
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

func (u *update) trackVersions(ctx context.Context, versions []loggedVersion) error {
	documents := &u.state.Documents
	commits := u.newCommitsByTime()
	var newTimes []int64
	// If the last version seen is off the log, so may be others that never were seen.
	u.unexplained = versions[0].isNew
	for _, version := range versions {
		atMs := max(version.atMs, u.clock.settledMs)
		committer := latestBetween(commits, version.sinceMs, version.atMs)
		if version.isNew {
			newTimes = append(newTimes, atMs)
			u.unexplained = u.unexplained || committer == nil
		}
		if _, held := u.files.find(version.path); !held && version.size == NotStored {
			documents.Missing = append(documents.Missing, version.resolved)
			continue
		}
		id, err := u.metadataFile(ctx, version.path, MetadataJSON, version.size, committer)
		if err != nil {
			return err
		}
		documents.Versions = append(documents.Versions, id)
		u.documents = append(u.documents, documentEvent{atMs, id, Metadata})
	}

	fate := Orphan
	if u.table.DeletesOldMetadata() {
		fate = Released
	}
	// Each new version pushes one old one off the log, the newest the last.
	fallen := without(u.before.Documents.Versions, documents.Versions)
	for i, id := range fallen {
		atMs := u.clock.versionMs
		if len(newTimes) > 0 {
			atMs = newTimes[max(len(newTimes)-len(fallen)+i, 0)]
		}
		u.documents = append(u.documents, documentEvent{atMs, id, fate})
	}
	return nil
}

func (u *update) newCommitsByTime() []*Snapshot {
	var commits []*Snapshot
	for _, snapshot := range u.pending {
		if snapshot.reason == firstSight {
			commits = append(commits, snapshot.Snapshot)
		}
	}
	slices.SortStableFunc(commits, func(a, b *Snapshot) int { return cmp.Compare(a.AtMs, b.AtMs) })
	return commits
}

// latestBetween returns the commit that a version was written for, if any.
func latestBetween(commits []*Snapshot, afterMs, untilMs int64) *Snapshot {
	later := sort.Search(len(commits), func(i int) bool { return commits[i].AtMs > untilMs })
	if later == 0 {
		return nil
	}
	if commit := commits[later-1]; commit.AtMs > afterMs || commit.AtMs == untilMs {
		return commit
	}
	return nil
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
		documents.Statistics = append(documents.Statistics, id)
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
