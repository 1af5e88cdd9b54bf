package test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

func filesOf(t *testing.T, h *harness.Hiveport, table string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(h.Home, "warehouse", table, "*"))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestLoadCreatesATableAndReadsItsOwnFormatsBack(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	const row = "007\t12.50\t2024-03-01 10:00:00.123456789\t[{\"a\":1,\"b\":\"x\"}]\t{\"k 1\":true}\n"
	cmd := h.Command("load", "first", "--create", "parquet")
	cmd.Stdin = strings.NewReader(zipped(`{"code":"007","price":12.50,"at":"2024-03-01 10:00:00.123456789","l":[{"a":1,"b":"x"}],"m":{"k 1":true}}`))
	if result := h.Finish(cmd); !strings.Contains(result.Stderr,
		"(code string, price decimal(18,2), at timestamp, l array<struct<a:bigint,b:string>>, m map<string,boolean>)") {
		t.Fatalf("%+v", result)
	}
	h.MustRun("load", filesOf(t, h, "first")[0], "second", "--create", "orc")
	h.MustRun("load", filesOf(t, h, "second")[0], "default.third", "--create", "text", "--delimiter", "|")
	wantTable(t, h, "select * from third", row)

	h.SQL("create table other (m map<string,string>, l array<struct<b:string,a:int>>, at string, price decimal(4,1), code int);" +
		"create table narrow like other; alter table narrow change price price int")
	h.MustRun("load", filesOf(t, h, "first")[0], "other")
	wantTable(t, h, "select * from other", "{\"k 1\":\"true\"}\t[{\"b\":\"x\",\"a\":1}]\t2024-03-01 10:00:00.123456789\t12.5\t7\n")
	h.Fails(1, `row 1, column price: "12.50" has a fraction`, "load", filesOf(t, h, "second")[0], "narrow")
}

func TestLoadIsAllOrNothing(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (id int, v string) partitioned by (p string); insert into t partition (p='a') values (0, 'old')")
	good, bad := h.Write("good.tsv", "V\tid\tp\nnew\t1\ta\n"), h.Write("bad.csv", "id,v,p\n2,fine,b\nx,no,b\n4,\"two\nlines\",c\n")
	h.Fails(1, `bad.csv, row 2, line 3, column id: "x" is not`, "load", good, bad, "t", "--overwrite")
	h.Fails(1, "nothing was loaded", "load", good, bad, "t", "--overwrite", "--max-errors", "1")
	h.Fails(1, "nothing was loaded", "load", good, bad, "t", "--overwrite", "--max-errors", "49%")
	h.Fails(2, "--allow-empty", "load", h.Write("none.csv", "id\n"), "t", "--overwrite", "--partition", "p=a")
	h.Fails(1, "line break", "load", bad, "fresh", "--create", "text")
	h.Fails(2, "no such file", "load", "missing.csv", "t")
	h.Fails(4, "does not exist", "load", good, "missing")
	wantTable(t, h, "select * from t; show tables", "0\told\ta\nt\n")

	h.MustRun("load", good, bad, "t", "--overwrite", "--max-errors", "50%")
	wantTable(t, h, "select * from t order by id; show partitions t", "1\tnew\ta\n2\tfine\tb\np=a\np=b\n")
	rejects := h.MustRun("jobs", "rejects", "last").Stdout
	if !strings.Contains(rejects, "bad.csv:3\tcolumn id: ") || !strings.Contains(rejects, `"4,\"two\nlines\",c"`) || strings.Count(rejects, "\n") != 2 {
		t.Errorf("the rejects are:\n%s", rejects)
	}
	h.Fails(2, "is a load", "jobs", "retry", "last")
}

