// Package datafile writes the Parquet files of generated tables: flat columns
// without nulls, with field ids and with the statistics that manifests carry.
// They are not compressed, which makes them quick to write and their size easy to foresee.
package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"

	"lakehouse/common/tablegen"
)

// The field ids that the spec reserves for position deletes.
const (
	filePathID = 2147483546
	positionID = 2147483545
)

// Column is a field and its values: []int32 for int and date, []int64 for long,
// timestamptz and unscaled decimals of 10 to 18 digits, []float64, or []string.
type Column struct {
	Field  iceberg.NestedField
	Values any
}

// Write writes a data file, and describes it but for its partition.
func Write(path string, columns ...Column) (tablegen.File, error) {
	encoded, metrics, records, err := encode(columns)
	if err != nil {
		return tablegen.File{}, fmt.Errorf("write %s: %w", path, err)
	}
	local := tablegen.LocalPath(path)
	if err := os.MkdirAll(filepath.Dir(local), 0o750); err != nil {
		return tablegen.File{}, err
	}
	return tablegen.File{
		Path: path, Size: int64(len(encoded)), Records: records,
		Metrics: func() tablegen.Metrics { return metrics },
	}, os.WriteFile(local, encoded, 0o600)
}

// WriteEqualityDeletes writes a file that deletes the older rows with these values.
func WriteEqualityDeletes(path string, keys ...Column) (tablegen.File, error) {
	written, err := Write(path, keys...)
	written.Content = tablegen.EqualityDeletes
	for _, key := range keys {
		written.EqualityIDs = append(written.EqualityIDs, key.Field.ID)
	}
	return written, err
}

// WritePositionDeletes writes a file that deletes rows of one data file.
func WritePositionDeletes(path string, target tablegen.File, positions []int64) (tablegen.File, error) {
	written, err := Write(path,
		Column{
			iceberg.NestedField{ID: filePathID, Name: "file_path", Type: iceberg.StringType{}, Required: true},
			slices.Repeat([]string{target.Path}, len(positions)),
		},
		Column{
			iceberg.NestedField{ID: positionID, Name: "pos", Type: iceberg.Int64Type{}, Required: true},
			slices.Sorted(slices.Values(positions)),
		},
	)
	written.Content, written.Spec, written.Partition = tablegen.PositionDeletes, target.Spec, target.Partition
	return written, err
}

func encode(columns []Column) (encoded []byte, metrics tablegen.Metrics, records int64, err error) {
	if len(columns) == 0 {
		return nil, metrics, 0, errors.New("there are no columns")
	}
	records = count(columns[0].Values)
	nodes := make(schema.FieldList, len(columns))
	for i, column := range columns {
		if nodes[i], err = node(column); err != nil {
			return nil, metrics, 0, err
		}
		if n := count(column.Values); n != records || n == 0 {
			return nil, metrics, 0, fmt.Errorf("column %s has %d values; all need the same number, and at least one", column.Field.Name, n)
		}
	}
	root, err := schema.NewGroupNode("table", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, metrics, 0, err
	}
	var buffer bytes.Buffer
	out, err := file.NewParquetWriterWithError(&buffer, root, file.WithWriterProps(parquet.NewWriterProperties(
		parquet.WithDictionaryDefault(false), parquet.WithStats(false),
	)))
	if err != nil {
		return nil, metrics, 0, err
	}
	group, err := out.AppendRowGroupChecked()
	if err != nil {
		return nil, metrics, 0, err
	}
	metrics = newMetrics()
	present := slices.Repeat([]int16{1}, int(records))
	for _, column := range columns {
		before := buffer.Len()
		if err := writeColumn(group, column.Values, present); err != nil {
			return nil, metrics, 0, err
		}
		if err := measure(metrics, column, int64(buffer.Len()-before)); err != nil {
			return nil, metrics, 0, err
		}
	}
	if err := errors.Join(group.Close(), out.Close()); err != nil {
		return nil, metrics, 0, err
	}
	return buffer.Bytes(), metrics, records, nil
}

func node(column Column) (schema.Node, error) {
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical := parquet.Types.Undefined
	switch kind := column.Field.Type.(type) {
	case iceberg.Int32Type:
		physical = parquet.Types.Int32
	case iceberg.DateType:
		physical, logical = parquet.Types.Int32, schema.DateLogicalType{}
	case iceberg.Int64Type:
		physical = parquet.Types.Int64
	case iceberg.TimestampTzType:
		physical, logical = parquet.Types.Int64, schema.NewTimestampLogicalType(true, schema.TimeUnitMicros)
	case iceberg.DecimalType:
		if kind.Precision() >= 10 && kind.Precision() <= 18 {
			physical, logical = parquet.Types.Int64, schema.NewDecimalLogicalType(int32(kind.Precision()), int32(kind.Scale()))
		}
	case iceberg.Float64Type:
		physical = parquet.Types.Double
	case iceberg.StringType:
		physical, logical = parquet.Types.ByteArray, schema.StringLogicalType{}
	}
	if physical == parquet.Types.Undefined || physical != physicalType(column.Values) {
		return nil, fmt.Errorf("column %s of type %s cannot be written from %T", column.Field.Name, column.Field.Type, column.Values)
	}
	repetition := parquet.Repetitions.Optional
	if column.Field.Required {
		repetition = parquet.Repetitions.Required
	}
	return schema.NewPrimitiveNodeLogical(column.Field.Name, repetition, logical, physical, -1, int32(column.Field.ID))
}

func physicalType(values any) parquet.Type {
	switch values.(type) {
	case []int32:
		return parquet.Types.Int32
	case []int64:
		return parquet.Types.Int64
	case []float64:
		return parquet.Types.Double
	case []string:
		return parquet.Types.ByteArray
	default:
		return parquet.Types.Undefined
	}
}

func writeColumn(group file.SerialRowGroupWriter, values any, present []int16) error {
	chunk, err := group.NextColumn()
	if err != nil {
		return err
	}
	// node has checked that the values fit the column.
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkWriter:
		_, err = chunk.WriteBatch(values.([]int32), present, nil)
	case *file.Int64ColumnChunkWriter:
		_, err = chunk.WriteBatch(values.([]int64), present, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = chunk.WriteBatch(values.([]float64), present, nil)
	case *file.ByteArrayColumnChunkWriter:
		arrays := make([]parquet.ByteArray, len(present))
		for i, text := range values.([]string) {
			arrays[i] = parquet.ByteArray(text)
		}
		_, err = chunk.WriteBatch(arrays, present, nil)
	}
	return errors.Join(err, chunk.Close())
}
