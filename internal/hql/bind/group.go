package bind

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
)

func (b *Binder) groupKeys(k *block, s *scope) {
	key := func(e syntax.Expr) *tree.Expr {
		value := scalarOnly(b.groupKey(e, k.syntax.Items, s), "GROUP BY")
		if at := slices.IndexFunc(k.keys, value.Equal); at >= 0 {
			return k.keys[at]
		}
		k.keys = append(k.keys, value)
		return value
	}
	for _, e := range k.syntax.GroupBy {
		key(e)
	}
	seen := map[string]bool{}
	for _, written := range k.syntax.GroupingSets {
		var set []*tree.Expr
		for _, e := range written {
			set = append(set, key(e))
		}
		members := k.keyNumbers(set)
		if seen[members] {
			panic(k.syntax.Unsupported("a grouping set that is there twice")) // Hive merges them, and counts their rows twice
		}
		k.sets, seen[members] = append(k.sets, set), true
	}
}

// keyNumbers names a set of keys, whatever their order.
func (k *block) keyNumbers(set []*tree.Expr) string {
	numbers := make([]int, len(set))
	for i, key := range set {
		numbers[i] = slices.Index(k.keys, key)
	}
	slices.Sort(numbers)
	return fmt.Sprint(slices.Compact(numbers))
}

// groupKey binds a key, or the item of the SELECT list that it gives the position of.
func (b *Binder) groupKey(e syntax.Expr, items []syntax.SelectItem, s *scope) *tree.Expr {
	if _, isLiteral := e.(*syntax.Literal); !isLiteral {
		return b.expr(e, s)
	}
	var columns []func() *tree.Expr // bound only if chosen, since the others may be aggregates
	for _, item := range items {
		several := b.expand(item.Expr, s)
		for _, column := range several {
			columns = append(columns, func() *tree.Expr { return column.value })
		}
		if several == nil {
			columns = append(columns, func() *tree.Expr { return b.expr(item.Expr, s) })
		}
	}
	if at := b.position(e, len(columns), "hive.groupby.position.alias", false); at >= 0 {
		return columns[at]()
	}
	return b.expr(e, s)
}

// repeatsKey reports whether an expression is written as a key of GROUP BY is.
func (k *block) repeatsKey(e syntax.Expr) bool {
	spelling := func(e syntax.Expr) string {
		if dot, ok := e.(*syntax.Dot); ok {
			e = dot.Field
		}
		return strings.ToLower(strings.Join(strings.Fields(e.Where().Written()), ""))
	}
	return slices.ContainsFunc(k.syntax.GroupBy, func(key syntax.Expr) bool { return spelling(key) == spelling(e) })
}

// grouping is the Aggregate of a block while its items are collected.
type grouping struct {
	*block
	result *tree.Aggregate
	input  map[*tree.Column]bool
	calls  []*tree.Expr
	places map[uint64][]int // in calls, by their Hash
	seed   maphash.Seed
}

func (b *Binder) group(k *block) {
	g := &grouping{block: k, result: &tree.Aggregate{Keys: k.columns(k.keys)}, places: map[uint64][]int{}, seed: maphash.MakeSeed()}
	g.input = tree.ColumnSet(k.relation)
	for _, set := range k.sets {
		var columns []*tree.Column
		for _, key := range set {
			columns = append(columns, g.result.Keys[slices.Index(k.keys, key)])
		}
		g.result.Sets = append(g.result.Sets, columns)
	}
	k.rewrite(g.replace)
	pushes := b.newPushLifter(k.stage)
	for i, call := range g.calls {
		g.calls[i] = pushes.lift(call, nil)
	}
	for i, call := range k.withPlainArguments(g.calls) {
		g.result.Items[i].Expr = call
	}
	g.result.Input = k.relation
	k.relation, k.order = g.result, nil
}

// replace turns keys and aggregates into the columns that hold them. No other column of FROM may be left.
func (g *grouping) replace(e *tree.Expr) *tree.Expr {
	if e.Value != nil && (g.sets == nil || !e.Computed) { // Hive never takes a literal for the key
		return e
	}
	if at := slices.IndexFunc(g.keys, e.Equal); at >= 0 {
		return placed(g.result.Keys[at].Ref(), e.At)
	}
	if g.input[e.Column] {
		d := e.At.Errorf("%s is neither in GROUP BY nor inside an aggregate", e.At.Written())
		if slices.ContainsFunc(g.keys, func(key *tree.Expr) bool { return key.Value != nil && key.Type.Kind == column.Int }) {
			panic(d.Hintf("to group by position, SET hive.groupby.position.alias=true"))
		}
		panic(d.Hintf("add it to GROUP BY, or take its max()"))
	}
	if e.Class != tree.Aggregated {
		return nil
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		forbid(arg, "an aggregate", tree.Aggregated, tree.Windowed)
		if e.Op == "grouping" {
			at := slices.IndexFunc(g.keys, arg.Equal)
			if at < 0 {
				panic(e.At.Errorf("grouping takes keys of GROUP BY"))
			}
			args[i] = g.result.Keys[at].Ref()
		}
	}
	return placed(g.columnOf(e.WithArgs(args)).Ref(), e.At)
}

// columnOf returns the column that holds an aggregate. Equal ones share it.
func (g *grouping) columnOf(call *tree.Expr) *tree.Column {
	hash := call.Hash(g.seed)
	for _, at := range g.places[hash] {
		if g.calls[at].Equal(call) {
			return g.result.Items[at].Column
		}
	}
	made := &tree.Column{Type: call.Type}
	g.places[hash] = append(g.places[hash], len(g.calls))
	g.calls, g.result.Items = append(g.calls, call), append(g.result.Items, tree.Item{Column: made})
	return made
}

func distinct(columns []*tree.Column) (unique []*tree.Column) {
	for _, c := range columns {
		if !slices.Contains(unique, c) {
			unique = append(unique, c)
		}
	}
	return unique
}
