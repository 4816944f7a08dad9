package storagetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"lakehouse/common/storage"
)

// Fixture is a store with a folder of its own, in which a test can put files.
type Fixture struct {
	Store storage.Store
	// Root is the folder's identity.
	Root string
	// Spellings are the other ways to write Root.
	Spellings []string
	// Put writes a file at a path relative to Root.
	Put func(name, content string)
}

// Run checks what every storage.Store must do.
func Run(t *testing.T, newFixture func(*testing.T) Fixture) {
	t.Helper()
	for name, test := range map[string]func(*testing.T, Fixture){
		"reads files":                testReads,
		"takes names literally":      testLiteralNames,
		"lists direct children":      testList,
		"lists a large folder":       testLargeFolder,
		"reports what is missing":    testMissing,
		"accepts every spelling":     testSpellings,
		"notices a replaced file":    testReplaced,
		"stops when it is cancelled": testCancelled,
	} {
		t.Run(name, func(t *testing.T) { test(t, newFixture(t)) })
	}
}

func (f Fixture) expectFile(t *testing.T, path, want string) storage.Object {
	t.Helper()
	if content, err := storage.ReadAll(t.Context(), f.Store, path); err != nil || string(content) != want {
		t.Errorf("ReadAll(%q) = %.40q, %v; want %.40q", path, content, err, want)
	}
	object, err := f.Store.Stat(t.Context(), path)
	if err != nil || object.Path != storage.Identity(path) || object.Size != int64(len(want)) || object.IsFolder || object.Modified.IsZero() {
		t.Errorf("Stat(%q) = %+v, %v; want a file of %d bytes", path, object, err, len(want))
	}
	return object
}

// expectChildren takes sizes by path relative to Root, with -1 for a folder.
func (f Fixture) expectChildren(t *testing.T, folder string, want map[string]int64) {
	t.Helper()
	objects, err := f.Store.List(t.Context(), folder)
	got := map[string]int64{}
	for _, object := range objects {
		if object.IsFolder {
			object.Size = -1
		}
		got[strings.TrimPrefix(object.Path, f.Root+"/")] = object.Size
	}
	if err != nil || len(objects) != len(want) || !maps.Equal(got, want) {
		t.Errorf("List(%q) = %v, %v; want %v", folder, got, err, want)
	}
}

func testReads(t *testing.T, f Fixture) {
	for name, content := range map[string]string{"empty": "", "one": "1", "large.json.gz": strings.Repeat("iceberg\x00", 200_000)} {
		f.Put(name, content)
		f.expectFile(t, f.Root+"/"+name, content)
	}
}

func testLiteralNames(t *testing.T, f Fixture) {
	folders := map[string]int64{}
	for _, name := range []string{"ts=10%3A00", "ts=10:00", "a b", "a+b", "a%20b", "100%", "why?", "#1", "区域=华东", "a&<b>"} {
		f.Put(name+"/"+name, name)
		folders[name] = -1
	}
	f.expectChildren(t, f.Root, folders)
	for name := range folders {
		f.expectFile(t, storage.Join(f.Root, name, name), name)
		f.expectChildren(t, storage.Join(f.Root, name), map[string]int64{name + "/" + name: int64(len(name))})
	}
}

func testList(t *testing.T, f Fixture) {
	f.Put("t/file", "four")
	f.Put("t/inner/deep/file", "x")
	f.Put("t_2/other", "x")
	for _, folder := range []string{"/t", "/t/"} {
		f.expectChildren(t, f.Root+folder, map[string]int64{"t/file": 4, "t/inner": -1})
	}
}

func testLargeFolder(t *testing.T, f Fixture) {
	const writers, each = 8, 130 // over S3's page of 1,000
	want := map[string]int64{}
	var group sync.WaitGroup
	for writer := range writers {
		names := make([]string, each)
		for i := range names {
			names[i] = fmt.Sprintf("many/%d+%d", writer, i)
			want[names[i]] = 0
		}
		group.Go(func() {
			for _, name := range names {
				f.Put(name, "")
			}
		})
	}
	group.Wait()
	f.expectChildren(t, f.Root+"/many", want)
}

func (f Fixture) errorsFor(ctx context.Context, path string) map[string]error {
	_, openErr := storage.ReadAll(ctx, f.Store, path)
	_, statErr := f.Store.Stat(ctx, path)
	_, listErr := f.Store.List(ctx, path)
	return map[string]error{"Open": openErr, "Stat": statErr, "List": listErr}
}

func testMissing(t *testing.T, f Fixture) {
	f.Put("table/file", "x")
	for _, name := range []string{"tab", "table/other", "table/file/below", "none/at/all"} {
		for call, err := range f.errorsFor(t.Context(), f.Root+"/"+name) {
			if !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s(%q) = %v; want ErrNotFound, naming the path", call, name, err)
			}
		}
	}
	if _, err := f.Store.List(t.Context(), f.Root+"/table/file"); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("List of a file = %v; want ErrNotFound", err)
	}
}

func testSpellings(t *testing.T, f Fixture) {
	f.Put("t/file", "four")
	for _, root := range f.Spellings {
		f.expectFile(t, root+"/t/file", "four")
		f.expectChildren(t, root+"/t", map[string]int64{"t/file": 4})
	}
}

func testReplaced(t *testing.T, f Fixture) {
	f.Put("t/file", "old")
	old := f.expectFile(t, f.Root+"/t/file", "old")
	if listed, err := f.Store.List(t.Context(), f.Root+"/t"); err != nil || len(listed) != 1 || listed[0].ETag != old.ETag {
		t.Errorf("List = %+v, %v; want the ETag %q that Stat gave", listed, err, old.ETag)
	}
	f.Put("t/file", "newer")
	if replaced := f.expectFile(t, f.Root+"/t/file", "newer"); replaced.ETag == old.ETag {
		t.Errorf("the ETag is still %q", old.ETag)
	}
}

func testCancelled(t *testing.T, f Fixture) {
	f.Put("file", "x")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for call, err := range f.errorsFor(ctx, f.Root+"/file") {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s = %v; want context.Canceled", call, err)
		}
	}
}
