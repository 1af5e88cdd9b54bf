package test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hiveport/test/harness"
)

func TestScriptsTakeVariablesAsTheHiveCommandDoes(t *testing.T) {
	h := harness.New(t)
	h.Env = []string{"PLACE=env"}
	h.Write("init.hql", "create database shop; set hivevar:nested=${a}!;")
	h.Write("daily.hql", "\uFEFF-- it's a comment; with a semicolon\r\nset mapred.max.split.size=4194304;  -- tuning\r\n"+
		"add jar /opt/udf/*.jar;\r\nuse shop;\r\n"+
		"select '${a}', '${hivevar:nested}', '${hiveconf:b}', '${env:PLACE}', '${d}', '${unset}', current_database();\r\nquit;\r\nselect 2;")
	got := h.MustRun("-S", "-i", "init.hql", "-f", "daily.hql", "--hivevar", "a=x=1,2", "-hiveconf", "b=conf", "-d", "d=defined")
	if want := "x=1,2\tx=1,2!\tconf\tenv\tdefined\t${unset}\tshop\n"; got.Stdout != want {
		t.Errorf("got %q, want %q", got.Stdout, want)
	}
	if !strings.Contains(got.Stderr, "${unset} has no value") {
		t.Errorf("no warning in %q", got.Stderr)
	}
}

func TestMistakesHaveTheirExitCodes(t *testing.T) {
	h := harness.New(t)
	h.SQL("create table orders (customer_id int) partitioned by (ds string, h int)")
	h.Write("bad.hql", "select 1;\n\nselect custmer_id\n  from orders;")
	h.Fails(4, "bad.hql:3:8: ", "-f", "bad.hql")
	for message, script := range map[string]string{
		"closest match: customer_id":      "select custmer_id from orders",
		"closest match: orders":           "describe ordres",
		"add IF NOT EXISTS":               "create table orders (a int)",
		"two columns named ds":            "create table t (ds string) partitioned by (ds string)",
		"partition key h needs a value":   "alter table orders add partition (ds='a')",
		"partition key ds needs a value":  "insert into orders partition (ds, h=1) values (1, 'a')",
		"cannot be a value of partition":  "alter table orders add partition (ds='a', h='x')",
		"RCFILE is not supported":         "create table t (a int) stored as rcfile",
		"transactional (ACID)":            "create table t (a int) tblproperties ('transactional'='true')",
		"cannot name a database or table": "create database `../up`",
		"no file matches":                 "load data local inpath 'absent' into table orders partition (ds='a', h=1)",
		"never finish expanding":          "set hivevar:a=${a}${a}; select '${a}'",
		"com.example.Udf is not":          "create temporary function f as 'com.example.Udf'",
	} {
		h.Fails(4, message, "-e", script)
	}
	h.Fails(2, "unknown flag", "--nope")
	h.Fails(2, "put it in quotes after -e", "select 1")
	h.Fails(2, "no such file", "-f", "absent.hql")
	h.Fails(2, "NAME=VALUE", "--hivevar", "a", "-e", "select 1")
	h.Fails(2, "512MB", "--memory-limit", "512", "-e", "select 1")
	if got := h.Fails(4, "went on", "-e", "set hive.cli.errors.ignore=true; select nope; select 2; exit"); got.Stdout != "2\n" {
		t.Errorf("the script stopped: %q", got.Stdout)
	}
}

func TestAnErrorHidesAPasswordInItsSourceLine(t *testing.T) {
	got := harness.New(t).Fails(4, "redis://", "-e", "select redis_hset('redis://:hunter2@127.0.0.1:1', nope, map())")
	if strings.Contains(got.Stderr, "hunter2") {
		t.Error(got.Stderr)
	}
}

