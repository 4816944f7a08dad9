package engines

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Names that PyIceberg reads as they are.
var pythonNames = regexp.MustCompile(`^(warehouse|prefix|token|credential|scope|audience|resource|oauth2-server-uri|rest-page-size|py-io-impl|ugi|` +
	`init_catalog_tables|pool_pre_ping|schema_version|glue\.(id|endpoint|skip-archive)|hdfs\.(host|port|user)|hive\.hive2-compatible|` +
	`s3\.(anonymous|connect-timeout|request-timeout|proxy-uri)|gcs\.(project-id|service\.host|oauth2\.token(-expires-at)?)|` +
	`adls\.(account-host|token|client-secret|(blob|dfs)-storage-.*|connection-string|sas-token(\..*)?)|header\..*|.*\.profile-name)$`)

func pyIceberg(s *source) []EngineFile {
	const static = "StaticTable.from_metadata(path)"
	all, extras := options{{"type", s.kind}}, []string{"pyarrow"}
	switch s.kind {
	case "tables":
		s.note(noCatalogNote, static)
		return nil
	case "hadoop":
		s.note(noHadoopCatalogNote, static)
		return nil
	case "hive":
		extras = append(extras, s.pythonHive(&all))
	case "glue":
		all.set("glue.region", s.take("glue.region", "client.region"))
		all.setKeys("glue.", s.keysFor("glue"))
		extras = append(extras, "glue")
	case "sql":
		d := s.database()
		all.set("uri", s.sqlAlchemyURL(d))
		if d.dialect == "postgresql" {
			extras = append(extras, "sql-postgres")
		} else {
			extras = append(extras, "sql-sqlite") // This one is SQLAlchemy alone.
		}
	case "rest":
		all.set("uri", s.restURI())
		if s.signsRequests() {
			all.add("rest.", options{
				{"sigv4-enabled", "true"}, {"signing-region", s.take("rest.signing-region", "client.region")}, {"signing-name", s.take("rest.signing-name")},
			})
			all.setKeys("client.", s.keysFor("rest"))
			extras = append(extras, "rest-sigv4")
		}
		s.take("rest.auth.type", "rest.sigv4-enabled")
	}
	if s.stores[azureStore] {
		extras = append(extras, "adlfs")
	}
	s.pythonStores(&all)
	all.add("", s.takeMatching(pythonNames))

	install := `pip install "pyiceberg[` + strings.Join(extras, ",") + `]"`
	if slices.ContainsFunc(all, func(o option) bool { return o.key == "uri" && strings.Contains(o.value, "+pymysql:") }) {
		install += " pymysql"
	}
	s.note(pythonExtrasNote, install)
	return []EngineFile{{".pyiceberg.yaml", "yaml", joinLines([]string{"catalog:", "  " + yamlKey(s.name) + ":"}, yamlLines("    ", all))}}
}

func (s *source) pythonHive(all *options) (extra string) {
	// PyIceberg reads no hive-site.xml.
	all.set("uri", cmp.Or(s.metastoreURIs(), s.placeholder("uri", false)))
	sasl := s.take("hadoop.hive.metastore.sasl.enabled", "hive.kerberos-authentication")
	s.take("hive-conf-dir")
	principal := s.metastorePrincipal()
	if principal == "" && !isTrue(sasl) && s.peek("kerberos.keytab") == "" {
		return "hive"
	}
	service, _, _ := strings.Cut(principal, "/")
	all.add("hive.kerberos-", options{{"authentication", "true"}, {"service-name", cmp.Or(s.take("hive.kerberos-service-name"), service)}})
	return "hive-kerberos"
}

func (s *source) pythonStores(all *options) {
	if s.stores[s3Store] {
		access, role := s.s3(), s.role()
		all.add("s3.", options{{"endpoint", access.endpoint}, {"region", cmp.Or(access.region, s.peek("glue.region"))}})
		if access.pathStyle != "" {
			all.set("s3.force-virtual-addressing", strconv.FormatBool(!isTrue(access.pathStyle)))
		}
		if role.arn == "" {
			all.setKeys("s3.", access.keys)
		} else if access.keys.id != "" {
			// PyArrow refuses keys together with a role.
			s.note(environmentNote, assignment("AWS_ACCESS_KEY_ID", access.keys.id)+" AWS_SECRET_ACCESS_KEY=…")
		}
		all.add("s3.", options{{"role-arn", role.arn}, {"role-session-name", role.session}})
		if role.externalID != "" {
			s.dropped = append(s.dropped, "client.assume-role.external-id")
		}
	} else if s.stores[ossStore] {
		// PyIceberg reads oss:// paths with its S3 settings.
		endpoint, keys := s.oss()
		if !strings.Contains(endpoint, "://") {
			endpoint = "https://" + endpoint
		}
		all.set("s3.endpoint", endpoint)
		all.setKeys("s3.", keys)
	}
	if s.stores[gcsStore] {
		s.googleKeyFromEnvironment()
	}
	if s.stores[azureStore] {
		access := s.azure()
		all.add("adls.", options{{"account-name", access.account}, {"account-key", access.key}, {"tenant-id", access.tenant}, {"client-id", access.client}})
	}
	if s.stores[localStore] {
		s.note(sharedFilesNote, "")
	}
	if login := s.kerberos(); login.keytab != "" {
		s.note(kinitNote, cmp.Or(login.principal, login.keytab))
		s.needsVariable("KRB5_CONFIG", login.krb5)
	}
	s.needsVariable("HADOOP_CONF_DIR", s.take("hadoop-conf-dir"))
	s.needsVariable("HADOOP_PROXY_USER", s.take("hdfs.proxy-user"))
	if s.stores[hdfsStore] {
		s.noteJars("libhdfs", "hadoop-client")
		s.noteHadoopSite()
	}
}
