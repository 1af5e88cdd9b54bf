package ingest

import (
	"strconv"
	"testing"
)

func TestRequestsShareAGroupWhileTheyNameFewEnoughPartitions(t *testing.T) {
	names := make([]string, MaxPartitions)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	l := &lane{queue: []*entry{{names: names}, {names: names}, {names: []string{"another"}}}}
	if first, second := l.take(), l.take(); len(first) != 2 || len(second) != 1 {
		t.Errorf("the groups have %d and %d requests", len(first), len(second))
	}
}
