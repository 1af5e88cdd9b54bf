package push

import (
	"context"
	"errors"
	"fmt"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

// Again says how to go on with a job.
type Again struct {
	Job   string               // its number, its name or "last"
	URL   string               // its target once more, to give the password; may be ""
	Amend func(*Options) error // changes the saved options
	// Source is called if the job was stopped before all its rows had been read.
	Source func(context.Context, Origin) (Source, error)
}

// takeOver locks a saved job and makes it ready to go on.
func (r *run) takeOver(ctx context.Context, again Again) (err error) {
	if err := r.find(ctx, again.Job); err != nil {
		return err
	}
	if r.job.Address.Scheme == loadScheme {
		return fault.Usage.Errorf("job %d is a load, which cannot go on: mend its rejected rows and load those", r.row.ID)
	}
	if err := r.lockJob(ctx); err != nil {
		return err
	}
	if err := r.lockName(ctx); err != nil {
		return err
	}
	if err := r.find(ctx, fmt.Sprint(r.row.ID)); err != nil { // as it is now that no one else can change it
		return err
	}
	if err := errors.Join(r.checkNewest(ctx), again.Amend(r.options)); err != nil {
		return err
	}
	if again.URL != "" {
		address, err := ParseTarget(again.URL)
		if err != nil {
			return err
		} else if address.String() != r.job.Address.String() {
			return fault.Usage.Errorf("job %d pushes to %s, and cannot go on with another target", r.row.ID, r.job.Address)
		}
		r.job.Address = address
	}
	return r.openTarget()
}

// Resume goes on with a job from its checkpoint. For one that has reached its end, it only repeats the verdict.
func (e *Env) Resume(ctx context.Context, again Again) (report *Report, err error) {
	err = e.withStore(ctx, func(r *run) error {
		if err := r.takeOver(ctx, again); err != nil {
			return err
		}
		if r.job.Phase == done {
			r.notice("job %d has already reached its end", r.row.ID)
			report, err = r.conclude(ctx, nil)
			return err
		}
		if r.job.Phase == reading && r.job.Origin.Query == "" {
			return fault.Other.Errorf("job %d stopped before it wrote anything: run its script again", r.row.ID)
		}
		if err := r.connect(ctx, false); err != nil {
			return err
		}
		if r.job.Phase == reading || r.options.Distribute > 0 && r.job.Round == 0 {
			report, err = r.conclude(ctx, r.startOver(ctx, again))
		} else {
			report, err = r.conclude(ctx, r.deliver(ctx))
		}
		return err
	})
	return report, err
}

func (r *run) startOver(ctx context.Context, again Again) error {
	if r.job.Phase == reading {
		r.notice("job %d stopped before it wrote anything: running its query again", r.row.ID)
	} else {
		r.notice("job %d was distributed, and so has no spool here: running its query and sending all rows again", r.row.ID)
		r.job.Phase, r.job.Lanes, r.job.Unloaded = reading, nil, nil
	}
	r.sweep()
	source, err := again.Source(ctx, r.job.Origin)
	if err != nil {
		return err
	}
	m, err := newMapping(source, r.job.Address, r.options)
	if err != nil {
		return err
	}
	return r.prepareAndDeliver(ctx, source, m)
}

// Retry sends a finished job's rejected rows again, as a new round of that job.
func (e *Env) Retry(ctx context.Context, again Again) (report *Report, err error) {
	err = e.withStore(ctx, func(r *run) error {
		if err := r.takeOver(ctx, again); err != nil {
			return err
		}
		if r.job.Phase != done {
			return fault.Other.Errorf("job %d has not reached its end: first run hiveport jobs resume %[1]d", r.row.ID)
		}
		if r.job.counts().failures() == 0 {
			r.notice("job %d has no rejected rows", r.row.ID)
			report, err = r.conclude(ctx, nil)
			return err
		}
		if err := r.connect(ctx, false); err != nil {
			return err
		}
		if err := r.spoolRejects(ctx); err != nil {
			return err
		}
		report, err = r.conclude(ctx, r.deliver(ctx))
		return err
	})
	return report, err
}

// spoolRejects makes the job's rejects its spool.
func (r *run) spoolRejects(ctx context.Context) (err error) {
	j, sorter := r.job, spool.NewSorter(r.dir)
	buffer := sorter.NewBuffer()
	err = r.eachReject(func(record *spool.Record) error {
		if record.Marks == byTarget {
			record.Reason, record.Marks = nil, 0
		}
		if record.Op == target.Refresh {
			record.Op = target.Put
		}
		return buffer.Add(record)
	})
	if err == nil {
		j.Runs, err = sorter.Finish(ctx)
	}
	if err == nil {
		err = spool.Sync(r.dir, j.Runs...) // it is about to be their only copy
	}
	if err != nil {
		return err
	}
	j.Settled = j.counts()
	j.Settled.Rejected, j.Settled.Undeleted = 0, 0
	j.Phase, j.Round, j.Verified = sending, j.Round+1, nil
	for i, l := range j.Lanes {
		j.Lanes[i] = l.fresh(l.Removal)
	}
	j.nameLogs()
	return r.save(ctx)
}
