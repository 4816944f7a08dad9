// Package database opens the governance database and keeps its schema current.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/glebarez/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// FileName is the database's name in the data directory.
const FileName = "lakehouse.db"

// Another process, such as `lakehouse collect`, may hold the write lock.
const busyTimeout = "busy_timeout(60000)"

// DB is one writer connection and a pool of readers. Readers never wait for
// the writer, and see only what it has committed.
type DB struct {
	writer, readers         *gorm.DB
	writerPool, readersPool *sql.DB
}

// Open opens the database in dataDir, creating and migrating it as needed.
func Open(ctx context.Context, dataDir string) (*DB, error) {
	path, err := createFile(dataDir)
	if err != nil {
		return nil, fmt.Errorf("cannot use the data directory %s: %w; choose a folder that this user can write to with --data-dir", dataDir, err)
	}
	db := &DB{}
	if err := db.connect(ctx, path); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, err), db.Close())
	}
	return db, nil
}

// createFile makes the file itself because SQLite would make it world-readable.
// The WAL files take their mode from it.
func createFile(dataDir string) (string, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", err
	}
	path, err := filepath.Abs(filepath.Join(dataDir, FileName))
	if err != nil {
		return "", err
	}
	// An existing file is left unopened: closing it would drop this process's SQLite locks.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	}
	if err != nil {
		return "", err
	}
	return path, file.Close()
}

func (db *DB) connect(ctx context.Context, path string) error {
	// Two processes that start together must not both switch to WAL or migrate.
	unlock, err := lockSchema(ctx, filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()

	db.writer, db.writerPool, err = openPool(path, 1, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {busyTimeout, "journal_mode(WAL)", "synchronous(NORMAL)", "foreign_keys(ON)", "journal_size_limit(16777216)"},
	})
	if err != nil {
		return err
	}
	if err := migrate(ctx, db.writerPool); err != nil {
		return err
	}
	db.readers, db.readersPool, err = openPool(path, max(16, 2*runtime.GOMAXPROCS(0)), url.Values{
		"_pragma": {busyTimeout, "query_only(ON)"},
	})
	return err
}

func openPool(path string, connections int, options url.Values) (*gorm.DB, *sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	pool, err := sql.Open(sqlite.DriverName, address.String())
	if err != nil {
		return nil, nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	// GORM's own logger would print statements with their values. Callers get every error anyway.
	orm, err := gorm.Open(&sqlite.Dialector{Conn: pool}, &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true})
	return orm, pool, err
}

// Read returns a handle for queries. It cannot write.
func (db *DB) Read(ctx context.Context) *gorm.DB {
	return db.readers.WithContext(ctx)
}

// Snapshot runs several queries against one consistent state of the database.
func (db *DB) Snapshot(ctx context.Context, read func(tx *gorm.DB) error) error {
	return db.readers.WithContext(ctx).Transaction(read)
}

// Write runs change in one transaction, which an error or a panic rolls back.
// There is one writer, so change must be short and must not call Write.
func (db *DB) Write(ctx context.Context, change func(tx *gorm.DB) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The driver cancels by interrupting the connection, which can hit the next
	// user's statement. So a transaction that has begun runs to its end.
	return db.writer.WithContext(context.WithoutCancel(ctx)).Transaction(change)
}

// Writer returns the writer connection, for the job queue to share.
func (db *DB) Writer() *sql.DB {
	return db.writerPool
}

// Ping checks that the database answers queries.
func (db *DB) Ping(ctx context.Context) error {
	var version int64
	return db.Read(ctx).Raw("SELECT MAX(version_id) FROM goose_db_version").Scan(&version).Error
}

// Close closes the writer last, so that it folds the WAL into the main file.
func (db *DB) Close() error {
	var err error
	for _, pool := range []*sql.DB{db.readersPool, db.writerPool} {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	return err
}
