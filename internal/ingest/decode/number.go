package decode

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"sync"

	"hiveport/internal/column"
)

// appendNumber adds a number in plain or exponent notation, if the vector's type holds it exactly.
// FLOAT and DOUBLE take the nearest value, as they do everywhere.
func (p *parser) appendNumber(v *column.Vector, text []byte) bool {
	if appendUnsigned(v, text) {
		return true
	}
	switch t := v.Type; t.Kind {
	case column.Decimal:
		value, ok := column.ParseDecimal(text, t.Precision, t.Scale)
		if ok = ok && fractionDigits(text) <= t.Scale; ok {
			v.AppendDecimal(value)
		}
		return ok
	case column.Float, column.Double:
		value, ok := column.ParseFloat(text, t.Kind)
		if ok = ok && isNearTo(text, value); ok {
			v.AppendFloat(value)
		}
		return ok
	default:
		value, ok := column.ParseInt(text, t.Kind)
		if ok = ok && bytes.IndexByte(text, '.') < 0; ok {
			v.AppendInt(value)
		}
		return ok
	}
}

// appendUnsigned is the short way for a text that holds only such a number as appendDigits takes.
func appendUnsigned(v *column.Vector, text []byte) bool {
	digits, scale, length := leadingNumber(text)
	return length > 0 && length == len(text) && appendDigits(v, digits, scale)
}

// appendLeadingNumber is the same for the start of JSON. It returns the number's length, or 0 if it has added none.
func appendLeadingNumber(v *column.Vector, text []byte) int {
	digits, scale, length := leadingNumber(text)
	if length == 0 || length == len(text) || text[length]|0x20 == 'e' || !appendDigits(v, digits, scale) {
		return 0
	}
	return length
}

// leadingNumber reads up to 18 digits, which may have a point between them. The length is 0 if there are none or more.
func leadingNumber(text []byte) (digits uint64, scale, length int) {
	for ; length < len(text) && isDigit(text[length]); length++ {
		digits = digits*10 + uint64(text[length]-'0')
	}
	if whole := length; whole > 0 && whole < len(text) && text[whole] == '.' {
		for length++; length < len(text) && isDigit(text[length]); length++ {
			digits = digits*10 + uint64(text[length]-'0')
		}
		if scale = length - whole - 1; scale == 0 {
			return 0, 0, 0
		}
	}
	if length > 18 {
		return 0, 0, 0
	}
	return digits, scale, length
}

// appendDigits adds a number that needs no rounding but that of one division, if the vector's type holds it.
func appendDigits(v *column.Vector, digits uint64, scale int) (ok bool) {
	switch t := v.Type; t.Kind {
	case column.TinyInt, column.SmallInt, column.Int, column.BigInt:
		if ok = scale == 0 && digits>>(8<<(t.Kind-column.TinyInt)-1) == 0; ok {
			v.AppendInt(int64(digits))
		}
	case column.Double:
		if ok = digits < 1<<53; ok {
			v.AppendFloat(float64(digits) / math.Pow10(scale))
		}
	case column.Decimal:
		for ; scale < t.Scale && digits < 1e18; scale++ {
			digits *= 10
		}
		value := column.Int128{Lo: digits}
		if ok = scale == t.Scale && value.Fits(t.Precision); ok {
			v.AppendDecimal(value)
		}
	}
	return ok
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// isNearTo refuses what Java's parser lets pass: suffixes, hexadecimal, overflow and underflow.
func isNearTo(text []byte, value float64) bool {
	switch last := text[len(text)-1]; {
	case !isDigit(last) && last != '.':
		return math.IsNaN(value) || last == 'y'
	case value == 0:
		mantissa, _ := cutExponent(text)
		return !bytes.ContainsAny(mantissa, "123456789x")
	default:
		return !math.IsInf(value, 0) && (len(text) < 5 || text[1]|0x20 != 'x' && text[2]|0x20 != 'x')
	}
}

func cutExponent(text []byte) (mantissa []byte, exponent int) {
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		n, _ := column.ParseInt(text[at+1:], column.Int)
		return text[:at], int(n)
	}
	return text, 0
}

