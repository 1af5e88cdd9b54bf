package column

import (
	"slices"
	"time"
)

// Layout names the slices of a Vector that hold a kind's values.
type Layout uint8

// The layouts.
const (
	InInts     Layout = iota // BOOLEAN as 0 or 1, integers, DATE as days since 1970, INTERVAL YEAR TO MONTH as months
	InFloats                 // FLOAT, widened, and DOUBLE
	InDecimals               // unscaled
	InBytes                  // any bytes, not only UTF-8; CHAR without its trailing blanks
	InSeconds                // Ints holds seconds and Nanos 0 to 999,999,999 more; TIMESTAMP is a wall clock read as UTC
	InSpans                  // ARRAY and MAP: rows of Children. A map's keys are distinct; one may be NULL.
	InChildren               // STRUCT: the same row of each child, NULL where the struct is
	InTags                   // UNION: as InChildren, and Ints names the child that is meant
)

var layouts = [...]Layout{
	Float: InFloats, Double: InFloats, Decimal: InDecimals,
	String: InBytes, Varchar: InBytes, Char: InBytes, Binary: InBytes,
	Timestamp: InSeconds, TimestampLocalTZ: InSeconds, IntervalDayTime: InSeconds,
	Array: InSpans, Map: InSpans, Struct: InChildren, Union: InTags,
}

// Layout says how a Vector holds values of kind k.
func (k Kind) Layout() Layout { return layouts[k] }

// Span is the child rows of one array or map. Spans may overlap, leave gaps and come in any order.
type Span struct{ Start, End int }

// Vector is one column of a batch. Null and the slices of its Layout have an entry for every row;
// a NULL row's entry is the zero value.
type Vector struct {
	Type     *Type
	Null     []bool
	Ints     []int64
	Nanos    []int32
	Floats   []float64
	Decimals []Int128
	Bytes    [][]byte // may point into the producer's buffers: copy what must outlive the batch
	Spans    []Span
	Children []*Vector // one for each of Type.Fields

	// A file's reader may add that each row, NULL or not, equals the row of Dictionary that Entries names.
	// The dictionary never changes, and serves many batches. It holds only while Entries is as long as the vector.
	Dictionary *Vector
	Entries    []int32

	arena    []byte  // backs the values that Keep copied
	scratch  []byte  // for the text of a cast
	distinct *KeySet // for AppendMap, in a vector of keys
}

// NewVector returns an empty vector.
func NewVector(t *Type) *Vector {
	v := &Vector{Type: t}
	for _, field := range t.Fields {
		v.Children = append(v.Children, NewVector(field.Type))
	}
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Null) }

// Reset empties v and its children, keeping their memory.
func (v *Vector) Reset() {
	v.SetLen(0)
	v.arena, v.Entries = v.arena[:0], v.Entries[:0]
	for _, child := range v.Children {
		child.Reset()
	}
}

// SetLen cuts v to n rows, or extends it with rows whose entries the caller must all set.
// It leaves the children alone.
func (v *Vector) SetLen(n int) {
	v.Null, v.Dictionary = Resized(v.Null, n), nil
	switch v.Type.Kind.Layout() {
	case InInts, InTags:
		v.Ints = Resized(v.Ints, n)
	case InFloats:
		v.Floats = Resized(v.Floats, n)
	case InDecimals:
		v.Decimals = Resized(v.Decimals, n)
	case InBytes:
		v.Bytes = Resized(v.Bytes, n)
	case InSeconds:
		v.Ints, v.Nanos = Resized(v.Ints, n), Resized(v.Nanos, n)
	case InSpans:
		v.Spans = Resized(v.Spans, n)
	case InChildren:
	}
}

// Slice returns some rows of v, in v's own memory.
func (v *Vector) Slice(start, end int) *Vector {
	part := &Vector{Type: v.Type, Null: v.Null[start:end], Children: v.Children}
	switch v.Type.Kind.Layout() {
	case InInts:
		part.Ints = v.Ints[start:end]
	case InFloats:
		part.Floats = v.Floats[start:end]
	case InDecimals:
		part.Decimals = v.Decimals[start:end]
	case InBytes:
		part.Bytes = v.Bytes[start:end]
	case InSeconds:
		part.Ints, part.Nanos = v.Ints[start:end], v.Nanos[start:end]
	case InSpans:
		part.Spans = v.Spans[start:end]
	case InTags:
		part.Ints = v.Ints[start:end]
		fallthrough
	case InChildren:
		part.Children = nil
		for _, child := range v.Children {
			part.Children = append(part.Children, child.Slice(start, end))
		}
	}
	return part
}

