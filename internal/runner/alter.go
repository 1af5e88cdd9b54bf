package runner

import (
	"context"
	"errors"
	"slices"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/table"
)

// alterTable starts again if another process alters the table first, which is found out before anything is changed.
func (s *Session) alterTable(ctx context.Context, st *syntax.AlterTable) (err error) {
	if st.View {
		return s.warehouse.Redefining(ctx, s.databaseOf(st.Table).Text, func() error { return s.tryAlter(ctx, st) })
	}
	const tries = 100
	for range tries {
		if err = s.tryAlter(ctx, st); !errors.Is(err, table.ErrAltered) {
			break
		}
	}
	return err
}

func (s *Session) tryAlter(ctx context.Context, st *syntax.AlterTable) error {
	t, choose, err := s.findPartitions(ctx, st.Table, st.Partition)
	if err == nil && st.View {
		_, err = s.findView(ctx, st.Table)
	}
	if err != nil {
		return err
	}
	if t.View != nil && !st.View {
		return st.Table.Errorf("%s is a view", t.FullName()).Hintf("use ALTER VIEW")
	}
	switch change := st.Change.(type) {
	case *syntax.Rename:
		return s.rename(ctx, t, change.To)
	case *syntax.Concatenate:
		return s.concatenate(ctx, t, choose)
	case *syntax.RenamePartition:
		return s.renamePartition(ctx, t, st.Partition, choose, change.To)
	case *syntax.Exchange:
		return s.exchange(ctx, t, st.Partition, change.From)
	}
	return s.redescribe(ctx, st, t, choose)
}

// redescribe changes descriptions only. Files stay as they are, and are read under the new description.
func (s *Session) redescribe(ctx context.Context, st *syntax.AlterTable, t *catalog.Table, choose table.Chooser) error {
	// edit changes one layout, and checks it as part of a copy of the table.
	altered := *t
	edit := func(layout *catalog.Layout) error {
		altered.Layout = *layout
		if err := s.applyChange(st, &altered); err != nil {
			return err
		}
		var err error
		if t.View == nil {
			err = s.checkDefinition(st.Table, &altered)
		}
		*layout = altered.Layout
		return err
	}
	if st.Partition != nil {
		if _, isLocation := st.Change.(*syntax.SetLocation); isLocation {
			if _, err := partitionValues(t, st.Partition, len(t.PartitionKeys)); err != nil {
				return err
			}
		}
		return s.warehouse.Alter(ctx, t, nil, choose, edit)
	}
	layout := t.Layout
	if err := edit(&layout); err != nil {
		return err
	}
	result := altered
	var cascade func(*catalog.Layout) error
	if st.Cascade {
		cascade = func(layout *catalog.Layout) error {
			if change, renames := st.Change.(*syntax.ChangeColumn); renames {
				renameInBuckets(layout, change.Old.Text, change.New.Name)
			}
			layout.Columns = result.Columns
			return nil
		}
	}
	return s.warehouse.Alter(ctx, t, &result, nil, cascade)
}

func (s *Session) applyChange(st *syntax.AlterTable, t *catalog.Table) error {
	switch change := st.Change.(type) {
	case *syntax.AddColumns:
		if change.Replace {
			t.Columns = nil
		}
		t.Columns = slices.Concat(t.Columns, fieldsOf(change.Columns))
	case *syntax.ChangeColumn:
		return changeColumn(t, change)
	case *syntax.SetStorage:
		return s.applyStorage(&t.Layout, change.Storage, st)
	case *syntax.SetProperties:
		setProperties(t, change.Properties)
	case *syntax.UnsetProperties:
		return unsetProperties(t, change)
	case *syntax.UnsetSerDeProperties:
		t.SerDeProperties = merged(t.SerDeProperties, nil)
		for _, key := range change.Keys {
			delete(t.SerDeProperties, key.Text)
		}
	case *syntax.SetLocation:
		location, err := s.usableLocation(change.Location)
		if err != nil {
			return st.Errorf("%v", err)
		}
		t.Location = location
	case *syntax.ChangeKey:
		return changeKey(t, change.ColumnDef)
	case *syntax.SetOwner:
		t.Owner = change.User
	case *syntax.Bucketing:
		setBucketing(&t.Layout, *change)
	case *syntax.NotSorted:
		t.SortColumns = nil
	case *syntax.SetBuckets:
		if len(t.BucketColumns) == 0 {
			return st.Table.Errorf("table %s has no buckets", t.FullName()).Hintf("use CLUSTERED BY (...) INTO %d BUCKETS", change.Buckets)
		}
		t.Buckets = change.Buckets
	case *syntax.Touch: // storing the description again renews its time
	}
	return nil
}

func changeColumn(t *catalog.Table, change *syntax.ChangeColumn) error {
	position, err := findColumn(t, t.Columns, change.Old)
	if err != nil {
		return err
	}
	field := change.New.Field
	if field.Comment == "" {
		field.Comment = t.Columns[position].Comment
	}
	others := slices.Delete(slices.Clone(t.Columns), position, position+1)
	if change.First {
		position = 0
	} else if change.After.Text != "" {
		if position, err = findColumn(t, others, change.After); err != nil {
			return err
		}
		position++
	}
	t.Columns = slices.Insert(others, position, field)
	renameInBuckets(&t.Layout, change.Old.Text, field.Name)
	return nil
}

func renameInBuckets(layout *catalog.Layout, old, name string) {
	layout.BucketColumns, layout.SortColumns = slices.Clone(layout.BucketColumns), slices.Clone(layout.SortColumns)
	if i := slices.Index(layout.BucketColumns, old); i >= 0 {
		layout.BucketColumns[i] = name
	}
	if i := slices.IndexFunc(layout.SortColumns, func(sorted catalog.SortColumn) bool { return sorted.Name == old }); i >= 0 {
		layout.SortColumns[i].Name = name
	}
}

func changeKey(t *catalog.Table, key syntax.ColumnDef) error {
	position, err := findColumn(t, t.PartitionKeys, syntax.Name{Span: key.Span, Text: key.Name})
	if err == nil {
		t.PartitionKeys = slices.Clone(t.PartitionKeys)
		t.PartitionKeys[position] = key.Field
	}
	return err
}

func unsetProperties(t *catalog.Table, change *syntax.UnsetProperties) error {
	t.Properties = merged(t.Properties, nil)
	for _, key := range change.Keys {
		if _, found := shownProperties(t)[key.Text]; !found && !change.IfExists {
			return key.Errorf("table %s has no property %q", t.FullName(), key.Text).Hintf("add IF EXISTS")
		}
		delete(t.Properties, key.Text)
		t.External = t.External && key.Text != "EXTERNAL"
	}
	return nil
}

// usableLocation completes a location that the user wrote, and checks that its kind of file system is known.
func (s *Session) usableLocation(text string) (string, error) {
	location, err := s.absolute(text, false)
	if err == nil {
		_, err = s.warehouse.Mount(location)
	}
	return location.String(), err
}

func findColumn(t *catalog.Table, among []column.Field, name syntax.Name) (int, error) {
	position := column.Find(among, name.Text)
	if position < 0 {
		return 0, name.Errorf("table %s has no column %q here", t.FullName(), name.Text).Suggest(name.Text, column.Names(among))
	}
	return position, nil
}
