package ledger_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/inventory"
	"lakehouse/common/tablegen"
)

func manyFiles(count int, size int64) []tablegen.File {
	files := make([]tablegen.File, count)
	for i := range files {
		files[i] = file(fmt.Sprint("p", i%7), size)
	}
	return files
}

func TestASweepOpensOnlyWhatIsNew(t *testing.T) {
	l := utcLake(t)
	busy, idle := l.create("prod.db.busy"), l.create("prod.db.idle")
	l.append(idle, nil, file("a", 1))
	for range 3 {
		l.append(busy, nil, manyFiles(inventory.BlockSize/2+1, 10)...)
		l.tick()
	}
	l.sweep()
	require.Len(t, l.store.Opens(), 2+4+4, "each metadata file, manifest list and manifest once")

	require.Equal(t, collector.Progress{Total: 2, Done: 2}, l.sweep())
	require.Empty(t, l.store.Opens())
	require.Empty(t, l.store.Stats())

	added := l.append(busy, nil, file("a", 5))
	require.Equal(t, collector.Progress{Total: 2, Done: 2, Changed: 1}, l.sweep())
	require.Equal(t, []string{busy.Version().Path, added.ManifestList.Path, added.Manifests[0].Path}, l.store.Opens())
	require.Empty(t, l.store.Stats())
	require.EqualValues(t, 30*(inventory.BlockSize/2+1)+5, l.table("prod.db.busy").Bytes.Live)

	l.tick()
	l.overwrite(busy, tablegen.Overwrite, nil, file("a", 9))
	l.sweep()
	l.tick()
	l.expireAll(busy)
	l.sweep()
	require.Equal(t, []string{busy.Version().Path}, l.store.Opens(), "an expiry is followed from the database alone")
	(&oracle{l: l}).requireLedgerAgrees("prod.db.busy")
}

// dump returns everything that the ledger tells about a table.
func (l *lake) dump(id int64) []any {
	detail := l.tableByID(id)
	detail.CollectedAt = nil
	return []any{
		detail, l.costs("group_by=class&table=%d", id), l.costs("group_by=writer&table=%d", id), l.costs("group_by=partition&table=%d", id),
		list[ledger.Commit](l, "/tables/%d/commits", id), list[ledger.Change](l, "/tables/%d/changes", id),
		list[ledger.File](l, "/tables/%d/files?limit=1000", id), list[ledger.Schema](l, "/tables/%d/schemas", id),
	}
}

func (l *lake) sighting(name string) ledger.Sighting {
	source := inventory.Source{Store: l.store}
	version, err := source.Load(l.Context(), l.names[name].Version().Path)
	require.NoError(l, err)
	sighting := ledger.Sighting{TableID: l.table(name).ID, Version: version, Source: source}
	var namespace string
	sighting.Catalog, namespace, sighting.Name.Table = splitName(name)
	sighting.Name.Namespace = []string{namespace}
	return sighting
}

func TestRepeatingAnUpdateChangesNothing(t *testing.T) {
	l := utcLake(t)
	r := newRandomTable(l, "prod.db.t", 1, tablegen.Hadoop, true)
	for range 3 {
		for range 8 {
			r.step()
		}
		l.sweep()
	}
	sighting := l.sighting("prod.db.t")
	before := l.dump(sighting.TableID)
	_, err := l.ledger.Record(t.Context(), sighting)
	require.NoError(t, err)
	require.Equal(t, before, l.dump(sighting.TableID))
}

func TestOfTwoUpdatesAtOnceOnlyOneCounts(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 1))
	l.sweep()
	l.tick()
	l.append(table, nil, file("a", 20))
	overtaken := l.sighting("prod.db.t")
	overtaken.Source.Store = beforeOpen{l.store, table.Current().ManifestList.Path, func(context.Context) { l.sweep() }}
	_, err := l.ledger.Record(t.Context(), overtaken)
	require.ErrorContains(t, err, "another sweep")
	require.Equal(t, map[string]int64{"live": 21}, l.held("group_by=class&class=live"))
	require.Len(t, l.commits("prod.db.t"), 2)
}

func TestAnUpdateThatStopsAfterStagingShowsNothingAndCanBeRepeated(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 1))
	l.sweep()
	id := l.table("prod.db.t").ID
	blocks := func() (count int64) {
		require.NoError(t, l.db.Read(t.Context()).Table("table_blocks").Count(&count).Error)
		return count
	}
	// Random folder names do not compress, so these files fill a staging batch.
	files := manyFiles(2*inventory.BlockSize, 10)
	for i := range files {
		files[i].Path = fmt.Sprintf("%s/data/%x", table.Location(), randomBytes(uint64(i), 600))
	}
	l.append(table, nil, files...)
	last := l.append(table, nil, file("a", 5))
	before, blocksBefore := l.dump(id), blocks()

	interrupted := l.sighting("prod.db.t")
	interrupted.Source.Store = failingStat{l.store}
	_, err := l.ledger.Record(t.Context(), interrupted)
	require.ErrorIs(t, err, errOutage)
	require.Greater(t, blocks(), blocksBefore)
	require.Equal(t, before, l.dump(id))

	l.sweep()
	require.EqualValues(t, 6+20*inventory.BlockSize, l.table("prod.db.t").Bytes.Live)
	newest := list[ledger.File](l, "/tables/%d/files?class=live&limit=2", id)
	require.Equal(t, []string{last.Added[0].Path, files[len(files)-1].Path}, []string{newest[0].Path, newest[1].Path})
}
