package hbase

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"hiveport/internal/format"
	"hiveport/internal/format/hfile"
	"hiveport/internal/storage"
	"hiveport/internal/storage/local"
)

// place is a location with its file system.
type place struct {
	storage.Location
	fs storage.FS
}

func localPlace(path string) place { return place{storage.Local(path), local.FS{}} }

func (p place) join(names ...string) place { return place{p.Join(names...), p.fs} }

// visible lists a folder, but for hidden names. A missing folder is empty.
func (p place) visible(ctx context.Context) ([]storage.Entry, error) {
	entries, err := p.fs.List(ctx, p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(entries, func(e storage.Entry) bool { return storage.IsHidden(e.Name) }), err
}

// withReader opens the HFile at p for the length of use.
func (p place) withReader(ctx context.Context, size int64, use func(*hfile.Reader) error) error {
	handle, err := p.fs.Open(ctx, p.Path)
	if err != nil {
		return err
	}
	defer handle.Close()
	reader, err := hfile.Open(handle, size, p.String())
	if err != nil {
		return err
	}
	return use(reader)
}

// file is an HFile on its way into a table. Servers are only ever given a copy to move, so whatever
// becomes of a call, the origin is still there to be loaded again.
type file struct {
	family      string
	first, last []byte // rows
	size        int64
	origin      place
	foreign     bool // it was found, and not written by this run

	staged   *place // the copy
	direct   bool   // the server is to make the copy
	declines int    // in a row, by one region
	decliner string
	loaded   bool
	pieces   []*file // which stand for it, once it has been cut
}

func (f *file) isLoaded() bool {
	return f.loaded || len(f.pieces) > 0 && !slices.ContainsFunc(f.pieces, func(piece *file) bool { return !piece.isLoaded() })
}

func (f *file) String() string {
	if f.foreign {
		return f.origin.String()
	}
	return fmt.Sprintf("the file of family %s with rows %.80s to %.80s (%s)", f.family, Escape(f.first), Escape(f.last), humanize.Bytes(uint64(f.size)))
}

// copyTo copies the file, by way of a local folder if it is not on this machine.
func (f *file) copyTo(ctx context.Context, to place, folder string) error {
	if f.origin.IsLocal() {
		return to.fs.Put(ctx, storage.Upload{Path: f.origin.Path, Frozen: !f.foreign}, to.Path)
	}
	in, err := f.origin.fs.Open(ctx, f.origin.Path)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.CreateTemp(folder, "copy-")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	_, err = io.CopyBuffer(struct{ io.Writer }{out}, format.Split{File: in, Size: f.size}.From(0), make([]byte, 8<<20))
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	return to.fs.Put(ctx, storage.Upload{Path: out.Name()}, to.Path)
}

// cut writes the file's cells again, as pieces that each fit between two splits.
func (f *file) cut(ctx context.Context, folder string, to *layout) error {
	return f.origin.withReader(ctx, f.size, func(reader *hfile.Reader) error {
		options := to.options(f.family)
		options.Tags = reader.Options.Tags
		c := &cutter{folder: folder, splits: to.splits, options: func(string) hfile.Options { return options }}
		defer c.abandon()
		err := reader.Each(func(cell *hfile.Cell) error {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			default:
				return c.add(cell)
			}
		})
		if err == nil {
			err = c.flush()
		}
		if err != nil {
			return fmt.Errorf("cut %s at the bounds of the regions: %w", f, err)
		}
		f.pieces = c.finished
		return nil
	})
}
