package ledger_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/sharedtables"
	"lakehouse/common/tablegen"
)

func (l *lake) tableNames(query string) (names []string) {
	for _, table := range list[ledger.Table](l, "/tables?%s", query) {
		names = append(names, table.Name)
	}
	return names
}

func TestTablesAreFilteredSortedAndPagedOnTheServer(t *testing.T) {
	l := utcLake(t)
	for i, name := range []string{"prod.db.a_b", "prod.db.axb", "prod.db.nested.Größe", "prod.db2.100%"} {
		l.append(l.create(name), nil, file("a", int64(i+1)*gib))
	}
	l.sweep()
	for query, want := range map[string][]string{
		"":                               {"a_b", "axb", "Größe", "100%"},
		"sort=bytes":                     {"100%", "Größe", "axb", "a_b"},
		"sort=bytes&order=asc&limit=2":   {"a_b", "axb"},
		"namespace=db":                   {"a_b", "axb", "Größe"},
		"namespace=db&namespace=nested":  {"Größe"},
		"catalog=other":                  nil,
		"q=a_b":                          {"a_b"},
		"q=%25":                          {"100%"},
		"q=" + url.QueryEscape("GRÖ"):    {"Größe"},
		"q=" + url.QueryEscape("' OR 1"): nil,
	} {
		require.Equal(t, want, l.tableNames(query), query)
	}
	first := servertest.Get[server.Page[ledger.Table]](l.api, "/tables?limit=3")
	require.EqualValues(t, 4, first.Total)
	require.Equal(t, []string{"100%"}, l.tableNames("limit=3&cursor="+*first.NextCursor))
	require.Equal(t, first.Items[0].ChargedBytes, first.Items[0].Sparkline[29])
	require.Len(t, list[ledger.Namespace](l, "/namespaces"), 3)
}

func TestSearchFindsTablesColumnsAndWriters(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.orders")
	l.append(table, spark("Order-Loader", "1"), file("a", 1))
	l.sweep()
	require.NoError(t, table.RenameColumn(l.tick(), "data", "order_note"))
	l.sweep()
	var found []string
	for _, match := range list[ledger.Match](l, "/search?q=ORDER") {
		found = append(found, match.Kind+" "+match.Name)
	}
	require.Equal(t, []string{"table db.orders", "writer Order-Loader", "column order_note"}, found)
	require.Empty(t, list[ledger.Match](l, "/search?q=data"))
}

func TestSchemasSpecsRefsAndPropertiesKeepTheirHistory(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	first := l.append(table, nil, file("a", 1))
	l.sweep()
	id := l.table("prod.db.t").ID
	var second *tablegen.Snapshot
	for _, change := range []func(at time.Time) error{
		func(at time.Time) error { return table.AddColumn(at, "note", iceberg.PrimitiveTypes.String) },
		func(time.Time) error { second = l.append(table, nil, file("a", 1)); return nil },
		func(at time.Time) error {
			return table.SetPartitioning(at, tablegen.PartitionField{Column: "id", Transform: "bucket[4]"})
		},
		func(at time.Time) error { return table.SetTag(at, "audit", first.ID) },
		func(at time.Time) error {
			return table.SetProperties(at, map[string]string{"primary-key": "id", "s3.secret-access-key": "hunter2"})
		},
		func(at time.Time) error { return table.Rollback(at, first.ID) },
		func(at time.Time) error { return table.Expire(at, second.ID) },
		func(at time.Time) error { return table.RemoveRef(at, "audit") },
	} {
		require.NoError(t, change(l.later(time.Hour)))
		l.sweep()
	}
	text := func(value *string) string {
		if value == nil {
			return "-"
		}
		return *value
	}
	var history []string
	for _, c := range list[ledger.Change](l, "/tables/%d/changes", id) {
		require.False(t, c.Estimated)
		history = append(history, fmt.Sprint(c.At.Hour(), " ", c.Kind, " ", c.Key, " ", text(c.Before), " ", text(c.After)))
	}
	require.Equal(t, []string{
		fmt.Sprint("8 tag audit ", first.ID, " -"), "7 expiry  1 -", fmt.Sprint("6 rollback  ", second.ID, " ", first.ID),
		"5 property s3.secret-access-key - ********", "5 property primary-key - id",
		fmt.Sprint("4 tag audit - ", first.ID), "3 spec  0 1", "1 schema  0 1",
	}, history)

	schemas := list[ledger.Schema](l, "/tables/%d/schemas", id)
	require.Equal(t, []any{true, ledger.Column{ID: 4, Name: "note", Type: "string"}, false}, []any{schemas[0].Current, schemas[0].Columns[3], schemas[1].Current})
	specs := list[ledger.Spec](l, "/tables/%d/specs", id)
	require.Equal(t, [][]string{{"bucket(4, id)"}, {"part"}}, [][]string{specs[0].Fields, specs[1].Fields})
	require.Equal(t, "********", l.tableByID(id).Properties["s3.secret-access-key"])
}

