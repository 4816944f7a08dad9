package catalogs_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/engines"
	"lakehouse/api/internal/engines/sparkconf"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
)

func TestEngineSettingsHoldNoSecretAndFollowTheTables(t *testing.T) {
	f := newFixture(t)
	f.create(withSecrets())
	response := f.client.Do(http.MethodGet, "/catalogs/prod/engines", nil).Expect(http.StatusOK)
	assert.NotContains(t, response.Body, "hunter2")
	assert.NotContains(t, response.Body, "****")
	settings := servertest.Decode[server.Page[engines.EngineSettings]](response).Items
	require.Len(t, settings, 5)
	assert.Contains(t, settings[0].Files[0].Text, "uri=http://me:<URI_SECRET>@127.0.0.1:1/api?ssl=true&password=<URI_SECRET_2>\n")
	assert.Contains(t, settings[2].Files[0].Text, "fs.native-gcs.enabled=true")
	f.client.Do(http.MethodGet, "/catalogs/other/engines", nil).Problem(server.CodeNotFound)
}

func TestPastedSettingsAreNeitherAuditedNorRepeatedInAnError(t *testing.T) {
	f := newFixture(t)
	paste := func(text string) servertest.Response {
		return f.client.With("Content-Type", "text/plain").Do(http.MethodPost, "/catalogs/from-spark", text)
	}
	response := paste("spark.sql.catalog.a.type rest\nspark.sql.catalog.a.token hunter2").Expect(http.StatusOK)
	assert.Equal(t, "no-store", response.Header.Get("Cache-Control"))
	assert.Equal(t, properties{"token": "hunter2"}, servertest.Decode[sparkconf.SparkImport](response).Catalogs[0].Properties)

	for text, advice := range map[string]string{
		"hunter2": "no catalog is defined",
		"\nspark.sql.catalog.a.token hunter2\\uhunter2": "line 2 has a backslash",
		"spark-submit --conf 'spark.x=hunter2":          "line 1 starts a command",
		"hunter2\x00":                                   "save it as UTF-8",
	} {
		response := paste(text)
		assert.Contains(t, response.Problem(server.CodeInvalid).Detail, advice)
		assert.NotContains(t, response.Body, "hunter2")
	}
	var audited []string
	require.NoError(t, f.db.Read(t.Context()).Table("audit_events").Pluck("details", &audited).Error)
	require.Len(t, audited, 5)
	for _, details := range audited {
		assert.NotContains(t, details, "hunter2")
	}
}
