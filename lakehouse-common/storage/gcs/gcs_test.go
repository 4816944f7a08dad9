package gcs

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
	"lakehouse/common/storage/storagetest"
)

type words = map[string]string

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// echo answers with the host and the token that it was asked with.
func echo(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, strings.Split(r.Host, ":")[0], " ", r.Header.Get("Authorization"))
}

// open returns a store whose requests for any host name go to handler, with no name looked up.
func open(t *testing.T, properties words, handler http.HandlerFunc) storage.Store {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	p, err := newProtocol(properties)
	require.NoError(t, err)
	p.network.Retries.Count = 0
	transport := p.network.Transport
	transport.Proxy = nil
	transport.TLSClientConfig = &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs, ServerName: "example.com"}
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			address = server.Listener.Addr().String()
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return objectstore.New("gs", p, p.network)
}

// isolate hides the machine's credentials, and puts a stand-in at the metadata address.
func isolate(t *testing.T) (metadataRequests *atomic.Int32) {
	t.Helper()
	metadataRequests = new(atomic.Int32)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "")
	t.Setenv("GCE_METADATA_HOST", strings.TrimPrefix(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"access_token": "instance%d", "expires_in": 3600}`, metadataRequests.Add(1))
	}), "http://"))
	return metadataRequests
}

func expectRead(t *testing.T, store storage.Store, want string) {
	t.Helper()
	got, err := storage.ReadAll(t.Context(), store, "gs://lake/key")
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

// serviceAccount returns a key whose issuer checks the signature and the scope.
func serviceAccount(t *testing.T) string {
	t.Helper()
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	issuer := serve(t, func(w http.ResponseWriter, r *http.Request) {
		claims := jwt.MapClaims{}
		_, err := jwt.ParseWithClaims(r.FormValue("assertion"), claims, func(*jwt.Token) (any, error) { return &private.PublicKey, nil })
		if err == nil && claims["scope"] == readOnlyScope {
			fmt.Fprint(w, `{"access_token": "issued", "expires_in": 3600}`)
		}
	})
	key, _ := json.MarshalIndent(words{
		"type": "service_account", "client_email": "console@example.com", "token_uri": issuer,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})),
	}, "", "  ")
	return string(key)
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestAKeyIsReadHoweverItWasSaved(t *testing.T) {
	isolate(t)
	key := serviceAccount(t)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key)
	for _, saved := range []string{key, "\ufeff" + strings.ReplaceAll(key, "\n", "\r\n"), wide} {
		expectRead(t, open(t, words{pathSetting: save(t, saved)}, echo), "storage.googleapis.com Bearer issued")
	}
	expectRead(t, open(t, words{jsonSetting: key}, echo), "storage.googleapis.com Bearer issued")
}

func TestTheMachinesCredentialsGoOnlyToGoogleUnlessAsked(t *testing.T) {
	isolate(t)
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", save(t, serviceAccount(t)))
	expectRead(t, open(t, nil, echo), "storage.googleapis.com Bearer issued")
	storagetest.ExpectFault(t, open(t, words{hostSetting: "https://other.test"}, echo), "gs://lake/key", fault.Unauthenticated, "go only to Google")
	expectRead(t, open(t, words{hostSetting: "https://other.test", "use-instance-identity": "true"}, echo), "other.test Bearer issued")
}

func TestTheInstanceIsAskedOnlyOnRequest(t *testing.T) {
	requests := isolate(t)
	storagetest.ExpectFault(t, open(t, nil, echo), "gs://lake/key", fault.Unauthenticated, "use-instance-identity=true")
	expectRead(t, open(t, words{"gcs.no-auth": "true"}, echo), "storage.googleapis.com ")
	federated := `{"type": "external_account", "credential_source": {"url": "http://` + os.Getenv("GCE_METADATA_HOST") + `"}}`
	storagetest.ExpectFault(t, open(t, words{pathSetting: save(t, federated)}, echo), "gs://lake/key", fault.Unauthenticated, "use-instance-identity=true")
	storagetest.ExpectFault(t, open(t, words{jsonSetting: federated}, echo), "gs://lake/key", fault.Misconfigured, "takes only the key")
	require.Zero(t, requests.Load())

	store := open(t, words{"use-instance-identity": "true"}, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer instance1" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		echo(w, r)
	})
	for range 2 {
		expectRead(t, store, "storage.googleapis.com Bearer instance2")
	}
}

func TestBadKeys(t *testing.T) {
	isolate(t)
	for want, properties := range map[string]words{
		"no such file":                     {pathSetting: t.TempDir() + "/missing"},
		"regular file":                     {pathSetting: t.TempDir()},
		"holds JSON":                       {pathSetting: `{"private_key": "hunter2"}`},
		"is not a Google credentials file": {jsonSetting: `{"private_key": "hunter2`},
	} {
		storagetest.ExpectFault(t, open(t, properties, echo), "gs://lake/key", fault.Misconfigured, want, "hunter2")
	}
}

func TestAVendedAddressGetsOnlyAVendedToken(t *testing.T) {
	own, theirs := words{tokenSetting: "ours"}, words{tokenSetting: "vended", hostSetting: "https://theirs.test"}
	expectRead(t, storage.WithCredentials(open(t, own, echo), storagetest.NewVended(words{hostSetting: "https://theirs.test"})), "storage.googleapis.com Bearer ours")
	expectRead(t, storage.WithCredentials(open(t, own, echo), storagetest.NewVended(theirs)), "theirs.test Bearer vended")
	own[hostSetting] = "https://ours.test"
	expectRead(t, storage.WithCredentials(open(t, own, echo), storagetest.NewVended(theirs)), "ours.test Bearer vended")
}

func TestRefusals(t *testing.T) {
	for want, test := range map[string]struct {
		kind   fault.Kind
		status int
		body   string
	}{
		`bucket "lake" does not exist`: {fault.Other, 404, "The specified bucket does not exist."},
		"lasts about an hour":          {fault.Unauthenticated, 401, `{"error": {"message": "what is hunter2"}}`},
		"roles/storage.objectViewer":   {fault.Denied, 403, ""},
		"gcs.user-project":             {fault.Other, 400, "Bucket is a requester pays bucket but no user project provided."},
		"busy or failing":              {fault.Busy, 429, ""},
		"as Cloud Storage does":        {fault.Unreachable, 200, "<html><body>Sign in</body></html>"},
	} {
		storagetest.ExpectFault(t, open(t, words{tokenSetting: "hunter2"}, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		}), "gs://lake/key", test.kind, want, "hunter2")
	}
}
