// Package bind resolves a query's names and types. Its functions panic with a *syntax.Diagnostic at the first mistake.
package bind

import (
	"slices"
	"strconv"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql/funcs"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
)

// Binder binds one statement.
type Binder struct {
	Session *funcs.Session
	Table   func(syntax.TableName) *catalog.Table
	Macros  Macros
	// Alias returns the built-in function that CREATE FUNCTION gave a name to, or "".
	Alias func(syntax.TableName) string

	queries, expressions int
	views                []*catalog.Table // that are being read, the innermost last
	scans                int
	shared               *sharedFrom
}

// Query binds a statement's query. If into is not nil, its columns are converted to those, by position.
func (b *Binder) Query(query *syntax.Query, into []column.Field) *tree.Output {
	b.checkSettings(query)
	if into == nil {
		return b.query(query, &scope{})
	}
	var out *tree.Output
	if values, ok := query.Body.(*syntax.Values); ok { // each value goes straight to its column's type
		out = b.finish(b.values(values, &scope{inserting: true}, into), query, &scope{})
	} else {
		out = b.query(query, &scope{})
	}
	if len(out.Columns) != len(into) {
		panic(wrongWidth(query, len(out.Columns), into))
	}
	for i, field := range into {
		if from := out.Columns[i].Type; !column.CanCast(from, field.Type) {
			panic(query.Errorf("column %d of the query is %s, which cannot be stored in %s %s", i+1, from, field.Name, field.Type))
		}
	}
	return b.converted(out, column.Types(into), query)
}

// checkSettings refuses the settings under which Hive gives other answers than we do.
func (b *Binder) checkSettings(query *syntax.Query) {
	for setting, followed := range map[string][]string{
		"hive.compat":                            {"0.12"},
		"hive.datetime.formatter.resolver.style": {"smart"},
		"hive.support.quoted.identifiers":        {"column", "none"},
	} {
		if value, set := b.Session.Settings[setting]; set && !slices.Contains(followed, strings.ToLower(value)) {
			panic(query.Unsupported(setting+"="+value).Hintf("SET it to %s", followed[0]))
		}
	}
}

func wrongWidth(at syntax.Node, width int, into []column.Field) *syntax.Diagnostic {
	return at.Errorf("this has %d columns, but %d are to be filled", width, len(into)).Hintf("give %v", column.Names(into))
}

// at returns a call by which to convert and combine expressions that belong to a node.
func (b *Binder) at(node syntax.Node) *funcs.Call {
	return &funcs.Call{Session: b.Session, At: node.Where()}
}

func (b *Binder) query(query *syntax.Query, outer *scope) *tree.Output {
	if query.With != nil {
		outer = &scope{outer: outer, with: query.With}
	}
	if body, ok := query.Body.(*syntax.Select); ok && body.Transform != nil {
		return b.finish(b.transform(body, outer), query, outer)
	} else if ok {
		return b.selectQuery(body, query, outer)
	}
	return b.finish(b.body(query.Body, outer), query, outer)
}

func (b *Binder) body(body syntax.Node, outer *scope) *tree.Output {
	switch body := body.(type) {
	case *syntax.Query:
		return b.query(body, outer)
	case *syntax.Values:
		return b.values(body, outer, nil)
	case *syntax.SetOperation:
		return b.setOperation(body, outer)
	}
	return b.query(&syntax.Query{Span: body.Where(), Body: body, Limit: syntax.NoLimit}, outer)
}

// finish applies ORDER BY and LIMIT to rows whose only names are their own.
func (b *Binder) finish(out *tree.Output, query *syntax.Query, outer *scope) *tree.Output {
	s := &scope{outer: outer, entries: entries(out, "")}
	rows := &stage{out.Relation, out.Order}
	orders := b.queryOrder(query, &scope{entries: s.entries}, s)
	for _, order := range orders {
		scalarOnly(order.Expr, "this ORDER BY")
	}
	rows.sort(orders)
	rows.limit(query)
	return &tree.Output{Relation: rows.relation, Columns: out.Columns, Names: out.Names, Tables: out.Tables, Order: rows.order}
}

