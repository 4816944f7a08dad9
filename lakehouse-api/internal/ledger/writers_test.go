package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/tablegen"
)

func (l *lake) twoWriters() *tablegen.Table {
	table := l.create("prod.db.t")
	l.append(table, spark("load", "run1"), file("a", 3000), file("b", 1000))
	l.tick()
	l.append(table, spark("fix", "run2"), file("a", 1000))
	l.tick()
	return table
}

func TestCompactionCarriesWritersWithinEachPartition(t *testing.T) {
	for _, sweepsBetween := range []bool{true, false} {
		t.Run(fmt.Sprint("sweeps between: ", sweepsBetween), func(t *testing.T) {
			l := utcLake(t)
			table := l.twoWriters()
			if sweepsBetween {
				l.sweep()
			}
			l.overwrite(table, tablegen.Replace, spark("compactor", "run3"), file("a", 2000), file("b", 900))
			l.sweep()
			require.Equal(t, map[string]int64{"load": 1500 + 900, "fix": 500}, l.liveByWriter())
			require.Equal(t, "compactor", l.commits("prod.db.t")[0].Writer.Name)

			// Compacted again, after the first commits are long gone.
			l.tick()
			l.expireAll(table)
			l.sweep()
			l.tick()
			l.append(table, spark("fix", "run4"), file("a", 2000))
			l.tick()
			l.overwrite(table, tablegen.Replace, spark("compactor", "run5"), file("a", 1001), file("b", 900))
			l.sweep()
			require.Equal(t, map[string]int64{"load": 375 + 900, "fix": 626}, l.liveByWriter())
			files := list[ledger.File](l, "/tables/%d/files?class=live&sort=bytes", l.table("prod.db.t").ID)
			require.Equal(t, []any{"compactor", "fix", int64(626), "load", int64(375)},
				[]any{files[0].Committer.Name, files[0].Writers[0].Writer.Name, files[0].Writers[0].Bytes, files[0].Writers[1].Writer.Name, files[0].Writers[1].Bytes})
		})
	}
}

func TestCompactionWhoseParentExpiredBeforeTheSweep(t *testing.T) {
	l := utcLake(t)
	table := l.twoWriters()
	l.sweep()
	l.append(table, spark("unseen", "run9"), file("a", 4000))
	l.tick()
	l.overwrite(table, tablegen.Replace, spark("compactor", "run3"), file("a", 800), file("b", 900))
	l.tick()
	l.expireAll(table)
	l.sweep()
	require.Equal(t, map[string]int64{"load": 300 + 900, "fix": 100, "unknown": 400}, l.liveByWriter())
	require.EqualValues(t, 9000, l.commits("prod.db.t")[0].RemovedBytes)
}

func TestCompactionIntoAnotherSpecUsesTheWholeCommit(t *testing.T) {
	l := utcLake(t)
	table := l.twoWriters()
	require.NoError(t, table.SetPartitioning(l.now, tablegen.PartitionField{Column: "data"}))
	l.tick()
	l.overwrite(table, tablegen.Replace, spark("compactor", "run3"), file("x", 500), file("b", 1000))
	l.sweep()
	require.Equal(t, map[string]int64{"load": 1200, "fix": 300}, l.liveByWriter())
}

func TestWhoeverDeletedRowsDoesNotInheritTheRest(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, spark("load", "1"), file("a", 1000))
	l.tick()
	l.append(table, spark("erase", "2"), tablegen.File{Content: tablegen.PositionDeletes, Partition: []any{"a"}, Size: 1000, Records: 1})
	l.tick()
	l.overwrite(table, tablegen.Replace, spark("compactor", "3"), file("a", 700))
	l.sweep()
	require.Equal(t, map[string]int64{"load": 700}, l.liveByWriter())
}

func TestAnOverwriteTakesOverTheBytes(t *testing.T) {
	l := utcLake(t)
	l.overwrite(l.twoWriters(), tablegen.Overwrite, spark("merge", "run3"), file("a", 2000))
	l.sweep()
	require.Equal(t, map[string]int64{"merge": 2000}, l.liveByWriter())
	require.Equal(t, map[string]int64{"load": 4000, "fix": 1000}, l.held("group_by=writer&class=history"))
}

