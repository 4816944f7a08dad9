package s3

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

const (
	secret       = "s3cr3t/value+1"
	sessionToken = "session-t0ken"
)

func open(t *testing.T, properties map[string]string) storage.Store {
	t.Helper()
	opened, err := New(t.Context(), properties)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func configOf(properties map[string]string) (config, error) {
	read := settings.NewReader(properties)
	return readS3Config(read), read.Err()
}

// faulty returns a store whose server is handler.
func faulty(t *testing.T, more map[string]string, handler http.HandlerFunc) storage.Store {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	properties := map[string]string{
		"s3.endpoint": server.URL, "s3.access-key-id": "key-id", "s3.secret-access-key": secret, "s3.session-token": sessionToken,
		"s3.retry.max-wait-ms": "1",
	}
	maps.Copy(properties, more)
	return open(t, properties)
}

func expectFailure(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want an error with %q that is not ErrNotFound", err, want)
	} else if strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), sessionToken) {
		t.Errorf("the error holds a secret: %v", err)
	}
}

func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>about %s and %s</Message></Error>", code, secret, sessionToken)
	}
}

func TestBothSpellingsOfTheProperties(t *testing.T) {
	for name, properties := range map[string]map[string]string{
		"Java": {
			"client.region": "eu-west-1", "s3.access-key-id": "id", "s3.secret-access-key": "key", "s3.session-token": "token",
			"s3.path-style-access": "TRUE",
		},
		"PyIceberg": {
			"s3.region": "eu-west-1", "client.access-key-id": "id", "client.secret-access-key": "key\n", "client.session-token": "token",
			"s3.force-virtual-addressing": "false",
		},
	} {
		c, err := configOf(properties)
		keys := c.auth.Keys.AccessKeyID + c.auth.Keys.SecretAccessKey + c.auth.Keys.SessionToken
		if err != nil || c.region != "eu-west-1" || keys != "idkeytoken" || !c.pathStyle {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

func TestPathStyleIsTheDefaultOnlyWithAnEndpoint(t *testing.T) {
	for _, test := range []struct {
		endpoint, setting string
		want              bool
	}{{"", "", false}, {"http://127.0.0.1:1", "", true}, {"http://127.0.0.1:1", "false", false}} {
		c, err := configOf(map[string]string{"s3.endpoint": test.endpoint, "s3.path-style-access": test.setting})
		if err != nil || c.pathStyle != test.want {
			t.Errorf("%+v: got %t, %v", test, c.pathStyle, err)
		}
	}
}

func TestBadProperties(t *testing.T) {
	for _, test := range []struct{ key, value, want string }{
		{"s3.endpoint", "127.0.0.1:9000", "http://host:port"},
		{"s3.endpoint", "http://id:" + sessionToken + "@127.0.0.1", "user name or password"},
		{"s3.path-style-access", "yes please", "true or false"},
		{"s3.secret-access-key", secret, "set both"},
		{"s3.request-timeout", "30s", "seconds above 0"},
		{"s3.connect-timeout", "NaN", "seconds above 0"},
		{"s3.retry.num-retries", "-1", "0 or more"},
	} {
		_, err := New(t.Context(), map[string]string{test.key: test.value})
		expectFailure(t, err, test.key)
		expectFailure(t, err, test.want)
	}
}

func TestRequestsAreSignedAndKeysAreLiteral(t *testing.T) {
	store := faulty(t, map[string]string{"s3.region": "eu-west-1"}, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/") || r.Header.Get("X-Amz-Security-Token") != sessionToken {
			t.Errorf("headers: %v", r.Header)
		}
		fmt.Fprint(w, r.URL.Path)
	})
	for _, key := range []string{"/one/a//b", "/two/a/../b", "/one//ts=10%3A00 +?#"} {
		if got, err := storage.ReadAll(t.Context(), store, "s3a:/"+key); err != nil || string(got) != key {
			t.Errorf("asked for %q, the server saw %q (%v)", key, got, err)
		}
	}
}

func TestBusyServerIsTriedAgain(t *testing.T) {
	var requests atomic.Int32
	store := faulty(t, nil, func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			refuse(http.StatusServiceUnavailable, "SlowDown")(w, r)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, "content")
		}
	})
	if got, err := storage.ReadAll(t.Context(), store, "s3://lake/key"); err != nil || string(got) != "content" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBucketInAnotherRegionIsLearnedOnce(t *testing.T) {
	var redirects atomic.Int32
	store := faulty(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/ap-south-1/") {
			redirects.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "ap-south-1")
			refuse(http.StatusMovedPermanently, "PermanentRedirect")(w, r)
		}
	})
	for range 2 {
		if _, err := storage.ReadAll(t.Context(), store, "s3://lake/key"); err != nil {
			t.Error(err)
		}
	}
	if redirects.Load() != 1 {
		t.Errorf("redirected %d times; want 1", redirects.Load())
	}
}

