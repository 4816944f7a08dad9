package rest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog/catalogtest"
)

func TestViewsNeverFailTheTables(t *testing.T) {
	advertised := []string{"GET /v1/{prefix}/namespaces/{namespace}/views"}
	for name, test := range map[string]struct {
		endpoints  []string
		path, code string
		status     int
		want       string
		listFails  bool
	}{
		"all is well":             {path: "none", want: "a b"},
		"an old server":           {path: "/views", status: 404},
		"not implemented":         {endpoints: advertised, path: "/views", status: 501},
		"views not advertised":    {endpoints: []string{"GET /v1/{prefix}/namespaces"}, path: "/views", status: 500},
		"advertised, but missing": {endpoints: advertised, path: "/views", status: 404, listFails: true},
		"listing denied":          {path: "/views", status: 403, listFails: true},
		"an outage":               {path: "/views/a", status: 503, listFails: true},
		"one view denied":         {path: "/views/a", status: 403, want: "a! b"},
		"one view with no body":   {path: "/views/a", status: 200, want: "a! b"},
		"one view dropped":        {path: "/views/a", status: 404, code: "NoSuchViewException", want: "b"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, "db.t")
			s.createView(catalogtest.Name("db.a"))
			s.createView(catalogtest.Name("db.b"))
			s.endpoints = test.endpoints
			s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				return strings.HasSuffix(r.URL.Path, test.path) && refuse(w, test.status, test.code)
			}
			listing, err := s.open(nil).List(t.Context())
			require.NoError(t, err)
			require.Len(t, listing.Tables, 1)
			require.Equal(t, test.listFails, listing.ViewsErr != nil, listing.ViewsErr)
			var got []string
			for _, view := range listing.Views {
				if view.Err != nil {
					got = append(got, view.Name.Table+"!")
					continue
				}
				got = append(got, view.Name.Table)
				require.JSONEq(t, `{"view-uuid": "`+view.Name.Table+`"}`, string(view.Pointer.Metadata))
			}
			require.Equal(t, test.want, strings.Join(got, " "))
		})
	}
}
