// Package engine runs plans on DuckDB. It is the only package that sees DuckDB or its memory.
package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"hiveport/internal/column"
	"hiveport/internal/plan"
)

// Options limit what the engine uses. A zero value leaves the choice to DuckDB.
type Options struct {
	Threads     int
	MemoryLimit int64  // bytes; past it, sorts, joins and groups spill
	SpillFolder string // its parent must exist
}

// Engine is one in-memory DuckDB. It runs one query at a time.
type Engine struct {
	mu         sync.Mutex
	db         duckdb.Database
	conn       duckdb.Connection
	threads    int             // zero for one on each core
	registered map[string]bool // the names of Go functions that DuckDB knows
	running    atomic.Pointer[run]
	acted      atomic.Bool // the latest query has handed over rows, called a volatile function, or has a one-shot scan
	standIns   atomic.Bool // some string inside may hold stand-ins for stray bytes
}

// Open starts an engine that can reach neither files nor the network by itself.
func Open(options Options) (*Engine, error) {
	settings := [][2]string{
		{"temp_directory", options.SpillFolder},
		{"autoload_known_extensions", "false"},
		{"autoinstall_known_extensions", "false"},
		{"enable_external_access", "false"},
		{"max_expression_depth", "5000"}, // each step of HiveQL, which the parser limits, takes a few
	}
	if options.Threads > 0 {
		settings = append(settings, [2]string{"threads", strconv.Itoa(options.Threads)})
	}
	if options.MemoryLimit > 0 {
		settings = append(settings, [2]string{"memory_limit", fmt.Sprintf("%dB", options.MemoryLimit)})
	}
	var config duckdb.Config
	duckdb.CreateConfig(&config)
	defer duckdb.DestroyConfig(&config)
	for _, setting := range settings {
		if duckdb.SetConfig(config, setting[0], setting[1]) == duckdb.StateError {
			return nil, fmt.Errorf("start the engine: it refuses %s=%s", setting[0], setting[1])
		}
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	growHeap()
	e := &Engine{threads: options.Threads, registered: map[string]bool{}}
	var message string
	if duckdb.OpenExt("", &e.db, config, &message) == duckdb.StateError {
		return nil, fmt.Errorf("start the engine: %s", message)
	}
	if duckdb.Connect(e.db, &e.conn) == duckdb.StateError || !e.registerScan() {
		e.Close()
		return nil, errors.New("start the engine: it refuses a connection")
	}
	// The first statement builds DuckDB's grammar, for which this thread's heap has room.
	if err := e.statement(&run{}, "SELECT 1", skipRows); err != nil {
		e.Close()
		return nil, fmt.Errorf("start the engine: %w", err)
	}
	return e, nil
}

// Close frees the engine and its spill files.
func (e *Engine) Close() {
	duckdb.Disconnect(&e.conn)
	duckdb.Close(&e.db)
}

// Stream hands the query's rows to consume in their order: that of ORDER BY, or else of the scan's parts.
// A batch lasts only for the call.
func (e *Engine) Stream(ctx context.Context, query *plan.Query, consume func(*column.Batch) error) error {
	return e.execute(ctx, query, keepOrder, func(result *duckdb.Result) error {
		types := column.Types(query.Columns)
		if err := checkColumns(result, types); err != nil {
			return err
		}
		batch := column.NewBatch(types)
		for {
			chunk := duckdb.FetchChunk(*result)
			if chunk.Ptr == nil { // the end, or an error that execute finds
				return nil
			}
			e.readChunk(chunk, 0, batch)
			e.acted.Store(true)
			err := consume(batch)
			duckdb.DestroyDataChunk(&chunk)
			if err != nil {
				return err
			}
		}
	})
}

// Drain hands the query's rows to consume from all threads at once, which is much faster than Stream.
// An ordered query is streamed instead.
func (e *Engine) Drain(ctx context.Context, query *plan.Query, consume func(*column.Batch) error) error {
	if query.Ordered {
		return e.Stream(ctx, query, consume)
	}
	sink := plan.NewFunc(column.Types(query.Columns), column.Of(column.Boolean),
		func(batch *column.Batch, done *column.Vector) error {
			done.SetLen(batch.Rows) // all false
			return consume(batch)
		})
	sink.Volatile = true
	names := make([]string, len(query.Columns))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	// The aggregate uses every result, so the optimiser cannot leave out the call.
	sql := fmt.Sprintf("SELECT bool_or(%s) FROM (%s) AS drained(%s)",
		sink.SQL(names...), query.SQL, strings.Join(names, ", "))
	funcs := append([]*plan.Func{sink}, query.Funcs...)
	return e.execute(ctx, &plan.Query{SQL: sql, Scans: query.Scans, Funcs: funcs}, anyOrder, skipRows)
}

// Store keeps the query's rows as a table for later queries, spilling if need be, until Drop.
func (e *Engine) Store(ctx context.Context, table string, query *plan.Query) error {
	create := *query
	create.SQL = fmt.Sprintf("CREATE TABLE %s AS %s", table, query.SQL)
	return e.execute(ctx, &create, order(query.Ordered), skipRows)
}

// StoreInOrder is Store on one thread, so that the query's functions see the rows in the order in which Stream gives them.
func (e *Engine) StoreInOrder(ctx context.Context, table string, query *plan.Query) error {
	ordered := *query
	ordered.Ordered = true
	return e.onOneThread(ctx, func() error { return e.Store(ctx, table, &ordered) })
}

// Drop forgets a stored table, if there is one.
func (e *Engine) Drop(ctx context.Context, table string) error {
	return e.execute(ctx, &plan.Query{SQL: "DROP TABLE IF EXISTS " + table}, anyOrder, skipRows)
}

func skipRows(result *duckdb.Result) error {
	for chunk := duckdb.FetchChunk(*result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(*result) {
		duckdb.DestroyDataChunk(&chunk)
	}
	return nil
}
