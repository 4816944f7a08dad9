package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/tables"
	"lakehouse/common/storage/local"
)

func open(t *testing.T, locations, warehouse string) catalog.Catalog {
	t.Helper()
	opened, err := tables.Open(t.Context(), "lake", map[string]string{"locations": locations, "warehouse": warehouse}, local.New())
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func TestConformance(t *testing.T) {
	catalogtest.Run(t, func(t *testing.T) catalogtest.Fixture {
		return catalogtest.FolderFixture(t, func(root string) (catalog.Catalog, error) {
			return open(t, "", root), nil
		}, func(folder string, version int) string {
			name := fmt.Sprintf("%05d-%x.metadata.json", version, 100-version)
			catalogtest.Write(t, folder+"/"+name, "{}")
			return name
		})
	})
}

func TestNames(t *testing.T) {
	for locations, want := range map[string]string{
		"/lake/sales/orders/":                                   "sales.orders",
		"s3a://lake/sales.db/orders/metadata":                   "sales.orders",
		"file:///lake/sales/orders/metadata/v3.metadata.json":   "sales.orders",
		"s3://lake/orders":                                      "lake.orders",
		"s3://lake/env=prod/orders":                             "env=prod.orders",
		"/orders":                                               "orders",
		" eu.sales.orders = s3://lake/x=1 ":                     "eu.sales.orders",
		"orders=/lake/a":                                        "orders",
		"/l/a/one, /l/a/two\r\n\r\nb.three=/l/x,\n/l/a/b\\,c\n": "a.one a.two b.three a.b,c",
	} {
		catalogtest.ExpectTables(t, open(t, locations, ""), strings.Fields(want)...)
	}
}

func TestBadLocations(t *testing.T) {
	for locations, want := range map[string]string{
		" ,\n":                            "needs the property locations",
		"sales.orders=":                   "namespace.name=LOCATION",
		"sales..orders=/lake/t":           "namespace.name=LOCATION",
		"/":                               "gives no name",
		"/a/sales/orders,/b/sales/orders": "would both be called sales.orders",
	} {
		_, err := tables.Open(t.Context(), "lake", map[string]string{"locations": locations}, local.New())
		catalogtest.ExpectFailure(t, err, want)
	}
}

func TestFolderFollowsCommitsAndFileStaysPut(t *testing.T) {
	folder := t.TempDir() + "/metadata/"
	catalogtest.Write(t, folder+"v1.metadata.json", "{}")
	opened := open(t, "follows="+folder+"\nstays="+folder+"v1.metadata.json", "")
	catalogtest.Write(t, folder+"v2.metadata.json", "{}")
	for name, want := range map[string]string{"follows": "v2.metadata.json", "stays": "v1.metadata.json"} {
		pointer, err := opened.Current(t.Context(), catalogtest.Name(name), catalog.Pointer{})
		if err != nil || pointer.Location != folder+want || pointer.ETag == "" {
			t.Errorf("%s: got %+v, %v; want %s with an ETag", name, pointer, err, want)
		}
	}
}

func TestMissingLocationFailsAndIsNotDropped(t *testing.T) {
	opened := open(t, "db.t="+t.TempDir()+"/unmounted", "")
	catalogtest.ExpectTables(t, opened, "db.t")
	_, err := opened.Current(t.Context(), catalogtest.Name("db.t"), catalog.Pointer{})
	catalogtest.ExpectFailure(t, err, "no Iceberg table at")
}

func TestLocationsBesideAWarehouse(t *testing.T) {
	root := t.TempDir()
	catalogtest.Write(t, root+"/db/a/metadata/v1.metadata.json", "{}")
	catalogtest.Write(t, root+"/db/b/metadata/v1.metadata.json", "{}")
	catalogtest.ExpectTables(t, open(t, "renamed=file:"+root+"/db/b/", root), "db.a", "renamed")

	_, err := open(t, "db.a=/elsewhere", root).List(t.Context())
	catalogtest.ExpectFailure(t, err, "would both be called db.a")
}
