package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// shape is an unusual table of about 200 MB: a BIGINT id, then columns that take turns among some expressions.
// In those, DuckDB's SQL, r is a random number.
type shape struct {
	name          string
	rows, columns int
	values        []shapeValue
}

type shapeValue struct{ hiveType, sql string }

var (
	randomMark = regexp.MustCompile(`\br\b`)

	numberValue = shapeValue{"bigint", "(r % 1000000)::bigint"}
	wordValue   = shapeValue{"string", "lower(hex(r % 4000000000))"}

	shapes = []shape{
		{"500 columns", 50_000, 500, []shapeValue{numberValue, wordValue}},
		{"1 MB values", 200, 1, []shapeValue{{"string", "array_to_string(list_transform(range(65536), lambda n: lpad(hex(hash(r, n)), 16, '0')), '')"}}},
		{"Chinese text", 1_500_000, 4, []shapeValue{{"string", "'订单' || chr(19968 + (r % 3000)::int) || chr(19968 + (r // 3000 % 3000)::int) || '已发往' || " +
			"chr(19968 + (r // 9000000 % 300)::int) || '省仓库'"}}},
		{"mostly NULLs", 1_500_000, 40, []shapeValue{{"bigint", "if(r % 20 = 0, r % 999983, NULL)::bigint"}, {"string", "if(r % 20 = 0, hex(r), NULL)"}}},
		{"skewed keys", 6_000_000, 3, []shapeValue{{"string", "if(r % 10 < 9, 'the hot key', hex(r % 999983))"}, numberValue}},
	}
)

// each joins what text makes of each column after the id.
func (s shape) each(text func(name string, value shapeValue) string) string {
	parts := make([]string, s.columns)
	for i := range parts {
		value := s.values[i%len(s.values)]
		value.sql = randomMark.ReplaceAllString(value.sql, fmt.Sprintf("hash(id, %d)", i))
		parts[i] = text(fmt.Sprint("c", i), value)
	}
	return strings.Join(parts, ", ")
}

func (s shape) definitions() string {
	return "id bigint, " + s.each(func(name string, v shapeValue) string { return name + " " + v.hiveType })
}

func (s shape) duckColumns() string {
	return "columns = {id: bigint, " + s.each(func(name string, v shapeValue) string { return name + ": " + v.hiveType }) + "}"
}

// source is a relation in DuckDB's SQL.
func (s shape) source(b *bench) string {
	return fmt.Sprintf("(select id, %s from range(%d) t(id))", s.each(func(name string, v shapeValue) string { return v.sql + " " + name }), b.rows(s.rows))
}

// summary is a query that reads every value of the table %s.
func (s shape) summary() string {
	return "select count(*), sum(id), " + s.each(func(name string, v shapeValue) string {
		if v.hiveType == "string" {
			return "sum(length(" + name + ")), substr(max(" + name + "), 1, 20)"
		}
		return "sum(" + name + ")"
	}) + " from %s"
}

const hiveText = `header false, delim '\t', nullstr '\N', quote '', escape ''`

func readHiveText(files, columns string) string {
	return fmt.Sprintf(`read_csv('%s', header = false, auto_detect = false, delim = '\t', nullstr = '\N', quote = '', escape = '', %s)`, files, columns)
}

// shapeBench compares with DuckDB, which also makes the data and judges what was written.
type shapeBench struct {
	*bench
	duckDB    func(script string) (sample, error)
	withSerDe string // a binary that has the SerDe of ./goserde
}

