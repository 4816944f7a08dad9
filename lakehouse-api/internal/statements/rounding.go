package statements

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"lakehouse/api/internal/server"
)

// trustedPlaces drops the noise that adding up a million figures of cost.Places
// leaves, which would otherwise decide ties and pass for corrections.
const trustedPlaces = 12

func negligible(exact decimal.Decimal) bool { return exact.Round(trustedPlaces).IsZero() }

// minorUnit is how many decimal places a currency's amounts have.
type minorUnit int32

func minorUnitOf(code string) minorUnit {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return 2
	}
	places, _ := currency.Standard.Rounding(unit)
	return minorUnit(places)
}

// round takes halves away from zero.
func (u minorUnit) round(exact decimal.Decimal) decimal.Decimal {
	return exact.Round(trustedPlaces).Round(int32(u))
}

func (u minorUnit) text(amount decimal.Decimal) string { return amount.StringFixed(int32(u)) }

var plainAmount = regexp.MustCompile(`^-?\d{1,15}(\.\d{1,18})?$`)

func (d *desk) parseAmount(location, text string) (decimal.Decimal, error) {
	if text = strings.TrimSpace(text); !plainAmount.MatchString(text) {
		return decimal.Zero, server.Invalid(location, "%q is not an amount: write a number with a decimal point and no currency sign or separators, such as %s",
			text, d.unit.text(decimal.NewFromInt(1250)))
	}
	amount := decimal.RequireFromString(text)
	if !amount.Equal(amount.Round(int32(d.unit))) {
		return amount, server.Invalid(location, "%s is too fine: amounts in %s have %d decimal places", text, d.terms.Currency, d.unit)
	}
	return amount, nil
}

// apportion rounds exact figures so that they add up to total. Each is rounded
// down, and the units that are then missing go to the largest remainders, or on a
// tie to the earliest.
func (u minorUnit) apportion(total decimal.Decimal, exact []decimal.Decimal) []decimal.Decimal {
	amounts, remainders, order := make([]decimal.Decimal, len(exact)), make([]int64, len(exact)), make([]int, len(exact))
	for i, figure := range exact {
		figure = figure.Round(trustedPlaces)
		amounts[i], order[i] = figure.RoundFloor(int32(u)).Round(int32(u)), i
		remainders[i] = figure.Sub(amounts[i]).Shift(trustedPlaces).IntPart()
		total = total.Sub(amounts[i])
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainders[b], remainders[a]) })
	missing, count := total.Shift(int32(u)).IntPart(), int64(len(exact))
	for rank, i := range order {
		// A total that makes up for earlier rounding can be a unit beyond what the figures round to.
		units := missing / count
		if rest := missing % count; int64(rank) < rest {
			units++
		} else if int64(rank) >= count+rest {
			units--
		}
		amounts[i] = amounts[i].Add(decimal.New(units, -int32(u)))
	}
	return amounts
}

// tally adds up money by key.
type tally[K cmp.Ordered] map[K]decimal.Decimal

func (t tally[K]) add(key K, amount decimal.Decimal) {
	if sum, found := t[key]; found {
		amount = sum.Add(amount)
	}
	t[key] = amount
}

func (t tally[K]) keys() []K { return slices.Sorted(maps.Keys(t)) }

func (t tally[K]) sum() (sum decimal.Decimal) {
	for _, amount := range t {
		sum = sum.Add(amount)
	}
	return sum
}

// dearestFirst returns the keys by their amounts, and then by themselves.
func (t tally[K]) dearestFirst() []K {
	keys := t.keys()
	slices.SortStableFunc(keys, func(a, b K) int { return t[b].Cmp(t[a]) })
	return keys
}

// roundedTo apportions a total. Ties go to the lowest key.
func (t tally[K]) roundedTo(total decimal.Decimal, unit minorUnit) tally[K] {
	keys := t.keys()
	exact := make([]decimal.Decimal, len(keys))
	for i, key := range keys {
		exact[i] = t[key]
	}
	rounded := make(tally[K], len(keys))
	for i, amount := range unit.apportion(total, exact) {
		rounded[keys[i]] = amount
	}
	return rounded
}

// tallies are a tally for each team.
type tallies[K cmp.Ordered] map[int64]tally[K]

func (t tallies[K]) of(team int64) tally[K] {
	if t[team] == nil {
		t[team] = tally[K]{}
	}
	return t[team]
}

// roundLines sets the lines' amounts. The total is apportioned to teams first, so
// that the rounding of many small lines cannot move money between teams.
func (u minorUnit) roundLines(total decimal.Decimal, lines []line) {
	teams, members := tally[int64]{}, map[int64][]int{}
	for i, line := range lines {
		teams.add(line.TeamID, line.Exact)
		members[line.TeamID] = append(members[line.TeamID], i)
	}
	for team, amount := range teams.roundedTo(total, u) {
		exact := make([]decimal.Decimal, len(members[team]))
		for at, i := range members[team] {
			exact[at] = lines[i].Exact
		}
		for at, amount := range u.apportion(amount, exact) {
			lines[members[team][at]].Amount = amount
		}
	}
}
