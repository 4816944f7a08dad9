package metastore_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/hive"
	"lakehouse/common/catalog/hive/internal/fakestore"
	"lakehouse/common/catalog/hive/metastore"
	"lakehouse/common/fault"
	"lakehouse/common/fault/faulttest"
)

type api = hms.ThriftHiveMetastoreClient

// server is a real metastore, which these tests empty.
type server struct {
	t          *testing.T
	properties map[string]string
	writer     *metastore.Client
	folder     string
}

func realServer(t *testing.T) server {
	t.Helper()
	encoded := os.Getenv("LAKEHOUSE_TEST_METASTORE")
	if encoded == "" {
		t.Skip("LAKEHOUSE_TEST_METASTORE is not set")
	}
	s := server{t: t, folder: "file:" + t.TempDir()}
	require.NoError(t, json.Unmarshal([]byte(encoded), &s.properties))
	var err error
	s.writer, err = metastore.New(s.properties)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.writer.Close() })
	databases, err := s.writer.Databases(t.Context())
	require.NoError(t, err)
	for _, database := range databases {
		names, err := s.writer.TableNames(t.Context(), database)
		require.NoError(t, err)
		for _, name := range names {
			s.write(func(api *api) error { return api.DropTable(t.Context(), database, name, false) })
		}
	}
	return s
}

func (s server) write(request func(*api) error) {
	s.t.Helper()
	require.NoError(s.t, s.writer.Write(s.t.Context(), request))
}

func (s server) put(table *hms.Table) {
	s.t.Helper()
	s.write(func(api *api) error {
		err := api.CreateDatabase(s.t.Context(), &hms.Database{CatalogName: table.CatName, Name: table.DbName, LocationUri: s.folder})
		if _, exists := errors.AsType[*hms.AlreadyExistsException](err); err != nil && !exists {
			return err
		}
		err = api.CreateTable(s.t.Context(), table)
		if _, exists := errors.AsType[*hms.AlreadyExistsException](err); exists {
			return api.AlterTable(s.t.Context(), table.DbName, table.TableName, table)
		}
		return err
	})
}

func (s server) open(more ...string) catalog.Catalog {
	properties := maps.Clone(s.properties)
	for i := 0; i < len(more); i += 2 {
		properties[more[i]] = more[i+1]
	}
	return open(s.t, properties)
}

