package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/java"
)

// pattern is the SerDe for logs. A line fits if its text matches and each field holds a value of its type.
type pattern struct {
	readOnly
	fields     []*logField // the columns, then the fields that are dropped
	newMatcher func() lineMatcher
	plain      *template // if one byte is all that comes between its fields
	null       *string   // serialization.null.format
}

// lineMatcher sets the cells of a line, and reports whether it matched.
type lineMatcher func(line []byte, into cells, row int) bool

// logField is what one pair of braces says: {name}, {name:type} or {name:type:format}.
type logField struct {
	column.Field
	position  int
	time      timeFormat
	separator []byte // between an array's elements
}

// dropped is the name of a field that is no column.
const dropped = "_"

func newPattern(spec format.Spec) (dialect, []column.Field, error) {
	text := spec.Properties["pattern"]
	if text == "" {
		return nil, nil, errors.New(`the SerDe 'pattern' needs a property such as WITH SERDEPROPERTIES ('pattern'='{time:bigint} {level} {message}')`)
	}
	p := &pattern{readOnly: "a table with a pattern"}
	if null, ok := spec.Properties["serialization.null.format"]; ok {
		p.null = &null
	}
	compile := p.compileTemplate
	if !strings.Contains(text, "{") {
		compile = p.compileNamed
	}
	if err := compile(text, cmp.Or(spec.Zone, time.Local)); err != nil {
		return nil, nil, fmt.Errorf("the pattern %q: %w", text, err)
	}
	isDropped := func(f *logField) bool { return f.Name == dropped }
	kept := slices.DeleteFunc(slices.Clone(p.fields), isDropped)
	p.fields = append(kept, slices.DeleteFunc(p.fields, func(f *logField) bool { return !isDropped(f) })...)
	var columns []column.Field
	for position, field := range p.fields {
		if field.position = position; isDropped(field) {
			continue
		}
		if column.Find(columns, field.Name) >= 0 {
			return nil, nil, fmt.Errorf("the pattern %q has two fields named %s: write {_} for one that is no column", text, field.Name)
		}
		columns = append(columns, field.Field)
	}
	return p, columns, nil
}

// addField reads the text between braces.
func (p *pattern) addField(text string, zone *time.Location) error {
	name, rest, _ := strings.Cut(text, ":")
	typeName, detail, _ := strings.Cut(rest, ":")
	if ok, _ := regexp.MatchString(`^[\pL_][\pL\w]*$`, name); !ok {
		return fmt.Errorf("{%s} needs a name of letters, digits and underscores: write {_} to drop a field, and {{ for a brace", text)
	}
	t, err := column.ParseType(cmp.Or(typeName, "string"))
	if err != nil {
		return fmt.Errorf("{%s}: %w", text, err)
	}
	f := &logField{Field: column.Field{Name: strings.ToLower(name), Type: t, Comment: FromDeserializer}}
	switch {
	case t.Kind == column.Array && !t.Fields[0].Type.Kind.IsNested():
		f.separator = []byte(detail)
	case t.Kind.IsNested() || t.Kind == column.Void:
		err = errors.New("a field has a plain type or is an array of one: read it as a string, and apply str_to_map or the like")
	case detail == "" && t.Kind == column.Timestamp:
		f.time.example = []byte(time.DateTime)
	case detail == "" && t.Kind == column.Date:
		f.time.example = []byte(time.DateOnly)
	case detail == "":
	case t.Kind != column.Date && t.Kind != column.Timestamp:
		err = errors.New("only a date or timestamp takes a format")
	case detail == "seconds":
		f.time.parse = func(text []byte) (time.Time, bool) {
			unscaled, ok := column.ParseDecimal(text, 20, 9)
			seconds, nanos := unscaled.DivMod(1e9)
			return time.Unix(int64(seconds.Lo), int64(nanos)).In(zone), ok
		}
	default:
		f.time, err = newTimeFormat(detail, zone, java.CompileLogDatePattern)
	}
	if err != nil {
		return fmt.Errorf("{%s}: %w", text, err)
	}
	p.fields = append(p.fields, f)
	return nil
}

// isText reports whether any text at all is a value of the field.
func (f *logField) isText() bool {
	t := f.Type
	if t.Kind == column.Array {
		t = t.Fields[0].Type
	}
	return t.Kind.Layout() == column.InBytes
}

type patternDecoder struct {
	*pattern
	match   lineMatcher
	cells   cells            // the reader's, and also those of the fields that only need checking
	own     cells            // memory for the latter
	checked []*column.Vector // what checking has parsed, by line
	misfits []bool
}

