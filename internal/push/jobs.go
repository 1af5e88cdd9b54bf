package push

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/state"
)

// load makes a saved job the run's.
func (r *run) load(row state.Job) error {
	r.row, r.job, r.dir = row, &job{}, r.env.jobDir(row.ID)
	if err := json.Unmarshal(row.Detail, r.job); err != nil || r.job.Format != jobFormat {
		return fmt.Errorf("the record of job %d %w", row.ID, spool.ErrDamaged)
	}
	r.options = &r.job.Options
	return nil
}

func (r *run) find(ctx context.Context, ref string) error {
	row, err := r.store.FindJob(ctx, ref)
	if err != nil {
		return err
	}
	return r.load(row)
}

// withStore calls work on a run that has no job yet.
func (e *Env) withStore(ctx context.Context, work func(*run) error) error {
	r := &run{env: e, started: time.Now()}
	defer r.close()
	if err := r.openStore(ctx); err != nil {
		return err
	}
	return work(r)
}

func (r *run) noteIfRunning(report *Report) *Report {
	if state.Locked(r.dir) {
		report.Status, report.Error = "running", ""
	}
	return report
}

// Jobs describes every job, oldest first.
func (e *Env) Jobs(ctx context.Context) (reports []*Report, err error) {
	err = e.withStore(ctx, func(r *run) error {
		rows, err := r.store.Jobs(ctx)
		for _, row := range rows {
			if err := r.load(row); err != nil {
				return err
			}
			reports = append(reports, r.noteIfRunning(r.summary()))
		}
		return err
	})
	return reports, err
}

// Job describes one job: ref is its number, its name or "last".
func (e *Env) Job(ctx context.Context, ref string) (report *Report, err error) {
	err = e.withStore(ctx, func(r *run) error {
		if err := r.find(ctx, ref); err != nil {
			return err
		}
		report, err = r.report()
		r.noteIfRunning(report)
		return err
	})
	return report, err
}

// Rejects calls visit on each of a job's rejected rows.
func (e *Env) Rejects(ctx context.Context, ref string, visit func(Reject) error) error {
	return e.withStore(ctx, func(r *run) error {
		if err := r.find(ctx, ref); err != nil {
			return err
		}
		return r.eachReject(func(record *spool.Record) error { return visit(r.describeReject(record)) })
	})
}

// Prune deletes the jobs, with their files, that have not run for some time. Baselines stay.
func (e *Env) Prune(ctx context.Context, idle time.Duration) (pruned int, err error) {
	err = e.withStore(ctx, func(r *run) error {
		rows, err := r.store.Jobs(ctx)
		for _, row := range rows {
			if time.Since(row.Updated) >= idle && err == nil {
				var gone bool
				if gone, err = r.prune(ctx, row); gone {
					pruned++
				}
			}
		}
		return err
	})
	return pruned, err
}

// prune spares a job that is running, or has run since it was listed.
func (r *run) prune(ctx context.Context, listed state.Job) (gone bool, err error) {
	dir := r.env.jobDir(listed.ID)
	unlock, err := state.Lock(ctx, dir)
	if errors.Is(err, state.ErrLocked) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer unlock()
	now, err := r.store.FindJob(ctx, fmt.Sprint(listed.ID))
	if fault.KindOf(err) == fault.Usage { // another prune was quicker
		return false, os.RemoveAll(dir)
	} else if err != nil || !now.Updated.Equal(listed.Updated) {
		return false, err
	}
	if err = os.RemoveAll(dir); err == nil {
		err = r.store.DeleteJob(ctx, listed.ID)
	}
	return err == nil, err
}

// Forget deletes a name's baseline, so that its next run starts afresh. The target is left as it is.
func (e *Env) Forget(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return e.withStore(ctx, func(r *run) error {
		if detail, err := r.store.Baseline(ctx, name); err != nil {
			return err
		} else if detail == nil {
			return fault.Usage.Errorf("no push has written under the name %q", name)
		}
		r.row.Name = name
		if err := r.lockName(ctx); err != nil {
			return err
		}
		if err := r.store.DeleteBaseline(ctx, name); err != nil {
			return err
		}
		removeAllBut(e.nameDir(name), nil)
		return nil
	})
}
