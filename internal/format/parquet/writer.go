package parquet

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	meta "github.com/parquet-go/parquet-go/format"

	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/format"
	"hiveport/internal/format/columnar"
)

// createdBy must not start with "parquet-mr", or Hive would shift the timestamps; and Java ignores
// the statistics of strings unless it can find a version in it.
const createdBy = "hiveport version 1.0.0 (build 0)"

// usualGroupRows gives a narrow table enough row groups for threads to share, and dictionaries that last to their ends.
const usualGroupRows = 500_000

type writer struct {
	out           *columnar.Output
	compression   meta.CompressionCodec
	groupSize     int64
	groupRowLimit int64
	footer        meta.FileMetaData
	fields        []*fieldWriter
	leaves        []*leafWriter
	memory        *workspace
	release       func() // of the memory, once however often it is called
	groupRows     int64
}

func newWriter(spec format.Spec, out io.Writer) (_ *writer, err error) {
	w := &writer{out: columnar.NewOutput(out), footer: meta.FileMetaData{Version: 1, CreatedBy: createdBy, RowGroups: []meta.RowGroup{}}}
	if w.compression, err = compressionNamed(cmp.Or(columnar.Option(spec, "parquet.compression"), "SNAPPY")); err != nil {
		return nil, err
	}
	if w.groupSize, err = columnar.GroupSize(spec, "parquet.block.size"); err != nil {
		return nil, err
	}
	if w.groupRowLimit = math.MaxInt64; columnar.Option(spec, "parquet.block.size") == "" {
		w.groupRowLimit = usualGroupRows
	}
	w.memory = workspaces.Get().(*workspace)
	w.release = sync.OnceFunc(w.memory.release)
	root := group(len(spec.Columns))
	root.Name = "hive_schema"
	w.footer.Schema = append(w.footer.Schema, root)
	for _, field := range spec.Columns {
		f, err := w.addField(place{}, field, meta.Optional)
		if err != nil {
			return nil, err
		}
		w.fields = append(w.fields, f)
	}
	w.out.Put([]byte(magic))
	return w, nil
}

func compressionNamed(name string) (meta.CompressionCodec, error) {
	for compression := range compressors {
		if strings.EqualFold(compression.String(), name) {
			return compression, nil
		}
	}
	if strings.EqualFold(name, "NONE") { // Spark's word
		return meta.Uncompressed, nil
	}
	return 0, fault.Query.Errorf("parquet.compression=%s cannot be written: choose UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4 or LZ4_RAW", name)
}

func (w *writer) Write(batch *column.Batch) error {
	rows := w.memory.entriesOf(batch.Rows)
	for i, field := range w.fields {
		if err := field.add(batch.Vectors[i], rows); err != nil {
			return err
		}
	}
	w.groupRows += int64(batch.Rows)
	var buffered int64
	for _, leaf := range w.leaves {
		buffered += leaf.buffered()
	}
	if buffered >= w.groupSize || w.groupRows >= w.groupRowLimit {
		w.endGroup()
	}
	return w.err()
}

func (w *writer) err() error {
	err := w.out.Err()
	for _, leaf := range w.leaves {
		err = cmp.Or(err, leaf.err)
	}
	return err
}

func (w *writer) endGroup() {
	if w.groupRows == 0 {
		return
	}
	g := meta.RowGroup{NumRows: w.groupRows, FileOffset: w.out.Offset(), Ordinal: int16(len(w.footer.RowGroups))}
	for _, leaf := range w.leaves {
		start := w.out.Offset()
		chunk := leaf.endChunk(w.out)
		g.Columns = append(g.Columns, meta.ColumnChunk{FileOffset: start, MetaData: chunk})
		g.TotalByteSize += chunk.TotalUncompressedSize
	}
	w.memory.sealed.Release()
	g.TotalCompressedSize = w.out.Offset() - g.FileOffset
	w.footer.RowGroups, w.footer.NumRows, w.groupRows = append(w.footer.RowGroups, g), w.footer.NumRows+w.groupRows, 0
}

func (w *writer) Close() error {
	w.endGroup()
	defer w.release()
	w.footer.ColumnOrders = slices.Repeat([]meta.ColumnOrder{{Value: new(meta.TypeDefinedOrder)}}, len(w.leaves))
	w.footer.KeyValueMetadata = []meta.KeyValue{
		{Key: hiveZoneKey, Value: "UTC"}, {Key: hiveProlepticKey, Value: "true"}, {Key: hiveOldZonesKey, Value: "false"},
	}
	if slices.ContainsFunc(w.leaves, func(leaf *leafWriter) bool { return leaf.hasOldDays }) {
		// Hive reads INT96 in the hybrid calendar and no other. Spark learns of that only from its own keys,
		// without which it misreads or refuses such days.
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, meta.KeyValue{Key: sparkVersionKey, Value: "3.2.0"},
			meta.KeyValue{Key: sparkHybridInt96Key}, meta.KeyValue{Key: sparkZoneKey, Value: "UTC"})
	}
	encoded := marshal(&w.footer)
	w.out.Put(encoded, binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), []byte(magic))
	return cmp.Or(w.out.Flush(), w.err())
}

// entry is a pair of levels on its way down to the leaves, and the row that it stands for.
type entry struct {
	row                    int32 // noRow once a NULL or an empty list has ended the way
	definition, repetition uint8
}

const noRow = -1

// fieldWriter takes apart a column of the table, or a part of one.
type fieldWriter struct {
	place    // for an array or map, of its repeated node
	children []*fieldWriter
	leaf     *leafWriter
	below    []entry
}

func (f *fieldWriter) add(v *column.Vector, entries []entry) error {
	if f.leaf != nil {
		return f.leaf.add(v, entries)
	}
	defined, isList := f.definition, v.Type.Kind != column.Struct
	if isList {
		defined--
	}
	f.below = f.below[:0]
	for _, e := range entries {
		switch {
		case e.row == noRow || v.Null[e.row]:
			f.below = append(f.below, entry{noRow, e.definition, e.repetition})
		case !isList:
			f.below = append(f.below, entry{e.row, defined, e.repetition})
		case v.Spans[e.row].Start == v.Spans[e.row].End:
			f.below = append(f.below, entry{noRow, defined, e.repetition})
		default:
			for element, repetition := v.Spans[e.row].Start, e.repetition; element < v.Spans[e.row].End; element++ {
				if v.Type.Kind == column.Map && v.Children[0].Null[element] {
					return column.ErrNullKey
				}
				f.below, repetition = append(f.below, entry{int32(element), f.definition, repetition}), f.repetition
			}
		}
	}
	for i, child := range f.children {
		if err := child.add(v.Children[i], f.below); err != nil {
			return err
		}
	}
	return nil
}
