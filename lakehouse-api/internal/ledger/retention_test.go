package ledger_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/tablegen"
)

const oneDay = 24 * time.Hour

func (l *lake) retention(name, query string) ledger.Retention {
	l.Helper()
	return servertest.Get[ledger.Retention](l.api, fmt.Sprintf("/tables/%d/retention?%s", l.table(name).ID, query))
}

// nightly overwrites a table with 100 GiB on each of some days.
func (l *lake) nightly(table *tablegen.Table, days int) (snapshots []*tablegen.Snapshot) {
	for range days {
		snapshots = append(snapshots, l.overwrite(table, tablegen.Overwrite, nil, file("a", 100*gib)))
		l.later(oneDay)
	}
	return snapshots
}

func freedGiB(retention ledger.Retention) (freed []int64) {
	for _, scenario := range retention.Scenarios {
		freed = append(freed, (scenario.Bytes-scenario.MetadataBytes)/gib)
	}
	return freed
}

func TestWhatIfOfANightlyOverwriteWithATag(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.orders")
	snapshots := l.nightly(table, 10)
	require.NoError(t, table.SetTag(l.now, "audit", snapshots[1].ID))
	require.NoError(t, table.SetTag(l.now, "latest", snapshots[9].ID))
	l.sweep()
	l.store.Reset()

	// The snapshots are 10 to 1 days old. The table's own settings keep 5 days.
	retention := l.retention("prod.db.orders", "")
	require.Equal(t, []int64{400, 800, 600, 200, 0}, freedGiB(retention))
	require.Equal(t, l.now.Add(-7*oneDay), retention.Scenarios[3].OlderThan)
	require.Equal(t, snapshots[3].At.UnixMilli(), retention.Scenarios[3].OldestKeptAt.UnixMilli())
	require.Regexp(t, `^4\.6000`, retention.Scenarios[3].RunRate)
	require.Equal(t, []int64{400, 500}, freedGiB(l.retention("prod.db.orders", "days=0&retain_last=4")))

	refs := list[ledger.RefHolding](l, "/tables/%d/refs?days=3", retention.Table.ID)
	var held []string
	for _, ref := range refs {
		held = append(held, fmt.Sprint(ref.Name, " ", ref.Snapshots, ref.AloneBytes/gib, ref.WithMainBytes/gib, ref.WithOthersBytes/gib))
	}
	require.Equal(t, []string{"main 3 200 0 100", "audit 1 100 0 0", "latest 1 0 100 0"}, held)
	require.Empty(t, append(l.store.Opens(), l.store.Stats()...), "it needs only the database")

	for _, query := range []string{"days=-1", "days=36501", "days=week", "retain_last=0"} {
		require.Equal(t, http.StatusUnprocessableEntity, l.api.Do(http.MethodGet, "/retention?"+query, nil).Status, query)
	}
}

func TestWhatIfOfANamespaceAddsUpOverItsPages(t *testing.T) {
	l := utcLake(t)
	for name, properties := range map[string]map[string]string{
		"prod.db.plain": nil, "prod.db.inner.keeps": {"history.expire.min-snapshots-to-keep": "2"}, "prod.elsewhere.t": nil,
		"prod.db.no_gc": {"gc.enabled": "false"}, "prod.db.typo": {"history.expire.max-ref-age-ms": "7d"},
	} {
		l.nightly(l.create(name, func(o *tablegen.Options) { o.Properties = properties }), 3)
	}
	l.nightly(l.create("prod.db.single"), 1)
	l.sweep()

	var freed, examined int64
	blocked := map[string]string{}
	for cursor := new(""); cursor != nil; {
		page := servertest.Get[ledger.RetentionPage](l.api, "/retention?catalog=prod&namespace=db&days=0&limit=2&cursor="+*cursor)
		require.EqualValues(t, 5, page.Total)
		freed, examined, cursor = freed+page.Savings[1].Bytes, examined+page.Examined, page.NextCursor
		for _, item := range page.Items {
			blocked[item.Table.Name] = item.Blocked
		}
	}
	require.Equal(t, []int64{300, 5}, []int64{freed / gib, examined})
	require.Equal(t, map[string]string{"plain": "", "keeps": "", "no_gc": "gc_disabled", "typo": "bad_property"}, blocked)
}

func TestWhatIfFreesNothingThatAnotherTableReaches(t *testing.T) {
	l := utcLake(t)
	source := l.create("prod.db.source")
	snapshots := l.nightly(source, 3)
	borrowed := snapshots[0].Added[0]
	borrowed.Spec = nil
	l.append(l.create("prod.db.clone"), nil, borrowed)
	l.sweep()
	retention := l.retention("prod.db.source", "days=1")
	require.Equal(t, []int64{0, 100}, freedGiB(retention))
	require.EqualValues(t, 100*gib, retention.Scenarios[1].SharedBytes)

	l.drop("prod.db.clone")
	l.sweep()
	require.Equal(t, []int64{0, 200}, freedGiB(l.retention("prod.db.source", "days=1")))
}

func TestWhatIfLeavesWhatAnUnreadableSnapshotMightReach(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.orders")
	snapshots := l.nightly(table, 4)
	require.NoError(t, table.SetTag(l.now, "audit", snapshots[1].ID))
	require.NoError(t, os.Remove(snapshots[1].ManifestList.Path))
	l.sweep()
	retention := l.retention("prod.db.orders", "days=1")
	require.True(t, retention.Incomplete)
	require.Equal(t, []int64{0, 100}, freedGiB(retention), "only the file that was added after the tag")
}
