package text

import (
	"bytes"

	"hiveport/internal/column"
	"hiveport/internal/format"
)

// filter drops lines before their other columns are parsed.
type filter struct {
	format.Predicate
	values  *column.Vector // of the lines still wanted
	resting int            // batches to sit out
}

func (f *filter) isDue() bool {
	f.resting--
	return f.resting < 0
}

// narrow keeps the lines whose values pass, and perhaps a few more, such as NULLs.
func (f *filter) narrow(lines []int32) []int32 {
	v, kept := f.values, 0
	keepIf := func(i int, passes bool) {
		lines[kept] = lines[i]
		if passes {
			kept++
		}
	}
	switch low, high, isRange := f.IntRange(); {
	case isRange:
		for i, n := range v.Ints {
			keepIf(i, uint64(n-low) <= uint64(high-low))
		}
	case f.Op <= format.NotEqual && f.Values.Len() == 1 && v.Type.Kind.Layout() == column.InBytes:
		kept = keepByText(lines, v.Bytes, f.Values.Bytes[0], f.Op == format.In)
	case f.IsLongList():
		kept = len(lines)
	default:
		for i := range lines {
			keepIf(i, f.Matches(v, i))
		}
	}
	// A filter that drops few lines costs more than it saves, since the engine checks it again.
	if 4*kept > 3*len(lines) {
		f.resting = 16
	}
	return lines[:kept]
}

// keepByText compares lengths and first words without a branch, since the outcome is hard to predict.
func keepByText(lines []int32, texts [][]byte, value []byte, equal bool) (kept int) {
	var padded [8]byte
	mask := uint64(1)<<(8*copy(padded[:], value)) - 1
	for i, text := range texts {
		differs := uint64(len(text) ^ len(value))
		if cap(text) >= 8 && len(value) <= 8 {
			differs |= load(text[:8])&mask ^ load(padded[:])
		} else if !bytes.Equal(text, value) {
			differs = 1
		}
		if lines[kept] = lines[i]; (differs == 0) == equal {
			kept++
		}
	}
	return kept
}
