package survey_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
	"lakehouse/common/survey"
)

// bucket lists files of one byte in the order of their keys, as object stores do.
type bucket struct {
	storage.Store
	paths map[storage.Scope][]string
}

func (b bucket) Walk(_ context.Context, folder string, scope storage.Scope, visit storage.Visitor) error {
	prefix := strings.TrimSuffix(folder, "/") + "/"
	for _, path := range slices.Sorted(slices.Values(b.paths[max(scope, storage.Files)])) {
		rest, isBelow := strings.CutPrefix(path, prefix)
		object := storage.Object{Path: path, Size: 1}
		if name, _, isDeeper := strings.Cut(rest, "/"); isDeeper && scope == storage.Children {
			object = storage.Object{Path: prefix + name, IsFolder: true}
		}
		if isBelow {
			if err := visit([]storage.Object{object}); err != nil {
				return err
			}
		}
	}
	return nil
}

func under(root, names string) (paths []string) {
	for _, name := range strings.Fields(names) {
		paths = append(paths, root+"/"+name)
	}
	return paths
}

func run(t *testing.T, root string, plan survey.Plan) (piles map[string]int64, gaps []survey.Gap) {
	t.Helper()
	if plan.Roots == nil {
		plan.Roots = map[string]int64{root: 0}
	}
	result, err := survey.Run(t.Context(), plan)
	require.NoError(t, err)
	piles = map[string]int64{}
	for _, pile := range result.Piles {
		piles[strings.TrimSpace(fmt.Sprint(pile.Kind, " ", strings.TrimPrefix(pile.Path, root), " ", pile.Format))] = pile.Bytes
	}
	return piles, result.Gaps
}

func TestTablesAreToldByTheirSigns(t *testing.T) {
	const root = "s3://lake"
	store := bucket{paths: map[storage.Scope][]string{storage.Files: under(root, `
		readme  tmp/a/b  tmp/metadata/notes.json
		db/ice/data/day=1/f  db/ice/data/day=2/h=1/f  db/ice/metadata/v1.metadata.json  db/ice.bak  db/ice/inner/metadata/1.metadata.json.gz
		db/delta/Day=1/f  db/delta/_delta_log/0.json  db/delta/metadata/v1.metadata.json
		db/hudi/.hoodie/metadata/.hoodie/hoodie.properties  db/hudi/2026/01/f
		db/paimon/bucket-0/f  db/paimon/schema/schema-0
		db/hive/y=1/m=1/_SUCCESS  db/hive/y=1/m=2/f  db/acid/delta_0000001_0000001/f  db/job/_SUCCESS  db/job/part-0
		db/.Trash/Current/t/_delta_log/0.json`)}}
	piles, gaps := run(t, root, survey.Plan{Store: store})
	require.Empty(t, gaps)
	require.Equal(t, map[string]int64{
		"unclaimed": 1, "unclaimed /tmp": 2, "unclaimed /db": 2, "untracked_table /db/ice": 3, "untracked_table /db/ice/inner": 1,
		"other_table /db/delta delta": 3, "other_table /db/hudi hudi": 2, "other_table /db/paimon paimon": 2,
		"other_table /db/hive hive": 2, "other_table /db/acid hive": 1, "other_table /db/job hive": 2,
	}, piles)
}

func TestKnownPlacesWinAndTrackedTablesAreNotListed(t *testing.T) {
	const root = "s3://lake/wh"
	store := storagetest.NewRecorder(bucket{paths: map[storage.Scope][]string{
		storage.Files: under(root, `db/live/f  db/live_2/f  db/loose  db/gone/metadata/v1.metadata.json  db/gone/nested/f  db/gone/x/f
			db/hive/f  db/hive/imported  /slashes/live/f  /slashes/junk`),
	}})
	piles, _ := run(t, root, survey.Plan{
		Store: store, Charged: func(path string) bool { return strings.HasSuffix(path, "/imported") },
		Places: map[string]survey.Place{
			root + "/db/live": {TableID: 1}, root + "/db/gone": {Kind: survey.DroppedTable}, root + "/db/gone/nested": {TableID: 3},
			root + "/db/hive": {Kind: survey.OtherTable, Format: "hive"}, root + "//slashes/live": {TableID: 4},
		},
	})
	require.Equal(t, map[string]int64{
		"unclaimed /db": 1, "unclaimed /db/live_2": 1, "dropped_table /db/gone": 2, "other_table /db/hive hive": 1, "unclaimed //slashes": 1,
	}, piles)
	require.NotContains(t, store.Lists(), root+"/db/live")
}

func TestHiddenFilesGoWithTheirTable(t *testing.T) {
	const root = "hdfs://lake/wh"
	store := storagetest.NewRecorder(bucket{paths: map[storage.Scope][]string{
		storage.OldVersions: under(root, "db/live/data/f db/live/data/f db/f db/x/y/f f"),
		storage.Uploads:     under(root, "db/live/big"),
		storage.Files: under("hdfs://lake/user", `ann/.Trash/Current/wh/db/live/f  ann/.Trash/260401000000/wh/db/live/f  ann/.Trash/Current/other/f
			bob/.Trash/Current/wh/db/old/f  eve/.Trash/Current/wh/f  ann/own/f`),
	}})
	store.Fail("hdfs://lake/user/eve/.Trash", fault.New(fault.Denied, "", "closed"))
	plan := survey.Plan{Store: store, Places: map[string]survey.Place{root + "/db/live": {TableID: 1}}}
	piles, gaps := run(t, root, plan)
	require.Equal(t, map[string]int64{
		"old_versions /db/live": 2, "old_versions /db": 1, "old_versions /db/x": 1, "old_versions": 1,
		"unfinished_uploads /db/live": 1, "trash /db/live": 2, "trash /db/old": 1,
	}, piles)
	require.Len(t, gaps, 1)
	require.True(t, gaps[0].Partial)

	store.Fail("hdfs://lake/user/eve/.Trash", nil)
	plan.Roots = map[string]int64{"hdfs://lake": 0}
	piles, _ = run(t, "hdfs://lake", plan)
	require.EqualValues(t, 1, piles["unclaimed /user"], "the bins are not counted as ordinary files too")
	require.EqualValues(t, 1, piles["trash /other"])
}

func TestAServerThatIsDownIsNotAskedForEveryFolder(t *testing.T) {
	store, roots := storagetest.NewRecorder(bucket{}), map[string]int64{}
	for i := range 500 {
		roots[fmt.Sprint("s3://lake/", i)] = 0
	}
	for root := range maps.Keys(roots) {
		store.Fail(root, fault.New(fault.Unreachable, "", "down"))
	}
	_, gaps := run(t, "", survey.Plan{Store: store, Roots: roots})
	require.Len(t, gaps, 3*len(roots))
	require.Less(t, len(store.Lists()), 120)
}
