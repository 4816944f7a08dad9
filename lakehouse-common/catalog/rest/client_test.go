package rest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/internal/awsauth/awstest"
)

const secret = "hunter2+/x"

func expectFailureWithoutSecret(t *testing.T, err error, want string) {
	t.Helper()
	catalogtest.ExpectFailure(t, err, want)
	if strings.Contains(fmt.Sprint(err), "hunter2") {
		t.Errorf("the error holds the secret: %v", err)
	}
}

// requireOAuth makes the server issue numbered tokens and accept only the latest.
func requireOAuth(s *server, lifetimeSeconds int) (issued *int) {
	issued = new(int)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/v1/oauth/tokens" {
			return r.Header.Get("Authorization") != fmt.Sprint("Bearer t", *issued) && refuse(w, 419, "AuthenticationTimeoutException")
		}
		got := strings.Join([]string{r.FormValue("grant_type"), r.FormValue("client_id"), r.FormValue("scope"), r.Header.Get("Realm")}, " ")
		if got != "client_credentials id catalog eu" || r.FormValue("client_secret") != secret+":more" {
			return send(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": r.PostForm.Encode()})
		}
		*issued++
		return send(w, http.StatusOK, object{"access_token": fmt.Sprint("t", *issued), "token_type": "bearer", "expires_in": lifetimeSeconds})
	}
	return issued
}

func oauthProperties() map[string]string {
	return map[string]string{"credential": "id:" + secret + ":more", "header.Realm": "eu"}
}

func TestOAuthTokenIsReusedUntilItIsRefused(t *testing.T) {
	s := newServer(t, "db.t")
	issued := requireOAuth(s, 3600)
	opened := s.open(oauthProperties())
	catalogtest.ExpectTables(t, opened, "db.t")
	if *issued != 1 {
		t.Errorf("signed in %d times; want 1", *issued)
	}
	*issued = 10
	catalogtest.ExpectTables(t, opened, "db.t")
	if *issued != 11 {
		t.Errorf("signed in %d times after the token was revoked; want 1", *issued-10)
	}
}

func TestOAuthTokenIsRenewedBeforeItExpires(t *testing.T) {
	s := newServer(t)
	issued := requireOAuth(s, 1)
	catalogtest.ExpectTables(t, s.open(oauthProperties()))
	if *issued != 2 {
		t.Errorf("signed in %d times; want once for each of 2 requests", *issued)
	}
}

func TestSeparateOAuthServerGetsNoneOfTheCatalogsHeaders(t *testing.T) {
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "" || r.FormValue("audience") != "lake" || r.FormValue("scope") != "a b" || r.FormValue("client_secret") != secret {
			t.Errorf("the issuer got %v and %v", r.Header, r.Form)
		}
		send(w, http.StatusOK, object{"access_token": "issued"})
	}))
	defer issuer.Close()
	s := newServer(t, "db.t")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("Authorization")+r.Header.Get("X-Key") != "Bearer issuedkey" && refuse(w, http.StatusUnauthorized, "NotAuthorized")
	}
	catalogtest.ExpectTables(t, s.open(map[string]string{
		"credential": secret, "oauth2-server-uri": issuer.URL, "audience": "lake", "scope": "a b", "header.X-Key": "key",
	}), "db.t")
}

func TestRefusedCredentialsAreNamedButNotQuoted(t *testing.T) {
	s := newServer(t)
	requireOAuth(s, 3600)
	_, err := s.tryOpen(map[string]string{"credential": "id:" + secret})
	expectFailureWithoutSecret(t, err, "invalid_client")
	expectFailureWithoutSecret(t, err, "check credential")

	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			return send(w, http.StatusOK, object{"access_token": "hunter2-issued"})
		}
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		return send(w, http.StatusUnauthorized, object{"error": object{"message": "who is " + token}})
	}
	for want, properties := range map[string]map[string]string{
		"set token or credential":    nil,
		"check token":                {"token": secret},
		"check header.Authorization": {"header.Authorization": "Basic " + secret},
		"check credential and scope": {"credential": "id:right"},
	} {
		_, err := s.tryOpen(properties)
		expectFailureWithoutSecret(t, err, want)
	}
}

func TestBadProperties(t *testing.T) {
	awstest.Isolate(t)
	s := newServer(t)
	for _, test := range []struct{ key, value, want string }{
		{"uri", "", "needs the property uri"},
		{"uri", "thrift://127.0.0.1:9083", "not a web address"},
		{"uri", "http://id:hunter2@127.0.0.1", "user name or password"},
		{"uri", s.URL + "?token=hunter2", "after ? or #"},
		{"token", "hunter2\nmore", "line break"},
		{"header.X-Key", "hunter2\r\nX-Other: 1", "not a valid HTTP header"},
		{"rest.sigv4-enabled", "true", "SigV4 needs a region"},
		{"rest.auth.type", "google", "not supported"},
		{"max-concurrent-requests", "0", "1 or more"},
		{"rest-page-size", "many", "whole number"},
	} {
		_, err := s.tryOpen(map[string]string{test.key: test.value})
		expectFailureWithoutSecret(t, err, test.want)
	}
}

func TestWhatIsRetried(t *testing.T) {
	for name, test := range map[string]struct {
		fault   func(http.ResponseWriter)
		retried bool
	}{
		"429": {func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}, true},
		"503":       {func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) }, true},
		"cut short": {func(w http.ResponseWriter) { w.Header().Set("Content-Length", "100"); fmt.Fprint(w, "{}") }, true},
		"403":       {func(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) }, false},
		"come back tomorrow": {func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusServiceUnavailable)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, requests := newServer(t), 0
			s.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
				if requests++; requests == 1 {
					test.fault(w)
				}
				return requests == 1
			}
			if _, err := s.tryOpen(map[string]string{"rest.client.max-retries": "1"}); (err == nil) != test.retried {
				t.Errorf("got %v after %d requests", err, requests)
			}
		})
	}
}

func TestUntrustedCertificate(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	_, err := newServer(t).tryOpen(map[string]string{"uri": untrusted.URL})
	catalogtest.ExpectFailure(t, err, "SSL_CERT_FILE")
}

func TestServerThatHangs(t *testing.T) {
	s := newServer(t)
	s.intercept = func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true }
	_, err := s.tryOpen(map[string]string{"rest.client.socket-timeout-ms": "20"})
	catalogtest.ExpectFailure(t, err, "did not answer within 20ms")
}

func TestCredentialsDoNotFollowARedirectToAnotherServer(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed the redirect") }))
	defer elsewhere.Close()
	s := newServer(t)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		return true
	}
	_, err := s.tryOpen(map[string]string{"token": secret})
	expectFailureWithoutSecret(t, err, "it redirects to "+elsewhere.URL)
	_, err = s.tryOpen(map[string]string{"credential": "id:" + secret})
	expectFailureWithoutSecret(t, err, "HTTP 307")
}
