// Package table joins the catalog, the storage and the formats: it reads tables in splits and changes them by commits.
package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/storage"
)

// Warehouse is the tables of one catalog.
type Warehouse struct {
	Catalog catalog.Catalog
	// Moves is nil if the catalog moves the folders of what it renames. TemporaryMoves is for temporary tables.
	Moves, TemporaryMoves catalog.MoveLog
	// Mount returns the file system of a location.
	Mount   func(storage.Location) (storage.FS, error)
	Scratch string // a local folder in which files are finished
	// Precious places are never deleted along with a folder that holds them, as a mistyped LOCATION would have it.
	Precious []storage.Location
}

// Env is what a session adds to the catalog's description of files.
type Env struct {
	Settings map[string]string
	Zone     *time.Location
	Patterns map[string]string                     // by the SerDe class that each stands for
	ReadFile func(location string) ([]byte, error) // for a schema that a property points to
	// Misfit, if set, is told once of each line that a scan cannot fit to its table. Several threads call it at once.
	Misfit func(file string, offset int64, line []byte)
}

// place is a location with its file system.
type place struct {
	storage.Location
	fs storage.FS
}

func (w *Warehouse) place(location string) (place, error) {
	if location == "" {
		return place{}, fault.Query.Errorf("the catalog gives no location for the files")
	}
	parsed := storage.ParseLocation(location)
	files, err := w.Mount(parsed)
	return place{parsed, files}, err
}

// maxSchemaFile limits what ReadFile takes into memory.
const maxSchemaFile = 16 << 20

// ReadFile returns the whole of a small file.
func (w *Warehouse) ReadFile(ctx context.Context, location storage.Location) ([]byte, error) {
	files, err := w.Mount(location)
	if err != nil {
		return nil, err
	}
	entry, err := files.Stat(ctx, location.Path)
	if err != nil {
		return nil, err
	}
	if entry.IsFolder || entry.Size > maxSchemaFile {
		return nil, fmt.Errorf("%s must be a file of at most %d MiB", location, maxSchemaFile>>20)
	}
	file, err := files.Open(ctx, location.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, entry.Size))
}

func (p place) join(names ...string) place { return place{p.Join(names...), p.fs} }

func (p place) exists(ctx context.Context) (bool, error) {
	_, err := p.fs.Stat(ctx, p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// visible lists what Hive sees in a folder. To Hive a missing folder is an empty one.
func (p place) visible(ctx context.Context) ([]storage.Entry, error) {
	entries, err := p.fs.List(ctx, p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var visible []storage.Entry
	for _, entry := range entries {
		if !storage.IsHidden(entry.Name) {
			visible = append(visible, entry)
		}
	}
	return visible, err
}

// removeIfEmpty tidies away a folder with nothing in it, not even hidden files.
func (p place) removeIfEmpty(ctx context.Context) error {
	if err := p.fs.Remove(ctx, p.Path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// CheckDeletable refuses to empty a folder that holds something precious.
func (w *Warehouse) CheckDeletable(folder storage.Location) error {
	for _, precious := range w.Precious {
		if folder.MayHold(precious) {
			return fault.Query.Errorf("refusing to delete what is in %s, because that includes %s: "+
				"use a folder of its own", folder, precious)
		}
	}
	return nil
}

// parallelCalls is how many folders are listed, or files uploaded, renamed or fetched, at once.
const parallelCalls = 8

// together makes several calls at a time, and begins no more once one has failed.
func together(calls []func() error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(parallelCalls)
	for i := 0; i < len(calls) && failed.Err() == nil; i++ {
		group.Go(calls[i])
	}
	return group.Wait()
}
