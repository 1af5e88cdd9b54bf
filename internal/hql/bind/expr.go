package bind

import (
	"cmp"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/funcs"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
)

func (b *Binder) expr(e syntax.Expr, s *scope) *tree.Expr {
	if b.expressions++; b.expressions > maxExpressions {
		panic(e.Errorf("the statement has more than %d expressions, counting each use of WITH and macros", maxExpressions))
	}
	if s.input != nil && s.block.repeatsKey(e) {
		s = s.input
	}
	switch e := e.(type) {
	case *syntax.Literal:
		return b.literal(e)
	case *syntax.Ident:
		return b.ident(e, s)
	case *syntax.Dot:
		return b.dot(e, s)
	case *syntax.Cast:
		if e.Format != nil {
			return b.at(e).CastFormat(b.expr(e.Value, s), b.expr(e.Format, s), e.To)
		}
		value := b.expr(e.Value, s)
		return b.cast(e, cmp.Or(value.Unrounded, value))
	case *syntax.Interval:
		return b.at(e).Interval(b.expr(e.Value, s), e.Unit)
	case *syntax.Subquery:
		return b.subquery(e, s)
	case *syntax.Call:
		if e.Subject != nil {
			return checkSize(b.simpleCase(e, s), e)
		}
		if m, ok := b.Macros[e.Function.Name]; ok && e.Function.Database == "" {
			return b.callMacro(m, e, s)
		}
		if b.function(e).Kind == funcs.Table {
			panic(e.Errorf("%s makes rows, so it must stand alone in SELECT", e.Function.Name).Hintf("use LATERAL VIEW"))
		}
		return checkSize(b.call(e, s), e)
	}
	panic(e.Errorf("* cannot stand here"))
}

func (b *Binder) condition(e syntax.Expr, s *scope, clause string) *tree.Expr {
	return scalarOnly(b.at(e).Condition(b.expr(e, s)), clause)
}

func scalarOnly(e *tree.Expr, place string) *tree.Expr {
	forbid(e, place, tree.Aggregated, tree.Windowed, tree.Pushed)
	return e
}

func forbid(e *tree.Expr, place string, classes ...tree.Class) {
	switch found := e.Find(func(part *tree.Expr) bool { return slices.Contains(classes, part.Class) }); {
	case found == nil:
	case found.Class == tree.Pushed:
		panic(found.At.Unsupported("redis_hset in " + place).Hintf("call it in the SELECT list"))
	case found.Class == tree.Aggregated && place == "WHERE":
		panic(found.At.Errorf("an aggregate cannot stand in WHERE").Hintf("use HAVING"))
	default:
		panic(found.At.Errorf("%s cannot stand in %s", found.Op, place).Hintf("compute it in a subquery"))
	}
}

func (b *Binder) literal(literal *syntax.Literal) *tree.Expr {
	t, text := column.Of(literal.Kind), literal.Text
	switch t.Kind {
	case column.Void:
		return tree.Null(t)
	case column.Decimal:
		t = funcs.LeastDecimal(text)
	}
	value := b.at(literal).Cast(funcs.Text(text), t)
	if value.IsNull() {
		panic(literal.Errorf("%s is not a valid %s", text, literal.Kind))
	}
	return value
}

func (b *Binder) ident(ident *syntax.Ident, s *scope) *tree.Expr {
	if value := s.find("", ident.Name); value != nil {
		return value
	}
	switch ident.Text {
	case "grouping__id":
		if s.block != nil && s.block.keys != nil {
			return b.at(ident).Apply("grouping", s.block.keys...)
		}
	case "default":
		if s.inserting { // no column has another default
			return tree.Null(column.Of(column.Void))
		}
	case "row__offset__inside__block", "row__id", "row__is__deleted", "raw__data__size":
		panic(ident.Unsupported("the virtual column " + strings.ToUpper(ident.Text)))
	}
	d := s.noColumn("", ident.Name)
	if s.block != nil && slices.ContainsFunc(s.block.syntax.Items, func(item syntax.SelectItem) bool {
		return item.Aliases != nil && item.Aliases[0].Text == ident.Text
	}) {
		d.Hint = "an alias is known only in HAVING and ORDER BY: repeat its expression"
	}
	panic(d)
}

// dot reads table.column, database.table.column or value.field.
func (b *Binder) dot(dot *syntax.Dot, s *scope) *tree.Expr {
	var table, first syntax.Name
	switch of := dot.Of.(type) {
	case *syntax.Ident:
		table, first = of.Name, of.Name
	case *syntax.Dot:
		if database, ok := of.Of.(*syntax.Ident); ok && s.find(database.Text, of.Field) == nil && s.find("", database.Name) == nil {
			table, first = of.Field, database.Name
		}
	}
	if table.Text != "" {
		if value := s.find(table.Text, dot.Field); value != nil {
			return placed(value, dot.Span)
		}
		if s.find("", first) == nil {
			columns, tables := s.names("")
			if slices.Contains(tables, table.Text) {
				panic(s.noColumn(table.Text, dot.Field))
			}
			panic(first.Errorf("there is no table or column %s", first.Text).Hintf("FROM has: %s", abridged(tables)).
				Suggest(first.Text, append(tables, columns...)))
		}
	}
	value := b.expr(dot.Of, s)
	t := value.Type
	if t.Kind == column.Array {
		t = t.Fields[0].Type
	}
	if t.Kind != column.Struct {
		panic(dot.Errorf("%s has no fields", value.Type).Hintf("write x[key] for a map or an array"))
	}
	position := column.Find(t.Fields, dot.Field.Text)
	if position < 0 {
		panic(dot.Field.Errorf("%s has no field %s", t, dot.Field.Text).Suggest(dot.Field.Text, column.Names(t.Fields)))
	}
	return b.at(dot).Field(value, position)
}

func (b *Binder) subquery(subquery *syntax.Subquery, s *scope) *tree.Expr {
	out, boolean := b.query(subquery.Query, s), column.Of(column.Boolean)
	if subquery.Exists {
		return &tree.Expr{Type: boolean, Op: "exists", SQL: "EXISTS ($0)", Query: &tree.Output{Relation: out.Relation}}
	}
	if len(out.Columns) != 1 {
		panic(subquery.Query.Errorf("this subquery must have one column, not %d", len(out.Columns)))
	}
	if subquery.In == nil {
		return &tree.Expr{Type: out.Columns[0].Type, Op: "subquery", SQL: "($0)", Query: &tree.Output{Relation: out.Relation, Columns: out.Columns}}
	}
	value, candidate := b.at(subquery).Comparable(b.expr(subquery.In, s), out.Columns[0].Ref())
	rows := &stage{relation: out.Relation}
	columns := rows.columns([]*tree.Expr{candidate})
	return &tree.Expr{Type: boolean, Op: "in subquery", Args: []*tree.Expr{value}, SQL: "$1 " + cmp.Or(subquery.Comparison, "IN") + " ($0)",
		Query: &tree.Output{Relation: rows.relation, Columns: columns}}
}
