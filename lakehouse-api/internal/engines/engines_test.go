package engines_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"lakehouse/api/internal/engines"
	"lakehouse/api/internal/engines/sparkconf"
	"lakehouse/common/catalog"
)

type properties = map[string]string

const mask = "********"

func settingsOf(engine, kind string, given properties, locations ...string) engines.EngineSettings {
	masked := maps.Clone(given)
	for key := range masked {
		if catalog.IsSecret(key) {
			masked[key] = mask
		}
	}
	all := engines.Settings(engines.Catalog{Name: "prod", Type: kind, Properties: masked, Mask: mask, Locations: locations})
	return all[slices.IndexFunc(all, func(s engines.EngineSettings) bool { return s.Engine == engine })]
}

func noteOf(settings engines.EngineSettings, code string) string {
	for _, note := range settings.Notes {
		if note.Code == code {
			return note.Message
		}
	}
	return ""
}

// parse reads "key=value" words.
func parse(text string) properties {
	found := properties{}
	for word := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(word, "=")
		found[key] = value
	}
	return found
}

const minio = " s3.endpoint=http://minio:9000 s3.region=eu s3.path-style-access=true s3.access-key-id=id s3.secret-access-key=key "

func TestSparksSettingsImportAsTheCatalogTheyCameFrom(t *testing.T) {
	for _, test := range [][2]string{
		{"rest", "uri=https://rest/api warehouse=仓库😀\\x credential=id:secret scope=all header.X-Iceberg-Access-Delegation=vended-credentials" + minio},
		{"rest", "uri=https://rest/api rest.auth.type=sigv4 rest.signing-region=eu rest.signing-name=glue header.X-Iceberg-Access-Delegation=vended-credentials"},
		{"sql", "uri=jdbc:postgresql://db/lake?ssl=true jdbc.user=me jdbc.password=pw catalog-name=main warehouse=s3://lake/w" + minio},
		{"sql", "uri=jdbc:sqlite:/srv/c.db catalog-name=prod warehouse=gs://lake/w gcs.project-id=p gcs.oauth2.token=t"},
		{"glue", "client.region=eu glue.id=1 client.assume-role.arn=arn:r client.assume-role.region=eu client.assume-role.external-id=x"},
		{"hive", `uri=thrift://a:9083,thrift://b:9083 warehouse=hdfs://ns/w hadoop.dfs.nameservices=ns kerberos.principal=me@CORP kerberos.keytab=/k
			kerberos.krb5-conf=/etc/it's.conf hive.metastore.kerberos.principal=hive/_HOST@CORP hadoop.hive.metastore.sasl.enabled=true
			hadoop.hadoop.security.authentication=kerberos`},
		{"hadoop", "warehouse=s3://lake/w" + minio},
		{"hadoop", "warehouse=s3a://lake/w client.assume-role.arn=arn:r client.assume-role.session-name=me"},
		{"hadoop", "warehouse=oss://lake/w oss.endpoint=https://oss client.access-key-id=id client.access-key-secret=key"},
		{"hadoop", "warehouse=gs://lake/w gcs.project-id=p gcs.credentials-path=/key.json"},
		{"hadoop", "warehouse=abfss://c@lake.dfs.core.windows.net/w adls.auth.shared-key.account.name=lake adls.auth.shared-key.account.key=key"},
		{"hadoop", "warehouse=abfss://c@lake.dfs.core.windows.net/w adls.tenant-id=t adls.client-id=c adls.client-secret=s"},
		{"hadoop", "warehouse=abfss://c@lake.dfs.core.windows.net/w adls.sas-token.lake.dfs.core.windows.net=sig=1"},
	} {
		given := parse(test[1])
		settings := settingsOf("spark", test[0], given)
		text := settings.Files[0].Text
		for _, placeholder := range settings.Placeholders {
			text = strings.ReplaceAll(text, placeholder.Text, given[placeholder.Property])
		}
		found, err := sparkconf.Import([]byte(text))
		require.NoError(t, err)
		require.Len(t, found.Catalogs, 1)
		assert.Equal(t, test[0], found.Catalogs[0].Type)
		assert.Equal(t, given, found.Catalogs[0].Properties, text)
		assert.Empty(t, noteOf(settings, "left_out"))
	}
}

