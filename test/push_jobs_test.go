package test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hiveport/test/servers"
)

func TestPushKeepsAndRetriesRejects(t *testing.T) {
	p := newPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	p.table("t", "k string, v string", "a|1", `\N|2`, "b|3", "c|4")
	server.Do("MSET", "b", "string", "c", "string")
	push := []string{"push", "t", server.URL(), "--ttl", "1h", "--name", "feed"}
	p.want(0, pushCounts{Read: 4, Written: 1, Rejected: 3}, append(push, "--max-errors", "75%")...)
	result := p.Fails(3, "3 rows were not stored", append(push, "--quiet")...)
	p.wantIn(result.Stderr, "rejected b: WRONGTYPE", `rejected {"k":null,"v":"2"}: the key is NULL`)
	p.wantReply(server, "-1", "TTL", "b")
	p.wantIn(p.MustRun("jobs", "rejects", "feed").Stdout, "NULL\tthe key is NULL\t{\"k\":null,\"v\":\"2\"}\n", "wrong kind of value\t{\"v\":\"4\"}\n")

	p.rows("t")
	server.Do("DEL", "b")
	p.Fails(1, "would put older values back", "jobs", "retry", "1")
	p.want(3, pushCounts{Read: 4, Written: 2, Rejected: 2}, "jobs", "retry", "last")
	server.Do("DEL", "c")
	p.want(0, pushCounts{Read: 4, Written: 3, Rejected: 1}, "jobs", "retry", "2", "--max-errors", "1", "--verify")
	p.wantHash(server.Client, "b", "[v:3]")
	p.wantTTL(server, "c", 3600)

	p.wantIn(p.MustRun("jobs").Stdout, "feed", server.URL())
	p.wantIn(p.MustRun("jobs", "prune").Stdout, "pruned: 0")
	p.wantIn(p.MustRun("jobs", "prune", "--older-than", "0").Stdout, "pruned: 2")
	p.Fails(2, "there is no job", "jobs", "show", "2")
	if left, _ := os.ReadDir(filepath.Join(p.Home, "jobs")); len(left) > 0 {
		t.Errorf("pruning left %v", left)
	}
}

func TestPushStopsPastMaxErrors(t *testing.T) {
	p := newPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	p.users(10_000)
	p.MustRun("push", "select uid, 'x' from users where uid % 10 = 0", server.URL(), "--as", "string")
	result := p.Run("push", "users", server.URL(), "--max-errors", "5", "--json")
	if got := p.summary(result.Stdout); result.Code != 3 || got.Rejected != 6 || got.Unsent < 5000 || got.Written != server.Number("DBSIZE")-1000 {
		t.Errorf("exit %d with %+v, and %s keys", result.Code, got, server.Do("DBSIZE"))
	}
	p.wantIn(result.Stderr, "jobs resume 2 --max-errors")
	p.Fails(1, "first run hiveport jobs resume 2", "jobs", "retry", "2")
	p.want(0, pushCounts{Read: 10_000, Written: 9000, Rejected: 1000}, "jobs", "resume", "2", "--max-errors", "1000")
	if rejects := strings.Count(p.MustRun("jobs", "rejects", "2").Stdout, "\n"); rejects != 1000 {
		t.Errorf("%d rejects are listed", rejects)
	}
}

func TestUnmappableRowsStopAPushBeforeItWrites(t *testing.T) {
	p := newPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	p.users(5000)
	result := p.Fails(3, "nothing was written: 50 rows", "push", "select if(uid % 100 = 0, null, uid), 1 from users", server.URL(), "--max-errors", "49")
	p.wantIn(result.Stderr, "the key is NULL", "jobs resume 1 --max-errors")
	p.wantReply(server, "0", "DBSIZE")
	p.want(0, pushCounts{Read: 5000, Written: 4950, Rejected: 50}, "jobs", "resume", "1", "--max-errors", "50")
}

