package tree

import (
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
)

// Relation is rows in no order: a pointer to one of the types of this file.
// It has all the columns of its input unless it says otherwise; the engine drops those that nothing reads.
type Relation any

// Output is what a query yields.
type Output struct {
	Relation Relation
	Columns  []*Column
	Names    []string
	Tables   []string // if known, the table of each column that was written as * or table.column
	Order    []Order  // by columns of Relation
}

// Item defines a column.
type Item struct {
	Column *Column
	Expr   *Expr
}

// Scan reads a table, or what a script makes of Input. Columns stand for those of Plan.
type Scan struct {
	Plan    *plan.Scan
	Columns []*Column
	Input   *Output
}

// Shared is the FROM clause of several INSERTs, whose rows are computed once. Emitting each of them fills in the rest.
type Shared struct {
	Input  Relation
	Used   []*Column
	Wanted []*Expr // for each reader, what the rows that matter to it satisfy; nil for all rows
}

// Values is rows that are written out. A query without FROM reads one row of no columns.
type Values struct {
	Columns []*Column
	Rows    [][]*Expr
}

// Extend adds columns, which may hold window functions.
type Extend struct {
	Input Relation
	Items []Item
}

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Input     Relation
	Condition *Expr
}

// Join has the columns of both sides, or for a semi or anti join those of Left. On may be nil.
type Join struct {
	Kind        syntax.JoinKind
	Left, Right Relation
	On          *Expr
}

// Aggregate has only its Keys and Items.
type Aggregate struct {
	Input Relation
	Keys  []*Column
	Sets  [][]*Column // nil unless the query has grouping sets
	Items []Item
}

// Explode repeats each row for the elements of its Items, arrays that are read side by side.
type Explode struct {
	Input Relation
	Items []Item
	Outer bool // a row without elements stays, with NULLs
}

// SetOperation has only its own Columns, whose types every branch has.
type SetOperation struct {
	SQL      string // such as "UNION ALL"
	Columns  []*Column
	Branches []*Output
}

// Limit keeps some of the first rows.
type Limit struct {
	Input         Relation
	Order         []Order
	Count, Offset int64
}

// Push sends a hash for each row of Input. Ticket's expression calls Plan.Spool.
type Push struct {
	Input  Relation
	At     syntax.Span
	Plan   *plan.Push
	Order  []Order // of Input, if it has one
	Ticket Item
}

// Columns returns all the columns of a relation.
func Columns(relation Relation) []*Column {
	var columns []*Column
	var items []Item
	switch r := relation.(type) {
	case *Scan:
		columns = append(columns, r.Columns...)
	case *Values:
		columns = append(columns, r.Columns...)
	case *SetOperation:
		columns = append(columns, r.Columns...)
	case *Aggregate:
		columns, items = append(columns, r.Keys...), r.Items
	case *Extend:
		columns, items = Columns(r.Input), r.Items
	case *Explode:
		columns, items = Columns(r.Input), r.Items
	case *Push:
		columns, items = Columns(r.Input), []Item{r.Ticket}
	case *Filter:
		return Columns(r.Input)
	case *Limit:
		return Columns(r.Input)
	case *Shared:
		return Columns(r.Input)
	case *Join:
		if columns = Columns(r.Left); r.Kind != syntax.SemiJoin && r.Kind != syntax.AntiJoin {
			columns = append(columns, Columns(r.Right)...)
		}
	}
	for _, item := range items {
		columns = append(columns, item.Column)
	}
	return columns
}

// ColumnSet returns Columns as a set.
func ColumnSet(relation Relation) map[*Column]bool {
	set := map[*Column]bool{}
	for _, c := range Columns(relation) {
		set[c] = true
	}
	return set
}
