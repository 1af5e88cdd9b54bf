package orc

import (
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/format/proto"
)

// A string column keeps its dictionary if at most this share of its first row group's values are distinct.
const maxDistinctShare = 0.8

func (w *columnWriter) startStripe() {
	w.index, w.stripe, w.dictionary = w.index[:0], summary{}, nil
	if w.of.Kind.IsText() {
		w.dictionary = &w.distinct
		w.dictionary.Reset()
	}
}

func (w *columnWriter) startGroup() {
	w.index = append(w.index, indexEntry{present: markBooleans(&w.present), values: w.markValues()})
}

func markRuns(o *output) []int64     { return append(o.mark(), 0) }
func markBooleans(o *output) []int64 { return append(markRuns(o), int64(o.lastCount)) }

func (w *columnWriter) markValues() []int64 {
	switch kind := w.of.Kind; {
	case kind == column.Boolean:
		return markBooleans(&w.data)
	case kind == column.Struct:
		return nil
	case kind.Layout() == column.InSpans:
		return markRuns(&w.second)
	case kind.Layout() == column.InFloats:
		return w.data.mark()
	case kind.Layout() == column.InSeconds:
		return slices.Concat(markRuns(&w.data), markRuns(&w.second))
	case kind == column.Decimal || kind.Layout() == column.InBytes && w.dictionary == nil:
		return slices.Concat(w.data.mark(), markRuns(&w.second))
	default:
		return markRuns(&w.data)
	}
}

func (w *columnWriter) endGroup() {
	if w.dictionary != nil && len(w.index) == 1 && float64(w.dictionary.Len()) > maxDistinctShare*float64(len(w.ints)) {
		w.dropDictionary()
	}
	w.present.flushPacked()
	w.data.flushPacked()
	w.data.addInts(w.ints, w.dictionary == nil)
	w.second.addInts(w.secondInts, w.of.Kind == column.Decimal)
	w.ints, w.secondInts = w.ints[:0], w.secondInts[:0]
	w.index[len(w.index)-1].statistics = w.group.encode(w.of)
	w.stripe.merge(&w.group)
	w.group = summary{}
}

func (w *columnWriter) dropDictionary() {
	dictionary := w.dictionary
	w.dictionary = nil
	w.index[0].values = w.markValues()
	for _, entry := range w.ints {
		w.addString(dictionary.Entry(int(entry)))
	}
	w.ints = w.ints[:0]
}

// finishedStream is a stream on its way into the file.
type finishedStream struct {
	column, kind int
	chunks       [][]byte
	size         int64
}

func (w *columnWriter) finished(kind int, o *output) finishedStream {
	chunks, size := o.finish()
	return finishedStream{w.id, kind, chunks, size}
}

func (w *columnWriter) rowIndex() finishedStream {
	var index proto.Message
	for _, entry := range w.index {
		positions := entry.values
		if w.stripe.Nulls > 0 {
			positions = slices.Concat(entry.present, positions)
		}
		index = index.With(listed, proto.Message(nil).WithInts(entryPositions, positions...).With(entryStatistics, entry.statistics))
	}
	return w.finished(rowIndexStream, &output{compress: w.data.compress, plain: index})
}

// dataStreams ends the stripe's streams, and returns them in the order of their positions in the row index.
func (w *columnWriter) dataStreams() (streams []finishedStream) {
	if present := w.finished(presentStream, &w.present); w.stripe.Nulls > 0 {
		streams = append(streams, present)
	}
	layout := w.of.Kind.Layout()
	if layout != column.InSpans && layout != column.InChildren {
		streams = append(streams, w.finished(dataStream, &w.data))
	}
	if w.dictionary != nil {
		lengths := make([]int64, w.dictionary.Len())
		for i := range lengths {
			lengths[i] = int64(len(w.dictionary.Entry(i)))
		}
		w.second.addInts(lengths, false)
		streams = append(streams, w.finished(dictionaryStream, &output{compress: w.data.compress, plain: w.dictionary.Bytes()}))
	}
	switch layout {
	case column.InBytes, column.InSpans:
		return append(streams, w.finished(lengthStream, &w.second))
	case column.InDecimals, column.InSeconds:
		return append(streams, w.finished(secondaryStream, &w.second))
	default:
		return streams
	}
}

func (w *columnWriter) encoding() (d proto.Message) {
	switch kind := w.of.Kind; {
	case w.dictionary != nil:
		return d.WithInt(encodingKind, withDictionary|withRunsV2).WithInt(encodingDictionarySize, int64(w.dictionary.Len()))
	case kind == column.Boolean || kind == column.TinyInt || kind == column.Struct || kind == column.Union ||
		kind.Layout() == column.InFloats:
		return d.WithInt(encodingKind, 0)
	default:
		return d.WithInt(encodingKind, withRunsV2)
	}
}
