package test

import (
	"fmt"
	"strings"
	"testing"

	"hiveport/test/servers"
)

func TestLastCallOfTheFunctionWins(t *testing.T) {
	p := newPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	p.table("t", "k int, n int")
	// The first file is long, so that a second thread is done with the last before it.
	for file, rows := range []int{60_000, 10} {
		var lines strings.Builder
		for row := range rows {
			fmt.Fprintf(&lines, "%d|%d\n", row%10, file*100_000+row)
		}
		p.Write(fmt.Sprint("t/part", file), lines.String())
	}
	run := func(fields, from string) string {
		result := p.MustRun("--threads", "4", "-e", fmt.Sprintf("select sum(redis_hset('%s', k, %s)) from %s", server.Address, fields, from))
		wantSame(t, "stored", result.Stdout, "60010\n")
		return result.Stderr
	}
	p.wantIn(run("map('n', n)", "t"), "reading the rows again", "60,010 rows read, 60,010 written")
	p.wantHash(server.Client, "7", "[n:100007]")
	run("map('n', n)", "(select * from t order by abs(n - 30000) desc) x")
	p.wantHash(server.Client, "3", "[n:30003]")
	if said := run("map('n', k)", "t"); strings.Contains(said, "again") {
		t.Errorf("rows that agree were read twice: %s", said)
	}
}
