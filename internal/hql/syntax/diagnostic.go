package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"hiveport/internal/fault"
)

// Span is a range of bytes of a statement. Every node embeds one.
type Span struct {
	Source     *Source
	Start, End int
}

// Node is any part of a statement.
type Node interface {
	Where() Span
	Errorf(format string, args ...any) *Diagnostic
	Unsupported(what string) *Diagnostic
}

// Where returns the node's place.
func (s Span) Where() Span { return s }

func (s *Span) place(at Span) { *s = at }

// Written returns the node as the user wrote it.
func (s Span) Written() string { return s.Source.Text[s.Start:s.End] }

// Diagnostic is a rejected statement: what is wrong, where, and the likely repair.
type Diagnostic struct {
	File         string
	Line, Column int // from 1, in the script
	Message      string
	Hint         string
	Excerpt      string // the source line, shortened if long
	Marker       string // carets to print under Excerpt
	Refusal      bool   // the statement may be valid HiveQL, but we do not run it
}

// Errorf returns an error that points at the node.
func (s Span) Errorf(format string, args ...any) *Diagnostic {
	const reach = 64 << 10 // bytes on each side in which secrets are looked for, since a URL that is cut short is not recognised
	from := max(0, s.Start-reach)
	text, start := fault.Redact(s.Source.Text[from:min(len(s.Source.Text), s.Start+reach)]), s.Start-from
	d := &Diagnostic{File: s.Source.File, Message: fmt.Sprintf(format, args...)}
	d.Line, d.Column = advance(max(1, s.Source.Line), max(1, s.Source.Column), s.Source.Text[:s.Start])

	const context = 70 // characters on each side of the place
	before := []rune(text[strings.LastIndexByte(text[:start], '\n')+1 : start])
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	rest, _, _ := strings.Cut(text[start:], "\n")
	after := []rune(strings.TrimRight(rest, "\r"))
	marked := string(after[:min(len(after), context, utf8.RuneCountInString(s.Written()))])
	if len(after) > context {
		after = append(after[:context], []rune("...")...)
	}
	lead := strings.ReplaceAll(string(before), "\t", " ")
	d.Excerpt = lead + strings.ReplaceAll(string(after), "\t", " ")
	d.Marker = strings.Repeat(" ", runewidth.StringWidth(lead)) + strings.Repeat("^", max(1, runewidth.StringWidth(marked)))
	return d
}

// Unsupported refuses a feature of HiveQL by name.
func (s Span) Unsupported(what string) *Diagnostic {
	d := s.Errorf("%s is not supported", what)
	d.Refusal = true
	return d
}

// Hintf adds the likely repair.
func (d *Diagnostic) Hintf(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// Suggest adds the candidate that name is most likely a misspelling of, if there is one.
func (d *Diagnostic) Suggest(name string, candidates []string) *Diagnostic {
	best := 2 + len(name)/4
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) >= best {
			continue
		}
		if n := editDistance(strings.ToLower(name), strings.ToLower(candidate)); n > 0 && n < best && n < len(name) {
			best, d.Hint = n, "closest match: "+candidate
		}
	}
	return d
}

// Kind makes a Diagnostic exit with the code of a rejected query.
func (d *Diagnostic) Kind() fault.Kind { return fault.Query }

func (d *Diagnostic) Error() string {
	place := fmt.Sprintf("line %d:%d", d.Line, d.Column)
	if d.File != "" {
		place = fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column)
	}
	return strings.TrimRight(fmt.Sprintf("%s: %s\n  %s\n  %s %s", place, d.Message, d.Excerpt, d.Marker, d.Hint), " ")
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range current {
		current[j] = j
	}
	for i := range len(a) {
		older, previous, current = previous, current, older
		current[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			current[j+1] = min(change, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
	}
	return current[len(b)]
}

// Catch turns a panic with a *Diagnostic into *err. It must be deferred.
// The parser and the binder recurse deeply and stop at the first mistake, so they report it that way.
func Catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case *Diagnostic:
		*err = caught
	default:
		panic(caught)
	}
}
