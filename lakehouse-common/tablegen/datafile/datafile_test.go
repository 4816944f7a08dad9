package datafile_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"lakehouse/common/tablegen"
	"lakehouse/common/tablegen/datafile"
)

func column(id int, name string, kind iceberg.Type, values any) datafile.Column {
	return datafile.Column{Field: iceberg.NestedField{ID: id, Name: name, Type: kind}, Values: values}
}

func TestFileMatchesItsDescription(t *testing.T) {
	path := filepath.Join(t.TempDir(), "day=1", "a.parquet")
	written, err := datafile.Write(path,
		column(7, "id", iceberg.Int64Type{}, []int64{5, 2, 9}),
		column(3, "price", iceberg.DecimalTypeOf(12, 2), []int64{256, 1, 30}),
		column(9, "note", iceberg.StringType{}, []string{"a", "b", "too long to be given as a bound"}),
	)
	require.NoError(t, err)

	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, info.Size(), written.Size)
	reader, err := file.OpenParquetFile(path, false)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, reader.Close()) })
	require.EqualValues(t, 3, reader.NumRows())
	require.EqualValues(t, 3, written.Records)
	for i, id := range []int32{7, 3, 9} {
		require.Equal(t, id, reader.MetaData().Schema.Column(i).SchemaNode().FieldID())
	}
	metrics := written.Metrics()
	require.Equal(t, map[int][]byte{7: binary.LittleEndian.AppendUint64(nil, 2), 3: {1}}, metrics.LowerBounds)
	require.Equal(t, map[int][]byte{7: binary.LittleEndian.AppendUint64(nil, 9), 3: {1, 0}}, metrics.UpperBounds)
}

func TestPositionDeletesNameTheirFileInFull(t *testing.T) {
	target := tablegen.File{Path: "/warehouse/db/orders/data/region=eu/a.parquet", Partition: []any{"eu"}}
	written, err := datafile.WritePositionDeletes(filepath.Join(t.TempDir(), "d.parquet"), target, []int64{4, 1})
	require.NoError(t, err)
	require.Equal(t, tablegen.PositionDeletes, written.Content)
	require.Equal(t, target.Partition, written.Partition)
	require.Equal(t, target.Path, string(written.Metrics().UpperBounds[2147483546]))
}

func TestColumnsThatDoNotFitAreRefused(t *testing.T) {
	id := column(1, "id", iceberg.Int64Type{}, []int64{1, 2})
	for message, columns := range map[string][]datafile.Column{
		"no columns":                      nil,
		"cannot be written from []string": {column(1, "id", iceberg.Int64Type{}, []string{"1"})},
		"has 1 values":                    {id, column(2, "name", iceberg.StringType{}, []string{"a"})},
		"has 0 values":                    {column(1, "id", iceberg.Int64Type{}, []int64{})},
	} {
		path := filepath.Join(t.TempDir(), "a.parquet")
		_, err := datafile.Write(path, columns...)
		require.ErrorContains(t, err, message)
		require.NoFileExists(t, path)
	}
}
