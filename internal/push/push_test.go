package push

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/target"
)

// drive runs six lanes against a throttle for some seconds of the test's clock, and returns the rows sent in each.
func drive(t *testing.T, limits *throttle, seconds int, rowSize int, roundTrip time.Duration) []atomic.Int64 {
	sent, start := make([]atomic.Int64, seconds+1), time.Now()
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(seconds)*time.Second)
	defer cancel()
	var lanes sync.WaitGroup
	for range 6 {
		lanes.Go(func() {
			for {
				rows, bytes := limits.allowance(1)
				rows = min(rows, (bytes+rowSize-1)/rowSize)
				if limits.wait(ctx, rows, rows*rowSize) != nil {
					return
				}
				sent[time.Since(start)/time.Second].Add(int64(rows))
				time.Sleep(roundTrip)
			}
		})
	}
	lanes.Wait()
	return sent[:seconds]
}

func TestRateHoldsInEverySecond(t *testing.T) {
	for _, c := range []struct {
		options   Options
		roundTrip time.Duration
		want      float64
	}{
		{Options{Rate: 50}, time.Millisecond, 50},
		{Options{Rate: 20_000}, time.Millisecond, 20_000},
		{Options{Rate: 20_000}, 40 * time.Millisecond, 20_000},
		{Options{Rate: 20_000, ByteRate: 500_000}, time.Millisecond, 5000},
	} {
		synctest.Test(t, func(t *testing.T) {
			sent := drive(t, newThrottle(&c.options), 4, 100, c.roundTrip)
			for second := 1; second < len(sent); second++ {
				if got := float64(sent[second].Load()); math.Abs(got/c.want-1) > 0.05 {
					t.Errorf("want %v rows a second with trips of %s, got %v in second %d", c.want, c.roundTrip, got, second)
				}
			}
		})
	}
}

func TestSlowPingsBrakeAndQuickOnesRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits, start := newThrottle(&Options{}), time.Now()
		defer background(t.Context(), func(ctx context.Context) {
			for fault.Sleep(ctx, 50*time.Millisecond) == nil {
				trip := time.Millisecond
				if second := time.Since(start) / time.Second; second == 1 || second == 2 {
					trip = time.Second
				}
				limits.observe(trip, 250*time.Millisecond)
			}
		})()
		sent := drive(t, limits, 22, 100, 20*time.Millisecond)
		if free, braked, after := sent[0].Load(), sent[2].Load(), sent[21].Load(); braked > 2*leastRate || after < free*9/10 {
			t.Errorf("rows a second: %d at first, %d while pings were slow, %d afterwards", free, braked, after)
		}
	})
}

func TestPatienceRunsFromTheLastProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options, start := Defaults(), time.Now()
		down, aborted := fault.Temporary.Errorf("down"), make(chan struct{})
		var progressed time.Time
		err := (&run{options: &options}).persist(t.Context(), func() { close(aborted) }, func() (bool, error) {
			if time.Since(start) < time.Minute {
				progressed = time.Now()
				return true, down
			}
			<-aborted // the server hangs
			return false, fault.Temporary.Errorf("closed")
		})
		if waited := time.Since(progressed); !errors.Is(err, down) || waited != time.Duration(options.RetryFor) {
			t.Errorf("gave up after %s with %v", waited, err)
		}
	})
}

// No query can make such a map, but a file can hold one.
func TestRepeatedMapKeysAreDropped(t *testing.T) {
	text := column.Of(column.String)
	columns := []column.Field{{Name: "k", Type: text}, {Name: "m", Type: column.MapOf(text, text)}}
	options := Defaults()
	m, err := newMapping(Source{Columns: columns}, target.Address{Scheme: "redis"}, &options)
	if err != nil {
		t.Fatal(err)
	}
	mapper := m.newMapper(func([]byte) uint64 { return 0 })
	for _, distinct := range []int{1, 12, 1023, 5000} {
		batch := column.NewBatch(column.Types(columns))
		batch.Vectors[0].AppendBytes([]byte("key"))
		for i := range distinct + 1 {
			batch.Vectors[1].Children[0].AppendBytes(fmt.Append(nil, i%distinct))
			batch.Vectors[1].Children[1].AppendBytes(fmt.Append(nil, "value", i))
		}
		batch.Vectors[1].AppendSpan(0)
		mapper.convert(batch, 0)
		row := mapper.record.Row
		if got := entryMap(row.Items, true)["0"]; row.Count != 2*distinct || row.Items.Len() != row.Count || got != fmt.Sprint("value", distinct) {
			t.Errorf("%d distinct fields gave %d items, and %s for the repeated one", distinct, row.Count, got)
		}
	}
}

