// Package hbase stores rows in HBase by bulk load: it maps them to cells, writes HFiles that are cut at the bounds of
// the regions, stages those on HBase's file system, and has the region servers adopt them.
package hbase

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"hiveport/internal/fault"
	"hiveport/internal/format/hfile"
	"hiveport/internal/target"
)

// Options are the flags that only HBase has.
type Options struct {
	Family     string `json:"family,omitempty"`
	Columns    string `json:"columns,omitempty"`   // as hbase.columns.mapping
	Timestamp  string `json:"timestamp,omitempty"` // a number or a column
	ReverseKey bool   `json:"reverse_key,omitempty"`
	Salt       uint32 `json:"salt,omitempty"`

	Regions           uint32   `json:"regions,omitempty"`
	SplitKeys         []string `json:"split_keys,omitempty"` // as Escape writes them
	Compression       string   `json:"compression,omitempty"`
	AllowUnreplicated bool     `json:"allow_unreplicated,omitempty"`

	// These are for Hive's own statements.
	SerDe      map[string]string `json:"serde,omitempty"`       // the properties that say how values become text
	HiveOutput bool              `json:"hive_output,omitempty"` // map columns as HiveHFileOutputFormat does
	Overwrite  bool              `json:"overwrite,omitempty"`   // a folder's earlier files are replaced
}

// MappingFlags declares the flags that say what each row becomes.
func (o *Options) MappingFlags(f *pflag.FlagSet) {
	f.StringVar(&o.Family, "family", o.Family, "HBase: put every column into the family of this `name`")
	f.StringVar(&o.Columns, "columns", o.Columns, "HBase: a `mapping` as in Hive's hbase.columns.mapping, such as :key,a:x,b:y#b,c:")
	f.StringVar(&o.Timestamp, "timestamp", o.Timestamp, "HBase: the cells' time, in Unix `milliseconds` or as a column (default: now)")
	f.BoolVar(&o.ReverseKey, "reverse-key", o.ReverseKey, "HBase: reverse the bytes of each key")
	f.Var(target.Count(&o.Salt, 0, mostRegions), "salt", "HBase: begin each key with its CRC-32 modulo this `number`, and a dash")
}

// TableFlags declares the flags that shape a new table, or the files for a folder.
func (o *Options) TableFlags(f *pflag.FlagSet) {
	f.Var(target.Count(&o.Regions, 0, mostRegions), "regions", "HBase: give a new table `N` even regions (default: by its size)")
	f.StringSliceVar(&o.SplitKeys, "split-keys", o.SplitKeys, `HBase: split a new table at these `+"`keys`"+`; \xFF stands for a byte`)
	f.StringVar(&o.Compression, "compression", o.Compression, "HBase: a new table's `codec`: snappy (default), gz, lz4 or none")
}

// LoadingFlags declares the flags that bulkload has too.
func (o *Options) LoadingFlags(f *pflag.FlagSet) {
	f.BoolVar(&o.AllowUnreplicated, "allow-unreplicated", o.AllowUnreplicated, "HBase: load a replicated family, though its peers will not get the rows")
}

const mostRegions = 10000

func (o *Options) check() error {
	switch {
	case (o.Family == "") == (o.Columns == ""):
		return fault.Usage.Errorf("HBase needs either --family NAME, for all columns, or --columns with a mapping such as :key,a:x,b:y")
	case o.Regions > 0 && len(o.SplitKeys) > 0:
		return fault.Usage.Errorf("give --regions or --split-keys, not both")
	case o.Regions > mostRegions || len(o.SplitKeys) >= mostRegions || o.Salt > mostRegions:
		return fault.Usage.Errorf("--regions, --split-keys and --salt may ask for at most %d parts", mostRegions)
	case slices.Contains(o.SplitKeys, ""):
		return fault.Usage.Errorf("--split-keys: a key cannot be empty")
	}
	if _, err := o.compression(); err != nil {
		return fault.Usage.Errorf("%w", err)
	}
	return nil
}

func (o *Options) compression() (hfile.Compression, error) {
	return hfile.ParseCompression(cmp.Or(o.Compression, string(hfile.Snappy)))
}

func (o *Options) splitKeys() (keys [][]byte) {
	escaped := regexp.MustCompile(`\\x[0-9A-Fa-f]{2}`)
	for _, text := range o.SplitKeys {
		keys = append(keys, escaped.ReplaceAllFunc([]byte(text), func(code []byte) []byte {
			n, _ := strconv.ParseUint(string(code[2:]), 16, 8) // the pattern has checked it
			return []byte{byte(n)}
		}))
	}
	slices.SortFunc(keys, bytes.Compare)
	return slices.CompactFunc(keys, bytes.Equal)
}

// Escape shows bytes as HBase's shell does, with \xFF for those that are not plain ASCII.
func Escape(key []byte) string {
	var text strings.Builder
	for _, b := range key {
		if b < ' ' || b > '~' || b == '\\' {
			fmt.Fprintf(&text, `\x%02X`, b)
		} else {
			text.WriteByte(b)
		}
	}
	return text.String()
}
