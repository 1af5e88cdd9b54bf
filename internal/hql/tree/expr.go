// Package tree is a query after binding: every name is resolved, and every type and conversion is explicit.
package tree

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"

	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
)

// Column is a column that some relation makes. Its address is its identity throughout the query.
type Column struct{ Type, FirstType *column.Type }

// Class says when an expression is evaluated.
type Class uint8

// The classes. The binder moves all but Scalar into relations of their own.
const (
	Scalar     Class = iota
	Aggregated       // once for each group
	Windowed
	Pushed // redis_hset, of an address, a key and a map
)

// Expr is a column, a constant or a call. It is never changed once made.
type Expr struct {
	Type *column.Type
	// FirstType is the DECIMAL type from before Hive's optimiser ran, if that was another. See funcs.reread.
	FirstType *column.Type
	At        syntax.Span // where it was written, if it may yet prove to be misplaced

	Column   *Column
	Value    *column.Vector // one row; nested only if NULL
	Computed bool           // Value is a function's result, and not a literal with perhaps a sign or a cast
	// Unrounded is what Hive's optimiser makes of arithmetic on constants, and passes to any function. It has more digits.
	Unrounded *Expr

	Op       string // the function that it is, or is a part of
	Args     []*Expr
	SQL      string     // with $1, $2 and so on for Args, and $0 for Query
	Func     *plan.Func // the Go function that SQL calls
	Query    *Output
	Class    Class
	Volatile bool
}

// Ref returns an expression that reads c.
func (c *Column) Ref() *Expr { return &Expr{Type: c.Type, FirstType: c.FirstType, Column: c} }

// Null returns the NULL of a type.
func Null(t *column.Type) *Expr {
	value := column.NewVector(t)
	value.AppendNull()
	return &Expr{Type: t, Value: value}
}

// IsNull reports whether e is a constant NULL.
func (e *Expr) IsNull() bool { return e.Value != nil && e.Value.Null[0] }

// Logical joins conditions with "and" or "or".
func Logical(op string, conditions ...*Expr) *Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	sql := []byte("$1")
	for i := 2; i <= len(conditions); i++ {
		sql = strconv.AppendInt(append(sql, " "+op+" $"...), int64(i), 10)
	}
	return &Expr{Type: column.Of(column.Boolean), Op: op, Args: conditions, SQL: string(sql)}
}

// Conjuncts returns the conditions that e joins with AND. e may be nil.
func (e *Expr) Conjuncts() (all []*Expr) {
	switch {
	case e == nil:
		return nil
	case e.Op != "and":
		return []*Expr{e}
	}
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Find returns the first part of e that passes the test, or nil. It does not look into subqueries.
func (e *Expr) Find(test func(*Expr) bool) *Expr {
	seen := map[*Expr]bool{} // parts may be shared, which would make a plain walk exponential
	var find func(*Expr) *Expr
	find = func(e *Expr) *Expr {
		if test(e) {
			return e
		}
		for _, arg := range e.Args {
			if !seen[arg] {
				if found := find(arg); found != nil {
					return found
				}
				seen[arg] = true
			}
		}
		return nil
	}
	return find(e)
}

// Repeatable reports whether e depends on nothing but its columns.
func (e *Expr) Repeatable() bool {
	return e.Find(func(part *Expr) bool { return part.Volatile || part.Query != nil || part.Class != Scalar }) == nil
}

// Exceeds reports whether e has more than so many parts, once those that it shares are spelled out.
func (e *Expr) Exceeds(parts int) bool { return e.sizeLeft(parts) <= 0 }

func (e *Expr) sizeLeft(budget int) int {
	for _, arg := range e.Args {
		if budget > 0 {
			budget = arg.sizeLeft(budget - 1)
		}
	}
	return budget
}

// Equal reports whether two expressions say the same.
func (e *Expr) Equal(other *Expr) bool {
	switch {
	case e == other:
		return true
	case e.Column != other.Column || e.Op != other.Op || e.Query != other.Query || e.Class != other.Class:
		return false
	case (e.Value == nil) != (other.Value == nil) || (e.Func == nil) != (other.Func == nil) || !e.Type.Equal(other.Type):
		return false
	case e.Value != nil && !slices.Equal(e.Value.Ints, other.Value.Ints) && !e.IsNull(): // quicker than by text
		return false
	case e.Value != nil:
		return e.IsNull() == other.IsNull() && bytes.Equal(column.AppendText(nil, e.Value, 0), column.AppendText(nil, other.Value, 0))
	}
	return (e.Func != nil || e.SQL == other.SQL) && slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// Hash returns a number that Equal expressions share, and others seldom do.
func (e *Expr) Hash(seed maphash.Seed) uint64 {
	known := map[*Expr]uint64{} // parts may be shared
	var hash func(*Expr) uint64
	hash = func(e *Expr) uint64 {
		if e.Value != nil {
			return maphash.Bytes(seed, column.AppendText(nil, e.Value, 0))
		}
		code, ok := known[e]
		if !ok {
			code = maphash.Comparable(seed, e.Column) ^ maphash.String(seed, e.Op)
			for _, arg := range e.Args {
				code = maphash.Comparable(seed, [2]uint64{code, hash(arg)})
			}
			known[e] = code
		}
		return code
	}
	return hash(e)
}

// WithArgs returns e with other arguments of the same types.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	if slices.Equal(args, e.Args) {
		return e
	}
	changed := *e
	changed.Args = args
	return &changed
}

// Rewriter returns a function that replaces the outermost parts for which replace gives something other than nil.
// Parts that expressions share are replaced once, and stay shared.
func Rewriter(replace func(*Expr) *Expr) func(*Expr) *Expr {
	done := map[*Expr]*Expr{nil: nil}
	var rewrite func(*Expr) *Expr
	rewrite = func(e *Expr) *Expr {
		result, ok := done[e]
		if ok {
			return result
		}
		if result = replace(e); result == nil {
			args := make([]*Expr, len(e.Args))
			for i, arg := range e.Args {
				args[i] = rewrite(arg)
			}
			result = e.WithArgs(args)
		}
		done[e] = result
		return result
	}
	return rewrite
}

// Order is a sort key.
type Order struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// Direction returns the SQL that follows the key.
func (o Order) Direction() string {
	direction := " ASC"
	if o.Descending {
		direction = " DESC"
	}
	if o.NullsFirst {
		return direction + " NULLS FIRST"
	}
	return direction + " NULLS LAST"
}
