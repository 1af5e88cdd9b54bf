package column

import "io"

// BatchRows is the most rows in a batch: the size of the engine's vectors.
const BatchRows = 2048

// Batch is some rows, by column. It may have rows and no vectors, as under count(*).
type Batch struct {
	Rows    int
	Vectors []*Vector
}

// NewBatch returns an empty batch with a vector of each type.
func NewBatch(types []*Type) *Batch {
	b := &Batch{Vectors: make([]*Vector, len(types))}
	for i, t := range types {
		b.Vectors[i] = NewVector(t)
	}
	return b
}

// Reset empties the batch, keeping its memory.
func (b *Batch) Reset() {
	b.Rows = 0
	for _, v := range b.Vectors {
		v.Reset()
	}
}

// AppendFrom adds a copy of a row of from's leading vectors.
func (b *Batch) AppendFrom(from *Batch, row int) {
	for i, v := range b.Vectors {
		v.AppendFrom(from.Vectors[i], row)
	}
	b.Rows++
}

// Slice returns some rows of b, in b's own memory.
func (b *Batch) Slice(start, end int) *Batch {
	part := &Batch{Rows: end - start}
	for _, v := range b.Vectors {
		part.Vectors = append(part.Vectors, v.Slice(start, end))
	}
	return part
}

// Reader yields batches to one goroutine.
type Reader interface {
	// Next returns up to BatchRows rows, perhaps none, or io.EOF at the end.
	// The batch is the reader's own: it must not be changed, and it lasts until the next call.
	Next() (*Batch, error)
	Close() error
}

// Each calls visit on the reader's batches that have rows, until the end or the first error of either.
func Each(reader Reader, visit func(*Batch) error) error {
	for {
		batch, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file that was cut off
			return nil
		} else if err == nil && batch.Rows > 0 {
			err = visit(batch)
		}
		if err != nil {
			return err
		}
	}
}

// AppendRow appends a row as the hive command prints it: values between tabs, then a newline.
func AppendRow(dst []byte, b *Batch, row int) []byte {
	for i, v := range b.Vectors {
		if i > 0 {
			dst = append(dst, '\t')
		}
		dst = AppendText(dst, v, row)
	}
	return append(dst, '\n')
}
