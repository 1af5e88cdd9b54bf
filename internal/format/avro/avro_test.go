package avro

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"testing"

	"hiveport/internal/format"
)

// countRows reads a file of one block, with every column of the table's schema.
func countRows(declared, written string, rows int, block []byte) (count int, err error) {
	sized := func(dst []byte, text string) []byte {
		return append(binary.AppendVarint(dst, int64(len(text))), text...)
	}
	const marker = "0123456789abcdef"
	file := append(sized(sized([]byte(magic+"\x02"), "avro.schema"), written), "\x00"+marker...)
	file = append(sized(binary.AppendVarint(file, int64(rows)), string(block)), marker...)
	table, err := New(format.Spec{Properties: map[string]string{SchemaLiteral: declared}})
	if err != nil {
		return 0, err
	}
	var request format.Request
	for i := range table.(*avroFormat).Columns() {
		request.Columns = append(request.Columns, i)
	}
	r, err := table.NewReader(format.Split{File: bytes.NewReader(file), Size: int64(len(file)), End: int64(len(file))}, request)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for {
		batch, err := r.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file that was cut off
			return count, nil
		} else if err != nil {
			return count, err
		}
		count += batch.Rows
	}
}

func record(name, fields string) string {
	return `{"type":"record","name":"` + name + `","fields":[` + fields + `]}`
}

func TestDeepNestingIsRefused(t *testing.T) {
	const id = `{"name":"id","type":"int"}`
	flat, linked := record("r", id), record("r", id+`,{"name":"next","type":["null","r"]}`)
	links := func(count int) []byte { return append(bytes.Repeat([]byte{0, 2}, count), 0, 0) }
	if rows, err := countRows(flat, linked, 1, links(maxSkipDepth/2-1)); rows != 1 || err != nil {
		t.Errorf("a list within the limit gave %d rows, %v", rows, err)
	}
	arrays := func(depth int) string {
		return record("r", `{"name":"id","type":`+strings.Repeat(`{"type":"array","items":`, depth)+`"int"`+strings.Repeat("}", depth+1))
	}
	for _, c := range []struct{ declared, written, want string }{
		{flat, linked, "nests too deeply"},
		{linked, linked, "refers to itself"},
		{arrays(5000), flat, "too large"},
		{flat, arrays(5000), "the file has array"},
		{flat, arrays(20_000), "max depth"},
		{flat, record("r", id+`,{"name":"self","type":"r"}`), "nests too deeply"},
	} {
		if _, err := countRows(c.declared, c.written, 1, links(100_000)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %.200v", c.want, err)
		}
	}
}

// FuzzSchemas matches any two schemas, and wants an error or as many rows as the block declares.
func FuzzSchemas(f *testing.F) {
	all := record("r", `{"name":"a","type":["null","int",{"type":"map","values":"string"}],"default":null},`+
		`{"name":"b","aliases":["c"],"type":{"type":"array","items":{"type":"bytes","logicalType":"decimal","precision":4,"scale":1}},"default":["a"]},`+
		`{"name":"d","type":`+record("s", `{"name":"e","type":{"type":"enum","name":"e","symbols":["x"]}}`)+`,"default":{"e":"x"}}`)
	f.Add(all, all, []byte{2, 2, 0, 0})
	f.Add(all, record("r", `{"name":"a","type":{"type":"fixed","name":"f","size":1}}`), []byte{1})
	f.Fuzz(func(t *testing.T, declared, written string, block []byte) {
		if rows, err := countRows(declared, written, 1, block); err == nil && rows != 1 {
			t.Errorf("%d rows", rows)
		}
	})
}
