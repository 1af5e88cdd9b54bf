package runner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/table"
)

func (s *Session) analyze(ctx context.Context, st *syntax.Analyze) error {
	t, choose, err := s.findPartitions(ctx, st.Table, st.Partition)
	if err != nil {
		return err
	}
	columns, err := analyzedColumns(t, st)
	if err != nil {
		return err
	}
	return s.warehouse.Analyze(ctx, t, choose, func(all map[string]*catalog.Statistics) error {
		if st.NoScan {
			return nil
		}
		return s.count(ctx, t, st.Partition, columns, all)
	})
}

func analyzedColumns(t *catalog.Table, st *syntax.Analyze) ([]column.Field, error) {
	if !st.ForColumns {
		return nil, nil
	}
	columns, err := listedColumns(t, t.Columns, st.Columns)
	if len(st.Columns) == 0 {
		columns = t.Columns
	}
	return slices.DeleteFunc(slices.Clone(columns), func(field column.Field) bool { // Hive keeps none for these either
		return field.Type.Kind.IsNested() || field.Type.Kind == column.TimestampLocalTZ
	}), err
}

// measures returns the aggregates of a column: its NULLs, its distinct values, and two that depend on its type.
func measures(field column.Field) string {
	byType := "count(distinct @), min(@), max(@)"
	switch kind := field.Type.Kind; {
	case kind == column.Boolean:
		byType = "0L, count(if(@, 1, null)), count(if(not @, 1, null))"
	case kind.Layout() == column.InBytes:
		byType = "count(distinct @), cast(max(length(@)) as bigint), avg(cast(coalesce(length(@), 0) as double))"
	case kind == column.Float:
		byType = "count(distinct @), cast(min(@) as double), cast(max(@) as double)"
	}
	return strings.ReplaceAll("count(*) - count(@), "+byType, "@", quotedName(field.Name))
}

const measuresPerColumn = 4

// readMeasures reports false for a column with NaN or an infinity, which the metastore cannot hold.
func readMeasures(kind column.Kind, v []*column.Vector, row int) (found catalog.ColumnStatistics, ok bool) {
	found.Nulls, found.Distinct = v[0].Ints[row], v[1].Ints[row]
	switch {
	case kind == column.Boolean:
		found.Trues, found.Falses = v[2].Ints[row], v[3].Ints[row]
	case kind.Layout() == column.InBytes:
		found.MaxLength, found.AverageLength = v[2].Ints[row], v[3].Floats[row]
	case kind.Layout() == column.InFloats && !(math.Abs(v[2].Floats[row]) <= math.MaxFloat64 && math.Abs(v[3].Floats[row]) <= math.MaxFloat64):
		return found, false
	case !v[2].Null[row]:
		found.Min, found.Max = string(column.AppendText(nil, v[2], row)), string(column.AppendText(nil, v[3], row))
	}
	return found, true
}

// countingQuery gives a row for each partition that has any: its keys, its rows, and the measures of the columns.
func countingQuery(t *catalog.Table, spec *syntax.PartitionSpec, columns []column.Field) (string, error) {
	var keys []string
	for _, key := range t.PartitionKeys {
		keys = append(keys, quotedName(key.Name))
	}
	items := append(slices.Clone(keys), "count(*)")
	for _, field := range columns {
		items = append(items, measures(field))
	}
	text := fmt.Sprintf("select %s from %s.%s where true", strings.Join(items, ", "), quotedName(t.Database), quotedName(t.Name))
	if spec != nil {
		tests, err := keyTests(t, spec)
		if err != nil {
			return "", err
		}
		for _, test := range tests {
			if test.Value != nil {
				text += fmt.Sprintf(" and %s <=> cast(%s as %s)", keys[test.position], quotedText(test.text), t.PartitionKeys[test.position].Type)
			}
		}
	}
	if len(keys) > 0 {
		text += " group by " + strings.Join(keys, ", ")
	}
	return text, nil
}

// count adds to each partition's statistics the number of its rows, and the measures of the columns.
func (s *Session) count(ctx context.Context, t *catalog.Table, spec *syntax.PartitionSpec, columns []column.Field, all map[string]*catalog.Statistics) error {
	byValues, err := startCounts(t, columns, all)
	if err != nil {
		return err
	}
	text, err := countingQuery(t, spec, columns)
	if err != nil {
		return err
	}
	query, err := s.compileText(ctx, text)
	if err != nil {
		return plainly(err)
	}
	note := func(batch *column.Batch) {
		for row := range batch.Rows {
			values := make([]string, len(t.PartitionKeys))
			for i := range values {
				values[i] = table.PartitionValue(batch.Vectors[i], row)
			}
			if statistics := byValues[catalog.PartitionName(t.PartitionKeys, values)]; statistics != nil { // or it is new
				noteCounts(statistics, columns, batch.Vectors[len(values):], row)
			}
		}
	}
	return s.eachBatch(ctx, query, note)
}

// startCounts gives all partitions the statistics of an empty one, and returns them by the names that a query spells.
func startCounts(t *catalog.Table, columns []column.Field, all map[string]*catalog.Statistics) (map[string]*catalog.Statistics, error) {
	byValues := map[string]*catalog.Statistics{}
	for name, statistics := range all {
		statistics.Parameters["numRows"], statistics.Parameters[catalog.AccurateKey] = "0", `{"BASIC_STATS":"true"}`
		statistics.Columns = map[string]catalog.ColumnStatistics{}
		for _, field := range columns {
			statistics.Columns[field.Name] = catalog.ColumnStatistics{}
		}
		normal := table.NormalPartitionName(t, catalog.PartitionValues(name))
		if byValues[normal] != nil {
			return nil, fault.Query.Errorf("two partitions of %s stand for %s, so their rows cannot be counted apart", t.FullName(), normal)
		}
		byValues[normal] = statistics
	}
	return byValues, nil
}

func noteCounts(statistics *catalog.Statistics, columns []column.Field, vectors []*column.Vector, row int) {
	statistics.Parameters["numRows"] = strconv.FormatInt(vectors[0].Ints[row], 10)
	for i, field := range columns {
		found, ok := readMeasures(field.Type.Kind, vectors[1+i*measuresPerColumn:], row)
		if statistics.Columns[field.Name] = found; !ok {
			delete(statistics.Columns, field.Name)
		}
	}
}
