// Package s3 reads tables on Amazon S3 and on servers that speak its protocol.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"lakehouse/common/storage"
)

type store struct {
	config config
	client func() *awss3.Client
	// regions holds the buckets that turned out to be outside the configured region.
	regions sync.Map
}

// New returns the store for s3, s3a and s3n paths in any bucket. It checks the
// properties and makes no request.
func New(_ context.Context, properties map[string]string) (storage.Store, error) {
	config, err := readConfig(properties)
	if err != nil {
		return nil, err
	}
	return &store{config: config, client: sync.OnceValue(config.newClient)}, nil
}

type location struct{ bucket, key string }

func (l location) String() string { return "s3://" + l.bucket + "/" + l.key }

// locate splits a path by hand, as a URL parser would decode the key and cut it at "?" or "#".
func (s *store) locate(path string) (location, error) {
	rest, isS3 := strings.CutPrefix(storage.Identity(path), "s3://")
	bucket, key, _ := strings.Cut(rest, "/")
	switch {
	case strings.Contains(bucket, "@"):
		return location{}, errors.New("an S3 path cannot hold keys; set s3.access-key-id and s3.secret-access-key")
	case !isS3 || bucket == "":
		return location{}, fmt.Errorf("%s is not an S3 path; write it as s3://bucket/key", path)
	case !s.config.anonymous && !s.config.credentials.HasKeys():
		return location{}, fmt.Errorf("%s: no S3 keys are set; set s3.access-key-id and s3.secret-access-key, "+
			"or s3.anonymous=true for a public bucket", path)
	}
	return location{bucket, key}, nil
}

func (s *store) locateFile(path string) (location, error) {
	file, err := s.locate(path)
	if err == nil && file.key == "" {
		return location{}, fmt.Errorf("%s is a bucket: %w", path, storage.ErrNotFound)
	}
	return file, err
}

func (s *store) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := s.locateFile(path)
	if err != nil {
		return nil, err
	}
	output, err := send(ctx, s, file.bucket, s.client().GetObject, &awss3.GetObjectInput{Bucket: &file.bucket, Key: &file.key})
	if err != nil {
		return nil, s.explain(ctx, file, err)
	}
	return download{output.Body, ctx, file}, nil
}

// Stat asks for the first byte. The reply to a HEAD has no body, and so cannot
// tell a missing key from a missing bucket, nor say why it was refused.
func (s *store) Stat(ctx context.Context, path string) (storage.Object, error) {
	file, err := s.locateFile(path)
	if err != nil {
		return storage.Object{}, err
	}
	output, err := send(ctx, s, file.bucket, s.client().GetObject,
		&awss3.GetObjectInput{Bucket: &file.bucket, Key: &file.key, Range: aws.String("bytes=0-0")})
	if statusOf(err) == http.StatusRequestedRangeNotSatisfiable || codeOf(err) == "InvalidObjectState" {
		return s.head(ctx, file) // empty or archived
	}
	if err != nil {
		return storage.Object{}, s.explain(ctx, file, err)
	}
	defer output.Body.Close()
	// Reading to the end lets the connection be used again.
	_, _ = io.CopyN(io.Discard, output.Body, 2)
	_, total, _ := strings.Cut(aws.ToString(output.ContentRange), "/")
	size, err := strconv.ParseInt(total, 10, 64)
	if err != nil {
		return s.head(ctx, file) // the server ignored the range
	}
	return storage.Object{Path: file.String(), Size: size, Modified: aws.ToTime(output.LastModified), ETag: unquote(output.ETag)}, nil
}

func (s *store) head(ctx context.Context, file location) (storage.Object, error) {
	output, err := send(ctx, s, file.bucket, s.client().HeadObject, &awss3.HeadObjectInput{Bucket: &file.bucket, Key: &file.key})
	if err != nil {
		return storage.Object{}, s.explain(ctx, file, err)
	}
	return storage.Object{
		Path: file.String(), Size: aws.ToInt64(output.ContentLength), Modified: aws.ToTime(output.LastModified), ETag: unquote(output.ETag),
	}, nil
}

