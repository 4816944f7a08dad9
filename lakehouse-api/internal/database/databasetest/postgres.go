package databasetest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/database"
	"lakehouse/common/fault/faulttest"
	migrations "lakehouse/sql"
)

const serverVariable = "LAKEHOUSE_TEST_POSTGRES"

// OnPostgres reports whether this run of the tests is on PostgreSQL.
func OnPostgres() bool { return os.Getenv(serverVariable) != "" }

// NeedPostgres skips a test in the run on SQLite. In the other run a missing server fails it.
func NeedPostgres(t testing.TB) {
	t.Helper()
	if !OnPostgres() {
		t.Skip("this is a test of PostgreSQL; run make test-postgres")
	}
}

// URL returns the address of the migrated PostgreSQL database that belongs to dataDir.
func URL(t testing.TB, dataDir string) string {
	t.Helper()
	admin := connect(t)
	defer func() { _ = admin.Close(context.Background()) }()
	name := nameFor("test", dataDir)
	if !exists(t, admin, name) {
		create(t, admin, name, "TEMPLATE "+template(t, admin))
	}
	return urlOf(t, name)
}

// EmptyURL returns the address of a new database with no tables, made with the given options of CREATE DATABASE.
func EmptyURL(t testing.TB, options string) string {
	t.Helper()
	admin := connect(t)
	defer func() { _ = admin.Close(context.Background()) }()
	name := nameFor("test", t.TempDir())
	create(t, admin, name, options)
	return urlOf(t, name)
}

// Proxied returns another address of a database, and the network on the way to it.
func Proxied(t testing.TB, direct string) (string, *faulttest.Proxy) {
	t.Helper()
	address, err := url.Parse(direct)
	require.NoError(t, err)
	proxy := faulttest.NewProxy(t, address.Host)
	address.Host = proxy.Address()
	return address.String(), proxy
}

// Execute runs statements in a database without migrating it.
func Execute(t testing.TB, url, statements string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer func() { _ = conn.Close(context.Background()) }()
	execute(t, conn, statements)
}

// LockWaits counts the sessions that are waiting for a lock in a database.
func LockWaits(t testing.TB, db *database.DB) (count int) {
	assert.NoError(t, db.Read(t.Context()).Raw("SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&count).Error)
	return count
}

func connect(t testing.TB) *pgx.Conn {
	t.Helper()
	NeedPostgres(t)
	admin, err := pgx.Connect(context.Background(), os.Getenv(serverVariable))
	require.NoError(t, err)
	return admin
}

func nameFor(kind, contents string) string {
	sum := sha256.Sum256([]byte(contents))
	return fmt.Sprintf("lakehouse_%s_%x", kind, sum[:12])
}

func urlOf(t testing.TB, name string) string {
	address, err := url.Parse(os.Getenv(serverVariable))
	require.NoError(t, err)
	address.Path = "/" + name
	return address.String()
}

func exists(t testing.TB, admin *pgx.Conn, name string) (found bool) {
	require.NoError(t, admin.QueryRow(t.Context(), "SELECT EXISTS (SELECT 1 FROM pg_database WHERE datname = $1)", name).Scan(&found))
	return found
}

func execute(t testing.TB, admin *pgx.Conn, statement string) {
	_, err := admin.Exec(context.Background(), statement)
	require.NoError(t, err)
}

func create(t testing.TB, admin *pgx.Conn, name, options string) {
	execute(t, admin, "CREATE DATABASE "+name+" "+options)
	t.Cleanup(func() {
		admin := connect(t)
		defer func() { _ = admin.Close(context.Background()) }()
		execute(t, admin, "DROP DATABASE "+name+" WITH (FORCE)")
	})
}

// template returns a database with today's migrations applied, which all packages' tests share.
func template(t testing.TB, admin *pgx.Conn) string {
	name := nameFor("template", migrationsText(t))
	execute(t, admin, "SELECT pg_advisory_lock(1)")
	defer execute(t, admin, "SELECT pg_advisory_unlock(1)")
	if exists(t, admin, name) {
		return name
	}
	// Under another name until it is whole.
	const draft = "lakehouse_template_draft"
	execute(t, admin, "DROP DATABASE IF EXISTS "+draft+" WITH (FORCE)")
	execute(t, admin, "CREATE DATABASE "+draft)
	db, err := database.OpenPostgres(t.Context(), Address(t, urlOf(t, draft)))
	require.NoError(t, err)
	require.NoError(t, db.Close())
	execute(t, admin, "ALTER DATABASE "+draft+" RENAME TO "+name)
	return name
}

func migrationsText(t testing.TB) (text string) {
	files, err := migrations.Postgres()
	require.NoError(t, err)
	names, err := fs.Glob(files, "*.sql")
	require.NoError(t, err)
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		text += string(content)
	}
	return text
}
