package text

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"hiveport/internal/column"
	"hiveport/internal/format"
)

// maxNested limits the text of one array, map or struct, since each byte of it could become an element.
const maxNested = 32 << 20

// Records yields the lines of a text file, or the values of a SequenceFile.
type Records interface {
	// Next returns up to column.BatchRows records, none of them nil, or io.EOF. They last until the next call.
	Next() ([][]byte, error)
	// Offset says where in the file one of the last records is.
	Offset(record int) int64
	io.Closer
}

// cells holds the text of each column, up to the last that is needed, for each line of a batch.
// A column that is not needed is nil, and so is a cell that the line lacks.
type cells [][][]byte

// set keeps a line's text for a column, if that is needed.
func (c cells) set(position, line int, text []byte) {
	if position < len(c) && c[position] != nil {
		c[position][line] = text
	}
}

// clear makes a line a row of NULLs.
func (c cells) clear(line int) {
	for _, texts := range c {
		if texts != nil {
			texts[line] = nil
		}
	}
}

// decoder reads lines for one goroutine. Its errors are lineErrors.
type decoder interface {
	// split sets the cells of every line, and tells misfit of the lines that it turns into rows of NULLs.
	split(lines [][]byte, into cells, misfit func(line int)) error
	// fill puts some lines' values of one column into an empty vector.
	fill(v *column.Vector, position int, texts [][]byte, lines []int32) error
}

// lineError is a fault in one line of a batch.
type lineError struct {
	line int
	error
}

type reader struct {
	*workspace
	serde   *SerDe
	name    string
	records Records
	misfit  func(offset int64, line []byte)
	lines   [][]byte // of the batch; nil if the grid has them
	noGrid  int      // for how many batches the grid is left out
}

// workspace is a reader's memory. It passes from one split to the next, so that a scan makes no garbage.
type workspace struct {
	columns []int
	filters []filter
	decoder decoder
	grid    grid
	cells   cells
	wanted  []int32 // the lines that pass the filters
	batch   column.Batch
}

// NewReader decodes the records of the named file. Closing it closes them.
func (s *SerDe) NewReader(name string, records Records, request format.Request) column.Reader {
	if s.charset != nil {
		records = &convertedRecords{Records: records, charset: s.charset}
	}
	w, _ := s.idle.Get().(*workspace)
	if w == nil || !slices.Equal(w.columns, request.Columns) ||
		!slices.EqualFunc(w.filters, request.Filter, func(f filter, p format.Predicate) bool { return f.Predicate == p }) {
		w = s.newWorkspace(request)
	}
	w.grid.all = w.grid.all[:0]
	return &reader{workspace: w, serde: s, name: name, records: records, misfit: request.Misfit}
}

func (s *SerDe) newWorkspace(request format.Request) *workspace {
	w := &workspace{columns: slices.Clone(request.Columns), decoder: s.dialect.newDecoder(s.columns)}
	need := func(position int) *column.Vector {
		for len(w.cells) <= position {
			w.cells = append(w.cells, nil)
		}
		w.cells[position] = [][]byte{}
		return column.NewVector(s.columns[position].Type)
	}
	for _, position := range request.Columns {
		w.batch.Vectors = append(w.batch.Vectors, need(position))
	}
	for _, predicate := range request.Filter {
		w.filters = append(w.filters, filter{Predicate: predicate, values: need(predicate.Column)})
	}
	return w
}

func (r *reader) Next() (*column.Batch, error) {
	count, err := r.nextLines()
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file that was cut off
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	if bad, ok := errors.AsType[lineError](r.decode(count)); ok {
		line, offset := r.line(bad.line)
		return nil, fmt.Errorf("%s: at byte %d: %w, in the line %s", r.name, offset, bad.error, excerpt(line))
	}
	return &r.batch, nil
}

func (r *reader) nextLines() (count int, err error) {
	r.lines = nil
	if count = r.grid.advance(column.BatchRows); count > 0 {
		return count, nil
	}
	file, isText := r.records.(*lineReader)
	decoder, hasGrid := r.decoder.(gridDecoder)
	if r.noGrid--; isText && hasGrid && r.noGrid < 0 {
		text, offset, err := file.peekPlain()
		if err != nil {
			return 0, err
		}
		if separator, ok := decoder.gridByte(text); ok && len(text) > 0 && separator < utf8.RuneSelf && separator != '\n' {
			r.grid.load(text, offset, separator)
			if file.discard(len(text)); !r.gridPays() {
				r.noGrid = 256
			}
			return r.grid.advance(column.BatchRows), nil
		}
	}
	r.lines, err = r.records.Next()
	return len(r.lines), err
}

// gridPays reports whether the grid is worth looking at every byte: not for long fields, nor for the start of long lines.
func (r *reader) gridPays() bool {
	const longField, alwaysLookedAt = 48, 128
	lineSize, fieldSize := len(r.grid.text)/(len(r.grid.all)-1), len(r.grid.text)/(len(r.grid.marks)-1)
	return fieldSize < longField && lineSize < alwaysLookedAt+2*fieldSize*len(r.cells)
}

func (r *reader) line(i int) (line []byte, offset int64) {
	if r.lines == nil {
		return r.grid.line(i)
	}
	return r.lines[i], r.records.Offset(i)
}

func (r *reader) decode(count int) error {
	for i, texts := range r.cells {
		if texts != nil {
			r.cells[i] = column.Resized(texts, count)
		}
	}
	if r.lines == nil {
		r.decoder.(gridDecoder).splitGrid(&r.grid, r.cells, r.report)
	} else if err := r.decoder.split(r.lines, r.cells, r.report); err != nil {
		return err
	}
	wanted := column.Resized(r.wanted, count)
	for i := range wanted {
		wanted[i] = int32(i)
	}
	r.wanted = wanted
	for i := range r.filters {
		if f := &r.filters[i]; f.isDue() {
			if err := r.fill(f.values, f.Column); err != nil {
				return err
			}
			r.wanted = f.narrow(r.wanted)
		}
	}
	r.batch.Rows = len(r.wanted)
	for i, position := range r.columns {
		if err := r.fill(r.batch.Vectors[i], position); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) fill(v *column.Vector, position int) error {
	if v.Reset(); v.Type.Kind.IsNested() {
		if line := slices.IndexFunc(r.cells[position], func(text []byte) bool { return len(text) > maxNested }); line >= 0 {
			return lineError{line, fmt.Errorf("a value of type %s is longer than the limit of %d MiB", v.Type, maxNested>>20)}
		}
	}
	return r.decoder.fill(v, position, r.cells[position], r.wanted)
}

// AppendOffsets implements format.Positioned.
func (r *reader) AppendOffsets(v *column.Vector) {
	for _, line := range r.wanted {
		_, offset := r.line(int(line))
		v.AppendInt(offset)
	}
}

func (r *reader) report(misfit int) {
	if r.misfit != nil {
		line, offset := r.line(misfit)
		r.misfit(offset, line)
	}
}

func (r *reader) Close() error {
	if r.workspace != nil {
		r.serde.idle.Put(r.workspace)
		r.workspace = nil
	}
	return r.records.Close()
}
