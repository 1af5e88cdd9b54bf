package funcs

import (
	"bytes"
	"math"
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
)

func comparisonFunctions() []Function {
	const two = "any a, any b"
	return []Function{
		{"= ==", two, "Equal. A string and a BIGINT are compared by exact value.", comparison("=")},
		{"!= <>", two, "Not equal.", comparison("<>")},
		{"<=> is_not_distinct_from", two, "Equal, or both NULL.", nullSafeEqual},
		{"<", two, "Less.", comparison("<")},
		{"<=", two, "Less or equal.", comparison("<=")},
		{">", two, "Greater.", comparison(">")},
		{">=", two, "Greater or equal.", comparison(">=")},
		{"between", "primitive a, primitive low, primitive high", "`a BETWEEN low AND high`.", between},
		{"in", "any a, any value, any more...", "`a IN (value, ...)`.", in},
		{"and", "primitive a, primitive more...", "True if all are.", logical},
		{"or", "primitive a, primitive more...", "True if any is.", logical},
		{"not !", "primitive a", "The opposite.", not},
		{"isnull", "any a", "`a IS NULL`.", native(booleanType, "$1 IS NULL")},
		{"isnotnull", "any a", "`a IS NOT NULL`.", native(booleanType, "$1 IS NOT NULL")},
		{"istrue", "boolean a", "`a IS TRUE`.", native(booleanType, "coalesce($1, false)")},
		{"isnottrue", "boolean a", "`a IS NOT TRUE`.", native(booleanType, "NOT coalesce($1, false)")},
		{"isfalse", "boolean a", "`a IS FALSE`.", native(booleanType, "NOT coalesce($1, true)")},
		{"isnotfalse", "boolean a", "`a IS NOT FALSE`.", native(booleanType, "coalesce($1, true)")},
	}
}

func logical(c *Call) *tree.Expr {
	for i, arg := range c.Args {
		c.Args[i] = c.Condition(arg)
	}
	return tree.Logical(c.name, c.Args...)
}

func not(c *Call) *tree.Expr {
	unknownAgain := tree.Rewriter(func(e *tree.Expr) *tree.Expr {
		switch e.Op {
		case "and", "or":
			return nil
		case "in rows":
			return e.Args[0]
		}
		return e
	})
	return c.with(unknownAgain(c.Condition(c.Args[0]))).sql(booleanType, "NOT $1")
}

func comparison(op string) binder {
	return func(c *Call) *tree.Expr {
		a, b := c.Comparable(c.Args[0], c.Args[1])
		if c.kind(0).IsNested() && op != "=" && op != "<>" {
			panic(c.wrongTypes())
		}
		if a.Type.Kind == column.Map { // in any order of entries
			return c.with(a, b).sql(booleanType, "list_sort(map_entries($1)) "+op+" list_sort(map_entries($2))")
		}
		return c.with(a, b).sql(booleanType, "$1 "+op+" $2")
	}
}

func nullSafeEqual(c *Call) *tree.Expr {
	a, b := c.Comparable(c.Args[0], c.Args[1])
	if a.Type.Kind != column.Map {
		return c.with(a, b).sql(booleanType, "$1 IS NOT DISTINCT FROM $2")
	}
	return c.with(c.Args[0], c.Args[1], c.Apply("=", a, b)).sql(booleanType, "coalesce($3, $1 IS NULL AND $2 IS NULL)")
}

// Comparable converts two values to the type in which they are compared.
func (c *Call) Comparable(a, b *tree.Expr) (*tree.Expr, *tree.Expr) {
	a, b = c.suited(a, b), c.suited(b, a)
	ka, kb := a.Type.Kind, b.Type.Kind
	switch {
	case ka.IsText() && kb.IsText():
		return a, b
	case ka.IsText() && kb == column.BigInt || ka == column.BigInt && kb.IsText():
		return c.exactNumber(a), c.exactNumber(b)
	}
	t := c.common(comparisonType, []*tree.Expr{a, b})
	if t.Kind == column.Decimal && t.Scale < max(a.Type.Scale, b.Type.Scale) {
		return c.wideDecimal(a), c.wideDecimal(b)
	}
	return c.Cast(a, t), c.Cast(b, t)
}

