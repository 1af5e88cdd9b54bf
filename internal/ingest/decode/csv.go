package decode

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"hiveport/internal/column"
)

// dialect is how a CSV text is cut into cells: RFC 4180 with any separator and any line end.
// A quote counts only at the start of a cell.
type dialect struct {
	separator byte
	padded    bool // a space follows each separator
	unquoted  bool // quotes mean nothing
}

type cell struct {
	text   []byte
	quoted bool
}

// record appends the cells of the record that starts at an offset, and returns the offset of the next.
func (d dialect) record(cells []cell, text []byte, at int) (_ []cell, next int, mistake *Mistake) {
	for start := at; ; at++ {
		if d.padded && at > start && at < len(text) && text[at] == ' ' {
			at++
		}
		var c cell
		if at < len(text) && text[at] == '"' && !d.unquoted {
			end, doubled := closingQuote(text, at)
			if end < 0 {
				return cells, lineEnd(text, at), malformed("a quote is not closed")
			}
			if c = (cell{text[at+1 : end], true}); doubled {
				c.text = bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
			}
			if at = d.cellEnd(text, end+1); at > end+1 && len(bytes.TrimSpace(text[end+1:at])) > 0 {
				mistake = malformed(`text follows a closing quote: inside quotes, write "" for a quote`)
			}
		} else {
			end := d.cellEnd(text, at)
			c.text, at = text[at:end], end
		}
		if len(cells) <= MaxColumns {
			cells = append(cells, c)
		}
		switch {
		case at == len(text):
			return cells, at, mistake
		case text[at] == d.separator:
		case text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n':
			return cells, at + 2, mistake
		default:
			return cells, at + 1, mistake
		}
	}
}

// cellEnd returns the offset of the first separator or line break from at on.
func (d dialect) cellEnd(text []byte, at int) int {
	for separators := uint64(d.separator) * lowBits; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if found := bytesBelow(word^separators, 1) | bytesBelow(word^('\n'*lowBits), 1) | bytesBelow(word^('\r'*lowBits), 1); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && !d.endsCell(text[at]) {
		at++
	}
	return at
}

func (d dialect) endsCell(c byte) bool { return c == d.separator || c == '\n' || c == '\r' }

// closingQuote returns the offset of the quote that closes the one at opening, or -1.
func closingQuote(text []byte, opening int) (at int, doubled bool) {
	for at = opening + 1; ; at, doubled = at+2, true {
		length := bytes.IndexByte(text[at:], '"')
		if length < 0 {
			return -1, false
		}
		if at += length; at+1 == len(text) || text[at+1] != '"' {
			return at, doubled
		}
	}
}

// wholeRecords returns the offset after the last line break that is outside quotes. It visits only the quotes.
func (d dialect) wholeRecords(text []byte) (end int) {
	text = bytes.TrimSuffix(text, []byte("\r")) // its LF may be yet to come
	for at := 0; ; at++ {
		quote := len(text)
		if length := bytes.IndexByte(text[at:], '"'); length >= 0 && !d.unquoted {
			quote = at + length
		}
		if found := lastBreak(text[at:quote]); found >= 0 {
			end = at + found + 1
		}
		if at = quote; at == len(text) {
			return end
		}
		if at == 0 || d.endsCell(text[at-1]) || d.padded && at > 1 && text[at-1] == ' ' && text[at-2] == d.separator {
			if at, _ = closingQuote(text, at); at < 0 {
				return end
			}
		}
	}
}

func lastBreak(text []byte) int {
	const step = 256 // in which a long line is passed over
	at := len(text) - 1
	for at >= step && bytes.IndexByte(text[at+1-step:at+1], '\n') < 0 && bytes.IndexByte(text[at+1-step:at+1], '\r') < 0 {
		at -= step
	}
	for at >= 0 && text[at] != '\n' && text[at] != '\r' {
		at--
	}
	return at
}

// csvSource is the records below a header.
type csvSource struct {
	*window
	dialect
	names       []string
	positions   []int // the column of each cell, or -1 below an empty name
	spreadsheet bool
	maybePlain  bool // it is TSV, and nobody has said whether its quotes mean anything
}

func (c *csvSource) next() (*piece, error) { return c.takeRows(c.wholeRecords) }

func isBlank(cells []cell) bool {
	for _, c := range cells {
		if len(bytes.TrimSpace(c.text)) > 0 {
			return false
		}
	}
	return true
}

