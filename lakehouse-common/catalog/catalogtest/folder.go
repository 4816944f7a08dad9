package catalogtest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakehouse/common/catalog"
)

// Write makes a file and the folders above it, or only folders if path ends in a slash.
func Write(t *testing.T, path, content string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil && !strings.HasSuffix(path, "/") {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Remove deletes a file or a folder.
func Remove(t *testing.T, path string) {
	t.Helper()
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
}

// Fingerprint returns the modification time and content hash of everything under a folder.
func Fingerprint(t *testing.T, folder string) map[string]string {
	t.Helper()
	prints, root := map[string]string{}, os.DirFS(folder)
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if !entry.IsDir() {
			content, err = fs.ReadFile(root, path)
		}
		prints[path] = fmt.Sprintf("%d %x", info.ModTime().UnixNano(), sha256.Sum256(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return prints
}

// FolderFixture is a catalog that is only a warehouse folder. commit writes a
// table's next version into its metadata folder and returns the file's name.
func FolderFixture(t *testing.T, open func(root string) (catalog.Catalog, error), commit func(folder string, version int) string) Fixture {
	t.Helper()
	root, versions := t.TempDir(), map[string]int{}
	folderOf := func(name catalog.Name) string {
		return filepath.Join(root, filepath.Join(name.Namespace...), name.Table)
	}
	return Fixture{
		Open: func() (catalog.Catalog, error) { return open(root) },
		Commit: func(name catalog.Name) string {
			folder := folderOf(name)
			versions[folder]++
			Write(t, folder+"/data/day=1/rows.parquet", "")
			return folder + "/metadata/" + commit(folder+"/metadata", versions[folder])
		},
		Drop: func(name catalog.Name) { Remove(t, folderOf(name)) },
		// An unmounted volume leaves an empty folder.
		Break:  func() { Remove(t, root); Write(t, root+"/", "") },
		Folder: root,
	}
}
