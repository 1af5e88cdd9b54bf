// Package decode turns JSON, CSV, Parquet and ORC that come from outside the warehouse into column batches.
//
// Hive's readers make NULL of what they cannot read. These are strict: a value arrives exactly, or its row is a Mistake.
// An input is cut into pieces of whole rows, one after another, and the pieces are decoded in parallel.
package decode

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"hiveport/internal/column"
)

// Limits on one row.
const (
	MaxDepth     = 64       // of JSON arrays and objects
	MaxRowBytes  = 64 << 20 // of text
	MaxRowValues = 4 << 20  // inside arrays and maps
	MaxColumns   = 4096     // of a new table
)

// Syntax is a family of inputs.
type Syntax int

// The syntaxes. Parquet and ORC are always known by their first bytes.
const (
	Unknown Syntax = iota // JSON if it starts with a bracket, otherwise CSV
	JSON
	CSV
)

// Input is a file, or text in memory.
type Input struct {
	Name   string
	Syntax Syntax
	File   io.ReaderAt // may be gzipped
	Size   int64
	Text   []byte // if File is nil. Its blocks last for as long as it does.
}

// Options settle what an input does not say about itself.
type Options struct {
	Encoding    string // by default UTF-8, or what a byte order mark says
	Separator   byte   // of CSV; by default found from the header
	NoHeader    bool   // CSV has the table's columns in the table's order
	Spreadsheet bool   // CSV may have a title above the header, and rows of bare separators
	NoQuotes    bool   // a quote in CSV is text like any other
	DecimalMark byte   // of CSV; by default found from its numbers
	DateOrder   DateOrder
	AllowEmpty  bool           // an input with nothing at all in it has no rows, and is no mistake
	Zone        *time.Location // a time with an offset becomes a TIMESTAMP on this zone's clock
	Threads     int
	Notef       func(format string, args ...any) // if set, is told what was skipped
}

// Sink takes what Read finds. Its functions are called from all threads at once.
type Sink struct {
	Rows   func(*Block) error   // a file's block lasts only for the call
	Reject func(*Mistake) error // if nil, the first bad row is the error
	// LongBlocks lets a block have more than column.BatchRows rows, for a sink that deals them out to many places.
	LongBlocks bool
}

// source is an input whose header, or other opening, has been read.
type source interface {
	// next cuts off some whole rows, or returns io.EOF. Only it and done change the source.
	next() (*piece, error)
	// done lets a piece's memory serve again.
	done(p *piece)
	decode(p *piece, b *builder) error
	// observe widens the guess at a row's type by the rows of a piece.
	observe(p *piece, row *guess, values *parser) error
	about() *description
}

// description is what a source's opening says.
type description struct {
	declared  []declaredColumn
	delimiter string // that a new text table should have
	habits    habits
}

// piece is some whole rows of an input.
type piece struct {
	text       []byte
	buffer     *buffer
	line, row  int   // of its start, from 1; 0 if not known
	last       bool  // of a text
	start, end int64 // of a Parquet or ORC file
}

// Read decodes an input into rows of the target's columns.
func Read(ctx context.Context, in Input, options Options, target *Target, sink Sink) error {
	from, err := open(in, options, target)
	if err != nil {
		return named(in, err)
	}
	threads := threadsFor(in, options)
	return named(in, eachPiece(ctx, from, threads, func() func(*piece) error {
		b := &builder{parser: newParser(from.about().habits, options), input: &in, target: target, sink: sink, alone: threads == 1}
		return func(p *piece) error {
			b.begin(p)
			if err := from.decode(p, b); err != nil {
				return err
			}
			return b.flush()
		}
	}))
}

// threadsFor keeps a small input on one thread, so that its rows stay in order and in one file.
func threadsFor(in Input, options Options) int {
	const bytesPerThread = 8 << 20
	return max(1, min(options.Threads, int(1+in.Size/bytesPerThread)))
}

// eachPiece hands the pieces to some threads, each of which has a function from newWorker.
func eachPiece(ctx context.Context, from source, threads int, newWorker func() func(*piece) error) error {
	var cutting sync.Mutex
	work := func(ctx context.Context, handle func(*piece) error) error {
		for last := new(piece); ctx.Err() == nil; {
			cutting.Lock()
			from.done(last)
			p, err := from.next()
			cutting.Unlock()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if err := handle(p); err != nil {
				return err
			}
			last = p
		}
		return context.Cause(ctx)
	}
	if threads == 1 {
		return work(ctx, newWorker())
	}
	workers, ctx := errgroup.WithContext(ctx)
	for range threads {
		handle := newWorker()
		workers.Go(func() error { return work(ctx, handle) })
	}
	return workers.Wait()
}

// Target is the columns that rows are decoded into.
type Target struct {
	columns    []column.Field
	types      []*column.Type
	positions  map[string]int // by lower-case name
	needed     []bool
	positional []int // the columns of a row that names none
}

// NewTarget describes rows of a table's columns and then its partition keys.
// A row must give each key that is not among the fixed ones, if only as NULL.
func NewTarget(columns, keys []column.Field, fixed []bool) *Target {
	t := &Target{columns: append(columns[:len(columns):len(columns)], keys...), positions: map[string]int{}}
	t.types, t.needed = column.Types(t.columns), make([]bool, len(t.columns))
	for i, field := range t.columns {
		t.positions[foldName(field.Name)] = i
		t.needed[i] = i >= len(columns) && !fixed[i-len(columns)]
		if i < len(columns) || t.needed[i] {
			t.positional = append(t.positional, i)
		}
	}
	return t
}
