package ledger_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/common/tablegen"
)

// stay is a stretch for which one path is charged. Its end is zero while it lasts.
type stay struct {
	from, to time.Time
	bytes    int64
	orphan   bool
}

// orphanOracle applies the rules for orphans path by path, from the generator's model and the disk alone.
type orphanOracle struct {
	*randomTable
	stays     map[string][]stay
	openFrom  time.Time
	adoptions int
}

func (o *orphanOracle) current(path string) *stay {
	if stays := o.stays[path]; len(stays) > 0 && stays[len(stays)-1].to.IsZero() {
		return &stays[len(stays)-1]
	}
	return nil
}

func (o *orphanOracle) begin(path string, next stay) {
	if stays := o.stays[path]; len(stays) > 0 {
		last := stays[len(stays)-1]
		require.False(o, last.to.IsZero() || last.to.After(next.from), "the oracle itself would charge %s twice", path)
	}
	o.stays[path] = append(o.stays[path], next)
}

func (o *orphanOracle) reached() map[string]int64 {
	reached := o.gen.MetadataFiles()
	for _, snapshot := range o.gen.Snapshots() {
		for _, file := range snapshot.Files() {
			reached[file.Path] = file.Size
		}
	}
	return reached
}

func (o *orphanOracle) followTable() {
	reached := o.reached()
	for path := range o.stays {
		held := o.current(path)
		if _, isReached := reached[path]; held == nil || held.orphan != isReached {
			continue
		}
		if held.to = o.now; held.orphan {
			o.adoptions++
		} else if strings.HasSuffix(path, ".metadata.json") && o.gen.Properties()[tablegen.DeleteAfterCommit] != "true" {
			o.begin(path, stay{from: o.now, bytes: held.bytes, orphan: true})
		}
	}
	for path, size := range reached {
		if o.current(path) == nil {
			o.begin(path, stay{from: o.now, bytes: size})
		}
	}
}

// followScan returns the orphans on disk.
func (o *orphanOracle) followScan() (orphanBytes int64) {
	disk := o.onDisk(o.gen.Location())
	for path := range o.stays {
		if held := o.current(path); held != nil && held.orphan && disk[path] == nil {
			held.to = o.now
		}
	}
	for path, info := range disk {
		if o.current(path) == nil {
			bounds := []time.Time{info.ModTime(), o.openFrom}
			if stays := o.stays[path]; len(stays) > 0 {
				bounds = append(bounds, stays[len(stays)-1].to)
			}
			o.begin(path, stay{from: slices.MaxFunc(bounds, time.Time.Compare), bytes: info.Size(), orphan: true})
		}
		if o.current(path).orphan {
			orphanBytes += info.Size()
		}
	}
	return orphanBytes
}

// timeline gives the bytes under the names that /costs has for the catalog and for the class.
func (o *orphanOracle) timeline() (log []moment) {
	all := slices.Concat(slices.Collect(maps.Values(o.stays))...)
	var instants []time.Time
	for _, held := range all {
		instants = append(instants, held.from, held.to)
	}
	slices.SortFunc(instants, time.Time.Compare)
	for _, at := range slices.CompactFunc(slices.DeleteFunc(instants, time.Time.IsZero), time.Time.Equal) {
		now := moment{at: at, byClass: map[string]int64{}}
		for _, held := range all {
			if !held.from.After(at) && (held.to.IsZero() || held.to.After(at)) {
				if now.byClass["prod"] += held.bytes; held.orphan {
					now.byClass["orphan"] += held.bytes
				}
			}
		}
		log = append(log, now)
	}
	return log
}

