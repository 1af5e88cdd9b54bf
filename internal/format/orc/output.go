package orc

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"hiveport/internal/format/columnar"
)

// output is a stream being written. Its methods that encode runs end them, so that a reader can start after any call.
type output struct {
	compress  func(dst, src []byte) []byte // nil without compression
	plain     []byte                       // not yet in a chunk
	chunks    [][]byte
	size      int64  // of the chunks
	packed    []byte // whole bytes of booleans that wait to be encoded
	lastByte  byte   // and the booleans after those
	lastCount int
}

// mark returns the position of the next byte, as a row index gives it.
func (o *output) mark() []int64 {
	o.seal(defaultChunkSize)
	if o.compress == nil {
		return []int64{o.size + int64(len(o.plain))}
	}
	return []int64{o.size, int64(len(o.plain))}
}

// seal makes chunks of the plain bytes for as long as there are at least this many.
func (o *output) seal(least int) {
	rest := o.plain
	for len(rest) >= least {
		plain := rest[:min(len(rest), defaultChunkSize)]
		chunk := o.chunk(plain)
		o.chunks, o.size, rest = append(o.chunks, chunk), o.size+int64(len(chunk)), rest[len(plain):]
	}
	if len(rest) < len(o.plain) {
		o.plain = append(o.plain[:0], rest...)
	}
}

var compressedChunks = sync.Pool{New: func() any { return new([]byte) }}

func (o *output) chunk(plain []byte) []byte {
	if o.compress == nil {
		return slices.Clone(plain)
	}
	scratch := compressedChunks.Get().(*[]byte)
	defer compressedChunks.Put(scratch)
	chunk := o.compress(append((*scratch)[:0], 0, 0, 0), plain)
	header := (len(chunk) - chunkHeaderSize) << 1
	if header >= len(plain)<<1 {
		chunk, header = append(chunk[:chunkHeaderSize], plain...), len(plain)<<1|1
	}
	chunk[0], chunk[1], chunk[2] = byte(header), byte(header>>8), byte(header>>16)
	*scratch = chunk
	return slices.Clone(chunk)
}

// finish returns the stream's chunks and their length, and empties it.
func (o *output) finish() (chunks [][]byte, size int64) {
	if o.lastCount > 0 {
		o.packed, o.lastCount = append(o.packed, o.lastByte<<(8-o.lastCount)), 0
	}
	o.flushPacked()
	o.seal(1)
	chunks, size = o.chunks, o.size
	o.chunks, o.size = nil, 0
	return chunks, size
}

func (o *output) addBoolean(value bool) {
	o.lastByte <<= 1
	if value {
		o.lastByte |= 1
	}
	if o.lastCount++; o.lastCount == 8 {
		o.packed, o.lastCount = append(o.packed, o.lastByte), 0
	}
}

func (o *output) addTrues(n int) {
	for ; n > 0 && o.lastCount > 0; n-- {
		o.addBoolean(true)
	}
	for range n / 8 {
		o.packed = append(o.packed, 0xff)
	}
	for range n % 8 {
		o.addBoolean(true)
	}
}

// flushPacked encodes the bytes that wait as runs.
func (o *output) flushPacked() {
	for values := o.packed; len(values) > 0; {
		n := repeats(values, maxByteRun)
		if n >= minRepeat {
			o.plain = append(o.plain, byte(n-minRepeat), values[0])
		} else {
			n = beforeRepeats(values, 128, minRepeat)
			o.plain = append(append(o.plain, byte(-n)), values[:n]...)
		}
		values = values[n:]
	}
	o.packed = o.packed[:0]
}

// repeats returns how often the first value occurs in a row, up to limit.
func repeats[T comparable](values []T, limit int) int {
	n := 1
	for n < min(len(values), limit) && values[n] == values[0] {
		n++
	}
	return n
}

