// Package push delivers a query's rows to a target, in two steps. First it maps the rows to keys and values and
// spools them, sorted, in the job's own folder. Then it sends the spool in lanes, each with a checkpoint.
// Limits, retries, rejects, deltas and verification are here, once for every target.
package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/scratch"
	"hiveport/internal/storage/mount"
	"hiveport/internal/target"
	"hiveport/internal/target/hbase"
)

// Env is what pushes need from the program around them. Its functions may be called from any goroutine, one at a time.
type Env struct {
	Home       string
	Secret     func(name string) string // such as "redis-password"; "" if it is not set
	Notice     func(text string)
	Difference func(Difference) // each one that verification finds
	Progress   *Progress
	Mounts     func() (*mount.Table, error) // the file systems, for HBase
}

// Source is the rows of a push.
type Source struct {
	Origin  Origin
	Columns []column.Field
	Ordered bool
	Zone    *time.Location // of times that have none
	Workers Workers        // nil unless the query runs on a cluster
	// Feed calls add on all the rows, from several goroutines at once unless they are ordered.
	// Unless tickets is nil, add appends a BIGINT for each row, for Report.Stored.
	Feed Feed
	// FeedAgain, if set, gives the rows once more, slowly but in order. It is for when merged rows disagree on a field.
	FeedAgain Feed
}

// Feed is a way to get a source's rows.
type Feed func(ctx context.Context, add func(rows *column.Batch, tickets *column.Vector) error) error

