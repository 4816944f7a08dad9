// Package scans lists the storage of tables and compares it with the ledger, on a schedule or on demand.
package scans

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server"
	"lakehouse/common/storage"
)

// Catalogs opens saved catalogs, and queues their scans.
type Catalogs interface {
	Connect(ctx context.Context, name string) (catalogs.Connection, error)
	ScanTable(ctx context.Context, catalog string, table jobs.Subject) (jobs.Job, error)
}

// Refresher brings one table up to date.
type Refresher interface {
	Refresh(ctx context.Context, source collector.Source, table ledger.Tracked) (storage.Store, error)
}

// Queue tells whether a catalog is being swept.
type Queue interface {
	Activity(ctx context.Context, catalog string) (jobs.Activity, error)
}

// Warehouse counts what lies beyond a catalog's tables.
type Warehouse interface {
	Scan(ctx context.Context, catalog string, connection catalogs.Connection) error
	TablesScanned(ctx context.Context, catalog string) error
}

// Comparing takes memory in step with a table's files, so the process bounds that for all scans.
const concurrentComparisons = 2

// Scanner runs scan jobs.
type Scanner struct {
	// Warehouse, if set, is scanned after a catalog's tables.
	Warehouse Warehouse

	ledger    *ledger.Ledger
	catalogs  Catalogs
	refresher Refresher
	queue     Queue
	logger    *slog.Logger

	comparisons chan struct{}
	// updates holds a channel for each table that a scan in this process is updating, closed when it is done.
	updates sync.Map
}

// New returns a scanner that records into book.
func New(book *ledger.Ledger, catalogs Catalogs, refresher Refresher, queue Queue, logger *slog.Logger) *Scanner {
	return &Scanner{
		ledger: book, catalogs: catalogs, refresher: refresher, queue: queue, logger: logger,
		comparisons: make(chan struct{}, concurrentComparisons),
	}
}

// Register adds the route that scans a table. That for a catalog is with the catalogs'.
func (s *Scanner) Register(api *server.API) {
	server.JSON(api, server.Route{
		ID: "scan-table", Method: http.MethodPost, Path: "/tables/{id}/scan", Tag: "Tables", Permission: server.ManageJobs,
		Summary: "List a table's storage now", Status: http.StatusAccepted,
		Description: "The job brings the table up to date, compares it with its storage and charges its orphans. Requests share a job that is still queued.",
	}, func(ctx context.Context, input *ledger.ByID) (jobs.Job, error) {
		catalog, name, err := s.ledger.Scannable(ctx, input.ID)
		if err != nil {
			return jobs.Job{}, err
		}
		return s.catalogs.ScanTable(ctx, catalog, jobs.Subject{ID: input.ID, Name: name})
	})
}

// alone runs an update of a table when no other scan in this process is making one, as each would undo the other's.
func (s *Scanner) alone(ctx context.Context, tableID int64, update func() error) error {
	done := make(chan struct{})
	for {
		other, taken := s.updates.LoadOrStore(tableID, done)
		if !taken {
			defer close(done)
			defer s.updates.Delete(tableID)
			return update()
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
