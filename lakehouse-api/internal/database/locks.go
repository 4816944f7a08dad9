package database

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"gorm.io/gorm"
)

// maxLocksOfAKind keeps a transaction within PostgreSQL's max_locks_per_transaction, 64 by default.
const maxLocksOfAKind = 16

// Lock waits until no other Write holds any of the names, and holds them until
// this one ends. One call cannot deadlock with another; transactions that make
// several calls must make them in the same order. On SQLite every Write is
// alone already, and this does nothing.
func Lock(tx *gorm.DB, names ...string) error {
	return lock(tx, "pg_advisory_xact_lock", names)
}

// LockShared holds a name along with any other LockShared, and keeps out Lock.
func LockShared(tx *gorm.DB, name string) error {
	return lock(tx, "pg_advisory_xact_lock_shared", []string{name})
}

// LockEach locks any number of things of one kind: the whole kind, if they are many.
func LockEach(tx *gorm.DB, kind string, things []string) error {
	if len(things) == 0 {
		return nil
	}
	if len(things) > maxLocksOfAKind {
		return Lock(tx, kind)
	}
	if err := LockShared(tx, kind); err != nil {
		return err
	}
	names := make([]string, len(things))
	for i, thing := range things {
		names[i] = kind + " " + thing
	}
	return Lock(tx, names...)
}

// Seize is Lock for a name whose holders have lost their right to it. It rolls
// back their transactions, as a frozen process would never end them.
func Seize(tx *gorm.DB, name string) error {
	if db := transactionOf(tx).db; db.Shared() {
		err := tx.Exec(`
			SELECT pg_terminate_backend(pid) FROM pg_locks
			WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ? AND pid <> pg_backend_pid()
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, lockKey(db.schema, name)).Error
		if err != nil {
			return err
		}
	}
	return Lock(tx, name)
}

func lock(tx *gorm.DB, function string, names []string) error {
	db := transactionOf(tx).db
	if !db.Shared() {
		return nil
	}
	keys := make([]int64, len(names))
	for i, name := range names {
		keys[i] = lockKey(db.schema, name)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if _, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, "SELECT "+function+"($1)", key); err != nil {
			return err
		}
	}
	return nil
}

// lockKey must stay the same between releases, which overlap during an upgrade.
func lockKey(schema, name string) int64 {
	sum := sha256.Sum256([]byte(schema + "\x00" + name))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// transactionOf panics outside a Write, where a lock would guard nothing.
func transactionOf(tx *gorm.DB) *transaction { return tx.Statement.ConnPool.(*transaction) }

type fenceKey struct{}

// WithFence returns a context in which every Write first calls check, and fails if that does.
func WithFence(ctx context.Context, check func(tx *gorm.DB) error) context.Context {
	return context.WithValue(ctx, fenceKey{}, check)
}

func checkFence(tx *gorm.DB) error {
	if check, fenced := tx.Statement.Context.Value(fenceKey{}).(func(*gorm.DB) error); fenced {
		return check(tx)
	}
	return nil
}
