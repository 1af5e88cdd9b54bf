package orc

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
)

func (r *columnReader) newValueReader(l *layout) (valueReader, error) {
	id, kind, encoding := r.id, r.as.Kind, l.encodings[r.id].Int(encodingKind)
	hasDictionary := encoding&withDictionary != 0
	if uint64(encoding) > withDictionary|withRunsV2 || hasDictionary && kind.Layout() != column.InBytes {
		return nil, l.in.Errorf(l.offset, "a column of type %s has the unknown encoding %d", kind, encoding)
	}
	switch kind {
	case column.Boolean:
		return booleanValues(l.bytes(id, dataStream)), nil
	case column.TinyInt, column.Union:
		data := l.bytes(id, dataStream)
		r.stream = data.stream
		return byteValues(data), nil
	case column.SmallInt, column.Int, column.BigInt, column.Date:
		data, clock := l.signed(id, dataStream), columnar.Clock{Hybrid: kind == column.Date && l.isHybrid()}
		return func(v *column.Vector, start, n int) {
			data.read(v.Ints[start:][:n])
			clock.Dates(v.Ints[start:][:n])
		}, nil
	case column.Float, column.Double:
		return floatValues(l.stream(id, dataStream), kind), nil
	case column.Decimal:
		return decimalValues(l.stream(id, dataStream), l.signed(id, secondaryStream)), nil
	case column.Timestamp, column.TimestampLocalTZ:
		if l.types[id].kind == column.BigInt {
			return microsecondValues(l.signed(id, dataStream)), nil
		}
		return r.timestampValues(l)
	case column.Array, column.Map:
		lengths := l.unsigned(id, lengthStream)
		r.stream = lengths.stream
		return lengthValues(lengths), nil
	case column.Struct:
		return nil, nil
	}
	if hasDictionary {
		entries := stringValues(l.stream(id, dictionaryStream), l.unsigned(id, lengthStream), kind)
		return dictionaryValues(l.unsigned(id, dataStream), entries, l.encodings[id].Int(encodingDictionarySize)), nil
	}
	return stringValues(l.stream(id, dataStream), l.unsigned(id, lengthStream), kind), nil
}

func booleanValues(data *byteReader) valueReader {
	var unset []bool
	return func(v *column.Vector, start, n int) {
		unset = column.Resized(unset, n)
		data.readUnset(unset)
		for i, isFalse := range unset {
			value := int64(1)
			if isFalse {
				value = 0
			}
			v.Ints[start+i] = value
		}
	}
}

func byteValues(data *byteReader) valueReader {
	var values []byte
	return func(v *column.Vector, start, n int) {
		values = column.Resized(values, n)
		data.read(values)
		for i, b := range values {
			v.Ints[start+i] = int64(int8(b))
		}
	}
}

func lengthValues(data *intReader) valueReader {
	var lengths []int64
	return func(v *column.Vector, start, n int) {
		lengths = column.Resized(lengths, n)
		data.read(lengths)
		for i, length := range lengths {
			v.Spans[start+i] = column.Span{End: int(length)}
		}
	}
}

func floatValues(data *stream, kind column.Kind) valueReader {
	if kind == column.Float {
		return func(v *column.Vector, start, n int) { columnar.LoadFloats(v.Floats[start:], data.take(4*n)) }
	}
	return func(v *column.Vector, start, n int) { columnar.LoadWords(v.Floats[start:], data.take(8*n)) }
}

func stringValues(data *stream, lengthRuns *intReader, kind column.Kind) valueReader {
	var lengths []int64
	return func(v *column.Vector, start, n int) {
		lengths = column.Resized(lengths, n)
		lengthRuns.read(lengths)
		var total, all int64
		for _, length := range lengths {
			total, all = total+length, all|length
		}
		if uint64(all|total) > maxWholeStream {
			lengthRuns.fail("%d strings are said to hold over 2 GiB", n)
			return
		}
		text, values := data.take(int(total)), v.Bytes[start:][:n]
		if len(text) < int(total) {
			return
		}
		at := int64(0)
		for i, length := range lengths {
			values[i] = text[at : at+length : at+length]
			at += length
		}
		if kind == column.Char {
			for i, padded := range values {
				values[i] = bytes.TrimRight(padded, " ")
			}
		}
	}
}

func dictionaryValues(data *intReader, entries valueReader, size int64) valueReader {
	var dictionary *column.Vector
	var wide []int64
	var indexes []int32
	return func(v *column.Vector, start, n int) {
		if dictionary == nil {
			dictionary = readDictionary(entries, size, data.stream)
		}
		wide, indexes = column.Resized(wide, n), column.Resized(indexes, n)
		data.read(wide)
		var all int64
		for i, index := range wide {
			indexes[i], all = int32(index), all|index
		}
		if uint64(all) > math.MaxInt32 || !columnar.LookUp(v, start, dictionary, indexes) {
			data.fail("a value is not in its dictionary")
		}
	}
}

