// Command goserde is hiveport with the SerDe "tabs", written as a user would: it reads tab-separated lines whose
// columns are in its property "columns", as in "id bigint, name string".
package main

import (
	"bytes"
	"strings"

	"hiveport"
	"hiveport/serde"
)

func main() {
	serde.Register("tabs", func(properties map[string]string) (serde.Deserializer, error) {
		var columns tabs
		for definition := range strings.SplitSeq(properties["columns"], ", ") {
			name, hiveType, _ := strings.Cut(definition, " ")
			columns = append(columns, serde.Column{Name: name, Type: hiveType})
		}
		return columns, nil
	})
	hiveport.Main()
}

type tabs []serde.Column

func (t tabs) Columns() []serde.Column { return t }

func (tabs) Deserialize(line []byte, row []any) error {
	for i := range row {
		var field []byte
		if field, line, _ = bytes.Cut(line, []byte("\t")); string(field) != `\N` {
			row[i] = field
		}
	}
	return nil
}
