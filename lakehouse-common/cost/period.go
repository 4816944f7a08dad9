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

// Point is one step of a series.
type Point struct {
	// First and Last are the step's days within the period.
	First, Last Day
	// Bytes were held when the step ended.
	Bytes int64
	Cost  decimal.Decimal
	// Used is false where nothing was held at any time in the step.
	Used bool
}

// walk gives each step of a series with its weighted byte-time.
func (p Period) walk(series Series, step Step, visit func(Point, *big.Int)) {
	bytes, first := series.Opening, p.from
	var held ByteTime
	for i, ms := range p.heldMs {
		day := p.from + Day(i)
		change := series.Changes[day]
		bytes += change.Bytes
		held = held.Add(Held(bytes, ms)).Sub(change.Late)
		if step == Daily || i == len(p.heldMs)-1 || p.weights[day+1] != nil {
			usage := held.byteMs()
			point := Point{First: first, Last: day, Bytes: bytes, Used: bytes != 0 || usage.Sign() != 0}
			visit(point, usage.Mul(usage, p.weights[day.Month()]))
			held, first = ByteTime{}, day+1
		}
	}
}

// Usage is a series' exact weight in the period, for ranking it against others.
func (p Period) Usage(series Series) *big.Int {
	total := new(big.Int)
	p.walk(series, Monthly, func(_ Point, usage *big.Int) { total.Add(total, usage) })
	return total
}

// Holds reports whether a series has any bytes at any time in the period.
func (p Period) Holds(series Series) (holds bool) {
	p.walk(series, Monthly, func(point Point, _ *big.Int) { holds = holds || point.Used })
	return holds
}

// Bill prices the series of one period. It rounds the running total, not each
// line, so that however the same bytes are grouped and stepped, the lines add
// up to the same Total.
type Bill struct {
	period Period
	price  Price
	usage  big.Int
	total  decimal.Decimal
}

// NewBill starts an empty bill.
func NewBill(period Period, price Price) *Bill {
	return &Bill{period: period, price: price}
}

// Add prices one series, and returns its points and their sum.
func (b *Bill) Add(series Series) ([]Point, decimal.Decimal) {
	before := b.total
	var points []Point
	b.period.walk(series, b.period.step, func(point Point, usage *big.Int) {
		if usage.Sign() != 0 {
			total := b.price.of(b.usage.Add(&b.usage, usage), b.period.commonMonth)
			point.Cost, b.total = total.Sub(b.total), total
		}
		points = append(points, point)
	})
	return points, b.total.Sub(before)
}

// Total is the cost of every series added.
func (b *Bill) Total() decimal.Decimal { return b.total }