func TestBodyCutShortIsNotADamagedFile(t *testing.T) {
	for name, end := range map[string]func(*http.Request){
		"closed":  func(*http.Request) { panic(http.ErrAbortHandler) },
		"stalled": func(r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			store := faulty(t, map[string]string{"s3.request-timeout": "0.5"}, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Length", "100")
				fmt.Fprint(w, "the start")
				w.(http.Flusher).Flush()
				end(r)
			})
			_, err := storage.ReadAll(t.Context(), store, "s3://lake/key")
			expectFailure(t, err, "cut short")
			if errors.Is(err, io.ErrUnexpectedEOF) {
				t.Error("a decoder would take this for the file's own end")
			}
		})
	}
}

func TestServerThatDoesNotAnswer(t *testing.T) {
	silent := faulty(t, map[string]string{"s3.request-timeout": "0.02"}, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, err := range storagetest.Errors(t.Context(), silent, "s3://lake/key") {
		expectFailure(t, err, "did not answer within 20ms")
	}
	stopped := httptest.NewServer(nil)
	stopped.Close()
	for _, err := range storagetest.Errors(t.Context(), faulty(t, map[string]string{"s3.endpoint": stopped.URL}, nil), "s3://lake/key") {
		expectFailure(t, err, "cannot reach "+stopped.URL)
	}
}

func TestUntrustedCertificate(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	_, err := faulty(t, map[string]string{"s3.endpoint": untrusted.URL}, nil).Stat(t.Context(), "s3://lake/key")
	expectFailure(t, err, "SSL_CERT_FILE")
}

func TestListingsThatCannotBeTrusted(t *testing.T) {
	const item = "<Contents><Key>t/a</Key></Contents><IsTruncated>true</IsTruncated>"
	for body, want := range map[string]string{
		"<html><body>Welcome</body></html>":                 "answered with a web page",
		"<Buckets></Buckets>":                               "did not answer with an S3 listing",
		"<ListBucketResult>" + item + "</ListBucketResult>": "cut the listing short",
		"<ListBucketResult>" + item + "<NextContinuationToken>same</NextContinuationToken></ListBucketResult>": "cut the listing short",
	} {
		_, err := faulty(t, nil, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }).List(t.Context(), "s3://lake/t")
		expectFailure(t, err, want)
	}
}

func TestListedKeysAreDecodedOnlyIfTheServerEncodedThem(t *testing.T) {
	for encoding, want := range map[string]string{"<EncodingType>url</EncodingType>": "s3://lake/t/a b:", "": "s3://lake/t/a+b%3A"} {
		store := faulty(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<ListBucketResult><IsTruncated>false</IsTruncated>", encoding,
				"<Contents><Key>t/</Key></Contents><Contents><Key>t/a+b%3A</Key></Contents></ListBucketResult>")
		})
		if got, err := store.List(t.Context(), "s3://lake/t"); err != nil || !slices.Equal(got, []storage.Object{{Path: want}}) {
			t.Errorf("got %+v, %v; want only %s", got, err, want)
		}
	}
}
