package table

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/format"
)

// InsertOptions say where an insert's rows go.
type InsertOptions struct {
	Overwrite     bool
	Static        []string // the values of the leading partition keys; each row gives the rest, after its columns
	Files         int      // if set, each partition's rows are dealt evenly to this many files
	Numbered      bool     // each row ends in the number of its file instead: that of its bucket, if the table has them
	IfAbsent      bool     // nothing is committed if the partition exists by then
	NewTable      bool     // the catalog does not know the table yet
	MaxPartitions int      // that the rows may name
	MustFill      bool     // it is an error if they name none
}

// Insert writes rows to local files, and then commits them.
type Insert struct {
	warehouse *Warehouse
	table     *catalog.Table
	env       Env
	options   InsertOptions
	id        string
	sources   []*Scan
	spellings spellings

	mu         sync.Mutex
	partitions []*partitionFiles
	behind     errgroup.Group // finishes a partition while the next is written
}

// NewInsert begins an insert, which the caller must Close.
func (w *Warehouse) NewInsert(ctx context.Context, t *catalog.Table, env Env, options InsertOptions) (*Insert, error) {
	check := checkWritable
	if options.Numbered {
		check = checkInsertable
	}
	if err := check(t); err != nil {
		return nil, err
	}
	if err := w.checkUnconstrained(ctx, t); err != nil {
		return nil, err
	}
	if extension := env.Settings[extensionSetting]; strings.ContainsAny(extension, "/\x00") {
		return nil, fault.Query.Errorf("%s=%q cannot end the name of a file", extensionSetting, extension)
	}
	in := &Insert{warehouse: w, table: t, env: env, options: options, id: newID()}
	if !options.NewTable {
		var err error
		if in.spellings, err = w.spellings(ctx, t); err != nil {
			return nil, err
		}
	}
	if err := os.Mkdir(in.folder(), 0o700); err != nil {
		return nil, err
	}
	if len(options.Static) == len(t.PartitionKeys) { // which is made, or emptied, even by no rows
		return in, in.beginPartition(ctx, options.Static)
	}
	return in, nil
}

func (in *Insert) folder() string { return filepath.Join(in.warehouse.Scratch, "insert-"+in.id) }

// Write takes rows of the table's columns. It may be called from several threads, unless the rows name their
// partitions or files: then they must come sorted by those, so that only one is open at a time.
func (in *Insert) Write(ctx context.Context, batch *column.Batch) error {
	width := len(in.table.Columns)
	if len(batch.Vectors) == width {
		return in.partitions[0].write(batch)
	}
	rows := &column.Batch{Rows: batch.Rows, Vectors: batch.Vectors[:width]}
	for start, end := 0, 0; start < batch.Rows; start = end {
		for end = start + 1; end < batch.Rows && SameValues(batch.Vectors[width:], start, end); {
			end++
		}
		if err := in.beginFile(ctx, batch.Vectors[width:], start); err != nil {
			return err
		}
		if err := in.partitions[len(in.partitions)-1].write(rows.Slice(start, end)); err != nil {
			return err
		}
	}
	return nil
}

// beginFile turns to the partition and the file that a row's keys name.
func (in *Insert) beginFile(ctx context.Context, keys []*column.Vector, row int) error {
	values := slices.Clone(in.options.Static)
	for _, key := range keys[:len(in.table.PartitionKeys)-len(values)] {
		values = append(values, PartitionValue(key, row))
	}
	if err := in.beginPartition(ctx, values); err != nil || !in.options.Numbered {
		return err
	}
	return in.partitions[len(in.partitions)-1].turnTo(int(keys[len(keys)-1].Ints[row]))
}

// SameValues reports whether two rows name the same partition.
func SameValues(keys []*column.Vector, a, b int) bool {
	return !slices.ContainsFunc(keys, func(key *column.Vector) bool {
		return key.Null[a] != key.Null[b] || column.Compare(key, a, key, b) != 0
	})
}

