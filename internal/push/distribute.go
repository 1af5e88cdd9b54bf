package push

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
	"hiveport/internal/target/hbase"
)

// A distributed push takes the steps of a local one, each as tasks on a cluster. The spool lies in a folder that all
// share: a task that reads adds its runs to it, and one that checks or sends is given some lanes. So a key's rows meet in
// one task, and a task that is run twice does the same twice.

// Workers is a cluster that has the source's rows, and can call Env.Work on its nodes.
// Read and Run return what Work returned, for each task, in the attempt that succeeded.
type Workers interface {
	// Start runs the query, and divides its rows into no more than most shares, in their order.
	Start(ctx context.Context, most int) (shared Shared, shares int, err error)
	// Read runs a task for each share.
	Read(ctx context.Context, orders []byte) ([]string, error)
	Run(ctx context.Context, step Stage, orders []byte, tasks int) ([]string, error)
	// Close removes the shared folder.
	Close()
}

const mostWorkers = 2000

// crew is the workers of one run.
type crew struct {
	Workers
	shared Shared
	runs   []sharedFile
}

// coordinates reports whether the run leaves the sending to workers. A worker's own crew has only the files.
func (r *run) coordinates() bool { return r.crew != nil && r.crew.Workers != nil }

// orders tell the tasks of one step what to do. They hold secrets.
type orders struct {
	Step     Stage
	Tasks    int
	Address  target.Address
	Options  Options
	Secrets  map[string]string
	TLSFiles [3][]byte // as Options.tlsFiles

	Read    int64
	Runs    []sharedFile
	Lanes   [][]*lane // of each task
	KeyCost int64
	HFiles  *hbase.Assignment
}

// outcome is what a task has done. The files that it names are in the folder of its attempt.
type outcome struct {
	Error     string // one that another attempt would meet too
	ErrorKind fault.Kind
	Notices   []string

	Read     int64
	Mapped   mapped
	Runs     []sharedFile
	Sample   samplePart
	Surveyed surveyed
	Lanes    []*lane
	HFiles   []hbase.Written

	attempt string
}

func (o *Options) tlsFiles() [3]*string { return [3]*string{&o.TLSCA, &o.TLSCert, &o.TLSKey} }

func (o *Options) checkDistribution(source Source) error {
	switch {
	case o.Distribute == 0:
		return nil
	case o.ChangedOnly || o.DeleteMissing || o.Name != "":
		return fault.Usage.Errorf("--distribute does not go with --name, --changed-only or --delete-missing, " +
			"whose baseline is on this machine: use --engine alone")
	case source.Origin.Query == "":
		return fault.Usage.Errorf("--distribute does not go with redis_hset or INSERT: use hiveport push")
	case source.Workers == nil:
		return fault.Usage.Errorf("--distribute needs --engine, the cluster that is to do the sending")
	}
	return nil
}

func (r *run) newOrders(step Stage, tasks int) (*orders, error) {
	o := &orders{Step: step, Tasks: tasks, Address: r.job.Address, Options: *r.options, Read: r.job.Read, Runs: r.crew.runs}
	o.Options.PasswordFile = ""
	if step != Sending || r.bulk != nil {
		o.Options.TLSCA, o.Options.TLSCert, o.Options.TLSKey = "", "", ""
		return o, nil
	}
	address, err := r.env.withPasswords(r.job.Address, r.options)
	o.Secrets = map[string]string{"redis-password": address.Password, "memcache-password": address.Password, "sentinel-password": address.SentinelPassword}
	for i, file := range r.options.tlsFiles() {
		if *file != "" && err == nil {
			o.TLSFiles[i], err = os.ReadFile(*file)
		}
	}
	return o, err
}

// dispatch has the workers take a step, and calls adopt on what each has done, though it may have failed.
func (r *run) dispatch(ctx context.Context, o *orders, adopt func(task int, done *outcome) error) error {
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	var attempts []string
	if o.Step == Reading {
		attempts, err = r.crew.Read(ctx, text)
	} else {
		attempts, err = r.crew.Run(ctx, o.Step, text, o.Tasks)
	}
	if err != nil {
		if o.Step == Sending && r.bulk == nil {
			r.notice("the workers may have written more rows than are counted")
		}
		return err
	}
	var failure error
	for task, attempt := range attempts {
		done := &outcome{attempt: attempt}
		if text, err = r.crew.shared.read(ctx, attempt+"/"+outcomeName); err == nil {
			err = json.Unmarshal(text, done)
		}
		if err != nil {
			return fmt.Errorf("read what worker %d has done: %w", task+1, err)
		}
		for _, notice := range done.Notices {
			r.noticeOnce(notice, notice)
		}
		if err := adopt(task, done); err != nil {
			return err
		} else if done.Error != "" && failure == nil {
			failure = done.ErrorKind.Errorf("worker %d: %s", task+1, done.Error)
		}
	}
	return failure
}

