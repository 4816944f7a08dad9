package ledger_test

import (
	"crypto/rand"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/tablegen"
)

func TestNamesSortByTheirBytesAndMatchInAnyCase(t *testing.T) {
	l := utcLake(t)
	for _, name := range []string{"db.ab", "db.Éa", "db.a_z", "db.a-z", "db.Z", "db.a%", "db.sub.x", "db2.y"} {
		l.create("prod." + name)
	}
	l.sweep()
	require.Equal(t, []string{"a%", "a-z", "a_z", "ab", "x", "Z", "Éa"}, l.tableNames("namespace=db"))
	require.Equal(t, []string{"Éa"}, l.tableNames("q=éA"))
	require.Equal(t, []string{"a_z"}, l.tableNames("q=A_"))
	require.Equal(t, []string{"a%"}, l.tableNames("q=%25"))
}

func TestAnyBytesInNamesPropertiesAndQueriesAreKept(t *testing.T) {
	l := utcLake(t)
	const odd = "a\x00b"
	table := l.create("prod.db.t\xff\x01", func(o *tablegen.Options) { o.Properties = map[string]string{odd: odd} })
	l.append(table, spark(odd, odd+"run"), file(odd, 7))
	l.sweep()
	require.Equal(t, collector.Progress{Total: 1, Done: 1}, l.sweep(), "the name is found again")

	id := list[ledger.Table](l, "/tables")[0].ID
	require.Equal(t, odd, l.tableByID(id).Properties[odd])
	require.Equal(t, odd, list[ledger.Change](l, "/tables/%d/changes?kind=property", id)[0].Key)
	require.Equal(t, odd+"run", list[ledger.Commit](l, "/tables/%d/commits", id)[0].RunID)
	require.Equal(t, "part="+odd, list[ledger.Partition](l, "/tables/%d/partitions?q=%%00b", id)[0].Name)
	require.Equal(t, map[string]int64{odd: 7}, l.liveByWriter())
	for _, text := range []string{"\x00", "\xfe\xfe"} {
		for _, parameter := range []string{"catalog", "namespace"} {
			require.Empty(t, l.tableNames(parameter+"="+url.QueryEscape(text)))
		}
	}
	require.Len(t, list[ledger.Change](l, "/tables/%d/changes?%s", id, strings.Repeat("kind=property&", 70_000)), 1)
}

func TestTextsTooLongForAnIndexAreKept(t *testing.T) {
	var long string // Random, as PostgreSQL compresses what it indexes.
	for len(long) < 12_000 {
		long += rand.Text()
	}
	l := utcLake(t)
	table := l.create("prod." + long + "." + long)
	for _, end := range []string{"a", "b", "a"} {
		outside := file(long+end, 1)
		outside.Path = "s3://bucket/" + long + end + "/" + rand.Text()
		l.tick()
		l.append(table, spark(long+end, long), outside)
		l.sweep()
	}
	require.Equal(t, map[string]int64{long + "a": 2, long + "b": 1}, l.liveByWriter())
	require.EqualValues(t, 2, l.table("prod."+long+"."+long).Partitions)
}
