package java

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// RegexFlags are the flags of java.util.regex.Pattern.
type RegexFlags uint8

// The flags, in the order of regexFlagLetters.
const (
	CaseInsensitive RegexFlags = 1 << iota
	DotAll
	multiline
	comments
	unicodeCase
	unixLines
)

const regexFlagLetters = "ismxud"

// matchTimeout ends a backtracking search that has run away.
const matchTimeout = 10 * time.Second

// Regex is a java.util.regex pattern. It is safe for concurrent use.
// It runs in linear time where Go's regexp means the same as Java's, and backtracks elsewhere.
// A match is two byte offsets for the whole and two for each group: -1 if the group took no part.
type Regex struct {
	translation
	anywhere, whole program
	mayBeEmpty      bool
	cut             func(text []byte) (before, after []byte, found bool) // at the first match; nil unless the pattern is simple
}

type program struct {
	linear       *regexp.Regexp // nil if the pattern needs backtracking
	backtracking func() (*regexp2.Regexp, error)
}

// CompileRegex compiles a pattern in Java's syntax.
func CompileRegex(pattern string, flags RegexFlags) (*Regex, error) {
	t, err := translate(pattern, flags)
	r := &Regex{translation: t, anywhere: t.compile("%s"), whole: t.compile(`\A(?:%s)\z`)}
	if err == nil && r.anywhere.linear == nil {
		if _, err = r.anywhere.backtracking(); err != nil {
			err = errors.New("its syntax is wrong")
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the regular expression %.200q is not valid: %w", pattern, err)
	}
	tree, err := syntax.Parse(t.linear, syntax.Perl)
	if r.mayBeEmpty = err != nil || matchesEmpty(tree); !r.mayBeEmpty {
		r.cut = simpleCut(tree)
	}
	return r, nil
}

func (t translation) compile(frame string) (p program) {
	if !t.needsBacktracking {
		p.linear, _ = regexp.Compile(fmt.Sprintf(frame, t.linear)) // it has limits of its own, as on x{1001}
	}
	p.backtracking = sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(fmt.Sprintf(frame, t.backtracking))
		if err == nil {
			re.MatchTimeout = matchTimeout
		}
		return re, err
	})
	return p
}

// simpleCut serves most separators without an engine: plain text, or one or more characters of a class.
func simpleCut(re *syntax.Regexp) func([]byte) (before, after []byte, found bool) {
	if re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 {
		literal := []byte(string(re.Rune))
		return func(text []byte) ([]byte, []byte, bool) { return bytes.Cut(text, literal) }
	}
	repeated := re.Op == syntax.OpPlus && re.Flags&syntax.NonGreedy == 0
	if repeated {
		re = re.Sub[0]
	}
	if re.Op != syntax.OpCharClass {
		return nil
	}
	inClass := func(c rune) bool { // Rune holds the first and last of each range, in order
		at, exact := slices.BinarySearch(re.Rune, c)
		return exact || at%2 == 1
	}
	return func(text []byte) ([]byte, []byte, bool) {
		at := bytes.IndexFunc(text, inClass)
		if at < 0 {
			return text, nil, false
		}
		if repeated {
			return text[:at], bytes.TrimLeftFunc(text[at:], inClass), true
		}
		_, size := utf8.DecodeRune(text[at:])
		return text[:at], text[at+size:], true
	}
}

func matchesEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, matchesEmpty)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		return re.Op == syntax.OpRepeat && re.Min == 0 ||
			!slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	}
	return true
}

// Groups returns the number of capturing groups.
func (r *Regex) Groups() int { return r.groups }

// MayBeEmpty reports whether a match may hold no characters.
func (r *Regex) MayBeEmpty() bool { return r.mayBeEmpty }

// RE2 returns a pattern for RE2 that finds the same first match, if there is one. It may do so only in texts
// that do not end in a line break, or only in ASCII.
func (r *Regex) RE2() (pattern string, exists, notAtLineEnd, onlyASCII bool) {
	return r.linear, r.anywhere.linear != nil, r.hasDollar, r.hasBoundary
}

// Match matches the whole of text, and returns nil if it does not fit.
func (r *Regex) Match(text []byte) ([]int, error) { return r.first(r.whole, text) }

// Find returns the first match in text, or nil.
func (r *Regex) Find(text []byte) ([]int, error) { return r.first(r.anywhere, text) }

func (r *Regex) first(p program, text []byte) ([]int, error) {
	if p.linear != nil && r.linearSuits(text) {
		return p.linear.FindSubmatchIndex(text), nil
	}
	matches, err := p.backtrack(text, 1)
	if len(matches) == 0 {
		return nil, err
	}
	return matches[0], nil
}

