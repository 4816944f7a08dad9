package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// scanPeriod is how often the analytics catalog was scanned. The ingest catalog
// never was, so that the sample also has estimates and tables to scan.
const scanPeriod = 3 * week

// failedJobs leave files in other stories' tables that no commit ever names.
func failedJobs(s *story) {
	attempt := func(offset time.Duration, table, name string, files int, size int64) string {
		location, _ := s.lake.place(analyticsCatalog, table)
		folder := filepath.Join(location, "data", name)
		s.at(offset, func(at time.Time) {
			s.check(os.MkdirAll(folder, 0o750))
			for task := range files {
				path := filepath.Join(folder, fmt.Sprintf("%05d-%d-%016x-0-00001.parquet", task, task+40, s.random.Uint64()))
				written := at.Add(time.Duration(task-files) * time.Minute)
				s.check(os.WriteFile(path, make([]byte, size+s.random.Int64N(size/4)), 0o600))
				s.check(os.Chtimes(path, written, written))
			}
		})
		return folder
	}
	// A backfill ran out of memory twice, and nobody has looked since.
	attempt(33*day+14*time.Hour, "sales.order_items", "_temporary/0", 8, 120<<10)
	attempt(69*day+15*time.Hour, "sales.order_items", "_temporary/1", 5, 120<<10)
	// Here somebody cleaned up.
	cleaned := attempt(12*day+9*time.Hour, "sales.orders", "_temporary", 6, 100<<10)
	s.at(50*day+10*time.Hour, func(time.Time) { s.check(os.RemoveAll(cleaned)) })
	attempt(58*day+2*time.Hour, "marts.customer_360", "_temporary", 1, 200<<10)
}

// scanIfDue returns what to call after each of the history's sweeps. The last is followed by a scan too.
func (d *Demo) scanIfDue(ctx context.Context, l *lake) func(moment time.Time) error {
	due := l.start.Add(scanPeriod)
	return func(moment time.Time) error {
		if moment.Before(due) && moment.Before(l.end) {
			return nil
		}
		due = moment.Add(scanPeriod)
		job, err := d.Scan(ctx, analyticsCatalog, nil)
		if failures := job.Progress.Failures; err == nil && len(failures) > 0 {
			return fmt.Errorf("scan %s: %s", failures[0].Table, failures[0].Message)
		}
		return err
	}
}
