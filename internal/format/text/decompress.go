package text

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"hiveport/internal/format"
	"hiveport/internal/format/codec"
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// decompressor works ahead in a goroutine of its own, so that a file which cannot be split still uses two cores.
type decompressor struct {
	ready   chan []byte // closed after err is set
	stop    chan struct{}
	err     error
	current []byte
	unread  []byte
}

func decompress(compression *codec.Codec, file *format.SplitReader) io.ReadCloser {
	d := &decompressor{ready: make(chan []byte, 4), stop: make(chan struct{})}
	go func() {
		defer close(d.ready)
		in := bufio.NewReaderSize(file, bufferSize)
		if d.err = d.run(compression, in); !errors.Is(d.err, io.EOF) {
			d.err = fmt.Errorf("at byte %d: damaged or cut-off %s data: %w", file.Offset-int64(in.Buffered()), compression.Extension, d.err)
		}
	}()
	return d
}

func (d *decompressor) run(compression *codec.Codec, in *bufio.Reader) error {
	plain, err := compression.NewReader(in)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	defer plain.Close()
	for err == nil {
		buffer, filled := buffers.Get().(*[bufferSize]byte), 0
		for n := 0; filled < bufferSize && err == nil; filled += n {
			n, err = plain.Read(buffer[filled:bufferSize])
		}
		select {
		case d.ready <- buffer[:filled]:
		case <-d.stop:
			return io.EOF
		}
	}
	return err
}

func (d *decompressor) Read(p []byte) (int, error) {
	if len(d.unread) == 0 {
		if d.current != nil {
			buffers.Put((*[bufferSize]byte)(d.current[:cap(d.current)]))
		}
		if d.current = <-d.ready; d.current == nil {
			return 0, d.err
		}
		d.unread = d.current
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

// Close waits for the goroutine, because the caller is about to close the file.
func (d *decompressor) Close() error {
	close(d.stop)
	for buffer := range d.ready {
		buffers.Put((*[bufferSize]byte)(buffer[:cap(buffer)]))
	}
	return nil
}
