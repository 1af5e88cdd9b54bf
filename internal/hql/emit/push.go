package emit

import (
	"fmt"
	"slices"

	"hiveport/internal/hql/tree"
)

// push ends one stage of the plan, and returns the SELECT by which the next reads its rows.
// The rows are sent even if nothing reads their outcomes, as under count(*).
func (e *emitter) push(push *tree.Push) string {
	if obstacle := e.obstacle(push); obstacle != "" {
		panic(push.At.Unsupported("redis_hset beneath " + obstacle).Hintf("choose the rows first, and call it in the outermost SELECT"))
	}
	kept := slices.DeleteFunc(tree.Columns(push.Input), func(c *tree.Column) bool { return e.names[c] == "" })
	columns := append(e.nameAll(kept), e.definitions([]tree.Item{push.Ticket})...)
	above := e.above
	e.above = nil // every row of this stage is read
	orderBy := e.orderBy(push.Order)
	input := e.relation(push.Input, nil)
	push.Plan.SQL = fmt.Sprintf("SELECT %s FROM (%s)", list(columns), input)
	push.Plan.SortedSQL = fmt.Sprintf("SELECT %s FROM (SELECT * FROM (%s)%s)", list(columns), input, orderBy)
	e.above, e.plan.Pushes = above, append(e.plan.Pushes, push.Plan)
	return "SELECT * FROM " + push.Plan.Table
}

// obstacle names a step above a push that Hive's optimiser could use to send fewer rows than we would, if there is one.
func (e *emitter) obstacle(push *tree.Push) string {
	derived := map[*tree.Column]bool{push.Ticket.Column: true}
	independent := func(x *tree.Expr) bool {
		return x.Find(func(part *tree.Expr) bool { return derived[part.Column] }) == nil
	}
	derive := func(items []tree.Item) {
		for _, item := range items {
			derived[item.Column] = !independent(item.Expr)
		}
	}
	for _, relation := range slices.Backward(e.above) {
		switch r := relation.(type) {
		case nil:
			return "a subquery in an expression"
		case *tree.Join:
			return "a join"
		case *tree.Limit:
			return "a LIMIT"
		case *tree.Filter:
			if slices.ContainsFunc(r.Condition.Conjuncts(), independent) {
				return "a condition on other columns"
			}
		case *tree.Extend:
			derive(r.Items)
		case *tree.Aggregate:
			if derive(r.Items); len(r.Keys) == 0 {
				return ""
			}
		}
	}
	return ""
}