func TestDatabaseAddressesAreConverted(t *testing.T) {
	for _, test := range []struct{ uri, java, python string }{
		{"sqlite:////srv/c.db", "jdbc:sqlite:/srv/c.db", "sqlite:////srv/c.db"},
		{"jdbc:sqlite:file:/srv/c.db?mode=ro", "jdbc:sqlite:file:/srv/c.db?mode=ro", "sqlite:////srv/c.db"},
		{"/srv/c.db", "jdbc:sqlite:/srv/c.db", "sqlite:////srv/c.db"},
		{
			"postgresql+psycopg://me%40corp:" + mask + "@db:5432/lake?connect_timeout=3",
			"jdbc:postgresql://db:5432/lake?connectTimeout=3\n~jdbc.user=me@corp\n~jdbc.password=<URI_SECRET>",
			"postgresql+psycopg://me%40corp:<URI_SECRET>@db:5432/lake?connect_timeout=3",
		},
		{
			"jdbc:postgresql://a:1,b:2/lake?user=me@corp&password=" + mask + "&ssl=true&currentSchema=ice",
			"jdbc:postgresql://a:1,b:2/lake?ssl=true&currentSchema=ice\n~jdbc.user=me@corp\n~jdbc.password=<URI_SECRET>",
			"postgresql+psycopg2://me%40corp:<URI_SECRET>@/lake?sslmode=verify-full&options=-csearch_path%3Dice&host=a:1&host=b:2",
		},
		{"jdbc:mysql://db/lake?useSSL=false", "jdbc:mysql://db/lake?useSSL=false", "mysql+pymysql://db/lake"},
	} {
		given := properties{"uri": test.uri}
		assert.Contains(t, settingsOf("spark", "sql", given).Files[0].Text, ".uri="+strings.ReplaceAll(test.java, "~", "spark.sql.catalog.prod.")+"\n")
		assert.Contains(t, settingsOf("pyiceberg", "sql", given).Files[0].Text, `uri: "`+test.python+`"`)
	}
	assert.Contains(t, noteOf(settingsOf("pyiceberg", "sql", properties{"uri": "jdbc:mysql://db/lake?useSSL=false"}), "left_out"), "useSSL")
}

func TestValuesStayValuesInEveryFormat(t *testing.T) {
	const odd = "a'b\"c\\d\ne: #f`é\x7f"
	given := properties{"uri": "http://rest/v1/", "warehouse": odd}
	text := func(engine string) string { return settingsOf(engine, "rest", given).Files[0].Text }

	assert.Contains(t, text("trino"), "uri=http://rest\niceberg.rest-catalog.warehouse=a'b\"c\\\\d\\u000ae: #f`\\u00e9\\u007f\n")
	assert.Contains(t, text("flink"), "'warehouse' = 'a''b\"c\\d\ne: #f`é\x7f'\n);")
	assert.Contains(t, text("seatunnel"), "\"warehouse\" = \"a'b\\\"c\\\\d\\ne: #f`é\x7f\"\n")
	var parsed struct{ Catalog map[string]properties }
	require.NoError(t, yaml.Unmarshal([]byte(text("pyiceberg")), &parsed))
	assert.Equal(t, properties{"type": "rest", "uri": "http://rest", "warehouse": odd}, parsed.Catalog["prod"])
}