func TestPushResumesFromItsCheckpoint(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	const rows = 20_000
	p.users(rows)
	running := p.start("push", "users", server.URL(), "--rate", "500", "--name", "feed")
	p.awaitKeys(server, 100)
	p.Fails(5, "job 1 is already running", "jobs", "resume", "1")
	p.Fails(5, `a job named "feed" is already running`, "push", "users", server.URL(), "--name", "feed")
	p.wantIn(p.MustRun("jobs", "prune", "--older-than", "0").Stdout, "pruned: 0")
	p.wantIn(p.MustRun("jobs", "show", "1").Stdout, "running")
	servers.Must(t, running.Process.Signal(os.Interrupt))
	result := running.wait()
	interrupted := p.summary(result.Stdout).Written
	if p.wantIn(result.Stderr, "jobs resume 1"); result.Code != 130 || interrupted == 0 {
		t.Fatalf("exit %d with %d written", result.Code, interrupted)
	}

	p.rows("users", "1|name:changed")
	running = p.start("jobs", "resume", "feed")
	servers.Await(t, func() error {
		if p.summary(p.MustRun("jobs", "show", "1", "--json").Stdout).Written == interrupted {
			return fmt.Errorf("no checkpoint after %d rows", interrupted)
		}
		return nil
	})
	running.kill()
	saved := p.summary(p.MustRun("jobs", "show", "1", "--json").Stdout)
	server.Do("CONFIG", "RESETSTAT")
	p.want(0, allWritten(rows), "jobs", "resume", "last", "--rate", "0", "--no-restore")
	if sent := server.Calls("hmset"); sent != saved.Unsent {
		t.Errorf("%d rows were left at the checkpoint, and %d were sent", saved.Unsent, sent)
	}
	p.wantUsers(server.Client, rows)
	if left, _ := os.ReadDir(filepath.Join(p.Home, "jobs", "1")); len(left) > 0 {
		t.Errorf("the finished job still has %v", left)
	}
}

func TestPushResumesAfterTheDiskFills(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	const rows = 30_000
	p.users(rows)
	limited := func(args ...string) string {
		result := p.runWithFilesOf(512, args...)
		if result.Code != 5 {
			t.Fatalf("%q exited %d: %s", args, result.Code, result.Stderr)
		}
		return result.Stderr
	}
	p.wantIn(limited("push", "users", server.URL()), "jobs resume 1")
	p.wantReply(server, "0", "DBSIZE")
	p.want(0, allWritten(rows), "jobs", "resume", "1")
	p.wantUsers(server.Client, rows)

	p.Fails(3, "--max-errors", "push", "users", server.URL(), "--as", "set", "--max-errors", "0")
	p.wantIn(limited("jobs", "resume", "2", "--max-errors", "100%"), "jobs resume 2") // now the rejects do not fit
	p.want(0, pushCounts{Read: rows, Rejected: rows}, "jobs", "resume", "2")
	if rejects := strings.Count(p.MustRun("jobs", "rejects", "2").Stdout, "\n"); rejects != rows {
		t.Errorf("%d rejects are listed", rejects)
	}
}

func TestPushStopsAtAFullOrDeadServer(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7, "maxmemory 3mb")
	const rows = 50_000
	p.users(rows)
	result := p.Run("push", "users", server.URL(), "--retry-for", "1s", "--json")
	p.wantIn(result.Stderr, `key \"`, `\" was not stored`, "the server is full", "jobs resume 1")
	if got := p.summary(result.Stdout); result.Code != 3 || got.Rejected != 0 || got.Unsent == 0 {
		t.Errorf("exit %d with %+v", result.Code, got)
	}
	server.Do("CONFIG", "SET", "maxmemory", "0")
	server.Do("HSET", "whole", "old", "1")
	server.Do("CONFIG", "SET", "maxmemory", "1")
	p.Fails(3, "the server is full", "push", "select 'whole', 2", server.URL(), "--replace", "--no-restore", "--retry-for", "1s")
	p.wantHash(server.Client, "whole", "[old:1]")

	server.Kill()
	p.Fails(5, "connection refused", "jobs", "resume", "1")
	p.Fails(5, "connection refused", "push", "users", server.URL())
	server.Start()
	server.Do("CONFIG", "SET", "maxmemory", "0")
	p.wantIn(p.want(0, allWritten(rows), "jobs", "resume", "1", "--retry-for", "1m").Stderr, "restarted")
	p.wantUsers(server.Client, rows)
}

