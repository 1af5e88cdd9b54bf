package emit

import (
	"fmt"
	"strconv"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/plan"
)

const (
	maxSQL      = 256 << 20 // bytes of one expression
	maxRepeated = 2000      // bytes of an argument that may be written out more than once
)

func (e *emitter) exprs(all []*tree.Expr) []string {
	texts, size := make([]string, len(all)), 0
	for i, x := range all {
		texts[i] = e.expr(x)
		if size += len(texts[i]); size > maxSQL {
			panic(e.at.Errorf("an expression is too large once its parts are spelled out").Hintf("name its parts in a subquery"))
		}
	}
	return texts
}

// expr returns SQL of exactly the expression's type, which needs no parentheses around it.
func (e *emitter) expr(x *tree.Expr) string {
	if e.parts++; e.parts > maxParts {
		panic(e.at.Errorf("the query's expressions have more than %d parts once they are spelled out", maxParts).
			Hintf("put long lists in a table, and name repeated parts in a subquery"))
	}
	switch {
	case x.Column != nil:
		return e.name(x.Column)
	case x.Value != nil:
		return cast(literal(x.Value), x.Type)
	case x.Func != nil && !e.funcs[x.Func]:
		e.funcs[x.Func], e.plan.Funcs = true, append(e.plan.Funcs, x.Func)
	}
	args, subquery := e.exprs(x.Args[:lastMark(x.SQL)]), ""
	if x.Query != nil {
		e.above = append(e.above, nil)
		subquery = e.output(x.Query, nil, nil)
		e.above = e.above[:len(e.above)-1]
	}
	uses, once := make([]int, len(args)), false
	sql := fill(x.SQL, func(mark int) string {
		if mark == 0 {
			return subquery
		}
		arg := mark - 1
		if uses[arg]++; uses[arg] == 2 && x.Args[arg].Value == nil && (len(args[arg]) > maxRepeated || !x.Args[arg].Repeatable()) {
			once = true
		}
		return args[arg]
	})
	if once {
		sql = evaluatedOnce(x.SQL, args)
	}
	if x.Func != nil {
		return sql
	}
	if isLongChoice(x) { // the casts hide it from the optimiser
		return "((" + sql + ")::TINYINT::BOOLEAN)"
	}
	if x.Type.Kind == column.Boolean { // the optimiser must recognise conditions
		return "(" + sql + ")"
	}
	return cast(sql, x.Type)
}

func cast(sql string, t *column.Type) string { return "CAST(" + sql + " AS " + plan.SQLType(t) + ")" }

// fill replaces each $n of a template.
func fill(template string, text func(mark int) string) string {
	var sql strings.Builder
	for {
		plain, rest, found := strings.Cut(template, "$")
		if sql.WriteString(plain); !found {
			return sql.String()
		}
		template = strings.TrimLeft(rest, "0123456789")
		mark, _ := strconv.Atoi(rest[:len(rest)-len(template)])
		sql.WriteString(text(mark))
	}
}

// lastMark returns the greatest n of a template's $n. Later arguments are constants that stay on Go's side.
func lastMark(template string) (last int) {
	fill(template, func(mark int) string {
		last = max(last, mark)
		return ""
	})
	return last
}

// evaluatedOnce fills a template through a lambda, which is DuckDB's way to name a value inside an expression.
func evaluatedOnce(template string, args []string) string {
	fields := make([]string, len(args))
	for i, arg := range args {
		fields[i] = fmt.Sprintf("'a%d': %s", i+1, arg)
	}
	body := fill(template, func(mark int) string { return fmt.Sprintf("struct_extract(arguments, 'a%d')", mark) })
	return fmt.Sprintf("list_transform([{%s}], lambda arguments: %s)[1]", list(fields), body)
}

// literal returns SQL that a cast turns into a vector's first value.
func literal(v *column.Vector) string {
	switch kind := v.Type.Kind; {
	case v.Null[0]:
		return "NULL"
	case kind == column.Binary:
		return fmt.Sprintf("unhex('%x')", v.Bytes[0])
	case kind.IsText():
		return plan.SQLString(string(v.Bytes[0]))
	case kind == column.Date:
		return fmt.Sprintf("DATE '1970-01-01' + %d", v.Ints[0])
	case kind.Layout() == column.InInts:
		return fmt.Sprintf("'%d'", v.Ints[0])
	case kind.Layout() == column.InFloats:
		return "'" + strings.TrimPrefix(strconv.FormatFloat(v.Floats[0], 'g', -1, kind.Bits()), "+") + "'"
	case kind.Layout() == column.InSeconds:
		return fmt.Sprintf("'%d'", column.Int128Of(v.Ints[0]).MulAdd(1e9, uint64(v.Nanos[0])).Big())
	}
	return "'" + string(column.AppendText(nil, v, 0)) + "'"
}
