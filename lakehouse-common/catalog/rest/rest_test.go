package rest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/fault/faulttest"
)

func TestConformance(t *testing.T) {
	for name, adjust := range map[string]func(*server){
		"by the book":        func(*server) {},
		"ignores the parent": func(s *server) { s.ignoresParent = true },
		"its own separator":  func(s *server) { s.separator, s.overrides["namespace-separator"] = "|", "%7C" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			catalogtest.Run(t, func(t *testing.T) catalogtest.Fixture {
				s := newServer(t)
				adjust(s)
				network := faulttest.NewProxy(t, s.Listener.Addr().String())
				return catalogtest.Fixture{
					Open: func() (catalog.Catalog, error) {
						return s.tryOpen(map[string]string{"uri": "http://" + network.Address(), "rest.client.socket-timeout-ms": "2000", "rest.client.max-retries": "1"})
					},
					Network:    network,
					CreateView: s.createView,
					Commit:     s.commit,
					Drop:       func(name catalog.Name) { delete(s.locations, name.String()) },
					Break:      s.Close,
					Folder:     t.TempDir(),
				}
			})
		})
	}
}

func TestAddressOfTheListing(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("went to another server") }))
	defer elsewhere.Close()
	for name, test := range map[string]struct {
		defaults, overrides object
		ours                map[string]string
		want                string
	}{
		"no prefix":           {want: "/v1/namespaces?pageToken="},
		"default":             {defaults: object{"prefix": "d", "rest-page-size": 7}, want: "/v1/d/namespaces?pageSize=7&pageToken="},
		"ours over a default": {defaults: object{"prefix": "d"}, ours: map[string]string{"prefix": "u"}, want: "/v1/u/namespaces?pageToken="},
		"override over ours":  {overrides: object{"prefix": "o"}, ours: map[string]string{"prefix": "u"}, want: "/v1/o/namespaces?pageToken="},
		"encoded prefix":      {overrides: object{"prefix": "main%2Fx%7Cwh"}, want: "/v1/main%2Fx%7Cwh/namespaces?pageToken="},
		"raw prefix":          {overrides: object{"prefix": "catalogs/a|b"}, want: "/v1/catalogs/a%7Cb/namespaces?pageToken="},
		"another server":      {overrides: object{"uri": elsewhere.URL}, want: "/v1/namespaces?pageToken="},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.defaults, s.overrides = test.defaults, test.overrides
			opened, got := s.open(test.ours), ""
			s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				got = r.RequestURI
				return send(w, http.StatusOK, object{})
			}
			catalogtest.ExpectTables(t, opened)
			if got != test.want {
				t.Errorf("asked for %s; want %s", got, test.want)
			}
		})
	}
}

func TestWarehouseIsSentAndAVersionInTheURIIsDropped(t *testing.T) {
	s := newServer(t, "db.t")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return r.URL.Path == "/v1/config" && r.FormValue("warehouse") != "s3://a b/c&d" && refuse(w, http.StatusNotFound, "NoSuchWarehouse")
	}
	catalogtest.ExpectTables(t, s.open(map[string]string{"uri": s.URL + "/v1/", "warehouse": "s3://a b/c&d"}), "db.t")
	_, err := s.tryOpen(nil)
	catalogtest.ExpectFailure(t, err, "NoSuchWarehouse); check uri, warehouse")
}

func TestAllSnapshotsAreAskedForAndAnUnchangedTableIsNotSentAgain(t *testing.T) {
	s, name := newServer(t, "db.a/b"), catalogtest.Name("db.a/b")
	s.overrides["snapshot-loading-mode"] = "refs"
	opened := s.open(nil)
	first, err := opened.Current(t.Context(), name, catalog.Pointer{})
	if err != nil || string(first.Metadata) != `{"snapshots":"all"}` {
		t.Fatalf("got %s, %v", first.Metadata, err)
	}
	again, err := opened.Current(t.Context(), name, catalog.Pointer{Location: first.Location, ETag: first.ETag})
	if err != nil || again.Location != first.Location || again.Metadata != nil {
		t.Errorf("got %+v, %v; want the known pointer and no metadata", again, err)
	}
}

