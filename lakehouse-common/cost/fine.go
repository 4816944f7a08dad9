package cost

import "math/big"

// FinePlaces is how many decimal places Fine keeps: enough for sums and
// ratios of its amounts to be right to all the Places of any other.
const FinePlaces = 60

var fineFromRate = new(big.Int).Exp(big.NewInt(10), big.NewInt(FinePlaces-ratePlaces), nil)

// Fine is a holding's cost in units of 10^-FinePlaces. It does not add to the bill.
func (b *Bill) Fine(holding Holding) *big.Int {
	amount := b.Weight(holding)
	return amount.Quo(amount.Mul(amount, fineFromRate), new(big.Int).Mul(b.period.commonMonth, big.NewInt(gibibyte)))
}
