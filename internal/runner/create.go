package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/storage"
	"hiveport/internal/table"
)

func (s *Session) createTable(ctx context.Context, st *syntax.CreateTable) error {
	t, err := s.describeNewTable(ctx, st)
	if err != nil {
		return err
	}
	if st.Temporary {
		if err := s.makeTemporary(ctx, st, t); err != nil {
			return err
		}
	}
	// This is found out before any folder is made or query run. A temporary table may hide a lasting one.
	if other, err := s.findTable(ctx, st.Table); err == nil && (other.Temporary || !t.Temporary) {
		return forgiveExisting(fmt.Errorf("table %s %w", t.FullName(), catalog.ErrExists), st.Table, st.IfNotExists)
	}
	if len(st.PartitionedBy) > 0 && st.As == nil {
		return st.PartitionedBy[0].Errorf("a partition key needs a type, unless it is a column of AS SELECT")
	}
	if st.Handler != "" {
		err = s.createInHBase(ctx, st, t)
	} else if st.As != nil {
		err = s.createTableAs(ctx, st, t)
	} else if err = s.checkDefinition(st.Table, t); err == nil {
		if err = s.checkLocation(ctx, st, t); err == nil {
			err = s.warehouse.Create(ctx, t)
		}
	}
	if err == nil && !t.Temporary {
		s.noteIfUnshared(t)
	}
	return forgiveExisting(err, st.Table, st.IfNotExists)
}

func (s *Session) describeNewTable(ctx context.Context, st *syntax.CreateTable) (*catalog.Table, error) {
	if err := checkNewName(st.Table, st.Table.Name); err != nil {
		return nil, err
	}
	db, err := s.findDatabase(ctx, s.databaseOf(st.Table))
	if err != nil {
		return nil, err
	}
	t := &catalog.Table{Database: db.Name, Name: st.Table.Name, External: st.External, Owner: s.owner(),
		Created: time.Now().Unix(), PartitionKeys: fieldsOf(st.PartitionKeys), Properties: map[string]string{}}
	if st.Like != nil {
		model, err := s.findTable(ctx, *st.Like)
		if err != nil {
			return nil, err
		}
		t.Layout, t.PartitionKeys = model.Layout, model.PartitionKeys
		if model.View != nil { // which has no format
			t.Layout = catalog.Layout{Columns: model.Columns}
		}
	} else {
		t.Layout = catalog.Layout{Columns: fieldsOf(st.Columns)}
		setBucketing(&t.Layout, st.Bucketing)
	}
	if format := s.settings["hive.default.fileformat.managed"]; format != "" && !strings.EqualFold(format, "none") &&
		!st.External && st.Like == nil && st.InputFormat == "" && st.StoredAs.Text == "" {
		st.StoredAs = syntax.Name{Span: st.Span, Text: strings.ToLower(format)}
	}
	if err := s.applyStorage(&t.Layout, st.Storage, st); err != nil {
		return nil, err
	}
	location := storage.ParseLocation(db.Location).Join(t.Name)
	if st.Location != "" {
		if location, err = s.absolute(st.Location, false); err != nil {
			return nil, err
		}
	}
	t.Location = location.String()
	t.Properties["bucketing_version"] = "2" // as since Hive 3; it chooses TABLESAMPLE's hash
	if st.Comment != "" {
		t.Properties["comment"] = st.Comment
	}
	setProperties(t, st.Properties)
	return t, nil
}

func setBucketing(layout *catalog.Layout, clauses syntax.Bucketing) {
	layout.Buckets, layout.BucketColumns, layout.SortColumns = clauses.Buckets, nil, nil
	for _, name := range clauses.ClusteredBy {
		layout.BucketColumns = append(layout.BucketColumns, name.Text)
	}
	for _, order := range clauses.SortedBy {
		layout.SortColumns = append(layout.SortColumns, catalog.SortColumn{Name: order.Expr.(*syntax.Ident).Text, Descending: order.Descending})
	}
}

// checkBucketing refuses buckets by a column that the table lacks.
func checkBucketing(at syntax.Node, t *catalog.Table) error {
	names := slices.Clone(t.BucketColumns)
	for _, sorted := range t.SortColumns {
		names = append(names, sorted.Name)
	}
	for _, name := range names {
		if column.Find(t.Columns, strings.ToLower(name)) < 0 {
			return at.Errorf("table %s is clustered or sorted by %s, which is none of its columns", t.FullName(), name)
		}
	}
	return nil
}

func fieldsOf(definitions []syntax.ColumnDef) (fields []column.Field) {
	for _, definition := range definitions {
		fields = append(fields, definition.Field)
	}
	return fields
}

// setProperties adds table properties. As in Hive, EXTERNAL changes the kind of table.
func setProperties(t *catalog.Table, properties map[string]string) {
	t.Properties = merged(t.Properties, properties)
	for key, value := range properties {
		if strings.EqualFold(key, "EXTERNAL") {
			t.External = strings.EqualFold(value, "true")
			delete(t.Properties, key)
		}
	}
}

func merged(old, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	maps.Copy(all, changes)
	return all
}