// suited gives a constant the type of what it is compared with, if it keeps its value.
// That spares a conversion of every row, and lets readers skip by the comparison.
func (c *Call) suited(e, other *tree.Expr) *tree.Expr {
	from, to := e.Type.Kind, other.Type.Kind
	switch {
	case e.Value == nil || e.IsNull() || other.Value != nil:
		return e
	case from.IsText() && to == column.Char && other.Column != nil:
		return Text(string(bytes.TrimRight(e.Value.Bytes[0], " ")))
	case !to.IsNumeric() || !from.IsNumeric() && !from.IsText():
		return e
	case to == column.Float && other.Column != nil:
		return c.Cast(e, other.Type)
	case !isExact(to) || !isExact(from) && other.Column == nil:
		return e
	}
	converted, wide := c.Cast(c.Cast(e, stringType), other.Type), column.DecimalOf(column.MaxPrecision, wordPrecision)
	if converted.IsNull() || !c.Cast(converted, wide).Equal(c.Cast(e, wide)) || !c.Cast(converted, doubleType).Equal(c.Cast(e, doubleType)) {
		return e
	}
	return converted
}

// exactNumber converts a string or BIGINT to a DECIMAL that orders as its value does among BIGINTs.
// Hive would use DOUBLE, in which neighbouring IDs are equal.
func (c *Call) exactNumber(e *tree.Expr) *tree.Expr {
	t := column.DecimalOf(column.MaxPrecision, wordPrecision)
	if !e.Type.Kind.IsText() {
		return c.Cast(e, t)
	}
	beyond, _ := column.Int128Of(1).Shift(column.MaxPrecision-1, column.MaxPrecision, column.HalfUp)
	exact := c.with(e)
	exact.name = "exact number"
	return exact.strict(t, func(r *row) {
		value, ok := column.ParseDecimal(r.text(0), t.Precision, t.Scale)
		if !ok {
			f, isNumber := column.ParseFloat(r.text(0), column.Double)
			if !isNumber {
				return
			}
			if value, ok = decimalOfFloat(f, t); !ok && math.Abs(f) < 1 {
				value = column.Int128{}
			} else if !ok && f < 0 {
				value = beyond.Neg()
			} else if !ok {
				value = beyond
			}
		}
		r.AppendDecimal(value)
	})
}

// wideDecimal splits a number into its whole part and fraction, for two that no one DECIMAL holds.
func (c *Call) wideDecimal(e *tree.Expr) *tree.Expr {
	const most = column.MaxPrecision
	e = c.Cast(e, asDecimal(e.Type))
	t := column.StructOf(column.Field{Type: column.DecimalOf(most, 0)}, column.Field{Type: column.DecimalOf(most, most)})
	scale := e.Type.Scale
	return c.part("parts", e).strict(t, func(r *row) {
		whole, _ := r.decimal(0).Shift(-scale, most, column.TowardZero)
		rounded, _ := whole.Shift(scale, most, column.TowardZero)
		fraction, _ := r.decimal(0).Add(rounded.Neg()).Shift(most-scale, most, column.TowardZero)
		r.Children[0].AppendDecimal(whole)
		r.Children[1].AppendDecimal(fraction)
		r.AppendStruct()
	})
}

func between(c *Call) *tree.Expr {
	if !c.Args[0].Repeatable() { // it must be evaluated once
		return c.converted(c.common(comparisonType, c.Args)).sql(booleanType, "$1 >= $2 AND $1 <= $3")
	}
	low, high := c.Args[1], c.Args[2]
	if t := c.common(comparisonType, c.Args[1:]); !isExact(t.Kind) && (low.Value == nil || high.Value == nil || c.kind(0).IsText()) {
		low, high = c.Cast(low, t), c.Cast(high, t)
	}
	return c.Apply("and", c.Apply(">=", c.Args[0], low), c.Apply("<=", c.Args[0], high))
}

