package orc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/format"
	"hiveport/internal/format/columnar"
	"hiveport/internal/format/proto"
)

const (
	rowsPerGroup = 10_000 // the stride of the row index
	// Hive 2.1 fails on any later version, and newer readers accept this one only from the Java library,
	// so the footer names no writer.
	writerVersion = 4
)

type writer struct {
	out         *columnar.Output
	compression int
	stripeSize  int64
	columns     []*columnWriter // in pre-order
	root        column.Vector   // a batch as one struct
	rows        []int32

	stripeRows, fileRows int64
	zoneHours            int64 // how far the stripe's zone is behind UTC
	stripes, statistics  proto.Message
}

func newWriter(spec format.Spec, out io.Writer) (*writer, error) {
	name := cmp.Or(columnar.Option(spec, "orc.compress"), "ZLIB")
	w := &writer{out: columnar.NewOutput(out), root: column.Vector{Type: column.StructOf(spec.Columns...)}}
	w.compression = slices.IndexFunc(compressions[:], func(c compression) bool { return strings.EqualFold(c.name, name) })
	if w.compression < 0 || w.compression > 0 && compressions[w.compression].compress == nil {
		return nil, fault.Query.Errorf("orc.compress=%s cannot be written: choose NONE, ZLIB, SNAPPY, LZ4 or ZSTD", name)
	}
	var err error
	if w.stripeSize, err = columnar.GroupSize(spec, "orc.stripe.size"); err != nil {
		return nil, err
	}
	if _, err := w.addColumn(w.root.Type); err != nil {
		return nil, err
	}
	w.out.Put([]byte(magic))
	return w, nil
}

func (w *writer) addColumn(t *column.Type) (*columnWriter, error) {
	if !slices.Contains(kinds[:], t.Kind) {
		return nil, fault.Query.Errorf("ORC cannot hold the type %s: cast it to another", t)
	}
	c := newColumnWriter(len(w.columns), t, compressions[w.compression].compress)
	w.columns = append(w.columns, c)
	for _, field := range t.Fields {
		child, err := w.addColumn(field.Type)
		if err != nil {
			return nil, err
		}
		c.children = append(c.children, child)
	}
	return c, nil
}

func (w *writer) Write(batch *column.Batch) error {
	w.root.Null, w.root.Children = column.Resized(w.root.Null, batch.Rows), batch.Vectors
	if err := w.chooseZone(); err != nil {
		return err
	}
	w.rows = columnar.AllRows(w.rows, batch.Rows)
	for rows := w.rows; len(rows) > 0; {
		if w.stripeRows == 0 {
			w.each((*columnWriter).startStripe)
		}
		if w.stripeRows%rowsPerGroup == 0 {
			w.each((*columnWriter).startGroup)
		}
		n := min(int64(len(rows)), rowsPerGroup-w.stripeRows%rowsPerGroup)
		w.columns[0].add(&w.root, rows[:n], -3600*w.zoneHours)
		if rows, w.stripeRows = rows[n:], w.stripeRows+n; w.stripeRows%rowsPerGroup == 0 {
			w.each((*columnWriter).endGroup)
		}
	}
	var buffered int64
	w.each(func(c *columnWriter) { buffered += c.buffered() })
	if buffered >= w.stripeSize {
		w.endStripe()
	}
	return w.out.Err()
}

func (w *writer) each(do func(*columnWriter)) {
	for _, c := range w.columns {
		do(c)
	}
}

// chooseZone works round a hole in the format, which cannot hold a fraction of the last second before 1970 in UTC.
// Since a timestamp is a wall clock in its stripe's zone, a stripe in another zone can hold it.
func (w *writer) chooseZone() error {
	const zones = 13
	for try := range int64(zones) {
		if hours := (w.zoneHours + try) % zones; !fallsInHole(&w.root, -3600*hours) {
			if try > 0 {
				w.endStripe()
			}
			w.zoneHours = hours
			return nil
		}
	}
	return errors.New("ORC cannot hold an instant within the last second of 1969 in UTC: round it to a whole second")
}

