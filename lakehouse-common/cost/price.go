package cost

import (
	"fmt"
	"regexp"

	"github.com/shopspring/decimal"
)

// Places is how many decimal places an amount has. A day's part of a month does
// not divide evenly, so amounts must end somewhere; here a kibibyte held for a
// second still costs something.
const Places = 18

// DefaultPrice is S3 Standard's list price in USD for a GiB-month.
const DefaultPrice = "0.023"

const gibibyte = 1 << 30

// Price is money for one GiB held for one calendar month.
type Price struct {
	perGiBMonth decimal.Decimal
}

var plainDecimal = regexp.MustCompile(`^(\d{1,15}(\.\d{0,18})?|\.\d{1,18})$`)

// ParsePrice reads a price such as 0.023.
func ParsePrice(text string) (Price, error) {
	if !plainDecimal.MatchString(text) {
		return Price{}, fmt.Errorf("%q is not a price: write a number that is not negative, with a decimal point and no currency sign, such as %s", text, DefaultPrice)
	}
	value, err := decimal.NewFromString(text)
	return Price{value}, err
}

// String writes the price as ParsePrice reads it.
func (p Price) String() string { return p.perGiBMonth.String() }

// Decimal is the price as a number.
func (p Price) Decimal() decimal.Decimal { return p.perGiBMonth }

// RunRate is what holding these bytes costs a month.
func (p Price) RunRate(bytes int64) decimal.Decimal {
	return p.perGiBMonth.Mul(decimal.NewFromInt(bytes)).DivRound(decimal.NewFromInt(gibibyte), Places)
}
