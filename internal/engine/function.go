package engine

import (
	"errors"
	"fmt"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"hiveport/internal/column"
	"hiveport/internal/plan"
)

// function is a Go function during one run, with memory for each call that is under way.
type function struct {
	*plan.Func
	calls sync.Pool // of *call
}

type call struct {
	args   *column.Batch
	result *column.Vector
	writer vectorWriter
}

// registerFunction makes DuckDB know f's name, which it shares with all functions of its result type.
func (e *Engine) registerFunction(f *plan.Func) error {
	name := f.Name()
	if e.registered[name] {
		return nil
	}
	scalar := duckdb.CreateScalarFunction()
	defer duckdb.DestroyScalarFunction(&scalar)
	anything, result := duckdb.CreateLogicalType(duckdb.TypeAny), logicalType(f.Result)
	defer duckdb.DestroyLogicalType(&anything)
	defer duckdb.DestroyLogicalType(&result)
	duckdb.ScalarFunctionSetName(scalar, name)
	duckdb.ScalarFunctionSetVarargs(scalar, anything)
	duckdb.ScalarFunctionSetReturnType(scalar, result)
	duckdb.ScalarFunctionSetSpecialHandling(scalar) // NULL arguments reach Go too
	if f.Volatile {
		duckdb.ScalarFunctionSetVolatile(scalar)
	}
	duckdb.ScalarFunctionSetExtraInfo(scalar, lend(e), releaseCallback)
	duckdb.ScalarFunctionSetFunction(scalar, callCallback)
	if duckdb.RegisterScalarFunction(e.conn, scalar) == duckdb.StateError {
		return fmt.Errorf("internal error: the engine refuses a function that returns %s", f.Result)
	}
	e.registered[name] = true
	return nil
}

// callFunction serves a call whose first argument is the function's ID.
func callFunction(info duckdb.FunctionInfo, args duckdb.DataChunk, result duckdb.Vector) {
	e := lent[*Engine](duckdb.ScalarFunctionGetExtraInfo(info))
	r := e.running.Load()
	r.guard(func(message string) { duckdb.ScalarFunctionSetError(info, message) }, func() error {
		if duckdb.DataChunkGetSize(args) == 0 {
			return nil
		}
		f := r.funcs[values[int64](duckdb.DataChunkGetVector(args, 0), 1)[0]]
		if f == nil {
			return errors.New("internal error: a function is missing from the plan")
		}
		if f.Volatile {
			e.acted.Store(true)
		}
		c, reused := f.calls.Get().(*call)
		if !reused {
			c = &call{column.NewBatch(f.Args), column.NewVector(f.Result), vectorWriter{standIns: &e.standIns}}
		}
		defer f.calls.Put(c)
		e.readChunk(args, 1, c.args)
		c.result.Reset()
		if err := f.Eval(c.args, c.result); err != nil {
			return err
		}
		return c.writer.write(result, c.result, c.args.Rows)
	})
}
