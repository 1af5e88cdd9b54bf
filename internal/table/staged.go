package table

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
)

// A staged commit is for a writer that commits all the time, and must decide each commit together with records of
// its own. Its files are uploaded before the table is locked, so uploads overlap; under the lock, a Journal decides.
//
// An append then needs no intent on the file system: the journal holds it, and it is carried out from there.
// An overwrite must not delete what others write after a crash, so it goes through an intent like any other,
// which is only offered until the journal has decided. If it is still only offered after a crash, it is undone.
const offered = ".offered"

// Staged names the hidden files of such a commit. A journal keeps it as JSON.
type Staged struct {
	Intent  *intent  `json:"intent"`
	Folders []string `json:"folders"` // of the intent's changes
	Table   string   `json:"table"`   // its location

	additions []addition
}

// ID is unique to the commit.
func (s *Staged) ID() string { return s.Intent.ID }

// Journal durably keeps the staged commits of one table. Its methods are called under the table's lock.
type Journal interface {
	// Decided returns the commits that are decided and not done, the oldest first.
	Decided(ctx context.Context) ([]*Staged, error)
	Done(ctx context.Context, s *Staged) error
	// Undo takes back the decision on a commit of which nothing was ever visible.
	Undo(ctx context.Context, s *Staged) error
}

// Prepare finishes the local files, and returns where Upload will put them.
func (in *Insert) Prepare() (*Staged, error) {
	if err := in.Finish(); err != nil {
		return nil, err
	}
	s := &Staged{Intent: &intent{Version: intentVersion, ID: in.id, Overwrite: in.options.Overwrite}, Table: in.table.Location}
	for _, p := range in.partitions {
		c := &change{Values: p.values, layout: p.layout}
		for _, file := range p.finished {
			c.New = append(c.New, file.name)
		}
		s.Intent.Changes, s.Folders = append(s.Intent.Changes, c), append(s.Folders, p.layout.Location)
		s.additions = append(s.additions, addition{values: p.values, files: p.finished})
	}
	return s, in.warehouse.mountStaged(s)
}

func (w *Warehouse) mountStaged(s *Staged) (err error) {
	for i, c := range s.Intent.Changes {
		if c.folder, err = w.place(s.Folders[i]); err != nil {
			return err
		}
	}
	s.Intent.state = offered
	s.Intent.folder, err = w.intentsFolder(&catalog.Table{Layout: catalog.Layout{Location: s.Table}})
	return err
}

// eachFile calls visit for all new files at once.
func (s *Staged) eachFile(visit func(change, n int, hidden place) error) error {
	var calls []func() error
	for i, c := range s.Intent.Changes {
		for n := range c.New {
			calls = append(calls, func() error { return visit(i, n, s.Intent.hiddenNew(c, n)) })
		}
	}
	return together(calls)
}

// Upload puts the files in their folders, hidden. It takes no lock.
func (s *Staged) Upload(ctx context.Context) error {
	return s.eachFile(func(change, n int, hidden place) error {
		if err := hidden.fs.MkdirAll(ctx, hidden.Parent().Path); err != nil {
			return err
		}
		return hidden.fs.Put(ctx, s.additions[change].files[n].Upload, hidden.Path)
	})
}

// Discard deletes the hidden files of a commit that is not decided, and never will be.
func (w *Warehouse) Discard(ctx context.Context, s *Staged) error {
	if err := w.mountStaged(s); err != nil {
		return err
	}
	err := s.eachFile(func(_, _ int, hidden place) error { return hidden.fs.RemoveAll(ctx, hidden.Path) })
	if offer := s.Intent.file(); err == nil && s.Intent.Overwrite {
		err = offer.fs.RemoveAll(ctx, offer.Path)
	}
	return err
}

// Publish makes uploaded files visible, after those of the commits decided before. decide must durably add the commit
// to the journal's decided ones. After an error, the journal tells how far the commit came.
func (w *Warehouse) Publish(ctx context.Context, t *catalog.Table, s *Staged, journal Journal, decide func() error) error {
	return w.changing(ctx, t, func() error {
		if err := w.settle(ctx, t, journal); err != nil {
			return err
		}
		if err := w.checkStaged(ctx, t, s); err != nil {
			return err
		}
		publish := w.publishAppend
		if s.Intent.Overwrite {
			publish = w.publishOverwrite
		}
		if err := publish(ctx, t, s.Intent, decide); err != nil {
			return err
		}
		return journal.Done(ctx, s)
	})
}

