package engines_test

import (
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATablesLocationCannotChooseWhoGetsASecret(t *testing.T) {
	for _, test := range [][2]string{
		{"adls.sas-token=sig", "abfss://c@stranger.example.com/t"},
		{"adls.sas-token=sig adls.account-name=lake", "abfss://c@stranger.dfs.core.windows.net/t"},
		{"adls.sas-token=sig adls.account-name=lake", "abfss://c@lake.stranger.example.com/t"},
	} {
		given := parse("uri=thrift://hms:9083 " + test[0])
		assert.NotContains(t, settingsOf("spark", "hive", given, test[1]).Files[0].Text, "stranger")
		assert.Contains(t, settingsOf("spark", "hive", given, test[1], "abfss://c@lake.dfs.core.chinacloudapi.cn/t").Files[0].Text,
			"adls.sas-token.lake.dfs.core.chinacloudapi.cn=<ADLS_SAS_TOKEN>")
	}
}

// People paste these notes into a shell.
func TestVariablesAreOneWordEach(t *testing.T) {
	const text = "/my files/it's $(here); too"
	for engine, given := range map[string]properties{
		"spark":     {"hadoop-conf-dir": text, "hdfs.user": text, "adls.client-secret": "s", "adls.tenant-id": text, "adls.client-id": text},
		"pyiceberg": {"s3.role-arn": "role", "s3.access-key-id": text, "s3.secret-access-key": "s"},
	} {
		given["uri"] = "thrift://hms:9083"
		var values []string
		for _, note := range settingsOf(engine, "hive", given).Notes {
			if note.Code != "environment" {
				continue
			}
			words, err := shellquote.Split(note.Subject)
			require.NoError(t, err, note.Subject)
			for _, word := range words {
				if _, value, _ := strings.Cut(word, "="); value != "…" {
					assert.Equal(t, text, value, note.Subject)
					values = append(values, value)
				}
			}
		}
		assert.NotEmpty(t, values)
	}
}
