package usage

import (
	"fmt"

	"gorm.io/gorm"

	"lakehouse/common/cost"
)

// The bounds of spans that have no beginning, or no end.
const (
	Dawn = cost.Dawn
	Dusk = cost.Dusk
)

// The teams that are none: of what has no owner, and of bytes whose writer is not known.
const (
	NoTeam            = 0
	UnknownWriterTeam = -1
)

// FirstOpenDay returns the day after the last closed month, or Dawn.
func FirstOpenDay(tx *gorm.DB) (cost.Day, error) {
	var month *cost.Day
	if err := tx.Raw("SELECT MAX(month) FROM closed_months").Row().Scan(&month); err != nil || month == nil {
		return Dawn, err
	}
	return month.NextMonth(), nil
}

// spanTable says to whom rows of usage belong from one day up to another.
type spanTable struct{ name, on string }

func (t spanTable) join(from, to cost.Day) string {
	return fmt.Sprintf("LEFT JOIN %[1]s ON %s AND %[1]s.from_day < %[3]d AND %[1]s.to_day > %[4]d", t.name, t.on, to, from)
}

// span is the days from from up to but not including to.
type span struct{ from, to cost.Day }

type spans []span

func selectSpans(selected *selection, tables []spanTable) spans {
	within := make(spans, len(tables))
	for i, table := range tables {
		selected.add(fmt.Sprintf("COALESCE(%s.from_day, %d)", table.name, Dawn), &within[i].from)
		selected.add(fmt.Sprintf("COALESCE(%s.to_day, %d)", table.name, Dusk), &within[i].to)
	}
	return within
}

func (s spans) common() span {
	common := span{Dawn, Dusk}
	for _, next := range s {
		common = span{max(common.from, next.from), min(common.to, next.to)}
	}
	return common
}

// record adds a change to the series of a group that holds its bytes only
// during this span: they arrive as it begins, and leave as it ends.
func (s span) record(series *cost.Series, period span, day cost.Day, change cost.DayChange) {
	switch start := max(s.from, period.from); {
	case day >= start:
		series.Record(day, change)
	case start == period.from:
		series.Opening += change.Bytes
	default:
		series.Record(start, cost.DayChange{Bytes: change.Bytes})
	}
	if s.to < period.to {
		series.Record(s.to, cost.DayChange{Bytes: -change.Bytes})
	}
}
