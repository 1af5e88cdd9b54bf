package table

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/format"
	"hiveport/internal/storage"
)

const (
	largeFile  = 64 << 20  // is left alone
	mergedFile = 256 << 20 // of small files, at which a merged one is full
)

// Concatenate merges the small files of each partition that choose picks, and returns how many became how many.
// It holds the table's lock only to list and to commit. A commit replaces just the files that it merged,
// so what is appended meanwhile stays.
func (w *Warehouse) Concatenate(ctx context.Context, t *catalog.Table, env Env, choose Chooser) (before, after int, err error) {
	if err := checkWritable(t); err != nil {
		return 0, 0, err
	}
	partitions, err := w.Partitions(ctx, t, choose)
	for i := 0; i < len(partitions) && err == nil; i++ {
		m := &merge{warehouse: w, table: t, env: env, partition: partitions[i]}
		if err = m.run(ctx); err == nil {
			before, after = before+len(m.added.replaces), after+len(m.added.files)
		}
	}
	return before, after, err
}

// merge is the work on one partition.
type merge struct {
	warehouse *Warehouse
	table     *catalog.Table
	env       Env
	partition *catalog.Partition
	folder    place
	format    format.Format
	added     addition
}

func (m *merge) run(ctx context.Context) (err error) {
	if m.folder, err = m.warehouse.place(m.partition.Location); err != nil {
		return err
	}
	// The layout is that of an append, which the commit will give the partition.
	layout := m.table.Layout
	if m.added.values = m.partition.Values; len(m.added.values) > 0 {
		layout = layoutAfter(m.table, m.added.values, m.partition, false)
	}
	m.added.layout = layout
	if layout.InputFormat == parquetInputFormat { // it records no lengths, so a value may be longer than its column now is
		layout.Columns = withoutLengths(layout.Columns)
	}
	if m.format, err = m.env.newFormat(m.table, layout); err != nil {
		return err
	}
	var entries []storage.Entry
	err = m.warehouse.changing(ctx, m.table, func() (err error) {
		entries, err = m.folder.visible(ctx)
		return err
	})
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(m.warehouse.Scratch, "merge")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, group := range groupSmall(entries) {
		name := fmt.Sprintf("part-%s-merged%s", newID(), m.format.Extension())
		if err := m.mergeGroup(ctx, group, layout, filepath.Join(scratch, name)); err != nil {
			return err
		}
	}
	if len(m.added.files) == 0 {
		return nil
	}
	return m.warehouse.commit(ctx, m.table, []addition{m.added}, false)
}

// groupSmall returns the small files in groups of two or more.
func groupSmall(entries []storage.Entry) [][]storage.Entry {
	var groups [][]storage.Entry
	size := int64(mergedFile)
	for _, entry := range entries {
		if entry.IsFolder || entry.Size >= largeFile {
			continue
		}
		if size >= mergedFile {
			groups, size = append(groups, nil), 0
		}
		groups[len(groups)-1], size = append(groups[len(groups)-1], entry), size+entry.Size
	}
	return slices.DeleteFunc(groups, func(group []storage.Entry) bool { return len(group) < 2 })
}

func (m *merge) mergeGroup(ctx context.Context, group []storage.Entry, layout catalog.Layout, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 256<<10)
	merger, err := newMerger(m.format, layout, buffer)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(group, filesPerGroup) {
		if err := m.addFiles(ctx, merger, some); err != nil {
			return err
		}
	}
	if err := cmp.Or(merger.Close(), buffer.Flush()); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	m.added.replaces = append(m.added.replaces, group...)
	m.added.files = append(m.added.files, newFile{Upload: storage.Upload{Path: path, Frozen: true}, name: filepath.Base(path), size: size})
	return err
}

// addFiles fetches some files at once, since on a remote file system each takes long however small it is.
func (m *merge) addFiles(ctx context.Context, merger format.Merger, entries []storage.Entry) error {
	files := make([]format.Split, len(entries))
	var fetches []func() error
	for i, entry := range entries {
		source := dataFile{m.folder.join(entry.Name), entry.Size, entry}
		files[i] = format.Split{Name: source.String(), Size: entry.Size, End: entry.Size}
		fetches = append(fetches, func() (err error) {
			files[i].File, err = source.fetch(ctx)
			return err
		})
	}
	err := together(fetches)
	for i := 0; i < len(files) && err == nil; i++ {
		if files[i].Size > 0 {
			err = cmp.Or(context.Cause(ctx), merger.Add(files[i]))
		}
	}
	return err
}

// planReplacing notes the files that a merge replaces, if they are all as it found them.
func (c *change) planReplacing(ctx context.Context, replaces []storage.Entry) error {
	if replaces == nil {
		return nil
	}
	present, err := c.folder.visible(ctx)
	if err != nil {
		return err
	}
	byName := map[string]oldFile{}
	for _, entry := range present {
		byName[entry.Name] = oldFile{Entry: entry}
	}
	for _, entry := range replaces {
		if !byName[entry.Name].same(oldFile{Entry: entry}) {
			return fault.Temporary.Errorf("files in %s were replaced while they were being merged: run the statement again", c.folder)
		}
		c.Old = append(c.Old, oldFile{Entry: entry})
	}
	return nil
}
