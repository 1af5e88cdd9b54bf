package funcs

import (
	"fmt"
	"math"
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/java"
)

// picker reads a group's values, which it may reorder, and returns what finds a fraction among them.
type picker func(values []float64) func(fraction float64) float64

// sortFloats puts NaN last, as Java does.
func sortFloats(values []float64) {
	slices.Sort(values)
	nans := 0
	for nans < len(values) && math.IsNaN(values[nans]) {
		nans++
	}
	for i := copy(values, values[nans:]); i < len(values); i++ {
		values[i] = math.NaN()
	}
}

func continuous(values []float64) func(float64) float64 {
	sortFloats(values)
	return func(fraction float64) float64 {
		rank := float64(len(values)-1) * fraction
		below, above := math.Floor(rank), math.Ceil(rank)
		low, high := values[int(below)], values[int(above)]
		if low == high {
			return low
		}
		return (above-rank)*low + (rank-below)*high
	}
}

func discrete(values []float64) func(float64) float64 {
	sortFloats(values)
	return func(fraction float64) float64 { return values[int(math.Ceil(float64(len(values)-1)*fraction))] }
}

// histogram is bins in order: where each lies, and how many values it stands for.
type histogram struct{ centres, counts []float64 }

// exactHistogram gives each distinct value a bin.
func exactHistogram(values []float64) (h histogram) {
	sortFloats(values)
	h.centres = values[:0]
	for _, value := range values {
		if last := len(h.centres) - 1; last >= 0 && h.centres[last] == value {
			h.counts[last]++
		} else {
			h.centres, h.counts = append(h.centres, value), append(h.counts, 1)
		}
	}
	return h
}

// streamedHistogram is Ben-Haim and Tom-Tov's: whenever there is a bin too many, the closest two merge.
// Its seed, its way with ties and its order of arithmetic are Hive's. It takes time in proportion to values times bins.
func (c *Call) streamedHistogram(values []float64, bins int) (h histogram) {
	random := java.NewRandom(31183)
	for _, value := range values {
		if c.isStopped() {
			break
		}
		at := h.place(value)
		if at < len(h.centres) && h.centres[at] == value {
			h.counts[at]++
			continue
		}
		if h.centres, h.counts = slices.Insert(h.centres, at, value), slices.Insert(h.counts, at, 1); len(h.centres) <= bins {
			continue
		}
		x, y := h.centres, h.counts
		left, ties, least := 0, 1.0, x[1]-x[0]
		for i := 1; i < len(x)-1; i++ {
			if gap := x[i+1] - x[i]; gap < least {
				left, ties, least = i, 1, gap
			} else if gap == least {
				if ties++; random.Double() <= 1/ties {
					left = i
				}
			}
		}
		total := y[left] + y[left+1]
		x[left], y[left] = float64(x[left]*(y[left]/total))+float64(x[left+1]/total*y[left+1]), total
		h.centres, h.counts = slices.Delete(x, left+1, left+2), slices.Delete(y, left+1, left+2)
	}
	return h
}

// place is a binary search that, like Hive's, stops at a NaN.
func (h histogram) place(value float64) int {
	low, high := 0, len(h.centres)
	for low < high {
		switch middle := (low + high) / 2; {
		case h.centres[middle] > value:
			high = middle
		case h.centres[middle] < value:
			low = middle + 1
		default:
			return middle
		}
	}
	return low
}

func (h histogram) quantile(fraction, total float64) float64 {
	i, before := 0, 0.0
	for ; (before+h.counts[i])/total < fraction; i++ {
		before += h.counts[i]
	}
	if i == 0 {
		return h.centres[0]
	}
	return h.centres[i-1] + (fraction*total-before)*(h.centres[i]-h.centres[i-1])/h.counts[i]
}

// bins returns an argument that counts them.
func (c *Call) bins(arg int) int {
	if c.constant(arg).Ints[0] < 2 {
		panic(c.At.Errorf("%s needs at least two bins", c.name))
	}
	return int(c.constant(arg).Ints[0])
}

func approximatePercentile(c *Call) *tree.Expr {
	const mostStreamed = 1000 // with more bins Hive's estimate is close to the exact value, and far slower to find
	bins := c.withDefaults(3, Integer(intType, 10_000)).bins(2)
	return percentile(func(values []float64) func(float64) float64 {
		var h histogram
		if bins <= mostStreamed {
			h = c.streamedHistogram(values, bins)
		} else {
			h = exactHistogram(values)
		}
		if c.isStopped() { // h may lack values
			return func(float64) float64 { return 0 }
		}
		return func(fraction float64) float64 { return h.quantile(fraction, float64(len(values))) }
	})(c)
}

func numericHistogram(c *Call) *tree.Expr {
	bins := c.bins(1)
	t := column.ArrayOf(column.StructOf(column.Field{Name: "x", Type: doubleType}, column.Field{Name: "y", Type: doubleType}))
	return c.part("bins", c.groupValues(), c.Args[1]).strict(t, func(r *row) {
		h, structs := c.streamedHistogram(r.floats(0), bins), r.Children[0]
		start := structs.Len()
		for i, centre := range h.centres {
			structs.Children[0].AppendFloat(centre)
			structs.Children[1].AppendFloat(h.counts[i])
			structs.AppendStruct()
		}
		r.AppendSpan(start)
	})
}

// groupValues returns the first argument's values that are not NULL, or NULL if there are none.
func (c *Call) groupValues() *tree.Expr {
	return c.with(c.Cast(c.Args[0], doubleType)).filteredAggregate(column.ArrayOf(doubleType), "list", "$1", " FILTER ($1 IS NOT NULL)")
}

// floats returns an array of DOUBLEs.
func (r *row) floats(arg int) []float64 {
	return r.args[arg].Children[0].Floats[r.span(arg).Start:r.span(arg).End]
}

// ordered moves the key of WITHIN GROUP in front of the arguments.
func ordered(pick picker) binder {
	return func(c *Call) *tree.Expr {
		if len(c.WithinGroup) != 1 || !c.WithinGroup[0].Expr.Type.Kind.IsNumeric() {
			panic(c.At.Errorf("%s needs WITHIN GROUP (ORDER BY a number)", c.name))
		}
		key := c.WithinGroup[0]
		if !key.Descending {
			return percentile(pick)(c.with(key.Expr, c.Args[0]))
		}
		return percentile(func(values []float64) func(float64) float64 {
			find := pick(values)
			slices.Reverse(values)
			return find
		})(c.part("descending", key.Expr, c.Args[0]))
	}
}

func percentile(pick picker) binder {
	return func(c *Call) *tree.Expr {
		t := doubleType
		if c.kind(1) == column.Array {
			t = column.ArrayOf(doubleType)
		}
		args := slices.Concat([]*tree.Expr{c.groupValues(), c.Cast(c.Args[1], t)}, c.Args[2:])
		return c.part("pick", args...).strict(t, func(r *row) {
			values := kept[[]float64](r) // rows of a window may share their array
			*values = append((*values)[:0], r.floats(0)...)
			find := pick(*values)
			one := func(out *column.Vector, fraction float64) {
				if fraction >= 0 && fraction <= 1 {
					out.AppendFloat(find(fraction))
				} else {
					r.err = fmt.Errorf("the fraction %v is not between 0 and 1", fraction)
				}
			}
			if t.Kind != column.Array {
				one(r.Vector, r.float(1))
				return
			}
			start := r.Children[0].Len()
			for _, fraction := range r.floats(1) {
				one(r.Children[0], fraction)
			}
			r.AppendSpan(start)
		})
	}
}
