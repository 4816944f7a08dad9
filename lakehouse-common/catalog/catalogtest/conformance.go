// Package catalogtest has the conformance suite that every catalog passes.
package catalogtest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/fault/faulttest"
)

// Fixture is an empty catalog, and the means to change it as an engine would.
type Fixture struct {
	Open func() (catalog.Catalog, error)
	// Commit creates the table or moves its pointer, and returns the new metadata location.
	Commit func(name catalog.Name) string
	Drop   func(name catalog.Name)
	// Break makes the whole catalog unreachable.
	Break func()
	// Folder holds all that the catalog keeps on disk, if it keeps anything where the test can see it.
	Folder string
	// Accepts says whether the catalog allows a name. Nil allows all.
	Accepts func(name catalog.Name) bool
	// CreateView makes an Iceberg view and returns its metadata location, if the catalog has views.
	CreateView func(name catalog.Name) string
	// CreateOther makes a Hive table at a location, if the catalog can hold one.
	CreateOther func(name catalog.Name) (location string)
	// Network carries the requests of a catalog with a server. Open must then
	// set short timeouts and few retries.
	Network *faulttest.Proxy
}

// Run checks what every catalog.Catalog must do.
func Run(t *testing.T, newFixture func(*testing.T) Fixture) {
	t.Helper()
	for title, test := range map[string]func(*testing.T, Fixture){
		"lists every table":                  testList,
		"follows commits":                    testCommits,
		"reports a dropped table":            testDrop,
		"never takes an outage for no table": testOutage,
		"writes nothing":                     testReadOnly,
		"stops when it is cancelled":         testCancelled,
		"says what answered":                 testProbe,
		"tells tables from views and others": testViewsAndOthers,
		"gives up on a server that hangs":    testHang,
		"never passes off half a listing":    testDeathInMidListing,
		"reconnects by itself":               testReconnect,
	} {
		t.Run(title, func(t *testing.T) { test(t, newFixture(t)) })
	}
}

// Name splits a dotted name.
func Name(dotted string) catalog.Name {
	levels := strings.Split(dotted, ".")
	return catalog.Name{Namespace: levels[:len(levels)-1], Table: levels[len(levels)-1]}
}

// ExpectTables fails the test unless the catalog lists exactly these dotted names.
func ExpectTables(t *testing.T, c catalog.Catalog, want ...string) {
	t.Helper()
	ExpectTablesExcluding(t, c, nil, want...)
}

// ExpectTablesExcluding is ExpectTables for a listing that is told to leave out the patterns.
func ExpectTablesExcluding(t *testing.T, c catalog.Catalog, exclude []string, want ...string) {
	t.Helper()
	filter, err := catalog.NewFilter(nil, exclude)
	if err != nil {
		t.Fatal(err)
	}
	listing, err := c.List(catalog.WithFilter(t.Context(), filter))
	entries := listing.Tables
	got, wanted := make([]catalog.Name, len(entries)), make([]catalog.Name, len(want))
	for i, entry := range entries {
		got[i] = entry.Name
	}
	for i, dotted := range want {
		wanted[i] = Name(dotted)
	}
	slices.SortFunc(got, catalog.Name.Compare)
	slices.SortFunc(wanted, catalog.Name.Compare)
	if err != nil || slices.CompareFunc(got, wanted, catalog.Name.Compare) != 0 {
		t.Errorf("List = %q, %v; want %q", got, err, wanted)
	}
}

// ExpectFailure fails the test unless err holds the words and is not catalog.ErrNoSuchTable.
func ExpectFailure(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || errors.Is(err, catalog.ErrNoSuchTable) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want an error with %q that is not ErrNoSuchTable", err, words)
	}
}

func (f Fixture) open(t *testing.T) catalog.Catalog {
	t.Helper()
	opened, err := f.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := opened.Close(); err != nil {
			t.Error(err)
		}
	})
	return opened
}

func expectPointer(t *testing.T, c catalog.Catalog, name catalog.Name, known catalog.Pointer, want string) catalog.Pointer {
	t.Helper()
	pointer, err := c.Current(t.Context(), name, known)
	if err != nil || pointer.Location != want {
		t.Errorf("Current(%s) = %q, %v; want %q", name, pointer.Location, err, want)
	}
	return pointer
}

func testList(t *testing.T, f Fixture) {
	want := map[string]string{}
	for _, dotted := range []string{
		"sales.orders", "sales.orders_2", "sales.eu.orders", "sales.eu.west.orders", "only.nested.table",
		"sales.metadata", "sales.data", "lone.data", "metadata.t", "data.t", "_staging._t",
		"a b.c+d", "100%.a%20b", "销售.订单", "o'brien.why?#", "sales.k=v",
	} {
		if f.Accepts == nil || f.Accepts(Name(dotted)) {
			want[dotted] = f.Commit(Name(dotted))
		}
	}
	opened := f.open(t)
	ExpectTables(t, opened, slices.Collect(maps.Keys(want))...)
	listing, _ := opened.List(t.Context())
	var group sync.WaitGroup
	for _, entry := range listing.Tables {
		if listed := entry.Pointer.Location; listed != "" && listed != want[entry.Name.String()] {
			t.Errorf("%s is listed at %q; want %q", entry.Name, listed, want[entry.Name.String()])
		}
		group.Go(func() { expectPointer(t, opened, entry.Name, catalog.Pointer{}, want[entry.Name.String()]) })
	}
	group.Wait()
}

