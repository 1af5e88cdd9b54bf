package orc

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode/utf8"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
	"hiveport/internal/format/proto"
)

// columnWriter gathers one column of the type tree for a stripe.
type columnWriter struct {
	id       int
	of       *column.Type
	children []*columnWriter

	// second holds lengths, scales or nanoseconds.
	present, data, second output
	ints, secondInts      []int64              // the values of the row group that will become runs
	dictionary            *columnar.Dictionary // nil while strings are stored directly
	index                 []indexEntry
	group, stripe, file   summary

	distinct        columnar.Dictionary // the room for dictionary
	dense           columnar.Dense
	rows, childRows []int32
}

// idleColumns passes memory from one file to the next, so that thousands of partitions make little garbage.
var idleColumns = sync.Pool{New: func() any { return new(columnWriter) }}

func newColumnWriter(id int, t *column.Type, compress func(dst, src []byte) []byte) *columnWriter {
	w := idleColumns.Get().(*columnWriter)
	emptied := func(o output) output { return output{compress: compress, plain: o.plain[:0]} }
	*w = columnWriter{id: id, of: t, present: emptied(w.present), data: emptied(w.data), second: emptied(w.second),
		ints: w.ints[:0], secondInts: w.secondInts[:0], distinct: w.distinct, dense: w.dense}
	return w
}

// indexEntry is where a row group starts in the streams, and its statistics.
type indexEntry struct {
	present, values []int64
	statistics      proto.Message
}

// add takes in these rows of v. shift is the stripe's zone's offset from UTC.
func (w *columnWriter) add(v *column.Vector, rows []int32, shift int64) {
	rows = w.addNulls(v, rows)
	if !w.of.Kind.IsNested() {
		w.addValues(w.dense.Pick(v, rows), shift)
		return
	}
	w.group.Values += int64(len(rows))
	switch w.of.Kind {
	case column.Struct:
		w.childRows = append(w.childRows[:0], rows...)
	case column.Union:
		for _, row := range rows {
			w.data.packed = append(w.data.packed, byte(v.Ints[row]))
		}
	default:
		w.childRows = w.childRows[:0]
		for _, row := range rows {
			span := v.Spans[row]
			w.secondInts = append(w.secondInts, int64(span.End-span.Start))
			for element := span.Start; element < span.End; element++ {
				w.childRows = append(w.childRows, int32(element))
			}
		}
	}
	for i, child := range w.children {
		if w.of.Kind == column.Union {
			w.childRows = slices.DeleteFunc(append(w.childRows[:0], rows...), func(row int32) bool { return v.Ints[row] != int64(i) })
		}
		child.add(v.Children[i], w.childRows, shift)
	}
}

// addNulls returns the rows that are not NULL.
func (w *columnWriter) addNulls(v *column.Vector, rows []int32) []int32 {
	if columnar.CountNulls(v.Null) == 0 {
		w.present.addTrues(len(rows))
		return rows
	}
	w.rows = w.rows[:0]
	for _, row := range rows {
		if w.present.addBoolean(!v.Null[row]); !v.Null[row] {
			w.rows = append(w.rows, row)
		}
	}
	w.group.Nulls += int64(len(rows) - len(w.rows))
	return w.rows
}

func (w *columnWriter) addValues(v *column.Vector, shift int64) {
	if w.of.Kind == column.Char {
		padChars(v)
	}
	w.group.add(v)
	switch kind := w.of.Kind; {
	case kind == column.Boolean:
		for _, value := range v.Ints {
			w.data.addBoolean(value != 0)
		}
	case kind == column.TinyInt:
		for _, value := range v.Ints {
			w.data.packed = append(w.data.packed, byte(value))
		}
	case kind.Layout() == column.InInts:
		w.ints = append(w.ints, v.Ints...)
	case kind.Layout() == column.InFloats:
		w.data.plain = columnar.AppendFloats(w.data.plain, v)
	case kind == column.Decimal:
		for _, value := range v.Decimals {
			w.data.plain, w.secondInts = appendDecimal(w.data.plain, value), append(w.secondInts, int64(w.of.Scale))
		}
	case kind == column.Timestamp:
		w.addTimes(v, shift)
	case kind == column.TimestampLocalTZ:
		w.addTimes(v, 0)
	case w.dictionary != nil:
		for _, value := range v.Bytes {
			w.ints = append(w.ints, int64(w.dictionary.Add(value)))
		}
		if len(w.index) == 1 && w.dictionary.IsHopeless(len(w.ints), columnar.DictionaryTrial) {
			w.dropDictionary()
		}
	default:
		for _, value := range v.Bytes {
			w.addString(value)
		}
	}
	w.data.seal(defaultChunkSize)
}

func (w *columnWriter) addString(value []byte) {
	w.data.plain, w.secondInts = append(w.data.plain, value...), append(w.secondInts, int64(len(value)))
}

// padChars matters because Hive pads what it compares with a CHAR's statistics.
func padChars(v *column.Vector) {
	for row, value := range v.Bytes {
		if utf8.RuneCount(value) < v.Type.Length {
			v.Bytes[row] = column.AppendText(nil, v, row)
		}
	}
}

func appendDecimal(dst []byte, value column.Int128) []byte {
	sign := uint64(value.Hi >> 63)
	lo, hi := value.Lo<<1^sign, (uint64(value.Hi)<<1|value.Lo>>63)^sign
	for ; hi != 0; lo, hi = lo>>7|hi<<57, hi>>7 {
		dst = append(dst, byte(lo)|0x80)
	}
	return binary.AppendUvarint(dst, lo)
}

func (w *columnWriter) addTimes(v *column.Vector, shift int64) {
	for row, second := range v.Ints {
		nanos, zeros := int64(v.Nanos[row]), int64(0)
		if second-shift < 0 && nanos >= 1e6 { // readers take it off again
			second++
		}
		if nanos != 0 && nanos%100 == 0 {
			for nanos, zeros = nanos/100, 1; nanos%10 == 0; zeros++ {
				nanos /= 10
			}
		}
		w.ints, w.secondInts = append(w.ints, second-timestampOrigin), append(w.secondInts, nanos<<3|zeros)
	}
}

// buffered returns about how much memory the column holds for the stripe.
func (w *columnWriter) buffered() int64 {
	size := w.present.size + w.data.size + w.second.size + int64(len(w.data.plain)+8*len(w.ints)+8*len(w.secondInts))
	if w.dictionary != nil {
		size += int64(w.dictionary.Memory())
	}
	return size
}
