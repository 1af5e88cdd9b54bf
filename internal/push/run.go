package push

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/state"
	"hiveport/internal/target"
)

// run is one process's work on a job.
type run struct {
	env      *Env
	options  *Options // the job's
	target   target.Target
	bulk     target.Bulk  // the target, if it is one
	sample   *keySample   // for that
	crew     *crew        // nil unless the run is distributed
	store    *state.Store // nil in a worker
	row      state.Job
	dir      string
	started  time.Time
	cleanups []func()

	// These are set within withSpool.
	spool    *spool.Spool
	throttle *throttle

	mayConflict bool     // the spool may hold a key twice, and that is an error
	different   []uint64 // the ranks of keys that verification found wrong

	mu        sync.Mutex // guards what follows, and the Env's functions
	job       *job
	failures  int64 // rejects so far, against --max-errors
	overLimit bool
	layout    *target.Layout // the latest
	distance  time.Duration  // the shortest of the layouts' trips, since the longer ones are due to load
	noticed   map[string]bool
}

func (r *run) close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

func (r *run) openStore(ctx context.Context) (err error) {
	if r.store, err = state.Open(ctx, r.env.Home); err == nil {
		r.cleanups = append(r.cleanups, func() { _ = r.store.Close() }) // every change has been synced
	}
	return err
}

func (e *Env) jobDir(id int64) string {
	return filepath.Join(e.Home, "jobs", strconv.FormatInt(id, 10))
}

func (e *Env) nameDir(name string) string { return filepath.Join(e.Home, "names", name) }

func (r *run) lockJob(ctx context.Context) error {
	r.dir = r.env.jobDir(r.row.ID)
	return r.lock(ctx, r.dir, fmt.Sprintf("job %d", r.row.ID))
}

func (r *run) lockName(ctx context.Context) error {
	if r.row.Name == "" {
		return nil
	}
	return r.lock(ctx, r.env.nameDir(r.row.Name), fmt.Sprintf("a job named %q", r.row.Name))
}

func (r *run) lock(ctx context.Context, folder, holder string) error {
	unlock, err := state.Lock(ctx, folder)
	if errors.Is(err, state.ErrLocked) {
		return fault.Temporary.Errorf("%s is already running", holder)
	} else if err == nil {
		r.cleanups = append(r.cleanups, unlock)
	}
	return err
}

// save is the checkpoint. The rejects that it counts are made durable first.
func (r *run) save(ctx context.Context) (err error) {
	if r.store == nil {
		return nil
	}
	var grown []string
	ends := map[*lane]int64{}
	r.mu.Lock()
	for _, l := range r.job.Lanes {
		if l.Rejects.End != l.synced {
			grown, ends[l] = append(grown, l.Rejects.File), l.Rejects.End
		}
	}
	r.row.Detail, err = json.Marshal(r.job)
	r.mu.Unlock()
	if err == nil && len(grown) > 0 {
		err = spool.Sync(r.dir, grown...)
	}
	if err == nil {
		err = r.store.SaveJob(ctx, &r.row)
	}
	if err != nil {
		return fault.Temporary.Errorf("save the job's state: %w", err)
	}
	for l, end := range ends {
		l.synced = end
	}
	return nil
}

// notice tells the user something, once for each format.
func (r *run) notice(format string, args ...any) { r.noticeOnce(format, fmt.Sprintf(format, args...)) }

func (r *run) noticeOnce(topic, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.noticed == nil {
		r.noticed = map[string]bool{}
	}
	if !r.noticed[topic] {
		r.noticed[topic] = true
		r.env.Notice(text)
	}
}

// inspect asks the target for its layout, patiently.
func (r *run) inspect(ctx context.Context) (layout *target.Layout, err error) {
	err = r.ask(ctx, func(ctx context.Context) error {
		layout, err = r.target.Inspect(ctx)
		return err
	})
	if err == nil {
		r.noteLayout(layout)
	}
	return layout, err
}

// noteLayout counts the evictions since the last layout. Counters of different servers cannot be compared.
func (r *run) noteLayout(layout *target.Layout) {
	var evicted int64
	r.mu.Lock()
	if before := r.layout; before != nil && len(before.Stamps) == len(layout.Stamps) && allAmong(before.Stamps, layout.Stamps) {
		evicted = max(layout.Evictions-before.Evictions, 0)
		layout.Evictions = before.Evictions + evicted // answers may overtake each other
	}
	r.distance = min(cmp.Or(r.distance, layout.Trip), layout.Trip)
	r.layout, r.job.Evictions = layout, r.job.Evictions+evicted
	r.mu.Unlock()
	if evicted > 0 {
		r.notice("the target is evicting keys to make room: %s so far", humanize.Comma(evicted))
	}
}

// withSpool opens the spool and starts the throttle, for the length of work.
func (r *run) withSpool(ctx context.Context, work func(context.Context) error) (err error) {
	read := r.job.Lanes
	if r.coordinates() && !r.options.Verify {
		read = nil
	}
	if r.spool, err = r.openSpool(ctx, read); err != nil {
		return err
	}
	defer r.spool.Close()
	r.throttle = newThrottle(r.options)
	if r.options.MaxLatency > 0 {
		defer background(ctx, r.probe)()
	}
	return work(ctx)
}

// background starts work, and returns a function that cancels it and waits.
func background(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() { work(ctx) })
	return func() {
		cancel()
		group.Wait()
	}
}

func (r *run) seconds() float64 { return inSeconds(time.Since(r.started)) }

func inSeconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// advise adds what to do next to the error that ended a job.
func (r *run) advise(err error) error {
	kind := fault.KindOf(err)
	switch {
	case errors.Is(err, spool.ErrDamaged):
		return fmt.Errorf("%w: run the push again", err)
	case errors.Is(err, target.ErrFull):
		kind = fault.Partial
	case state.IsDiskFull(err):
		kind = fault.Temporary
	case kind == fault.Interrupted:
		err = errors.New("interrupted") // whatever it was that noticed
	case errors.Is(err, errOverLimit) && (r.job.Phase != reading || r.job.Origin.Query != ""):
		return fmt.Errorf("%w\nto go on, raise the limit: hiveport jobs resume %d --max-errors N", err, r.row.ID)
	case r.job.Phase == reading:
		return err
	}
	if r.job.Phase == reading && r.job.Origin.Query == "" {
		return kind.Errorf("%w", err)
	}
	return kind.Errorf("%w\nto go on from here: hiveport jobs resume %d", err, r.row.ID)
}