func TestLoadSortsMoreRowsThanItHoldsIntoOneFileForEachPartition(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (id int, pad string, d decimal(38,2), f double, at timestamp, m map<string,array<struct<a:int>>>, " +
		"u uniontype<int,string>) partitioned by (p int) stored as orc tblproperties ('orc.compress'='NONE')")
	const values = `"d":-123456789012345678901234.50,"f":-0.1,"at":"1960-03-01 10:00:00.123456789","m":{"k":[{"a":1},null],"l":[]},"u":{"1":"x"}`
	var rows strings.Builder
	for id := range 2000 {
		fmt.Fprintf(&rows, `{"id":%d,"p":%d,"pad":"%010000d",%s}`+"\n", id, id%20, id, values)
	}
	h.MustRun("load", h.Write("rows.jsonl", rows.String()), "t", "--threads", "1")
	wantTable(t, h, "select count(distinct id), count(*) from t where p = id % 20 and pad = lpad(id, 10000, '0');"+
		"select d, f, at, m, u from t where id = 7", "2000\t2000\n"+
		"-123456789012345678901234.50\t-0.1\t1960-03-01 10:00:00.123456789\t{\"k\":[{\"a\":1},null],\"l\":[]}\t{1:\"x\"}\n")
	if files := filesOf(t, h, "t/*"); len(files) != 20 {
		t.Errorf("there are %d files", len(files))
	}

	// Each partition's own format says which rows it can hold.
	h.SQL("create table mixed (v string) partitioned by (p int); alter table mixed add partition (p=2); alter table mixed set fileformat orc")
	h.Fails(1, "row 2, line 2, column v", "load", h.Write("breaks.jsonl", `{"p":1,"v":"a\nb"}`+"\n"+`{"p":2,"v":"a\nb"}`), "mixed")
}

func TestConcatenateKeepsLinesAsTheyAre(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.Write("rows/a", "header\n1,extra\nnot a number")
	h.Write("rows/b.gz", zipped("header\r\n3\r\n"))
	h.SQL("create external table t (id int) row format delimited fields terminated by ',' location '" + h.Folder + "/rows' " +
		"tblproperties ('skip.header.line.count'='1'); alter table t concatenate")
	files, _ := filepath.Glob(filepath.Join(h.Folder, "rows", "*"))
	if merged, _ := os.ReadFile(files[0]); len(files) != 1 || string(merged) != "\n1,extra\nnot a number\n3\n" {
		t.Errorf("%q holds %q", files, merged)
	}
}

func TestConcatenateRefusesToNarrowAColumn(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	const others = "t tinyint, v varchar(2), c char(2), b binary, ts timestamp, m map<string,array<date>>, "
	for _, format := range []string{"parquet", "orc"} {
		for i, c := range []struct{ written, narrower, wider string }{
			{"bigint", "int", "string"},
			{"decimal(5,2)", "decimal(6,1)", "decimal(6,3)"},
			{"array<struct<a:int,b:float>>", "array<struct<a:int>>", "array<struct<b:double,a:bigint,c:int>>"},
		} {
			name := fmt.Sprint(format, i)
			h.SQL(fmt.Sprintf("create table %s (%sx %s) stored as %s location '%s/%[1]s';", name, others, c.written, format, h.Folder) +
				strings.Repeat("insert into "+name+" (t) values (1);", 2))
			as := func(table, changed string) string {
				return fmt.Sprintf("create external table %s (%sx %s) stored as %s location '%s/%s'; alter table %[1]s concatenate",
					table, others, changed, format, h.Folder, name)
			}
			h.Fails(4, "has a column x of type "+c.written, "-e", as(name+"_narrower", c.narrower))
			h.SQL(as(name+"_wider", c.wider))
		}
	}
}

func TestConcatenateKeepsTextThatAShortenedColumnHides(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v string, a array<string>) stored as parquet location '" + h.Folder + "/t';" +
		strings.Repeat("insert into t select 'whole', array('entire');", 2) +
		"create external table short (v varchar(2), a array<char(3)>) stored as parquet location '" + h.Folder + "/t'; alter table short concatenate")
	wantTable(t, h, "select * from t", strings.Repeat("whole\t[\"entire\"]\n", 2))
	if files, _ := filepath.Glob(filepath.Join(h.Folder, "t", "*")); len(files) != 1 {
		t.Errorf("the table has the files %q", files)
	}
}

