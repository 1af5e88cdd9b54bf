package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql"
	"hiveport/internal/hql/syntax"
)

func (s *Session) createView(ctx context.Context, st *syntax.CreateView) error {
	if err := checkNewName(st.View, st.View.Name); err != nil {
		return err
	}
	db, err := s.findDatabase(ctx, s.databaseOf(st.View))
	if err != nil {
		return err
	}
	view := &catalog.Table{Database: db.Name, Name: st.View.Name, Owner: s.owner(), Created: time.Now().Unix(),
		Properties: merged(nil, st.Properties)}
	if st.Comment != "" {
		view.Properties["comment"] = st.Comment
	}
	if err := s.defineView(ctx, st, view); err != nil {
		return err
	}
	if !st.MustExist {
		if err := s.warehouse.Catalog.CreateTable(ctx, view); !st.Replace || !errors.Is(err, catalog.ErrExists) {
			return forgiveExisting(err, st.View, st.IfNotExists)
		}
	}
	return s.warehouse.Redefining(ctx, db.Name, func() error {
		old, err := s.findView(ctx, st.View)
		if err != nil {
			return err
		}
		view.Owner, view.Properties = old.Owner, merged(old.Properties, view.Properties)
		return s.warehouse.Catalog.AlterTable(ctx, view)
	})
}

// defineView gives a view its columns and its text.
func (s *Session) defineView(ctx context.Context, st *syntax.CreateView, view *catalog.Table) error {
	bare := map[int]bool{} // where the query names a table without its database
	env := s.compileEnv(ctx)
	env.Table = func(name syntax.TableName) (*catalog.Table, error) {
		if s.databaseOf(name).Text == view.Database && name.Name == view.Name && st.Replace {
			return nil, st.View.Errorf("view %s would be defined by itself", view.FullName())
		}
		if name.Source == st.Source && name.Database == "" {
			bare[name.Start] = true
		}
		t, err := s.findTable(ctx, name)
		if err == nil && t.Temporary {
			return nil, name.Errorf("a view cannot read the temporary table %s, which it would outlast", t.FullName())
		}
		return t, err
	}
	query, err := hql.Compile(st.As, env)
	if err != nil {
		return err
	}
	if len(query.Pushes) > 0 {
		return st.As.Unsupported("a view that writes to Redis")
	}
	if st.Columns != nil && len(st.Columns) != len(query.Columns) {
		return st.View.Errorf("%d columns are named, but the query has %d", len(st.Columns), len(query.Columns))
	}
	view.Columns = slices.Clone(query.Columns)
	for i, named := range st.Columns {
		view.Columns[i].Name, view.Columns[i].Comment = named.Name, named.Comment
	}
	for i, field := range view.Columns {
		if column.Find(view.Columns, field.Name) < i || column.Find(query.Columns, query.Columns[i].Name) < i {
			return st.View.Errorf("the view has two columns named %s", query.Columns[i].Name).Hintf("rename one in the query with AS")
		}
		if field.Type.Kind == column.Void {
			view.Columns[i].Type = column.Of(column.String)
		}
	}
	view.View = &catalog.View{Original: st.As.Written(), Expanded: s.expanded(st, bare, query.Columns, view)}
	return nil
}

// expanded returns a view's query with each table's database spelled out, and its columns fixed:
// so "*" does not come to mean more when a table gains a column.
func (s *Session) expanded(st *syntax.CreateView, bare map[int]bool, inner []column.Field, view *catalog.Table) string {
	insertions := map[int]string{}
	for start := range bare {
		insertions[start] = quotedName(s.database) + "."
	}
	text, query := st.Source.Text, st.As
	if st.Columns != nil || strings.Contains(query.Written(), "*") {
		items := make([]string, len(inner))
		for i, field := range inner {
			items[i] = quotedName(field.Name) + " AS " + quotedName(view.Columns[i].Name)
		}
		body := query.Start
		if n := len(query.With); n > 0 { // Hive takes no WITH inside parentheses
			body = query.With[n-1].End
		}
		insertions[body] = fmt.Sprintf(" SELECT %s FROM (", strings.Join(items, ", "))
		insertions[query.End] = ") " + quotedName(view.Name)
	}
	var expanded strings.Builder
	done := query.Start
	for _, at := range slices.Sorted(maps.Keys(insertions)) {
		expanded.WriteString(text[done:at] + insertions[at])
		done = at
	}
	return strings.TrimSpace(expanded.String() + text[done:query.End])
}

func (s *Session) findView(ctx context.Context, name syntax.TableName) (*catalog.Table, error) {
	t, err := s.findTable(ctx, name)
	if err == nil && t.View == nil {
		return nil, name.Errorf("%s is a table, not a view", t.FullName())
	}
	return t, err
}

func (s *Session) dropView(ctx context.Context, st *syntax.DropView) error {
	view, err := s.findView(ctx, st.View)
	if err != nil {
		return s.forgiveMissing(err, st.IfExists)
	}
	return s.warehouse.Drop(ctx, view, false)
}
