package decode

import (
	"bytes"
	"cmp"
	"errors"
	"io"
)

// jsonSource is rows that follow one another, as in JSON Lines, or the rows of an array.
// A row is an object, or an array of values.
type jsonSource struct {
	*window
	inArray   bool
	closed    bool         // the array's bracket has been taken
	after     func() error // checks what follows the array
	rows      int          // taken from the array
	positions []int        // the columns of a row that is an array
}

func openJSON(w *window, reopen func() (*window, error), target *Target) (source, error) {
	j := &jsonSource{window: w, after: w.checkEnd}
	s := scanner{text: w.text}
	if s.take('[') {
		if first := s.peek(); first == '{' || first == '[' || first == ']' {
			w.take(s.at)
			j.inArray = true
		}
	} else if mayBeEnvelope(w.text) {
		if err := j.openEnvelope(reopen, target); err != nil {
			return nil, err
		}
	}
	j.habits.dateOrder = orderShownBy(j.opening())
	if target == nil {
		return j, nil
	}
	if j.positions = target.positional; j.declared == nil {
		return j, nil
	}
	var err error
	j.positions, err = target.match(declaredNames(j.declared))
	return j, err
}

// peek drops white space, and returns the next byte, or 0 at the end.
func (w *window) peek() (byte, error) {
	for {
		s := scanner{text: w.text}
		next := s.peek()
		if w.take(s.at); len(w.text) > 0 || w.ended {
			return next, nil
		}
		if err := w.grow(); err != nil {
			return 0, err
		}
	}
}

func (w *window) checkEnd() error {
	if _, err := w.peek(); err != nil || len(w.text) == 0 {
		return err
	}
	return (&scanner{text: w.text}).expected("the end of the text").onLine(w.line)
}

func (j *jsonSource) next() (*piece, error) {
	if !j.inArray {
		return j.takeRows(wholeLines)
	}
	for !j.closed {
		length, count, closed := wholeElements(j.text)
		if length > 0 {
			p := j.takePiece(length) // with the comma or bracket that follows its last row
			p.row, j.rows, j.closed = j.rows+1, j.rows+count, closed
			if closed {
				return p, j.after()
			}
			return p, nil
		}
		if j.ended {
			s := scanner{text: j.text}
			mistake := cmp.Or(s.skip(), s.expected("a comma or ]"))
			mistake.Row = j.rows + 1
			return nil, mistake.onLine(j.line + countLines(j.text[:s.at]))
		}
		if err := j.grow(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// skipArray takes the rest of the array.
func (j *jsonSource) skipArray() error {
	for {
		p, err := j.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		j.done(p)
	}
}

// wholeLines finds the last line break between a closing and an opening bracket, which no JSON value can hold.
func wholeLines(text []byte) int {
	for end := len(text); ; {
		at := lastBreak(text[:end])
		if at < 0 {
			return 0
		}
		before := bytes.TrimRight(text[:at], " \t\r\n")
		if len(before) == 0 {
			return 0
		}
		s := scanner{text: text, at: at}
		if next := s.peek(); next|0x20 == '{' && before[len(before)-1]|0x20 == '}' {
			return s.at
		}
		end = len(before)
	}
}

// wholeElements follows brackets and quotes up to the array's end, or else to the last comma between its elements.
func wholeElements(text []byte) (length, count int, closed bool) {
	for at, depth := 0, 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			for at = stringStop(text, at+1); at < len(text) && text[at] != '"'; {
				if text[at] == '\\' {
					at++
				}
				at = stringStop(text, at+1)
			}
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return at + 1, count + 1, true
			}
		case ',':
			if depth == 0 {
				length, count = at+1, count+1
			}
		}
	}
	return length, count, false
}

// eachRow calls read at the start of each row of a piece, and done with its extent and what read found wrong.
func (j *jsonSource) eachRow(p *piece, read func(*scanner) *Mistake, done func(start, end int, mistake *Mistake) error) error {
	s := scanner{text: p.text}
	if j.inArray && p.row == 1 && s.take(']') {
		return nil
	}
	for j.inArray || !s.ended() {
		s.peek()
		start := s.at
		mistake := read(&s)
		if mistake != nil {
			s.at, s.depth = start, 0
			if broken := s.skip(); broken != nil {
				if j.inArray { // there is no telling where the next row starts
					return broken.onLine(p.line + countLines(p.text[:s.at]))
				}
				s.at, s.depth = lineEnd(p.text, start), 0
				if !mistake.Malformed {
					mistake = broken
				}
			}
		}
		if err := done(start, s.at, mistake); err != nil {
			return err
		}
		if j.inArray {
			if !s.take(',') && !s.take(']') {
				return s.expected("a comma or ]").onLine(p.line + countLines(p.text[:s.at]))
			}
			if s.at == len(s.text) {
				break
			}
		}
	}
	return nil
}

func lineEnd(text []byte, at int) int {
	if length := bytes.IndexAny(text[at:], "\r\n"); length >= 0 {
		return at + length
	}
	return len(text)
}

func notARow(s *scanner) *Mistake { return s.expected("a row, which is an object or an array,") }

func (j *jsonSource) decode(p *piece, b *builder) error {
	return j.eachRow(p, func(s *scanner) *Mistake {
		switch s.peek() {
		case '{':
			return b.object(s)
		case '[':
			return b.list(s, j.positions)
		}
		return notARow(s)
	}, b.endRow)
}

func (j *jsonSource) observe(p *piece, row *guess, values *parser) error {
	return j.eachRow(p, func(s *scanner) *Mistake {
		switch first := s.peek(); {
		case first == '{':
			return row.seeJSON(s, values)
		case first != '[' || j.declared == nil:
			return notARow(s)
		}
		position := 0
		return s.each(func([]byte) *Mistake {
			if position++; position > len(j.declared) {
				return s.skip()
			}
			return row.field(j.declared[position-1].Name).seeJSON(s, values)
		})
	}, func(int, int, *Mistake) error { return nil }) // bad rows are reported when they are decoded
}
