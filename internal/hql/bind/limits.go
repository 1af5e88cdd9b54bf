package bind

import (
	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
)

// Limits on a query once views, WITH, macros and CASE are spelled out, which can double its size at every step.
const (
	maxQueries     = 5000
	maxExpressions = 5_000_000
	maxTypeParts   = 10_000
)

// checkSize refuses a call whose arguments or type share so many parts that a walk through them would never end.
func checkSize(e *tree.Expr, at syntax.Node) *tree.Expr {
	if e.Exceeds(maxExpressions) {
		panic(at.Errorf("this has more than %d parts once it is spelled out", maxExpressions).Hintf("name its parts in a subquery"))
	}
	if partsLeft(e.Type, 0, maxTypeParts) < 0 {
		panic(at.Errorf("the type of this has more than %d parts, or is nested more than %d deep", maxTypeParts, column.MaxTypeDepth))
	}
	return e
}

func partsLeft(t *column.Type, depth, budget int) int {
	if depth > column.MaxTypeDepth {
		return -1
	}
	for _, field := range t.Fields {
		if budget >= 0 {
			budget = partsLeft(field.Type, depth+1, budget-1)
		}
	}
	return budget
}
