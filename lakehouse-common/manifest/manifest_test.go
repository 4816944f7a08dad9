package manifest_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"lakehouse/common/manifest"
	"lakehouse/common/metadata"
)

// entrySchema has no field ids, an unusual order, and a field of every kind to step over.
const entrySchema = `{"type": "record", "name": "a.entry", "fields": [
  {"name": "data_file", "type": {"type": "record", "name": "file", "fields": [
    {"name": "counts", "type": {"type": "array", "items": {"type": "record", "name": "pair", "fields": [{"name": "k", "type": "int"}, {"name": "v", "type": "long"}]}}},
    {"name": "again", "type": ["null", {"type": "array", "items": "a.pair"}]},
    {"name": "labels", "type": {"type": "map", "values": "double"}},
    {"name": "file_size_in_bytes", "type": "long"},
    {"name": "partition", "type": {"type": "record", "name": "p", "fields": [
      {"name": "price", "type": ["null", {"type": "bytes", "logicalType": "decimal", "scale": 2}]}, {"name": "s", "type": ["string", "null"]}]}},
    {"name": "file_path", "type": "string"}]}},
  {"name": "status", "type": {"type": "enum", "name": "s", "symbols": ["e", "a", "d"]}}]}`

func avro(values ...any) (data []byte) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			data = binary.AppendVarint(data, int64(value))
		case string:
			data = append(binary.AppendVarint(data, int64(len(value))), value...)
		case []byte:
			data = append(data, value...)
		}
	}
	return data
}

func entry(path string, size int, partition []byte) []byte {
	var counts []byte
	for column := range 20 {
		counts = append(counts, avro(column, 1<<(3*column))...)
	}
	sizedBlock := avro(-1, string(avro(1, 2)), 0)
	return avro(20, counts, 0, 1, sizedBlock, 1, "key", make([]byte, 8), 0, size, partition, path, 1)
}

func container(schema, codec string, blocks ...[]byte) []byte {
	marker := []byte("0123456789abcdef")
	file := avro([]byte("Obj\x01"), 2, "avro.schema", schema, "avro.codec", codec, 0, marker)
	for _, block := range blocks {
		switch codec {
		case "deflate":
			var packed bytes.Buffer
			writer, _ := flate.NewWriter(&packed, flate.BestSpeed)
			_, _ = writer.Write(block)
			_ = writer.Close()
			block = packed.Bytes()
		case "snappy":
			block = binary.BigEndian.AppendUint32(snappy.Encode(nil, block), crc32.ChecksumIEEE(block))
		case "zstandard":
			writer, _ := zstd.NewWriter(nil)
			block = writer.EncodeAll(block, nil)
		}
		file = append(file, avro(1, string(block), marker)...)
	}
	return file
}

func twoEntries(codec string) []byte {
	return container(entrySchema, codec, entry("/t/a%3A.parquet", 5<<40, avro(1, "\xfe\x0c", 0, "null")), entry("/t/b", 7, avro(1, "\xfe\x0c", 1)))
}

func read(data []byte, listed manifest.Listed) (*manifest.Manifest, error) {
	return new(manifest.Reader).Read(data, listed, &metadata.Table{})
}

func TestEveryCodecAndAnyFieldOrder(t *testing.T) {
	for _, codec := range []string{"null", "deflate", "snappy", "zstandard"} {
		got, err := read(twoEntries(codec), manifest.Listed{AddedBy: 42, Entries: 2})
		require.NoError(t, err, codec)
		require.Equal(t, []manifest.Entry{
			{Status: manifest.Added, SnapshotID: 42, Path: "/t/a%3A.parquet", Size: 5 << 40},
			{Status: manifest.Added, SnapshotID: 42, Path: "/t/b", Size: 7, Partition: 1},
		}, got.Entries)
		require.Equal(t, "price=-5.00/s=null", got.Partitions[0].Name)
		require.NotEqual(t, got.Partitions[0].Key, got.Partitions[1].Key, "the text null is not a null")
	}
}

func TestAManifestCutAnywhereIsDamaged(t *testing.T) {
	whole := twoEntries("deflate")
	for length := range whole {
		for _, listed := range []manifest.Listed{{Entries: 2, Length: manifest.Unknown}, {Entries: manifest.Unknown, Length: int64(len(whole))}} {
			_, err := read(whole[:length], listed)
			require.ErrorIs(t, err, manifest.ErrDamaged, "cut to %d bytes", length)
		}
	}
	_, err := read(whole, manifest.Listed{Entries: 2, Length: int64(len(whole)) + 50})
	require.NoError(t, err, "a stale length with the right counts")
}

func TestDamageIsNamed(t *testing.T) {
	var doubling []string
	for level := range 40 {
		inner := `"null"`
		if level > 0 {
			inner = fmt.Sprintf(`"r%d"`, level-1)
		}
		doubling = append(doubling, fmt.Sprintf(`{"name":"f","type":{"type":"record","name":"r%d","fields":[{"name":"a","type":%s},{"name":"b","type":%[2]s}]}}`, level, inner))
	}
	good := entry("/t/a", 1, avro(0, 1))
	for cause, data := range map[string][]byte{
		"not an Avro file":          []byte("PAR1 and so on"),
		`codec "xz"`:                container(entrySchema, "xz", good),
		"do not match their schema": container(entrySchema, "null", slices.Concat(good, good)),
		"entry 1 has no size":       container(entrySchema, "null", entry("/t/a", -3, avro(0, 1))),
		"which no file has":         container(entrySchema, "null", entry("/t/a", 1<<62, avro(0, 1))),
		"no status field":           container(`{"type": "record", "fields": []}`, "null"),
		`unknown type "self"`:       container(`{"type": "record", "name": "self", "fields": [{"name": "x", "type": "self"}]}`, "null"),
		"too many fields":           container(`{"type": "record", "fields": [`+strings.Join(doubling, ",")+`]}`, "null"),
	} {
		_, err := read(data, manifest.Listed{})
		require.ErrorIs(t, err, manifest.ErrDamaged)
		require.ErrorContains(t, err, cause)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(twoEntries("null"))
	f.Add(twoEntries("deflate"))
	f.Add(container(`{"type": "record", "fields": [{"name": "manifest_path", "type": "string"}, {"name": "n", "field-id": 504, "type": ["null", "int"]}]}`, "null", avro("m", 1, 3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := new(manifest.Reader).ReadList(data); err != nil {
			require.ErrorIs(t, err, manifest.ErrDamaged)
		}
		got, err := read(data, manifest.Embedded("m"))
		if err != nil {
			require.ErrorIs(t, err, manifest.ErrDamaged)
			return
		}
		for _, entry := range got.Entries {
			require.Less(t, entry.Partition, len(got.Partitions))
			require.LessOrEqual(t, entry.Content, manifest.DeletionVector)
		}
	})
}
