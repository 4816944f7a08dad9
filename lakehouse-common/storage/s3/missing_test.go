package s3

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

// Such a server looks for the key lake/db/key, and takes a listing for a request for the key lake.
func TestAnEndpointThatHoldsTheBucketIsNoMissingFile(t *testing.T) {
	for _, endpoint := range []string{"https://minio.test/lake", "https://lake.spaces.test"} {
		properties := map[string]string{"s3.endpoint": endpoint, "s3.access-key-id": "id", "s3.secret-access-key": secret}
		store := standIn(t, readS3Config, properties, refuse(http.StatusNotFound, "NoSuchKey"))
		storagetest.ExpectFault(t, store, "s3://lake/db/key", fault.Other, "leave the bucket's name out of s3.endpoint", secret)
	}
}

// The server takes the key's first folder for the bucket, and has one of that name.
func TestAMisreadBucketIsNoMissingFile(t *testing.T) {
	properties := map[string]string{"s3.endpoint": "https://minio.test", "s3.path-style-access": "false", "s3.access-key-id": "id", "s3.secret-access-key": secret}
	store := standIn(t, readS3Config, properties, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			fmt.Fprint(w, "<ListAllMyBucketsResult><Buckets/></ListAllMyBucketsResult>")
			return
		}
		refuse(http.StatusNotFound, "NoSuchKey")(w, r)
	})
	storagetest.ExpectFault(t, store, "s3://lake/warehouse/key", fault.Unreachable, "set s3.path-style-access=true")
}

func TestABucketIsConfirmedOnceAndNeedsNoRightToList(t *testing.T) {
	for _, listing := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<ListBucketResult><Name>lake</Name></ListBucketResult>")
		},
		refuse(http.StatusForbidden, "AccessDenied"),
	} {
		var listings atomic.Int32
		store := faulty(t, nil, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("list-type") == "" {
				refuse(http.StatusNotFound, "NoSuchKey")(w, r)
				return
			}
			listings.Add(1)
			listing(w, r)
		})
		for range 2 {
			_, err := store.Stat(t.Context(), "s3://lake/db/key")
			require.ErrorIs(t, err, storage.ErrNotFound)
		}
		require.EqualValues(t, 1, listings.Load())
	}
}

func TestAPageWithATokenIsNotTheLast(t *testing.T) {
	objects, err := faulty(t, nil, func(w http.ResponseWriter, r *http.Request) {
		rest := "<Contents><Key>db/b</Key></Contents>"
		if r.FormValue("continuation-token") == "" {
			rest = "<Contents><Key>db/a</Key></Contents><NextContinuationToken>more</NextContinuationToken>"
		}
		fmt.Fprint(w, "<ListBucketResult><Name>lake</Name>", rest, "</ListBucketResult>")
	}).List(t.Context(), "s3://lake/db")
	require.NoError(t, err)
	require.Len(t, objects, 2)
}
