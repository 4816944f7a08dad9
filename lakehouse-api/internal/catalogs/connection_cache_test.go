package catalogs

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
)

type countedCatalog struct {
	catalog.Catalog
	listErr error
	closed  int
}

func (c *countedCatalog) List(context.Context) (catalog.Listing, error) {
	return catalog.Listing{}, c.listErr
}

func (c *countedCatalog) Close() error {
	c.closed++
	return nil
}

func TestAConnectionIsKeptUntilItIsEditedFailsOrGrowsOld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var service Service
		var opened []*countedCatalog
		lease := func(uri string) catalog.Catalog {
			connection, err := service.connections.lease(Definition{Name: "prod", Properties: map[string]string{"uri": uri}}, func() (Connection, error) {
				opened = append(opened, &countedCatalog{})
				return Connection{Catalog: opened[len(opened)-1]}, nil
			})
			require.NoError(t, err)
			return connection.Catalog
		}
		expectClosed := func(want ...int) {
			t.Helper()
			synctest.Wait()
			var closed []int
			for _, c := range opened {
				closed = append(closed, c.closed)
			}
			require.Equal(t, want, closed)
		}

		require.NoError(t, lease("a").Close())
		running := lease("a")
		expectClosed(0)
		require.NoError(t, lease("edited").Close())
		expectClosed(0, 0)
		require.NoError(t, errors.Join(running.Close(), running.Close()))
		expectClosed(1, 0)

		opened[1].listErr = errors.New("refused")
		failing := lease("edited")
		_, err := failing.List(t.Context())
		require.Error(t, errors.Join(err, failing.Close()))
		expectClosed(1, 1)

		require.NoError(t, lease("edited").Close())
		time.Sleep(connectionLifetime) // On synctest's clock.
		expectClosed(1, 1, 1)

		require.NoError(t, lease("edited").Close())
		service.Disconnect()
		expectClosed(1, 1, 1, 1)
	})
}
