package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
)

// explain turns the SDK's error into a cause and a fix. The original is not
// wrapped, because some servers echo credentials.
func (s *store) explain(ctx context.Context, where location, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// NotFound is the SDK's name for any 404 without an S3 error in it, such as a web server's.
	if codeOf(err) == "NoSuchKey" {
		return fmt.Errorf("%s: %w", where, storage.ErrNotFound)
	}
	if status := statusOf(err); status >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: %s", where, s.explainRefusal(where.bucket, status, err))
	}
	return fmt.Errorf("%s: %s", where, s.explainNoReply(err))
}

func (s *store) explainRefusal(bucket string, status int, err error) string {
	code := s.quote(codeOf(err))
	switch code {
	case "NoSuchBucket":
		return fmt.Sprintf("bucket %q does not exist at %s; check its name, s3.endpoint and s3.path-style-access", bucket, s.server())
	case "InvalidAccessKeyId":
		return s.server() + " does not know the access key; check s3.access-key-id and s3.endpoint"
	case "SignatureDoesNotMatch":
		return s.server() + " refused the request's signature; check s3.secret-access-key"
	case "ExpiredToken", "InvalidToken", "TokenRefreshRequired":
		return "the session token has expired or is not valid; renew s3.session-token and its keys"
	case "RequestTimeTooSkewed":
		return "this machine's clock is too far from that of " + s.server() + "; set it right"
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		return fmt.Sprintf("bucket %q is not in region %s (%s); check s3.region and s3.endpoint", bucket, s.config.region, code)
	case "InvalidObjectState":
		return "the file is archived; restore it, and keep lifecycle rules away from metadata folders"
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Sprintf("access denied (%s); check s3.access-key-id and s3.secret-access-key, "+
			"and allow them s3:GetObject and s3:ListBucket on bucket %q", code, bucket)
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return fmt.Sprintf("%s is busy or failing (HTTP %d, %s); try later, or raise s3.retry.num-retries", s.server(), status, code)
	}
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		code += ": " + s.quote(refusal.ErrorMessage())
	}
	return fmt.Sprintf("%s answered HTTP %d (%s); check that s3.endpoint is an S3 server's address", s.server(), status, code)
}

func (s *store) explainNoReply(err error) string {
	var (
		unknownHost *net.DNSError
		untrusted   *tls.CertificateVerificationError
		transport   *url.Error
	)
	switch {
	case errors.As(err, &unknownHost):
		return fmt.Sprintf("cannot find the host %s; check s3.endpoint, s3.region and s3.path-style-access", unknownHost.Name)
	case errors.As(err, &untrusted):
		return fmt.Sprintf("%s is not trusted (%v); name its certificate authority in SSL_CERT_FILE", s.server(), untrusted.Err)
	case errors.As(err, &transport) && transport.Timeout():
		return s.server() + " did not answer in time; check s3.endpoint, or raise s3.request-timeout"
	case transport != nil:
		return fmt.Sprintf("cannot reach %s (%s); check s3.endpoint", s.server(), s.quote(transport.Err.Error()))
	}
	return fmt.Sprintf("the request to %s failed (%s); check s3.endpoint and s3.region", s.server(), s.quote(err.Error()))
}

func (s *store) server() string {
	if s.config.endpoint == nil {
		return "Amazon S3"
	}
	return s.config.endpoint.Scheme + "://" + s.config.endpoint.Host
}

func (s *store) quote(text string) string {
	return settings.Quote(text, s.config.credentials.SecretAccessKey, s.config.credentials.SessionToken)
}

func codeOf(err error) string {
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		return refusal.ErrorCode()
	}
	return ""
}

func responseOf(err error) *smithyhttp.Response {
	var failure *smithyhttp.ResponseError
	if errors.As(err, &failure) && failure.Response != nil && failure.Response.Response != nil {
		return failure.Response
	}
	return nil
}

func statusOf(err error) int {
	if response := responseOf(err); response != nil {
		return response.StatusCode
	}
	return 0
}

func redirectedRegion(err error) string {
	if status := statusOf(err); status != http.StatusMovedPermanently && status != http.StatusBadRequest {
		return ""
	}
	return responseOf(err).Header.Get("X-Amz-Bucket-Region")
}