// findAll returns every match. Unlike Go, Java finds an empty one right after another.
func (r *Regex) findAll(text []byte) ([][]int, error) {
	if r.anywhere.linear != nil && !r.mayBeEmpty && r.linearSuits(text) {
		return r.anywhere.linear.FindAllSubmatchIndex(text, -1), nil
	}
	return r.anywhere.backtrack(text, -1)
}

// linearSuits rules out the texts on which Java's $ and \b differ from Go's.
func (r *Regex) linearSuits(text []byte) bool {
	last, _ := utf8.DecodeLastRune(text)
	return (!r.hasDollar || !slices.Contains(lineEnds, last)) &&
		(!r.hasBoundary || IsASCII(text))
}

func (p program) backtrack(text []byte, limit int) (matches [][]int, err error) {
	re, err := p.backtracking()
	if err != nil {
		return nil, err
	}
	runes, offsets := make([]rune, 0, len(text)), make([]int, 0, len(text)+1)
	for offset, c := range string(text) {
		runes, offsets = append(runes, c), append(offsets, offset)
	}
	offsets = append(offsets, len(text))
	err = re.FindRunesMatches(runes, 0, func(view regexp2.MatchView) bool {
		match := slices.Repeat([]int{-1}, 2*view.GroupCount())
		for group := range view.GroupCount() {
			if start, length, ok := view.GroupRange(group); ok {
				match[2*group], match[2*group+1] = offsets[start], offsets[start+length]
			}
		}
		matches = append(matches, match)
		return len(matches) != limit
	})
	if err != nil { // the library's message quotes the text
		return nil, fmt.Errorf("a regular expression backtracks too much on a text of %d bytes: simplify its nested repeats", len(text))
	}
	return matches, nil
}

// AppendSplit appends the parts of text around the matches. Like String.split with a negative limit,
// it keeps empty parts at the end.
func (r *Regex) AppendSplit(parts [][]byte, text []byte) ([][]byte, error) {
	if r.cut != nil {
		for found := true; found; {
			var part []byte
			part, text, found = r.cut(text)
			parts = append(parts, part)
		}
		return parts, nil
	}
	matches, err := r.findAll(text)
	at := 0
	for _, match := range matches {
		if match[1] > 0 { // an empty match at the start makes no part
			parts, at = append(parts, text[at:match[0]]), match[1]
		}
	}
	return append(parts, text[at:]), err
}

// Cut is String.split with a limit of two.
func (r *Regex) Cut(text []byte) (before, after []byte, found bool, err error) {
	if r.cut != nil {
		before, after, found = r.cut(text)
		return before, after, found, nil
	}
	matches, err := r.findAll(text)
	for _, match := range matches {
		if match[1] > 0 {
			return text[:match[0]], text[match[1]:], true, err
		}
	}
	return text, nil, false, err
}

// AppendReplaced appends text with each match replaced. In replacement, $1 and ${name} are groups and \ quotes.
func (r *Regex) AppendReplaced(dst, text, replacement []byte) ([]byte, error) {
	matches, err := r.findAll(text)
	at := 0
	for _, match := range matches {
		if dst, err = r.expand(append(dst, text[at:match[0]]...), text, replacement, match); err != nil {
			return nil, err
		}
		at = match[1]
	}
	return append(dst, text[at:]...), err
}

func (r *Regex) expand(dst, text, replacement []byte, match []int) ([]byte, error) {
	for rest := replacement; len(rest) > 0; {
		c := rest[0]
		switch rest = rest[1:]; {
		case c == '\\' && len(rest) > 0:
			dst, rest = append(dst, rest[0]), rest[1:]
		case c == '\\':
			return nil, fmt.Errorf("the replacement %q ends in a backslash", replacement)
		case c == '$':
			var group int
			if group, rest = r.groupReference(rest); group < 0 {
				return nil, fmt.Errorf(`the replacement %q names a group that the pattern lacks: write \\$ for a dollar sign`, replacement)
			}
			if match[2*group] >= 0 {
				dst = append(dst, text[match[2*group]:match[2*group+1]]...)
			}
		default:
			dst = append(dst, c)
		}
	}
	return dst, nil
}

// groupReference reads {name}, or as many digits as name a group. It returns -1 if they name none.
func (r *Regex) groupReference(text []byte) (group int, rest []byte) {
	if name, rest, closed := bytes.Cut(text, []byte("}")); closed && text[0] == '{' {
		if group, ok := r.names[string(name[1:])]; ok {
			return group, rest
		}
	}
	group = -1
	for ; len(text) > 0 && text[0]-'0' <= 9; text = text[1:] {
		next := max(group, 0)*10 + int(text[0]-'0')
		if next > r.groups {
			break
		}
		group = next
	}
	return group, text
}
