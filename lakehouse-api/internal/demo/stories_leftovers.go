package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// leftovers are what the analytics warehouse holds beside its Iceberg tables. Only a scan finds them.
func leftovers(s *story) {
	const kib = 1 << 10
	// The files are blank: nothing reads them, and only their names and sizes count.
	put := func(at time.Time, size int64, format string, args ...any) {
		path := filepath.Join(warehouseDir(s.lake.dir, analyticsCatalog), fmt.Sprintf(format, args...))
		s.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, nil, 0o600), os.Truncate(path, size), os.Chtimes(path, at, at)))
	}
	version := 0
	s.every(week, 2*day, forever, func(at time.Time) {
		put(at, 420*kib, "marts.db/campaign_scores/part-%05d.snappy.parquet", version)
		put(at, 2*kib, "marts.db/campaign_scores/_delta_log/%020d.json", version)
		version++
	})
	s.at(time.Hour, func(at time.Time) {
		for year := 2019; year <= 2022; year++ {
			put(at, 1900*kib, "archive.db/web_sessions/year=%d/000000_0", year)
		}
	})
	s.every(2*week, 40*day, forever, func(at time.Time) {
		put(at, 1100*kib, "tmp/exports/customers-%s.csv", at.Format(time.DateOnly))
	})
}
