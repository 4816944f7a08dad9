package storage_test

import (
	"errors"
	"strings"
	"testing"

	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
)

func TestScheme(t *testing.T) {
	for path, want := range map[string]string{
		"/lake/t": "file", "lake/t": "file", "file:/lake": "file", "file://lake/t": "file", "C:/lake": "file", "ts=10:00/x": "file",
		"s3://b/k": "s3", "s3a://b/k": "s3", "S3N://b/k": "s3", "hdfs:/t": "hdfs", "abfss://c@a/t": "abfss",
	} {
		if got := storage.Scheme(path); got != want {
			t.Errorf("Scheme(%q) = %q; want %q", path, got, want)
		}
	}
}

func TestUnsupportedSchemeIsNotAMissingFile(t *testing.T) {
	store, path := storage.ByScheme{"file": local.New()}, "gs://lake/t"
	_, openErr := store.Open(t.Context(), path)
	_, statErr := store.Stat(t.Context(), path)
	_, listErr := store.List(t.Context(), path)
	for _, err := range []error{openErr, statErr, listErr} {
		if !errors.Is(err, storage.ErrUnsupported) || errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), `"gs" (supported: file)`) {
			t.Errorf("got %v; want ErrUnsupported, with the supported schemes", err)
		}
	}
}
