package survey

import (
	"context"
	"errors"
	"strings"
	"sync"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

// Gap is a folder of which one layer could not be listed.
type Gap struct {
	Layer Layer
	Path  string
	Err   error
	// Partial means that the layer's piles are right as far as they go. Otherwise those that overlap Path are not to be believed.
	Partial bool
}

// maxRefusals is how often in a row a server may fail a layer before its other folders are not tried.
const maxRefusals = 25

type refusalKey struct {
	server string
	layer  Layer
}

type refusal struct {
	count int
	last  error
}

type refusals struct {
	sync.Mutex
	inARow map[refusalKey]refusal
}

func (r *refusals) givenUp(key refusalKey) error {
	r.Lock()
	defer r.Unlock()
	if known := r.inARow[key]; known.count >= maxRefusals {
		return known.last
	}
	return nil
}

// note counts only failures that are the whole server's: one closed folder says nothing of the next.
func (r *refusals) note(key refusalKey, err error) {
	r.Lock()
	defer r.Unlock()
	if r.inARow == nil {
		r.inARow = map[refusalKey]refusal{}
	}
	if fault.IsOutage(err) || errors.Is(err, storage.ErrCannotList) || err != nil && key.layer != Files {
		r.inARow[key] = refusal{r.inARow[key].count + 1, err}
	} else {
		delete(r.inARow, key)
	}
}

// walk reports whether the listing was whole, and notes a gap if not.
func (s *survey) walk(ctx context.Context, layer Layer, folder string, scope storage.Scope, visit func(storage.Object)) bool {
	key := refusalKey{serverOf(folder), layer}
	err := s.refusals.givenUp(key)
	if err == nil {
		err = each(ctx, s.Store, folder, scope, visit)
		s.refusals.note(key, err)
	}
	if err != nil {
		s.noteGap(Gap{Layer: layer, Path: folder, Err: err})
	}
	return err == nil
}

func each(ctx context.Context, store storage.Store, folder string, scope storage.Scope, visit func(storage.Object)) error {
	if strings.HasSuffix(folder, "/") {
		folder += "/" // A folder with no name, as in a//b, whose own path would list the one above.
	}
	return storage.WalkScope(ctx, store, folder, scope, func(object storage.Object) error {
		visit(object)
		return nil
	})
}

func (s *survey) noteGap(gap Gap) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.gaps = append(s.gaps, gap)
}
