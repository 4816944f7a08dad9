package server_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
)

func TestPagesCoverAListOnce(t *testing.T) {
	db := databasetest.New(t)
	client := servertest.New(t, db, func(api *server.API) {
		route := func(name string) server.Route {
			return server.Route{ID: name, Method: http.MethodGet, Path: "/" + name, Permission: server.SignedIn}
		}
		server.JSON(api, route("memory"), func(_ context.Context, params *server.PageParams) (server.Page[int], error) {
			return server.PageOf([]int{1, 2, 3, 4}, *params)
		})
		server.JSON(api, route("grouped"), func(ctx context.Context, params *server.PageParams) (server.Page[int], error) {
			type row struct{ Value int }
			query := db.Read(ctx).Table("(SELECT column1 AS value FROM (VALUES (4), (1), (1), (3), (2), (2)) AS given) AS numbers").Select("value").Group("value").Order("value")
			page, err := server.Paginate[row](query, *params)
			return server.MapPage(page, func(r row) int { return r.Value }), err
		})
	})
	for _, path := range []string{"/memory", "/grouped"} {
		for limit, wantPages := range map[int]int{1: 4, 2: 2, 3: 2, 4: 1, 5: 1} {
			var items []int
			pages := 0
			for cursor := new(""); cursor != nil; pages++ {
				page := servertest.Get[server.Page[int]](client, fmt.Sprintf("%s?limit=%d&cursor=%s", path, limit, *cursor))
				assert.EqualValues(t, 4, page.Total)
				items, cursor = append(items, page.Items...), page.NextCursor
			}
			assert.Equal(t, []int{1, 2, 3, 4}, items)
			assert.Equal(t, wantPages, pages)
		}
		assert.JSONEq(t, `{"items": [], "next_cursor": null, "total": 4}`, client.Do(http.MethodGet, path+"?cursor="+*server.CursorAt(99), nil).Body)
		for _, query := range []string{"?cursor=nonsense", "?cursor=" + *server.CursorAt(-1), "?limit=0", "?limit=1001"} {
			client.Do(http.MethodGet, path+query, nil).Problem(server.CodeInvalid)
		}
	}
}
