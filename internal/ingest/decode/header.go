package decode

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	separators    = ",;\t|\x01"
	headerRecords = 40  // that are searched for the header
	sampleRecords = 200 // that show the decimal mark
)

// record is one of the first of an input, that is not blank.
type record struct {
	cells      []cell
	start, end int
	filled     int // cells that are not blank
}

// opening is the start of an input, cut by one separator.
type opening struct {
	dialect
	records []record
	header  int // among the records
	score   int // the higher, the likelier that this is the input's separator
}

func openCSV(w *window, options Options, target *Target) (source, error) {
	c := &csvSource{window: w, spreadsheet: options.Spreadsheet}
	if line := w.text[:lineEnd(w.text, 0)]; len(line) == len("sep=;") && bytes.HasPrefix(line, []byte("sep=")) { // Excel's
		options.Separator = cmp.Or(options.Separator, line[4])
		w.take(len(line))
	}
	c.habits.cells, c.habits.dateOrder = true, orderShownBy(w.opening())
	best := chooseOpening(w.text, options, target)
	c.dialect, c.maybePlain = best.dialect, best.separator == '\t' && options.Separator == 0
	switch {
	case options.NoHeader && target == nil:
		return nil, unfit("without a header there are no names for a new table's columns: create the table first")
	case options.NoHeader:
		c.positions = target.positional
	case len(best.records) == 0:
		return nil, malformed("there is no header")
	default:
		line := w.line + countLines(w.text[:best.records[best.header].start])
		if err := c.readHeader(best, options, target); err != nil {
			if mistake, ok := errors.AsType[*Mistake](err); ok {
				mistake.Line = line
			}
			return nil, err
		}
	}
	var err error
	if c.habits.mark = options.DecimalMark; c.habits.mark == 0 {
		c.habits.mark, err = c.markShown(target)
	}
	return c, err
}

func chooseOpening(text []byte, options Options, target *Target) (best opening) {
	candidates := []byte(separators)
	if options.Separator != 0 {
		candidates = []byte{options.Separator}
	}
	text = text[:min(len(text), pieceBytes)]
	for i, separator := range candidates {
		if i > 0 && bytes.IndexByte(text, separator) < 0 {
			continue
		}
		o := opening{dialect: dialect{separator: separator, unquoted: options.NoQuotes}}
		o.cut(text)
		switch {
		case target == nil:
			o.findWidest()
		case options.NoHeader:
			o.score = o.countOfWidth(len(target.positional))
		default:
			o.findNames(target, options.Spreadsheet)
		}
		if i == 0 || o.score > best.score {
			best = o
		}
	}
	return best
}

func (o *opening) cut(text []byte) {
	for at := 0; at < len(text) && len(o.records) < headerRecords; {
		r := record{start: at}
		r.cells, r.end, _ = o.record(nil, text, at)
		for i := range r.cells {
			if !isBlank(r.cells[i : i+1]) {
				r.filled++
			}
		}
		if at = r.end; r.filled > 0 {
			o.records = append(o.records, r)
		}
	}
}

func (o *opening) countOfWidth(width int) (count int) {
	for _, r := range o.records {
		if len(r.cells) == width {
			count++
		}
	}
	return count
}

func headerName(c cell) string {
	name := strings.TrimSpace(string(c.text))
	if !c.quoted && len(name) > 1 && name[0] == '"' { // after a space
		return strings.Trim(name, `"`)
	}
	return name
}

// findNames takes for the header the first record that names the most columns.
func (o *opening) findNames(target *Target, belowTitle bool) {
	for i, r := range o.records {
		known := 0
		for _, c := range r.cells {
			if target.find(headerName(c)) >= 0 {
				known++
			}
		}
		if known > o.score {
			o.header, o.score = i, known
		}
		if !belowTitle || known == len(target.columns) {
			return
		}
	}
}

// findWidest takes for the header the first record that fills more than half of the most common width.
func (o *opening) findWidest() {
	width, most := 0, 0
	for _, r := range o.records {
		if count := o.countOfWidth(len(r.cells)); len(r.cells) > 1 && (count > most || count == most && len(r.cells) > width) {
			width, most = len(r.cells), count
		}
	}
	filled := 0
	for _, r := range o.records {
		if len(r.cells) == width {
			filled = max(filled, r.filled)
		}
	}
	header := slices.IndexFunc(o.records, func(r record) bool { return 2*r.filled > filled })
	if header >= 0 && header+1 < len(o.records) {
		if r, next := o.records[header], o.records[header+1]; r.end < next.start && r.filled < next.filled && len(next.cells) == width {
			header++ // a title of several cells, and a blank row
		}
	}
	// A separator in a few values of a single column, or in all but the header, separates nothing.
	if width == 0 || header < 0 || 2*most <= len(o.records)-header || o.isOneColumn(header) {
		return
	}
	o.header, o.score = header, most*MaxColumns+width
}

