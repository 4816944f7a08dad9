package sql_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strings"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	sqlcatalog "lakehouse/common/catalog/sql"
	"lakehouse/common/fault"
	"lakehouse/common/fault/faulttest"
)

const readerPassword = "p@ss w/rd&hunter?#"

// realServer is a database of its own on a real server, with a user who can only read it.
type realServer struct {
	t                *testing.T
	kind, host, name string
	admin            *sql.DB
	network          *faulttest.Proxy
	isPostgres       bool
}

// newServer takes an administrator's address, as postgres://user:password@host:port or mysql://….
func newServer(t *testing.T, withViews bool) *realServer {
	address, err := url.Parse(os.Getenv("LAKEHOUSE_TEST_CATALOG_DATABASE"))
	if err != nil || address.Host == "" {
		t.Skip("needs a database server; run make interop")
	}
	s := &realServer{t: t, kind: address.Scheme, host: address.Host, name: "t" + strings.ToLower(rand.Text()[:12]), isPostgres: address.Scheme == "postgres"}
	s.network = faulttest.NewProxy(t, s.host)
	s.connect(address, map[bool]string{true: "postgres"}[s.isPostgres])
	s.exec("CREATE DATABASE " + s.name)
	s.connect(address, s.name)
	s.exec(`CREATE TABLE iceberg_tables (catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL, table_name VARCHAR(255) NOT NULL,
		metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000), PRIMARY KEY (catalog_name, table_namespace, table_name))`)
	s.exec(`CREATE TABLE iceberg_namespace_properties (catalog_name VARCHAR(255), namespace VARCHAR(255), property_key VARCHAR(255), property_value VARCHAR(1000))`)
	if withViews {
		s.exec(`ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5)`)
	}
	s.exec(fmt.Sprintf("CREATE USER %s %s '%s'", s.name, map[bool]string{true: "PASSWORD", false: "IDENTIFIED BY"}[s.isPostgres], readerPassword))
	s.exec("GRANT SELECT ON iceberg_tables TO " + s.name)
	s.exec("GRANT SELECT ON iceberg_namespace_properties TO " + s.name)
	return s
}

func (s *realServer) connect(address *url.URL, database string) {
	password, _ := address.User.Password()
	driver, source := "mysql", fmt.Sprintf("%s:%s@tcp(%s)/%s", address.User.Username(), password, s.host, database)
	if s.isPostgres {
		driver, source = "pgx", fmt.Sprintf("postgres://%s@%s/%s", address.User, s.host, database)
	}
	admin, err := sql.Open(driver, source)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = admin.Close() })
	s.admin = admin
}

func (s *realServer) exec(statement string, args ...any) {
	s.t.Helper()
	for i := 1; s.isPostgres && i <= len(args); i++ {
		statement = strings.Replace(statement, "?", fmt.Sprint("$", i), 1)
	}
	mustExec(s.t, s.admin, statement, args...)
}

func (s *realServer) drop(name catalog.Name) {
	s.exec("DELETE FROM iceberg_tables WHERE table_namespace = ? AND table_name = ?", strings.Join(name.Namespace, "."), name.Table)
}

func (s *realServer) commit(name catalog.Name) string {
	location := "s3://lake/" + rand.Text()
	s.drop(name)
	s.exec("INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location) VALUES ('lake', ?, ?, ?)",
		strings.Join(name.Namespace, "."), name.Table, location)
	return location
}

func (s *realServer) jdbc(hosts, database string) string {
	if s.isPostgres {
		return fmt.Sprintf("jdbc:postgresql://%s/%s?socketTimeout=3&connectTimeout=2", hosts, database)
	}
	return fmt.Sprintf("jdbc:%s://%s/%s?socketTimeout=3000&connectTimeout=2000", s.kind, hosts, database)
}

func (s *realServer) tryOpen(changes map[string]string) (catalog.Catalog, error) {
	properties := map[string]string{"uri": s.jdbc(s.network.Address(), s.name), "jdbc.user": s.name, "jdbc.password": readerPassword}
	maps.Copy(properties, changes)
	return sqlcatalog.Open(s.t.Context(), "lake", properties, nil)
}

