package billing

import (
	"strings"

	"lakehouse/api/internal/sheet"
)

// costsCSV writes a row for each group and step.
func costsCSV(costs Costs, groupBy string) ([]byte, error) {
	file := sheet.NewWriter("date", groupBy, "bytes", "cost", "currency", "quality")
	for _, group := range costs.Groups {
		for _, point := range group.Points {
			file.Row(point.Date, group.Name, point.Bytes, sheet.Number(point.Cost), costs.Currency, quality(point))
		}
	}
	return file.Bytes(), nil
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
