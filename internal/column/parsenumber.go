package column

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strconv"
)

// Like every parser in this package, these return zero values along with false.

// ParseInt reads an integer of a kind from TINYINT to BIGINT: a sign, digits, and perhaps a fraction, which is cut off.
func ParseInt(text []byte, kind Kind) (int64, bool) {
	text, negative := cutSign(text)
	for len(text) > 19 && text[0] == '0' && isDigit(text[1]) {
		text = text[1:]
	}
	n, count := leadingDigits(text, 0)
	if count < len(text) {
		_, fraction := leadingDigits(text[count+1:], 0)
		if text[count] != '.' || count+1+fraction < len(text) || count+fraction == 0 {
			return 0, false
		}
	}
	limit := uint64(1) << (8<<(kind-TinyInt) - 1)
	switch {
	case len(text) == 0 || count > 19 || n > limit || n == limit && !negative:
		return 0, false
	case negative:
		return -int64(n), true
	default:
		return int64(n), true
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// leadingDigits continues the number n with the digits that text starts with, wrapping around on overflow.
func leadingDigits(text []byte, n uint64) (value uint64, count int) {
	for ; count+8 <= len(text); count += 8 {
		word := binary.LittleEndian.Uint64(text[count:]) ^ 0x3030303030303030
		if (word|(word+0x7676767676767676))&0x8080808080808080 != 0 {
			break
		}
		// Each step joins neighbours: eight digits, four pairs, two fours, one number.
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		n = n*1e8 + (word*10000+word>>32)&0xffffffff
	}
	for ; count < len(text) && isDigit(text[count]); count++ {
		n = n*10 + uint64(text[count]-'0')
	}
	return n, count
}

// PlainNumber reads at most 18 digits with perhaps a point among them, which is how most numbers are spelt.
func PlainNumber(text []byte) (digits uint64, scale int, ok bool) {
	digits, whole := leadingDigits(text, 0)
	if whole == len(text) {
		return digits, 0, whole > 0 && whole <= 18
	}
	digits, scale = leadingDigits(text[whole+1:], digits)
	return digits, scale, text[whole] == '.' && whole+1+scale == len(text) && len(text) > 1 && whole+scale <= 18
}

// ParseFloat reads a FLOAT or DOUBLE as Java does: outer white space, NaN, Infinity, hexadecimal and a closing d or f pass.
func ParseFloat(text []byte, kind Kind) (float64, bool) {
	text, negative := cutSign(trimControls(text))
	var f float64
	switch digits, scale, ok := PlainNumber(text); {
	case ok && kind == Double && digits < 1<<53: // both operands are exact, so the quotient is rounded correctly
		f = float64(digits) / float64(powersOfTen[scale].Lo)
	case ok && digits < 1<<24 && scale <= 10:
		f = float64(float32(digits) / float32(powersOfTen[scale].Lo))
	default:
		if f, ok = parseRareFloat(text, kind); !ok {
			return 0, false
		}
	}
	if negative {
		f = -f
	}
	return f, true
}

func parseRareFloat(text []byte, kind Kind) (float64, bool) {
	switch {
	case string(text) == "NaN":
		return math.NaN(), true
	case string(text) == "Infinity":
		return math.Inf(1), true
	case len(text) == 0 || !isDigit(text[0]) && text[0] != '.' || bytes.IndexByte(text, '_') >= 0:
		return 0, false
	}
	if last := text[len(text)-1] | 0x20; last == 'd' || last == 'f' {
		text = text[:len(text)-1]
	}
	size := 64
	if kind == Float {
		size = 32
	}
	f, err := strconv.ParseFloat(string(text), size)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// ParseDecimal reads a DECIMAL, unscaled. Outer blanks and an exponent up to 99 pass.
// The fraction is rounded half away from zero, and too many whole digits fail.
func ParseDecimal(text []byte, precision, scale int) (Int128, bool) {
	endsInBlank := len(text) > 0 && text[len(text)-1] == ' '
	text, negative := cutSign(bytes.Trim(text, " "))
	var value Int128
	digits, given, ok := PlainNumber(text)
	if ok && given <= scale && scale-given <= 19 {
		value = Int128{Lo: digits}.MulAdd(powersOfTen[scale-given].Lo, 0)
	} else if ok && given > scale && given-scale <= 18 {
		value, ok = Int128{Lo: digits}.Shift(scale-given, MaxPrecision, HalfUp)
	} else {
		value, ok = parseRareDecimal(text, scale, endsInBlank)
	}
	switch {
	case !ok || !value.Fits(precision):
		return Int128{}, false
	case negative:
		return value.Neg(), true
	default:
		return value, true
	}
}

func parseRareDecimal(text []byte, scale int, endsInBlank bool) (Int128, bool) {
	exponent := int64(0)
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		var ok bool
		exponent, ok = ParseInt(text[at+1:], Int)
		if digits, _ := cutSign(text[at+1:]); len(digits) == 0 {
			ok = endsInBlank // Hive takes the blank for an exponent of 0
		}
		if !ok || exponent < -99 || exponent > 99 || bytes.IndexByte(text[at:], '.') >= 0 {
			return Int128{}, false
		}
		text = text[:at]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	_, wholeDigits := leadingDigits(whole, 0)
	_, fractionDigits := leadingDigits(fraction, 0)
	if wholeDigits < len(whole) || fractionDigits < len(fraction) || wholeDigits+fractionDigits == 0 {
		return Int128{}, false
	}
	if whole = bytes.TrimLeft(whole, "0"); len(whole) > MaxPrecision {
		return Int128{}, false
	}
	// Hive rounds twice: to 38 digits before it looks at the exponent, and then to the scale.
	kept := min(len(fraction), MaxPrecision-len(whole))
	var value Int128
	for _, part := range [][]byte{whole, fraction[:kept]} {
		for _, digit := range part {
			value = value.MulAdd(10, uint64(digit-'0'))
		}
	}
	if kept < len(fraction) && fraction[kept] >= '5' {
		value = value.MulAdd(1, 1)
	}
	return value.Shift(scale-kept+int(exponent), MaxPrecision, HalfUp)
}
