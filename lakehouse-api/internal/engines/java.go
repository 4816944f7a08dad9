package engines

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	catalogClasses = map[string]string{
		"glue": "org.apache.iceberg.aws.glue.GlueCatalog",
		"sql":  "org.apache.iceberg.jdbc.JdbcCatalog",
	}
	fileIOs = []struct{ store, class, jar string }{
		{s3Store, "org.apache.iceberg.aws.s3.S3FileIO", "iceberg-aws-bundle"},
		{ossStore, "org.apache.iceberg.aliyun.oss.OSSFileIO", "aliyun-sdk-oss"},
		{gcsStore, "org.apache.iceberg.gcp.gcs.GCSFileIO", "iceberg-gcp-bundle"},
		{azureStore, "org.apache.iceberg.azure.adlsv2.ADLSFileIO", "iceberg-azure-bundle"},
	}
	// Names that only PyIceberg or the console reads. Any other is passed on to Java.
	notJava = regexp.MustCompile(`^(py-|hdfs\.|hive\.|kerberos\.|init_catalog_tables$|pool_pre_ping$|echo$|schema_version$|ugi$|ssl\.|auth\.|` +
		`s3\.(anonymous|connect-timeout|request-timeout|proxy-uri|resolve-region)$|adls\.(endpoint|authority-host|account-host|connection-string|sas-token|client-secret)$|` +
		`oss\.(anonymous|region|path-style-access|force-virtual-addressing)$|adls\.(blob|dfs)-storage-|(type|catalog-type|catalog-impl|locations)$)|profile-name$|sts[.-]endpoint$`)
)

// javaCatalog is what Spark, Flink and SeaTunnel hand to Iceberg's Java library.
type javaCatalog struct {
	properties options
	// hadoop are for Hadoop's Configuration, which each engine fills in its own way.
	hadoop                     options
	login                      kerberosLogin
	hiveConfDir, hadoopConfDir string
	jars                       []string
}

// java names the catalog under typeKey, or by its class where older libraries know no type for it.
func (s *source) java(typeKey string) javaCatalog {
	j := javaCatalog{login: s.kerberos(), hiveConfDir: s.take("hive-conf-dir"), hadoopConfDir: s.take("hadoop-conf-dir")}
	if class := catalogClasses[s.kind]; class != "" {
		j.properties.set("catalog-impl", class)
	} else {
		j.properties.set(typeKey, s.kind)
	}
	s.javaConnection(&j)
	j.properties.set("warehouse", s.take("warehouse"))
	j.hadoop.add("", s.takeUnder("hadoop."))
	if j.login.keytab != "" {
		j.hadoop.set("hadoop.security.authentication", "kerberos")
	}
	s.needsVariable("HADOOP_USER_NAME", s.take("hdfs.user"))
	s.needsVariable("HADOOP_PROXY_USER", s.take("hdfs.proxy-user"))
	if s.stores[localStore] {
		s.note(sharedFilesNote, "")
	}
	// A Hadoop catalog lists and renames through Hadoop's file systems, whatever reads the files.
	if s.kind == "hadoop" {
		s.hadoopFileSystems(&j)
	} else {
		s.javaFileIO(&j)
	}
	for _, key := range s.untaken() {
		if !notJava.MatchString(key) {
			j.properties.set(key, s.take(key))
		}
	}
	return j
}

func (s *source) javaConnection(j *javaCatalog) {
	switch s.kind {
	case "hive":
		j.properties.set("uri", s.metastoreURIs())
		if principal := s.metastorePrincipal(); principal != "" {
			j.hadoop.set("hive.metastore.sasl.enabled", "true")
			j.hadoop.set("hive.metastore.kerberos.principal", principal)
		}
	case "sql":
		d := s.database()
		j.properties.set("uri", s.jdbcURL(d))
		j.properties.set("jdbc.user", d.user)
		j.properties.set("jdbc.password", d.password)
		j.properties.set("warehouse", s.require("warehouse"))
		j.jars = append(j.jars, cmp.Or(javaDrivers[d.dialect].jar, "JDBC driver"))
	case "glue":
		j.properties.set("client.region", s.take("glue.region", "client.region"))
		if s.keysFor("glue").id != "" {
			s.note(awsKeysNote, "Glue")
		}
		j.jars = append(j.jars, "iceberg-aws-bundle")
	case "rest":
		j.properties.set("uri", s.restURI())
		if s.wantsVended() {
			j.properties.set(delegationHeader, cmp.Or(s.take(delegationHeader), vendedCredentials))
		}
		if s.signsRequests() {
			s.take("rest.sigv4-enabled", "rest.auth.type")
			j.properties.set("rest.auth.type", "sigv4")
			j.properties.set("rest.signing-region", s.take("rest.signing-region", "client.region"))
			j.properties.set("rest.signing-name", s.take("rest.signing-name"))
			j.properties.setKeys("rest.", s.keysFor("rest"))
			j.jars = append(j.jars, "iceberg-aws-bundle")
		}
	}
}

