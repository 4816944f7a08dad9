package gcs

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

func TestOldVersionsAreTheNoncurrentAndTheSoftDeleted(t *testing.T) {
	for hasPolicy, want := range map[bool]int64{true: 320, false: 20} {
		store := openServer(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			const listing, at = `{"kind": "storage#objects", "items": [%s]}`, `"2026-04-01T00:00:00Z"`
			switch {
			case r.FormValue("versions") == "true":
				fmt.Fprintf(w, listing, `{"name": "t/a", "size": "1"}, {"name": "t/a", "size": "20", "timeDeleted": `+at+`}`)
			case hasPolicy && r.FormValue("softDeleted") == "true":
				fmt.Fprintf(w, listing, `{"name": "t/a", "size": "300", "softDeleteTime": `+at+`}`)
			default:
				w.WriteHeader(http.StatusBadRequest)
			}
		}))
		require.Equal(t, map[string]int64{"t/a": want}, storagetest.Walked(t, store, "gs://lake", "gs://lake/t", storage.OldVersions))
	}
}
