package statements

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/focus"
	"lakehouse/api/internal/sheet"
	"lakehouse/common/cost"
)

type exportInput struct {
	MonthPath
	Format string `query:"format" enum:"csv,focus" default:"csv"`
	Team   int64  `query:"team" minimum:"-1" default:"-1" doc:"All teams, unless given. 0 is no owner."`
}

type exportOutput struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *Service) export(ctx context.Context, in *exportInput) (*exportOutput, error) {
	out := &exportOutput{ContentType: "text/csv; charset=utf-8"}
	return out, s.readMonth(ctx, in.Month, func(d *desk, month cost.Day) error {
		b, err := d.bookOf(month)
		if err != nil {
			return err
		}
		lines, err := d.linesOf(b, month, in.Team)
		if err != nil {
			return err
		}
		name := "statements-" + monthName(month)
		if in.Team != allTeams {
			name = "statement-" + number(month, in.Team)
		}
		if b.month.State != Closed {
			name += "-draft"
		}
		if in.Format == "focus" {
			name, out.Body = name+"-focus", d.focusFile(b, month, lines)
		} else {
			out.Body = csvFile(b, lines)
		}
		out.Disposition = fmt.Sprintf(`attachment; filename="%s.csv"`, name)
		return nil
	})
}

// status tells a file that can be booked from one that will still change.
func (h StatementHead) status() string {
	if h.State == Closed {
		return "final"
	}
	return "draft"
}

// doubtShares are a statement's, in the order of doubtKinds.
func (s StatementSummary) doubtShares() (shares []any) {
	for _, quality := range s.Quality {
		shares = append(shares, decimal.NewFromFloat(quality.Share))
	}
	return shares
}

func (l line) description() string {
	month := monthName(l.ForMonth)
	switch l.Kind {
	case Storage:
		return fmt.Sprintf("Storage of %s in %s", l.Table, l.StoreName)
	case Padding:
		return fmt.Sprintf("Minimum billed size of small files of %s in %s", l.Table, l.StoreName)
	case Correction:
		cause := map[Cause]string{LateUsage: "late usage", PriceChange: "change of price", OwnerChange: "change of owner"}[l.Cause]
		return fmt.Sprintf("Correction to %s for %s: %s", month, l.Table, cause)
	case Share:
		return fmt.Sprintf("Share of the remainder of the %s invoice for %s", month, l.StoreName)
	default:
		return "Adjustment: " + l.Note
	}
}

// orNull leaves a cell empty rather than zero.
func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// csvFile has nothing but lines, so that the sum of its amounts is the total.
func csvFile(b book, lines []line) []byte {
	header := []string{
		"month", "status", "statement", "team", "kind", "for_month", "table", "table_id", "store", "storage_class",
		"first_day", "last_day", "days", "gib_months", "rate", "amount", "currency", "exact", "cause", "note", "description",
	}
	for _, kind := range doubtKinds() {
		header = append(header, "statement_"+string(kind))
	}
	file := sheet.NewWriter(header...)
	for _, line := range lines {
		statement, v := b.statements[line.TeamID], line.view(minorUnit(b.month.Places))
		file.Row(append([]any{
			statement.Month, statement.status(), statement.Number, v.Team, string(v.Kind), v.ForMonth, v.Table, orNull(v.TableID), v.Store, v.StorageClass,
			v.FirstDay, v.LastDay, orNull(v.Days), sheet.Number(v.GiBMonths), sheet.Number(v.Rate), sheet.Number(v.Amount), statement.Currency,
			sheet.Number(v.Exact), string(v.Cause), v.Note, line.description(),
		}, statement.doubtShares()...)...)
	}
	return file.ForSpreadsheet()
}

func (d *desk) focusFile(b book, month cost.Day, lines []line) []byte {
	file := focus.NewFile(b.month.Currency, "Status", "LineKind", "Store", "StorageClass", "Days", "Cause", "Note",
		"StatementStale", "StatementIncomplete", "StatementUnscanned", "StatementReconstructed", "StatementEstimated")
	for _, line := range lines {
		statement := b.statements[line.TeamID]
		charge := focus.Charge{
			Billing:     focus.Period{Start: b.month.Start, End: b.month.End},
			Period:      focus.Period{Start: d.startOf(line.ForMonth), End: d.startOf(line.ForMonth.NextMonth())},
			Description: line.description(), Cost: line.Amount, Team: focus.Team(line.TeamID, line.TeamName),
			Adjustment: line.Kind == Manual || line.Kind == Share, Correction: line.ForMonth < min(month, d.firstOpen),
			Own: append([]any{
				statement.status(), string(line.Kind), line.StoreName, line.StorageClass, orNull(line.Days), string(line.Cause), line.Note,
			}, statement.doubtShares()...),
		}
		if statement.State == Closed {
			charge.Invoice = statement.Number
		}
		if line.TableID != 0 {
			charge.Table = focus.Table(line.TableID, line.Table)
		}
		if line.metered() {
			charge.Period = focus.Period{Start: d.startOf(line.FirstDay), End: d.startOf(line.LastDay + 1)}
			charge.Quantity = &focus.Quantity{Priced: line.Quantity, UnitPrice: line.Rate}
		}
		if line.Kind == Storage {
			charge.Quantity.Consumed = line.Quantity
		}
		file.Add(charge)
	}
	return file.Bytes()
}
