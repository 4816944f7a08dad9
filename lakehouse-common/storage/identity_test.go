package storage_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/storage"
)

func TestIdentity(t *testing.T) {
	for path, want := range map[string]string{
		"s3://b/k": "s3://b/k", "s3a://b/k": "s3://b/k", "S3N://b/K": "s3://b/K",
		"/x/y": "/x/y", "file:/x/y": "/x/y", "file:///x/y": "/x/y", "file://localhost/x/y": "/x/y", "file://data/x": "data/x",
		"file:/t/ts=10%3A00//f": "/t/ts=10%3A00//f", "hdfs://a/x": "hdfs://a/x", "/t/ts=10:/f": "/t/ts=10:/f",
		"gs://b/k": "gs://b/k", "GCS://b/K": "gs://b/K",
		"oss://b/k": "oss://b/k", "OSS://b.oss-cn-hangzhou.aliyuncs.com/k": "oss://b/k",
		"oss://b.cn-hangzhou.oss-dls.aliyuncs.com/k":   "oss://b.cn-hangzhou.oss-dls.aliyuncs.com/k",
		"abfss://c@a.dfs.core.windows.net/K.blob.x":    "abfss://c@a.dfs.core.windows.net/K.blob.x",
		"abfs://c@a.dfs.core.windows.net":              "abfss://c@a.dfs.core.windows.net",
		"wasb://c@A.blob.core.windows.net/K":           "abfss://c@a.dfs.core.windows.net/K",
		"wasbs://c@other.blob.core.chinacloudapi.cn/k": "abfss://c@other.dfs.core.chinacloudapi.cn/k",
		"abfs://c/k@x.blob.y":                          "abfss://c/k@x.blob.y",
	} {
		require.Equal(t, want, storage.Identity(path), path)
	}
}

func TestHolds(t *testing.T) {
	require.True(t, storage.Holds("/ns/t", "/ns/t/data/f"))
	require.True(t, storage.Holds("/ns/t/", "/ns/t/f"))
	require.False(t, storage.Holds("/ns/t", "/ns/t_2/f"))
	require.False(t, storage.Holds("", "/f"))
}

func TestPathMap(t *testing.T) {
	paths := storage.NewPathMap(map[string]string{
		"s3a://old/wh": "/new", "s3://old/wh/db/special/": "file:///elsewhere/", "/tmp/lake": "/tmp/lake/copy",
	})
	for recorded, want := range map[string]string{
		"s3://old/wh/db/t/f":        "/new/db/t/f",
		"s3n://old/wh":              "/new",
		"s3://old/wh/db/special/f":  "/elsewhere/f",
		"s3://old/wh2/f":            "s3://old/wh2/f",
		"file:///tmp/lake/f":        "/tmp/lake/copy/f",
		"/tmp/lake/copy/metadata/v": "/tmp/lake/copy/metadata/v",
	} {
		require.Equal(t, want, paths.Resolve(recorded), recorded)
		require.Equal(t, want, storage.NewPathMap(paths.Prefixes()).Resolve(recorded), recorded)
	}
}
