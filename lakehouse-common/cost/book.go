package cost

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"

	"github.com/shopspring/decimal"

	"lakehouse/common/storage"
)

// Dawn and Dusk stand for "since always" and "for ever".
const (
	Dawn Day = -1_000_000
	Dusk Day = 1_000_000
)

// Book is the prices of one store. Closed months keep it as JSON.
type Book struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Prefixes are whole folders, spelled as storage.Identity spells them.
	Prefixes []string `json:"prefixes"`
	// Periods are in order, and do not overlap.
	Periods []PricePeriod `json:"periods"`
}

// PricePeriod is a store's prices from From up to but not including To.
type PricePeriod struct {
	From Day `json:"from"`
	To   Day `json:"to"`
	// PerGiBMonth holds up to the first tier.
	PerGiBMonth decimal.Decimal `json:"per_gib_month"`
	Tiers       []Tier          `json:"tiers,omitempty"`
	// FixedPerMonth, if set, is shared out by bytes in place of any price.
	FixedPerMonth  *decimal.Decimal `json:"fixed_per_month,omitempty"`
	MinObjectBytes int64            `json:"min_object_bytes,omitempty"`
	// Replication, if set, says that prices are for raw bytes, of which a file takes this many times its size.
	Replication *decimal.Decimal `json:"replication,omitempty"`
	Classes     []ClassPrice     `json:"classes,omitempty"`
}

// Tier is the price of the volume past a threshold.
type Tier struct {
	AboveGiB    int64           `json:"above_gib"`
	PerGiBMonth decimal.Decimal `json:"per_gib_month"`
}

// ClassPrice is the flat price of a storage class, whose bytes count towards no tier.
type ClassPrice struct {
	StorageClass   string          `json:"storage_class"`
	PerGiBMonth    decimal.Decimal `json:"per_gib_month"`
	MinObjectBytes int64           `json:"min_object_bytes,omitempty"`
}

// Covers reports whether a folder is a prefix or lies inside it.
func Covers(prefix, folder string) bool { return prefix == folder || storage.Holds(prefix, folder) }

// LongestPrefix returns the longest of the prefixes that covers a folder, or "".
func LongestPrefix(prefixes []string, folder string) (longest string) {
	for _, prefix := range prefixes {
		if len(prefix) > len(longest) && Covers(prefix, folder) {
			longest = prefix
		}
	}
	return longest
}

func (b *Book) periodOn(day Day) *PricePeriod {
	if i := slices.IndexFunc(b.Periods, func(p PricePeriod) bool { return p.From <= day && day < p.To }); i >= 0 {
		return &b.Periods[i]
	}
	return nil
}

// Blended reports whether the price depends on how much the whole store holds.
func (p *PricePeriod) Blended() bool { return len(p.Tiers) > 0 || p.FixedPerMonth != nil }

func (p *PricePeriod) class(name string) *ClassPrice {
	if i := slices.IndexFunc(p.Classes, func(c ClassPrice) bool { return c.StorageClass == name }); i >= 0 {
		return &p.Classes[i]
	}
	return nil
}

// minimum returns the least size at which an object of a storage class is billed.
func (p *PricePeriod) minimum(storageClass string) int64 {
	if class := p.class(storageClass); class != nil {
		return class.MinObjectBytes
	}
	return p.MinObjectBytes
}

var hdfsLayout = regexp.MustCompile(`^(?:REPLICATION_(\d{1,4})|EC_([1-9]\d{0,3})_(\d{1,4}))$`)

// copies is how many bytes are billed for each byte of a tariff.
func (p *PricePeriod) copies(tariff Tariff) *big.Rat {
	if tariff.PaddedTo != 0 && tariff.PaddedTo != p.minimum(tariff.StorageClass) {
		return new(big.Rat)
	}
	if p.Replication == nil || p.class(tariff.StorageClass) != nil {
		return big.NewRat(1, 1)
	}
	layout := hdfsLayout.FindStringSubmatch(tariff.StorageClass)
	number := func(i int) int64 {
		value, _ := strconv.ParseInt(layout[i], 10, 64) // The pattern allows only a few digits.
		return value
	}
	switch {
	case layout == nil:
		return p.Replication.Rat()
	case layout[1] != "":
		return big.NewRat(number(1), 1)
	default:
		return big.NewRat(number(2)+number(3), number(2))
	}
}

// blend returns the price of a GiB-month when the store holds this many GiB on average.
func (p *PricePeriod) blend(gib *big.Rat) *big.Rat {
	price := p.PerGiBMonth.Rat()
	if gib.Sign() <= 0 {
		return price
	}
	if p.FixedPerMonth != nil {
		return new(big.Rat).Quo(p.FixedPerMonth.Rat(), gib)
	}
	monthly := new(big.Rat).Mul(price, gib)
	for _, tier := range p.Tiers {
		above := new(big.Rat).Sub(gib, big.NewRat(tier.AboveGiB, 1))
		if above.Sign() <= 0 {
			break
		}
		next := tier.PerGiBMonth.Rat()
		monthly.Add(monthly, above.Mul(above, new(big.Rat).Sub(next, price)))
		price = next
	}
	return monthly.Quo(monthly, gib)
}

// HasMinimum reports whether any of the book's prices has a minimum object size.
func (b Book) HasMinimum() bool {
	return slices.ContainsFunc(b.Periods, func(p PricePeriod) bool {
		return p.MinObjectBytes > 0 || slices.ContainsFunc(p.Classes, func(c ClassPrice) bool { return c.MinObjectBytes > 0 })
	})
}

// Minimums returns the minimum object sizes at which any of the books may bill a tariff on any day.
func Minimums(books []Book, tariff Tariff) (sizes []int64) {
	for _, book := range books {
		if LongestPrefix(book.Prefixes, tariff.Prefix) == "" {
			continue
		}
		for _, period := range book.Periods {
			if size := period.minimum(tariff.StorageClass); size > 0 && !slices.Contains(sizes, size) {
				sizes = append(sizes, size)
			}
		}
	}
	return sizes
}
