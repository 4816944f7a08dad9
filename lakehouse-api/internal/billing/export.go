package billing

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
)

// costsCSV writes a row for each group and step.
func costsCSV(costs Costs, groupBy string) ([]byte, error) {
	rows := [][]string{{"date", groupBy, "bytes", "cost", "currency", "quality"}}
	for _, group := range costs.Groups {
		for _, point := range group.Points {
			rows = append(rows, []string{point.Date, asText(group.Name), strconv.FormatInt(point.Bytes, 10), point.Cost, costs.Currency, quality(point)})
		}
	}
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(rows)
	return file.Bytes(), err
}

func quality(point CostPoint) string {
	var doubts []string
	if point.Reconstructed {
		doubts = append(doubts, "reconstructed")
	}
	if point.Estimated {
		doubts = append(doubts, "estimated")
	}
	if point.WithOrphans {
		doubts = append(doubts, "with_orphans")
	}
	if point.Incomplete {
		doubts = append(doubts, "incomplete")
	}
	if len(doubts) == 0 {
		return "exact"
	}
	return strings.Join(doubts, " ")
}

// asText keeps a spreadsheet from running a name as a formula. Where the list
// separator is a semicolon or a tab, a cell also begins after each of those.
func asText(name string) string {
	var text strings.Builder
	cellStart := true
	for _, r := range name {
		if cellStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			text.WriteByte('\'')
		}
		text.WriteRune(r)
		cellStart = strings.ContainsRune(";\t\r\n", r) || (cellStart && (r == ' ' || r == '"'))
	}
	return text.String()
}
