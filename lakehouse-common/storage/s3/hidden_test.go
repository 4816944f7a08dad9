package s3

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

func walkError(t *testing.T, store storage.Store, scope storage.Scope) error {
	return storage.WalkScope(t.Context(), store, "s3://lake/t", scope, func(storage.Object) error { return nil })
}

func TestListingsGiveStorageClassesAndNoFolderMarkers(t *testing.T) {
	store := faulty(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>t/data/</Key><Size>0</Size></Contents>
			<Contents><Key>t/a</Key><StorageClass>Standard</StorageClass></Contents>
			<Contents><Key>t/b</Key><StorageClass>ColdArchive</StorageClass></Contents></ListBucketResult>`)
	})
	var found []storage.Object
	require.NoError(t, storage.Walk(t.Context(), store, "s3://lake/t", func(object storage.Object) error {
		found = append(found, object)
		return nil
	}))
	require.Equal(t, []storage.Object{{Path: "s3://lake/t/a"}, {Path: "s3://lake/t/b", StorageClass: "COLDARCHIVE"}}, found)
}

func TestOldVersionsContinueFromBothMarkers(t *testing.T) {
	store := faulty(t, nil, func(w http.ResponseWriter, r *http.Request) {
		const version = "<Version><Key>t/a+b</Key><IsLatest>%t</IsLatest><Size>%d</Size></Version>"
		switch query := r.URL.Query(); {
		case query.Has("versioning"):
			refuse(http.StatusForbidden, "AccessDenied")(w, r)
		case query.Get("key-marker") == "t/a b" && query.Get("version-id-marker") == "v2":
			fmt.Fprintf(w, "<R><EncodingType>url</EncodingType><IsTruncated>false</IsTruncated>"+version+"</R>", false, 300)
		default:
			fmt.Fprintf(w, "<R><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated><NextKeyMarker>t/a+b</NextKeyMarker>"+
				"<NextVersionIdMarker>v2</NextVersionIdMarker>"+version+version+"</R>", true, 1, false, 20)
		}
	})
	require.Equal(t, map[string]int64{"t/a b": 320}, storagetest.Walked(t, store, "s3://lake", "s3://lake/t", storage.OldVersions))
}

func TestUploadsAddUpEveryPageOfPartsAndSkipThoseThatHaveEnded(t *testing.T) {
	store := faulty(t, nil, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Has("uploads"):
			fmt.Fprint(w, `<R><IsTruncated>false</IsTruncated><Upload><Key>t/a</Key><UploadId>1</UploadId></Upload>
				<Upload><Key>t/b</Key><UploadId>ended</UploadId></Upload></R>`)
		case query.Get("uploadId") == "ended":
			refuse(http.StatusNotFound, "NoSuchUpload")(w, r)
		default:
			fmt.Fprintf(w, "<R><IsTruncated>%t</IsTruncated><NextPartNumberMarker>1</NextPartNumberMarker><Part><Size>5</Size></Part></R>", !query.Has("part-number-marker"))
		}
	})
	require.Equal(t, map[string]int64{"t/a": 10}, storagetest.Walked(t, store, "s3://lake", "s3://lake/t", storage.Uploads))
}

func TestWhatAServerWillNotListIsNeverEmpty(t *testing.T) {
	for scope, permission := range map[storage.Scope]string{storage.OldVersions: "s3:ListBucketVersions", storage.Uploads: "s3:ListBucketMultipartUploads"} {
		err := walkError(t, faulty(t, nil, refuse(http.StatusForbidden, "AccessDenied")), scope)
		expectFailure(t, err, "allow "+permission)
		require.Equal(t, fault.Denied, fault.KindOf(err))
		require.ErrorIs(t, walkError(t, faulty(t, nil, refuse(http.StatusNotImplemented, "NotImplemented")), scope), storage.ErrCannotList)
	}
	minio := faulty(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Server", "MinIO")
		fmt.Fprint(w, "<R><IsTruncated>false</IsTruncated></R>")
	})
	require.ErrorIs(t, walkError(t, minio, storage.Uploads), storage.ErrCannotList)
}
