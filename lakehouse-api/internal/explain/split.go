package explain

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"lakehouse/api/internal/usage"
)

// measure is what some bytes came to in one period, in cost's fine units.
type measure struct {
	// charged is what the selection paid for them.
	charged big.Int
	// cost and volume, in GiB-months, are as if they had always been whose they are at the end.
	cost, volume big.Int
}

// cell is a cause's bytes of one class in one table.
type cell struct{ base, period measure }

// cause is a table, a writer or a run.
type cause struct {
	key          usage.Key
	base, period big.Int
	parts        amounts
}

// splitter holds the method. docs/changes.md gives it in words.
type splitter struct {
	cells                    map[usage.Key]*cell
	baseMonths, periodMonths *big.Int
	// backwards means that the base is the later period.
	backwards bool
	// arrivals are the tables that began after the first day of either period, each with its part.
	arrivals map[int64]part
	// departures are those that ended before the last day of either was over.
	departures map[int64]bool
}

// scaled is what an amount of the base would be if that were as long as the period.
func (s splitter) scaled(amount *big.Int) *big.Int {
	if s.periodMonths.Cmp(s.baseMonths) == 0 {
		return new(big.Int).Set(amount)
	}
	scaled := new(big.Int).Mul(amount, s.periodMonths)
	return scaled.Quo(scaled, s.baseMonths)
}

func (s splitter) rise(base, period *big.Int) *big.Int {
	scaled := s.scaled(base)
	return scaled.Sub(period, scaled)
}

// split returns the causes, in a fixed order. of gives the cause that a cell belongs to.
func (s splitter) split(of func(usage.Key) usage.Key) []*cause {
	sums := s.sums()
	causes := map[usage.Key]*cause{}
	for key, c := range s.cells {
		to := causes[of(key)]
		if to == nil {
			to = &cause{key: of(key)}
			causes[to.key] = to
		}
		to.base.Add(&to.base, &c.base.charged)
		to.period.Add(&to.period, &c.period.charged)

		stretch, charged, rise := s.scaled(&c.base.charged), s.rise(&c.base.charged, &c.period.charged), s.rise(&c.base.cost, &c.period.cost)
		to.parts.add(length, stretch.Sub(stretch, &c.base.charged))
		to.parts.add(owner, charged.Sub(charged, rise))
		table := sums[usage.Key{Table: key.Table}]
		if part, whole := s.fate(key.Table, table); whole {
			to.parts.add(part, rise)
			continue
		}
		class := sums[usage.Key{Table: key.Table, Class: key.Class}]
		volume := valued(s.rise(&c.base.volume, &c.period.volume), &class.base, &table.base, &class.period)
		to.parts.add(partsByClass[key.Class], volume)
		to.parts.add(price, rise.Sub(rise, volume))
	}
	return slices.SortedFunc(maps.Values(causes), func(a, b *cause) int {
		return cmp.Or(cmp.Compare(a.key.Table, b.key.Table), cmp.Compare(a.key.Writer, b.key.Writer), cmp.Compare(a.key.Run, b.key.Run))
	})
}

// sums adds up the cells of each table, and of each class in it.
func (s splitter) sums() map[usage.Key]*cell {
	sums := map[usage.Key]*cell{}
	for key, c := range s.cells {
		for _, at := range []usage.Key{{Table: key.Table}, {Table: key.Table, Class: key.Class}} {
			if sums[at] == nil {
				sums[at] = &cell{}
			}
			sums[at].base.add(&c.base)
			sums[at].period.add(&c.period)
		}
	}
	return sums
}

func (m *measure) add(other *measure) {
	m.cost.Add(&m.cost, &other.cost)
	m.volume.Add(&m.volume, &other.volume)
}

// fate returns the part that takes a table's whole change, if it came or went.
// One that did both counts as new if it cost more in the later period.
func (s splitter) fate(tableID int64, table *cell) (part, bool) {
	arrival, arrived := s.arrivals[tableID]
	if !s.departures[tableID] {
		return arrival, arrived
	}
	if arrived && (s.rise(&table.base.cost, &table.period.cost).Sign() > 0) != s.backwards {
		return arrival, true
	}
	return droppedTables, true
}

// valued prices a volume at the mean price of the first of the measures that has one.
func valued(volume *big.Int, measures ...*measure) *big.Int {
	for _, paid := range measures {
		if paid.volume.Sign() > 0 {
			return volume.Quo(volume.Mul(volume, &paid.cost), &paid.volume)
		}
	}
	return new(big.Int)
}
