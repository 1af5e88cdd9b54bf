package hiveql

import (
	"fmt"
	"strings"
	"testing"
)

// series joins n copies of a text, in which # counts from 0 and ~ from 1.
func series(n int, text, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.NewReplacer("#", fmt.Sprint(i), "~", fmt.Sprint(i+1)).Replace(text)
	}
	return strings.Join(items, separator)
}

// nest puts a text inside itself n times, at its @.
func nest(n int, text, core string) string {
	before, after, _ := strings.Cut(text, "@")
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

func TestEachLimitLetsThroughWhatIsWithinIt(t *testing.T) {
	t.Parallel()
	ours := hiveport(t)
	const twice = "create temporary macro twice(a int) a + a; "
	for _, limit := range []struct {
		script         func(n int) string
		within, beyond int
		refusal        string
	}{
		{func(n int) string { return "select " + nest(n, "(@)", "1") }, 198, 199, "nested more than 200 deep"},
		{func(n int) string { return "select 1" + strings.Repeat(" + 1", n) }, 1000, 1001, "more than 1000 operators"},
		{func(n int) string { return "select typeof(" + nest(n, "array(@)", "1") + ")" }, 100, 101, "nested more than 100 deep"},
		{func(n int) string {
			return "select 1 from " + nest(n, "(select struct(x, x) x from @) t", "(select 1 x) t")
		}, 12, 13, "more than 10000 parts"},
		{func(n int) string { return twice + "select " + nest(n, "twice(@)", "id") + " from edge" }, 6, 17, "more than 250000 parts"},
		{func(n int) string { return twice + "select 1 from edge group by " + nest(n, "twice(@)", "id") }, 1, 60, "more than 5000000 parts"},
		{func(n int) string {
			return "explain with t0 as (select 1 x), " + series(n, "t~ as (select x from t# limit 1)", ", ") + fmt.Sprint(" select x from t", n)
		}, 998, 999, "more than 1000 steps"},
		{func(n int) string {
			return "explain with t as (" + series(49, "select 1", " union all ") + ") " + series(n, "select 1 from t", " union all ")
		}, 100, 101, "more than 5000 SELECTs"},
		{func(n int) string { return "explain select 1 from " + series(n, "(select 1) t#", ", ") }, 150, 151, "more than 150 tables"},
		{func(n int) string {
			return "explain select 1 from edge group by cube(" + series(n, "id + #", ", ") + ")"
		}, 12, 13, "at most 12 keys"},
		{func(n int) string {
			return "set hive.variable.substitute=false;" + series(n, "set hivevar:v#=${v~};", "") +
				fmt.Sprintf("set hivevar:v%d=1; set hive.variable.substitute=true; select ${v0}", n)
		}, 38, 39, "never finish expanding"},
		{func(n int) string { return "set hivevar:e=; select 1" + strings.Repeat("${e}", n) }, 1_000_000, 1_000_001, "1000000 uses"},
		{func(n int) string { return "select xpath_int('<a/>', '" + nest(n, "(@)", "1") + "')" }, 199, 200, "too complex"},
		{func(n int) string { return "select 'a' rlike '" + nest(n, "(@)", "a") + "'" }, 200, 201, "nested more than 200 deep"},
		{func(n int) string { return "select xpath_int('" + nest(n, "<a>@</a>", "1") + "', 'a')" }, 1000, 1001, "nested more than 1000 deep"},
		{func(n int) string { return fmt.Sprintf("select xpath_int('<a/>', rpad('1', %d, ' '))", n) }, 65536, 65537, "longer than 64 KiB"},
		{func(n int) string {
			return "select assert_true(get_json_object('" + nest(n, "[@]", "") + "', '$') is not null)"
		}, 1000, 1001, "the assertion failed"},
		{func(n int) string { return fmt.Sprintf("select count(*) from (select replicate_rows(%dL, 1)) t", n) }, 1_000_000, 1_000_001, "replicate_rows"},
		{func(n int) string { return fmt.Sprintf("select length(space(%d))", n) }, 1 << 20, 256<<20 + 1, "256 MiB"},
		{func(n int) string { return "select 1" + strings.Repeat(" ", n) + "a" }, 1 << 20, 64 << 20, "longer than 64 MiB"},
	} {
		if _, err := ours(limit.script(limit.within)); err != nil {
			t.Errorf("within %q: %.300v", limit.refusal, err)
		}
		if _, err := ours(limit.script(limit.beyond)); err == nil || !strings.Contains(err.Error(), limit.refusal) {
			t.Errorf("beyond %q: got %.300v", limit.refusal, err)
		}
	}
}

// Long lists take other roads than short ones, whose answers are checked against Hive's.
func TestLongListsAnswerAsShortOnesDo(t *testing.T) {
	t.Parallel()
	ours := hiveport(t)
	for script, filler := range map[string]string{
		"select i in (3, -1 @), i in (3, null @), 3 in (3 @), de in (1.5, 2 @), sn in (1L, 100L @) from edge":   ", 777",
		"select s in ('', '中文字符' @), ch in ('AB', 'abc ' @), vc not in ('abc' @) from edge":                     ", '1999-01-01'",
		"select dt in ('2024-03-01' @), ts in ('1969-12-31 23:59:59.5' @) from edge":                            ", '1999-01-01'",
		"select id from sales where ds in ('2024-03-01' @) and units in (1, 2, 3, 4, 5 @) order by id":          ", '777'",
		"select (i = 3 and b) or (i < 0 and not b) @ from edge":                                                 " or (id = 777 and s = '')",
		"select * from (values (1, 'a', 1.5, date '2024-03-01', null), (null, '', -2, null, null) @) v limit 2": ", (7, 'b', 0, null, null)",
	} {
		times := 2100
		if strings.HasPrefix(filler, " or") {
			times = 101
		}
		want, err := ours(strings.ReplaceAll(script, "@", filler))
		got, longErr := ours(strings.ReplaceAll(script, "@", strings.Repeat(filler, times)))
		if err != nil || longErr != nil || got != want || got == "" {
			t.Errorf("%s: got (%.200v)\n%s\nwant (%v)\n%s", script, longErr, got, err, want)
		}
	}
	insert := "insert into long values " + series(5000, "(#, 1)", ", ") + ";"
	got, err := ours("create table long (n int) partitioned by (p int);" + insert + "select n from long")
	if _, explainErr := ours("explain " + insert); err != nil || explainErr != nil || got != series(5000, "#\n", "") {
		t.Errorf("the rows of a long VALUES are not kept in order: %v, %v", err, explainErr)
	}
}
