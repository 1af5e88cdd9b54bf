package java

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// translation is a Java pattern in the syntax of both engines. It uses none of their flags or named classes,
// whose meanings differ from Java's.
type translation struct {
	linear, backtracking   string
	needsBacktracking      bool
	hasDollar, hasBoundary bool
	groups                 int
	names                  map[string]int
}

const maxRegexDepth = 200

// translator descends through a pattern. After a mistake it has no text left.
type translator struct {
	translation
	rest  string
	flags RegexFlags
	depth int
	err   error
}

// piece is a part of a pattern for each engine.
type piece struct{ linear, backtracking string }

func same(text string) piece { return piece{text, text} }

func (p piece) between(before, after string) piece {
	return piece{before + p.linear + after, before + p.backtracking + after}
}

func translate(pattern string, flags RegexFlags) (translation, error) {
	t := translator{rest: pattern, flags: flags}
	t.names = map[string]int{}
	whole := t.alternatives()
	if t.rest != "" {
		t.fail("a ) closes no group")
	}
	t.linear, t.backtracking = whole.linear, whole.backtracking
	return t.translation, t.err
}

func (t *translator) fail(reason string) {
	if t.rest = ""; t.err == nil {
		t.err = errors.New(reason)
	}
}

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	if t.rest = t.rest[size:]; size == 0 {
		t.fail("it ends too soon")
	}
	return c
}

func (t *translator) until(closer string) string {
	text, rest, closed := strings.Cut(t.rest, closer)
	if t.rest = rest; !closed && closer != `\E` {
		t.fail("a " + closer + " is missing")
	}
	return text
}

func (t *translator) descend() {
	if t.depth++; t.depth > maxRegexDepth {
		t.fail(fmt.Sprintf("it is nested more than %d deep", maxRegexDepth))
	}
}

// more skips what the flag x allows, and reports whether text is left.
func (t *translator) more() bool {
	for t.flags&comments != 0 {
		if t.rest = strings.TrimLeft(t.rest, " \t\n\r\f\v"); !t.take("#") {
			break
		}
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	}
	return t.rest != ""
}

func (t *translator) alternatives() piece {
	var linear, backtracking strings.Builder
	add := func(p piece) { linear.WriteString(p.linear); backtracking.WriteString(p.backtracking) }
	for t.more() && t.rest[0] != ')' {
		switch {
		case t.take("|"):
			add(same("|"))
		case t.take(`\Q`):
			quoted := []rune(t.until(`\E`))
			for i, c := range quoted {
				if i < len(quoted)-1 {
					add(t.literal(c))
				} else {
					add(t.repeated(t.literal(c)))
				}
			}
		default:
			add(t.repeated(t.atom()))
		}
	}
	return piece{linear.String(), backtracking.String()}
}

func (t *translator) repeated(atom piece) piece {
	if !t.more() || !strings.Contains("*+?{", t.rest[:1]) {
		return atom
	}
	count := string(t.next())
	if count == "{" {
		if count += t.until("}") + "}"; strings.Trim(count, "0123456789,{}") != "" || !unicode.IsDigit(rune(count[1])) {
			t.fail(`a { opens no count: write \\{ for the character`)
		}
	}
	atom = atom.between("(?:", ")"+count)
	switch {
	case t.take("?"):
		return atom.between("", "?")
	case t.take("+"):
		t.needsBacktracking = true
		return atom.between("(?>", ")")
	}
	return atom
}

func (t *translator) atom() piece {
	switch c := t.next(); c {
	case '(':
		return t.group()
	case '[':
		return same(t.class().String())
	case '.':
		if t.flags&DotAll != 0 {
			return same("(?s:.)")
		}
		return same(t.terminators().inverse().String())
	case '^':
		if t.flags&multiline == 0 {
			return same(`\A`)
		}
		return t.backtrackingOnly(`(?:(?:\A|(?<=` + t.terminators().String() + `))` + t.notInsideLineEnd() + `(?!\z))`)
	case '$':
		if t.flags&multiline == 0 {
			return t.finalLineEnd()
		}
		return t.backtrackingOnly(`(?:(?=\z|` + t.terminators().String() + `)` + t.notInsideLineEnd() + `)`)
	case '*', '+', '?', '{':
		t.fail(fmt.Sprintf(`%c repeats nothing: write \\%[1]c for the character`, c))
		return piece{}
	case '\\':
		return t.escape()
	default:
		return t.literal(c)
	}
}

func (t *translator) literal(c rune) piece { return same(t.folded(runeSet{{c, c}}).String()) }

func (t *translator) backtrackingOnly(text string) piece {
	t.needsBacktracking = true
	return same(text)
}

var lineEnds = []rune{'\n', '\r', 0x85, 0x2028, 0x2029}

func (t *translator) terminators() runeSet {
	if t.flags&unixLines != 0 {
		return ranges("\n\n")
	}
	return ranges("\n\n\r\r\u0085\u0085\u2028\u2029")
}

