// Package sparkconf finds Iceberg catalogs in a spark-defaults.conf or a spark-submit command.
package sparkconf

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	catalogPrefix = "spark.sql.catalog."
	// Every catalog gets its own copy of the shared settings.
	maxCatalogs = 100
	maxSettings = 5000
)

// SparkImport is what a Spark configuration says about catalogs.
type SparkImport struct {
	Catalogs []ImportedCatalog `json:"catalogs"`
	Skipped  []SkippedCatalog  `json:"skipped"`
}

// ImportedCatalog is the start of a catalog's definition.
type ImportedCatalog struct {
	Name       string            `json:"name"`
	Type       string            `json:"type" enum:"hive,glue,sql,hadoop,rest"`
	Properties map[string]string `json:"properties" doc:"Secrets are as the text gave them."`
	Blanks     []Blank           `json:"blanks" doc:"Properties that are still to be filled in."`
	Tidied     []string          `json:"tidied" doc:"Properties that lost quotes or a comment, which Spark would take for part of the value."`
	LeftOut    []LeftOut         `json:"left_out" doc:"Settings for this catalog, Hadoop or Kerberos that were not taken. Spark's other settings are not listed."`
}

// Blank is a property whose value the text does not hold.
type Blank struct {
	Property string `json:"property"`
	Variable string `json:"variable" doc:"What stands in its place, such as ${env:TOKEN}. The property is empty if that was all of it."`
}

// LeftOut is a setting that became no property.
type LeftOut struct {
	Key    string `json:"key"`
	Reason string `json:"reason" enum:"engine_only,overridden,other_store,other_catalog,java_class,unreadable" doc:"It only tunes the engine; another setting wins; it is for another bucket, account or endpoint; it is for another type of catalog; it names Java code or a Java key store; it is not UTF-8."`
}

// The reasons for leaving a setting out.
const (
	engineOnly   = "engine_only"
	overridden   = "overridden"
	otherStore   = "other_store"
	otherCatalog = "other_catalog"
	javaClass    = "java_class"
	unreadable   = "unreadable"
)

// SkippedCatalog is one that cannot be collected.
type SkippedCatalog struct {
	Name   string `json:"name"`
	Reason string `json:"reason" enum:"not_iceberg,unsupported"`
	Kind   string `json:"kind" doc:"Its class or type."`
}

// Import reads the text as people have it. No error repeats any of it.
func Import(content []byte) (SparkImport, error) {
	settings, err := read(content)
	if err != nil {
		return SparkImport{}, err
	}
	names := map[string]bool{}
	for key := range settings {
		if rest, ok := strings.CutPrefix(key, catalogPrefix); ok {
			if name, _, _ := strings.Cut(rest, "."); name != "" {
				names[name] = true
			}
		}
	}
	switch {
	case len(names) == 0:
		return SparkImport{}, errors.New("no catalog is defined here; paste the lines that start with spark.sql.catalog., or a spark-submit command with its --conf options")
	case len(names) > maxCatalogs, len(settings) > maxSettings:
		return SparkImport{}, fmt.Errorf("this is more than %d catalogs or %d settings; paste a part of it", maxCatalogs, maxSettings)
	}
	var result SparkImport
	for _, name := range slices.Sorted(maps.Keys(names)) {
		own := under(settings, catalogPrefix+name+".")
		if kind, skipped := typeOf(settings[catalogPrefix+name].value, own); skipped != "" {
			result.Skipped = append(result.Skipped, SkippedCatalog{Name: name, Reason: skipped, Kind: className.FindString(kind)})
		} else {
			result.Catalogs = append(result.Catalogs, convert(name, kind, own, settings))
		}
	}
	return result, nil
}

func under(settings map[string]setting, prefix string) map[string]setting {
	found := map[string]setting{}
	for key, one := range settings {
		if name, ok := strings.CutPrefix(key, prefix); ok && name != "" && one.value != "" {
			found[name] = one
		}
	}
	return found
}

var (
	className   = regexp.MustCompile(`^[\w.$]*`)
	typeOfClass = map[string]string{
		"org.apache.iceberg.hive.HiveCatalog":     "hive",
		"org.apache.iceberg.hadoop.HadoopCatalog": "hadoop",
		"org.apache.iceberg.rest.RESTCatalog":     "rest",
		"org.apache.iceberg.aws.glue.GlueCatalog": "glue",
		"org.apache.iceberg.jdbc.JdbcCatalog":     "sql",
	}
	typeOfName = map[string]string{"": "hive", "hive": "hive", "hadoop": "hadoop", "rest": "rest", "glue": "glue", "jdbc": "sql"}
)

// typeOf returns the console's type, or else what the catalog is and why it is skipped.
func typeOf(class string, own map[string]setting) (kind, skipped string) {
	implementation, named := own["catalog-impl"].value, own["type"].value
	switch class {
	case "org.apache.iceberg.spark.SparkCatalog", "org.apache.iceberg.spark.SparkSessionCatalog":
	case "":
		// The class may be in a part that was not pasted, but then the type cannot go unsaid too.
		if implementation == "" && named == "" && !strings.HasPrefix(own["uri"].value, "thrift:") {
			return "", "not_iceberg"
		}
	default:
		return class, "not_iceberg"
	}
	if kind = typeOfName[strings.ToLower(named)]; implementation != "" {
		kind, named = typeOfClass[implementation], implementation
	}
	if kind == "" {
		return named, "unsupported"
	}
	return kind, ""
}
