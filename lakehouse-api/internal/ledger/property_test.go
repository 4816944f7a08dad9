package ledger_test

import (
	"fmt"
	"maps"
	"math/big"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/tablegen"
)

// The period has a month's end and the start of daylight saving in it.
const (
	propertyStart = "2026-02-22T03:00:00Z"
	propertyZone  = "America/New_York"
	propertyDays  = "from=2026-02-20&to=2026-05-01"
	propertyTable = "prod.db.random"
	propertySteps = 50
)

// eachSeed runs a few seeds; LAKEHOUSE_PROPERTY_SEEDS asks for more.
func eachSeed(t *testing.T, seeds int, run func(l *lake, seed uint64)) {
	if more, err := strconv.Atoi(os.Getenv("LAKEHOUSE_PROPERTY_SEEDS")); err == nil {
		seeds = more
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { run(newLake(t, propertyStart, propertyZone), seed) })
	}
}

func TestSweepingEveryVersionGivesTheExactTimeline(t *testing.T) {
	eachSeed(t, 6, func(l *lake, seed uint64) {
		r := newRandomTable(l, propertyTable, seed, tablegen.Layout(seed/2%3), true)
		judge := &oracle{l: l}
		l.sweep()
		for range propertySteps {
			r.step()
			l.sweep()
			judge.requireLedgerAgrees(propertyTable)
		}
		l.later(5 * time.Hour)
		id := l.table(propertyTable).ID
		exact := func(group string, point billing.CostPoint) bool {
			require.False(l, point.Reconstructed || point.Incomplete || (point.Estimated && group != "orphan"), "%s %+v", group, point)
			return true
		}
		r.requireTimeline(l.costs("%s&group_by=class", propertyDays), func(m moment) map[string]int64 { return m.byClass }, exact)
		r.requireTimeline(l.costs("%s&group_by=partition&table=%d", propertyDays, id), func(m moment) map[string]int64 { return m.byPartition }, exact)
		r.requireCommits(id, true)
		requireGroupingsAddUp(l, id)
	})
}

func TestSweepingAtRandomMatchesTheOracleAndMarksWhatIsNotExact(t *testing.T) {
	eachSeed(t, 16, func(l *lake, seed uint64) {
		r := newRandomTable(l, propertyTable, seed, tablegen.Metastore, true)
		judge := &oracle{l: l}
		for step := 1; step <= propertySteps; step++ {
			if r.step(); r.random.Uint64N(2+seed%6) == 0 || step == propertySteps {
				l.sweep()
				judge.requireLedgerAgrees(propertyTable)
			}
		}
		l.later(50 * time.Hour)
		id := l.table(propertyTable).ID
		// Days before the timeline begins have nothing to mark.
		rebuilt, estimated := map[string]bool{}, map[string]bool{}
		for _, point := range l.costs("%s&group_by=table", propertyDays).Groups[0].Points {
			rebuilt[point.Date], estimated[point.Date] = point.Reconstructed || point.Cost == "0", point.Estimated
		}
		r.requireTimeline(l.costs("%s&group_by=class", propertyDays), func(m moment) map[string]int64 { return m.byClass },
			func(class string, point billing.CostPoint) bool {
				if class == "live" {
					return !rebuilt[point.Date] && !point.Estimated
				}
				return !rebuilt[point.Date] && !estimated[point.Date] && class != "orphan"
			})
		r.requireCommits(id, false)
		requireGroupingsAddUp(l, id)
	})
}

func TestLiveBytesAreExactHoweverLateTheSweep(t *testing.T) {
	eachSeed(t, 6, func(l *lake, seed uint64) {
		r := newRandomTable(l, propertyTable, seed, tablegen.Metastore, false)
		for step := 1; step <= propertySteps; step++ {
			if r.step(); (seed%2 == 0 && r.random.IntN(15) == 0) || step == propertySteps {
				l.sweep()
			}
		}
		r.requireTimeline(l.costs("%s&group_by=class", propertyDays), func(m moment) map[string]int64 { return m.byClass },
			func(class string, point billing.CostPoint) bool {
				require.False(l, class == "live" && point.Estimated, point.Date)
				return class == "live"
			})
		r.requireCommits(l.table(propertyTable).ID, true)
	})
}

