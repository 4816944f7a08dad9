package engines

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// EngineNote says what the files do not do.
type EngineNote struct {
	Code    string `json:"code" enum:"no_catalog,no_hadoop_catalog,dotted_name,jars,python_extras,aws_keys,environment,gcs_key_file,kinit,percent_encode,shared_files,hadoop_site,oss_as_s3,azure_sign_in,path_map,left_out,variable"`
	Subject string `json:"subject" doc:"The names that the message is about."`
	Message string `json:"message"`
}

// noteKind is a code, and a message in which %s is the subject.
type noteKind struct{ code, message string }

var (
	noCatalogNote       = noteKind{"no_catalog", "These tables are in no catalog. Open each by its path: %s"}
	noHadoopCatalogNote = noteKind{"no_hadoop_catalog", "This engine has no Hadoop catalog. To read one table as it is now: %s"}
	dottedNameNote      = noteKind{"dotted_name", "Spark allows no dot in a catalog's name, and a JDBC catalog must go by its name in the database, %s."}
	jarsNote            = noteKind{"jars", "Needs on the class path: %s."}
	pythonExtrasNote    = noteKind{"python_extras", "Install with: %s"}
	awsKeysNote         = noteKind{"aws_keys", "Iceberg's Java client takes the keys for %s from the environment. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the machine a role."}
	environmentNote     = noteKind{"environment", "Set in the engine's environment: %s"}
	gcsKeyFileNote      = noteKind{"gcs_key_file", "Save the service account's key as a file, and name it in GOOGLE_APPLICATION_CREDENTIALS."}
	kinitNote           = noteKind{"kinit", "This engine reads no keytab. Get a ticket first with kinit, as %s."}
	percentEncodeNote   = noteKind{"percent_encode", "%s is part of an address, so percent-encode it."}
	sharedFilesNote     = noteKind{"shared_files", "The catalog or its tables are local files. Every machine of the engine needs them at the same path."}
	hadoopSiteNote      = noteKind{"hadoop_site", "This engine takes Hadoop's settings only from core-site.xml and hdfs-site.xml. Put there: %s."}
	ossAsS3Note         = noteKind{"oss_as_s3", "Trino has no file system for oss:// paths. It reads an OSS bucket only through the S3 interface, for tables whose paths start with s3://."}
	azureSignInNote     = noteKind{"azure_sign_in", "The way that this catalog signs in to Azure has no setting here. Use %s."}
	pathMapNote         = noteKind{"path_map", "Engines have no path map, so they look for a moved table's files in the old place."}
	leftOutNote         = noteKind{"left_out", "Left out, because this engine has no such setting or spells it another way: %s."}
	variableNote        = noteKind{"variable", "A value holds ${, which this engine may read as the start of a variable."}
)

func (s *source) note(kind noteKind, subject string) {
	note := EngineNote{Code: kind.code, Subject: subject, Message: strings.Replace(kind.message, "%s", subject, 1)}
	if !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// needsVariable asks for an environment variable, if there is a value for it.
func (s *source) needsVariable(name, value string) {
	if value != "" {
		s.note(environmentNote, assignment(name, value))
	}
}

// assignment is written for a shell.
func assignment(name, value string) string { return name + "=" + shellquote.Join(value) }