// beforeRepeats returns how many values, up to limit, come before one that occurs so many times in a row.
func beforeRepeats[T comparable](values []T, limit, times int) int {
	values = values[:min(len(values), limit)]
	for i, same := 1, 1; i < len(values); i++ {
		if same++; values[i] != values[i-1] {
			same = 1
		}
		if same == times {
			return max(1, i+1-times)
		}
	}
	return len(values)
}

const (
	maxShortRepeat = 7 + minRepeat
	worthARun      = 8 // fewer repeats do not pay for ending a run of other values
)

// addInts encodes runs of version 2, and spoils values.
func (o *output) addInts(values []int64, signed bool) {
	for len(values) > 0 {
		n := repeats(values, maxRun)
		if n < minRepeat {
			n = beforeRepeats(values, maxRun, worthARun)
		}
		o.addRun(values[:n], signed)
		values = values[n:]
	}
}

func zigzag(n int64) uint64 { return uint64(n<<1 ^ n>>63) }

func (o *output) addRun(run []int64, signed bool) {
	first := uint64(run[0])
	if signed {
		first = zigzag(run[0])
	}
	step, stepBits, ok := steps(run)
	switch {
	case ok && step == 0 && stepBits == 0 && len(run) <= maxShortRepeat:
		size := max(1, (bits.Len64(first)+7)/8)
		o.plain = append(o.plain, byte((size-1)<<3|(len(run)-minRepeat)))
		o.pack([]int64{int64(first)}, uint(8*size))
	case ok:
		code := 0
		if stepBits > 0 {
			code = widthCode(max(2, stepBits)) // code 0 means a constant step
		}
		o.addHeader(deltaRun, code, len(run))
		o.plain = binary.AppendVarint(binary.AppendUvarint(o.plain, first), step)
		if code > 0 {
			for i := len(run) - 1; i >= 2; i-- {
				run[i] = (run[i] - run[i-1]) * (step>>63 | 1)
			}
			o.pack(run[2:], uint(widths[code]))
		}
	default:
		var all uint64
		for i, n := range run {
			if signed {
				run[i] = int64(zigzag(n))
			}
			all |= uint64(run[i])
		}
		code := widthCode(bits.Len64(all))
		o.addHeader(directRun, code, len(run))
		o.pack(run, uint(widths[code]))
	}
}

// steps reports whether a run only rises or only falls, its first step, and the bits of the others unless all are equal.
func steps(run []int64) (first int64, width int, ok bool) {
	const safe = 1 << 61 // no difference of such values overflows
	if len(run) < minRepeat || uint64(run[0]+safe) > 2*safe || uint64(run[1]+safe) > 2*safe {
		return 0, 0, false
	}
	first = run[1] - run[0]
	sign, constant := first>>63|1, true
	var all int64
	for i := 2; i < len(run); i++ {
		step := run[i] - run[i-1]
		if step*sign < 0 || uint64(run[i]+safe) > 2*safe {
			return 0, 0, false
		}
		all, constant = all|step*sign, constant && step == first
	}
	if constant {
		return first, 0, true
	}
	return first, max(1, bits.Len64(uint64(all))), first != 0 // the first step must show the direction
}

func (o *output) addHeader(form, code, count int) {
	o.plain = append(o.plain, byte(form<<6|code<<1|(count-1)>>8), byte(count-1))
}

// pack appends values of width bits each, high bit first.
func (o *output) pack(values []int64, width uint) {
	size := (len(values)*int(width) + 7) / 8
	o.plain = slices.Grow(o.plain, size+columnar.Padding)
	room := o.plain[len(o.plain):cap(o.plain)]
	var word uint64
	var used, at uint // bits at the top of word, and where it goes
	for _, value := range values {
		word |= uint64(value) << ((64 - used - width) & 63)
		used += width
		binary.BigEndian.PutUint64(room[at:], word)
		word, at, used = word<<(used&^7), at+used/8, used%8
	}
	o.plain = o.plain[:len(o.plain)+size]
}
