package azure

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/storage"
)

func TestOldVersionsAreTheReplacedAndTheDeleted(t *testing.T) {
	store := open(t, words{"adls.account-key": key}, func(w http.ResponseWriter, _ *http.Request) {
		const blob = "<Blob><Name>t/a</Name>%s<Properties><Content-Length>%d</Content-Length><AccessTier>%s</AccessTier></Properties></Blob>"
		w.Header().Set("X-Ms-Request-Id", "1")
		fmt.Fprintf(w, "<EnumerationResults><Blobs>"+blob+blob+blob+blob+"</Blobs></EnumerationResults>",
			"", 1, "Hot", "<VersionId>2</VersionId><IsCurrentVersion>true</IsCurrentVersion>", 2, "Hot",
			"<VersionId>1</VersionId>", 30, "Cool", "<Deleted>true</Deleted>", 400, "Hot")
	})
	byClass := map[string]int64{}
	require.NoError(t, storage.WalkScope(t.Context(), store, "abfss://lake@acme.dfs.core.windows.net/t", storage.OldVersions, func(object storage.Object) error {
		byClass[object.StorageClass] += object.Size
		return nil
	}))
	require.Equal(t, map[string]int64{"COOL": 30, "": 400}, byClass)
}
