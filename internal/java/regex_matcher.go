package java

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Matcher matches whole texts against one Regex, for one goroutine, without allocating.
//
// Patterns for log lines are mostly runs of one class of characters between literals. Go's regexp takes those a
// character at a time; here a run is one step. A pattern or text that does not suit this goes to the Regex.
type Matcher struct {
	regex   *Regex
	steps   []step // nil if the pattern does not suit
	match   []int
	choices []choice
}

// maxSteps keeps down the time to prepare a pattern, which grows with the square of its size.
const maxSteps = 2000

type stepKind uint8

const (
	literalStep stepKind = iota
	runStep              // from fewest to most characters of a set
	saveStep             // notes the offset as match[to]
	forkStep             // goes on, and later tries steps[to]
	jumpStep
	startStep
	endStep
	doneStep
)

type byteSet [256]bool

type step struct {
	kind stepKind
	to   int
	text []byte // a literal; for a run, the only byte outside its set, if there is just one

	// A run's characters, and the bytes that what follows may start with; for a fork, those of its two ways.
	set, next    *byteSet
	fewest, most int // most is -1 for no limit
	lazy         bool
	final        bool // giving characters back cannot help
	onlyASCII    bool // bytes cannot stand in for this run's other characters
}

// choice is a way not yet tried: a fork's other branch, a run's other ends from at to limit, or an offset to put back.
type choice struct{ step, at, limit int }

// NewMatcher returns a Matcher.
func (r *Regex) NewMatcher() *Matcher {
	m := &Matcher{regex: r, match: make([]int, 2*r.groups+2)}
	tree, err := syntax.Parse(r.linear, syntax.Perl)
	if r.whole.linear == nil || err != nil || !m.compile(tree) || len(m.steps) > maxSteps {
		m.steps = nil
		return m
	}
	m.steps = append(m.steps, step{kind: doneStep})
	for i := range m.steps {
		switch s := &m.steps[i]; s.kind {
		case forkStep:
			s.set, s.next = m.firstBytes(i+1), m.firstBytes(s.to)
		case runStep:
			s.next, s.final = m.firstBytes(i+1), true
			for c := range s.set {
				s.final = s.final && (!s.set[c] || !s.next[c])
			}
		}
	}
	return m
}

func (m *Matcher) add(s step) int {
	m.steps = append(m.steps, s)
	return len(m.steps) - 1
}

func (m *Matcher) compile(re *syntax.Regexp) bool {
	lazy := re.Flags&syntax.NonGreedy != 0
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpBeginText:
		m.add(step{kind: startStep})
	case syntax.OpEndText:
		m.add(step{kind: endStep})
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			m.add(step{text: []byte(string(re.Rune))})
			break
		}
		for _, c := range re.Rune {
			m.add(newRun(rangesOf(&syntax.Regexp{Op: re.Op, Flags: re.Flags, Rune: []rune{c}}), 1, 1, false))
		}
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		m.add(newRun(rangesOf(re), 1, 1, false))
	case syntax.OpCapture:
		m.add(step{kind: saveStep, to: 2 * re.Cap})
		defer m.add(step{kind: saveStep, to: 2*re.Cap + 1})
		fallthrough
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !m.compile(sub) })
	case syntax.OpAlternate:
		return m.compileEither(re.Sub[0], re.Sub[1:])
	case syntax.OpStar:
		return m.compileRepeat(re.Sub[0], 0, -1, lazy)
	case syntax.OpPlus:
		return m.compileRepeat(re.Sub[0], 1, -1, lazy)
	case syntax.OpQuest:
		return m.compileRepeat(re.Sub[0], 0, 1, lazy)
	case syntax.OpRepeat:
		return m.compileRepeat(re.Sub[0], re.Min, re.Max, lazy)
	default:
		return false
	}
	return true
}

func (m *Matcher) compileEither(first *syntax.Regexp, others []*syntax.Regexp) bool {
	if len(others) == 0 {
		return m.compile(first)
	}
	fork := m.add(step{kind: forkStep})
	ok := m.compile(first)
	jump := m.add(step{kind: jumpStep})
	m.steps[fork].to = len(m.steps)
	ok = ok && m.compileEither(others[0], others[1:])
	m.steps[jump].to = len(m.steps)
	return ok
}

func (m *Matcher) compileRepeat(re *syntax.Regexp, fewest, most int, lazy bool) bool {
	if set := rangesOf(re); set != nil {
		m.add(newRun(set, fewest, most, lazy))
		return true
	}
	if lazy || most != 1 && matchesEmpty(re) || max(fewest, most) > 16 || len(m.steps) > maxSteps {
		return false
	}
	ok := true
	for range fewest {
		ok = ok && m.compile(re)
	}
	var forks []int
	for n := fewest; n < most || most < 0 && n == fewest; n++ {
		forks = append(forks, m.add(step{kind: forkStep}))
		ok = ok && m.compile(re)
	}
	if most < 0 {
		m.add(step{kind: jumpStep, to: forks[0]})
	}
	for _, fork := range forks {
		m.steps[fork].to = len(m.steps)
	}
	return ok
}

// rangesOf returns the first and last of each range of characters, for a pattern of exactly one character.
func rangesOf(re *syntax.Regexp) []rune {
	switch {
	case re.Op == syntax.OpCharClass:
		return append([]rune{}, re.Rune...)
	case re.Op == syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}
	case re.Op == syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case re.Op != syntax.OpLiteral || len(re.Rune) != 1:
		return nil
	}
	set := []rune{re.Rune[0], re.Rune[0]}
	for c := unicode.SimpleFold(set[0]); c != set[0] && re.Flags&syntax.FoldCase != 0; c = unicode.SimpleFold(c) {
		set = append(set, c, c)
	}
	return set
}

