package ledger_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/naming"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/cost"
	"lakehouse/common/tablegen"
)

// namer is a lake whose writers can be named.
type namer struct {
	*lake
	service *naming.Service
	client  *servertest.Client
}

func newNamer(l *lake) namer {
	service := naming.New(l.db)
	return namer{l, service, servertest.New(l.T, l.db, service.Register)}
}

func (n namer) send(method, path string, body any) naming.Renaming {
	n.Helper()
	return servertest.Decode[naming.Renaming](n.client.Do(method, path, body).Expect(http.StatusOK))
}

func (n namer) rules(rules ...naming.NamingRule) naming.Renaming {
	return n.send(http.MethodPut, "/naming/rules", naming.NamingRules{Rules: append([]naming.NamingRule{}, rules...)})
}

func (n namer) mapRuns(runIDs, job string) naming.Renaming {
	return n.send(http.MethodPost, "/naming/mappings", naming.RunMappings{Mappings: []naming.RunMapping{{RunID: runIDs, Job: job}}})
}

func (n namer) declare(table, from, name string) naming.Renaming {
	return n.send(http.MethodPut, fmt.Sprintf("/tables/%d/declared-writer", n.table(table).ID), naming.WriterDeclaration{Name: name, From: from})
}

func (n namer) writerID(name string) int64 {
	return list[ledger.Writer](n.lake, "/writers?q=%s", name)[0].ID
}

func (n namer) merge(from, into string) {
	n.send(http.MethodPut, fmt.Sprintf("/writers/%d/merge", n.writerID(from)), naming.MergeTarget{Name: into})
}

func (l *lake) writeSQL(statement string, values ...any) {
	require.NoError(l, l.db.Write(l.Context(), func(tx *gorm.DB) error { return tx.Exec(statement, values...).Error }))
}

func (l *lake) dayOf(date string) cost.Day {
	day, err := cost.ParseDay(date)
	require.NoError(l, err)
	return day
}

func namelessSpark(run string) map[string]string { return map[string]string{"spark.app.id": run} }

var undated = naming.NamingRule{Pattern: `(.+)_\d{8}`, Name: "$1"}

func TestEachKindOfEvidenceYieldsToABetterOneAndComesBack(t *testing.T) {
	n := newNamer(utcLake(t))
	n.append(n.create("prod.db.t"), map[string]string{"spark.app.id": "app-1", "dag": "orders"}, file("a", 10))
	n.sweep()
	requireWriter := func(name, evidence string) {
		t.Helper()
		commit := n.commits("prod.db.t")[0]
		require.Equal(t, []string{name, evidence, "Spark job on db.t", name},
			[]string{commit.Writer.Name, commit.Evidence, commit.TracedWriter.Name, n.table("prod.db.t").LastWriter.Name})
		require.Equal(t, map[string]int64{name: 10}, n.liveByWriter())
	}
	n.declare("prod.db.t", "", "declared")
	requireWriter("declared", "declared")
	n.rules(naming.NamingRule{Key: "dag", Pattern: ".+", Engine: "flink", Name: "wrong engine"},
		naming.NamingRule{Key: "dag", Pattern: "(?P<dag>.+)", Name: "dag ${dag}"}, naming.NamingRule{Key: "dag", Pattern: ".+", Name: "too late"}, undated)
	requireWriter("dag orders", "rule")
	n.mapRuns("app-1", "load_20260401")
	requireWriter("load", "mapping")
	load := n.writerID("load")
	n.merge("load", "ingest")
	requireWriter("ingest", "merge")

	n.send(http.MethodDelete, fmt.Sprintf("/writers/%d/merge", load), nil)
	requireWriter("load", "mapping")
	n.send(http.MethodDelete, "/naming/mappings?run_id=app-1", nil)
	requireWriter("dag orders", "rule")
	n.rules()
	requireWriter("declared", "declared")
	n.send(http.MethodDelete, fmt.Sprintf("/tables/%d/declared-writer", n.table("prod.db.t").ID), nil)
	requireWriter("Spark job on db.t", "engine")
	require.Len(t, list[ledger.Writer](n.lake, "/writers"), 1, "the others are gone again")
}

