package text

import (
	"bytes"

	"hiveport/internal/column"
)

// These fill a vector from the cells of some lines, in loops that are quick for the commonest text.

// fillStrings makes NULL of the cells that hold null, if that is not nil.
func fillStrings(v *column.Vector, texts [][]byte, lines []int32, null *string) {
	v.SetLen(len(lines))
	values, nulls, nullLength := v.Bytes[:len(lines)], v.Null[:len(lines)], -1
	if null != nil {
		nullLength = len(*null)
	}
	isUsualNull := null != nil && *null == `\N`
	for i, line := range lines {
		text := texts[line]
		if len(text) == nullLength && (isUsualNull && isBackslashN(text) || !isUsualNull && string(text) == *null) {
			text = nil
		}
		values[i], nulls[i] = text, text == nil
	}
}

func isBackslashN(text []byte) bool { return string(text) == `\N` }

// fillIntegers leaves all but plain digits to parse.
func fillIntegers(v *column.Vector, texts [][]byte, lines []int32, parse func([]byte, column.Kind) (int64, bool)) {
	v.SetLen(len(lines))
	values, nulls, limit := v.Ints[:len(lines)], v.Null[:len(lines)], largest[v.Type.Kind]
	for i, line := range lines {
		if isBackslashN(texts[line]) {
			values[i], nulls[i] = 0, true
		} else if n := plainDigits(texts[line]); n <= limit {
			values[i], nulls[i] = int64(n), false
		} else {
			n, ok := parse(texts[line], v.Type.Kind)
			values[i], nulls[i] = n, !ok
		}
	}
}

func fillDoubles(v *column.Vector, texts [][]byte, lines []int32) {
	v.SetLen(len(lines))
	values, nulls := v.Floats[:len(lines)], v.Null[:len(lines)]
	for i, line := range lines {
		if digits, scale := shortFraction(texts[line]); digits < 1e8 {
			values[i], nulls[i] = float64(int64(digits))/tens[scale&7], false // both are exact, so the quotient is rounded correctly
		} else {
			f, ok := column.ParseFloat(texts[line], column.Double)
			values[i], nulls[i] = f, !ok
		}
	}
}

var tens = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// parseWholeInt is Java's parser, which takes no fraction.
func parseWholeInt(text []byte, kind column.Kind) (int64, bool) {
	if bytes.IndexByte(text, '.') >= 0 {
		return 0, false
	}
	return column.ParseInt(text, kind)
}

// appendStrictly is AppendParsed as Java's own parsers have it: integers are whole, and dates may be short.
func appendStrictly(v *column.Vector, text []byte) bool {
	var n int64
	var ok bool
	switch kind := v.Type.Kind; {
	case text == nil:
	case kind.IsInteger():
		n, ok = parseWholeInt(text, kind)
	case kind == column.Date:
		n, ok = column.ParseDate(text)
	default:
		return v.AppendParsed(text)
	}
	if ok {
		v.AppendInt(n)
	} else {
		v.AppendNull()
	}
	return ok
}
