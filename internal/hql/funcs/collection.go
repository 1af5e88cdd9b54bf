package funcs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
)

func collectionFunctions() []Function {
	return []Function{
		{"array", "any elements...", "An array.", makeArray},
		{"map", "any keys_and_values...", "A map. A repeated key keeps its last value.", makeMap},
		{"struct", "any value, any more...", "A struct with the fields col1, col2 and so on.", func(c *Call) *tree.Expr {
			return c.makeStruct(func(i int) string { return "col" + strconv.Itoa(i+1) })
		}},
		{"named_struct", "string name, any value, any more...", "A struct.", namedStruct},
		{"create_union", "int tag, any choice, any more...", "A union that holds the choice with this number, from 0.", makeUnion},
		{"extract_union", "any union, int tag?", "A union's choice, or NULL if it holds another. Without a tag, a struct of all: `tag_0` and so on.", extractUnion},
		{"index", "any collection, primitive key", "`collection[key]`. Arrays count from 0. NULL if there is no such element.", index},
		{"size", "any collection", "The number of elements, or -1 for NULL.", size},
		{"map_keys", "map m", "An array of the keys.", mapPart(0)},
		{"map_values", "map m", "An array of the values.", mapPart(1)},
		{"array_contains", "array a, any value", "Whether an element equals the value. Never NULL.", func(c *Call) *tree.Expr {
			return c.withElement().sql(booleanType, "coalesce(list_contains($1, $2), false)")
		}},
		{"sort_array", "array a", "The elements in order, NULLs first.", sortArray},
		{"sort_array_by", "array structs, string field, string more...", "Structs in the order of some fields. A last argument may be `ASC` or `DESC`.", sortArrayBy},
		{"array_min", "array a", "The least element.", func(c *Call) *tree.Expr { return c.sql(c.Args[0].Type.Fields[0].Type, "list_min($1)") }},
		{"array_max", "array a", "The greatest element.", func(c *Call) *tree.Expr { return c.sql(c.Args[0].Type.Fields[0].Type, "list_max($1)") }},
		{"array_distinct", "array a", "The elements without repeats.", func(c *Call) *tree.Expr { return c.distinctElements(nil) }},
		{"array_union", "array a, array b", "The elements of either, without repeats.", func(c *Call) *tree.Expr {
			c = c.unified()
			return c.Apply("array_distinct", c.sql(c.Args[0].Type, "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN list_concat($1, $2) END"))
		}},
		{"array_intersect", "array a, array b", "The elements of both, without repeats.", func(c *Call) *tree.Expr { return c.unified().distinctElements(new(true)) }},
		{"array_except", "array a, array b", "The elements of a that b lacks, without repeats.", func(c *Call) *tree.Expr { return c.unified().distinctElements(new(false)) }},
		{"array_remove", "array a, any value", "The elements other than the value.", arrayRemove},
		{"array_slice", "array a, int start, int length", "Some elements, from a position that counts from 0.", arraySlice},
		{"array_join", "array a, primitive separator, primitive null_text?", "The elements as one string. NULLs are left out unless they have a text.", arrayJoin},
	}
}

// elements returns the call with its arguments in their common type, which is STRING if they are all NULL or absent.
func (c *Call) elements() (*Call, *column.Type) {
	t := c.common(CommonType, c.Args)
	if t.Kind == column.Void {
		t = stringType
	}
	return c.converted(t), t
}

func makeArray(c *Call) *tree.Expr {
	c, t := c.elements()
	return c.sql(column.ArrayOf(t), "["+c.placeholders(0, ", ")+"]")
}

// alternate splits arguments into the first, third and so on, and the others.
func (c *Call) alternate() (odd, even *Call) {
	if len(c.Args)%2 == 1 {
		panic(c.At.Errorf("%s takes its arguments in pairs", c.name))
	}
	odd, even = c.with(), c.with()
	for pair := range slices.Chunk(c.Args, 2) {
		odd.Args, even.Args = append(odd.Args, pair[0]), append(even.Args, pair[1])
	}
	return odd, even
}

