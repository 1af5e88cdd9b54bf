package test

import (
	"fmt"
	"testing"

	"hiveport/test/servers"
)

func TestPushAtItsStatedLimits(t *testing.T) {
	p := newSlowPusher(t)
	redis, memcached := servers.NewRedis(t, servers.Redis7), servers.NewMemcached(t)
	// Of each two rows the first is just within a limit, and the second just past it.
	for _, c := range []struct {
		columns string
		limit   int64
		args    []string
	}{
		{"repeat('k', cast(n as int)), 1", 250, []string{"memcache://" + memcached.Address}},
		{"repeat('k', cast(n as int)), 1", 32767, []string{"hfile:out", "--family", "f"}},
		{"n, 1, 2000000000 - n ends", 1_000_000_000, []string{redis.URL(), "--expire-at", "ends"}},
		{"n, 1, n v", 1<<53 - 1, []string{"tair://" + redis.Address, "--as", "exstring", "--version", "v", "--dry-run"}},
	} {
		query := fmt.Sprintf("select %s from (select explode(array(%dL, %dL)) n) x", c.columns, c.limit, c.limit+1)
		if got := p.summary(p.Run(append([]string{"push", query, "--json"}, c.args...)...).Stdout); got != (pushCounts{Read: 2, Written: 1, Rejected: 1}) {
			t.Errorf("%s at %d: %+v", c.columns, c.limit, got)
		}
	}

	keep := func(rows int) []string {
		return []string{"push", fmt.Sprint("select * from users where uid < ", rows), redis.URL(), "--name", "feed", "--delete-missing"}
	}
	p.users(10)
	p.want(0, allWritten(10), keep(10)...)
	p.Fails(1, "more than half", keep(4)...)
	p.want(0, pushCounts{Read: 5, Written: 5, Deleted: 5}, keep(5)...)
}
