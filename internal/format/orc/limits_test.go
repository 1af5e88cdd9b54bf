package orc

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/format/columnar"
)

func TestALengthPastTheLimitIsRefused(t *testing.T) {
	for _, c := range []struct {
		of     *column.Type
		length int64
		want   string
	}{
		{column.Of(column.Binary), maxWholeStream + 1, "2 GiB"},
		{column.ArrayOf(column.Of(column.Int)), columnar.MaxElements + 1, columnar.ErrTooManyElements.Error()},
	} {
		spec := format.Spec{Columns: []column.Field{{Name: "a", Type: c.of}}}
		var file bytes.Buffer
		w, err := newWriter(spec, &file)
		if err != nil {
			t.Fatal(err)
		}
		batch := &column.Batch{Rows: 1, Vectors: []*column.Vector{column.NewVector(c.of)}}
		batch.Vectors[0].SetLen(1)
		if err := w.Write(batch); err != nil {
			t.Fatal(err)
		}
		w.columns[1].secondInts[0] = c.length
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		size := int64(file.Len())
		rows, err := New(spec).NewReader(format.Split{File: bytes.NewReader(file.Bytes()), Size: size, End: size}, format.Request{Columns: []int{0}})
		if err == nil {
			_, err = rows.Next()
		}
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got the error %v, want %q", c.of, err, c.want)
		}
	}
}
