package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/column/columntest"
	"hiveport/internal/engine"
	"hiveport/internal/fault"
	"hiveport/internal/plan"
)

var (
	bigint = column.Of(column.BigInt)
	text   = column.Of(column.String)
)

func open(t *testing.T, memoryLimit int64) (*engine.Engine, string) {
	t.Helper()
	spill := filepath.Join(t.TempDir(), "spill")
	e, err := engine.Open(engine.Options{Threads: 2, MemoryLimit: memoryLimit, SpillFolder: spill})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e, spill
}

func fields(types ...*column.Type) (fields []column.Field) {
	for _, t := range types {
		fields = append(fields, column.Field{Type: t})
	}
	return fields
}

type runQuery func(context.Context, *plan.Query, func(*column.Batch) error) error

func lines(t *testing.T, run runQuery, query *plan.Query) (all []string) {
	t.Helper()
	var mu sync.Mutex
	err := run(t.Context(), query, func(batch *column.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		all = append(all, columntest.Lines(batch)...)
		return nil
	})
	if err != nil {
		t.Fatalf("%s: %v", query.SQL, err)
	}
	return all
}

func TestEveryTypeSurvivesEveryRoute(t *testing.T) {
	e, _ := open(t, 0)
	random := rand.New(rand.NewPCG(1, 2))
	for _, spelling := range []string{
		"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal(4,1)", "decimal(9,0)",
		"decimal(18,4)", "decimal(38,10)", "string", "binary", "date", "timestamp", "interval_day_time",
		"interval_year_month", "array<string>", "map<int,array<timestamp>>", "uniontype<int,string>",
		"struct<a:string,b:struct<c:array<decimal(20,2)>>>", "array<struct<a:map<bigint,string>,b:double>>",
	} {
		kind, err := column.ParseType(spelling)
		if err != nil {
			t.Fatal(err)
		}
		var source plan.Batches
		var want []string
		for range 3 {
			batch := column.NewBatch([]*column.Type{bigint, kind})
			for ; batch.Rows < column.BatchRows-1; batch.Rows++ {
				batch.Vectors[0].AppendInt(int64(len(want) + batch.Rows))
				columntest.AppendRandom(batch.Vectors[1], random)
			}
			source, want = append(source, batch), append(want, columntest.Lines(batch)...)
		}
		scan := plan.NewScan(fields(bigint, kind), source)
		same := plan.NewFunc([]*column.Type{kind}, kind, func(args *column.Batch, result *column.Vector) error {
			for row := range args.Rows {
				result.AppendFrom(args.Vectors[0], row)
			}
			return nil
		})
		for _, sql := range []string{
			"SELECT c0, c1 FROM $scan",
			"SELECT c0, " + same.SQL(same.SQL("c1")) + " FROM $scan ORDER BY hash(c0)",
			"SELECT a.c0, " + same.SQL("b.c1") + " FROM $scan a JOIN $scan b USING (c0)",
			"SELECT c0, c1 FROM $scan WHERE c0 % 7 = 0 UNION ALL SELECT c0, first(c1) FROM $scan WHERE c0 % 7 > 0 GROUP BY c0",
			"SELECT c0, CASE WHEN c0 % 3 = 0 THEN " + same.SQL("c1") + " ELSE c1 END FROM $scan",
		} {
			query := &plan.Query{SQL: strings.ReplaceAll(sql, "$scan", scan.SQL()), Columns: scan.Columns,
				Scans: []*plan.Scan{scan}, Funcs: []*plan.Func{same}}
			for _, run := range []runQuery{e.Stream, e.Drain} {
				got := lines(t, run, query)
				if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
					t.Errorf("%s changed in: %s", spelling, sql)
				}
			}
		}
	}
}

// numbered yields each number below its size once, scrambled, with a long string made from it in a reused buffer.
type numbered struct {
	parts  int
	open   atomic.Int64
	passes atomic.Int64
}

const rowsPerPart = 50 * column.BatchRows

func (s *numbered) Parts() int           { return s.parts }
func (s *numbered) EstimatedRows() int64 { return int64(s.parts) * rowsPerPart }
func (s *numbered) Open(_ context.Context, part int, columns []int) (column.Reader, error) {
	if s.open.Add(1); part == 0 {
		s.passes.Add(1)
	}
	return &numberedReader{source: s, columns: columns, next: int64(part) * rowsPerPart,
		all: column.NewBatch([]*column.Type{bigint, text})}, nil
}

type numberedReader struct {
	source     *numbered
	columns    []int
	next, done int64
	all        *column.Batch
}

func label(n int64) string { return fmt.Sprintf("a label of some length for %09d", n) }

