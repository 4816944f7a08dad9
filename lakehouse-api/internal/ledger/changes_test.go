package ledger_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/explain"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
	"lakehouse/common/tablegen"
)

// explainer is a lake whose periods can be compared.
type explainer struct {
	*lake
	client *servertest.Client
}

func newExplainer(l *lake) explainer {
	prices, err := billing.Open(l.Context(), l.db, billing.Config{})
	require.NoError(l, err)
	service := explain.New(l.db, prices)
	prices.Now, service.Now = l.ledger.Now, l.ledger.Now
	return explainer{l, servertest.New(l.T, l.db, service.Register)}
}

func (e explainer) why(format string, args ...any) explain.CostChange {
	e.Helper()
	return servertest.Get[explain.CostChange](e.client, "/costs/changes?limit=1000&"+fmt.Sprintf(format, args...))
}

func (e explainer) priceBy(periods ...billing.PricePeriod) {
	e.api.Do(http.MethodPost, "/price-books", billing.PriceBookInput{Name: "disk", Prefixes: []string{e.folder}, Periods: periods}).Expect(http.StatusCreated)
}

// handOver gives a table to team 1 before a day, and to team 2 from it.
func (e explainer) handOver(tableID int64, day cost.Day) {
	e.writeSQL("INSERT INTO table_owners (table_id, from_day, to_day, team_id) VALUES (?, ?, ?, 1), (?, ?, ?, 2)", tableID, usage.Dawn, day, tableID, day, usage.Dusk)
}

// nonZeroParts returns the parts by their names in JSON.
func nonZeroParts(parts explain.ChangeParts) (named map[string]string) {
	text, _ := json.Marshal(parts)
	_ = json.Unmarshal(text, &named)
	for name, amount := range named {
		if amount == "0" {
			delete(named, name)
		}
	}
	return named
}

const mayAgainstApril = "from=2026-05-01&to=2026-06-01&base_from=2026-04-01&base_to=2026-05-01"

