package engines

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

func spark(s *source) []EngineFile {
	if s.kind == "tables" {
		s.note(noCatalogNote, `spark.read.format("iceberg").load(path)`)
		return nil
	}
	if s.kind == "sql" && strings.Contains(s.name, ".") {
		s.note(dottedNameNote, s.name)
		return nil
	}
	j := s.java("type")
	prefix, class := "spark.sql.catalog."+strings.ReplaceAll(s.name, ".", "_"), "SparkCatalog"
	if s.name == "spark_catalog" {
		class = "SparkSessionCatalog"
	}
	all := options{
		{"spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"},
		{prefix, "org.apache.iceberg.spark." + class},
	}
	all.add(prefix+".", j.properties)
	for _, option := range j.hadoop {
		// A process signs in once, so these cannot be one catalog's.
		if strings.HasPrefix(option.key, "hadoop.") {
			all.set("spark.hadoop."+option.key, option.value)
		} else {
			all.set(prefix+".hadoop."+option.key, option.value)
		}
	}
	all.add("spark.kerberos.", options{{"principal", j.login.principal}, {"keytab", j.login.keytab}})
	if krb5 := j.login.krb5; krb5 != "" {
		// Spark splits these options as a shell does.
		flag := "-Djava.security.krb5.conf=" + shellquote.Join(krb5)
		all.add("spark.", options{{"driver.extraJavaOptions", flag}, {"executor.extraJavaOptions", flag}})
	}
	s.needsVariable("HADOOP_CONF_DIR", j.hadoopConfDir)
	if j.hiveConfDir != "" {
		j.jars = append(j.jars, j.hiveConfDir+"/hive-site.xml")
	}
	s.noteJars(append([]string{"iceberg-spark-runtime"}, j.jars...)...)
	return []EngineFile{{"spark-defaults.conf", "properties", propertiesText(all)}}
}

func flink(s *source) []EngineFile {
	if s.kind == "tables" {
		s.note(noCatalogNote, "TableLoader.fromHadoopTable(path)")
		return nil
	}
	j := s.java("catalog-type")
	with := options{{"type", "iceberg"}}
	with.add("", j.properties)
	jars := append([]string{"iceberg-flink-runtime", "hadoop-client"}, j.jars...)
	// Flink reads these folders only for a Hive catalog.
	if s.kind == "hive" {
		with.add("", options{{"hive-conf-dir", j.hiveConfDir}, {"hadoop-conf-dir", j.hadoopConfDir}})
		jars = append(jars, "flink-sql-connector-hive")
	} else {
		s.needsVariable("HADOOP_CONF_DIR", j.hadoopConfDir)
	}
	s.noteJars(jars...)
	statement := "CREATE CATALOG " + sqlName(s.name) + " WITH (\n" + strings.Join(with.lines("  %s = %s", sqlString), ",\n") + "\n);\n"
	files := []EngineFile{{"catalog.sql", "sql", statement}}

	var cluster options
	cluster.add("flink.hadoop.", j.hadoop)
	cluster.add("security.kerberos.", options{{"login.principal", j.login.principal}, {"login.keytab", j.login.keytab}, {"krb5-conf.path", j.login.krb5}})
	if len(cluster) > 0 {
		files = append(files, EngineFile{"config.yaml", "yaml", joinLines(yamlLines("", cluster))})
	}
	return files
}

func seaTunnel(s *source) []EngineFile {
	if s.kind == "tables" {
		s.note(noCatalogNote, `type = "hadoop", warehouse = …`)
		return nil
	}
	j := s.java("type")
	head := options{{"catalog_name", s.name}, {"namespace", s.ask("NAMESPACE")}, {"table", s.ask("TABLE")}}
	head.set("iceberg.hadoop-conf-path", cmp.Or(j.hadoopConfDir, j.hiveConfDir))
	if j.hiveConfDir != "" && j.hadoopConfDir != "" && j.hiveConfDir != j.hadoopConfDir {
		j.jars = append(j.jars, j.hiveConfDir+"/hive-site.xml")
	}
	if j.login.keytab != "" {
		// It signs in only if it has all three.
		head.add("", options{
			{"kerberos_principal", cmp.Or(j.login.principal, s.ask("PRINCIPAL"))},
			{"kerberos_keytab_path", j.login.keytab}, {"krb5_path", cmp.Or(j.login.krb5, "/etc/krb5.conf")},
		})
	}
	if s.kind == "hive" {
		j.jars = append(j.jars, "hive-exec", "libfb303")
	}
	for _, option := range j.properties {
		// Unlike Spark's and Flink's runtimes, the connector holds none of Iceberg's cloud modules.
		if module, ok := strings.CutPrefix(option.value, "org.apache.iceberg."); ok {
			if module, _, _ = strings.Cut(module, "."); slices.Contains([]string{"aws", "aliyun", "gcp", "azure"}, module) {
				j.jars = append(j.jars, "iceberg-"+module)
			}
		}
	}
	s.noteJars(j.jars...)
	lines := []string{"source {", "  Iceberg {"}
	for _, option := range head {
		lines = append(lines, "    "+option.key+" = "+jsonString(option.value))
	}
	return []EngineFile{{"job.conf", "hocon", joinLines(
		lines, hoconBlock("iceberg.catalog.config", j.properties), hoconBlock("hadoop.config", j.hadoop), []string{"  }", "}"},
	)}}
}

func hoconBlock(name string, all options) []string {
	if len(all) == 0 {
		return nil
	}
	return slices.Concat([]string{"    " + name + " = {"}, all.lines("      %s = %s", jsonString), []string{"    }"})
}
