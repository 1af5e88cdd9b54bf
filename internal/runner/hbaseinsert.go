package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/format"
	"hiveport/internal/format/sequence"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/push"
	"hiveport/internal/storage"
	"hiveport/internal/target/hbase"
)

const (
	hbaseHandler      = "org.apache.hadoop.hive.hbase.HBaseStorageHandler"
	hbaseSerDe        = "org.apache.hadoop.hive.hbase.HBaseSerDe"
	hfileOutputFormat = "org.apache.hadoop.hive.hbase.HiveHFileOutputFormat"
	familyPath        = "hfile.family.path"
)

func isInHBase(t *catalog.Table) bool { return t.Properties["storage_handler"] == hbaseHandler }

// writesCells reports whether an INSERT into t is a push.
func writesCells(t *catalog.Table) bool { return isInHBase(t) || t.OutputFormat == hfileOutputFormat }

// createInHBase only registers the table. The first INSERT makes it in HBase, when there are keys to split it by.
func (s *Session) createInHBase(ctx context.Context, st *syntax.CreateTable, t *catalog.Table) error {
	switch {
	case st.Handler != hbaseHandler:
		return st.Table.Unsupported("STORED BY " + st.Handler)
	case st.As != nil || len(t.PartitionKeys) > 0:
		return st.Table.Unsupported("AS SELECT or PARTITIONED BY for a table in HBase")
	}
	t.Properties["storage_handler"], t.InputFormat, t.OutputFormat, t.SerDe = hbaseHandler, "", "", hbaseSerDe
	t.Properties["hbase.table.name"] = hbaseName(t)
	options, err := s.cellOptions(t)
	if err == nil {
		_, err = hbase.NewMapper(t.Columns, nil, &options)
	}
	if err != nil {
		return st.Table.Errorf("%v", err)
	}
	return s.warehouse.Catalog.CreateTable(ctx, t)
}

// drop drops any table. Of one in HBase it only forgets the description.
func (s *Session) drop(ctx context.Context, t *catalog.Table, purge bool) error {
	if !isInHBase(t) {
		return s.warehouse.Drop(ctx, t, purge)
	}
	s.warnf("The HBase table %s keeps its rows: drop it in HBase's shell if they are to go too", hbaseName(t))
	return s.warehouse.Catalog.DropTable(ctx, t)
}

func hbaseName(t *catalog.Table) string {
	const key = "hbase.table.name"
	return cmp.Or(t.Properties[key], strings.ToLower(t.SerDeProperties[key]), strings.TrimPrefix(t.FullName(), catalog.DefaultDatabase+"."))
}

// cellOptions reads a table's properties as HBaseSerDe does.
func (s *Session) cellOptions(t *catalog.Table) (o hbase.Options, err error) {
	o.SerDe = merged(t.SerDeProperties, t.Properties)
	for key := range o.SerDe {
		if strings.HasPrefix(key, "hbase.composite.key.") || strings.HasPrefix(key, "hbase.struct.") || strings.HasSuffix(key, ".serialization.type") {
			return o, fmt.Errorf("the property %s is not supported", key)
		}
	}
	if key := "hbase.columns.mapping.regex.matching"; !strings.EqualFold(cmp.Or(o.SerDe[key], "true"), "true") {
		return o, fmt.Errorf("the property %s can only be true", key)
	}
	if key := "hbase.table.default.storage.type"; !slices.Contains([]string{"", "string", "binary"}, o.SerDe[key]) {
		return o, fmt.Errorf("the property %s must be string or binary", key)
	}
	if o.Columns = o.SerDe["hbase.columns.mapping"]; isInHBase(t) && o.Columns == "" {
		return o, fmt.Errorf("a table in HBase needs WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,FAMILY:QUALIFIER,...')")
	}
	if timestamp := strings.TrimSpace(o.SerDe["hbase.put.timestamp"]); !strings.HasPrefix(timestamp, "-") {
		o.Timestamp = timestamp
	}
	// The rest would be saved with the job, and may be secret.
	maps.DeleteFunc(o.SerDe, func(key, _ string) bool {
		return !strings.HasSuffix(key, ".delim") && !strings.Contains(key, "serialization.") && key != "hbase.table.default.storage.type"
	})
	return o, nil
}

// insertCells carries out an INSERT into a table in HBase, or into one that stands for HFiles. Like Hive's,
// it removes no cell, even under OVERWRITE.
func (s *Session) insertCells(ctx context.Context, job writing) error {
	t := job.table
	if len(t.PartitionKeys) > 0 || len(job.query.Pushes) > 0 {
		return job.source.Unsupported("PARTITIONED BY or redis_hset together with HBase")
	}
	url, options, err := s.cellTarget(ctx, t)
	if err != nil {
		return fault.Query.Errorf("table %s: %w", t.FullName(), err)
	}
	options.HBase.Overwrite = options.HBase.Overwrite && job.options.Overwrite // INTO must not replace earlier files
	if options, err = withSettings(options, s.settings); err != nil {
		return err
	}
	address, err := push.ParseTarget(url)
	if err != nil {
		return fault.Query.Errorf("table %s: %w", t.FullName(), err)
	}
	_, err = s.watchPush(s.Stderr, func(env *push.Env) (*push.Report, error) {
		source := s.sourceOf(job.query, env.Progress)
		source.Columns = t.Columns
		return env.Push(ctx, source, address, options)
	})
	return err
}

