package runner

import (
	"cmp"
	"context"
	"io"
	"sync"

	"hiveport/internal/catalog"
	"hiveport/internal/cluster"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/hql"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/push"
)

// remoteSource is pushSource under --engine. The query does not run until its rows are wanted.
func (s *Session) remoteSource(ctx context.Context, source syntax.Source) (push.Source, error) {
	if !cluster.IsQuery(&source) {
		return push.Source{}, errNotQuery()
	} else if division, err := cluster.Divide(&source); division != nil || err != nil {
		return push.Source{}, errCallsPush()
	}
	remote, err := s.openRemote(ctx)
	if err != nil {
		return push.Source{}, err
	}
	query, err := remote.Describe(ctx, source.Text)
	if err != nil {
		return push.Source{}, err
	}
	threads := s.threads()
	if query.Ordered {
		threads = 1
	}
	return push.Source{
		Origin:  push.Origin{Query: source.Text, Database: s.database, Settings: s.savedSettings(), Engine: s.engineAddress.String()},
		Columns: query.Columns, Ordered: query.Ordered, Zone: s.zone(), Workers: query.Workers(s.zone()),
		Feed: func(ctx context.Context, add func(*column.Batch, *column.Vector) error) error {
			return query.Each(ctx, threads, func(batch *column.Batch) error { return add(batch, nil) })
		},
	}, nil
}

// returnToEngine makes a resumed job's query run where it ran before, though --engine may give that cluster's secrets again.
func (s *Session) returnToEngine(ctx context.Context, origin push.Origin) error {
	if origin.Engine == "" {
		s.engineAddress = nil
		return nil
	}
	if s.engineAddress == nil {
		if err := s.UseEngine(origin.Engine); err != nil {
			return err
		}
	} else if first, err := cluster.ParseAddress(origin.Engine); err != nil || !first.SameServers(s.engineAddress) {
		return fault.Usage.Errorf("the job's query runs on %s, and not on another engine", origin.Engine)
	}
	return s.Use(ctx, origin.Database)
}

// queryDivided runs a query that calls redis_hset: the cluster works out the arguments, and the rest runs here.
func (s *Session) queryDivided(ctx context.Context, remote *cluster.Session, division *cluster.Division) error {
	rows, err := remote.Describe(ctx, division.Remote)
	if err != nil {
		return err
	}
	statement, err := syntax.Parse(syntax.Source{Text: division.Local(column.Names(rows.Columns))})
	if err != nil {
		return err
	}
	table := &catalog.Table{Database: s.database, Name: cluster.RowsTable}
	for i, c := range rows.Columns {
		table.Columns = append(table.Columns, column.Field{Name: cluster.RowsColumn(i), Type: c.Type})
	}
	env := s.compileEnv(ctx)
	env.Table = func(name syntax.TableName) (*catalog.Table, error) {
		if name.Name != cluster.RowsTable {
			return nil, name.Unsupported("with --engine, a table outside the SELECT that calls redis_hset")
		}
		return table, nil
	}
	query, err := hql.Compile(statement.(*syntax.Query), env)
	if err != nil {
		return err
	}
	if err := s.openEngine(); err != nil {
		return err
	}
	source := &remoteRows{query: rows, types: column.Types(table.Columns), parts: s.threads()}
	defer source.stop()
	if rows.Ordered {
		source.parts = 1
	}
	for _, scan := range query.Scans {
		if scan.Table != nil {
			scan.Source, scan.OneShot = source, true
		}
	}
	return s.withPushes(ctx, query, func() error { return s.printQuery(ctx, query, query.Columns) })
}

// remoteRows is a plan.Source that runs a query on the cluster when it is first read. Each part takes batches as they come.
type remoteRows struct {
	query *cluster.Query
	types []*column.Type
	parts int

	start   sync.Once
	cancel  func()
	batches chan *column.Batch
	err     error // once batches is closed
}

func (r *remoteRows) Parts() int           { return r.parts }
func (r *remoteRows) EstimatedRows() int64 { return 1 } // it is never joined

func (r *remoteRows) Open(ctx context.Context, _ int, columns []int) (column.Reader, error) {
	r.start.Do(func() {
		ctx, r.cancel = context.WithCancel(ctx)
		r.batches = make(chan *column.Batch)
		go func() {
			defer close(r.batches)
			r.err = r.query.Each(ctx, r.parts, func(batch *column.Batch) error {
				kept := column.NewBatch(r.types)
				for row := range batch.Rows {
					kept.AppendFrom(batch, row)
				}
				select {
				case r.batches <- kept:
				case <-ctx.Done():
				}
				return context.Cause(ctx)
			})
		}()
	})
	return &remoteReader{source: r, columns: columns}, nil
}

// stop waits until the session on the cluster is free again.
func (r *remoteRows) stop() {
	if r.cancel != nil {
		r.cancel()
		for range r.batches { //nolint:revive // only its closing matters
		}
	}
}

type remoteReader struct {
	source  *remoteRows
	columns []int
}

func (r *remoteReader) Next() (*column.Batch, error) {
	batch, more := <-r.source.batches
	if !more {
		return nil, cmp.Or(r.source.err, io.EOF)
	}
	chosen := &column.Batch{Rows: batch.Rows}
	for _, position := range r.columns {
		chosen.Vectors = append(chosen.Vectors, batch.Vectors[position])
	}
	return chosen, nil
}

func (r *remoteReader) Close() error { return nil }
