package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/scans"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/fault"
	"lakehouse/common/inventory"
	"lakehouse/common/storage"
	"lakehouse/common/tablegen"
)

const scanned = "prod.db.t"

func scanLake(t *testing.T, options ...func(*tablegen.Options)) (*scanning, *tablegen.Table) {
	s := &scanning{lake: utcLake(t)}
	table := s.create(scanned, options...)
	s.materialize(table)
	s.sweep()
	return s, table
}

func withProperties(properties map[string]string) func(*tablegen.Options) {
	return func(o *tablegen.Options) { o.Properties = properties }
}

func fileAt(path string, size int64) tablegen.File {
	return tablegen.File{Path: path, Partition: []any{"a"}, Size: size, Records: 10}
}

func isData(path string) bool { return strings.HasSuffix(path, ".parquet") }

func paths(finding inventory.Finding) (paths []string) {
	for _, example := range finding.Examples {
		paths = append(paths, example.Path)
	}
	return paths
}

func TestAScanReportsEachDiscrepancyApart(t *testing.T) {
	s, table := scanLake(t)
	root := table.Location()
	added := s.load(table, nil, file("a", 1000), file("a", 2000), file("a", 4000), fileAt("s3://elsewhere/imported.parquet", 8000))
	require.NoError(t, os.Remove(added[0].Path))
	s.plant(added[1].Path, 1500, s.now)
	orphan := s.plant(root+"/data/_temporary/0/part-0.parquet", 300, s.now)
	s.plant(root+"/data/_temporary/0/.part-0.parquet.crc", 12, s.now)
	s.plant(root+"/data_$folder$", 0, s.now)
	overview := func() billing.Overview { return servertest.Get[billing.Overview](s.api, "/overview") }
	require.Nil(t, s.table(scanned).Bytes.Orphan)
	require.Nil(t, overview().Bytes.Orphan)
	require.Len(t, list[ledger.Table](s.lake, "/tables?scan=unscanned"), 1)

	s.tick()
	scan, detail := s.scan(scanned), s.table(scanned)
	require.Equal(t, inventory.ListedBytes{Live: 5500, Metadata: detail.Bytes.Metadata, Orphan: 300}, scan.Bytes)
	require.Equal(t, []string{added[0].Path}, paths(scan.Missing))
	require.Equal(t, []inventory.Example{{Path: added[1].Path, Class: "live", Bytes: 500, RecordedBytes: new(int64(2000)), StoredBytes: new(int64(1500))}}, scan.Mismatched.Examples)
	require.Equal(t, []string{"s3://elsewhere/imported.parquet"}, paths(scan.Outside))
	require.Equal(t, []string{orphan}, paths(scan.Orphans))
	require.Equal(t, []int64{8000, 2, 12, 1800}, []int64{scan.Outside.LiveBytes, scan.Checksums.Files, scan.Checksums.Bytes, scan.DiscrepantBytes})
	require.Equal(t, []int64{15000, 300, 300, 1}, []int64{detail.Bytes.Live, *detail.Bytes.Orphan, *overview().Bytes.Orphan, overview().FlaggedTables})
	require.Len(t, list[ledger.Table](s.lake, "/tables?scan=flagged&sort=discrepant"), 1)
	require.Empty(t, list[ledger.Table](s.lake, "/tables?scan=unscanned"))
	files := list[ledger.File](s.lake, "/tables/%d/files?class=orphan", detail.ID)
	require.Equal(t, []any{1, orphan, "unknown", "unknown"}, []any{len(files), files[0].Path, files[0].Kind, files[0].Writers[0].Writer.Name})

	for range 3 {
		require.Zero(t, s.scan(scanned).NewOrphanBytes)
	}
	history := list[ledger.Scan](s.lake, "/tables/%d/scans", detail.ID)
	require.Equal(t, []int{4, 1, 0}, []int{len(history), len(history[2].Missing.Examples), len(history[3].Missing.Examples)})
	require.EqualValues(t, 1000, history[3].Missing.Bytes)
}

func TestATableIsFlaggedOnlyOverFivePercent(t *testing.T) {
	s, table := scanLake(t)
	s.load(table, nil, file("a", 100000))
	listed := s.scan(scanned).ListedBytes
	// One part in nineteen of the rest is one in twenty of the whole.
	s.plant(table.Location()+"/x", listed/19, s.now)
	require.False(t, s.scan(scanned).Flagged)
	s.plant(table.Location()+"/y", 1, s.now)
	require.True(t, s.scan(scanned).Flagged)
}