func (s *Session) cellTarget(ctx context.Context, t *catalog.Table) (url string, o push.Options, err error) {
	o = push.FunctionDefaults() // under which a later row of a key adds to the earlier ones, as Puts do
	if o.HBase, err = s.cellOptions(t); err != nil {
		return "", o, err
	}
	setting := func(key string) string {
		return strings.TrimSpace(cmp.Or(s.settings[key], t.Properties[key], t.SerDeProperties[key]))
	}
	toFiles := !isInHBase(t) || strings.EqualFold(setting("hive.hbase.generatehfiles"), "true")
	if toFiles || strings.Contains(o.HBase.Columns, ":timestamp") { // Hive fails on the first, and keeps versions of the second
		o.Duplicates = push.Defaults().Duplicates
	}
	if !toFiles {
		return hbaseURL(t, setting), o, nil
	}
	if setting(familyPath) == "" {
		return "", o, fmt.Errorf("HFiles need a folder: set %s, whose last part names the family", familyPath)
	}
	folder, err := s.absolute(setting(familyPath), false)
	if err != nil {
		return "", o, err
	}
	if o.HBase.Overwrite, o.HBase.Compression = true, cmp.Or(setting("hfile.compression"), "none"); !isInHBase(t) {
		o.HBase.Family, o.HBase.Columns, o.HBase.Timestamp, o.HBase.HiveOutput = folder.Name(), "", "", true
	} else if families, _ := o.HBase.Families(); !slices.Equal(families, []string{folder.Name()}) {
		return "", o, fmt.Errorf("%s must end in the name of the table's one family", familyPath)
	}
	return hbase.FilesScheme + ":" + folder.Parent().String(), o, s.applyRanges(ctx, &o.HBase, t.Columns[0].Type.Kind)
}

// hbaseURL leaves to hbase-site.xml what neither the script nor the table says.
func hbaseURL(t *catalog.Table, setting func(string) string) string {
	quorum := setting("hbase.zookeeper.quorum")
	if port := setting("hbase.zookeeper.property.clientPort"); quorum != "" && port != "" && !strings.Contains(quorum, ":") {
		quorum += ":" + port
	}
	text := hbase.TableScheme + "://" + quorum + "/" + hbaseName(t)
	if znode := setting("zookeeper.znode.parent"); znode != "" {
		text += "?znode=" + url.QueryEscape(znode)
	}
	return text
}

// applyRanges takes the bounds of the files from the partitioner's keys, or else their number from that of the reducers.
func (s *Session) applyRanges(ctx context.Context, o *hbase.Options, kind column.Kind) error {
	path := cmp.Or(s.settings["mapreduce.totalorderpartitioner.path"], s.settings["total.order.partitioner.path"])
	if path == "" || !strings.HasSuffix(s.settings["hive.mapred.partitioner"], "TotalOrderPartitioner") {
		reducers, err := s.reducers()
		o.Regions = uint32(max(reducers, 0))
		return err
	}
	location, err := s.absolute(path, false)
	if err != nil {
		return err
	}
	keys, err := s.readSplitKeys(ctx, location, kind)
	if err != nil {
		return fmt.Errorf("read the split keys: %w", err)
	}
	for _, key := range keys {
		if len(key) > 0 {
			o.SplitKeys = append(o.SplitKeys, hbase.Escape(key))
		}
	}
	if len(o.SplitKeys) == 0 {
		o.Regions = 1
	}
	return nil
}

// readSplitKeys reads a file, or those in a folder.
func (s *Session) readSplitKeys(ctx context.Context, location storage.Location, kind column.Kind) (keys [][]byte, err error) {
	files, err := s.warehouse.Mount(location)
	if err != nil {
		return nil, err
	}
	entry, err := files.Stat(ctx, location.Path)
	if err != nil {
		return nil, err
	}
	if entry.IsFolder {
		entries, err := files.List(ctx, location.Path)
		for i := 0; i < len(entries) && err == nil; i++ {
			if !storage.IsHidden(entries[i].Name) && !entries[i].IsFolder {
				var more [][]byte
				more, err = s.readSplitKeys(ctx, location.Join(entries[i].Name), kind)
				keys = append(keys, more...)
			}
		}
		return keys, err
	}
	file, err := files.Open(ctx, location.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return sequence.ReadSplitKeys(format.Split{File: file, Name: location.String(), Size: entry.Size, End: entry.Size}, kind)
}
