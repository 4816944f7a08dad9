package database_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/database/databasetest"
)

func TestAMoveTakesWhatAKilledServerLeftInItsLog(t *testing.T) {
	m := move{t, t.TempDir(), databasetest.EmptyURL(t, "")}
	running := t.TempDir()
	require.NoError(t, exec(t, databasetest.OpenSQLite(t, running), insertKey))
	left := map[string][]byte{}
	for _, name := range []string{database.FileName, database.FileName + "-wal"} {
		left[name] = must(os.ReadFile(filepath.Join(running, name)))
		require.NotEmpty(t, left[name])
		require.NoError(t, os.WriteFile(filepath.Join(m.dir, name), left[name], 0o600))
	}
	require.NoError(t, m.try())
	require.EqualValues(t, 1, countKeys(t, databasetest.OpenPostgres(t, m.url)))
	for name, before := range left {
		require.Equal(t, before, must(os.ReadFile(filepath.Join(m.dir, name))), name)
	}
}
