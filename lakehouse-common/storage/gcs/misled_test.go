package gcs

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

// A proxy that decodes %2F answers so for every file in a folder.
func TestAFileThatIsListedIsNotMissing(t *testing.T) {
	store := open(t, words{tokenSetting: "ours"}, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/o") {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"kind": "storage#objects", "items": [{"name": "db/key", "size": "1"}]}`)
	})
	for path, isMissing := range map[string]bool{"gs://lake/db/key": false, "gs://lake/db/ke": true} {
		_, statErr := store.Stat(t.Context(), path)
		_, openErr := store.Open(t.Context(), path)
		for _, err := range []error{statErr, openErr} {
			if isMissing {
				require.ErrorIs(t, err, storage.ErrNotFound)
			} else {
				require.ErrorContains(t, err, "lists the file")
			}
		}
	}
}

func TestAKeyIsNotSentWhereARedirectLeads(t *testing.T) {
	isolate(t)
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the redirect was followed with %q", r.FormValue("refresh_token"))
	})
	key := fmt.Sprintf(`{"type": "authorized_user", "client_id": "id", "client_secret": "hunter2", "refresh_token": "hunter2", "token_uri": %q}`,
		serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP))
	storagetest.ExpectFault(t, open(t, words{jsonSetting: key}, echo), "gs://lake/key", fault.Unauthenticated, "cannot get a Google access token", "hunter2")
}