// checkStaged makes sure that nobody has changed the partitions, or taken the files away, since they were written.
func (w *Warehouse) checkStaged(ctx context.Context, t *catalog.Table, s *Staged) error {
	written := make([]catalog.Layout, len(s.Folders))
	for i, c := range s.Intent.Changes {
		written[i] = c.layout
	}
	if err := w.locate(ctx, t, s.Intent); err != nil {
		return err
	}
	changed := fault.Temporary.Errorf("table %s %w while the rows were written", t.FullName(), ErrAltered)
	for i, c := range s.Intent.Changes {
		if !sameShape(&catalog.Table{Layout: written[i]}, &catalog.Table{Layout: c.layout}) ||
			!reflect.DeepEqual(written[i].Columns, c.layout.Columns) {
			return changed
		}
	}
	err := s.eachFile(func(change, n int, hidden place) error {
		entry, err := hidden.fs.Stat(ctx, hidden.Path)
		if size := s.additions[change].files[n].size; err == nil && entry.Size != size {
			return fault.Temporary.Errorf("%s has %d bytes after copying, not %d", hidden, entry.Size, size)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return changed
	} else if err != nil {
		return err
	}
	return w.registerNew(ctx, t, s.Intent)
}

// registerNew adds partitions before the decision, since one that the catalog refuses would afterwards block the table.
func (w *Warehouse) registerNew(ctx context.Context, t *catalog.Table, in *intent) error {
	var added []*catalog.Partition
	for _, c := range in.Changes {
		if len(c.Values) > 0 && c.present == nil {
			c.present = &catalog.Partition{Values: c.Values, Layout: c.layout}
			added = append(added, c.present)
		}
	}
	if len(added) > 0 {
		if err := w.Catalog.PutPartitions(ctx, t, added); err != nil {
			return err
		}
	}
	return w.forgetStatistics(ctx, t, in)
}

func (w *Warehouse) publishAppend(ctx context.Context, t *catalog.Table, in *intent, decide func() error) error {
	if err := decide(); err != nil {
		return err
	}
	return w.finishAppend(ctx, t, in)
}

func (w *Warehouse) finishAppend(ctx context.Context, t *catalog.Table, in *intent) error {
	if err := w.exchange(ctx, t, in); err != nil {
		return err
	}
	// A catalog that refuses the news for good must not keep the table closed.
	if err := w.announce(ctx, t, in); err != nil && fault.KindOf(err) == fault.Temporary {
		return err
	}
	return nil
}

func (w *Warehouse) publishOverwrite(ctx context.Context, t *catalog.Table, in *intent, decide func() error) error {
	var listings []func() error
	for _, c := range in.Changes {
		listings = append(listings, func() error {
			return errors.Join(c.folder.fs.MkdirAll(ctx, c.folder.Path), w.planChange(ctx, c, nil, true))
		})
	}
	if err := together(listings); err != nil {
		return err
	}
	if err := w.writeIntent(ctx, in); err != nil {
		return err
	}
	if err := w.checkLock(ctx, t); err != nil {
		return err
	}
	if err := decide(); err != nil {
		return err
	}
	if err := in.become(ctx, committed); err != nil {
		return err
	}
	defer in.folder.removeIfEmpty(ctx) //nolint:errcheck // or else the next use of the table does
	return w.carryOut(ctx, t, in)
}

// Settle finishes the commits that a journal has decided and that were cut short.
func (w *Warehouse) Settle(ctx context.Context, t *catalog.Table, journal Journal) error {
	return w.changing(ctx, t, func() error { return w.settle(ctx, t, journal) })
}

func (w *Warehouse) settle(ctx context.Context, t *catalog.Table, journal Journal) error {
	decided, err := journal.Decided(ctx)
	for _, s := range decided {
		if err := w.settleOne(ctx, t, s, journal); err != nil {
			return fmt.Errorf("finish an interrupted write to %s: %w", t.Location, err)
		}
	}
	return err
}

func (w *Warehouse) settleOne(ctx context.Context, t *catalog.Table, s *Staged, journal Journal) error {
	in := s.Intent
	if err := w.mountStaged(s); err != nil {
		return err
	}
	switch {
	case in.Overwrite: // taking the lock has carried it out, if it got as far as being committed
		if waiting, err := in.file().exists(ctx); err != nil {
			return err
		} else if waiting {
			return journal.Undo(ctx, s)
		}
	case in.valid(t): // or else the table has been dropped and made anew, and the files went with it
		if err := w.locate(ctx, t, in); err != nil {
			return err
		}
		if err := w.forgetStatistics(ctx, t, in); err != nil {
			return err
		}
		if err := w.finishAppend(ctx, t, in); err != nil {
			return err
		}
	}
	return journal.Done(ctx, s)
}
