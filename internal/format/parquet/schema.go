package parquet

import (
	"math"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"hiveport/internal/column"
	"hiveport/internal/fault"
)

// place is where a node is in the schema being written.
type place struct {
	path                   []string
	definition, repetition uint8
}

// addNode adds an element to the schema, and returns its place below parent.
func (w *writer) addNode(parent place, name string, repetition meta.FieldRepetitionType, element meta.SchemaElement) place {
	element.Name, element.RepetitionType = strings.ToLower(name), thrift.New(repetition)
	w.footer.Schema = append(w.footer.Schema, element)
	p := place{append(parent.path[:len(parent.path):len(parent.path)], element.Name), parent.definition, parent.repetition}
	if repetition != meta.Required {
		p.definition++
	}
	if repetition == meta.Repeated {
		p.repetition++
	}
	return p
}

func group(children int) meta.SchemaElement {
	return meta.SchemaElement{NumChildren: thrift.New(int32(children))}
}

func annotated(element meta.SchemaElement, as deprecated.ConvertedType) meta.SchemaElement {
	element.ConvertedType.Set(as)
	return element
}

// addField adds the nodes of a field to the schema, and its leaves to the writer.
func (w *writer) addField(parent place, field column.Field, repetition meta.FieldRepetitionType) (*fieldWriter, error) {
	f, t := new(fieldWriter), field.Type
	parts := t.Fields
	switch t.Kind {
	case column.Struct:
		f.place = w.addNode(parent, field.Name, repetition, group(len(parts)))
	case column.Array:
		f.place = w.addNode(w.addNode(parent, field.Name, repetition, annotated(group(1), deprecated.List)), "list", meta.Repeated, group(1))
		parts = []column.Field{{Name: "element", Type: parts[0].Type}}
	case column.Map:
		f.place = w.addNode(w.addNode(parent, field.Name, repetition, annotated(group(1), deprecated.Map)), "key_value", meta.Repeated, group(2))
		parts = []column.Field{{Name: "key", Type: parts[0].Type}, {Name: "value", Type: parts[1].Type}}
	default:
		element, ok := leafElement(t)
		if !ok {
			return nil, fault.Query.Errorf("Parquet cannot hold the type %s of %s, in Hive either: cast it to another", t, field.Name)
		}
		f.place = w.addNode(parent, field.Name, repetition, element)
		f.leaf = newLeafWriter(f.place, element, w.compression, w.memory)
		w.leaves = append(w.leaves, f.leaf)
	}
	for i, part := range parts {
		repetition := meta.Optional
		if t.Kind == column.Map && i == 0 {
			repetition = meta.Required
		}
		child, err := w.addField(f.place, part, repetition)
		if err != nil {
			return nil, err
		}
		f.children = append(f.children, child)
	}
	return f, nil
}

// leafElement describes a primitive type as Hive 2 does.
func leafElement(t *column.Type) (element meta.SchemaElement, ok bool) {
	plain := func(physical meta.Type) meta.SchemaElement { return meta.SchemaElement{Type: thrift.New(physical)} }
	switch t.Kind {
	case column.Boolean:
		return plain(meta.Boolean), true
	case column.TinyInt:
		return annotated(plain(meta.Int32), deprecated.Int8), true
	case column.SmallInt:
		return annotated(plain(meta.Int32), deprecated.Int16), true
	case column.Int:
		return plain(meta.Int32), true
	case column.BigInt:
		return plain(meta.Int64), true
	case column.Float:
		return plain(meta.Float), true
	case column.Double:
		return plain(meta.Double), true
	case column.String, column.Varchar, column.Char:
		return annotated(plain(meta.ByteArray), deprecated.UTF8), true
	case column.Binary:
		return plain(meta.ByteArray), true
	case column.Date:
		return annotated(plain(meta.Int32), deprecated.Date), true
	case column.Timestamp:
		return plain(meta.Int96), true
	case column.Decimal:
		element = annotated(plain(meta.FixedLenByteArray), deprecated.Decimal)
		element.Precision.Set(int32(t.Precision))
		element.Scale.Set(int32(t.Scale))
		element.TypeLength.Set(int32(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))) // the fewest bytes that hold it
		return element, true
	default:
		return element, false
	}
}
