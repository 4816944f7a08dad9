// Package sheet reads CSV files however a spreadsheet saved them, reports on
// their import, and writes files whose text cannot become a formula.
package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"lakehouse/api/internal/server"
)

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 20

// Column is one that an import understands. Headers match whatever their letter case, spaces and punctuation.
type Column struct {
	Name    string
	Aliases []string
	// Required means that the header must have it. Its cells may still be empty.
	Required bool
}

// Sheet is a file's rows below its header, without the blank ones.
type Sheet struct {
	Rows     []Row
	Encoding string
	// Ignored are the headers that match no column.
	Ignored []string

	places map[string]int
	orders map[string]dateOrder
}

// Row is one row of a Sheet.
type Row struct {
	// Number counts from 1 at the top of the file, title and blank rows included. A cell of several lines is one row.
	Number int

	cells []string
	sheet *Sheet
}

// Has reports whether the file has a column.
func (s *Sheet) Has(column string) bool {
	_, found := s.places[column]
	return found
}

// Get returns a cell without the space around it, or "" if the row or the file lacks it.
func (r Row) Get(column string) string {
	if place, found := r.sheet.places[column]; found && place < len(r.cells) {
		return r.cells[place]
	}
	return ""
}

// Read parses a file. Its error is meant for the caller of a route.
func Read(data []byte, columns []Column) (*Sheet, error) {
	text, encoding, err := decode(data)
	if err != nil {
		return nil, err
	}
	separator, header, err := findHeader(text, columns)
	if err != nil {
		return nil, err
	}
	sheet := &Sheet{Encoding: encoding, places: map[string]int{}, orders: map[string]dateOrder{}}
	for place, cell := range header.cells {
		switch name := columnOf(cell, columns); {
		case sheet.Has(name):
			return nil, server.Invalid("body", "row %d: %q and %q are both the column %s; remove one", header.Number, header.cells[sheet.places[name]], cell, name)
		case name != "":
			sheet.places[name] = place
		case cell != "":
			sheet.Ignored = append(sheet.Ignored, cell)
		}
	}
	for row, err := range rowsOf(text, separator) {
		switch {
		case row.Number <= header.Number:
		case err != nil:
			return nil, server.Invalid("body", `row %d: a quotation mark is out of place or never closed; put the cell in quotes, and write " inside it as ""`, row.Number)
		case isBlank(row.cells), slices.Equal(row.cells, header.cells): // Files that were joined repeat their header.
		case !isBlank(row.cells[min(len(header.cells), len(row.cells)):]):
			return nil, server.Invalid("body", "row %d has more cells than the header; put a cell that holds %q in quotes", row.Number, string(separator))
		default:
			row.sheet = sheet
			sheet.Rows = append(sheet.Rows, row)
		}
	}
	return sheet, nil
}

// findHeader tries each separator, and takes the row that names the most columns.
// That passes over titles, and makes a "sep=" line needless.
func findHeader(text string, columns []Column) (separator rune, header Row, err error) {
	var named []string
	for _, candidate := range ",;\t|" {
		seen := 0
		for row := range rowsOf(text, candidate) {
			if isBlank(row.cells) {
				continue
			}
			if names := columnsOf(row.cells, columns); len(names) > len(named) {
				separator, header, named = candidate, row, names
			}
			if seen++; seen > maxTitleRows {
				break
			}
		}
	}
	var required, missing []string
	for _, column := range columns {
		if column.Required {
			if required = append(required, column.Name); !slices.Contains(named, column.Name) {
				missing = append(missing, column.Name)
			}
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
		err = server.Invalid("body", "the file is empty; it needs a header with the columns %s", strings.Join(required, ", "))
	case len(named) == 0:
		err = server.Invalid("body", "the file has no header; start it with a row that names the columns %s", strings.Join(required, ", "))
	case len(missing) > 0:
		err = server.Invalid("body", "row %d: the header lacks the column %s", header.Number, strings.Join(missing, " and the column "))
	}
	return separator, header, err
}

func rowsOf(text string, separator rune) func(yield func(Row, error) bool) {
	return func(yield func(Row, error) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		linesInCells := 0
		for {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			var row Row
			if fault, found := errors.AsType[*csv.ParseError](err); found {
				row.Number = fault.StartLine - linesInCells
			} else {
				line, _ := reader.FieldPos(0)
				row = Row{Number: line - linesInCells, cells: cells}
			}
			for i, cell := range row.cells {
				linesInCells += strings.Count(cell, "\n")
				row.cells[i] = fromText(strings.TrimFunc(cell, isPadding))
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' }

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

func columnsOf(cells []string, columns []Column) (names []string) {
	for _, cell := range cells {
		if name := columnOf(cell, columns); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func columnOf(header string, columns []Column) string {
	key := headerKey(header)
	matches := func(name string) bool { return headerKey(name) == key }
	for _, column := range columns {
		if matches(column.Name) || slices.ContainsFunc(column.Aliases, matches) {
			return column.Name
		}
	}
	return ""
}

func headerKey(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}
