package runner

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hiveport/internal/column"
)

// Format is a way to print rows.
type Format string

// The formats.
const (
	TSV       Format = "tsv" // as the hive command prints them
	CSV       Format = "csv"
	JSONLines Format = "json" // an object on each line
	Table     Format = "table"
)

func (f *Format) String() string { return string(*f) }

// Type names the value of a flag.
func (f *Format) Type() string { return "FORMAT" }

// Choices returns the names of the formats.
func (*Format) Choices() []string {
	return []string{string(TSV), string(CSV), string(JSONLines), string(Table)}
}

// Set reads the value of a flag.
func (f *Format) Set(name string) error {
	if *f = Format(strings.ToLower(name)); !slices.Contains(f.Choices(), string(*f)) {
		return errors.New("the formats are tsv, csv, json and table")
	}
	return nil
}

// printer writes rows to standard output.
type printer struct {
	session *Session
	keys    []string // of JSON
	buffer  []byte
	grid    *grid
}

func (s *Session) newPrinter(columns []column.Field) *printer {
	p := &printer{session: s}
	switch format, names := s.Format, column.Names(columns); {
	case format == Table:
		p.grid = newGrid(columns)
	case format == JSONLines:
		p.keys = uniqueKeys(names)
	case !s.enabled("hive.cli.print.header", format == CSV):
	case format == CSV:
		for _, name := range names {
			p.buffer = append(quoteCSV(append(p.buffer, name...), len(p.buffer)), ',')
		}
		p.buffer[len(p.buffer)-1] = '\n'
	default:
		p.buffer = []byte(strings.Join(names, "\t") + "\n")
	}
	return p
}

// uniqueKeys numbers a name that comes again, since readers of JSON keep only one value for a key.
func uniqueKeys(names []string) []string {
	keys := slices.Clone(names)
	for i, name := range names {
		for n := 2; slices.Contains(keys[:i], keys[i]) || keys[i] != name && slices.Contains(names, keys[i]); n++ {
			keys[i] = fmt.Sprint(name, "_", n)
		}
	}
	return keys
}

func (p *printer) print(batch *column.Batch) error {
	for row := range batch.Rows {
		switch p.session.Format {
		case JSONLines:
			p.appendObject(batch, row)
		case CSV:
			p.appendRecord(batch, row)
		case Table:
			p.buffer = p.grid.add(p.buffer, batch, row)
		default:
			p.buffer = column.AppendRow(p.buffer, batch, row)
		}
		if len(p.buffer) >= 64<<10 {
			if err := p.write(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *printer) appendObject(batch *column.Batch, row int) {
	before := byte('{')
	for i, v := range batch.Vectors {
		p.buffer = column.AppendJSONString(append(p.buffer, before), []byte(p.keys[i]))
		p.buffer, before = column.AppendJSON(append(p.buffer, ':'), v, row), ','
	}
	p.buffer = append(p.buffer, "}\n"...)
}

// appendRecord writes NULL as nothing and the empty string as "", which encoding/csv cannot.
func (p *printer) appendRecord(batch *column.Batch, row int) {
	for _, v := range batch.Vectors {
		if !v.Null[row] {
			p.buffer = quoteCSV(column.AppendText(p.buffer, v, row), len(p.buffer))
		}
		p.buffer = append(p.buffer, ',')
	}
	p.buffer[len(p.buffer)-1] = '\n'
}

// quoteCSV puts the end of text, from start on, in quotes if it needs them.
func quoteCSV(text []byte, start int) []byte {
	value := text[start:]
	if len(value) > 0 && !bytes.ContainsAny(value, "\",\r\n") {
		return text
	}
	value = bytes.ReplaceAll(value, []byte(`"`), []byte(`""`))
	return append(append(append(text[:start], '"'), value...), '"')
}

func (p *printer) write() error {
	_, err := p.session.Stdout.Write(p.buffer)
	p.buffer = p.buffer[:0]
	return err
}

// flush ends the output.
func (p *printer) flush() error {
	if p.grid != nil {
		p.buffer = p.grid.finish(p.buffer)
	}
	return p.write()
}

// printRows prints the answer to SHOW or DESCRIBE. A short row ends in empty values.
func (s *Session) printRows(names []string, rows [][]string) error {
	columns := make([]column.Field, len(names))
	for i, name := range names {
		columns[i] = column.Field{Name: name, Type: column.Of(column.String)}
	}
	batch := column.NewBatch(column.Types(columns))
	for _, row := range rows {
		row = append(row, make([]string, len(names)-len(row))...)
		for i, value := range row {
			if s.Format == Table {
				value = strings.TrimRight(value, " ")
			}
			batch.Vectors[i].AppendBytes([]byte(value))
		}
		batch.Rows++
	}
	p := s.newPrinter(columns)
	if err := p.print(batch); err != nil {
		return err
	}
	return p.flush()
}

func (s *Session) printList(name string, values []string) error {
	return s.printRows([]string{name}, slices.Collect(slices.Chunk(values, 1)))
}

// printText is printList for lines that are to be read or copied as they are, with no frame or quotes.
func (s *Session) printText(name string, lines []string) error {
	if s.Format == JSONLines {
		return s.printList(name, lines)
	}
	var text []byte
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	_, err := s.Stdout.Write(text)
	return err
}
