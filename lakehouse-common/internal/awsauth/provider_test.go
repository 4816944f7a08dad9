package awsauth_test

import (
	"fmt"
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
	"lakehouse/common/internal/awsauth"
	"lakehouse/common/internal/awsauth/awstest"
	"lakehouse/common/internal/settings"
)

type words = map[string]string

func provider(t *testing.T, properties words) *awsauth.Provider {
	t.Helper()
	read := settings.NewReader(properties)
	config := awsauth.Read(read, awsauth.Under("s3."), awsauth.Under("client."))
	require.NoError(t, read.Err())
	return awsauth.NewProvider(config)
}

func expectKey(t *testing.T, p *awsauth.Provider, want string) awsauth.Keys {
	t.Helper()
	keys, err := p.Retrieve(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, keys.AccessKeyID)
	return keys
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// issuer stands in for STS. Each key that it issues says what it was asked with.
func issuer(t *testing.T, lifetime time.Duration) string {
	t.Helper()
	var issued atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, signer, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		signer, _, _ = strings.Cut(signer, "/")
		id := fmt.Sprint(signer+r.FormValue("WebIdentityToken"), ">", r.FormValue("RoleArn"), r.FormValue("ExternalId"), "#", issued.Add(1))
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"+
			"<SessionToken>t</SessionToken><Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>",
			r.FormValue("Action"), id, time.Now().Add(lifetime).UTC().Format(time.RFC3339))
	})
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestARoleIsAssumedAgainOnlyWhenItsKeysEndOrAreRefused(t *testing.T) {
	awstest.Isolate(t)
	properties := words{
		"s3.access-key-id": "user", "s3.secret-access-key": "s", "client.assume-role.arn": "role", "client.assume-role.external-id": "+id",
		"sts.endpoint": issuer(t, time.Hour),
	}
	lasting := provider(t, properties)
	expectKey(t, lasting, "user>role+id#1")
	first := expectKey(t, lasting, "user>role+id#1")
	for range 2 {
		require.True(t, lasting.Refused(first))
		expectKey(t, lasting, "user>role+id#2")
	}
	properties["sts.endpoint"] = issuer(t, 4*time.Minute)
	ending := provider(t, properties)
	expectKey(t, ending, "user>role+id#1")
	expectKey(t, ending, "user>role+id#2")
}

func TestAWebIdentityTokenGoesOnlyWhereTheMachineSendsIt(t *testing.T) {
	awstest.Isolate(t)
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", write(t, filepath.Join(t.TempDir(), "token"), "jwt"))
	t.Setenv("AWS_ROLE_ARN", "pod")
	t.Setenv("AWS_ENDPOINT_URL_STS", issuer(t, time.Hour))
	catalogs := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the catalog's endpoint was asked") })
	expectKey(t, provider(t, words{"sts.endpoint": catalogs}), "jwt>pod#1")
	expectKey(t, provider(t, words{"s3.role-arn": "role", "sts.endpoint": issuer(t, time.Hour)}), "jwt>pod#2>role#1")
}

func TestProfiles(t *testing.T) {
	awstest.Isolate(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s")
	file, named := os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), provider(t, words{"client.profile-name": "lake"})
	_, err := named.Retrieve(t.Context())
	require.Equal(t, fault.Misconfigured, fault.KindOf(err), "a missing profile must not pass for the machine's keys")
	write(t, file, "# ours\r\n[lake]\r\naws_access_key_id = old\r\naws_secret_access_key = s\r\n")
	old := expectKey(t, named, "old")
	write(t, file, "[lake]\naws_access_key_id = rotated\naws_secret_access_key = s\n")
	named.Refused(old)
	expectKey(t, named, "rotated")
	expectKey(t, provider(t, nil), "ambient")
}

func temporaryKeys(w http.ResponseWriter, id string) {
	fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "s", "Token": "t", "Expiration": %q}`,
		id, time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
}

func TestContainerCredentials(t *testing.T) {
	awstest.Isolate(t)
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", serve(t, func(w http.ResponseWriter, _ *http.Request) { temporaryKeys(w, "task") }))
	expectKey(t, provider(t, nil), "task")
}

func TestTheInstanceIsAskedOnlyOnRequest(t *testing.T) {
	awstest.Isolate(t)
	var requests atomic.Int32
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
		if strings.HasSuffix(r.URL.Path, "/name") {
			temporaryKeys(w, "instance")
		} else {
			fmt.Fprint(w, "name")
		}
	}))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "")
	t.Setenv("AWS_DEFAULTS_MODE", "auto")
	t.Setenv("AWS_ENDPOINT_URL_STS", issuer(t, time.Hour))
	write(t, os.Getenv("AWS_CONFIG_FILE"), "[profile ec2]\nrole_arn = role\ncredential_source = Ec2InstanceMetadata\n")
	for _, properties := range []words{nil, {"s3.profile-name": "ec2"}, {"s3.role-arn": "role"}} {
		_, err := provider(t, properties).Retrieve(t.Context())
		require.ErrorContains(t, err, "use-instance-identity=true")
		require.Equal(t, fault.Unauthenticated, fault.KindOf(err))
	}
	require.Zero(t, requests.Load())
	expectKey(t, provider(t, words{"use-instance-identity": "true"}), "instance")
}

func TestHalfAPairIsNotTakenForNoKeys(t *testing.T) {
	read := settings.NewReader(words{"s3.access-key-id": "id", "client.secret-access-key": "s"})
	awsauth.Read(read, awsauth.Under("s3."), awsauth.Under("client."))
	require.ErrorContains(t, read.Err(), "set both")
}
