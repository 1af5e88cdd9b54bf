package funcs

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hiveport/internal/column"
	"hiveport/internal/format/text"
	"hiveport/internal/hql/tree"
)

func documentFunctions() []Function {
	return []Function{
		{"get_json_object", "string json, string path", "The value at a path such as `$.a[0].b` or `$.a[*]`. NULL if absent, or if the JSON is broken.", getJSONObject},
		{"json_read", "string json, string type", "The JSON as a value of a type such as `array<struct<a:int>>`, read as by JsonSerDe. Broken JSON is an error.", readJSON},
		{"parse_url", "string url, string part, string key?", "The HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO, or one key of the QUERY.", strict(stringType, func(r *row) {
			part := append(r.scratch, r.text(1)...)
			if len(r.args) == 3 {
				part = append(append(part, ':'), r.text(2)...)
			}
			r.scratch = part[:0]
			if value := parseURL(r.text(0)).part(string(part)); value != nil {
				r.AppendBytes(value)
			}
		})},
	}
}

// jsonStep is what stands between two dots of a path.
type jsonStep struct {
	key     []byte // nil for the indexes of a root array
	indexes []int  // -1 for *
}

// jsonPath is a path. One that is not valid finds nothing.
type jsonPath struct {
	valid bool
	root  string // the characters that the document may start with
	steps []jsonStep
}

var jsonStepPatterns = sync.OnceValues(func() (key, index *regexp.Regexp) {
	return regexp.MustCompile(`^[a-zA-Z0-9_\-:\s]+`), regexp.MustCompile(`\[([0-9]+|\*)\]`)
})

func compileJSONPath(text string) (*jsonPath, error) {
	path, parts := &jsonPath{valid: true, root: "{"}, strings.Split(text, ".")
	switch {
	case text == "$":
		return &jsonPath{valid: true, root: "{["}, nil
	case strings.HasPrefix(text, "$["):
		path.root = "["
	case strings.HasPrefix(text, "$.["):
		path.root, parts = "[", parts[1:]
	case strings.HasPrefix(text, "$."):
		parts = parts[1:]
	default:
		return &jsonPath{}, nil
	}
	key, index := jsonStepPatterns()
	for i, part := range parts {
		var step jsonStep
		if i > 0 || path.root == "{" {
			step.key = key.Find([]byte(part))
			path.valid = path.valid && step.key != nil
		}
		for _, match := range index.FindAllStringSubmatch(part, -1) {
			n, _ := strconv.Atoi(strings.Replace(match[1], "*", "-1", 1))
			step.indexes = append(step.indexes, n)
		}
		path.steps = append(path.steps, step)
	}
	return path, nil
}

// find returns the node at the path, or noNode.
func (path *jsonPath) find(d *jsonDocument) (node int) {
	for _, step := range path.steps {
		if step.key != nil && node != noNode {
			node = d.memberOfEach(node, step.key)
		}
		if step.indexes != nil && node != noNode {
			node = d.elementsAt(node, step.indexes)
		}
	}
	return node
}

func getJSONObject(c *Call) *tree.Expr {
	paths := compiled(c, 1, compileJSONPath)
	return c.strict(stringType, func(r *row) {
		path, d := paths(r), kept[jsonDocument](r)
		if !path.valid || !d.parse(r.text(0)) || strings.IndexByte(path.root, d.nodes[0].kind) < 0 {
			return
		}
		if node := path.find(d); node != noNode && d.nodes[node].kind != jsonNull {
			r.put(d.appendText(r.scratch, node))
		}
	})
}

func readJSON(c *Call) *tree.Expr {
	t, err := column.ParseType(string(c.constant(1).Bytes[0]))
	if err == nil {
		_, err = text.NewJSONParser(t)
	}
	if err != nil {
		panic(c.At.Errorf("json_read: %v", err))
	}
	return c.strict(t, func(r *row) {
		parse := kept[func(*column.Vector, []byte) error](r)
		if *parse == nil {
			*parse, _ = text.NewJSONParser(t)
		}
		r.err = (*parse)(r.Vector, r.text(0))
	})
}

