package push

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"hiveport/internal/fault"
)

// firstContact is how long a new push waits for an address at which nothing listens: most likely it is mistyped.
const firstContact = 2 * time.Second

// leastWait is how long the servers have to answer a question, though --retry-for be shorter.
const leastWait = 30 * time.Second

func (r *run) connect(ctx context.Context, first bool) error {
	var unreachable error
	err := r.ask(ctx, func(ctx context.Context) error {
		err := r.target.Connect(ctx)
		if cause, ok := errors.AsType[*net.OpError](err); ok && cause.Op == "dial" && first && time.Since(r.started) > firstContact {
			unreachable, err = err, nil
		}
		return err
	})
	return errors.Join(err, unreachable)
}

// ask is persist for a question. Even its first try has an end: that may wait for each of a cluster's many nodes in turn.
func (r *run) ask(ctx context.Context, question func(context.Context) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	return r.persist(ctx, abort, func() (bool, error) {
		limited, cancel := context.WithTimeout(ctx, max(time.Duration(r.options.RetryFor), leastWait))
		defer cancel()
		err := question(limited)
		if err != nil && limited.Err() != nil && ctx.Err() == nil {
			err = fault.Temporary.Errorf("%s does not answer: %w", r.job.Address, err)
		}
		return false, err
	})
}

// persist calls try until it succeeds, fails for good, or gets nowhere for the time that --retry-for allows.
// Then it calls abort, which must end a try that hangs.
func (r *run) persist(ctx context.Context, abort func(), try func() (progressed bool, err error)) error {
	since, patience := time.Now(), time.Duration(r.options.RetryFor)
	progressed, last := try()
	if fault.KindOf(last) != fault.Temporary {
		return last
	} else if progressed {
		since = time.Now()
	}
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var expired atomic.Bool
	watchdog := time.AfterFunc(patience-time.Since(since), func() {
		expired.Store(true)
		giveUp()
		abort()
	})
	defer watchdog.Stop()
	err := fault.Retry(waiting, fault.Patience{}, func() error {
		if waiting.Err() != nil {
			return context.Cause(waiting)
		}
		progressed, err := try()
		if waiting.Err() == nil { // or else err is only the abort
			last = err
		}
		if progressed {
			watchdog.Reset(patience)
		}
		return err
	})
	if err != nil && expired.Load() {
		return fault.Temporary.Errorf("gave up after %s: %w", patience, last)
	}
	return err
}
