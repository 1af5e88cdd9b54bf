package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/format/codec"
)

const (
	// MaxLine is the length of the longest line or record that is read.
	MaxLine = 256 << 20
	// bufferSize lets the text stay in the processor's cache from the read to the hand-over.
	bufferSize = 256 << 10
)

// rooms holds the buffers of earlier splits, as large as their lines made them.
var rooms = sync.Pool{New: func() any { return new(make([]byte, 0, bufferSize+window)) }}

// lineReader cuts text into lines. A line belongs to the split in which it starts.
type lineReader struct {
	in         io.ReadCloser
	terminator []byte
	footer     int
	end        int64 // of the split
	step       int   // how much text is read at a time

	pooled *[]byte
	text   []byte // read so far; a window of spare capacity follows it
	base   int64  // the offset of text in the file
	at     int    // where in text the next line starts
	hasCR  bool
	atEOF  bool
	lines  [][]byte
}

func (f *lineFormat) openLines(split format.Split) (*lineReader, error) {
	compression, err := codec.ForFile(split.Name)
	if err != nil {
		return nil, err
	}
	r := &lineReader{terminator: f.terminator, footer: f.footer, end: split.End, step: bufferSize}
	r.pooled = rooms.Get().(*[]byte)
	r.text, r.in = (*r.pooled)[:0], io.NopCloser(split.From(0))
	if compression != nil && split.Size > 0 {
		r.in, r.end = decompress(compression, split.From(0)), math.MaxInt64
	}
	if err := r.findStart(split, f.header); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// widen makes batches longer for a query of many columns, since each column of a batch has a fixed cost.
func (r *lineReader) widen(columns int) {
	if columns > 100 {
		r.step = 4 * bufferSize
	}
}

// findStart moves to the first line of the split that is not part of the file's header.
func (r *lineReader) findStart(split format.Split, header int) error {
	if split.Start == 0 || header > 0 {
		if err := r.fill(); err != nil {
			return err
		}
		if string(r.text) == byteOrderMark { // an empty file, as some editors save it
			r.at = len(r.text)
		}
		if err := r.skip(header); err != nil || r.base+int64(r.at) >= split.Start {
			return err
		}
	}
	// Starting a byte early finds a line that begins exactly where the split does.
	r.base, r.text, r.at, r.atEOF = split.Start-1, r.text[:0], 0, false
	r.in = io.NopCloser(split.From(r.base))
	return r.skip(1)
}

func (r *lineReader) skip(lines int) error {
	for lines > 0 && (!r.atEOF || r.at < len(r.text)) {
		r.cut(min(lines, column.BatchRows))
		if lines -= len(r.lines); len(r.lines) > 0 {
			continue
		}
		if r.base+int64(len(r.text)) > r.end { // the line outlasts the split, which so has none of its own
			r.at, r.atEOF = len(r.text), true
		} else if err := r.fill(); err != nil {
			return err
		}
	}
	return nil
}

// Next returns the lines that are followed by at least as many as the footer has.
func (r *lineReader) Next() ([][]byte, error) {
	for r.base+int64(r.at) < r.end {
		start := r.at
		r.cut(column.BatchRows + r.footer)
		n := len(r.lines) - r.footer
		if n <= 0 {
			if r.at = start; r.atEOF {
				break
			}
			if err := r.fill(); err != nil {
				return nil, err
			}
			continue
		}
		for r.Offset(n-1) >= r.end {
			n--
		}
		if n < len(r.lines) {
			r.at = int(r.Offset(n) - r.base)
		}
		if r.Offset(0) == 0 {
			r.lines[0] = bytes.TrimPrefix(r.lines[0], []byte(byteOrderMark))
		}
		return r.lines[:n], nil
	}
	return nil, io.EOF
}

// peekPlain returns the split's next whole lines as one text, with its offset, if each ends in just an LF. It may be empty.
func (r *lineReader) peekPlain() (text []byte, offset int64, err error) {
	offset = r.base + int64(r.at)
	if r.footer > 0 || len(r.terminator) > 0 || offset >= r.end {
		return nil, 0, nil
	}
	if !r.atEOF && bytes.IndexByte(r.text[r.at:], '\n') < 0 && !r.hasCR {
		err = r.fill()
	}
	if text = r.text[r.at:]; err != nil || r.hasCR || offset == 0 && bytes.HasPrefix(text, []byte(byteOrderMark)) || len(text) > r.step {
		return nil, 0, err
	}
	if own := r.end - offset; own < int64(len(text)) {
		if last := bytes.IndexByte(text[own-1:], '\n'); last >= 0 {
			return text[:int(own)+last], offset, nil
		}
	}
	return text[:bytes.LastIndexByte(text, '\n')+1], offset, nil
}

// discard passes over what peekPlain returned.
func (r *lineReader) discard(size int) { r.at += size }

// Offset relies on every line's capacity ending where the text's does.
func (r *lineReader) Offset(line int) int64 { return r.base + int64(cap(r.text)-cap(r.lines[line])) }

// cut takes up to limit whole lines from the text.
func (r *lineReader) cut(limit int) {
	lines, rest := r.lines[:0], r.text[r.at:]
	for len(lines) < limit {
		end, size := 0, 1
		if r.hasCR || len(r.terminator) > 0 {
			end, size = r.findRareEnd(rest)
		} else {
			end = bytes.IndexByte(rest, '\n')
		}
		if end < 0 {
			if r.atEOF && len(rest) > 0 {
				lines, rest = append(lines, rest), nil
			}
			break
		}
		lines, rest = append(lines, rest[:end]), rest[end+size:]
	}
	r.lines, r.at = lines, len(r.text)-len(rest)
}

func (r *lineReader) findRareEnd(text []byte) (end, size int) {
	if len(r.terminator) > 0 {
		return bytes.Index(text, r.terminator), len(r.terminator)
	}
	// In steps, so that text with only one of the two is not searched to its end for the other at every line.
	const step = 512
	for from := 0; from < len(text); from += step {
		part := text[from:min(from+step, len(text))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		switch cr := bytes.IndexByte(part, '\r'); {
		case cr < 0 && lf >= 0:
			return from + lf, 1
		case cr < 0:
		case from+cr+1 < len(text) && text[from+cr+1] == '\n':
			return from + cr, 2
		case from+cr+1 < len(text) || r.atEOF: // otherwise an LF may yet follow
			return from + cr, 1
		}
	}
	return -1, 0
}

// fill drops the lines that were handed out, and reads more.
func (r *lineReader) fill() error {
	rest := r.text[r.at:]
	r.base, r.at = r.base+int64(r.at), 0
	if len(rest) > MaxLine {
		return fmt.Errorf("at byte %d: a line is longer than the limit of %d MiB: is this a text file?", r.base, MaxLine>>20)
	}
	// Growing in proportion keeps the searches through a long line linear in all.
	size := min(max(r.step, 3*len(rest)), MaxLine+2)
	room := r.text
	if cap(room) < size+window {
		room = make([]byte, min(max(size, 2*cap(room)), MaxLine+2)+window)
	}
	room = room[:size]
	filled := copy(room, rest)
	for filled < len(room) && !r.atEOF {
		n, err := r.in.Read(room[filled:])
		if filled, r.atEOF = filled+n, err == io.EOF; err != nil && !r.atEOF { //nolint:errorlint // a wrapped EOF is a failure
			return err
		}
	}
	r.text = room[:filled]
	r.hasCR = bytes.IndexByte(r.text, '\r') >= 0
	return nil
}

func (r *lineReader) Close() error {
	if r.pooled == nil {
		return nil
	}
	*r.pooled = r.text
	rooms.Put(r.pooled)
	r.pooled = nil
	return r.in.Close()
}
