package s3

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

const amazonKey = "AKIAIOSFODNN7EXAMPLE"

// openAt returns a store that looks up no name: every connection goes to address, or finds no host if that is empty.
func openAt(t *testing.T, address string, readConfig func(*settings.Reader) config, properties map[string]string) (storage.Store, *protocol) {
	t.Helper()
	p, err := newProtocol(properties, readConfig)
	store, err := newStore(p, err)
	if err != nil {
		t.Fatal(err)
	}
	p.network.Transport.Proxy = nil
	p.network.Transport.DialContext = func(ctx context.Context, network, wanted string) (net.Conn, error) {
		if address == "" {
			host, _, _ := net.SplitHostPort(wanted)
			return nil, &net.DNSError{Name: host, IsNotFound: true}
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return store, p
}

// standIn answers in the place of any host, over TLS.
func standIn(t *testing.T, readConfig func(*settings.Reader) config, properties map[string]string, handler http.HandlerFunc) storage.Store {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	store, p := openAt(t, server.Listener.Addr().String(), readConfig, properties)
	p.network.Transport.TLSClientConfig = &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs, ServerName: "example.com"}
	return store
}

func page(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, "<!doctype html><html><title>Console</title></html>")
}

func TestRefusals(t *testing.T) {
	for want, test := range map[string]struct {
		kind    fault.Kind
		handler http.HandlerFunc
	}{
		`bucket "lake" does not exist`: {fault.Other, refuse(http.StatusNotFound, "NoSuchBucket")},
		"s3:ListBucket":                {fault.Denied, refuse(http.StatusForbidden, "AccessDenied")},
		"check s3.access-key-id":       {fault.Unauthenticated, refuse(http.StatusForbidden, "InvalidAccessKeyId")},
		"check s3.secret-access-key":   {fault.Unauthenticated, refuse(http.StatusForbidden, "SignatureDoesNotMatch")},
		"renew s3.session-token":       {fault.Unauthenticated, refuse(http.StatusBadRequest, "ExpiredToken")},
		"set the clock right":          {fault.Unauthenticated, refuse(http.StatusForbidden, "RequestTimeTooSkewed")},
		"check s3.region":              {fault.Other, refuse(http.StatusMovedPermanently, "PermanentRedirect")},
		"is not in region":             {fault.Other, refuse(http.StatusBadRequest, "AuthorizationHeaderMalformed")},
		"busy or failing":              {fault.Busy, refuse(http.StatusServiceUnavailable, "SlowDown")},
		"Strange: about [redacted]":    {fault.Other, refuse(http.StatusConflict, "Strange")},
		"an S3 server's address":       {fault.Other, http.NotFound},
		"answered with a web page":     {fault.Unreachable, page},
		"not the console's": {fault.Unreachable, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, "<Error><Code>InvalidArgument</Code><Message>S3 API Requests must be made to API port.</Message></Error>")
		}},
	} {
		storagetest.ExpectFault(t, faulty(t, map[string]string{"s3.region": "eu-west-1"}, test.handler), "s3://lake/key", test.kind, want, secret, sessionToken)
	}
}

func TestWrongProtocol(t *testing.T) {
	plain, secure := httptest.NewServer(nil), httptest.NewTLSServer(nil)
	defer plain.Close()
	defer secure.Close()
	for endpoint, want := range map[string]string{
		"https://" + plain.Listener.Addr().String(): "start s3.endpoint with http://",
		"http://" + secure.Listener.Addr().String(): "start s3.endpoint with https://",
	} {
		storagetest.ExpectFault(t, faulty(t, map[string]string{"s3.endpoint": endpoint}, nil), "s3://lake/key", fault.Unreachable, want)
	}
}

func TestPathStyleAccessOff(t *testing.T) {
	properties := map[string]string{"s3.endpoint": "https://minio.test", "s3.path-style-access": "false", "s3.access-key-id": "id", "s3.secret-access-key": secret}
	const advice = "set s3.path-style-access=true"
	unresolved, _ := openAt(t, "", readS3Config, properties)
	storagetest.ExpectFault(t, unresolved, "s3://lake/db/key", fault.Unreachable, "cannot find the host lake.minio.test; "+advice)

	// Such a server takes "db" for the bucket, and a listing for a request to list the buckets.
	misreading := standIn(t, readS3Config, properties, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			fmt.Fprint(w, "<ListAllMyBucketsResult><Buckets/></ListAllMyBucketsResult>")
			return
		}
		refuse(http.StatusNotFound, "NoSuchBucket")(w, r)
	})
	for _, err := range storagetest.Errors(t.Context(), misreading, "s3://lake/db/key") {
		expectFailure(t, err, advice)
	}
}

func TestNoEndpoint(t *testing.T) {
	properties := map[string]string{"s3.access-key-id": "minioadmin", "s3.secret-access-key": secret}
	silent := standIn(t, readS3Config, properties, func(http.ResponseWriter, *http.Request) { t.Error("keys that are not Amazon's were sent") })
	storagetest.ExpectFault(t, silent, "s3://lake/key", fault.Misconfigured, "set s3.endpoint")

	properties["s3.access-key-id"] = amazonKey
	refusing := standIn(t, readS3Config, properties, refuse(http.StatusForbidden, "InvalidAccessKeyId"))
	storagetest.ExpectFault(t, refusing, "s3://lake/key", fault.Unauthenticated, "set s3.endpoint if")
	offline, _ := openAt(t, "", readS3Config, properties)
	storagetest.ExpectFault(t, offline, "s3://lake/key", fault.Unreachable, "set s3.endpoint if")
}

func TestSilentServerIsAskedOnlyTwice(t *testing.T) {
	var requests atomic.Int32
	store := faulty(t, map[string]string{"s3.request-timeout": "0.3", "s3.retry.num-retries": "9"}, func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	})
	if _, err := store.Stat(t.Context(), "s3://lake/key"); fault.KindOf(err) != fault.Unreachable || requests.Load() > 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestKeysInAPathAreNotRepeated(t *testing.T) {
	for _, err := range storagetest.Errors(t.Context(), faulty(t, nil, nil), "s3n://id:"+secret+"@lake/key") {
		if expectFailure(t, err, "cannot hold keys"); strings.Contains(err.Error(), "s3cr3t") {
			t.Error(err)
		}
	}
}
