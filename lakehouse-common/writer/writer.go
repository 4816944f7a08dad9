// Package writer works out who made a commit from its snapshot summary and from what users have said.
package writer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unknown is the engine, and the name, of a writer that left no trace.
const Unknown = "unknown"

// Trace is what a summary says about its writer.
type Trace struct {
	Engine        string
	EngineVersion string
	// Run identifies one execution, such as a Spark application id.
	Run string
	// Name is the job or the user, which stays the same from run to run.
	Name string
}

// engineKeys are the summary keys of engines that predate engine-name.
type engineKeys struct {
	engine   string
	prefixes []string
	run      string
	name     string
}

// Tools that run on another engine come before it.
var engines = []engineKeys{
	{engine: "amoro", prefixes: []string{"snapshot.producer"}},
	{engine: "spark", prefixes: []string{"spark.app.id", "spark.sql.streaming."}, run: "spark.app.id"},
	{engine: "flink", prefixes: []string{"flink."}, run: "flink.job-id"},
	{engine: "trino", prefixes: []string{"trino_query_id", "trino_user"}, run: "trino_query_id", name: "trino_user"},
	{engine: "kafka-connect", prefixes: []string{"kafka.connect."}},
	{engine: "starrocks", prefixes: []string{"starrocks_user"}, name: "starrocks_user"},
	{engine: "dremio", prefixes: []string{"dremio-job-id"}, run: "dremio-job-id"},
	{engine: "redpanda", prefixes: []string{"redpanda.commit-metadata"}},
}

// Spark names an application that has no name with a fresh uuid.
var bareUUID = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// Identify reads a snapshot summary.
func Identify(summary map[string]string) Trace {
	value := func(key string) string {
		if key == "" {
			return ""
		}
		return strings.TrimSpace(summary[key])
	}
	trace := Trace{
		Engine: strings.ToLower(value("engine-name")), EngineVersion: value("engine-version"),
		Run: value("app-id"), Name: value("app-name"),
	}
	for _, keys := range engines {
		if trace.Engine == "" && keys.appearIn(summary) {
			trace.Engine = keys.engine
		}
		if trace.Run == "" {
			trace.Run = value(keys.run)
		}
		if trace.Name == "" {
			trace.Name = value(keys.name)
		}
	}
	if trace.Engine == "" {
		trace.Engine = Unknown
	}
	if trace.Name == trace.Run || bareUUID.MatchString(trace.Name) {
		trace.Name = ""
	}
	return trace
}

func (k engineKeys) appearIn(summary map[string]string) bool {
	for key := range summary {
		for _, prefix := range k.prefixes {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
	}
	return false
}

// Evidence says what WriterName rests on.
func (t Trace) Evidence() Evidence {
	switch {
	case t.Name != "":
		return FromSummary
	case t.Engine != Unknown:
		return FromEngine
	}
	return NoEvidence
}

// Job identifies a named writer across runs and tables. It is "" for any other.
func (t Trace) Job() string {
	if t.Name == "" {
		return ""
	}
	return fmt.Sprintf("%q %q", t.Engine, t.Name)
}

// WriterName is the name under which the commit's bytes are charged.
func (t Trace) WriterName(table string) string {
	switch t.Evidence() {
	case FromSummary:
		return t.Name
	case FromEngine:
		return engineTitle(t.Engine) + " job on " + table
	default:
		return Unknown
	}
}

func engineTitle(engine string) string {
	switch engine {
	case "kafka-connect":
		return "Kafka Connect"
	case "starrocks":
		return "StarRocks"
	}
	first, size := utf8.DecodeRuneInString(engine)
	return string(unicode.ToUpper(first)) + engine[size:]
}
