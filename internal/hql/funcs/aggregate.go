package funcs

import (
	"fmt"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/plan"
)

func aggregateFunctions() []Function {
	const pair = "double y, double x"
	return []Function{
		{"count", "any values...", "The number of rows, or of those in which no value is NULL.", count},
		{"sum", "primitive x", "The sum: a BIGINT that wraps around, a DOUBLE, or a DECIMAL with ten more digits.", sum},
		{"avg", "primitive x", "The mean: a DOUBLE, or a DECIMAL with four more digits after the point.", average},
		{"min", "any x", "The least value.", func(c *Call) *tree.Expr { return c.aggregate(c.Args[0].Type, "min", "$1") }},
		{"max", "any x", "The greatest value.", maximum},
		{"collect_list", "any x", "An array of the values that are not NULL, in the order of a sorted subquery.", collect},
		{"collect_set", "any x", "The same without repeats.", func(c *Call) *tree.Expr { return c.Apply("array_distinct", collect(c)) }},
		{"variance var_pop", "double x", "The variance of a population.", statistic("var_pop")},
		{"var_samp", "double x", "The variance of a sample.", statistic("var_samp")},
		{"stddev std stddev_pop", "double x", "The standard deviation of a population.", statistic("stddev_pop")},
		{"stddev_samp", "double x", "The standard deviation of a sample.", statistic("stddev_samp")},
		{"covar_pop", pair, "The covariance of a population.", statistic("covar_pop")},
		{"covar_samp", pair, "The covariance of a sample.", statistic("covar_samp")},
		{"corr", pair, "Pearson's correlation.", defined("corr")},
		{"regr_slope", pair, "The slope of the line of least squares.", defined("regr_slope")},
		{"regr_intercept", pair, "Its intercept.", defined("regr_intercept")},
		{"regr_r2", pair, "Its coefficient of determination.", defined("regr_r2")},
		{"regr_count", pair, "The number of pairs without a NULL.", func(c *Call) *tree.Expr { return c.aggregate(bigintType, "regr_count", "$1, $2") }},
		{"regr_avgx", "primitive y, primitive x", "The mean of x where y is not NULL.", func(c *Call) *tree.Expr { return pairedAverage(c, 1) }},
		{"regr_avgy", "primitive y, primitive x", "The mean of y where x is not NULL.", func(c *Call) *tree.Expr { return pairedAverage(c, 0) }},
		{"regr_sxx", pair, "The sum of squared deviations of x.", statistic("regr_sxx")},
		{"regr_syy", pair, "The sum of squared deviations of y.", statistic("regr_syy")},
		{"regr_sxy", pair, "The sum of products of deviations.", statistic("regr_sxy")},
		{"percentile", "bigint x, any fractions", "The exact percentile, or an array for an array of fractions.", percentile(continuous)},
		{"percentile_approx", "double x, any fractions, int bins?", "The percentile of a histogram. With over 1,000 bins, as by default, each value has its own.", approximatePercentile},
		{"histogram_numeric", "double x, int bins", "An array of bins, each with its centre `x` and its count `y`.", numericHistogram},
		{"ngrams", "array words, int length, int top, int precision?", "The commonest runs of words, from arrays of them or from `sentences`.", ngrams},
		{"context_ngrams", "array words, array context, int top, int precision?", "The commonest words that fill the NULLs of a context.", ngrams},
		{"percentile_cont", "any fractions", "With `WITHIN GROUP (ORDER BY x)`: the interpolated percentile.", ordered(continuous)},
		{"percentile_disc", "any fractions", "Likewise, but the next value instead of an interpolated one.", ordered(discrete)},
		{"grouping", "any key, any more...", "A bit for each key, set where the grouping set leaves it out.", func(c *Call) *tree.Expr {
			return c.aggregate(bigintType, "grouping", c.placeholders(0, ", "))
		}},
	}
}

// aggregate returns a call of one of DuckDB's aggregates, with DISTINCT and OVER as the user gave them.
// A Hive aggregate is an expression of one or more of these.
func (c *Call) aggregate(result *column.Type, function, arguments string) *tree.Expr {
	return c.filteredAggregate(result, function, arguments, "")
}

func (c *Call) filteredAggregate(result *column.Type, function, arguments, filter string) *tree.Expr {
	if c.Distinct {
		arguments = "DISTINCT " + arguments
	}
	e := c.sql(result, function+"("+arguments+")"+filter)
	if e.At, e.Class = c.At, tree.Aggregated; c.Over != nil {
		return c.windowed(e)
	}
	return e
}

func count(c *Call) *tree.Expr {
	if len(c.Args) > 1 {
		all := c.placeholders(0, " IS NOT NULL AND ") + " IS NOT NULL"
		var fields []column.Field
		for _, arg := range c.Args {
			fields = append(fields, column.Field{Type: arg.Type})
		}
		c = c.with(c.part("row", c.Args...).sql(column.StructOf(fields...), "CASE WHEN "+all+" THEN row("+c.placeholders(0, ", ")+") END"))
	}
	return c.aggregate(bigintType, "count", c.placeholders(0, ""))
}

