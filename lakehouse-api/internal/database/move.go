package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	versions "github.com/pressly/goose/v3/database"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	migrations "lakehouse/sql"
)

// Moved is a table that has been copied and read back.
type Moved struct {
	Table string
	Rows  int64
}

// Move copies the SQLite database in dataDir to an empty PostgreSQL one, in one
// transaction, so that a failure leaves it empty. It only reads the source.
func Move(ctx context.Context, dataDir string, to *Address, report func(Moved)) error {
	source, target := &DB{}, &DB{}
	defer func() { _ = errors.Join(source.Close(), target.Close()) }()
	version, err := source.openAlone(ctx, dataDir)
	if err != nil {
		return err
	}
	if target.schema, _, err = to.inspect(ctx); err != nil {
		return to.cannotOpen(err)
	}
	connections := to.connect(session{target.schema, upkeepTimeout, upkeepTimeout, false})
	if target.writers, err = target.newPool(connections, 1, postgres.New(postgres.Config{Conn: connections})); err != nil {
		return err
	}
	err = target.transact(ctx, func(tx *gorm.DB) error {
		// A replica that starts meanwhile waits, and then finds the tables made.
		if err := Lock(tx, schemaLock); err != nil {
			return err
		}
		if err := checkEmpty(tx); err != nil {
			return err
		}
		if err := createTables(tx, version); err != nil {
			return err
		}
		return copyTables(source.Read(ctx), tx, report)
	})
	if err != nil {
		return fmt.Errorf("cannot move to %s: %w%s", to, err, adviceFor(err))
	}
	return nil
}

// openAlone opens SQLite for reading, keeps every other process out of it, and returns its version.
func (db *DB) openAlone(ctx context.Context, dataDir string) (version int64, err error) {
	path, err := filepath.Abs(filepath.Join(dataDir, FileName))
	if err != nil {
		return 0, err
	}
	if _, err := os.Stat(path); err != nil {
		return 0, fmt.Errorf("%w; give the data directory of the installation to move with --data-dir", err)
	}
	inUse := flock.New(filepath.Join(dataDir, inUseLock))
	db.closers = append(db.closers, inUse)
	if alone, err := inUse.TryLock(); err != nil {
		return 0, err
	} else if !alone {
		return 0, fmt.Errorf("a server or a sweep is running on %s, and what it wrote next would be left behind; stop it first", path)
	}
	if db.readers, err = db.sqlitePool(path, 1, url.Values{"mode": {"ro"}, "_pragma": {busyTimeout}}); err == nil {
		err = db.Read(ctx).Raw(versionQuery).Row().Scan(&version)
	}
	if err == nil {
		_, err = db.newMigrator(goose.DialectSQLite3, db.readers.connections, migrations.SQLite)
	}
	if err == nil && version > db.version {
		err = newerSchema(version, db.version)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the database %s: %w", path, err)
	}
	return version, nil
}

func checkEmpty(tx *gorm.DB) error {
	var tables []string
	err := tx.Raw("SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1 LIMIT 3").Scan(&tables).Error
	if err != nil || len(tables) == 0 {
		return err
	}
	return fmt.Errorf("it is not empty: it has tables such as %s; move into a new database or schema, before any server is started on it", strings.Join(tables, ", "))
}

// createTables applies the migrations that the source has; a server applies any
// later ones when it starts. goose would commit each by itself.
func createTables(tx *gorm.DB, upTo int64) error {
	ctx, begun := tx.Statement.Context, transactionOf(tx).Tx
	files, err := migrations.Postgres()
	if err != nil {
		return err
	}
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return err
	}
	store, err := versions.NewStore(versions.DialectPostgres, versionTable)
	if err != nil {
		return err
	}
	if err := errors.Join(store.CreateVersionTable(ctx, begun), store.Insert(ctx, begun, versions.InsertRequest{Version: 0})); err != nil {
		return err
	}
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil || version > upTo {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		up, _, _ := strings.Cut(string(text), "-- +goose Down")
		if _, err := begun.ExecContext(ctx, up); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := store.Insert(ctx, begun, versions.InsertRequest{Version: version}); err != nil {
			return err
		}
	}
	return nil
}
