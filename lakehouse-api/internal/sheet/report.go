package sheet

import (
	"fmt"
	"strings"

	"lakehouse/api/internal/server"
)

const (
	// MaxBytes is the MaxBodyBytes of a route that takes an Upload.
	MaxBytes = 32 << 20

	maxListed    = 200
	maxInProblem = 10
)

// Upload is the input of an import. The file goes as its bytes, so that its encoding can be seen.
type Upload struct {
	Preview bool   `query:"preview" doc:"Only report what the import would do, and its errors."`
	RawBody []byte `contentType:"text/csv"`
}

// Outcome is what an import does with a row.
type Outcome string

// The outcomes.
const (
	Added     Outcome = "added"
	Changed   Outcome = "changed"
	Unchanged Outcome = "unchanged"
)

// ImportPreview is what an import would do, or did. With any error, nothing is imported.
type ImportPreview struct {
	Applied    bool          `json:"applied"`
	Encoding   string        `json:"encoding" doc:"What the file was read as."`
	Ignored    []string      `json:"ignored_columns"`
	Added      int           `json:"added"`
	Changed    int           `json:"changed"`
	Unchanged  int           `json:"unchanged"`
	ErrorCount int           `json:"error_count"`
	Errors     []ImportError `json:"errors" doc:"The first 200."`
	Warnings   []string      `json:"warnings" doc:"What else the import does, in English."`
	Columns    []string      `json:"columns" doc:"What the cells of rows are."`
	Rows       []ImportRow   `json:"rows" doc:"The first 200 that add or change something."`
}

// ImportError is a fault in one row.
type ImportError struct {
	Row     int    `json:"row"`
	Column  string `json:"column"`
	Message string `json:"message"`
}

// ImportRow is a row as it was understood.
type ImportRow struct {
	Row     int      `json:"row"`
	Outcome Outcome  `json:"outcome" enum:"added,changed"`
	Cells   []string `json:"cells"`
}

// Preview starts the report on the sheet's import. The columns name the cells that Accept takes.
func (s *Sheet) Preview(columns ...string) *ImportPreview {
	return &ImportPreview{Encoding: s.Encoding, Ignored: s.Ignored, Columns: columns}
}

// Accept counts a good row.
func (p *ImportPreview) Accept(row int, outcome Outcome, cells ...string) {
	switch outcome {
	case Added:
		p.Added++
	case Changed:
		p.Changed++
	case Unchanged:
		p.Unchanged++
		return
	}
	if len(p.Rows) < maxListed {
		p.Rows = append(p.Rows, ImportRow{Row: row, Outcome: outcome, Cells: cells})
	}
}

// Refuse records a fault in a cell.
func (p *ImportPreview) Refuse(row int, column, format string, args ...any) {
	if p.ErrorCount++; len(p.Errors) < maxListed {
		p.Errors = append(p.Errors, ImportError{Row: row, Column: column, Message: fmt.Sprintf(format, args...)})
	}
}

// Err is the answer to an import that is no preview and has faults. It is nil if there are none.
func (p *ImportPreview) Err() error {
	if p.ErrorCount == 0 {
		return nil
	}
	var faults []string
	for _, fault := range p.Errors[:min(len(p.Errors), maxInProblem)] {
		faults = append(faults, fmt.Sprintf("Row %d, %s: %s.", fault.Row, fault.Column, fault.Message))
	}
	if more := p.ErrorCount - len(faults); more > 0 {
		faults = append(faults, fmt.Sprintf("And %d more; preview=true lists them.", more))
	}
	return server.Invalid("body", "nothing was imported. %s", strings.Join(faults, " "))
}
