package cluster

import (
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

func TestDistributeKeepsEveryByteAndTheSecret(t *testing.T) {
	onBoth(t, func(t *testing.T, c *client) {
		password := rand.Text()
		redis, users := servers.NewRedis(t, servers.Redis7), c.users(1000)
		redis.Do("SET", "k\t5", "not a hash")
		redis.Do("CONFIG", "SET", "requirepass", password) // the test's own connection stays logged in
		c.Env = append(c.Env, "HIVEPORT_REDIS_PASSWORD="+password)
		query := `select if(id = 6, null, concat('k\t', id)) k, concat(name, '\n\\N') text, unhex('00ff0a09') raw, cast(null as string) nothing,
			array('', null, 'a,b') list from (select * from ` + users + ` union all select * from ` + users + ` where id < 3) u`
		report := c.report(3, "push", query, redis.URL(), "--distribute", "3", "--verify")
		same(t, "read, written, skipped, rejected and verified", []int64{report.Read, report.Written, report.Skipped, report.Rejected, report.Verified.Checked},
			[]int{1003, 998, 3, 2, 998})
		same(t, "a hash", redis.Client.HGetAll(t.Context(), "k\t7").Val(), map[string]string{"text": "user7\n\\N", "raw": "\x00\xff\n\t", "list": `["",null,"a,b"]`})

		redis.Do("DEL", "k\t5")
		same(t, "written after a retry", c.report(3, "jobs", "retry", "last").Written, 999)
		same(t, "the retried row", redis.Do("HGET", "k\t5", "text"), "user5\n\\N")
		for _, folder := range []string{c.Home, servers.HiveEngine.Path("log"), servers.SparkEngine.Path("spark")} {
			same(t, "files with the password", filesWith(folder, password), "[]")
		}
	})
}

func TestDistributeMeetsDuplicatesBeforeWriting(t *testing.T) {
	c, memcached := newClient(t, servers.SparkEngine), servers.NewMemcached(t)
	url, query := "memcache://"+memcached.Address, "select id % 10 k, id from range(0, 1000, 1, 4)"
	c.Fails(1, "nothing was written: 10 keys are repeated", "push", query, url, "--distribute", "2")
	// 300 MB are checked by the workers, and not here.
	c.Fails(1, "nothing was written: 10 keys are repeated", "push", "select id % 10 k, concat(id, repeat('x', 100000)) from range(0, 3000, 1, 4)",
		url, "--distribute", "2")
	same(t, "before", memcached.Ask("get 3"), "END")
	c.report(0, "push", query+" order by id", url, "--distribute", "2", "--duplicates", "last")
	same(t, "the last", memcached.Ask("get 3"), "993")
}

func TestDistributeToTair(t *testing.T) {
	c, tair := newClient(t, servers.SparkEngine), servers.NewTair(t)
	send := func(code int, query string) []int64 {
		report := c.report(code, "push", query, "tair://"+tair.Address, "--as", "exstring", "--version", "n", "--distribute", "2", "--verify")
		return []int64{report.Written, report.Rejected, report.Verified.Checked}
	}
	same(t, "written, rejected and verified", send(0, "select id, 'old' v, 50 n from range(0, 100, 1, 2)"), []int{100, 0, 100})
	same(t, "with 40 stale versions", send(3, "select id, 'new' v, if(id < 40, 49, 51) n from range(0, 100, 1, 2)"), []int{60, 40, 60})
}

func TestDistributeToHBase(t *testing.T) {
	var hbase *servers.HBase
	c, table := newClient(t, servers.SparkEngine, func() { hbase = servers.NewHBase(t) }), servers.UniqueName()
	url, scratch := "hbase://"+hbase.ZooKeeper+"/"+table, hbase.HDFS+servers.NewHDFSFolder(t)
	load := func(value, to string, flags ...string) {
		query := fmt.Sprintf("select format_string('row%%05d', id) k, %s v from range(0, 6000, 1, 3)", value)
		report := c.report(0, append([]string{"push", query, to, "--family", "f", "--distribute", "2", "--scratch", scratch}, flags...)...)
		same(t, "written", report.Written, 6000)
	}
	load("id", url, "--regions", "4")
	same(t, "regions", strings.Count(hbase.Must(t, "regions", table), "\n"), 4)
	same(t, "files", strings.Count(hbase.Must(t, "files", table), "\n"), 4)
	same(t, "cells", strings.Count(hbase.Must(t, "cells", table), "\n"), 6000)

	load("if(id < 10, id, null)", url, "--verify")
	same(t, "cells after NULLs", strings.Count(hbase.Must(t, "cells", table), "\n"), 10)

	folder := hbase.HDFS + servers.NewHDFSFolder(t)
	load("id", "hfile:"+folder, "--timestamp", fmt.Sprint(time.Now().Add(time.Hour).UnixMilli()))
	c.MustRun("bulkload", folder, url)
	same(t, "cells from the files", strings.Count(hbase.Must(t, "cells", table), "\n"), 6000)
	if left := hbase.Must(t, "children", scratch); strings.Contains(left, "scratch-") {
		t.Errorf("left on HDFS: %s", left)
	}
}

// TestDistributeSurvivesFaults leaves Spark with one worker, whose spare core takes the lost executor's place.
func TestDistributeSurvivesFaults(t *testing.T) {
	const rows, rate = 6000, 2000
	c, redis := newClient(t, servers.SparkEngine), servers.NewCluster(t, servers.Redis7, false)
	query := fmt.Sprintf("select id, concat('user', id) name from range(0, %d, 1, 2)", rows)
	sending := func() bool { return redis.Keys() > 0 }
	process, wait := c.begin(sending, "push", query, redis.URL(), "--distribute", "2", "--rate", "100")
	servers.Must(t, process.Signal(os.Interrupt))
	if result := wait(); result.Code != 130 {
		t.Fatalf("%+v", result)
	}

	before := redis.Keys()
	_, wait = c.begin(func() bool { return redis.Keys() > before+rows/10 }, "jobs", "resume", "last", "--rate", fmt.Sprint(rate))
	servers.Must(t, servers.SparkEngine.Kill("spark-worker2"))
	if result := wait(); result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	same(t, "written", c.report(0, "jobs", "show", "last").Written, rows)
	same(t, "keys", redis.Keys(), rows)
	same(t, "verified", *c.report(0, "verify", query, redis.URL()).Verified, fmt.Sprintf("{%d 0 0}", rows))
}

func TestRefusals(t *testing.T) {
	h, redis := harness.New(t), servers.NewRedis(t, servers.Redis7)
	h.Fails(2, "--distribute needs --engine", "push", "select 1, 2", redis.URL(), "--distribute", "2")
	h.Fails(2, "from 1 to 2000", "push", "select 1, 2", redis.URL(), "--distribute", "0")
	h.Fails(2, "--changed-only", "push", "select 1, 2", redis.URL(), "--distribute", "2", "--name", "n", "--changed-only")
	h.Fails(2, "does not go with redis_hset", "-e", "set hiveport.distribute=2; select redis_hset('"+redis.Address+"', 'k', map('a', 1))")
	h.Fails(2, "hive2://HOST:PORT", "--engine", redis.URL(), "-e", "select 1")
	result := h.Fails(5, "connection refused", "--engine", "jdbc:hive2://127.0.0.1:"+servers.FreePort()+"/;user=u;password=hunter2", "-e", "select 1")
	same(t, "the password shows", strings.Contains(result.Stderr, "hunter2"), false)
}

func TestInterruptionStopsTheWorkers(t *testing.T) {
	c, redis := newClient(t, servers.HiveEngine), servers.NewRedis(t, servers.Redis7)
	const rate = 20
	process, wait := c.begin(func() bool { return redis.Number("DBSIZE") > 0 },
		"push", c.users(5000), redis.URL(), "--distribute", "1", "--rate", strconv.Itoa(rate), "--duplicates", "any", "--force")
	before := redis.Number("DBSIZE")
	servers.Must(t, process.Signal(os.Interrupt))
	same(t, "exit code", wait().Code, 130)
	// Hive alone lets them go on for twenty seconds.
	if more := redis.Number("DBSIZE") - before; more > 15*rate {
		t.Errorf("%d more keys were written", more)
	}
}