func TestFlagValues(t *testing.T) {
	for text, want := range map[string]time.Duration{"90": 90 * time.Second, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour, "250ms": 250 * time.Millisecond} {
		var d Duration
		if err := d.Set(text); err != nil || time.Duration(d) != want {
			t.Errorf("%s: got %s, %v", text, &d, err)
		}
	}
	for _, text := range []string{"", "0", "10us", "-1s", "d", "1w", "1h2d", "99999d"} {
		if err := (positive{new(Duration)}).Set(text); err == nil {
			t.Errorf("%q was taken for a TTL", text)
		}
	}
	for text, want := range map[string]int64{"0": 0, "7": 7, "0.29%": 29, "100%": 10_000, "0.005%": 0} {
		var s Share
		if err := s.Set(text); err != nil || s.of(10_000) != want {
			t.Errorf("%s of 10000: got %d, %v", text, s.of(10_000), err)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "101%", "NaN", "Inf", "%"} {
		if err := new(Share).Set(text); err == nil {
			t.Errorf("%q was taken for a share", text)
		}
	}
}

func TestAQuestionThatIsNeverAnsweredEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options, start := Defaults(), time.Now()
		err := (&run{options: &options, job: &job{}}).ask(t.Context(), func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		if waited := time.Since(start); fault.KindOf(err) != fault.Temporary || waited > leastWait+time.Duration(options.RetryFor) {
			t.Errorf("gave up after %s with %v", waited, err)
		}
	})
}

func TestBatchesGrowWithDistanceAlone(t *testing.T) {
	for _, c := range []struct {
		distance, perStride time.Duration
		lanes, want         int
	}{
		{200 * time.Microsecond, 3 * time.Millisecond, 6, 1},
		{20 * time.Millisecond, 3 * time.Millisecond, 6, longestStride},
		{20 * time.Millisecond, 3 * time.Millisecond, 200, allStrides / mostLanesAtOnce},
		{20 * time.Millisecond, time.Second, 6, 1}, // a narrow link
	} {
		courier := &courier{run: &run{distance: c.distance, job: &job{Lanes: make([]*lane, c.lanes)}}, stride: 1}
		for range 10 {
			courier.adjustStride(c.distance + time.Duration(courier.stride)*c.perStride)
		}
		if courier.stride != c.want {
			t.Errorf("%+v: got %d", c, courier.stride)
		}
	}
}

func TestLargestRow(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a gigabyte")
	}
	text := column.Of(column.String)
	columns, options := []column.Field{{Name: "k", Type: text}, {Name: "v", Type: text}}, Defaults()
	m, err := newMapping(Source{Columns: columns}, target.Address{Scheme: memcacheScheme}, &options)
	if err != nil {
		t.Fatal(err)
	}
	mapper, value := m.newMapper(func([]byte) uint64 { return 0 }), bytes.Repeat([]byte("v"), 256<<20)
	for size, want := range map[int]string{len(value) - 20: "", len(value): tooLarge} {
		batch := column.NewBatch(column.Types(columns))
		batch.Vectors[0].AppendBytes([]byte("key"))
		batch.Vectors[1].AppendBytes(value[:size])
		if mapper.convert(batch, 0); string(mapper.record.Reason) != want {
			t.Errorf("%d bytes: got %q", size, mapper.record.Reason)
		}
	}
}
