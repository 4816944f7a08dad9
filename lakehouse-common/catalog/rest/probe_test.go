package rest_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/rest"
	"lakehouse/common/fault"
)

func signing(more map[string]string) map[string]string {
	properties := map[string]string{
		"rest.sigv4-enabled": "true", "rest.signing-region": "eu-west-1", "rest.access-key-id": "AKID", "rest.secret-access-key": secret,
	}
	maps.Copy(properties, more)
	return properties
}

func TestProbeSaysHowItSignedIn(t *testing.T) {
	for want, properties := range map[string]map[string]string{
		"":               nil,
		"a bearer token": {"token": secret},
		"OAuth2, as id":  oauthProperties(),
		"SigV4, with the key AKID, and a bearer token": signing(map[string]string{"token": secret}),
	} {
		s := newServer(t)
		if properties["credential"] != "" {
			requireOAuth(s, 3600)
		}
		contact, err := s.open(properties).Probe(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, contact.Identity)
	}
}

func TestRefusalsAreClassified(t *testing.T) {
	for status, want := range map[int]fault.Kind{
		401: fault.Unauthenticated, 419: fault.Unauthenticated, 403: fault.Denied, 429: fault.Busy, 503: fault.Busy, 500: fault.Other, 404: fault.Other,
	} {
		s := newServer(t)
		opened := s.open(map[string]string{"token": secret})
		s.intercept = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, status, "Refused") }
		contact, err := opened.Probe(t.Context())
		_, advice := fault.Explain(err)
		require.Equal(t, want, fault.KindOf(err), status)
		require.NotEmpty(t, advice)
		require.Contains(t, contact.Server, s.URL, "the server did answer")
	}
}

func TestAServerThatRefusesItsConfigurationWasReachedAndIsAskedAgain(t *testing.T) {
	s := newServer(t, "db.t")
	s.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		return refuse(w, http.StatusUnauthorized, "NotAuthorized")
	}
	opened, err := rest.Open(t.Context(), "lake", map[string]string{"uri": s.URL}, nil)
	require.NoError(t, err)
	defer opened.Close()
	contact, err := opened.Probe(t.Context())
	require.Equal(t, fault.Unauthenticated, fault.KindOf(err))
	require.Contains(t, contact.Server, s.URL)
	s.intercept = nil
	catalogtest.ExpectTables(t, opened, "db.t")
}

func TestWrongProtocol(t *testing.T) {
	s, secure := newServer(t), httptest.NewTLSServer(nil)
	defer secure.Close()
	for uri, want := range map[string]string{
		"https://" + s.Listener.Addr().String():     "start uri with http://",
		"http://" + secure.Listener.Addr().String(): "start uri with https://",
	} {
		_, err := s.tryOpen(map[string]string{"uri": uri})
		require.ErrorContains(t, err, want)
		require.Equal(t, fault.Unreachable, fault.KindOf(err))
	}
}

// The signature itself is checked by botocore, in interop/.
func TestABearerTokenMovesAsideForTheSignature(t *testing.T) {
	s := newServer(t)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		signature := r.Header.Get("Authorization")
		if r.Header.Get("Original-Authorization") != "Bearer hunter2-token" ||
			!strings.Contains(signature, "/eu-west-1/execute-api/") || !strings.Contains(signature, ";original-authorization;") {
			t.Errorf("headers: %v", r.Header)
		}
		w.Header().Set("X-Amzn-ErrorType", "InvalidSignatureException:http://internal.test/")
		return send(w, http.StatusForbidden, object{"message": "Signature expired; you sent hunter2-token and " + r.Header.Get("X-Amz-Security-Token")})
	}
	_, err := s.tryOpen(signing(map[string]string{"token": "hunter2-token", "rest.session-token": "hunter2-session"}))
	expectFailureWithoutSecret(t, err, "clock")
	require.Equal(t, fault.Unauthenticated, fault.KindOf(err))
}