func (t *translator) notInsideLineEnd() string {
	if t.flags&unixLines != 0 {
		return ""
	}
	return `(?!(?<=\r)\n)`
}

func (t *translator) finalLineEnd() piece {
	t.hasDollar = true
	last := t.terminators().String()
	if t.flags&unixLines == 0 {
		last = `\r\n|` + last
	}
	return piece{`\z`, `(?:(?=(?:` + last + `)?\z)` + t.notInsideLineEnd() + `)`}
}

func (t *translator) group() piece {
	outer, opener := t.flags, "("
	for _, special := range []string{"?=", "?!", "?<=", "?<!", "?>"} {
		if opener == "(" && t.take(special) {
			opener, t.needsBacktracking = "("+special, true
		}
	}
	switch {
	case opener != "(":
	case t.take("?<"):
		t.groups++
		t.names[t.until(">")] = t.groups
	case t.take("?"):
		if opener = "(?:"; t.inlineFlags() == ')' {
			return piece{}
		}
	default:
		t.groups++
	}
	t.descend()
	inside := t.alternatives()
	if t.flags, t.depth = outer, t.depth-1; !t.take(")") {
		t.fail(`a ( is never closed: write \\( for the character`)
	}
	return inside.between(opener, ")")
}

// inlineFlags reads the letters of (?i) or (?i:, and returns what ends them.
func (t *translator) inlineFlags() rune {
	for on := true; ; {
		switch c := t.next(); {
		case c == ')' || c == ':':
			return c
		case c == '-':
			on = false
		case !strings.ContainsRune(regexFlagLetters, c):
			t.fail(fmt.Sprintf("the flag %q is not supported", c))
			return ')'
		case on:
			t.flags |= 1 << strings.IndexRune(regexFlagLetters, c)
		default:
			t.flags &^= 1 << strings.IndexRune(regexFlagLetters, c)
		}
	}
}

func (t *translator) escape() piece {
	const word = `[\p{L}\p{Nd}_]`
	switch {
	case t.take("A"):
		return same(`\A`)
	case t.take("z"):
		return same(`\z`)
	case t.take("Z"):
		return t.finalLineEnd()
	case t.take("G"):
		return t.backtrackingOnly(`\G`)
	case t.take("R"):
		return same(`(?:\r\n|` + verticalSpace().String() + `)`)
	case t.take("b"):
		t.hasBoundary = true
		return piece{`\b`, `(?:(?<=` + word + `)(?!` + word + `)|(?<!` + word + `)(?=` + word + `))`}
	case t.take("B"):
		t.hasBoundary = true
		return piece{`\B`, `(?:(?<=` + word + `)(?=` + word + `)|(?<!` + word + `)(?!` + word + `))`}
	case t.take("k<"):
		return t.backReference(t.names[t.until(">")])
	case t.rest != "" && t.rest[0] >= '1' && t.rest[0] <= '9':
		group := int(t.next() - '0')
		for t.rest != "" && t.rest[0]-'0' <= 9 && group*10+int(t.rest[0]-'0') <= t.groups {
			group = group*10 + int(t.next()-'0')
		}
		return t.backReference(group)
	}
	if set, ok := t.namedClass(); ok {
		return same(set.String())
	}
	return t.literal(t.escapedRune())
}

func (t *translator) backReference(group int) piece {
	if t.flags&CaseInsensitive != 0 {
		return t.backtrackingOnly(fmt.Sprintf(`(?i:\k<%d>)`, group))
	}
	return t.backtrackingOnly(fmt.Sprintf(`\k<%d>`, group))
}

// escapedRune reads what follows a backslash that stands for one character.
func (t *translator) escapedRune() rune {
	const letters, meanings = "tnrfae", "\t\n\r\f\a\x1b"
	switch c := t.next(); {
	case strings.ContainsRune(letters, c):
		return rune(meanings[strings.IndexRune(letters, c)])
	case c == 'c':
		return t.next() ^ 0x40
	case c == '0':
		digits := min(3, len(t.rest)-len(strings.TrimLeft(t.rest, "01234567")))
		if digits == 3 && t.rest[0] > '3' {
			digits = 2
		}
		return t.code(digits, 8)
	case c == 'x' && t.take("{"):
		code := t.code(max(0, strings.IndexByte(t.rest, '}')), 16)
		t.take("}")
		return code
	case c == 'x':
		return t.code(2, 16)
	case c == 'u':
		code := t.code(4, 16)
		if utf16.IsSurrogate(code) && t.take(`\u`) {
			return utf16.DecodeRune(code, t.code(4, 16))
		}
		return code
	case c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)):
		t.fail(fmt.Sprintf(`the escape \%c is not supported`, c))
		return 0
	default:
		return c
	}
}

func (t *translator) code(digits, base int) rune {
	code, err := strconv.ParseUint(t.rest[:min(digits, len(t.rest))], base, 21)
	if err != nil || digits > len(t.rest) || code > unicode.MaxRune {
		t.fail("a character's code is wrong")
		return 0
	}
	t.rest = t.rest[digits:]
	return rune(code)
}