func (p *pattern) newDecoder([]column.Field) decoder {
	d := &patternDecoder{pattern: p, match: p.newMatcher(), cells: make(cells, len(p.fields)), own: make(cells, len(p.fields))}
	for _, field := range p.fields {
		d.checked = append(d.checked, column.NewVector(field.Type))
	}
	return d
}

func (d *patternDecoder) split(lines [][]byte, into cells, misfit func(int)) error {
	d.prepare(into, len(lines))
	for i, line := range lines {
		if !d.match(line, d.cells, i) {
			d.misfits[i] = true
			d.cells.clear(i)
		}
	}
	d.checkAll(into, misfit)
	return nil
}

func (d *patternDecoder) gridByte([]byte) (byte, bool) {
	if d.plain == nil {
		return 0, false
	}
	return d.plain.segments[0].after[0], true
}

func (d *patternDecoder) splitGrid(g *grid, into cells, misfit func(int)) {
	d.prepare(into, len(g.lines)-1)
	fewest := d.plain.splitGrid(g, d.cells)
	for i := range d.misfits {
		d.misfits[i] = g.fields(i) < fewest
	}
	d.checkAll(into, misfit)
}

// prepare makes cells for every field that has a type, needed or not: whether a line fits must not depend on the query.
func (d *patternDecoder) prepare(into cells, lines int) {
	copy(d.cells, into)
	for i, field := range d.fields {
		if !field.isText() && (i >= len(into) || into[i] == nil) {
			d.own[i] = column.Resized(d.own[i], lines)
			d.cells[i] = d.own[i]
		}
	}
	d.misfits = append(d.misfits[:0], make([]bool, lines)...)
}

func (d *patternDecoder) checkAll(into cells, misfit func(int)) {
	for i, field := range d.fields {
		if d.cells[i] != nil {
			d.check(field, d.cells[i])
		}
	}
	for i, isMisfit := range d.misfits {
		if isMisfit {
			into.clear(i)
			misfit(i)
		}
	}
}

// check marks the lines whose text is no value of the field, and clears the cells that mean NULL.
func (d *patternDecoder) check(field *logField, texts [][]byte) {
	for i := 0; d.null != nil && i < len(texts); i++ {
		if string(texts[i]) == *d.null {
			texts[i] = nil
		}
	}
	switch kind, v := field.Type.Kind, d.checked[field.position]; {
	case field.isText():
	case kind.IsInteger():
		for i, text := range texts {
			if plainDigits(text) > largest[kind] && !isAbsent(text) {
				_, ok := parseWholeInt(text, kind)
				d.misfits[i] = d.misfits[i] || !ok
			}
		}
	default:
		v.Reset()
		for i, text := range texts {
			if i > 0 && field.time.parse != nil && bytes.Equal(text, texts[i-1]) && !v.Null[i-1] { // logs repeat their times
				v.AppendFrom(v, i-1)
			} else if !field.append(v, text) {
				d.misfits[i] = true
			}
		}
	}
}

// isAbsent knows the dash that logs put in place of a number or time.
func isAbsent(text []byte) bool { return text == nil || string(text) == "-" }

// append adds a value of the field, or of its elements, and reports whether text fits.
func (f *logField) append(v *column.Vector, text []byte) bool {
	switch {
	case text == nil || v.Type.Kind != column.Array && !f.isText() && isAbsent(text):
		v.AppendNull()
		return true
	case v.Type.Kind == column.Array:
		start, fits := v.Children[0].Len(), true
		for more := len(text) > 0; more; {
			var element []byte
			if element, text, more = bytes.Cut(text, f.separator); len(element) > 0 || string(f.separator) != " " {
				fits = f.append(v.Children[0], element) && fits
			}
		}
		v.AppendSpan(start)
		return fits
	case f.time.parse == nil:
		return appendStrictly(v, text)
	}
	t, ok := f.time.parse(text)
	if !ok {
		v.AppendNull()
	}
	return ok && appendTime(v, t)
}

func (d *patternDecoder) fill(v *column.Vector, position int, texts [][]byte, lines []int32) error {
	switch field := d.fields[position]; {
	case v.Type.Kind == column.String:
		fillStrings(v, texts, lines, nil)
	case v.Type.Kind.IsInteger():
		fillIntegers(v, texts, lines, parseWholeInt)
	default:
		for _, line := range lines {
			if texts[line] == nil || field.isText() {
				field.append(v, texts[line])
			} else {
				v.AppendFrom(d.checked[position], int(line))
			}
		}
	}
	return nil
}
