package explain

import (
	"math/big"

	"github.com/shopspring/decimal"

	"lakehouse/common/cost"
)

// part is a reason for a change.
type part int

const (
	length part = iota
	price
	owner
	newTables
	droppedTables
	unrecorded
	growth
	pinned
	history
	metadata
	orphan
	partCount
)

var (
	partsByName = map[string]part{
		"length": length, "price": price, "owner": owner, "new_tables": newTables, "dropped_tables": droppedTables, "unrecorded": unrecorded,
		"growth": growth, "pinned": pinned, "history": history, "metadata": metadata, "orphan": orphan,
	}
	partsByClass = map[string]part{"live": growth, "pinned": pinned, "history": history, "metadata": metadata, "orphan": orphan}
)

// amounts has one for each part.
type amounts [partCount]big.Int

func (a *amounts) add(to part, amount *big.Int) { a[to].Add(&a[to], amount) }

func (a *amounts) sum() *big.Int {
	sum := new(big.Int)
	for i := range a {
		sum.Add(sum, &a[i])
	}
	return sum
}

func (a *amounts) view() ChangeParts {
	of := func(part part) string { return money(&a[part]) }
	return ChangeParts{
		Length: of(length), Price: of(price), Owner: of(owner), NewTables: of(newTables), DroppedTables: of(droppedTables), Unrecorded: of(unrecorded),
		Growth: of(growth), Pinned: of(pinned), History: of(history), Metadata: of(metadata), Orphan: of(orphan),
	}
}

func money(rounded *big.Int) string { return decimal.NewFromBigInt(rounded, -cost.Places).String() }

func powerOfTen(exponent int64) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(exponent), nil)
}

// noisePlaces are the last of an amount's fine places, where divisions leave traces of what is really zero.
const noisePlaces = 30

var noise, lastPlace = powerOfTen(noisePlaces), powerOfTen(cost.FinePlaces - noisePlaces - cost.Places)

func divideRounding(amount, unit *big.Int) *big.Int {
	rounded := new(big.Int).Rsh(unit, 1)
	return rounded.Div(rounded.Add(rounded, amount), unit)
}

// round turns a fine amount into units of the last of cost.Places.
func round(fine *big.Int) *big.Int { return divideRounding(divideRounding(fine, noise), lastPlace) }

// roundTo rounds the causes' parts, and returns their sums, which add up to
// change. It rounds each part's running total, so a part that is nil stays so.
// What is then left over, a few units of the last place, goes to the largest amount.
func roundTo(change *big.Int, causes []*cause) *amounts {
	var sums, running amounts
	var largest *big.Int
	var largestPart part
	for _, cause := range causes {
		for part := range partCount {
			amount := &cause.parts[part]
			if amount.Sign() == 0 {
				continue
			}
			running.add(part, divideRounding(amount, noise))
			sums.add(part, amount.Sub(divideRounding(&running[part], lastPlace), &sums[part]))
		}
	}
	for part := range partCount {
		if sums[part].CmpAbs(&sums[largestPart]) > 0 {
			largestPart = part
		}
	}
	for _, cause := range causes {
		if amount := &cause.parts[largestPart]; largest == nil || amount.CmpAbs(largest) > 0 {
			largest = amount
		}
	}
	if largest != nil {
		left := new(big.Int).Sub(change, sums.sum())
		largest.Add(largest, left)
		sums.add(largestPart, left)
	}
	return &sums
}
