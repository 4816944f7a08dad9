package demo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/app"
	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/config"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/catalog/sql"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
)

func testOptions(dir string) Options {
	return Options{DataDir: dir, App: app.Options{Drivers: catalogs.Drivers{
		Catalogs: map[string]catalogs.Driver{"sql": sql.Open, "hadoop": hadoop.Open},
		Store:    func(context.Context, map[string]string) (storage.Store, error) { return local.New(), nil },
	}}}
}

func smallLake() map[string]func(*story) {
	return map[string]func(*story){"small": func(s *story) {
		for _, catalog := range []string{analyticsCatalog, ingestCatalog} {
			s.newTable(design{
				catalog: catalog, name: "db.t", columns: []column{keyColumn("id"), timeColumn("at")},
			}).backfill(untraced, 1, 10)
		}
		s.watched(30*day, func(time.Time) {})
	}}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(dir), path)
		files[path] = string(content)
		return err
	}))
	return files
}

func TestLifeOfADemoFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my demo #1")
	options := testOptions(dir)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := options
	interrupted.Progress = func(done, _ int) {
		if done > 0 {
			interrupt()
		}
	}
	_, err := open(ctx, interrupted, smallLake())
	require.ErrorIs(t, err, context.Canceled)
	require.NotEmpty(t, contents(t, filepath.Join(dir, lakeDirName)))

	first, err := open(t.Context(), options, smallLake())
	require.NoError(t, err)
	require.False(t, first.Reused, "an interrupted sample is made again")
	require.WithinDuration(t, time.Now(), first.now(), time.Hour, "the ledger is back on the real clock")
	_, err = open(t.Context(), options, smallLake())
	require.ErrorContains(t, err, "another demo is running")
	require.NoError(t, first.Close())
	written := contents(t, filepath.Join(dir, lakeDirName))

	second, err := open(t.Context(), options, smallLake())
	require.NoError(t, err)
	require.True(t, second.Reused)
	require.True(t, second.GeneratedAt.Equal(first.GeneratedAt))
	require.NoError(t, second.Close())
	require.Equal(t, written, contents(t, filepath.Join(dir, lakeDirName)))

	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(dir, moved))
	_, err = open(t.Context(), testOptions(moved), smallLake())
	require.ErrorContains(t, err, "was generated in "+dir)

	require.NoError(t, os.Rename(moved, dir))
	require.NoError(t, os.RemoveAll(filepath.Join(dir, lakeDirName)))
	_, err = open(t.Context(), options, smallLake())
	require.ErrorContains(t, err, "is incomplete")
	require.DirExists(t, filepath.Join(dir, consoleDirName))
}

func TestOtherPeoplesFoldersAreLeftAlone(t *testing.T) {
	install := func(t *testing.T, dir string) {
		t.Helper()
		opened, err := app.Open(t.Context(), config.Config{DataDir: dir}, testOptions(dir).App)
		require.NoError(t, err)
		require.NoError(t, opened.Close())
	}
	for name, test := range map[string]struct {
		fill    func(t *testing.T, dir string)
		message string
	}{
		"an installation": {install, "holds a real installation"},
		"an installation where a demo was interrupted": {func(t *testing.T, dir string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, lockName), nil, 0o600))
			install(t, dir)
		}, "holds a real installation"},
		"a folder that the demo would also use": {func(t *testing.T, dir string) {
			require.NoError(t, os.Mkdir(filepath.Join(dir, lakeDirName), 0o750))
			require.NoError(t, os.WriteFile(filepath.Join(dir, lakeDirName, "mine.parquet"), []byte("rows"), 0o600))
		}, `not the demo's, such as "lake"`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			test.fill(t, dir)
			before := contents(t, dir)
			_, err := open(t.Context(), testOptions(dir), smallLake())
			require.ErrorContains(t, err, test.message)
			require.Equal(t, before, contents(t, dir))
		})
	}
}

func TestAFailedStoryIsReportedAndNotKept(t *testing.T) {
	dir, full := t.TempDir(), errors.New("no space left on device")
	_, err := open(t.Context(), testOptions(dir), map[string]func(*story){"failing": func(s *story) {
		s.at(day, func(time.Time) { s.check(full) })
	}})
	require.ErrorIs(t, err, full)
	require.NoFileExists(t, filepath.Join(dir, receiptName))
}
