package engines

import (
	"cmp"
	"slices"
	"strings"
)

// trino writes only what it knows, because Trino refuses to start with a property that it does not use.
func trino(s *source) []EngineFile {
	const register = "CALL iceberg.system.register_table(…)"
	all := options{{"connector.name", "iceberg"}}
	login := s.kerberos()
	switch s.kind {
	case "tables":
		s.note(noCatalogNote, register)
		return nil
	case "hadoop":
		s.note(noHadoopCatalogNote, register)
		return nil
	case "hive":
		s.trinoHive(&all, login)
	case "glue":
		keys, role := s.keysFor("glue"), s.role()
		all.set("iceberg.catalog.type", "glue")
		all.add("hive.metastore.glue.", options{
			{"region", s.take("glue.region", "client.region")}, {"catalogid", s.take("glue.id")}, {"endpoint-url", s.take("glue.endpoint")},
			{"default-warehouse-dir", s.take("warehouse")}, {"aws-access-key", keys.id}, {"aws-secret-key", keys.secret},
			{"iam-role", role.arn}, {"external-id", role.externalID}, {"sts.endpoint", s.take("sts.endpoint")},
		})
		s.dropSessionToken(keys)
	case "sql":
		d := s.database()
		all.set("iceberg.catalog.type", "jdbc")
		all.add("iceberg.jdbc-catalog.", options{
			{"catalog-name", s.name}, {"driver-class", cmp.Or(javaDrivers[d.dialect].class, s.ask("DRIVER_CLASS"))},
			{"connection-url", s.jdbcURL(d)}, {"connection-user", d.user}, {"connection-password", d.password},
			{"default-warehouse-dir", s.require("warehouse")},
			// Trino's own default, V1, would alter the tables of a catalog that older engines share.
			{"schema-version", strings.ToUpper(cmp.Or(s.take("jdbc.schema-version", "schema_version"), "V0"))},
		})
		if d.dialect != "postgresql" {
			s.noteJars(cmp.Or(javaDrivers[d.dialect].jar, "JDBC driver"))
		}
	case "rest":
		s.trinoREST(&all)
	}
	s.trinoObjectStores(&all)
	s.trinoHDFS(&all, login)
	if login.krb5 != "" {
		s.needsVariable("JAVA_TOOL_OPTIONS", "-Djava.security.krb5.conf="+login.krb5)
	}
	return []EngineFile{{"etc/catalog/" + trinoName(s.name) + ".properties", "properties", propertiesText(all)}}
}

