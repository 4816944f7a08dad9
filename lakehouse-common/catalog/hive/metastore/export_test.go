package metastore

import (
	"context"
	"time"

	hms "github.com/beltran/gohive/hive_metastore"
)

// Write lets tests change a metastore over the client's own connections, which have its authentication.
func (c *Client) Write(ctx context.Context, request func(*hms.ThriftHiveMetastoreClient) error) error {
	return c.pool.Do(ctx, func(conn *connection) error {
		return conn.call(ctx, 3*time.Minute, func() error { return request(conn.api) })
	})
}
