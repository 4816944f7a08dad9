package sparkconf_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"lakehouse/api/internal/engines/sparkconf"
)

type properties = map[string]string

// In these tests "@" stands for the catalog's prefix.
func expand(text string) string {
	return strings.NewReplacer("@.", "spark.sql.catalog.lake.", "@=", "spark.sql.catalog.lake=").Replace(text)
}

func only(t *testing.T, text string) sparkconf.ImportedCatalog {
	t.Helper()
	found, err := sparkconf.Import([]byte(expand(text)))
	require.NoError(t, err)
	require.Len(t, found.Catalogs, 1)
	return found.Catalogs[0]
}

func reasons(catalog sparkconf.ImportedCatalog) properties {
	found := properties{}
	for _, left := range catalog.LeftOut {
		found[strings.TrimPrefix(strings.TrimPrefix(left.Key, "spark.sql.catalog.lake."), "spark.hadoop.")] = left.Reason
	}
	return found
}

func TestEveryWayToWriteACatalogReadsTheSame(t *testing.T) {
	continued := "# it's prod \\\n@.type rest\n! old\n@.uri http://a:1/\\\n    x\n@.token p#s=$1\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(expand(continued))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"continued":     continued,
		"BOM and CRLF":  "\ufeff" + strings.ReplaceAll(continued, "\n", " \r\n"),
		"CR":            strings.ReplaceAll(continued, "\n", "\r"),
		"UTF-16":        utf16,
		"GBK comment":   "# \xc9\xfa\xb2\xfa\n" + continued,
		"separators":    "  @.type=REST\n@.uri : http\\://a:1/x\n@.token\t\tp#s=$1",
		"web page":      "@.type\u00a0rest\u200b\n@.uri “http://a:1/x”\n@.token p#s=$1",
		"later wins":    "@.type hive\n" + continued,
		"quotes":        "@.type 'rest' # why\n@.uri http://a:1/x  # the proxy\n@.token \"p#s=$1\" # rotated",
		"class":         "@=org.apache.iceberg.spark.SparkSessionCatalog\n@.catalog-impl org.apache.iceberg.rest.RESTCatalog\n@.uri http://a:1/x\n@.token p#s=$1",
		"reference":     "spark.host a:1\n@.type rest\n@.uri http://${spark.host}/x\n@.token p#s=$1",
		"JSON":          "{\n  \"@.type\": \"rest\",\n  \"@.uri\":\"http://a:1/x\",\n  \"@.token\": \"p#s=$1\"\n}",
		"spark-submit":  "#!/bin/sh\n$HOME/bin/spark-submit --master yarn \\\n  --conf @.type=rest \\ \n  --conf \"@.uri=http://a:1/x\" -c @.token='p#s=$1' job.py # it's nightly",
		"switched off":  "spark-sql --conf @.type=rest \\\n  # --conf @.scope=old \\\n  --conf @.uri=http://a:1/x --conf '@.token=p#s=$1'",
		"only the conf": "--conf @.type=rest\n--conf=@.uri=http://a:1/x \\\n--conf '@.token=p#s=$1' \\",
	} {
		t.Run(name, func(t *testing.T) {
			catalog := only(t, text)
			assert.Equal(t, []string{"lake", "rest"}, []string{catalog.Name, catalog.Type})
			assert.Equal(t, properties{"uri": "http://a:1/x", "token": "p#s=$1"}, catalog.Properties)
			assert.Empty(t, catalog.Blanks)
		})
	}
}

func TestASecretIsTakenAtItsWordAndChangesAreReported(t *testing.T) {
	catalog := only(t, "@.type rest\n@.token a # b\n@.credential 'c'\n@.scope \\ud83d\\ude00\\u4e2d\n@.prefix \xc9\xfa")
	assert.Equal(t, properties{"token": "a # b", "credential": "c", "scope": "😀中"}, catalog.Properties)
	assert.Equal(t, []string{"credential"}, catalog.Tidied)
	assert.Equal(t, properties{"prefix": "unreadable"}, reasons(catalog))
}

func TestVariablesAreBlanksAndNeverTheServersOwn(t *testing.T) {
	t.Setenv("TOKEN", "the server's")
	catalog := only(t, `@.type rest
@.token ${env:TOKEN}
@.uri http://${env:HOST}:1
@.credential *********(redacted)
spark-sql --conf @.scope=$TOKEN --conf "@.prefix=$(cat f)" --conf '@.audience=$KEPT' --conf @.warehouse=<your-bucket>`)
	assert.Equal(t, properties{
		"token": "", "uri": "http://${env:HOST}:1", "credential": "", "scope": "", "prefix": "", "audience": "$KEPT", "warehouse": "",
	}, catalog.Properties)
	assert.Len(t, catalog.Blanks, 6)
	assert.Contains(t, catalog.Blanks, sparkconf.Blank{Property: "uri", Variable: "${env:HOST}"})
}

