package text

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"

	"hiveport/internal/column"
)

type lazyEncoder struct {
	*lazy
	places      []place // one for each column
	needsEscape [256]bool
	scratch     []byte
	json        bool // nested values are written as a query prints them
}

// place is where in a row some values go: a column, or a part of a nested one.
type place struct {
	level  int
	unsafe [256]bool // the bytes at which a reader would cut a value here
	parts  []place
}

func (l *lazy) newEncoder(inLines bool) (Encoder, error) {
	return l.encoder(inLines).appendRow, nil
}

func (l *lazy) encoder(inLines bool) *lazyEncoder {
	e := &lazyEncoder{lazy: l}
	for _, c := range append([]byte{l.escape}, l.separators...) {
		e.needsEscape[c] = l.escaped
	}
	e.needsEscape['\r'], e.needsEscape['\n'] = l.escaped && l.escapeCRLF, l.escaped && l.escapeCRLF
	for i, c := range l.columns {
		p := place{level: 1}
		p.unsafe[l.separators[0]] = l.delimiter == nil && (!l.lastTakesRest || i < len(l.columns)-1)
		p.unsafe[l.escape] = p.unsafe[l.escape] || l.escaped
		p.unsafe['\r'], p.unsafe['\n'] = inLines, inLines
		e.places = append(e.places, l.withParts(p, c.Type))
	}
	return e
}

func (l *lazy) withParts(p place, t *column.Type) place {
	for i, field := range t.Fields {
		part := place{level: p.level + 1, unsafe: p.unsafe}
		if t.Kind != column.Union { // only the first separator after a union's tag counts
			part.unsafe[l.separators[p.level]] = true
		}
		if t.Kind == column.Map {
			part.level++
			if i == 0 { // and only the first after a key
				part.unsafe[l.separators[p.level+1]] = true
			}
		}
		p.parts = append(p.parts, l.withParts(part, field.Type))
	}
	return p
}

func (e *lazyEncoder) appendRow(dst []byte, batch *column.Batch, row int) (_ []byte, err error) {
	for i, v := range batch.Vectors {
		start, isLast := len(dst), i == len(batch.Vectors)-1
		dst, err = e.appendValue(dst, &e.places[i], v, row)
		if err == nil && e.delimiter != nil {
			dst, err = e.appendDelimiter(dst, start, isLast)
		} else if !isLast {
			dst = append(dst, e.separators[0])
		}
		if err != nil {
			return nil, fmt.Errorf("column %s%s: %w", e.columns[i].Name, pathOf(err), err)
		}
	}
	return dst, nil
}

// appendDelimiter ends the value at dst[start:], whose tail must not look like the start of a delimiter either.
func (e *lazyEncoder) appendDelimiter(dst []byte, start int, isLast bool) ([]byte, error) {
	value := dst[start:]
	if !isLast {
		dst = append(dst, e.delimiter...)
	}
	if at := bytes.Index(dst[start:], e.delimiter); at >= 0 && at < len(value) {
		return nil, fmt.Errorf("the value %s would be cut at the table's field.delim %q: choose another, or store the table as ORC or Parquet",
			excerpt(value), e.delimiter)
	}
	return dst, nil
}

func (e *lazyEncoder) appendValue(dst []byte, p *place, v *column.Vector, row int) ([]byte, error) {
	start := len(dst)
	switch kind := v.Type.Kind; {
	case v.Null[row]:
		return append(dst, e.null...), nil
	case kind.IsNested() && !e.json:
		return e.appendNested(dst, p, v, row)
	case kind.IsText() && e.escaped:
		e.scratch = column.AppendText(e.scratch[:0], v, row)
		return e.appendEscaped(dst, p, e.scratch)
	case kind == column.String:
		dst = append(dst, v.Bytes[row]...)
	case kind.IsInteger():
		dst = strconv.AppendInt(dst, v.Ints[row], 10)
	case kind == column.Binary && e.base64:
		dst = base64.RawStdEncoding.AppendEncode(dst, v.Bytes[row])
	default:
		dst = column.AppendText(dst, v, row)
	}
	for _, c := range dst[start:] {
		if p.unsafe[c] {
			return nil, e.refuse(dst[start:], c)
		}
	}
	return dst, e.checkNotNull(dst[start:])
}