func TestAReleasedFileThatStaysKeepsItsWriterUntilAScanSeesItGone(t *testing.T) {
	s, table := scanLake(t)
	old := s.load(table, spark("loader", "1"), file("a", 3*gib))[0]
	s.overwrite(table, tablegen.Overwrite, spark("rebuild", "2"), file("b", 1))
	s.sweep()
	s.at("2026-04-11T00:00:00Z")
	s.expireKeepingFiles(table, isData, table.OlderThan(s.now)...)
	s.sweep()
	s.at("2026-04-15T00:00:00Z")
	s.scan(scanned)
	require.Equal(t, map[string]int64{"loader": 3 * gib}, s.held("group_by=writer&class=orphan"))
	require.Equal(t, map[string]int64{"part=a": 3 * gib}, s.held(fmt.Sprint("group_by=partition&class=orphan&table=", s.table(scanned).ID)))

	require.NoError(t, os.Remove(old.Path))
	s.at("2026-04-21T00:00:00Z")
	require.EqualValues(t, 3*gib, s.scan(scanned).EndedOrphanBytes)
	s.at("2026-05-02T00:00:00Z")
	require.Equal(t, "0.023", s.orphanCost(), "3 GiB from the release on the 11th to the scan on the 21st")
}

func TestAnOrphanIsNeverChargedIntoAClosedMonthNorTwiceOnceAdopted(t *testing.T) {
	s := &scanning{lake: newLake(t, "2026-03-01T00:00:00Z", "")}
	table := s.create(scanned)
	s.sweep()
	path := s.plant(table.Location()+"/data/late.parquet", 3*gib, s.at("2026-03-10T00:00:00Z"))
	s.at("2026-04-11T00:00:00Z")
	s.closeMonth("2026-03-01")
	s.scan(scanned)
	require.Equal(t, []string{"0", "0.023"}, []string{s.costs("from=2026-03-01&to=2026-04-01&class=orphan").Total, s.orphanCost()})

	// The writer's clock puts the commit before the orphan's charge began.
	s.commit(table, tablegen.Commit{At: time.Date(2026, 3, 20, 0, 0, 0, 0, time.UTC), Summary: spark("importer", "1"), Add: []tablegen.File{fileAt(path, 3*gib)}})
	s.sweep()
	require.Equal(t, "0", s.costs("from=2026-03-01&to=2026-05-01&class=orphan").Total)
	require.Equal(t, map[string]int64{"importer": 3 * gib}, s.liveByWriter())
	require.Equal(t, []int64{0, 10}, []int64{*s.table(scanned).Bytes.Orphan, s.table(scanned).Records})
}

func TestFilesWrittenOrReleasedDuringAScanAreNoDiscrepancy(t *testing.T) {
	for _, when := range []string{"before", "after"} {
		t.Run("the changes come "+when+" the listing", func(t *testing.T) {
			s, table := scanLake(t, func(o *tablegen.Options) { o.Layout = tablegen.Hadoop })
			s.load(table, nil, file("a", 1000))
			change := func() {
				s.tick()
				s.overwrite(table, tablegen.Overwrite, nil, file("a", 2000))
				s.expireAll(table)
				s.materialize(table)
				s.plant(table.Location()+"/data/uncommitted.parquet", 4000, s.now)
				s.register(scanned, table.Version().Path)
			}
			s.walk = func(_ string, visit storage.Visitor, list func(storage.Visitor) error) error {
				if when == "before" {
					change()
				} else {
					defer change()
				}
				return list(visit)
			}
			scan := s.scan(scanned)
			require.Equal(t, []int64{0, 2000}, []int64{scan.DiscrepantBytes, s.table(scanned).Bytes.Live})
			require.Greater(t, scan.Changing.Bytes, int64(1000))
			s.walk = nil
			require.EqualValues(t, 4000, s.scan(scanned).DiscrepantBytes)
		})
	}
}