func TestAPreviewSaysWhatWouldMoveAndMovesNothing(t *testing.T) {
	n := newNamer(utcLake(t))
	table := n.create("prod.db.t")
	for day := 1; day <= 5; day++ {
		n.append(table, spark(fmt.Sprint("etl_2026040", day), fmt.Sprint(day)), file("a", 100))
		n.later(24 * time.Hour)
	}
	n.sweep()
	before := n.liveByWriter()
	preview := n.send(http.MethodPut, "/naming/rules?preview=true", naming.NamingRules{Rules: []naming.NamingRule{undated}})
	require.Equal(t, before, n.liveByWriter())
	gain := preview.Gains[0]
	require.Equal(t, []any{false, int64(5), "etl", true, int64(5), "etl_20260401"}, []any{preview.Applied, preview.Runs, gain.Writer.Name, gain.New, gain.FromWriters, gain.From[0].Name})

	preview.Applied = true
	require.Equal(t, preview, n.rules(undated))
	require.Equal(t, map[string]int64{"etl": preview.HeldBytes}, n.held(fmt.Sprint("group_by=writer&writer=", n.writerID("etl"))))

	// The job drops the date from its name, and is still the same writer.
	n.append(table, spark("etl", "6"), file("a", 100))
	n.append(table, spark("etl_20260407", "7"), file("a", 100))
	n.sweep()
	require.Len(t, list[ledger.Writer](n.lake, "/writers?q=etl"), 1)
	require.Equal(t, map[string]int64{"etl": 700}, n.liveByWriter())
}

func TestRulesTellApartCommitsOfOneDayWithNoRunID(t *testing.T) {
	n := newNamer(utcLake(t))
	table := n.create("prod.db.t")
	n.append(table, map[string]string{"job": "a"}, file("a", 1))
	n.append(table, map[string]string{"job": "b"}, file("a", 20))
	n.append(table, map[string]string{"kafka.connect.offsets.control.connect-sink": "1"}, file("a", 300))
	n.append(table, map[string]string{"kafka.connect.offsets.control.connect-sink": "2"}, file("a", 300))
	n.sweep()
	done := n.rules(naming.NamingRule{Key: "job", Pattern: ".+", Name: "$0"}, naming.NamingRule{Key: "kafka.connect.offsets.*", Pattern: `.*\.connect-(.+)`, Name: "$1"})
	require.Equal(t, map[string]int64{"a": 1, "b": 20, "sink": 600}, n.liveByWriter())
	require.EqualValues(t, 3, done.Runs)
	require.Equal(t, "sink", n.commits("prod.db.t")[0].Writer.Name, "not only a run's first commit")
}

func TestADeclaredDateCutsALongRunAtTheBillingMidnight(t *testing.T) {
	n := newNamer(newLake(t, "2026-04-09T23:00:00+08:00", "Asia/Shanghai"))
	table := n.create("prod.db.t")
	n.append(table, nil, file("a", 5000))
	flink := map[string]string{"flink.job-id": "forever"}
	n.commit(table, tablegen.Commit{At: n.tick(), Summary: flink, Add: []tablegen.File{file("a", 1)}, Merge: true})
	n.expireAll(table)
	n.at("2026-04-10T01:00:00+08:00")
	n.append(table, flink, file("a", 20))
	n.append(table, spark("signed", "1"), file("a", 300))
	n.sweep()
	n.declare("prod.db.t", "2026-04-10", "new")
	require.Equal(t, map[string]int64{"unknown": 5000, "Flink job on db.t": 1, "new": 20, "signed": 300}, n.liveByWriter())
	n.declare("prod.db.t", "", "old")
	n.declare("prod.db.t", "2026-04-12", "")
	for _, size := range []int64{40, 7} {
		n.later(24 * time.Hour)
		n.append(table, flink, file("a", size))
		n.sweep()
	}
	require.Equal(t, map[string]int64{"old": 5001, "new": 60, "signed": 300, "Flink job on db.t": 7}, n.liveByWriter())
	largest := list[ledger.File](n.lake, "/tables/%d/files?class=live&sort=bytes", n.table("prod.db.t").ID)[0]
	require.Equal(t, "old", largest.Writers[0].Writer.Name)
	require.Nil(t, largest.Committer)
	declared := servertest.Get[server.Page[naming.DeclaredWriter]](n.client, "/naming/declarations").Items[1]
	require.Equal(t, []string{"t", "new", "2026-04-10", "2026-04-12"}, []string{declared.Table.Name, declared.Name, declared.From, declared.To})

	n.point("other.db.t", table.Version().Path)
	n.sweepCatalog("other")
	n.drop("prod.db.t")
	n.sweep()
	require.Equal(t, map[string]int64{"old": 5001, "new": 60, "signed": 300, "Flink job on db.t": 7}, n.liveByWriter(), "a moved table keeps them")
}