func testCommits(t *testing.T, f Fixture) {
	name := Name("sales.orders")
	location := f.Commit(name)
	opened := f.open(t)
	var known catalog.Pointer
	// The long run passes 9 to 10, where text and numbers sort differently.
	for _, commits := range []int{0, 1, 12} {
		for range commits {
			location = f.Commit(name)
		}
		known = expectPointer(t, opened, name, known, location)
		if again := expectPointer(t, opened, name, known, location); again.ETag != known.ETag {
			t.Errorf("the ETag went from %q to %q with no commit", known.ETag, again.ETag)
		}
	}
}

func testDrop(t *testing.T, f Fixture) {
	name := Name("sales.orders")
	f.Commit(Name("sales.other"))
	location := f.Commit(name)
	opened := f.open(t)
	known := expectPointer(t, opened, name, catalog.Pointer{}, location)
	f.Drop(name)
	ExpectTables(t, opened, "sales.other")
	for _, gone := range []catalog.Name{name, Name("nowhere.orders")} {
		if _, err := opened.Current(t.Context(), gone, known); !errors.Is(err, catalog.ErrNoSuchTable) {
			t.Errorf("Current(%s) = %v; want ErrNoSuchTable", gone, err)
		}
	}
	f.Drop(Name("sales.other"))
	ExpectTables(t, opened)
}

func testOutage(t *testing.T, f Fixture) {
	name := Name("sales.orders")
	f.Commit(name)
	opened := f.open(t)
	f.Break()
	_, err := opened.List(t.Context())
	ExpectFailure(t, err, "check")
	_, err = opened.Current(t.Context(), name, catalog.Pointer{})
	ExpectFailure(t, err, "check")
}

func testProbe(t *testing.T, f Fixture) {
	f.Commit(Name("sales.orders"))
	opened := f.open(t)
	if contact, err := opened.Probe(t.Context()); err != nil || contact.Server == "" || len(contact.Warnings) > 0 {
		t.Errorf("Probe = %+v, %v", contact, err)
	}
	f.Break()
	_, err := opened.Probe(t.Context())
	ExpectFailure(t, err, "check")
}

func testViewsAndOthers(t *testing.T, f Fixture) {
	if f.CreateView == nil && f.CreateOther == nil {
		t.Skip("this catalog holds only Iceberg tables")
	}
	f.Commit(Name("sales.orders"))
	want, got := map[string]string{}, map[string]string{}
	if f.CreateView != nil {
		want["view sales.recent"] = f.CreateView(Name("sales.recent"))
	}
	if f.CreateOther != nil {
		want["hive sales.legacy"] = f.CreateOther(Name("sales.legacy"))
	}
	opened := f.open(t)
	ExpectTables(t, opened, "sales.orders")
	listing, _ := opened.List(t.Context())
	for _, view := range listing.Views {
		got["view "+view.Name.String()] = view.Pointer.Location
	}
	for _, other := range listing.Others {
		got[other.Format+" "+other.Name.String()] = other.Location
	}
	if !maps.Equal(got, want) || listing.ViewsErr != nil {
		t.Errorf("beside the table, List = %v, %v; want %v", got, listing.ViewsErr, want)
	}
	// A table that was replaced by one of these is gone.
	for described := range want {
		_, dotted, _ := strings.Cut(described, " ")
		if _, err := opened.Current(t.Context(), Name(dotted), catalog.Pointer{}); !errors.Is(err, catalog.ErrNoSuchTable) {
			t.Errorf("Current(%s) = %v; want ErrNoSuchTable", dotted, err)
		}
	}
}

func testReadOnly(t *testing.T, f Fixture) {
	if f.Folder == "" {
		t.Skip("this catalog's state is not in a folder")
	}
	name := Name("sales.orders")
	location := f.Commit(name)
	before := Fingerprint(t, f.Folder)
	opened := f.open(t)
	ExpectTables(t, opened, name.String())
	expectPointer(t, opened, name, catalog.Pointer{}, location)
	if after := Fingerprint(t, f.Folder); !maps.Equal(before, after) {
		t.Errorf("reading changed the folder\nbefore: %v\nafter:  %v", before, after)
	}
}

func testCancelled(t *testing.T, f Fixture) {
	name := Name("sales.orders")
	f.Commit(name)
	opened := f.open(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, listErr := opened.List(ctx)
	_, currentErr := opened.Current(ctx, name, catalog.Pointer{})
	if !errors.Is(listErr, context.Canceled) || !errors.Is(currentErr, context.Canceled) {
		t.Errorf("List = %v, Current = %v; want context.Canceled", listErr, currentErr)
	}
}
