package codec

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"math/big"
	"math/bits"
	"runtime"
	"sync/atomic"
)

// A bzip2 stream is "BZh", a digit, blocks and an end. Each of those starts, at any bit, with a mark and a checksum:
// a block's own, and at the end a mix of them all. So a block can be cut out and expanded as a stream by itself.
const (
	bzip2Block, bzip2End = 0x314159265359, 0x177245385090
	markBits, sumBits    = 48, 32
	bzip2Header          = 'B'<<24 | 'Z'<<16 | 'h'<<8 | '9'

	longestSegment = 4 << 20 // bytes; a block holds 900 kB
	mostFalseMarks = 8       // in one block
)

var errBzip2 = errors.New("the bzip2 stream's header, marks or checksum are wrong")

// segmentsAhead counts those of all readers, so that many files at once take no more memory than one.
var segmentsAhead atomic.Int64

// segment is the bits from one mark to the next. Data may look like a mark, so a block may be several segments.
type segment struct {
	bits   *big.Int
	length int

	expanded chan struct{} // closed once plain and err are set
	plain    []byte
	err      error
}

// field returns up to 64 bits from an offset on, or 0 if there are not so many.
func (s *segment) field(at, width int) (value uint64) {
	for i := 0; i < width && at >= 0 && at+width <= s.length; i++ {
		value = value<<1 | uint64(s.bits.Bit(s.length-1-at-i))
	}
	return value
}

func (s *segment) join(more *big.Int, length int) *segment {
	joined := new(big.Int).Lsh(s.bits, uint(length))
	return &segment{bits: joined.Or(joined, more), length: s.length + length}
}

func (s *segment) expand() {
	if s.field(0, markBits) != bzip2Block {
		return
	}
	stream := (&segment{bits: big.NewInt(bzip2Header)}).join(s.bits, s.length).
		join(big.NewInt(bzip2End), markBits).join(big.NewInt(int64(s.field(markBits, sumBits))), sumBits)
	s.plain, s.err = io.ReadAll(bzip2.NewReader(bytes.NewReader(stream.join(new(big.Int), -stream.length&7).bits.Bytes())))
}

// bzip2Reader expands blocks on all cores, since bzip2 is many times slower than whatever reads its text.
type bzip2Reader struct {
	in     *bufio.Reader
	uncut  []byte
	skip   int    // the bits of uncut that were in the last segment
	recent uint64 // the last bits read
	err    error  // of in

	ahead    []*segment
	inStream bool
	sum      uint32
	plain    []byte
	failure  error // lasts, so that no caller reads on past a damaged block
}

func newParallelBzip2Reader(in *bufio.Reader) (io.ReadCloser, error) {
	return &bzip2Reader{in: in}, nil
}

// cut reads up to the next mark, or to the end.
func (r *bzip2Reader) cut() *segment {
	for r.err == nil {
		var c byte
		if c, r.err = r.in.ReadByte(); r.err != nil {
			break
		}
		if r.uncut, r.recent = append(r.uncut, c), r.recent<<8|uint64(c); len(r.uncut) > longestSegment {
			r.err = errBzip2
		}
		for shift := range 8 {
			if mark := r.recent >> shift & (1<<markBits - 1); mark == bzip2Block || mark == bzip2End {
				return r.take(max(r.skip, 8*len(r.uncut)-shift-markBits))
			}
		}
	}
	return r.take(8 * len(r.uncut))
}

func (r *bzip2Reader) take(end int) *segment {
	s := &segment{bits: new(big.Int).SetBytes(r.uncut), length: end - r.skip, expanded: make(chan struct{})}
	s.bits.Rsh(s.bits, uint(8*len(r.uncut)-end))
	if r.uncut, r.skip = append(r.uncut[:0], r.uncut[end/8:]...), end%8; r.skip > 0 {
		r.uncut[0] &= 0xff >> r.skip
	}
	return s
}

// next returns the next segment once it is expanded, or nil.
func (r *bzip2Reader) next() *segment {
	for r.err == nil && (len(r.ahead) == 0 || segmentsAhead.Load() <= int64(2*runtime.GOMAXPROCS(0))) {
		s := r.cut()
		r.ahead = append(r.ahead, s)
		segmentsAhead.Add(1)
		go func() {
			s.expand()
			close(s.expanded)
		}()
	}
	if len(r.ahead) == 0 {
		return nil
	}
	s := r.ahead[0]
	<-s.expanded
	r.ahead[0], r.ahead = nil, r.ahead[1:]
	segmentsAhead.Add(-1)
	return s
}

func (r *bzip2Reader) Read(p []byte) (int, error) {
	for len(r.plain) == 0 && r.failure == nil {
		r.failure = r.advance()
	}
	n := copy(p, r.plain)
	r.plain = r.plain[n:]
	return n, r.failure
}

// advance takes the next segment.
func (r *bzip2Reader) advance() error {
	s := r.next()
	if s == nil && !r.inStream {
		return r.err
	}
	switch err := r.follow(s); {
	case err != nil && r.err != nil && !errors.Is(r.err, io.EOF):
		return r.err
	case err != nil && r.err != nil && len(r.ahead) == 0:
		return io.ErrUnexpectedEOF
	default:
		return err
	}
}

// follow takes a block's text, or checks what lies between blocks.
func (r *bzip2Reader) follow(s *segment) error {
	header := 0 // its offset
	switch {
	case s == nil:
		return io.ErrUnexpectedEOF
	case r.inStream && s.field(0, markBits) == bzip2Block:
		for joined := 0; s.err != nil; joined++ {
			rest := r.next()
			if rest == nil || joined == mostFalseMarks {
				return s.err
			}
			s = s.join(rest.bits, rest.length)
			s.expand()
		}
		r.plain, r.sum = s.plain, bits.RotateLeft32(r.sum, 1)^uint32(s.field(markBits, sumBits))
		return nil
	case r.inStream:
		if header = markBits + sumBits; s.length < header || uint32(s.field(markBits, sumBits)) != r.sum {
			return errBzip2
		}
		if r.inStream, r.sum = false, 0; s.length-header < 8 && len(r.ahead) == 0 && errors.Is(r.err, io.EOF) {
			return nil
		}
		header += (s.length - header) % 8
	}
	if r.inStream = true; s.length-header != 32 || bzip2Header-s.field(header, 32) > '9'-'1' {
		return errBzip2
	}
	return nil
}

func (r *bzip2Reader) Close() error {
	segmentsAhead.Add(-int64(len(r.ahead)))
	r.ahead = nil
	return nil
}