// beginPartition makes values the last of in.partitions, and finishes the files of the one before.
func (in *Insert) beginPartition(ctx context.Context, values []string) error {
	if n := len(in.partitions); n > 0 {
		if slices.Equal(in.partitions[n-1].asked, values) {
			return nil
		}
		if err := in.behind.Wait(); err != nil {
			return err
		}
		in.behind.Go(in.partitions[n-1].finish)
		// NULL and the empty string share a partition but do not sort together.
		if i := slices.IndexFunc(in.partitions, func(p *partitionFiles) bool { return slices.Equal(p.asked, values) }); i >= 0 {
			again := in.partitions[i]
			in.partitions = append(slices.Delete(in.partitions, i, i+1), again)
			return nil
		}
		if n >= in.options.MaxPartitions {
			return fmt.Errorf("the rows name more than %d partitions: check the order of the columns, "+
				"or raise hive.exec.max.dynamic.partitions", in.options.MaxPartitions)
		}
	}
	return in.addPartition(ctx, values)
}

func (in *Insert) addPartition(ctx context.Context, asked []string) error {
	values, err := in.spellings.of(asked)
	if err != nil {
		return err
	}
	if err := CheckPartitionValues(in.table, values); err != nil {
		return err
	}
	layout := layoutAfter(in.table, values, nil, false)
	if !in.options.NewTable {
		if layout, err = in.warehouse.layoutFor(ctx, in.table, values, in.options.Overwrite); err != nil {
			return err
		}
	}
	if !sameTypes(layout.Columns, in.table.Columns) {
		return fault.Query.Errorf("partition %s has other column types than table %s: use INSERT OVERWRITE, "+
			"or alter the columns with CASCADE", catalog.PartitionName(in.table.PartitionKeys, values), in.table.FullName())
	}
	if !sameBuckets(layout, in.table.Layout) {
		return fault.Query.Errorf("partition %s has other buckets than table %s: use INSERT OVERWRITE",
			catalog.PartitionName(in.table.PartitionKeys, values), in.table.FullName())
	}
	files, err := in.env.newFormat(in.table, layout)
	if _, single := files.(format.SingleFile); single {
		in.options.Files = 1
	}
	in.partitions = append(in.partitions, &partitionFiles{
		insert: in, asked: asked, values: values, layout: layout, format: files, filled: map[int]bool{}})
	return err
}

// ComesFrom names a scan that the rows are made from. An overwrite then replaces no files of a partition that the scan
// read but for those that it read, so that rewriting a table in place cannot lose what is appended meanwhile.
func (in *Insert) ComesFrom(scan *Scan) { in.sources = append(in.sources, scan) }

// Commit publishes all the rows, or none.
func (in *Insert) Commit(ctx context.Context) error {
	_, err := in.warehouse.CommitAll(ctx, []*Insert{in})
	return err
}

// Finish completes the local files, and so frees their memory.
func (in *Insert) Finish() error {
	if err := in.behind.Wait(); err != nil {
		return err
	}
	if len(in.partitions) == 0 && in.options.MustFill {
		return fmt.Errorf("the query has no rows for %s and so makes no partition, which hive.error.on.empty.partition forbids", Name(in.table))
	}
	for _, p := range in.partitions {
		if err := p.finish(); err != nil {
			return err
		}
		if in.options.Overwrite {
			if err := p.addEmptyBuckets(); err != nil {
				return err
			}
		}
	}
	return nil
}

// additions returns what a finished insert commits.
func (in *Insert) additions() (all []addition) {
	for _, p := range in.partitions {
		all = append(all, addition{values: p.values, layout: p.layout, files: p.finished, sources: in.sources})
	}
	return all
}

// Close deletes the local files.
func (in *Insert) Close() error {
	_ = in.behind.Wait() // Finish reports it
	for _, p := range in.partitions {
		for _, out := range p.open {
			_ = out.file.Close() // it is about to be deleted
		}
	}
	return os.RemoveAll(in.folder())
}
