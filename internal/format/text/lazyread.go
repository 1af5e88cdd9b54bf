package text

import (
	"bytes"
	"encoding/base64"
	"slices"
	"unicode/utf8"

	"hiveport/internal/column"
)

type lazyDecoder struct {
	*lazy
	keys    []column.KeySet // one for each level, since maps nest
	scratch []byte
	ends    []int32
	grid    *grid    // if it has the batch's lines
	texts   [][]byte // of the column being filled from it
}

func (l *lazy) newDecoder([]column.Field) decoder {
	return &lazyDecoder{lazy: l, keys: make([]column.KeySet, len(l.separators))}
}

func (d *lazyDecoder) split(lines [][]byte, into cells, _ func(int)) error {
	if d.grid = nil; len(into) == 0 {
		return nil
	}
	takesRest := d.lastTakesRest && len(into) == len(d.columns)
	for i, line := range lines {
		if takesRest || d.delimiter != nil || d.hasEscape(line) {
			d.splitRare(line, into, i)
		} else {
			splitLine(line, d.separators[0], into, i)
		}
	}
	return nil
}

func (d *lazyDecoder) gridByte(text []byte) (byte, bool) {
	return d.separators[0], d.delimiter == nil && !d.lastTakesRest && !d.hasEscape(text)
}

// splitGrid leaves the cutting to fill, which needs only the lines that are wanted, and one column's cells at a time.
func (d *lazyDecoder) splitGrid(g *grid, _ cells, _ func(int)) { d.grid = g }

func (d *lazyDecoder) hasEscape(text []byte) bool {
	return d.escaped && bytes.IndexByte(text, d.escape) >= 0
}

func splitLine(line []byte, separator byte, into cells, row int) {
	start, base, mask := 0, 0, marks(line, separator)
	for _, texts := range into {
		if mask == 0 && base+window < len(line) {
			if next := bytes.IndexByte(line[base+window:], separator); next >= 0 {
				base += window + next
				mask = marks(line[base:], separator)
			} else {
				base = len(line)
			}
		}
		end := min(base+lowest(mask), len(line))
		switch mask &= mask - 1; {
		case texts == nil:
		case start <= end:
			texts[row] = line[start:end]
		default:
			texts[row] = nil
		}
		start = end + 1
	}
}

func (d *lazyDecoder) splitRare(rest []byte, into cells, row int) {
	for position, texts := range into {
		var text []byte
		switch {
		case d.lastTakesRest && position == len(d.columns)-1:
			text = rest
		case d.delimiter != nil:
			text, rest, _ = bytes.Cut(rest, d.delimiter)
		default:
			text, rest = d.cut(rest, 0)
		}
		if texts != nil {
			texts[row] = text
		}
	}
}

// cut splits text at the first separator of a level that is not escaped. Without one, rest is nil.
func (d *lazyDecoder) cut(text []byte, level int) (first, rest []byte) {
	separator := d.separators[level]
	for i := 0; i < len(text); i++ {
		if text[i] == separator {
			return text[:i], text[i+1:]
		}
		if text[i] == d.escape && d.escaped {
			i++
		}
	}
	return text, nil
}

func (d *lazyDecoder) isNull(text []byte) bool { return text == nil || string(text) == d.null }

func (d *lazyDecoder) fill(v *column.Vector, position int, texts [][]byte, lines []int32) error {
	if d.grid != nil {
		d.texts = column.Resized(d.texts, len(texts))
		texts = d.texts
		for _, line := range lines {
			texts[line] = d.grid.cell(int(line), position)
		}
	}
	switch kind := v.Type.Kind; {
	case kind == column.String && !d.escaped:
		fillStrings(v, texts, lines, &d.null)
	case kind.IsInteger() && !d.nullIsNumber:
		fillIntegers(v, texts, lines, column.ParseInt)
	case kind == column.Double && !d.nullIsNumber:
		fillDoubles(v, texts, lines)
	default:
		for _, line := range lines {
			d.appendValue(v, texts[line], 1)
		}
	}
	return nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// appendValue adds a value whose parts, if it has any, are set apart by the separator of this level.
func (d *lazyDecoder) appendValue(v *column.Vector, text []byte, level int) {
	if d.isNull(text) {
		v.AppendNull()
		return
	}
	switch v.Type.Kind {
	case column.String, column.Varchar, column.Char:
		if d.hasEscape(text) {
			text = v.Keep(d.unescape(text))
		}
		v.AppendParsed(text)
	case column.Binary:
		if d.base64 {
			if decoded, ok := decodeBase64(d.scratch[:0], text); ok {
				d.scratch, text = decoded, v.Keep(decoded)
			}
		}
		v.AppendBytes(text)
	case column.Boolean:
		if d.shortBooleans && len(text) == 1 && bytes.ContainsAny(text, "tT1fF0") {
			v.AppendBool(bytes.ContainsAny(text, "tT1"))
		} else {
			v.AppendParsed(text)
		}
	case column.Timestamp:
		if len(text) < column.ShortestDate {
			v.AppendNull()
		} else {
			v.AppendSecondsIf(d.timestamps.parse(text))
		}
	case column.TimestampLocalTZ:
		v.AppendSecondsIf(column.ParseInstant(text, d.zone))
	case column.Array:
		d.appendArray(v, text, level)
	case column.Map:
		d.appendMap(v, text, level)
	case column.Struct:
		for _, child := range v.Children {
			var field []byte
			field, text = d.cut(text, level)
			d.appendValue(child, field, level+1)
		}
		v.AppendStruct()
	case column.Union:
		d.appendUnion(v, text, level)
	default:
		v.AppendParsed(text)
	}
}

func (d *lazyDecoder) unescape(text []byte) []byte {
	plain := d.scratch[:0]
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == d.escape && i+1 < len(text) {
			switch i++; text[i] {
			case 'r':
				c = '\r'
			case 'n':
				c = '\n'
			default:
				c = text[i]
			}
		}
		plain = append(plain, c)
	}
	d.scratch = plain
	return plain
}