func (r *numberedReader) Close() error { r.source.open.Add(-1); return nil }
func (r *numberedReader) Next() (*column.Batch, error) {
	if r.done == rowsPerPart {
		return nil, io.EOF
	}
	r.all.Reset()
	for range column.BatchRows {
		n := r.next * 1_000_003 % r.source.EstimatedRows()
		r.all.Vectors[0].AppendInt(n)
		r.all.Vectors[1].AppendBytes(r.all.Vectors[1].Keep([]byte(label(n))))
		r.next, r.done = r.next+1, r.done+1
	}
	batch := &column.Batch{Rows: column.BatchRows}
	for _, position := range r.columns {
		batch.Vectors = append(batch.Vectors, r.all.Vectors[position])
	}
	return batch, nil
}

func over(source *numbered, sql string, types ...*column.Type) *plan.Query {
	scan := plan.NewScan(fields(bigint, text), source)
	return &plan.Query{SQL: strings.ReplaceAll(sql, "$scan", scan.SQL()), Columns: fields(types...), Scans: []*plan.Scan{scan}}
}

func TestMillionsOfRowsComeBackSortedAndWholeAfterSpilling(t *testing.T) {
	e, spill := open(t, 100<<20)
	source := &numbered{parts: 20}
	query := over(source, "SELECT c0, c1 FROM $scan ORDER BY c1", bigint, text)
	query.Ordered = true
	var next int64
	var spilled bool
	err := e.Drain(t.Context(), query, func(batch *column.Batch) error {
		files, _ := os.ReadDir(spill)
		spilled = spilled || len(files) > 0
		for row := range batch.Rows {
			if n, s := batch.Vectors[0].Ints[row], batch.Vectors[1].Bytes[row]; n != next || string(s) != label(n) {
				return fmt.Errorf("row %d is %d %q", next, n, s)
			}
			next++
		}
		return nil
	})
	if err != nil || next != source.EstimatedRows() || !spilled {
		t.Fatalf("%d rows, spilled: %t, error: %v", next, spilled, err)
	}
}

func TestRunningOutOfRoomToSpillNamesTheDisk(t *testing.T) {
	e, _ := open(t, 50<<20)
	ignore := func(*column.Batch) error { return nil }
	shrink := &plan.Query{SQL: "SET max_temp_directory_size = '1MB'", Columns: fields(column.Of(column.Boolean))}
	if err := e.Stream(t.Context(), shrink, ignore); err != nil {
		t.Fatal(err)
	}
	err := e.Stream(t.Context(), over(&numbered{parts: 20}, "SELECT c0, c1 FROM $scan ORDER BY c1", bigint, text), ignore)
	if !strings.Contains(fmt.Sprint(err), "no room left to spill") {
		t.Error(err)
	}
}

func TestAQueryThatHasActedDoesNotRunAgain(t *testing.T) {
	e, _ := open(t, 30<<20)
	var firstRows atomic.Int64
	effect := plan.NewFunc([]*column.Type{text}, text, func(args *column.Batch, result *column.Vector) error {
		if string(args.Vectors[0].Bytes[0]) == label(0) {
			firstRows.Add(1)
		}
		column.Cast(result, args.Vectors[0])
		return nil
	})
	effect.Volatile = true
	source := &numbered{parts: 20}
	query := over(source, "SELECT len(list("+effect.SQL("c1")+")) FROM $scan", bigint)
	query.Funcs, query.Scans[0].Source = []*plan.Func{effect}, plan.FirstRows{Source: source, Count: int(source.EstimatedRows())}
	err := e.Stream(t.Context(), query, func(*column.Batch) error { return nil })
	if !strings.Contains(fmt.Sprint(err), "ran out of memory") || firstRows.Load() != 1 {
		t.Errorf("%v, after %d runs", err, firstRows.Load())
	}
}

func TestOnlyASourceThatCanBeReadAgainIsReadAgain(t *testing.T) {
	e, _ := open(t, 30<<20)
	for oneShot, want := range map[bool]int64{false: 2, true: 1} {
		source := &numbered{parts: 20}
		query := over(source, "SELECT len(list(c1)) FROM $scan", bigint)
		query.Scans[0].OneShot = oneShot
		err := e.Stream(t.Context(), query, func(*column.Batch) error { return nil })
		if !strings.Contains(fmt.Sprint(err), "ran out of memory") || source.passes.Load() != want {
			t.Errorf("one-shot %t: %v, after %d runs", oneShot, err, source.passes.Load())
		}
	}
}