func TestEachEngineGetsItsOwnNames(t *testing.T) {
	given := parse(`uri=hms kerberos.principal=me@CORP kerberos.keytab=/k hive.metastore.kerberos.principal=hive/_HOST@CORP hadoop-conf-dir=/conf
		s3.endpoint=http://minio s3.access-key-id=id s3.secret-access-key=key max-concurrent-requests=4 s3.retry.num-retries=1`)
	settings := func(engine string) engines.EngineSettings { return settingsOf(engine, "hive", given, "hdfs://ns/db/t") }

	assert.Equal(t, parse(`connector.name=iceberg iceberg.catalog.type=hive_metastore hive.metastore.uri=thrift://hms:9083
		hive.metastore.authentication.type=KERBEROS hive.metastore.service.principal=hive/_HOST@CORP hive.metastore.client.principal=me@CORP
		hive.metastore.client.keytab=/k fs.native-s3.enabled=true s3.endpoint=http://minio s3.region=us-east-1 s3.path-style-access=true
		s3.aws-access-key=id s3.aws-secret-key=<S3_SECRET_ACCESS_KEY> fs.hadoop.enabled=true hive.config.resources=/conf/core-site.xml,/conf/hdfs-site.xml
		hive.hdfs.authentication.type=KERBEROS hive.hdfs.trino.principal=me@CORP hive.hdfs.trino.keytab=/k`), parse(settings("trino").Files[0].Text))
	assert.Equal(t, []engines.Placeholder{{Text: "<S3_SECRET_ACCESS_KEY>", Property: "s3.secret-access-key"}}, settings("trino").Placeholders)
	assert.Contains(t, noteOf(settings("trino"), "left_out"), ": s3.retry.num-retries.")

	flink := settings("flink").Files
	require.Len(t, flink, 2)
	assert.Contains(t, flink[0].Text, "CREATE CATALOG `prod` WITH (\n  'type' = 'iceberg',\n  'catalog-type' = 'hive',\n")
	assert.Contains(t, flink[0].Text, "'io-impl' = 'org.apache.iceberg.io.ResolvingFileIO'")
	assert.Contains(t, flink[1].Text, `security.kerberos.login.keytab: "/k"`)
	assert.Contains(t, settings("seatunnel").Files[0].Text, `krb5_path = "/etc/krb5.conf"`)
	assert.Contains(t, settings("pyiceberg").Files[0].Text, `hive.kerberos-authentication: "true"`)
	assert.Contains(t, noteOf(settings("pyiceberg"), "kinit"), "me@CORP")
}

func TestAnEngineThatCannotUseACatalogSaysSo(t *testing.T) {
	for _, engine := range []string{"trino", "pyiceberg"} {
		settings := settingsOf(engine, "hadoop", properties{"warehouse": "/w"})
		assert.Empty(t, settings.Files)
		assert.NotEmpty(t, noteOf(settings, "no_hadoop_catalog"))
	}
	for _, settings := range engines.Settings(engines.Catalog{Type: "tables", Mask: mask}) {
		assert.Empty(t, settings.Files)
		assert.NotEmpty(t, noteOf(settings, "no_catalog"))
	}
	assert.NotEmpty(t, noteOf(settingsOf("trino", "glue", nil, "oss://lake/t"), "oss_as_s3"))
	assert.NotEmpty(t, noteOf(settingsOf("spark", "glue", parse("client.access-key-id=id client.secret-access-key=key")), "aws_keys"))
	assert.Empty(t, settingsOf("spark", "sql", parse("uri=/c.db catalog-name=a.b")).Files)
}

func TestEnginesReadTheStoreAsTheConsoleDoes(t *testing.T) {
	spark := func(kind, given, location string) string {
		return settingsOf("spark", kind, parse(given), location).Files[0].Text
	}
	assert.Contains(t, spark("rest", "uri=http://rest", "s3://lake/t"), "Access-Delegation=vended-credentials")
	assert.NotContains(t, spark("rest", "uri=http://rest"+minio, "s3://lake/t"), "Access-Delegation")
	assert.Contains(t, spark("glue", "glue.access-key-id=id glue.secret-access-key=key", "s3://lake/t"), "prod.s3.access-key-id=id")
	assert.Contains(t, spark("hive", "uri=hms hadoop.fs.s3a.endpoint=minio", "s3a://lake/t"), "prod.s3.endpoint=https://minio")
	assert.Contains(t, spark("hive", "uri=hms s3.endpoint=https://oss.aliyuncs.com", "s3://lake/t"), "prod.s3.path-style-access=false")

	oss := spark("hive", "uri=hms s3.endpoint=https://oss s3.access-key-id=id s3.secret-access-key=key", "oss://lake/t")
	assert.Contains(t, oss, "io-impl=org.apache.iceberg.aliyun.oss.OSSFileIO")
	assert.Contains(t, oss, "client.access-key-secret=<S3_SECRET_ACCESS_KEY>")
}