func (o *options) setKeys(prefix string, keys awsKeys) {
	o.set(prefix+"access-key-id", keys.id)
	o.set(prefix+"secret-access-key", keys.secret)
	o.set(prefix+"session-token", keys.token)
}

func (s *source) javaFileIO(j *javaCatalog) {
	j.properties.set("io-impl", s.take("io-impl"))
	if len(s.stores) > 1 && !s.stores[ossStore] || s.kind == "glue" && !s.stores[s3Store] && !s.stores[ossStore] {
		j.properties.set("io-impl", "org.apache.iceberg.io.ResolvingFileIO")
	}
	for _, io := range fileIOs {
		if s.stores[io.store] {
			j.properties.set("io-impl", io.class)
			j.jars = append(j.jars, io.jar)
		}
	}
	if s.stores[s3Store] {
		s.javaS3(&j.properties)
	}
	if s.stores[ossStore] {
		endpoint, keys := s.oss()
		j.properties.add("", options{
			{"oss.endpoint", endpoint}, {"client.access-key-id", keys.id},
			{"client.access-key-secret", keys.secret}, {"client.security-token", keys.token},
		})
	}
	if s.stores[gcsStore] {
		s.googleKeyFromEnvironment()
	}
	if s.stores[azureStore] {
		s.javaAzure(&j.properties)
	}
}

func (s *source) javaS3(properties *options) {
	access, role := s.s3(), s.role()
	properties.add("", options{{"client.region", access.region}, {"s3.endpoint", access.endpoint}, {"s3.path-style-access", access.pathStyle}})
	if role.arn == "" {
		properties.setKeys("s3.", access.keys)
		return
	}
	properties.add("client.", options{
		{"factory", "org.apache.iceberg.aws.AssumeRoleAwsClientFactory"}, {"assume-role.arn", role.arn},
		{"assume-role.region", cmp.Or(s.take("client.assume-role.region"), access.region, s.peek("glue.region"), anyRegion)},
		{"assume-role.external-id", role.externalID}, {"assume-role.session-name", role.session},
	})
	if access.keys.id != "" {
		s.note(awsKeysNote, "STS")
	}
}

func (s *source) googleKeyFromEnvironment() {
	s.needsVariable("GOOGLE_APPLICATION_CREDENTIALS", s.take("gcs.credentials-path"))
	if s.take("gcs.credentials-json") != "" {
		s.note(gcsKeyFileNote, "")
	}
}

func (s *source) javaAzure(properties *options) {
	access := s.azure()
	if access.key != "" {
		properties.set("adls.auth.shared-key.account.name", access.account)
		properties.set("adls.auth.shared-key.account.key", access.key)
	}
	properties.set("adls.sas-token."+access.host, s.take("adls.sas-token"))
	// Java takes an account's address under this name.
	properties.set("adls.connection-string."+access.host, s.take("adls.connection-string."+access.host, "adls.endpoint"))
	if s.take("adls.client-secret") != "" {
		s.note(environmentNote, assignment("AZURE_TENANT_ID", access.tenant)+" "+assignment("AZURE_CLIENT_ID", access.client)+" AZURE_CLIENT_SECRET=…")
	}
	if s.peek("adls.connection-string") != "" {
		s.note(azureSignInNote, "adls.auth.shared-key.account.key, adls.sas-token."+access.host)
	}
}

func (s *source) noteJars(jars ...string) {
	var distinct options
	for _, jar := range jars {
		distinct.set(jar, jar)
	}
	if len(distinct) > 0 {
		s.note(jarsNote, strings.Join(distinct.keys(), ", "))
	}
}
