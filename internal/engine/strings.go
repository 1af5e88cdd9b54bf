package engine

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
	fastutf8 "github.com/segmentio/asm/utf8"

	"hiveport/internal/column"
	"hiveport/internal/plan"
)

// duckString is DuckDB's duckdb_string_t on a little-endian machine. A short string fills the last twelve bytes,
// padded with zeros; a longer one keeps four of them as a prefix, and the rest is its address.
type duckString struct {
	length uint32
	prefix uint32
	rest   uint64
}

const (
	shortLength = 12
	highBits    = 0x8080808080808080
	// longBlock is how many bytes of long strings go to DuckDB in one call: few enough to stay in the cache.
	longBlock = 128 << 10
)

func (s *duckString) bytes() []byte {
	if s.length <= shortLength {
		return unsafe.Slice((*byte)(unsafe.Pointer(&s.prefix)), s.length)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&s.rest)), s.length)
}

func readStrings(vector duckdb.Vector, v *column.Vector) {
	strings := values[duckString](vector, v.Len())
	null, out := v.Null[:len(strings)], v.Bytes[:len(strings)]
	for i := range strings {
		if null[i] {
			out[i] = nil
		} else {
			out[i] = strings[i].bytes()
		}
	}
}

func restoreStrayBytes(v *column.Vector) {
	var restored []byte
	for i, s := range v.Bytes {
		if bytes.IndexByte(s, plan.StandInLead) >= 0 {
			restored = plan.AppendUnescaped(restored[:0], s)
			v.Bytes[i] = v.Keep(restored)
		}
	}
}

func needsEscaping(s []byte) bool {
	text := fastutf8.Validate(s)
	return !text.IsASCII() && (!text.IsUTF8() || bytes.IndexByte(s, plan.StandInLead) >= 0)
}

func (w *vectorWriter) writeStrings(vector duckdb.Vector, v *column.Vector) {
	if w.copyStrings(vector, v.Bytes) || v.Type.Kind == column.Binary {
		return
	}
	w.standIns.Store(true)
	escaped := slices.Clone(v.Bytes)
	for i, s := range escaped {
		if needsEscaping(s) {
			escaped[i] = plan.AppendEscaped(nil, s)
		}
	}
	w.copyStrings(vector, escaped)
}

// shortMasks keeps the first n bytes of a short string.
var shortMasks = func() (masks [shortLength + 1]duckString) {
	for n := range masks {
		masks[n] = duckString{prefix: 1<<(8*min(n, 4)) - 1, rest: 1<<(8*max(n-4, 0)) - 1}
	}
	return masks
}()

// copyStrings reports whether none of the strings needs escaping.
func (w *vectorWriter) copyStrings(vector duckdb.Vector, strings [][]byte) (clean bool) {
	out := values[duckString](vector, len(strings))
	clean = true
	var seen uint64 // the bytes of the short strings, ORed together
	for i, s := range strings {
		n := len(s)
		if n >= longBlock {
			duckdb.UnsafeVectorAssignStringElementLen(vector, duckdb.IdxT(i), s)
			clean = clean && !needsEscaping(s)
			continue
		} else if n > shortLength {
			out[i] = duckString{uint32(n), binary.LittleEndian.Uint32(s), uint64(len(w.long))}
			w.long, w.longRows = append(w.long, s...), append(w.longRows, i)
			clean = clean && utf8.RuneStart(s[0]) // so that each is valid if they are together
			if len(w.long) >= longBlock {
				clean = w.flushLong(vector, out) && clean
			}
			continue
		}
		// Loading twelve bytes and masking is much faster than copying n of them.
		// They are loaded from where they lie: a load that spans two fresh stores stalls.
		if cap(s) < shortLength {
			if n == 0 { // as NULLs are
				out[i] = duckString{}
				continue
			}
			s = append(w.short[:0], s...)
		}
		padded := s[:shortLength]
		prefix := binary.LittleEndian.Uint32(padded) & shortMasks[n].prefix
		rest := binary.LittleEndian.Uint64(padded[4:]) & shortMasks[n].rest
		out[i] = duckString{uint32(n), prefix, rest}
		seen |= uint64(prefix) | rest
	}
	return w.flushLong(vector, out) && clean && (seen&highBits == 0 || !slices.ContainsFunc(strings, func(s []byte) bool {
		return len(s) <= shortLength && needsEscaping(s)
	}))
}

// flushLong has DuckDB copy the waiting strings as one, into memory that the vector owns, and points each row at
// its share. That takes one cgo call instead of one for each string. It reports whether that one needs no escaping.
func (w *vectorWriter) flushLong(vector duckdb.Vector, out []duckString) (clean bool) {
	if len(w.longRows) == 0 {
		return true
	}
	borrowed := w.longRows[0]
	first := out[borrowed]
	duckdb.UnsafeVectorAssignStringElementLen(vector, duckdb.IdxT(borrowed), w.long)
	address := out[borrowed].rest
	out[borrowed] = first
	for _, row := range w.longRows {
		out[row].rest += address
	}
	clean = !needsEscaping(w.long)
	w.long, w.longRows = w.long[:0], w.longRows[:0]
	return clean
}
