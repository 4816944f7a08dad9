package billing

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
	"lakehouse/common/storage"
)

const (
	maxPrefixBytes = 1024
	maxMinimum     = 1 << 30
	maxReplication = 100
)

// parse checks a book by itself. Errors name the field by its place in the body.
func (in PriceBookInput) parse() (book cost.Book, err error) {
	if book.Name = strings.TrimSpace(in.Name); book.Name == "" {
		return book, server.Invalid("body.name", "a price book needs a name, such as that of its store")
	}
	if len(in.Prefixes) == 0 {
		return book, server.Invalid("body.prefixes", "a price book needs a prefix, such as s3://lake")
	}
	for i, text := range in.Prefixes {
		prefix, err := parsePrefix(text)
		if err != nil {
			return book, server.Invalid(fmt.Sprintf("body.prefixes[%d]", i), "%v", err)
		}
		if !slices.Contains(book.Prefixes, prefix) {
			book.Prefixes = append(book.Prefixes, prefix)
		}
	}
	book.Periods, err = parsePeriods(in.Periods)
	return book, err
}

var schemeOfPrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):/`)

func parsePrefix(text string) (string, error) {
	prefix := strings.TrimSpace(text)
	scheme := schemeOfPrefix.FindString(prefix)
	switch {
	case len(prefix) > maxPrefixBytes:
		return "", fmt.Errorf("a prefix can have %d bytes at most", maxPrefixBytes)
	case strings.Contains(prefix, "*") || strings.ContainsFunc(prefix, unicode.IsControl):
		return "", fmt.Errorf("%q is not a prefix: name one folder, with no wildcard; everything below it is included", text)
	case scheme == "" && !strings.HasPrefix(prefix, "/"):
		return "", fmt.Errorf("%q is not a prefix: begin with a scheme or a slash, as in s3://lake or /srv/warehouse", text)
	}
	scheme, rest := strings.ToLower(scheme), prefix[len(scheme):]
	if strings.Trim(rest, "/") != "" {
		return strings.TrimRight(storage.Identity(scheme+rest), "/"), nil
	}
	if scheme == "" || scheme == "file:/" {
		return "/", nil
	}
	// A scheme alone has no identity, so it is taken from that of a path.
	scheme, _, _ = strings.Cut(storage.Identity(scheme+"/c@a.dfs.core.windows.net/x"), ":")
	return scheme + "://", nil
}

func parsePeriods(inputs []PricePeriod) ([]cost.PricePeriod, error) {
	if len(inputs) == 0 {
		return nil, server.Invalid("body.periods", "a price book needs a period with a price")
	}
	periods, order := make([]cost.PricePeriod, len(inputs)), make([]int, len(inputs))
	for i, input := range inputs {
		fields := &fieldReader{at: fmt.Sprintf("body.periods[%d].", i)}
		if periods[i], order[i] = fields.period(input), i; fields.err != nil {
			return nil, fields.err
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(periods[a].From, periods[b].From) })
	sorted := make([]cost.PricePeriod, 0, len(periods))
	for n, i := range order {
		if n > 0 {
			before := &sorted[n-1]
			if before.To == cost.Dusk && before.From < periods[i].From {
				before.To = periods[i].From
			}
			if before.To > periods[i].From {
				return nil, server.Invalid(fmt.Sprintf("body.periods[%d].from", i), "this period overlaps period %d, which %s", order[n-1]+1, describeSpan(*before))
			}
		}
		sorted = append(sorted, periods[i])
	}
	return sorted, nil
}

func describeSpan(period cost.PricePeriod) string {
	switch {
	case period.To != cost.Dusk:
		return "lasts until " + period.To.String()
	case period.From == cost.Dawn:
		return "has no beginning either"
	default:
		return "also begins on " + period.From.String()
	}
}

// fieldReader keeps the first fault among the fields of a period.
type fieldReader struct {
	at  string
	err error
}

func (r *fieldReader) refuseIf(wrong bool, field, format string, args ...any) {
	if wrong && r.err == nil {
		r.err = server.Invalid(r.at+field, format, args...)
	}
}

func (r *fieldReader) day(field, text string, otherwise cost.Day) cost.Day {
	if text = strings.TrimSpace(text); text == "" {
		return otherwise
	}
	day, err := cost.ParseDay(text)
	r.refuseIf(err != nil, field, "%v", err)
	r.refuseIf(day < 0 || day >= cost.Dusk, field, "%s is too far off; leave the date out for no limit", text)
	return day
}

func (r *fieldReader) amount(field, text string) decimal.Decimal {
	price, err := cost.ParsePrice(strings.TrimSpace(text))
	r.refuseIf(err != nil, field, "%v", err)
	return price.Decimal()
}

func (r *fieldReader) minimum(field string, bytes int64) int64 {
	r.refuseIf(bytes < 0 || bytes > maxMinimum, field, "a minimum object size is from 0 to %d bytes", maxMinimum)
	return bytes
}

func (r *fieldReader) period(in PricePeriod) cost.PricePeriod {
	period := cost.PricePeriod{
		From: r.day("from", in.From, cost.Dawn), To: r.day("to", in.To, cost.Dusk), MinObjectBytes: r.minimum("min_object_bytes", in.MinObjectBytes),
	}
	r.refuseIf(period.To <= period.From, "to", "to (%s) must be after from (%s): it is the first day that is left out", in.To, in.From)
	if in.FixedPerMonth == "" {
		period.PerGiBMonth = r.amount("per_gib_month", in.PerGiBMonth)
	} else {
		period.FixedPerMonth = new(r.amount("fixed_per_month", in.FixedPerMonth))
		r.refuseIf(in.PerGiBMonth != "" || len(in.Tiers)+len(in.Classes) > 0, "fixed_per_month", "a fixed cost takes the place of the price, the tiers and the classes; give one or the other")
	}
	if text := strings.TrimSpace(in.Replication); text != "" {
		copies, err := cost.ParsePrice(text)
		period.Replication = new(copies.Decimal())
		r.refuseIf(err != nil || period.Replication.LessThan(decimal.NewFromInt(1)) || period.Replication.GreaterThan(decimal.NewFromInt(maxReplication)),
			"replication", "%q is not a replication factor: write a number from 1 to %d, such as 3 or 1.5", in.Replication, maxReplication)
	}
	var below int64
	for i, tier := range in.Tiers {
		at := fmt.Sprintf("tiers[%d].", i)
		r.refuseIf(tier.AboveGiB <= below, at+"above_gib", "each tier must begin above the one before it, here above %d GiB", below)
		period.Tiers, below = append(period.Tiers, cost.Tier{AboveGiB: tier.AboveGiB, PerGiBMonth: r.amount(at+"per_gib_month", tier.PerGiBMonth)}), tier.AboveGiB
	}
	for i, class := range in.Classes {
		period.Classes = append(period.Classes, r.class(fmt.Sprintf("classes[%d].", i), class, period.Classes))
	}
	return period
}

func (r *fieldReader) class(at string, in ClassPrice, earlier []cost.ClassPrice) cost.ClassPrice {
	name := strings.ToUpper(strings.TrimSpace(in.StorageClass))
	r.refuseIf(name == "", at+"storage_class", "name the storage class as its store does, such as STANDARD_IA")
	r.refuseIf(name == "STANDARD" || name == "HOT", at+"storage_class", "%s is the standard class, whose price is the period's own", name)
	r.refuseIf(slices.ContainsFunc(earlier, func(c cost.ClassPrice) bool { return c.StorageClass == name }), at+"storage_class", "%s has a price already", name)
	return cost.ClassPrice{StorageClass: name, PerGiBMonth: r.amount(at+"per_gib_month", in.PerGiBMonth), MinObjectBytes: r.minimum(at+"min_object_bytes", in.MinObjectBytes)}
}

// describeBook leaves out an end that the next period implies, so that either date can be edited alone.
func describeBook(book cost.Book) PriceBook {
	view := PriceBook{ID: book.ID, PriceBookInput: PriceBookInput{Name: book.Name, Prefixes: book.Prefixes}, RunRate: "0"}
	for i, period := range book.Periods {
		described := describePeriod(period)
		if period.To != cost.Dusk && (i+1 == len(book.Periods) || book.Periods[i+1].From != period.To) {
			described.To = period.To.String()
		}
		view.Periods = append(view.Periods, described)
	}
	return view
}

func describePeriod(period cost.PricePeriod) PricePeriod {
	view := PricePeriod{PerGiBMonth: period.PerGiBMonth.String(), MinObjectBytes: period.MinObjectBytes}
	if period.From != cost.Dawn {
		view.From = period.From.String()
	}
	if period.FixedPerMonth != nil {
		view.PerGiBMonth, view.FixedPerMonth = "", period.FixedPerMonth.String()
	}
	if period.Replication != nil {
		view.Replication = period.Replication.String()
	}
	for _, tier := range period.Tiers {
		view.Tiers = append(view.Tiers, PriceTier{tier.AboveGiB, tier.PerGiBMonth.String()})
	}
	for _, class := range period.Classes {
		view.Classes = append(view.Classes, ClassPrice{class.StorageClass, class.PerGiBMonth.String(), class.MinObjectBytes})
	}
	return view
}
