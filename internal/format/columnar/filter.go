package columnar

import (
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/format"
)

// idleBatches is how long a filter that kept most of a batch is left off.
const idleBatches = 32

// rowFilter drops rows that the engine would, which spares copying them into it.
type rowFilter struct {
	tests []rowTest
	rows  []int32
	idle  int
}

type rowTest struct {
	format.Predicate                // Column is a position in the batch
	dictionary       *column.Vector // the last one met
	passes           []bool         // for each of its entries
}

func newRowFilter(request format.Request) (f rowFilter) {
	for _, p := range request.Filter {
		p.Column = slices.Index(request.Columns, p.Column)
		if p.Column >= 0 && !p.IsLongList() {
			f.tests = append(f.tests, rowTest{Predicate: p})
		}
	}
	return f
}

func (f *rowFilter) apply(batch *column.Batch) {
	if f.idle--; f.idle >= 0 || len(f.tests) == 0 {
		return
	}
	f.rows = AllRows(f.rows, batch.Rows)
	for i := range f.tests {
		f.rows = f.tests[i].matching(batch.Vectors[f.tests[i].Column], f.rows)
	}
	if len(f.rows) > batch.Rows/2 {
		f.idle = idleBatches
		return
	}
	batch.Rows = len(f.rows)
	for _, v := range batch.Vectors {
		keepRows(v, f.rows)
	}
}

// matching cuts rows down to those that may pass. Its fast paths let some NULLs through.
func (p *rowTest) matching(v *column.Vector, rows []int32) []int32 {
	switch low, high, isRange := p.IntRange(); {
	case dictionaryOf(v) != nil:
		passes, entries := p.judge(v.Dictionary), v.Entries
		return keepIf(rows, func(row int32) bool { return passes[entries[row]] })
	case isRange:
		values := v.Ints
		return keepIf(rows, func(row int32) bool { return uint64(values[row]-low) <= uint64(high-low) })
	case v.Type.Kind.Layout() == column.InBytes && p.Op == format.In && p.Values.Len() == 1:
		wanted := string(p.Values.Bytes[0])
		return keepIf(rows, func(row int32) bool { return string(v.Bytes[row]) == wanted })
	default:
		return keepIf(rows, func(row int32) bool { return p.Matches(v, int(row)) })
	}
}

func (p *rowTest) judge(dictionary *column.Vector) (passes []bool) {
	if p.dictionary != dictionary {
		p.dictionary, p.passes = dictionary, column.Resized(p.passes, dictionary.Len())
		for entry := range p.passes {
			p.passes[entry] = p.Matches(dictionary, entry)
		}
	}
	return p.passes
}

// keepIf has no branch on the outcome, which the processor could not foresee.
func keepIf(rows []int32, passes func(row int32) bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		step := 0
		if passes(row) {
			step = 1
		}
		kept += step
	}
	return rows[:kept]
}
