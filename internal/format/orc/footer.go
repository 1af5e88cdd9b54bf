package orc

import (
	"bytes"
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
	"hiveport/internal/format/proto"
)

// footer is what the end of a file says.
type footer struct {
	types         []fileType // in pre-order; the position is the column's id
	stripes       []stripe
	statistics    columnar.Range // of the stripes
	writerVersion int64
	isJava        bool // the Java library wrote it
	calendar      int64
}

type fileType struct {
	kind                     column.Kind
	children                 []int
	names                    []string
	length, precision, scale int
	isSparkTime              bool // TIMESTAMP_NTZ, a BIGINT of microseconds
}

type stripe struct {
	streams, footer columnar.Range
	rows            int64
}

var transactionalColumns = []string{"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"}

func readFooter(in *input) (*footer, error) {
	post, postOffset, err := readPostscript(in)
	if err != nil {
		return nil, err
	}
	place := columnar.Range{Offset: postOffset - post.Int(postFooterLength), Length: post.Int(postFooterLength)}
	f := &footer{writerVersion: post.Int(postWriterVersion)}
	f.statistics = columnar.Range{Offset: place.Offset - post.Int(postStatisticsLength), Length: post.Int(postStatisticsLength)}
	if !place.Within(0, postOffset) || !f.statistics.Within(0, place.Offset) {
		return nil, in.Errorf(postOffset, "the footer is said to be longer than the file")
	}
	m, err := in.readMessage(place, "the footer")
	if err != nil {
		return nil, err
	}
	f.isJava, f.calendar = m.Int(footWriter) == 0, m.Int(footCalendar)
	switch {
	case m.Has(footEncryption):
		return nil, in.Errorf(place.Offset, "encrypted ORC files are not supported: copy the table to one without orc.encrypt")
	case !f.setTypes(m):
		return nil, in.Errorf(place.Offset, "the footer's list of types is damaged, or nests more than %d deep", columnar.MaxDepth)
	case !f.setStripes(m):
		return nil, in.Errorf(place.Offset, "the footer's list of stripes is damaged")
	case slices.Equal(f.types[0].names, transactionalColumns):
		return nil, in.Errorf(place.Offset, "transactional (ACID) ORC files are not supported: --engine hive2://HOST:PORT has Hive read their table")
	}
	return f, nil
}

// readPostscript also sets the input's compression.
func readPostscript(in *input) (post proto.Message, offset int64, err error) {
	tail, err := in.Read(columnar.Range{Offset: max(0, in.Size-256), Length: min(in.Size, 256)})
	if err != nil {
		return nil, 0, err
	}
	length := int(tail[len(tail)-1])
	if offset = in.Size - 1 - int64(length); offset >= int64(len(magic)) {
		post = intact(tail[len(tail)-1-length : len(tail)-1])
	}
	if post.Text(postMagic) != magic && !isEarliestORC(in, post) {
		return nil, 0, in.Errorf(in.Size-1, "no ORC footer ends the file: it is cut off, or not ORC")
	}
	version, number := post.Ints(postVersion), post.Int(postCodec)
	if len(version) > 0 && !slices.Equal(version, []int64{0, 11}) && !slices.Equal(version, []int64{0, 12}) {
		return nil, 0, in.Errorf(offset, "ORC format %d is not supported, only [0 11] and [0 12]", version)
	}
	if number < 0 || number >= int64(len(compressions)) {
		return nil, 0, in.Errorf(offset, "compression number %d is unknown", number)
	}
	in.expand, in.chunkSize = compressions[number].expand, defaultChunkSize
	if in.expand != nil && post.Has(postChunkSize) {
		if in.chunkSize = int(post.Int(postChunkSize)); in.chunkSize <= 0 || in.chunkSize > maxChunkSize {
			return nil, 0, in.Errorf(offset, "a chunk size of %d is impossible", in.chunkSize)
		}
	}
	return post, offset, nil
}

// isEarliestORC reports whether this is a file of Hive 0.11, which has the magic word only at its start.
func isEarliestORC(in *input, post proto.Message) bool {
	if post.Has(postMagic) || post.Has(postWriterVersion) || !post.Has(postFooterLength) || !post.Has(postCodec) {
		return false
	}
	head, err := in.Read(columnar.Range{Length: int64(len(magic))})
	return err == nil && string(head) == magic
}

func (in *input) readMessage(place columnar.Range, what string) (proto.Message, error) {
	s := &stream{in: in, Section: columnar.Section{Range: place}}
	if err := in.Open([]*columnar.Section{&s.Section}); err != nil {
		return nil, err
	}
	m := proto.Message(bytes.Clone(s.rest()))
	if m.Check() != nil {
		s.fail("%s is damaged", what)
	}
	return m, in.err
}

func (f *footer) setTypes(m proto.Message) bool {
	entries, ok := allIntact(m.All(footTypes))
	if !ok {
		return false
	}
	f.types = make([]fileType, 0, len(entries))
	return f.addType(entries, 0) && len(f.types) == len(entries)
}

// addType adds the next type and all below it, and reports whether they are sound.
func (f *footer) addType(entries []proto.Message, depth int) bool {
	id := len(f.types)
	if id == len(entries) || depth > columnar.MaxDepth || uint64(entries[id].Int(typeKind)) >= uint64(len(kinds)) {
		return false
	}
	m := entries[id]
	f.types = append(f.types, fileType{
		kind: kinds[m.Int(typeKind)], length: int(m.Int(typeLength)), precision: int(m.Int(typePrecision)), scale: int(m.Int(typeScale)),
	})
	t := &f.types[id]
	attributes, _ := allIntact(m.All(typeAttributes))
	t.isSparkTime = t.kind == column.BigInt && slices.ContainsFunc(attributes, func(pair proto.Message) bool {
		return pair.Text(attributeKey) == "spark.sql.catalyst.type" && pair.Text(attributeValue) == "timestamp_ntz"
	})
	for _, name := range m.All(typeNames) {
		t.names = append(t.names, string(name))
	}
	for _, child := range m.Ints(typeChildren) {
		if t.children = append(t.children, len(f.types)); child != int64(len(f.types)) || !f.addType(entries, depth+1) {
			return false
		}
	}
	switch t.kind {
	case column.Array:
		return len(t.children) == 1
	case column.Map:
		return len(t.children) == 2
	case column.Struct:
		return len(t.children) == len(t.names)
	case column.Union:
		return true
	case column.Decimal:
		return t.scale >= 0 && t.scale <= column.MaxPrecision && t.precision >= 0 && t.precision <= column.MaxPrecision
	default:
		return len(t.children) == 0
	}
}

// setStripes checks them all, since one that lay outside the file would belong to no split and go unnoticed.
func (f *footer) setStripes(m proto.Message) bool {
	entries, ok := allIntact(m.All(footStripes))
	var rows, end int64
	for _, entry := range entries {
		s := stripe{rows: entry.Int(stripeRows)}
		s.streams = columnar.Range{Offset: entry.Int(stripeOffset), Length: entry.Int(stripeIndexLength) + entry.Int(stripeDataLength)}
		s.footer = columnar.Range{Offset: s.streams.End(), Length: entry.Int(stripeFooterLength)}
		if rows += s.rows; s.rows < 0 || rows < 0 || !s.streams.Within(end, f.statistics.Offset) || !s.footer.Within(end, f.statistics.Offset) {
			return false
		}
		f.stripes, end = append(f.stripes, s), s.footer.End()
	}
	return ok && rows == m.Int(footRows)
}
