package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/naming"
	"lakehouse/api/internal/server"
	"lakehouse/common/tablegen"
)

// modelRun is a run, and what each kind of evidence calls it.
type modelRun struct{ id, traced, ruled, mapped string }

// shareModel follows whose bytes each live file holds, without rounding.
type shareModel struct {
	namer
	table  *tablegen.Table
	random *rand.Rand
	runs   []*modelRun
	files  map[string]map[*modelRun]float64
	ruled  bool
}

func TestCompactionKeepsWritersSharesInEachPartitionWhateverTheyAreCalled(t *testing.T) {
	eachSeed(t, 4, func(l *lake, seed uint64) {
		m := &shareModel{namer: newNamer(l), table: l.create("prod.db.t"), random: rand.New(rand.NewPCG(seed, 3)), files: map[string]map[*modelRun]float64{}}
		for step := range 90 {
			l.later(5 * time.Hour)
			switch choice := m.random.IntN(20); {
			case choice < 3 && step > 0, step == 89:
				m.compact(step == 89)
			case choice == 3:
				m.rename()
			case choice == 4:
				m.requireShares()
				l.expireAll(m.table)
			default:
				m.write()
			}
		}
		m.requireShares()
		var pools int64
		require.NoError(l, l.db.Read(l.Context()).Table("run_writers").Count(&pools).Error)
		require.Positive(l, pools, "the blends grew past their limit")
		for range 4 {
			m.rename()
			m.requireShares()
		}
		m.rules()
		m.ruled = false
		for _, run := range m.runs {
			if run.mapped != "" {
				m.send(http.MethodDelete, "/naming/mappings?run_id="+run.id, nil)
				run.mapped = ""
			}
		}
		m.requireShares()
	})
}

func (m *shareModel) size() int64 { return 5e8 + m.random.Int64N(5e8) }

func (m *shareModel) write() {
	run := &modelRun{id: fmt.Sprint("run", len(m.runs)), traced: "Spark job on db.t"}
	summary := namelessSpark(run.id)
	if kind := m.random.IntN(4); kind == 0 {
		run.traced = fmt.Sprint("daily_2026010", m.random.IntN(3))
		run.ruled, summary = "daily", spark(run.traced, run.id)
	} else if kind < 3 {
		run.traced = fmt.Sprint("job", kind)
		summary = spark(run.traced, run.id)
	}
	if m.random.IntN(8) == 0 {
		run.mapped = "announced"
		m.mapRuns(run.id, run.mapped)
	}
	m.runs = append(m.runs, run)
	for _, added := range m.append(m.table, summary, file("a", m.size()), file([]string{"b", "c"}[m.random.IntN(2)], m.size())).Added {
		m.files[added.Path] = map[*modelRun]float64{run: float64(added.Size)}
	}
}

func (m *shareModel) compact(everything bool) {
	commit := tablegen.Commit{Operation: tablegen.Replace, Summary: spark("compactor", m.now.String())}
	inputs, totals := map[any]map[*modelRun]float64{}, map[any]float64{}
	if m.table.Current() == nil {
		return
	}
	for _, live := range m.table.Current().Files() {
		part := live.Partition[0]
		if !everything && m.random.IntN(5) == 0 {
			continue
		}
		if inputs[part] == nil {
			inputs[part] = map[*modelRun]float64{}
			for range 1 + m.random.IntN(2) {
				commit.Add = append(commit.Add, file(part.(string), m.size()))
			}
		}
		for run, bytes := range m.files[live.Path] {
			inputs[part][run] += bytes
			totals[part] += bytes
		}
		commit.Remove = append(commit.Remove, live.Path)
		delete(m.files, live.Path)
	}
	for _, added := range m.commit(m.table, commit).Added {
		m.files[added.Path] = map[*modelRun]float64{}
		for run, bytes := range inputs[added.Partition[0]] {
			m.files[added.Path][run] = bytes / totals[added.Partition[0]] * float64(added.Size)
		}
	}
}

// rename switches the rule, and maps a nameless run: one with a name may be in a pool by now.
func (m *shareModel) rename() {
	if m.ruled = !m.ruled; m.ruled {
		m.rules(undated)
	} else {
		m.rules()
	}
	nameless := slices.DeleteFunc(slices.Clone(m.runs), func(run *modelRun) bool { return run.traced != "Spark job on db.t" })
	if len(nameless) > 0 {
		run := nameless[m.random.IntN(len(nameless))]
		run.mapped = []string{"job1", "found"}[m.random.IntN(2)]
		m.mapRuns(run.id, run.mapped)
	}
}

func (m *shareModel) requireShares() {
	m.Helper()
	m.sweep()
	want, got, charged := map[string]float64{}, map[string]float64{}, map[string]int64{}
	for _, stored := range list[ledger.File](m.lake, "/tables/%d/files?class=live&limit=1000", m.namer.table("prod.db.t").ID) {
		for run, bytes := range m.files[stored.Path] {
			name := run.traced
			if run.mapped != "" {
				name = run.mapped
			} else if m.ruled && run.ruled != "" {
				name = run.ruled
			}
			want[stored.Partition+" "+name] += bytes
		}
		for _, share := range stored.Writers {
			got[stored.Partition+" "+share.Writer.Name] += float64(share.Bytes)
			charged[share.Writer.Name] += share.Bytes
			stored.Bytes -= share.Bytes
		}
		require.Zero(m, stored.Bytes, "a file's shares add up to it")
	}
	// Each compaction rounds each run's share by up to a byte, of some hundred million.
	require.InDeltaMapValues(m, want, got, 200)
	require.Equal(m, charged, m.liveByWriter())
}

func TestEvidenceThatArrivesDuringSweepsReachesEveryCommit(t *testing.T) {
	n := newNamer(utcLake(t))
	admin := server.WithPrincipal(t.Context(), server.Principal{Admin: true})
	for i := range 6 {
		n.create(fmt.Sprint("prod.db.t", i))
	}
	want := map[string]int64{}
	for round := range 5 {
		run, mapped := fmt.Sprint("run", round), fmt.Sprint("mapped", round)
		for _, table := range n.names {
			n.append(table, namelessSpark(run), file("a", 1))
			n.append(table, spark("etl_20260401", "other"+run), file("a", 100))
		}
		var changes errgroup.Group
		changes.Go(func() error { return n.service.MapRuns(admin, map[string]string{run: mapped}) })
		changes.Go(func() error {
			return n.service.SetRules(admin, naming.NamingRule{Pattern: "etl_.*", Name: fmt.Sprint("ruled", round)})
		})
		n.sweep()
		require.NoError(t, changes.Wait())
		delete(want, fmt.Sprint("ruled", round-1))
		want[mapped], want[fmt.Sprint("ruled", round)] = 6, int64(600*(round+1))
		require.Equal(t, want, n.liveByWriter())
		n.tick()
	}
}