// Resized returns s cut to n elements, or extended with some of any value.
func Resized[T any](s []T, n int) []T { return slices.Grow(s, max(0, n-len(s)))[:n] }

// Keep copies b into memory that lasts until Reset.
func (v *Vector) Keep(b []byte) []byte {
	if len(b) > cap(v.arena)-len(v.arena) {
		v.arena = make([]byte, 0, max(2*cap(v.arena), len(b), 1024))
	}
	start := len(v.arena)
	v.arena = append(v.arena, b...)
	return v.arena[start:len(v.arena):len(v.arena)]
}

// Time returns a row of a vector laid out InSeconds, in UTC.
func (v *Vector) Time(row int) time.Time { return time.Unix(v.Ints[row], int64(v.Nanos[row])).UTC() }

// AppendNull adds a NULL.
func (v *Vector) AppendNull() {
	v.Null = append(v.Null, true)
	switch v.Type.Kind.Layout() {
	case InInts:
		v.Ints = append(v.Ints, 0)
	case InFloats:
		v.Floats = append(v.Floats, 0)
	case InDecimals:
		v.Decimals = append(v.Decimals, Int128{})
	case InBytes:
		v.Bytes = append(v.Bytes, nil)
	case InSeconds:
		v.Ints, v.Nanos = append(v.Ints, 0), append(v.Nanos, 0)
	case InSpans:
		v.Spans = append(v.Spans, Span{})
	case InTags:
		v.Ints = append(v.Ints, 0)
		fallthrough
	case InChildren:
		for _, child := range v.Children {
			child.AppendNull()
		}
	}
}

// AppendInt adds a value laid out InInts, or the tag of a union whose children have each just got a row.
func (v *Vector) AppendInt(n int64) { v.Null, v.Ints = append(v.Null, false), append(v.Ints, n) }

// AppendBool adds a BOOLEAN.
func (v *Vector) AppendBool(b bool) {
	var n int64
	if b {
		n = 1
	}
	v.AppendInt(n)
}

// AppendFloat adds a DOUBLE, or a FLOAT that the caller has already rounded.
func (v *Vector) AppendFloat(f float64) {
	v.Null, v.Floats = append(v.Null, false), append(v.Floats, f)
}

// AppendDecimal adds a DECIMAL at the vector's scale.
func (v *Vector) AppendDecimal(unscaled Int128) {
	v.Null, v.Decimals = append(v.Null, false), append(v.Decimals, unscaled)
}

// AppendBytes adds b without copying it; see Keep.
func (v *Vector) AppendBytes(b []byte) { v.Null, v.Bytes = append(v.Null, false), append(v.Bytes, b) }

// AppendSeconds adds a value laid out InSeconds.
func (v *Vector) AppendSeconds(seconds int64, nanos int32) {
	v.AppendInt(seconds)
	v.Nanos = append(v.Nanos, nanos)
}

// AppendSpan adds an array or map of the child rows from start to the children's present end.
func (v *Vector) AppendSpan(start int) {
	v.Null, v.Spans = append(v.Null, false), append(v.Spans, Span{start, v.Children[0].Len()})
}

// AppendStruct adds a struct whose children have each just got a row.
func (v *Vector) AppendStruct() { v.Null = append(v.Null, false) }

// AppendFrom adds a copy of a row of from, which has the same layout at every level.
func (v *Vector) AppendFrom(from *Vector, row int) {
	if from.Null[row] {
		v.AppendNull()
		return
	}
	switch layout := v.Type.Kind.Layout(); layout {
	case InInts:
		v.AppendInt(from.Ints[row])
	case InFloats:
		v.AppendFloat(from.Floats[row])
	case InDecimals:
		v.AppendDecimal(from.Decimals[row])
	case InBytes:
		v.AppendBytes(v.Keep(from.Bytes[row]))
	case InSeconds:
		v.AppendSeconds(from.Ints[row], from.Nanos[row])
	case InSpans:
		start := v.Children[0].Len()
		for i, child := range v.Children {
			for element := from.Spans[row].Start; element < from.Spans[row].End; element++ {
				child.AppendFrom(from.Children[i], element)
			}
		}
		v.AppendSpan(start)
	case InChildren, InTags:
		for i, child := range v.Children {
			child.AppendFrom(from.Children[i], row)
		}
		if layout == InTags {
			v.AppendInt(from.Ints[row])
		} else {
			v.AppendStruct()
		}
	}
}
