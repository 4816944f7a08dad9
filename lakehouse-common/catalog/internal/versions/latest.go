package versions

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"lakehouse/common/storage"
)

// maxTies bounds the files read to break a tie: Nessie numbers every version 00000.
const maxTies = 8

// ErrNone means that a folder holds no metadata file, or does not exist.
var ErrNone = errors.New("no *.metadata.json file")

type candidate struct {
	version
	file storage.Object
}

// Latest returns the current metadata file in a metadata folder, of any naming.
// The highest number wins whatever the hint says, since a writer can die
// between its commit and the hint.
func Latest(ctx context.Context, store storage.Store, folder string) (storage.Object, error) {
	files, hint, err := list(ctx, store, folder)
	if err != nil {
		return storage.Object{}, err
	}
	return choose(ctx, store, files, hint)
}

// LatestHadoop is Latest as a Hadoop catalog sees it: other catalogs' files
// count only where there is no vN file. It avoids the listing, which grows
// with the table's history, when a file is known from before and it or the
// hint names the last version.
func LatestHadoop(ctx context.Context, store storage.Store, folder, known string) (storage.Object, error) {
	if file, found, err := probe(ctx, store, folder, known); found || err != nil {
		return file, err
	}
	files, hint, err := list(ctx, store, folder)
	if err != nil {
		return storage.Object{}, err
	}
	delete(files, unnumbered)
	if len(files[hadoopNaming]) > 0 {
		delete(files, metastoreNaming)
	}
	if len(files) == 0 {
		return storage.Object{}, fmt.Errorf("%w with a version number in %s", ErrNone, folder)
	}
	return choose(ctx, store, files, hint)
}

func probe(ctx context.Context, store storage.Store, folder, known string) (file storage.Object, found bool, err error) {
	last := parseVersion(storage.Object{Path: known}.Name())
	if last.naming != hadoopNaming {
		return file, false, nil
	}
	// The next version alone proves nothing: a table that deletes old metadata can leave a gap after ours.
	hint, err := readHint(ctx, store, folder)
	if err != nil || hint.naming != hadoopNaming {
		return file, false, err
	}
	number := max(last.number, hint.number)
	if _, found, err := statVersion(ctx, store, folder, number+1); found || err != nil {
		return file, false, err
	}
	return statVersion(ctx, store, folder, number)
}

func statVersion(ctx context.Context, store storage.Store, folder string, number uint64) (storage.Object, bool, error) {
	for _, suffix := range []string{".metadata.json", ".gz.metadata.json", ".metadata.json.gz"} {
		file, err := store.Stat(ctx, storage.Join(folder, fmt.Sprintf("v%d%s", number, suffix)))
		if !errors.Is(err, storage.ErrNotFound) {
			return file, err == nil, err
		}
	}
	return storage.Object{}, false, nil
}

// list returns a folder's metadata files by naming, highest number first.
func list(ctx context.Context, store storage.Store, folder string) (map[naming][]candidate, version, error) {
	// Read first, so that a commit in between cannot put the hint ahead of the listing.
	hint, err := readHint(ctx, store, folder)
	if err != nil {
		return nil, hint, err
	}
	objects, err := store.List(ctx, folder)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, hint, err
	}
	files := map[naming][]candidate{}
	for _, object := range objects {
		if IsMetadataFile(object.Name()) {
			version := parseVersion(object.Name())
			files[version.naming] = append(files[version.naming], candidate{version, object})
		}
	}
	if len(files) == 0 {
		return nil, hint, fmt.Errorf("%w in %s", ErrNone, folder)
	}
	for _, group := range files {
		slices.SortFunc(group, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(b.number, a.number), b.file.Modified.Compare(a.file.Modified), cmp.Compare(b.file.Path, a.file.Path))
		})
	}
	// Falling back to an older version would look like a rollback, and release the newer files.
	if group := files[hint.naming]; len(group) > 0 && hint.number > group[0].number {
		return nil, hint, fmt.Errorf("%s names version %d, but the last metadata file is %s; restore the missing file, or correct the hint",
			storage.Join(folder, HintName), hint.number, group[0].file.Name())
	}
	return files, hint, nil
}

func choose(ctx context.Context, store storage.Store, files map[naming][]candidate, hint version) (storage.Object, error) {
	// A table that moved between a Hadoop catalog and another has both namings.
	finalists := slices.Concat(highest(files[hadoopNaming], hint), highest(files[metastoreNaming], hint))
	if len(finalists) == 0 {
		finalists = highest(files[unnumbered], hint)
	}
	best, err := lastUpdated(ctx, store, finalists)
	if err != nil || best.naming != metastoreNaming {
		return best.file, err
	}
	return orSuccessor(ctx, store, best, files[metastoreNaming])
}

// highest returns the files that share the top number, or the one of them that the hint names.
func highest(group []candidate, hint version) []candidate {
	var ties []candidate
	for _, file := range group {
		if file.number != group[0].number {
			break
		}
		if file.stem == hint.stem {
			return []candidate{file}
		}
		ties = append(ties, file)
	}
	return ties[:min(len(ties), maxTies)]
}

func lastUpdated(ctx context.Context, store storage.Store, files []candidate) (candidate, error) {
	best, bestTime := files[0], int64(0)
	if len(files) == 1 {
		return best, nil
	}
	for _, file := range files {
		header, err := readHeader(ctx, store, file.file.Path)
		if err != nil {
			return candidate{}, err
		}
		if header.LastUpdated > bestTime {
			best, bestTime = file, header.LastUpdated
		}
	}
	return best, nil
}

// orSuccessor looks for a table that was created in the folder of a dropped
// one: its numbers start again at 0, below those of the files left behind.
func orSuccessor(ctx context.Context, store storage.Store, best candidate, group []candidate) (storage.Object, error) {
	newest := slices.MaxFunc(group, func(a, b candidate) int { return a.file.Modified.Compare(b.file.Modified) })
	if newest.number == best.number || !newest.file.Modified.After(best.file.Modified) {
		return best.file, nil
	}
	old, err := readHeader(ctx, store, best.file.Path)
	if err != nil {
		return storage.Object{}, err
	}
	successor, err := readHeader(ctx, store, newest.file.Path)
	if err != nil {
		return storage.Object{}, err
	}
	if old.UUID != "" && successor.UUID != old.UUID && successor.LastUpdated > old.LastUpdated {
		return newest.file, nil
	}
	return best.file, nil
}

type header struct {
	UUID        string `json:"table-uuid"`
	LastUpdated int64  `json:"last-updated-ms"`
}

// readHeader returns the zero header for a damaged file: whoever loads the table reports that.
func readHeader(ctx context.Context, store storage.Store, path string) (header, error) {
	content, err := storage.ReadAll(ctx, store, path)
	if err != nil {
		return header{}, err
	}
	var text io.Reader = bytes.NewReader(content)
	if inflated, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		text = inflated
	}
	var parsed header
	_ = json.NewDecoder(text).Decode(&parsed)
	return parsed, nil
}