// converted returns a query's rows with other types.
func (b *Binder) converted(out *tree.Output, types []*column.Type, at syntax.Node) *tree.Output {
	values := make([]*tree.Expr, len(types))
	for i, t := range types {
		values[i] = b.at(at).Cast(out.Columns[i].Ref(), t)
	}
	rows := &stage{out.Relation, out.Order}
	columns := rows.columns(values)
	return &tree.Output{Relation: rows.relation, Columns: columns, Names: out.Names, Order: out.Order}
}

// setOperation takes a run of the same operator as one, so that a long UNION makes no deep tree.
func (b *Binder) setOperation(operation *syntax.SetOperation, outer *scope) *tree.Output {
	bodies := []syntax.Node{operation.Right, operation.Left}
	for operation.Op == "UNION" {
		left, ok := bodies[len(bodies)-1].(*syntax.SetOperation)
		if !ok || left.Op != operation.Op || left.All != operation.All {
			break
		}
		bodies = append(bodies[:len(bodies)-1], left.Right, left.Left)
	}
	slices.Reverse(bodies)
	result := &tree.SetOperation{SQL: operation.Op}
	if operation.All {
		result.SQL += " ALL"
	}
	var types []*column.Type
	for _, body := range bodies {
		branch := b.body(body, outer)
		types = b.widen(types, refs(branch.Columns), body)
		result.Branches = append(result.Branches, branch)
	}
	for i, branch := range result.Branches {
		result.Branches[i] = b.converted(branch, types, operation)
	}
	result.Columns = newColumns(types)
	return &tree.Output{Relation: result, Columns: result.Columns, Names: result.Branches[0].Names}
}

// widen returns types that also hold one more row, or branch of a UNION.
func (b *Binder) widen(types []*column.Type, row []*tree.Expr, at syntax.Node) []*column.Type {
	if types == nil {
		types = slices.Repeat([]*column.Type{column.Of(column.Void)}, len(row))
	}
	if len(row) != len(types) {
		panic(at.Errorf("this has %d columns, but the first has %d", len(row), len(types)))
	}
	for i, value := range row {
		common := funcs.CommonType(types[i], value.Type)
		if common == nil {
			panic(at.Errorf("column %d is %s here, but %s before", i+1, value.Type, types[i]).Hintf("convert with CAST"))
		}
		types[i] = b.Session.Zoned(common)
	}
	return types
}

func (b *Binder) values(values *syntax.Values, outer *scope, into []column.Field) *tree.Output {
	result, types := &tree.Values{}, column.Types(into)
	if into == nil {
		types = nil
	}
	for _, items := range values.Rows {
		row := make([]*tree.Expr, len(items))
		for i, item := range items {
			row[i] = scalarOnly(b.expr(item.Expr, outer), "VALUES")
		}
		if into == nil {
			types = b.widen(types, row, items[0].Expr)
		} else if len(row) != len(into) {
			panic(wrongWidth(items[0].Expr, len(row), into))
		}
		result.Rows = append(result.Rows, row)
	}
	for r, row := range result.Rows {
		for i, t := range types {
			row[i] = b.at(values.Rows[r][i].Expr).Cast(row[i], t)
		}
	}
	result.Columns = newColumns(types)
	out := &tree.Output{Relation: result, Columns: result.Columns}
	for i, item := range values.Rows[0] {
		if out.Names = append(out.Names, "col"+strconv.Itoa(i+1)); item.Aliases != nil {
			out.Names[i] = item.Aliases[0].Text
		}
	}
	return out
}

func newColumns(types []*column.Type) []*tree.Column {
	columns := make([]*tree.Column, len(types))
	for i, t := range types {
		columns[i] = &tree.Column{Type: t}
	}
	return columns
}

func refs(columns []*tree.Column) []*tree.Expr {
	values := make([]*tree.Expr, len(columns))
	for i, c := range columns {
		values[i] = c.Ref()
	}
	return values
}
