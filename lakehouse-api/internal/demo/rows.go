package demo

import (
	"os"
	"slices"
	"time"

	"github.com/apache/iceberg-go"

	"lakehouse/common/tablegen"
	"lakehouse/common/tablegen/datafile"
)

// newRows returns rows with new keys, in order of time over the span before end.
func (t *table) newRows(count int, end time.Time, span time.Duration) []row {
	rows := make([]row, count)
	first, step := end.Add(-span).UnixMicro(), span.Microseconds()/int64(count)
	for i := range rows {
		t.lastKey++
		// A half, a third and a sixth, so that the regions differ in size.
		region := [...]uint8{0, 0, 0, 1, 1, 2}[t.story.random.IntN(6)]
		rows[i] = row{t.lastKey, first + int64(i)*step + t.story.random.Int64N(step), region}
	}
	return rows
}

func (t *table) yesterdaysRows(at time.Time, usual int) []row {
	midnight := at.Truncate(day)
	return t.newRows(t.story.volume(midnight.Add(-day), usual), midnight, day)
}

// rebuiltRows returns the first keys again with new values, as a full refresh makes them.
func (t *table) rebuiltRows(at time.Time, count int) []row {
	t.lastKey = 0
	return t.newRows(count, at, time.Hour)
}

// writeRows writes data files, up to this many for each partition.
func (t *table) writeRows(at time.Time, rows []row, files int) []tablegen.File {
	var written []tablegen.File
	for _, part := range t.partition(rows) {
		for chunk := range slices.Chunk(part.rows, (len(part.rows)+files-1)/files) {
			file, err := datafile.Write(t.NewFilePath(part.values, tablegen.Data), t.values(chunk, t.Schema().Fields())...)
			file.Partition = part.values
			t.rowsByPath[file.Path] = chunk
			written = append(written, t.backdate(at, file, err))
		}
	}
	return written
}

// writeEqualityDeletes deletes older rows by key. The table must be unpartitioned.
func (t *table) writeEqualityDeletes(at time.Time, rows []row) tablegen.File {
	path := t.NewFilePath(nil, tablegen.EqualityDeletes)
	file, err := datafile.WriteEqualityDeletes(path, t.values(rows, t.Schema().Fields()[:1])...)
	return t.backdate(at, file, err)
}

func (t *table) writePositionDeletes(at time.Time, target tablegen.File, positions []int64) tablegen.File {
	file, err := datafile.WritePositionDeletes(t.NewFilePath(target.Partition, tablegen.PositionDeletes), target, positions)
	return t.backdate(at, file, err)
}

// backdate gives a file that was just written the age of its commit.
func (t *table) backdate(at time.Time, file tablegen.File, writeErr error) tablegen.File {
	if t.story.check(writeErr) {
		t.story.check(os.Chtimes(file.Path, at, at))
	}
	return file
}

func (t *table) values(rows []row, fields []iceberg.NestedField) []datafile.Column {
	columns := make([]datafile.Column, len(fields))
	for i, field := range fields {
		columns[i] = datafile.Column{Field: field, Values: t.columnByID[field.ID].values(rows, field.ID)}
	}
	return columns
}

type partitionRows struct {
	values []any
	rows   []row
}

// partition groups rows under the current spec, which may hold the day or the
// month of the time column, and the region.
func (t *table) partition(rows []row) []partitionRows {
	var transforms []iceberg.Transform
	for _, field := range t.Spec().Fields() {
		transforms = append(transforms, field.Transform)
	}
	// No two days share a day partition, so rows are first sorted into days and regions.
	type cell struct {
		day    int64
		region uint8
	}
	var parts []partitionRows
	partOf := map[cell]int{}
	for _, r := range rows {
		c := cell{r.micros / day.Microseconds(), r.region}
		i, known := partOf[c]
		if !known {
			values := partitionValues(transforms, r)
			if i = slices.IndexFunc(parts, func(p partitionRows) bool { return slices.Equal(p.values, values) }); i < 0 {
				i, parts = len(parts), append(parts, partitionRows{values: values})
			}
			partOf[c] = i
		}
		parts[i].rows = append(parts[i].rows, r)
	}
	return parts
}

func partitionValues(transforms []iceberg.Transform, r row) []any {
	values := make([]any, len(transforms))
	for i, transform := range transforms {
		source := iceberg.NewLiteral(iceberg.Timestamp(r.micros))
		if _, identity := transform.(iceberg.IdentityTransform); identity {
			source = iceberg.NewLiteral(regions()[r.region])
		}
		values[i] = transform.Apply(iceberg.Optional[iceberg.Literal]{Val: source, Valid: true}).Val.Any()
	}
	return values
}
