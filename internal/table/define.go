package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"syscall"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/storage"
)

// MakeFolder makes the folder of a new database, table or partition.
func (w *Warehouse) MakeFolder(ctx context.Context, location string) error {
	folder, err := w.place(location)
	if err != nil {
		return err
	}
	if err := folder.fs.MkdirAll(ctx, folder.Path); err != nil {
		return fmt.Errorf("%s cannot be used as a folder: %w", location, err)
	}
	return nil
}

// IsEmpty reports whether Hive would find no rows in a folder.
func (w *Warehouse) IsEmpty(ctx context.Context, location string) (bool, error) {
	folder, err := w.place(location)
	if err != nil {
		return false, err
	}
	files, err := folder.dataFiles(ctx, 0)
	return len(files) == 0, err
}

// Create registers a table and makes its folder.
func (w *Warehouse) Create(ctx context.Context, t *catalog.Table) error {
	if err := CheckSupported(t); err != nil {
		return err
	}
	if err := w.settleMoves(ctx); err != nil { // or its folder might hold another table's files
		return err
	}
	if err := w.MakeFolder(ctx, t.Location); err != nil {
		return err
	}
	return w.Catalog.CreateTable(ctx, t)
}

// Alter replaces a table's description with altered, unless that is nil. If edit is set, it changes the layouts
// of the partitions that choose picks.
func (w *Warehouse) Alter(ctx context.Context, t, altered *catalog.Table, choose Chooser, edit func(*catalog.Layout) error) error {
	if t.View != nil {
		return w.Catalog.AlterTable(ctx, altered)
	}
	return w.changing(ctx, t, func() error {
		current, err := w.Catalog.Table(ctx, t.Database, t.Name)
		if err != nil {
			return err
		}
		if altered != nil && !sameWording(current, t) {
			return alteredError(t)
		}
		if edit != nil {
			partitions, err := w.partitions(ctx, t, choose)
			if err != nil {
				return err
			}
			for _, partition := range partitions {
				if err := edit(&partition.Layout); err != nil {
					return err
				}
			}
			if err := w.Catalog.PutPartitions(ctx, t, partitions); err != nil {
				return err
			}
		}
		if altered == nil {
			return nil
		}
		// Others may have changed properties since t was read. Old statistics above all must not come back.
		result := *altered
		if result.External == t.External {
			result.External = current.External
		}
		result.Properties = map[string]string{}
		maps.Copy(result.Properties, current.Properties)
		for key, value := range altered.Properties {
			if before, had := t.Properties[key]; !had || value != before {
				result.Properties[key] = value
			}
		}
		maps.DeleteFunc(result.Properties, func(key, _ string) bool {
			_, had := t.Properties[key]
			_, has := altered.Properties[key]
			return had && !has
		})
		return w.Catalog.AlterTable(ctx, &result)
	})
}

// Drop forgets a table, and deletes its files if it owns them. With purge they do not go to the trash.
func (w *Warehouse) Drop(ctx context.Context, t *catalog.Table, purge bool) error {
	if t.View != nil {
		return w.Catalog.DropTable(ctx, t)
	}
	return w.changing(ctx, t, func() error {
		partitions, err := w.partitions(ctx, t, nil)
		if err != nil {
			return err
		}
		root := storage.ParseLocation(t.Location)
		elsewhere := slices.DeleteFunc(locations(partitions), func(folder string) bool { return root.Holds(storage.ParseLocation(folder)) })
		return w.dropWith(ctx, t, append(elsewhere, t.Location), locations(partitions), purge, func() error { return w.Catalog.DropTable(ctx, t) })
	})
}

// dropWith deletes folders that the table owns, once forget has taken them out of the catalog.
// inner are folders inside them that may belong to other users.
func (w *Warehouse) dropWith(ctx context.Context, t *catalog.Table, folders, inner []string, purge bool, forget func() error) error {
	current, err := w.Catalog.Table(ctx, t.Database, t.Name) // it may have become external since t was read
	if err != nil {
		return err
	} else if !OwnsFiles(t) || !OwnsFiles(current) {
		return forget()
	}
	for _, folder := range folders {
		if err := w.CheckDeletable(storage.ParseLocation(folder)); err != nil {
			return fmt.Errorf("%w, or keep the files with ALTER TABLE %s SET TBLPROPERTIES ('EXTERNAL'='TRUE')", err, t.FullName())
		}
	}
	if err := w.checkRights(ctx, slices.Concat(folders, inner)); err != nil {
		return fmt.Errorf("nothing was dropped: %w\nTo keep the files, first run ALTER TABLE %s SET TBLPROPERTIES "+
			"('EXTERNAL'='TRUE', 'external.table.purge'='false')", err, t.FullName())
	}
	if err := forget(); err != nil {
		return err
	}
	for _, location := range folders {
		folder, err := w.place(location)
		if err == nil {
			err = folder.discard(ctx, folder.Path, func() (string, error) { return folder.trash(ctx, t, purge) })
		}
		if err != nil {
			return fault.Other.Errorf("dropped, but files remain in %s: %w", location, err)
		}
	}
	return nil
}

// checkRights fails if the user may not delete one of the folders. It tries to write in each and beside it,
// because modes do not tell what access lists and Ranger allow.
func (w *Warehouse) checkRights(ctx context.Context, locations []string) error {
	var trials []func() error
	var parents sync.Map
	for location := range setOf(locations) {
		trials = append(trials, func() error {
			folder, err := w.place(location)
			if err != nil {
				return err
			}
			if exists, err := folder.exists(ctx); !exists {
				return err
			}
			if _, tried := parents.LoadOrStore(folder.Parent(), true); !tried {
				err = folder.join("..").tryWriting(ctx)
			}
			return cmp.Or(err, folder.tryWriting(ctx))
		})
	}
	return together(trials)
}

func (p place) tryWriting(ctx context.Context) error {
	trial := p.join(".hiveport-" + newID())
	switch err := p.fs.MkdirAll(ctx, trial.Path); {
	case err == nil:
		return p.fs.Remove(ctx, trial.Path)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("you may not delete files in %s", p.shown())
	}
	return nil // a full disk or quota is just when one drops tables
}

// DropDatabase forgets a database that has no tables, and deletes its folder if nothing at all is in it.
func (w *Warehouse) DropDatabase(ctx context.Context, db *catalog.Database) error {
	if err := w.Catalog.DropDatabase(ctx, db.Name); err != nil {
		return err
	}
	folder, err := w.place(db.Location)
	if err != nil {
		return err
	}
	return folder.removeIfEmpty(ctx)
}

// Truncate deletes the rows of a table, or of the partitions that choose picks.
func (w *Warehouse) Truncate(ctx context.Context, t *catalog.Table, choose Chooser) error {
	if err := CheckSupported(t); err != nil {
		return err
	} else if !OwnsFiles(t) {
		return fault.Query.Errorf("%s is an external table, which cannot be truncated unless its property "+
			"external.table.purge is true", t.FullName())
	}
	partitions, err := w.Partitions(ctx, t, choose)
	if err != nil {
		return err
	}
	additions := make([]addition, len(partitions))
	for i, partition := range partitions {
		additions[i].values = partition.Values
	}
	return w.commit(ctx, t, additions, true)
}
