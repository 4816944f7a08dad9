package engines

import (
	"slices"
	"strings"
)

// hadoopFileSystems writes the stores' settings for Hadoop's own connectors.
func (s *source) hadoopFileSystems(j *javaCatalog) {
	if s.stores[s3Store] {
		s.s3a(&j.hadoop)
		j.jars = append(j.jars, "hadoop-aws")
	}
	if s.stores[ossStore] {
		endpoint, keys := s.oss()
		j.hadoop.add("fs.oss.", options{
			{"impl", "org.apache.hadoop.fs.aliyun.oss.AliyunOSSFileSystem"}, {"endpoint", endpoint},
			{"accessKeyId", keys.id}, {"accessKeySecret", keys.secret}, {"securityToken", keys.token},
		})
		j.jars = append(j.jars, "hadoop-aliyun")
	}
	if s.stores[gcsStore] {
		s.gcsConnector(&j.hadoop)
		j.jars = append(j.jars, "gcs-connector")
	}
	if s.stores[azureStore] {
		s.abfs(&j.hadoop)
		j.jars = append(j.jars, "hadoop-azure")
	}
}

func (s *source) s3a(hadoop *options) {
	if slices.ContainsFunc(s.locations, func(location string) bool { return strings.HasPrefix(location, "s3://") }) {
		hadoop.set("fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem")
	}
	access, role := s.s3(), s.role()
	hadoop.add("fs.s3a.", options{
		{"endpoint", access.endpoint}, {"endpoint.region", access.region}, {"path.style.access", access.pathStyle},
		{"access.key", access.keys.id}, {"secret.key", access.keys.secret}, {"session.token", access.keys.token},
	})
	if role.arn != "" {
		hadoop.add("fs.s3a.", options{
			{"aws.credentials.provider", "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider"},
			{"assumed.role.arn", role.arn}, {"assumed.role.external.id", role.externalID}, {"assumed.role.session.name", role.session},
		})
	}
	if isTrue(s.take("s3.anonymous")) {
		hadoop.set("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider")
	}
}

func (s *source) gcsConnector(hadoop *options) {
	hadoop.add("fs.gs.", options{
		{"impl", "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem"},
		{"project.id", s.take("gcs.project-id")}, {"storage.root.url", s.take("gcs.service.host")},
	})
	if path := s.take("gcs.credentials-path"); path != "" {
		hadoop.add("fs.gs.auth.", options{{"type", "SERVICE_ACCOUNT_JSON_KEYFILE"}, {"service.account.json.keyfile", path}})
	} else if s.take("gcs.credentials-json") != "" {
		hadoop.set("fs.gs.auth.type", "APPLICATION_DEFAULT")
		s.note(gcsKeyFileNote, "")
	}
	if isTrue(s.take("gcs.no-auth")) {
		hadoop.set("fs.gs.auth.type", "UNAUTHENTICATED")
	}
}

func (s *source) abfs(hadoop *options) {
	access := s.azure()
	set := func(name, value string) { hadoop.set("fs.azure."+name+"."+access.host, value) }
	switch sas := s.take("adls.sas-token."+access.host, "adls.sas-token."+access.account, "adls.sas-token"); {
	case sas != "":
		set("account.auth.type", "SAS")
		set("sas.fixed.token", sas)
	case access.key != "":
		set("account.key", access.key)
	case s.take("adls.client-secret") != "":
		set("account.auth.type", "OAuth")
		set("account.oauth.provider.type", "org.apache.hadoop.fs.azurebfs.oauth2.ClientCredsTokenProvider")
		set("account.oauth2.client.endpoint", azureLogin(access.tenant)+"/token")
		set("account.oauth2.client.id", access.client)
		set("account.oauth2.client.secret", access.password)
	default:
		s.note(azureSignInNote, "fs.azure.account.key."+access.host)
	}
}

func azureLogin(tenant string) string {
	return "https://login.microsoftonline.com/" + tenant + "/oauth2"
}