func (s *store) List(ctx context.Context, path string) ([]storage.Object, error) {
	folder, err := s.locate(path)
	if err != nil {
		return nil, err
	}
	if folder.key != "" && !strings.HasSuffix(folder.key, "/") {
		folder.key += "/"
	}
	input := &awss3.ListObjectsV2Input{
		Bucket: &folder.bucket, Prefix: &folder.key, Delimiter: aws.String("/"),
		EncodingType: types.EncodingTypeUrl, // XML cannot carry every key
	}
	var objects []storage.Object
	exists := folder.key == ""
	for tokens := map[string]bool{"": true}; ; {
		page, err := send(ctx, s, folder.bucket, s.client().ListObjectsV2, input)
		if err != nil {
			return nil, s.explain(ctx, folder, err)
		}
		if page.IsTruncated == nil && page.Name == nil {
			return nil, fmt.Errorf("%s: %s did not answer with an S3 listing; check s3.endpoint", folder, s.server())
		}
		exists = exists || len(page.Contents)+len(page.CommonPrefixes) > 0
		objects = append(objects, children(folder, page)...)
		if !aws.ToBool(page.IsTruncated) {
			break
		}
		token := aws.ToString(page.NextContinuationToken)
		if tokens[token] {
			return nil, fmt.Errorf("%s: %s cut the listing short and gave no way to continue it", folder, s.server())
		}
		tokens[token], input.ContinuationToken = true, &token
	}
	if !exists {
		return nil, fmt.Errorf("%s: %w", folder, storage.ErrNotFound)
	}
	return objects, nil
}

func children(folder location, page *awss3.ListObjectsV2Output) []storage.Object {
	var objects []storage.Object
	for _, prefix := range page.CommonPrefixes {
		key := strings.TrimSuffix(keyOf(page, prefix.Prefix), "/")
		objects = append(objects, storage.Object{Path: location{folder.bucket, key}.String(), IsFolder: true})
	}
	for _, object := range page.Contents {
		// Hadoop marks a folder with an empty object of the folder's own name.
		if key := keyOf(page, object.Key); key != folder.key {
			objects = append(objects, storage.Object{
				Path: location{folder.bucket, key}.String(), Size: aws.ToInt64(object.Size),
				Modified: aws.ToTime(object.LastModified), ETag: unquote(object.ETag),
			})
		}
	}
	return objects
}

// keyOf decodes a listed key only if the server says that it encoded it.
func keyOf(page *awss3.ListObjectsV2Output, listed *string) string {
	key := aws.ToString(listed)
	if decoded, err := url.QueryUnescape(key); err == nil && page.EncodingType == types.EncodingTypeUrl {
		return decoded
	}
	return key
}

func unquote(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

// send makes a request, and makes it again if the reply says that the bucket is in another region.
func send[In, Out any](ctx context.Context, s *store, bucket string,
	operation func(context.Context, In, ...func(*awss3.Options)) (Out, error), input In,
) (Out, error) {
	region := s.config.region
	if learned, ok := s.regions.Load(bucket); ok {
		region, _ = learned.(string)
	}
	inRegion := func(options *awss3.Options) { options.Region = region }
	output, err := operation(ctx, input, inRegion)
	if actual := redirectedRegion(err); actual != "" && actual != region {
		region = actual
		s.regions.Store(bucket, region)
		return operation(ctx, input, inRegion)
	}
	return output, err
}

// download is a file's body. Its errors do not wrap io.ErrUnexpectedEOF, which
// a decoder would report as a damaged file rather than a broken connection.
type download struct {
	io.ReadCloser
	ctx  context.Context
	file location
}

func (d download) Read(buffer []byte) (int, error) {
	n, err := d.ReadCloser.Read(buffer)
	switch {
	case err == nil || err == io.EOF:
		return n, err
	case d.ctx.Err() != nil:
		return n, d.ctx.Err()
	}
	return n, fmt.Errorf("%s: the download was cut short (%s); check the network and the S3 server", d.file, err.Error())
}
