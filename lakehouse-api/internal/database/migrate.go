package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
)

const (
	// Not goose's default, which another program in the same schema may use.
	versionTable = "lakehouse_versions"
	versionQuery = "SELECT COALESCE(MAX(version_id), 0) FROM " + versionTable
	schemaLock   = "schema"
)

// ErrNewerSchema means that a newer release has migrated the database.
var ErrNewerSchema = errors.New("run the newer release that wrote it, or restore a backup from before the upgrade")

func newerSchema(current, known int64) error {
	return fmt.Errorf("the database's schema is version %d and this release knows only up to %d; %w", current, known, ErrNewerSchema)
}

// newMigrator also notes the version that this release knows.
func (db *DB) newMigrator(dialect goose.Dialect, connections *sql.DB, migrations func() (fs.FS, error)) (*goose.Provider, error) {
	files, err := migrations()
	if err != nil {
		return nil, err
	}
	migrator, err := goose.NewProvider(dialect, connections, files, goose.WithDisableGlobalRegistry(true), goose.WithTableName(versionTable))
	if err != nil {
		return nil, err
	}
	sources := migrator.ListSources()
	db.version = sources[len(sources)-1].Version
	return migrator, nil
}

func migrate(ctx context.Context, migrator *goose.Provider) error {
	current, known, err := migrator.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return newerSchema(current, known)
	}
	if _, err := migrator.Up(ctx); err != nil {
		return fmt.Errorf("migrating: %w", err)
	}
	return nil
}

// holdSchema keeps a newer replica from migrating during a transaction.
func holdSchema(tx *gorm.DB) error { return LockShared(tx, schemaLock) }

// checkVersion stops a process that was running when a newer one migrated.
func (db *DB) checkVersion(tx *gorm.DB) error {
	var current int64
	if err := tx.Raw(versionQuery).Row().Scan(&current); err != nil {
		return err
	}
	if current > db.version {
		return newerSchema(current, db.version)
	}
	return nil
}
