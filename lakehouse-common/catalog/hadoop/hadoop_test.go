package hadoop_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
	"lakehouse/common/storage/storagetest"
)

const (
	hintFile = "db/t/metadata/version-hint.text"
	someUUID = "12345678-aaaa-bbbb-cccc-0123456789ab"
)

// warehouseOf opens a warehouse that holds these files, and folders if they end in a slash.
func warehouseOf(t *testing.T, files ...string) (root string, opened catalog.Catalog, store *storagetest.Recorder) {
	t.Helper()
	root, store = t.TempDir(), storagetest.NewRecorder(local.New())
	for _, file := range files {
		catalogtest.Write(t, root+"/"+file, "{}")
	}
	opened, err := hadoop.Open(t.Context(), "lake", map[string]string{"warehouse": "file:" + root + "/"}, store)
	if err != nil {
		t.Fatal(err)
	}
	return root, opened, store
}

func TestConformance(t *testing.T) {
	catalogtest.Run(t, func(t *testing.T) catalogtest.Fixture {
		return catalogtest.FolderFixture(t, func(root string) (catalog.Catalog, error) {
			return hadoop.Open(t.Context(), "lake", map[string]string{"warehouse": root}, local.New())
		}, func(folder string, version int) string {
			name := fmt.Sprintf("v%d.metadata.json", version)
			catalogtest.Write(t, folder+"/"+name, "{}")
			catalogtest.Write(t, folder+"/version-hint.text", fmt.Sprint(version))
			return name
		})
	})
}

func TestCurrentVersion(t *testing.T) {
	three := []string{"v1.metadata.json", "v2.metadata.json", "v3.metadata.json"}
	for name, test := range map[string]struct {
		files      []string
		hint, want string
	}{
		"stale hint":            {three, "2", "v3.metadata.json"},
		"very stale hint":       {three, "1\r\n", "v3.metadata.json"},
		"empty hint":            {three, "", "v3.metadata.json"},
		"stem in the hint":      {three, "v2", "v3.metadata.json"},
		"rubbish in the hint":   {three, "\x00../..", "v3.metadata.json"},
		"gzip":                  {[]string{"v1.metadata.json", "v2.gz.metadata.json"}, "1", "v2.gz.metadata.json"},
		"old gzip":              {[]string{"v1.metadata.json", "v2.metadata.json.gz"}, "1", "v2.metadata.json.gz"},
		"gap after the known":   {[]string{"v1.metadata.json", "v8.metadata.json", "v9.metadata.json"}, "9", "v9.metadata.json"},
		"known is deleted":      {[]string{"v8.metadata.json", "v9.metadata.json"}, "2", "v9.metadata.json"},
		"commit in flight":      {[]string{"v1.metadata.json", someUUID + ".metadata.json", ".v2.metadata.json.crc"}, "1", "v1.metadata.json"},
		"another catalog's too": {[]string{"v1.metadata.json", "00007-" + someUUID + ".metadata.json"}, "", "v1.metadata.json"},
		"only another's":        {[]string{"00000-a.metadata.json", "00001-b.metadata.json"}, "00001-b", "00001-b.metadata.json"},
	} {
		t.Run(name, func(t *testing.T) {
			root, opened, _ := warehouseOf(t)
			folder := root + "/db/t/metadata/"
			for _, file := range test.files {
				catalogtest.Write(t, folder+file, "{}")
			}
			catalogtest.Write(t, root+"/"+hintFile, test.hint)
			for _, known := range []string{"", folder + "v1.metadata.json"} {
				pointer, err := opened.Current(t.Context(), catalogtest.Name("db.t"), catalog.Pointer{Location: known})
				if err != nil || pointer.Location != folder+test.want {
					t.Errorf("knowing %q: got %q, %v; want %s", filepath.Base(known), pointer.Location, err, test.want)
				}
			}
		})
	}
}

func TestLostLatestVersionIsNotARollback(t *testing.T) {
	root, opened, _ := warehouseOf(t, "db/t/metadata/v1.metadata.json")
	catalogtest.Write(t, root+"/"+hintFile, "2")
	_, err := opened.Current(t.Context(), catalogtest.Name("db.t"), catalog.Pointer{Location: root + "/db/t/metadata/v1.metadata.json"})
	catalogtest.ExpectFailure(t, err, "names version 2, but the last metadata file is v1.metadata.json")
}

func TestUnchangedTableIsNotListedAndARecreatedOneIsNoticed(t *testing.T) {
	root, opened, store := warehouseOf(t, "db/t/metadata/v1.metadata.json", "db/t/data/day=1/rows.parquet")
	catalogtest.Write(t, root+"/"+hintFile, "1")
	name := catalogtest.Name("db.t")
	known, err := opened.Current(t.Context(), name, catalog.Pointer{})
	if err != nil {
		t.Fatal(err)
	}
	store.Reset()
	catalogtest.ExpectTables(t, opened, "db.t")
	catalogtest.Write(t, known.Location, `{"table-uuid": "another"}`)
	if now, err := opened.Current(t.Context(), name, known); err != nil || now.Location != known.Location || now.ETag == known.ETag {
		t.Errorf("got %+v, %v; want the same location with another ETag than %q", now, err, known.ETag)
	}
	if slices.ContainsFunc(store.Lists(), func(folder string) bool { return strings.Contains(folder, "/db/t") }) {
		t.Errorf("listed the table's own folders: %v", store.Lists())
	}
}

