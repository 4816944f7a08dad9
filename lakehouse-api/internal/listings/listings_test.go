package listings_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/listings"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/inventory"
	"lakehouse/common/metadata"
	"lakehouse/common/storage/local"
	"lakehouse/common/storage/storagetest"
	"lakehouse/common/tablegen"
)

type fixture struct {
	*testing.T
	now     time.Time
	store   *listings.Store
	api     *servertest.Client
	files   *storagetest.Recorder
	exclude []string
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db := databasetest.New(t)
	f := &fixture{T: t, now: time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC), store: listings.New(db), files: storagetest.NewRecorder(local.New())}
	f.store.Now = func() time.Time { return f.now }
	f.api = servertest.New(t, db, f.store.Register)
	return f
}

func (f *fixture) tick() time.Time {
	f.now = f.now.Add(time.Hour)
	return f.now
}

func (f *fixture) record(whole bool, listing catalog.Listing) {
	f.Helper()
	filter, err := catalog.NewFilter(nil, f.exclude)
	require.NoError(f, err)
	f.files.Reset()
	require.NoError(f, f.store.Record(f.Context(), listings.Sighting{
		Catalog: "prod", Listing: listing, Whole: whole, Includes: filter.Includes, Files: inventory.Source{Store: f.files},
	}))
}

func (f *fixture) sweep(views ...catalog.View) { f.record(true, catalog.Listing{Views: views}) }

func (f *fixture) create(sql string) *tablegen.View {
	view := tablegen.NewView(f.TempDir(), map[string]string{"comment": "Recent orders"})
	f.replace(view, sql)
	return view
}

func (f *fixture) replace(view *tablegen.View, sql string) {
	require.NoError(f, view.Replace(tablegen.ViewVersion{
		At: f.tick(), Namespace: []string{"sales"}, Columns: [][2]string{{"id", "long"}},
		Queries: []metadata.Representation{{Type: "sql", Dialect: "spark", SQL: sql}, {Type: "substrait"}},
		Summary: map[string]string{"engine-name": "spark", "engine-version": "4.1.4", "app-name": "models"},
	}))
}

func listed(name string, view *tablegen.View) catalog.View {
	return catalog.View{Name: catalogtest.Name(name), Pointer: catalog.Pointer{Location: view.Path()}}
}

func hiveView(name, sql string) catalog.View {
	return catalog.View{Name: catalogtest.Name(name), SQL: sql, Dialect: "hive"}
}

func items[T any](f *fixture, format string, args ...any) []T {
	f.Helper()
	return servertest.Get[server.Page[T]](f.api, fmt.Sprintf(format, args...)).Items
}

func (f *fixture) states() (states []string) {
	for _, view := range items[listings.View](f, "/views?state=all") {
		states = append(states, fmt.Sprintf("%s %s %d", view.Name, view.State, view.Versions))
	}
	return states
}

func (f *fixture) only() listings.ViewDetail {
	f.Helper()
	views := items[listings.View](f, "/views")
	require.Len(f, views, 1)
	return servertest.Get[listings.ViewDetail](f.api, fmt.Sprint("/views/", views[0].ID))
}

func (f *fixture) history() (history []string) {
	for _, v := range items[listings.ViewVersion](f, "/views/%d/versions", f.only().ID) {
		history = append(history, fmt.Sprintf("%d %s current=%t expired=%t", v.Number, v.Queries[0].SQL, v.Current, v.Expired))
	}
	return history
}

func TestAViewIsShownWithItsSQLAndColumns(t *testing.T) {
	f := newFixture(t)
	view := f.create("SELECT id FROM orders")
	f.sweep(listed("sales.recent", view))
	got := f.only()
	require.Equal(t, listings.View{
		ID: got.ID, Catalog: "prod", Namespace: []string{"sales"}, Name: "recent", State: "active", Format: "iceberg",
		Dialects: []string{"spark"}, Versions: 1, ChangedAt: &f.now,
	}, got.View)
	require.Equal(t, map[string]string{"comment": "Recent orders"}, got.Properties)
	require.Equal(t, &listings.ViewVersion{Number: 1, VersionID: new(int64(1)), Current: true, CreatedAt: f.now, Definition: listings.Definition{
		Queries: []listings.Query{{Dialect: "spark", SQL: "SELECT id FROM orders"}}, Columns: []listings.ViewColumn{{ID: 1, Name: "id", Type: "long"}},
		DefaultNamespace: []string{"sales"}, Engine: "spark", EngineVersion: "4.1.4", Author: "models",
	}}, got.Current)

	require.NoError(t, os.Remove(view.Path()))
	f.sweep(listed("sales.recent", view))
	require.Equal(t, got, f.only(), "a view whose pointer has not moved is not read again")

	require.Len(t, items[listings.View](f, "/views?q=RECENT&catalog=prod&namespace=sales"), 1)
	require.Empty(t, items[listings.View](f, "/views?q=r_cent"))
	require.Equal(t, http.StatusNotFound, f.api.Do(http.MethodGet, "/views/999/versions", nil).Status)
	require.Equal(t, http.StatusForbidden, f.api.As(servertest.GuestToken).Do(http.MethodGet, "/views", nil).Status)
}