func trinoName(name string) string {
	return strings.ToLower(strings.NewReplacer(".", "_", "/", "_", `\`, "_").Replace(name))
}

func (s *source) dropSessionToken(keys awsKeys) {
	if keys.token != "" && !slices.Contains(s.dropped, "session-token") {
		s.dropped = append(s.dropped, "session-token")
	}
}

func (s *source) trinoHive(all *options, login kerberosLogin) {
	all.set("iceberg.catalog.type", "hive_metastore")
	// Trino reads no hive-site.xml.
	all.set("hive.metastore.uri", cmp.Or(s.metastoreURIs(), s.placeholder("uri", false)))
	s.take("warehouse", "hive-conf-dir", "hadoop.hive.metastore.sasl.enabled")
	if service := s.metastorePrincipal(); service != "" || login.keytab != "" {
		all.add("hive.metastore.", options{
			{"authentication.type", "KERBEROS"}, {"service.principal", cmp.Or(service, s.ask("METASTORE_PRINCIPAL"))},
			{"client.principal", cmp.Or(login.principal, s.ask("PRINCIPAL"))}, {"client.keytab", cmp.Or(login.keytab, s.ask("KEYTAB"))},
		})
	}
}

func (s *source) trinoREST(all *options) {
	rest := options{{"uri", s.restURI()}}
	rest.add("", options{{"warehouse", s.take("warehouse")}, {"prefix", s.take("prefix")}})
	switch {
	case s.signsRequests():
		// It signs with the S3 file system's keys and region.
		s.stores[s3Store] = true
		rest.add("", options{{"security", "SIGV4"}, {"signing-name", s.take("rest.signing-name")}})
	case s.peek("credential") != "":
		rest.add("", options{
			{"security", "OAUTH2"}, {"oauth2.credential", s.take("credential")},
			{"oauth2.server-uri", s.take("oauth2-server-uri")}, {"oauth2.scope", s.take("scope")},
		})
	case s.peek("token") != "":
		rest.add("", options{{"security", "OAUTH2"}, {"oauth2.token", s.take("token")}})
	}
	s.take("rest.auth.type", "rest.sigv4-enabled")
	if s.take(delegationHeader); s.wantsVended() {
		rest.set("vended-credentials-enabled", "true")
	}
	all.set("iceberg.catalog.type", "rest")
	all.add("iceberg.rest-catalog.", rest)
}

// The names with "native-" are the older ones, which newer releases still accept.
func (s *source) trinoObjectStores(all *options) {
	if s.stores[s3Store] {
		access, role := s.s3(), s.role()
		if access.keys.id == "" && s.signsRequests() {
			access.keys = s.keysFor("rest")
		}
		all.set("fs.native-s3.enabled", "true")
		all.add("s3.", options{
			{"endpoint", access.endpoint}, {"region", cmp.Or(access.region, s.take("rest.signing-region", "glue.region"))},
			{"path-style-access", access.pathStyle}, {"aws-access-key", access.keys.id}, {"aws-secret-key", access.keys.secret},
			{"iam-role", role.arn}, {"external-id", role.externalID}, {"role-session-name", role.session},
			{"sts.endpoint", s.take("sts.endpoint")},
		})
		s.dropSessionToken(access.keys)
	}
	if s.stores[ossStore] {
		s.oss()
		s.note(ossAsS3Note, "")
	}
	if s.stores[gcsStore] {
		all.set("fs.native-gcs.enabled", "true")
		all.add("gcs.", options{
			{"project-id", s.take("gcs.project-id")}, {"json-key-file-path", s.take("gcs.credentials-path")}, {"json-key", s.take("gcs.credentials-json")},
		})
	}
	if s.stores[azureStore] {
		all.set("fs.native-azure.enabled", "true")
		switch access := s.azure(); {
		case access.key != "":
			all.add("azure.", options{{"auth-type", "ACCESS_KEY"}, {"access-key", access.key}})
		case s.take("adls.client-secret") != "":
			all.add("azure.", options{
				{"auth-type", "OAUTH"}, {"oauth.tenant-id", access.tenant}, {"oauth.endpoint", azureLogin(access.tenant) + "/token"},
				{"oauth.client-id", access.client}, {"oauth.secret", access.password},
			})
		default:
			s.note(azureSignInNote, "azure.access-key, azure.oauth.*")
		}
	}
}

// Local paths go through Hadoop too: Trino's own local file system has a scheme that no other engine writes.
func (s *source) trinoHDFS(all *options, login kerberosLogin) {
	folder := s.take("hadoop-conf-dir")
	if !s.stores[hdfsStore] && !s.stores[localStore] && folder == "" && (len(s.stores) > 0 || s.kind != "hive") {
		return
	}
	all.set("fs.hadoop.enabled", "true")
	if s.stores[localStore] {
		s.note(sharedFilesNote, "")
	}
	if folder != "" {
		all.set("hive.config.resources", folder+"/core-site.xml,"+folder+"/hdfs-site.xml")
	}
	if login.keytab != "" {
		all.add("hive.hdfs.", options{
			{"authentication.type", "KERBEROS"}, {"trino.principal", cmp.Or(login.principal, s.ask("PRINCIPAL"))}, {"trino.keytab", login.keytab},
		})
	}
	s.needsVariable("HADOOP_USER_NAME", s.take("hdfs.user"))
	s.noteHadoopSite()
}

func (s *source) noteHadoopSite() {
	if settings := s.takeUnder("hadoop."); len(settings) > 0 {
		s.note(hadoopSiteNote, strings.Join(settings.keys(), ", "))
	}
}
