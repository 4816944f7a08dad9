package catalog_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/sharedtables"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
	"lakehouse/common/storage/storagetest"
)

func TestLatestMetadataOfPublicTables(t *testing.T) {
	for _, table := range sharedtables.All(t) {
		want, folder := table.Metadata, table.TableDir
		for _, location := range []string{folder, folder + "/", filepath.Dir(want), want} {
			if got, err := catalog.LatestMetadata(t.Context(), local.New(), location); err != nil || got != want {
				t.Errorf("LatestMetadata(%s) = %s, %v; want %s", location, got, err, want)
			}
		}
	}
}

func TestLatestMetadataWhereNumbersAreNotEnough(t *testing.T) {
	// Files are given in the order of their modification times.
	type file struct {
		stem, uuid string
		updated    int
	}
	for name, test := range map[string]struct {
		files      []file
		hint, want string
	}{
		"all numbered 0":          {[]file{{"00000-b", "u", 1}, {"00000-c", "u", 3}, {"00000-a", "u", 2}}, "", "00000-c"},
		"a tie that a hint ends":  {[]file{{"00001-won", "u", 1}, {"00001-lost", "u", 2}}, "00001-won\n", "00001-won"},
		"a stale stem":            {[]file{{"00001-a", "u", 1}, {"00002-b", "u", 2}}, "00001-a", "00002-b"},
		"past five digits":        {[]file{{"99999-a", "u", 1}, {"100000-b", "u", 2}}, "", "100000-b"},
		"moved to a metastore":    {[]file{{"v7", "u", 1}, {"00000-a", "u", 2}}, "7", "00000-a"},
		"moved to Hadoop":         {[]file{{"00007-a", "u", 1}, {"v1", "u", 2}}, "1", "v1"},
		"dropped and made again":  {[]file{{"00007-a", "old", 1}, {"00000-b", "new", 2}, {"00001-c", "new", 3}}, "", "00001-c"},
		"copied in reverse order": {[]file{{"00001-b", "u", 1}, {"00000-a", "u", 2}}, "", "00001-b"},
		"no numbers":              {[]file{{"b", "u", 2}, {"a", "u", 1}}, "", "b"},
		"a staged commit":         {[]file{{"v1", "u", 1}, {"12345678-aaaa-bbbb-cccc-0123456789ab", "u", 2}}, "", "v1"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			catalogtest.Write(t, folder+"/metadata/version-hint.text", test.hint)
			for i, file := range test.files {
				path := folder + "/metadata/" + file.stem + ".metadata.json"
				catalogtest.Write(t, path, fmt.Sprintf(`{"table-uuid": %q, "last-updated-ms": %d}`, file.uuid, file.updated))
				if err := os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0)); err != nil {
					t.Fatal(err)
				}
			}
			if got, err := catalog.LatestMetadata(t.Context(), local.New(), folder); err != nil || filepath.Base(got) != test.want+".metadata.json" {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestLatestMetadataTellsNoTableFromAnOutage(t *testing.T) {
	folder, store := t.TempDir(), storagetest.NewRecorder(local.New())
	for _, location := range []string{folder, folder + "/missing", folder + "/v1.metadata.json"} {
		_, err := catalog.LatestMetadata(t.Context(), store, location)
		catalogtest.ExpectFailure(t, err, "no Iceberg table at "+location)
		if !errors.Is(err, storage.ErrNotFound) {
			t.Errorf("%v does not wrap ErrNotFound", err)
		}
	}
	outage := errors.New("outage")
	store.Fail(folder+"/metadata", outage)
	if _, err := catalog.LatestMetadata(t.Context(), store, folder); !errors.Is(err, outage) {
		t.Errorf("got %v; want the outage", err)
	}
}
