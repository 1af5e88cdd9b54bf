// Package emit writes a bound query as a plan: DuckDB's SQL, with what each scan may skip.
//
// It works from the top down, and names a column when it first meets a use of it. So by the time
// it reaches the relation that makes a column, it knows whether anything needs it.
package emit

import (
	"fmt"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
	"hiveport/internal/plan"
)

type emitter struct {
	at    syntax.Node // the whole query
	plan  *plan.Query
	names map[*tree.Column]string
	funcs map[*plan.Func]bool
	above []tree.Relation // of the relation at hand, outermost first; nil stands for a subquery in an expression
	parts int             // of expressions, so far
}

// Query returns the plan of a query. Like the binder, it panics with a *syntax.Diagnostic at what it refuses.
func Query(out *tree.Output, at syntax.Node) *plan.Query {
	e := &emitter{at: at, plan: &plan.Query{Tables: out.Tables}, names: map[*tree.Column]string{}, funcs: map[*plan.Func]bool{}}
	for i, c := range out.Columns {
		e.plan.Columns = append(e.plan.Columns, column.Field{Name: out.Names[i], Type: c.Type})
	}
	e.plan.SQL, e.plan.Ordered = e.output(out, out.Order, nil), out.Order != nil
	return e.plan
}

// name returns a column's name, and notes that it is needed.
func (e *emitter) name(c *tree.Column) string {
	if e.names[c] == "" {
		e.names[c] = fmt.Sprint("v", len(e.names))
	}
	return e.names[c]
}

func (e *emitter) nameAll(columns []*tree.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = e.name(c)
	}
	return names
}

func list(items []string) string { return strings.Join(items, ", ") }

func (e *emitter) output(out *tree.Output, order []tree.Order, known []*tree.Expr) string {
	names, orderBy := e.nameAll(out.Columns), e.orderBy(order)
	if len(names) == 0 {
		names = []string{"1"}
	}
	for i := range names { // a column may be selected twice
		names[i] += fmt.Sprint(" AS c", i)
	}
	return fmt.Sprintf("SELECT %s FROM (%s)%s", list(names), e.relation(out.Relation, known), orderBy)
}

func (e *emitter) orderBy(orders []tree.Order) string {
	if orders == nil {
		return ""
	}
	keys := make([]string, len(orders))
	for i, order := range orders {
		keys[i] = e.expr(order.Expr) + order.Direction()
	}
	return " ORDER BY " + list(keys)
}

// needed returns the items that something above uses.
func (e *emitter) needed(items []tree.Item) []tree.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item tree.Item) bool { return e.names[item.Column] == "" })
}

func (e *emitter) definitions(items []tree.Item) (all []string) {
	for _, item := range items {
		all = append(all, e.expr(item.Expr)+" AS "+e.name(item.Column))
	}
	return all
}

// relation returns a SELECT. Rows that fail one of the known conditions do not matter to the result.
func (e *emitter) relation(relation tree.Relation, known []*tree.Expr) string {
	if e.above = append(e.above, relation); len(e.above) > maxSteps {
		panic(e.at.Errorf("the query has more than %d steps on top of one another, counting those of views and WITH", maxSteps).
			Hintf("store some of its rows in a temporary table"))
	}
	defer func() { e.above = e.above[:len(e.above)-1] }()
	switch r := relation.(type) {
	case *tree.Scan:
		return e.scan(r, known)
	case *tree.Values:
		return e.values(r)
	case *tree.Extend:
		items := e.needed(r.Items)
		if len(items) == 0 {
			return e.relation(r.Input, known)
		}
		definitions := e.definitions(items)
		return fmt.Sprintf("SELECT *, %s FROM (%s)", list(definitions), e.relation(r.Input, beneath(items, known)))
	case *tree.Filter:
		condition := e.expr(r.Condition)
		return fmt.Sprintf("SELECT * FROM (%s) WHERE %s", e.relation(r.Input, slices.Concat(known, r.Condition.Conjuncts())), condition)
	case *tree.Join:
		return e.join(r, known)
	case *tree.Aggregate:
		return e.aggregate(r, known)
	case *tree.Explode:
		return e.explode(r, known)
	case *tree.SetOperation:
		return e.setOperation(r, known)
	case *tree.Limit:
		orderBy := e.orderBy(r.Order)
		return fmt.Sprintf("SELECT * FROM (%s)%s LIMIT %d OFFSET %d", e.relation(r.Input, nil), orderBy, min(r.Count, 1<<61), min(r.Offset, 1<<61))
	case *tree.Shared:
		return e.shared(r, known)
	default:
		return e.push(r.(*tree.Push))
	}
}

