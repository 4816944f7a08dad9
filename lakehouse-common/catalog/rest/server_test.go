package rest_test

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/rest"
)

type object = map[string]any

// server is a catalog that can be made to misbehave. Real servers are in interop/.
type server struct {
	*httptest.Server
	t *testing.T

	mu                  sync.Mutex
	defaults, overrides object
	separator           string
	ignoresParent       bool
	namespaces          map[string]bool
	locations, views    map[string]string
	endpoints           []string
	// intercept answers a request in the catalog's place if it returns true.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newServer(t *testing.T, tables ...string) *server {
	t.Helper()
	s := &server{t: t, separator: "\x1f", overrides: object{"prefix": "wh"}, namespaces: map[string]bool{}, locations: map[string]string{}, views: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/config", func(w http.ResponseWriter, _ *http.Request) {
		send(w, http.StatusOK, object{"defaults": s.defaults, "overrides": s.overrides, "endpoints": s.endpoints})
	})
	mux.HandleFunc("GET /v1/{prefix}/namespaces", s.listNamespaces)
	mux.HandleFunc("GET /v1/{prefix}/namespaces/{namespace}/tables", s.lister(s.locations))
	mux.HandleFunc("GET /v1/{prefix}/namespaces/{namespace}/views", s.lister(s.views))
	mux.HandleFunc("GET /v1/{prefix}/namespaces/{namespace}/views/{view}", s.loadView)
	mux.HandleFunc("GET /v1/{prefix}/namespaces/{namespace}/tables/{table}", s.loadTable)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/tokens") {
			t.Errorf("%s %s is not a read", r.Method, r.URL)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.intercept == nil || !s.intercept(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	for _, table := range tables {
		s.commit(catalogtest.Name(table))
	}
	return s
}

func (s *server) tryOpen(more map[string]string) (catalog.Catalog, error) {
	properties := map[string]string{"uri": s.URL, "rest.client.max-retries": "0"}
	maps.Copy(properties, more)
	opened, err := rest.Open(s.t.Context(), "lake", properties, nil)
	if err != nil {
		return nil, err
	}
	return opened, rest.Configure(s.t.Context(), opened)
}

func (s *server) open(more map[string]string) catalog.Catalog {
	s.t.Helper()
	opened, err := s.tryOpen(more)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func (s *server) commit(name catalog.Name) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for depth := range name.Namespace {
		s.namespaces[strings.Join(name.Namespace[:depth+1], ".")] = true
	}
	s.locations[name.String()] = "s3://lake/" + rand.Text()
	return s.locations[name.String()]
}

func (s *server) dotted(namespace string) string {
	return strings.ReplaceAll(namespace, s.separator, ".")
}

func (s *server) listNamespaces(w http.ResponseWriter, r *http.Request) {
	var found []any
	for _, dotted := range slices.Sorted(maps.Keys(s.namespaces)) {
		if parent := strings.Join(catalogtest.Name(dotted).Namespace, "."); s.ignoresParent || parent == s.dotted(r.FormValue("parent")) {
			found = append(found, strings.Split(dotted, "."))
		}
	}
	sendPage(w, r, "namespaces", found)
}

func (s *server) createView(name catalog.Name) string {
	location := s.commit(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.locations, name.String())
	s.views[name.String()] = location
	return location
}

func (s *server) loadView(w http.ResponseWriter, r *http.Request) {
	location, exists := s.views[s.dotted(r.PathValue("namespace"))+"."+r.PathValue("view")]
	if !exists {
		refuse(w, http.StatusNotFound, "NoSuchViewException")
		return
	}
	send(w, http.StatusOK, object{"metadata-location": location, "metadata": object{"view-uuid": r.PathValue("view")}})
}

func (s *server) lister(locations map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { s.list(w, r, locations) }
}

func (s *server) list(w http.ResponseWriter, r *http.Request, locations map[string]string) {
	namespace := s.dotted(r.PathValue("namespace"))
	if !s.namespaces[namespace] {
		refuse(w, http.StatusNotFound, "NoSuchNamespaceException")
		return
	}
	var found []any
	for _, dotted := range slices.Sorted(maps.Keys(locations)) {
		if name := catalogtest.Name(dotted); strings.Join(name.Namespace, ".") == namespace {
			found = append(found, object{"namespace": name.Namespace, "name": name.Table})
		}
	}
	sendPage(w, r, "identifiers", found)
}

func (s *server) loadTable(w http.ResponseWriter, r *http.Request) {
	location, exists := s.locations[s.dotted(r.PathValue("namespace"))+"."+r.PathValue("table")]
	w.Header().Set("ETag", strconv.Quote(location))
	switch {
	case !exists:
		refuse(w, http.StatusNotFound, "NoSuchTableException")
	case r.Header.Get("If-None-Match") == strconv.Quote(location):
		w.WriteHeader(http.StatusNotModified)
	default:
		send(w, http.StatusOK, object{"metadata-location": location, "metadata": object{"snapshots": r.FormValue("snapshots")}})
	}
}

// sendPage sends two items at a time.
func sendPage(w http.ResponseWriter, r *http.Request, key string, items []any) {
	start, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("pageToken"), "a+b/&="))
	end := min(start+2, len(items))
	page := object{key: items[start:end], "next-page-token": nil}
	if end < len(items) {
		page["next-page-token"] = "a+b/&=" + strconv.Itoa(end)
	}
	send(w, http.StatusOK, page)
}

func send(w http.ResponseWriter, status int, body any) bool {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
	return true
}

func refuse(w http.ResponseWriter, status int, kind string) bool {
	return send(w, status, object{"error": object{"type": kind, "code": status}})
}