// collectByWorkers is collect for a distributed push.
func (r *run) collectByWorkers(ctx context.Context) error {
	shared, shares, err := r.crew.Start(ctx, int(r.options.Distribute))
	r.crew.shared, r.job.Read, r.sample = shared, 0, &keySample{}
	if err != nil || shares == 0 {
		return err
	}
	o, err := r.newOrders(Reading, shares)
	if err != nil {
		return err
	}
	var total mapped
	err = r.dispatch(ctx, o, func(_ int, done *outcome) error {
		r.job.Read += done.Read
		r.crew.runs = append(r.crew.runs, done.Runs...)
		r.sample.merge(done.Sample)
		total.add(done.Mapped)
		return nil
	})
	r.mayConflict = r.options.Duplicates == failDuplicates
	return cmp.Or(err, r.reviewMapping(total))
}

// isQuickToRead reports whether this machine can read through the spool in about the time that it takes to start tasks.
func (c *crew) isQuickToRead(lanes int) bool {
	const mostBytes, mostReads = 256 << 20, 2000
	var size int64
	for _, run := range c.runs {
		size += run.Size
	}
	return size <= mostBytes && lanes*len(c.runs) <= mostReads
}

func (r *run) surveyByWorkers(ctx context.Context, layout *target.Layout) error {
	hands := r.deal(r.job.Lanes)
	o, err := r.newOrders(Checking, len(hands))
	if err != nil {
		return err
	}
	o.Lanes, o.KeyCost = hands, layout.KeyCost
	total := &surveyed{Sizes: map[string]int64{}}
	err = r.dispatch(ctx, o, func(_ int, done *outcome) error {
		total.Conflicts += done.Surveyed.Conflicts
		total.Examples = append(total.Examples, done.Surveyed.Examples...)
		for node, size := range done.Surveyed.Sizes {
			total.Sizes[node] += size
		}
		return nil
	})
	return cmp.Or(err, total.verdict(layout, r.options))
}

// sendByWorkers sends lanes from their start, and takes over their counts, rejects and files.
func (r *run) sendByWorkers(ctx context.Context, lanes []*lane) error {
	hands := r.deal(lanes)
	o, err := r.newOrders(Sending, len(hands))
	if err != nil {
		return err
	}
	o.Lanes = hands
	o.Options.Rate /= uint64(len(hands))
	o.Options.ByteRate /= Size(len(hands))
	files, isHBase := r.bulk.(*hbase.Target)
	if isHBase {
		if o.HFiles, err = files.Assign(); err != nil {
			return err
		}
	}
	err = r.dispatch(ctx, o, func(task int, done *outcome) error {
		for i, sent := range done.Lanes {
			if err := r.adoptLane(ctx, hands[task][i], sent, done.attempt); err != nil {
				return err
			}
		}
		if !isHBase || done.Error != "" {
			return nil
		}
		return files.Adopt(ctx, r.crew.shared.Join(done.attempt), done.HFiles)
	})
	if limit := &r.options.MaxErrors; r.job.counts().failures() > limit.of(r.job.Read) && (err != nil || isHBase) { // HBase has not been touched yet
		return fault.Partial.Errorf("stopped: %w %s allows", errOverLimit, limit)
	}
	return err
}

func (r *run) adoptLane(ctx context.Context, l, sent *lane, attempt string) error {
	if sent.Rejects.End > 0 {
		if err := r.crew.shared.download(ctx, filepath.Join(r.dir, l.Rejects.File), attempt+"/"+l.Rejects.File); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	l.Done, l.Counts, l.Stamps, l.Rejects = sent.Done, sent.Counts, sent.Stamps, sent.Rejects
	r.env.Progress.done.Add(l.Counts.all())
	return nil
}

// openSpool opens the job's runs. Of those in a shared folder, it reads only what these lanes need.
func (r *run) openSpool(ctx context.Context, lanes []*lane) (*spool.Spool, error) {
	if r.crew == nil {
		return spool.Open(r.dir, r.job.Runs)
	}
	s := &spool.Spool{}
	if len(lanes) == 0 {
		return s, nil
	}
	for _, run := range r.crew.runs {
		file, err := r.crew.shared.open(ctx, run)
		if err == nil {
			err = s.Add(file, run.Name, run.Size, func(first, last uint64) bool {
				at, _ := slices.BinarySearchFunc(lanes, first, func(l *lane, rank uint64) int { return cmp.Compare(l.Last, rank) })
				return at < len(lanes) && lanes[at].First <= last
			})
		}
		if err != nil {
			s.Close()
			return nil, fmt.Errorf("read the spool in the scratch folder: %w", err)
		}
	}
	return s, nil
}
