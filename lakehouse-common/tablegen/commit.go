package tablegen

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
)

// Operation is a snapshot's kind.
type Operation string

// The operations of the spec.
const (
	Append    Operation = "append"
	Overwrite Operation = "overwrite"
	Replace   Operation = "replace"
	Delete    Operation = "delete"
)

// Commit describes a new snapshot.
type Commit struct {
	At time.Time
	// Operation defaults to what Java would call the change; Replace must be asked for.
	Operation Operation
	// Summary is laid over the usual counts and totals.
	Summary map[string]string
	Add     []File
	// Remove names files of the parent snapshot. Their manifests are rewritten
	// with DELETED and EXISTING entries.
	Remove []string
	// Branch defaults to main. One that does not exist starts from main's head.
	Branch string
	// Stage adds the snapshot without moving the branch, as write-audit-publish does.
	Stage bool
	// Merge rewrites all manifests into as few as the target size allows.
	// Without it, added files get manifests of their own: a fast append.
	Merge bool
}

// Commit adds a snapshot.
func (t *Table) Commit(commit Commit) (*Snapshot, error) {
	branch := cmp.Or(commit.Branch, Main)
	if t.refs[branch].Tag {
		return nil, fmt.Errorf("%q is a tag: only branches take commits", branch)
	}
	parent := cmp.Or(t.Head(branch), t.Current(), &Snapshot{})
	snapshot := &Snapshot{ID: t.newSnapshotID(), ParentID: parent.ID, At: toMillis(commit.At)}
	if t.formatVersion > 1 {
		snapshot.SequenceNumber = t.lastSequence + 1
	}
	writer := &manifestWriter{table: t, snapshot: snapshot, commitID: t.newUUID()}

	var err error
	if snapshot.Added, err = t.completeFiles(commit.Add, writer.commitID); err != nil {
		return nil, err
	}
	if snapshot.Removed, err = findFiles(parent, commit.Remove); err != nil {
		return nil, err
	}
	snapshot.Operation = cmp.Or(commit.Operation, inferOperation(snapshot))
	if snapshot.Manifests, err = writer.apply(parent.Manifests, commit.Merge); err != nil {
		return nil, err
	}
	if err := writer.writeList(); err != nil {
		return nil, err
	}
	summarize(snapshot, parent, commit.Summary)
	if err := t.retain(snapshot); err != nil {
		return nil, err
	}
	if !commit.Stage {
		t.moveRef(commit.At, branch, Ref{SnapshotID: snapshot.ID})
	}
	return snapshot, t.writeVersion(commit.At)
}

// RewriteManifests commits the same files of main in merged manifests.
func (t *Table) RewriteManifests(at time.Time, summary map[string]string) (*Snapshot, error) {
	if t.Current() == nil {
		return nil, errors.New("the table has no snapshot whose manifests could be rewritten")
	}
	return t.Commit(Commit{At: at, Operation: Replace, Summary: summary, Merge: true})
}

// NewFilePath returns an unused path for a file in a partition of the current spec.
func (t *Table) NewFilePath(partition []any, content Content) string {
	return t.filePath(t.spec.PartitionToPath(tuple(partition), t.schema), content, t.newUUID(), 0)
}

// filePath names a file as Spark does: task, attempt, the write's uuid and a count.
func (t *Table) filePath(partitionPath string, content Content, writeID string, task int) string {
	folder, suffix := t.location+"/data/", ""
	if partitionPath != "" {
		folder += partitionPath + "/"
	}
	if content != Data {
		suffix = "-deletes"
	}
	return fmt.Sprintf("%s%05d-%d-%s-0-00001%s.parquet", folder, task, task+len(t.versions), writeID, suffix)
}

