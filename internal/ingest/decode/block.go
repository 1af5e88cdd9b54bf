package decode

import (
	"bytes"
	"unicode/utf8"

	"hiveport/internal/column"
)

// Block is a batch of the target's columns that knows where its rows came from.
type Block struct {
	*column.Batch
	input   string
	piece   *piece
	origins []origin

	counted, lines int // the line breaks in the piece's text up to an offset, so that many mistakes do not each count all
}

// origin is a row's place in its piece.
type origin struct{ row, start, end int }

// Blame returns the mistake of a row that was decoded, but cannot be stored.
func (b *Block) Blame(row int, columnName, cause string) *Mistake {
	mistake := b.place(&Mistake{Column: columnName, Cause: cause}, b.origins[row])
	if b.piece.text == nil {
		mistake.Text = rowText(b.Batch, row)
	}
	return mistake
}

func (b *Block) place(m *Mistake, at origin) *Mistake {
	m.Input = b.input
	if b.piece.row > 0 {
		m.Row = b.piece.row + at.row
	}
	if text := b.piece.text; text != nil {
		if at.start < b.counted {
			b.counted, b.lines = 0, 0
		}
		b.counted, b.lines = at.start, b.lines+countLines(text[b.counted:at.start])
		m.Line, m.Text = b.piece.line+b.lines, bytes.TrimRight(text[at.start:at.end], "\r\n")
	}
	return m
}

const (
	firstRows = 16      // that a new block has room for
	fullBlock = 1 << 20 // values
)

// builder gathers one thread's rows into blocks.
type builder struct {
	*parser
	input  *Input
	target *Target
	sink   Sink
	alone  bool // no other thread takes pieces, so rows can be counted across them

	block    *Block
	piece    *piece
	rows     int  // seen in the piece, good and bad
	suspect  bool // the piece has bytes that are not text
	expected []expectedKey
}

func (b *builder) begin(p *piece) {
	if b.alone && b.piece != nil {
		p.row = b.piece.row + b.rows
	}
	b.piece, b.rows, b.suspect = p, 0, !b.isText(p.text)
	b.newBlock()
}

func (b *builder) newBlock() {
	fresh := &Block{input: b.input.Name, piece: b.piece}
	if b.block != nil && b.input.File != nil {
		b.block.Reset()
		fresh.Batch, fresh.origins = b.block.Batch, b.block.origins[:0]
	}
	b.block, b.elements = fresh, 0
}

// vectors returns those that the next row goes into.
func (b *builder) vectors() []*column.Vector {
	if b.block.Batch == nil {
		b.block.Batch = column.NewBatch(b.target.types)
		for _, v := range b.block.Vectors {
			v.SetLen(firstRows) // a small request then needs no second allocation
			v.Reset()
		}
	}
	return b.block.Vectors
}

// isText reports whether text is UTF-8 in which a decoder has replaced nothing.
func (p *parser) isText(text []byte) bool {
	return utf8.Valid(text) && (p.encoding == "" || !bytes.Contains(text, []byte(string(utf8.RuneError))))
}

func notText(encoding string) *Mistake {
	if encoding == "" {
		return malformed("the text is not UTF-8: name its encoding, as in --encoding gbk or charset=windows-1252")
	}
	return malformed("the text is not valid %s: name its real encoding", encoding)
}

// endRow keeps the row that was just added to the vectors, or takes it out again and rejects it.
func (b *builder) endRow(start, end int, mistake *Mistake) error {
	at := origin{b.rows, start, end}
	b.rows++
	if b.suspect && !b.isText(b.piece.text[start:end]) {
		mistake = notText(b.encoding)
	}
	if mistake != nil {
		for _, v := range b.vectors() {
			truncate(v, b.block.Rows)
		}
		if mistake = b.block.place(mistake, at); b.sink.Reject == nil {
			return mistake
		}
		b.elements = b.elementsBefore
		return b.sink.Reject(mistake)
	}
	b.block.origins = append(b.block.origins, at)
	if b.block.Rows++; b.block.Rows == firstRows && b.input.File == nil {
		b.makeRoom()
	}
	if b.block.Rows == column.BatchRows && !b.sink.LongBlocks || b.elements+b.block.Rows*len(b.target.types) > fullBlock {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.elementsBefore = b.elements
	return nil
}

// makeRoom sizes a block's vectors for as many rows as its first ones suggest, which saves growing each many times.
func (b *builder) makeRoom() {
	start, end := b.block.origins[0].start, b.block.origins[firstRows-1].end
	rows := min((len(b.piece.text)-start)*(firstRows+1)/(end-start), fullBlock/len(b.target.types)+1)
	if !b.sink.LongBlocks {
		rows = min(rows, column.BatchRows)
	}
	for _, v := range b.block.Vectors {
		v.SetLen(max(rows, firstRows))
		v.SetLen(firstRows)
	}
}

func (b *builder) flush() error {
	if len(b.block.origins) == 0 {
		return nil
	}
	err := b.sink.Rows(b.block)
	b.newBlock()
	b.elementsBefore = 0
	return err
}

// truncate cuts a vector, and those inside it, back to its first rows.
func truncate(v *column.Vector, rows int) {
	v.SetLen(rows)
	if v.Type.Kind.Layout() == column.InSpans {
		for rows > 0 && v.Null[rows-1] {
			rows--
		}
		if rows > 0 {
			rows = v.Spans[rows-1].End
		}
	}
	for _, child := range v.Children {
		truncate(child, rows)
	}
}
