package table

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"hiveport/internal/catalog"
	"hiveport/internal/format"
)

// Splits are small enough to keep all threads busy to the end, and large enough to be worth opening.
const (
	smallestSplit = 4 << 20
	largestSplit  = 64 << 20
	wantedSplits  = 64
)

// Scan is the files of some partitions, as they were at one moment, in splits. It implements plan.Source.
type Scan struct {
	table  *catalog.Table
	filter []format.Predicate
	splits []split
	parts  [][]split
	bytes  int64
	begun  atomic.Int64 // bytes of the parts that have been opened
	memo   format.Memo
	listed map[string][]dataFile // by the location of their partition
	misfit func(file string, offset int64, line []byte)

	partitions []*catalog.Partition
}

type split struct {
	dataFile
	start, end int64
	partition  *catalog.Partition
	format     format.Format
	misfits    *atomic.Int64 // how many have been reported
}

// NewScan lists the partitions that choose picks. Their readers may skip rows that fail the filter.
func (w *Warehouse) NewScan(ctx context.Context, t *catalog.Table, env Env, choose Chooser, filter []format.Predicate) (*Scan, error) {
	if err := CheckSupported(t); err != nil {
		return nil, err
	}
	var partitions []*catalog.Partition
	var files [][]dataFile
	err := w.listing(ctx, t, func(unfinished pending) (err error) {
		if partitions, err = w.partitions(ctx, t, choose, unfinished...); err == nil {
			files, err = w.listFiles(ctx, partitions, unfinished)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return newScan(t, env, filter, partitions, files)
}

// ScanOwn reads the folder of a layout that only this process knows, and so takes no lock.
func (w *Warehouse) ScanOwn(ctx context.Context, layout catalog.Layout, env Env) (*Scan, error) {
	partitions := []*catalog.Partition{{Layout: layout}}
	files, err := w.listFiles(ctx, partitions, nil)
	if err != nil {
		return nil, err
	}
	return newScan(&catalog.Table{Layout: layout}, env, nil, partitions, files)
}

func newScan(t *catalog.Table, env Env, filter []format.Predicate, partitions []*catalog.Partition, files [][]dataFile) (_ *Scan, err error) {
	s := &Scan{partitions: partitions, table: t, filter: filter, misfit: env.Misfit, listed: map[string][]dataFile{}}
	for i, inPartition := range files {
		s.listed[partitions[i].Location] = inPartition
		for _, file := range inPartition {
			s.bytes += file.size
		}
	}
	formats, left := map[string]format.Format{}, s.bytes // most partitions share a format
	for i, partition := range partitions {
		if evolvesItself(partition.Layout) {
			partition.Columns = t.Columns
		}
		key := fmt.Sprint(partition.InputFormat, partition.SerDe, partition.SerDeProperties, partition.Columns)
		if formats[key] == nil {
			if formats[key], err = env.newFormat(t, partition.Layout); err != nil {
				return nil, err
			}
		}
		partition.Columns = columnsOf(formats[key], partition.Columns)
		for _, file := range files[i] {
			s.addSplits(split{dataFile: file, partition: partition, format: formats[key]}, left)
			left -= file.size
		}
	}
	s.parts = groupSplits(s.splits)
	return s, nil
}

func (w *Warehouse) listFiles(ctx context.Context, partitions []*catalog.Partition, unfinished pending) ([][]dataFile, error) {
	files := make([][]dataFile, len(partitions))
	var listings []func() error
	for i, partition := range partitions {
		listings = append(listings, func() error {
			folder, err := w.place(partition.Location)
			if err == nil {
				files[i], err = unfinished.dataFiles(ctx, folder)
			}
			return err
		})
	}
	return files, together(listings)
}

// addSplits cuts a file. left is its size and that of the files after it.
func (s *Scan) addSplits(part split, left int64) {
	for step := s.bytes / wantedSplits; part.start < part.size; part.start = part.end {
		if !part.IsLocal() { // where opening costs so much that only the last splits are small
			step = (left - part.start) / int64(2*runtime.GOMAXPROCS(0))
		}
		if part.end = part.size; part.format.Splittable(part.Name()) {
			part.end = min(part.start+min(max(step, smallestSplit), largestSplit), part.size)
		}
		part.misfits = new(atomic.Int64)
		s.splits = append(s.splits, part)
	}
}

// Bytes returns the size of the files.
func (s *Scan) Bytes() int64 { return s.bytes }

// KeepFirst leaves the first splits, as few as hold so many bytes but at least one.
func (s *Scan) KeepFirst(bytes float64) {
	kept := 0
	for s.bytes = 0; kept < len(s.splits) && (kept == 0 || float64(s.bytes) < bytes); kept++ {
		s.bytes += s.splits[kept].end - s.splits[kept].start
	}
	s.splits = s.splits[:kept]
	s.parts = groupSplits(s.splits)
}

// ScannedPartition is a partition that a scan reads, or the whole of a table that has none.
type ScannedPartition struct {
	Name  string        `json:"name,omitempty"`
	Files []ScannedFile `json:"files"`
}

// ScannedFile is a file, and how much of it is read.
type ScannedFile struct {
	Location string `json:"location"`
	Bytes    int64  `json:"bytes"`
}

// Partitions says what the scan reads.
func (s *Scan) Partitions() []ScannedPartition {
	files := map[*catalog.Partition][]ScannedFile{}
	for _, part := range s.splits {
		if part.start == 0 {
			files[part.partition] = append(files[part.partition], ScannedFile{Location: part.String()})
		}
		files[part.partition][len(files[part.partition])-1].Bytes = part.end
	}
	all := make([]ScannedPartition, len(s.partitions))
	for i, partition := range s.partitions {
		all[i] = ScannedPartition{catalog.PartitionName(s.table.PartitionKeys, partition.Values), append([]ScannedFile{}, files[partition]...)}
	}
	return all
}

// BytesBegun returns the size of the splits that have been read, or are being read.
func (s *Scan) BytesBegun() int64 { return min(s.begun.Load(), s.bytes) }

// Parts implements plan.Source.
func (s *Scan) Parts() int { return len(s.parts) }

// EstimatedRows implements plan.Source. It need only tell a small table from a large one.
func (s *Scan) EstimatedRows() int64 {
	const bytesPerValue = 8
	return 1 + s.bytes/int64(bytesPerValue*max(1, len(s.table.Columns)))
}
