package funcs

import (
	"sync/atomic"
	"testing"
)

func TestAHistogramStopsWithinItsGroup(t *testing.T) {
	c := &Call{Session: &Session{Stopped: new(atomic.Bool)}}
	for _, want := range []int{3, 0} {
		if h := c.streamedHistogram([]float64{1, 2, 3}, 10); len(h.centres) != want {
			t.Errorf("got %v, want %d bins", h, want)
		}
		c.Stopped.Store(true)
	}
}
