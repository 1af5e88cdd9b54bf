package parquet

import (
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
)

// leafReader reads a primitive column of the file.
type leafReader struct {
	*node
	valueType
	rowLevel    int32 // the definition level from which an entry is a row of the vector, and not an empty list above it
	keepsLevels bool  // it gives a struct, array or map its shape

	pages      pageReader
	dictionary *column.Vector
	page       page
	inPage     int       // entries left
	indexes    runReader // into dictionary
	isIndexed  bool

	repetitions, definitions []int32 // of the batch
	ahead, aheadRoom         []int32 // repetition levels read in search of a row's end
	scratch                  []int32
}

// read fills v from the entries of the next rows.
func (r *leafReader) read(v *column.Vector, rows int) error {
	r.repetitions, r.definitions = r.repetitions[:0], r.definitions[:0]
	if r.repetition > 0 {
		return r.readRepeated(v, rows)
	}
	for rows > 0 {
		if err := r.fillPage(); err != nil {
			return err
		}
		n := min(rows, r.inPage)
		if err := r.readEntries(v, n); err != nil {
			return err
		}
		rows -= n
	}
	return nil
}

// readRepeated reads up to the entry that starts the row after the last, which may be pages away.
func (r *leafReader) readRepeated(v *column.Vector, rows int) error {
	for rows > 0 || r.inPage > 0 || r.pages.valuesLeft > 0 {
		if err := r.fillPage(); err != nil {
			return err
		}
		if len(r.ahead) == 0 {
			r.aheadRoom = column.Resized(r.aheadRoom, min(r.inPage, column.BatchRows))
			if r.ahead = r.aheadRoom; !r.page.repetitions.read(r.ahead) {
				return r.pages.errorf("a page's repetition levels end early")
			}
		}
		n := 0
		for ; n < len(r.ahead) && (rows > 0 || r.ahead[n] != 0); n++ {
			if r.ahead[n] == 0 {
				rows--
			}
		}
		r.repetitions, r.ahead = append(r.repetitions, r.ahead[:n]...), r.ahead[n:]
		if len(r.repetitions) > columnar.MaxElements {
			return r.pages.errorf("%w", columnar.ErrTooManyElements)
		}
		if err := r.readEntries(v, n); err != nil || len(r.ahead) > 0 {
			return err
		}
	}
	return nil
}

// readEntries reads n definition levels of the page, and the values that they call for.
func (r *leafReader) readEntries(v *column.Vector, n int) error {
	start, values := v.Len(), n
	r.inPage -= n
	v.SetLen(start + n)
	if !r.keepsLevels && r.page.definitions.skipRepeats(r.definition, n) {
		clear(v.Null[start:])
	} else {
		from := len(r.definitions)
		r.definitions = slices.Grow(r.definitions, n)[:from+n]
		if !r.page.definitions.read(r.definitions[from:]) {
			return r.pages.errorf("a page's definition levels end early")
		}
		v.SetLen(start + setNulls(v.Null[start:], r.definitions[from:], r.rowLevel, r.definition))
		values = v.Len() - start - columnar.CountNulls(v.Null[start:])
	}
	if err := r.readValues(v, start, values); err != nil {
		return err
	}
	columnar.Spread(v, start, values)
	return nil
}

func setNulls(null []bool, levels []int32, rowLevel, defined int32) (rows int) {
	for _, level := range levels {
		if level >= rowLevel {
			null[rows] = level < defined
			rows++
		}
	}
	return rows
}

func (r *leafReader) readValues(v *column.Vector, start, n int) error {
	if !r.isIndexed {
		var ok bool
		if r.page.values, ok = r.loadPlain(v, start, n, r.page.values); !ok {
			return r.pages.errorf("a page's values end early or are out of range")
		}
		return nil
	}
	r.scratch = column.Resized(r.scratch, n)
	if !r.indexes.read(r.scratch) {
		return r.pages.errorf("a page's values end early")
	}
	if !columnar.LookUp(v, start, r.dictionary, r.scratch) {
		return r.pages.errorf("a value is not in its dictionary")
	}
	return nil
}

// fillPage moves on until the page has entries.
func (r *leafReader) fillPage() (err error) {
	for r.inPage == 0 {
		if r.pages.valuesLeft == 0 {
			return r.pages.errorf("a column has fewer rows than its row group")
		}
		if r.page, err = r.pages.next(r.node); err != nil {
			return err
		}
		if r.page.isDictionary {
			err = r.readDictionary()
		} else {
			r.inPage, err = r.page.count, r.startValues()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *leafReader) readDictionary() error {
	count, ok := r.page.count, false
	if count >= 0 && count <= len(r.page.values)/r.leastWidth() && r.dictionary.Len() == 0 && r.Type.V != meta.Boolean {
		data := r.page.values
		if r.as.Kind == column.String { // its entries must outlast the page
			data = r.pages.file.Borrow(len(data))
			copy(data, r.page.values)
		}
		r.dictionary.SetLen(count)
		clear(r.dictionary.Null)
		_, ok = r.loadPlain(r.dictionary, 0, count, data)
		r.dictionary.AppendNull()
	}
	if !ok {
		return r.pages.errorf("a dictionary of %d values is damaged", count)
	}
	return nil
}

// startValues prepares a data page's values to be read, as plain ones or as indexes.
func (r *leafReader) startValues() (err error) {
	data, encoding := r.page.values, r.page.encoding
	r.isIndexed = r.Type.V == meta.Boolean || encoding == plainDictionary || encoding == meta.RLEDictionary
	r.indexes = runReader{}
	switch {
	case len(data) == 0: // all are NULL
	case r.Type.V == meta.Boolean:
		return r.startBooleans()
	case r.isIndexed && data[0] > 32:
		return r.pages.errorf("a page's dictionary indexes have %d bits", data[0])
	case r.isIndexed:
		r.indexes = runReader{data: data[1:], width: uint(data[0])}
	case encoding != meta.Plain:
		if r.page.values, err = toPlain(&r.page, r.Type.V, r.width); err != nil {
			return r.pages.errorf("a page of %s values in encoding %s cannot be read: %v", r.Type.V, encoding, err)
		}
	}
	return nil
}

// startBooleans treats them as indexes into a dictionary of false and true.
func (r *leafReader) startBooleans() error {
	if r.dictionary.Len() == 0 {
		r.dictionary.AppendBool(false)
		r.dictionary.AppendBool(true)
		r.dictionary.AppendNull()
	}
	r.indexes.width = 1
	ok := r.page.encoding == meta.Plain
	if ok {
		r.indexes.startPacked(r.page.values, len(r.page.values))
	} else if r.page.encoding == meta.RLE {
		r.indexes.data, _, ok = cutPrefixed(r.page.values)
	}
	if !ok {
		return r.pages.errorf("a page of booleans in encoding %s is damaged", r.page.encoding)
	}
	return nil
}
