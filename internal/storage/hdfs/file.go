package hdfs

import (
	"context"
	"errors"
	"io"
	"sync"
	"syscall"

	gohdfs "github.com/colinmarc/hdfs/v2"

	"hiveport/internal/storage"
)

// file keeps a DataNode's stream open for a read that goes on where the last one ended.
type file struct {
	fs   *FS
	ctx  context.Context
	path string

	mu   sync.Mutex
	idle *stream
}

// stream never seeks once it has read: going backwards, the library may land in the wrong block.
type stream struct {
	*gohdfs.FileReader
	client  *client
	offset  int64
	started bool
}

// Open implements storage.FS.
func (f *FS) Open(ctx context.Context, path string) (storage.File, error) {
	opened := &file{fs: f, ctx: ctx, path: path}
	first, err := opened.newStream()
	if err != nil {
		return nil, err
	}
	opened.idle = first
	return opened, nil
}

func (f *file) newStream() (*stream, error) {
	s := &stream{}
	return s, f.fs.with(f.ctx, func(client *client) (err error) {
		s.client = client
		if s.FileReader, err = client.Open(f.path); err != nil {
			return err
		}
		if s.Stat().IsDir() {
			return refusal{syscall.EISDIR}
		}
		return checkReplicated(s.Stat())
	})
}

// swap puts a stream, or nil, in the place of the idle one.
func (f *file) swap(s *stream) *stream {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, f.idle = f.idle, s
	return s
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	s := f.swap(nil)
	if s == nil || s.started && s.offset != offset {
		s.close()
		if s, err = f.newStream(); err != nil {
			return 0, err
		}
	}
	if !s.started && offset >= s.Stat().Size() {
		s.close()
		return 0, io.EOF
	}
	defer s.client.watch(f.ctx)()
	if !s.started {
		_, err = s.Seek(offset, io.SeekStart)
	}
	for read := 0; n < len(p) && err == nil; n += read {
		read, err = s.Read(p[n:])
	}
	s.started, s.offset = true, offset+int64(n)
	if err == nil || errors.Is(err, io.EOF) && s.offset >= s.Stat().Size() {
		f.swap(s).close()
		return n, err
	}
	s.close()
	return n, f.fs.explain(f.ctx, err)
}

func (s *stream) close() {
	if s != nil {
		_ = s.Close() // it only hangs up
	}
}

func (f *file) Close() error {
	f.swap(nil).close()
	return nil
}
