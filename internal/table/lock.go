package table

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
)

// ErrAltered is wrapped by the error for a table that is no longer as it was described.
var ErrAltered = errors.New("was altered")

func alteredError(t *catalog.Table) error {
	return fault.Temporary.Errorf("table %s %w while the statement ran: run it again", t.FullName(), ErrAltered)
}

// changing runs work while no other process lists or changes the table's files, after finishing any commit
// that was cut short.
func (w *Warehouse) changing(ctx context.Context, t *catalog.Table, work func() error) error {
	if err := CheckSupported(t); err != nil {
		return err
	}
	return w.locked(ctx, t, catalog.Exclusive, func(intents place, cutShort bool) error {
		if cutShort {
			if err := w.recover(ctx, t, intents); err != nil {
				return err
			}
		}
		return work()
	})
}

// listing runs work while no commit is under way. work is told of those that were cut short
// and that this process could not finish, as when it may only read.
func (w *Warehouse) listing(ctx context.Context, t *catalog.Table, work func(pending) error) error {
	var done bool
	err := w.locked(ctx, t, catalog.Shared, func(_ place, cutShort bool) error {
		if done = !cutShort; done {
			return work(nil)
		}
		return nil
	})
	if err != nil || done {
		return err
	}
	return w.locked(ctx, t, catalog.Exclusive, func(intents place, _ bool) error {
		if w.recover(ctx, t, intents) == nil {
			return work(nil)
		}
		unfinished, err := w.readIntents(ctx, t, intents)
		if err != nil {
			return err
		}
		return work(slices.DeleteFunc(unfinished, func(in *intent) bool { return in.state != committed }))
	})
}

// locked runs work under the table's lock, and tells it whether a commit was cut short.
func (w *Warehouse) locked(ctx context.Context, t *catalog.Table, mode catalog.LockMode, work func(intents place, cutShort bool) error) error {
	intents, err := w.intentsFolder(t)
	if err != nil {
		return err
	}
	unlock, err := w.Catalog.Lock(ctx, lockedAs(t), mode)
	if err != nil {
		return err
	}
	defer unlock()
	if !isDirectory(t) {
		if err := w.settleMoves(ctx); err != nil {
			return err
		}
		current, err := w.Catalog.Table(ctx, t.Database, t.Name)
		if err != nil {
			return err
		}
		if !sameShape(current, t) {
			return alteredError(t)
		}
	}
	cutShort, err := intents.exists(ctx)
	if err != nil {
		return err
	}
	return work(intents, cutShort)
}

// lockedAs returns the table whose lock guards t's files. A directory's is one that does not exist, named by its location.
func lockedAs(t *catalog.Table) *catalog.Table {
	if !isDirectory(t) {
		return t
	}
	return standIn("hiveport_directories", t.Location)
}

func standIn(database, name string) *catalog.Table {
	return &catalog.Table{Database: database, Name: fmt.Sprintf("%x", sha256.Sum256([]byte(name)))}
}

// Redefining runs work while no other process is changing the description of a database, or of a view in it.
func (w *Warehouse) Redefining(ctx context.Context, database string, work func() error) error {
	unlock, err := w.Catalog.Lock(ctx, standIn("hiveport_definitions", database), catalog.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// checkLock fails if another process has taken this one for dead, and may so have changed the table.
func (w *Warehouse) checkLock(ctx context.Context, t *catalog.Table) error {
	if leased, ok := w.Catalog.(catalog.Leased); ok && !isDirectory(t) {
		return leased.CheckLock(ctx, t)
	}
	return nil
}

// isDirectory tells the target of INSERT OVERWRITE DIRECTORY, which the catalog does not know, from a table.
func isDirectory(t *catalog.Table) bool { return t.Name == "" }

func sameShape(a, b *catalog.Table) bool {
	return a.Location == b.Location && a.InputFormat == b.InputFormat && a.SerDe == b.SerDe &&
		maps.Equal(a.SerDeProperties, b.SerDeProperties) && sameBuckets(a.Layout, b.Layout) &&
		(b.SerDeColumns || sameTypes(a.Columns, b.Columns)) && sameTypes(a.PartitionKeys, b.PartitionKeys)
}

// sameWording compares what means nothing to the files, but would be lost if one description replaced the other.
func sameWording(a, b *catalog.Table) bool {
	same := func(x, y column.Field) bool { return x.Name == y.Name && x.Comment == y.Comment }
	return a.Owner == b.Owner && a.OutputFormat == b.OutputFormat && slices.EqualFunc(a.PartitionKeys, b.PartitionKeys, same) &&
		(b.SerDeColumns || slices.EqualFunc(a.Columns, b.Columns, same))
}

func sameBuckets(a, b catalog.Layout) bool {
	return a.Buckets == b.Buckets &&
		(a.Buckets == 0 || slices.Equal(a.BucketColumns, b.BucketColumns) && slices.Equal(a.SortColumns, b.SortColumns))
}

// sameFormat reports whether files made for one layout can be read under the other.
func sameFormat(a, b catalog.Layout) bool {
	a.Location = b.Location
	return sameShape(&catalog.Table{Layout: a}, &catalog.Table{Layout: b})
}

func sameTypes(a, b []column.Field) bool {
	return slices.EqualFunc(a, b, func(x, y column.Field) bool { return x.Type.Equal(y.Type) })
}
