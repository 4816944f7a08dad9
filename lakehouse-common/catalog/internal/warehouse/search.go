package warehouse

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
)

const concurrentFolders = 8

// search is one walk of a warehouse.
type search struct {
	warehouse Warehouse
	slots     chan struct{}
	running   sync.WaitGroup
	// stop ends the walk when the store is down, as each further folder would wait out a timeout.
	stop context.CancelFunc

	mu      sync.Mutex
	tables  []catalog.Name
	err     error
	outages int
}

func (s *search) visit(ctx context.Context, namespace, folders []string) {
	for _, folder := range folders {
		name := catalog.Name{Namespace: namespace, Table: folder}
		// Only its contents tell whether a folder is a table or a namespace.
		if filter := catalog.FilterOf(ctx); !filter.Includes(name) && !filter.MayInclude(append(slices.Clone(namespace), folder)) {
			continue
		}
		s.slots <- struct{}{}
		if ctx.Err() != nil {
			<-s.slots
			return
		}
		s.running.Go(func() {
			isTable, inside, err := s.examine(ctx, name)
			s.note(name, isTable, err)
			<-s.slots
			if err == nil && !isTable {
				s.visit(ctx, append(slices.Clone(namespace), folder), inside)
			}
		})
	}
}

// examine keeps a panic in a store's client from ending the process.
func (s *search) examine(ctx context.Context, name catalog.Name) (isTable bool, folders []string, err error) {
	folder := s.warehouse.Folder(name)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("listing %s met an unexpected error: %v", folder, cause)
		}
	}()
	return s.warehouse.examine(ctx, folder)
}

func (s *search) note(name catalog.Name, isTable bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isTable {
		s.tables = append(s.tables, name)
	}
	if s.err == nil || fault.IsOutage(err) && !fault.IsOutage(s.err) {
		s.err = err
	}
	if fault.IsOutage(err) {
		// One folder that always fails must not keep the others from being found.
		if s.outages++; s.outages == concurrentFolders {
			s.stop()
		}
	}
}
