package funcs

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/plan"
)

// vectorFunc appends a result for each of the first rows of args.
type vectorFunc func(result *column.Vector, args []*column.Vector, rows int) error

// vectorised returns the call as a Go function, or as its value if all the arguments are constants.
// Constants stay on Go's side, so that the engine need not copy them for each row.
func (c *Call) vectorised(result *column.Type, eval vectorFunc) *tree.Expr {
	var types []*column.Type
	var marks []string
	constants := make([]*column.Vector, len(c.Args))
	for i, arg := range c.Args {
		if constants[i] = arg.Value; arg.Value == nil {
			types, marks = append(types, arg.Type), append(marks, placeholder(i))
		}
	}
	if len(types) == 0 && !result.Kind.IsNested() {
		// A failure is left for the run, which may never come to this branch.
		if value := column.NewVector(result); eval(value, constants, 1) == nil {
			return &tree.Expr{Type: result, Value: value, Computed: c.name != "cast" && c.name != "negative" || c.Args[0].Computed}
		}
	}
	repeated := sync.OnceValue(func() []*column.Vector { return repeat(constants) })
	f := plan.NewFunc(types, result, func(batch *column.Batch, out *column.Vector) error {
		args, passed := slices.Clone(constants), batch.Vectors
		if batch.Rows > 1 {
			copy(args, repeated())
		}
		for i := range args {
			if args[i] == nil {
				args[i], passed = passed[0], passed[1:]
			}
		}
		if err := eval(out, args, batch.Rows); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		return nil
	})
	e := c.sql(result, f.SQL(marks...))
	e.Func = f
	return e
}

// repeat returns a whole batch of each constant.
func repeat(constants []*column.Vector) []*column.Vector {
	vectors := make([]*column.Vector, len(constants))
	for i, constant := range constants {
		if constant == nil {
			continue
		}
		vectors[i] = column.NewVector(constant.Type)
		for range column.BatchRows {
			appendShared(vectors[i], constant, 0)
		}
	}
	return vectors
}

// appendShared is AppendFrom without a copy of a string.
func appendShared(to, from *column.Vector, at int) {
	if to.Type.Kind.Layout() == column.InBytes && !from.Null[at] {
		to.AppendBytes(from.Bytes[at])
	} else {
		to.AppendFrom(from, at)
	}
}

// row is one row of a call. A function reads its arguments and appends its result; if it appends none, that is NULL.
type row struct {
	*column.Vector
	args    []*column.Vector
	at      int
	scratch []byte // empty, for building a result to put
	err     error
	kept    any // what the function keeps from row to row of a batch
}

func (r *row) null(arg int) bool             { return r.args[arg].Null[r.at] }
func (r *row) text(arg int) []byte           { return r.args[arg].Bytes[r.at] }
func (r *row) int(arg int) int64             { return r.args[arg].Ints[r.at] }
func (r *row) float(arg int) float64         { return r.args[arg].Floats[r.at] }
func (r *row) decimal(arg int) column.Int128 { return r.args[arg].Decimals[r.at] }
func (r *row) span(arg int) column.Span      { return r.args[arg].Spans[r.at] }

// time returns a DATE or TIMESTAMP argument.
func (r *row) time(arg int) time.Time {
	if r.args[arg].Type.Kind == column.Date {
		return time.Unix(r.int(arg)*column.SecondsPerDay, 0).UTC()
	}
	return r.args[arg].Time(r.at)
}

// put appends a copy of text, which was built on scratch.
func (r *row) put(text []byte) {
	r.AppendBytes(r.Keep(text))
	r.scratch = text[:0]
}

// putTime appends a DATE or TIMESTAMP.
func (r *row) putTime(t time.Time) {
	if r.Type.Kind == column.Date {
		r.AppendInt(column.DayOf(t.Unix()))
	} else {
		r.AppendSeconds(t.Unix(), int32(t.Nanosecond()))
	}
}

// kept returns memory that lasts for the batch.
func kept[T any](r *row) *T {
	if r.kept == nil {
		r.kept = new(T)
	}
	return r.kept.(*T)
}

// rowwise returns the call as a Go function that sees every row.
func (c *Call) rowwise(result *column.Type, eval func(*row)) *tree.Expr {
	return c.vectorised(result, func(out *column.Vector, args []*column.Vector, rows int) error {
		return c.eachRow(out, args, make([]bool, rows), eval)
	})
}

// strict returns the call as a Go function that is NULL wherever an argument is.
func (c *Call) strict(result *column.Type, eval func(*row)) *tree.Expr {
	return c.vectorised(result, func(out *column.Vector, args []*column.Vector, rows int) error {
		skipped := make([]bool, rows)
		markNulls(skipped, args)
		return c.eachRow(out, args, skipped, eval)
	})
}

// strict is the binder of a Go function with one type of result.
func strict(result *column.Type, eval func(*row)) binder {
	return func(c *Call) *tree.Expr { return c.strict(result, eval) }
}

func markNulls(marks []bool, args []*column.Vector) {
	for _, arg := range args {
		for i, null := range arg.Null[:len(marks)] {
			if null {
				marks[i] = true
			}
		}
	}
}

func (c *Call) eachRow(out *column.Vector, args []*column.Vector, skipped []bool, eval func(*row)) error {
	r := &row{Vector: out, args: args}
	for at, skip := range skipped {
		if r.at = at; !skip {
			if eval(r); r.err != nil {
				return r.err
			} else if c.isStopped() { // eval may then have given up half way
				return context.Canceled
			}
		}
		if out.Len() == at {
			out.AppendNull()
		}
	}
	return nil
}

// volatile returns the call as a Go function that must run for every row, even on constants.
func (c *Call) volatile(result *column.Type, eval func(*row)) *tree.Expr {
	types, marks := make([]*column.Type, len(c.Args)), make([]string, len(c.Args))
	for i, arg := range c.Args {
		types[i], marks[i] = arg.Type, placeholder(i)
	}
	f := plan.NewFunc(types, result, func(batch *column.Batch, out *column.Vector) error {
		return c.eachRow(out, batch.Vectors, make([]bool, batch.Rows), eval)
	})
	f.Volatile = true
	return &tree.Expr{Type: result, Op: c.name, Args: c.Args, SQL: f.SQL(marks...), Func: f, Volatile: true}
}

// compiled returns a reader of an argument that needs compiling, such as a pattern. A constant is compiled at once.
// When compile fails, the reader fails the query and returns nil.
func compiled[T any](c *Call, arg int, compile func(string) (*T, error)) func(*row) *T {
	if source := c.Args[arg]; source.Value != nil && !source.IsNull() {
		value, err := compile(string(source.Value.Bytes[0]))
		if err != nil {
			panic(c.At.Errorf("%s: %v", c.name, err))
		}
		return func(*row) *T { return value }
	}
	const most = 1000
	var mu sync.Mutex
	cache := map[string]*T{}
	return func(r *row) *T {
		mu.Lock()
		defer mu.Unlock()
		value, ok := cache[string(r.text(arg))]
		if !ok {
			if len(cache) == most {
				clear(cache)
			}
			var err error
			if value, err = compile(string(r.text(arg))); err != nil {
				r.err = err
				return nil
			}
			cache[string(r.text(arg))] = value
		}
		return value
	}
}