func (t *Table) completeFiles(given []File, commitID string) ([]File, error) {
	files := slices.Clone(given)
	for i := range files {
		file := &files[i]
		if file.Spec == nil {
			file.Spec = t.spec
		}
		own := slices.IndexFunc(t.specs, func(s *iceberg.PartitionSpec) bool { return s.Equals(*file.Spec) })
		if own < 0 {
			return nil, fmt.Errorf("added file %d has a partition spec that the table never had", i)
		}
		file.Spec = t.specs[own]
		if len(file.Partition) != file.Spec.NumFields() {
			return nil, fmt.Errorf("added file %d has %d partition values, and spec %d has %d fields",
				i, len(file.Partition), file.Spec.ID(), file.Spec.NumFields())
		}
		if file.Content != Data && t.formatVersion == 1 {
			return nil, errors.New("delete files need format version 2")
		}
		if file.Content == EqualityDeletes && len(file.EqualityIDs) == 0 {
			file.EqualityIDs = []int{t.schema.Field(0).ID}
		}
		file.PartitionPath = file.Spec.PartitionToPath(tuple(file.Partition), t.schema)
		if file.Path == "" {
			file.Path = t.filePath(file.PartitionPath, file.Content, commitID, i)
		}
	}
	return files, nil
}

func findFiles(parent *Snapshot, paths []string) ([]File, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	missing := make(map[string]bool, len(paths))
	for _, path := range paths {
		missing[path] = true
	}
	var found []File
	for _, manifest := range parent.Manifests {
		for _, e := range manifest.live {
			if missing[e.file.Path] {
				delete(missing, e.file.Path)
				found = append(found, *e.file)
			}
		}
	}
	for _, path := range paths {
		if missing[path] {
			return nil, fmt.Errorf("cannot remove %s: the parent snapshot does not hold it", path)
		}
	}
	return found, nil
}

func inferOperation(s *Snapshot) Operation {
	addsData := slices.ContainsFunc(s.Added, func(f File) bool { return f.Content == Data })
	deletes := len(s.Removed) > 0 || slices.ContainsFunc(s.Added, func(f File) bool { return f.Content != Data })
	switch {
	case !deletes:
		return Append
	case addsData:
		return Overwrite
	default:
		return Delete
	}
}

// apply returns the new snapshot's manifests: those for its added files, then the parent's.
func (w *manifestWriter) apply(inherited []*Manifest, merge bool) ([]*Manifest, error) {
	s := w.snapshot
	removed := make(map[string]bool, len(s.Removed))
	for _, file := range s.Removed {
		removed[file.Path] = true
	}
	entries := make([]entry, len(s.Added))
	for i := range s.Added {
		entries[i] = entry{&s.Added[i], iceberg.EntryStatusADDED, s.ID, s.SequenceNumber, s.SequenceNumber}
	}
	if merge {
		for _, manifest := range inherited {
			entries = append(entries, carryOver(manifest, removed)...)
		}
		return w.write(entries)
	}

	manifests, err := w.write(entries)
	if err != nil {
		return nil, err
	}
	for _, manifest := range inherited {
		switch {
		case len(removed) > 0 && slices.ContainsFunc(manifest.live, func(e entry) bool { return removed[e.file.Path] }):
			filtered, err := w.write(carryOver(manifest, removed))
			if err != nil {
				return nil, err
			}
			manifests = append(manifests, filtered...)
		case len(manifest.live) > 0 || s.Operation == Append:
			// Only a fast append keeps a manifest that has nothing but DELETED entries.
			manifests = append(manifests, manifest)
		}
	}
	return manifests, nil
}

func carryOver(manifest *Manifest, removed map[string]bool) []entry {
	entries := slices.Clone(manifest.live)
	for i := range entries {
		entries[i].status = iceberg.EntryStatusEXISTING
		if removed[entries[i].file.Path] {
			entries[i].status = iceberg.EntryStatusDELETED
		}
	}
	return entries
}

// retain enters a written snapshot into the table.
func (t *Table) retain(s *Snapshot) error {
	var err error
	s.encoded, err = json.Marshal(snapshotJSON{
		s.SequenceNumber, s.ID, s.ParentID, s.At.UnixMilli(), s.Summary, s.ManifestList.Path, t.schema.ID,
	})
	if err != nil {
		return err
	}
	for _, manifest := range s.Manifests {
		if manifest.snapshots++; manifest.snapshots == 1 {
			for _, e := range manifest.live {
				t.holders[e.file.Path]++
			}
		}
	}
	t.lastSequence = s.SequenceNumber
	t.snapshots = append(t.snapshots, s)
	t.snapshotByID[s.ID] = s
	return nil
}

func (t *Table) newSnapshotID() int64 {
	return max(1, int64(t.random.Uint64()>>1))
}

// Paths returns the files' paths, as Commit.Remove takes them.
func Paths(files []File) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}
