package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/format"
)

// jsonDialect is Hive's JsonSerDe or OpenX's. They find values alike, and differ in what they forgive.
type jsonDialect struct {
	columns    []column.Field
	timestamps timestampFormats
	rawBinary  bool

	nullEmptyLines, refuseUnknownKeys, refuseNestedText bool // Hive's

	openX                                      bool
	ignoreMalformed, caseSensitive, dotsInKeys bool
	mappings                                   map[string]string // from a column or field to its key
}

func newHiveJSON(spec format.Spec) (_ dialect, err error) {
	p := spec.Properties
	j := &jsonDialect{
		columns:           spec.Columns,
		nullEmptyLines:    isTrue(p["text.null.empty.line"]),
		refuseUnknownKeys: !isTrue(property(p, "true", "text.ignore.extra.fields")),
		refuseNestedText:  !isTrue(property(p, "true", "json.stringify.complex.fields")),
	}
	binary := strings.ToLower(property(p, "base64", "json.binary.format"))
	if j.rawBinary = binary == "rawstring"; !j.rawBinary && binary != "base64" {
		return nil, fmt.Errorf("json.binary.format is %q, and must be base64 or rawstring", binary)
	}
	j.timestamps, err = newTimestampFormats(p["timestamp.formats"], true)
	return j, cmp.Or(err, checkJSONTypes(spec.Columns))
}

func checkJSONTypes(fields []column.Field) error {
	for _, field := range fields {
		if kind := field.Type.Kind; kind == column.Union || kind == column.IntervalDayTime || kind == column.IntervalYearMonth {
			return fmt.Errorf("JsonSerDe does not support the type %s: declare it STRING", field.Type)
		}
		if err := checkJSONTypes(field.Type.Fields); err != nil {
			return err
		}
	}
	return nil
}

// jsonShape is what a decoder remembers about one place in a row: the row itself, a column or a part of one.
type jsonShape struct {
	parts  []*jsonShape
	fields map[string]int // a struct's, by key
	recent []jsonKey      // the keys of the last object, which the next most likely repeats
	values [][]byte
	keys   column.KeySet
}

type jsonKey struct {
	text  []byte
	field int // -1 for none
}

func (j *jsonDialect) shapeOf(fields []column.Field) *jsonShape {
	shape := &jsonShape{fields: map[string]int{}}
	for i, field := range fields {
		key := j.keyOf(field)
		if !j.caseSensitive {
			key = strings.ToLower(key)
		}
		shape.parts, shape.fields[key] = append(shape.parts, j.shapeOf(field.Type.Fields)), i
		if !j.openX {
			shape.fields["_col"+strconv.Itoa(i)] = i
		}
	}
	return shape
}

func (j *jsonDialect) keyOf(field column.Field) string {
	name := strings.ToLower(field.Name)
	return cmp.Or(j.mappings[name], name)
}

type jsonDecoder struct {
	*jsonDialect
	row      *jsonShape
	scratch  []byte
	built    []byte // a value's text, where the line does not hold it as it is
	repaired []byte // lines that were not strict JSON
}

func (j *jsonDialect) newDecoder([]column.Field) decoder {
	return &jsonDecoder{jsonDialect: j, row: j.shapeOf(j.columns)}
}

var errNotJSON = errors.New("this is not valid JSON, or nests more than 1000 deep; each line must hold one whole object")

func (d *jsonDecoder) split(lines [][]byte, into cells, misfit func(int)) error {
	d.repaired = d.repaired[:0]
	for i, line := range lines {
		start := skipSpace(line, 0)
		var err error
		switch line = line[start:]; {
		case len(line) > 0 && (line[0] == '{' || line[0] == '[' && d.openX):
			if err = d.findFields(d.row, line); err != nil && d.openX {
				err = d.findFields(d.row, d.repair(line))
			}
		case len(line) == 0 && (d.openX || d.nullEmptyLines && start == 0) || bytes.HasPrefix(line, []byte("null")):
			into.clear(i)
			continue
		case len(line) == 0:
			return lineError{i, errors.New("the line is empty; SERDEPROPERTIES ('text.null.empty.line'='true') would make it a row of NULLs")}
		default:
			err = errNotJSON
		}
		switch {
		case err == nil:
			for position, texts := range into {
				if texts != nil {
					texts[i] = d.row.values[position]
				}
			}
		case !d.openX:
			return lineError{i, err}
		case d.ignoreMalformed || line[0] != '{' && line[0] != '[':
			into.clear(i)
			misfit(i)
		default:
			return lineError{i, fmt.Errorf("%w; SERDEPROPERTIES ('ignore.malformed.json'='true') would make it a row of NULLs", err)}
		}
	}
	return nil
}