func TestVersionsOutliveTheMetadataAndFollowARollback(t *testing.T) {
	f := newFixture(t)
	view := f.create("one")
	view.Keep = 2
	f.sweep(listed("sales.recent", view))
	f.replace(view, "two")
	f.replace(view, "three")
	require.NoError(t, view.SetCurrent(f.tick(), 2))
	f.sweep(listed("sales.recent", view))
	require.Equal(t, []string{"3 three current=false expired=false", "2 two current=true expired=false", "1 one current=false expired=true"}, f.history())
	require.Equal(t, f.now, *f.only().ChangedAt)
}

func TestAnEnginesOwnViewGetsAVersionForEachChange(t *testing.T) {
	f := newFixture(t)
	for _, sql := range []string{"one", "one", "two", "one"} {
		f.tick()
		f.sweep(hiveView("sales.recent", sql))
	}
	changed := f.now
	f.tick()
	f.sweep()
	f.sweep(hiveView("sales.recent", "one"))
	require.Equal(t, []string{"3 one current=true expired=false", "2 two current=false expired=true", "1 one current=false expired=true"}, f.history())
	got := f.only()
	require.Equal(t, []any{"hive", true, changed}, []any{got.Format, got.Current.Estimated, *got.ChangedAt})
}

func TestAViewIsKnownByItsUUID(t *testing.T) {
	f := newFixture(t)
	view := f.create("one")
	f.sweep(listed("sales.recent", view))
	id := f.only().ID
	f.replace(view, "two")
	f.sweep(listed("marts.renamed", view))
	require.Equal(t, id, f.only().ID)

	f.sweep(listed("marts.renamed", f.create("another")))
	require.Equal(t, []string{"renamed dropped 2", "renamed active 1"}, f.states())
}

func TestAFailedListingDropsNoView(t *testing.T) {
	f := newFixture(t)
	view := listed("sales.recent", f.create("one"))
	f.sweep(view)
	f.record(false, catalog.Listing{})
	require.Equal(t, []string{"recent active 1"}, f.states())
	f.record(true, catalog.Listing{ViewsErr: errors.New("HTTP 403")})
	require.Equal(t, "the views could not be listed: HTTP 403", f.only().Problem)
	f.sweep(view)
	require.Empty(t, f.only().Problem)

	f.exclude = []string{"sales"}
	f.sweep(view)
	require.Equal(t, []string{"recent untracked 1"}, f.states())
	f.exclude = nil
	f.sweep(view)
	require.NoError(t, f.store.Untrack(t.Context(), "prod"))
	require.Equal(t, []string{"recent untracked 1"}, f.states())
	f.sweep(view)
	f.sweep()
	require.Equal(t, []string{"recent dropped 1"}, f.states())
}

func TestAViewThatCannotBeReadKeepsItsVersions(t *testing.T) {
	for content, want := range map[string]string{
		"": "it is empty", `{"format-version": 1, "versi`: "cut short", `{"format-version": 2, "table-uuid": "x"}`: "metadata of a table",
		`{"format-version": 1, "current-version-id": 7}`: "version 7 is not among",
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			view := f.create("one")
			f.sweep(listed("sales.recent", view))
			f.replace(view, "two")
			whole, err := os.ReadFile(view.Path())
			require.NoError(t, err)
			catalogtest.Write(t, view.Path(), content)
			unread := catalog.View{Name: catalogtest.Name("sales.unread"), Err: errors.New("HTTP 500")}
			f.sweep(listed("sales.recent", view), unread)
			views := items[listings.View](f, "/views")
			require.Contains(t, views[0].Problem, want)
			require.Equal(t, []string{"recent active 1", "unread active 0"}, f.states())
			require.Nil(t, servertest.Get[listings.ViewDetail](f.api, fmt.Sprint("/views/", views[1].ID)).Current)

			catalogtest.Write(t, view.Path(), string(whole))
			f.sweep(listed("sales.recent", view))
			require.Equal(t, []string{"recent active 2"}, f.states())
			require.Empty(t, f.only().Problem)
		})
	}
}

func TestOtherTablesFollowTheListing(t *testing.T) {
	f := newFixture(t)
	var others []catalog.OtherTable
	for i := range 1200 {
		others = append(others, catalog.OtherTable{Name: catalogtest.Name(fmt.Sprintf("raw.t%04d", i)), Format: "hive", Location: "hdfs://ns/old"})
	}
	total := func() int64 { return servertest.Get[server.Page[listings.OtherTable]](f.api, "/other-tables").Total }
	f.record(true, catalog.Listing{Others: others})
	require.EqualValues(t, 1200, total())

	others[0].Format, others[0].Location = "delta", "s3://lake/new"
	f.record(false, catalog.Listing{Others: others[:1]})
	require.EqualValues(t, 1200, total())
	f.record(true, catalog.Listing{Others: others[:1]})
	require.Equal(t, []listings.OtherTable{{Catalog: "prod", Namespace: []string{"raw"}, Name: "t0000", Format: "delta", Location: "s3://lake/new"}},
		items[listings.OtherTable](f, "/other-tables?catalog=prod"))

	require.NoError(t, f.store.Untrack(t.Context(), "prod"))
	require.Zero(t, total())
}
