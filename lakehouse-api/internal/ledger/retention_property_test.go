package ledger_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
	"lakehouse/common/tablegen"
)

// The oracle asks of each snapshot whether anything keeps it, from the generator's own model. The
// generator then really expires the rest, and what it deletes from disk or lets go of is compared.
func TestWhatIfEqualsWhatAnExpiryThenFrees(t *testing.T) {
	eachSeed(t, 6, func(l *lake, seed uint64) {
		r := newRandomTable(l, propertyTable, seed, tablegen.Metastore, true)
		for range 3 {
			for range 14 {
				r.step()
			}
			r.randomizeRetention()
			l.sweep()
			days, retainLast := r.random.Int64N(5), 1+r.random.Int64N(3)
			query := fmt.Sprintf("days=%d&retain_last=%d", days, retainLast)
			keepers, staleRefs := r.keepers(days, retainLast)
			got := l.retention(propertyTable, query).Scenarios[1]
			r.requireRefs(list[ledger.RefHolding](l, "/tables/%d/refs?%s", l.table(propertyTable).ID, query), keepers)

			before := r.stored()
			for _, name := range staleRefs {
				require.NoError(l, r.gen.RemoveRef(l.now, name))
			}
			var expired []int64
			for _, snapshot := range r.gen.Snapshots() {
				if len(keepers[snapshot]) == 0 {
					expired = append(expired, snapshot.ID)
				}
			}
			require.NoError(l, r.gen.Expire(l.now, expired...))
			want, after := ledger.Saving{Days: &days, ExpiredSnapshots: int64(len(expired)), RunRate: got.RunRate}, r.stored()
			for path, size := range before {
				if _, stays := after[path]; !stays {
					want.Files, want.Bytes = want.Files+1, want.Bytes+size
					if strings.Contains(path, "/metadata/") {
						want.MetadataBytes += size
					}
				}
			}
			require.Equal(l, want, got.Saving)
			require.ElementsMatch(l, staleRefs, got.RemovedRefs)
		}
	})
}

func (r *randomTable) randomizeRetention() {
	sometimes := func(most int64) int64 { return r.random.Int64N(2) * (1 + r.random.Int64N(most)) }
	for _, name := range slices.Sorted(maps.Keys(r.gen.Refs())) {
		retention := tablegen.Retention{MaxRefAgeMs: sometimes(8 * oneDay.Milliseconds())}
		if !r.gen.Refs()[name].Tag {
			retention.MinSnapshots, retention.MaxSnapshotAgeMs = sometimes(4), sometimes(4*oneDay.Milliseconds())
		}
		require.NoError(r, r.gen.SetRetention(r.now, name, retention))
	}
}

// keepers returns the refs that keep each snapshot, with "" for its own youth, and the refs that are too old.
func (r *randomTable) keepers(days, retainLast int64) (keepers map[*tablegen.Snapshot][]string, staleRefs []string) {
	age := func(snapshot *tablegen.Snapshot) int64 { return r.now.Sub(snapshot.At).Milliseconds() }
	limit, onARef := (time.Duration(days) * oneDay).Milliseconds(), map[*tablegen.Snapshot]bool{}
	keepers = map[*tablegen.Snapshot][]string{}
	for name, ref := range r.gen.Refs() {
		if name != tablegen.Main && ref.MaxRefAgeMs > 0 && age(r.gen.Head(name)) > ref.MaxRefAgeMs {
			staleRefs = append(staleRefs, name)
			continue
		}
		for depth, snapshot := range r.gen.Ancestors(ref.SnapshotID) {
			if ref.Tag && depth > 0 {
				break
			}
			if onARef[snapshot] = true; int64(depth) < cmp.Or(ref.MinSnapshots, retainLast) || age(snapshot) <= cmp.Or(ref.MaxSnapshotAgeMs, limit) {
				keepers[snapshot] = append(keepers[snapshot], name)
			}
		}
	}
	for _, snapshot := range r.gen.Snapshots() {
		if !onARef[snapshot] && age(snapshot) <= limit {
			keepers[snapshot] = []string{""}
		}
	}
	return keepers, staleRefs
}

// stored returns the metadata folder as it is on disk, less the versions, and the files of every snapshot.
func (r *randomTable) stored() map[string]int64 {
	sizes := map[string]int64{}
	paths, err := filepath.Glob(r.gen.Location() + "/metadata/*")
	require.NoError(r, err)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !strings.HasSuffix(path, ".metadata.json") {
			sizes[path] = info.Size()
		}
	}
	for _, snapshot := range r.gen.Snapshots() {
		for _, file := range snapshot.Files() {
			sizes[file.Path] = file.Size
		}
	}
	return sizes
}

func (r *randomTable) requireRefs(got []ledger.RefHolding, keepers map[*tablegen.Snapshot][]string) {
	holders := map[tablegen.StoredFile][]string{}
	for snapshot, names := range keepers {
		files := []tablegen.StoredFile{snapshot.ManifestList}
		for _, manifest := range snapshot.Manifests {
			files = append(files, manifest.StoredFile)
		}
		for _, file := range snapshot.Files() {
			files = append(files, tablegen.StoredFile{Path: file.Path, Size: file.Size})
		}
		for path, size := range r.gen.MetadataFiles() {
			if strings.HasPrefix(filepath.Base(path), fmt.Sprint(snapshot.ID, "-")) {
				files = append(files, tablegen.StoredFile{Path: path, Size: size})
			}
		}
		for _, file := range files {
			holders[file] = append(holders[file], names...)
		}
	}
	require.Len(r, got, len(r.gen.Refs()))
	for _, ref := range got {
		var alone, withMain, withOthers int64
		for file, names := range holders {
			switch names = slices.Compact(slices.Sorted(slices.Values(names))); {
			case !slices.Contains(names, ref.Name):
			case len(names) == 1:
				alone += file.Size
			case ref.Name != tablegen.Main && slices.Contains(names, tablegen.Main):
				withMain += file.Size
			default:
				withOthers += file.Size
			}
		}
		require.Equal(r, []int64{alone, withMain, withOthers}, []int64{ref.AloneBytes, ref.WithMainBytes, ref.WithOthersBytes}, ref.Name)
	}
}
