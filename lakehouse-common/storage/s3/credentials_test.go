package s3

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/internal/awsauth/awstest"
	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

type words = map[string]string

// echo answers with the address, key and region that it was asked with, and refuses the key "old".
func echo(w http.ResponseWriter, r *http.Request) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	scope := strings.Split(credential, "/")
	if scope[0] == "old" {
		refuse(http.StatusBadRequest, "ExpiredToken")(w, r)
		return
	}
	fmt.Fprint(w, r.Host+r.URL.Path, " ", scope[0], " ", scope[2])
}

func expectRead(t *testing.T, store storage.Store, path, want string) {
	t.Helper()
	got, err := storage.ReadAll(t.Context(), store, path)
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

func keys(prefix, id string, more words) words {
	properties := words{prefix + "access-key-id": id, prefix + "secret-access-key": secret}
	maps.Copy(properties, more)
	return properties
}

func TestWhichKeysAreUsed(t *testing.T) {
	awstest.Isolate(t)
	none := standIn(t, readS3Config, nil, echo)
	storagetest.ExpectFault(t, none, "s3://lake/key", fault.Unauthenticated, "use-instance-identity=true")
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	t.Setenv("AWS_ENDPOINT_URL", "https://ambient.test")
	for want, properties := range map[string]words{
		"ambient us-east-1": {},
		"glue eu-west-1":    keys("glue.", "glue", words{"glue.region": "eu-west-1"}),
		"own eu-west-2":     keys("s3.", "own", keys("glue.", "glue", words{"glue.region": "eu-west-1", "s3.region": "eu-west-2", "glue.role-arn": "glue's"})),
		"s3a us-east-1":     {"hadoop.fs.s3a.access.key": "s3a", "hadoop.fs.s3a.secret.key": secret},
	} {
		properties["hadoop.fs.s3a.endpoint"] = "minio.test"
		expectRead(t, standIn(t, readS3Config, properties, echo), "s3://lake/key", "minio.test/lake/key "+want)
	}
}

func TestAnonymousRequestsAreNotSigned(t *testing.T) {
	store := standIn(t, readS3Config, keys("s3.", amazonKey, words{"s3.anonymous": "true"}), func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "signed by:", r.Header.Get("Authorization"))
	})
	expectRead(t, store, "s3://lake/key", "signed by:")
}

func TestAVendedEndpointGetsOnlyVendedKeys(t *testing.T) {
	awstest.Isolate(t)
	own, theirs := keys("s3.", amazonKey, nil), words{"s3.endpoint": "https://theirs.test", "client.region": "eu-west-1", "s3.role-arn": "theirs"}
	read := func(want string) {
		t.Helper()
		expectRead(t, storage.WithCredentials(standIn(t, readS3Config, own, echo), storagetest.NewVended(theirs)), "s3://lake/key", want)
	}
	read("lake.s3.us-east-1.amazonaws.com/key " + amazonKey + " us-east-1")
	theirs = keys("s3.", "vended", theirs)
	read("theirs.test/lake/key vended eu-west-1")
	own["s3.endpoint"] = "https://ours.test"
	read("ours.test/lake/key vended eu-west-1")
}

func TestRefusedVendedKeysAreRenewedOnlyOnce(t *testing.T) {
	awstest.Isolate(t)
	store := standIn(t, readS3Config, words{"s3.endpoint": "https://ours.test"}, echo)
	old, alsoOld, fresh := keys("s3.", "old", nil), keys("s3.", "old", words{"s3.session-token": sessionToken}), keys("s3.", "fresh", nil)
	expectRead(t, storage.WithCredentials(store, storagetest.NewVended(old, fresh)), "s3://lake/key", "ours.test/lake/key fresh us-east-1")
	_, err := storage.WithCredentials(store, storagetest.NewVended(old, alsoOld, fresh)).Stat(t.Context(), "s3://lake/key")
	expectFailure(t, err, "the role that the catalog vends")
}

func TestEverySpellingOfOSS(t *testing.T) {
	const host = "oss-cn-hangzhou-internal.aliyuncs.com"
	for _, properties := range []words{
		{"oss.endpoint": "https://" + host, "client.access-key-id": "id", "client.access-key-secret": secret},
		{"oss.endpoint": host, "oss.access-key-id": "id", "oss.access-key-secret": secret, "s3.path-style-access": "true"},
		{"fs.oss.endpoint": host, "fs.oss.accessKeyId": "id", "fs.oss.accessKeySecret": secret},
		{"hadoop.fs.oss.endpoint": host, "hadoop.fs.oss.accessKeyId": "id", "hadoop.fs.oss.accessKeySecret": secret},
		keys("s3.", "id", words{"s3.endpoint": "https://" + host}),
	} {
		expectRead(t, standIn(t, readOSSConfig, properties, echo), "oss://lake/key", "lake."+host+"/key id cn-hangzhou")
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	storagetest.ExpectFault(t, standIn(t, readOSSConfig, nil, echo), "oss://lake/key", fault.Misconfigured, "set oss.endpoint")
	storagetest.ExpectFault(t, standIn(t, readOSSConfig, words{"oss.endpoint": host}, echo), "oss://lake/key", fault.Unauthenticated, "no OSS keys")
}
