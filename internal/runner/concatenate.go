package runner

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/catalog"
	"hiveport/internal/table"
)

func (s *Session) concatenate(ctx context.Context, t *catalog.Table, choose table.Chooser) error {
	before, after, err := s.warehouse.Concatenate(ctx, t, s.tableEnv(), choose)
	if err == nil {
		s.notef("Merged %s of table %s into %d", english.Plural(before, "small file", ""), t.FullName(), after)
	}
	return err
}
