package decode

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/format/orc"
	"hiveport/internal/format/parquet"
)

// columnarKind is a format whose files say what columns they have.
type columnarKind struct {
	columns func(format.Split) ([]column.Field, error)
	open    func(format.Spec) format.Format
}

func columnarKindOf(in Input) *columnarKind {
	if in.File == nil {
		return nil
	}
	start := make([]byte, 256)
	n, _ := in.File.ReadAt(start, 0) // an error shows again when the file is read
	switch start = start[:n]; {
	case !slices.ContainsFunc(start, func(c byte) bool { return c < ' ' && c != 1 && !isSpace(c) }):
		return nil // text, whose header may start with the same letters
	case bytes.HasPrefix(start, []byte("PAR1")):
		return &columnarKind{parquet.Columns, parquet.New}
	case bytes.HasPrefix(start, []byte("ORC")):
		return &columnarKind{orc.Columns, orc.New}
	}
	return nil
}

// columnarSource is a Parquet or ORC file.
type columnarSource struct {
	description
	file      format.Split
	format    format.Format
	columns   []column.Field
	positions []int // in the target, of each of the file's columns
	step      int64
	taken     int64
}

func openColumnar(in Input, kind *columnarKind, options Options, target *Target) (_ source, err error) {
	c := &columnarSource{file: format.Split{File: in.File, Name: in.Name, Size: in.Size}, step: in.Size}
	if c.columns, err = kind.columns(c.file); err != nil {
		return nil, err
	}
	if threadsFor(in, options) > 1 {
		c.step = 16 << 20
	}
	c.format = kind.open(format.Spec{Columns: c.columns, Zone: newParser(habits{}, options).zone})
	nameless := true // as the ORC files of Hive 1 are
	for i, field := range c.columns {
		c.declared = append(c.declared, declaredColumn{Name: field.Name, known: field.Type})
		nameless = nameless && field.Name == "_col"+strconv.Itoa(i)
	}
	switch {
	case target == nil:
	case nameless && target.find("_col0") < 0 && len(c.columns) == len(target.positional):
		c.positions = target.positional
	default:
		c.positions, err = target.match(declaredNames(c.declared))
	}
	return c, err
}

func (c *columnarSource) about() *description { return &c.description }

func (c *columnarSource) next() (*piece, error) {
	if c.taken == c.file.Size {
		return nil, io.EOF
	}
	p := &piece{start: c.taken, end: min(c.taken+c.step, c.file.Size)}
	if c.taken == 0 {
		p.row = 1
	}
	c.taken = p.end
	return p, nil
}

func (*columnarSource) done(*piece) {}

func (*columnarSource) observe(*piece, *guess, *parser) error { return nil } // every type is declared

func (c *columnarSource) decode(p *piece, b *builder) error {
	split, request := c.file, format.Request{Columns: make([]int, len(c.columns))}
	split.Start, split.End = p.start, p.end
	for i := range request.Columns {
		request.Columns[i] = i
	}
	reader, err := c.format.NewReader(split, request)
	if err != nil {
		return err
	}
	defer reader.Close()
	return column.Each(reader, func(batch *column.Batch) (err error) {
		for row := 0; err == nil && row < batch.Rows; row++ {
			mistake := b.convertRow(batch, row, c.positions)
			if mistake != nil {
				mistake.Text = rowText(batch, row)
			}
			err = b.endRow(0, 0, mistake)
		}
		return err
	})
}

func (b *builder) convertRow(batch *column.Batch, row int, positions []int) *Mistake {
	vectors := b.vectors()
	for i, from := range batch.Vectors {
		if positions[i] < 0 {
			return unfit("column %d has no name", i+1)
		}
		if mistake := b.convert(vectors[positions[i]], from, row); mistake != nil {
			return mistake.in(b.target.columns[positions[i]].Name)
		}
	}
	if len(positions) == len(vectors) {
		return nil
	}
	return b.fillMissing()
}

// convert adds a value of another vector. If the types differ it goes by way of text, and so by the same strict rules.
func (p *parser) convert(v, from *column.Vector, row int) *Mistake {
	switch have, want := from.Type, v.Type; {
	case from.Null[row]:
		v.AppendNull()
	case have.Kind == want.Kind && have.Equal(want), have.Kind.Layout() == column.InBytes && want.Kind == column.Binary,
		have.Kind == column.Float && want.Kind == column.Double:
		v.AppendFrom(from, row)
	case have.Kind.IsNested():
		return p.jsonText(v, column.AppendJSON(nil, from, row))
	case want.Kind.IsNested():
		return p.jsonText(v, column.AppendText(nil, from, row))
	case have.Kind == column.TimestampLocalTZ && want.Kind == column.Timestamp:
		return p.scalar(v, from.Time(row).AppendFormat(nil, time.RFC3339Nano))
	default:
		return p.scalar(v, column.AppendText(nil, from, row))
	}
	return nil
}

func rowText(batch *column.Batch, row int) []byte {
	return bytes.TrimSuffix(column.AppendRow(nil, batch, row), []byte("\n"))
}
