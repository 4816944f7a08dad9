package tablegen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
)

// Manifest is a manifest file, shared by the snapshots that list it.
type Manifest struct {
	StoredFile
	listed iceberg.ManifestFile
	group  manifestGroup
	// live are its ADDED and EXISTING entries.
	live []entry
	// snapshots counts the retained snapshots that list it.
	snapshots int
}

// manifestGroup is what the entries of one manifest have in common.
type manifestGroup struct {
	spec    *iceberg.PartitionSpec
	content iceberg.ManifestContent
}

func groupOf(file *File) manifestGroup {
	if file.Content == Data {
		return manifestGroup{file.Spec, iceberg.ManifestContentData}
	}
	return manifestGroup{file.Spec, iceberg.ManifestContentDeletes}
}

type entry struct {
	file   *File
	status iceberg.ManifestEntryStatus
	// snapshotID and the sequence numbers are those of the commit that added the file.
	snapshotID, dataSequence, fileSequence int64
}

// manifestWriter writes the manifests of one new snapshot.
type manifestWriter struct {
	table    *Table
	snapshot *Snapshot
	commitID string
	count    int
}

// write puts entries into as many manifests as their groups and the target size ask for.
func (w *manifestWriter) write(entries []entry) ([]*Manifest, error) {
	var order []manifestGroup
	groups := map[manifestGroup][]entry{}
	for _, e := range entries {
		group := groupOf(e.file)
		if groups[group] == nil {
			order = append(order, group)
		}
		groups[group] = append(groups[group], e)
	}
	var manifests []*Manifest
	for _, group := range order {
		for rest := groups[group]; len(rest) > 0; {
			manifest, taken, err := w.writeOne(group, rest)
			if err != nil {
				return nil, err
			}
			manifests, rest = append(manifests, manifest), rest[taken:]
		}
	}
	return manifests, nil
}

// writeOne fills one manifest up to the target size, and says how many entries it took.
func (w *manifestWriter) writeOne(group manifestGroup, entries []entry) (*Manifest, int, error) {
	t := w.table
	var buffer bytes.Buffer
	out, err := iceberg.NewManifestWriter(t.formatVersion, &buffer, *group.spec, t.schema, w.snapshot.ID,
		iceberg.WithManifestWriterContent(group.content))
	if err != nil {
		return nil, 0, err
	}
	manifest := &Manifest{group: group}
	target := t.intProperty(ManifestTargetSize, defaultManifestTargetSize)
	minSequence, taken := w.snapshot.SequenceNumber, 0
	for _, e := range entries {
		if err := w.writeEntry(out, e); err != nil {
			return nil, 0, fmt.Errorf("write the manifest entry of %s: %w", e.file.Path, err)
		}
		if e.status != iceberg.EntryStatusDELETED {
			manifest.live = append(manifest.live, e)
			minSequence = min(minSequence, e.dataSequence)
		}
		if taken++; int64(buffer.Len()) >= target {
			break
		}
	}
	if err := out.Close(); err != nil {
		return nil, 0, err
	}
	path := t.metadataPath(fmt.Sprintf("%s-m%d.avro", w.commitID, w.count))
	w.count++
	written, err := out.ToManifestFile(path, int64(buffer.Len()))
	if err != nil {
		return nil, 0, err
	}
	// Later lists carry the manifest over, so it needs the sequence numbers that the first one gives it.
	manifest.listed = iceberg.NewManifestFile(t.formatVersion, path, written.Length(), written.PartitionSpecID(), w.snapshot.ID).
		Content(group.content).SequenceNum(w.snapshot.SequenceNumber, minSequence).Partitions(written.Partitions()).
		AddedFiles(written.AddedDataFiles()).AddedRows(written.AddedRows()).
		ExistingFiles(written.ExistingDataFiles()).ExistingRows(written.ExistingRows()).
		DeletedFiles(written.DeletedDataFiles()).DeletedRows(written.DeletedRows()).Build()
	manifest.StoredFile, err = store(path, buffer.Bytes())
	return manifest, taken, err
}

func (w *manifestWriter) writeEntry(out *iceberg.ManifestWriter, e entry) error {
	file, err := toDataFile(e.file)
	if err != nil {
		return err
	}
	switch e.status {
	case iceberg.EntryStatusEXISTING:
		return out.Existing(iceberg.NewManifestEntry(e.status, &e.snapshotID, &e.dataSequence, &e.fileSequence, file))
	case iceberg.EntryStatusDELETED:
		return out.Delete(iceberg.NewManifestEntry(e.status, &e.snapshotID, &e.dataSequence, &e.fileSequence, file))
	default:
		// A new entry inherits its sequence numbers from the manifest list.
		return out.Add(iceberg.NewManifestEntry(e.status, &e.snapshotID, nil, nil, file))
	}
}

func toDataFile(file *File) (iceberg.DataFile, error) {
	partition := make(map[int]any, len(file.Partition))
	for i, field := range file.Spec.Fields() {
		partition[field.FieldID] = file.Partition[i]
	}
	builder, err := iceberg.NewDataFileBuilder(*file.Spec, file.Content, file.Path, iceberg.ParquetFile,
		partition, nil, nil, file.Records, file.Size)
	if err != nil {
		return nil, err
	}
	if file.Content == EqualityDeletes {
		builder.EqualityFieldIDs(file.EqualityIDs)
	}
	if file.Content == Data {
		builder.SortOrderID(0)
	}
	if file.Metrics != nil {
		m := file.Metrics()
		builder.ColumnSizes(m.ColumnSizes).ValueCounts(m.ValueCounts).NullValueCounts(m.NullCounts).
			NaNValueCounts(m.NaNCounts).LowerBoundValues(m.LowerBounds).UpperBoundValues(m.UpperBounds)
		if len(m.SplitOffsets) > 0 {
			builder.SplitOffsets(m.SplitOffsets)
		}
	}
	return builder.Build(), nil
}

// writeList writes the snapshot's manifest list, with data manifests first as Java has them.
func (w *manifestWriter) writeList() error {
	s := w.snapshot
	slices.SortStableFunc(s.Manifests, func(a, b *Manifest) int { return int(a.group.content - b.group.content) })
	listed := make([]iceberg.ManifestFile, len(s.Manifests))
	for i, manifest := range s.Manifests {
		listed[i] = manifest.listed
	}
	var parent *int64
	if s.ParentID != 0 {
		parent = &s.ParentID
	}
	var buffer bytes.Buffer
	err := iceberg.WriteManifestList(w.table.formatVersion, &buffer, s.ID, parent, &s.SequenceNumber, 0, listed)
	if err != nil {
		return err
	}
	s.ManifestList, err = store(w.table.metadataPath(fmt.Sprintf("snap-%d-1-%s.avro", s.ID, w.commitID)), buffer.Bytes())
	return err
}
