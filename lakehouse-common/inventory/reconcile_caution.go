package inventory

import (
	"context"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/storage"
)

// lookalikes are files by their names and sizes alone. Links, doubled slashes and a server's other
// names give one file several paths, and nothing in the paths says that they are the same.
type lookalikes map[pathKey]struct{}

func lookOf(path string, size int64) pathKey {
	_, name := cutLastFolder(path)
	return keyOf(name + "/" + strconv.FormatInt(size, 10))
}

func (l lookalikes) has(file *listedFile) bool {
	if len(l) == 0 {
		return false
	}
	_, found := l[lookOf(file.path, file.size)]
	return found
}

// noteUnlisted takes the files that the table reaches and the listings do not show under those paths.
func (s *scan) noteUnlisted(ctx context.Context, files *roaring.Bitmap) error {
	s.unlisted = lookalikes{}
	return s.files.Each(ctx, files, func(id uint32, file *File) error {
		path, err := s.stored.Path(ctx, id)
		s.unlisted[lookOf(path, file.Size)] = struct{}{}
		return err
	})
}

// inOtherFormat reports whether a file lies in a Delta, Hudi or Paimon table, which may need it whatever
// Iceberg says. Each can share its folder with Iceberg metadata, and has no files among those.
func (s *scan) inOtherFormat(path string) bool {
	if len(s.otherFormats) == 0 {
		return false
	}
	for folder, _ := cutLastFolder(path); folder != ""; folder, _ = cutLastFolder(folder) {
		if s.otherFormats[folder] {
			return !storage.Holds(folder+"/metadata", path)
		}
	}
	return false
}
