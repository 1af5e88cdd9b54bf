// Package ingest puts rows from outside the warehouse into its tables: from files for load, and from requests for
// the gateway, where many share one commit.
package ingest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/table"
)

// MaxPartitions is the most that one load or request may write to. It is Hive's default too.
const MaxPartitions = 1000

// Order says where rows go, and how they are written.
type Order struct {
	Database, Table string
	Partitions      []string // KEY=VALUE, or KEY alone for a key whose values are in the rows
	Overwrite       bool
	Create          string // the format in which to make the table, if it is missing
	Delimiter       string // of a new text table
	decode.Options
}

// Tables is the warehouse that rows go into.
type Tables struct {
	*table.Warehouse
	Env table.Env
	// Define describes a table as CREATE TABLE would, without making it.
	Define func(ctx context.Context, d Definition) (*catalog.Table, error)
}

// Definition is what is particular to a new table.
type Definition struct {
	Database, Table string
	Columns, Keys   []column.Field
	StoredAs        string
	Delimiter       string
}

func (o *Order) storedAs() string {
	if name := strings.ToLower(o.Create); name != "text" {
		return name
	}
	return "textfile"
}

// IsName reports whether text can name a database, a table or a partition key, and so a folder.
func IsName(text string) bool {
	isOther := func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit)
	}
	return text != "" && len(text) <= 128 && !strings.ContainsFunc(text, isOther)
}

// Check refuses an order that makes no sense for any table.
func (o *Order) Check() error {
	if _, known := table.StoredAs[o.storedAs()]; o.Create != "" && !known {
		return fault.Usage.Errorf("a table cannot be created as %q: choose parquet, orc or text", o.Create)
	}
	if o.Delimiter != "" && o.storedAs() != "textfile" {
		return fault.Usage.Errorf("a delimiter is for a table created as text; that of the input is called its separator")
	}
	if _, err := decode.EncodingNamed(o.Encoding); err != nil {
		return fault.Usage.Errorf("%v", err)
	}
	return nil
}

// ParseSeparator reads one ASCII character that can stand between values, or a spelling of a tab or of Ctrl-A.
func ParseSeparator(text string) (byte, error) {
	one := cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", `\001`: "\x01", `\x01`: "\x01", `\u0001`: "\x01"}[text], text)
	if len(one) != 1 || one[0] > unicode.MaxASCII || unicode.In(rune(one[0]), unicode.Letter, unicode.Digit) || strings.Contains("\r\n\"\\\x00", one) {
		return 0, fault.Usage.Errorf(`%q cannot stand between values: choose one character such as , ; | or \t`, text)
	}
	return one[0], nil
}

// defineFrom describes the table that an order creates for some inputs.
func (w *Tables) defineFrom(ctx context.Context, o *Order, inputs []decode.Input) (*catalog.Table, error) {
	schema, err := decode.Infer(ctx, inputs, o.Options)
	if err != nil {
		return nil, err
	}
	d := Definition{Database: o.Database, Table: o.Table, Columns: schema.Columns, StoredAs: o.storedAs()}
	if delimiter := cmp.Or(o.Delimiter, schema.Delimiter); delimiter != "" && d.StoredAs == "textfile" {
		separator, err := ParseSeparator(delimiter)
		if err != nil {
			return nil, err
		}
		d.Delimiter = string(separator)
	}
	for _, partition := range o.Partitions {
		name, _, _ := strings.Cut(partition, "=")
		key := column.Field{Name: strings.ToLower(name), Type: column.Of(column.String)}
		if !IsName(name) || name[0] == '_' { // Hive would not see such a folder
			return nil, fault.Usage.Errorf("%q cannot name a partition key: use letters, digits and underscores", name)
		}
		if i := column.Find(d.Columns, name); i >= 0 {
			key = d.Columns[i]
			d.Columns = slices.Delete(d.Columns, i, i+1)
		}
		d.Keys = append(d.Keys, key)
	}
	t, err := w.Define(ctx, d)
	if err != nil {
		return nil, err
	}
	return t, w.CheckVacant(ctx, t)
}

// route is an order, checked against its table.
type route struct {
	table  *catalog.Table
	target *decode.Target
	fixed  []string // the value of each partition key, or "" where the rows give it
}

func newRoute(t *catalog.Table, o *Order) (*route, error) {
	r := &route{table: t, fixed: make([]string, len(t.PartitionKeys))}
	isFixed := make([]bool, len(r.fixed))
	for _, partition := range o.Partitions {
		name, text, hasValue := strings.Cut(partition, "=")
		position := column.Find(t.PartitionKeys, name)
		switch {
		case len(r.fixed) == 0:
			return nil, fault.Usage.Errorf("table %s is not partitioned", t.FullName())
		case position < 0:
			return nil, fault.Usage.Errorf("table %s has no partition key %q: its keys are %s",
				t.FullName(), name, strings.Join(column.Names(t.PartitionKeys), ", "))
		case isFixed[position]:
			return nil, fault.Usage.Errorf("partition key %s is given twice", name)
		case !hasValue:
			continue
		case text == "":
			return nil, fault.Usage.Errorf("partition key %s needs a value after its =", name)
		}
		if isFixed[position], r.fixed[position] = true, text; text != catalog.DefaultPartition {
			value, err := decode.Value(t.PartitionKeys[position].Type, text, o.Options)
			if err != nil {
				return nil, fault.Usage.Errorf("partition key %s: %v", name, err)
			}
			r.fixed[position] = table.PartitionValue(value, 0)
		}
	}
	if err := table.CheckPartitionValues(t, r.fixed); err != nil {
		return nil, fault.Usage.Errorf("%w", err)
	}
	r.target = decode.NewTarget(t.Columns, t.PartitionKeys, isFixed)
	return r, nil
}

// isFixed reports whether all rows go to one place, which the order names.
func (r *route) isFixed() bool { return !slices.Contains(r.fixed, "") }

// checkEmpty says whether an order may go ahead with no rows.
func (r *route) checkEmpty(o *Order) error {
	switch {
	case o.Overwrite && !o.AllowEmpty:
		return fault.Usage.Errorf("there are no rows, so overwriting would only delete: " +
			"if that is meant, say --allow-empty or allow_empty=true")
	case o.Overwrite && !r.isFixed():
		return fault.Usage.Errorf("there are no rows, and so no partition to overwrite: give a value for each partition key")
	}
	return nil
}