func (s *realServer) open(changes map[string]string) catalog.Catalog {
	opened, err := s.tryOpen(changes)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func TestServerConformance(t *testing.T) {
	newServer(t, false)
	for title, withViews := range map[string]bool{"first schema": false, "second schema": true} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			catalogtest.Run(t, func(t *testing.T) catalogtest.Fixture {
				s := newServer(t, withViews)
				fixture := catalogtest.Fixture{
					Open:   func() (catalog.Catalog, error) { return s.tryOpen(nil) },
					Commit: s.commit, Drop: s.drop, Break: func() { s.network.DieAfter(0) }, Network: s.network,
				}
				if withViews {
					fixture.CreateView = func(name catalog.Name) string {
						location := s.commit(name)
						s.exec("UPDATE iceberg_tables SET iceberg_type = 'VIEW' WHERE metadata_location = ?", location)
						return location
					}
				}
				return fixture
			})
		})
	}
}

func TestServerMistakesGetAdvice(t *testing.T) {
	s := newServer(t, true)
	s.commit(catalogtest.Name("db.t"))
	// The governance database's password, which happens to be the right one here.
	t.Setenv("PGPASSWORD", readerPassword)
	expect := func(changes map[string]string, advice string, kinds ...fault.Kind) {
		t.Helper()
		_, err := s.open(changes).List(t.Context())
		catalogtest.ExpectFailure(t, err, advice)
		if kind := fault.KindOf(err); kind != kinds[0] && kind != kinds[len(kinds)-1] || strings.Contains(fmt.Sprint(err), "hunter") {
			t.Errorf("%v is of kind %d; want one of %v, and no password", err, kind, kinds)
		}
	}
	expect(map[string]string{"jdbc.password": "hunter2"}, "check jdbc.user and jdbc.password", fault.Unauthenticated)
	expect(map[string]string{"jdbc.password": ""}, "check jdbc.user and jdbc.password", fault.Unauthenticated)
	expect(map[string]string{"catalog-name": "prod"}, "set catalog-name to one of: lake", fault.Other)
	expect(map[string]string{"uri": s.jdbc(s.host, "missing")}, "check the database's name", fault.Other, fault.Denied)
	s.exec("REVOKE SELECT ON iceberg_tables FROM " + s.name)
	expect(nil, "grant the user SELECT", fault.Other, fault.Denied)
}

func TestServerIsFoundBehindADeadHostAndByPyIcebergsURI(t *testing.T) {
	s := newServer(t, false)
	s.commit(catalogtest.Name("db.t"))
	for _, spoil := range []func(){func() { s.network.DieAfter(0) }, s.network.Hang} {
		spoil()
		catalogtest.ExpectTables(t, s.open(map[string]string{"uri": s.jdbc(s.network.Address()+","+s.host, s.name)}), "db.t")
	}
	scheme := map[bool]string{true: "postgresql+psycopg2", false: "mysql+pymysql"}[s.isPostgres]
	opened := s.open(map[string]string{"uri": fmt.Sprintf("%s://%s@%s/%s", scheme, url.UserPassword(s.name, readerPassword), s.host, s.name), "jdbc.user": "", "jdbc.password": ""})
	contact, err := opened.Probe(t.Context())
	if err != nil || !strings.Contains(contact.Identity, s.name) || !strings.HasSuffix(contact.Server, " at "+s.host) {
		t.Errorf("Probe = %+v, %v", contact, err)
	}
}

func TestServerTableThatChangedItsLetterCaseIsAnotherName(t *testing.T) {
	s := newServer(t, false)
	s.commit(catalogtest.Name("db.Orders"))
	if _, err := s.open(nil).Current(t.Context(), catalogtest.Name("db.orders"), catalog.Pointer{}); !strings.Contains(fmt.Sprint(err), "no such table") {
		t.Errorf("got %v; want ErrNoSuchTable", err)
	}
}
