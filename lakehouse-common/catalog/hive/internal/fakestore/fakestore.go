// Package fakestore is a metastore in memory, for the faults and races that a real one cannot be made to have.
package fakestore

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"
)

// Server has only the calls that are common to versions 2.3 to 4.
type Server struct {
	hms.ThriftHiveMetastore
	Address string

	mutex     sync.Mutex
	databases map[string]map[string]*hms.Table
	calls     map[string]int
	before    Interception
}

// Interception runs before each call, with its database and tables. It may change the server, and an error is the call's answer.
type Interception func(method, database string, tables []string) error

// Start serves until the test ends. The server does not know the named methods.
func Start(t *testing.T, without ...string) *Server {
	t.Helper()
	s := &Server{databases: map[string]map[string]*hms.Table{"default": {}}, calls: map[string]int{}}
	processor := hms.NewThriftHiveMetastoreProcessor(s)
	for _, method := range append(without, "get_catalogs") {
		delete(processor.ProcessorMap(), method)
	}
	socket, err := thrift.NewTServerSocket("127.0.0.1:0")
	if err == nil {
		err = socket.Listen()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Address = socket.Addr().String()
	server := thrift.NewTSimpleServer4(processor, socket, thrift.NewTBufferedTransportFactory(4096), thrift.NewTBinaryProtocolFactoryConf(nil))
	go func() { _ = server.Serve() }()
	t.Cleanup(func() { _ = socket.Interrupt() })
	return s
}

// Intercept replaces the interception.
func (s *Server) Intercept(before Interception) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.before = before
}

// Calls returns how often a method has been called.
func (s *Server) Calls(method string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.calls[method]
}

// Put creates or replaces a table, and its database.
func (s *Server) Put(table *hms.Table) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.databases[table.DbName] == nil {
		s.databases[table.DbName] = map[string]*hms.Table{}
	}
	s.databases[table.DbName][table.TableName] = table
}

// Drop removes a table.
func (s *Server) Drop(database, table string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.databases[database], table)
}

func answer[T any](s *Server, method, database string, tables []string, reply func() (T, error)) (none T, err error) {
	s.mutex.Lock()
	s.calls[method]++
	before := s.before
	s.mutex.Unlock()
	if before != nil {
		if err := before(method, database, tables); err != nil {
			return none, err
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return reply()
}

// SetUgi passes the user to the interception as the database, and the groups as the tables.
func (s *Server) SetUgi(_ context.Context, user string, groups []string) ([]string, error) {
	return answer(s, "set_ugi", user, groups, func() ([]string, error) { return groups, nil })
}

// GetDatabases takes only a plain name.
func (s *Server) GetDatabases(_ context.Context, name string) ([]string, error) {
	return answer(s, "get_databases", name, nil, func() ([]string, error) { return []string{name}, nil })
}

// GetAllDatabases implements the service.
func (s *Server) GetAllDatabases(context.Context) ([]string, error) {
	return answer(s, "get_all_databases", "", nil, func() ([]string, error) {
		return slices.AppendSeq([]string{}, maps.Keys(s.databases)), nil
	})
}

// GetAllTables implements the service.
func (s *Server) GetAllTables(_ context.Context, database string) ([]string, error) {
	return answer(s, "get_all_tables", database, nil, func() ([]string, error) {
		return append([]string{}, slices.Sorted(maps.Keys(s.databases[database]))...), nil
	})
}

// GetTableObjectsByName leaves out the tables that have the parameter "hidden".
func (s *Server) GetTableObjectsByName(_ context.Context, database string, names []string) ([]*hms.Table, error) {
	return answer(s, "batch", database, names, func() ([]*hms.Table, error) {
		tables := []*hms.Table{}
		for _, name := range slices.Backward(names) {
			if table := s.databases[database][name]; table != nil && table.Parameters["hidden"] == "" {
				tables = append(tables, table)
			}
		}
		return tables, nil
	})
}

// GetTableObjectsByNameReq implements the service.
func (s *Server) GetTableObjectsByNameReq(ctx context.Context, request *hms.GetTablesRequest) (*hms.GetTablesResult_, error) {
	tables, err := s.GetTableObjectsByName(ctx, request.DbName, request.TblNames)
	return &hms.GetTablesResult_{Tables: tables}, err
}

// GetTable implements the service.
func (s *Server) GetTable(_ context.Context, database, name string) (*hms.Table, error) {
	return answer(s, "single", database, []string{name}, func() (*hms.Table, error) {
		if table := s.databases[database][name]; table != nil {
			return table, nil
		}
		return nil, &hms.NoSuchObjectException{Message: database + "." + name + " table not found"}
	})
}

// GetTableReq implements the service.
func (s *Server) GetTableReq(ctx context.Context, request *hms.GetTableRequest) (*hms.GetTableResult_, error) {
	table, err := s.GetTable(ctx, request.DbName, request.TblName)
	return &hms.GetTableResult_{Table: table}, err
}

// Table returns an external table that a real metastore would accept too.
func Table(database, name, location string, parameters map[string]string) *hms.Table {
	table := hms.NewTable()
	table.DbName, table.TableName, table.TableType = database, name, "EXTERNAL_TABLE"
	table.Parameters = map[string]string{"EXTERNAL": "TRUE"}
	maps.Copy(table.Parameters, parameters)
	table.Sd = &hms.StorageDescriptor{
		Location: location, Cols: []*hms.FieldSchema{{Name: "id", Type: "int"}},
		SerdeInfo: &hms.SerDeInfo{SerializationLib: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
	}
	return table
}

// IcebergTable returns a table whose current metadata file is at a location.
func IcebergTable(database, name, folder, metadata string) *hms.Table {
	return Table(database, name, folder, map[string]string{"table_type": "ICEBERG", "metadata_location": metadata})
}

// IcebergView returns a view as Iceberg's HiveCatalog stores it.
func IcebergView(database, name, folder, metadata string) *hms.Table {
	view := Table(database, name, folder, map[string]string{"table_type": "ICEBERG-VIEW", "metadata_location": metadata})
	view.TableType, view.ViewOriginalText = "VIRTUAL_VIEW", "SELECT 1"
	delete(view.Parameters, "EXTERNAL")
	return view
}
