package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/fault"
)

// errNoFiles marks the reasons why a query's rows cannot come as files.
var errNoFiles = errors.New("the cluster cannot leave the rows in files")

// Each runs the query and calls visit on its rows: in their order if threads is 1, and otherwise from that many goroutines.
func (q *Query) Each(ctx context.Context, threads int, visit func(*column.Batch) error) error {
	files, err := q.store(ctx)
	if errors.Is(err, errNoFiles) {
		q.session.env.Notice(err.Error() + "\nthey come through the connection instead, which is slower")
		return q.fetch(ctx, visit)
	} else if err != nil {
		return err
	}
	defer q.session.scratch.discard(ctx, files.Folder)
	return files.each(ctx, q.session.scratch.FS, threads, visit)
}

// store runs the query into files in the scratch folder.
func (q *Query) store(ctx context.Context) (*files, error) {
	s := q.session
	for _, c := range q.Columns {
		if !storable(c.Type) {
			return nil, fmt.Errorf("%w: they cannot hold the column %s, of the type %s; cast it to a string", errNoFiles, c.Name, c.Type)
		}
	}
	if err := s.openScratch(ctx); err != nil {
		return nil, err
	}
	folder := s.scratch.newName("rows")
	st := statement{doing: "running the query"}
	into := "INSERT OVERWRITE DIRECTORY " + quoted(folder.String())
	zone := ""
	if s.isSpark {
		// Trying a dictionary on values that seldom repeat takes a quarter of Spark's time. The keys of maps do repeat.
		hasMaps := slices.ContainsFunc(q.Columns, func(c column.Field) bool { return c.Type.Kind == column.Map })
		st.text = fmt.Sprintf("%s USING parquet OPTIONS ('compression' 'snappy', 'parquet.block.size' '%d', 'parquet.enable.dictionary' '%t', "+
			"'parquet.column.statistics.enabled' 'false', 'parquet.size.statistics.enabled' 'false') %s", into, splitBytes, hasMaps,
			q.selecting(func(cast string, _ *column.Type) string { return cast }))
		if slices.ContainsFunc(q.Columns, func(c column.Field) bool { return holdsTimes(c.Type) }) {
			// By default Spark 3 refuses to write old dates.
			st.settings = map[string]string{"spark.sql.parquet.int96RebaseModeInWrite": "CORRECTED", "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED"}
			var err error
			if zone, err = s.setting(ctx, sparkZone); err != nil {
				return nil, err
			}
		}
	} else {
		// Hive's Parquet writer replaces bytes that are not UTF-8, and fails on a map's NULL key.
		st.text = q.words.inserting(into + " STORED AS ORC")
		st.settings = map[string]string{"orc.stripe.size": fmt.Sprint(splitBytes), "orc.compress": "SNAPPY", "orc.proleptic.gregorian": "true"}
	}
	err := s.run(ctx, st, nil)
	if err != nil && strings.Contains(err.Error(), "at runtime") { // the server lets users change only some settings
		st.settings = nil
		err = s.run(ctx, st, nil)
	}
	if err != nil {
		s.scratch.discard(ctx, folder)
		s.scratch.unsettled = true
		if denied := regexp.MustCompile(`(?i)permission denied|mkdirs failed|cannot create|unable to create`); denied.MatchString(err.Error()) &&
			strings.Contains(err.Error(), s.scratch.Name()) {
			s.noScratch = fmt.Errorf("%w: it may not write to %s, which is private: %v", errNoFiles, s.scratch.Location, err) //nolint:errorlint // of another kind
			return nil, s.noScratch
		}
		return nil, err
	}
	f := &files{Folder: folder, IsORC: !s.isSpark, Zone: zone, Types: column.Types(q.Columns)}
	if err := f.list(ctx, s.scratch.FS, folder); err != nil {
		return nil, err
	} else if q.empty {
		return f, f.each(ctx, s.scratch.FS, 1, func(*column.Batch) error { return errUntyped })
	}
	return f, nil
}

func storable(t *column.Type) bool {
	for _, field := range t.Fields {
		if !storable(field.Type) {
			return false
		}
	}
	return t.Kind != column.Void && t.Kind <= column.Timestamp || t.Kind.IsNested() && t.Kind != column.Union
}

func holdsTimes(t *column.Type) bool {
	return t.Kind == column.Date || t.Kind == column.Timestamp ||
		slices.ContainsFunc(t.Fields, func(field column.Field) bool { return holdsTimes(field.Type) })
}

// fetch runs the query and brings its rows through the connection.
func (q *Query) fetch(ctx context.Context, visit func(*column.Batch) error) error {
	st := statement{text: q.words.text(), doing: "running the query"}
	if q.session.isSpark { // its own text for nested values has no escapes
		st.text = q.selecting(func(cast string, t *column.Type) string {
			if !t.Kind.IsNested() {
				return cast
			}
			const layout = "'yyyy-MM-dd HH:mm:ss.SSSSSS'"
			return fmt.Sprintf("to_json(%s, map('timestampFormat', %s, 'timestampNTZFormat', %[2]s))", cast, layout)
		})
	}
	if q.empty {
		visit = func(*column.Batch) error { return fault.Query.Errorf("%w", errUntyped) }
	}
	return q.session.run(ctx, st, func(op *operation) error { return op.fetch(ctx, q.Columns, bytesReplaced.refusing(visit)) })
}

// quoted returns text as a string of HiveQL or Spark's SQL, in which no variable is substituted.
func quoted(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "${", `$\{`).Replace(text) + "'"
}