// oddShapes times queries, inserts and loads of tables that are unlike those of the other suites.
func oddShapes(b *bench) error {
	duckDB, err := b.duckDB()
	if err != nil {
		return err
	}
	withSerDe := filepath.Join(b.folder, "goserde")
	if _, err := run(command("go", "build", "-o", withSerDe, "hiveport/bench/goserde")); err != nil {
		return err
	}
	var failures error
	inOwnFolder := func(name string, work func(shapeBench) error) {
		own := *b
		own.folder = filepath.Join(b.folder, "shape")
		if err := errors.Join(os.MkdirAll(own.folder+"/text", 0o777), work(shapeBench{&own, duckDB, withSerDe}), os.RemoveAll(own.folder)); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	for _, s := range shapes {
		inOwnFolder(s.name, func(b shapeBench) error { return b.everyWay(s) })
	}
	inOwnFolder("gzip", shapeBench.oneGzipFile)
	inOwnFolder("partitions", shapeBench.manyPartitions)
	return failures
}

func (b shapeBench) prepare(duckScript, hiveScript string) error {
	if _, err := b.duckDB(duckScript + "; select 1"); err != nil {
		return err
	}
	_, err := run(b.hiveport("-e", hiveScript))
	return err
}

func (b shapeBench) textTable(s shape) string {
	return fmt.Sprintf(`create external table source (%s) row format delimited fields terminated by '\t' location '%s/text';`, s.definitions(), b.folder)
}

// query times a query of the table %s, under each side's name for it.
func (b shapeBench) query(work, query, ours, theirs string, goal float64) error {
	times, err := b.medians(
		func() (sample, error) { return run(b.hiveport("-e", fmt.Sprintf(query, ours))) },
		func() (sample, error) { return b.duckDB(fmt.Sprintf(query, theirs)) })
	if err != nil {
		return err
	}
	compare(work, times[0], "DuckDB", times[1], goal)
	return agree(work, times)
}

// write times the filling of the Parquet table "copied", and DuckDB's copy of a source with some options.
func (b shapeBench) write(work string, s shape, args []string, source, options string) error {
	times, err := b.medians(
		func() (sample, error) { return run(b.hiveport(args...)) },
		func() (sample, error) {
			return b.duckDB(fmt.Sprintf("set preserve_insertion_order = false; copy (from %s) to '%s/duck' (format parquet, overwrite, %s); select 1",
				source, b.folder, options))
		})
	if err != nil {
		return err
	}
	return b.judge(work, s, times, 1)
}

// judge reports the two sides' times, and checks that they wrote the same rows.
func (b shapeBench) judge(work string, s shape, times []sample, goal float64) error {
	for i, files := range []string{"/home/warehouse/copied/**/[0-9a-z]*", "/duck/**/*.parquet"} {
		digest, err := b.duckDB(fmt.Sprintf(s.summary(), "read_parquet('"+b.folder+files+"')"))
		if err != nil {
			return err
		}
		times[i].output = digest.output
	}
	compare(work, times[0], "DuckDB", times[1], goal)
	return agree(work, times)
}

func (b shapeBench) everyWay(s shape) error {
	text, lines := b.folder+"/text/rows", b.folder+"/rows.json"
	err := b.prepare(fmt.Sprintf("create table t as from %s; copy t to '%s' (%s); copy t to '%s'", s.source(b.bench), text, hiveText, lines),
		b.textTable(s)+"create table copied ("+s.definitions()+") stored as parquet")
	if err != nil {
		return err
	}
	asText, asJSON := readHiveText(text, s.duckColumns()), fmt.Sprintf("read_json('%s', format = 'newline_delimited', %s)", lines, s.duckColumns())
	return errors.Join(
		b.query(s.name+": query over text", s.summary(), "source", asText, 2),
		b.throughGoSerDe(s, asText),
		b.write(s.name+": load of JSON Lines", s, []string{"load", lines, "copied", "--overwrite"}, asJSON, "per_thread_output"),
		b.write(s.name+": insert into Parquet", s, []string{"-e", "insert overwrite table copied select * from source"}, asText, "per_thread_output"),
		b.query(s.name+": group over Parquet", "select count(*), max(n) from (select c0, count(*) n from %s group by c0) x",
			"copied", "read_parquet('"+b.folder+"/duck/*.parquet')", 0.67))
}

func (b shapeBench) throughGoSerDe(s shape, theirs string) error {
	own := *b.bench
	own.binary, b.bench = b.withSerDe, &own
	create := fmt.Sprintf("create external table by_serde row format serde 'tabs' with serdeproperties ('columns'='%s') location '%s/text'", s.definitions(), b.folder)
	if _, err := run(b.hiveport("-e", create)); err != nil {
		return err
	}
	return b.query(s.name+": query through a Go SerDe", s.summary(), "by_serde", theirs, 1)
}

var plainShape = shape{"", 6_000_000, 4, []shapeValue{numberValue, wordValue}}

func (b shapeBench) oneGzipFile() error {
	s, file := plainShape, b.folder+"/text/rows.gz"
	if err := b.prepare(fmt.Sprintf("copy %s to '%s' (%s)", s.source(b.bench), file, hiveText), b.textTable(s)); err != nil {
		return err
	}
	return b.query("one gzip file: query", s.summary(), "source", readHiveText(file, s.duckColumns()), 2)
}

func (b shapeBench) manyPartitions() error {
	const rows = "(select *, id %% 2000 part from %s)"
	s, file := plainShape, b.folder+"/text/rows"
	err := b.prepare(fmt.Sprintf("copy %s to '%s' (%s)", s.source(b.bench), file, hiveText),
		b.textTable(s)+"create table copied ("+s.definitions()+") partitioned by (part bigint) stored as parquet")
	if err != nil {
		return err
	}
	insert := "set hive.exec.max.dynamic.partitions=2000; set hive.exec.max.dynamic.partitions.pernode=2000;\n" +
		"insert overwrite table copied partition (part) select * from " + fmt.Sprintf(rows, "source") + " x"
	return errors.Join(
		b.write("2,000 partitions: insert", s, []string{"-e", insert}, fmt.Sprintf(rows, readHiveText(file, s.duckColumns())), "partition_by (part)"),
		b.query("2,000 partitions: query", s.summary(), "copied", "read_parquet('"+b.folder+"/duck/*/*.parquet')", 0.67))
}
