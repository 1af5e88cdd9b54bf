// Package fault gives errors a kind, which decides the exit code, and holds the one retry loop.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Kind says what the user should do about an error. Its value is the process's exit code.
type Kind int

// The kinds of error.
const (
	Other       Kind = 1
	Usage       Kind = 2   // the command line or configuration is wrong
	Partial     Kind = 3   // some rows were not written, or differences were found
	Query       Kind = 4   // the statement was rejected
	Temporary   Kind = 5   // the same command may work later
	Interrupted Kind = 130 // the user stopped it
	Unread      Kind = 141 // whoever read the output has gone, as head does
)

// Kinded is an error that knows its kind.
type Kinded interface {
	error
	Kind() Kind
}

type kindError struct {
	error
	kind Kind
}

func (e kindError) Kind() Kind    { return e.kind }
func (e kindError) Unwrap() error { return e.error }

// Errorf formats an error of this kind, as fmt.Errorf does.
func (k Kind) Errorf(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), k}
}

// KindOf returns the outermost kind in err's chain.
func KindOf(err error) Kind {
	if kinded, ok := errors.AsType[Kinded](err); ok {
		return kinded.Kind()
	}
	if errors.Is(err, context.Canceled) {
		return Interrupted
	}
	return Other
}
