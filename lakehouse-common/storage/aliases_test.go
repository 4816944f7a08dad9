package storage_test

import (
	"testing"

	"lakehouse/common/storage"
)

func TestMovesApplyUnderEveryAlias(t *testing.T) {
	paths := storage.NewAliasedPathMap(
		map[string]string{"hdfs://nn1:8020/old": "s3a://lake/new", "/warehouse": "hdfs:///warehouse"},
		map[string]string{"hdfs://nn1/": "hdfs://lake/", "hdfs:///": "hdfs://lake/"},
	)
	for recorded, want := range map[string]string{
		"hdfs://nn1/old/f": "s3://lake/new/f", "hdfs://lake/old/f": "s3://lake/new/f", "hdfs:/old/f": "s3://lake/new/f",
		"hdfs://nn1:8020/older/f": "hdfs://lake/older/f", "/warehouse/f": "hdfs://lake/warehouse/f",
		"HDFS://other:8020//a/./b/": "hdfs://other/a/b/", "hdfs://other:9000/a/.hidden": "hdfs://other:9000/a/.hidden", "viewfs:/a": "viewfs:///a",
	} {
		if got := paths.Resolve(recorded); got != want {
			t.Errorf("Resolve(%q) = %q; want %q", recorded, got, want)
		}
	}
}
