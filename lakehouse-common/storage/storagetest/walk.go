package storagetest

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"lakehouse/common/storage"
)

// Walked returns the sizes of what a walk visits by path relative to root, with -1 for a folder.
// Those of one path are added up.
func Walked(t *testing.T, store storage.Store, root, folder string, scope storage.Scope) map[string]int64 {
	t.Helper()
	sizes := map[string]int64{}
	err := storage.WalkScope(t.Context(), store, folder, scope, func(object storage.Object) error {
		name := strings.TrimPrefix(object.Path, root+"/")
		if _, again := sizes[name]; again && scope == storage.Files {
			t.Errorf("%s came twice", name)
		}
		if sizes[name] += object.Size; object.IsFolder {
			sizes[name] = -1
		}
		return nil
	})
	if err != nil {
		t.Errorf("Walk(%q, scope %d) = %v", folder, scope, err)
	}
	return sizes
}

func (f Fixture) expectWalk(t *testing.T, folder string, scope storage.Scope, want map[string]int64) {
	t.Helper()
	if got := Walked(t, f.Store, f.Root, folder, scope); !maps.Equal(got, want) {
		t.Errorf("Walk(%q, scope %d) = %v; want %v", folder, scope, got, want)
	}
}

func testWalk(t *testing.T, f Fixture) {
	want := map[string]int64{}
	for _, name := range []string{"t/file", "t/a/deep/er/1", "t/a.b", "t/a/2", "t/a0/3", "t/ts=10%3A00/a b+c", "t/区域=华东/.crc"} {
		f.Put(name, name)
		want[name] = int64(len(name))
	}
	f.Put("t_2/other", "x")
	for _, root := range append([]string{f.Root}, f.Spellings...) {
		f.expectWalk(t, root+"/t", storage.Files, want)
	}
	f.expectWalk(t, f.Root+"/t/", storage.Files, want)
	f.expectWalk(t, f.Root+"/t/a", storage.Children, map[string]int64{"t/a/2": 5, "t/a/deep": -1})
	for _, nothing := range []string{"/none/at/all", "/t/file", "/t/fi"} {
		f.expectWalk(t, f.Root+nothing, storage.Files, nil)
		f.expectWalk(t, f.Root+nothing, storage.Children, nil)
	}

	var order strings.Builder
	err := storage.Walk(t.Context(), f.Store, f.Root, func(object storage.Object) error {
		fmt.Fprint(&order, strings.HasPrefix(object.Path, f.Root+"/t/a/"))
		if object.Modified.IsZero() {
			t.Errorf("%s has no time", object.Path)
		}
		_, err := f.Store.Stat(t.Context(), object.Path) // A visitor may use the store.
		return err
	})
	if err != nil || !strings.Contains(order.String(), "truetrue") {
		t.Errorf("Walk = %v, in the order %s; want the two files of t/a together", err, order.String())
	}
}

func testWalkStops(t *testing.T, f Fixture) {
	f.Put("t/a/1", "x")
	f.Put("t/b/2", "x")
	// A visitor's own missing file must not pass for an empty folder.
	visits, stop := 0, fmt.Errorf("another file: %w", storage.ErrNotFound)
	err := storage.Walk(t.Context(), f.Store, f.Root, func(storage.Object) error {
		visits++
		return stop
	})
	if !errors.Is(err, stop) || visits != 1 {
		t.Errorf("Walk = %v after %d visits; want the first visit's error", err, visits)
	}
}

func testNothingHidden(t *testing.T, f Fixture) {
	f.Put("t/file", "four")
	for _, scope := range []storage.Scope{storage.OldVersions, storage.Uploads} {
		err := storage.WalkScope(t.Context(), f.Store, f.Root, scope, func(object storage.Object) error {
			return fmt.Errorf("it lists %s", object.Path)
		})
		if err != nil && !errors.Is(err, storage.ErrCannotList) {
			t.Errorf("scope %d: %v; want nothing, or ErrCannotList", scope, err)
		}
	}
}

func testWalkCutShort(t *testing.T, f Fixture) {
	const files = 12
	f.cutAtManyPoints(t, func() {
		for i := range files {
			f.Put(fmt.Sprint("t/", i%3, "/", i), "x")
		}
	}, func() (bool, error) {
		visits := 0
		err := storage.Walk(t.Context(), f.Store, f.Root+"/t", func(storage.Object) error {
			visits++
			return nil
		})
		return visits == files, err
	})
}
