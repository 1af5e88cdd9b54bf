package funcs

import (
	"bytes"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/java"
)

func patternFunctions() []Function {
	const patterns = "string text, string pattern, string more..."
	return []Function{
		{"like", "string text, string pattern", "`text LIKE pattern`: `%` is any text and `_` any character, unless a backslash precedes them.", like},
		{"likeany", patterns, "`text LIKE ANY (pattern, ...)`.", likeEach("or")},
		{"likeall", patterns, "`text LIKE ALL (pattern, ...)`.", likeEach("and")},
		{"rlike regexp", "string text, string regex", "Whether a Java regular expression is found in the text.", rlike},
		{"regexp_extract", "string text, string regex, int group?", "A group of the first match, by default the first; empty if there is no match.", regexpExtract},
		{"regexp_replace", "string text, string regex, string replacement", "The text with each match replaced. `$1` is a group.", regexpReplace},
		{"split", "string text, string regex", "An array of the parts between the matches.", split},
		{"str_to_map", "string text, string entries?, string pairs?", "A map, cut by two regular expressions: by default `,` and `:`.", stringToMap},
	}
}

func like(c *Call) *tree.Expr {
	if pattern := c.Args[1].Value; pattern != nil && !bytes.Contains(pattern.Bytes[0], []byte(`\`)) {
		return c.sql(booleanType, "$1 LIKE $2")
	}
	escapes := strings.NewReplacer(`\%`, `\%`, `\_`, `\_`, `\`, `\\`) // any other backslash is plain text
	pattern := c.part("pattern", c.Args[1]).strict(stringType, func(r *row) { r.AppendBytes([]byte(escapes.Replace(string(r.text(0))))) })
	return c.with(c.Args[0], pattern).sql(booleanType, `$1 LIKE $2 ESCAPE '\'`)
}

func likeEach(op string) binder {
	return func(c *Call) *tree.Expr {
		var tests, unknown []*tree.Expr
		for _, pattern := range c.Args[1:] {
			if tests = append(tests, c.Apply("like", c.Args[0], pattern)); pattern.Value == nil || pattern.IsNull() {
				unknown = append(unknown, c.Apply("isnull", pattern))
			}
		}
		if unknown == nil {
			return tree.Logical(op, tests...)
		}
		return c.Apply("when", tree.Logical("or", unknown...), tree.Null(booleanType), tree.Logical(op, tests...))
	}
}

func compileRegex(pattern string) (*java.Regex, error) { return java.CompileRegex(pattern, 0) }

// preferRE2 hands a constant pattern to DuckDB's RE2, which is several times as fast as Go's regexp, for the texts
// in which it means the same. native returns the call's SQL, or "" if the other arguments do not suit RE2.
func (c *Call) preferRE2(inGo *tree.Expr, native func(re *java.Regex, parsed *syntax.Regexp) string) *tree.Expr {
	const longest = 5000 // RE2 has a budget of memory
	if c.Args[0].Value != nil || slices.ContainsFunc(c.Args[1:], func(e *tree.Expr) bool { return e.Value == nil || e.IsNull() }) {
		return inGo
	}
	re := compiled(c, 1, compileRegex)(nil)
	pattern, exists, notAtLineEnd, onlyASCII := re.RE2()
	if !exists || len(pattern) > longest {
		return inGo
	}
	parsed, _ := syntax.Parse(pattern, syntax.Perl)
	sql := native(re, parsed)
	var suits []string
	if notAtLineEnd {
		suits = append(suits, "unicode(right($1, 1)) NOT IN (10, 13, 133, 8232, 8233)")
	}
	if onlyASCII {
		suits = append(suits, "strlen($1) = length($1)")
	}
	either := c.with(append([]*tree.Expr{c.Args[0], Text(pattern)}, c.Args[2:]...)...)
	switch {
	case sql == "" || suits != nil && (!c.Args[0].Repeatable() || c.Args[0].Exceeds(10)): // the text is computed again for the test
		return inGo
	case suits == nil:
		return either.sql(inGo.Type, sql)
	}
	otherwise := either.add(inGo)
	return either.sql(inGo.Type, "CASE WHEN "+strings.Join(suits, " AND ")+" THEN "+sql+" ELSE "+otherwise+" END")
}

// withRegex returns the call as a Go function whose second argument is a regular expression.
func (c *Call) withRegex(result *column.Type, eval func(r *row, re *java.Regex) error) *tree.Expr {
	regex := compiled(c, 1, compileRegex)
	return c.strict(result, func(r *row) {
		if re := regex(r); re != nil {
			r.err = eval(r, re)
		}
	})
}

func rlike(c *Call) *tree.Expr {
	inGo := c.withRegex(booleanType, func(r *row, re *java.Regex) error {
		match, err := re.Find(r.text(0))
		r.AppendBool(match != nil && len(r.text(1)) > 0) // in Hive an empty pattern matches nothing
		return err
	})
	return c.preferRE2(inGo, func(*java.Regex, *syntax.Regexp) string {
		if len(c.Args[1].Value.Bytes[0]) == 0 {
			return ""
		}
		return "regexp_matches($1, $2)"
	})
}

// alwaysCaptures reports whether a group takes part in every match.
func alwaysCaptures(re *syntax.Regexp, group int) bool {
	if group == 0 || re.Op == syntax.OpCapture && re.Cap == group {
		return true
	}
	for _, sub := range re.Sub {
		if (re.Op == syntax.OpConcat || re.Op == syntax.OpCapture) && alwaysCaptures(sub, group) {
			return true
		}
	}
	return false
}

func regexpExtract(c *Call) *tree.Expr {
	c = c.withDefaults(3, Integer(intType, 1))
	inGo := c.withRegex(stringType, func(r *row, re *java.Regex) error {
		match, err := re.Find(r.text(0))
		switch group := r.int(2); {
		case match == nil:
			r.AppendBytes(nil)
		case group < 0 || group > int64(re.Groups()):
			return fmt.Errorf("the regular expression has no group %d: group 0 is the whole match", group)
		case match[2*group] >= 0:
			r.AppendBytes(r.text(0)[match[2*group]:match[2*group+1]])
		}
		return err
	})
	return c.preferRE2(inGo, func(_ *java.Regex, parsed *syntax.Regexp) string {
		if group := c.Args[2].Value.Ints[0]; group <= 9 && alwaysCaptures(parsed, int(group)) {
			return fmt.Sprintf("regexp_extract($1, $2, %d)", group)
		}
		return ""
	})
}

// suitsRE2 reports whether a replacement has only plain text and references of one digit.
func suitsRE2(replacement string, groups int) bool {
	for _, after := range strings.Split(replacement, "$")[1:] {
		if len(after)-len(strings.TrimLeft(after, "0123456789")) != 1 || int(after[0]-'0') > groups {
			return false
		}
	}
	return !strings.Contains(replacement, `\`)
}

func regexpReplace(c *Call) *tree.Expr {
	inGo := c.withRegex(stringType, func(r *row, re *java.Regex) error {
		text, err := re.AppendReplaced(r.scratch, r.text(0), r.text(2))
		r.put(text)
		return err
	})
	return c.preferRE2(inGo, func(re *java.Regex, _ *syntax.Regexp) string {
		// RE2 finds no empty match right after another, which shows unless they are replaced by nothing.
		if replacement := string(c.Args[2].Value.Bytes[0]); replacement == "" || !re.MayBeEmpty() && suitsRE2(replacement, re.Groups()) {
			return `regexp_replace($1, $2, replace($3, chr(36), '\'), 'g')`
		}
		return ""
	})
}

func split(c *Call) *tree.Expr {
	return c.withRegex(column.ArrayOf(stringType), func(r *row, re *java.Regex) (err error) {
		start, parts := r.Children[0].Len(), kept[[][]byte](r)
		*parts, err = re.AppendSplit((*parts)[:0], r.text(0))
		for _, part := range *parts {
			r.Children[0].AppendBytes(part)
		}
		r.AppendSpan(start)
		return err
	})
}

func stringToMap(c *Call) *tree.Expr {
	c = c.withDefaults(3, Text(","), Text(":"))
	for i, fallback := range []string{",", ":"} {
		if c.Args[i+1].Value == nil || c.Args[i+1].IsNull() {
			c.Args[i+1] = c.Apply("coalesce", c.Args[i+1], Text(fallback))
		}
	}
	entries, pairs := compiled(c, 1, compileRegex), compiled(c, 2, compileRegex)
	return c.rowwise(column.MapOf(stringType, stringType), func(r *row) {
		start := r.Children[0].Len()
		if between, within := entries(r), pairs(r); r.err == nil && !r.null(0) {
			r.err = appendEntries(r, between, within)
		}
		r.AppendMap(start)
	})
}

func appendEntries(r *row, between, within *java.Regex) error {
	entries, err := between.AppendSplit((*kept[[][]byte](r))[:0], r.text(0))
	*kept[[][]byte](r) = entries
	for len(r.text(0)) > 0 && len(entries) > 0 && len(entries[len(entries)-1]) == 0 {
		entries = entries[:len(entries)-1]
	}
	for _, entry := range entries {
		key, value, found, err := within.Cut(entry)
		if err != nil {
			return err
		}
		if r.Children[0].AppendBytes(key); found {
			r.Children[1].AppendBytes(value)
		} else {
			r.Children[1].AppendNull()
		}
	}
	return err
}
