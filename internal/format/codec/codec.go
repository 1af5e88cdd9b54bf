// Package codec holds Hadoop's compression codecs: as streams, and as the single blocks that columnar files hold.
package codec

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Codec is a kind of compressed stream.
type Codec struct {
	Extension string
	Class     string

	// NewReader reads through concatenated streams. One that is cut off gives io.ErrUnexpectedEOF.
	NewReader func(in *bufio.Reader) (io.ReadCloser, error)
	// NewWriter is nil for a codec that is only read. Closing the writer leaves out open.
	NewWriter func(out io.Writer) Writer
}

// Writer compresses one stream, and after Reset another.
type Writer interface {
	io.WriteCloser
	Reset(out io.Writer)
}

const (
	hadoop = "org.apache.hadoop.io.compress."
	// The level that costs a third of the time of zlib's default, for a few percent in size.
	deflateLevel = 4
	// zstd's own tools stop here too, unless told otherwise.
	maxZstdWindow = 128 << 20
)

var codecs = []Codec{
	{".deflate", hadoop + "DefaultCodec", newZlibReader, newZlibWriter},
	{".deflate", hadoop + "DeflateCodec", newZlibReader, newZlibWriter},
	{".gz", hadoop + "GzipCodec", newGzipReader, newGzipWriter},
	{".bz2", hadoop + "BZip2Codec", newBzip2Reader, nil},
	{".zst", hadoop + "ZStandardCodec", newZstdReader, newZstdWriter},
	{".snappy", hadoop + "SnappyCodec", framedReader(Snappy), framedWriter(AppendSnappy)},
	{".lz4", hadoop + "Lz4Codec", framedReader(LZ4), framedWriter(AppendLZ4)},
}

// ForFile returns the codec that a file's extension names, or nil for a file that is not compressed.
func ForFile(name string) (*Codec, error) {
	extension := path.Ext(name)
	if extension == ".lzo" || extension == ".lzo_deflate" {
		return nil, errors.New("LZO text is not supported: compress the file with gzip or zstd instead")
	}
	if extension == ".bz2" { // inside a SequenceFile its streams are too short to share out
		return &Codec{Extension: extension, NewReader: newParallelBzip2Reader}, nil
	}
	for i := range codecs {
		if codecs[i].Extension == extension {
			return &codecs[i], nil
		}
	}
	return nil, nil
}

// ForClass returns the codec with this Java class name.
func ForClass(class string) (*Codec, error) {
	for i := range codecs {
		if codecs[i].Class == class {
			return &codecs[i], nil
		}
	}
	return nil, fmt.Errorf("the codec %.100q is not supported: choose %sDefaultCodec, GzipCodec, ZStandardCodec, SnappyCodec or Lz4Codec",
		class, hadoop)
}

// ForOutput returns the codec that a session's settings choose for new files, or nil for none.
func ForOutput(settings map[string]string) (*Codec, error) {
	if !strings.EqualFold(strings.TrimSpace(settings["hive.exec.compress.output"]), "true") {
		return nil, nil
	}
	codec, err := ForClass(strings.TrimSpace(cmp.Or(
		settings["mapreduce.output.fileoutputformat.compress.codec"], settings["mapred.output.compression.codec"], codecs[0].Class)))
	if err == nil && codec.NewWriter == nil {
		return nil, fmt.Errorf("%s can be read but not written: choose another codec, such as %sGzipCodec", codec.Class, hadoop)
	}
	return codec, err
}

func newGzipReader(in *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(in) }

func newGzipWriter(out io.Writer) Writer {
	w, _ := gzip.NewWriterLevel(out, deflateLevel) // only a bad level fails
	return w
}

func newBzip2Reader(in *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(in)), nil
}

// NewZstdDecoder returns a decoder of streams for one goroutine. Reset gives it its input.
func NewZstdDecoder() *zstd.Decoder {
	// Only a bad option fails.
	r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderLowmem(false))
	return r
}

func newZstdReader(in *bufio.Reader) (io.ReadCloser, error) {
	r := NewZstdDecoder()
	return r.IOReadCloser(), r.Reset(in)
}

func newZstdWriter(out io.Writer) Writer {
	w, _ := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest)) // only a bad option fails
	return w
}

func newZlibWriter(out io.Writer) Writer {
	w, _ := zlib.NewWriterLevel(out, deflateLevel) // only a bad level fails
	return w
}

// zlibReader goes on to the next stream where the library would stop.
type zlibReader struct {
	io.ReadCloser
	in *bufio.Reader
}

func newZlibReader(in *bufio.Reader) (io.ReadCloser, error) {
	r, err := zlib.NewReader(in)
	return zlibReader{r, in}, err
}

func (r zlibReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if errors.Is(err, io.EOF) {
		if _, err = r.in.Peek(1); err == nil {
			err = r.ReadCloser.(zlib.Resetter).Reset(r.in, nil)
		}
	}
	return n, err
}