// disturb plants, deletes or adopts a file that the table does not reach.
func (o *orphanOracle) disturb() {
	disk, reached := o.onDisk(o.gen.Location()), o.reached()
	loose := slices.DeleteFunc(slices.Sorted(maps.Keys(disk)), func(path string) bool { return reached[path] != 0 })
	switch choice := o.random.IntN(3); {
	case choice == 0 || len(loose) == 0:
		age := time.Duration(o.random.Int64N(40*3600*1000)) * time.Millisecond
		o.plant(fmt.Sprintf("%s/data/loose-%d.parquet", o.gen.Location(), o.random.Uint64()), 1+o.random.Int64N(50*gib), o.now.Add(-age))
	case choice == 1:
		require.NoError(o, os.Remove(loose[o.random.IntN(len(loose))]))
	default:
		if loose = slices.DeleteFunc(loose, func(path string) bool { return !strings.HasSuffix(path, ".parquet") }); len(loose) > 0 {
			adopted := o.newFiles(1)[0]
			adopted.Path = loose[o.random.IntN(len(loose))]
			adopted.Size = disk[adopted.Path].Size()
			// The generator may add a removed file again as it was, and one file has one count of records.
			if i := slices.IndexFunc(o.removed, func(file tablegen.File) bool { return file.Path == adopted.Path }); i >= 0 {
				adopted = o.removed[i]
			}
			o.commit(o.gen, tablegen.Commit{Add: []tablegen.File{adopted}})
		}
	}
}

func TestNoByteIsChargedTwiceWhenItTurnsIntoAnOrphan(t *testing.T) {
	eachSeed(t, 5, func(l *lake, seed uint64) {
		s, o := &scanning{lake: l}, &orphanOracle{randomTable: newRandomTable(l, propertyTable, seed, tablegen.Metastore, false), stays: map[string][]stay{}}
		if l.sweep(); seed%4 == 3 {
			l.names["prod.db.twin"] = o.gen
			l.sweep()
		}
		settle := func() {
			l.materialize(o.gen)
			o.followTable()
		}
		settle()
		march := time.Date(2026, 3, 1, 5, 0, 0, 0, time.UTC)
		for step, swept := 1, 0; step <= propertySteps; step++ {
			o.step()
			settle()
			// An expiry and a statistics file carry no time, and a version that is deleted unseen no size: sweeps must see those.
			mustSweep := step-swept > 1 || slices.ContainsFunc(slices.Collect(maps.Keys(o.reached())), func(path string) bool {
				return strings.HasSuffix(path, ".stats") && o.current(path).from.Equal(l.now)
			})
			if mustSweep || o.random.IntN(3) == 0 {
				l.sweep()
				swept = step
			}
			if o.random.IntN(5) == 0 {
				l.sweep()
				l.later(time.Hour)
				l.expireKeepingFiles(o.gen, func(string) bool { return o.random.IntN(2) == 0 }, o.gen.OlderThan(l.now)...)
				settle()
				l.sweep()
			}
			if o.random.IntN(2) == 0 {
				l.later(time.Hour)
				o.disturb()
				settle()
			}
			if seed%2 == 0 && o.openFrom.IsZero() && l.now.After(march) {
				l.closeMonth("2026-02-01")
				o.openFrom = march
			}
			if o.random.IntN(4) == 0 || step == propertySteps {
				l.later(time.Duration(o.random.IntN(3)) * time.Hour)
				s.scanAll()
				want, scan := o.followScan(), s.lastScan(propertyTable)
				require.Equal(l, []int64{want, want, 0, 0}, []int64{scan.Bytes.Orphan, l.orphanBytes(), scan.Missing.Files, scan.Mismatched.Files}, "step %d", step)
			}
		}
		l.later(30 * time.Hour)
		o.log = o.timeline()
		every := func(string, billing.CostPoint) bool { return true }
		only := func(name string) func(moment) map[string]int64 {
			return func(m moment) map[string]int64 { return map[string]int64{name: m.byClass[name]} }
		}
		o.requireTimeline(l.costs("%s&group_by=catalog", propertyDays), only("prod"), every)
		o.requireTimeline(l.costs("%s&group_by=class&class=orphan", propertyDays), only("orphan"), every)
		if seed%4 != 3 {
			requireGroupingsAddUp(l, l.table(propertyTable).ID)
		}
		(&oracle{l: l}).requireLedgerAgrees(propertyTable)
		l.Logf("%d paths, %d orphans adopted", len(o.stays), o.adoptions)
	})
}