func TestAHandComputedChange(t *testing.T) {
	e := newExplainer(newLake(t, "2026-03-30T00:00:00Z", ""))
	e.priceBy(billing.PricePeriod{PerGiBMonth: "0.02"}, billing.PricePeriod{From: "2026-05-01", PerGiBMonth: "0.03"})
	steady, rebuilt := e.create("prod.db.steady"), e.create("prod.db.rebuilt")
	e.append(steady, spark("load", "1"), file("a", 100*gib))
	e.append(rebuilt, spark("build", "2"), file("a", 10*gib))
	e.append(e.create("prod.db.old"), nil, file("a", 30*gib))
	e.sweep()
	e.at("2026-05-01T00:00:00Z")
	backfill := e.append(steady, spark("backfill", "3"), file("a", 50*gib))
	rebuild := e.overwrite(rebuilt, tablegen.Overwrite, spark("build", "4"), file("a", 10*gib))
	e.drop("prod.db.old")
	e.sweep()
	e.at("2026-05-16T12:00:00Z")
	e.append(e.create("prod.db.fresh"), nil, file("a", 20*gib))
	e.sweep()
	e.at("2026-06-02T00:00:00Z")
	steadyID := e.table("prod.db.steady").ID
	e.handOver(steadyID, e.dayOf("2026-05-01"))

	type parts = map[string]string
	// April: 140 GiB at 0.02. May: 160 GiB, and 20 for half of it, at 0.03.
	live := e.why(mayAgainstApril + "&class=live")
	require.Equal(t, []string{"2.8", "5.1", "2.3", "1"}, []string{live.Base.Total, live.Period.Total, live.Change, live.Base.Months})
	require.Equal(t, parts{"growth": "1", "price": "1.6", "new_tables": "0.3", "dropped_tables": "-0.6"}, nonZeroParts(live.Parts))
	first, second := live.Causes.Items[0], live.Causes.Items[1]
	require.Equal(t, []string{"steady", "2", "4.5", "2.5", "old", "dropped"}, []string{first.Table.Name, first.Base, first.Cost, first.Change, second.Table.Name, second.State})
	for query, want := range map[string]parts{
		mayAgainstApril + "&class=history":     {"history": "0.3"},
		mayAgainstApril + "&class=live&team=1": {"owner": "-2"},
		mayAgainstApril + "&class=live&team=2": {"owner": "2", "growth": "1", "price": "1.5"},

		"from=2026-05-01&to=2026-06-01&base_from=2026-04-01&base_to=2026-04-16&class=live": {"length": "1.4", "growth": "1", "price": "1.6", "new_tables": "0.3", "dropped_tables": "-0.6"},
		"from=2026-04-01&to=2026-05-01&base_from=2026-05-01&base_to=2026-06-01&class=live": {"growth": "-1.5", "price": "-1.1", "new_tables": "-0.3", "dropped_tables": "0.6"},
	} {
		require.Equal(t, want, nonZeroParts(e.why("%s", query).Parts), query)
	}
	all := e.why(mayAgainstApril + "&part=history")
	require.Equal(t, []any{"0.2", 1, "rebuilt"}, []any{all.Parts.History, len(all.Causes.Items), all.Causes.Items[0].Table.Name})
	removal := e.why(mayAgainstApril+"&table=%d", all.Causes.Items[0].Table.ID).Removals[0]
	require.Equal(t, strconv.FormatInt(rebuild.ID, 10), removal.SnapshotID)

	writer := e.why(mayAgainstApril+"&class=live&part=growth&by=writer&table=%d", steadyID).Causes.Items[0]
	require.Equal(t, []any{"backfill", parts{"growth": "1", "price": "0.5"}}, []any{writer.Writer.Name, nonZeroParts(writer.Parts)})
	run := e.why(mayAgainstApril+"&class=live&by=run&table=%d&writer=%d", steadyID, writer.Writer.ID).Causes.Items[0]
	require.Equal(t, []string{"1.5", "3", strconv.FormatInt(backfill.ID, 10)}, []string{run.Change, run.Run.RunID, run.Run.Largest[0].SnapshotID})

	// A renaming after April was closed moves cost between writers, and is no growth.
	e.writeSQL("INSERT INTO closed_months (month) VALUES (?)", e.dayOf("2026-04-01"))
	n := newNamer(e.lake)
	load := n.writerID("load")
	n.mapRuns("1", "nightly")
	require.Equal(t, parts{"owner": "-2"}, nonZeroParts(e.why(mayAgainstApril+"&class=live&writer=%d", load).Parts))
}

func TestATableWhosePastHadExpiredIsNotCalledNew(t *testing.T) {
	e := newExplainer(newLake(t, "2026-03-01T00:00:00Z", ""))
	table := e.create("prod.db.t")
	e.append(table, nil, file("a", 100*gib))
	e.at("2026-05-01T00:00:00Z")
	e.append(table, nil, file("a", 100*gib))
	e.expireAll(table)
	e.later(24 * time.Hour)
	e.sweep()
	e.at("2026-06-02T00:00:00Z")
	change := e.why(mayAgainstApril + "&class=live")
	require.Equal(t, map[string]string{"unrecorded": "4.6"}, nonZeroParts(change.Parts))
	require.Equal(t, []bool{true, true, true}, []bool{change.Base.CutShort, change.Period.Reconstructed, change.Causes.Items[0].CutShort})

	for query, location := range map[string]string{
		"base_from=2026-05-01&base_to=2026-05-01": "query.base_to", "from=2026-07-01&to=2026-07-02": "query.from",
		"base_from=2026-06-02&base_to=2026-07-02": "query.base_from", "by=run": "query.table", "base_from=2001-01-01": "query.base_from",
	} {
		require.Equal(t, location, e.client.Do(http.MethodGet, "/costs/changes?"+query, nil).Problem(server.CodeInvalid).Errors[0].Location)
	}
	e.client.Do(http.MethodGet, "/costs/changes?table=99", nil).Problem(server.CodeNotFound)
}