func newRun(ranges []rune, fewest, most int, lazy bool) step {
	s := step{kind: runStep, set: new(byteSet), fewest: fewest, most: most, lazy: lazy}
	for r := range slices.Chunk(ranges, 2) {
		for c := r[0]; c <= min(r[1], utf8.RuneSelf-1); c++ {
			s.set[c] = true
		}
		if r[1] >= utf8.RuneSelf {
			s.onlyASCII = r[0] > utf8.RuneSelf || r[1] < unicode.MaxRune || fewest > 1 || most >= 0
			copy(s.set[utf8.RuneSelf:], slices.Repeat([]bool{true}, utf8.RuneSelf))
		}
	}
	if c := slices.Index(s.set[:], false); c >= 0 && !slices.Contains(s.set[c+1:], false) {
		s.text = []byte{byte(c)}
	}
	return s
}

func (m *Matcher) firstBytes(step int) *byteSet {
	set := new(byteSet)
	m.addFirstBytes(set, step, make([]bool, len(m.steps)))
	return set
}

func (m *Matcher) addFirstBytes(set *byteSet, i int, seen []bool) {
	for ; !seen[i]; i++ {
		seen[i] = true
		switch s := &m.steps[i]; s.kind {
		case literalStep:
			set[s.text[0]] = true
			return
		case runStep:
			for c, in := range s.set {
				set[c] = set[c] || in && utf8.RuneStart(byte(c))
			}
			if s.fewest > 0 {
				return
			}
		case forkStep:
			m.addFirstBytes(set, s.to, seen)
		case jumpStep:
			i = s.to - 1
		case endStep, doneStep:
			return
		}
	}
}

// Match is Regex.Match for valid UTF-8. The result lasts until the next call.
func (m *Matcher) Match(text []byte) ([]int, error) {
	if m.steps != nil && m.regex.linearSuits(text) {
		if matched, sure := m.try(text); matched {
			return m.match, nil
		} else if sure {
			return nil, nil
		}
	}
	return m.regex.Match(text)
}

// try gives up, unsure, before backtracking can cost more than the linear search would.
func (m *Matcher) try(text []byte) (matched, sure bool) {
	for i := range m.match {
		m.match[i] = -1
	}
	m.match[0], m.match[1], m.choices = 0, len(text), m.choices[:0]
	for i, at, budget := 0, 0, 64*len(text)+4096; budget > 0 && len(m.choices) < 1<<16; budget -= 4 {
		s, ok := &m.steps[i], true
		switch i++; s.kind {
		case literalStep:
			ok = at < len(text) && text[at] == s.text[0] && (len(s.text) == 1 || bytes.HasPrefix(text[at:], s.text))
			at += len(s.text)
		case runStep:
			first, end := at+s.fewest, s.runEnd(text, at)
			if budget -= end - at; s.onlyASCII && !IsASCII(text[at:end]) {
				return false, false
			}
			if at, ok = end, end >= first; !ok || s.final || end == first {
				break
			}
			m.choices, ok = append(m.choices, s.ends(i-1, first, end)), false // backtrack takes the first
		case saveStep:
			if len(m.choices) > 0 {
				m.choices = append(m.choices, choice{i - 1, m.match[s.to], 0})
			}
			m.match[s.to] = at
		case forkStep:
			if at < len(text) && !s.set[text[at]] {
				i = s.to
			} else if at == len(text) || s.next[text[at]] {
				m.choices = append(m.choices, choice{i - 1, at, 0})
			}
		case jumpStep:
			i = s.to
		case startStep:
			ok = at == 0
		default:
			if ok = at == len(text); ok && s.kind == doneStep {
				return true, true
			}
		}
		if !ok {
			if i, at = m.backtrack(text); i < 0 {
				return false, true
			}
		}
	}
	return false, false
}

// ends returns the choice of where a run stops, in the order that it prefers.
func (s *step) ends(step, nearest, farthest int) choice {
	if s.lazy {
		return choice{step, nearest, farthest}
	}
	return choice{step, farthest, nearest}
}

func (s *step) runEnd(text []byte, at int) int {
	if s.most >= 0 {
		text = text[:min(len(text), at+s.most)]
	}
	if s.text != nil {
		if n := bytes.IndexByte(text[at:], s.text[0]); n >= 0 {
			return at + n
		}
		return len(text)
	}
	for set := s.set; at < len(text) && set[text[at]]; {
		at++
	}
	return at
}

// backtrack takes up the latest choice. It returns a negative step if none is left.
func (m *Matcher) backtrack(text []byte) (step, at int) {
	for len(m.choices) > 0 {
		c := &m.choices[len(m.choices)-1]
		m.choices = m.choices[:len(m.choices)-1]
		switch s := &m.steps[c.step]; s.kind {
		case saveStep:
			m.match[s.to] = c.at
		case forkStep:
			return s.to, c.at
		default:
			direction := -1
			if s.lazy {
				direction = 1
			}
			for at := c.at; at != c.limit+direction; at += direction {
				if at == len(text) || s.next[text[at]] {
					c.at, m.choices = at+direction, m.choices[:len(m.choices)+1]
					return c.step + 1, at
				}
			}
		}
	}
	return -1, 0
}
