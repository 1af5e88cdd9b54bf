package orc

import (
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
)

// columnReader reads a column of the file's type tree, and those below it that the table has.
type columnReader struct {
	id       int
	as       *column.Type
	children []*columnReader

	// For the present stripe:
	in      *input
	present *byteReader // nil without NULLs
	values  valueReader
	stream  *stream // to blame for an array or union that makes no sense

	flags []bool
}

// valueReader sets n values of v from row start on. An array's or map's value is Span{0, length}.
type valueReader func(v *column.Vector, start, n int)

func (r *columnReader) add(name string, child *columnReader) {
	r.children = append(r.children, child)
	r.as.Fields = append(r.as.Fields, column.Field{Name: name, Type: child.as})
}

func (r *columnReader) bind(l *layout) (err error) {
	r.in, r.present = l.in, nil
	if r.id != absent {
		if l.has(r.id, presentStream) {
			r.present = l.bytes(r.id, presentStream)
		}
		if r.values, err = r.newValueReader(l); err != nil {
			return err
		}
	}
	for _, child := range r.children {
		if err := child.bind(l); err != nil {
			return err
		}
	}
	return nil
}

// read appends n rows to v. The file holds nothing for a row where the parent is NULL; parentNull may be nil.
func (r *columnReader) read(v *column.Vector, n int, parentNull []bool) {
	if r.id == absent {
		columnar.AppendNulls(v, n)
		return
	}
	if v.Type.Kind == column.Struct {
		r.readFields(v, n, parentNull)
		return
	}
	start := v.Len()
	values := r.readNulls(v, n, parentNull)
	r.values(v, start, values)
	columnar.Spread(v, start, values)
	switch v.Type.Kind {
	case column.Array, column.Map:
		r.readElements(v, start)
	case column.Union:
		r.readChoices(v, start)
	default:
	}
}

// readNulls extends v by n rows, sets which are NULL, and returns how many are not.
func (r *columnReader) readNulls(v *column.Vector, n int, parentNull []bool) (values int) {
	v.SetLen(v.Len() + n)
	null := v.Null[v.Len()-n:]
	switch {
	case r.present == nil && parentNull == nil:
		clear(null)
		return n
	case r.present == nil:
		copy(null, parentNull)
	case parentNull == nil:
		r.present.readUnset(null)
	default:
		r.flags = column.Resized(r.flags, n-columnar.CountNulls(parentNull))
		r.present.readUnset(r.flags)
		own := r.flags
		for i, isNull := range parentNull {
			if null[i] = isNull; !isNull {
				null[i], own = own[0], own[1:]
			}
		}
	}
	return n - columnar.CountNulls(null)
}

func (r *columnReader) readFields(v *column.Vector, n int, parentNull []bool) {
	var null []bool
	if r.readNulls(v, n, parentNull) < n {
		null = v.Null[v.Len()-n:]
	}
	for i, child := range r.children {
		child.read(v.Children[i], n, null)
	}
}

func (r *columnReader) readElements(v *column.Vector, start int) {
	end := v.Children[0].Len()
	for row := start; row < v.Len(); row++ {
		length := v.Spans[row].End
		if length < 0 || length > columnar.MaxElements-end {
			r.stream.fail("%w", columnar.ErrTooManyElements)
			return
		}
		if !v.Null[row] {
			v.Spans[row] = column.Span{Start: end, End: end + length}
		}
		end += length
	}
	for i, child := range r.children { // piece by piece, so that a damaged length meets the stream's end before it costs memory
		for elements := v.Children[i]; elements.Len() < end && r.in.err == nil; {
			child.read(elements, min(end-elements.Len(), 4*column.BatchRows), nil)
		}
	}
}

func (r *columnReader) readChoices(v *column.Vector, start int) {
	tags, null := v.Ints[start:], v.Null[start:]
	if slices.ContainsFunc(tags, func(tag int64) bool { return tag < 0 || tag >= int64(len(r.children)) }) {
		r.stream.fail("a union has a choice that the table's type lacks")
		return
	}
	r.flags = column.Resized(r.flags, len(tags))
	for i, child := range r.children {
		for row, tag := range tags {
			r.flags[row] = null[row] || tag != int64(i)
		}
		child.read(v.Children[i], len(tags), r.flags)
	}
}