func TestRepliesThatAreNotAnEmptyCatalog(t *testing.T) {
	for name, test := range map[string]struct {
		status     int
		body, want string
	}{
		"a web page":          {200, "<html>Sign in</html>", "did not answer with an Iceberg"},
		"another API":         {200, `{"status": "ok"}`, "did not answer with an Iceberg"},
		"null":                {200, `null`, "did not answer with an Iceberg"},
		"no content":          {204, "", "HTTP 204"},
		"not implemented":     {501, "", "HTTP 501"},
		"a proxy's 404":       {404, "not found", "HTTP 404"},
		"an unknown route":    {404, `{"error": {"type": "NotFound"}}`, "HTTP 404"},
		"no permission":       {403, `{"error": {"message": "no\nway"}}`, "HTTP 403: no way"},
		"a page that repeats": {200, `{"next-page-token": "again"}`, "repeats a page"},
	} {
		for _, path := range []string{"/namespaces", "/db/tables", "/db/tables/t"} {
			t.Run(name+path, func(t *testing.T) {
				s := newServer(t, "db.t")
				opened := s.open(nil)
				s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
					if strings.HasSuffix(r.URL.Path, path) {
						w.WriteHeader(test.status)
						fmt.Fprint(w, test.body)
					}
					return strings.HasSuffix(r.URL.Path, path)
				}
				if path == "/db/tables/t" {
					_, err := opened.Current(t.Context(), catalogtest.Name("db.t"), catalog.Pointer{})
					catalogtest.ExpectFailure(t, err, "catalog")
					return
				}
				_, err := opened.List(t.Context())
				catalogtest.ExpectFailure(t, err, test.want)
			})
		}
	}
}

func TestWrongSeparatorIsAnError(t *testing.T) {
	for _, ignoresParent := range []bool{false, true} {
		s := newServer(t, "db.top", "db.eu.nested")
		s.separator, s.ignoresParent = "|", ignoresParent
		listing, err := s.open(nil).List(t.Context())
		entries := listing.Tables
		catalogtest.ExpectFailure(t, err, "listing the namespace db.eu")
		if len(entries) != 1 {
			t.Errorf("got %v; want the table that could be listed", entries)
		}
	}
}

func TestChildNamedWithoutItsParentIsAnError(t *testing.T) {
	s := newServer(t, "db.eu.t")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return r.FormValue("parent") == "db" && send(w, http.StatusOK, object{"namespaces": [][]string{{"eu"}}})
	}
	_, err := s.open(nil).List(t.Context())
	catalogtest.ExpectFailure(t, err, "listing the namespace eu")
}

func TestNamespaceDroppedDuringTheWalk(t *testing.T) {
	s := newServer(t, "db.t", "db.scratch.t")
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "scratch") {
			delete(s.namespaces, "db.scratch")
		}
		return false
	}
	catalogtest.ExpectTables(t, s.open(nil), "db.t")
}

func TestParentThatExistsOnlyThroughItsChildren(t *testing.T) {
	s := newServer(t, "db.eu.t")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "/db/tables") && refuse(w, http.StatusNotFound, "NoSuchNamespaceException")
	}
	catalogtest.ExpectTables(t, s.open(nil), "db.eu.t")
	catalogtest.ExpectTablesExcluding(t, s.open(nil), []string{"db.eu"})
}

func TestServerWithoutNestingMustRefuseEveryParent(t *testing.T) {
	s, refused := newServer(t, "a.t", "b.t"), "ab"
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return strings.ContainsAny(r.FormValue("parent"), refused) && refuse(w, http.StatusBadRequest, "BadRequestException")
	}
	catalogtest.ExpectTables(t, s.open(nil), "a.t", "b.t")
	refused = "b"
	_, err := s.open(nil).List(t.Context())
	catalogtest.ExpectFailure(t, err, "listing the namespace b")
	catalogtest.ExpectTablesExcluding(t, s.open(nil), []string{"b"}, "a.t")
}

func TestOutageInMidListingStopsTheWalk(t *testing.T) {
	const namespaces = 100
	s, asked := newServer(t), 0
	for i := range namespaces {
		s.commit(catalogtest.Name(fmt.Sprintf("db%d.t", i)))
	}
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/tables") {
			return false
		}
		asked++
		return refuse(w, http.StatusServiceUnavailable, "Down")
	}
	_, err := s.open(nil).List(t.Context())
	catalogtest.ExpectFailure(t, err, "busy or failing")
	s.Close()
	if asked >= namespaces {
		t.Errorf("asked a failing server about all %d namespaces", asked)
	}
}
