package teams

import (
	"cmp"
	"slices"
	"strings"

	"lakehouse/api/internal/sheet"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

type csvOutput struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

// exportOwners writes a file whose import changes nothing until it is edited. It covers the open months.
func exportOwners(w *session) (*csvOutput, error) {
	entries, err := w.entries(w.selectAll(tables))
	if err != nil {
		return nil, err
	}
	owners, err := tables.owners(w.tx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Catalog, b.Catalog), slices.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	file := sheet.NewWriter("catalog", "namespace", "table", "team", "first_day", "last_day", "source", "table_id")
	for _, table := range entries {
		for _, span := range unowned().under(owners[table.ID]...).within(w.open, usage.Dusk) {
			if span.To <= table.from || span.From >= table.to {
				continue
			}
			team, from := w.teams.name(span.Team), dateOf(span.From)
			if span.source == byNone {
				team = ""
			}
			// Left undated, an edited row cannot reach into a month that is closed in the meantime.
			if span.From == w.open {
				from = ""
			}
			file.Row(table.Catalog, strings.Join(table.Namespace, "."), table.Name, team, from, lastDayOf(span.To), span.source, table.ID)
		}
	}
	return &csvOutput{ContentType: "text/csv; charset=utf-8", Disposition: `attachment; filename="owners.csv"`, Body: file.ForSpreadsheet()}, nil
}

func lastDayOf(to cost.Day) string {
	if to >= usage.Dusk {
		return ""
	}
	return (to - 1).String()
}
