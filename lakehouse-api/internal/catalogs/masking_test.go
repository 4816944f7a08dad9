package catalogs_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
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

	files, err := filepath.Glob(filepath.Join(f.dir, "lakehouse.db*"))
	require.NoError(t, err)
	var stored string
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		stored += string(content)
	}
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
