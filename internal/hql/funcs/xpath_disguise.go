package funcs

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"
)

// The XPath library reads 1e2 as a number and an emoji as one character, where Java sees NaN and two. So a path that
// meets such text runs again, with those characters disguised in the document and in its own strings.
type disguise struct{ exponents, pairs bool }

// The stand-ins. They cannot be mistaken for a text's own characters, which in this range are split into pairs.
const (
	standInSurrogates = 0x10f000
	standInE          = standInSurrogates + 0x800 // for E, and a little later for e
)

type xpathPatterns struct{ literal, arithmetic, counting, naming, exponent *regexp.Regexp }

var xpathSyntax = sync.OnceValue(func() xpathPatterns {
	return xpathPatterns{
		literal:    regexp.MustCompile(`'[^']*'|"[^"]*"`),
		arithmetic: regexp.MustCompile(`[<>+]|[\w)\].]\s*\*|(^|[^\w])-|=\s*\.?\d|\b\d+\s*!?=|\b(div|mod)\b|(sum|count|position|last|length|number|round|floor|ceiling|substring)\s*\(`),
		counting:   regexp.MustCompile(`(length|substring)\s*\(`),
		naming:     regexp.MustCompile(`name\s*\(`),
		exponent:   regexp.MustCompile(`[0-9.][eE][-+]?[0-9]`),
	}
})

// disguiseWatch finds out, from the texts that a path reads, which disguise it needs.
type disguiseWatch struct{ possible, needed disguise }

func newDisguiseWatch(path string) (w disguiseWatch) {
	syntax := xpathSyntax()
	bare := syntax.literal.ReplaceAllString(path, "''")
	w.possible = disguise{syntax.arithmetic.MatchString(bare), syntax.counting.MatchString(bare)}
	for _, literal := range syntax.literal.FindAllString(path, -1) {
		w.see(literal)
	}
	return w
}

func (w *disguiseWatch) see(text string) string {
	if w.possible.exponents && strings.ContainsAny(text, "eE") && xpathSyntax().exponent.MatchString(text) {
		w.needed.exponents = true
	}
	if w.possible.pairs && strings.ContainsFunc(text, func(c rune) bool { return c > 0xffff }) {
		w.needed.pairs = true
	}
	return text
}

func (d disguise) put(text string) string {
	var disguised []rune
	for _, unit := range utf16.Encode([]rune(text)) {
		c := rune(unit)
		if utf16.IsSurrogate(c) {
			c += standInSurrogates - 0xd800
		} else if d.exponents && c|0x20 == 'e' {
			c += standInE - 'E'
		}
		disguised = append(disguised, c)
	}
	return string(disguised)
}

func undisguised(text string) string {
	var units []uint16
	for _, c := range text {
		if c >= standInE {
			c -= standInE - 'E'
		} else if c >= standInSurrogates {
			c -= standInSurrogates - 0xd800
		}
		units = append(units, uint16(c))
	}
	var plain []rune
	for i := 0; i < len(units); i++ {
		c := rune(units[i])
		if i+1 < len(units) && utf16.DecodeRune(c, rune(units[i+1])) > 0xffff {
			c, i = utf16.DecodeRune(c, rune(units[i+1])), i+1
		} else if utf16.IsSurrogate(c) {
			c = '?' // as Java encodes half a pair
		}
		plain = append(plain, c)
	}
	return string(plain)
}
