// Package storage is the contract that every file system meets. Each one is a package below it.
package storage

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"time"
)

// FS is a file system. Paths are absolute, separated by "/" and not escaped. A missing path gives an error
// that wraps fs.ErrNotExist, and one in the way wraps fs.ErrExist. It is safe for concurrent use.
type FS interface {
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns a folder's entries, sorted by name.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Open may leave it to the first read to find that the file is missing.
	Open(ctx context.Context, path string) (File, error)
	// Put durably copies a finished local file to a new path whose folder exists.
	Put(ctx context.Context, from Upload, path string) error
	MkdirAll(ctx context.Context, folder string) error
	// MkdirMode is MkdirAll that gives a new folder these permissions, whatever the umask.
	MkdirMode(ctx context.Context, folder string, mode fs.FileMode) error
	// Rename atomically moves a file or folder to a new path whose folder exists.
	Rename(ctx context.Context, from, to string) error
	// RemoveAll removes a file or a whole folder. A missing one is no error.
	RemoveAll(ctx context.Context, path string) error
	// Remove is RemoveAll that gives fs.ErrExist for a folder with something in it.
	Remove(ctx context.Context, path string) error
	// Trash returns the user's trash folder for a path, or "" if the file system keeps no trash.
	Trash(ctx context.Context, path string) (string, error)
}

// Entry describes a file or folder.
type Entry struct {
	Name     string
	Size     int64
	Modified time.Time
	IsFolder bool
	Mode     fs.FileMode
	ID       uint64 // its inode, or 0 if that is unknown
	// These are known on Hadoop only.
	Owner, Group string `json:"-"`
	Replicas     int    `json:"-"`
}

// Replaces reports whether e is known to be another file than the one that had its name before.
func (e Entry) Replaces(before Entry) bool { return e.ID != before.ID && e.ID != 0 && before.ID != 0 }

// Upload is a local file to copy.
type Upload struct {
	Path   string
	Frozen bool // nobody will change it, so a hard link is as good as a copy
	// Fleeting says that the copy need not outlast a crash of this machine.
	Fleeting bool
}

// File is an open file. ReadAt is safe for concurrent use.
type File interface {
	io.ReaderAt
	io.Closer
}

// WillRead tells a file that is about to be read in order from start to end, or a little further,
// so that it can ask for all of that at once if it gains by that. It must come before the reads.
func WillRead(file File, start, end int64) {
	if ahead, ok := file.(interface{ WillRead(start, end int64) }); ok {
		ahead.WillRead(start, end)
	}
}

// IsHidden reports whether Hive ignores a file or folder of this name.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }
