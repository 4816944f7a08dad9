package statements_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/statements"
)

// story changes bytes, prices and owners at random, and keeps its own record of them by day of the year.
type story struct {
	*lake
	random   *rand.Rand
	teamIDs  []int64
	book     int64
	held     map[string]*[200]float64
	owners   map[string]*[200]int64
	changeOn int
	before   float64
	after    float64
	invoices map[string]decimal.Decimal
}

// Past tierGiB a GiB-month costs tierPrice.
const tierGiB, tierPrice = 1500, 0.011

func dayOfYear(day int) time.Time { return time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC) }

func (s *story) grow() {
	name, size := fmt.Sprint("t", s.random.IntN(5)), s.random.Int64N(900*gib)+1
	s.writeIn("lake", name, fmt.Sprint("job", s.random.IntN(14)), size)
	s.held[name] = cmp.Or(s.held[name], new([200]float64))
	for day := s.now.YearDay(); day < 200; day++ {
		s.held[name][day] += float64(size) / gib
	}
}

func (s *story) reprice() {
	s.changeOn, s.before, s.after = 85+s.random.IntN(90), float64(150+s.random.IntN(200))/1e4, float64(150+s.random.IntN(200))/1e4
	date, tiers := dayOfYear(s.changeOn).Format(time.DateOnly), []object{{"above_gib": tierGiB, "per_gib_month": fmt.Sprint(tierPrice)}}
	s.book = s.priceLake(s.book,
		object{"to": date, "per_gib_month": fmt.Sprint(s.before), "tiers": tiers}, object{"from": date, "per_gib_month": fmt.Sprint(s.after), "tiers": tiers})
}

func (s *story) reassign() {
	known := items[struct{ Name string }](s.lake, "/tables")
	name, team, from := known[s.random.IntN(len(known))].Name, s.teamIDs[s.random.IntN(len(s.teamIDs))], 80+s.random.IntN(s.now.YearDay()-79)
	s.own(name, team, dayOfYear(from).Format("01-02"))
	s.owners[name] = cmp.Or(s.owners[name], new([200]int64))
	for day := from; day < 200; day++ {
		s.owners[name][day] = team
	}
}

func (s *story) invoice(month string) {
	s.invoices[month] = decimal.New(s.random.Int64N(9000), -2)
	s.send(http.MethodPut, fmt.Sprintf("/statements/2026-%s/invoices/%d", month, s.book), object{"amount": s.invoices[month].String(), "share": true})
}

// owed prices a month by team from the story's own record.
func (s *story) owed(month time.Month) map[int64]float64 {
	first, end := time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC).YearDay(), time.Date(2026, month+1, 1, 0, 0, 0, 0, time.UTC).YearDay()
	split, owed := min(max(s.changeOn, first), end), map[int64]float64{}
	for i, part := range [][2]int{{first, split}, {split, end}} {
		volume, gibDays := 0.0, map[int64]float64{}
		for name, held := range s.held {
			for day := part[0]; day < part[1]; day++ {
				volume += held[day] / float64(part[1]-part[0])
				gibDays[cmp.Or(s.owners[name], new([200]int64))[day]] += held[day]
			}
		}
		for team, quantity := range gibDays {
			rate := (min(volume, tierGiB)*[]float64{s.before, s.after}[i] + max(volume-tierGiB, 0)*tierPrice) / volume
			owed[team] += quantity / float64(end-first) * rate
		}
	}
	return owed
}

// addsUp checks every sum on a month's statements, and returns their lines.
func (s *story) addsUp(month string) (lines []statements.StatementLine) {
	whole := s.month(month)
	partAmount := func(p statements.StatementPart) string { return p.Amount }
	require.Equal(s, whole.Total, sum(whole.Teams, func(t statements.TeamTotals) string { return t.Total }).StringFixed(2))
	require.Equal(s, whole.Storage, sum(whole.WriterTeams, partAmount).StringFixed(2))
	for _, team := range whole.Teams {
		statement := s.statement(month, team.TeamID)
		require.Equal(s, team.Total, sum(statement.Lines.Items, func(l statements.StatementLine) string { return l.Amount }).StringFixed(2))
		require.Equal(s, team.Storage, sum(statement.Classes, partAmount).StringFixed(2))
		require.Equal(s, team.Storage, sum(statement.Writers, partAmount).StringFixed(2))
		for _, line := range statement.Lines.Items {
			if line.Kind == statements.Storage {
				require.InDelta(s, number(line.GiBMonths).Mul(number(line.Rate)).InexactFloat64(), number(line.Amount).InexactFloat64(), 0.01)
			}
		}
		lines = append(lines, statement.Lines.Items...)
	}
	return lines
}

func (s *story) tell() (lines []statements.StatementLine) {
	months := []string{"04", "05", "06"}
	for i, month := range months {
		for end := s.now.AddDate(0, 1, 0); s.now.Before(end); s.now = slices.MinFunc([]time.Time{end, s.now.AddDate(0, 0, 1+s.random.IntN(8))}, time.Time.Compare) {
			[]func(){s.grow, s.grow, s.grow, s.reprice, s.reassign, s.reassign, func() { s.sweep() }}[s.random.IntN(7)]()
		}
		if s.random.IntN(2) == 0 {
			s.invoice(months[s.random.IntN(i+1)])
		}
		s.close(month)
		lines = append(lines, s.addsUp(month)...)
	}
	s.sweep()
	s.reassign()
	return append(lines, s.addsUp("07")...)
}

func TestWhateverChangesTheBilledLinesComeToTheCorrectedCost(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("LAKEHOUSE_PROPERTY_SEEDS"))
	for seed := range cmp.Or(seeds, 4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &story{
				lake: newLake(t, billing.Config{}), random: rand.New(rand.NewPCG(uint64(seed), 0)),
				held: map[string]*[200]float64{}, owners: map[string]*[200]int64{}, invoices: map[string]decimal.Decimal{},
			}
			s.teamIDs = []int64{0, s.team("a"), s.team("b"), s.team("c")}
			s.grow()
			s.sweep()
			s.reprice()
			s.on("04-01")
			lines := s.tell()
			for month := time.April; month <= time.June; month++ {
				var storage, all decimal.Decimal
				var total float64
				name, billed := fmt.Sprintf("%02d", month), map[int64]float64{}
				for _, line := range lines {
					if line.ForMonth != "2026-"+name {
						continue
					}
					if all = all.Add(number(line.Amount)); line.Kind != statements.Share {
						storage = storage.Add(number(line.Amount))
						billed[line.TeamID] += number(line.Amount).InexactFloat64()
					}
				}
				owed := s.owed(month)
				for _, team := range s.teamIDs {
					total += owed[team]
					require.InDelta(t, owed[team], billed[team], 0.03, "team %d in %s is rounded on each of up to four statements", team, name)
				}
				// The story's record leaves out metadata, which is worth under 0.00001.
				require.InDelta(t, total, storage.InexactFloat64(), 0.00501, name)
				if invoice, entered := s.invoices[name]; entered {
					require.Equal(t, invoice.String(), all.String(), "teams pay the invoice of %s exactly", name)
				}
			}
		})
	}
}
