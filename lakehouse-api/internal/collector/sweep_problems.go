package collector

import (
	"context"
	"errors"
	"fmt"

	"lakehouse/api/internal/ledger"
	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/inventory"
)

const maxListedFailures = 100

// noteFailure gives a table its problem. An outage fails many tables alike, so
// those are written together at the end, and not logged one by one.
func (w *sweep) noteFailure(ctx context.Context, name catalog.Name, failure error) {
	untried, isUntried := errors.AsType[untriedError](failure)
	if isUntried {
		failure = untried.outage
	} else {
		w.logger.WarnContext(ctx, "cannot collect a table", "catalog", w.source.Name, "table", name.String(), "error", failure)
	}
	if panicked, ok := errors.AsType[*inventory.PanicError](failure); ok {
		w.logger.ErrorContext(ctx, "a table caused a panic", "stack", string(panicked.Stack))
	}
	var err error
	switch known := w.byName[keyOf(name)]; {
	case len(known) == 0:
		err = w.ledger.AddPending(ctx, w.source.Name, name, failure.Error())
	case isUntried:
		w.setProblemLater(known[len(known)-1], failure.Error())
	case known[len(known)-1].Problem != failure.Error():
		err = w.ledger.SetProblem(ctx, failure.Error(), known[len(known)-1].ID)
	}
	if err != nil {
		w.logger.ErrorContext(ctx, "cannot record why a table failed", "catalog", w.source.Name, "table", name.String(), "error", err)
	}
	w.count(func(p *Progress) {
		if err != nil {
			w.unsaved = fmt.Errorf("cannot record why %s failed: %w", name, err)
		}
		if fault.IsOutage(failure) {
			w.outages, w.lastOutage = w.outages+1, failure
		}
		if p.Failed++; len(p.Failures) < maxListedFailures {
			p.Failures = append(p.Failures, Failure{Table: name.String(), Message: failure.Error()})
		}
	})
}

func (w *sweep) setProblemLater(table ledger.Tracked, problem string) {
	if table.Problem == problem {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.problems[problem] = append(w.problems[problem], table.ID)
}

// outage returns what kept the sweep from the catalog as a whole, if anything did.
func (w *sweep) outage(listErr, viewsErr error) error {
	if listErr != nil {
		return listErr
	}
	if w.outages > 0 && len(w.found) == 0 {
		return w.lastOutage
	}
	if outage := w.breakers.outage(); outage != nil || !fault.IsOutage(viewsErr) {
		return outage
	}
	return fmt.Errorf("the views could not be listed: %w", viewsErr)
}

// storeProblems writes the tables' problems that were put off, and the catalog's own.
// It fails if any table was left without its problem, and so looks up to date.
func (w *sweep) storeProblems(ctx context.Context, outage error) error {
	for problem, tableIDs := range w.problems {
		if err := w.ledger.SetProblem(ctx, problem, tableIDs...); err != nil {
			return err
		}
	}
	var reason string
	if outage != nil {
		reason = outage.Error()
	}
	return errors.Join(w.ledger.NoteOutage(ctx, w.source.Name, reason), w.unsaved)
}
