package push

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

// survey reads through the spool before anything is written. It refuses conflicting duplicates, a load that cannot
// fit and a deletion of most keys. For a named run it also works out the delta, which becomes the spool.
func (r *run) survey(ctx context.Context, layout *target.Layout) error {
	o := r.options
	if !r.mayConflict && o.Name == "" && (len(layout.Room) == 0 || o.Force) {
		return nil
	}
	r.env.Progress.begin(Checking, 0, r.job.Read)
	if r.crew != nil && !r.crew.isQuickToRead(len(r.job.Lanes)) {
		return r.surveyByWorkers(ctx, layout)
	}
	var d *delta
	if o.Name != "" {
		var err error
		if d, err = r.newDelta(ctx, layout); err != nil {
			return err
		}
		defer d.close()
	}
	found, err := r.surveyLanes(ctx, d, layout.KeyCost)
	if err = cmp.Or(err, found.verdict(layout, o)); err != nil || d == nil {
		return err
	}
	return d.adopt(ctx)
}

// surveyed is what a survey has found.
type surveyed struct {
	Conflicts int64
	Examples  []string
	Sizes     map[string]int64 // the least memory that each node's keys will take
}

func (r *run) surveyLanes(ctx context.Context, d *delta, keyCost int64) (surveyed, error) {
	source, err := r.openSpool(ctx, r.job.Lanes)
	if err != nil {
		return surveyed{}, err
	}
	defer source.Close()
	var found conflicts
	var mu sync.Mutex
	sizes := map[string]int64{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostLanesAtOnce))
	for _, l := range r.job.Lanes {
		group.Go(func() error {
			reader := keyReader{Reader: l.read(ctx, source), options: r.options, conflicts: &found}
			size, err := r.surveyLane(&reader, d.newJoin(ctx, l), keyCost)
			mu.Lock()
			defer mu.Unlock()
			sizes[l.Node] += size
			return err
		})
	}
	err = group.Wait()
	return surveyed{found.count, found.examples, sizes}, err
}

func (s *surveyed) verdict(layout *target.Layout, o *Options) error {
	found := conflicts{count: s.Conflicts, examples: s.Examples[:min(len(s.Examples), mostExamples)]}
	if err := found.err(); err != nil && o.Duplicates == failDuplicates {
		return err
	}
	for node, room := range layout.Room {
		if s.Sizes[node] > room && !o.Force {
			return fault.Other.Errorf("nothing was written: the load cannot fit in %s, which has %s for data and evicts keys when full, "+
				"for it needs at least %s; give the server more memory, or use --force",
				node, humanize.IBytes(uint64(room)), humanize.IBytes(uint64(s.Sizes[node])))
		}
	}
	return nil
}

// surveyLane returns the least memory that a lane's keys will take. j is nil unless the run is named.
func (r *run) surveyLane(reader *keyReader, j *join, keyCost int64) (size int64, err error) {
	var record spool.Record
	var rows int64
	for reader.Next(&record) {
		if record.Count > 0 && len(record.Reason) == 0 {
			size += int64(len(record.Key)+len(record.Items)) + keyCost
		}
		if rows += 1 + record.Extra; rows >= batchRows {
			r.env.Progress.done.Add(rows)
			rows = 0
		}
		if j != nil {
			j.add(&record)
		}
		reader.Release()
	}
	if j != nil {
		err = j.finish()
	}
	return size, errors.Join(reader.Err(), err)
}

// rehearse is a dry run: it prepares a push without connecting, and describes the first commands.
func (r *run) rehearse(ctx context.Context, source Source, m *mapping) (*Report, error) {
	const mostCommands = 10
	if err := r.prepare(ctx, source, m); err != nil {
		return nil, err
	}
	r.options.Rate, r.options.ByteRate, r.options.MaxLatency = 0, 0, 0
	report := &Report{Target: r.job.Address.String(), Name: r.options.Name, Status: "dry run", Read: r.job.Read, Commands: []string{}}
	err := r.withSpool(ctx, func(ctx context.Context) error {
		return r.eachRecord(ctx, func(record *spool.Record) {
			outcome := target.Written
			switch {
			case len(record.Reason) > 0:
				outcome = target.Rejected
				report.addExample(r.describeReject(record))
			case record.Empty() || record.Op == target.Refresh:
				outcome = target.Unchanged
			case len(report.Commands) < mostCommands:
				report.Commands = append(report.Commands, r.target.Describe(&record.Row)...)
			}
			report.count(record, outcome, r.options.Duplicates == mergeDuplicates)
		})
	})
	if err != nil {
		return nil, err
	}
	report.Seconds = r.seconds()
	return report, nil
}

func (r *run) eachRecord(ctx context.Context, visit func(*spool.Record)) error {
	for _, l := range r.job.Lanes {
		c, closeCourier := r.newCourier(ctx, l)
		_, err := c.fill(ctx, func(record *spool.Record) bool {
			visit(record)
			return false
		})
		if closeCourier(); err != nil {
			return err
		}
	}
	return nil
}