func TestStrayBytesSurviveStringFunctionsAndLiterals(t *testing.T) {
	e, _ := open(t, 0)
	batch := column.NewBatch([]*column.Type{text})
	for _, s := range []string{" a\xff ", " b\xc3 and a long tail\x00\xfe ", " c\U0010FFFF "} {
		batch.Vectors[0].AppendBytes([]byte(s))
		batch.Rows++
	}
	scan := plan.NewScan(fields(text), plan.Batches{batch})
	got := lines(t, e.Stream, &plan.Query{Columns: scan.Columns, Scans: []*plan.Scan{scan},
		SQL: "SELECT upper(trim(c0)) || " + plan.SQLString("'\x80\x00") + " FROM " + scan.SQL() + " ORDER BY 1"})
	want := []string{"A\xff'\x80\x00", "B\xc3 AND A LONG TAIL\x00\xfe'\x80\x00", "C\U0010FFFF'\x80\x00"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestStrayBytesAreFoundInStringsOfEveryLength(t *testing.T) {
	e, _ := open(t, 0)
	for _, length := range []int{1, 20, 200_000} {
		filler := strings.Repeat("a", length)
		// The first pair is valid when joined.
		for _, pair := range [][2]string{{filler + "\xe8", "\xae\xa2" + filler}, {"订" + filler, filler + "\xff"}} {
			batch := &column.Batch{Rows: 2, Vectors: []*column.Vector{column.NewVector(text)}}
			batch.Vectors[0].AppendBytes([]byte(pair[0]))
			batch.Vectors[0].AppendBytes([]byte(pair[1]))
			scan := plan.NewScan(fields(text), plan.Batches{batch})
			got := lines(t, e.Stream, &plan.Query{Columns: scan.Columns, Scans: []*plan.Scan{scan}, SQL: "SELECT lower(c0) FROM " + scan.SQL()})
			if !slices.Equal(got, pair[:]) {
				t.Errorf("length %d: got %.40q, want %.40q", length, got, pair)
			}
		}
	}
}

func TestCountReadsNoColumn(t *testing.T) {
	e, _ := open(t, 0)
	scan := plan.NewScan(fields(text), plan.Batches{{Rows: 5}, {Rows: 0}, {Rows: 2}}) // asking for a vector would panic
	got := lines(t, e.Stream, &plan.Query{SQL: "SELECT count(*) FROM " + scan.SQL(), Columns: fields(bigint), Scans: []*plan.Scan{scan}})
	if !slices.Equal(got, []string{"7"}) {
		t.Errorf("got %q", got)
	}
}

func TestFailuresKeepTheirCauseAndCloseTheReaders(t *testing.T) {
	e, _ := open(t, 0)
	late := fault.Temporary.Errorf("late failure")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		name, want string
		fail       func() error
	}{
		{"error", "late failure", func() error { return late }},
		{"panic", "boom", func() error { panic("boom") }},
		{"cancel", "context canceled", func() error { cancel(); return nil }},
	} {
		for _, run := range []runQuery{e.Stream, e.Drain} {
			var calls atomic.Int64
			f := plan.NewFunc([]*column.Type{bigint}, bigint, func(args *column.Batch, result *column.Vector) error {
				if result.SetLen(args.Rows); calls.Add(1) == 300 {
					return c.fail()
				}
				return nil
			})
			source := &numbered{parts: 100_000}
			query := over(source, "SELECT "+f.SQL("c0")+" FROM $scan", bigint)
			query.Funcs = []*plan.Func{f}
			err := run(ctx, query, func(*column.Batch) error { return nil })
			if err == nil || !strings.Contains(err.Error(), c.want) || c.name == "error" && !errors.Is(err, late) {
				t.Errorf("%s: got %v", c.name, err)
			}
			if source.open.Load() != 0 {
				t.Errorf("%s: %d readers left open", c.name, source.open.Load())
			}
		}
	}
}

func TestAResultOfAnotherTypeIsNotRead(t *testing.T) {
	e, _ := open(t, 0)
	err := e.Stream(t.Context(), &plan.Query{SQL: "SELECT [1]", Columns: fields(column.ArrayOf(text))}, nil)
	if err == nil || !strings.Contains(err.Error(), "is not VARCHAR[]") {
		t.Errorf("got %v", err)
	}
}

func TestStoredRowsCanBeReadUntilDropped(t *testing.T) {
	e, _ := open(t, 0)
	if err := e.Store(t.Context(), "kept", over(&numbered{parts: 2}, "SELECT c0 FROM $scan")); err != nil {
		t.Fatal(err)
	}
	query := &plan.Query{SQL: "SELECT max(c0) FROM kept", Columns: fields(bigint)}
	if got := lines(t, e.Stream, query); got[0] != fmt.Sprint(2*rowsPerPart-1) {
		t.Errorf("got %q", got)
	}
	if err := e.Drop(t.Context(), "kept"); err != nil || e.Stream(t.Context(), query, nil) == nil {
		t.Errorf("the table outlived Drop: %v", err)
	}
}

func TestSQLCannotReachFiles(t *testing.T) {
	e, _ := open(t, 0)
	query := &plan.Query{SQL: "SELECT content FROM read_text('engine.go')", Columns: fields(text)}
	if err := e.Stream(t.Context(), query, nil); err == nil || !strings.Contains(err.Error(), "disabled") {
		t.Errorf("got %v", err)
	}
}