func TestWhatIsNotATable(t *testing.T) {
	_, opened, store := warehouseOf(t,
		"db/t/metadata/v1.metadata.json", "db/t/data/inner/metadata/v1.metadata.json", "top/metadata/v1.metadata.json",
		".Trash/db/t/metadata/v1.metadata.json", "db/hive/day=1/hour=1/rows.parquet", "db/notes.txt", "db/metadata/", "empty/")
	catalogtest.ExpectTables(t, opened, "db.t", "top")
	if slices.ContainsFunc(store.Lists(), func(folder string) bool {
		return strings.Contains(folder, "/t/data") || strings.Contains(folder, "hour=")
	}) {
		t.Errorf("walked into data: %v", store.Lists())
	}
}

func TestTableThatLostItsMetadataFailsAndDoesNotVanish(t *testing.T) {
	for name, left := range map[string][]string{
		"the hint":            {hintFile},
		"manifests":           {"db/t/metadata/snap-1.avro"},
		"a staged commit":     {"db/t/metadata/" + someUUID + ".metadata.json"},
		"an empty folder":     {"db/t/metadata/"},
		"empty folders":       {"db/t/metadata/", "db/t/data/"},
		"data, as on S3":      {"db/t/data/rows.parquet"},
		"partitions":          {"db/t/metadata/", "db/t/data/day=1/rows.parquet"},
		"hashed data folders": {"db/t/data/0110/1010/rows.parquet"},
	} {
		t.Run(name, func(t *testing.T) {
			_, opened, _ := warehouseOf(t, left...)
			catalogtest.ExpectTables(t, opened, "db.t")
			_, err := opened.Current(t.Context(), catalogtest.Name("db.t"), catalog.Pointer{})
			catalogtest.ExpectFailure(t, err, "restore the table's metadata files")
		})
	}
}

// bucketOnDisk is an object store that keeps empty folders, as SeaweedFS does for a while.
type bucketOnDisk struct {
	storage.Store
	root string
}

func (b bucketOnDisk) Stat(ctx context.Context, path string) (storage.Object, error) {
	return b.Store.Stat(ctx, strings.Replace(path, "s3://lake", b.root, 1))
}

func (b bucketOnDisk) List(ctx context.Context, folder string) ([]storage.Object, error) {
	return b.Store.List(ctx, strings.Replace(folder, "s3://lake", b.root, 1))
}

func TestEmptyFoldersOnAnObjectStoreAreADroppedTable(t *testing.T) {
	root, _, store := warehouseOf(t, "db/dropped/metadata/", "db/dropped/data/day=1/", "db/damaged/data/day=1/", "db/damaged/data/day=2/rows.parquet")
	opened, err := hadoop.Open(t.Context(), "lake", map[string]string{"warehouse": "s3://lake"}, bucketOnDisk{store, root})
	if err != nil {
		t.Fatal(err)
	}
	catalogtest.ExpectTables(t, opened, "db.damaged")
}

func TestUnreadableNamespaceGivesAnErrorAndTheOtherTables(t *testing.T) {
	root, opened, store := warehouseOf(t, "a/t/metadata/v1.metadata.json", "b/t/metadata/v1.metadata.json")
	denied := errors.New("denied")
	store.Fail(root+"/a", denied)
	listing, err := opened.List(t.Context())
	if entries := listing.Tables; !errors.Is(err, denied) || len(entries) != 1 || entries[0].Name.String() != "b.t" {
		t.Errorf("got %v, %v; want b.t and the error", entries, err)
	}
	catalogtest.ExpectTablesExcluding(t, opened, []string{"a"}, "b.t")
}

func TestAStoreThatGoesDownEndsTheSearch(t *testing.T) {
	var files []string
	for i := range 100 {
		files = append(files, fmt.Sprintf("db/t%d/metadata/version-hint.text", i))
	}
	root, opened, store := warehouseOf(t, files...)
	down := fault.New(fault.Unreachable, "", "no answer")
	store.Fail(root+"/"+files[0], down)
	if listing, err := opened.List(t.Context()); !errors.Is(err, down) || len(listing.Tables) != 99 {
		t.Errorf("with one folder failing, got %d tables and %v", len(listing.Tables), err)
	}
	store.Reset()
	for _, file := range files {
		store.Fail(root+"/"+file, down)
	}
	if _, err := opened.List(t.Context()); !errors.Is(err, down) || len(store.Stats()) > 20 {
		t.Errorf("got %v after %d requests; want the outage, and few requests", err, len(store.Stats()))
	}
}

func TestWrongWarehouse(t *testing.T) {
	_, err := hadoop.Open(t.Context(), "lake", nil, local.New())
	catalogtest.ExpectFailure(t, err, "needs the property warehouse")

	root, opened, _ := warehouseOf(t, "metadata/v1.metadata.json", "data/rows.parquet")
	_, err = opened.List(t.Context())
	catalogtest.ExpectFailure(t, err, "is itself a table")

	catalogtest.Remove(t, root)
	_, err = opened.List(t.Context())
	catalogtest.ExpectFailure(t, err, "is missing")
	if contact, err := opened.Probe(t.Context()); contact.Server == "" || err == nil {
		t.Errorf("Probe = %+v, %v; want a store that answered, and an error", contact, err)
	}
}
