package push

import (
	"context"
	"math"
	"sync"
	"time"

	"hiveport/internal/fault"
)

const (
	// A limited push sends a little often. When round trips are long, batches grow to make up the lost time.
	quantum = 2 * time.Millisecond
	catchUp = 50 * time.Millisecond

	// While pings are slow the rate is cut sharply; while they are quick it grows slowly, so that few are slow.
	brake       = 0.6
	slowGrowth  = 1.004
	quickGrowth = 1.03 // when pings take a small part of the limit
	leastRate   = 200  // rows a second, so that a push always ends
)

// throttle spaces out the batches of all lanes.
type throttle struct {
	mu       sync.Mutex
	rate     float64 // rows a second; infinite for no limit
	byteRate float64
	braked   float64   // the rate that latency allows
	free     time.Time // when the next batch may go

	rows    float64 // let go since counted
	counted time.Time
	peak    float64 // the highest rate measured
}

func newThrottle(o *Options) *throttle {
	limit := func(n uint64) float64 {
		if n == 0 {
			return math.Inf(1)
		}
		return float64(n)
	}
	now := time.Now()
	return &throttle{rate: limit(o.Rate), byteRate: limit(uint64(o.ByteRate)), braked: math.Inf(1), free: now, counted: now}
}

// allowance returns how large the next batch may be, up to stride times the usual size. One row may always go.
func (t *throttle) allowance(stride int) (rows, bytes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	span := min(max(time.Since(t.free), quantum), catchUp).Seconds()
	return int(min(span*min(t.rate, t.braked)+1, float64(stride*batchRows))), int(min(span*t.byteRate+1, float64(stride*batchBytes)))
}

// wait returns when a batch may go.
func (t *throttle) wait(ctx context.Context, rows, bytes int) error {
	t.mu.Lock()
	now := time.Now()
	if now.Sub(t.free) > catchUp {
		t.free = now.Add(-catchUp)
	}
	pause := t.free.Sub(now)
	t.free = t.free.Add(time.Duration(max(float64(rows)/min(t.rate, t.braked), float64(bytes)/t.byteRate) * float64(time.Second)))
	t.rows += float64(rows)
	t.mu.Unlock()
	if pause <= 0 {
		return context.Cause(ctx)
	}
	return fault.Sleep(ctx, pause)
}

// observe adjusts the rate to a ping's round trip, and reports whether it is now the least.
func (t *throttle) observe(trip, limit time.Duration) (crawling bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if elapsed := time.Since(t.counted); elapsed > 100*time.Millisecond || t.peak == 0 && trip > limit {
		t.peak = max(t.peak, t.rows/elapsed.Seconds())
		t.rows, t.counted = 0, time.Now()
	}
	switch {
	case trip > limit:
		t.braked = max(brake*min(t.braked, t.peak), leastRate)
	case t.braked > 2*t.peak:
		t.braked = math.Inf(1) // it is no longer what holds the push back
	case trip < limit/8:
		t.braked *= quickGrowth
	default:
		t.braked *= slowGrowth
	}
	return t.braked == leastRate
}

// probe pings the target, as one of its customers might, until ctx ends.
func (r *run) probe(ctx context.Context) {
	link := r.target.Link(ctx)
	defer link.Close()
	limit := time.Duration(r.options.MaxLatency)
	for fault.Sleep(ctx, min(max(limit/2, 4*time.Millisecond), 50*time.Millisecond)) == nil {
		trip, _ := link.Ping() // a server that is down is the lanes' business
		if r.throttle.observe(trip, limit) {
			r.notice("pings take longer than --max-latency %s however little is sent: slowing to %d rows a second; "+
				"if the target is that far away, raise the limit", limit, leastRate)
		}
	}
}
