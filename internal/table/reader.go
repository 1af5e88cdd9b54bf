package table

import (
	"context"
	"errors"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/format"
	"hiveport/internal/storage"
)

// splitReader adds to a file's rows the columns that are not in the file, and gives all the table's types.
type splitReader struct {
	file    storage.File
	rows    column.Reader
	sources []source
	batch   column.Batch
}

// The positions of sources that are not in the file's batch.
const (
	oneValue   = -1
	rowOffsets = -2
)

// source is where one requested column comes from.
type source struct {
	position int            // in the file's batch
	own      *column.Vector // that value, repeated; or the file's values, converted; or nil
}

// Open implements plan.Source. Positions count the table's columns, its partition keys, and then plan.VirtualColumns.
func (s *Scan) Open(ctx context.Context, part int, columns []int) (column.Reader, error) {
	open := func(split split, file storage.File) (column.Reader, error) { return s.read(split, file, columns) }
	for _, split := range s.parts[part] {
		s.begun.Add(split.end - split.start)
	}
	split := s.parts[part][0]
	if split.isSmall() {
		return newGroupReader(ctx, s.parts[part], open), nil
	}
	file, err := split.open(ctx)
	if err != nil {
		return nil, err
	}
	if !isColumnar(split.partition.Layout) {
		storage.WillRead(file.File, split.start, split.end)
	}
	return open(split, file)
}

// isColumnar reports whether a reader skips to the columns that it wants.
func isColumnar(layout catalog.Layout) bool {
	return layout.InputFormat == orcInputFormat || layout.InputFormat == parquetInputFormat
}

// read returns a reader that closes the file.
func (s *Scan) read(split split, file storage.File, columns []int) (column.Reader, error) {
	stored := split.partition.Columns
	r := &splitReader{file: file, batch: column.Batch{Vectors: make([]*column.Vector, len(columns))}}
	var request format.Request
	if name := split.String(); s.misfit != nil {
		var seen int64
		request.Misfit = func(offset int64, line []byte) {
			if seen++; split.misfits.CompareAndSwap(seen-1, seen) { // or else another reading of the split came first
				s.misfit(name, offset, line)
			}
		}
	}
	for _, wanted := range columns {
		if wanted > len(s.table.Columns)+len(s.table.PartitionKeys) {
			// Elsewhere Hive gives a block's start, which depends on how it has split the file.
			if split.partition.InputFormat != TextInputFormat || !split.format.Splittable(split.Name()) {
				return nil, errors.Join(file.Close(), fault.Query.Errorf(
					"%s: BLOCK__OFFSET__INSIDE__FILE is not supported for files other than uncompressed text", split.Location))
			}
			r.sources = append(r.sources, source{rowOffsets, column.NewVector(column.Of(column.BigInt))})
			continue
		}
		if wanted >= min(len(s.table.Columns), len(stored)) {
			r.sources = append(r.sources, source{oneValue, s.constant(split, wanted)})
			continue
		}
		from := source{position: len(request.Columns)}
		if t := s.table.Columns[wanted].Type; !t.Equal(stored[wanted].Type) {
			if !column.CanCast(stored[wanted].Type, t) {
				return nil, errors.Join(file.Close(), fault.Query.Errorf("%s: its partition has column %s as %s, which cannot be read as %s",
					split.Location, stored[wanted].Name, stored[wanted].Type, t))
			}
			from.own = column.NewVector(t)
		}
		r.sources, request.Columns = append(r.sources, from), append(request.Columns, wanted)
	}
	for _, predicate := range s.filter {
		if i := predicate.Column; i < len(stored) && stored[i].Type.Equal(s.table.Columns[i].Type) {
			request.Filter = append(request.Filter, predicate)
		}
	}
	var err error
	r.rows, err = split.format.NewReader(format.Split{
		File: r.file, Name: split.String(), Size: split.size, Start: split.start, End: split.end, Memo: &s.memo}, request)
	if err != nil {
		return nil, errors.Join(err, r.file.Close())
	}
	return r, nil
}

// constant returns the one value that a column has in a split.
func (s *Scan) constant(split split, position int) *column.Vector {
	all := s.table.AllColumns()
	if position >= len(all) {
		name := column.NewVector(column.Of(column.String))
		name.AppendBytes([]byte(split.String()))
		return name
	}
	value := column.NewVector(all[position].Type)
	if key := position - len(s.table.Columns); key >= 0 {
		AppendPartitionValue(value, split.partition.Values[key])
	} else {
		value.AppendNull() // added to the table after the partition was made
	}
	return value
}

func (r *splitReader) Next() (*column.Batch, error) {
	rows, err := r.rows.Next()
	if err != nil {
		return nil, err
	}
	r.batch.Rows = rows.Rows
	for i, from := range r.sources {
		switch r.batch.Vectors[i] = from.own; {
		case from.own == nil:
			r.batch.Vectors[i] = rows.Vectors[from.position]
		case from.position >= 0:
			from.own.Reset()
			column.Cast(from.own, rows.Vectors[from.position])
		case from.position == rowOffsets:
			from.own.Reset()
			r.rows.(format.Positioned).AppendOffsets(from.own)
		case rows.Rows > 0:
			repeatFirst(from.own, rows.Rows)
		}
	}
	return &r.batch, nil
}

// repeatFirst makes v hold its first value, which is NULL if it is nested, in the given number of rows.
func repeatFirst(v *column.Vector, rows int) {
	for v.Len() < rows {
		if v.Type.Kind.Layout() == column.InBytes && !v.Null[0] {
			v.AppendBytes(v.Bytes[0])
		} else {
			v.AppendFrom(v, 0)
		}
	}
	v.SetLen(rows)
	if v.Type.Kind.Layout() != column.InSpans {
		for _, child := range v.Children {
			repeatFirst(child, rows)
		}
	}
}

func (r *splitReader) Close() error { return errors.Join(r.rows.Close(), r.file.Close()) }
