package funcs

import (
	"encoding/binary"
	"math"
	"math/bits"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
)

// RowSequence is the function that the binder gives the order of its rows, as if it had a window.
const RowSequence = "row_sequence"

func samplingFunctions() []Function {
	return []Function{
		{"murmur_hash", "primitive values...", "The hash code by which Hive 3 and later pick a bucket.", murmurHash},
		{RowSequence, "", "The row's number, from 1, as in Hive's contrib jar.", func(c *Call) *tree.Expr {
			if c.Over == nil {
				panic(c.At.Errorf("%s can only be used in SELECT and WHERE", RowSequence))
			}
			return c.aggregate(bigintType, "row_number", "")
		}},
	}
}

func murmurHash(c *Call) *tree.Expr {
	for _, arg := range c.Args {
		if arg.Type.Kind > column.Date || arg.Type.Kind == column.Binary {
			panic(c.At.Unsupported("murmur_hash of " + arg.Type.String()))
		}
	}
	return c.rowwise(intType, func(r *row) {
		var code int32
		for _, v := range r.args {
			code = 31*code + murmurOne(v, r.at)
		}
		r.AppendInt(int64(code))
	})
}

func murmurOne(v *column.Vector, at int) int32 {
	var room [8]byte
	last := func(width int, n uint64) int32 { return murmur3(binary.BigEndian.AppendUint64(room[:0], n)[8-width:]) }
	switch kind := v.Type.Kind; {
	case v.Null[at] || kind <= column.TinyInt:
		return hashOne(v, at)
	case kind.Layout() == column.InBytes:
		return murmur3(v.Bytes[at])
	case kind == column.Decimal:
		return murmur3(decimalBytes(v.Decimals[at], v.Type.Scale))
	case kind == column.SmallInt:
		return last(2, uint64(v.Ints[at]))
	case kind == column.BigInt:
		return last(8, uint64(v.Ints[at]))
	case kind == column.Double: // Hive converts the bits to a number, and takes the bits of that
		return last(8, math.Float64bits(float64(int64(math.Float64bits(v.Floats[at])&^nanPayload(v.Floats[at])))))
	case kind == column.Float:
		return last(4, uint64(math.Float32bits(float32(hashOne(v, at)))))
	default:
		return last(4, uint64(hashOne(v, at)))
	}
}

// decimalBytes is BigInteger.toByteArray of the digits, without the zeros that end the fraction.
func decimalBytes(x column.Int128, scale int) []byte {
	digits, _ := trimDecimal(x, scale)
	data := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(digits.Hi)), digits.Lo)
	for len(data) > 1 && int8(data[0]) == int8(data[1])>>7 {
		data = data[1:]
	}
	return data
}

// murmur3 is the 32-bit MurmurHash3 as Hive has it: the last bytes count as signed.
func murmur3(data []byte) int32 {
	mix := func(k uint32) uint32 { return bits.RotateLeft32(k*0xcc9e2d51, 15) * 0x1b873593 }
	h, length := uint32(104729), uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		h = bits.RotateLeft32(h^mix(binary.LittleEndian.Uint32(data)), 13)*5 + 0xe6546b64
	}
	var tail uint32
	for i, b := range data {
		tail ^= uint32(int8(b)) << (8 * i)
	}
	h ^= mix(tail) ^ length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return int32(h ^ h>>16)
}