// decodeBase64 takes what Java's decoder takes: whole padding or none, and no line breaks.
func decodeBase64(dst, text []byte) ([]byte, bool) {
	encoding := base64.RawStdEncoding
	if bytes.HasSuffix(text, []byte("=")) {
		encoding = base64.StdEncoding
	}
	dst, err := encoding.AppendDecode(dst, text)
	return dst, err == nil && !bytes.ContainsAny(text, "\r\n")
}

func (d *lazyDecoder) appendArray(v *column.Vector, text []byte, level int) {
	start := v.Children[0].Len()
	for more := len(text) > 0; more; more = text != nil {
		var element []byte
		element, text = d.cut(text, level)
		d.appendValue(v.Children[0], element, level+1)
	}
	v.AppendSpan(start)
}

// appendMap skips NULL keys, and keeps the first of repeated ones.
func (d *lazyDecoder) appendMap(v *column.Vector, text []byte, level int) {
	keys, values := v.Children[0], v.Children[1]
	start := keys.Len()
	if keys.Type.Kind == column.String && values.Type.Kind == column.String {
		if d.appendPlainMap(v, text, level) {
			return
		}
		keys.SetLen(start)
		values.SetLen(start)
	}
	for more := len(text) > 0; more; more = text != nil {
		var entry []byte
		entry, text = d.cut(text, level)
		key, value := d.cut(entry, level+1)
		d.appendValue(keys, key, level+2)
		if row := keys.Len() - 1; keys.Null[row] || d.keys[level].Earlier(keys, start, row) >= 0 {
			keys.SetLen(row)
		} else {
			d.appendValue(values, value, level+2)
		}
	}
	v.AppendSpan(start)
}

// appendPlainMap is the fast way through a MAP<STRING,STRING>. It gives up on escapes, on entries with
// other than one key separator, and on NULL or repeated keys.
func (d *lazyDecoder) appendPlainMap(v *column.Vector, text []byte, level int) bool {
	afterKey, afterValue := d.separators[level+1], d.separators[level]
	d.ends = append(findMarks(d.ends[:0], text, afterKey, afterValue), int32(len(text)))
	ends := d.ends // of keys and values in turn
	if len(ends)%2 != 0 || afterKey == afterValue || afterKey|afterValue >= utf8.RuneSelf || d.hasEscape(text) {
		return false
	}
	keys, values := v.Children[0], v.Children[1]
	start := keys.Len()
	keys.SetLen(start + len(ends)/2)
	values.SetLen(keys.Len())
	keyTexts, valueTexts, nulls := keys.Bytes[start:], values.Bytes[start:], values.Null[start:]
	clear(keys.Null[start:])
	from, wrong := int32(0), byte(0)
	for i := range keyTexts {
		middle, end := ends[2*i], ends[2*i+1]
		if wrong |= text[middle] ^ afterKey; int(end) < len(text) {
			wrong |= text[end] ^ afterValue
		}
		value := text[middle+1 : end]
		if string(value) == d.null {
			value = nil
		}
		keyTexts[i], valueTexts[i], nulls[i], from = text[from:middle], value, value == nil, end+1
	}
	if wrong != 0 || !repeatsLastKeys(v, keyTexts) && !d.areGoodKeys(keys, start, level) {
		return false
	}
	v.AppendSpan(start)
	return true
}

// repeatsLastKeys is the cheap way to know that keys are good: most maps have those of the one before.
func repeatsLastKeys(v *column.Vector, keys [][]byte) bool {
	if v.Len() == 0 {
		return false
	}
	last := v.Spans[v.Len()-1]
	return slices.EqualFunc(v.Children[0].Bytes[last.Start:last.End], keys, bytes.Equal)
}

func (d *lazyDecoder) areGoodKeys(keys *column.Vector, start, level int) bool {
	for row := start; row < keys.Len(); row++ {
		if string(keys.Bytes[row]) == d.null || d.keys[level].Earlier(keys, start, row) >= 0 {
			return false
		}
	}
	return true
}

func (d *lazyDecoder) appendUnion(v *column.Vector, text []byte, level int) {
	tagText, value := d.cut(text, level)
	tag, ok := column.ParseInt(tagText, column.TinyInt)
	if !ok || value == nil || tag < 0 || int(tag) >= len(v.Children) {
		v.AppendNull()
		return
	}
	for i, child := range v.Children {
		if i == int(tag) {
			d.appendValue(child, value, level+1)
		} else {
			child.AppendNull()
		}
	}
	v.AppendInt(tag)
}
