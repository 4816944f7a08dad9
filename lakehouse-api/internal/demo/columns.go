package demo

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
)

// row is all that is remembered of a row. Its other values follow from these,
// so a compaction writes the same values again without reading them back.
type row struct {
	key    int64
	micros int64
	// region indexes regions.
	region uint8
}

func regions() []string { return []string{"amer", "emea", "apac"} }

// column is a field and the way to make its values.
type column struct {
	name, doc string
	kind      iceberg.PrimitiveType
	values    func(rows []row, fieldID int) any
}

// derived makes a column from each row and a number that looks random but is fixed for the cell.
func derived[T any](name, doc string, kind iceberg.PrimitiveType, value func(r row, noise uint64) T) column {
	return column{name, doc, kind, func(rows []row, fieldID int) any {
		values := make([]T, len(rows))
		for i, r := range rows {
			values[i] = value(r, scramble(uint64(r.key)<<8+uint64(fieldID)^scramble(uint64(r.micros))))
		}
		return values
	}}
}

// scramble is the SplitMix64 finalizer.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func keyColumn(name string) column {
	return derived(name, "Identifies the row", iceberg.Int64Type{}, func(r row, _ uint64) int64 { return r.key })
}

func timeColumn(name string) column {
	return derived(name, "", iceberg.TimestampTzType{}, func(r row, _ uint64) int64 { return r.micros })
}

func regionColumn() column {
	names := regions()
	return derived("region", "Sales region", iceberg.StringType{}, func(r row, _ uint64) string { return names[r.region] })
}

func longColumn(name string, limit uint64) column {
	return derived(name, "", iceberg.Int64Type{}, func(_ row, noise uint64) int64 { return int64(1 + noise%limit) })
}

func intColumn(name string, limit uint64) column {
	return derived(name, "", iceberg.Int32Type{}, func(_ row, noise uint64) int32 { return int32(1 + noise%limit) })
}

func moneyColumn(name string) column {
	return derived(name, "In US dollars", iceberg.DecimalTypeOf(12, 2), func(_ row, noise uint64) int64 { return int64(99 + noise%49900) })
}

func doubleColumn(name string, limit float64) column {
	return derived(name, "", iceberg.Float64Type{}, func(_ row, noise uint64) float64 { return float64(noise>>11) / (1 << 53) * limit })
}

// choiceColumn picks one of the space-separated choices.
func choiceColumn(name, choices string) column {
	all := strings.Fields(choices)
	return derived(name, "", iceberg.StringType{}, func(_ row, noise uint64) string { return all[noise%uint64(len(all))] })
}

func numberedColumn(name, prefix string, limit uint64) column {
	return derived(name, "", iceberg.StringType{}, func(_ row, noise uint64) string { return prefix + strconv.FormatUint(noise%limit, 10) })
}

// tokenColumn holds hexadecimal digits, a multiple of 16. Such columns give a table its weight.
func tokenColumn(name string, digits int) column {
	return derived(name, "", iceberg.StringType{}, func(_ row, noise uint64) string {
		raw := make([]byte, 0, digits/2)
		for len(raw) < digits/2 {
			noise = scramble(noise + 1)
			raw = binary.BigEndian.AppendUint64(raw, noise)
		}
		return hex.EncodeToString(raw)
	})
}
