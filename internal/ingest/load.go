package ingest

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/table"
)

// Tolerance lets a load go on past bad rows.
type Tolerance interface {
	// Reject keeps a bad row, or returns the error that ends the load. It is called from one thread at a time.
	Reject(*decode.Mistake) error
	// Accept has the last word before the good rows are committed.
	Accept(ctx context.Context, good int64) error
}

// Loaded is what a load did.
type Loaded struct {
	Table      *catalog.Table
	Created    bool
	Rows       int64
	Partitions int
}

// load writes the rows of the first partition that it meets as they come, and those of the others at the end.
type load struct {
	*route
	tolerance Tolerance
	spool     spool
	rows      atomic.Int64

	mu      sync.Mutex // guards tolerance too
	outputs *outputs
	first   table.Output
	unlike  map[table.Output]bool // for each partition met: whether its format differs from that of the first
}

// Load commits the rows of some inputs, all or none. With a nil tolerance, the first bad row is the error.
func (w *Tables) Load(ctx context.Context, o *Order, inputs []decode.Input, tolerance Tolerance) (Loaded, error) {
	done, err := w.loadOnce(ctx, o, inputs, tolerance)
	switch {
	case !done.Created || !errors.Is(err, catalog.ErrExists):
		return done, err
	case tolerance != nil: // it has counted its bad rows already
		return done, fault.Temporary.Errorf("another process has created the table meanwhile, and nothing was loaded: run it again")
	}
	return w.loadOnce(ctx, o, inputs, nil)
}

func (w *Tables) loadOnce(ctx context.Context, o *Order, inputs []decode.Input, tolerance Tolerance) (done Loaded, err error) {
	t, err := w.Catalog.Table(ctx, o.Database, o.Table)
	if done.Created = errors.Is(err, catalog.ErrNotFound) && o.Create != ""; done.Created {
		t, err = w.defineFrom(ctx, o, inputs)
	}
	if err != nil {
		return done, err
	}
	l := &load{tolerance: tolerance, unlike: map[table.Output]bool{},
		spool: spool{folder: w.Scratch, partitions: map[table.Output]*spooled{}}}
	defer l.spool.remove()
	if l.route, err = newRoute(t, o); err != nil {
		return done, err
	}
	if l.outputs, err = w.newOutputs(ctx, t, table.InsertOptions{Overwrite: o.Overwrite, NewTable: done.Created}); err != nil {
		return done, err
	}
	defer l.outputs.insert.Close()
	if err := l.read(ctx, o, inputs); err != nil {
		return done, err
	}
	done.Table, done.Rows = t, l.rows.Load()
	if len(t.PartitionKeys) > 0 {
		done.Partitions = len(l.outputs.byName)
	}
	if done.Created {
		return done, l.outputs.insert.CreateAndCommit(ctx)
	}
	return done, l.outputs.insert.Commit(ctx)
}

func (l *load) read(ctx context.Context, o *Order, inputs []decode.Input) error {
	if l.isFixed() { // which is made, or emptied, even by no rows
		if _, err := l.outputs.open(ctx, catalog.PartitionName(l.table.PartitionKeys, l.fixed), l.fixed); err != nil {
			return err
		}
	}
	sink := decode.Sink{Rows: func(block *decode.Block) error { return l.write(ctx, block) }, Reject: l.reject}
	for _, in := range inputs {
		if err := decode.Read(ctx, in, o.Options, l.target, sink); err != nil {
			return err
		}
	}
	if l.tolerance != nil {
		if err := l.tolerance.Accept(ctx, l.rows.Load()); err != nil {
			return err
		}
	}
	if l.rows.Load() == 0 {
		return l.checkEmpty(o)
	}
	if err := l.first.Finish(); err != nil {
		return err
	}
	if err := l.spool.drain(ctx, column.Types(l.table.Columns), o.Threads); err != nil {
		return err
	}
	l.outputs.insert.DropEmpty() // a partition whose rows were all rejected is neither made nor emptied
	return nil
}

func (l *load) reject(mistake *decode.Mistake) error {
	if l.tolerance == nil {
		return mistake
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tolerance.Reject(mistake)
}

func (l *load) write(ctx context.Context, block *decode.Block) error {
	parts, err := l.split(block, l.reject)
	// Trying the whole block costs much less than trying each of its many parts.
	allFit := sync.OnceValue(func() bool {
		return l.first.Try(&column.Batch{Rows: block.Rows, Vectors: block.Vectors[:len(l.table.Columns)]}) == nil
	})
	for i := 0; i < len(parts) && err == nil; i++ {
		err = l.writePart(ctx, parts[i], allFit)
	}
	return err
}

func (l *load) writePart(ctx context.Context, p *part, allFit func() bool) error {
	out, unlike, err := l.output(ctx, p)
	if err != nil {
		return err
	}
	// A writer that has refused a row is of no more use, and the spool forgets where a row came from.
	batch, isFirst := p.batch, out == l.first
	if (l.tolerance != nil || !isFirst) && (unlike || !allFit()) {
		if batch, err = sift(out, l.table, p, l.reject); err != nil || batch.Rows == 0 {
			return err
		}
	}
	if l.rows.Add(int64(batch.Rows)); !isFirst {
		return l.spool.add(out, batch)
	}
	if err = out.Write(batch); err != nil && l.tolerance == nil {
		if _, blame := sift(out, l.table, p, refuse); blame != nil {
			return blame
		}
	}
	return err
}

// output returns a part's files, and whether their format is unlike that of the first.
func (l *load) output(ctx context.Context, p *part) (out table.Output, unlike bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if out, err = l.outputs.open(ctx, p.name, p.values); err != nil {
		return out, false, err
	}
	if len(l.outputs.byName) > MaxPartitions {
		return out, false, tooManyPartitions(p)
	}
	if len(l.unlike) == 0 {
		l.first = out
	}
	if _, known := l.unlike[out]; !known {
		l.unlike[out] = !out.WritesLike(l.first)
	}
	return out, l.unlike[out], nil
}
