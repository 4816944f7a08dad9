package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Where the list separator is a semicolon or a tab, a cell also begins after each of those.
const (
	cellStart = `((?:^|[;\t\r\n])[ "]*)`
	formula   = `('*[=+\-@＝＋－＠])`
)

var (
	unguarded = regexp.MustCompile(cellStart + formula)
	guarded   = regexp.MustCompile(cellStart + `'` + formula)
	// Some exporters write ="007" to keep a spreadsheet from dropping the zeros.
	quotedFormula = regexp.MustCompile(`^="([^"]*)"$`)
	plainNumber   = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
)

// asText keeps a spreadsheet from running a name as a formula.
func asText(name string) string { return unguarded.ReplaceAllString(name, "$1'$2") }

// fromText is the inverse of asText.
func fromText(cell string) string {
	if !strings.ContainsAny(cell, `'=`) {
		return cell
	}
	return guarded.ReplaceAllString(quotedFormula.ReplaceAllString(cell, "$1"), "$1$2")
}

// Number is an amount that is already written out, such as -12.50.
type Number string

// Writer builds a CSV file. The zero value is an empty one.
type Writer struct {
	file bytes.Buffer
	rows *csv.Writer
}

// NewWriter starts a file with a header.
func NewWriter(header ...string) *Writer {
	writer := &Writer{}
	writer.write(header)
	return writer
}

// Row adds a row. A string is always guarded as text. Any other value, such as a
// Number, an integer or a decimal, is left bare if it prints as a number. nil is an empty cell.
func (w *Writer) Row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if cell == nil {
			continue
		}
		texts[i] = fmt.Sprint(cell)
		if _, isText := cell.(string); isText || !plainNumber.MatchString(texts[i]) {
			texts[i] = asText(texts[i])
		}
	}
	w.write(texts)
}

func (w *Writer) write(cells []string) {
	if w.rows == nil {
		w.rows = csv.NewWriter(&w.file)
	}
	_ = w.rows.Write(cells) // A buffer takes everything.
	w.rows.Flush()
}

// Bytes returns the file in plain UTF-8, for programs.
func (w *Writer) Bytes() []byte { return w.file.Bytes() }

// ForSpreadsheet returns the file with a byte-order mark, without which Excel garbles all but ASCII.
func (w *Writer) ForSpreadsheet() []byte { return slices.Concat([]byte("\ufeff"), w.file.Bytes()) }
