package funcs

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"
)

func FuzzSQLPattern(f *testing.F) {
	f.Add(`FXyyyy-FMmm-dd"T"hh12:mi:ss.ff3 p.m. tzh:tzm`, "2024-3-01T12:00:00.5 a.m. -08:00")
	f.Add("IYYY IW Day", "2020 53 Sunday")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		p, err := compileSQLPattern(pattern)
		if err != nil {
			return
		}
		now := time.Date(2024, 3, 1, 13, 4, 5, 6, time.UTC)
		for _, token := range p.tokens {
			token.appendFormatted(nil, now)
		}
		if parsed, ok := p.parse([]byte(text), now); ok && p.unfitForParsing() == "" && (parsed.Year() < -100 || parsed.Year() > 10000) {
			t.Errorf("got the year %d", parsed.Year())
		}
	})
}

func FuzzXPath(f *testing.F) {
	f.Add(`<?xml version="1.0"?><a x="1"><b>t<![CDATA[u]]></b><!--c--><b/></a>`, "//b/preceding::node()/text() | //@x/..")
	f.Fuzz(func(t *testing.T, document, path string) {
		var state xpathState
		if len(path) > 100 || state.evaluate([]byte(document), []byte(path)) != nil {
			return
		}
		for at, node := range state.document {
			if node.end <= at || node.end > state.document[node.parent].end {
				t.Errorf("node %d ends at %d, outside its parent", at, node.end)
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":[{"b":1.50},{"b":[null,"\ud83d\ude00\q"]}],"a":-0}`, "$.a[*].b[1]")
	f.Add(`[[true,{}],1e3] x`, "$[0][1]")
	f.Fuzz(func(t *testing.T, text, pathText string) {
		var d, again jsonDocument
		if !d.parse([]byte(text)) {
			if json.Valid([]byte(text)) && len(text) < maxJSONDepth {
				t.Fatal("valid JSON is refused")
			}
			return
		}
		if written := d.appendJSON(nil, 0); !bytes.Contains(written, []byte("Infinity")) && !again.parse(written) {
			t.Fatalf("%s does not parse", written)
		}
		path, _ := compileJSONPath(pathText)
		if node := path.find(&d); node != noNode {
			d.appendText(nil, node)
		}
	})
}

// FuzzSmallPatterns covers URLs, and the patterns of printf and format_number.
func FuzzSmallPatterns(f *testing.F) {
	for _, seed := range []string{"http://u:p@[::1]:80/a?b=1#c", "%2$+,08.3f %% %-5s%n", "#,##0.0#%;(#)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if host := parseURL([]byte(text)).part("HOST"); !bytes.Contains([]byte(text), host) {
			t.Errorf("got the host %q", host)
		}
		conversions, _ := compileFormat(text)
		for _, c := range *conversions {
			spelled, _ := c.spell(Integer(intType, -1234).Value, 0)
			c.padded(spelled)
		}
		if p, err := compileNumberPattern(text); err == nil {
			p.appendNumber(nil, formatFloat(-1234.5, p.mostDigits))
		}
	})
}