// findFields sets shape.values from the object, or by position from the array, that text starts with.
// Like Hive, it ignores whatever follows.
func (d *jsonDecoder) findFields(shape *jsonShape, text []byte) error {
	shape.values = append(shape.values[:0], make([][]byte, len(shape.parts))...)
	parts := partsOf(text, 0, 0)
	for n := 0; parts.next(); n++ {
		field := n
		if text[0] == '{' {
			if n < len(shape.recent) && bytes.Equal(shape.recent[n].text, parts.key) {
				field = shape.recent[n].field
			} else {
				field = d.findField(shape, n, parts.key)
			}
		}
		if field >= 0 && field < len(shape.values) {
			shape.values[field] = parts.value
		} else if d.refuseUnknownKeys {
			return fmt.Errorf("the key %s is not in the table, and text.ignore.extra.fields is false", parts.key)
		}
	}
	if parts.at < 0 {
		return errNotJSON
	}
	return nil
}

// findField looks up the nth key of an object, and remembers it.
func (d *jsonDecoder) findField(shape *jsonShape, n int, key []byte) int {
	name, _ := unquote(key, &d.scratch)
	field, ok := shape.fields[string(name)]
	if !ok && !d.caseSensitive {
		d.built = appendLower(d.built[:0], name)
		name = d.built
		field, ok = shape.fields[string(name)]
	}
	if !ok && d.dotsInKeys {
		field, ok = shape.fields[string(bytes.ReplaceAll(name, []byte("."), []byte("_")))]
	}
	if !ok {
		field = -1
	}
	const mostRemembered = 1024
	if n == len(shape.recent) && n < mostRemembered {
		shape.recent = append(shape.recent, jsonKey{})
	}
	if n < len(shape.recent) {
		shape.recent[n] = jsonKey{append(shape.recent[n].text[:0], key...), field}
	}
	return field
}

func (d *jsonDecoder) fill(v *column.Vector, position int, texts [][]byte, lines []int32) error {
	for _, line := range lines {
		if err := d.appendValue(v, d.row.parts[position], texts[line]); err != nil {
			return lineError{int(line), fmt.Errorf("column %s: %w", d.columns[position].Name, err)}
		}
	}
	return nil
}

// appendValue takes text that has been checked.
func (d *jsonDecoder) appendValue(v *column.Vector, shape *jsonShape, text []byte) (err error) {
	switch kind := v.Type.Kind; {
	case text == nil || text[0] == 'n' || kind.IsNested() && d.openX && string(text) == `""`:
		v.AppendNull()
	case !kind.IsNested():
		return d.appendScalar(v, text)
	case kind == column.Struct && (text[0] == '{' || text[0] == '[' && d.openX):
		err = d.findFields(shape, text)
		for i := 0; i < len(v.Children) && err == nil; i++ {
			err = d.appendValue(v.Children[i], shape.parts[i], shape.values[i])
		}
		v.AppendStruct()
	case kind == column.Map && text[0] == '{':
		return d.appendMap(v, shape, text)
	case kind == column.Array && text[0] == '[':
		start := v.Children[0].Len()
		for parts := partsOf(text, 0, 0); err == nil && parts.next(); {
			err = d.appendValue(v.Children[0], shape.parts[0], parts.value)
		}
		v.AppendSpan(start)
	case kind == column.Array && d.openX: // one value stands for an array of it
		start := v.Children[0].Len()
		err = d.appendValue(v.Children[0], shape.parts[0], text)
		v.AppendSpan(start)
	default:
		return wrongType(text, v.Type)
	}
	return err
}

func wrongType(text []byte, t *column.Type) error {
	return fmt.Errorf("%.80s is no value of type %s", text, t)
}

// appendMap gives a repeated key its last value.
func (d *jsonDecoder) appendMap(v *column.Vector, shape *jsonShape, text []byte) error {
	keys := v.Children[0]
	start := keys.Len()
	shape.values = shape.values[:0]
	for parts := partsOf(text, 0, 0); parts.next(); {
		if err := d.appendScalar(keys, parts.key); err != nil {
			return err
		}
		row := keys.Len() - 1
		if keys.Null[row] {
			keys.SetLen(row)
			continue
		}
		if d.openX && !d.caseSensitive && keys.Type.Kind.IsText() {
			d.built = appendLower(d.built[:0], keys.Bytes[row])
			keys.Bytes[row] = keys.Keep(d.built)
		}
		if earlier := shape.keys.Earlier(keys, start, row); earlier >= 0 {
			keys.SetLen(row)
			shape.values[earlier-start] = parts.value
		} else {
			shape.values = append(shape.values, parts.value)
		}
	}
	v.AppendSpan(start)
	for _, value := range shape.values {
		if err := d.appendValue(v.Children[1], shape.parts[1], value); err != nil {
			return err
		}
	}
	return nil
}
