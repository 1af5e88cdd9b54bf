package java

import (
	"testing"
	"time"
)

func FuzzDatePatterns(f *testing.F) {
	f.Add("yyyy-MM-dd['T'HH:mm:ss.SSS XXX]", "2024-03-01T12:00:00.500 +08:00")
	f.Add("EEE, d MMM yy h:mm a z", "Fri, 1 Mar 24 1:05 PM GMT+8")
	f.Add("YYYY-ww-u D G", "UTC+08:30")
	f.Fuzz(func(_ *testing.T, pattern, text string) {
		now := time.Date(2024, 3, 1, 13, 4, 5, 6, time.UTC)
		for _, compile := range []func(string) (*DatePattern, error){CompileDatePattern, CompileLogDatePattern} {
			if p, err := compile(pattern); err == nil {
				p.Parse([]byte(text))
				p.Parse(p.AppendFormat(nil, now))
			}
		}
		if p, err := CompileSimpleDatePattern(pattern); err == nil {
			written, _ := p.AppendFormat(nil, now)
			_, _, _ = p.Parse(written, time.UTC, now)
			_, _, _ = p.Parse([]byte(text), time.UTC, now)
		}
		Zone(text)
	})
}

func FuzzBreaks(f *testing.F) {
	f.Add(`He said "No." Then: $3,000.50 (or so)?! 中文。カナ`)
	f.Fuzz(func(t *testing.T, text string) {
		var joined []rune
		for sentence := range Sentences([]rune(text)) {
			if n := WordLength(sentence); n < 1 || n > len(sentence) {
				t.Errorf("the first word of %q has %d characters", string(sentence), n)
			}
			joined = append(joined, sentence...)
		}
		if string(joined) != string([]rune(text)) {
			t.Errorf("the sentences make %q", string(joined))
		}
	})
}