func TestFilesOfCommitsNeverSeenHaveNoKnownWriter(t *testing.T) {
	l := utcLake(t)
	table := l.twoWriters()
	l.commit(table, tablegen.Commit{Summary: spark("last", "run3"), Add: []tablegen.File{file("a", 7)}, Merge: true})
	l.tick()
	l.expireAll(table)
	l.sweep()
	require.Equal(t, map[string]int64{"unknown": 5000, "last": 7}, l.liveByWriter())
}

func TestAPublishedSnapshotStaysWithTheJobThatStagedIt(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, spark("load", "1"), file("a", 10))
	staged := l.commit(table, tablegen.Commit{At: l.tick(), Stage: true, Summary: spark("stage", "2"), Add: []tablegen.File{file("a", 200)}})
	l.append(table, spark("load", "3"), file("a", 10))
	_, err := table.CherryPick(l.tick(), staged.ID, spark("publish", "4"))
	require.NoError(t, err)
	l.sweep()
	require.Equal(t, map[string]int64{"load": 20, "stage": 200}, l.liveByWriter())
}

func TestRunsOfANamelessJobAreOneWriterThatFollowsItsTable(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.events")
	for _, run := range []string{"j1", "j1", "j2"} {
		l.append(table, map[string]string{"flink.job-id": run}, file("a", 10))
		l.tick()
		l.expireAll(table)
		l.sweep()
	}
	require.Equal(t, map[string]int64{"Flink job on db.events": 30}, l.liveByWriter())
	l.rename("prod.db.events", "prod.db.clicks")
	l.sweep()

	commits := l.commits("prod.db.clicks")
	require.Equal(t, []bool{false, true, true}, []bool{commits[0].Expired, commits[1].Expired, commits[2].Expired})
	writer := servertest.Get[ledger.Writer](l.api, fmt.Sprint("/writers/", commits[2].Writer.ID))
	require.Equal(t, []any{"Flink job on db.clicks", "flink", "engine"}, []any{writer.Name, writer.Engine, writer.Evidence})
	require.Equal(t, []int64{1, 3, 2, 30, 3}, []int64{writer.Tables, writer.Commits, writer.Runs, writer.WrittenBytes, writer.WrittenFiles})
	runs := list[ledger.Run](l, "/writers/%d/runs", writer.ID)
	require.Equal(t, []any{"j2", int64(1), "j1", int64(2)}, []any{runs[0].RunID, runs[0].Commits, runs[1].RunID, runs[1].Commits})
	tables := list[ledger.WriterTable](l, "/writers/%d/tables", writer.ID)
	require.Equal(t, []any{"clicks", writer.HeldBytes}, []any{tables[0].Table.Name, tables[0].HeldBytes})

	var held int64
	for _, writer := range list[ledger.Writer](l, "/writers") {
		held += writer.HeldBytes
	}
	require.Equal(t, l.table("prod.db.clicks").ChargedBytes, held)
}

func TestAPartitionCompactedEveryDayDoesNotBookEveryRunAgain(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	rows := func() (count int64) {
		require.NoError(t, l.db.Read(t.Context()).Table("usage_by_run").Count(&count).Error)
		return count
	}
	var before int64
	for days := int64(1); days <= 12; days++ {
		before = rows()
		for i := range 12 {
			l.later(2 * time.Hour)
			l.append(table, map[string]string{"trino_query_id": fmt.Sprint(days, "-", i), "trino_user": []string{"etl", "etl", "bi"}[i%3]}, file("a", 1000))
		}
		l.overwrite(table, tablegen.Replace, nil, file("a", days*12000))
		l.sweep()
		l.expireAll(table)
	}
	require.Less(t, rows()-before, int64(144), "fewer rows in a day than there are runs")
	require.Equal(t, map[string]int64{"etl": 96000, "bi": 48000}, l.liveByWriter())
}
