package cost

import (
	"math/big"

	"github.com/shopspring/decimal"
)

// Point is one step of a holding.
type Point struct {
	// First and Last are the step's days within the period.
	First, Last Day
	// Bytes were stored when the step ended.
	Bytes int64
	Cost  decimal.Decimal
	// Used is false where nothing was held at any time in the step.
	Used bool
}

// Bill prices the holdings of one period. It rounds the running total, not each
// line, so that however the same bytes are grouped and stepped, the lines add
// up to the same Total.
type Bill struct {
	period Period
	rates  Rates
	// factors turn each day's byte-time into units of exact. Days that are alike share one.
	factors map[Tariff][]*big.Int
	exact   big.Int
	total   decimal.Decimal
}

// NewBill starts an empty bill.
func NewBill(period Period, rates Rates) *Bill {
	return &Bill{period: period, rates: rates, factors: map[Tariff][]*big.Int{}}
}

func (b *Bill) factorsOf(tariff Tariff) []*big.Int {
	factors, known := b.factors[tariff]
	if known {
		return factors
	}
	for i := range b.period.heldMs {
		day := b.period.from + Day(i)
		factor := b.rates.On(tariff, day).Shift(ratePlaces).BigInt()
		if factor.Mul(factor, b.period.weights[day.Month()]); i > 0 && factor.Cmp(factors[i-1]) == 0 {
			factor = factors[i-1]
		}
		factors = append(factors, factor)
	}
	b.factors[tariff] = factors
	return factors
}

// walk returns the steps of a holding, and the exact cost of each.
func (b *Bill) walk(holding Holding, step Step) (points []Point, costs []big.Int) {
	p := b.period
	for i := range p.heldMs {
		if day := p.from + Day(i); i == 0 || p.endsStep(day-1, step) {
			points = append(points, Point{First: day})
		}
		points[len(points)-1].Last = p.from + Day(i)
	}
	costs = make([]big.Int, len(points))
	for tariff, series := range holding {
		factors, at := b.factorsOf(tariff), 0
		var unpriced ByteTime
		p.days(series, func(day Day, bytes int64, held ByteTime) {
			point, i := &points[at], day-p.from
			unpriced = unpriced.Add(held)
			if day < point.Last && factors[i+1] == factors[i] {
				return
			}
			usage := unpriced.byteMs()
			point.Used = point.Used || (tariff.PaddedTo == 0 && (bytes != 0 || usage.Sign() != 0))
			costs[at].Add(&costs[at], usage.Mul(usage, factors[i]))
			if unpriced = (ByteTime{}); day == point.Last {
				if at++; tariff.PaddedTo == 0 {
					point.Bytes += bytes
				}
			}
		})
	}
	return points, costs
}

// Weight is a holding's exact cost in no particular unit, for ranking it against others.
// It does not add to the bill.
func (b *Bill) Weight(holding Holding) *big.Int {
	_, costs := b.walk(holding, Monthly)
	weight := new(big.Int)
	for i := range costs {
		weight.Add(weight, &costs[i])
	}
	return weight
}

// Add prices one holding, and returns its points and their sum.
func (b *Bill) Add(holding Holding) ([]Point, decimal.Decimal) {
	before := b.total
	points, costs := b.walk(holding, b.period.step)
	for i := range points {
		if costs[i].Sign() != 0 {
			total := b.period.perGiBMonth(decimal.NewFromBigInt(b.exact.Add(&b.exact, &costs[i]), -ratePlaces))
			points[i].Cost, b.total = total.Sub(b.total), total
		}
	}
	return points, b.total.Sub(before)
}

// Total is the cost of every holding added.
func (b *Bill) Total() decimal.Decimal { return b.total }
