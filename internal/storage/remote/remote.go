// Package remote makes a file system that is reached over a network keep the storage contract when calls fail.
package remote

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/storage"
)

// FS implements storage.FS by repeating the calls of one that tries each once. That one may leave it to this
// to check that the new path of Put and Rename is free, and that the folder of MkdirMode is new.
type FS struct {
	Once  storage.FS
	Name  string // such as "hdfs://name:8020", to put before paths in errors
	Retry func(ctx context.Context, try func() error) error
}

func (f *FS) do(ctx context.Context, action, path string, try func() error) error {
	err := f.Retry(ctx, func() error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return try()
	})
	if err != nil {
		return &fs.PathError{Op: action, Path: f.Name + path, Err: err}
	}
	return nil
}

// look tries once to find out whether a path exists.
func (f *FS) look(ctx context.Context, path string) (entry storage.Entry, exists bool, err error) {
	if entry, err = f.Once.Stat(ctx, path); errors.Is(err, fs.ErrNotExist) {
		return entry, false, nil
	}
	return entry, err == nil, err
}

// Stat implements storage.FS.
func (f *FS) Stat(ctx context.Context, path string) (entry storage.Entry, err error) {
	err = f.do(ctx, "look at", path, func() error {
		entry, err = f.Once.Stat(ctx, path)
		return err
	})
	return entry, err
}

// List implements storage.FS.
func (f *FS) List(ctx context.Context, folder string) (entries []storage.Entry, err error) {
	err = f.do(ctx, "list", folder, func() error {
		entries, err = f.Once.List(ctx, folder)
		return err
	})
	// HDFS compares signed bytes.
	slices.SortFunc(entries, func(a, b storage.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// Put implements storage.FS. After a failure it looks at what arrived: all, or a part that has to go.
func (f *FS) Put(ctx context.Context, from storage.Upload, path string) error {
	local, err := os.Stat(from.Path)
	if err != nil {
		return err
	}
	var begun, cut bool
	return f.do(ctx, "write", path, func() error {
		entry, exists, err := f.look(ctx, path)
		switch {
		case err != nil:
			return err
		case exists && !begun:
			return fs.ErrExist
		case exists && entry.Size == local.Size():
			return nil
		case exists:
			if err := f.Once.Remove(ctx, path); err != nil {
				return err
			}
		}
		cut, begun = begun, true
		if err = f.Once.Put(ctx, from, path); cut && errors.Is(err, fs.ErrExist) { // the earlier request arrived late
			return fault.Temporary.Errorf("%w", err)
		}
		return err
	})
}

// Rename implements storage.FS. After a failure it looks at both paths to see whether only the reply was lost.
func (f *FS) Rename(ctx context.Context, from, to string) error {
	var sent, unanswered bool
	return f.do(ctx, "rename", from+" to "+to, func() error {
		_, taken, err := f.look(ctx, to)
		if err != nil {
			return err
		}
		if !taken {
			unanswered, sent = sent, true
			if err = f.Once.Rename(ctx, from, to); !unanswered || !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			_, err = f.Once.Stat(ctx, to) // the earlier request may have arrived late
			return err
		}
		if sent {
			if _, stays, err := f.look(ctx, from); !stays {
				return err
			}
		}
		return fs.ErrExist
	})
}

// MkdirAll implements storage.FS.
func (f *FS) MkdirAll(ctx context.Context, folder string) error {
	return f.mkdir(ctx, folder, func() error { return f.Once.MkdirAll(ctx, folder) })
}

// MkdirMode implements storage.FS.
func (f *FS) MkdirMode(ctx context.Context, folder string, mode fs.FileMode) error {
	return f.mkdir(ctx, folder, func() error { return f.Once.MkdirMode(ctx, folder, mode) })
}

func (f *FS) mkdir(ctx context.Context, folder string, create func() error) error {
	var begun bool
	return f.do(ctx, "make the folder", folder, func() error {
		if !begun {
			if entry, _, err := f.look(ctx, folder); err != nil || entry.IsFolder {
				return err
			}
		}
		begun = true
		return create()
	})
}

// RemoveAll implements storage.FS.
func (f *FS) RemoveAll(ctx context.Context, path string) error {
	return f.do(ctx, "delete", path, func() error { return f.Once.RemoveAll(ctx, path) })
}

// Remove implements storage.FS.
func (f *FS) Remove(ctx context.Context, path string) error {
	return f.do(ctx, "delete", path, func() error { return f.Once.Remove(ctx, path) })
}

// Trash implements storage.FS.
func (f *FS) Trash(ctx context.Context, path string) (trash string, err error) {
	err = f.do(ctx, "find the trash for", path, func() error {
		trash, err = f.Once.Trash(ctx, path)
		return err
	})
	return trash, err
}
