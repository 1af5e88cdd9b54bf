package push

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

const (
	mostLanesAtOnce = 24
	batchRows       = 1900
	batchBytes      = 256 << 10
	// A batch for a distant target may be this many times larger, but those of all lanes no more than allStrides.
	longestStride = 16
	allStrides    = 96
	// grace lets batches that are under way be answered and counted when a push is stopped.
	grace = time.Second
)

// eachLane works on lanes side by side, a few for each node, until one fails.
func eachLane(ctx context.Context, lanes []*lane, work func(context.Context, *lane) error) error {
	group, ctx := errgroup.WithContext(ctx)
	all, nodes := semaphore.NewWeighted(mostLanesAtOnce), map[string]*semaphore.Weighted{}
	for _, l := range lanes {
		if nodes[l.Node] == nil {
			nodes[l.Node] = semaphore.NewWeighted(lanesPerNode)
		}
		turns := []*semaphore.Weighted{nodes[l.Node], all}
		group.Go(func() (err error) {
			defer func() { // so that the job is saved, and the exit code is not that of a mistake of usage
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
				}
			}()
			for _, turn := range turns {
				if err := turn.Acquire(ctx, 1); err != nil {
					return err
				}
				defer turn.Release(1)
			}
			return work(ctx, l)
		})
	}
	return group.Wait()
}

// courier takes one lane's records to the target, a batch at a time.
type courier struct {
	*run
	reader keyReader
	link   target.Link
	abort  func() // closes the link's connections
	stride int    // how many times the usual size a batch may have

	records []spool.Record
	results []target.Result
	rows    []target.Row // those on their way
	answers []target.Result
}

func (r *run) newCourier(ctx context.Context, l *lane) (c *courier, closeCourier func()) {
	linkCtx, abort := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(grace, abort) })
	c = &courier{run: r, link: r.target.Link(linkCtx), abort: abort, stride: 1}
	c.reader = keyReader{Reader: l.read(ctx, r.spool), options: r.options}
	return c, func() {
		unwatch()
		c.link.Close()
		abort()
	}
}

// fill reads the next batch of the records that wanted accepts, and waits until the throttle lets it go.
func (c *courier) fill(ctx context.Context, wanted func(*spool.Record) bool) (more bool, err error) {
	c.reader.Release()
	mostRows, mostBytes := c.throttle.allowance(c.stride)
	c.records = c.records[:0]
	now, size := time.Now().UnixMilli(), 0
	for len(c.records) < mostRows && size < mostBytes {
		n := len(c.records)
		if n == cap(c.records) {
			c.records = slices.Grow(c.records, max(n, batchRows))
		}
		record := &c.records[:n+1][n]
		if !c.reader.Next(record) {
			break
		}
		if record.ExpireAt != 0 && record.ExpireAt <= now && len(record.Reason) == 0 {
			expire(&record.Row, c.options.As)
		}
		if wanted(record) {
			c.records, size = c.records[:n+1], size+record.Size()
		} else if n == 0 {
			c.reader.Release()
		}
	}
	if err := c.reader.Err(); err != nil || len(c.records) == 0 {
		return false, err
	}
	c.results = slices.Grow(c.results[:0], len(c.records))[:len(c.records)]
	clear(c.results)
	return true, c.throttle.wait(ctx, len(c.records), size)
}

// expire turns a row whose time is past into the removal of what it would have stored.
func expire(row *target.Row, shape target.Shape) {
	if !row.Whole {
		row.Absent = appendNames(row.Absent, row, shape)
	}
	row.Items, row.Count, row.ExpireAt, row.Op = nil, 0, 0, target.Put
}

// exchange gets a result for each record that has none yet, retrying as long as that makes sense.
func (c *courier) exchange(ctx context.Context, call func([]target.Row, []target.Result) error) error {
	return c.persist(ctx, c.abort, func() (progressed bool, err error) {
		c.rows = c.rows[:0]
		for i := range c.records {
			if c.results[i].Outcome == target.Pending {
				c.rows = append(c.rows, c.records[i].Row)
			}
		}
		c.answers = slices.Grow(c.answers[:0], len(c.rows))[:len(c.rows)]
		clear(c.answers)
		start := time.Now()
		err = call(c.rows, c.answers)
		c.adjustStride(time.Since(start))
		answers := c.answers
		for i := range c.results {
			if c.results[i].Outcome == target.Pending {
				c.results[i], answers = answers[0], answers[1:]
				progressed = progressed || c.results[i].Outcome != target.Pending
			}
		}
		if err != nil && ctx.Err() == nil {
			c.noteTrouble(err)
		}
		return progressed, err
	})
}

// adjustStride lets batches grow until the round trip is a small part of each one's time. A server reads a little of
// each connection in turn, so a long pipeline delays its other clients no more than a short one.
func (c *courier) adjustStride(took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if took < 8*c.distance {
		c.stride = min(2*c.stride, longestStride, allStrides/min(len(c.job.Lanes), mostLanesAtOnce))
	} else if took > 24*c.distance {
		c.stride = max(c.stride/2, 1)
	}
}