// fractionDigits returns the least scale that holds a number which column.ParseDecimal has accepted.
func fractionDigits(text []byte) int {
	zeros, at := 0, len(text)-1
	for ; at >= 0 && text[at] == '0'; at-- {
		zeros++
	}
	for at >= 0 && isDigit(text[at]) {
		at--
	}
	switch {
	case at < 0:
		return 0
	case text[at] == '.':
		return len(text) - 1 - at - zeros
	}
	mantissa, exponent := cutExponent(bytes.TrimSpace(text))
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(mantissa, "+-0"), []byte("."))
	switch fraction = bytes.TrimRight(fraction, "0"); {
	case len(whole)+len(fraction) > column.MaxPrecision: // the parser rounds before it looks at the exponent
		return math.MaxInt
	case len(fraction) > 0:
		return len(fraction) - exponent
	case len(whole) == 0:
		return 0
	default:
		return len(bytes.TrimRight(whole, "0")) - len(whole) - exponent
	}
}

// oddNumber adds a number that appendNumber did not take as it stood, or says what is wrong with it.
func (p *parser) oddNumber(v *column.Vector, text []byte) *Mistake {
	plain, mistake := p.plainNumber(text)
	if mistake != nil {
		return mistake
	}
	t := v.Type
	if p.appendNumber(v, plain) {
		return nil
	}
	if !numberSyntax().Match(plain) {
		return notOfType(text, t)
	}
	if t.Kind.IsInteger() { // such as 12.0 or 1.2e3
		if p.cells && p.mark == 0 && maybeThousands().Match(plain) {
			return ambiguousNumber(text)
		}
		whole, ok := column.ParseDecimal(plain, column.MaxPrecision, 0)
		if ok && fractionDigits(plain) > 0 {
			return unfit("%s has a fraction, which %s cannot hold", excerpt(text), t)
		}
		if ok && p.appendNumber(v, column.AppendDecimalText(nil, whole, 0)) {
			return nil
		}
	} else if _, ok := column.ParseDecimal(plain, t.Precision, t.Scale); ok && t.Kind == column.Decimal {
		return unfit("%s has more digits after the point than %s holds: round it, or widen the column", excerpt(text), t)
	}
	return unfit("%s is out of the range of %s", excerpt(text), t)
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	numberSyntax   = pattern(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	maybeThousands = pattern(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	withPoint      = pattern(`^[-+]?([1-9]\d{0,2}([,' \x{a0}\x{202f}]\d{3})+|\d+)(\.\d+)?([eE][-+]?\d+)?$`)
	withComma      = pattern(`^[-+]?([1-9]\d{0,2}([.' \x{a0}\x{202f}]\d{3})+|\d+)(,\d+)?([eE][-+]?\d+)?$`)
)

func ambiguousNumber(text []byte) *Mistake {
	return unfit("%s is ambiguous: its mark may set off thousands or decimals. "+
		"Say --decimal-comma or --decimal-point", excerpt(text))
}

// plainNumber rewrites a number as a spreadsheet shows it, with thousands marks or a decimal comma.
// Any other text comes back as it is.
func (p *parser) plainNumber(text []byte) ([]byte, *Mistake) {
	switch word := strings.ToLower(string(text[:min(len(text), len("-infinity."))])); word {
	case "nan":
		return []byte("NaN"), nil
	case "inf", "+inf", "infinity":
		return []byte("Infinity"), nil
	case "-inf", "-infinity":
		return []byte("-Infinity"), nil
	}
	if !p.cells {
		return text, nil
	}
	if rest, found := bytes.CutPrefix(text, []byte("−")); found {
		text = append([]byte("-"), rest...)
	}
	mark, own, other := '.', withPoint, withComma
	if p.mark == ',' {
		mark, own, other = ',', withComma, withPoint
	}
	switch {
	case p.mark == 0 && bytes.IndexByte(text, ',') >= 0 && maybeThousands().Match(text):
		return nil, ambiguousNumber(text)
	case len(bytes.Trim(text, "+-0123456789")) == 0 || own().Match(text):
		return bytes.Map(func(r rune) rune {
			if r == mark {
				return '.'
			} else if r < 0x80 && (isDigit(byte(r)) || strings.ContainsRune("+-eE", r)) {
				return r
			}
			return -1
		}, text), nil
	case other().Match(text) && mark == ',':
		return nil, unfit("%s has a decimal point, but the input's numbers have a decimal comma", excerpt(text))
	case other().Match(text):
		return nil, unfit("%s has a decimal comma: if all the numbers have, say --decimal-comma", excerpt(text))
	}
	return text, nil
}

// markOf returns the decimal mark that a cell shows beyond doubt, or 0.
func markOf(text []byte) byte {
	if len(text) == 0 || !isDigit(text[len(text)-1]) || !bytes.ContainsAny(text, ".,") {
		return 0
	}
	switch point, comma := withPoint().Match(text), withComma().Match(text); {
	case point && !comma:
		return '.'
	case comma && !point:
		return ','
	}
	return 0
}
