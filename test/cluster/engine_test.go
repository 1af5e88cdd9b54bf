package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hiveport/test/servers"
)

const (
	everyType = `with numbers as (select explode(array(2, 3, 1)) n)
select n, n, cast(n / 10 as float), cast(n as decimal(5,2)), cast(concat('150', n, '-01-02 03:04:05.123456') as timestamp),
  cast('0001-02-03' as date), map(n, array('a"\t', '')), named_struct('none', cast(null as int), 'yes', n > 2)
from numbers order by 1 desc limit 2 -- the rest is left out`
	everyTypeRows = "3\t3\t0.3\t3.00\t1503-01-02 03:04:05.123456\t0001-02-03\t" + `{3:["a\"\t",""]}` + "\t" + `{"none":null,"yes":true}` + "\n" +
		"2\t2\t0.2\t2.00\t1502-01-02 03:04:05.123456\t0001-02-03\t" + `{2:["a\"\t",""]}` + "\t" + `{"none":null,"yes":false}` + "\n"
)

func TestRowsComeAsFilesOrElseThroughTheConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, c *client) {
		result := c.MustRun("-e", everyType, "--quiet")
		same(t, "as files", result.Stdout+result.Stderr, everyTypeRows)

		result = c.MustRun("-e", everyType, "--scratch", filepath.Join(c.Write("file", ""), "below"))
		same(t, "through the connection", result.Stdout, everyTypeRows)
		if !strings.Contains(result.Stderr, "through the connection instead") {
			t.Errorf("there is no notice in %q", result.Stderr)
		}
	})
}

func TestValuesArriveExactlyOrFailTheQuery(t *testing.T) {
	c := newClient(t, servers.HiveEngine)
	latin := c.table("k string, v string", "caf\xe9\x01\\N\n")
	query := "select k, map(v, 1), cast('1582-10-10' as date), cast('1969-12-31 23:59:58.5' as timestamp) from " + latin
	same(t, "as files", c.SQL(query), "caf\xe9\t{null:1}\t1582-10-10\t1969-12-31 23:59:58.5\n")
	redis := servers.NewRedis(t, servers.Redis7)
	c.report(0, "push", "select 1, array(k) from "+latin, redis.URL(), "--as", "list")
	same(t, "inside an array", redis.Do("LINDEX", 1, 0), "caf\xe9")
	c.Fails(1, "column 1 of the query has U+FFFD", "-e", "select k, null from "+latin)
	c.Fails(1, "within a second of the start of 1970", "-e", "select array(cast('1969-12-31 23:59:59.999' as timestamp))")
}

func TestSettingsAndErrors(t *testing.T) {
	onBoth(t, func(t *testing.T, c *client) {
		listed := c.SQL("set hiveport.rate=5; set mapreduce.job.queuename=etl; set")
		if !regexp.MustCompile(`queuename[=\t]etl\n`).MatchString(listed) || strings.Contains(listed, "hiveport.rate") {
			t.Errorf("the server should have the queue, and not the rate: %s", listed)
		}
		c.Fails(4, "nope", "-e", "select nope")
		failed := c.Run("-e", "select assert_true(n < 2) is null from (select explode(array(1, 2)) n) x")
		if failed.Code != 1 || !regexp.MustCompile("assertion failed|is not true").MatchString(failed.Stderr) || strings.Contains(failed.Stderr, "\tat ") {
			t.Errorf("want the task's own error, without its stack; got %d and %s", failed.Code, failed.Stderr)
		}
	})
}

func TestSparkSyntaxAndTimeZone(t *testing.T) {
	c := newClient(t, servers.SparkEngine)
	same(t, "rows", c.SQL(`set spark.sql.session.timeZone=Asia/Shanghai;
		select transform(array(id), x -> x + 1), null, timestamp_seconds(0), current_timezone() from range(1)`),
		"[1]\tNULL\t1970-01-01 08:00:00\tAsia/Shanghai\n")
	same(t, "in Hive's words", c.SQL("set time zone 'Asia/Tokyo'; select from_unixtime(0)"), "1970-01-01 09:00:00\n")
	result := c.MustRun("-e", "set day=7; select '${day}', '${night}'")
	same(t, "variables", result.Stdout, "7\t\n")
	if strings.Contains(result.Stderr, "${day}") || !strings.Contains(result.Stderr, "${night} has no value") {
		t.Errorf("only the second variable has no value: %s", result.Stderr)
	}
	// Spark cuts short its description of a struct of more than 25 fields.
	wide := c.SQL("set spark.sql.session.timeZone=Asia/Shanghai; select struct(" + strings.Repeat("0, ", 29) + "timestamp_seconds(0))")
	if !strings.HasSuffix(wide, `"col30":"1970-01-01 08:00:00"}`+"\n") {
		t.Errorf("a wide struct is %s", wide)
	}
}