func (e *emitter) scan(scan *tree.Scan, known []*tree.Expr) string {
	if scan.Plan.Table != nil {
		scan.Plan.Filter, scan.Plan.Pruning = predicates(scan, known), e.pruning(scan, known)
	}
	if scan.Plan.Sample != nil { // which is taken before any row is skipped
		scan.Plan.Filter = nil
	}
	if scan.Input != nil {
		if scan.Plan.Script.Input = Query(scan.Input, e.at); len(scan.Plan.Script.Input.Pushes) > 0 {
			panic(e.at.Unsupported("redis_hset beneath TRANSFORM"))
		}
	}
	e.plan.Scans = append(e.plan.Scans, scan.Plan)
	var columns []string
	for i, c := range scan.Columns {
		if e.names[c] != "" {
			columns = append(columns, fmt.Sprintf("c%d AS %s", i, e.names[c]))
		}
	}
	if columns == nil {
		columns = []string{"1 AS " + e.name(&tree.Column{})}
	}
	return fmt.Sprintf("SELECT %s FROM %s", list(columns), scan.Plan.SQL())
}

func (e *emitter) values(values *tree.Values) string {
	if values.Rows == nil {
		return "SELECT 1 AS " + e.name(&tree.Column{})
	}
	if scan := valuesScan(values); scan != nil {
		return e.scan(scan, nil)
	}
	rows := make([]string, len(values.Rows))
	for i, row := range values.Rows {
		rows[i] = "(" + list(e.exprs(row)) + ")"
	}
	return fmt.Sprintf("SELECT * FROM (VALUES %s) AS written(%s)", list(rows), list(e.nameAll(values.Columns)))
}

func (e *emitter) join(join *tree.Join, known []*tree.Expr) string {
	if joinedTables(join) > maxTables {
		panic(e.at.Errorf("inner joins combine more than %d tables here", maxTables).Hintf("store some of their rows in a temporary table"))
	}
	on := "true"
	if join.On != nil {
		on = e.expr(join.On)
	}
	left, right := joinSides(join, known)
	return fmt.Sprintf("SELECT * FROM (%s) %s JOIN (%s) ON %s", e.relation(join.Left, left), join.Kind, e.relation(join.Right, right), on)
}

func (e *emitter) aggregate(aggregate *tree.Aggregate, known []*tree.Expr) string {
	keys := e.nameAll(aggregate.Keys)
	columns, groupBy := slices.Concat(keys, e.definitions(e.needed(aggregate.Items))), list(keys)
	if len(columns) == 0 {
		columns = []string{"count(*) AS " + e.name(&tree.Column{})}
	}
	if aggregate.Sets != nil {
		groupBy = e.groupingSets(aggregate)
	}
	if groupBy != "" {
		groupBy = " GROUP BY " + groupBy
	}
	if aggregate.Sets != nil || len(keys) == 0 {
		known = nil
	}
	return fmt.Sprintf("SELECT %s FROM (%s)%s", list(columns), e.relation(aggregate.Input, known), groupBy)
}

func (e *emitter) groupingSets(aggregate *tree.Aggregate) string {
	var sets []string
	for _, set := range aggregate.Sets {
		sets = append(sets, "("+list(e.nameAll(set))+")")
	}
	used := slices.Concat(aggregate.Sets...)
	unused := e.nameAll(slices.DeleteFunc(slices.Clone(aggregate.Keys), func(key *tree.Column) bool { return slices.Contains(used, key) }))
	if len(unused) == 0 {
		return "GROUPING SETS (" + list(sets) + ")"
	}
	// A key that is in no set is always NULL. DuckDB wants it in one, whose groups are then dropped.
	return fmt.Sprintf("GROUPING SETS (%s, (%s)) HAVING grouping(%s) = 1", list(sets), list(unused), unused[0])
}

func (e *emitter) explode(explode *tree.Explode, known []*tree.Expr) string {
	var columns []string
	for _, item := range explode.Items {
		columns = append(columns, fmt.Sprintf("unnest(%s) AS %s", e.expr(item.Expr), e.name(item.Column)))
	}
	if explode.Outer { // shorter arrays are filled up with NULLs
		columns = append(columns, "unnest([1]) AS "+e.name(&tree.Column{}))
	}
	return fmt.Sprintf("SELECT *, %s FROM (%s)", list(columns), e.relation(explode.Input, known))
}

func (e *emitter) setOperation(operation *tree.SetOperation, known []*tree.Expr) string {
	var columns []*tree.Column
	var positions []int
	for i, c := range operation.Columns {
		if operation.SQL != "UNION ALL" || e.names[c] != "" {
			columns, positions = append(columns, c), append(positions, i)
		}
	}
	var branches []string
	for _, branch := range operation.Branches {
		out, items := &tree.Output{Relation: branch.Relation}, []tree.Item{}
		for i, position := range positions {
			out.Columns = append(out.Columns, branch.Columns[position])
			items = append(items, tree.Item{Column: columns[i], Expr: branch.Columns[position].Ref()})
		}
		branches = append(branches, "("+e.output(out, nil, beneath(items, known))+")")
	}
	if columns == nil {
		columns = []*tree.Column{{}}
	}
	return fmt.Sprintf("SELECT * FROM (%s) AS combined(%s)", strings.Join(branches, " "+operation.SQL+" "), list(e.nameAll(columns)))
}
