// Package databasetest gives a test a real database of its own.
package databasetest

import (
	"testing"

	"lakehouse/api/internal/database"
)

// New returns an empty, migrated database that is closed when the test ends.
func New(t testing.TB) *database.DB {
	t.Helper()
	return Open(t, t.TempDir())
}

// Open opens the database in dataDir, as a restart or a second process would.
func Open(t testing.TB, dataDir string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), dataDir)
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
