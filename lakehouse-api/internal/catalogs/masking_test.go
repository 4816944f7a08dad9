package catalogs_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/secrets"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
)

func withSecrets() catalogs.Definition {
	return catalogs.Definition{Name: "prod", Type: "rest", Properties: properties{
		"uri":                  "http://me:hunter2@1/x@127.0.0.1:1/api?ssl=true&password=hunter2b",
		"credential":           "client:hunter2c",
		"s3.secret-access-key": "hunter2d",
		"s3.access-key-id":     "public",
		"s3.endpoint":          "http://127.0.0.1:2",
	}}
}

func TestSecretsAreNeitherShownNorStored(t *testing.T) {
	f := newFixture(t)
	assert.Equal(t, properties{
		"uri":                  "http://me:********@127.0.0.1:1/api?ssl=true&password=********",
		"credential":           "********",
		"s3.secret-access-key": "********",
		"s3.access-key-id":     "public",
		"s3.endpoint":          "http://127.0.0.1:2",
	}, f.create(withSecrets()).Properties)
	assert.Equal(t, withSecrets().Properties, f.sentProperties("prod"))

	_, err := f.Connect(t.Context(), "prod")
	require.ErrorContains(t, err, "public")
	assert.NotContains(t, err.Error(), "hunter2")
	tested := f.client.Do(http.MethodPost, "/catalogs/test", withSecrets()).Expect(http.StatusOK).Body
	assert.Contains(t, tested, "public")
	assert.NotContains(t, tested, "hunter2")

	stored := databasetest.Contents(t, f.db, f.dir)
	assert.Contains(t, stored, "s3.access-key-id")
	assert.NotContains(t, stored, "hunter2")
}

func TestAnEditKeepsMaskedSecretsAndReplacesOthers(t *testing.T) {
	f := newFixture(t)
	edit := f.create(withSecrets())
	edit.Schedule, edit.Properties["credential"], edit.Properties["warehouse"] = "@daily", "client:new", "lake"
	delete(edit.Properties, "s3.secret-access-key")
	f.client.Do(http.MethodPut, "/catalogs/prod", edit).Expect(http.StatusOK)

	want := withSecrets().Properties
	want["credential"], want["warehouse"] = "client:new", "lake"
	delete(want, "s3.secret-access-key")
	assert.Equal(t, want, f.sentProperties("prod"))

	f.opened = nil
	f.client.Do(http.MethodPost, "/catalogs/test", servertest.Get[catalogs.Catalog](f.client, "/catalogs/prod")).Expect(http.StatusOK)
	assert.Equal(t, want, f.opened)
}

func TestASavedSecretIsNeverSentToANewAddress(t *testing.T) {
	f := newFixture(t)
	saved := f.create(withSecrets())
	for _, change := range []func(properties){
		func(p properties) { p["uri"] = "http://127.0.0.1:3" },
		func(p properties) { p["uri"] = "http://me:********@127.0.0.1:3/api" },
		func(p properties) { p["s3.endpoint"] = "http://127.0.0.1:3" },
		func(p properties) { p[" oauth2-server-uri "] = "http://127.0.0.1:3" },
		func(p properties) { delete(p, "s3.endpoint") },
		func(p properties) { p["header.X-Copy"] = catalogs.Mask },
	} {
		edit := saved
		edit.Properties = maps.Clone(saved.Properties)
		change(edit.Properties)
		f.client.Do(http.MethodPut, "/catalogs/prod", edit).Problem(server.CodeSecretRequired)
		f.client.Do(http.MethodPost, "/catalogs/test", edit).Problem(server.CodeSecretRequired)
		assert.Nil(t, f.opened)
	}
	saved.Name = "copy"
	problem := f.client.Do(http.MethodPost, "/catalogs", saved).Problem(server.CodeSecretRequired)
	assert.Equal(t, "body.properties.credential", problem.Errors[0].Location)
	assert.Equal(t, withSecrets().Properties, f.sentProperties("prod"))

	retyped := withSecrets()
	retyped.Properties["s3.endpoint"] = "http://127.0.0.1:3"
	f.client.Do(http.MethodPut, "/catalogs/prod", retyped).Expect(http.StatusOK)
}

func TestEveryKindOfAddressAsksForTheSecretsAgain(t *testing.T) {
	f := newFixture(t)
	saved := f.create(catalogs.Definition{Name: "prod", Type: "rest", Properties: properties{
		"uri": "http://127.0.0.1:1", "adls.sas-token": "hunter2", "adls.connection-string.lake": "http://127.0.0.1:2",
	}})
	put := func(key string) servertest.Response {
		edit := saved
		edit.Properties = maps.Clone(saved.Properties)
		edit.Properties[key] = "changed"
		return f.client.Do(http.MethodPut, "/catalogs/prod", edit)
	}
	for key := range strings.FieldsSeq(`glue.endpoint oss.endpoint gcs.service.host client.sts-endpoint adls.account-host adls.account-name
		adls.blob-storage-authority adls.dfs-storage-scheme adls.connection-string adls.connection-string.lake adls.auth.shared-key.account.name
		hadoop.hive.metastore.uris hadoop.dfs.namenode.rpc-address.ns.a hadoop.fs.defaultFS hadoop-conf-dir hive-conf-dir kerberos.krb5-conf
		jdbc.sslmode jdbc.PGHOST jdbc.allowCleartextPasswords warehouse locations`) {
		assert.Contains(t, put(key).Problem(server.CodeSecretRequired).Detail, key+" has changed")
	}
	moved := saved
	moved.PathMap = properties{"abfss://a@lake": "abfss://a@other"}
	f.client.Do(http.MethodPut, "/catalogs/prod", moved).Problem(server.CodeSecretRequired)
	for _, key := range []string{"jdbc.user", "max-concurrent-requests", "s3.region"} {
		put(key).Expect(http.StatusOK)
	}
}

