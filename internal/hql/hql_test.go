package hql

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/column/columntest"
	"hiveport/internal/engine"
	"hiveport/internal/hql/funcs"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
)

// compile knows one table: t (k int, s string, m map<string,string>) partitioned by (pt string).
func compile(text string) (*plan.Query, error) {
	statement, err := syntax.Parse(syntax.Source{Text: text})
	query, ok := statement.(*syntax.Query)
	if !ok {
		return nil, errors.Join(err, syntax.Span{Source: &syntax.Source{}}.Errorf("not a query"))
	}
	str := column.Of(column.String)
	table := &catalog.Table{PartitionKeys: []column.Field{{Name: "pt", Type: str}}}
	table.Columns = []column.Field{{Name: "k", Type: column.Of(column.Int)}, {Name: "s", Type: str}, {Name: "m", Type: column.MapOf(str, str)}}
	return Compile(query, Env{
		Session: funcs.Session{Zone: time.UTC, User: func() string { return "ann" }},
		Table:   func(syntax.TableName) (*catalog.Table, error) { return table, nil },
	})
}

func mustCompile(t *testing.T, text string) *plan.Query {
	t.Helper()
	query, err := compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return query
}

func openEngine(t *testing.T) *engine.Engine {
	e, err := engine.Open(engine.Options{SpillFolder: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// source makes rows of text into a scan's source. What a row leaves out is NULL.
func source(scan *plan.Scan, rows ...string) plan.Source {
	batch := column.NewBatch(column.Types(scan.Columns))
	for _, row := range rows {
		fields := strings.Fields(row)
		for i, v := range batch.Vectors {
			if i < len(fields) && !v.Type.Kind.IsNested() {
				v.AppendParsed([]byte(fields[i]))
			} else {
				v.AppendNull()
			}
		}
		batch.Rows++
	}
	return plan.Batches{batch}
}

func rows(t *testing.T, e *engine.Engine, query *plan.Query) string {
	t.Helper()
	var lines []string
	if err := e.Stream(t.Context(), query, func(batch *column.Batch) error {
		lines = append(lines, columntest.Lines(batch)...)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, " ")
}

// That skipping keeps the answers is tested against Hive; this tests that it happens.
func TestPartitionsArePruned(t *testing.T) {
	e := openEngine(t)
	for text, want := range map[string]string{
		"select * from t where pt = 20240301000000":                                           "0",
		"select * from t where k = 1 and substr(pt, 1, 8) > '20240301'":                       "1 2",
		"select * from t where pt = '20240301000000' and k = 1 or pt like '%03000000'":        "0 2",
		"select * from t where pt = '20240301000000' or k = 1":                                "all",
		"select * from t where pt = '20240301000000' or rand() < 0.5":                         "all",
		"select * from (select concat(pt, 'x') p from t) a where p = '20240302000000x'":       "1",
		"select * from (select pt, count(*) from t group by pt) a where pt < '20240302'":      "0",
		"select * from (select pt from t union all select pt from t) a where pt > '20240303'": "2|2",
		"select * from (select pt from t limit 1) a where pt > '20240303'":                    "all",
		"select * from t a, t b where a.pt = b.pt and a.pt > '20240303'":                      "2|2",
		"select * from t a left join t b on a.pt = b.pt where a.pt > '20240303'":              "2|2",
		"select * from t a left join t b on a.pt > '20240303' and b.pt < '20240302'":          "all|0",
		"select * from t a left join t b on a.k = b.k where b.pt = 20240301000000":            "all|0",
		"select * from t a left join t b on a.k = b.k where b.pt is null":                     "all|all",
		"select * from t a full join t b on a.pt > '20240303' and b.pt < '20240302'":          "all|all",
		"select * from t a anti join t b on a.pt > '20240303' and b.pt < '20240302'":          "all|0",
		"select * from t lateral view explode(m) v where pt > '20240303'":                     "2",
		"select 1 where 1 in (select k from t where pt > '20240303')":                         "2",
	} {
		var got []string
		for _, scan := range mustCompile(t, text).Scans {
			chosen := "all"
			if pruning := scan.Pruning; pruning != nil {
				pruning.Scans[0].Source = source(pruning.Scans[0], "20240301000000 0", "20240302000000 1", "20240303000000 2")
				chosen = rows(t, e, pruning)
			}
			got = append(got, chosen)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
}

func TestReadersGetSimplePredicates(t *testing.T) {
	query := mustCompile(t, "select * from t where 5 > k and k in (1, '2') and s is not null and k > 1.5 and s = k and pt = 'x'")
	var got []string
	for _, p := range query.Scans[0].Filter {
		got = append(got, fmt.Sprint(p.Column, p.Op, p.Values.Ints))
	}
	if want := "0 2 [5], 0 0 [1 2], 1 7 []"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestPushSpoolsTheRowsThatReachTheCall(t *testing.T) {
	e := openEngine(t)
	const call = "redis_hset('address', s, m)"
	for text, want := range map[string]string{
		"select k, shop.redis_cluster_thread_hset('address', s, m) from t where k > 1 order by k desc": "bc: 3\t1 2\t1",
		"select count(CALL), sum(k) from t":                                       "abc: 3\t6",
		"select count(*) from (select CALL from t) a":                             "abc: 3",
		"select CALL from t limit 2":                                              "ab: 1 1",
		"select sum(r) from (select CALL r from t) a limit 1":                     "abc: 3",
		"select CALL from (select * from t order by k desc limit 1) a":            "c: 1",
		"select if(k = 2, CALL, 0) from t order by k":                             "b: 0 1 0",
		"select case when k = 1 then 7 when CALL = 1 then 8 end from t sort by k": "bc: 7 8 8",
		"select redis_hset('address', max(s), map('n', count(*))) from t":         "c: 1",
		"select k from (select k, CALL r from t) a where r = 0":                   "abc: ",
	} {
		query := mustCompile(t, strings.ReplaceAll(text, "CALL", call))
		query.Scans[0].Source = source(query.Scans[0], "1 a", "2 b", "3 c")
		push, spooled := query.Pushes[0], ""
		push.Spool.Eval = func(args *column.Batch, tickets *column.Vector) error {
			for _, key := range args.Vectors[0].Bytes {
				spooled += string(key)
				tickets.AppendInt(1)
			}
			return nil
		}
		push.Outcome.Eval = func(args *column.Batch, outcomes *column.Vector) error {
			column.Cast(outcomes, args.Vectors[0])
			return nil
		}
		if err := e.Store(t.Context(), push.Table, &plan.Query{SQL: push.SQL, Scans: query.Scans, Funcs: query.Funcs}); err != nil {
			t.Fatal(err)
		}
		if result := rows(t, e, query); spooled+": "+result != want {
			t.Errorf("%s: got %q and %q, want %q", text, spooled, result, want)
		}
	}
	for text, want := range map[string]string{
		"select r from (select k, CALL r from t) a where k = 1":      "beneath a condition on other columns",
		"select r from (select CALL r from t) a limit 1":             "beneath a LIMIT",
		"select r from (select k, CALL r from t) a join t using (k)": "beneath a join",
		"select (select CALL from t)":                                "beneath a subquery",
		"select CALL from t order by k limit 1":                      "with LIMIT and also ORDER BY",
		"select k from t where CALL = 1":                             "in WHERE",
		"select coalesce(k, CALL) from t":                            "in a later argument of coalesce",
		"select if(rand() < 0.5, CALL, 0) from t":                    "under a condition that is random",
	} {
		_, err := compile(strings.ReplaceAll(text, "CALL", call))
		if d, ok := errors.AsType[*syntax.Diagnostic](err); !ok || !d.Refusal || !strings.HasPrefix(d.Message, "redis_hset "+want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

var mistakes = map[string]string{
	"select k, ptt from t":                               "1:11 t has no column ptt; closest match: pt",
	"select b.k from t a":                                "1:8 there is no table or column b; FROM has: a",
	"select k from t a, t b":                             "1:8 more than one column is named k; write a.k or b.k",
	"select k + 1 n from t where n > 1":                  "1:29 t has no column n; an alias is known only in HAVING and ORDER BY: repeat its expression",
	"select t.s, max(k) from t":                          "1:8 t.s is neither in GROUP BY nor inside an aggregate; add it to GROUP BY, or take its max()",
	"select s from t group by 1":                         "1:8 s is neither in GROUP BY nor inside an aggregate; to group by position, SET hive.groupby.position.alias=true",
	"select 1 from t where sum(k) > 1":                   "1:23 an aggregate cannot stand in WHERE; use HAVING",
	"select 1 from t group by rollup(k, k)":              "1:1 a grouping set that is there twice is not supported; ",
	"select sum(lag(k)) over () from t":                  "1:12 lag without OVER is not supported; add OVER (ORDER BY ...), in a subquery if it is an aggregate's argument",
	"select (select transform(k) using 'a' as b) from t": "1:26 TRANSFORM in a correlated subquery is not supported; join with its rows instead",
	"select conact(s) from t":                            "1:8 the function conact is not supported; closest match: concat; --engine runs a Java function on your cluster",
	"select upper(m) from t":                             "1:8 argument 1 of upper cannot be map<string,string>; write upper(primitive text)",
	"select k, explode(m) from t":                        "1:11 explode makes rows, so it must stand alone in SELECT; use LATERAL VIEW",
	"select split(s, '|(') from t":                       `1:8 split: the regular expression "|(" is not valid: a ( is never closed: write \\( for the character; `,
	"select distinct k from t order by s":                "1:35 SELECT DISTINCT can only be sorted by what it selects; ",
	"select redis_hset(s, s, m) from t":                  "1:8 argument 1 of redis_hset must be a constant; ",
	"select k from t union select m from t":              "1:23 column 1 is map<string,string> here, but int before; convert with CAST",
}

func TestMistakesArePointedOut(t *testing.T) {
	for text, want := range mistakes {
		_, err := compile(text)
		d, ok := errors.AsType[*syntax.Diagnostic](err)
		if !ok || fmt.Sprintf("%d:%d %s; %s", d.Line, d.Column, d.Message, d.Hint) != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestSettingsThatWeDoNotFollowAreRefused(t *testing.T) {
	statement, _ := syntax.Parse(syntax.Source{Text: `select "a"`})
	env := Env{Session: funcs.Session{Settings: map[string]string{"hive.support.quoted.identifiers": "standard"}}}
	if _, err := Compile(statement.(*syntax.Query), env); err == nil || !strings.Contains(err.Error(), "identifiers=standard is not supported") {
		t.Errorf("got %v", err)
	}
}

func TestRandomValuesAreDrawnOnce(t *testing.T) {
	query := mustCompile(t, "select count(*) from (select ln(rand() - 0.5) a, nullif(cast(rand() * 2 as int), 1) b, rand() c "+
		"from (select explode(split(space(999), ' '))) x) y where a = double('NaN') or b = 1 or c <> c")
	if got := rows(t, openEngine(t), query); got != "0" {
		t.Errorf("%s rows hold values that cannot be", got)
	}
}

func TestOrderByMeansItsOwnRandomColumn(t *testing.T) {
	const sorted = "select rand() a, rand() b from (select explode(split(space(99), ' '))) x order by b limit 1"
	query := mustCompile(t, "select b < 0.5 from ("+sorted+") y")
	e := openEngine(t)
	for range 30 { // the least of a hundred is as good as never above a half
		if got := rows(t, e, query); got != "true" {
			t.Fatalf("got %s", got)
		}
	}
}

// Hive 4.0.1 fails on this join, which it has a keyword for, so its answer cannot be recorded.
func TestAntiJoinKeepsRowsWithoutAMatch(t *testing.T) {
	query := mustCompile(t, "select x from (values (1 x), (2), (null)) a left anti join (values (1 y), (null)) b on x = y order by x")
	if got := rows(t, openEngine(t), query); got != "2 NULL" {
		t.Errorf("got %s", got)
	}
}

func TestLargeQueriesRunOrAreRefused(t *testing.T) {
	nested := func(format, seed string, depth int) string {
		for range depth {
			seed = fmt.Sprintf(format, seed)
		}
		return seed
	}
	const one = " from (select 1 x) t"
	e := openEngine(t)
	for text, want := range map[string]string{
		"select x" + strings.Repeat(" + x", 600) + one:                                                                                        "601",
		"select x = 0" + strings.Repeat(" or x = 2", 1200) + one:                                                                              "false",
		"select x in (0" + strings.Repeat(", 2", 2000) + ")" + one:                                                                            "false",
		"select sum(x) from (select 1 x" + strings.Repeat(" union all select 1", 200) + ") t":                                                 "201",
		"select " + nested("nullif(%s, 0)", "x", 40) + one:                                                                                    "1",
		"select " + nested("case %s when 4 then 1 when 3 then 4 when 2 then 3 when 1 then 2 else int(assert_true(x = 0)) end", "x", 41) + one: "2",
		"select " + nested("sqrt(%s)", "x", 40) + one:                                                                                         "1.0",
		nested("select x * x x from (%s) t where x > 0", "select 1 x", 40):                                                                    "1",
	} {
		if got := rows(t, e, mustCompile(t, text)); got != want {
			t.Errorf("%.50s: got %s, want %s", text, got, want)
		}
	}
	doubling := "with t0 as (select 1)"
	for i := range 40 {
		doubling += fmt.Sprintf(", t%d as (select 1 from t%d a, t%[2]d b)", i+1, i)
	}
	if _, err := compile(doubling + " select * from t40"); err == nil || !strings.Contains(err.Error(), "more than 5000 SELECTs") {
		t.Errorf("got %v", err)
	}
}

func TestEqualAggregatesAreComputedOnce(t *testing.T) {
	query := mustCompile(t, "select max(x + 1), max(x + 2), max(x + 1) from (select 1 x) t having max(x + 2) > 0")
	if got := strings.Count(query.SQL, "max("); got != 2 {
		t.Errorf("%d aggregates in %s", got, query.SQL)
	}
}

func FuzzCompile(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	for _, name := range funcs.Names() {
		f.Add("select `" + name + "`(s, 1) a, `" + name + "`(k) over (order by k) from t")
		f.Add("select `" + name + "`('1', null, 2)")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if query, err := compile(text); err == nil && query.SQL == "" || err != nil && !errors.As(err, new(*syntax.Diagnostic)) {
			t.Fatalf("%q: %v", text, err)
		}
	})
}

// Shuffled words reach further into the binder than the fuzzer's random bytes do.
func TestGarbledQueriesNeverCrash(t *testing.T) {
	queries := []string{
		"with w ( a ) as ( select k from t ) select distinct a , count ( * ) n from w group by a with rollup having n > 1 order by 1 limit 2",
		"select t . * , v . key from t lateral view outer explode ( m ) v full join t u using ( k ) where k in ( select k from t ) sort by s",
		"select sum ( k ) over w , lag ( s , 1 ) over ( order by k rows 1 preceding ) from t window w as ( partition by pt ) qualify k = 1",
		"select case k when 1 then m [ s ] else cast ( 1.5 as char ( 2 ) ) end , interval 1 day from t union all values ( null , null )",
		"select if ( k between 1 and 2 , redis_hset ( 'a' , s , m ) , 0 ) , struct ( * ) . col1 from t where exists ( select 1 ) or pt like 'a'",
		"from ( from t tablesample ( 5 rows ) map k , m using 'a' as x cluster by x ) u , lateral table ( values ( x ) ) v reduce * using 'b'",
	}
	random, all := rand.New(rand.NewPCG(1, 2)), strings.Fields(strings.Join(queries, " "))
	for range 4000 {
		words := strings.Fields(queries[random.IntN(len(queries))])
		at, from := random.IntN(len(words)), random.IntN(len(all))
		words = slices.Replace(words, at, min(len(words), at+random.IntN(5)), all[from:min(len(all), from+random.IntN(5))]...)
		if _, err := compile(strings.Join(words, " ")); err != nil && !errors.As(err, new(*syntax.Diagnostic)) {
			t.Fatalf("%s: %v", words, err)
		}
	}
}

var update = flag.Bool("update", false, "rewrite docs/functions.md")

func TestFunctionReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/functions.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), "\n## ")
	want := introduction + funcs.Reference()
	if *update {
		err = os.WriteFile(path, []byte(want), 0o666)
	} else if string(page) != want {
		err = errors.New("it is out of date: run go test ./internal/hql -update")
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

func TestAFunctionStopsWithinItsBatch(t *testing.T) {
	statement, _ := syntax.Parse(syntax.Source{Text: "select levenshtein(s, 'b') from (select 'a' s) t"})
	stopped := new(atomic.Bool)
	query, err := Compile(statement.(*syntax.Query), Env{Session: funcs.Session{Stopped: stopped}})
	if err != nil {
		t.Fatal(err)
	}
	stopped.Store(true)
	if err := openEngine(t).Stream(t.Context(), query, func(*column.Batch) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
