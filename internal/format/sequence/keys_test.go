package sequence

import (
	"bytes"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/format"
)

// FuzzSplitKeys wants a key to come back as it was written, and no panic over the same bytes as the file's records.
func FuzzSplitKeys(f *testing.F) {
	f.Add([]byte("a\x00\x01b"))
	f.Add([]byte("\x00\x00\x00\x09\x00\x00\x00\x09\x00\x00\x00\x05\x01\x80\x00\x00\x07"))
	f.Fuzz(func(t *testing.T, key []byte) {
		var file bytes.Buffer
		read := func(kind column.Kind) ([][]byte, error) {
			return ReadSplitKeys(format.Split{File: bytes.NewReader(file.Bytes()), Size: int64(file.Len()), End: int64(file.Len())}, kind)
		}
		v := column.NewVector(column.Of(column.Binary))
		v.AppendBytes(key)
		if err := (&keyWriter{out: &file, keys: [][]byte{sortable(v, 0)}}).Close(); err != nil {
			t.Fatal(err)
		}
		if keys, err := read(column.Binary); err != nil || len(keys) != 1 || !bytes.Equal(keys[0], key) {
			t.Fatalf("%q came back as %q, %v", key, keys, err)
		}
		file.Write(key)
		_, _ = read(column.Binary)
		_, _ = read(column.Int)
	})
}
