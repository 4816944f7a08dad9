package metadata_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/metadata"
)

const oldV1 = `{
  "format-version": 1, "location": "s3://b/t/", "last-updated-ms": 1, "current-snapshot-id": 9007199254740993,
  "schema": {"type": "struct", "fields": [
    {"id": 1, "name": "id", "required": true, "type": "hologram(3)"},
    {"id": 2, "name": "tags", "required": false, "doc": "d", "type": {"type": "map", "key-id": 3, "key": "string", "value-id": 4,
      "value": {"type": "list", "element-id": 5, "element-required": true, "element": {"type": "struct", "fields": [{"id": 6, "name": "x", "type": "int"}]}}}}]},
  "partition-spec": [{"name": "b", "transform": "bucket[8]", "source-id": 1}, {"name": "x", "transform": "identity", "source-id": 6}],
  "properties": {"write.metadata.delete-after-commit.enabled": true, "n": 3, "none": null},
  "snapshots": [{"snapshot-id": 9007199254740993, "timestamp-ms": 1, "manifests": ["m"], "summary": {"operation": "APPEND", "added-records": 2}}]
}`

func TestParseReadsWhatStrictReadersRefuse(t *testing.T) {
	table, err := metadata.Parse([]byte(oldV1))
	require.NoError(t, err)
	require.Equal(t, "s3://b/t", table.Identity())
	require.Equal(t, map[string]metadata.Ref{"main": {SnapshotID: 9007199254740993, Type: "branch"}}, table.Refs)
	require.Equal(t, []any{"append", "2", metadata.NoSnapshot}, []any{table.Snapshots[0].Operation(), table.Snapshots[0].Summary["added-records"], table.Snapshots[0].Parent()})
	require.True(t, table.DeletesOldMetadata())
	require.Equal(t, []metadata.Column{
		{ID: 1, Path: "id", Type: "hologram(3)", Required: true},
		{ID: 2, Path: "tags", Type: "map", Doc: "d"},
		{ID: 3, Path: "tags.key", Depth: 1, Type: "string", Required: true},
		{ID: 4, Path: "tags.value", Depth: 1, Type: "list"},
		{ID: 5, Path: "tags.value.element", Depth: 2, Type: "struct", Required: true},
		{ID: 6, Path: "tags.value.element.x", Depth: 3, Type: "int"},
	}, table.Schemas[0].Columns())
	require.Equal(t, []string{"bucket(8, id)", "tags.value.element.x"}, table.DescribeSpec(table.Spec(0)))
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func TestHowAFileWasSavedMakesNoDifference(t *testing.T) {
	clean, err := metadata.Parse([]byte(oldV1))
	require.NoError(t, err)
	utf16 := []byte{0xff, 0xfe}
	for _, char := range []byte(oldV1) {
		utf16 = append(utf16, char, 0)
	}
	for _, saved := range []string{"\ufeff" + oldV1, strings.ReplaceAll(oldV1, "\n", "\r\n") + "\r\n", gzipped(oldV1), string(utf16)} {
		table, err := metadata.Parse([]byte(saved))
		require.NoError(t, err)
		require.Equal(t, clean.Schemas[0].Columns(), table.Schemas[0].Columns())
		require.Equal(t, clean.Snapshots, table.Snapshots)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		" ": "it is empty", oldV1[:100]: "cut short after 100 bytes", "PAR1": "not JSON", `{"a": 1,}`: "not JSON", "[]": "not a JSON object",
		"{}": "no format-version", `{"format-version": 2}`: "no location", gzipped(oldV1)[:50]: "gzip stream is broken",
		`{"format-version": 2, "snapshots": [{"snapshot-id": "x"}]}`: "snapshots.snapshot-id cannot be a JSON string",
	} {
		_, err := metadata.Parse([]byte(text))
		require.ErrorIs(t, err, metadata.ErrDamaged)
		require.ErrorContains(t, err, cause)
	}
}
