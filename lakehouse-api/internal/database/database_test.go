package database_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/database/databasetest"
)

const insertKey = "INSERT INTO signing_keys (secret) VALUES ('x')"

func exec(t *testing.T, db *database.DB, statement string) error {
	return db.Write(t.Context(), func(tx *gorm.DB) error { return tx.Exec(statement).Error })
}

func countKeys(t *testing.T, db *database.DB) (count int64) {
	require.NoError(t, db.Read(t.Context()).Table("signing_keys").Count(&count).Error)
	return count
}

func TestFilesArePrivateAndInTheDataDirectory(t *testing.T) {
	for _, name := range []string{"with space", "what?mode=memory", "a#b", "100%25", "数据"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), name, "data")
			require.NoError(t, exec(t, databasetest.OpenSQLite(t, dir), insertKey))
			for _, suffix := range []string{"", "-wal", "-shm"} {
				info, err := os.Stat(filepath.Join(dir, database.FileName+suffix))
				require.NoError(t, err)
				assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
				assert.NotZero(t, info.Size())
			}
		})
	}
}

func TestReadersSeeOnlyCommittedWritesAndCannotWrite(t *testing.T) {
	db := databasetest.New(t)
	abandoned := errors.New("abandoned")
	err := db.Write(t.Context(), func(tx *gorm.DB) error {
		require.NoError(t, tx.Exec(insertKey).Error)
		assert.Zero(t, countKeys(t, db))
		return abandoned
	})
	require.ErrorIs(t, err, abandoned)
	assert.Zero(t, countKeys(t, db))
	assert.Regexp(t, "read-?only", db.Read(t.Context()).Exec(insertKey).Error)
}

func TestSnapshotDoesNotSeeALaterWrite(t *testing.T) {
	db := databasetest.New(t)
	var before, after int64
	require.NoError(t, db.Snapshot(t.Context(), func(tx *gorm.DB) error {
		return errors.Join(tx.Table("signing_keys").Count(&before).Error, exec(t, db, insertKey), tx.Table("signing_keys").Count(&after).Error)
	}))
	assert.Equal(t, before, after)
	assert.Equal(t, before+1, countKeys(t, db))
}

func TestForeignKeysAreEnforced(t *testing.T) {
	err := exec(t, databasetest.New(t), "INSERT INTO sessions (id_hash, user_id, expires_ms) VALUES ('x', 42, 0)")
	assert.Regexp(t, "(?i)foreign key", err)
}

// unmigrated returns a function that opens one database, which as yet has no tables.
func unmigrated(t *testing.T) func() (*database.DB, error) {
	if databasetest.OnPostgres() {
		address := databasetest.Address(t, databasetest.EmptyURL(t, ""))
		return func() (*database.DB, error) { return database.OpenPostgres(t.Context(), address) }
	}
	dir := t.TempDir()
	return func() (*database.DB, error) { return database.Open(t.Context(), dir) }
}

// On SQLite, a transaction that read first and took the write lock later would fail here with "database is locked".
func TestProcessesThatStartTogetherLoseNoUpdate(t *testing.T) {
	open := unmigrated(t)
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			db, err := open()
			if !assert.NoError(t, err) {
				return
			}
			defer db.Close()
			for range 30 {
				assert.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
					var count int64
					return errors.Join(database.Lock(tx, "keys"), tx.Table("signing_keys").Count(&count).Error, tx.Exec("INSERT INTO signing_keys VALUES (?, 'x')", count+1).Error)
				}))
			}
		})
	}
	writers.Wait()
	db, err := open()
	require.NoError(t, err)
	defer db.Close()
	assert.EqualValues(t, 90, countKeys(t, db))
}

func TestANewerSchemaIsRefusedAtStartAndStopsARunningProcess(t *testing.T) {
	open := unmigrated(t)
	running, err := open()
	require.NoError(t, err)
	defer running.Close()
	require.NoError(t, running.Ping(t.Context()))
	require.NoError(t, exec(t, running, "INSERT INTO lakehouse_versions (version_id, is_applied) VALUES (9999, TRUE)"))

	_, err = open()
	assert.ErrorContains(t, err, "version 9999")
	assert.ErrorContains(t, err, "run the newer release")
	assert.ErrorIs(t, exec(t, running, insertKey), database.ErrNewerSchema)
	assert.ErrorIs(t, running.Snapshot(t.Context(), func(*gorm.DB) error { return nil }), database.ErrNewerSchema)
	assert.ErrorIs(t, running.Ping(t.Context()), database.ErrNewerSchema)
	assert.Zero(t, countKeys(t, running))
}

func TestAFileThatIsNotADatabaseIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), database.FileName)
	const content = "somebody's notes, which are longer than a header would be"
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))

	_, err := database.Open(t.Context(), filepath.Dir(path))
	assert.ErrorContains(t, err, path)
	_, err = database.Open(t.Context(), path)
	assert.ErrorContains(t, err, "--data-dir")

	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, content, string(after))
}
