package decode

import (
	"bytes"
	"errors"
	"io"
)

// A piece is usually this long, and longer if its rows are long.
const (
	pieceBytes  = 1 << 20
	longestStep = 8 * pieceBytes
)

// window is the part of an input's text that has been read and not yet taken.
type window struct {
	description
	from  io.Reader
	text  []byte
	ended bool // nothing follows text
	line  int  // of text's start
	taken bool // a piece has been

	step  int       // the least to read at a time
	held  *buffer   // that text lies in; nil if that is never to be used again
	spare []*buffer // fresh memory costs more than reading into it does
}

// buffer is memory for a file's text.
type buffer struct {
	bytes []byte
	users int // the window, and pieces that are not done
}

func (w *window) release(b *buffer) {
	if b == nil {
		return
	}
	if b.users--; b.users == 0 {
		w.spare = append(w.spare, b)
	}
}

func (w *window) newBuffer(size int) *buffer {
	for len(w.spare) > 0 {
		b := w.spare[len(w.spare)-1]
		if w.spare = w.spare[:len(w.spare)-1]; len(b.bytes) >= size {
			b.users = 1
			return b
		}
	}
	return &buffer{make([]byte, size), 1}
}

// done implements source.
func (w *window) done(p *piece) { w.release(p.buffer) }

// opening returns the text that is in the window, which then stays as it is.
func (w *window) opening() []byte {
	w.held = nil
	return w.text
}

func (w *window) about() *description { return &w.description }

// grow reads more text into another buffer, so that pieces already taken stay as they are.
func (w *window) grow() error {
	if len(w.text) >= MaxRowBytes {
		return malformed("a row is longer than %d MiB: is a quote or bracket not closed?", MaxRowBytes>>20).onLine(w.line)
	}
	for w.step < 4*len(w.text) && w.step < longestStep { // so that little of the text is moved
		w.step *= 2
	}
	fresh := w.newBuffer(min(max(w.step, 2*len(w.text)), MaxRowBytes))
	buffer, filled := fresh.bytes, copy(fresh.bytes, w.text)
	w.release(w.held)
	w.held = fresh
	for filled < len(buffer) && !w.ended { // io.ReadFull would hide that a gzip stream was cut short
		n, err := w.from.Read(buffer[filled:])
		if filled, w.ended = filled+n, errors.Is(err, io.EOF); err != nil && !w.ended {
			return malformed("cannot be read to its end: %v", err)
		}
	}
	w.text = buffer[:filled]
	return nil
}

// take removes the first bytes of the text.
func (w *window) take(length int) {
	w.text, w.line = w.text[length:], w.line+countLines(w.text[:length])
}

// takePiece is take for text that is yet to be decoded.
func (w *window) takePiece(length int) *piece {
	p := &piece{text: w.text[:length:length], line: w.line, buffer: w.held}
	if w.take(length); w.held != nil {
		w.held.users++
	}
	return p
}

// takeRows takes as much text as wholeRows says, reading on while that is none. At the end it takes all.
func (w *window) takeRows(wholeRows func(text []byte) int) (*piece, error) {
	for {
		length := len(w.text)
		if !w.ended {
			length = wholeRows(w.text)
		}
		if length > 0 {
			p := w.takePiece(length)
			if p.last = w.ended; !w.taken {
				p.row, w.taken = 1, true
			}
			return p, nil
		}
		if w.ended {
			return nil, io.EOF
		}
		if err := w.grow(); err != nil {
			return nil, err
		}
	}
}

// countLines counts LF, or in a text that has none, CR.
func countLines(text []byte) int {
	if lines := bytes.Count(text, []byte("\n")); lines > 0 {
		return lines
	}
	return bytes.Count(text, []byte("\r"))
}
