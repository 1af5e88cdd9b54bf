package ingest

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/table"
)

// part is the rows of a block that belong to one partition.
type part struct {
	name   string // of the partition
	values []string
	batch  *column.Batch // of the table's columns
	block  *decode.Block
	rows   []int // in the block; nil if they are all of it
}

func (p *part) inBlock(row int) int {
	if p.rows == nil {
		return row
	}
	return p.rows[row]
}

// split sorts a block's rows by partition. Unless the route is fixed, the block may be longer than a batch.
func (r *route) split(block *decode.Block, reject func(*decode.Mistake) error) (parts []*part, err error) {
	width := len(r.table.Columns)
	keys := block.Vectors[width:]
	all := &column.Batch{Rows: block.Rows, Vectors: block.Vectors[:width]}
	if r.isFixed() && !slices.ContainsFunc(keys, func(key *column.Vector) bool { return slices.Contains(key.Null, false) }) {
		return []*part{{name: catalog.PartitionName(r.table.PartitionKeys, r.fixed), values: r.fixed, batch: all, block: block}}, nil
	}
	byKeys := map[string]*part{}
	var text []byte
	var last *part
	for row := range block.Rows {
		if last == nil || !table.SameValues(keys, row-1, row) {
			text = text[:0]
			for _, key := range keys {
				text = append(column.AppendJSON(text, key, row), ',')
			}
			last = byKeys[string(text)]
		}
		if last == nil || len(last.rows) == column.BatchRows {
			values, mistake := r.valuesAt(block, row)
			if mistake != nil {
				if err := reject(mistake); err != nil {
					return nil, err
				}
				continue
			}
			last = &part{name: catalog.PartitionName(r.table.PartitionKeys, values), values: values, block: block}
			byKeys[string(text)], parts = last, append(parts, last)
		}
		last.rows = append(last.rows, row)
	}
	for _, p := range parts {
		p.batch = pick(all, p.rows)
	}
	return parts, nil
}

// pick returns some of a batch's rows, which are in order.
func pick(batch *column.Batch, rows []int) *column.Batch {
	if len(rows) == batch.Rows {
		return batch
	}
	picked := &column.Batch{Rows: len(rows), Vectors: make([]*column.Vector, len(batch.Vectors))}
	for i, from := range batch.Vectors {
		v := column.NewVector(from.Type)
		v.SetLen(len(rows))
		v.Reset()
		for _, row := range rows {
			if from.Type.Kind.Layout() == column.InBytes && !from.Null[row] {
				v.AppendBytes(from.Bytes[row])
			} else {
				v.AppendFrom(from, row)
			}
		}
		picked.Vectors[i] = v
	}
	return picked
}

// valuesAt returns the partition of a row.
func (r *route) valuesAt(block *decode.Block, row int) ([]string, *decode.Mistake) {
	values := slices.Clone(r.fixed)
	for i, key := range block.Vectors[len(r.table.Columns):] {
		value, name := table.PartitionValue(key, row), r.table.PartitionKeys[i].Name
		if values[i] == "" {
			values[i] = value
		} else if !key.Null[row] && value != values[i] {
			return nil, block.Blame(row, name, fmt.Sprintf("%.80q is not the value %q that was given for the partition", value, values[i]))
		}
		if err := table.CheckPartitionValues(r.table, values); err != nil {
			return nil, block.Blame(row, name, err.Error())
		}
	}
	return values, nil
}

func tooManyPartitions(p *part) *decode.Mistake {
	return p.block.Blame(p.inBlock(0), "", fmt.Sprintf("the rows name more than %d partitions: send fewer at a time", MaxPartitions))
}

// outputs are an insert's partitions by name.
type outputs struct {
	insert *table.Insert
	byName map[string]table.Output
}

func (w *Tables) newOutputs(ctx context.Context, t *catalog.Table, options table.InsertOptions) (*outputs, error) {
	insert, err := w.NewInsert(ctx, t, w.Env, options)
	return &outputs{insert, map[string]table.Output{}}, err
}

func (o *outputs) open(ctx context.Context, name string, values []string) (out table.Output, err error) {
	out, found := o.byName[name]
	if !found {
		if out, err = o.insert.Output(ctx, values); err == nil {
			o.byName[name] = out
		}
	}
	return out, err
}

// sift returns the rows of a part that its files can hold, and rejects the others: a text file, for one,
// cannot hold its own delimiter. The writers alone know the rules, so it tries them on ever smaller ranges.
func sift(out table.Output, t *catalog.Table, p *part, reject func(*decode.Mistake) error) (*column.Batch, error) {
	if out.Try(p.batch) == nil {
		return p.batch, nil
	}
	if err := out.Try(pick(p.batch, nil)); err != nil {
		return nil, err // no row is to blame
	}
	var good []int
	var search func(rows []int) error
	search = func(rows []int) error {
		refusal := out.Try(pick(p.batch, rows))
		switch {
		case refusal == nil:
			good = append(good, rows...)
			return nil
		case len(rows) == 1:
			name, cause := columnBlamed(t, refusal)
			return reject(p.block.Blame(p.inBlock(rows[0]), name, cause))
		}
		if err := search(rows[:len(rows)/2]); err != nil {
			return err
		}
		return search(rows[len(rows)/2:])
	}
	rows := make([]int, p.batch.Rows)
	for i := range rows {
		rows[i] = i
	}
	err := search(rows)
	return pick(p.batch, good), err
}

// nestedPath matches what may follow a column's name in an error, such as .tags[2]["key"] and a colon.
var nestedPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((?:\.[^.[:]+|\[\d+]|\["(?:[^"\\]|\\.)*"\.*])*): `) })

// columnBlamed takes apart a writer's error, which starts with the column if one is to blame.
func columnBlamed(t *catalog.Table, refusal error) (name, cause string) {
	cause, _, _ = strings.Cut(refusal.Error(), "\n")
	for _, field := range t.Columns {
		rest, found := strings.CutPrefix(cause, "column "+field.Name)
		if path := nestedPath().FindStringSubmatch(rest); found && path != nil {
			return field.Name + path[1], rest[len(path[0]):]
		}
	}
	return "", cause
}

// refuse makes the first bad row the error.
func refuse(m *decode.Mistake) error { return m }

// footprint returns about how much memory some vectors take, without the text that they point to.
func footprint(vectors []*column.Vector) (bytes int64) {
	const perVector = 256
	for _, v := range vectors {
		own := cap(v.Null) + 8*(cap(v.Ints)+cap(v.Floats)) + 4*cap(v.Nanos) + 16*(cap(v.Decimals)+cap(v.Spans)) + 24*cap(v.Bytes)
		bytes += int64(perVector+own) + footprint(v.Children)
	}
	return bytes
}
