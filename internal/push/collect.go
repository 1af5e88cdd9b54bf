package push

import (
	"cmp"
	"context"
	"sync"

	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

// collector maps and spools batches that come from several goroutines at once.
type collector struct {
	mapping  *mapping
	rank     func([]byte) uint64
	sorter   *spool.Sorter
	progress *Progress
	sample   *keySample // nil unless the target is Bulk
	firstSeq uint64

	mu   sync.Mutex
	idle []*worker
	rows int64
}

type worker struct {
	*mapper
	buffer  *spool.Buffer
	watcher keyWatcher
}

func (r *run) newCollector(m *mapping) *collector {
	c := &collector{mapping: m, rank: r.target.Rank, sorter: spool.NewSorter(r.dir), progress: r.env.Progress}
	if r.bulk != nil {
		c.sample = &keySample{}
	}
	return c
}

// collect runs the source into sorted runs in dir.
func (r *run) collect(ctx context.Context, source Source, m *mapping) (err error) {
	if r.crew != nil {
		return r.collectByWorkers(ctx)
	}
	distinct, err := r.sortRows(ctx, source.Feed, m)
	r.mayConflict = r.options.Duplicates == failDuplicates && !distinct
	if err != nil || distinct || source.FeedAgain == nil || r.options.Duplicates != mergeDuplicates {
		return err
	}
	r.job.Lanes = cutFiner(cutLanes([]target.Shard{{}}), mostLanesAtOnce)
	if found, err := r.surveyLanes(ctx, nil, 0); err != nil || found.Conflicts == 0 {
		return err
	}
	r.notice("some rows give a key's field different values: reading the rows again in order, so that the last one wins")
	if err := spool.Remove(r.dir, r.job.Runs); err != nil {
		return err
	}
	_, err = r.sortRows(ctx, source.FeedAgain, m)
	return err
}

// sortRows also reports whether no key comes twice, as far as that is known.
func (r *run) sortRows(ctx context.Context, feed Feed, m *mapping) (distinct bool, err error) {
	c := r.newCollector(m)
	c.progress.begin(Reading, 0, 0)
	if err := feed(ctx, c.add); err != nil {
		return false, err
	}
	r.job.Read, r.sample = c.rows, c.sample
	if err := r.reviewMapping(c.mapped()); err != nil {
		return false, err
	}
	r.job.Runs, err = c.sorter.Finish(ctx)
	return c.sorter.Distinct(), err
}

// mapped counts the rows that will store nothing.
type mapped struct {
	Rejected, Expired int64
	Reason            string // for which one was rejected
}

func (m *mapped) add(more mapped) {
	*m = mapped{m.Rejected + more.Rejected, m.Expired + more.Expired, cmp.Or(m.Reason, more.Reason)}
}

func (c *collector) mapped() (total mapped) {
	for _, w := range c.idle {
		total.add(mapped{w.rejected, w.expired, w.firstReason})
	}
	return total
}

// reviewMapping tells of rows that are past their time, and stops a push that is bound to break --max-errors.
func (r *run) reviewMapping(total mapped) error {
	rejected, expired, reason := total.Rejected, total.Expired, total.Reason
	if limit := &r.options.MaxErrors; rejected > limit.of(r.job.Read) && !r.options.DryRun {
		return fault.Partial.Errorf("nothing was written: %s be stored (for one, %s; --dry-run shows some), so %w %s allows",
			plural(rejected, "row cannot", "rows cannot"), reason, errOverLimit, limit)
	}
	if expired > 0 {
		r.notice("%s already expired by --expire-at %s: such a row stores nothing, and removes what it would have replaced",
			plural(expired, "row has", "rows have"), r.options.ExpireAt)
	}
	return nil
}

func (c *collector) add(batch *column.Batch, tickets *column.Vector) error {
	w, first := c.take(batch.Rows)
	defer c.put(w)
	r := &w.record
	for row := range batch.Rows {
		w.convert(batch, row)
		r.Seq = c.firstSeq + uint64(first) + uint64(row)
		if err := w.buffer.Add(r); err != nil {
			return err
		}
		if c.sample != nil {
			w.watcher.see(r)
		}
		if tickets == nil {
			continue
		}
		if len(r.Reason) > 0 || r.Count == 0 {
			tickets.AppendInt(noTicket)
		} else {
			tickets.AppendInt(ticketFor(r.Rank))
		}
	}
	if c.sample != nil {
		c.sample.gather(&w.watcher)
	}
	c.progress.done.Add(int64(batch.Rows))
	return nil
}

// take returns a worker, and the number of the first of so many rows.
func (c *collector) take(rows int) (w *worker, first int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first, c.rows = c.rows, c.rows+int64(rows)
	if n := len(c.idle); n > 0 {
		w, c.idle = c.idle[n-1], c.idle[:n-1]
		return w, first
	}
	return &worker{mapper: c.mapping.newMapper(c.rank), buffer: c.sorter.NewBuffer()}, first
}

func (c *collector) put(w *worker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, w)
}

// A ticket is made from the rank of a row's key, which is as good as the key, so that only rejects need be remembered.
const noTicket = 0

func ticketFor(rank uint64) int64 { return int64(rank | 1) }
