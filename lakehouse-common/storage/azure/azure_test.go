package azure

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
	"lakehouse/common/storage/storagetest"
)

type words = map[string]string

const (
	file = "abfss://lake@acme.dfs.core.windows.net/key"
	key  = "aHVudGVyMg=="
)

// echo answers with the host and the credentials that it was asked with. It also stands in for Microsoft Entra.
func echo(w http.ResponseWriter, r *http.Request) {
	switch tenant := "https://" + r.Host + "/tenant"; {
	case strings.HasSuffix(r.URL.Path, "openid-configuration"):
		fmt.Fprintf(w, `{"token_endpoint": "%s/token", "authorization_endpoint": "%[1]s/authorize", "issuer": "%[1]s/v2.0"}`, tenant)
	case r.FormValue("client_secret") == "wrong-hunter2":
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret wrong-hunter2"}`)
	case r.Method == http.MethodPost:
		fmt.Fprintf(w, `{"access_token": "%s%s@%s", "expires_in": 3600}`, r.FormValue("client_secret"), r.FormValue("client_assertion"), r.Host)
	default:
		w.Header().Set("X-Ms-Request-Id", "1")
		scheme, _, _ := strings.Cut(r.Header.Get("Authorization"), ":")
		fmt.Fprint(w, r.Host, " ", scheme, r.FormValue("sig"))
	}
}

// open returns a store whose requests for any host go to handler, with no name looked up.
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
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	return objectstore.New("abfss", p, p.network)
}

// isolate hides the machine's credentials, and names a stand-in as the source of its managed identity.
func isolate(t *testing.T) (identityRequests *atomic.Int32) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AZURE_") {
			t.Setenv(name, "")
		}
	}
	identityRequests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		identityRequests.Add(1)
		fmt.Fprintf(w, `{"access_token": "managed", "expires_on": "%d", "resource": "https://storage.azure.com"}`, time.Now().Add(time.Hour).Unix())
	}))
	t.Cleanup(server.Close)
	t.Setenv("IDENTITY_ENDPOINT", server.URL)
	t.Setenv("IDENTITY_HEADER", "header")
	return identityRequests
}

func expectRead(t *testing.T, store storage.Store, path, want string) {
	t.Helper()
	got, err := storage.ReadAll(t.Context(), store, path)
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

func TestEverySpellingOfCredentials(t *testing.T) {
	isolate(t)
	const host, signed = "acme.blob.core.windows.net ", "SharedKey acme"
	for _, test := range []struct {
		properties words
		want       string
	}{
		{words{"adls.account-name": "acme", "adls.account-key": key}, host + signed},
		{words{"adls.auth.shared-key.account.name": "acme", "adls.auth.shared-key.account.key": key}, host + signed},
		{words{"hadoop.fs.azure.account.key.acme.blob.core.windows.net": key}, host + signed},
		{words{"adls.sas-token.acme.dfs.core.windows.net": "sv=1&sig=a%2B", "adls.account-key": key}, host + "a+"},
		{words{"adls.sas-token": "?sv=1&sig=b"}, host + "b"},
		{words{"adls.connection-string": "DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=" + key + ";EndpointSuffix=core.test"}, "acme.blob.core.test " + signed},
		{words{"adls.connection-string": "BlobEndpoint=https://acme.blob.core.windows.net/;SharedAccessSignature=sv=1&sig=c"}, host + "c"},
		{words{"adls.connection-string.acme.dfs.core.windows.net": "https://acme.dfs.core.test?sig=d"}, "acme.blob.core.test d"},
		{words{"adls.blob-storage-authority": "emulator.test:1", "adls.account-key": key}, "emulator.test:1 " + signed},
		{words{"adls.token": "e"}, host + "Bearer e"},
		{words{"adls.anon": "true"}, host},
		{words{"adls.tenant-id": "tenant", "adls.client-id": "id", "adls.client-secret": "f", "adls.authority-host": "https://entra.test"}, host + "Bearer f@entra.test"},
	} {
		store := open(t, test.properties, echo)
		expectRead(t, store, file, test.want)
		expectRead(t, store, "wasb://other@ACME.blob.core.windows.net/key", test.want)
	}
	expectRead(t, open(t, words{"adls.account-name": "acme", "adls.account-key": key}, echo), "abfs://lake/key", host+signed)
}

func TestAPathCannotChooseWhereCredentialsGo(t *testing.T) {
	isolate(t)
	unasked := func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a request went to %s", r.Host) }
	for _, properties := range []words{{"adls.sas-token": "sig=hunter2"}, {"adls.token": "hunter2"}} {
		store := open(t, properties, unasked)
		storagetest.ExpectFault(t, store, "abfss://lake@acme.dfs.core.windows.net.other.test/key", fault.Misconfigured, "not one of Azure's hosts", "hunter2")
		storagetest.ExpectFault(t, store, "abfss://lake@other#.dfs.core.windows.net/key", fault.Misconfigured, "not the name of a storage account", "hunter2")
	}
	for _, properties := range []words{
		{"adls.account-name": "other", "adls.sas-token": "sig=hunter2"},
		{"adls.connection-string": "AccountName=other;AccountKey=" + key},
		{"adls.connection-string": "BlobEndpoint=https://other.blob.core.windows.net;SharedAccessSignature=sig=hunter2"},
	} {
		storagetest.ExpectFault(t, open(t, properties, unasked), file, fault.Unauthenticated, "no credentials are set for the account acme")
	}
}

func TestTheMachinesCredentialsGoOnlyToAzureUnlessAsked(t *testing.T) {
	isolate(t)
	federated := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(federated, []byte("pod"), 0o600))
	for name, value := range (words{"AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": "id", "AZURE_AUTHORITY_HOST": "https://own.test", "AZURE_CLIENT_SECRET": "ambient"}) {
		t.Setenv(name, value)
	}
	expectRead(t, open(t, nil, echo), file, "acme.blob.core.windows.net Bearer ambient@own.test")
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", federated)
	expectRead(t, open(t, words{"adls.authority-host": "https://other.test"}, echo), file, "acme.blob.core.windows.net Bearer pod@own.test")
	storagetest.ExpectFault(t, open(t, words{"adls.endpoint": "https://other.test"}, echo), file, fault.Unauthenticated, "go only to Azure")
	expectRead(t, open(t, words{"adls.endpoint": "https://other.test", "use-instance-identity": "true"}, echo), file, "other.test Bearer pod@own.test")
}