// requireTimeline compares each day of each group with the generator's own log.
func (r *randomTable) requireTimeline(costs billing.Costs, truth func(moment) map[string]int64, compare func(string, billing.CostPoint) bool) {
	// Partitions of two specs can have one name.
	got := map[string][]billing.CostPoint{}
	for _, group := range costs.Groups {
		if got[group.Name] == nil {
			got[group.Name] = group.Points
			continue
		}
		for i, point := range group.Points {
			sum := &got[group.Name][i]
			sum.Bytes += point.Bytes
			sum.Cost = decimal.RequireFromString(sum.Cost).Add(decimal.RequireFromString(point.Cost)).String()
		}
	}
	names := maps.Clone(got)
	for _, m := range r.log {
		for name := range truth(m) {
			names[name] = got[name]
		}
	}
	compared := 0
	for name, points := range names {
		for i, day := range costs.Groups[0].Points {
			point := billing.CostPoint{Date: day.Date, Cost: "0"}
			if points != nil {
				point = points[i]
			}
			if !compare(name, point) {
				continue
			}
			compared++
			bytes, cost := r.trueDay(point.Date, func(m moment) int64 { return truth(m)[name] })
			require.Equal(r, bytes, point.Bytes, "%s on %s", name, point.Date)
			off := decimal.RequireFromString(point.Cost).Sub(decimal.NewFromBigRat(cost, 30)).Abs()
			require.True(r, off.LessThan(decimal.New(1, -17)), "%s on %s costs %s, not %s", name, point.Date, point.Cost, cost.FloatString(18))
		}
	}
	require.Positive(r, compared)
}

// trueDay applies the cost formula to the log, in fractions and with package time alone.
func (r *randomTable) trueDay(date string, bytesOf func(moment) int64) (closing int64, cost *big.Rat) {
	zone, err := time.LoadLocation(propertyZone)
	require.NoError(r, err)
	start, err := time.ParseInLocation(time.DateOnly, date, zone)
	require.NoError(r, err)
	end, month := start.AddDate(0, 0, 1), start.AddDate(0, 0, 1-start.Day())
	cost = new(big.Rat)
	for i, m := range r.log {
		until := r.now
		if i+1 < len(r.log) {
			until = r.log[i+1].at
		}
		if m.at.Before(end) {
			closing = bytesOf(m)
		}
		if held := min(until.UnixMilli(), end.UnixMilli()) - max(m.at.UnixMilli(), start.UnixMilli()); held > 0 {
			part := big.NewRat(held, month.AddDate(0, 1, 0).Sub(month).Milliseconds())
			cost.Add(cost, part.Mul(part, big.NewRat(bytesOf(m), gib)).Mul(part, big.NewRat(23, 1000)))
		}
	}
	return closing, cost
}

func (r *randomTable) requireCommits(tableID int64, allSeen bool) {
	listed := list[ledger.Commit](r.lake, "/tables/%d/commits", tableID)
	if allSeen {
		require.Len(r, listed, len(r.commits))
	}
	require.GreaterOrEqual(r, len(listed), len(r.gen.Snapshots()))
	total := func(files []tablegen.File) (bytes int64) {
		for _, file := range files {
			bytes += file.Size
		}
		return bytes
	}
	for _, commit := range listed {
		made := r.commits[slices.IndexFunc(r.commits, func(s *tablegen.Snapshot) bool { return fmt.Sprint(s.ID) == commit.SnapshotID })]
		require.Equal(r,
			[]any{made.At.UnixMilli(), string(made.Operation), total(made.Added), total(made.Removed), r.gen.Snapshot(made.ID) == nil, made.Summary["app-id"]},
			[]any{commit.CommittedAt.UnixMilli(), commit.Operation, commit.AddedBytes, commit.RemovedBytes, commit.Expired, commit.RunID})
	}
}

func requireGroupingsAddUp(l *lake, tableID int64) {
	total := l.costs("%s", propertyDays).Total
	require.NotEqual(l, "0", total)
	for _, grouping := range []string{"catalog", "namespace", "table", "class", "class&limit=1", "writer", "writer&step=month", fmt.Sprint("partition&table=", tableID)} {
		costs := l.costs("%s&group_by=%s", propertyDays, grouping)
		var groups decimal.Decimal
		for _, group := range costs.Groups {
			var points decimal.Decimal
			for _, point := range group.Points {
				require.GreaterOrEqual(l, point.Bytes, int64(0))
				points = points.Add(decimal.RequireFromString(point.Cost))
			}
			require.Equal(l, group.Total, points.String())
			groups = groups.Add(points)
		}
		require.Equal(l, []string{total, total}, []string{costs.Total, groups.String()}, grouping)
	}
}