func (e *lazyEncoder) appendNested(dst []byte, p *place, v *column.Vector, row int) (_ []byte, err error) {
	part := func(child, at int) {
		if err != nil {
			return
		}
		if dst, err = e.appendValue(dst, &p.parts[child], v.Children[child], at); err != nil {
			err = nestedError{err, step(v, row, child, at) + pathOf(err)}
		}
	}
	separate := func(wanted bool, level int) {
		if c := e.separators[level]; wanted && err == nil {
			if dst = append(dst, c); p.unsafe[c] || level > p.level && c == e.separators[p.level] {
				err = fmt.Errorf("the table uses the separator %q at two levels, so the value could not be read back: choose another", []byte{c})
			}
		}
	}
	switch v.Type.Kind {
	case column.Array, column.Map:
		for i := v.Spans[row].Start; i < v.Spans[row].End; i++ {
			separate(i > v.Spans[row].Start, p.level)
			if part(0, i); v.Type.Kind == column.Map {
				separate(true, p.level+1)
				part(1, i)
			}
		}
	case column.Struct:
		for i := range v.Children {
			separate(i > 0, p.level)
			part(i, row)
		}
	default:
		dst = strconv.AppendInt(dst, v.Ints[row], 10)
		separate(true, p.level)
		part(int(v.Ints[row]), row)
	}
	return dst, err
}

// nestedError knows where in a column's value it arose, as in .tags[2].
type nestedError struct {
	error
	path string
}

func pathOf(err error) string {
	nested, _ := errors.AsType[nestedError](err)
	return nested.path
}

// step names a part of a row's value: the row at of one of the vector's children.
func step(v *column.Vector, row, child, at int) string {
	switch v.Type.Kind {
	case column.Array:
		return fmt.Sprintf("[%d]", at-v.Spans[row].Start)
	case column.Map:
		return "[" + excerpt(column.AppendText(nil, v.Children[0], at)) + "]"
	}
	return "." + cmp.Or(v.Type.Fields[child].Name, strconv.Itoa(child))
}

func (e *lazyEncoder) appendEscaped(dst []byte, p *place, text []byte) ([]byte, error) {
	start := len(dst)
	for _, c := range text {
		switch {
		case !e.needsEscape[c] && !p.unsafe[c]:
			dst = append(dst, c)
		case !e.needsEscape[c] || c == 'r' || c == 'n':
			return nil, e.refuse(text, c)
		case c == '\r':
			dst = append(dst, e.escape, 'r')
		case c == '\n':
			dst = append(dst, e.escape, 'n')
		default:
			dst = append(dst, e.escape, c)
		}
	}
	return dst, e.checkNotNull(dst[start:])
}

// checkNotNull lets a value become NULL only in a table that chose that text to mean NULL.
func (e *lazyEncoder) checkNotNull(text []byte) error {
	if !e.nullIsChosen && string(text) == e.null {
		return fmt.Errorf(`the text %s would be read back as NULL: write NULL instead, store the table as ORC or Parquet, `+
			`or give it SERDEPROPERTIES ('escape.delim'='\\')`, text)
	}
	return nil
}

func (e *lazyEncoder) refuse(value []byte, c byte) error {
	problem, repair := fmt.Sprintf("the table's separator %q", []byte{c}), `give it SERDEPROPERTIES ('escape.delim'='\\')`
	if c == '\r' || c == '\n' {
		problem, repair = "a line break", `give it SERDEPROPERTIES ('escape.delim'='\\', 'serialization.escape.crlf'='true')`
	} else if e.escaped {
		repair = "choose another separator"
	}
	return fmt.Errorf("the value %s holds %s, which would corrupt the row: store the table as ORC or Parquet, or %s", excerpt(value), problem, repair)
}
