// Package plan is a compiled query: DuckDB SQL with the scans and Go functions that it calls.
// The compiler makes plans, the runner gives them their sources, and the engine runs them.
package plan

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/format"
)

// Query is one SELECT.
type Query struct {
	SQL     string         // its result has exactly the SQLType of each column
	Columns []column.Field // as users see them
	Tables  []string       // for a header, if known: the table of each column that was written as * or table.column
	Ordered bool           // the user asked for an order of rows, so they must not be drained in parallel
	Scans   []*Scan        // all that SQL and the Pushes mention
	Funcs   []*Func        // likewise
	Pushes  []*Push        // to be carried out first, in this order
}

// Scan is a source of rows in a FROM clause.
type Scan struct {
	ID      int64
	Columns []column.Field // named c0, c1 and so on in SQL; for a table: AllColumns, then VirtualColumns
	Source  Source         // the runner sets it where Table or Script is set
	Script  *Script
	OneShot bool // the source cannot give its rows a second time

	Table  *catalog.Table
	Filter []format.Predicate
	Sample *Sample
	// Pruning, if set, picks the partitions to read. Its first scan is to yield a row for each partition:
	// the keys, then a BIGINT that numbers it. Its result is the numbers of those that may hold wanted rows.
	Pruning *Query
}

// VirtualColumns follow a table's own in its scan.
var VirtualColumns = []column.Field{
	{Name: "input__file__name", Type: column.Of(column.String)},
	{Name: "block__offset__inside__file", Type: column.Of(column.BigInt)},
}

// Sample is how much of the chosen partitions a scan reads, from their start.
type Sample struct {
	Amount float64
	Unit   string // "rows", "percent" or "bytes"
}

// Script is a program that is fed the rows of a query, and whose lines are a scan's rows.
type Script struct {
	Command string
	Input   *Query
	In, Out RowFormat
}

// RowFormat is the text of a script's rows. The zero value is Hive's default for scripts.
type RowFormat struct {
	SerDe      string // empty for ROW FORMAT DELIMITED, which then has Properties
	Properties map[string]string
}

// Stored is rows that are computed once, for the later queries of a statement to read as Table.
type Stored struct {
	Table string
	Query *Query
}

// Source is rows in parts that can be read at the same time.
type Source interface {
	Parts() int
	// Open reads some columns of one part, by their positions in Scan.Columns.
	Open(ctx context.Context, part int, columns []int) (column.Reader, error)
	// EstimatedRows guides the order of joins.
	EstimatedRows() int64
}

// Func is a Go function that SQL calls on whole batches.
type Func struct {
	ID       int64
	Args     []*column.Type
	Result   *column.Type
	Volatile bool // equal arguments may give another result
	// Eval appends args.Rows rows to result, which comes empty and may point into args.
	// It sees NULLs too, and is called from several threads at once.
	Eval func(args *column.Batch, result *column.Vector) error
}

// Push is a call of redis_hset. The runner stores SQL's rows in Table, which spools the call's arguments;
// then it sends them. Later SQL reads Table and asks Outcome about each row.
type Push struct {
	Address   string // the call's first argument
	Table     string // a temporary table
	SQL       string
	SortedSQL string // the same, with the calls made after a subquery's ORDER BY
	Spool     *Func  // (key STRING, fields MAP) to a BIGINT ticket; the runner sets Eval
	Outcome   *Func  // a ticket to an INT, 1 once stored and else 0; NULL for NULL; the runner sets Eval
}

var lastID atomic.Int64

// NewScan returns a scan with a fresh ID.
func NewScan(columns []column.Field, source Source) *Scan {
	return &Scan{ID: lastID.Add(1), Columns: columns, Source: source}
}

// NewFunc returns a function with a fresh ID.
func NewFunc(args []*column.Type, result *column.Type, eval func(*column.Batch, *column.Vector) error) *Func {
	return &Func{ID: lastID.Add(1), Args: args, Result: result, Eval: eval}
}

// ScanFunction is the table function behind every scan.
const ScanFunction = "go_scan"

// SQL returns the scan as an item of a FROM clause. It may stand in a query more than once.
func (s *Scan) SQL() string { return fmt.Sprintf("%s(%d)", ScanFunction, s.ID) }

// Name is the SQL function that dispatches to f. DuckDB wants one for each result type.
func (f *Func) Name() string {
	if f.Volatile {
		return "go volatile " + SQLType(f.Result)
	}
	return "go " + SQLType(f.Result)
}

// SQL returns a call of f on SQL expressions.
func (f *Func) SQL(args ...string) string {
	var call strings.Builder
	fmt.Fprintf(&call, `"%s"(%d::BIGINT`, f.Name(), f.ID)
	for i, arg := range args {
		fmt.Fprintf(&call, ", CAST(%s AS %s)", arg, SQLType(f.Args[i]))
	}
	return call.String() + ")"
}