func open(t *testing.T, properties map[string]string) catalog.Catalog {
	t.Helper()
	opened, err := hive.Open(t.Context(), "test", properties, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func fixture(t *testing.T, properties map[string]string, folder string, put func(*hms.Table), drop func(database, table string)) catalogtest.Fixture {
	network, commits := faulttest.NewProxy(t, strings.TrimPrefix(properties["uri"], "thrift://")), 0
	properties = maps.Clone(properties)
	properties["uri"] = "thrift://" + network.Address()
	return catalogtest.Fixture{
		Open: func() (catalog.Catalog, error) { return hive.Open(t.Context(), "test", properties, nil) },
		Commit: func(name catalog.Name) string {
			commits++
			location := fmt.Sprintf("%s/metadata/%05d.metadata.json", folder, commits)
			put(fakestore.IcebergTable(name.Namespace[0], name.Table, folder+"/"+name.String(), location))
			return location
		},
		Drop:  func(name catalog.Name) { drop(name.Namespace[0], name.Table) },
		Break: func() { network.DieAfter(0) },
		Accepts: func(name catalog.Name) bool {
			return regexp.MustCompile(`^\w+\.\w+$`).MatchString(name.String())
		},
		CreateView: func(name catalog.Name) string {
			put(fakestore.IcebergView(name.Namespace[0], name.Table, folder, folder+"/view.metadata.json"))
			return folder + "/view.metadata.json"
		},
		CreateOther: func(name catalog.Name) string {
			put(fakestore.Table(name.Namespace[0], name.Table, folder+"/other", nil))
			return folder + "/other"
		},
		Network: network,
	}
}

func TestServerConformance(t *testing.T) {
	realServer(t)
	catalogtest.Run(t, func(t *testing.T) catalogtest.Fixture {
		s := realServer(t)
		if strings.Contains(t.Name(), "hangs") {
			s.properties["hive.metastore.client.socket.timeout"] = "3s"
		}
		return fixture(t, s.properties, s.folder, s.put, func(database, table string) {
			s.write(func(api *api) error { return api.DropTable(t.Context(), database, table, false) })
		})
	})
}

func TestServerListsLargeTablesInBatches(t *testing.T) {
	s := realServer(t)
	var names []string
	for i := range 7 {
		table := fakestore.IcebergTable("wide", fmt.Sprint("t", i), s.folder, "somewhere")
		// Together more than fits in one of SASL's buffers, both ways.
		for key := range 40 {
			table.Parameters[fmt.Sprint("padding", key)] = strings.Repeat("x", 2000)
		}
		s.put(table)
		names = append(names, "wide."+table.TableName)
	}
	catalogtest.ExpectTables(t, s.open("metastore.batch.retrieve.max", "3"), names...)
}

func TestServerWithDeadFirstAddress(t *testing.T) {
	s := realServer(t)
	s.put(fakestore.IcebergTable("sales", "orders", s.folder, "somewhere"))
	dead := deadAddress(t)
	opened := s.open("uri", "thrift://"+dead+","+s.properties["uri"])
	catalogtest.ExpectTables(t, opened, "sales.orders")
	contact, err := opened.Probe(t.Context())
	require.NoError(t, err)
	require.Len(t, contact.Warnings, 1)
	assert.ErrorContains(t, contact.Warnings[0], dead)
}

func TestServerCatalogNames(t *testing.T) {
	s := realServer(t)
	s.put(fakestore.IcebergTable("sales", "orders", s.folder, "in hive"))
	catalogtest.ExpectTables(t, s.open("metastore.catalog.default", "hive"), "sales.orders")
	_, wrong := s.open("metastore.catalog.default", "sprak").Current(t.Context(), catalogtest.Name("sales.orders"), catalog.Pointer{})
	if os.Getenv("LAKEHOUSE_TEST_METASTORE_VERSION") == "2" {
		catalogtest.ExpectFailure(t, wrong, "older than Hive 3")
		return
	}
	catalogtest.ExpectFailure(t, wrong, "one of: hive")

	name := fmt.Sprint("spark", os.Getpid())
	s.write(func(api *api) error {
		return api.CreateCatalog(t.Context(), &hms.CreateCatalogRequest{Catalog: &hms.Catalog{Name: name, LocationUri: s.folder}})
	})
	for _, table := range []string{"orders", "returns"} {
		inOther := fakestore.IcebergTable("sales", table, s.folder, "in spark")
		inOther.CatName = &name
		s.put(inOther)
	}
	other := s.open("hadoop.metastore.catalog.default", name)
	catalogtest.ExpectTables(t, other, "sales.orders", "sales.returns")
	pointer, err := other.Current(t.Context(), catalogtest.Name("sales.orders"), catalog.Pointer{})
	require.NoError(t, err)
	assert.Equal(t, "in spark", pointer.Location)
	catalogtest.ExpectTables(t, s.open(), "sales.orders")
}

func TestServerListsBesideInsertOnlyTable(t *testing.T) {
	s := realServer(t)
	table := fakestore.Table("sales", "appended", s.folder, map[string]string{"transactional_properties": "insert_only"})
	s.put(table)
	s.put(fakestore.IcebergTable("sales", "orders", s.folder, "somewhere"))
	catalogtest.ExpectTables(t, s.open(), "sales.orders")
}

func TestKerberizedServer(t *testing.T) {
	s := realServer(t)
	if s.properties["kerberos.keytab"] == "" {
		t.Skip("this metastore has no Kerberos")
	}
	for protection, suffix := range map[string]string{"authentication": "", "integrity": ", with integrity", "privacy": ", with privacy"} {
		t.Run(protection, func(t *testing.T) {
			s.properties["hadoop.rpc.protection"] = protection
			encoded, _ := json.Marshal(s.properties)
			t.Setenv("LAKEHOUSE_TEST_METASTORE", string(encoded))
			contact, err := s.open().Probe(t.Context())
			require.NoError(t, err)
			assert.Equal(t, "Kerberos, as "+s.properties["kerberos.principal"]+suffix, contact.Identity)
			TestServerListsLargeTablesInBatches(t)
		})
	}
	for words, mistake := range map[string][]string{
		"asks for Kerberos":                    {"hive.metastore.sasl.enabled", "false"},
		"refused the Kerberos ticket":          {"hive.metastore.kerberos.principal", "hdfs/_HOST"},
		"does not know the server's principal": {"hive.kerberos-service-name", "hvie"},
	} {
		contact, err := s.open(mistake...).Probe(t.Context())
		assert.ErrorContains(t, err, words)
		assert.Equal(t, fault.Unauthenticated, fault.KindOf(err), words)
		assert.NotEmpty(t, contact.Server, words)
	}
}

func TestServerTransportMistakes(t *testing.T) {
	s := realServer(t)
	if s.properties["kerberos.keytab"] != "" {
		t.Skip("Kerberos decides the transport")
	}
	for _, key := range []string{"thrift.framed.transport.enabled", "thrift.compact.protocol.enabled", "use.SSL"} {
		key = "hive.metastore." + key
		_, err := s.open(key, fmt.Sprint(s.properties[key] != "true"), "metastore.client.connection.timeout", "1s").Probe(t.Context())
		assert.ErrorContains(t, err, "are set as in its hive-site.xml", key)
	}
	if s.properties["ssl.cabundle"] != "" {
		_, err := s.open("ssl.cabundle", "").Probe(t.Context())
		assert.ErrorContains(t, err, "is not trusted")
	}
}
