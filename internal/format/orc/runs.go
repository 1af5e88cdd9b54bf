package orc

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"hiveport/internal/column"
)

const (
	minRepeat   = 3
	maxByteRun  = 127 + minRepeat
	maxRun      = 512
	maxRunBytes = 4 + 8 + 8*maxRun + 8*31 // a patched run at its widest
)

// The forms of a version 2 run.
const (
	shortRepeatRun = iota
	directRun
	patchedRun
	deltaRun
)

// widths lists the bits of a packed value by their code.
var widths = [32]uint8{
	1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64,
}

// widthCode returns the code of the narrowest width that holds this many bits, at most 64.
func widthCode(bits int) int {
	code, _ := slices.BinarySearch(widths[:], uint8(bits))
	return code
}

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// byteReader decodes runs of bytes, and the booleans that are packed into them.
type byteReader struct {
	*stream
	run     [maxByteRun]byte
	pending []byte
	packed  []byte
	last    byte // the byte whose low bits are the next booleans
	spare   int  // how many
}

func (r *byteReader) read(dst []byte) {
	for len(dst) > 0 {
		if len(r.pending) == 0 && !r.nextRun() {
			clear(dst)
			return
		}
		n := copy(dst, r.pending)
		dst, r.pending = dst[n:], r.pending[n:]
	}
}

func (r *byteReader) nextRun() bool {
	head := r.take(2)
	if head == nil {
		return false
	}
	if control := int(int8(head[0])); control >= 0 {
		r.pending = r.run[:control+minRepeat]
		fill(r.pending, head[1])
	} else {
		r.pending = append(append(r.run[:0], head[1]), r.take(-control-1)...)
	}
	return r.in.err == nil
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// readUnset sets each flag to whether the next boolean is false.
func (r *byteReader) readUnset(flags []bool) {
	flags = r.useSpare(flags)
	r.packed = column.Resized(r.packed, (len(flags)+7)/8)
	r.read(r.packed)
	whole, out := len(flags)/8, unsafecast.Slice[byte](flags)
	for i, b := range r.packed[:whole] {
		// The product has a copy of the byte every nine bits, which puts each of its bits at the top of a byte.
		binary.LittleEndian.PutUint64(out[8*i:], uint64(^b)*0x8040201008040201>>7&0x0101010101010101)
	}
	if whole < len(r.packed) {
		r.last, r.spare = r.packed[whole], 8
		r.useSpare(flags[8*whole:])
	}
}

func (r *byteReader) useSpare(flags []bool) (rest []bool) {
	for ; r.spare > 0 && len(flags) > 0; flags = flags[1:] {
		r.spare--
		flags[0] = r.last>>r.spare&1 == 0
	}
	return flags
}

// intReader decodes runs of integers.
type intReader struct {
	*stream
	signed, v2 bool
	run        [maxRun]int64
	pending    []int64
}

func (r *intReader) read(dst []int64) {
	for len(dst) > 0 {
		var n int
		switch {
		case len(r.pending) > 0:
			n = copy(dst, r.pending)
			r.pending = r.pending[n:]
		case r.in.err != nil:
			clear(dst)
			return
		case len(dst) >= maxRun:
			n = r.nextRun(dst)
		default:
			r.pending = r.run[:r.nextRun(r.run[:])]
		}
		dst = dst[n:]
	}
}

// nextRun decodes a run into room, which holds the longest, and returns its length.
func (r *intReader) nextRun(room []int64) int {
	c := cursor{data: r.peek(maxRunBytes)}
	var run []int64
	if r.v2 {
		run = r.runV2(&c, room)
	} else {
		run = r.runV1(&c, room)
	}
	if !r.advance(&c) {
		return 0
	}
	return len(run)
}

func (r *intReader) value(n uint64) int64 {
	if r.signed {
		return unzigzag(n)
	}
	return int64(n)
}

func (r *intReader) runV1(c *cursor, room []int64) []int64 {
	control := int(int8(c.byte()))
	if control >= 0 {
		step := int64(int8(c.byte()))
		return stepped(room[:control+minRepeat], r.value(c.varint()), step)
	}
	for i := range -control {
		room[i] = r.value(c.varint())
	}
	return room[:-control]
}

func stepped(run []int64, value, step int64) []int64 {
	for i := range run {
		run[i] = value
		value += step
	}
	return run
}

func (r *intReader) runV2(c *cursor, room []int64) []int64 {
	head := c.byte()
	if head>>6 == shortRepeatRun {
		return stepped(room[:head&7+minRepeat], r.value(c.bigEndian(int(head>>3)+1)), 0)
	}
	code, run := head>>1&31, room[:int(head&1)<<8+int(c.byte())+1]
	switch head >> 6 {
	case directRun:
		c.unpack(run, uint(widths[code]))
		if r.signed {
			for i, n := range run {
				run[i] = unzigzag(uint64(n))
			}
		}
	case patchedRun:
		r.patched(c, run, uint(widths[code]))
	default:
		r.deltas(c, run, code)
	}
	return run
}

func (r *intReader) deltas(c *cursor, run []int64, code byte) {
	value, step := r.value(c.varint()), unzigzag(c.varint())
	if code == 0 {
		stepped(run, value, step)
		return
	}
	if len(run) < 2 {
		r.fail("a run of differences has only one value")
		return
	}
	run[0], run[1] = value, value+step
	value += step
	sign, rest := step>>63|1, run[2:]
	c.unpack(rest, uint(widths[code]))
	for i, size := range rest {
		value += sign * size
		rest[i] = value
	}
}

func (r *intReader) patched(c *cursor, run []int64, width uint) {
	third, fourth := c.byte(), c.byte()
	baseBytes, patchWidth, gapWidth := int(third>>5)+1, int(widths[third&31]), int(fourth>>5)+1
	base, signBit := int64(c.bigEndian(baseBytes)), int64(1)<<(8*baseBytes-1)
	if base&signBit != 0 {
		base = -(base &^ signBit)
	}
	if gapWidth+patchWidth > 64 {
		r.fail("a run has patches of %d bits", gapWidth+patchWidth)
		return
	}
	c.unpack(run, width)
	var room [31]int64
	patches := room[:fourth&31]
	c.unpack(patches, uint(widths[widthCode(gapWidth+patchWidth)]))
	var at uint64
	for _, patch := range patches {
		if at += uint64(patch) >> patchWidth; at >= uint64(len(run)) {
			r.fail("a patch lies outside its run")
			return
		}
		run[at] |= patch & (1<<patchWidth - 1) << width
	}
	for i := range run {
		run[i] += base
	}
}

// unpack reads values of width bits each, high bit first. It relies on the padding of borrowed buffers.
func (c *cursor) unpack(dst []int64, width uint) {
	start := c.at
	if c.at += (len(dst)*int(width) + 7) / 8; c.at > len(c.data) {
		return
	}
	src, drop := c.data[start:c.at+8], (64-width)&63
	bit := uint(0)
	if width <= 14 { // four values are within one load
		for ; len(dst) >= 4; dst, bit = dst[4:], bit+4*width {
			word := binary.BigEndian.Uint64(src[bit/8:]) << (bit % 8)
			dst[0], dst[1] = int64(word>>drop), int64(word<<(width&63)>>drop)
			dst[2], dst[3] = int64(word<<(2*width&63)>>drop), int64(word<<(3*width&63)>>drop)
		}
	}
	for i := range dst { // widths past 56 are whole bytes, so one load always holds a value
		dst[i] = int64(binary.BigEndian.Uint64(src[bit/8:]) << (bit % 8) >> drop)
		bit += width
	}
}
