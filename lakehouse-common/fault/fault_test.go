package fault_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"lakehouse/common/fault"
)

type reworded struct {
	error
	text string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.error }

func TestAWrappedFaultKeepsItsKindCauseAndAdvice(t *testing.T) {
	err := fmt.Errorf("sales.orders: %w", fault.New(fault.Busy, "try later", "the server said %w", io.EOF))
	cause, advice := fault.Explain(err)
	if cause != "sales.orders: the server said EOF" || advice != "try later" || !errors.Is(err, io.EOF) || !fault.IsOutage(err) {
		t.Errorf("got %q and %q from %v", cause, advice, err)
	}
	if cause, advice := fault.Explain(io.EOF); cause != "EOF" || advice != "" || fault.KindOf(io.EOF) != fault.Other {
		t.Errorf("a plain error gave %q and %q", cause, advice)
	}
}

func TestExplainDoesNotBringBackWhatWasRedacted(t *testing.T) {
	err := reworded{fault.New(fault.Denied, "grant hunter2", "refused"), "refused; grant [redacted]"}
	if cause, advice := fault.Explain(err); cause != err.text || advice != "" {
		t.Errorf("got %q and %q", cause, advice)
	}
}
