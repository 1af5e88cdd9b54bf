package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/format/orc"
	"hiveport/internal/format/parquet"
	"hiveport/internal/java"
	"hiveport/internal/storage"
)

// splitBytes is the size of the row groups that the cluster is asked for, and of the pieces that are read side by side.
const splitBytes = 32 << 20

// files are a query's rows as the cluster has left them.
type files struct {
	Folder storage.Location
	IsORC  bool // or else Parquet
	Types  []*column.Type
	Zone   string // of Spark's session, in which its timestamps are shown; Hive's files name their own
	Splits []split
}

type split struct {
	Path             string
	Size, Start, End int64
}

// list adds the files below a folder. The order of their names is that of the rows.
func (f *files) list(ctx context.Context, fs storage.FS, folder storage.Location) error {
	entries, err := fs.List(ctx, folder.Path)
	if err != nil {
		return fmt.Errorf("read the rows that the cluster has written: %w", err)
	}
	for _, entry := range entries {
		switch at := folder.Join(entry.Name); {
		case storage.IsHidden(entry.Name):
		case entry.IsFolder: // as for each side of a UNION
			if err := f.list(ctx, fs, at); err != nil {
				return err
			}
		default:
			for start := int64(0); start < entry.Size; start += splitBytes {
				f.Splits = append(f.Splits, split{at.Path, entry.Size, start, min(start+splitBytes, entry.Size)})
			}
		}
	}
	return nil
}

func (f *files) each(ctx context.Context, fs storage.FS, threads int, visit func(*column.Batch) error) error {
	spec, request := format.Spec{Zone: time.UTC}, format.Request{}
	if f.Zone != "" {
		if spec.Zone = java.Zone(f.Zone); spec.Zone == nil {
			return fmt.Errorf("the cluster's time zone %q is not known here: set spark.sql.session.timeZone", f.Zone)
		}
	}
	for i, t := range f.Types {
		spec.Columns, request.Columns = append(spec.Columns, column.Field{Name: fileColumn(i), Type: t}), append(request.Columns, i)
	}
	reading := parquet.New(spec)
	if f.IsORC {
		reading, visit = orc.New(spec), secondLost.refusing(visit)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for _, part := range f.Splits {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			file, err := fs.Open(ctx, part.Path)
			if err != nil {
				return err
			}
			defer file.Close()
			reader, err := reading.NewReader(format.Split{File: file, Name: part.Path, Size: part.Size, Start: part.Start, End: part.End}, request)
			if err != nil {
				return err
			}
			err = column.Each(reader, func(batch *column.Batch) error { return cmp.Or(visit(batch), context.Cause(ctx)) })
			return errors.Join(err, reader.Close())
		})
	}
	return group.Wait()
}
