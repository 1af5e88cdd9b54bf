package funcs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/java"
)

func xpathFunctions() []Function {
	const params = "string xml, string xpath"
	return []Function{
		{"xpath", params, "An array of the texts and attributes that an XPath 1.0 expression finds.", withXPath(column.ArrayOf(stringType), xpathList)},
		{"xpath_string", params, "The text of the first node, or of a value.", withXPath(stringType, func(r *row, x xpathResult) {
			r.put(append(r.scratch, x.text()...))
		})},
		{"xpath_boolean", params, "Whether there is a node, or the value is true.", withXPath(booleanType, func(r *row, x xpathResult) {
			n, isNumber := x.value.(float64)
			r.AppendBool(len(x.nodes) > 0 || x.value != nil && x.value != "" && x.value != false && (!isNumber || math.Abs(n) > 0))
		})},
		{"xpath_double xpath_number", params, "The text as a number, or NaN.", xpathNumber(column.Double)},
		{"xpath_float", params, "The same as a FLOAT.", xpathNumber(column.Float)},
		{"xpath_long", params, "The same as a BIGINT, with 0 for NaN.", xpathNumber(column.BigInt)},
		{"xpath_int", params, "The same as an INT.", xpathNumber(column.Int)},
		{"xpath_short", params, "The same as a SMALLINT.", xpathNumber(column.SmallInt)},
	}
}

// xpathResult is nodes in their document's order, or else a bool, float64 or string.
type xpathResult struct {
	document xmlDocument
	nodes    []int
	value    any
}

// xpathState lasts for a batch, since a compiled path cannot serve two threads.
type xpathState struct {
	xpathResult
	path  *xpath.Expr
	watch disguiseWatch // that has seen only the path
}

func withXPath(result *column.Type, put func(*row, xpathResult)) binder {
	return func(c *Call) *tree.Expr {
		compiled(c, 1, func(path string) (*xpath.Expr, error) { return compileXPath(cmp.Or(path, ".")) })
		return c.strict(result, func(r *row) {
			if len(r.text(0)) == 0 || len(r.text(1)) == 0 {
				if result.Kind == column.Array {
					put(r, xpathResult{})
				}
				return
			}
			state := kept[xpathState](r)
			if r.err = state.evaluate(r.text(0), r.text(1)); r.err == nil {
				put(r, state.xpathResult)
			}
		})
	}
}

func (s *xpathState) evaluate(document, path []byte) (err error) {
	defer func() { // the library panics on arguments of the wrong type
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%s cannot be evaluated: %v", path, reason)
		}
	}()
	if s.path == nil || s.path.String() != string(path) {
		if s.path, err = compileXPath(string(path)); err != nil {
			return err
		}
		s.watch = newDisguiseWatch(string(path))
	}
	if err := s.document.parse(document); err != nil {
		return err
	}
	watch := s.watch
	if s.find(s.path, watch.see); watch.needed == (disguise{}) {
		return nil
	}
	return s.findDisguised(watch.needed)
}

// maxXPathLength keeps a chain of steps or operators from exhausting the stack of the library, which limits only nesting.
const maxXPathLength = 64 << 10

func compileXPath(path string) (*xpath.Expr, error) {
	if len(path) > maxXPathLength {
		return nil, fmt.Errorf("the path is longer than %d KiB", maxXPathLength>>10)
	}
	return xpath.Compile(path)
}

func (s *xpathState) findDisguised(d disguise) error {
	if d.exponents && xpathSyntax().naming.MatchString(s.path.String()) { // names cannot be disguised
		return errors.New("a path with both name() and numbers is not supported on text with an exponent, such as 1e2")
	}
	path, err := xpath.Compile(xpathSyntax().literal.ReplaceAllStringFunc(s.path.String(), d.put))
	if err != nil {
		return err
	}
	s.find(path, d.put)
	if text, ok := s.value.(string); ok {
		s.value = undisguised(text)
	}
	return nil
}

// find runs a path, which sees the document's texts through show.
func (x *xpathResult) find(path *xpath.Expr, show func(string) string) {
	x.nodes, x.value = x.nodes[:0], path.Evaluate(&xmlCursor{nodes: x.document, show: show})
	if found, ok := x.value.(*xpath.NodeIterator); ok {
		for found.MoveNext() {
			x.nodes = append(x.nodes, found.Current().(*xmlCursor).at)
		}
		slices.Sort(x.nodes)
		x.nodes, x.value = slices.Compact(x.nodes), nil
	}
}

func xpathList(r *row, x xpathResult) {
	if x.value != nil {
		r.err = errors.New("the path gives a value, not nodes: use xpath_string")
	}
	texts := r.Children[0]
	start := texts.Len()
	for _, at := range x.nodes {
		switch node := x.document[at]; node.kind {
		case xpath.TextNode:
			texts.AppendBytes(node.value[:node.firstPiece])
		case xpath.AttributeNode, xpath.CommentNode:
			texts.AppendBytes(node.value)
		}
	}
	r.AppendSpan(start)
}

func (x xpathResult) text() string {
	switch n, isNumber := x.value.(float64); {
	case len(x.nodes) > 0:
		return x.document.text(x.nodes[0])
	case x.value == nil:
		return ""
	case !isNumber:
		return fmt.Sprint(x.value)
	case n == math.Trunc(n) && math.Abs(n) < 1e15:
		return strconv.FormatInt(int64(n), 10)
	case math.IsInf(n, 0) || math.IsNaN(n):
		return string(java.AppendFloat(nil, n, 64))
	default: // Java's digits, without an exponent
		const everyDigit = 340
		return strings.TrimSuffix(strings.TrimRight(fixed(string(java.AppendFloat(nil, n, 64)), everyDigit), "0"), ".")
	}
}

func (x xpathResult) number() float64 {
	switch value := x.value.(type) {
	case float64:
		return value
	case bool:
		return map[bool]float64{true: 1}[value]
	}
	text := strings.TrimSpace(x.text())
	if n, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "-.0123456789") == "" {
		return n
	}
	return math.NaN()
}

func xpathNumber(kind column.Kind) binder {
	return withXPath(column.Of(kind), func(r *row, x xpathResult) {
		if kind.IsInteger() {
			r.AppendInt(column.Wrap(column.Saturate(x.number(), max(column.Int, kind)), kind))
		} else {
			r.AppendFloat(narrowed(x.number(), r.Type))
		}
	})
}