func TestAListingThatFailsOrIsCutChangesNothing(t *testing.T) {
	s, table := scanLake(t)
	s.load(table, nil, file("a", 1000))
	s.plant(table.Location()+"/data/old.parquet", 300, s.now)
	s.scan(scanned)
	s.plant(table.Location()+"/new.parquet", 50, s.now)
	before := s.table(scanned)
	without := func(omitted string) func(string, storage.Visitor, func(storage.Visitor) error) error {
		return func(_ string, visit storage.Visitor, list func(storage.Visitor) error) error {
			return list(func(page []storage.Object) error {
				return visit(slices.DeleteFunc(page, func(o storage.Object) bool { return strings.Contains(o.Path, omitted) }))
			})
		}
	}
	for problem, walk := range map[string]func(string, storage.Visitor, func(storage.Visitor) error) error{
		"the connection broke": func(_ string, visit storage.Visitor, list func(storage.Visitor) error) error {
			return errors.Join(list(visit), errors.New("the connection broke"))
		},
		"old.parquet, which exists": without("old.parquet"),
		"is not believed":           without("/"),
	} {
		s.walk = walk
		require.ErrorContains(t, s.tryScan(scanned), problem)
		after := s.table(scanned)
		require.Contains(t, after.ScanProblem, problem)
		after.ScanProblem = ""
		require.Equal(t, before, after)
	}
	require.Len(t, list[ledger.Table](s.lake, "/tables?scan=failed"), 1)
	s.walk = nil
	require.EqualValues(t, 350, s.scan(scanned).Bytes.Orphan)
	require.Empty(t, s.table(scanned).ScanProblem)
}

func TestOneBadTableDoesNotFailACatalogsScanAndAnotherAttemptResumes(t *testing.T) {
	s, bad := scanLake(t)
	s.create("prod.db.good")
	s.sweep()
	s.store.Fail(bad.Location(), fault.New(fault.Denied, "grant it", "access denied"))
	job := jobs.Job{ID: 7, Catalog: "prod"}
	progress, err := s.run(t.Context(), job)
	require.NoError(t, err)
	require.Equal(t, []any{2, 1, "db.t"}, []any{progress.Done, progress.Changed, progress.Failures[0].Table})

	s.store.Fail(bad.Location(), nil)
	ctx, cancel := context.WithCancel(t.Context())
	s.walk = func(_ string, visit storage.Visitor, list func(storage.Visitor) error) error {
		cancel()
		return list(visit)
	}
	_, err = s.run(ctx, job)
	require.ErrorIs(t, err, context.Canceled)
	require.Nil(t, s.table(scanned).LastScan)

	s.walk = nil
	progress, err = s.run(t.Context(), job)
	require.NoError(t, err)
	require.Equal(t, []any{2, 1, []string{bad.Location()}}, []any{progress.Done, progress.Changed, s.store.Lists()})
}

func TestAScanGivesUpOnAServerThatIsDown(t *testing.T) {
	s, _ := scanLake(t)
	for i := range 30 {
		s.create(fmt.Sprint("prod.db.t", i))
	}
	s.sweep()
	asked := make(chan bool, 31)
	s.walk = func(string, storage.Visitor, func(storage.Visitor) error) error {
		asked <- true
		return fault.New(fault.Unreachable, "check the network", "no answer")
	}
	progress, err := s.run(t.Context(), jobs.Job{Catalog: "prod"})
	require.ErrorContains(t, err, "no answer")
	require.Equal(t, 31, progress.Failed)
	require.Less(t, len(asked), 13)
}

func TestWhatAnUnreadableSnapshotMightReachIsNoOrphan(t *testing.T) {
	s, table := scanLake(t)
	s.load(table, nil, file("a", 1000))
	manifest := table.Current().Manifests[0].Path
	require.NoError(t, os.Rename(manifest, s.folder+"/aside"))
	scan := s.scan(scanned)
	require.Equal(t, []int64{0, 1000}, []int64{scan.Bytes.Orphan, scan.Undecided.Bytes})

	require.NoError(t, os.Rename(s.folder+"/aside", manifest))
	s.sweep()
	scan = s.scan(scanned)
	require.Equal(t, []int64{0, 0, 1000}, []int64{scan.DiscrepantBytes, scan.Undecided.Bytes, scan.Bytes.Live})
}