func TestConcatenateRefusesToLoseAColumn(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	for _, format := range []string{"parquet", "orc"} {
		name := "in_" + format
		h.SQL(strings.ReplaceAll("create table @ (a int, b int) stored as "+format+"; insert into @ values (1, 2); insert into @ values (3, 4);"+
			"alter table @ replace columns (a int)", "@", name))
		h.Fails(4, "has a column b", "-e", "alter table "+name+" concatenate")
		wantTable(t, h, strings.ReplaceAll("alter table @ add columns (b int); alter table @ concatenate; select * from @", "@", name), "1\t2\n3\t4\n")
		if files := filesOf(t, h, name); len(files) != 1 {
			t.Errorf("%s has the files %q", name, files)
		}
	}
}

func TestANewTableTakesNoFilesThatLieInItsFolder(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create external table t (v int) partitioned by (p int); insert into t partition (p=1) values (1); drop table t")
	rows := h.Write("rows.csv", "v\n2\n")
	h.Fails(4, "already holds", "load", rows, "t", "--create", "text")
	h.Fails(4, "already holds", "load", rows, "t", "--create", "text", "--partition", "p=1", "--overwrite")
	serve(t, h).post("t?create=text", "v\n2\n", 422, "already holds")
	wantTable(t, h, "show tables; create table t (v int); select * from t", "1\n")
}

func TestLoadsAtOnceCreateOneTable(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	var loads sync.WaitGroup
	for i := range 6 {
		file := h.Write(fmt.Sprint(i, ".csv"), fmt.Sprintf("v,p\n%d,%d\n", i, i%2))
		loads.Go(func() { h.Fails(0, "Loaded 1 row", "load", file, "t", "--create", "parquet", "--partition", "p") })
	}
	loads.Wait()
	wantTable(t, h, "select count(*), sum(v) from t", "6\t15\n")
}

func TestLoadNamesThePartOfANestedValueThatTextCannotHold(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (a int, ab struct<x:int,y:map<string,array<string>>>)")
	h.Fails(1, `row 1, line 1, column ab.y["k]: "][1]: the value "b\nc" holds`, "load", h.Write("t.json", `{"ab":{"y":{"k]: ":["a","b\nc"]}}}`), "t")
}

func TestLoadTakesAThousandPartitionsAndNoMore(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v int) partitioned by (p int)")
	var rows strings.Builder
	for p := range 1000 {
		fmt.Fprintf(&rows, "[1,%d]\n", p)
	}
	thousand := h.Write("rows.jsonl", rows.String())
	h.Fails(1, "more.jsonl, row 1, line 1: the rows name more than 1000 partitions", "load", thousand, h.Write("more.jsonl", "[1,1000]"), "t")
	// A bad row at the end shows that all before it were taken, and saves committing a thousand files.
	h.Fails(1, "bad.jsonl, row 2, line 2, column v", "load", thousand, h.Write("bad.jsonl", "[1,999]\n[0.5,999]"), "t")
}

// A failure would have a scheduler load the rows a second time.
func TestACommittedLoadSucceedsThoughItsJobCannotBeEnded(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v int)")
	h.MustRun("jobs", "prune") // which makes the store
	store, err := sql.Open("sqlite3", filepath.Join(h.Home, "state.db"))
	servers.Must(t, err)
	defer store.Close()
	_, err = store.Exec(`CREATE TRIGGER refuse BEFORE UPDATE ON jobs WHEN new.detail ->> 'phase' != old.detail ->> 'phase'
		BEGIN SELECT raise(ABORT, 'no room'); END`)
	servers.Must(t, err)
	h.Fails(0, "the job's end was not recorded", "load", h.Write("rows.csv", "v\n1\nbad\n"), "t", "--max-errors", "1")
	wantTable(t, h, "select v from t", "1\n")
	if rejects := h.MustRun("jobs", "rejects", "last").Stdout; !strings.Contains(rejects, "bad") {
		t.Errorf("the rejects are %q", rejects)
	}
}
