package datafile

import (
	"errors"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"lakehouse/common/tablegen"
)

const (
	// Longer strings get no bounds, which keeps manifests small.
	longestBound = 16
	// The only row group starts right after the magic number.
	rowGroupOffset = 4
)

func newMetrics() tablegen.Metrics {
	return tablegen.Metrics{
		ColumnSizes: map[int]int64{}, ValueCounts: map[int]int64{}, NullCounts: map[int]int64{},
		LowerBounds: map[int][]byte{}, UpperBounds: map[int][]byte{}, SplitOffsets: []int64{rowGroupOffset},
	}
}

func count(values any) int64 {
	if slice := reflect.ValueOf(values); slice.Kind() == reflect.Slice {
		return int64(slice.Len())
	}
	return 0
}

func measure(metrics tablegen.Metrics, column Column, size int64) error {
	id := column.Field.ID
	metrics.ColumnSizes[id], metrics.ValueCounts[id], metrics.NullCounts[id] = size, count(column.Values), 0
	lowest, highest := bounds(column)
	lower, lowerErr := lowest.MarshalBinary()
	upper, upperErr := highest.MarshalBinary()
	// Readers match a position delete to its data file by the path's bounds.
	if id == filePathID || max(len(lower), len(upper)) <= longestBound {
		metrics.LowerBounds[id], metrics.UpperBounds[id] = lower, upper
	}
	return errors.Join(lowerErr, upperErr)
}

func bounds(column Column) (lower, upper iceberg.Literal) {
	switch values := column.Values.(type) {
	case []int32:
		return iceberg.NewLiteral(slices.Min(values)), iceberg.NewLiteral(slices.Max(values))
	case []float64:
		return iceberg.NewLiteral(slices.Min(values)), iceberg.NewLiteral(slices.Max(values))
	case []string:
		return iceberg.NewLiteral(slices.Min(values)), iceberg.NewLiteral(slices.Max(values))
	default:
		longs, _ := values.([]int64)
		return longLiteral(column.Field.Type, slices.Min(longs)), longLiteral(column.Field.Type, slices.Max(longs))
	}
}

func longLiteral(kind iceberg.Type, value int64) iceberg.Literal {
	if decimal, ok := kind.(iceberg.DecimalType); ok {
		return iceberg.NewLiteral(iceberg.Decimal{Val: decimal128.FromI64(value), Scale: decimal.Scale()})
	}
	return iceberg.NewLiteral(value)
}
