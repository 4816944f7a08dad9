package s3

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"lakehouse/common/internal/settings"
)

const (
	defaultRegion         = "us-east-1"
	defaultConnectTimeout = 10 * time.Second
	defaultRequestTimeout = 30 * time.Second
	defaultRetries        = 3
	defaultMaxRetryWait   = 2 * time.Second
	idleConnections       = 32
)

type config struct {
	endpoint       *url.URL
	region         string
	pathStyle      bool
	anonymous      bool
	credentials    aws.Credentials
	connectTimeout time.Duration
	requestTimeout time.Duration
	retries        int
	maxRetryWait   time.Duration
}

func readConfig(properties map[string]string) (config, error) {
	read := settings.NewReader(properties)
	c := config{
		endpoint:  read.Address("s3.endpoint"),
		region:    cmp.Or(read.String("s3.region", "client.region"), defaultRegion),
		anonymous: read.Bool(false, "s3.anonymous"),
		credentials: aws.Credentials{
			AccessKeyID:     read.String("s3.access-key-id", "client.access-key-id"),
			SecretAccessKey: read.String("s3.secret-access-key", "client.secret-access-key"),
			SessionToken:    read.String("s3.session-token", "client.session-token"),
		},
		connectTimeout: read.Duration(defaultConnectTimeout,
			"s3.connect-timeout", "http-client.apache.connection-timeout-ms", "http-client.urlconnection.connection-timeout-ms"),
		requestTimeout: read.Duration(defaultRequestTimeout,
			"s3.request-timeout", "http-client.apache.socket-timeout-ms", "http-client.urlconnection.socket-timeout-ms"),
		retries:      read.Count(defaultRetries, "s3.retry.num-retries"),
		maxRetryWait: read.Duration(defaultMaxRetryWait, "s3.retry.max-wait-ms"),
	}
	// Few self-hosted servers have a DNS name for each bucket.
	virtualHosts := read.Bool(c.endpoint == nil, "s3.force-virtual-addressing")
	c.pathStyle = read.Bool(!virtualHosts, "s3.path-style-access")
	if (c.credentials.AccessKeyID == "") != (c.credentials.SecretAccessKey == "") {
		read.Problemf("s3.access-key-id and s3.secret-access-key go together; set both")
	}
	return c, read.Err()
}

// newClient bypasses the SDK's default configuration, which would take keys and
// endpoints from the environment and ask the instance metadata service.
func (c config) newClient() *awss3.Client {
	options := awss3.Options{
		Region:       c.region,
		UsePathStyle: c.pathStyle,
		Credentials:  aws.AnonymousCredentials{},
		HTTPClient:   awshttp.NewBuildableClient().WithTransportOptions(c.configureTransport),
		// Many S3-compatible servers send no checksums, or wrong ones for a range.
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
		Retryer: retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = c.retries + 1
			o.MaxBackoff = c.maxRetryWait
			o.Retryables = append(o.Retryables, retry.RetryableHTTPStatusCode{
				Codes: map[int]struct{}{http.StatusTooManyRequests: {}},
			})
		}),
	}
	if c.endpoint != nil {
		options.BaseEndpoint = aws.String(c.endpoint.String())
	}
	if !c.anonymous {
		options.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return c.credentials, nil
		})
	}
	return awss3.New(options)
}

func (c config) configureTransport(transport *http.Transport) {
	dialer := net.Dialer{Timeout: c.connectTimeout}
	transport.MaxIdleConnsPerHost = idleConnections
	transport.TLSHandshakeTimeout = c.connectTimeout
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatientConn{conn, c.requestTimeout}, nil
	}
}

// impatientConn gives up on a server that falls silent. A limit on the whole
// request would instead cut off a large file on a slow link.
type impatientConn struct {
	net.Conn
	patience time.Duration
}

func (c impatientConn) Read(buffer []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(buffer)
}

// Write also renews the read deadline: a pooled connection is already waiting in Read.
func (c impatientConn) Write(buffer []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(buffer)
}
