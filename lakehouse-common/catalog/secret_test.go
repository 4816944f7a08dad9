package catalog_test

import (
	"strings"
	"testing"

	"lakehouse/common/catalog"
)

func TestIsSecret(t *testing.T) {
	for keys, want := range map[string]bool{
		`token credential s3.secret-access-key client.secret-access-key s3.session-token jdbc.password PASSWORD header.Authorization
		header.X-Custom-Type s3.sse.key fs.s3a.secret.key gcs.oauth2.token adls.account-key adls.sas-token.account adls.connection-string
		rest.auth.basic.password oss.access-key-secret urn:ietf:params:oauth:token-type:jwt
		gcs.credentials-json adls.auth.shared-key.account.key hadoop.fs.oss.accessKeySecret hadoop.fs.azure.account.key.lake.dfs.core.windows.net
		hadoop.fs.azure.sas.fixed.token hadoop.fs.gs.auth.service.account.private.key client.security-token`: true,
		`uri warehouse catalog-name locations prefix scope audience oauth2-server-uri token-refresh-enabled token-expires-in-ms
		client.credentials-provider s3.endpoint s3.region s3.access-key-id s3.path-style-access rest-page-size jdbc.user
		header.X-Iceberg-Access-Delegation gcs.no-auth gcs.credentials-path adls.auth.shared-key.account.name kerberos.keytab`: false,
	} {
		for key := range strings.FieldsSeq(keys) {
			if catalog.IsSecret(key) != want {
				t.Errorf("IsSecret(%q) = %t", key, !want)
			}
		}
	}
}
