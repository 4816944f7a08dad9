package s3

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
)

// uploadsInPage is low, as each upload takes a request of its own, and a page is retried whole.
const uploadsInPage = 100

func (p *protocol) oldVersions(ctx context.Context, folder objectstore.Request, token string) (objectstore.Page, error) {
	if token == "" && p.wasNeverVersioned(ctx, folder) {
		return objectstore.Page{}, nil
	}
	input := &awss3.ListObjectVersionsInput{Bucket: &folder.Bucket, Prefix: &folder.Key, EncodingType: types.EncodingTypeUrl}
	input.KeyMarker, input.VersionIdMarker = markersOf(token)
	listing, err := send(ctx, p, folder, p.client().ListObjectVersions, input)
	if err != nil {
		return objectstore.Page{}, explainHidden(err, "old versions", "s3:ListBucketVersions")
	}
	if listing.IsTruncated == nil {
		return objectstore.Page{}, fmt.Errorf("old versions: %w", storage.ErrCannotList)
	}
	page := objectstore.Page{Truncated: *listing.IsTruncated, Next: tokenOf(keyOf(listing.EncodingType, listing.NextKeyMarker), listing.NextVersionIdMarker)}
	for _, version := range listing.Versions {
		if version.IsLatest != nil && !*version.IsLatest {
			page.Objects = append(page.Objects, storage.Object{
				Path: folder.PathOf(keyOf(listing.EncodingType, version.Key)), Size: aws.ToInt64(version.Size),
				Modified: aws.ToTime(version.LastModified), ETag: unquote(version.ETag), StorageClass: className(version.StorageClass),
			})
		}
	}
	return page, nil
}

// wasNeverVersioned spares listing every file a second time. If the server will not say, the listing does.
func (p *protocol) wasNeverVersioned(ctx context.Context, folder objectstore.Request) bool {
	versioning, err := exchange(ctx, p, folder, p.client().GetBucketVersioning, &awss3.GetBucketVersioningInput{Bucket: &folder.Bucket})
	return err == nil && versioning.Status == ""
}

func (p *protocol) uploads(ctx context.Context, folder objectstore.Request, token string) (objectstore.Page, error) {
	input := &awss3.ListMultipartUploadsInput{Bucket: &folder.Bucket, Prefix: &folder.Key, MaxUploads: aws.Int32(uploadsInPage)}
	input.KeyMarker, input.UploadIdMarker = markersOf(token)
	listing, err := send(ctx, p, folder, p.client().ListMultipartUploads, input)
	if err != nil {
		return objectstore.Page{}, explainHidden(err, "unfinished uploads", "s3:ListBucketMultipartUploads")
	}
	// MinIO takes the prefix for a whole key, so its empty answer says nothing.
	response, _ := awsmiddleware.GetRawResponse(listing.ResultMetadata).(*smithyhttp.Response)
	if listing.IsTruncated == nil || len(listing.Uploads) == 0 && response != nil && response.Header.Get("Server") == "MinIO" {
		return objectstore.Page{}, fmt.Errorf("unfinished uploads: %w", storage.ErrCannotList)
	}
	page := objectstore.Page{Truncated: *listing.IsTruncated, Next: tokenOf(aws.ToString(listing.NextKeyMarker), listing.NextUploadIdMarker)}
	for _, upload := range listing.Uploads {
		size, err := p.sizeOfParts(ctx, folder, upload)
		if remote.FailureOf(err).Code == "NoSuchUpload" {
			continue // It has ended since it was listed.
		}
		if err != nil {
			return objectstore.Page{}, explainHidden(err, "the parts of unfinished uploads", "s3:ListMultipartUploadParts")
		}
		page.Objects = append(page.Objects, storage.Object{
			Path: folder.PathOf(aws.ToString(upload.Key)), Size: size, Modified: aws.ToTime(upload.Initiated), StorageClass: className(upload.StorageClass),
		})
	}
	return page, nil
}

func (p *protocol) sizeOfParts(ctx context.Context, folder objectstore.Request, upload types.MultipartUpload) (size int64, _ error) {
	input := &awss3.ListPartsInput{Bucket: &folder.Bucket, Key: upload.Key, UploadId: upload.UploadId}
	for {
		listing, err := send(ctx, p, folder, p.client().ListParts, input)
		if err != nil {
			return 0, err
		}
		for _, part := range listing.Parts {
			size += aws.ToInt64(part.Size)
		}
		if !aws.ToBool(listing.IsTruncated) {
			return size, nil
		}
		if next := aws.ToString(listing.NextPartNumberMarker); next == "" || next == aws.ToString(input.PartNumberMarker) {
			return 0, fault.New(fault.Other, "check the server, and any proxy before it", "the server cut a list of parts short and gave no way to continue it")
		}
		input.PartNumberMarker = listing.NextPartNumberMarker
	}
}

// explainHidden names the permission, since keys that read tables seldom have it.
func explainHidden(err error, what, permission string) error {
	switch failed := remote.FailureOf(err); {
	case failed.Status == http.StatusNotImplemented, failed.Status == http.StatusMethodNotAllowed:
		return fmt.Errorf("%s: %w", what, storage.ErrCannotList)
	case fault.KindOf(err) == fault.Denied:
		return fault.New(fault.Denied, "allow "+permission, "the server refused to list %s (%s)", what, cmp.Or(failed.Code, "access denied"))
	}
	return err
}

// tokenOf packs the two markers by which these listings continue.
func tokenOf(key string, id *string) string {
	if key == "" && aws.ToString(id) == "" {
		return ""
	}
	return url.Values{"key": {key}, "id": {aws.ToString(id)}}.Encode()
}

func markersOf(token string) (key, id *string) {
	markers, _ := url.ParseQuery(token)
	if value := markers.Get("key"); value != "" {
		key = &value
	}
	if value := markers.Get("id"); value != "" {
		id = &value
	}
	return key, id
}