// jsonValues returns an array of the members that the arguments after the first name.
func jsonValues(c *Call) *tree.Expr {
	return c.rowwise(column.ArrayOf(stringType), func(r *row) {
		d, values := kept[jsonDocument](r), r.Children[0]
		if !d.parse(r.text(0)) {
			return
		}
		start := values.Len()
		for i := 1; i < len(r.args); i++ {
			if node := d.member(0, r.text(i)); node == noNode || d.nodes[node].kind == jsonNull {
				values.AppendNull()
			} else {
				text := d.appendText(r.scratch, node)
				values.AppendBytes(values.Keep(text))
				r.scratch = text[:0]
			}
		}
		r.AppendSpan(start)
	})
}

// urlParts is jsonValues for a URL.
func urlParts(c *Call) *tree.Expr {
	return c.rowwise(column.ArrayOf(stringType), func(r *row) {
		url, values := parseURL(r.text(0)), r.Children[0]
		start := values.Len()
		for i := 1; i < len(r.args); i++ {
			if value := url.part(string(r.text(i))); value == nil {
				values.AppendNull()
			} else {
				values.AppendBytes(value)
			}
		}
		r.AppendSpan(start)
	})
}

// javaURL is the parts of a java.net.URL, which decodes nothing. An absent part is nil.
type javaURL struct{ protocol, authority, userInfo, host, file, path, query, ref []byte }

// parseURL returns no parts at all for what Java refuses.
func parseURL(text []byte) (u javaURL) {
	protocol, rest, found := bytes.Cut(bytes.TrimFunc(text, func(c rune) bool { return c <= ' ' }), []byte(":"))
	if u.protocol = protocol; string(protocol) != "https" && string(protocol) != "http" {
		u.protocol = bytes.ToLower(protocol)
	}
	if !found || !slices.Contains([]string{"http", "https", "ftp", "file", "mailto"}, string(u.protocol)) {
		return javaURL{}
	}
	u.file, u.ref, _ = bytes.Cut(rest, []byte("#"))
	u.host = []byte{}
	if rest, found = bytes.CutPrefix(u.file, []byte("//")); found && !bytes.HasPrefix(rest, []byte("//")) {
		end := bytes.IndexAny(rest, "/?")
		if end < 0 {
			end = len(rest)
		}
		u.authority, u.host, u.file = rest[:end], rest[:end], rest[end:]
	}
	switch bytes.Count(u.authority, []byte("@")) {
	case 0:
	case 1:
		u.userInfo, u.host, _ = bytes.Cut(u.authority, []byte("@"))
	default:
		u.host = []byte{}
	}
	bracket := bytes.IndexByte(u.host, ']') + 1
	if name, port, _ := bytes.Cut(u.host[bracket:], []byte(":")); port != nil {
		if _, err := strconv.ParseUint(string(port), 10, 31); err != nil && len(port) > 0 {
			return javaURL{}
		}
		u.host = u.host[:bracket+len(name)]
	}
	u.path, u.query, _ = bytes.Cut(u.file, []byte("?"))
	return u
}

func (u javaURL) part(name string) []byte {
	if key, found := strings.CutPrefix(name, "QUERY:"); found {
		for pair := range bytes.SplitSeq(u.query, []byte("&")) {
			if value, found := bytes.CutPrefix(pair, []byte(key+"=")); found {
				return value
			}
		}
	}
	switch name {
	case "PROTOCOL":
		return u.protocol
	case "AUTHORITY":
		return u.authority
	case "USERINFO":
		return u.userInfo
	case "HOST":
		return u.host
	case "FILE":
		return u.file
	case "PATH":
		return u.path
	case "QUERY":
		return u.query
	case "REF":
		return u.ref
	}
	return nil
}