func TestJSONRowsAndErrors(t *testing.T) {
	got := harness.New(t).Run("--json", "-e", `select 1 a, 'x"' b, map(1, array(1.5)) c, cast(null as int) d; selec`)
	if want := `{"a":1,"b":"x\"","c":{"1":[1.5]},"d":null}` + "\n"; got.Stdout != want {
		t.Errorf("got %s", got.Stdout)
	}
	var failure struct {
		Type string
		Line int
		Code int `json:"exit_code"`
	}
	if err := json.Unmarshal([]byte(got.Stderr), &failure); err != nil || failure.Type != "error" || failure.Line != 1 || failure.Code != 4 {
		t.Errorf("%v in %s", err, got.Stderr)
	}
}

func TestAFlagBeatsAVariableWhichBeatsTheFile(t *testing.T) {
	h := harness.New(t)
	h.Write("hiveport.toml", `warehouse = "from-file"`)
	check := func(name, want string, args ...string) {
		t.Helper()
		got := h.MustRun(append(args, "-e", "create database "+name+"; describe database "+name)...).Stdout
		if !strings.Contains(got, filepath.Join(h.Folder, want, name+".db")) {
			t.Errorf("want %s in %s", want, got)
		}
	}
	check("a", "from-file")
	h.Env = []string{"HIVEPORT_WAREHOUSE=from-variable"}
	check("b", "from-variable")
	check("c", "from-flag", "--warehouse", "from-flag")
	h.Env = []string{"HIVEPORT_QUIET=false"}
	if said := h.MustRun("-S", "-e", "drop table absent").Stderr; said != "" {
		t.Errorf("-S gave way to the variable: %s", said)
	}
	h.Write("hiveport.toml", `warehous = "x"`)
	h.Fails(2, `unknown key "warehous"`, "-e", "select 1")
}

func TestCtrlCStopsAQueryAndLeavesNoScratchFiles(t *testing.T) {
	h := harness.New(t)
	h.Write("n/rows", strings.Repeat("1\n2\n3\n", 20_000))
	cmd := h.Command("-e", "create external table n (a int) location 'n'; select 'ready';"+
		"select sum(x.a * y.a * z.a) from n x cross join n y cross join n z")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(line, err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	if left, _ := filepath.Glob(filepath.Join(h.Home, "tmp", "*")); cmd.ProcessState.ExitCode() != 130 || len(left) > 0 {
		t.Errorf("%v, leaving %v", cmd.ProcessState, left)
	}
}

func TestACopiedHomeUsesItsOwnFiles(t *testing.T) {
	h := harness.New(t)
	h.SQL("create database d; create table d.t (a int) partitioned by (p int); insert into d.t values (1, 2)")
	copied := filepath.Join(h.Folder, "a copy?#%")
	if err := os.CopyFS(copied, os.DirFS(h.Home)); err != nil {
		t.Fatal(err)
	}
	if got := h.MustRun("--home", copied, "-e", "select * from d.t; drop database d cascade").Stdout; got != "1\t2\n" {
		t.Errorf("the copy has %q", got)
	}
	if got := h.SQL("select * from d.t"); got != "1\t2\n" {
		t.Errorf("the original has %q", got)
	}
}

func TestProcessesShareANewHome(t *testing.T) {
	h := harness.New(t)
	var runs []*exec.Cmd
	for range 6 {
		cmd := h.Command("-S", "-e", "create table if not exists t (a int) partitioned by (p int); insert into t values (1, 1), (1, 2)")
		cmd.Stderr = t.Output()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		runs = append(runs, cmd)
	}
	for _, cmd := range runs {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	if got := h.SQL("select p, sum(a) from t group by p order by p"); got != "1\t6\n2\t6\n" {
		t.Errorf("got %q", got)
	}
}

func TestAShellIsOfferedAFlagsChoices(t *testing.T) {
	h := harness.New(t)
	for flag, want := range map[string]string{"--nulls": "delete\nkeep\n", "--output-format": "tsv\ncsv\n", "--as": "hash\n"} {
		if got := h.MustRun("__complete", "push", flag, "").Stdout; !strings.Contains(got, want) {
			t.Errorf("%s: %q", flag, got)
		}
	}
}
