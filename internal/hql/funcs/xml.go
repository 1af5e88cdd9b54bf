package funcs

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xpath"
)

// xmlNode is a node of a document. A document is its nodes in order, each followed by its attributes and descendants.
type xmlNode struct {
	kind       xpath.NodeType
	name       string // like Hive, we ignore namespaces
	value      []byte
	firstPiece int // the length of a text before it goes into or out of CDATA

	parent, previous int // 0 for no previous sibling
	end              int // after its last descendant
}

type xmlDocument []xmlNode

// maxXMLDepth bounds the work of a path, which may read an element's text once for each element around it.
const maxXMLDepth = 1000

// parse fills d. It fetches and expands no entities but XML's own.
func (d *xmlDocument) parse(text []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	*d = append((*d)[:0], xmlNode{kind: xpath.RootNode})
	open, previous, roots, depth := 0, 0, 0, 0
	add := func(node xmlNode) int {
		node.parent, node.previous, node.end = open, previous, len(*d)+1
		*d = append(*d, node)
		return len(*d) - 1
	}
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if open == 0 {
				roots++
			}
			if depth++; depth > maxXMLDepth {
				return fmt.Errorf("the XML is nested more than %d deep", maxXMLDepth)
			}
			open, previous = add(xmlNode{kind: xpath.ElementNode, name: token.Name.Local}), 0
			for _, attribute := range xmlAttributes(token, text[start:decoder.InputOffset()]) {
				if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
					add(xmlNode{kind: xpath.AttributeNode, name: attribute.Name.Local, value: []byte(attribute.Value)})
				}
			}
		case xml.EndElement:
			(*d)[open].end = len(*d)
			open, previous, depth = (*d)[open].parent, open, depth-1
		case xml.CharData:
			if (*d)[previous].kind == xpath.TextNode {
				(*d)[previous].value = append((*d)[previous].value, token...)
			} else if open != 0 {
				previous = add(xmlNode{kind: xpath.TextNode, value: token.Copy(), firstPiece: len(token)})
			}
		case xml.Comment:
			previous = add(xmlNode{kind: xpath.CommentNode, value: token.Copy()})
		case xml.Directive:
			if bytes.Contains(token, []byte("<!ENTITY")) || bytes.Contains(token, []byte("<!ATTLIST")) {
				return errors.New("a DOCTYPE that declares entities or attributes is not supported")
			}
		case nil:
			switch (*d)[0].end = len(*d); {
			case !errors.Is(err, io.EOF):
				return err
			case roots != 1:
				return errors.New("an XML document must have one outermost element")
			}
			return nil
		}
	}
}

// xmlAttributes returns those of a tag by name. XML reads a tab or line break in one as a blank, which the library does not.
func xmlAttributes(element xml.StartElement, tag []byte) []xml.Attr {
	if slices.ContainsFunc(element.Attr, func(a xml.Attr) bool { return strings.ContainsAny(a.Value, "\t\n") }) {
		blanked := strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(string(tag))
		token, _ := xml.NewDecoder(strings.NewReader(blanked)).RawToken()
		element, _ = token.(xml.StartElement)
	}
	slices.SortFunc(element.Attr, func(a, b xml.Attr) int { return cmp.Compare(a.Name.Local, b.Name.Local) })
	return element.Attr
}

// xmlCursor is the library's view of a document.
type xmlCursor struct {
	nodes xmlDocument
	at    int
	show  func(string) string
}

func (c *xmlCursor) NodeType() xpath.NodeType  { return c.nodes[c.at].kind }
func (c *xmlCursor) LocalName() string         { return c.nodes[c.at].name }
func (c *xmlCursor) Prefix() string            { return "" }
func (c *xmlCursor) Identity() uint64          { return uint64(c.at) }
func (c *xmlCursor) Copy() xpath.NodeNavigator { return new(*c) }
func (c *xmlCursor) MoveToRoot()               { c.at = 0 }
func (c *xmlCursor) MoveToParent() bool        { return c.moveIf(c.at != 0, c.nodes[c.at].parent) }
func (c *xmlCursor) MoveToPrevious() bool {
	return c.moveIf(c.nodes[c.at].previous != 0, c.nodes[c.at].previous)
}

func (c *xmlCursor) Value() string { return c.show(c.nodes.text(c.at)) }

// text returns a node's own, or all that is inside an element.
func (d xmlDocument) text(at int) string {
	if kind := d[at].kind; kind != xpath.RootNode && kind != xpath.ElementNode {
		return string(d[at].value)
	}
	var text strings.Builder
	for _, node := range d[at:d[at].end] {
		if node.kind == xpath.TextNode {
			text.Write(node.value)
		}
	}
	return text.String()
}

func (c *xmlCursor) moveIf(possible bool, to int) bool {
	if possible {
		c.at = to
	}
	return possible
}

func (c *xmlCursor) MoveToNextAttribute() bool {
	return c.moveIf(c.at+1 < len(c.nodes) && c.nodes[c.at+1].kind == xpath.AttributeNode, c.at+1)
}

func (c *xmlCursor) MoveToChild() bool {
	child, end := c.at+1, c.nodes[c.at].end
	for child < end && c.nodes[child].kind == xpath.AttributeNode {
		child++
	}
	return c.moveIf(child < end, child)
}

func (c *xmlCursor) MoveToNext() bool {
	node := &c.nodes[c.at]
	return c.moveIf(node.kind != xpath.AttributeNode && node.end < c.nodes[node.parent].end, node.end)
}

func (c *xmlCursor) MoveToFirst() bool {
	return c.nodes[c.at].previous != 0 && c.MoveToParent() && c.MoveToChild()
}

func (c *xmlCursor) MoveTo(other xpath.NodeNavigator) bool {
	return c.moveIf(true, other.(*xmlCursor).at)
}