func makeMap(c *Call) *tree.Expr {
	keys, values := c.alternate()
	keys, keyType := keys.elements()
	values, valueType := values.elements()
	if keyType.Kind.IsNested() {
		panic(c.At.Errorf("a map's key cannot be %s", keyType))
	}
	constants := map[string]bool{}
	for _, key := range keys.Args {
		if key.Value != nil {
			constants[string(column.AppendText(nil, key.Value, 0))] = true
		}
	}
	distinct := len(constants) == len(keys.Args)
	return c.with(slices.Concat(keys.Args, values.Args)...).rowwise(column.MapOf(keyType, valueType), func(r *row) {
		start, count := r.Children[0].Len(), len(r.args)/2
		for i := range count {
			appendShared(r.Children[0], r.args[i], r.at)
			appendShared(r.Children[1], r.args[count+i], r.at)
		}
		if distinct {
			r.AppendSpan(start)
		} else {
			r.AppendMap(start)
		}
	})
}

func (c *Call) makeStruct(name func(int) string) *tree.Expr {
	fields := make([]column.Field, len(c.Args))
	for i, arg := range c.Args {
		fields[i] = column.Field{Name: name(i), Type: arg.Type}
	}
	return c.sql(column.StructOf(fields...), "row("+c.placeholders(0, ", ")+")")
}

func namedStruct(c *Call) *tree.Expr {
	_, values := c.alternate()
	return values.makeStruct(func(i int) string {
		if !c.kind(2 * i).IsText() {
			panic(c.At.Errorf("argument %d of named_struct must be a name in quotes", 2*i+1))
		}
		return strings.ToLower(string(c.constant(2 * i).Bytes[0]))
	})
}

// Field returns a field of a struct, or of each struct of an array.
func (c *Call) Field(e *tree.Expr, position int) *tree.Expr {
	field := &Call{name: "field", Args: []*tree.Expr{e}}
	if e.Type.Kind == column.Struct {
		return field.sql(e.Type.Fields[position].Type, fmt.Sprintf("struct_extract($1, 'f%d')", position))
	}
	t := column.ArrayOf(e.Type.Fields[0].Type.Fields[position].Type)
	return field.sql(t, fmt.Sprintf("list_transform($1, lambda element: struct_extract(element, 'f%d'))", position))
}

func index(c *Call) *tree.Expr {
	collection, key := c.Args[0], c.Args[1]
	switch t := collection.Type; {
	case t.Kind == column.Map:
		return c.with(collection, c.Cast(key, t.Fields[0].Type)).sql(t.Fields[1].Type, "map_extract_value($1, $2)")
	case t.Kind == column.Array && paramType("bigint", key.Type) != nil:
		position := c.part("position", c.Cast(key, bigintType)).strict(bigintType, func(r *row) {
			if n := r.int(0) + 1; n > 0 {
				r.AppendInt(n)
			}
		})
		return c.with(collection, position).sql(t.Fields[0].Type, "list_extract($1, $2)")
	}
	panic(c.At.Errorf("%s cannot be indexed by %s", collection.Type, key.Type))
}

func size(c *Call) *tree.Expr {
	switch c.kind(0) {
	case column.Array:
		return c.sql(intType, "coalesce(len($1), -1)")
	case column.Map:
		return c.sql(intType, "coalesce(cardinality($1)::INTEGER, -1)")
	case column.Void:
		return Integer(intType, -1)
	}
	panic(c.At.Errorf("size takes an array or a map, not %s", c.Args[0].Type).Hintf("length counts characters"))
}

func mapPart(part int) binder {
	return func(c *Call) *tree.Expr {
		return c.sql(column.ArrayOf(c.Args[0].Type.Fields[part].Type), "coalesce("+c.name+"($1), [])")
	}
}
