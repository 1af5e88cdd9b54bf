package java

import (
	"strings"
	"unicode"
)

// These follow the default rules of java.text.BreakIterator.

func oneOf(characters string, classes ...*unicode.RangeTable) func(rune) bool {
	return func(c rune) bool { return strings.ContainsRune(characters, c) || unicode.In(c, classes...) }
}

// skip returns the first position from at on whose character does not pass a test.
func skip(text []rune, at int, tests ...func(rune) bool) int {
	for i := 0; at < len(text) && i < len(tests); i++ {
		if tests[i](text[at]) {
			at, i = at+1, -1
		}
	}
	return at
}

func isKanji(c rune) bool {
	return c == 0x3005 || c >= 0x4e00 && c <= 0x9fa5 || c >= 0xf900 && c <= 0xfa2d
}

func isKatakana(c rune) bool { return c >= 0x30a1 && c <= 0x30fe || c >= 0x3099 && c <= 0x309c }

func isHiragana(c rune) bool {
	return c >= 0x3041 && c <= 0x3094 || c >= 0x3099 && c <= 0x309e || c == 0x30fb || c == 0x30fc
}

func isWordLetter(c rune) bool {
	return unicode.IsLetter(c) && (c < 0x3005 || !isKanji(c) && !isKatakana(c) && !isHiragana(c)) || c > 0x900 && unicode.Is(unicode.Mc, c)
}

// WordLength returns the length of the word, or of the piece between words, that text starts with.
func WordLength(text []rune) int {
	for _, script := range []func(rune) bool{isKanji, isKatakana, isHiragana} {
		if script(text[0]) {
			return skip(text, 0, script)
		}
	}
	next := func(at int, test func(rune) bool) bool { return at+1 < len(text) && test(text[at+1]) }
	at := 0
	if oneOf("#.", unicode.Sc)(text[0]) && text[0] != '¢' && next(0, unicode.IsNumber) {
		at++
	}
	var inWord, inNumber bool
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case isWordLetter(c) || unicode.IsNumber(c):
			inWord, inNumber = !unicode.IsNumber(c), unicode.IsNumber(c)
		case inWord && next(at, isWordLetter) && oneOf("\u00ad\u2027\"'.", unicode.Pd, unicode.Pc)(c):
		case inNumber && next(at, unicode.IsNumber) && strings.ContainsRune("\"',\u066b.", c):
		case at > 0 && c > 0xac && unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf):
		case inNumber && strings.ContainsRune("%&¢\u066a‰‱", c), inWord && (c == '।' || c == '॥'):
			return at + 1
		default:
			return max(1, at)
		}
	}
	return at
}
