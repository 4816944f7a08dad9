package rest_test

import (
	"net/http"
	"strings"
	"testing"

	"lakehouse/common/catalog/catalogtest"
)

// An ingress answers so while the catalog behind it is replaced.
func TestAProxysNotFoundDoesNotEmptyAParent(t *testing.T) {
	s := newServer(t, "db.top", "db.eu.nested")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/db/tables") {
			http.NotFound(w, r)
			return true
		}
		return false
	}
	_, err := s.open(nil).List(t.Context())
	catalogtest.ExpectFailure(t, err, "listing the namespace db")
}
