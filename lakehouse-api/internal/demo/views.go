package demo

import (
	"strings"
	"time"

	"lakehouse/common/metadata"
	"lakehouse/common/tablegen"
)

// sampleView is a view in the SQL catalog, and its definitions over time.
type sampleView struct {
	name, comment string
	versions      []sampleVersion
}

type sampleVersion struct {
	after       time.Duration
	engine, sql string
	// columns are name:type, separated by spaces.
	columns string
}

func sampleViews() []sampleView {
	const byRegion = "SELECT\n  region,\n  date_trunc('week', sold_at) AS week,\n  sum(revenue) AS revenue"
	const weekly = "region:string week:timestamptz revenue:decimal(22,2)"
	return []sampleView{
		{"marts.weekly_revenue", "Revenue by region and week", []sampleVersion{
			{3*day + 10*time.Hour, "trino", byRegion + "\nFROM daily_revenue\nGROUP BY 1, 2", weekly},
			{31*day + 15*time.Hour, "trino", byRegion + "\nFROM daily_revenue\nWHERE units > 0\nGROUP BY 1, 2", weekly},
			{74*day + 9*time.Hour, "trino", byRegion + ",\n  sum(revenue * margin) AS profit\nFROM daily_revenue\nWHERE units > 0\nGROUP BY 1, 2", weekly + " profit:double"},
		}},
		{"crm.reachable_contacts", "Contacts who may be sent marketing", []sampleVersion{
			{12*day + 14*time.Hour, "spark", "SELECT contact_id, region\nFROM contacts\nWHERE consent <> 'none'", "contact_id:long region:string"},
			{58*day + 11*time.Hour, "spark", "SELECT contact_id, region\nFROM contacts\nWHERE consent = 'all'", "contact_id:long region:string"},
		}},
		{"sales.order_totals", "What each order's lines add up to", []sampleVersion{
			{20*day + 16*time.Hour, "spark", "SELECT order_id, sum(quantity * unit_price) AS total\nFROM order_items\nGROUP BY order_id", "order_id:long total:decimal(33,2)"},
		}},
	}
}

// writeViews returns each view's current metadata file.
func (l *lake) writeViews() (map[string]string, error) {
	pointers := map[string]string{}
	for _, sample := range sampleViews() {
		location, _ := l.place(analyticsCatalog, sample.name)
		namespace, _ := splitName(sample.name)
		view := tablegen.NewView(location, map[string]string{"comment": sample.comment})
		for _, version := range sample.versions {
			next := tablegen.ViewVersion{
				At: l.start.Add(version.after), Namespace: []string{namespace}, Summary: map[string]string{"engine-name": version.engine},
				Queries: []metadata.Representation{{Type: "sql", Dialect: version.engine, SQL: version.sql}},
			}
			for column := range strings.FieldsSeq(version.columns) {
				name, kind, _ := strings.Cut(column, ":")
				next.Columns = append(next.Columns, [2]string{name, kind})
			}
			if err := view.Replace(next); err != nil {
				return nil, err
			}
		}
		pointers[sample.name] = view.Path()
	}
	return pointers, nil
}
