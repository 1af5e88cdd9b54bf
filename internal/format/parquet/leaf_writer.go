package parquet

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
)

const (
	pageEntries     = 20_000  // a page ends after the rows that take it past this or past pageBytes, and so at the end of a row
	dictionaryBytes = 1 << 20 // past this, the chunk's further pages are plain
)

// leafWriter gathers the pages of a primitive column for a row group.
type leafWriter struct {
	place
	*workspace
	*leafMemory
	physical    meta.Type
	width       int // of a plain value, taking a boolean as a byte; 0 for strings
	compression meta.CompressionCodec
	hasOldDays  bool  // before 1900
	err         error // of a page that could not be read back

	// The chunk:
	pages      [][]byte
	chunk      meta.ColumnMetaData
	summary    columnar.Summary
	dictionary *columnar.Dictionary // nil if no page uses it
	isIndexed  bool

	values, plainSize int // of the page
}

func newLeafWriter(at place, element meta.SchemaElement, compression meta.CompressionCodec, shared *workspace) *leafWriter {
	w := &leafWriter{place: at, workspace: shared, leafMemory: shared.addLeaf(), physical: element.Type.V, compression: compression}
	w.width = max(physicalWidths[w.physical], int(element.TypeLength.V))
	w.startPage()
	w.startChunk()
	return w
}

func (w *leafWriter) startChunk() {
	w.pages, w.summary = w.pages[:0], columnar.Summary{}
	w.chunk = meta.ColumnMetaData{Type: w.physical, PathInSchema: w.path, Codec: w.compression, Encoding: []meta.Encoding{meta.RLE}}
	if w.isIndexed = w.physical != meta.Boolean; w.isIndexed {
		w.dictionary = &w.distinct
		w.dictionary.Reset()
	}
}

func (w *leafWriter) startPage() {
	w.definitions, w.repetitions, w.indexes, w.plain, w.values, w.plainSize = w.definitions[:0], w.repetitions[:0], w.indexes[:0], w.plain[:0], 0, 0
}

func (w *leafWriter) add(v *column.Vector, entries []entry) error {
	start, size := 0, 0
	for i := 0; w.physical == meta.ByteArray && i < len(entries); i++ { // a batch of long strings makes several pages
		if size >= w.pageBytes() && entries[i].repetition == 0 {
			if err := w.addRows(v, entries[start:i]); err != nil {
				return err
			}
			start, size = i, 0
		}
		if row := entries[i].row; row != noRow {
			size += len(v.Bytes[row])
		}
	}
	return w.addRows(v, entries[start:])
}

func (w *leafWriter) addRows(v *column.Vector, entries []entry) error {
	values := w.dense.Pick(v, w.addLevels(v, entries))
	w.summary.Add(values)
	w.summary.Nulls += int64(len(entries) - values.Len())
	w.values += values.Len()
	var err error
	switch {
	case !w.isIndexed:
		w.plain, err = w.appendPlain(w.plain, values)
	case w.physical == meta.ByteArray:
		for _, value := range values.Bytes {
			w.indexes, w.plainSize = append(w.indexes, w.dictionary.Add(value)), w.plainSize+4+len(value)
		}
	default:
		w.body, err = w.appendPlain(w.body[:0], values)
		for value := range slices.Chunk(w.body, w.width) {
			w.indexes = append(w.indexes, w.dictionary.Add(value))
		}
		w.plainSize += len(w.body)
	}
	if w.isIndexed && w.dictionary.IsHopeless(len(w.indexes), w.dictionaryTrial()) {
		w.dropUselessDictionary()
	}
	if len(w.definitions) >= pageEntries || len(w.plain) >= w.pageBytes() || w.isIndexed && w.dictionarySize() > dictionaryBytes {
		w.endPage()
	}
	return err
}

