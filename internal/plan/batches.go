package plan

import (
	"context"
	"io"

	"hiveport/internal/column"
)

// Batches is a Source of rows that are already in memory, with a part for each batch.
type Batches []*column.Batch

// Parts implements Source.
func (b Batches) Parts() int { return len(b) }

// EstimatedRows implements Source.
func (b Batches) EstimatedRows() int64 { return int64(len(b)) * column.BatchRows }

// Open implements Source.
func (b Batches) Open(_ context.Context, part int, columns []int) (column.Reader, error) {
	chosen := &column.Batch{Rows: b[part].Rows}
	for _, position := range columns {
		chosen.Vectors = append(chosen.Vectors, b[part].Vectors[position])
	}
	return &oneBatch{chosen}, nil
}

type oneBatch struct{ unread *column.Batch }

func (r *oneBatch) Next() (*column.Batch, error) {
	batch := r.unread
	if batch == nil {
		return nil, io.EOF
	}
	r.unread = nil
	return batch, nil
}

func (r *oneBatch) Close() error { return nil }

// FirstRows is a Source of the first rows of another, in one part.
type FirstRows struct {
	Source Source
	Count  int
}

// Parts implements Source.
func (FirstRows) Parts() int { return 1 }

// EstimatedRows implements Source.
func (f FirstRows) EstimatedRows() int64 { return int64(f.Count) }

// Open implements Source.
func (f FirstRows) Open(ctx context.Context, _ int, columns []int) (column.Reader, error) {
	return &firstRowsReader{FirstRows: f, ctx: ctx, columns: columns, part: &oneBatch{}}, nil
}

type firstRowsReader struct {
	FirstRows // with the Count that is left
	ctx       context.Context
	columns   []int
	part      column.Reader
	opened    int
}

func (r *firstRowsReader) Next() (*column.Batch, error) {
	if r.Count == 0 {
		return nil, io.EOF
	}
	batch, err := r.part.Next()
	if err == io.EOF && r.opened < r.Source.Parts() { //nolint:errorlint // a wrapped EOF is a file that was cut off
		return &column.Batch{}, r.openNext()
	} else if err != nil {
		return nil, err
	}
	if batch.Rows > r.Count {
		batch = batch.Slice(0, r.Count)
	}
	r.Count -= batch.Rows
	return batch, nil
}

func (r *firstRowsReader) openNext() error {
	next, err := r.Source.Open(r.ctx, r.opened, r.columns)
	if err != nil {
		return err
	}
	finished := r.part
	r.part, r.opened = next, r.opened+1
	return finished.Close()
}

func (r *firstRowsReader) Close() error { return r.part.Close() }
