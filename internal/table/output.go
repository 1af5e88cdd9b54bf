package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/format"
	"hiveport/internal/storage"
)

// extensionSetting adds to the names of the files that are written.
const extensionSetting = "hive.output.file.extension"

// partitionFiles is the local files of one partition.
type partitionFiles struct {
	insert   *Insert
	asked    []string // the partition's values as the rows give them
	values   []string // and as the catalog holds them
	layout   catalog.Layout
	format   format.Format
	open     []*output
	turn     int          // which of a fixed number of files gets the next row
	number   int          // of the open file, where rows name theirs
	filled   map[int]bool // the buckets that have a file
	finished []newFile
}

// output is a file that is being written.
type output struct {
	sync.Mutex
	file   *os.File
	buffer *bufio.Writer
	writer format.Writer
	share  *column.Batch // its part of the batch that is being dealt
}

// eagerFile goes to the disk while it is written, so that its commit has little left to wait for.
type eagerFile struct {
	file    *os.File
	waiting int
}

func (f *eagerFile) Write(p []byte) (int, error) {
	if f.waiting += len(p); f.waiting >= 8<<20 {
		startWriteback(f.file)
		f.waiting = 0
	}
	return f.file.Write(p)
}

var fileBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

func (p *partitionFiles) write(batch *column.Batch) error {
	if p.insert.options.Files > 0 {
		return p.deal(batch)
	}
	out, err := p.takeIdle()
	if err != nil {
		return err
	}
	defer out.Unlock()
	return out.writer.Write(batch)
}

// takeIdle locks a file that no other thread is writing, so a small insert makes one file and a large one a few.
func (p *partitionFiles) takeIdle() (*output, error) {
	p.insert.mu.Lock()
	defer p.insert.mu.Unlock()
	for i := 0; ; i++ {
		if err := p.openAtLeast(i + 1); err != nil {
			return nil, err
		}
		if p.open[i].TryLock() {
			return p.open[i], nil
		}
	}
}

// deal hands rows to each file in turn.
func (p *partitionFiles) deal(batch *column.Batch) error {
	files := p.insert.options.Files
	p.insert.mu.Lock()
	err := p.openAtLeast(files)
	first := p.turn
	p.turn = (p.turn + batch.Rows) % files
	p.insert.mu.Unlock()
	for i := 0; i < min(files, batch.Rows) && err == nil; i++ {
		out := p.open[(first+i)%files]
		out.Lock()
		if out.share == nil {
			out.share = column.NewBatch(column.Types(p.insert.table.Columns))
		}
		out.share.Reset()
		for row := i; row < batch.Rows; row += files {
			out.share.AppendFrom(batch, row)
		}
		err = out.writer.Write(out.share)
		out.Unlock()
	}
	return err
}

// turnTo makes the next rows go to the file of a number.
func (p *partitionFiles) turnTo(number int) (err error) {
	if number != p.number {
		err = p.finish()
	}
	p.number = number
	return err
}

// addEmptyBuckets gives every bucket a file, since Hive before 3 finds a bucket by counting them.
func (p *partitionFiles) addEmptyBuckets() error {
	for p.number = 0; p.number < p.layout.Buckets; p.number++ {
		if !p.filled[p.number] {
			if err := errors.Join(p.openAtLeast(1), p.finish()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partitionFiles) openAtLeast(count int) error {
	for len(p.open) < count {
		file, err := os.OpenFile(filepath.Join(p.insert.folder(), newID()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		out := &output{file: file, buffer: fileBuffers.Get().(*bufio.Writer)}
		if out.buffer.Reset(file); storage.ParseLocation(p.layout.Location).IsLocal() {
			out.buffer.Reset(&eagerFile{file: file})
		}
		if out.writer, err = p.format.NewWriter(out.buffer); err != nil {
			return errors.Join(err, file.Close())
		}
		p.open = append(p.open, out)
	}
	return nil
}

func (p *partitionFiles) finish() error {
	for ; len(p.open) > 0; p.open = slices.Delete(p.open, 0, 1) { // slicing would keep the writer's memory
		out := p.open[0]
		if err := cmp.Or(out.writer.Close(), out.buffer.Flush(), out.file.Close()); err != nil {
			return err
		}
		info, err := os.Stat(out.file.Name())
		if err != nil {
			return err
		}
		fileBuffers.Put(out.buffer)
		p.filled[p.number] = true
		p.finished = append(p.finished, newFile{Upload: storage.Upload{Path: out.file.Name(), Frozen: true}, name: p.nextName(), size: info.Size()})
	}
	return nil
}

// nextName is Hive's where programs rely on it. Otherwise it is unique, so that it cannot meet another writer's.
func (p *partitionFiles) nextName() string {
	// Readers know a codec by its extension, so that stays.
	extension := strings.TrimSuffix(p.insert.env.Settings[extensionSetting], p.format.Extension()) + p.format.Extension()
	switch single, isSingle := p.format.(format.SingleFile); {
	case isSingle:
		return single.FileName()
	case p.layout.Buckets > 0:
		return fmt.Sprintf("%06d_0%s", p.number, extension)
	case isDirectory(p.insert.table):
		return fmt.Sprintf("%06d_0%s", len(p.finished), extension)
	default:
		return fmt.Sprintf("part-%s-%06d%s", p.insert.id, len(p.finished), extension)
	}
}
