package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"hiveport/internal/fault"
	"hiveport/internal/plan"
)

// order is DuckDB's preserve_insertion_order. Keeping it reads a streamed scan on one thread,
// but without it even a streamed ORDER BY may come back unsorted.
type order bool

const (
	keepOrder order = true
	anyOrder  order = false
)

// run is what DuckDB's calls into Go need while one query runs.
type run struct {
	ctx   context.Context
	scans map[int64]*plan.Scan
	funcs map[int64]*function

	mu       sync.Mutex
	failures []error // DuckDB carries only their text
}

var errOutOfMemory = errors.New("the query ran out of memory")

// execute tries again on one thread if memory runs out before the query has had any effect. On several, a sort or
// a grouping may fail to spill when most of its rows come from one part, such as a large gzip file or row group.
func (e *Engine) execute(ctx context.Context, query *plan.Query, rows order, fetch func(*duckdb.Result) error) error {
	attempt := func() error { return e.attempt(ctx, query, rows, fetch) }
	e.acted.Store(slices.ContainsFunc(query.Scans, func(scan *plan.Scan) bool { return scan.OneShot }))
	if err := attempt(); !errors.Is(err, errOutOfMemory) || e.acted.Load() || e.threads == 1 {
		return err
	}
	return e.onOneThread(ctx, attempt)
}

func (e *Engine) onOneThread(ctx context.Context, work func() error) error {
	restore := "RESET threads"
	if e.threads > 0 {
		restore = fmt.Sprint("SET threads = ", e.threads)
	}
	err := e.attempt(ctx, &plan.Query{SQL: "SET threads = 1"}, anyOrder, skipRows)
	if err == nil {
		err = work()
	}
	return errors.Join(err, e.attempt(context.WithoutCancel(ctx), &plan.Query{SQL: restore}, anyOrder, skipRows))
}

func (e *Engine) attempt(ctx context.Context, query *plan.Query, rows order, fetch func(*duckdb.Result) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	r, err := e.prepareRun(ctx, query)
	if err != nil {
		return err
	}
	e.running.Store(r)
	defer e.running.Store(nil)
	// DuckDB's threads may outlive a result that was given up. The next statement waits for them.
	defer func() { _ = e.statement(r, "SELECT 1", skipRows) }()
	if err := e.statement(r, fmt.Sprintf("SET preserve_insertion_order = %t", rows), skipRows); err != nil {
		return err
	}
	defer e.interruptWhenDone(ctx)()
	err = e.statement(r, query.SQL, fetch)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (e *Engine) prepareRun(ctx context.Context, query *plan.Query) (*run, error) {
	if strings.IndexByte(query.SQL, plan.StandInLead) >= 0 {
		e.standIns.Store(true)
	}
	r := &run{ctx: ctx, scans: map[int64]*plan.Scan{}, funcs: map[int64]*function{}}
	for _, scan := range query.Scans {
		r.scans[scan.ID] = scan
	}
	for _, f := range query.Funcs {
		if err := e.registerFunction(f); err != nil {
			return nil, err
		}
		r.funcs[f.ID] = &function{Func: f}
	}
	return r, nil
}

// interruptWhenDone keeps interrupting once ctx ends, since DuckDB forgets an interrupt when a statement starts.
func (e *Engine) interruptWhenDone(ctx context.Context) (stop func()) {
	finished, stopped := make(chan struct{}), make(chan struct{})
	notStarted := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for {
			duckdb.Interrupt(e.conn)
			select {
			case <-finished:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	return func() {
		if close(finished); !notStarted() {
			<-stopped
		}
	}
}

func (e *Engine) statement(r *run, sql string, fetch func(*duckdb.Result) error) error {
	var prepared duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&prepared)
	if duckdb.Prepare(e.conn, sql, &prepared) == duckdb.StateError {
		return r.explain(duckdb.PrepareError(prepared))
	}
	var pending duckdb.PendingResult
	defer duckdb.DestroyPending(&pending)
	if duckdb.PendingPreparedStreaming(prepared, &pending) == duckdb.StateError || !workUntilRows(pending) {
		return r.explain(duckdb.PendingError(pending))
	}
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.ExecutePending(pending, &result) == duckdb.StateError {
		return r.explain(duckdb.ResultError(&result))
	}
	if err := fetch(&result); err != nil {
		return err
	}
	if message := duckdb.ResultError(&result); message != "" {
		return r.explain(message)
	}
	return nil
}

// workUntilRows takes part in a query until it has rows or has ended, and reports whether all went well.
// Left to itself, DuckDB spins on this thread while the others have all the work, as with one gzip file.
func workUntilRows(pending duckdb.PendingResult) bool {
	for idle := 0; ; {
		switch state := duckdb.PendingExecuteTask(pending); state {
		case duckdb.PendingStateResultNotReady:
			idle = 0
		case duckdb.PendingStateNoTasksAvailable:
			if idle++; idle > 100 {
				time.Sleep(200 * time.Microsecond)
			}
		default:
			return state != duckdb.PendingStateError
		}
	}
}

// guard runs Go code for DuckDB, which no panic may unwind through. It reports a failure by its number.
func (r *run) guard(report func(message string), work func() error) {
	fail := func(err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		report(fmt.Sprintf("%s%d", failureMark, len(r.failures)))
		r.failures = append(r.failures, err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()
	if err := work(); err != nil {
		fail(err)
	}
}

const failureMark = "Go failure number "

// explain turns DuckDB's message into the error behind it.
func (r *run) explain(message string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var number int
	if _, rest, found := strings.Cut(message, failureMark); found {
		if _, err := fmt.Sscanf(rest, "%d", &number); err == nil && number >= 0 && number < len(r.failures) {
			return r.failures[number]
		}
	}
	// The later lines quote SQL and settings that the user never sees.
	first, _, _ := strings.Cut(message, "\n")
	kind, cause, _ := strings.Cut(first, " Error: ")
	switch kind {
	case "Out of Memory":
		if strings.HasPrefix(cause, "failed to offload") { // DuckDB keeps to 90% of the disk's free space
			return errors.New("the query has no room left to spill to: free space on the disk of the home folder, or raise --memory-limit")
		}
		return fmt.Errorf("%w (%s): raise --memory-limit or lower --threads", errOutOfMemory, cause)
	case "Invalid Input", "Conversion", "Out of Range":
		return errors.New("the query failed: " + cause)
	case "Binder", "Parser", "Catalog", "Not implemented":
		return fault.Query.Errorf("the engine cannot run this query: %s", cause)
	default:
		return errors.New("the query failed: " + first)
	}
}
