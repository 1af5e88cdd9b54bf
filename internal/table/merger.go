package table

import (
	"fmt"
	"io"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/format"
	"hiveport/internal/format/orc"
	"hiveport/internal/format/parquet"
)

// rowMerger merges files by reading and writing their rows.
type rowMerger struct {
	format.Writer
	format  format.Format
	layout  catalog.Layout
	request format.Request
}

func newMerger(f format.Format, layout catalog.Layout, out io.Writer) (format.Merger, error) {
	if own, ok := f.(format.Mergeable); ok {
		return own.NewMerger(out)
	}
	m := &rowMerger{format: f, layout: layout}
	for i := range layout.Columns {
		m.request.Columns = append(m.request.Columns, i)
	}
	var err error
	m.Writer, err = f.NewWriter(out)
	return m, err
}

func (m *rowMerger) Add(file format.Split) error {
	if err := m.checkColumns(file); err != nil {
		return err
	}
	reader, err := m.format.NewReader(file, m.request)
	if err != nil {
		return err
	}
	defer reader.Close()
	return column.Each(reader, func(batch *column.Batch) error {
		if err := m.Write(batch); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		return nil
	})
}

// withoutLengths returns the fields with STRING for each CHAR and VARCHAR.
func withoutLengths(fields []column.Field) (plain []column.Field) {
	for _, field := range fields {
		if field.Type.Kind.IsText() {
			field.Type = column.Of(column.String)
		} else if field.Type.Kind.IsNested() {
			field.Type = &column.Type{Kind: field.Type.Kind, Fields: withoutLengths(field.Type.Fields)}
		}
		plain = append(plain, field)
	}
	return plain
}

// checkColumns refuses a file with values that the table may not show, as after REPLACE COLUMNS or CHANGE.
func (m *rowMerger) checkColumns(file format.Split) (err error) {
	var own []column.Field
	isORC := m.layout.InputFormat == orcInputFormat
	if isORC {
		own, err = orc.Columns(file)
	} else if m.layout.InputFormat == parquetInputFormat {
		own, err = parquet.Columns(file)
	}
	if lost := firstLost(own, m.layout.Columns, isORC); lost != nil {
		return fault.Query.Errorf("%s has a column %s of type %s that the table lacks or cannot hold, and merging would lose values: "+
			"give the table that column, or rewrite the rows with INSERT OVERWRITE", file.Name, lost.Name, lost.Type)
	}
	return err
}

// firstLost returns the first of a file's fields that the table's do not hold, or nil.
func firstLost(own, table []column.Field, byPosition bool) *column.Field {
	for i, field := range own {
		position := i
		if !byPosition {
			position = column.Find(table, field.Name)
		}
		if position < 0 || position >= len(table) || !holds(table[position].Type, field.Type) {
			return &own[i]
		}
	}
	return nil
}

// holds reports whether every value of a file's type is still there once read as the table's.
func holds(table, own *column.Type) bool {
	switch t, f := table.Kind, own.Kind; {
	case f.IsNested():
		return t == f && firstLost(own.Fields, table.Fields, f != column.Struct) == nil
	case t == column.String:
		return true
	case f.Layout() == column.InBytes:
		return t == column.Binary || t.IsText() && own.Length > 0 && own.Length <= table.Length
	case f.IsInteger():
		return t.IsInteger() && t >= f || t == column.Double && f != column.BigInt
	case f == column.Decimal:
		return t == f && table.Scale >= own.Scale && table.Precision-table.Scale >= own.Precision-own.Scale
	default:
		return t == f || f == column.Float && t == column.Double
	}
}