// inRows compares field by field, so a NULL equals nothing. Hive does that with up to 15 rows.
// Its optimiser then makes false of an unknown outcome, if there are several rows of constants and no NOT above.
func inRows(c *Call) *tree.Expr {
	var tests []*tree.Expr
	constants := true
	for _, value := range c.Args[1:] {
		var fields []*tree.Expr
		for i, field := range value.Args {
			constants = constants && field.Value != nil && !field.IsNull()
			fields = append(fields, c.Apply("=", c.Args[0].Args[i], field))
		}
		tests = append(tests, tree.Logical("and", fields...))
	}
	if len(tests) == 1 || !constants {
		return tree.Logical("or", tests...)
	}
	return c.part("rows", tree.Logical("or", tests...)).sql(booleanType, "coalesce($1, false)")
}

// in makes one list for each type in which the values are compared.
func in(c *Call) *tree.Expr {
	const mostRows = 15
	noRow := func(e *tree.Expr) bool { return e.Op != "struct" || len(e.Args) != len(c.Args[0].Args) }
	if len(c.Args) <= 1+mostRows && !slices.ContainsFunc(c.Args, noRow) {
		return inRows(c)
	}
	var lists [][]*tree.Expr
	var tests []*tree.Expr
	for _, value := range c.Args[1:] {
		if c.kind(0).IsNested() {
			tests = append(tests, c.Apply("=", c.Args[0], value))
			continue
		}
		subject, converted := c.Comparable(c.Args[0], value)
		if c.Args[0].Column != nil && c.kind(0).IsNumeric() && converted.IsNull() && !value.IsNull() {
			continue // text that is no number is not taken for NULL here
		}
		at := slices.IndexFunc(lists, func(list []*tree.Expr) bool { return list[0].Equal(subject) })
		if at < 0 {
			at, lists = len(lists), append(lists, []*tree.Expr{subject})
		}
		lists[at] = append(lists[at], converted)
	}
	for _, list := range lists {
		tests = append(tests, inList(c.with(list...)))
	}
	if tests == nil {
		return Integer(booleanType, 0)
	}
	return tree.Logical("or", tests...)
}

// inList tests values of one type. A long list of constants stays in Go, since DuckDB is slow to plan it.
func inList(c *Call) *tree.Expr {
	const long = 1000
	toldByText := !isFloat(c.kind(0)) && c.kind(0) != column.TimestampLocalTZ
	if len(c.Args) <= 1+long || !toldByText || slices.ContainsFunc(c.Args[1:], func(e *tree.Expr) bool { return e.Value == nil }) {
		return c.sql(booleanType, "$1 IN ("+c.placeholders(1, ", ")+")")
	}
	key := func(dst []byte, v *column.Vector, at int) []byte {
		if v.Type.Kind.Layout() == column.InBytes { // without the blanks that a CHAR is printed with
			return append(dst, v.Bytes[at]...)
		}
		return column.AppendText(dst, v, at)
	}
	listed, hasNull := map[string]bool{}, false
	for _, value := range c.Args[1:] {
		if hasNull = hasNull || value.IsNull(); !value.IsNull() {
			listed[string(key(nil, value.Value, 0))] = true
		}
	}
	test := c.with(c.Args[0]).strict(booleanType, func(r *row) {
		r.scratch = key(r.scratch[:0], r.args[0], r.at)
		if found := listed[string(r.scratch)]; found || !hasNull {
			r.AppendBool(found)
		}
	})
	if test.Value == nil {
		test.Args = c.Args // by which readers skip rows
	}
	return test
}
