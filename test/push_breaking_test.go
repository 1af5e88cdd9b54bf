package test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

// runWithFilesOf runs hiveport with a limit on the size of files, which stands in for a full disk.
func (p pusher) runWithFilesOf(kilobytes int, args ...string) harness.Result {
	cmd := p.Command(args...)
	cmd.Path, cmd.Args = "/bin/bash", append([]string{"bash", "-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, kilobytes), "bash"}, cmd.Args...)
	return p.Finish(cmd)
}

// The limits fall on the state's files, the spool and the baseline in turn.
func TestNamedPushOutlivesAFullDiskAnywhere(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	push := []string{"push", "users", server.URL(), "--name", "feed", "--changed-only", "--delete-missing", "--force"}
	p.users(20_000)
	p.MustRun(push...)
	p.rows("users", "0|name:user 0,age:0")
	for _, kilobytes := range []int{0, 16, 36, 200} {
		if result := p.runWithFilesOf(kilobytes, push...); result.Code != 5 {
			t.Errorf("with %d kB it exited %d: %s", kilobytes, result.Code, result.Stderr)
		}
	}
	p.want(0, pushCounts{Read: 1, Unchanged: 1, Deleted: 19_999}, push...)
	p.wantReply(server, "1", "DBSIZE")
}

func TestFullDiskLeavesNoHFile(t *testing.T) {
	p := newSlowPusher(t)
	p.users(3000)
	// Each cell repeats the long key, so the file is far larger than the spool.
	query := "select concat(repeat('k', 60), uid), 1 a, 1 b, 1 c, 1 d, 1 e, 1 f, 1 g, 1 h from users"
	result := p.runWithFilesOf(800, "push", query, "hfile:out", "--family", "f", "--compression", "none", "--regions", "1")
	left, _ := os.ReadDir(p.Folder + "/out")
	if p.wantIn(result.Stderr, "hfiles", "jobs resume 1"); result.Code != 5 || len(left) > 0 {
		t.Errorf("it exited %d and left %v", result.Code, left)
	}
	p.want(0, allWritten(3000), "jobs", "resume", "1")
}

func TestRivalRunsOfOneNameLoseNoRow(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	const rows = 3000
	p.users(rows)
	server.Do("SET", 5, "not a hash")
	push := []string{"push", "users", server.URL(), "--name", "feed", "--changed-only", "--delete-missing"}
	p.Fails(3, "1 row was not stored", push...)
	server.Do("DEL", 5)
	var rivals []*runningPush
	for range 3 {
		rivals = append(rivals, p.start(push...), p.start("jobs", "retry", "feed"), p.start("jobs", "resume", "feed"),
			p.start("jobs", "prune", "--older-than", "0"))
	}
	for _, rival := range rivals {
		result := rival.wait()
		turnedAway := func(reason string) bool { return strings.Contains(result.Stderr, reason) }
		// A push that is turned away from the job that it has just recorded leaves that unfinished.
		reasons := []string{"is already running", "there is no job", "would put older values back", "1 row was not stored", "has not reached its end"}
		if result.Code != 0 && !slices.ContainsFunc(reasons, turnedAway) {
			t.Errorf("%q exited %d: %s", rival.Args[1:], result.Code, result.Stderr)
		}
	}
	p.MustRun(push...)
	p.wantUsers(server.Client, rows)
}

func TestOutputThatIsLostFailsTheCommand(t *testing.T) {
	p := newPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	servers.Must(t, err)
	defer full.Close()
	p.Fails(3, "not stored", "push", "select cast(null as int), 1", server.URL())
	for _, args := range [][]string{{"jobs", "rejects", "1"}, {"jobs", "show", "1"}, {"verify", "select 1, 2", server.URL()},
		{"push", "select 1, 2", server.URL(), "--dry-run"}, {"push", "select 1, 2", server.URL(), "--json"}} {
		var said strings.Builder
		cmd := p.Command(args...)
		cmd.Stdout, cmd.Stderr = full, &said
		if err := cmd.Run(); err == nil || !strings.Contains(said.String(), "no space left") {
			t.Errorf("%q gave %v: %s", args, err, &said)
		}
	}
}

func TestPushGivesUpOnServersThatHang(t *testing.T) {
	p := newSlowPusher(t)
	var pushes []*runningPush // side by side, since each waits for its time-out
	for _, c := range [][2]string{{"redis", ""}, {"redis", "$900\r\n# Server"}, {"rediss", ""}, {"memcache", ""}, {"memcache", "STAT pid 1\r\nSTAT"}} {
		pushes = append(pushes, p.start("push", "select 1, 2", c[0]+"://"+servers.NewMute(t, c[1]).Address, "--retry-for", "1s"))
	}
	for _, running := range pushes {
		if result := running.wait(); result.Code != 5 {
			t.Errorf("%q exited %d: %s", running.Args[1:], result.Code, result.Stderr)
		}
	}
}

func TestPushToADistantServer(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	relay := servers.NewRelay(t, server.URL())
	relay.Delay(20 * time.Millisecond)
	const rows = 40_000 // enough for batches to grow
	p.users(rows)
	relay.LoseReply("user 39999")
	p.want(0, allWritten(rows), "push", "users", "redis://"+relay.Address, "--ttl", "1h", "--no-restore", "--verify")
	p.wantUsers(server.Client, rows)
}

// redis_hset names its server without a scheme, so a proxy may first be taken for Redis itself.
func TestPushShortensAPipelineThatAProxyRefuses(t *testing.T) {
	p := newSlowPusher(t)
	tair := servers.NewTair(t)
	const rows = 8000
	p.users(rows)
	p.want(0, allWritten(rows), "push", "users", "redis://"+tair.Address, "--no-restore")
	p.wantUsers(tair.Behind.Client, rows)
}
