package tablegen

import (
	"maps"
	"strconv"
)

// totals are the running figures of a snapshot summary, or one commit's change to them.
type totals struct {
	dataFiles, records, bytes      int64
	positionFiles, positionDeletes int64
	equalityFiles, equalityDeletes int64
}

func (t *totals) count(files []File, sign int64) {
	for _, file := range files {
		t.bytes += sign * file.Size
		switch file.Content {
		case PositionDeletes:
			t.positionFiles += sign
			t.positionDeletes += sign * file.Records
		case EqualityDeletes:
			t.equalityFiles += sign
			t.equalityDeletes += sign * file.Records
		default:
			t.dataFiles += sign
			t.records += sign * file.Records
		}
	}
}

// summarize writes the summary that Java would, with the caller's keys over it.
func summarize(s, parent *Snapshot, given map[string]string) {
	var added, removed totals
	added.count(s.Added, 1)
	removed.count(s.Removed, 1)
	s.totals = parent.totals
	s.totals.count(s.Added, 1)
	s.totals.count(s.Removed, -1)

	s.Summary = map[string]string{"operation": string(s.Operation)}
	for key, value := range map[string]int64{
		"added-data-files":              added.dataFiles,
		"added-records":                 added.records,
		"added-files-size":              added.bytes,
		"added-delete-files":            added.positionFiles + added.equalityFiles,
		"added-position-delete-files":   added.positionFiles,
		"added-position-deletes":        added.positionDeletes,
		"added-equality-delete-files":   added.equalityFiles,
		"added-equality-deletes":        added.equalityDeletes,
		"deleted-data-files":            removed.dataFiles,
		"deleted-records":               removed.records,
		"removed-files-size":            removed.bytes,
		"removed-delete-files":          removed.positionFiles + removed.equalityFiles,
		"removed-position-delete-files": removed.positionFiles,
		"removed-position-deletes":      removed.positionDeletes,
		"removed-equality-delete-files": removed.equalityFiles,
		"removed-equality-deletes":      removed.equalityDeletes,
	} {
		if value > 0 {
			s.Summary[key] = strconv.FormatInt(value, 10)
		}
	}
	for key, value := range map[string]int64{
		"changed-partition-count": changedPartitions(s),
		"total-data-files":        s.totals.dataFiles,
		"total-records":           s.totals.records,
		"total-files-size":        s.totals.bytes,
		"total-delete-files":      s.totals.positionFiles + s.totals.equalityFiles,
		"total-position-deletes":  s.totals.positionDeletes,
		"total-equality-deletes":  s.totals.equalityDeletes,
	} {
		s.Summary[key] = strconv.FormatInt(value, 10)
	}
	maps.Copy(s.Summary, given)
}

func changedPartitions(s *Snapshot) int64 {
	changed := map[string]bool{}
	for _, files := range [][]File{s.Added, s.Removed} {
		for _, file := range files {
			changed[file.PartitionPath] = true
		}
	}
	return int64(len(changed))
}