// Origin is what it takes to get a Source again. It is saved with the job.
type Origin struct {
	Query    string            `json:"query,omitempty"` // none for the function form
	Database string            `json:"database,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	Engine   string            `json:"engine,omitempty"` // the cluster that runs it, if one does
}

// Push sends the source's rows to a target. The report is nil if it failed before it began to send.
func (e *Env) Push(ctx context.Context, source Source, address target.Address, options Options) (*Report, error) {
	r, m, err := e.newRun(source, address, options)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.openStore(ctx); err != nil {
		return nil, err
	}
	if options.DryRun {
		return r.inScratch(func() (*Report, error) { return r.rehearse(ctx, source, m) })
	}
	if err := r.lockName(ctx); err != nil {
		return nil, err
	}
	if err := r.connect(ctx, true); err != nil {
		return nil, err
	}
	if err := r.save(ctx); err != nil {
		return nil, err
	}
	if err := r.lockJob(ctx); err != nil {
		return nil, err
	}
	return r.conclude(ctx, r.prepareAndDeliver(ctx, source, m))
}

// Verify compares what a target holds with what Push would leave there. It writes nothing.
func (e *Env) Verify(ctx context.Context, source Source, address target.Address, options Options) (*Report, error) {
	if address.Scheme == hbase.FilesScheme {
		return nil, fault.Usage.Errorf("%w", errFilesUnverifiable)
	}
	options.Name, options.ChangedOnly, options.DeleteMissing, options.Force = "", false, false, true
	options.MaxErrors = Share{}
	r, m, err := e.newRun(source, address, options)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.connect(ctx, true); err != nil {
		return nil, err
	}
	return r.inScratch(func() (*Report, error) {
		if err := r.prepare(ctx, source, m); err != nil {
			return nil, err
		}
		err := r.withSpool(ctx, r.verify)
		if err != nil {
			return nil, err
		}
		report := &Report{Target: address.String(), Read: r.job.Read, Verified: r.job.Verified, Seconds: r.seconds()}
		return report, r.job.Verified.err()
	})
}

func (e *Env) newRun(source Source, address target.Address, options Options) (*run, *mapping, error) {
	r := &run{env: e, started: time.Now()}
	r.job = &job{Format: jobFormat, Origin: source.Origin, Address: address, Options: options, Phase: reading}
	r.options, r.row.Name, r.row.Started = &r.job.Options, options.Name, r.started
	if err := cmp.Or(options.checkDistribution(source), options.check(source.Ordered)); err != nil {
		return nil, nil, err
	}
	m, err := newMapping(source, address, r.options)
	if err != nil {
		return nil, nil, err
	}
	return r, m, r.openTarget()
}

// inScratch is for work that leaves no job behind.
func (r *run) inScratch(work func() (*Report, error)) (*Report, error) {
	folder, err := scratch.New(filepath.Join(r.env.Home, "tmp"))
	if err != nil {
		return nil, err
	}
	r.dir = folder.Path
	report, err := work()
	return report, errors.Join(err, folder.Remove())
}

// prepare spools the source and checks all that can be checked before writing.
func (r *run) prepare(ctx context.Context, source Source, m *mapping) error {
	if err := r.collect(ctx, source, m); err != nil {
		return err
	}
	if r.job.Read == 0 && !r.options.AllowEmpty {
		return fault.Temporary.Errorf("the source has no rows: is its partition late? --allow-empty accepts that")
	}
	layout := &target.Layout{Shards: []target.Shard{{}}}
	if !r.options.DryRun {
		var err error
		if layout, err = r.inspect(ctx); err != nil {
			return err
		}
	}
	if r.job.Lanes = cutLanes(layout.Shards); r.bulk != nil {
		r.divide(source.Ordered)
	} else if r.crew != nil {
		r.job.Lanes = cutFiner(r.job.Lanes, lanesPerNode*r.senders())
	}
	return r.survey(ctx, layout)
}

func (r *run) prepareAndDeliver(ctx context.Context, source Source, m *mapping) error {
	if r.options.Distribute > 0 {
		r.crew = &crew{Workers: source.Workers}
		defer r.crew.Close()
	}
	if r.bulk != nil {
		if err := r.bulk.Check(ctx); err != nil {
			return err
		}
	}
	if err := r.prepare(ctx, source, m); err != nil {
		return err
	}
	if r.job.Missing > 0 {
		for _, l := range r.job.Lanes {
			r.job.Lanes = append(r.job.Lanes, l.fresh(true))
		}
	}
	r.job.nameLogs()
	r.job.Phase = sending
	if err := r.save(ctx); err != nil {
		r.job.Phase = reading
		return err
	}
	return r.deliver(ctx)
}

func (j *job) nameLogs() {
	for i, l := range j.Lanes {
		l.Rejects.File = fmt.Sprintf("rejects-%d-%d", j.Round, i)
	}
}

// deliver takes a job from its checkpoint to its end.
func (r *run) deliver(ctx context.Context) error {
	err := r.withSpool(ctx, func(ctx context.Context) error {
		err := r.sendAndLoad(ctx)
		if err == nil && r.options.Verify {
			err = r.verify(ctx)
		}
		if err != nil {
			return err
		}
		return r.settleBaseline(ctx)
	})
	if err == nil {
		r.job.Phase = done
	}
	return err
}

// conclude records how a run ended, clears away what is no longer needed, and gives the verdict.
func (r *run) conclude(ctx context.Context, err error) (*Report, error) {
	ctx = context.WithoutCancel(ctx)
	j := r.job
	if j.Error = ""; err != nil {
		j.Error = err.Error()
	}
	if j.Phase == reading {
		j.Runs, j.Lanes = nil, nil
		r.sweep() // first, since the disk may be full
		return nil, r.advise(target.Worse(err, r.save(ctx)))
	}
	if j.Phase == done {
		j.Runs = nil
	}
	if saveErr := r.save(ctx); saveErr == nil {
		r.sweep()
	} else if err == nil {
		err, j.Phase = saveErr, sending
	}
	report, reportErr := r.report()
	if err == nil {
		return report, errors.Join(r.verdict(), reportErr)
	}
	return report, r.advise(err)
}

// sweep deletes the files in the job's folder that it does not refer to.
func (r *run) sweep() {
	needed := map[string]bool{}
	for _, name := range r.job.Runs {
		needed[name] = true
	}
	for _, l := range r.job.Lanes {
		needed[l.Rejects.File] = true
	}
	removeAllBut(r.dir, needed)
}

// removeAllBut is only tidying: what it fails to delete, a later run or a prune will.
func removeAllBut(dir string, needed map[string]bool) {
	files, _ := os.ReadDir(dir)
	var group errgroup.Group // freeing a spool's pages takes a while
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		if !needed[file.Name()] {
			group.Go(func() error { return os.RemoveAll(filepath.Join(dir, file.Name())) })
		}
	}
	_ = group.Wait()
}
