package cost

import (
	"math/big"

	"github.com/shopspring/decimal"
)

// Step is how finely a period is reported.
type Step int

// The steps.
const (
	Daily Step = iota
	Monthly
)

// Period is a run of billing days, up to now.
type Period struct {
	from Day
	step Step
	// heldMs is how much of each day has passed.
	heldMs []int64
	// Months differ in length. Byte-time × a month's weight is in units of
	// 1/commonMonth byte-months, which add up without rounding.
	weights     map[Day]*big.Int
	commonMonth *big.Int
}

// NewPeriod covers the days from from up to but not including to, as far as
// they have passed at nowMs.
func NewPeriod(calendar Calendar, from, to Day, step Step, nowMs int64) Period {
	period := Period{from: from, step: step, weights: map[Day]*big.Int{}, commonMonth: big.NewInt(1)}
	for day := from; day < to && calendar.Start(day) <= nowMs; day++ {
		period.heldMs = append(period.heldMs, min(calendar.Start(day+1), nowMs)-calendar.Start(day))
		if month := day.Month(); period.weights[month] == nil {
			length := big.NewInt(calendar.Start(month.NextMonth()) - calendar.Start(month))
			period.weights[month] = length
			shared := new(big.Int).GCD(nil, nil, period.commonMonth, length)
			period.commonMonth.Mul(period.commonMonth, shared.Div(length, shared))
		}
	}
	for _, length := range period.weights {
		length.Div(period.commonMonth, length)
	}
	return period
}

// endsStep reports whether a day of the period, other than its last, ends a step.
func (p Period) endsStep(day Day, step Step) bool { return step == Daily || p.weights[day+1] != nil }

// days gives each day's closing bytes and byte-time.
func (p Period) days(series *Series, visit func(day Day, bytes int64, held ByteTime)) {
	bytes := series.Opening
	for i, ms := range p.heldMs {
		day := p.from + Day(i)
		change := series.Changes[day]
		bytes += change.Bytes
		visit(day, bytes, Held(bytes, ms).Sub(change.Late))
	}
}

// perGiBMonth divides an amount that was multiplied by weighted byte-time, rounding half up.
func (p Period) perGiBMonth(amount decimal.Decimal) decimal.Decimal {
	return amount.DivRound(decimal.NewFromBigInt(new(big.Int).Mul(p.commonMonth, big.NewInt(gibibyte)), 0), Places)
}

// GiBMonths is the bytes that a holding really stored, times how long.
func (p Period) GiBMonths(holding Holding) decimal.Decimal {
	stored, total := holding.Stored(), new(big.Int)
	var inMonth ByteTime
	p.days(&stored, func(day Day, _ int64, held ByteTime) {
		if inMonth = inMonth.Add(held); p.endsStep(day, Monthly) || int(day-p.from) == len(p.heldMs)-1 {
			usage := inMonth.byteMs()
			total.Add(total, usage.Mul(usage, p.weights[day.Month()]))
			inMonth = ByteTime{}
		}
	})
	return p.perGiBMonth(decimal.NewFromBigInt(total, 0))
}

// Holds reports whether a holding has any bytes at any time in the period.
func (p Period) Holds(holding Holding) (holds bool) {
	for _, series := range holding {
		p.days(series, func(_ Day, bytes int64, held ByteTime) {
			holds = holds || bytes != 0 || (held != ByteTime{} && held.byteMs().Sign() != 0)
		})
	}
	return holds
}
