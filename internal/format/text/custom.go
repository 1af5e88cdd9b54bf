package text

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/serde"
)

// custom is a SerDe that a program has registered.
type custom struct {
	readOnly
	open func() (serde.Deserializer, error)
}

func newCustom(spec format.Spec, factory serde.Factory) (dialect, []column.Field, error) {
	c := &custom{readOnly(spec.SerDe), func() (serde.Deserializer, error) { return factory(spec.Properties) }}
	deserializer, err := c.open()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", spec.SerDe, err)
	}
	var columns []column.Field
	for _, declared := range deserializer.Columns() {
		t, err := column.ParseType(declared.Type)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: column %s: %w", spec.SerDe, declared.Name, err)
		}
		columns = append(columns, column.Field{Name: strings.ToLower(declared.Name), Type: t, Comment: FromDeserializer})
	}
	return c, columns, nil
}

type customDecoder struct {
	*custom
	columns      []column.Field
	deserializer serde.Deserializer
	row          []any
	values       *column.Batch // of every line, for the columns that are needed
}

func (c *custom) newDecoder(columns []column.Field) decoder {
	return &customDecoder{custom: c, columns: columns, row: make([]any, len(columns)), values: column.NewBatch(column.Types(columns))}
}

func (d *customDecoder) split(lines [][]byte, into cells, misfit func(int)) (err error) {
	d.values.Reset()
	line := &d.values.Rows
	defer func() {
		if cause := recover(); cause != nil {
			err = lineError{*line, fmt.Errorf("%s panicked: %v", d.readOnly, cause)}
		}
	}()
	if d.deserializer == nil {
		if d.deserializer, err = d.open(); err != nil {
			return lineError{0, err}
		}
	}
	for ; *line < len(lines); *line++ {
		clear(d.row)
		if d.deserializer.Deserialize(slices.Clip(lines[*line]), d.row) != nil {
			clear(d.row)
			misfit(*line)
		}
		for position, texts := range into {
			if texts == nil {
				continue
			}
			if err := appendGoValue(d.values.Vectors[position], d.row[position]); err != nil {
				return lineError{*line, fmt.Errorf("%s: column %s: %w", d.readOnly, d.columns[position].Name, err)}
			}
		}
	}
	return nil
}

func (d *customDecoder) fill(v *column.Vector, position int, _ [][]byte, lines []int32) error {
	from := d.values.Vectors[position]
	if v.Type.Kind.IsNested() {
		for _, line := range lines {
			v.AppendFrom(from, int(line))
		}
		return nil
	}
	v.SetLen(len(lines))
	column.Pick(v.Null, from.Null, lines)
	column.Gather(v, 0, from, lines)
	return nil
}

func appendGoValue(v *column.Vector, value any) error {
	ok := true
	switch kind := v.Type.Kind; value := value.(type) {
	case nil:
		v.AppendNull()
	case string:
		ok = v.AppendParsed(v.Keep([]byte(value)))
	case []byte:
		if kind.Layout() == column.InBytes {
			value = v.Keep(value)
		}
		ok = v.AppendParsed(value)
	case time.Time:
		ok = appendTime(v, value)
	default:
		reflected := reflect.ValueOf(value)
		switch {
		case reflected.Kind() == reflect.Pointer && reflected.IsNil():
			v.AppendNull()
		case reflected.Kind() == reflect.Pointer:
			return appendGoValue(v, reflected.Elem().Interface())
		case kind.IsNested():
			return appendGoNested(v, reflected)
		case kind == column.BigInt && reflected.CanInt():
			v.AppendInt(reflected.Int())
		default: // going through text checks the range
			ok = reflected.Kind() <= reflect.Float64 || reflected.Kind() == reflect.String
			ok = ok && appendStrictly(v, v.Keep(fmt.Append(nil, value)))
		}
	}
	if !ok {
		return fmt.Errorf("the %T %.80s is no value of type %s", value, fmt.Sprint(value), v.Type)
	}
	return nil
}

func appendGoNested(v *column.Vector, value reflect.Value) (err error) {
	start := v.Children[0].Len()
	switch kind := v.Type.Kind; {
	case kind == column.Array && value.Kind() == reflect.Slice:
		for i := 0; i < value.Len() && err == nil; i++ {
			err = appendGoValue(v.Children[0], value.Index(i).Interface())
		}
		v.AppendSpan(start)
	case kind == column.Struct && value.Kind() == reflect.Slice && value.Len() == len(v.Children):
		for i := 0; i < value.Len() && err == nil; i++ {
			err = appendGoValue(v.Children[i], value.Index(i).Interface())
		}
		v.AppendStruct()
	case kind == column.Map && value.Kind() == reflect.Map:
		return appendGoMap(v, value)
	default:
		err = fmt.Errorf("a %s is no value of type %s", value.Type(), v.Type)
	}
	return err
}

// appendGoMap sorts the entries, since Go gives them in another order each time.
func appendGoMap(v *column.Vector, value reflect.Value) error {
	keys, entries := column.NewVector(v.Children[0].Type), value.MapKeys()
	order := make([]int, len(entries))
	for i, key := range entries {
		if order[i] = i; appendGoValue(keys, key.Interface()) != nil || keys.Null[i] {
			return fmt.Errorf("%v is no key of type %s", key, keys.Type)
		}
	}
	compare := func(i, j int) int { return column.Compare(keys, i, keys, j) }
	slices.SortFunc(order, compare)
	start := v.Children[0].Len()
	var err error
	for _, i := range slices.CompactFunc(order, func(i, j int) bool { return compare(i, j) == 0 }) {
		v.Children[0].AppendFrom(keys, i)
		err = cmp.Or(err, appendGoValue(v.Children[1], value.MapIndex(entries[i]).Interface()))
	}
	v.AppendSpan(start)
	return err
}