// summable returns the call on its argument as a number.
func summable(c *Call) *Call {
	switch k := c.kind(0); {
	case isExact(k):
		return c
	case k == column.Timestamp: // with its fraction, which a cast drops
		return c.with(c.part("seconds", c.Args[0]).strict(doubleType, func(r *row) {
			r.AppendFloat(float64(r.int(0)) + float64(r.args[0].Nanos[r.at])/1e9)
		}))
	case k > column.Char || k == column.Boolean:
		panic(c.wrongTypes())
	}
	return c.converted(doubleType)
}

func sum(c *Call) *tree.Expr {
	number := summable(c)
	switch t := number.Args[0].Type; {
	case t.Kind.IsInteger():
		total := number.aggregate(column.DecimalOf(column.MaxPrecision, 0), "sum", "$1")
		return c.part("wrap", total).strict(bigintType, func(r *row) { r.AppendInt(int64(r.decimal(0).Lo)) })
	case t.Kind == column.Decimal:
		total := number.aggregate(column.DecimalOf(column.MaxPrecision, t.Scale), "sum", "$1")
		return c.part("fit", total).roundDecimal(column.DecimalOf(min(column.MaxPrecision, t.Precision+10), t.Scale), t.Scale, column.HalfUp)
	case c.kind(0).IsText(): // text that is no number counts as zero
		zeroed := c.part("zero", c.Args[0], number.Args[0]).sql(doubleType, "CASE WHEN $1 IS NOT NULL THEN coalesce($2, 0) END")
		number = c.with(zeroed)
	}
	return number.aggregate(doubleType, "sum", "$1")
}

func average(c *Call) *tree.Expr {
	c = summable(c)
	t := c.Args[0].Type
	if t.Kind != column.Decimal {
		c = c.converted(doubleType)
		return c.Apply("/", c.aggregate(doubleType, "sum", "$1"), count(c))
	}
	whole := t.Precision - t.Scale
	scale := min(t.Scale+4, column.MaxPrecision-whole)
	total := c.aggregate(column.DecimalOf(column.MaxPrecision, t.Scale), "sum", "$1")
	return c.part("mean", total, c.Cast(count(c), asDecimal(bigintType))).decimalOperation("/", column.DecimalOf(whole+scale, scale))
}

func pairedAverage(c *Call, arg int) *tree.Expr {
	return average(c.with(c.Apply("when", c.Apply("isnotnull", c.Args[1-arg]), c.Args[arg])))
}

func maximum(c *Call) *tree.Expr {
	t := c.Args[0].Type
	if t.Kind != column.Struct && t.Kind != column.Array {
		return c.aggregate(t, "max", "$1")
	}
	// Inside a value, Hive's max takes NULL for the least, and DuckDB's for the greatest.
	c.Distinct = false
	return c.filteredAggregate(t, "arg_max", "$1, "+nullsLeast("$1", t, 0), " FILTER ($1 IS NOT NULL)")
}

// nullsLeast returns SQL that orders as a value does when the NULLs inside it come first.
func nullsLeast(value string, t *column.Type, depth int) string {
	parts := []string{value + " IS NOT NULL"}
	switch t.Kind {
	case column.Struct:
		for i, field := range t.Fields {
			parts = append(parts, nullsLeast(fmt.Sprintf("struct_extract(%s, 'f%d')", value, i), field.Type, depth))
		}
	case column.Array:
		element := fmt.Sprint("element", depth)
		parts = append(parts, fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, element, nullsLeast(element, t.Fields[0].Type, depth+1)))
	default:
		parts = append(parts, value)
	}
	return "row(" + strings.Join(parts, ", ") + ")"
}

func collect(c *Call) *tree.Expr {
	t, arguments := column.ArrayOf(c.Args[0].Type), "$1"
	if c.Over == nil && !c.Distinct {
		c = c.with(slices.Clone(c.Args)...)
		arguments += c.orderBy(c.InputOrder)
	}
	list := c.filteredAggregate(t, "list", arguments, " FILTER ($1 IS NOT NULL)")
	return c.part("empty", list).sql(t, "coalesce($1, []::"+plan.SQLType(t)+")")
}

func statistic(function string) binder {
	return func(c *Call) *tree.Expr { return c.aggregate(doubleType, function, c.placeholders(0, ", ")) }
}

// defined is statistic for those that are NULL in Hive where DuckDB divides by zero.
func defined(function string) binder {
	return func(c *Call) *tree.Expr {
		flat := "$3 = 0"
		if function == "corr" {
			flat += " OR $4 = 0"
		}
		return c.part("defined", statistic(function)(c), statistic("covar_pop")(c), statistic("regr_sxx")(c), statistic("regr_syy")(c)).
			sql(doubleType, "CASE WHEN "+flat+" THEN NULL WHEN NOT isfinite($2) THEN 'NaN'::DOUBLE ELSE $1 END")
	}
}
