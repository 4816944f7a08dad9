// Package sql embeds the numbered migrations, the only source of the schema.
// Each is written once for each database, under the same name.
package sql

import (
	"embed"
	"io/fs"
)

//go:embed sqlite/*.sql postgres/*.sql
var migrations embed.FS

// SQLite returns the migrations for SQLite.
func SQLite() (fs.FS, error) {
	return fs.Sub(migrations, "sqlite")
}

// Postgres returns the migrations for PostgreSQL.
func Postgres() (fs.FS, error) {
	return fs.Sub(migrations, "postgres")
}
