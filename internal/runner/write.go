package runner

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/column"
	"hiveport/internal/plan"
	"hiveport/internal/table"
)

// write runs the queries of one statement into local files, and only then commits them.
// So each reads the tables as they were, and one that fails leaves all of them unchanged.
func (s *Session) write(ctx context.Context, source *plan.Stored, jobs []*writing) (err error) {
	if len(jobs) == 0 {
		return nil
	} else if job := jobs[0]; writesCells(job.table) && job.options.NewTable {
		return job.source.Unsupported("CREATE TABLE AS SELECT into HFiles").Hintf("create the table, then INSERT")
	} else if writesCells(job.table) {
		return s.insertCells(ctx, *job)
	}
	w := &writer{Session: s, jobs: jobs, rows: make([]atomic.Int64, len(jobs))}
	for _, job := range jobs {
		insert, err := s.warehouse.NewInsert(ctx, job.table, s.tableEnv(), job.options)
		if err != nil {
			return err
		}
		defer insert.Close()
		w.inserts = append(w.inserts, insert)
	}
	if source == nil {
		return w.runFrom(ctx, 0)
	}
	return s.execute(ctx, source.Query, func() (err error) {
		defer func() { err = errors.Join(err, s.engine.Drop(context.WithoutCancel(ctx), source.Table)) }()
		if err := s.engine.Store(ctx, source.Table, source.Query); err != nil {
			return err
		}
		w.noteSources(source.Query)
		return w.runFrom(ctx, 0)
	})
}

// writer is the inserts of one statement.
type writer struct {
	*Session
	jobs    []*writing
	inserts []*table.Insert
	rows    []atomic.Int64
}

// runFrom runs a job and those after it, and commits. It nests them, since execute reports
// the rows that redis_hset rejected only once the rest of the statement is done.
func (w *writer) runFrom(ctx context.Context, i int) error {
	if i == len(w.jobs) {
		return w.commit(ctx)
	}
	query, insert := w.jobs[i].query, w.inserts[i]
	return w.execute(ctx, query, func() error {
		w.noteSources(query)
		err := w.engine.Drain(ctx, query, func(batch *column.Batch) error {
			w.rows[i].Add(int64(batch.Rows))
			return insert.Write(ctx, batch)
		})
		if err != nil {
			return err
		}
		if err := insert.Finish(); err != nil {
			return err
		}
		return w.runFrom(ctx, i+1)
	})
}

func (w *writer) commit(ctx context.Context) (err error) {
	var skipped []*table.Insert
	if w.jobs[0].options.NewTable {
		err = w.inserts[0].CreateAndCommit(ctx)
	} else {
		skipped, err = w.warehouse.CommitAll(ctx, w.inserts)
	}
	for i, insert := range w.inserts {
		if err == nil && !slices.Contains(skipped, insert) {
			w.notef("Wrote %s to %s", english.Plural(int(w.rows[i].Load()), "row", ""), table.Name(w.jobs[i].table))
		}
	}
	return err
}

// noteSources tells every insert of the files that a query has listed, also through its scripts.
// So no branch overwrites rows that arrived too late for another branch to copy them.
func (w *writer) noteSources(query *plan.Query) {
	for _, scan := range query.Scans {
		source := scan.Source
		if first, ok := source.(plan.FirstRows); ok {
			source = first.Source
		}
		if files, ok := source.(*table.Scan); scan.Script != nil {
			w.noteSources(scan.Script.Input)
		} else if ok {
			for _, insert := range w.inserts {
				insert.ComesFrom(files)
			}
		}
	}
}
