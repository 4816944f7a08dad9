package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/apache/iceberg-go"

	"lakehouse/common/tablegen"
)

// column is a field, and how the statistics of a file look for it.
type column struct {
	name string
	kind iceberg.Type
	// share is its part of a file's bytes, in hundredths.
	share    int64
	hasNulls bool
	bounds   func(random *rand.Rand, day int32) (lower, upper []byte)
}

func columns() [20]column {
	types := iceberg.PrimitiveTypes
	return [20]column{
		{"event_id", types.String, 14, false, hexBounds},
		{"event_time", types.TimestampTz, 5, false, timeBounds},
		{"received_at", types.TimestampTz, 5, false, timeBounds},
		{"user_id", types.Int64, 5, true, longBounds},
		{"session_id", types.String, 12, false, hexBounds},
		{"event_type", types.String, 1, false, fixedBounds("add_to_cart", "view")},
		{"country", types.String, 1, true, fixedBounds("AD", "ZW")},
		{"city", types.String, 3, true, fixedBounds("Aachen", "Zwolle")},
		{"device", types.String, 1, false, fixedBounds("android", "web")},
		{"page_path", types.String, 12, false, prefixBounds("/account/", "/search?q=")},
		{"referrer", types.String, 9, true, prefixBounds("android-app:", "https://")},
		{"product_id", types.Int64, 4, true, longBounds},
		{"order_id", types.Int64, 3, true, longBounds},
		{"quantity", types.Int32, 1, true, intBounds},
		{"duration_ms", types.Int32, 3, false, intBounds},
		{"price", types.Float64, 4, true, doubleBounds},
		{"latitude", types.Float64, 6, true, doubleBounds},
		{"longitude", types.Float64, 6, true, doubleBounds},
		{"is_bot", types.Bool, 1, false, fixedBounds("\x00", "\x01")},
		{"campaign", types.String, 4, true, prefixBounds("autumn-", "winter-")},
	}
}

func schema() *iceberg.Schema {
	var fields []iceberg.NestedField
	for i, c := range columns() {
		fields = append(fields, iceberg.NestedField{ID: i + 1, Name: c.name, Type: c.kind})
	}
	return iceberg.NewSchema(0, fields...)
}

// metrics makes up what Java collects by default: sizes, counts, and bounds cut to 16 characters.
func metrics(seed uint64, day int32, size, records int64) tablegen.Metrics {
	random, all := rand.New(rand.NewPCG(seed, 0)), columns()
	m := tablegen.Metrics{
		ColumnSizes:  make(map[int]int64, len(all)),
		ValueCounts:  make(map[int]int64, len(all)),
		NullCounts:   make(map[int]int64, len(all)),
		NaNCounts:    map[int]int64{},
		LowerBounds:  make(map[int][]byte, len(all)),
		UpperBounds:  make(map[int][]byte, len(all)),
		SplitOffsets: []int64{4},
	}
	if size > 128<<20 {
		m.SplitOffsets = append(m.SplitOffsets, 127<<20+random.Int64N(1<<20))
	}
	for i, c := range all {
		id, bytes := i+1, size*c.share/100
		m.ColumnSizes[id] = bytes - random.Int64N(bytes/10)
		m.ValueCounts[id] = records
		m.NullCounts[id] = 0
		if c.hasNulls {
			m.NullCounts[id] = random.Int64N(records / 4)
		}
		if _, floating := c.kind.(iceberg.Float64Type); floating {
			m.NaNCounts[id] = 0
		}
		m.LowerBounds[id], m.UpperBounds[id] = c.bounds(random, day)
	}
	return m
}

func little(value int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(value)) }

func timeBounds(random *rand.Rand, day int32) (lower, upper []byte) {
	const halfDay = 43200e6
	start := int64(day)*2*halfDay + random.Int64N(halfDay)
	return little(start), little(start + random.Int64N(halfDay))
}

func longBounds(random *rand.Rand, _ int32) (lower, upper []byte) {
	start := random.Int64N(1e6)
	return little(start), little(start + random.Int64N(1e10))
}

func intBounds(random *rand.Rand, _ int32) (lower, upper []byte) {
	return little(random.Int64N(3))[:4], little(3 + random.Int64N(60000))[:4]
}

func doubleBounds(random *rand.Rand, _ int32) (lower, upper []byte) {
	encode := func(value float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)) }
	return encode(random.Float64() * 10), encode(10 + random.Float64()*80)
}

func hexBounds(random *rand.Rand, _ int32) (lower, upper []byte) {
	return fmt.Appendf(nil, "0000%012x", random.Int64N(1<<48)), fmt.Appendf(nil, "ffff%012x", random.Int64N(1<<48))
}

func fixedBounds(lower, upper string) func(*rand.Rand, int32) ([]byte, []byte) {
	return func(*rand.Rand, int32) ([]byte, []byte) { return []byte(lower), []byte(upper) }
}

func prefixBounds(lower, upper string) func(*rand.Rand, int32) ([]byte, []byte) {
	return func(random *rand.Rand, _ int32) ([]byte, []byte) {
		return fmt.Appendf(nil, "%s%04d", lower, random.IntN(1e4)), fmt.Appendf(nil, "%s%04d", upper, random.IntN(1e4))
	}
}
