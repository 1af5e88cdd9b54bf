package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
)

// firstCommit is the property by which a new table names the intent that holds its rows, until that is committed.
// Registering the table so decides the commit: a writer that dies leaves no table, or one with all its rows.
const firstCommit = "hiveport.first.commit"

// creation marks the intent of a table that is not registered yet.
type creation struct {
	Keys []string `json:"keys"` // of its partitions, since another table of that name may have others
}

// table returns enough of the table that was to be made in t's folder to find its files.
func (c *creation) table(t *catalog.Table) *catalog.Table {
	meant := &catalog.Table{Layout: catalog.Layout{Location: t.Location}}
	for _, key := range c.Keys {
		meant.PartitionKeys = append(meant.PartitionKeys, column.Field{Name: key})
	}
	return meant
}

// CreateAndCommit registers a new table with its rows.
func (in *Insert) CreateAndCommit(ctx context.Context) error {
	w, t := in.warehouse, in.table
	if err := in.Finish(); err != nil {
		return err
	}
	unlock, err := w.Catalog.Lock(ctx, t, catalog.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := w.Catalog.Table(ctx, t.Database, t.Name); err == nil {
		return fmt.Errorf("table %s %w", t.FullName(), catalog.ErrExists)
	} else if !errors.Is(err, catalog.ErrNotFound) {
		return err
	}
	if err := in.create(ctx); !errors.Is(err, errMoved) {
		return err
	}
	for _, p := range in.partitions { // the table is now as the metastore would have it
		p.layout = t.Layout
	}
	return in.create(ctx)
}

var errMoved = errors.New("the metastore has given the table another location")

func (in *Insert) create(ctx context.Context) error {
	w, t := in.warehouse, in.table
	c := planned{t, newIntent(in.options.Overwrite), in.additions()}
	c.Creates = &creation{column.Names(t.PartitionKeys)}
	if err := w.plan(ctx, t, c.intent, c.additions); err != nil {
		return err
	}
	calm := context.WithoutCancel(ctx)
	defer c.folder.removeIfEmpty(calm) //nolint:errcheck // or else the next use of the table does
	if err := w.stage(ctx, t, c.intent, c.additions); err != nil {
		_ = c.withdraw(calm, t) // likewise
		return err
	}
	if err := w.register(calm, c); err != nil {
		return err
	}
	return unfinished(w.recover(calm, t, c.folder))
}

// register creates the table of a staged commit. After an error the files go, unless the table may exist after all.
func (w *Warehouse) register(ctx context.Context, c planned) error {
	t := c.table
	t.Properties = withProperty(t.Properties, firstCommit, c.ID)
	err := w.Catalog.CreateTable(ctx, t)
	if err != nil {
		found, unknown := w.Catalog.Table(ctx, t.Database, t.Name)
		if errors.Is(unknown, catalog.ErrNotFound) || unknown == nil && found.Properties[firstCommit] != c.ID {
			_ = c.withdraw(ctx, t) // or else whichever table next has the folder does
		}
		return err
	}
	folder, err := w.intentsFolder(t)
	if err != nil {
		return err
	}
	if found, err := folder.join(c.file().Name()).exists(ctx); found || err != nil {
		return err
	}
	return cmp.Or(w.Catalog.DropTable(ctx, t), c.withdraw(ctx, t), errMoved)
}

// adopt marks the first commit of a table as committed, which it has been since the table was registered.
func (w *Warehouse) adopt(ctx context.Context, t *catalog.Table, in *intent) error {
	if in.onDisk == staging {
		if err := in.folder.fs.Rename(ctx, in.folder.join(in.ID+staging).Path, in.file().Path); err != nil {
			return err
		}
	}
	current, err := w.Catalog.Table(ctx, t.Database, t.Name)
	if err != nil || current.Properties[firstCommit] != in.ID {
		return err
	}
	delete(current.Properties, firstCommit)
	return w.Catalog.AlterTable(ctx, current)
}

func withProperty(properties map[string]string, key, value string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, properties)
	all[key] = value
	return all
}

// CheckVacant refuses the folder of a table that is about to be made, if files lie there that would become its rows.
func (w *Warehouse) CheckVacant(ctx context.Context, t *catalog.Table) error {
	folder, err := w.place(t.Location)
	if err != nil {
		return err
	}
	files, err := folder.dataFiles(ctx, 0)
	if len(files) == 0 {
		return err
	}
	if _, err := w.Catalog.Table(ctx, t.Database, t.Name); err == nil {
		return fmt.Errorf("table %s %w", t.FullName(), catalog.ErrExists)
	}
	return fault.Query.Errorf("the folder of the new table %s already holds %s: move its files away, or to keep them as rows use CREATE TABLE first",
		t.FullName(), files[0].shown())
}