// applyStorage changes a layout by the clauses ROW FORMAT and STORED AS. A new layout starts in the default format.
func (s *Session) applyStorage(layout *catalog.Layout, clauses syntax.Storage, at syntax.Node) error {
	name := clauses.StoredAs.Text
	if name != "" {
		at = clauses.StoredAs
	} else if layout.InputFormat == "" {
		name = strings.ToLower(cmp.Or(s.settings["hive.default.fileformat"], "textfile"))
	}
	if name != "" {
		classes, known := table.StoredAs[name]
		if !known {
			return at.Unsupported("the file format "+strings.ToUpper(name)).
				Hintf("the formats are %s", strings.Join(slices.Sorted(maps.Keys(table.StoredAs)), ", "))
		}
		layout.InputFormat, layout.OutputFormat, layout.SerDe = classes.InputFormat, classes.OutputFormat, classes.SerDe
	}
	layout.InputFormat = cmp.Or(clauses.InputFormat, layout.InputFormat)
	layout.OutputFormat = cmp.Or(clauses.OutputFormat, layout.OutputFormat)
	layout.SerDe = cmp.Or(clauses.SerDe, layout.SerDe)
	layout.SerDeProperties = merged(layout.SerDeProperties, clauses.SerDeProperties)
	return nil
}

// checkDefinition refuses a table that could not be read, so that the mistake shows where it was made.
func (s *Session) checkDefinition(at syntax.Node, t *catalog.Table) error {
	listed := column.Names(t.Columns)
	if err := errors.Join(table.CheckSupported(t), s.tableEnv().CompleteLayout(t)); err != nil {
		return at.Errorf("%v", err)
	}
	if own := column.Names(t.Columns); len(listed) > 0 && !slices.Equal(listed, own) {
		s.warnf("table %s takes its columns from its SerDe, and now has: %s", t.FullName(), strings.Join(own, ", "))
	}
	if len(t.Columns) == 0 {
		return at.Errorf("table %s has no columns", t.FullName()).Hintf("list them after its name, as in (id INT, name STRING)")
	}
	all := t.AllColumns()
	for i, field := range all {
		switch {
		case column.Find(all, field.Name) < i:
			return at.Errorf("table %s has two columns named %s", t.FullName(), field.Name).
				Hintf("a partition key is a column too, and is declared only once")
		case field.Type.Kind == column.Void:
			return at.Errorf("column %s has no type", field.Name).Hintf("write CAST(NULL AS STRING)")
		case i >= len(t.Columns) && field.Type.Kind.IsNested():
			return at.Errorf("partition key %s cannot be of the nested type %s", field.Name, field.Type)
		}
		// The catalog keeps a type as text.
		if again, err := column.ParseType(field.Type.String()); err != nil || !again.Equal(field.Type) {
			return at.Errorf("column %s cannot be stored as %s", field.Name, field.Type).Hintf("use plain names for a struct's fields")
		}
	}
	return checkBucketing(at, t)
}

// createTableAs runs the query first, so that one that fails leaves no table.
func (s *Session) createTableAs(ctx context.Context, st *syntax.CreateTable, t *catalog.Table) error {
	if len(st.Columns) > 0 {
		return st.Columns[0].Errorf("CREATE TABLE AS SELECT takes its columns from the query").Hintf("leave out this list")
	}
	if len(st.PartitionKeys) > 0 {
		return st.PartitionKeys[0].Errorf("CREATE TABLE AS SELECT takes its partition keys from the query").Hintf("leave out their types")
	}
	query, err := s.compile(ctx, st.As)
	if err != nil {
		return err
	}
	t.Columns = slices.Clone(query.Columns)
	for _, key := range st.PartitionedBy {
		position, err := findColumn(t, t.Columns, key)
		if err != nil {
			return err
		}
		t.PartitionKeys = append(t.PartitionKeys, t.Columns[position])
		t.Columns = slices.Delete(t.Columns, position, position+1)
	}
	if err := s.checkDefinition(st.Table, t); err != nil {
		return err
	}
	var given []column.Field
	if len(t.PartitionKeys) > 0 { // which may stand anywhere among the query's columns
		given = t.AllColumns()
		slices.SortStableFunc(given, func(a, b column.Field) int {
			return column.Find(query.Columns, a.Name) - column.Find(query.Columns, b.Name)
		})
	}
	if empty, err := s.warehouse.IsEmpty(ctx, t.Location); err != nil {
		return err
	} else if !empty {
		return st.Table.Errorf("%s already holds files", t.Location).Hintf("choose another LOCATION")
	}
	jobs := []*writing{{table: t, source: st.As, given: given, options: table.InsertOptions{Overwrite: true, NewTable: true}}}
	if _, err := s.compileWritings(ctx, nil, jobs); err != nil {
		return err
	}
	return s.write(ctx, nil, jobs)
}

func (s *Session) dropTable(ctx context.Context, st *syntax.DropTable) error {
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return s.forgiveMissing(err, st.IfExists)
	}
	if t.View != nil {
		return st.Table.Errorf("%s is a view", t.FullName()).Hintf("use DROP VIEW")
	}
	return s.drop(ctx, t, st.Purge)
}

func (s *Session) truncate(ctx context.Context, st *syntax.Truncate) error {
	t, choose, err := s.findPartitions(ctx, st.Table, st.Partition)
	if err != nil {
		return err
	}
	t.External = t.External && !st.Force
	return s.warehouse.Truncate(ctx, t, choose)
}