func TestALostKeyIsReportedAndLosesNothing(t *testing.T) {
	f := newFixture(t)
	saved := f.create(withSecrets())
	key := filepath.Join(f.dir, secrets.KeyFile)
	require.NoError(t, os.Rename(key, key+".bak"))

	require.NoError(t, f.Recover(t.Context()))
	assert.Contains(t, servertest.Get[catalogs.Catalog](f.client, "/catalogs/prod").Problem, "secret.key is missing")
	_, err := f.Connect(t.Context(), "prod")
	assert.ErrorContains(t, err, "restore the original key")
	f.client.Do(http.MethodPut, "/catalogs/prod", saved).Problem(server.CodeSecretRequired)

	require.NoError(t, os.Rename(key+".bak", key))
	assert.Equal(t, withSecrets().Properties, f.sentProperties("prod"))

	require.NoError(t, os.Remove(key))
	f.client.Do(http.MethodPut, "/catalogs/prod", withSecrets()).Expect(http.StatusOK)
	assert.Equal(t, withSecrets().Properties, f.sentProperties("prod"))
}

func TestSecretsInUnusualPlacesAreHidden(t *testing.T) {
	f := newFixture(t)
	given, want := properties{}, properties{}
	for key, values := range map[string][2]string{
		"uri":                  {"http://hunter2a@127.0.0.1:1", "http://********@127.0.0.1:1"},
		"no-scheme":            {"me:hunter2b@127.0.0.1:1", "me:********@127.0.0.1:1"},
		"one-slash":            {"http:/me:hunter2c@127.0.0.1:1", "http:/me:********@127.0.0.1:1"},
		"oracle":               {"jdbc:oracle:thin:me/hunter2d@db:1521", "jdbc:oracle:thin:me/********@db:1521"},
		"signed":               {"http://127.0.0.1:1/?sv=1&sig=hunter2e", "http://127.0.0.1:1/?sv=1&sig=********"},
		"libpq":                {"host=db password=hunter2f", "host=db password=********"},
		"odbc":                 {"Pwd=hunter2g;Server=db", "Pwd=********;Server=db"},
		"semicolon":            {"jdbc:postgresql://db:5432/lake?password=a;hunter2&ssl=true", "jdbc:postgresql://db:5432/lake?password=********&ssl=true"},
		"at-sign":              {"jdbc:postgresql://a:5432,b:5432/lake?user=me@corp&password=a@hunter2", "jdbc:postgresql://a:5432,b:5432/lake?user=me@corp&password=********"},
		"both":                 {"mysql://me:hunter2j@db:3306/lake?tag=a@b", "mysql://me:********@db:3306/lake?tag=a@b"},
		"ampersand":            {"jdbc:sqlserver://db:1433;password=a&hunter2;user=me", "jdbc:sqlserver://db:1433;password=********;user=me"},
		"braces":               {"jdbc:sqlserver://db;password={a;hunter2};user=me", "jdbc:sqlserver://db;password=********;user=me"},
		"brackets":             {"jdbc:mysql://(host=db,password=hunter2k)/lake", "jdbc:mysql://(host=db,password=********)/lake"},
		"azure":                {"AccountName=lake;AccountKey=hunter2l==;EndpointSuffix=x", "AccountName=lake;AccountKey=********;EndpointSuffix=x"},
		"blob":                 {"BlobEndpoint=x;SharedAccessSignature=sv=1&sig=hunter2m", "BlobEndpoint=x;SharedAccessSignature=sv=1&sig=********"},
		"gcs.credentials-path": {`{"type": "service_account", "private_key": "hunter2n"}`, "********"},
		"jdbc.pass":            {"hunter2h", "********"},
		"headers.X-Team":       {"hunter2i", "********"},
		"container":            {"abfss://lake@account/db", "abfss://lake@account/db"},
		"home":                 {"jdbc:sqlite:/home/me@corp/catalog.db", "jdbc:sqlite:/home/me@corp/catalog.db"},
	} {
		given[key], want[key] = values[0], values[1]
	}
	saved := f.create(catalogs.Definition{Name: "prod", Type: "rest", Properties: given})
	assert.Equal(t, want, saved.Properties)
	_, err := f.Connect(t.Context(), "prod")
	assert.NotContains(t, err.Error(), "hunter2")

	f.client.Do(http.MethodPut, "/catalogs/prod", saved).Expect(http.StatusOK)
	assert.Equal(t, given, f.sentProperties("prod"))
}

func TestASecretWhereNoneCanBeHiddenIsRefusedAndNotRepeated(t *testing.T) {
	f := newFixture(t)
	mapped := hadoopAt("prod", "/lake")
	mapped.PathMap = properties{"/old": "s3://id:hunter2@lake"}
	definitions := []catalogs.Definition{mapped}
	for _, name := range []string{"token=hunter2", "token:hunter2", " token hunter2"} {
		definition := hadoopAt("prod", "/lake")
		definition.Properties[name] = ""
		definitions = append(definitions, definition)
	}
	for _, definition := range definitions {
		response := f.client.Do(http.MethodPost, "/catalogs", definition)
		assert.Equal(t, http.StatusUnprocessableEntity, response.Status)
		assert.NotContains(t, response.Body, "hunter2")
	}
	var audited string
	require.NoError(t, f.db.Read(t.Context()).Raw("SELECT string_agg(details, ',') FROM audit_events").Scan(&audited).Error)
	assert.Contains(t, audited, "token")
	assert.NotContains(t, audited, "hunter2")
}
