package table_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/storage"
	"hiveport/internal/table"
	"hiveport/test/servers"
)

func TestAScanThatIsReadTwiceReportsEachMisfitOnce(t *testing.T) {
	folder := t.TempDir()
	w := openFixture(t, setup{Home: t.TempDir()}).warehouse(nil)
	servers.Must(t, os.WriteFile(filepath.Join(folder, "log"), []byte("1\nx\n2\ny\n"), 0o600))
	var offsets []int64
	scan, err := w.ScanOwn(t.Context(), catalog.Layout{
		Location: storage.Local(folder).String(), InputFormat: table.TextInputFormat, SerDe: "pattern",
		SerDeProperties: map[string]string{"pattern": "{n:int}"}, Columns: []column.Field{{Name: "n", Type: column.Of(column.Int)}},
	}, table.Env{Misfit: func(_ string, offset int64, _ []byte) { offsets = append(offsets, offset) }})
	servers.Must(t, err)
	for range 2 {
		reader, err := scan.Open(t.Context(), 0, []int{0})
		servers.Must(t, err)
		servers.Must(t, column.Each(reader, func(*column.Batch) error { return nil }))
		servers.Must(t, reader.Close())
	}
	if !slices.Equal(offsets, []int64{2, 6}) {
		t.Errorf("got %v", offsets)
	}
}