// addLevels returns the rows that have values.
func (w *leafWriter) addLevels(v *column.Vector, entries []entry) []int32 {
	start := len(w.definitions)
	w.definitions = slices.Grow(w.definitions, len(entries))[:start+len(entries)]
	w.rows = column.Resized(w.rows, len(entries))
	levels, rows, null, values := w.definitions[start:], w.rows, v.Null, 0
	for i, e := range entries {
		if levels[i] = e.definition; e.row != noRow && !null[e.row] {
			levels[i], rows[values] = w.definition, e.row
			values++
		}
	}
	if w.repetition > 0 {
		for _, e := range entries {
			w.repetitions = append(w.repetitions, e.repetition)
		}
	}
	return rows[:values]
}

func (w *leafWriter) appendPlain(dst []byte, v *column.Vector) ([]byte, error) {
	switch w.physical {
	case meta.Boolean:
		for _, value := range v.Ints {
			dst = append(dst, byte(value))
		}
	case meta.Int32:
		dst = appendInt32s(dst, v.Ints)
		w.hasOldDays = w.hasOldDays || v.Type.Kind == column.Date && v.Len() > 0 && slices.Min(v.Ints) < columnar.Year1900
	case meta.Int64:
		dst = columnar.AppendWords(dst, v.Ints)
	case meta.Float, meta.Double:
		dst = columnar.AppendFloats(dst, v)
	case meta.Int96:
		return w.appendInt96(dst, v)
	case meta.ByteArray:
		for _, value := range v.Bytes {
			dst = appendPrefixed(dst, value)
		}
	default:
		var whole [16]byte
		for _, value := range v.Decimals {
			binary.BigEndian.PutUint64(whole[:], uint64(value.Hi))
			binary.BigEndian.PutUint64(whole[8:], value.Lo)
			dst = append(dst, whole[16-w.width:]...)
		}
	}
	return dst, nil
}

func (w *leafWriter) appendInt96(dst []byte, v *column.Vector) ([]byte, error) {
	for row, second := range v.Ints {
		day, inDay := columnar.FloorDiv(second, column.SecondsPerDay)
		if day < columnar.Year1900 {
			var ok bool
			if day, ok = columnar.ToHybrid(day); !ok {
				return dst, fmt.Errorf("column %s: Hive's Parquet cannot hold %s, since its calendar skips from 4 to 15 October 1582: use ORC",
					w.path[0], column.AppendText(nil, v, row))
			}
			w.hasOldDays = true
		}
		dst = binary.LittleEndian.AppendUint64(dst, uint64(inDay*1e9+int64(v.Nanos[row])))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(day+julianDayOf1970))
	}
	return dst, nil
}

func (w *leafWriter) dictionarySize() int {
	if w.physical == meta.ByteArray {
		return len(w.dictionary.Bytes()) + 4*w.dictionary.Len()
	}
	return len(w.dictionary.Bytes())
}

func (w *leafWriter) appendEntry(dst []byte, index int32) []byte {
	if w.physical == meta.ByteArray {
		return appendPrefixed(dst, w.dictionary.Entry(int(index)))
	}
	return append(dst, w.dictionary.Entry(int(index))...)
}

func (w *leafWriter) indexWidth() int { return max(1, bits.Len(uint(max(1, w.dictionary.Len())-1))) }

// dropUselessDictionary goes over to plain values if the chunk's first page would be no larger with them.
func (w *leafWriter) dropUselessDictionary() {
	if !w.isIndexed || len(w.pages) > 0 || w.dictionarySize()+len(w.indexes)*w.indexWidth()/8 < w.plainSize {
		return
	}
	for _, index := range w.indexes {
		w.plain = w.appendEntry(w.plain, index)
	}
	w.dictionary, w.isIndexed = nil, false
}

// The library's encoders fail only for a width that they do not know, so their errors are not looked at.
func (w *leafWriter) appendLevels(dst []byte, levels []uint8, maxLevel uint8) []byte {
	if maxLevel == 0 {
		return dst
	}
	w.runs, _ = (&rle.Encoding{BitWidth: bits.Len8(maxLevel)}).EncodeLevels(w.runs, levels)
	return appendPrefixed(dst, w.runs)
}

