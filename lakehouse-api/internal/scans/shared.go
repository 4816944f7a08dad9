package scans

import (
	"context"
	"sync"

	"lakehouse/common/inventory"
	"lakehouse/common/storage"
)

// sharedListing is a folder that several of a catalog's tables write to. It is listed once for them all.
type sharedListing struct {
	folder string
	tables []int64

	once    sync.Once
	listing *inventory.Listing
	// marks are the tables as they were before the listing.
	marks map[int64]inventory.Mark
}

// minSharers is where listing once is worth keeping the listing until the job ends. Twins are fewer.
const minSharers = 3

func (r *run) findSharedFolders(ctx context.Context) error {
	folders, err := r.ledger.SharedFolders(ctx, r.job.Catalog)
	r.shared = map[string]*sharedListing{}
	for folder, tables := range folders {
		if len(tables) >= minSharers {
			r.shared[folder] = &sharedListing{folder: folder, tables: tables, marks: map[int64]inventory.Mark{}}
		}
	}
	return err
}

// listingFor returns nil if the table has to list the folder for itself, and so learn what is wrong, with its own credentials.
func (s *sharedListing) listingFor(ctx context.Context, r *run, tableID int64, store storage.Store) (*inventory.Listing, inventory.Mark) {
	if s == nil {
		return nil, inventory.Mark{}
	}
	s.once.Do(func() {
		for _, id := range s.tables {
			if _, err := r.refresh(ctx, id); err != nil {
				continue
			}
			if start, err := r.ledger.StartScan(ctx, id); err == nil {
				s.marks[id] = start.Mark
			}
		}
		s.listing, _ = r.list(ctx, store, s.folder)
	})
	if mark, marked := s.marks[tableID]; marked {
		return s.listing, mark
	}
	return nil, inventory.Mark{}
}

func (s *sharedListing) close() {
	if s.listing != nil {
		s.listing.Close()
	}
}
