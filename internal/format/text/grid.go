package text

import (
	"bytes"
	"math/bits"
	"slices"

	"hiveport/internal/column"
)

// gridDecoder is a decoder for lines that one byte cuts into fields, wherever it occurs.
// Finding that byte and the line ends together, in one pass, costs half of what cutting and splitting lines does.
type gridDecoder interface {
	// gridByte returns the byte, and false if this text has something that needs more care.
	gridByte(text []byte) (byte, bool)
	// splitGrid is split for the grid's present lines.
	splitGrid(g *grid, into cells, misfit func(line int))
}

// grid is some whole lines, with the place of each separator.
type grid struct {
	text   []byte
	offset int64   // of text in the file
	marks  []int32 // -1, and then the offset of each separator and line end
	all    []int32 // for each line, and for one after the last: which mark comes before it
	lines  []int32 // the part of all that is the present batch
	next   int     // the first line of the next batch
}

func (g *grid) load(text []byte, offset int64, separator byte) {
	g.text, g.offset, g.next = text, offset, 0
	g.marks = findMarks(append(g.marks[:0], -1), text, separator, '\n')
	count := bytes.Count(text, []byte("\n"))
	all, marks := column.Resized(g.all, count+2), g.marks
	g.all = all[:count+1]
	// Mostly every line has the same number of fields.
	fields, differs := (len(marks)-1)/count, byte(0)
	for line := 1; line <= count && differs == 0; line++ {
		all[line], differs = int32(line*fields), text[marks[line*fields]]^'\n'
	}
	if all[0] = 0; differs == 0 {
		return
	}
	line := 1
	for i, at := range marks[1:] {
		if all[line] = int32(i + 1); text[at] == '\n' {
			line++
		}
	}
}

// advance moves to the next batch of lines, and returns how many it has.
func (g *grid) advance(limit int) int {
	left := len(g.all) - 1 - g.next
	if left <= 0 {
		return 0
	}
	batches := (left + limit - 1) / limit
	n := (left + batches - 1) / batches
	g.lines, g.next = g.all[g.next:g.next+n+1], g.next+n
	return n
}

// line returns one of the present lines, and its offset in the file.
func (g *grid) line(i int) ([]byte, int64) {
	start := g.marks[g.lines[i]] + 1
	return g.text[start:g.marks[g.lines[i+1]]], g.offset + int64(start)
}

// fields returns how many a line has.
func (g *grid) fields(line int) int { return int(g.lines[line+1] - g.lines[line]) }

// cell returns the nth field of a line, or nil if it has none.
func (g *grid) cell(line, n int) []byte {
	if before := int(g.lines[line]) + n; before < int(g.lines[line+1]) {
		return g.text[g.marks[before]+1 : g.marks[before+1]]
	}
	return nil
}

// field sets texts to the nth cell of each line.
func (g *grid) field(texts [][]byte, n int) {
	for line := range texts {
		texts[line] = g.cell(line, n)
	}
}

// fieldFromEnd is field that counts from the last.
func (g *grid) fieldFromEnd(texts [][]byte, n int) {
	text, marks, lines := g.text, g.marks, g.lines[:len(texts)+1]
	for i := range texts {
		if after := int(lines[i+1]) - n; after > int(lines[i]) {
			texts[i] = text[marks[after-1]+1 : marks[after]]
		} else {
			texts[i] = nil
		}
	}
}

// between sets texts to what each line has besides so many first and last fields.
func (g *grid) between(texts [][]byte, first, last int) {
	for i := range texts {
		texts[i] = g.text[:0]
		if before, after := int(g.lines[i])+first, int(g.lines[i+1])-last; before < after {
			texts[i] = g.text[g.marks[before]+1 : g.marks[after]]
		}
	}
}

// findMarks appends the offset of each a and b in text. Both are ASCII.
func findMarks(offsets []int32, text []byte, a, b byte) []int32 {
	const together = 6
	allA, allB := ones*uint64(a), ones*uint64(b)
	var last [window]byte
	for base := 0; base < len(text); base += window {
		w := &last
		if base+window <= cap(text) {
			w = (*[window]byte)(text[base : base+window])
		} else {
			copy(last[:], text[base:])
		}
		mask := either(load(w[0:]), allA, allB) | either(load(w[8:]), allA, allB)<<8 | either(load(w[16:]), allA, allB)<<16 |
			either(load(w[24:]), allA, allB)<<24 | either(load(w[32:]), allA, allB)<<32 | either(load(w[40:]), allA, allB)<<40 |
			either(load(w[48:]), allA, allB)<<48 | either(load(w[56:]), allA, allB)<<56
		if left := len(text) - base; left < window {
			mask &= 1<<left - 1
		}
		n, at := len(offsets), int32(base)
		offsets = slices.Grow(offsets, window+together)[:n+bits.OnesCount64(mask)]
		// Writing a few too many spares a mispredicted branch at the end of most windows.
		for ; ; n += together {
			out := (*[together]int32)(offsets[n : n+together])
			out[0], mask = at+int32(lowest(mask)), mask&(mask-1)
			out[1], mask = at+int32(lowest(mask)), mask&(mask-1)
			out[2], mask = at+int32(lowest(mask)), mask&(mask-1)
			out[3], mask = at+int32(lowest(mask)), mask&(mask-1)
			out[4], mask = at+int32(lowest(mask)), mask&(mask-1)
			out[5], mask = at+int32(lowest(mask)), mask&(mask-1)
			if mask == 0 {
				break
			}
		}
	}
	return offsets
}

// either returns eight bits, set for the bytes of word that equal those of a or of b.
func either(word, a, b uint64) uint64 {
	low := word &^ highs
	return (^(((low^a)+(highs-ones))&((low^b)+(highs-ones)) | word) & highs) * gatherBits >> 56
}
