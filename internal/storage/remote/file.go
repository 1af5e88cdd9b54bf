package remote

import (
	"context"
	"io"

	"hiveport/internal/fault"
	"hiveport/internal/storage"
)

// Open implements storage.FS.
func (f *FS) Open(ctx context.Context, path string) (storage.File, error) {
	ctx, cancel := context.WithCancel(ctx)
	opened := &file{fs: f, ctx: ctx, cancel: cancel, path: path}
	err := f.do(ctx, "open", path, func() (err error) {
		opened.once, err = f.Once.Open(ctx, path)
		return err
	})
	if err != nil {
		cancel()
		return nil, err
	}
	return opened, nil
}

// file goes on from where a broken read ended.
type file struct {
	fs     *FS
	ctx    context.Context
	cancel context.CancelFunc
	path   string
	once   storage.File
}

func (f *file) ReadAt(p []byte, offset int64) (done int, err error) {
	var atEnd bool
	err = f.fs.do(f.ctx, "read", f.path, func() error {
		for done < len(p) {
			n, err := f.once.ReadAt(p[done:], offset+int64(done))
			if done, atEnd = done+n, err == io.EOF; atEnd { //nolint:errorlint // only a bare EOF is the file's end
				break
			}
			// A read that got somewhere does not count against the retries.
			if err != nil && (n == 0 || fault.KindOf(err) != fault.Temporary) {
				return err
			}
		}
		return nil
	})
	if atEnd && done < len(p) {
		return done, io.EOF
	}
	return done, err
}

// WillRead is what storage.WillRead calls.
func (f *file) WillRead(start, end int64) { storage.WillRead(f.once, start, end) }

func (f *file) Close() error {
	defer f.cancel()
	return f.once.Close()
}
