package emit

import (
	"fmt"
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
	"hiveport/internal/plan"
)

// This file keeps generated SQL from stalling DuckDB, which plans at about 100 µs and 10 KB for each part of an
// expression, and in a time that grows with the square of a query's depth.

const (
	maxParts  = 250_000 // of all expressions
	maxSteps  = 1000    // relations on top of one another
	maxTables = 150     // that inner joins combine, whose order and equalities DuckDB weighs together
	longList  = 100
)

// joinedTables counts the inputs of a tree of inner joins, through plain subqueries.
func joinedTables(relation tree.Relation) int {
	switch r := relation.(type) {
	case *tree.Extend:
		return joinedTables(r.Input)
	case *tree.Filter:
		return joinedTables(r.Input)
	case *tree.Join:
		if r.Kind == syntax.InnerJoin {
			return joinedTables(r.Left) + joinedTables(r.Right)
		}
	}
	return 1
}

// valuesScan returns a long VALUES of constants as rows in memory, or else nil.
func valuesScan(values *tree.Values) *tree.Scan {
	if len(values.Rows) <= longList {
		return nil
	}
	fields := make([]column.Field, len(values.Columns))
	for i, c := range values.Columns {
		fields[i] = column.Field{Name: fmt.Sprint("c", i), Type: c.Type}
	}
	var batches plan.Batches
	for rows := range slices.Chunk(values.Rows, column.BatchRows) {
		batch := column.NewBatch(column.Types(fields))
		for _, row := range rows {
			for i, item := range row {
				if item.Value == nil {
					return nil
				}
				batch.Vectors[i].AppendFrom(item.Value, 0)
			}
		}
		batch.Rows, batches = len(rows), append(batches, batch)
	}
	inOrder := plan.FirstRows{Source: batches, Count: len(values.Rows)}
	return &tree.Scan{Plan: plan.NewScan(fields, inOrder), Columns: values.Columns}
}

// isLongChoice reports whether x is a long OR of ANDs with nothing common to all. DuckDB would compare every pair of them.
func isLongChoice(x *tree.Expr) bool {
	if x.Op != "or" || len(x.Args) <= longList || !slices.ContainsFunc(x.Args, func(arg *tree.Expr) bool { return arg.Op == "and" }) {
		return false
	}
	return !slices.ContainsFunc(x.Args[0].Conjuncts(), func(common *tree.Expr) bool {
		return !slices.ContainsFunc(x.Args, func(arg *tree.Expr) bool { return !slices.ContainsFunc(arg.Conjuncts(), common.Equal) })
	})
}
