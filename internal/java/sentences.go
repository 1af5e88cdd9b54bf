package java

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// mark is what a character means to the sentence rules of java.text.BreakIterator.
type mark uint8

const (
	opening mark = iota // and whatever else may stand before a sentence's first letter
	closing
	quote
	lowerLetter
	otherLetter
	digitOrComma
	blank
	period
	fullStop // such as ! and ?
	danda
	paragraphEnd
	unseen
)

func markOf(c rune) mark {
	switch {
	case unicode.IsLower(c):
		return lowerLetter
	case unicode.IsLetter(c):
		return otherLetter
	case strings.ContainsRune(" \t\r\f\n\u2028", c) || unicode.Is(unicode.Zs, c):
		return blank
	case c == ',' || unicode.IsNumber(c):
		return digitOrComma
	case c == '.' || c == '．':
		return period
	case strings.ContainsRune("!?。！？", c):
		return fullStop
	case c == '"' || c == '\'':
		return quote
	case c == '।' || c == '॥':
		return danda
	case c == '\u2029':
		return paragraphEnd
	case unicode.In(c, unicode.Pe, unicode.Pf):
		return closing
	case unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf):
		return unseen
	}
	return opening
}

func marked(marks ...mark) func(rune) bool {
	return func(c rune) bool { m := markOf(c); return m == unseen || slices.Contains(marks, m) }
}

// Sentences cuts a text as Java does.
func Sentences(text []rune) iter.Seq[[]rune] {
	return func(yield func([]rune) bool) {
		s := sentenceCutter{text: text}
		for start, end := 0, 0; start < len(text); start = end {
			if end = s.end(start); !yield(text[start:end]) {
				return
			}
		}
	}
}

type sentenceCutter struct {
	text    []rune
	deadEnd int // the periods before it are known to lead nowhere
}

func (s *sentenceCutter) end(start int) int {
	for at := start; at < len(s.text); at++ {
		switch markOf(s.text[at]) {
		case paragraphEnd:
			return skip(s.text, at+1, marked())
		case danda:
			return skip(s.text, at+1, marked(blank))
		case fullStop:
			at = skip(s.text, skip(s.text, at, marked(fullStop, period, closing, quote)), marked(blank))
			if at < len(s.text) && markOf(s.text[at]) == paragraphEnd {
				return skip(s.text, at+1, marked())
			}
			return at
		case period:
			if at < s.deadEnd {
				return max(start+1, at)
			}
			next, outcome := s.afterPeriod(at)
			switch outcome {
			case ends:
				return next
			case leadsNowhere: // Java then breaks where it last could
				s.deadEnd = next
				return max(start+1, at)
			}
			at = next - 1
		}
	}
	return len(s.text)
}

type periodOutcome uint8

const (
	goesOn periodOutcome = iota
	ends
	leadsNowhere
)

// What has come since the last period.
const (
	atPeriod = iota // or at brackets that close after it
	atQuote
	atOneBlank
	atBlanks
	atFirstOpening // after a quote or several blanks; only more of them or a letter may follow
	atOpenings
)

// afterPeriod reads the punctuation and blanks from a period on, and says what becomes of the sentence, and where.
func (s *sentenceCutter) afterPeriod(at int) (int, periodOutcome) {
	state, gap := atPeriod, at // gap is where the next sentence would begin
	for ; at < len(s.text); at++ {
		switch m := markOf(s.text[at]); {
		case m == unseen:
		case m == lowerLetter && state == atOneBlank, (m == lowerLetter || m == otherLetter) && state == atPeriod:
			return at, goesOn
		case m == lowerLetter, m == otherLetter:
			return gap, ends
		case m == quote && state <= atQuote:
			state = atQuote
		case (m == opening || m == quote || m == danda) && (state == atQuote || state == atBlanks):
			state = atFirstOpening
		case m == opening, m == quote, m == danda:
			state = atOpenings
		case state == atFirstOpening:
			return at, leadsNowhere
		case m == period, m == closing && state <= atQuote:
			state = atPeriod
		case m == blank && state <= atQuote:
			state = atOneBlank
		case m == blank && state <= atBlanks:
			state = atBlanks
		default:
			return at, goesOn
		}
		if state <= atBlanks {
			gap = at + 1
		}
	}
	if gap == at {
		return at, ends
	}
	return at, leadsNowhere
}
