package push

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

const (
	checkpointEvery = 500 * time.Millisecond
	inspectEvery    = 10 * time.Second
	mostRewinds     = 20 // of one lane in one run
)

// send works on the lanes, rows before removals, until all are done and no server has lost their writes.
func (r *run) send(ctx context.Context) error {
	counts := r.job.counts()
	r.failures = counts.failures()
	r.env.Progress.begin(Sending, counts.all(), r.job.Read+r.job.Missing)
	// A run that has just inspected its servers, and relies on nothing that they hold, saves itself the round trips.
	if r.layout == nil || r.options.ChangedOnly {
		if err := r.rewindLost(ctx, r.job.Lanes...); err != nil {
			return err
		}
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer background(ctx, func(ctx context.Context) {
		for fault.Sleep(ctx, checkpointEvery) == nil {
			if err := r.save(context.WithoutCancel(ctx)); err != nil {
				fail(err)
			}
		}
	})()
	defer background(ctx, func(ctx context.Context) {
		for fault.Sleep(ctx, inspectEvery) == nil {
			if layout, err := r.target.Inspect(ctx); err == nil { // the lanes deal with servers that are down
				r.noteLayout(layout)
			}
		}
	})()
	err := r.sendLanes(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *run) sendLanes(ctx context.Context) error {
	for {
		next := slices.DeleteFunc(slices.Clone(r.job.Lanes), func(l *lane) bool { return l.Done })
		if len(next) == 0 {
			return nil
		}
		if !next[0].Removal {
			next = slices.DeleteFunc(next, func(l *lane) bool { return l.Removal })
		}
		if err := r.sendAll(ctx, next); err != nil {
			return err
		}
		if err := r.rewindLost(ctx, r.job.Lanes...); err != nil {
			return err
		}
	}
}

func (r *run) sendAll(ctx context.Context, lanes []*lane) error {
	if r.coordinates() {
		return r.sendByWorkers(ctx, lanes)
	}
	return eachLane(ctx, lanes, func(ctx context.Context, l *lane) (err error) {
		for !l.Done && err == nil {
			err = r.sendLane(ctx, l)
		}
		return err
	})
}

// rewindLost starts those lanes again whose writes were acknowledged by a server that has since restarted or failed over.
func (r *run) rewindLost(ctx context.Context, lanes ...*lane) error {
	layout, err := r.inspect(ctx)
	if err != nil {
		return err
	}
	for _, l := range lanes {
		if allAmong(l.Stamps, layout.Stamps) {
			continue
		}
		if l.rewinds >= mostRewinds {
			return fault.Temporary.Errorf("the servers keep restarting or failing over: %s has lost its keys %d times", l.Node, l.rewinds)
		}
		r.notice("a server has restarted, failed over or had its replication changed: sending its keys again, in case it lost writes")
		r.mu.Lock()
		r.env.Progress.done.Add(-l.Counts.all())
		r.failures -= l.Counts.failures()
		l.rewind()
		r.mu.Unlock()
	}
	return nil
}

// sendLane goes on from the lane's checkpoint until it is done, or has been rewound.
func (r *run) sendLane(ctx context.Context, l *lane) error {
	c, closeCourier := r.newCourier(ctx, l)
	defer closeCourier()
	var number int64
	var numbers []int64 // of the batch's records
	wanted := func(record *spool.Record) bool {
		if (record.Op == target.Remove) != l.Removal {
			return false
		}
		this := number
		if number++; this < l.Passed {
			return false
		}
		if _, settled := slices.BinarySearch(l.Ahead, this); settled {
			return false
		}
		numbers = append(numbers, this)
		return true
	}
	for rewinds := l.rewinds; rewinds == l.rewinds; {
		numbers = numbers[:0]
		if more, err := c.fill(ctx, wanted); err != nil {
			return err
		} else if !more {
			return c.finish(l)
		}
		c.settleLocally()
		stamps := len(l.Stamps)
		sendErr := c.exchange(ctx, c.link.Send)
		if err := c.commit(l, numbers); err != nil {
			return err
		} else if sendErr != nil {
			return c.nameUnsent(sendErr)
		}
		if stamps > 0 && len(l.Stamps) > stamps { // a server that is new to the lane may have taken another's place
			if err := r.rewindLost(ctx, l); err != nil {
				return err
			}
		}
	}
	return nil
}

// settleLocally gives results to the records that need not be sent.
func (c *courier) settleLocally() {
	if c.options.ChangedOnly {
		c.distrustNewServers()
	}
	for i := range c.records {
		switch record := &c.records[i]; {
		case len(record.Reason) > 0:
			c.results[i] = target.Result{Outcome: target.Rejected, Reason: string(record.Reason)}
		case record.Count > 0:
		case record.Empty() || record.Op == target.Refresh:
			c.results[i].Outcome = target.Unchanged
		}
	}
}

// distrustNewServers has unchanged rows written too once a server has restarted, since it may hold older values.
func (c *courier) distrustNewServers() {
	c.mu.Lock()
	trusted := allAmong(c.job.Trusted, c.layout.Stamps)
	c.mu.Unlock()
	for i := 0; i < len(c.records) && !trusted; i++ {
		if record := &c.records[i]; record.Op == target.Refresh {
			record.Op = target.Put
		}
	}
}

func (c *courier) finish(l *lane) error {
	if err := c.link.Finish(); err != nil && c.bulk != nil {
		return err
	} else if errors.Is(err, target.ErrUnreplicated) {
		c.notice("%v", err)
	} // any other trouble is for the check at the end
	c.mu.Lock()
	defer c.mu.Unlock()
	l.Done = true
	return nil
}

func (c *courier) nameUnsent(err error) error {
	i := slices.IndexFunc(c.results, func(r target.Result) bool { return r.Outcome == target.Pending })
	if i < 0 || fault.KindOf(err) == fault.Interrupted {
		return err
	}
	return fmt.Errorf("key %.200q was not stored: %w", c.records[i].Key, err)
}

// noteTrouble tells of the first error that is being retried.
func (c *courier) noteTrouble(err error) {
	if fault.KindOf(err) != fault.Temporary {
		return
	}
	c.notice("%v; trying again for up to %s", err, &c.options.RetryFor)
	c.mu.Lock()
	blind := c.layout.Blind
	c.mu.Unlock()
	if blind && !c.options.Verify && !errors.Is(err, target.ErrFull) {
		c.notice("this target does not show whether a server has restarted and lost writes: hiveport verify can tell")
	}
}
