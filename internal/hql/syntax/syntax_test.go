package syntax

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"hiveport/internal/fault"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		script, want string
		complete     bool
	}{
		{"", "", true},
		{"-- only; a comment", "", true},
		{"select 1; select 2", "1:1 select 1|1:11 select 2", false},
		{"-- it's\n;;\n  select ';', \"\\\";\", `a;``b` -- ;\n/* ; */ ;", "3:3 select ';', \"\\\";\", `a;``b` -- ;\n/* ; */", true},
		{"select 'open;\n", "1:1 select 'open;", false},
		{"set name=Ann's job;\nadd jar /lib/*.jar;\nselect 'a';", "1:1 set name=Ann's job|2:1 add jar /lib/*.jar|3:1 select 'a'", true},
		{"set a=b\\;c; set d=';';", "1:1 set a=b\\;c|1:13 set d=';'", true},
	} {
		statements, complete := Split("", c.script)
		var got []string
		for _, s := range statements {
			got = append(got, fmt.Sprintf("%d:%d %s", s.Line, s.Column, s.Text))
		}
		if strings.Join(got, "|") != c.want || complete != c.complete {
			t.Errorf("%q: got %q, complete %v", c.script, got, complete)
		}
	}
}

var validStatements = []string{
	"create database if not exists d comment 'c' location '/x' with dbproperties ('a'='b')",
	"explain formatted from (map a using 'm' cluster by key) x insert into t reduce * using 'r' as (a int) insert into u select 1",
	"select transform (a) row format delimited using 's' as a, b from t tablesample (10m), lateral table (values (a)) v",
	"list files", "delete file a.py",
	"drop schema if exists d cascade", "use d", "quit", "reset", "set", "set -v", "add jars a.jar b.jar",
	"create external table if not exists d.t (a int comment 'x', date map<string,array<struct<A:decimal(5,2)>>>, " +
		"primary key (a) disable novalidate) comment 'c' partitioned by (ds string) clustered by (a) sorted by (a desc) " +
		"into 4 buckets row format delimited fields terminated by '\\t' escaped by '\\\\' collection items terminated by ',' " +
		"map keys terminated by ':' lines terminated by '\\n' null defined as '' stored as textfile location '/x' tblproperties ('a'='b')",
	"create table t row format serde 'S' with serdeproperties ('a'='b') stored as inputformat 'I' outputformat 'O'",
	"create table t stored as orc as with w as (select 1) select * from w", "create table t like u location '/x'",
	"drop table if exists t purge", "truncate table t partition (ds='1')", "msck repair table t sync partitions",
	"alter table t add if not exists partition (ds=-1) location '/x' partition (ds=date '2020-01-01')",
	"alter table t drop if exists partition (ds<'2'), partition (ds='3', h>=1) purge",
	"alter table t partition (ds='1') add columns (b int) cascade", "alter table t change a b string comment 'c' after z",
	"alter table t set fileformat orc", "alter table t set serde 'S'", "alter table t set serdeproperties ('a'='b')",
	"alter table t set tblproperties ('a'='b')", "alter table t partition (ds='1') set location '/x'",
	"load data local inpath '/x' overwrite into table t partition (ds='1')",
	"show databases like 'a*'", "show tables in d 'a*'", "show partitions t partition (ds='1')", "show columns in t in d",
	"show tblproperties t ('a')", "show functions", "show create table d.t",
	"desc formatted d.t partition (ds='1')", "describe t a", "describe database extended d", "describe function +",
	"create temporary function f as 'C' using jar 'a', file 'b'", "drop temporary function if exists f",
	"insert into t (a, b) values (1, 'x'), (2, null)", "insert into t (select 1)",
	"with w as (select 1) insert overwrite table t partition (ds='1', h) if not exists select * from w",
	"from u insert into table t select a where b", "from u select a",
	"insert overwrite local directory '/x' row format delimited fields terminated by ',' select 1",
	"select /*+ mapjoin(b) */ distinct a.*, count(distinct x) c, d.f(1)[0].g from a left semi join b on a.x = b.x, c " +
		"lateral view outer explode(m) v as k, w where x not in (select 1) and not exists (select 2) group by 1 with rollup " +
		"having c > 1 order by 1 desc nulls last limit 1, 2",
	"(select 1) union all (select 2 limit 1) minus select ((select 1) + 2) from ((select 1) a join b using (x)) cluster by 1",
	"select sum(x) over (partition by a order by b rows between 1 preceding and current row), lag(x) over w from t window w as (order by a)",
	"select interval '1' day, 2 days, interval (a) month, extract(year from d), trim(both 'x' from s), case a when 1 then 2 end",
}

