package funcs

import (
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
)

func digest(start func() hash.Hash) binder {
	return strict(stringType, func(r *row) {
		state := kept[struct {
			hash.Hash
			sum [sha512.Size]byte
		}](r)
		if state.Hash == nil {
			state.Hash = start()
		}
		state.Reset()
		state.Write(r.text(0))
		r.put(hex.AppendEncode(r.scratch, state.Sum(state.sum[:0])))
	})
}

func hashCode(c *Call) *tree.Expr {
	var check func(t *column.Type)
	check = func(t *column.Type) {
		if t.Kind > column.Timestamp && !t.Kind.IsNested() || t.Kind == column.Union {
			panic(c.At.Unsupported("hash of " + t.String()))
		}
		for _, field := range t.Fields {
			check(field.Type)
		}
	}
	for _, arg := range c.Args {
		check(arg.Type)
	}
	return c.rowwise(intType, func(r *row) { r.AppendInt(int64(hashAll(r.args, r.at))) })
}

func hashAll(vectors []*column.Vector, at int) (code int32) {
	for _, v := range vectors {
		code = 31*code + hashOne(v, at)
	}
	return code
}

func hashOne(v *column.Vector, at int) (code int32) {
	fold := func(n int64) int32 { return int32(n ^ n>>32) }
	if v.Null[at] {
		return 0
	}
	switch v.Type.Kind {
	case column.BigInt:
		return fold(v.Ints[at])
	case column.Float:
		return int32(math.Float32bits(float32(v.Floats[at])))
	case column.Double:
		return fold(int64(math.Float64bits(v.Floats[at]) &^ nanPayload(v.Floats[at])))
	case column.Decimal:
		return hashDecimal(v.Decimals[at], v.Type.Scale)
	case column.Timestamp: // by way of java.sql.Timestamp, whose old dates are Julian
		return fold(withDay(v.Time(at), toHybrid).Unix()<<30 | int64(v.Nanos[at]))
	case column.Varchar, column.Char, column.Binary:
		code = 1
		fallthrough
	case column.String:
		for _, b := range v.Bytes[at] {
			code = 31*code + int32(int8(b))
		}
	case column.Array:
		for i := v.Spans[at].Start; i < v.Spans[at].End; i++ {
			code = 31*code + hashOne(v.Children[0], i)
		}
	case column.Map:
		for i := v.Spans[at].Start; i < v.Spans[at].End; i++ {
			code += hashOne(v.Children[0], i) ^ hashOne(v.Children[1], i)
		}
	case column.Struct:
		return hashAll(v.Children, at)
	default:
		return int32(v.Ints[at])
	}
	return code
}

// nanPayload returns the bits that Java's one NaN lacks.
func nanPayload(f float64) uint64 {
	if math.IsNaN(f) {
		return ^uint64(0x7ff8 << 48)
	}
	return 0
}

// trimDecimal drops the zeros that end a fraction.
func trimDecimal(x column.Int128, scale int) (column.Int128, int) {
	for ; scale > 0; scale-- {
		shorter, digit := x.DivMod(10)
		if digit != 0 {
			break
		}
		x = shorter
	}
	return x, scale
}

// hashDecimal is BigDecimal.hashCode of the trimmed number.
func hashDecimal(x column.Int128, scale int) (code int32) {
	magnitude, scale := trimDecimal(x.Abs(), scale)
	for _, word := range [...]int32{int32(magnitude.Hi >> 32), int32(magnitude.Hi), int32(magnitude.Lo >> 32), int32(magnitude.Lo)} {
		code = 31*code + word
	}
	if x.Hi < 0 {
		code = -code
	}
	return 31*code + int32(scale)
}
