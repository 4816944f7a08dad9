// Package fault says what kind of failure a driver met, and what to do about it.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Kind is how far a request got.
type Kind int

// The kinds of failure.
const (
	// Other is any error that no driver has classified, and any answer that fits no other kind.
	Other Kind = iota
	// Misconfigured means that the settings are wrong in themselves, and nothing was sent.
	Misconfigured
	// Unreachable means no answer: no connection, a timeout, a reply cut short, or another protocol.
	Unreachable
	// Unauthenticated means that credentials are missing, could not be obtained, or were refused.
	Unauthenticated
	// Denied means that the server knows the caller, and does not allow the request.
	Denied
	// Busy means that the server kept throttling or failing through every retry.
	Busy
)

// Error is a failure with its kind and its cure.
type Error struct {
	Kind  Kind
	Cause error
	// Advice is an order without a full stop, such as "set s3.endpoint".
	Advice string
}

// New returns an Error whose cause is formatted as by fmt.Errorf.
func New(kind Kind, advice, format string, args ...any) error {
	return &Error{Kind: kind, Cause: fmt.Errorf(format, args...), Advice: advice}
}

func (e *Error) Error() string {
	if e.Advice == "" {
		return e.Cause.Error()
	}
	return e.Cause.Error() + "; " + e.Advice
}

func (e *Error) Unwrap() error { return e.Cause }

// KindOf returns the kind of the outermost Error in err.
func KindOf(err error) Kind {
	if classified, ok := errors.AsType[*Error](err); ok {
		return classified.Kind
	}
	return Other
}

// IsOutage reports whether a failure is the server's as a whole, so that
// asking it about other tables would only wait out the same failure.
func IsOutage(err error) bool {
	kind := KindOf(err)
	return kind == Unreachable || kind == Busy
}

// WasAnswered reports whether a failure is known to be the server's own reply.
func WasAnswered(err error) bool {
	var reply interface{ IsReply() bool }
	return errors.As(err, &reply) && reply.IsReply()
}

// Explain splits an error's text into the cause and the advice. Both come from
// that text, so whatever a wrapper has removed from it stays out.
func Explain(err error) (cause, advice string) {
	text := err.Error()
	classified, ok := errors.AsType[*Error](err)
	if !ok || classified.Advice == "" {
		return text, ""
	}
	before, after, found := strings.Cut(text, "; "+classified.Advice)
	if !found {
		return text, ""
	}
	return before + after, classified.Advice
}
