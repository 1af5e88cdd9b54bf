package runner

import (
	"cmp"
	"context"
	"slices"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/hql"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
	"hiveport/internal/table"
)

// writing is a query on its way into a table.
type writing struct {
	table   *catalog.Table
	source  *syntax.Query
	given   []column.Field // what the source's columns fill; nil for all of the table's
	query   *plan.Query
	options table.InsertOptions
}

// planInserts compiles an INSERT of any form. It leaves out those that IF NOT EXISTS makes needless.
func (s *Session) planInserts(ctx context.Context, statement syntax.Statement) (source *plan.Stored, jobs []*writing, err error) {
	multi, isMulti := statement.(*syntax.MultiInsert)
	branches := []syntax.Statement{statement}
	if isMulti {
		branches = multi.Branches
	}
	for _, branch := range branches {
		var job *writing
		if st, isDirectory := branch.(*syntax.InsertDirectory); isDirectory {
			job, err = s.directoryWriting(st)
		} else {
			job, err = s.tableWriting(ctx, branch.(*syntax.Insert))
		}
		switch {
		case err != nil:
			return nil, nil, err
		case job == nil:
		case isMulti && writesCells(job.table): // which could not be taken back
			return nil, nil, branch.Unsupported("a table in HBase among several INSERTs")
		default:
			jobs = append(jobs, job)
		}
	}
	source, err = s.compileWritings(ctx, multi, jobs)
	return source, jobs, err
}

func (s *Session) insert(ctx context.Context, statement syntax.Statement) error {
	source, jobs, err := s.planInserts(ctx, statement)
	if err != nil {
		return err
	}
	return s.write(ctx, source, jobs)
}

// tableWriting returns nil if there is nothing to do.
func (s *Session) tableWriting(ctx context.Context, st *syntax.Insert) (*writing, error) {
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return nil, err
	}
	if t.View != nil {
		return nil, table.CheckSupported(t)
	}
	job := &writing{table: t, source: st.Query, options: table.InsertOptions{Overwrite: st.Overwrite, IfAbsent: st.IfNotExists}}
	if st.Partition != nil {
		if job.options.Static, err = partitionValues(t, st.Partition, 0); err != nil {
			return nil, err
		}
	}
	if st.IfNotExists { // this only saves the work: the commit looks again, under the lock
		if exists, err := s.partitionExists(ctx, t, st); exists || err != nil {
			return nil, err
		}
	}
	if writesCells(t) && st.Query.Limit == syntax.NoLimit {
		st.Query.SortBy = nil // of CLUSTER BY: the cells are sorted anyway, by their keys' bytes
	}
	job.given, err = listedColumns(t, slices.Concat(t.Columns, t.PartitionKeys[len(job.options.Static):]), st.Columns)
	return job, err
}

func (s *Session) partitionExists(ctx context.Context, t *catalog.Table, st *syntax.Insert) (bool, error) {
	if st.Partition == nil {
		return false, st.Table.Errorf("IF NOT EXISTS needs a PARTITION with all its values")
	}
	values, err := partitionValues(t, st.Partition, len(t.PartitionKeys))
	if err != nil {
		return false, err
	}
	return s.warehouse.HasPartition(ctx, t, values)
}

// listedColumns returns the columns that an INSERT names, if any.
func listedColumns(t *catalog.Table, wanted []column.Field, names []syntax.Name) ([]column.Field, error) {
	var listed []column.Field
	for _, name := range names {
		position, err := findColumn(t, wanted, name)
		if err != nil {
			return nil, err
		}
		if column.Find(listed, name.Text) >= 0 {
			return nil, name.Errorf("column %s is listed twice", name.Text)
		}
		listed = append(listed, wanted[position])
	}
	return listed, nil
}

func (s *Session) directoryWriting(st *syntax.InsertDirectory) (*writing, error) {
	location, err := s.absolute(st.Path.Text, st.Local)
	if err != nil {
		return nil, st.Path.Errorf("%v", err)
	}
	folder := &catalog.Table{Layout: catalog.Layout{Location: location.String()}}
	job := &writing{table: folder, source: st.Query, options: table.InsertOptions{Overwrite: true}}
	return job, s.applyStorage(&folder.Layout, st.Storage, st)
}

// compileWritings gives each job its query. multi is their statement, if they are several.
func (s *Session) compileWritings(ctx context.Context, multi *syntax.MultiInsert, jobs []*writing) (*plan.Stored, error) {
	inserts := make([]hql.Insert, len(jobs))
	for i, job := range jobs {
		if err := s.applyWriteSettings(job); err != nil {
			return nil, err
		}
		inserts[i] = hql.Insert{Query: job.source, Table: job.table, Static: len(job.options.Static), Given: job.given}
		distributed := job.options.Files > 1 && job.source.DistributeBy != nil && job.source.Limit == syntax.NoLimit
		if job.options.Numbered = (distributed || job.table.Buckets > 0) && !writesCells(job.table); job.options.Numbered {
			inserts[i].Files, job.options.Files = cmp.Or(job.table.Buckets, job.options.Files), 0
		}
	}
	source, queries, err := hql.CompileInserts(multi, inserts, s.compileEnv(ctx))
	for i, query := range queries {
		if jobs[i].query = query; jobs[i].table.Name == "" {
			describeDirectory(jobs[i])
		}
	}
	return source, err
}

// describeDirectory gives it the columns of its query.
func describeDirectory(job *writing) {
	folder := job.table
	if folder.Columns = job.query.Columns; job.options.Numbered {
		folder.Columns = folder.Columns[:len(folder.Columns)-1]
	}
	if len(folder.Columns) == 1 { // a whole line, as concat_ws makes one, may hold the separator
		folder.SerDeProperties = merged(map[string]string{"serialization.last.column.takes.rest": "true"}, folder.SerDeProperties)
	}
}

// maxOutputFiles is about as many as a process may have open.
const maxOutputFiles = 1000

func (s *Session) applyWriteSettings(job *writing) (err error) {
	job.options.MustFill = s.enabled("hive.error.on.empty.partition", false)
	if job.options.MaxPartitions, err = s.number(1000, "hive.exec.max.dynamic.partitions"); err != nil {
		return err
	}
	// A total order needs one file, and rows that name their partitions get one for each.
	if len(job.source.OrderBy) > 0 || len(job.options.Static) < len(job.table.PartitionKeys) {
		return nil
	}
	job.options.Files, err = s.reducers()
	if job.options.Files > maxOutputFiles {
		return fault.Query.Errorf("mapred.reduce.tasks asks for %d output files: set it to %d or less", job.options.Files, maxOutputFiles)
	}
	return err
}