func (e explainer) playRandomly(random *rand.Rand) {
	for step := range 50 {
		e.later(time.Duration(1+random.Int64N(4*24*3600_000)) * time.Millisecond)
		name := fmt.Sprint("prod.db.t", random.IntN(5))
		table, by := e.names[name], spark(fmt.Sprint("job", random.IntN(3)), fmt.Sprint(step))
		added := file([]string{"a", "b"}[random.IntN(2)], 1+random.Int64N(1<<(10+random.IntN(32))))
		switch choice := random.IntN(12); {
		case table == nil:
			e.append(e.create(name), by, added)
		case choice == 0:
			e.drop(name)
		case choice == 1:
			e.expireAll(table)
		case choice == 2:
			require.NoError(e, table.SetTag(e.now, "kept", table.Current().ID))
		case choice < 7:
			e.overwrite(table, []tablegen.Operation{tablegen.Overwrite, tablegen.Replace}[choice%2], by, added)
		default:
			e.append(table, by, added)
		}
		e.sweep()
	}
}

func TestTheReasonsForAnyChangeAddUpToIt(t *testing.T) {
	eachSeed(t, 4, func(l *lake, seed uint64) {
		e, random, first := newExplainer(l), rand.New(rand.NewPCG(seed, 5)), l.dayOf(l.now.Format(time.DateOnly))
		flat := seed%2 == 0
		if !flat {
			e.priceBy(billing.PricePeriod{PerGiBMonth: "0.023", Tiers: []billing.PriceTier{{AboveGiB: 100, PerGiBMonth: "0.007"}}, MinObjectBytes: 128 << 10},
				billing.PricePeriod{From: (first + 47).String(), FixedPerMonth: "1000"})
		}
		e.playRandomly(random)
		count := int(l.dayOf(l.now.Format(time.DateOnly)) - first)
		e.handOver(1, first+cost.Day(random.IntN(count)))
		e.handOver(2, first+cost.Day(random.IntN(count)))
		dates := func() (from, to cost.Day) {
			from = first - 3 + cost.Day(random.IntN(count))
			return from, from + 1 + cost.Day(random.IntN(45))
		}
		for range 4 {
			from, to := dates()
			baseFrom, baseTo := dates()
			ofTeams := decimal.Zero
			for filter, by := range map[string]string{
				"": "table", "class=history": "writer", "table=1": "run", "table=2&partition=1": "table", "writer=2": "table", "writer_team=0": "writer",
				"team=0": "table", "team=1": "writer", "team=2": "table",
			} {
				change := e.why("from=%s&to=%s&base_from=%s&base_to=%s&by=%s&%s", from, to, baseFrom, baseTo, by, filter)
				require.Equal(l, []string{l.costs("from=%s&to=%s&%s", baseFrom, baseTo, filter).Total, l.costs("from=%s&to=%s&%s", from, to, filter).Total},
					[]string{change.Base.Total, change.Period.Total})
				requireChangeAddsUp(l, change)
				if flat {
					require.Equal(l, "0", change.Parts.Price)
				}
				if ofTeams = ofTeams.Add(decimal.RequireFromString(change.Parts.Owner)); filter == "" {
					require.Equal(l, "0", change.Parts.Owner)
				}
			}
			require.InDelta(l, 0, ofTeams.InexactFloat64(), 1e-16, "what one team gives, another gets")
		}
	})
}

func requireChangeAddsUp(l *lake, change explain.CostChange) {
	sum := func(parts explain.ChangeParts) (total decimal.Decimal) {
		for _, amount := range nonZeroParts(parts) {
			total = total.Add(decimal.RequireFromString(amount))
		}
		return total
	}
	difference := func(a, b string) decimal.Decimal {
		return decimal.RequireFromString(a).Sub(decimal.RequireFromString(b))
	}
	require.Equal(l, change.Change, difference(change.Period.Total, change.Base.Total).String())
	require.Equal(l, change.Change, sum(change.Parts).String())
	left := nonZeroParts(change.Parts)
	for _, cause := range change.Causes.Items {
		require.Equal(l, cause.Change, sum(cause.Parts).String())
		require.InDelta(l, 0, difference(cause.Cost, cause.Base).Sub(sum(cause.Parts)).InexactFloat64(), 1e-16, "rounding hides nothing")
		for name, amount := range nonZeroParts(cause.Parts) {
			if left[name] == "" {
				left[name] = "0"
			}
			left[name] = difference(left[name], amount).String()
		}
	}
	for name, amount := range left {
		require.Equal(l, "0", amount, name)
	}
}