func TestCommitsFilesAndPartitionsAreFiltered(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	first := l.append(table, spark("load", "1"), file("a", 30), file("b", 500))
	l.later(day)
	second := l.commit(table, tablegen.Commit{Add: []tablegen.File{file("a", 7)}, Remove: []string{first.Added[0].Path}})
	l.sweep()
	id := l.table("prod.db.t").ID
	partitions := list[ledger.Partition](l, "/tables/%d/partitions", id)
	require.Equal(t, []any{"part=b", "part=a", int64(7), int64(30)}, []any{partitions[0].Name, partitions[1].Name, partitions[1].LiveBytes, partitions[1].HistoryBytes})

	for query, want := range map[string][]int64{
		"class=live":            {7, 500},
		"class=live&sort=bytes": {500, 7},
		"class=history":         {30},
		"q=part%3Db":            {500},
		fmt.Sprint("order=asc&partition=", partitions[1].ID): {30, 7},
		fmt.Sprint("class=live&snapshot_id=", second.ID):     {7},
	} {
		var sizes []int64
		for _, file := range list[ledger.File](l, "/tables/%d/files?%s", id, query) {
			sizes = append(sizes, file.Bytes)
		}
		require.Equal(t, want, sizes, query)
	}
	var added []time.Time
	for _, file := range list[ledger.File](l, "/tables/%d/files?order=asc", id) {
		if file.AddedAt != nil {
			added = append(added, *file.AddedAt)
		}
	}
	require.Greater(t, len(added), 3)
	require.True(t, slices.IsSortedFunc(added, time.Time.Compare), "metadata and data files together")
	for query, want := range map[string]*tablegen.Snapshot{
		"from=2026-04-02": second, "to=2026-04-02": first, "operation=overwrite": second, "writer=1": second, fmt.Sprint("snapshot_id=", first.ID): first,
	} {
		commits := list[ledger.Commit](l, "/tables/%d/commits?%s", id, query)
		require.Len(t, commits, 1, query)
		require.Equal(t, []any{fmt.Sprint(want.ID), want == second}, []any{commits[0].SnapshotID, commits[0].Current})
	}
	require.Equal(t, []ledger.Activity{
		{Date: "2026-04-01", Operation: "append", Commits: 1, AddedBytes: 530},
		{Date: "2026-04-02", Operation: "overwrite", Commits: 1, AddedBytes: 7, RemovedBytes: 30},
	}, list[ledger.Activity](l, "/tables/%d/activity", id))
}

func TestWhatDoesNotExistIsNotFound(t *testing.T) {
	l := utcLake(t)
	for _, path := range []string{
		"/tables/9", "/tables/9/commits", "/tables/9/activity", "/tables/9/partitions", "/tables/9/files", "/tables/9/schemas",
		"/tables/9/specs", "/tables/9/changes", "/writers/0", "/writers/9", "/writers/9/tables", "/writers/9/runs",
	} {
		l.api.Do(http.MethodGet, path, nil).Problem(server.CodeNotFound)
	}
}

func TestPublicTablesAreCollectedWithTheirExpectedValues(t *testing.T) {
	for _, public := range sharedtables.All(t) {
		t.Run(public.Name, func(t *testing.T) {
			l := newLake(t, "2026-12-01T00:00:00Z", "")
			l.pathMap = public.PathMap()
			l.point("prod.db.t", public.Metadata)
			l.sweep()
			got := l.table("prod.db.t")
			require.Equal(t, public.Expected, sharedtables.FiguresOf(got.Summary))
			require.Equal(t, got.Bytes.Live+got.Bytes.Pinned+got.Bytes.History+got.Bytes.Metadata, got.ChargedBytes)
			require.Len(t, l.commits("prod.db.t"), int(public.Expected.Snapshots))
			require.NotEmpty(t, list[ledger.Schema](l, "/tables/%d/schemas", got.ID)[0].Columns)
		})
	}
}
