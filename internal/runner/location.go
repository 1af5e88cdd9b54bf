package runner

import (
	"context"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/format/text"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/storage"
)

// checkLocation catches a new table that is meant to read files which exist, and would miss or endanger them.
func (s *Session) checkLocation(ctx context.Context, st *syntax.CreateTable, t *catalog.Table) error {
	if st.Location == "" {
		return nil
	}
	const narrow = "name the folder; WHERE input__file__name LIKE '%s' then picks among its files"
	folder := storage.ParseLocation(t.Location)
	found, err := s.warehouse.Glob(ctx, folder)
	switch exists := len(found) == 1 && found[0].Location == folder; {
	case err != nil:
		return nil //nolint:nilerr // making the folder says it better
	case exists && !found[0].IsFolder:
		return st.Table.Errorf("the LOCATION %s is a file", st.Location).Hintf(narrow, "%/"+folder.Name())
	case !exists && strings.Contains(folder.Path, "*"):
		return st.Table.Errorf("the LOCATION %s is a pattern", st.Location).Hintf(narrow, "%/"+strings.ReplaceAll(folder.Name(), "*", "%"))
	case t.SerDe != text.Pattern:
	case !exists && t.External:
		s.warnf("%s did not exist, so the table is empty", t.Location)
	case exists && !t.External:
		if empty, err := s.warehouse.IsEmpty(ctx, t.Location); err != nil || empty {
			return err
		}
		return st.Table.Errorf("dropping this table would delete the logs in %s", t.Location).Hintf("write CREATE EXTERNAL TABLE")
	}
	return nil
}
