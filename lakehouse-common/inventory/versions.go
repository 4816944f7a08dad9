package inventory

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"lakehouse/common/metadata"
	"lakehouse/common/storage"
)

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

// maxLogsFollowed is 10,000 versions at the default length of a log.
const maxLogsFollowed = 100

// unloggedVersions finds the versions that came and fell off the log since the
// last one seen, by following the oldest logged file's own log. They are still
// in storage, and on a streaming table they outweigh the rest.
func (u *update) unloggedVersions(ctx context.Context) (unlogged []metadata.MetadataLogEntry) {
	if _, found := u.versionsSinceLast(); found || u.before.isNew() || u.clock.guessed || u.table.DeletesOldMetadata() {
		return nil
	}
	resolve := u.source.PathMap.Resolve
	isLast := func(entry metadata.MetadataLogEntry) bool {
		return resolve(entry.Path) == resolve(u.before.MetadataLocation)
	}
	log := u.table.MetadataLog
	for followed := 0; followed < maxLogsFollowed && len(log) > 0 && log[0].TimestampMs >= u.clock.settledMs; followed++ {
		earlier, err := u.source.Load(ctx, log[0].Path)
		if err != nil {
			break // The time since the last version is then marked as estimated.
		}
		log = earlier.Table.MetadataLog
		if last := slices.IndexFunc(log, isLast); last >= 0 {
			return slices.Concat(log[last:], unlogged)
		}
		unlogged = slices.Concat(log, unlogged)
	}
	return slices.DeleteFunc(unlogged, func(entry metadata.MetadataLogEntry) bool { return entry.TimestampMs <= u.clock.settledMs })
}

func (u *update) loggedVersions(log []metadata.MetadataLogEntry) []loggedVersion {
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
	home, _ := cutLastFolder(versions[len(versions)-1].resolved)
	return readInOrder(ctx, len(unsized), unknownSize,
		func(ctx context.Context, _ *scratch, i int) (int64, error) {
			size, err := u.storedSize(ctx, unsized[i].resolved)
			if err != nil && ctx.Err() == nil && !storage.Holds(home, unsized[i].resolved) {
				// The log of a moved table names its old bucket, which may be gone or closed for good.
				return NotStored, nil
			}
			return size, err
		},
		func(i int, size int64) error {
			unsized[i].size = size
			return nil
		})
}

func (u *update) trackVersions(ctx context.Context, versions []loggedVersion) error {
	documents := &u.state.Documents
	commits := u.newCommitsByTime()
	var newTimes []int64
	// If the last version seen is off the log, so may be others that never were seen.
	u.unexplained = versions[0].isNew
	var passed []uint32
	var lastCommitter *Snapshot
	for i, version := range versions {
		atMs := max(version.atMs, u.clock.settledMs)
		committer := latestBetween(commits, version.sinceMs, version.atMs)
		if version.isNew {
			newTimes = append(newTimes, atMs)
			u.unexplained = u.unexplained || committer == nil || committer == lastCommitter
			lastCommitter = committer
		}
		if _, held := u.files.find(version.path); !held && version.size == NotStored {
			documents.Missing = append(documents.Missing, version.resolved)
			continue
		}
		id, err := u.metadataFile(ctx, version.path, MetadataJSON, version.size, committer)
		if err != nil {
			return err
		}
		if i >= len(versions)-1-len(u.table.MetadataLog) {
			documents.Versions = append(documents.Versions, id)
		} else if version.isNew {
			passed = append(passed, id)
		}
		u.documents = append(u.documents, documentEvent{atMs, id, Metadata})
	}

	fate := Orphan
	if u.table.DeletesOldMetadata() {
		fate = Released
	}
	// Each new version pushes one old one off the log, the newest the last.
	fallen := without(slices.Concat(u.before.Documents.Versions, passed), documents.Versions)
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
