package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql"
	"hiveport/internal/hql/syntax"
)

func (s *Session) show(ctx context.Context, st *syntax.Show) error {
	switch st.Kind {
	case syntax.ShowFunctions:
		return s.showFunctions(ctx, st)
	case syntax.ShowCreateDatabase:
		db, err := s.findDatabase(ctx, st.Database)
		if err != nil {
			return err
		}
		return s.printText("createdb_stmt", createDatabaseStatement(db))
	case syntax.ShowDatabases:
		names, err := s.warehouse.Catalog.DatabaseNames(ctx)
		if err != nil {
			return err
		}
		return s.printList("database_name", like(names, st.Pattern))
	case syntax.ShowTables, syntax.ShowTableStatus:
		return s.showTables(ctx, st)
	}
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return err
	}
	switch st.Kind {
	case syntax.ShowPartitions:
		return s.showPartitions(ctx, t, st)
	case syntax.ShowColumns:
		names := like(column.Names(t.AllColumns()), st.Pattern)
		if st.Sorted {
			slices.Sort(names)
		}
		return s.printList("field", names)
	case syntax.ShowProperties:
		return s.showProperties(ctx, t, st.Pattern)
	default:
		return s.printText("createtab_stmt", createStatement(t, st.Table.Database != ""))
	}
}

// like keeps the names that match a pattern of Hive 3 ("a*|b") or of Hive 4 ("a%", "_b").
func like(names []string, pattern *syntax.Literal) []string {
	if pattern == nil {
		return names
	}
	wildcards := strings.NewReplacer(`\\_`, "_", `\*`, ".*", "%", ".*", "_", ".", `\.`, ".", `\|`, "|")
	wanted := regexp.MustCompile("(?i)^(" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern.Text, "?"))) + ")$")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted.MatchString(name) })
}

func (s *Session) showTables(ctx context.Context, st *syntax.Show) error {
	name := st.Database
	if name.Text == "" {
		name = syntax.Name{Span: st.Span, Text: s.database}
	}
	db, err := s.findDatabase(ctx, name)
	if err != nil {
		return err
	}
	list := s.warehouse.Catalog.TableNames
	if st.TableType == viewType {
		list = s.warehouse.Catalog.ViewNames
	}
	names, err := list(ctx, db.Name)
	if err != nil {
		return err
	}
	if names = like(names, st.Pattern); st.Kind == syntax.ShowTables && !st.Extended && (st.TableType == "" || st.TableType == viewType) {
		return s.printList("tab_name", names)
	}
	var tables []*catalog.Table
	for _, name := range names {
		t, err := s.findTable(ctx, syntax.TableName{Span: st.Span, Database: db.Name, Name: name})
		if err != nil {
			return err
		} else if st.TableType == "" || st.TableType == tableType(t) {
			tables = append(tables, t)
		}
	}
	if st.Kind == syntax.ShowTableStatus {
		return s.showTableStatus(ctx, tables, st.Partition)
	}
	header, rows := []string{"tab_name"}, make([][]string, len(tables))
	if st.Extended {
		header = append(header, "table_type")
	}
	for i, t := range tables {
		rows[i] = []string{t.Name, tableType(t)}[:len(header)]
	}
	return s.printRows(header, rows)
}

const viewType = "VIRTUAL_VIEW"

func tableType(t *catalog.Table) string {
	switch {
	case t.View != nil:
		return viewType
	case t.External:
		return "EXTERNAL_TABLE"
	}
	return "MANAGED_TABLE"
}

func (s *Session) showPartitions(ctx context.Context, t *catalog.Table, st *syntax.Show) error {
	choose, err := matching(t, cmp.Or(st.Partition, &syntax.PartitionSpec{Span: st.Table.Span}))
	if err != nil {
		return err
	}
	partitions, err := s.warehouse.Partitions(ctx, t, choose)
	if err != nil {
		return err
	}
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		names[i] = catalog.PartitionName(t.PartitionKeys, partition.Values)
	}
	if st.Choice != nil {
		if names, err = s.choosePartitions(ctx, t, names, st.Choice); err != nil {
			return err
		}
	}
	return s.printList("partition", names)
}

// choosePartitions runs the WHERE, ORDER BY and LIMIT of SHOW PARTITIONS as a query of the partitions' values.
func (s *Session) choosePartitions(ctx context.Context, t *catalog.Table, names []string, choice *syntax.Query) (chosen []string, err error) {
	isTyped := func(key column.Field) bool { return key.Type.Kind != column.String }
	if strings.Contains(choice.Written(), catalog.DefaultPartition) && slices.ContainsFunc(t.PartitionKeys, isTyped) {
		return nil, choice.Unsupported("the default partition's name in WHERE").Hintf("use IS NULL, or PARTITION (...)")
	}
	values := &catalog.Table{Database: t.Database, Name: t.Name, Layout: catalog.Layout{
		Columns: append(slices.Clone(t.PartitionKeys), column.Field{Name: syntax.PartitionNumber, Type: column.Of(column.BigInt)})}}
	env := s.compileEnv(ctx)
	env.Table = func(name syntax.TableName) (*catalog.Table, error) {
		if name.Start >= choice.Start {
			return nil, name.Unsupported("a subquery in SHOW PARTITIONS")
		}
		return values, nil
	}
	query, err := hql.Compile(choice, env)
	if err != nil {
		return nil, err
	}
	for _, scan := range query.Scans {
		if scan.Table != nil {
			scan.Table, scan.Source = nil, numberedPartitions(t, names)
		}
	}
	err = s.eachBatch(ctx, query, func(batch *column.Batch) {
		for _, number := range batch.Vectors[0].Ints {
			chosen = append(chosen, names[number])
		}
	})
	return chosen, err
}

// shownProperties returns a table's properties as Hive lists them.
func shownProperties(t *catalog.Table) map[string]string {
	if t.External {
		return merged(t.Properties, map[string]string{"EXTERNAL": "TRUE"})
	}
	return t.Properties
}

func (s *Session) showProperties(ctx context.Context, t *catalog.Table, only *syntax.Literal) error {
	statistics, err := s.warehouse.Catalog.Statistics(ctx, t, "", "")
	if err != nil {
		return err
	}
	properties := merged(shownProperties(t), statistics.Parameters)
	var rows [][]string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if only == nil || only.Text == key {
			rows = append(rows, []string{key, properties[key]})
		}
	}
	if only != nil && rows == nil {
		rows = [][]string{{fmt.Sprintf("Table %s does not have property: %s", t.FullName(), only.Text)}}
	}
	return s.printRows([]string{"prpt_name", "prpt_value"}, rows)
}
