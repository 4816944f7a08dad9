package rest

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"lakehouse/common/internal/settings"
)

// failure is a failed request. It wraps nothing, because the errors of
// libraries and servers can quote credentials.
type failure struct {
	message string
	// status is the catalog's HTTP status, or 0 if it gave none.
	status int
	// kind is the type in an Iceberg error reply, such as NoSuchTableException.
	kind       string
	transient  bool
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.message }

func isTransient(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func (c *client) quote(text string, moreSecrets ...string) string {
	return settings.Quote(text, append(c.config.secrets(), moreSecrets...)...)
}

func (c *client) refusal(response *http.Response, body []byte, token string) *failure {
	var parsed struct {
		Error struct{ Message, Type string }
	}
	_ = json.Unmarshal(body, &parsed) // a proxy's page says no more than its status
	status := response.StatusCode
	said := fmt.Sprintf("HTTP %d", status)
	if words := cmp.Or(parsed.Error.Message, parsed.Error.Type); words != "" {
		said += ": " + c.quote(words, token)
	}
	return &failure{
		message: fmt.Sprintf("the catalog at %s refused GET %s (%s); %s",
			c.config.root, response.Request.URL.EscapedPath(), said, c.advice(response)),
		status:     status,
		kind:       parsed.Error.Type,
		transient:  isTransient(status),
		retryAfter: retryAfter(response.Header),
	}
}

func (c *client) advice(response *http.Response) string {
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == statusTokenExpired:
		return c.accessAdvice(status)
	case isTransient(status):
		return "it is busy or failing, so try again later"
	case status < http.StatusBadRequest:
		if target, err := response.Location(); err == nil {
			return fmt.Sprintf("it redirects to %s://%s, so set uri to the catalog's address there", target.Scheme, target.Host)
		}
	}
	return "check uri, warehouse and prefix"
}

func (c *client) accessAdvice(status int) string {
	var property string
	switch {
	case c.config.oauth != nil:
		property = "credential and scope"
	case c.config.token != "":
		property = "token, which may have expired"
	case c.config.headers.Get("Authorization") != "":
		property = "header.Authorization"
	default:
		return "it needs credentials, so set token or credential"
	}
	if status == http.StatusForbidden {
		return "check " + property + ", and allow it to list namespaces and tables and to load tables"
	}
	return "check " + property
}

func (c *client) signInFailure(err error) *failure {
	server, _, _ := strings.Cut(c.config.oauth.TokenURL, "?")
	var refused *oauth2.RetrieveError
	if !errors.As(err, &refused) {
		if _, isNetwork := errors.AsType[*url.Error](err); isNetwork {
			return c.networkFailure(server, "uri and oauth2-server-uri", err)
		}
		return &failure{message: server + " did not answer with an OAuth2 token; check oauth2-server-uri"}
	}
	status := refused.Response.StatusCode
	said := fmt.Sprintf("HTTP %d", status)
	if words := c.quote(refused.ErrorCode + " " + refused.ErrorDescription); words != "" {
		said += ": " + words
	}
	advice := "check credential (client-id:client-secret), scope and oauth2-server-uri"
	if isTransient(status) {
		advice = "it is busy or failing, so try again later"
	}
	return &failure{
		message:    fmt.Sprintf("%s refused to issue a token (%s); %s", server, said, advice),
		transient:  isTransient(status),
		retryAfter: retryAfter(refused.Response.Header),
	}
}

func (c *client) networkFailure(server, properties string, err error) *failure {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{message: fmt.Sprintf("%s is not trusted (%v); name its certificate authority in SSL_CERT_FILE", server, untrusted.Err)}
	}
	// A timeout is not retried: a server that hangs would hold up each table several times over.
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return &failure{message: fmt.Sprintf("%s did not answer within %s; check %s, or raise rest.client.socket-timeout-ms",
			server, c.config.timeout, properties)}
	}
	return &failure{
		message:   fmt.Sprintf("cannot reach %s (%s); check %s, and that the server is running", server, c.quote(err.Error()), properties),
		transient: true,
	}
}