// readDictionary reads piece by piece, so that a damaged size meets the stream's end before it costs memory.
func readDictionary(entries valueReader, size int64, blamed *stream) *column.Vector {
	dictionary := column.NewVector(column.Of(column.String))
	for start := 0; int64(start) < size && blamed.in.err == nil; start = dictionary.Len() {
		n, empty := int(min(size-int64(start), column.BatchRows)), 0
		dictionary.SetLen(start + n)
		entries(dictionary, start, n)
		for i, entry := range dictionary.Bytes[start:] {
			if dictionary.Bytes[start+i] = dictionary.Keep(entry); len(entry) == 0 {
				empty++
			}
		}
		if empty == column.BatchRows {
			blamed.fail("a dictionary's entries are all empty")
		}
	}
	dictionary.AppendNull()
	return dictionary
}

// maxDecimalBytes is the longest varint of 128 bits.
const maxDecimalBytes = 19

func decimalValues(data *stream, scaleRuns *intReader) valueReader {
	var scales []int64
	return func(v *column.Vector, start, n int) {
		scales = column.Resized(scales, n)
		scaleRuns.read(scales)
		c, values := cursor{data: data.peek(n * maxDecimalBytes)}, v.Decimals[start:][:n]
		for i, scale := range scales {
			if values[i] = c.decimal(); scale != int64(v.Type.Scale) {
				values[i] = rescaled(values[i], scale, v.Type.Scale)
			}
		}
		data.advance(&c)
	}
}

// decimal reads a zigzag varint of up to 128 bits.
func (c *cursor) decimal() column.Int128 {
	if c.at+8 <= len(c.data) {
		if n, size := binary.Uvarint(c.data[c.at : c.at+8]); size > 0 {
			c.at += size
			return column.Int128Of(unzigzag(n))
		}
	}
	var lo, hi uint64
	for shift, more := uint(0), true; more; shift += 7 {
		b := c.byte()
		group := uint64(b & 0x7f)
		if more = b >= 0x80; shift < 64 {
			lo, hi = lo|group<<shift, hi|group>>(64-shift)
		} else {
			hi |= group << (shift - 64)
		}
	}
	sign := -(lo & 1)
	return column.Int128{Lo: (lo>>1 | hi<<63) ^ sign, Hi: int64(hi>>1 ^ sign)}
}

// rescaled brings a value to its column's scale. One that cannot be is made too large for any type, and so NULL.
func rescaled(value column.Int128, from int64, to int) column.Int128 {
	if from >= -column.MaxPrecision && from <= 2*column.MaxPrecision {
		if result, ok := value.Shift(to-int(from), column.MaxPrecision, column.HalfUp); ok {
			return result
		}
	}
	return column.Int128{Hi: math.MaxInt64}
}

func (r *columnReader) timestampValues(l *layout) (valueReader, error) {
	clock, origin := columnar.Clock{Hybrid: l.isHybrid(), OldJava: l.isJava}, int64(timestampOrigin)
	if l.types[r.id].kind == column.Timestamp {
		var err error
		if clock.Zone, err = l.zone(); err != nil {
			return nil, err
		}
		origin = time.Date(2015, time.January, 1, 0, 0, 0, 0, clock.Zone).Unix()
	} else if r.as.Kind == column.Timestamp {
		clock.Zone, clock.OldJava = l.spec.Zone, false
	}
	secondRuns, nanoRuns := l.signed(r.id, dataStream), l.unsigned(r.id, secondaryStream)
	var stored []int64
	return func(v *column.Vector, start, n int) {
		stored = column.Resized(stored, n)
		seconds, nanos := v.Ints[start:][:n], v.Nanos[start:][:n]
		secondRuns.read(seconds)
		nanoRuns.read(stored)
		for i, packed := range stored {
			second, nano := seconds[i]+origin, packed>>3*droppedZeros[packed&7]
			if nano <= -1e9 || nano >= 1e9 {
				nanoRuns.fail("a timestamp has %d nanoseconds", nano)
				return
			}
			if nano < 0 { // Arrow once counted back from the next second
				second, nano = second-1, nano+1e9
			} else if second < 0 && nano >= 1e6 { // Java divided milliseconds towards zero
				second--
			}
			seconds[i], nanos[i] = second, int32(nano)
		}
		clock.Times(seconds)
	}, nil
}

func microsecondValues(data *intReader) valueReader {
	return func(v *column.Vector, start, n int) {
		data.read(v.Ints[start:][:n])
		columnar.SplitTimes(v, start, n, time.Microsecond)
	}
}

// droppedZeros is the factor that the low three bits of stored nanoseconds stand for.
var droppedZeros = [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