// eachRecord visits the records of a piece that are not blank.
func (c *csvSource) eachRecord(p *piece, visit func(cells []cell, start, end int, mistake *Mistake) error) error {
	var cells []cell
	for at := 0; at < len(p.text); {
		var mistake *Mistake
		start := at
		cells, at, mistake = c.record(cells[:0], p.text, at)
		if mistake == nil && (len(cells) == 1 && !cells[0].quoted || len(cells) > 1 && c.spreadsheet) && isBlank(cells) {
			continue
		}
		if mistake == nil && c.spreadsheet {
			mistake = c.checkIsOneRow(cells)
		}
		if mistake == nil && c.spreadsheet && p.last {
			mistake = checkNoTotals(cells, p.text[at:], c.separator)
		}
		if err := visit(cells, start, at, mistake); err != nil {
			return err
		}
	}
	return nil
}

func (c *csvSource) decode(p *piece, b *builder) error {
	return c.eachRecord(p, func(cells []cell, start, end int, mistake *Mistake) error {
		if mistake == nil {
			mistake = b.cellRow(cells, c.positions)
		}
		return b.endRow(start, end, mistake)
	})
}

// checkIsOneRow refuses records that would pass as rows of text, and most likely are not.
func (c *csvSource) checkIsOneRow(cells []cell) *Mistake {
	if len(cells) > 1 && slices.EqualFunc(cells, c.names, func(value cell, name string) bool { return string(value.text) == name }) {
		return unfit("the row repeats the header, as in files that were joined: remove it, or load them as several files")
	}
	if c.maybePlain && slices.ContainsFunc(cells, func(value cell) bool {
		return value.quoted && bytes.IndexByte(value.text, '\t') >= 0 && lastBreak(value.text) >= 0
	}) {
		return unfit(`a quote here runs across tabs and lines: if quotes are plain text say --no-quotes, and if not --separator '\t'`)
	}
	return nil
}

// checkNoTotals refuses a last row that sums up the others. In a column of text nothing else would show it.
func checkNoTotals(cells []cell, rest []byte, separator byte) *Mistake {
	for _, c := range rest {
		if !isSpace(c) && c != separator {
			return nil
		}
	}
	words := []string{"total", "totals", "grand total", "合计", "总计", "合計", "總計"}
	if first := cells[0]; len(cells) > 1 && !first.quoted && slices.Contains(words, strings.TrimSuffix(foldName(string(first.text)), ":")) {
		return unfit("the last row starts with %s, as a row of totals does: remove it, or if it is data put that cell in quotes", excerpt(first.text))
	}
	return nil
}

func (b *builder) cellRow(cells []cell, positions []int) *Mistake {
	if len(cells) != len(positions) {
		return b.wrongLength(len(cells), positions)
	}
	vectors, given := b.vectors(), 0
	for i, c := range cells {
		if positions[i] < 0 {
			if !isBlank(cells[i : i+1]) {
				return unfit("cell %d holds %s, but has no name in the header", i+1, excerpt(c.text))
			}
			continue
		}
		if mistake := b.cell(vectors[positions[i]], c); mistake != nil {
			return mistake.in(b.target.columns[positions[i]].Name)
		}
		given++
	}
	if given == len(vectors) {
		return nil
	}
	return b.fillMissing()
}

// isNull is true of a cell with nothing in it, not even quotes, and of Hive's and MySQL's \N.
func (c cell) isNull() bool { return !c.quoted && (len(c.text) == 0 || string(c.text) == `\N`) }

// trimmed returns a cell that is not meant as text: nil if it means NULL.
func (c cell) trimmed() []byte {
	text := c.text
	if n := len(text); n > 0 && isDigit(text[0]) && isDigit(text[n-1]) {
		return text
	}
	if text = bytes.TrimSpace(text); len(text) == 0 || string(text) == "NULL" || string(text) == "null" || string(text) == `\N` {
		return nil
	}
	return text
}

func (p *parser) cell(v *column.Vector, c cell) *Mistake {
	text, kind := c.text, v.Type.Kind
	if !kind.IsText() {
		text = c.trimmed()
	}
	switch {
	case text == nil || c.isNull():
		v.AppendNull()
		return nil
	case kind.IsNested():
		return p.jsonText(v, text)
	}
	return p.scalar(v, text)
}

func (c *csvSource) observe(p *piece, row *guess, values *parser) error {
	columns := make([]*guess, len(c.names))
	for i, name := range c.names {
		if name != "" {
			columns[i] = row.field(name)
		}
	}
	return c.eachRecord(p, func(cells []cell, _, _ int, mistake *Mistake) error {
		for i := 0; i < len(cells) && mistake == nil && len(cells) == len(columns); i++ {
			if columns[i] != nil {
				columns[i].seeCell(cells[i].trimmed(), values)
			}
		}
		return nil
	})
}
