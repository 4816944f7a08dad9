// Package sql embeds the numbered migrations, the only source of the schema.
package sql

import (
	"embed"
	"io/fs"
)

//go:embed sqlite/*.sql
var migrations embed.FS

// SQLite returns the migrations for SQLite.
func SQLite() (fs.FS, error) {
	return fs.Sub(migrations, "sqlite")
}
