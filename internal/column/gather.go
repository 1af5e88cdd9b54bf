package column

// Gather sets the values of dst from row start on to these rows of src, which has the same layout and may be dst
// if the rows ascend. It leaves Null and the children alone, and copies no string's bytes.
// It reports whether src has all the rows.
func Gather(dst *Vector, start int, src *Vector, rows []int32) bool {
	switch src.Type.Kind.Layout() {
	case InInts, InTags:
		return Pick(dst.Ints[start:], src.Ints, rows)
	case InFloats:
		return Pick(dst.Floats[start:], src.Floats, rows)
	case InDecimals:
		return Pick(dst.Decimals[start:], src.Decimals, rows)
	case InBytes:
		return Pick(dst.Bytes[start:], src.Bytes, rows)
	case InSeconds:
		return Pick(dst.Ints[start:], src.Ints, rows) && Pick(dst.Nanos[start:], src.Nanos, rows)
	case InSpans:
		return Pick(dst.Spans[start:], src.Spans, rows)
	default:
		return true
	}
}

// Pick is Gather for one slice.
func Pick[T any](dst, src []T, rows []int32) bool {
	dst = dst[:len(rows)]
	for i, row := range rows {
		if uint(row) >= uint(len(src)) {
			return false
		}
		dst[i] = src[row]
	}
	return true
}