func TestValidStatements(t *testing.T) {
	for _, text := range validStatements {
		if _, err := Parse(Source{Text: text}); err != nil {
			t.Error(err)
		}
	}
}

// Hive's own parser takes each statement in the file. Those after "no: " are refused by name, and the others parse.
func TestHivesStatementsParseOrAreRefusedByName(t *testing.T) {
	text, err := os.ReadFile("testdata/statements.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		statement, refused := strings.CutPrefix(strings.TrimSpace(line), "no: ")
		_, err := Parse(Source{Text: statement})
		if d, _ := errors.AsType[*Diagnostic](err); refused != (err != nil) || refused && !d.Refusal {
			t.Errorf("%s%v", line, err)
		}
	}
}

func TestSetKeepsItsText(t *testing.T) {
	statement, err := Parse(Source{Text: "SET hivevar:Day = a=b\\;'--c' -- why"})
	if err != nil {
		t.Fatal(err)
	}
	set := statement.(*Set)
	if want := (&Set{set.Span, "hivevar:Day", "a=b;'--c'", true}); !reflect.DeepEqual(set, want) {
		t.Errorf("got %+v", set)
	}
}

func TestDiagnostics(t *testing.T) {
	for script, want := range map[string]string{
		"use d;\n\nselect a,\n\tb, from t": "f.hql:4:5: expected an expression but found \"from\"\n   b, from t\n      ^^^^ remove the comma before it",
		"selct 1":                          "f.hql:1:1: expected a statement but found \"selct\"\n  selct 1\n  ^^^^^ closest match: SELECT",
		"select '表' form t":                "f.hql:1:17: expected the end of the statement but found \"t\"\n  select '表' form t\n                   ^ is form misspelt? closest match: FROM",
		"create table t (a strng)":         "f.hql:1:19: expected a type but found \"strng\"\n  create table t (a strng)\n                    ^^^^^ closest match: STRING",
		"select ${day}":                    "f.hql:1:8: the variable ${day} is not set\n  select ${day}\n         ^^^^^^ give it with --hivevar NAME=VALUE",
		"merge into t":                     "f.hql:1:1: MERGE is not supported\n  merge into t\n  ^^^^^",
	} {
		statements, _ := Split("f.hql", script)
		_, err := Parse(statements[len(statements)-1])
		if err == nil || err.Error() != want || fault.KindOf(err) != fault.Query {
			t.Errorf("got\n%v\nwant\n%s", err, want)
		}
	}
}

func TestRareQueryFormsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"select _UTF-8 0x41":                        "a literal with a character set",
		"select a = _utf8'b'":                       "a literal with a character set",
		"from t insert into u select a select b":    "a SELECT without INSERT among several after FROM",
		"from t select a insert into u select b":    "a SELECT without INSERT among several after FROM",
		"from t select a where a > 1 select a, 'b'": "a SELECT without INSERT among several after FROM",
	} {
		if _, err := Parse(Source{Text: text}); err == nil || !strings.Contains(err.Error(), want+" is not supported") {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if _, err := Parse(Source{Text: "select _c0-'1', _c0x1 from t"}); err != nil {
		t.Error(err)
	}
}

func TestLimits(t *testing.T) {
	const many = 100_000
	for _, text := range []string{
		"select " + strings.Repeat("(", many), "select " + strings.Repeat("- ", many), "select 1" + strings.Repeat("+1", many),
		"select a" + strings.Repeat(".a", many), "select 1" + strings.Repeat(" union select 1", many),
		"select 1 from " + strings.Repeat("(", many), "select cast(1 as " + strings.Repeat("array<", many),
	} {
		if _, err := Parse(Source{Text: text}); err == nil || !strings.Contains(err.Error(), "more than") || len(err.Error()) > 500 {
			t.Errorf("%.30s: got %.500v", text, err)
		}
	}
	if _, err := Parse(Source{Text: "select a = 1" + strings.Repeat(" or a = 1", many)}); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range validStatements {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, script string) {
		Words(&Source{Text: script})
		statements, _ := Split("", script)
		for _, source := range statements {
			statement, err := Parse(source)
			if d, ok := errors.AsType[*Diagnostic](err); ok && d.Line >= source.Line {
				continue
			}
			if err != nil || statement.Where().Written() == "" {
				t.Fatalf("%q: %v", source.Text, err)
			}
		}
	})
}
