package runner

import (
	"context"
	"slices"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
	"hiveport/internal/table"
)

// query prints a query's rows.
func (s *Session) query(ctx context.Context, st *syntax.Query) error {
	query, err := s.compile(ctx, st)
	if err != nil {
		return err
	}
	return s.execute(ctx, query, func() error { return s.printQuery(ctx, query, s.headed(query)) })
}

func (s *Session) printQuery(ctx context.Context, query *plan.Query, header []column.Field) error {
	p := s.newPrinter(header)
	if err := s.engine.Stream(ctx, query, p.print); err != nil {
		return err
	}
	return p.flush()
}

// headed returns a query's columns under the names of the header, in which Hive puts their tables too.
func (s *Session) headed(query *plan.Query) []column.Field {
	columns := slices.Clone(query.Columns)
	for i, table := range query.Tables {
		if table != "" && s.Format == TSV && s.enabled("hive.resultset.use.unique.column.names", true) {
			columns[i].Name = table + "." + columns[i].Name
		}
	}
	return columns
}

// eachBatch runs a query whose rows are for the statement's own use.
func (s *Session) eachBatch(ctx context.Context, query *plan.Query, take func(*column.Batch)) error {
	return s.execute(ctx, query, func() error {
		return s.engine.Stream(ctx, query, func(batch *column.Batch) error {
			take(batch)
			return nil
		})
	})
}

// execute makes a compiled query ready for s.engine, and calls consume to run it.
func (s *Session) execute(ctx context.Context, query *plan.Query, consume func() error) error {
	if err := s.openEngine(); err != nil {
		return err
	}
	var counts []*misfits
	defer func() { s.reportMisfits(counts) }()
	for _, scan := range query.Scans {
		if scan.Script != nil {
			remove, err := s.runScript(ctx, scan)
			if err != nil {
				return err
			}
			defer remove()
		}
		if scan.Table == nil {
			continue
		}
		env, count := s.tableEnv(), &misfits{session: s, table: scan.Table}
		env.Misfit, counts = count.add, append(counts, count)
		files, err := s.listFiles(ctx, scan, env)
		if err != nil {
			return err
		}
		if scan.Source = files; scan.Sample != nil && scan.Sample.Unit == "rows" {
			scan.Source = plan.FirstRows{Source: files, Count: int(scan.Sample.Amount)}
		}
	}
	return s.following(query, func() error { return s.withPushes(ctx, query, consume) })
}

// listFiles finds what a scan of a table reads.
func (s *Session) listFiles(ctx context.Context, scan *plan.Scan, env table.Env) (*table.Scan, error) {
	files, err := s.warehouse.NewScan(ctx, scan.Table, env, s.pruner(ctx, scan), scan.Filter)
	switch sample := scan.Sample; {
	case err != nil || sample == nil:
	case sample.Unit == "bytes":
		files.KeepFirst(sample.Amount)
	case sample.Unit == "percent":
		files.KeepFirst(float64(files.Bytes()) * sample.Amount / 100)
	}
	return files, err
}

// pruner picks a scan's partitions by evaluating the query's own predicate on their values.
func (s *Session) pruner(ctx context.Context, scan *plan.Scan) table.Chooser {
	if scan.Pruning == nil {
		return nil
	}
	return func(names []string) ([]string, error) {
		scan.Pruning.Scans[0].Source = numberedPartitions(scan.Table, names)
		wanted := make([]bool, len(names))
		err := s.engine.Stream(ctx, scan.Pruning, func(batch *column.Batch) error {
			for _, number := range batch.Vectors[0].Ints {
				wanted[number] = true
			}
			return nil
		})
		var chosen []string
		for number, name := range names {
			if wanted[number] {
				chosen = append(chosen, name)
			}
		}
		return chosen, err
	}
}

// numberedPartitions returns a row for each partition: its values, then its position in names.
func numberedPartitions(t *catalog.Table, names []string) (batches plan.Batches) {
	types := append(column.Types(t.PartitionKeys), column.Of(column.BigInt))
	for number, name := range names {
		if number%column.BatchRows == 0 {
			batches = append(batches, column.NewBatch(types))
		}
		batch := batches[len(batches)-1]
		for i, value := range catalog.PartitionValues(name) {
			table.AppendPartitionValue(batch.Vectors[i], value)
		}
		batch.Vectors[len(types)-1].AppendInt(int64(number))
		batch.Rows++
	}
	return batches
}
