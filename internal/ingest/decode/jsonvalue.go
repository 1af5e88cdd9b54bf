package decode

import (
	"fmt"
	"strconv"

	"hiveport/internal/column"
)

// jsonValue adds the value that comes next.
func (p *parser) jsonValue(s *scanner, v *column.Vector) *Mistake {
	if rest := s.text[s.at:]; len(rest) >= len("null") { // the short ways for the most common values
		switch first := rest[0]; {
		case first == '"' && v.Type.Kind == column.String:
			if end := stringStop(rest, 1); end < len(rest) && rest[end] == '"' {
				v.AppendBytes(rest[1:end])
				s.at += end + 1
				return nil
			}
		case first > '0' && first <= '9':
			if length := appendLeadingNumber(v, rest); length > 0 {
				s.at += length
				return nil
			}
		case string(rest[:len("null")]) == "null":
			v.AppendNull()
			s.at += len("null")
			return nil
		}
	}
	return p.anyJSONValue(s, v)
}

func (p *parser) anyJSONValue(s *scanner, v *column.Vector) *Mistake {
	var text []byte
	var mistake *Mistake
	kind, first := v.Type.Kind, s.peek()
	switch first {
	case '"':
		text, mistake = s.quoted()
	case '[', '{':
		return p.nested(s, v)
	default:
		text, mistake = s.bare()
	}
	switch {
	case mistake != nil:
		return mistake
	case first == 'n':
		v.AppendNull()
		return nil
	case kind == column.String:
		v.AppendBytes(text)
		return nil
	case kind.IsNested(), first != '"' && kind >= column.Binary: // a bare number may count days, seconds or milliseconds
		return notOfType(text, v.Type)
	}
	return p.scalar(v, text)
}

// jsonText adds a nested value from a text that holds just that.
func (p *parser) jsonText(v *column.Vector, text []byte) *Mistake {
	s := scanner{text: text}
	cells, mark := p.cells, p.mark
	p.cells, p.mark = false, 0
	mistake := p.jsonValue(&s, v)
	p.cells, p.mark = cells, mark
	if mistake == nil && !s.ended() {
		return s.expected("the end of the value")
	}
	return mistake
}

func (p *parser) nested(s *scanner, v *column.Vector) *Mistake {
	switch kind, isArray := v.Type.Kind, s.peek() == '['; {
	case kind == column.Array && isArray:
		return p.array(s, v)
	case isArray:
		return unfit("an array is not a value of type %s", v.Type)
	case kind == column.Map:
		return p.entries(s, v)
	case kind == column.Struct, kind == column.Union:
		return p.fields(s, v)
	}
	return unfit("an object is not a value of type %s", v.Type)
}

// count notes an element of an array or map. It takes memory for every value that its type could hold.
func (p *parser) count(width int) *Mistake {
	if p.elements += width; p.elements-p.elementsBefore > MaxRowValues {
		return unfit("the row's arrays and maps hold more than %d values", MaxRowValues)
	}
	return nil
}

func widthOf(t *column.Type) int {
	width := 1
	if t.Kind.Layout() != column.InSpans {
		for _, field := range t.Fields {
			width += widthOf(field.Type)
		}
	}
	return width
}

func (p *parser) array(s *scanner, v *column.Vector) *Mistake {
	elements := v.Children[0]
	start, width := elements.Len(), widthOf(elements.Type)
	mistake := s.each(func([]byte) *Mistake {
		index := elements.Len() - start
		if mistake := p.jsonValue(s, elements); mistake != nil {
			return mistake.in(fmt.Sprintf("[%d]", index))
		}
		return p.count(width)
	})
	v.AppendSpan(start)
	return mistake
}

func (p *parser) entries(s *scanner, v *column.Vector) *Mistake {
	keys, values := v.Children[0], v.Children[1]
	start, width := keys.Len(), 1+widthOf(values.Type)
	if p.keySets == nil {
		p.keySets = map[int]*column.KeySet{}
	}
	seen := p.keySets[s.depth]
	if seen == nil {
		seen = &column.KeySet{}
		p.keySets[s.depth] = seen
	}
	mistake := s.each(func(key []byte) *Mistake {
		mistake := p.scalar(keys, key)
		if mistake == nil && seen.Earlier(keys, start, keys.Len()-1) >= 0 {
			mistake = unfit("the map has this key twice")
		}
		if mistake == nil {
			mistake = p.jsonValue(s, values)
		}
		if mistake != nil {
			return mistake.in("[" + excerpt(key) + "]")
		}
		return p.count(width)
	})
	v.AppendSpan(start)
	return mistake
}

// fields reads a struct, or a union, whose one key is the position of its type.
func (p *parser) fields(s *scanner, v *column.Vector) *Mistake {
	row, position, given := v.Len(), 0, 0
	mistake := s.each(func(key []byte) *Mistake {
		var mistake *Mistake
		switch position = findField(v.Type, key, given); {
		case position < 0:
			mistake = unfit("%s has no such field", v.Type)
		case v.Children[position].Len() > row:
			mistake = unfit("it is given twice")
		default:
			mistake = p.jsonValue(s, v.Children[position])
		}
		if given++; mistake != nil {
			return mistake.in("." + string(key))
		}
		return nil
	})
	if mistake != nil {
		return mistake
	}
	for _, child := range v.Children {
		if child.Len() == row {
			child.AppendNull()
		}
	}
	if v.Type.Kind == column.Struct {
		v.AppendStruct()
		return nil
	}
	if v.AppendInt(int64(position)); given != 1 {
		return unfit(`a union has one key, the position of its type, as in {"0":12}`)
	}
	return nil
}

func findField(t *column.Type, key []byte, likely int) int {
	if t.Kind == column.Union {
		if tag, err := strconv.Atoi(string(key)); err == nil && tag < len(t.Fields) {
			return tag
		}
		return -1
	}
	if likely < len(t.Fields) && t.Fields[likely].Name == string(key) {
		return likely
	}
	return column.Find(t.Fields, string(key))
}
