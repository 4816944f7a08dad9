package s3

import (
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
)

// explain turns the SDK's error into a cause and a cure.
func (c call) explain(err error) error {
	var code, message string
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code, message = refusal.ErrorCode(), refusal.ErrorMessage()
	}
	// Not "NotFound", the SDK's name for any 404 without an S3 error in it, such as a web server's.
	if code == "NoSuchKey" {
		return storage.ErrNotFound
	}
	response := responseOf(err) //nolint:bodyclose // the SDK has closed it
	if response == nil || response.StatusCode < http.StatusMultipleChoices {
		return c.explainNoReply(err)
	}
	failed := c.explainRefusal(response.StatusCode, c.server.Quote(code), c.server.Quote(message))
	if kind := failed.Fault.Kind; c.vended && code != "RequestTimeTooSkewed" && (kind == fault.Unauthenticated || kind == fault.Denied) {
		failed.Fault.Advice = objectstore.VendedAdvice
	}
	return failed.Answered(response, code)
}

func (c call) explainRefusal(status int, code, message string) *remote.Failure {
	server, endpoint, keys := c.server.Name, c.server.Setting, c.auth.Spelling
	switch code {
	case "NoSuchBucket":
		return remote.Fail(fault.Other, c.orAddressing("check the bucket's name and "+endpoint+", or create it"),
			"bucket %q does not exist at %s", c.bucket, server)
	case "InvalidAccessKeyId":
		advice := "check " + keys.ID + " and " + endpoint
		if c.endpoint == nil {
			advice = "check " + keys.ID + ", and set s3.endpoint if the keys are for another server, such as MinIO"
		}
		return remote.Fail(fault.Unauthenticated, advice, "%s does not know the access key", server)
	case "SignatureDoesNotMatch":
		return remote.Fail(fault.Unauthenticated, c.orAddressing("check "+keys.Secret), "%s refused the request's signature", server)
	case "ExpiredToken", "InvalidToken", "InvalidTokenId", "TokenRefreshRequired", "SecurityTokenExpired", "InvalidSecurityToken":
		return remote.Fail(fault.Unauthenticated, "renew "+keys.Token+" and its keys", "the session token has expired or is not valid")
	case "RequestTimeTooSkewed":
		return remote.Fail(fault.Unauthenticated, "set the clock right, as with NTP", "this machine's clock is too far from that of %s", server)
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegion":
		return remote.Fail(fault.Other, "check "+c.scheme+".region and "+endpoint, "bucket %q is not in region %s (%s: %s)", c.bucket, c.region, code, message)
	case "SecondLevelDomainForbidden", "PathStyleDomainForbidden":
		return remote.Fail(fault.Other, "set "+c.scheme+".path-style-access=false", "%s wants the bucket's name in the host name", server)
	case "InvalidObjectState":
		return remote.Fail(fault.Other, "restore it, and keep lifecycle rules away from metadata folders", "the file is archived")
	case "SlowDown", "RequestTimeout", "Throttling", "ThrottlingException", "RequestLimitExceeded":
		return c.server.Busy(status, code)
	}
	switch {
	case strings.Contains(message, "API port"): // MinIO's console
		return c.notS3("is a web console, not an S3 server")
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && c.anonymous:
		return remote.Fail(fault.Unauthenticated, "remove "+c.scheme+".anonymous, and set "+keys.ID+" and "+keys.Secret, "access denied (%s)", code)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return remote.Fail(fault.Denied, c.orAddressing("allow "+c.auth.Describe(c.keys)+" s3:GetObject and s3:ListBucket on the bucket"),
			"access denied to bucket %q (%s: %s)", c.bucket, code, message)
	case remote.IsBusy(status):
		return c.server.Busy(status, code)
	}
	return remote.Fail(fault.Other, c.orAddressing("check that "+endpoint+" is an S3 server's address, with the port of its API"),
		"%s answered HTTP %d (%s: %s)", server, status, code, message)
}

func (c call) explainNoReply(err error) *remote.Failure {
	switch {
	case errors.Is(err, errWebPage):
		return c.notS3("answered with a web page")
	case errors.Is(err, errNotListing):
		return c.notS3("did not answer with an S3 listing")
	}
	failed := c.server.NoReply(err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, wrongName := errors.AsType[x509.HostnameError](err)
	switch {
	case c.usesOwnVirtualHosts() && (unknownHost || wrongName):
		failed.Fault.Advice = "set " + c.scheme + ".path-style-access=true, as the bucket's name was put before the host of " + c.server.Setting
	case c.endpoint == nil:
		failed.Fault.Advice = "set s3.endpoint if the bucket is not Amazon's, or else check s3.region and the network"
	}
	return failed
}

func (c call) notS3(what string) *remote.Failure {
	return remote.Fail(fault.Unreachable,
		c.orAddressing("give "+c.server.Setting+" the port of the S3 API and not the console's (on MinIO, 9000 and not 9001)"), "%s %s", c.server.Name, what)
}

// usesOwnVirtualHosts reports whether the bucket goes in the host name of a server that may not expect it there.
func (c call) usesOwnVirtualHosts() bool {
	return c.endpoint != nil && !c.pathStyle && !isAlibaba(c.endpoint) &&
		!strings.HasSuffix(c.endpoint.Hostname(), ".amazonaws.com") && net.ParseIP(c.endpoint.Hostname()) == nil
}

// orAddressing adds the other cause of many refusals: such a server takes the key's first folder for the bucket.
func (c call) orAddressing(advice string) string {
	if !c.usesOwnVirtualHosts() {
		return advice
	}
	return "set " + c.scheme + ".path-style-access=true unless the server takes buckets in its host name, or else " + advice
}

func responseOf(err error) *http.Response {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil {
		return failure.Response.Response
	}
	return nil
}

func redirectedRegion(err error) string {
	response := responseOf(err) //nolint:bodyclose // the SDK has closed it
	if response == nil {
		return ""
	}
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest:
		return response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}
