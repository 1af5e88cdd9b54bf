package columnar

import (
	"bytes"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"hiveport/internal/column"
)

// CountNulls returns how many flags are set.
func CountNulls(null []bool) int { return bytes.Count(unsafecast.Slice[byte](null), []byte{1}) }

// AllRows returns the numbers below n, in the memory of rows.
func AllRows(rows []int32, n int) []int32 {
	rows = column.Resized(rows, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// keepRows cuts v down to some of its rows, which ascend.
func keepRows(v *column.Vector, rows []int32) {
	column.Pick(v.Null, v.Null, rows)
	column.Gather(v, 0, v, rows)
	dictionary := dictionaryOf(v)
	if v.SetLen(len(rows)); dictionary != nil {
		column.Pick(v.Entries, v.Entries, rows)
		v.Dictionary, v.Entries = dictionary, v.Entries[:len(rows)]
	}
	if v.Type.Kind.Layout() != column.InSpans {
		for _, child := range v.Children {
			keepRows(child, rows)
		}
	}
}

// Spread moves values that lie packed from row start on to the rows that are not NULL, and zeroes the others.
// Both formats store only the values that are present. It leaves the children alone.
func Spread(v *column.Vector, start, values int) {
	null := v.Null[start:]
	switch v.Type.Kind.Layout() {
	case column.InInts, column.InTags:
		spread(v.Ints[start:], null, values, 0)
	case column.InFloats:
		spread(v.Floats[start:], null, values, 0)
	case column.InDecimals:
		spread(v.Decimals[start:], null, values, column.Int128{})
	case column.InBytes:
		spread(v.Bytes[start:], null, values, nil)
	case column.InSeconds:
		spread(v.Ints[start:], null, values, 0)
		spread(v.Nanos[start:], null, values, 0)
	case column.InSpans:
		spread(v.Spans[start:], null, values, column.Span{})
	case column.InChildren:
	}
}

func spread[T any](values []T, null []bool, packed int, forNull T) {
	for row := len(null) - 1; row >= packed; row-- {
		if null[row] {
			values[row] = forNull
		} else {
			packed--
			values[row] = values[packed]
		}
	}
}

// maxSharedEntries is the largest dictionary that is worth handing on.
const maxSharedEntries = 1 << 16

// LookUp sets the values of v's rows from start on, packed as for Spread, to entries of a dictionary whose last entry
// is NULL. It reports whether those exist. For strings it also notes the entries in v, which speeds up the query.
func LookUp(v *column.Vector, start int, dictionary *column.Vector, entries []int32) bool {
	size := dictionary.Len() // zero if a file has left it out, as it may for a page of NULLs
	if v.Type.Kind.Layout() == column.InBytes && len(v.Entries) == start && size > 0 && size <= maxSharedEntries {
		v.Dictionary, v.Entries = dictionary, append(slices.Grow(v.Entries, v.Len()-start), entries...)[:v.Len()]
		spread(v.Entries[start:], v.Null[start:], len(entries), int32(size-1))
	}
	known := *dictionary
	known.SetLen(max(0, size-1))
	return column.Gather(v, start, &known, entries)
}

func dictionaryOf(v *column.Vector) *column.Vector {
	if len(v.Entries) != v.Len() {
		return nil
	}
	return v.Dictionary
}

// AppendNulls adds n NULLs to v.
func AppendNulls(v *column.Vector, n int) {
	for range n {
		v.AppendNull()
	}
}

// Dense picks the values that a writer stores out of a vector that is not nested.
type Dense struct{ picked column.Vector }

// Pick returns these rows of v, none of them NULL, as a vector that lasts until the next call.
func (d *Dense) Pick(v *column.Vector, rows []int32) *column.Vector {
	d.picked.Type = v.Type
	d.picked.SetLen(len(rows))
	column.Gather(&d.picked, 0, v, rows)
	return &d.picked
}