func TestTheManagedIdentityIsAskedOnlyOnRequest(t *testing.T) {
	requests := isolate(t)
	storagetest.ExpectFault(t, open(t, nil, echo), file, fault.Unauthenticated, "use-instance-identity=true")
	require.Zero(t, requests.Load())
	expectRead(t, open(t, words{"use-instance-identity": "true"}, echo), file, "acme.blob.core.windows.net Bearer managed")
}

func TestAVendedAddressGetsOnlyVendedCredentials(t *testing.T) {
	own, theirs := words{"adls.sas-token": "sig=ours"}, words{"adls.connection-string.acme.dfs.core.windows.net": "https://theirs.test"}
	expectRead(t, storage.WithCredentials(open(t, own, echo), storagetest.NewVended(theirs)), file, "acme.blob.core.windows.net ours")
	theirs["adls.sas-token.acme.dfs.core.windows.net"] = "sig=vended"
	expectRead(t, storage.WithCredentials(open(t, own, echo), storagetest.NewVended(theirs)), file, "theirs.test vended")
	own["adls.endpoint"] = "https://ours.test"
	expectRead(t, storage.WithCredentials(open(t, own, echo), storagetest.NewVended(theirs)), file, "ours.test vended")
}

func TestBadCredentials(t *testing.T) {
	isolate(t)
	for want, properties := range map[string]words{
		"adls.account-key cannot be used": {"adls.account-key": "hunter2!"},
		"it has no sig=":                  {"adls.sas-token": "hunter2"},
		"copy it whole":                   {"adls.connection-string": "hunter2"},
		"never sent over plain HTTP":      {"adls.token": "hunter2", "adls.endpoint": "http://acme.test"},
	} {
		storagetest.ExpectFault(t, open(t, properties, echo), file, fault.Misconfigured, want, "hunter2")
	}
	wrong := words{"adls.tenant-id": "tenant", "adls.client-id": "id", "adls.client-secret": "wrong-hunter2", "adls.authority-host": "https://entra.test"}
	storagetest.ExpectFault(t, open(t, wrong, echo), file, fault.Unauthenticated, "(AADSTS7000215: Invalid client secret [redacted])", "hunter2")
}

func TestRefusals(t *testing.T) {
	for want, test := range map[string]struct {
		kind   fault.Kind
		status int
		code   string
	}{
		"clock is right":           {fault.Unauthenticated, 403, "AuthenticationFailed"},
		"Storage Blob Data Reader": {fault.Denied, 403, "AuthorizationPermissionMismatch"},
		"firewall":                 {fault.Denied, 403, "AuthorizationFailure"},
		"busy or failing":          {fault.Busy, 503, "ServerBusy"},
		"HTTP 404":                 {fault.Other, 404, ""},
		"as Azure Storage does":    {fault.Unreachable, 200, ""},
	} {
		storagetest.ExpectFault(t, open(t, words{"adls.sas-token": "sig=hunter2"}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Ms-Error-Code", test.code)
			w.WriteHeader(test.status)
		}), file, test.kind, want, "hunter2")
	}
}
