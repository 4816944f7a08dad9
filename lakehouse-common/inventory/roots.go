package inventory

import (
	"regexp"
	"slices"
	"strings"

	"lakehouse/common/storage"
)

// Root is a folder that is priced as a whole: a table's location, or a place
// outside it where some of its files are. A file stays under the root that it was given.
type Root struct {
	// Folder is as the table records it, and Path where the path map puts it.
	Folder string `json:"folder"`
	Path   string `json:"path"`
	Files  Set    `json:"files"`
}

// maxRoots is where files scattered over many folders begin to be kept by bucket alone.
const maxRoots = 32

// Hashed folders are as in folders.go.
const hashTokenLength = 6

var hashedFolder = regexp.MustCompile(`^([01]{4,8}|[0-9a-f]{8})$`)

// rootFinder gives new files their roots.
type rootFinder struct {
	shelves *Shelves
	pathMap storage.PathMap
	// location is the table's as recorded, and home as resolved.
	location, home string
	lastParent     string
	last           *Root
}

func newRootFinder(shelves *Shelves, pathMap storage.PathMap, location string) rootFinder {
	for _, root := range shelves.Roots {
		root.Path = pathMap.Resolve(root.Folder)
	}
	location = strings.TrimRight(storage.Identity(location), "/")
	return rootFinder{shelves: shelves, pathMap: pathMap, location: location, home: pathMap.Resolve(location)}
}

func (f *rootFinder) place(id uint32, recorded, resolved string) {
	if parent, _ := cutLastFolder(resolved); f.last == nil || parent != f.lastParent {
		f.lastParent, f.last = parent, f.rootOf(recorded, resolved)
	}
	f.last.Files.Add(id)
}

func (f *rootFinder) rootOf(recorded, resolved string) *Root {
	folder := f.location
	if !storage.Holds(f.home, resolved) {
		var bucket string
		if bucket, folder = outsideRoot(storage.Identity(recorded)); f.find(folder) == nil && len(f.shelves.Roots) >= maxRoots {
			folder = bucket
		}
	}
	root := f.find(folder)
	if root == nil {
		root = &Root{Folder: folder, Path: f.pathMap.Resolve(folder)}
		f.shelves.Roots = append(f.shelves.Roots, root)
	}
	return root
}

func (f *rootFinder) find(folder string) *Root {
	if i := slices.IndexFunc(f.shelves.Roots, func(root *Root) bool { return root.Folder == folder }); i >= 0 {
		return f.shelves.Roots[i]
	}
	return nil
}

// outsideRoot returns a file's bucket, and its folder down to where partitions or hashes begin.
func outsideRoot(path string) (bucket, folder string) {
	names := strings.Split(strings.ToValidUTF8(path, "?"), "/")
	names = names[:len(names)-1]
	depth := 2 // "", "mnt"
	if strings.Contains(path, "://") {
		depth = 3 // "s3:", "", "bucket"
	}
	depth = min(depth, len(names))
	bucket = strings.Join(names[:depth], "/")
	for depth < len(names) && !strings.Contains(names[depth], "=") && !hashedFolder.MatchString(names[depth]) {
		depth++
	}
	if depth > 1 && names[depth-2] == "data" && len(names[depth-1]) == hashTokenLength {
		depth--
	}
	return bucket, strings.Join(names[:depth], "/")
}
