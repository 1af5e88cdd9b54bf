package format

import (
	"math"

	"hiveport/internal/column"
)

// Op is a test of one column.
type Op uint8

// The tests. NULL passes only IsNull.
const (
	In Op = iota // equal to one of the values
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	IsNull
	IsNotNull
)

// Predicate is a condition that every wanted row meets. The engine checks it again.
type Predicate struct {
	Column int // position in Spec.Columns; its type is not nested
	Op     Op
	Values *column.Vector // of the column's type, without NULLs: any number for In, none for the NULL tests, else one
}

// Matches reports whether a row of the column passes.
func (p *Predicate) Matches(v *column.Vector, row int) bool {
	if v.Null[row] {
		return p.Op == IsNull
	}
	return p.MayMatchBetween(v, row, row)
}

// IsLongList reports whether the engine, which looks the values up, would test rows faster than a reader.
func (p *Predicate) IsLongList() bool { return p.Op == In && p.Values.Len() > 16 }

// IntRange returns the least and the greatest integer that pass, if all between do. One that should be empty wraps
// around to hold all.
func (p *Predicate) IntRange() (low, high int64, ok bool) {
	if p.Values == nil || p.Values.Len() != 1 || p.Values.Type.Kind.Layout() != column.InInts {
		return 0, 0, false
	}
	switch n := p.Values.Ints[0]; p.Op {
	case Less:
		return math.MinInt64, n - 1, true
	case LessOrEqual:
		return math.MinInt64, n, true
	case Greater:
		return n + 1, math.MaxInt64, true
	case GreaterOrEqual:
		return n, math.MaxInt64, true
	default:
		return n, n, p.Op == In
	}
}

// MayMatchBetween reports whether any value from row low to row high of bounds could pass. Neither is NULL.
func (p *Predicate) MayMatchBetween(bounds *column.Vector, low, high int) bool {
	switch p.Op {
	case In:
		for i := range p.Values.Len() {
			order := column.Compare(bounds, low, p.Values, i)
			if order == 0 || order < 0 && low != high && column.Compare(bounds, high, p.Values, i) >= 0 {
				return true
			}
		}
		return false
	case NotEqual:
		return column.Compare(bounds, low, p.Values, 0) != 0 || column.Compare(bounds, high, p.Values, 0) != 0
	case Less:
		return column.Compare(bounds, low, p.Values, 0) < 0
	case LessOrEqual:
		return column.Compare(bounds, low, p.Values, 0) <= 0
	case Greater:
		return column.Compare(bounds, high, p.Values, 0) > 0
	case GreaterOrEqual:
		return column.Compare(bounds, high, p.Values, 0) >= 0
	default:
		return p.Op == IsNotNull
	}
}
