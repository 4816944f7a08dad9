package teams

import (
	"cmp"
	"slices"

	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// What gave a span its team.
const (
	byHand = "manual"
	byRule = "rule"
	byNone = "none"
)

// Span is the days from From up to but not including To, and their team.
type Span struct {
	From, To cost.Day
	Team     int64

	source string
	// conditions are those of the rule, in JSON. They outlive it in closed months.
	conditions string
}

// spans are in order and do not overlap.
type spans []Span

func unowned() spans { return spans{{From: usage.Dawn, To: usage.Dusk, source: byNone}} }

// add appends a later span, or lengthens the last one if nothing tells them apart.
func (s spans) add(next Span) spans {
	if next.From >= next.To {
		return s
	}
	if n := len(s) - 1; n >= 0 && s[n].To == next.From && s[n].Team == next.Team && s[n].source == next.source && s[n].conditions == next.conditions {
		s[n].To = next.To
		return s
	}
	return append(s, next)
}

func (s spans) within(from, to cost.Day) (part spans) {
	for _, span := range s {
		span.From, span.To = max(span.From, from), min(span.To, to)
		part = part.add(span)
	}
	return part
}

func (s spans) without(from, to cost.Day) spans {
	return slices.Concat(s.within(usage.Dawn, from), s.within(to, usage.Dusk))
}

// under returns s with other spans laid over it.
func (s spans) under(over ...Span) spans {
	for _, span := range over {
		s = append(s.without(span.From, span.To), span)
	}
	return spans(slices.SortedFunc(slices.Values(s), func(a, b Span) int { return cmp.Compare(a.From, b.From) })).within(usage.Dawn, usage.Dusk)
}

func (s spans) at(day cost.Day) Span {
	for _, span := range s {
		if span.From <= day && day < span.To {
			return span
		}
	}
	return Span{source: byNone}
}

// teamsOnly forgets the reasons, and so joins one team's adjoining spans.
func (s spans) teamsOnly() (joined spans) {
	for _, span := range s {
		joined = joined.add(Span{From: span.From, To: span.To, Team: span.Team})
	}
	return joined
}

// The API's dates stay well inside Dawn and Dusk, which stand for no date.
const earliestDate, latestDate = "1990-01-01", "2199-12-31"

func isPlausible(day cost.Day) bool {
	return day > usage.Dawn && day < usage.Dusk && day.String() >= earliestDate && day.String() <= latestDate
}

// parseDays reads optional dates. place is where they are in the request, such as body.
func parseDays(place, fromText, toText string, noFrom cost.Day) (from, to cost.Day, err error) {
	parse := func(field, text string, fallback cost.Day) (cost.Day, error) {
		if text == "" {
			return fallback, nil
		}
		day, err := cost.ParseDay(text)
		if err != nil || !isPlausible(day) {
			return 0, server.Invalid(place+"."+field, "%q is not a date between %s and %s", text, earliestDate, latestDate)
		}
		return day, nil
	}
	if from, err = parse("from", fromText, noFrom); err != nil {
		return 0, 0, err
	}
	switch to, err = parse("to", toText, usage.Dusk); {
	case err != nil || from < to:
	case fromText == "":
		err = server.Invalid(place+".from", "the months before %s are closed; to correct them, say from which day", from)
	default:
		err = server.Invalid(place+".to", "to (%s) must be after from (%s): it is the first day that is left out", to, from)
	}
	return from, to, err
}

func dateOf(day cost.Day) string {
	if day <= usage.Dawn || day >= usage.Dusk {
		return ""
	}
	return day.String()
}