// isOneColumn reports whether what would be a title is more likely the name of the only column.
func (o *opening) isOneColumn(header int) bool {
	first := o.records[0]
	return header == 1 && len(first.cells) == 1 && first.end == o.records[1].start &&
		!bytes.ContainsRune(bytes.TrimSpace(first.cells[0].text), ' ')
}

func (c *csvSource) readHeader(o opening, options Options, target *Target) (err error) {
	header := o.records[o.header]
	text := c.text[header.start:header.end]
	if !utf8.Valid(c.text[:header.end]) || bytes.IndexByte(text, 0) >= 0 {
		return notText(c.habits.encoding)
	}
	c.padded = len(header.cells) > 1 && !slices.ContainsFunc(header.cells[1:], func(name cell) bool {
		return name.quoted || !bytes.HasPrefix(name.text, []byte(" "))
	})
	cells, _, mistake := c.record(nil, text, 0)
	if mistake != nil {
		return mistake
	}
	for _, name := range cells {
		c.names = append(c.names, headerName(name))
	}
	if target == nil {
		err = cmp.Or(checkNewNames(c.names), checkHasRows(text), checkIsHeader(o.records[o.header:]))
	} else if o.score == 0 {
		err = unfit("the header %s names none of the table's columns, which start with %s: "+
			"if there is no header, say --no-header or header=false", excerpt(bytes.TrimSpace(text)), target.columns[0].Name)
	} else if c.positions, err = target.match(c.names); err != nil {
		err = cmp.Or(checkHasRows(text), err)
	}
	if err != nil {
		return err
	}
	for _, above := range o.records[:o.header] {
		title := excerpt(bytes.TrimSpace(c.text[above.start:above.end]))
		if !options.Spreadsheet || above.filled >= header.filled && len(above.cells) == len(header.cells) {
			return unfit("%s stands above the header, and may be a row: remove it, or move it down", title)
		}
		if options.Notef != nil {
			options.Notef("Skipped %s above the header", title)
		}
	}
	c.take(header.end)
	return nil
}

// checkNewNames refuses a first line that looks like a row, which would otherwise be lost.
func checkNewNames(names []string) error {
	values, seen := newParser(habits{}, Options{}), map[string]bool{}
	for _, name := range names {
		var g guess
		if g.seeCell([]byte(name), values); name != "" && g.kinds != sawText {
			return unfit("the header holds %q, which looks like a value: if it is a name, create the table first; if not, add a header", name)
		}
		if name != "" && seen[ColumnName(name)] {
			return unfit("it is named twice").in(name)
		}
		seen[ColumnName(name)] = true
	}
	return nil
}

func checkHasRows(header []byte) error {
	if lastBreak(header) < 0 {
		return unfit("the text is one line, with no rows: if curl sent it, use --data-binary, since -d drops line breaks")
	}
	return nil
}

// checkIsHeader refuses a line whose words would name a new table's columns, when something says that they should not.
func checkIsHeader(records []record) error {
	if len(records) < 3 || slices.ContainsFunc(records[1].cells, isFigure) {
		return nil
	}
	for i, word := range records[1].cells {
		var g guess
		g.seeCell(word.trimmed(), newParser(habits{}, Options{}))
		if g.kinds == sawText && !slices.ContainsFunc(records[2:], func(r record) bool { return i >= len(r.cells) || !isFigure(r.cells[i]) }) {
			return unfit("the next row has only words, and %s stands above figures, so either may be the header: "+
				"remove the title or the units, or create the table first", excerpt(word.text))
		}
	}
	return nil
}

func isFigure(c cell) bool {
	text := bytes.TrimLeft(c.text, " +-")
	return len(text) > 0 && isDigit(text[0])
}

// markShown returns the decimal mark of the first rows' numbers, or 0 if they show none.
func (c *csvSource) markShown(target *Target) (byte, error) {
	text := c.text[:min(len(c.text), pieceBytes)]
	var points, commas, records int
	var doubtful []byte                                                                   // such as 1.234 between semicolons, which go with decimal commas
	_ = c.eachRecord(&piece{text: text}, func(cells []cell, _, _ int, _ *Mistake) error { // the only error ends the sample
		for i, value := range cells {
			if target != nil && (i >= len(c.positions) || c.positions[i] < 0 || !target.types[c.positions[i]].Kind.IsNumeric()) {
				continue
			}
			switch number := bytes.TrimSpace(value.text); markOf(number) {
			case '.':
				points++
			case ',':
				commas++
			default:
				if c.separator == ';' && doubtful == nil && bytes.IndexByte(number, '.') >= 0 && maybeThousands().Match(number) {
					doubtful = number
				}
			}
		}
		if records++; records >= sampleRecords && (c.separator != ';' || commas > 0) || points > 0 {
			return io.EOF
		}
		return nil
	})
	switch {
	case points > 0:
		return '.', nil
	case commas > 0 && c.separator != ',':
		return ',', nil
	case doubtful != nil:
		return 0, ambiguousNumber(doubtful)
	}
	return 0, nil
}