func TestRenamingLeavesClosedMonthsAsTheyWere(t *testing.T) {
	n := newNamer(utcLake(t))
	n.append(n.create("prod.db.t"), spark("first", "1"), file("a", 100*gib))
	n.sweep()
	n.at("2026-07-01T00:00:00Z")
	months := func() map[string]string {
		totals := map[string]string{}
		for _, group := range n.costs("from=2026-04-01&to=2026-07-01&group_by=writer&class=live&step=month").Groups {
			totals[group.Name] = fmt.Sprint(pointCosts(group))
		}
		return totals
	}
	n.writeSQL("INSERT INTO closed_months (month) VALUES (?)", n.dayOf("2026-04-01"))
	require.Equal(t, "2026-05-01", n.mapRuns("1", "second").FirstOpenDay)
	require.Equal(t, map[string]string{"first": "[2.3 0 0]", "second": "[0 2.3 2.3]"}, months())
	n.writeSQL("INSERT INTO closed_months (month) VALUES (?)", n.dayOf("2026-05-01"))
	n.mapRuns("1", "third")
	require.Equal(t, map[string]string{"first": "[2.3 0 0]", "second": "[0 2.3 0]", "third": "[0 0 2.3]"}, months())
	n.send(http.MethodDelete, "/naming/mappings?job=third", nil)
	require.Equal(t, map[string]string{"first": "[2.3 0 2.3]", "second": "[0 2.3 0]"}, months())
}

func TestMappingOneRunDoesNotClaimThePoolThatItIsIn(t *testing.T) {
	n := newNamer(utcLake(t))
	table := n.create("prod.db.t")
	n.mapRuns("run0", "early")
	all := ""
	for run := range 40 {
		n.append(table, spark("etl", fmt.Sprint("run", run)), file("a", 100))
		all += fmt.Sprint("run", max(run, 1), ",")
	}
	n.overwrite(table, tablegen.Replace, nil, file("a", 4000))
	n.sweep()
	require.Equal(t, map[string]int64{"etl": 3900, "early": 100}, n.liveByWriter())
	for _, run := range []string{"run1", "run39"} {
		require.EqualValues(t, 1, n.mapRuns(run, "late").PooledRuns)
		require.Equal(t, map[string]int64{"etl": 3900, "early": 100}, n.liveByWriter())
	}
	require.Zero(t, n.mapRuns(all, "late").PooledRuns)
	require.Equal(t, map[string]int64{"late": 3900, "early": 100}, n.liveByWriter())
	n.send(http.MethodDelete, "/naming/mappings?job=late", nil)
	n.merge("etl", "renamed")
	require.Equal(t, map[string]int64{"renamed": 3900, "early": 100}, n.liveByWriter())
}

func TestRenamingAWriterBackUndoesTheMerge(t *testing.T) {
	n := newNamer(utcLake(t))
	table := n.twoWriters()
	n.sweep()
	n.merge("fix", "load")
	n.append(table, spark("fix", "run3"), file("a", 1))
	n.sweep()
	require.Equal(t, map[string]int64{"load": 5001}, n.liveByWriter())
	n.merge("load", "fix")
	require.Equal(t, map[string]int64{"fix": 5001}, n.liveByWriter())
	merges := servertest.Get[server.Page[naming.WriterMerge]](n.client, fmt.Sprint("/naming/merges?writer=", n.writerID("fix"))).Items
	require.Equal(t, []any{1, "load", "fix"}, []any{len(merges), merges[0].Writer.Name, merges[0].Into.Name})
}

func TestAChangeThatACrashCutShortIsFinishedLater(t *testing.T) {
	n := newNamer(utcLake(t))
	n.twoWriters()
	n.sweep()
	n.writeSQL("INSERT INTO naming_rules VALUES (0, '', 'fix', '', 'load')")
	n.writeSQL("INSERT INTO naming_backlog (table_id) VALUES (NULL)")
	for _, runs := range []int64{1, 0} {
		done, err := n.service.Settle(server.WithPrincipal(t.Context(), server.Principal{Admin: true}))
		require.NoError(t, err)
		require.Equal(t, runs, done.Runs)
		require.Equal(t, map[string]int64{"load": 5000}, n.liveByWriter())
	}
}
