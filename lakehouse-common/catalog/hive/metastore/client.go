// Package metastore is a client of the Hive Metastore's Thrift service, from version 2 to 4.
package metastore

import (
	"context"
	"slices"

	hms "github.com/beltran/gohive/hive_metastore"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/internal/failover"
)

// Table is a table or a view as the metastore keeps it.
type Table = hms.Table

// Client is safe for concurrent use. Its errors are classified as in package fault.
type Client struct {
	config config
	pool   *failover.Pool[*connection]
}

// New reads the settings, and connects to nothing yet.
func New(properties map[string]string) (*Client, error) {
	c, err := readConfig(properties)
	if err != nil {
		return nil, err
	}
	return &Client{c, failover.NewPool(c.addresses, c.poolSize, c.dial)}, nil
}

// Close closes the connections.
func (c *Client) Close() error { return c.pool.Close() }

// Concurrency is how many requests run at once. More wait for their turn.
func (c *Client) Concurrency() int { return c.config.poolSize }

// BatchSize is the most names to give to Tables.
func (c *Client) BatchSize() int { return c.config.batchSize }

// read runs a request that is safe to repeat, at another address if need be.
func read[T any](ctx context.Context, c *Client, request func(*connection) (T, error)) (reply T, err error) {
	err = c.pool.Do(ctx, func(conn *connection) error {
		return conn.call(ctx, c.config.timeout, func() (err error) {
			reply, err = request(conn)
			return err
		})
	})
	return reply, err
}

// Probe asks every address, and succeeds if one does.
func (c *Client) Probe(ctx context.Context) (catalog.Contact, error) {
	identities := make([]string, len(c.config.addresses))
	outcomes := c.pool.Survey(ctx, func(conn *connection) error {
		identities[slices.Index(c.config.addresses, conn.Address)] = conn.identity
		return conn.call(ctx, c.config.timeout, func() error {
			_, err := conn.api.GetDatabases(ctx, conn.qualify("default"))
			return err
		})
	})
	for i, err := range outcomes {
		outcomes[i] = c.config.diagnose(ctx, c.config.addresses[i], err)
	}
	if ctx.Err() != nil {
		return catalog.Contact{}, ctx.Err()
	}
	var contact catalog.Contact
	answered := slices.Index(outcomes, nil)
	failures := slices.DeleteFunc(slices.Clone(outcomes), func(err error) bool { return err == nil })
	var err error
	if answered >= 0 {
		contact.Warnings = failures
	} else {
		err = failover.Combine(failures)
		answered = slices.IndexFunc(outcomes, func(err error) bool { return fault.KindOf(err) != fault.Unreachable })
	}
	if answered >= 0 {
		contact.Server, contact.Identity = "Hive Metastore at "+c.config.addresses[answered], identities[answered]
	}
	return contact, err
}

// Databases returns the names of the databases that the user may see.
func (c *Client) Databases(ctx context.Context) ([]string, error) {
	names, err := read(ctx, c, func(conn *connection) ([]string, error) {
		if conn.catalog == nil {
			return conn.api.GetAllDatabases(ctx)
		}
		return conn.api.GetDatabases(ctx, conn.qualify(""))
	})
	if err == nil && len(names) == 0 {
		// Every catalog has one named default, which cannot be dropped. An authorizer hides databases without an error.
		return nil, fault.New(fault.Denied, "let lakehouse's user see the databases", "the metastore shows no database, not even default")
	}
	return names, err
}

// TableNames returns the names of a database's tables and views.
func (c *Client) TableNames(ctx context.Context, database string) ([]string, error) {
	return read(ctx, c, func(conn *connection) ([]string, error) { return conn.api.GetAllTables(ctx, conn.qualify(database)) })
}

// Without this, Hive 3 fails a whole batch for one insert-only transactional table.
func capabilities() *hms.ClientCapabilities {
	return &hms.ClientCapabilities{Values: []hms.ClientCapability{hms.ClientCapability_INSERT_ONLY_TABLES}}
}

// Tables returns the named tables in any order. The server leaves out any that it does not find or will not show.
func (c *Client) Tables(ctx context.Context, database string, names []string) ([]*Table, error) {
	return read(ctx, c, func(conn *connection) ([]*Table, error) {
		reply, err := conn.api.GetTableObjectsByNameReq(ctx,
			&hms.GetTablesRequest{CatName: conn.catalog, DbName: database, TblNames: names, Capabilities: capabilities()})
		if isUnknownMethod(err) { // before 2.3
			return conn.api.GetTableObjectsByName(ctx, database, names)
		} else if err != nil {
			return nil, err
		}
		return reply.Tables, nil
	})
}

// Table returns one table, or ErrNotFound.
func (c *Client) Table(ctx context.Context, database, name string) (*Table, error) {
	return read(ctx, c, func(conn *connection) (*Table, error) {
		request := hms.NewGetTableRequest()
		request.CatName, request.DbName, request.TblName, request.Capabilities = conn.catalog, database, name, capabilities()
		reply, err := conn.api.GetTableReq(ctx, request)
		if isUnknownMethod(err) { // before 2.3
			return conn.api.GetTable(ctx, database, name)
		} else if err != nil {
			return nil, err
		}
		return reply.Table, nil
	})
}
