package webhdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"sync/atomic"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/storage"
)

// file asks for a range that will be read in order with one request, since each costs HttpFS as much as ten megabytes do.
// Any other read is a request of its own.
type file struct {
	fs         *FS
	ctx        context.Context
	path       string
	start, end int64 // of that range
	idle       atomic.Pointer[answer]
}

// overshoot is about how far a reader looks beyond its range, for where a row ends.
const overshoot = 300 << 10

// answer is what has not been read of a request's bytes.
type answer struct {
	*http.Response
	offset, end int64
}

// Open implements storage.FS.
func (f *FS) Open(ctx context.Context, path string) (storage.File, error) {
	return &file{fs: f, ctx: ctx, path: path}, nil
}

// WillRead is what storage.WillRead calls.
func (f *file) WillRead(start, end int64) {
	f.start, f.end = start-1, end // a line begins at start if the byte before ends one
}

func (f *file) ReadAt(p []byte, offset int64) (done int, err error) {
	if a := f.idle.Swap(nil); a == nil || a.offset != offset {
		a.close()
	} else if done, err = f.read(a, p); done == len(p) || errors.Is(err, io.EOF) || hadoop.IsSilence(err) {
		return done, err
	}
	// It is no fault if that answer has broken off: a server hangs up on a reader that pauses.
	a, err := f.ask(offset+int64(done), offset+int64(len(p)))
	if err != nil {
		return done, err
	}
	n, err := f.read(a, p[done:])
	return done + n, err
}

func (f *file) ask(offset, end int64) (*answer, error) {
	if offset >= f.start && offset < f.end {
		end = max(end, f.end+overshoot)
	}
	response, err := f.fs.request(f.ctx, http.MethodGet, f.path,
		op("OPEN", "offset", strconv.FormatInt(offset, 10), "length", strconv.FormatInt(end-offset, 10)), nil)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !hadoop.IsSilence(err) && f.checkEnd(offset) == nil {
		err = io.EOF // each server has its own way to fail at that
	}
	return &answer{response, offset, end}, err
}

// read fills p as far as the answer was asked to go, and keeps what is left of that for the next read.
func (f *file) read(a *answer, p []byte) (n int, err error) {
	p = p[:min(int64(len(p)), a.end-a.offset)]
	for read := 0; n < len(p) && err == nil; n += read {
		read, err = a.Body.Read(p[n:])
	}
	if a.offset += int64(n); n == len(p) && a.offset < a.end {
		f.idle.Swap(a).close()
		return n, nil
	}
	switch a.close(); {
	case n == len(p):
		return n, nil
	case err != io.EOF: //nolint:errorlint // an answer that is known to have broken off gives another error
		return n, hadoop.Unreachable(f.ctx, err)
	case a.offset == int64(n) && a.offset == a.end-1 && (a.TransferEncoding != nil || a.ContentLength >= 0):
		return n, io.EOF // a small file is asked for whole, with a byte more than was listed, and a second call would double its cost
	default: // without a length a broken answer looks whole, and a proxy may have given it one since
		return n, cmp.Or(f.checkEnd(a.offset), io.EOF)
	}
}

// checkEnd makes sure that the file has nothing from an offset on.
func (f *file) checkEnd(offset int64) error {
	entry, err := f.fs.Stat(f.ctx, f.path)
	if err == nil && (entry.IsFolder || entry.Size > offset) {
		return fault.Temporary.Errorf("the answer breaks off at byte %d of %d", offset, entry.Size)
	}
	return err
}

// close reads a short rest, so that the connection serves again.
func (a *answer) close() {
	if a == nil {
		return
	}
	if a.end-a.offset <= overshoot {
		_, _ = io.CopyN(io.Discard, a.Body, overshoot+1)
	}
	_ = a.Body.Close()
}

func (f *file) Close() error {
	f.idle.Swap(nil).close()
	return nil
}
