// Package remote has what the drivers that speak HTTP share: a transport that
// gives up on silence, retries with backoff, and the words for a failed request.
package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

// Failure is a failed request. It never wraps a library's error, because those
// can quote credentials.
type Failure struct {
	Fault fault.Error
	// Status is the HTTP status, or 0 if the server gave none.
	Status int
	// Code is the server's own name for the error, such as NoSuchBucket.
	Code string
	// Transient means that the same request may succeed in a moment.
	Transient  bool
	TimedOut   bool
	RetryAfter time.Duration
}

func (f *Failure) Error() string { return f.Fault.Error() }
func (f *Failure) Unwrap() error { return &f.Fault }

// IsReply is for fault.WasAnswered.
func (f *Failure) IsReply() bool { return f.Status != 0 }

// Fail returns a Failure whose cause is formatted as by fmt.Sprintf.
func Fail(kind fault.Kind, advice, format string, args ...any) *Failure {
	return &Failure{Fault: fault.Error{Kind: kind, Cause: errors.New(fmt.Sprintf(format, args...)), Advice: advice}} //nolint:staticcheck // Errorf would let %w wrap
}

// Answered notes the reply that a failure came from. A busy server's is worth a retry.
func (f *Failure) Answered(response *http.Response, code string) *Failure {
	f.Status, f.Code, f.RetryAfter = response.StatusCode, code, retryAfter(response.Header)
	f.Transient = f.Transient || f.Fault.Kind == fault.Busy
	return f
}

// IsBusy reports whether a status means throttling or a passing failure.
func IsBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// Server is how errors speak of a server.
type Server struct {
	Name string
	// Setting names the properties that hold its address.
	Setting        string
	Timeout        time.Duration
	TimeoutSetting string
	// Secrets are removed from whatever the server or a library says.
	Secrets []string
}

// NameOf leaves off an address's path and query, which can hold a signature.
func NameOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

// Quote prepares the server's words for an error.
func (s Server) Quote(text string) string { return settings.Quote(text, s.Secrets...) }

// Busy explains a reply that asks the caller to slow down.
func (s Server) Busy(status int, said string) *Failure {
	return Fail(fault.Busy, "try again later, or lower max-concurrent-requests",
		"%s is busy or failing (%s)", s.Name, strings.TrimSuffix(fmt.Sprintf("HTTP %d, %s", status, s.Quote(said)), ", "))
}

// NoReply explains a request that got no whole HTTP reply.
func (s Server) NoReply(err error) *Failure {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return Fail(fault.Unreachable, "check that "+s.Setting+" uses the name in the certificate", "%s is not trusted (%v)", s.Name, mismatch)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Fail(fault.Unreachable, "name its certificate authority in SSL_CERT_FILE", "%s is not trusted (%v)", s.Name, untrusted.Err)
	}
	if unknown, ok := errors.AsType[*net.DNSError](err); ok {
		failed := Fail(fault.Unreachable, "check "+s.Setting, "cannot find the host %s", unknown.Name)
		failed.Transient, failed.TimedOut = !unknown.IsNotFound && !unknown.IsTimeout, unknown.IsTimeout
		return failed
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		failed := Fail(fault.Unreachable, "check "+s.Setting+", or raise "+s.TimeoutSetting, "%s did not answer within %s", s.Name, s.Timeout)
		failed.TimedOut = true
		return failed
	}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return Fail(fault.Unreachable, "start "+s.Setting+" with http://, or check its port", "%s does not speak HTTPS", s.Name)
	case errors.Is(err, errInstanceMetadata):
		return Fail(fault.Misconfigured, "check "+s.Setting, "%s is at a link-local or instance metadata address, which is never asked for tables", s.Name)
	case errors.Is(err, errWantsTLS):
		return Fail(fault.Unreachable, "start "+s.Setting+" with https://", "%s speaks only HTTPS", s.Name)
	}
	failed := Fail(fault.Unreachable, "check "+s.Setting+", and that the server is running", "cannot reach %s (%s)", s.Name, s.Quote(err.Error()))
	failed.Transient = true
	return failed
}

// FailureOf returns the Failure in err, or the zero value.
func FailureOf(err error) Failure {
	if failed, ok := errors.AsType[*Failure](err); ok {
		return *failed
	}
	return Failure{}
}
