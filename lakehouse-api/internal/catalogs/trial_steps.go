package catalogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
	"unicode"
	"unicode/utf8"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/manifest"
	"lakehouse/common/metadata"
	"lakehouse/common/storage"
)

// ConnectionTest is the result of trying a catalog without saving it.
type ConnectionTest struct {
	OK          bool        `json:"ok" doc:"No step failed."`
	Steps       []TestStep  `json:"steps" doc:"Always all five, in order."`
	Tables      int         `json:"tables" doc:"Listed tables that the patterns include."`
	Excluded    int         `json:"excluded"`
	Views       int         `json:"views" doc:"Listed views that the patterns include."`
	OtherTables int         `json:"other_tables" doc:"Listed tables that are not Iceberg's."`
	Sample      []string    `json:"sample" doc:"The first few included tables."`
	NextRuns    []time.Time `json:"next_runs" doc:"The schedule's next three runs."`
}

// TestStep is one step of a connection test.
type TestStep struct {
	Name       string `json:"name" enum:"reach,authenticate,list,load_table,read_manifest"`
	Status     string `json:"status" enum:"passed,warning,failed,skipped" doc:"A skipped step was not tried, or its outcome is not known."`
	Message    string `json:"message" doc:"What was found, or what went wrong."`
	Advice     string `json:"advice" doc:"What to change, after a warning or a failure."`
	DurationMs *int64 `json:"duration_ms" doc:"Null if the step made no request of its own. One request both reaches and authenticates."`
}

// The statuses of a step.
const (
	passed  = "passed"
	warning = "warning"
	failed  = "failed"
	skipped = "skipped"
)

// spend adds the time since start to the step's.
func (s *TestStep) spend(start time.Time) {
	s.DurationMs = new(*cmp.Or(s.DurationMs, new(int64)) + time.Since(start).Milliseconds())
}

func (s *TestStep) pass(format string, args ...any) {
	s.Status, s.Message = passed, fmt.Sprintf(format, args...)
}

// report prefers the driver's advice, which knows the setting at fault, to the general one.
func (s *TestStep) report(status string, err error, general string) {
	cause, advice := fault.Explain(err)
	s.Status, s.Message, s.Advice = status, cause, cmp.Or(sentence(advice), general)
}

// fail says so if the test's own time ran out, whatever error the driver made of that.
func (s *TestStep) fail(ctx context.Context, err error, general string) {
	s.report(failed, err, general)
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return
	}
	s.Message = "The test ran out of time at this step."
	if !errors.Is(err, context.DeadlineExceeded) {
		cause, _ := fault.Explain(err)
		s.Message += " Last error: " + cause
	}
	s.Advice = map[string]string{
		"reach":        "Check the address, and that no firewall drops this server's connections to it.",
		"authenticate": "Check that this server can reach whatever issues the credentials: the KDC, the token server or STS.",
		"list":         "A very large catalog can take longer to list than a test waits. Save it, and watch its first sweep.",
	}[s.Name]
	s.Advice = cmp.Or(s.Advice, "Check the store's endpoint, and that no firewall drops this server's connections to it.")
}

func sentence(order string) string {
	if order == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(order)
	return string(unicode.ToUpper(first)) + order[size:] + "."
}

func catalogAdvice(catalogType string) string {
	switch driverName(catalogType) {
	case "hive":
		return "Check that uri is the metastore that the writers use, and that this user may see its databases."
	case "glue":
		return "Check the region and glue.id, and that this identity may call glue:GetDatabases and glue:GetTables."
	case "sql":
		return "Check that uri is the database that the writers use, and catalog-name the name that they give the catalog."
	case "rest":
		return "Check uri, warehouse, and the token or credential."
	default:
		return "Check the path, and the settings of the store that it is in."
	}
}

func fileAdvice(err error) string {
	switch {
	case errors.Is(err, storage.ErrNotFound), errors.Is(err, storage.ErrUnsupported), errors.Is(err, catalog.ErrNoSuchTable):
		return "Check that the table's files are where it says. If it was moved or copied, map its old prefix to the new one in path_map."
	case errors.Is(err, metadata.ErrDamaged), errors.Is(err, manifest.ErrDamaged):
		return "Restore the damaged file, or exclude the table."
	default:
		return "Check the settings of the store that the table is in, and that they allow reading its files."
	}
}
