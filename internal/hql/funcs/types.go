package funcs

import (
	"math/big"
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
)

// Cast converts e as CAST does.
func (c *Call) Cast(e *tree.Expr, to *column.Type) *tree.Expr {
	from, cast := e.Type, c.with(e)
	cast.name = "cast"
	switch to = c.Zoned(to); {
	case from.Equal(to):
		return e
	case !column.CanCast(from, to):
		panic(c.At.Errorf("%s cannot be converted to %s", from, to))
	case e.IsNull() || from.Kind == column.Void:
		return tree.Null(to)
	case from.Kind == column.Timestamp && to.Kind >= column.Boolean && to.Kind <= column.Double: // a DECIMAL reads it as UTC
		return c.Cast(c.Cast(e, column.Of(column.TimestampLocalTZ)), to)
	case from.Kind.IsInteger() && to.Kind == column.Timestamp && c.Enabled("hive.int.timestamp.conversion.in.seconds", false):
		return c.Cast(c.Cast(e, asDecimal(from)), to)
	case e.Value != nil && !e.Computed && isFloat(from.Kind) && to.Kind.IsInteger():
		// Hive's optimiser reads a literal as a decimal, so it wraps around where a column would stop at the limit.
		if exact, ok := new(big.Rat).SetString(string(column.AppendText(nil, e.Value, 0))); ok {
			whole, _ := column.Int128OfBig(new(big.Int).Quo(exact.Num(), exact.Denom()))
			return Integer(to, column.Wrap(int64(whole.Lo), to.Kind))
		}
	case e.Value == nil && castsNatively(from, to):
		return cast.sql(to, "$1") // the emitter casts every result to its type
	}
	return cast.vectorised(to, func(out *column.Vector, args []*column.Vector, rows int) error {
		for i := range rows {
			out.AppendCast(args[0], i)
		}
		return nil
	})
}

// castsNatively reports whether DuckDB's cast never fails, and agrees with Hive's.
func castsNatively(from, to *column.Type) bool {
	f, t := from.Kind, to.Kind
	switch {
	case t == column.String:
		return f.IsInteger() || f.IsText()
	case t == column.Decimal && (f.IsInteger() || f == column.Decimal):
		d := asDecimal(from)
		return to.Scale >= d.Scale && to.Precision-to.Scale >= d.Precision-d.Scale
	}
	return (f == column.Boolean || f.IsInteger() || f == column.Float) && t > f && t <= column.Double
}

// Zoned returns t with the session's zone in every TIMESTAMP WITH LOCAL TIME ZONE.
func (s *Session) Zoned(t *column.Type) *column.Type {
	if t.Kind != column.TimestampLocalTZ && !t.Kind.IsNested() {
		return t
	}
	zoned := &column.Type{Kind: t.Kind, Zone: s.Zone, Fields: slices.Clone(t.Fields)}
	for i, field := range t.Fields {
		zoned.Fields[i].Type = s.Zoned(field.Type)
	}
	return zoned
}

// Condition converts e for WHERE and the like.
func (c *Call) Condition(e *tree.Expr) *tree.Expr {
	if k := e.Type.Kind; k > column.Char {
		panic(c.At.Errorf("expected a condition but found %s", e.Type))
	}
	return c.Cast(e, booleanType)
}

// asDecimal returns the DECIMAL that holds an integer type or a DECIMAL.
func asDecimal(t *column.Type) *column.Type {
	if t.Kind == column.Decimal {
		return t
	}
	return column.DecimalOf([...]int{column.Void: 1, column.TinyInt: 3, column.SmallInt: 5, column.Int: 10, column.BigInt: 19}[t.Kind], 0)
}

func isExact(k column.Kind) bool { return k.IsInteger() || k == column.Decimal }

func isFloat(k column.Kind) bool { return k == column.Float || k == column.Double }

// widerNumber returns the type that two numeric types meet in. DECIMAL ranks between BIGINT and FLOAT.
func widerNumber(a, b *column.Type) *column.Type {
	if a.Kind < b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind != column.Decimal:
		return a
	case isFloat(b.Kind):
		return b
	}
	b = asDecimal(b)
	whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
	scale := min(max(a.Scale, b.Scale), column.MaxPrecision-whole)
	return column.DecimalOf(whole+scale, scale)
}

// CommonType returns the type that holds values of both, as for the branches of CASE or UNION; nil if there is none.
func CommonType(a, b *column.Type) *column.Type {
	if b.Kind.IsText() || a.Kind == column.Void {
		a, b = b, a
	}
	switch {
	case b.Kind == column.Void || a.Equal(b):
		return a
	case a.Kind.IsNumeric() && b.Kind.IsNumeric():
		return widerNumber(a, b)
	case a.Kind.IsTime() && b.Kind.IsTime():
		return column.Of(max(a.Kind, b.Kind))
	case a.Kind.IsText() && a.Kind == b.Kind:
		return &column.Type{Kind: a.Kind, Length: max(a.Length, b.Length)}
	case a.Kind.IsText() && b.Kind.IsText():
		return stringType
	case a.Kind.IsText() && (b.Kind.IsNumeric() || b.Kind.IsTime()):
		return a
	}
	return commonNested(a, b, CommonType)
}

func commonNested(a, b *column.Type, common func(a, b *column.Type) *column.Type) *column.Type {
	if !a.Kind.IsNested() || a.Kind != b.Kind || len(a.Fields) != len(b.Fields) {
		return nil
	}
	t := &column.Type{Kind: a.Kind, Fields: slices.Clone(a.Fields)}
	for i := range t.Fields {
		if t.Fields[i].Type = common(a.Fields[i].Type, b.Fields[i].Type); t.Fields[i].Type == nil {
			return nil
		}
	}
	return t
}

// comparisonType returns the type in which two are compared, or nil.
func comparisonType(a, b *column.Type) *column.Type {
	if b.Kind.IsText() {
		a, b = b, a
	}
	numberLike := func(k column.Kind) bool { return k >= column.Boolean && k <= column.Char || k == column.Timestamp }
	switch {
	case a.Kind.IsText() && b.Kind.IsTime():
		return b
	case a.Kind.IsText() && b.Kind.IsNumeric():
		return doubleType
	case a.Kind.IsNested() && b.Kind.IsNested():
		return commonNested(a, b, comparisonType)
	}
	if t := CommonType(a, b); t != nil || !numberLike(a.Kind) || !numberLike(b.Kind) {
		return t
	}
	return doubleType
}

// common returns the type in which all of the expressions meet.
func (c *Call) common(meet func(a, b *column.Type) *column.Type, all []*tree.Expr) *column.Type {
	t := voidType
	for _, e := range all {
		if t = meet(t, e.Type); t == nil {
			panic(c.with(all...).wrongTypes())
		}
	}
	return c.Zoned(t)
}

// unified returns the call with its arguments in their CommonType.
func (c *Call) unified() *Call { return c.converted(c.common(CommonType, c.Args)) }
