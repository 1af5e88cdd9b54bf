package columnar_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/format/columnar"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if want == "" && err != nil || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestNestingOfASchemaIsLimited(t *testing.T) {
	for _, k := range kinds {
		for depth, want := range map[int]string{columnar.MaxDepth - 1: "", columnar.MaxDepth + 1: "nests more than 256 deep"} {
			spec := specOf(t, "a:int")
			for range depth {
				spec.Columns[0].Type = column.StructOf(column.Field{Name: "f", Type: spec.Columns[0].Type})
			}
			_, err := read(k.open(spec), whole(write(t, k.open(spec), nil)), format.Request{})
			wantError(t, err, want)
		}
	}
}

// endsIn is a huge file of which only the end is known.
type endsIn []byte

func (tail endsIn) ReadAt(p []byte, _ int64) (int, error) {
	copy(p[len(p)-len(tail):], tail)
	return len(p), nil
}

func TestAHugeParquetFooterIsNotRead(t *testing.T) {
	file := endsIn(append(binary.LittleEndian.AppendUint32(nil, 256<<20+1), "PAR1"...))
	_, err := read(parquetKind.open(specOf(t, "a:int")), format.Split{File: file, Size: 1 << 40, End: 1 << 40}, format.Request{})
	wantError(t, err, "than 256 MiB")
}

func TestNoParquetPageIsWrittenThatExpandsTooFarToBeRead(t *testing.T) {
	spec := specOf(t, "a:binary", "parquet.compression", "ZSTD")
	batch := column.NewBatch(column.Types(spec.Columns))
	batch.Rows = 1
	batch.Vectors[0].AppendBytes(bytes.Repeat([]byte("a"), 65<<20))
	w, err := parquetKind.open(spec).NewWriter(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, w.Write(batch), "too large for a Parquet page")
}

func TestElementsOfAParquetBatchAreLimited(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a gigabyte")
	}
	spec := specOf(t, "a:array<boolean>")
	batch := column.NewBatch(column.Types(spec.Columns))
	batch.Rows = 1
	batch.Vectors[0].Children[0].SetLen(columnar.MaxElements + 1)
	batch.Vectors[0].AppendSpan(0)
	file := write(t, parquetKind.open(spec), []*column.Batch{batch})
	_, err := read(parquetKind.open(spec), whole(file), everything(spec))
	wantError(t, err, columnar.ErrTooManyElements.Error())
}