func fallsInHole(v *column.Vector, shift int64) bool {
	if v.Type.Kind == column.TimestampLocalTZ {
		shift = 0
	}
	for row, nanos := range v.Nanos {
		if v.Ints[row]-shift == -1 && nanos >= 1e6 {
			return true
		}
	}
	return slices.ContainsFunc(v.Children, func(child *column.Vector) bool { return fallsInHole(child, shift) })
}

func (w *writer) endStripe() {
	if w.stripeRows == 0 {
		return
	}
	if w.stripeRows%rowsPerGroup != 0 {
		w.each((*columnWriter).endGroup)
	}
	var layout, statistics proto.Message
	put := func(streams ...finishedStream) {
		for _, s := range streams {
			w.out.Put(s.chunks...)
			entry := proto.Message(nil).WithInt(streamKind, int64(s.kind)).WithInt(streamColumn, int64(s.column)).WithInt(streamLength, s.size)
			layout = layout.With(layoutStreams, entry)
		}
	}
	start := w.out.Offset()
	w.each(func(c *columnWriter) { put(c.rowIndex()) })
	dataStart := w.out.Offset()
	w.each(func(c *columnWriter) { put(c.dataStreams()...) })
	for _, c := range w.columns {
		layout = layout.With(layoutEncodings, c.encoding())
		statistics = statistics.With(listed, c.stripe.encode(c.of))
		c.file.merge(&c.stripe)
	}
	zone := "UTC"
	if w.zoneHours > 0 {
		zone = fmt.Sprintf("Etc/GMT+%d", w.zoneHours)
	}
	entry := proto.Message(nil).WithInt(stripeOffset, start).WithInt(stripeIndexLength, dataStart-start).
		WithInt(stripeDataLength, w.out.Offset()-dataStart)
	entry = entry.WithInt(stripeFooterLength, w.putMessage(layout.WithText(layoutZone, zone))).WithInt(stripeRows, w.stripeRows)
	w.stripes, w.statistics = w.stripes.With(footStripes, entry), w.statistics.With(listed, statistics)
	w.fileRows, w.stripeRows = w.fileRows+w.stripeRows, 0
}

func (w *writer) putMessage(m proto.Message) (length int64) {
	chunks, length := (&output{compress: compressions[w.compression].compress, plain: m}).finish()
	w.out.Put(chunks...)
	return length
}

func (w *writer) Close() error {
	w.endStripe()
	foot := append(proto.Message(nil).WithInt(footHeaderLength, int64(len(magic))).WithInt(footContentLength, w.out.Offset()), w.stripes...)
	w.each(func(c *columnWriter) { foot = foot.With(footTypes, c.describe()) })
	foot = foot.WithInt(footRows, w.fileRows)
	w.each(func(c *columnWriter) { foot = foot.With(footStatistics, c.file.encode(c.of)) })
	foot = foot.WithInt(footStride, rowsPerGroup).WithInt(footCalendar, prolepticCalendar)

	w.each(func(c *columnWriter) { idleColumns.Put(c) })
	w.columns = nil

	statisticsLength := w.putMessage(w.statistics)
	post := proto.Message(nil).WithInt(postFooterLength, w.putMessage(foot)).WithInt(postCodec, int64(w.compression)).
		WithInt(postChunkSize, defaultChunkSize).WithInts(postVersion, 0, 12).WithInt(postStatisticsLength, statisticsLength).
		WithInt(postWriterVersion, writerVersion).WithText(postMagic, magic)
	w.out.Put(post, []byte{byte(len(post))})
	return w.out.Flush()
}

// describe returns the column's entry in the footer's list of types.
func (w *columnWriter) describe() proto.Message {
	var children []int64
	for _, child := range w.children {
		children = append(children, int64(child.id))
	}
	d := proto.Message(nil).WithInt(typeKind, int64(slices.Index(kinds[:], w.of.Kind))).WithInts(typeChildren, children...)
	switch w.of.Kind {
	case column.Struct:
		for _, field := range w.of.Fields {
			d = d.WithText(typeNames, strings.ToLower(field.Name))
		}
	case column.Char, column.Varchar:
		d = d.WithInt(typeLength, int64(w.of.Length))
	case column.Decimal:
		d = d.WithInt(typePrecision, int64(w.of.Precision)).WithInt(typeScale, int64(w.of.Scale))
	default:
	}
	return d
}