func TestAScanConfirmsOrReleasesEstimatedOrphans(t *testing.T) {
	s, table := scanLake(t, withProperties(map[string]string{tablegen.PreviousVersionsMax: "1"}))
	commitOn := func(date string) {
		s.at(date + "T12:00:00Z")
		s.load(table, nil, file("a", 1))
		s.sweep()
	}
	marks := func(date string) []string {
		return []string{s.csv("group_by=table&from=" + date)[1][5], s.csv("class=orphan&from=" + date)[1][5]}
	}
	exact, estimated := []string{"exact", "exact"}, []string{"with_orphans", "estimated"}
	commitOn("2026-04-02")
	commitOn("2026-04-03")
	first := table.UnloggedVersions()[0].Size
	require.Equal(t, estimated, marks("2026-04-03"))
	require.Zero(t, s.scan(scanned).NewOrphanBytes)
	require.Equal(t, []int64{first, 0}, []int64{*s.table(scanned).Bytes.Orphan, s.table(scanned).EstimatedOrphanBytes})
	require.Equal(t, exact, marks("2026-04-03"))

	commitOn("2026-04-05")
	second := table.UnloggedVersions()[1]
	require.Equal(t, []int64{first + second.Size, second.Size}, []int64{*s.table(scanned).Bytes.Orphan, s.table(scanned).EstimatedOrphanBytes})
	require.NoError(t, os.Remove(second.Path))
	s.later(day)
	s.scan(scanned)
	s.later(day)
	require.Equal(t, []int64{first, 0}, []int64{s.orphanBytes(), s.table(scanned).EstimatedOrphanBytes})
	require.Equal(t, [][]string{exact, estimated, estimated, exact}, [][]string{marks("2026-04-04"), marks("2026-04-05"), marks("2026-04-06"), marks("2026-04-07")})

	s.create("prod.db.survivor")
	commitOn("2026-04-08")
	s.drop(scanned)
	s.sweep()
	s.later(day)
	points := s.costs("from=2026-04-08&to=2026-04-10&group_by=catalog").Groups[0].Points
	require.Equal(t, []bool{true, false}, []bool{points[0].WithOrphans, points[1].WithOrphans}, "a dropped table's estimates end with it")
}

// The listing is longer than a block, and has more modification times than a timeline takes.
func TestALongListingKeepsItsStorageClassesAndIsNeverChargedTooEarly(t *testing.T) {
	const files = 5000
	s, table := scanLake(t)
	start := s.now
	s.walk = func(folder string, visit storage.Visitor, list func(storage.Visitor) error) error {
		page := make([]storage.Object, files)
		for i := range page {
			page[i] = storage.Object{Path: fmt.Sprint(folder, "/data/", i), Size: gib, Modified: start.Add(time.Duration(i+1) * time.Millisecond), StorageClass: "GLACIER"}
		}
		return errors.Join(visit(page), visit(page[:1]), list(visit))
	}
	s.later(day)
	scan := s.scan(scanned)
	require.Equal(t, map[string]int64{"GLACIER": files * gib, "": table.Version().Size}, scan.StorageClasses)
	var moves []int64
	require.NoError(t, s.db.Read(t.Context()).Raw("SELECT at_ms - ? FROM table_moves WHERE to_class = ? ORDER BY id", start.UnixMilli(), int(inventory.Orphan)).Scan(&moves).Error)
	require.Equal(t, []int64{1000, 2000, 3000, 4000, 5000}, moves)
	var cold int64
	require.NoError(t, s.db.Read(t.Context()).Raw("SELECT SUM(bytes) FROM usage_by_table WHERE storage_class = 'GLACIER'").Scan(&cold).Error)
	require.EqualValues(t, files*gib, cold)
	require.Zero(t, s.scan(scanned).NewOrphanBytes)
}

func TestOnlyATableThatIsCollectedCanBeScanned(t *testing.T) {
	s, _ := scanLake(t)
	api := servertest.New(t, s.db, scans.New(s.ledger, s, s.sweeper(), s, nil).Register)
	path := fmt.Sprintf("/tables/%d/scan", s.table(scanned).ID)
	api.Do(http.MethodPost, "/tables/99/scan", nil).Problem(server.CodeNotFound)
	s.api.Do(http.MethodGet, path+"s/99", nil).Problem(server.CodeNotFound)
	api.As(servertest.GuestToken).Do(http.MethodPost, path, nil).Expect(http.StatusForbidden)
	s.drop(scanned)
	require.ErrorContains(t, s.tryScan(scanned), "dropped, renamed or excluded")
	s.create(scanned)
	require.ErrorContains(t, s.tryScan(scanned), "another table has taken its name")
	s.sweep()
	require.Contains(t, api.Do(http.MethodPost, path, nil).Problem(server.CodeConflict).Detail, "db.t is dropped")
}

func TestASweepWithAnOlderPointerDoesNotUndoWhatAScanCollected(t *testing.T) {
	s, table := scanLake(t)
	s.tick()
	s.load(table, nil, file("a", 1))
	older := s.sighting(scanned)
	older.PointerMoved = func(context.Context) bool { return true }
	s.tick()
	s.load(table, nil, file("a", 2))
	s.scan(scanned)
	_, err := s.ledger.Record(t.Context(), older)
	require.ErrorIs(t, err, ledger.ErrPointerMoved)
	require.EqualValues(t, 3, s.table(scanned).Bytes.Live)
}