func TestSeveralCatalogsAndThoseThatAreSkipped(t *testing.T) {
	found, err := sparkconf.Import([]byte(strings.ReplaceAll(`
~spark_catalog org.apache.iceberg.spark.SparkSessionCatalog
~db.type jdbc
~db.uri jdbc:postgresql://db/lake
~aws.catalog-impl org.apache.iceberg.aws.glue.GlueCatalog
~aws.client.region eu-west-1
~delta org.apache.spark.sql.delta.catalog.DeltaCatalog
~git.type nessie
spark.hadoop.hive.metastore.uris thrift://a:9083,thrift://b:9083`, "~", "spark.sql.catalog.")))
	require.NoError(t, err)
	got := map[string]properties{}
	for _, catalog := range found.Catalogs {
		got[catalog.Name+" "+catalog.Type] = catalog.Properties
	}
	assert.Equal(t, map[string]properties{
		"aws glue":           {"client.region": "eu-west-1"},
		"db sql":             {"uri": "jdbc:postgresql://db/lake", "catalog-name": "db"},
		"spark_catalog hive": {"uri": "thrift://a:9083,thrift://b:9083"},
	}, got)
	assert.Equal(t, properties{"hive.metastore.uris": "other_catalog"}, reasons(found.Catalogs[0]))
	assert.Equal(t, []sparkconf.SkippedCatalog{
		{Name: "delta", Reason: "not_iceberg", Kind: "org.apache.spark.sql.delta.catalog.DeltaCatalog"},
		{Name: "git", Reason: "unsupported", Kind: "nessie"},
	}, found.Skipped)
}

func TestHadoopsSettingsBecomeProperties(t *testing.T) {
	for name, test := range map[string]struct {
		text          string
		want, leftOut properties
	}{
		"S3A": {`@.type hadoop
			@.warehouse s3a://lake/w
			~fs.s3a.endpoint minio:9000
			~fs.s3a.connection.ssl.enabled false
			~fs.s3a.access.key all
			~fs.s3a.bucket.lake.access.key id
			~fs.s3a.bucket.logs.access.key logs
			@.hadoop.fs.s3a.secret.key key
			~fs.s3a.aws.credentials.provider com.corp.Vault
			~fs.s3a.fast.upload true`,
			properties{"warehouse": "s3a://lake/w", "s3.endpoint": "http://minio:9000", "s3.path-style-access": "false", "s3.access-key-id": "id", "s3.secret-access-key": "key"},
			properties{"fs.s3a.access.key": "overridden", "fs.s3a.bucket.logs.access.key": "other_store", "fs.s3a.aws.credentials.provider": "java_class", "fs.s3a.fast.upload": "engine_only"},
		},
		"S3A for another server": {`@.type glue
			~fs.s3a.endpoint http://minio:9000
			~fs.s3a.secret.key key`,
			properties{}, properties{"fs.s3a.endpoint": "other_store", "fs.s3a.secret.key": "other_store"},
		},
		"Azure": {`@.type hadoop
			@.warehouse abfss://c@lake.dfs.core.windows.net/w
			~fs.azure.account.key.archive.dfs.core.windows.net other
			~fs.azure.account.key.lake.dfs.core.windows.net key
			~fs.azure.sas.logs.archive.blob.core.windows.net sig=1`,
			properties{
				"warehouse": "abfss://c@lake.dfs.core.windows.net/w", "adls.auth.shared-key.account.name": "lake",
				"adls.auth.shared-key.account.key": "key", "adls.sas-token.archive.blob.core.windows.net": "sig=1",
			},
			properties{"fs.azure.account.key.archive.dfs.core.windows.net": "other_store"},
		},
		"Kerberos": {`@=org.apache.iceberg.spark.SparkCatalog
			@.uri thrift://own:9083
			@.cache-enabled false
			spark.hive.metastore.uris thrift://shared:9083
			~hive.metastore.kerberos.principal hive/_HOST@CORP
			~hive.metastore.sasl.enabled TRUE
			~dfs.nameservices ns
			spark.yarn.principal etl@CORP
			spark.kerberos.relogin.period 1m
			spark.executor.memory 4g
			spark.driver.extraJavaOptions -Xss4m "-Djava.security.krb5.conf=/etc/my krb5.conf"
			spark-submit --keytab /etc/etl.keytab --proxy-user ann`,
			properties{
				"uri": "thrift://own:9083", "hive.metastore.kerberos.principal": "hive/_HOST@CORP", "hadoop.hive.metastore.sasl.enabled": "true",
				"hadoop.dfs.nameservices": "ns", "kerberos.principal": "etl@CORP", "kerberos.keytab": "/etc/etl.keytab",
				"kerberos.krb5-conf": "/etc/my krb5.conf", "hdfs.proxy-user": "ann",
			},
			properties{"cache-enabled": "engine_only", "spark.hive.metastore.uris": "overridden", "spark.kerberos.relogin.period": "engine_only"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			catalog := only(t, strings.ReplaceAll(test.text, "~", "spark.hadoop."))
			assert.Equal(t, test.want, catalog.Properties)
			assert.Equal(t, test.leftOut, reasons(catalog))
		})
	}
}