func TestPushMindsEvictions(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7, "maxmemory 3mb", "maxmemory-policy allkeys-lru")
	p.users(60_000)
	p.Fails(1, "cannot fit in "+server.Address, "push", "users", server.URL())
	server.Do("CONFIG", "SET", "maxmemory", "2mb") // of which the empty server takes nearly half
	p.Fails(1, "cannot fit", "push", "select uid, 1 a, 2 b, 3 c from users limit 20000", server.URL())
	server.Do("CONFIG", "SET", "maxmemory", "3mb")
	p.wantReply(server, "0", "DBSIZE")
	forced := p.MustRun("push", "users", server.URL(), "--force", "--json")
	p.wantIn(forced.Stderr, "evicting keys")
	if strings.Contains(forced.Stdout, `"evictions":0`) {
		t.Errorf("no evictions are counted: %s", forced.Stdout)
	}
}

// A busy machine can only make these slower.
func TestPushAndVerifyKeepToTheirLimits(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	p.users(2000) // of at least 20 bytes
	for _, args := range [][]string{
		{"push", "users", server.URL(), "--rate", "2000"},
		{"verify", "users", server.URL(), "--byte-rate", "40kB"},
		{"-e", "set hiveport.rate=2000; select sum(redis_hset('" + server.Address + "', uid, attrs)) from users"},
		{"push", "select * from users limit 250", server.URL(), "--max-latency", "1ns", "--rate", "1000"},
	} {
		start := time.Now()
		if p.MustRun(args...); time.Since(start) < 500*time.Millisecond {
			t.Errorf("%q took only %s", args, time.Since(start))
		}
	}
}

func TestPushShowsProgressOnATerminal(t *testing.T) {
	p := newSlowPusher(t)
	server := servers.NewRedis(t, servers.Redis7)
	p.users(2000)
	cmd := p.Command("push", "users", server.URL(), "--rate", "1000")
	cmd.Path, cmd.Args = "/usr/bin/script", []string{"script", "-qec", strings.Join(cmd.Args, " "), os.DevNull}
	p.wantIn(p.Finish(cmd).Stdout, "sending   [=", " rows/s  ", "s left", "\r\x1b[Kjob 1: 2,000 rows read, 2,000 written")
}

func TestPasswordsAreNeitherStoredNorPrinted(t *testing.T) {
	p := newPusher(t)
	const password = "s3cr3t/p@ss"
	server := servers.NewRedis(t, servers.Redis7, "requirepass "+password)
	p.users(10)
	url := "redis://:" + password + "@" + server.Address
	printed := p.Fails(1, "needs a password", "push", "users", server.URL()).Stderr
	printed += p.Fails(1, "refused the user name or the password", "push", "users", "redis://:not-"+password+"@"+server.Address).Stderr
	printed += p.Fails(4, "nowhere", "-e", "select redis_hset('redis://"+password+"@"+server.Address+"', uid, nowhere) from users").Stderr
	for gap := 0; gap < 60; gap += 6 { // an error shows only part of a long line
		printed += p.Fails(4, "nowhere", "-e", "select nowhere,"+strings.Repeat(" ", gap)+"redis_hset('"+url+"', uid, attrs) from users").Stderr
	}
	printed += p.MustRun("-e", "select redis_hset('"+url+"', uid, attrs) from users").Stderr
	printed += p.Fails(3, "--max-errors", "push", "users", url, "--as", "set", "--max-errors", "0", "--hiveconf", "hive.my.password="+password).Stderr
	printed += p.Fails(1, "needs a password", "jobs", "resume", "last").Stderr
	printed += p.Fails(2, "another target", "jobs", "resume", "last", url+"/1").Stderr
	printed += p.Fails(3, "--max-errors", "jobs", "resume", "last", url).Stderr
	printed += p.Fails(3, "--max-errors", "jobs", "resume", "last", "--password-file", p.Write("password", password+"\n")).Stderr
	p.Env = []string{"HIVEPORT_REDIS_PASSWORD=" + password}
	printed += p.MustRun("verify", "users", server.URL()).Stderr + p.MustRun("jobs", "--json").Stdout
	servers.Must(t, filepath.WalkDir(p.Home, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		printed += string(content)
		return err
	}))
	if at := strings.Index(printed, "s3cr3t"); at >= 0 {
		t.Errorf("the password shows in %q", printed[max(at-100, 0):at+6])
	}
}