func (w *leafWriter) endPage() {
	if len(w.definitions) == 0 {
		return
	}
	w.dropUselessDictionary()
	w.body = w.appendLevels(w.appendLevels(w.body[:0], w.repetitions, w.repetition), w.definitions, w.definition)
	header := meta.DataPageHeader{
		NumValues: int32(len(w.definitions)), DefinitionLevelEncoding: meta.RLE, RepetitionLevelEncoding: meta.RLE,
		Statistics: meta.Statistics{NullCount: int64(len(w.definitions) - w.values)},
	}
	switch {
	case w.isIndexed:
		header.Encoding = plainDictionary
		w.runs, _ = (&rle.Encoding{BitWidth: w.indexWidth()}).EncodeInt32(w.runs, w.indexes)
		w.body = append(append(w.body, byte(w.indexWidth())), w.runs...)
		w.isIndexed = w.dictionarySize() <= dictionaryBytes
	case w.physical == meta.Boolean:
		w.body = appendBits(w.body, w.plain)
	default:
		w.body = append(w.body, w.plain...)
	}
	if !slices.Contains(w.chunk.Encoding, header.Encoding) {
		w.chunk.Encoding = append(w.chunk.Encoding, header.Encoding)
	}
	w.chunk.NumValues += int64(header.NumValues)
	w.pages = append(w.pages, w.sealPage(&meta.PageHeader{Type: meta.DataPage, DataPageHeader: thrift.New(header)}))
	w.startPage()
}

func appendBits(dst, booleans []byte) []byte {
	for eight := range slices.Chunk(booleans, 8) {
		var packed byte
		for i, value := range eight {
			packed |= value << i
		}
		dst = append(dst, packed)
	}
	return dst
}

// sealPage returns the body, compressed, behind its header.
func (w *leafWriter) sealPage(header *meta.PageHeader) []byte {
	w.compressed = compressors[w.compression](w.compressed[:0], w.body)
	if !mayExpand(len(w.compressed), len(w.body)) {
		w.err = fmt.Errorf("column %s: a row of about %d MiB is too large for a Parquet page", w.path[0], len(w.body)>>20)
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(w.body)), int32(len(w.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(w.compressed))
	encoded := marshal(header)
	w.chunk.TotalUncompressedSize += int64(len(encoded) + len(w.body))
	w.chunk.TotalCompressedSize += int64(len(encoded) + len(w.compressed))
	return append(append(w.sealed.Borrow(len(encoded) + len(w.compressed))[:0], encoded...), w.compressed...)
}

// endChunk writes the chunk and returns its entry in the footer.
func (w *leafWriter) endChunk(out *columnar.Output) meta.ColumnMetaData {
	w.endPage()
	if w.dictionary != nil {
		w.chunk.DictionaryPageOffset, w.body = out.Offset(), w.body[:0]
		for index := range int32(w.dictionary.Len()) {
			w.body = w.appendEntry(w.body, index)
		}
		header := meta.DictionaryPageHeader{NumValues: int32(w.dictionary.Len()), Encoding: plainDictionary}
		out.Put(w.sealPage(&meta.PageHeader{Type: meta.DictionaryPage, DictionaryPageHeader: thrift.New(header)}))
	}
	w.chunk.DataPageOffset, w.chunk.Statistics = out.Offset(), w.statistics()
	out.Put(w.pages...)
	defer w.startChunk()
	return w.chunk
}

// buffered returns about how much memory the leaf holds for the row group.
func (w *leafWriter) buffered() int64 {
	size := w.chunk.TotalCompressedSize + int64(len(w.plain)+4*len(w.indexes))
	if w.dictionary != nil {
		size += int64(w.dictionarySize())
	}
	return size
}
