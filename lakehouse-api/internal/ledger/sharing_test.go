package ledger_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/tablegen"
)

func TestATableRegisteredTwiceIsChargedOnceAndShowsItsDrift(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 720*gib))
	l.sweep()
	l.names["other.db.twin"] = table
	l.later(day)
	l.sweepCatalog("other")
	twin := l.table("other.db.twin")
	require.Equal(t, []int64{720 * gib, 0, l.table("prod.db.t").ChargedBytes}, []int64{twin.Bytes.Live, twin.ChargedBytes, twin.SharedBytes})
	require.False(t, twin.Registrations[0].Drifted)

	// The twin moves on alone, and then the first is dropped.
	l.point("prod.db.t", table.Version().Path)
	l.append(table, nil, file("a", 1440*gib))
	l.sweepCatalog("other")
	require.True(t, l.table("prod.db.t").Registrations[0].Drifted)
	l.later(day)
	l.drop("prod.db.t")
	l.sweep()
	l.later(day)
	require.Equal(t, []string{"0.552", "0.552", "0"}, l.liveCosts("catalog=prod"))
	require.Equal(t, []string{"0", "1.104", "1.656"}, l.liveCosts("catalog=other"))
	requireSameTotals(l)
}

func requireSameTotals(l *lake) {
	require.Equal(l, l.costs("group_by=table").Total, l.costs("group_by=writer").Total)
}

func TestASharedFileIsChargedToTheTableThatHoldsItWhicheverIsCollectedFirst(t *testing.T) {
	for _, order := range [][]string{{"prod", "other"}, {"other", "prod"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			l := utcLake(t)
			source := l.create("prod.db.source")
			shared := l.append(source, nil, file("a", 720*gib)).Added[0]
			l.later(day)
			shared.Spec, shared.Path = nil, "file://"+shared.Path
			l.append(l.create("other.db.clone"), nil, shared, file("a", 1440*gib))
			l.sweepCatalog(order[0])
			l.sweepCatalog(order[1])
			l.later(day)
			l.overwrite(source, tablegen.Delete, nil)
			l.expireAll(source)
			l.sweep()
			l.later(day)
			require.Equal(t, []string{"0.552", "0.552", "0"}, l.liveCosts("catalog=prod"))
			require.Equal(t, []string{"0", "1.104", "1.656"}, l.liveCosts("catalog=other"))
			requireSameTotals(l)
		})
	}
}

func TestAFileInNeitherLocationIsChargedToTheOlderTable(t *testing.T) {
	l := utcLake(t)
	outside := file("a", 500)
	outside.Path = "s3://bucket/imports/part=a/0.parquet"
	l.append(l.create("prod.db.older"), nil, outside)
	l.sweep()
	outside.Path = "s3a://bucket/imports/part=a/0.parquet"
	l.append(l.create("prod.db.newer"), nil, outside)
	l.tick()
	l.sweep()
	require.Equal(t, map[string]int64{"prod.db.older": 500}, l.held("group_by=table&class=live"))
}

func TestAMigrationWithBothCatalogsListingTheTableKeepsCommitsWritersAndCost(t *testing.T) {
	l := utcLake(t)
	table := l.withExpiredCommit("prod.db.t")
	l.point("prod.db.t", table.Version().Path)
	l.names["other.db.t"] = table
	for range 2 {
		l.later(day)
		l.append(table, spark("new", "2"), file("a", 720*gib))
		l.expireAll(table)
		l.sweepCatalog("other")
	}
	l.drop("prod.db.t")
	l.sweep()
	l.later(day)

	require.Equal(t, map[string]int64{"old": 720 * gib, "new": 1440 * gib}, l.liveByWriter())
	require.Equal(t, []string{"0.552", "1.104", "1.656"}, l.liveCosts(""))
	require.Equal(t, "old", l.commits("other.db.t")[3].Writer.Name)
	require.Equal(t, "dropped", l.table("other.db.t").Registrations[0].State)
	require.EqualValues(t, 1, list[ledger.Writer](l, "/writers?q=old")[0].Commits, "a commit counts once for its writer")
	(&oracle{l: l}).requireLedgerAgrees("other.db.t")
}

func TestARegistrationThatWasDroppedBesideItsTwinIsNotChargedForTheGap(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 720*gib))
	l.sweep()
	l.point("other.db.debug", table.Version().Path)
	l.sweepCatalog("other")
	l.drop("other.db.debug")
	l.sweepCatalog("other")
	l.later(day)
	l.overwrite(table, tablegen.Overwrite, nil, file("a", 1))
	l.expireAll(table)
	l.sweep()
	l.later(6 * day)
	l.append(table, nil, file("a", 1))
	l.sweep()
	before := l.costs("from=2026-04-01").Total
	l.point("other.db.debug", table.Version().Path)
	l.sweepCatalog("other")
	require.Equal(t, before, l.costs("from=2026-04-01").Total)
}

func TestTheLastGoodVersionCanBeRegisteredBesideADamagedOne(t *testing.T) {
	l := utcLake(t)
	table := l.withExpiredCommit("prod.db.t")
	l.point("prod.db.recovered", table.Version().Path)
	l.tick()
	l.append(table, nil, file("a", 1))
	l.spoil(table.Version().Path, half)
	progress, err := l.trySweep("prod", collector.Options{})
	require.NoError(t, err)
	require.Equal(t, []int{1, 1}, []int{progress.Changed, progress.Failed})
	require.Equal(t, "old", l.commits("prod.db.recovered")[1].Writer.Name)
}

func TestTablesThatShareNoFolderAreNeverCompared(t *testing.T) {
	l := utcLake(t)
	for i := range 3 {
		table := l.create(fmt.Sprint("prod.db.t", i), func(o *tablegen.Options) { o.Location = filepath.Join(l.folder, "env=prod", fmt.Sprint("t", i)) })
		l.append(table, nil, file("a", 1), file("b", 1))
	}
	l.sweep()
	var compared, folders int64
	require.NoError(t, l.db.Read(t.Context()).Table("table_shares").Count(&compared).Error)
	require.NoError(t, l.db.Read(t.Context()).Table("table_folders").Count(&folders).Error)
	require.Equal(t, []int64{0, 3 * 2}, []int64{compared, folders})
}
