// Package databasetest gives a test a real database of its own: SQLite, or
// PostgreSQL when LAKEHOUSE_TEST_POSTGRES holds a superuser's address.
package databasetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/database"
)

// New returns an empty, migrated database that is closed when the test ends.
func New(t testing.TB) *database.DB {
	t.Helper()
	return Open(t, t.TempDir())
}

// Open opens the database that belongs to dataDir, as a restart or a second process would.
func Open(t testing.TB, dataDir string) *database.DB {
	t.Helper()
	if OnPostgres() {
		return OpenPostgres(t, URL(t, dataDir))
	}
	return OpenSQLite(t, dataDir)
}

// OpenSQLite is Open for a test of SQLite itself.
func OpenSQLite(t testing.TB, dataDir string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), dataDir)
	return closeAtEnd(t, db, err)
}

// OpenPostgres opens the database at an address until the test ends.
func OpenPostgres(t testing.TB, url string) *database.DB {
	t.Helper()
	db, err := database.OpenPostgres(t.Context(), Address(t, url))
	return closeAtEnd(t, db, err)
}

// Address parses a URL that is known to be good.
func Address(t testing.TB, url string) *database.Address {
	t.Helper()
	address, err := database.ParseAddress(url)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// Contents returns all that is stored, for a search for what must not be: SQLite's files, or PostgreSQL's rows.
func Contents(t testing.TB, db *database.DB, dataDir string) (stored string) {
	t.Helper()
	if db.Shared() {
		require.NoError(t, db.Read(t.Context()).Raw("SELECT schema_to_xml(current_schema(), TRUE, FALSE, '')::text").Scan(&stored).Error)
		return stored
	}
	files, err := filepath.Glob(filepath.Join(dataDir, database.FileName+"*"))
	require.NoError(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		stored += string(content)
	}
	return stored
}

func closeAtEnd(t testing.TB, db *database.DB, err error) *database.DB {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}
