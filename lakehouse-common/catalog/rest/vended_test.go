package rest_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/rest"
	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

const (
	delegation = "X-Iceberg-Access-Delegation"
	keyID      = "s3.access-key-id"
	inTable    = "s3a://lake/t/metadata/file"
)

// vendor is a catalog that gives a numbered key, good for an hour, with each load of its one table.
type vendor struct {
	*server
	now   time.Time
	down  bool
	asked []string
}

func newVendor(t *testing.T) *vendor {
	t.Helper()
	v := &vendor{server: newServer(t, "db.t"), now: time.Unix(1_800_000_000, 0)}
	v.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		_, route, isTable := strings.Cut(r.URL.Path, "/tables/")
		if !isTable || r.Header.Get("If-None-Match") != "" {
			return isTable && send(w, http.StatusNotModified, nil)
		}
		if v.asked = append(v.asked, route); v.down {
			return refuse(w, http.StatusServiceUnavailable, "Down")
		}
		reply := object{"storage-credentials": []object{{"prefix": "s3://lake/t", "config": object{
			keyID: fmt.Sprint("key", len(v.asked)), "s3.session-token-expires-at-ms": v.now.Add(time.Hour).UnixMilli(),
		}}}}
		if route == "t" {
			reply["metadata-location"], reply["config"] = "m", object{"s3.endpoint": "http://store.test"}
		}
		return send(w, http.StatusOK, reply)
	}
	return v
}

func (v *vendor) credentials(known catalog.Pointer) storage.Credentials {
	opened := v.open(nil)
	rest.SetClock(opened, func() time.Time { return v.now })
	return load(v.t, opened, known).Credentials
}

func load(t *testing.T, opened catalog.Catalog, known catalog.Pointer) catalog.Pointer {
	t.Helper()
	pointer, err := opened.Current(t.Context(), catalogtest.Name("db.t"), known)
	require.NoError(t, err)
	return pointer
}

func expectKey(t *testing.T, credentials storage.Credentials, want string) map[string]string {
	t.Helper()
	got, err := credentials.For(t.Context(), inTable)
	if err != nil || got[keyID] != want || got["s3.endpoint"] != "http://store.test" {
		t.Errorf("got %v, %v; want %s, with the endpoint", got, err, want)
	}
	return got
}

func TestCredentialsAreRenewedBeforeTheyExpire(t *testing.T) {
	for renewal, endpoints := range map[string][]string{
		"t":             nil,
		"t/credentials": {"GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials"},
	} {
		v := newVendor(t)
		v.endpoints = endpoints
		credentials := v.credentials(catalog.Pointer{})
		v.now = v.now.Add(54 * time.Minute)
		expectKey(t, credentials, "key1")
		v.now = v.now.Add(2 * time.Minute)
		var readers sync.WaitGroup
		for range 8 {
			readers.Go(func() { expectKey(t, credentials, "key2") })
		}
		readers.Wait()
		require.Equal(t, []string{"t", renewal}, v.asked)
	}
}

func TestRefusedCredentialsAreRenewedOnce(t *testing.T) {
	credentials := newVendor(t).credentials(catalog.Pointer{})
	first := expectKey(t, credentials, "key1")
	for range 2 {
		credentials.Refused(first)
		expectKey(t, credentials, "key2")
	}
}

func TestCredentialsOutlastAnOutageUntilTheyExpire(t *testing.T) {
	v := newVendor(t)
	credentials := v.credentials(catalog.Pointer{})
	v.down, v.now = true, v.now.Add(58*time.Minute)
	for range 3 {
		expectKey(t, credentials, "key1")
	}
	require.Len(t, v.asked, 2, "a failed renewal should not be repeated at once")
	v.now = v.now.Add(3 * time.Minute)
	_, err := credentials.For(t.Context(), inTable)
	require.Equal(t, fault.Busy, fault.KindOf(err))
}

func TestAnUnchangedTableIsLoadedOnlyIfItsFilesAreRead(t *testing.T) {
	v := newVendor(t)
	credentials := v.credentials(catalog.Pointer{Location: "m", ETag: "known"})
	require.Empty(t, v.asked)
	expectKey(t, credentials, "key1")
}

func TestTheLongestPrefixWinsAndConfigServesTheRest(t *testing.T) {
	s := newServer(t)
	s.defaults = object{"s3.region": "eu-west-1"}
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "/t") && send(w, http.StatusOK, object{
			"metadata-location": "m",
			"config":            object{keyID: "config", "s3.session-token": "config's", "token": "the catalog's"},
			"storage-credentials": []object{
				{"prefix": "s3://lake/", "config": object{keyID: "bucket"}},
				{"prefix": "s3a://lake/t/metadata", "config": object{keyID: "folder"}},
				{"prefix": "gs", "config": object{keyID: "google"}},
				{"prefix": "wasbs://c@a.blob.core.windows.net/t", "config": object{keyID: "azure"}},
			},
		})
	}
	credentials := load(t, s.open(nil), catalog.Pointer{}).Credentials
	for path, want := range map[string]string{
		inTable: "folder", "s3://lake/t/data/f": "bucket", "gs://b/f": "google", "abfss://c@a.dfs.core.windows.net/t/f": "azure", "s3://other/f": "config",
	} {
		expected := map[string]string{keyID: want, "s3.region": "eu-west-1"}
		if want == "config" {
			expected["s3.session-token"] = "config's"
		}
		got, err := credentials.For(t.Context(), path)
		require.NoError(t, err)
		require.Equal(t, expected, got)
	}
}

func TestOwnStorageCredentialsWinUnlessVendingIsAskedFor(t *testing.T) {
	for _, test := range []struct {
		properties map[string]string
		vends      bool
	}{
		{nil, true},
		{map[string]string{"s3.endpoint": "http://store.test", keyID: ""}, true},
		{map[string]string{keyID: "ours"}, false},
		{map[string]string{"adls.sas-token.a.dfs.core.windows.net": "ours"}, false},
		{map[string]string{"client.assume-role.arn": "ours"}, false},
		{map[string]string{"header." + delegation: "none"}, false},
		{map[string]string{"header." + delegation: "remote-signing, vended-credentials", keyID: "ours"}, true},
		{map[string]string{"rest.auth.type": "sigv4", "client.region": "eu-west-1", "client.access-key-id": "id", "client.secret-access-key": "key"}, true},
	} {
		v := newVendor(t)
		vend, header := v.intercept, ""
		v.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			header = r.Header.Get(delegation)
			return vend(w, r)
		}
		pointer := load(t, v.open(test.properties), catalog.Pointer{})
		require.Equal(t, test.vends, pointer.Credentials != nil, test.properties)
		require.Equal(t, map[bool]string{true: "vended-credentials"}[test.vends], header, test.properties)
	}
}

func TestAServerThatRefusesToVendStillGivesTheTable(t *testing.T) {
	s := newServer(t, "db.t")
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "/t") && r.Header.Get(delegation) != "" && refuse(w, http.StatusForbidden, "ForbiddenException")
	}
	require.Nil(t, load(t, s.open(nil), catalog.Pointer{}).Credentials)
	_, err := s.open(map[string]string{"header." + delegation: "vended-credentials"}).Current(t.Context(), catalogtest.Name("db.t"), catalog.Pointer{})
	catalogtest.ExpectFailure(t, err, "HTTP 403")
}
