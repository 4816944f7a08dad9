package s3

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"lakehouse/common/fault"
	"lakehouse/common/internal/awsauth"
	"lakehouse/common/internal/remote"
	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
)

var (
	errWebPage    = errors.New("a web page")
	errNotListing = errors.New("not a listing")
	amazonKeyID   = regexp.MustCompile(`^[A-Z0-9]{16,}$`)
)

// call is one request's bucket, address and keys. All calls share one client.
type call struct {
	config
	bucket string
	keys   aws.Credentials
	vended bool
	server remote.Server
}

// send makes a request, and believes that a key is missing only of a server that is known to find the bucket.
func send[In, Out any](ctx context.Context, p *protocol, request objectstore.Request,
	operation func(context.Context, In, ...func(*awss3.Options)) (Out, error), input In,
) (Out, error) {
	output, err := exchange(ctx, p, request, operation, input)
	if errors.Is(err, storage.ErrNotFound) {
		err = cmp.Or(p.confirmBucket(ctx, request), err)
	}
	return output, err
}

// confirmBucket lists a bucket once. With the bucket in the endpoint, or the wrong style
// of addressing, a server looks for every key in another place, and says that it is missing.
func (p *protocol) confirmBucket(ctx context.Context, request objectstore.Request) error {
	c, err := p.prepare(ctx, request)
	if _, confirmed := p.confirmed.Load(c.bucketKey()); confirmed || err != nil {
		return err
	}
	// Keys for one table may list its folders, and a refusal would set off the owner's alarms.
	folder := request.Key[:strings.LastIndexByte(request.Key, '/')+1]
	_, err = exchange(ctx, p, request, p.listObjects, &awss3.ListObjectsV2Input{
		Bucket: &request.Bucket, Prefix: &folder, Delimiter: aws.String("/"), MaxKeys: aws.Int32(1),
	})
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return remote.Fail(fault.Other, c.orAddressing("leave the bucket's name out of "+c.server.Setting),
			"%s takes a listing of bucket %q for a request for a file", c.server.Name, c.bucket)
	// Some keys may read, and list nothing.
	case err != nil && remote.FailureOf(err).Status != http.StatusForbidden:
		return err
	}
	p.confirmed.Store(c.bucketKey(), true)
	return nil
}

// exchange makes a request, and again if the bucket is in another region or a role's session has ended early.
func exchange[In, Out any](ctx context.Context, p *protocol, request objectstore.Request,
	operation func(context.Context, In, ...func(*awss3.Options)) (Out, error), input In,
) (output Out, _ error) {
	for moved, renewed := false, false; ; {
		c, err := p.prepare(ctx, request)
		if err != nil {
			return output, err
		}
		if output, err = operation(ctx, input, c.apply); err == nil {
			return output, nil
		}
		if actual := redirectedRegion(err); !moved && actual != "" && actual != c.region && awsauth.IsRegion(actual) {
			p.regions.Store(c.bucketKey(), actual)
			moved = true
			continue
		}
		err = c.explain(err)
		if renewed || c.vended || c.anonymous || fault.KindOf(err) != fault.Unauthenticated || !p.credentials.Refused(c.keys) {
			return output, err
		}
		renewed = true
	}
}

func (p *protocol) prepare(ctx context.Context, request objectstore.Request) (call, error) {
	c := call{bucket: request.Bucket}
	var err error
	if c.config, c.vended, err = p.config.withVended(request.Vended); err != nil {
		return c, fault.New(fault.Other, objectstore.VendedAdvice, "the catalog vended settings that cannot be used (%s)", err.Error())
	}
	switch {
	case strings.Contains(c.bucket, "@"):
		return c, fault.New(fault.Misconfigured, "write it as "+c.scheme+"://bucket/key", "a bucket's name cannot hold @")
	case c.scheme == "oss" && c.endpoint == nil:
		return c, fault.New(fault.Misconfigured, "set oss.endpoint, such as https://oss-cn-hangzhou.aliyuncs.com", "no OSS endpoint is set")
	case c.anonymous:
	case c.auth.IsFixed():
		c.keys = c.auth.Keys
	case c.scheme == "oss":
		return c, fault.New(fault.Unauthenticated, "set client.access-key-id and client.access-key-secret", "no OSS keys are set")
	default:
		if c.keys, err = p.credentials.Retrieve(ctx); err != nil {
			return c, err
		}
	}
	name := "Amazon S3"
	if c.endpoint != nil {
		name = remote.NameOf(c.endpoint)
	} else if !c.anonymous && !amazonKeyID.MatchString(c.keys.AccessKeyID) {
		return c, fault.New(fault.Misconfigured, "set s3.endpoint to your S3 server's address, such as http://minio:9000",
			"no endpoint is set, so the request would go to Amazon S3, but the access key is not one of Amazon's")
	}
	c.server = p.network.Server(name, c.scheme+".endpoint", c.keys.SecretAccessKey, c.keys.SessionToken)
	if learned, ok := p.regions.Load(c.bucketKey()); ok {
		c.region, _ = learned.(string)
	}
	return c, nil
}

func (c call) bucketKey() string { return c.server.Name + " " + c.bucket }

func (c call) apply(options *awss3.Options) {
	options.Region, options.UsePathStyle, options.Credentials = c.region, c.pathStyle, nil
	if !c.anonymous {
		options.Credentials = credentials.StaticCredentialsProvider{Value: c.keys}
	}
	if c.endpoint != nil {
		options.BaseEndpoint = aws.String(c.endpoint.String())
	}
}

// webPageRefuser keeps a console's page, which comes for any path, from passing for a file.
type webPageRefuser struct{ client *http.Client }

func (w webPageRefuser) Do(request *http.Request) (*http.Response, error) {
	response, err := w.client.Do(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices && objectstore.IsWebPage(response.Header) &&
		response.Header.Get("X-Amz-Request-Id") == "" && response.Header.Get("ETag") == "" {
		_ = response.Body.Close()
		return nil, errWebPage
	}
	return response, err
}
