package webhdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strconv"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/storage"
)

// file makes a request for each read, and takes its whole answer at once.
type file struct {
	fs   *FS
	ctx  context.Context
	path string
}

// Open implements storage.FS.
func (f *FS) Open(ctx context.Context, path string) (storage.File, error) {
	return file{f, ctx, path}, nil
}

func (f file) ReadAt(p []byte, offset int64) (n int, err error) {
	response, err := f.fs.request(f.ctx, http.MethodGet, f.path,
		op("OPEN", "offset", strconv.FormatInt(offset, 10), "length", strconv.Itoa(len(p))), nil)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) || hadoop.IsSilence(err) || f.checkEnd(offset) != nil {
			return 0, err
		}
		return 0, io.EOF // each server has its own way to fail at that
	}
	defer discard(response)
	for read := 0; n < len(p) && err == nil; n += read {
		read, err = response.Body.Read(p[n:])
	}
	switch {
	case n == len(p):
		return n, nil
	case err != io.EOF: //nolint:errorlint // an answer that is known to have broken off gives another error
		return n, hadoop.Unreachable(f.ctx, err)
	case n == len(p)-1 && (response.TransferEncoding != nil || response.ContentLength >= 0):
		return n, io.EOF // a small file is asked for with a byte more than was listed, and a second call would double its cost
	default: // without a length a broken answer looks whole, and a proxy may have given it one since
		return n, cmp.Or(f.checkEnd(offset+int64(n)), io.EOF)
	}
}

// checkEnd makes sure that the file has nothing from an offset on.
func (f file) checkEnd(offset int64) error {
	entry, err := f.fs.Stat(f.ctx, f.path)
	if err == nil && (entry.IsFolder || entry.Size > offset) {
		return fault.Temporary.Errorf("the answer breaks off at byte %d of %d", offset, entry.Size)
	}
	return err
}

func (file) Close() error { return nil }
