package bind

import (
	"fmt"
	"slices"

	"hiveport/internal/column"
	"hiveport/internal/hql/funcs"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
	"hiveport/internal/plan"
)

// evaluatePushes moves the block's calls of redis_hset into relations. It reports whether it applied LIMIT first.
func (b *Binder) evaluatePushes(k *block, query *syntax.Query, makesRows bool) (limited bool) {
	call := k.find(tree.Pushed)
	if call == nil {
		return false
	}
	if limited = query.Limit != syntax.NoLimit; limited {
		// Hive's plan decides whether the rows that these then drop have been sent.
		if k.orders != nil || k.syntax.Distinct || makesRows || query.Offset > 0 {
			panic(call.At.Unsupported("redis_hset with LIMIT and also ORDER BY, DISTINCT or an offset").Hintf("choose the rows in a subquery"))
		}
		k.limit(query)
	}
	pushes := b.newPushLifter(k.stage)
	for _, place := range k.pending() {
		*place = pushes.lift(*place, nil)
	}
	return limited
}

// pushLifter replaces each call of redis_hset by the outcome of a Push.
type pushLifter struct {
	*Binder
	rows *stage
	done map[*tree.Expr]*tree.Expr
}

func (b *Binder) newPushLifter(rows *stage) *pushLifter {
	return &pushLifter{b, rows, map[*tree.Expr]*tree.Expr{}}
}

// guard is a CASE on the way to a call: its arguments, and which of them holds the call.
type guard struct {
	args []*tree.Expr
	arg  int
}

func (l *pushLifter) lift(e *tree.Expr, guards []guard) *tree.Expr {
	if result, ok := l.done[e]; ok {
		return result
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		inner := guards
		if i > 0 && e.Op == "when" {
			inner = append(slices.Clone(guards), guard{args, i})
		} else if i > 0 && (e.Op == "and" || e.Op == "or" || e.Op == "coalesce") {
			forbid(arg, "a later argument of "+e.Op, tree.Pushed)
		}
		args[i] = l.lift(arg, inner)
	}
	result := e.WithArgs(args)
	if e.Class == tree.Pushed {
		result = l.push(result, guards)
	}
	l.done[e] = result
	return result
}

func (l *pushLifter) push(call *tree.Expr, guards []guard) *tree.Expr {
	bigint := column.Of(column.BigInt)
	spool := plan.NewFunc([]*column.Type{call.Args[1].Type, call.Args[2].Type}, bigint, nil)
	spool.Volatile = true
	outcome := plan.NewFunc([]*column.Type{bigint}, call.Type, nil)

	ticket := &tree.Expr{Type: bigint, Op: "spool", Args: call.Args[1:], SQL: spool.SQL("$1", "$2"), Func: spool, Volatile: true}
	for _, g := range slices.Backward(guards) {
		var args []*tree.Expr
		for i, arg := range g.args[:g.arg] {
			if funcs.IsBranch(i, len(g.args)) {
				arg = tree.Null(bigint)
			} else if !arg.Repeatable() {
				panic(call.At.Unsupported("redis_hset under a condition that is random or has a subquery").Hintf("move the condition to WHERE"))
			}
			args = append(args, arg)
		}
		ticket = l.at(call.At).Apply("when", append(args, ticket)...)
	}
	push := &tree.Push{
		Input: l.rows.relation, Order: l.rows.order, At: call.At, Ticket: tree.Item{Column: &tree.Column{Type: bigint}, Expr: ticket},
		Plan: &plan.Push{Address: string(call.Args[0].Value.Bytes[0]), Table: fmt.Sprint("push", spool.ID), Spool: spool, Outcome: outcome},
	}
	l.rows.relation = push
	return &tree.Expr{Type: call.Type, Op: "outcome", Args: []*tree.Expr{push.Ticket.Column.Ref()}, SQL: outcome.SQL("$1"), Func: outcome}
}