func TestTransactionalTableAndJavaFunction(t *testing.T) {
	c, redis, table := newClient(t, servers.HiveEngine), servers.NewRedis(t, servers.Redis7), servers.UniqueName()
	setUp := c.Write("init.hql", `set hive.support.concurrency=true; set hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
		set hive.stats.column.autogather=false; create temporary function call_java as 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFReflect2'`)
	c.MustRun("-i", setUp, "-e", fmt.Sprintf(`create table %s (id int, name string) stored as orc tblproperties ('transactional'='true');
		insert into %[1]s values (1, 'ann'), (2, 'bob'), (3, 'cy'); update %[1]s set name = 'bea' where id = 2; delete from %[1]s where id = 3`, table))
	c.MustRun("-i", setUp, "push", "select id, call_java(name, 'toUpperCase') from "+table, redis.URL(), "--as", "string", "--verify", "--name", "acid", "--changed-only")
	same(t, "values", redis.Do("MGET", 1, 2, 3), "[ANN BEA <nil>]")

	c.Env = []string{"HIVEPORT_METASTORE=thrift://127.0.0.1:11083"}
	c.Fails(4, "--engine", "-e", "select * from "+table)
	c.Fails(4, "--engine", "-i", setUp, "-e", "select 1")
	c.Fails(4, "--engine", "-e", "select call_java('a')")
}

func TestFunctionForm(t *testing.T) {
	onBoth(t, func(t *testing.T, c *client) {
		redis, users := servers.NewRedis(t, servers.Redis7), c.users(100)
		// The cluster has neither the class nor the function, and would fail if it were sent either.
		same(t, "rows", c.SQL(fmt.Sprintf(`add jar /no/longer/there.jar;
			create temporary function redis_hset as 'com.example.RedisHset';
			select sum(case when id < 90 then redis_hset('%s', concat('u:', id), map('name', name)) end), count(*) from %s;
			with few as (select * from %[2]s where id > 97)
			select name, redis_hset('%[1]s', name, map('n', count(*))) from few group by name order by name`, redis.Address, users)),
			"90\t100\nuser98\t1\nuser99\t1\n")
		same(t, "keys", redis.Do("DBSIZE"), 92)
		same(t, "values", redis.Do("HGET", "u:7", "name")+redis.Do("HGET", "user99", "n"), "user71")
		c.Fails(4, "a statement other than SELECT", "-e", fmt.Sprintf("create table never as select redis_hset('%s', name, map('a', 1)) from %s", redis.Address, users))
	})
}

func TestInterruptionAndCrash(t *testing.T) {
	onBoth(t, func(t *testing.T, c *client) {
		// The query's script leaves a trace, and then waits while the file hold exists.
		users, trace, hold := c.users(1000), filepath.Join(c.Folder, "trace"), c.Write("hold", "")
		script := c.Write("slow.sh", fmt.Sprintf("if [ -e %s ]; then touch %s; fi; while [ -e %[1]s ]; do sleep 0.1; done; cat", hold, trace))
		query := fmt.Sprintf("select transform(id, name) using 'sh %s' as (id, name) from %s", script, users)
		running := func() bool { _, err := os.Stat(trace); return err == nil }
		redis := servers.NewRedis(t, servers.Redis7)
		process, wait := c.begin(running, "push", query, redis.URL())
		first := c.scratchFolders()[0]
		about, err := os.Stat(first)
		servers.Must(t, err)
		same(t, "the scratch folder's mode", about.Mode().Perm(), "-rwx------")
		before := sparkCancellations()
		servers.Must(t, process.Signal(os.Interrupt))
		if c.url == servers.SparkEngine.URL() { // Hive's log does not tell
			servers.Await(t, func() error {
				if sparkCancellations() == before {
					return errors.New("no job of Spark's has been cancelled")
				}
				return nil
			})
		}
		servers.Must(t, os.Remove(hold)) // neither engine can end a task that waits for its script
		if result := wait(); result.Code != 130 {
			t.Fatalf("%+v", result)
		}

		c.Write("hold", "") // so that the next run cannot end before it is killed
		process, wait = c.begin(func() bool { return slices.ContainsFunc(c.scratchFolders(), func(f string) bool { return f != first }) }, "jobs", "resume", "last")
		servers.Must(t, process.Kill())
		wait()
		servers.Must(t, os.Remove(hold))
		c.Env = nil // the job knows its engine
		if report := c.report(0, "jobs", "resume", "last"); report.Written != 1000 || redis.Number("DBSIZE") != 1000 {
			t.Errorf("the resumed job has written %d rows, and Redis has %s", report.Written, redis.Do("DBSIZE"))
		}
		c.MustRun("--engine", c.url, "-e", "select 1") // which clears away what a cancelled task wrote at the last moment
	})
}

func sparkCancellations() int {
	log, _ := os.ReadFile(servers.SparkEngine.Path("log/spark-thrift.log")) // there is none if only Hive is tested
	return strings.Count(string(log), "was cancelled")
}
