package parquet

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	meta "github.com/parquet-go/parquet-go/format"

	"hiveport/internal/format/columnar"
)

// toPlain has the library decode a page in one of the newer encodings, and returns its values in the plain one.
func toPlain(p *page, physical meta.Type, width int) ([]byte, error) {
	var from encoding.Encoding
	switch p.encoding {
	case meta.DeltaBinaryPacked:
		from = new(delta.BinaryPackedEncoding)
	case meta.DeltaLengthByteArray:
		from = new(delta.LengthByteArrayEncoding)
	case meta.DeltaByteArray:
		from = new(delta.ByteArrayEncoding)
	case meta.ByteStreamSplit:
		from = new(bytestreamsplit.Encoding)
	case meta.ALP:
		from = new(alp.Encoding)
	default:
		return nil, errors.New("the encoding is unknown")
	}
	if declaredValues(p) > uint64(min(p.count, columnar.MaxElements)) {
		return nil, errors.New("it declares too many values")
	}
	if p.encoding == meta.DeltaByteArray && sharedBytes(p.values) > maxPageSize {
		return nil, errors.New("its values would take more than 1 GiB")
	}
	switch physical {
	case meta.Int32:
		if p.encoding == meta.DeltaBinaryPacked { // DuckDB's differences have up to 33 bits, which DecodeInt32 gets wrong
			wide, err := from.DecodeInt64(nil, p.values)
			return appendInt32s(nil, wide), err
		}
		return asBytes(from.DecodeInt32(nil, p.values))
	case meta.Int64:
		return asBytes(from.DecodeInt64(nil, p.values))
	case meta.Float:
		return asBytes(from.DecodeFloat(nil, p.values))
	case meta.Double:
		return asBytes(from.DecodeDouble(nil, p.values))
	case meta.ByteArray:
		return withLengths(from.DecodeByteArray(nil, p.values, nil))
	default:
		return from.DecodeFixedLenByteArray(nil, p.values, width)
	}
}

// declaredValues returns the count in a page's own header, for which the library would make room unchecked.
func declaredValues(p *page) (count uint64) {
	const alpCountAt = 3
	switch data := p.values; {
	case p.encoding == meta.ALP && len(data) >= alpCountAt+4:
		return uint64(binary.LittleEndian.Uint32(data[alpCountAt:]))
	case p.encoding >= meta.DeltaBinaryPacked && p.encoding <= meta.DeltaByteArray:
		for range 3 { // the size of a block, the parts of a block, the count
			var n int
			count, n = binary.Uvarint(data)
			data = data[max(0, n):]
		}
	}
	return count
}

// sharedBytes sums what the values of a DELTA_BYTE_ARRAY page repeat of those before, which takes the page no room.
func sharedBytes(data []byte) (sum int64) {
	prefixes, _ := new(delta.BinaryPackedEncoding).DecodeInt32(nil, data) // decoding the page finds the damage again
	for _, length := range prefixes {
		sum += int64(uint32(length))
	}
	return sum
}

func appendInt32s(dst []byte, values []int64) []byte {
	dst = slices.Grow(dst, 4*len(values))
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(value))
	}
	return dst
}

func asBytes[T any](values []T, err error) ([]byte, error) {
	return unsafecast.Slice[byte](values), err
}

func withLengths(data []byte, offsets []uint32, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	plain := make([]byte, 0, len(data)+4*len(offsets))
	for i := 1; i < len(offsets); i++ {
		plain = appendPrefixed(plain, data[offsets[i-1]:offsets[i]])
	}
	return plain, nil
}

func appendPrefixed(dst, value []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
}
