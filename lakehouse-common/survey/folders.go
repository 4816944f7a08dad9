package survey

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lakehouse/common/storage"
)

// Folder spells a path as this package does: its identity, with no final slash.
func Folder(path string) string {
	if path = storage.Identity(path); path != "" && storage.Scheme(path) == "file" {
		path = filepath.ToSlash(filepath.Clean(path)) // A disk lists a//b as a/b.
	}
	return strings.TrimRight(path, "/")
}

// Parent returns the folder above a path, or "" above a bucket or the first folder of a disk.
func Parent(path string) string {
	parent := path[:max(strings.LastIndexByte(path, '/'), 0)]
	if strings.HasSuffix(parent, ":/") && !strings.Contains(parent[:len(parent)-1], "/") {
		return ""
	}
	return parent
}

// Folders is a set of folders. A lookup costs a path's depth, however many they are.
type Folders map[string]bool

// NewFolders leaves out the empty path, which would stand for a whole disk.
func NewFolders(paths ...string) Folders {
	folders := make(Folders, len(paths))
	for _, path := range paths {
		folders[path] = true
	}
	delete(folders, "")
	return folders
}

// Above returns every folder that holds one of the paths.
func Above(paths []string) Folders {
	above := Folders{}
	for _, path := range paths {
		for folder := Parent(path); folder != "" && !above[folder]; folder = Parent(folder) {
			above[folder] = true
		}
	}
	return above
}

// Covering returns the innermost member that is a path or holds it, or "".
func (f Folders) Covering(path string) string {
	for path != "" && !f[path] {
		path = Parent(path)
	}
	return path
}

// Outermost returns, in order, the members that no other holds.
func (f Folders) Outermost() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(path string) bool { return f.Covering(Parent(path)) != "" })
}

// Overlapping returns a test of whether a folder is one of some others, is inside one, or holds one.
func Overlapping(paths []string) func(folder string) bool {
	members, above := NewFolders(paths...), Above(paths)
	return func(folder string) bool { return above[folder] || members.Covering(folder) != "" }
}

// serverOf returns a path's bucket or cluster, or "" on a disk.
func serverOf(path string) string {
	scheme, rest, found := strings.Cut(path, "://")
	if !found {
		return ""
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority
}
