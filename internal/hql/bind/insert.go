package bind

import (
	"fmt"
	"slices"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
)

// Insert is a query on its way into a table.
type Insert struct {
	Query  *syntax.Query
	Table  *catalog.Table // one without columns, as a directory is, takes the query's
	Static int            // how many of the leading partition keys the statement fixes
	Given  []column.Field // what the query's columns fill, by position, if not all; the others are NULL
	// Files, if set, is how many files the rows are sorted into: by the table's buckets, or else by DISTRIBUTE BY.
	Files int
}

// Insert binds rows of the table's columns, its other partition keys and, if Files is set, the number of the row's file.
// They are sorted by partition and file.
func (b *Binder) Insert(insert Insert) *tree.Output {
	query, t, scans := *insert.Query, insert.Table, b.scans
	var spread []syntax.Order
	if insert.Files > 0 && t.Buckets == 0 { // bound as sort keys, so that each gets a column
		for _, key := range query.DistributeBy {
			spread = append(spread, syntax.Order{Expr: key})
		}
		query.SortBy = slices.Concat(spread, query.SortBy)
	}
	wanted := slices.Concat(t.Columns, t.PartitionKeys[insert.Static:])
	given, values := b.filling(&query, insert.Given, wanted)
	width := len(values) - len(t.PartitionKeys[insert.Static:]) // of the table
	rows := &stage{relation: given.Relation}
	out := &tree.Output{Columns: rows.columns(values), Names: column.Names(wanted)}
	if wanted == nil {
		out.Names = given.Names
	}
	within := given.Order[len(spread):]
	if within == nil && b.scans == scans && b.shared == nil && (insert.Files > 0 || len(values) > width) {
		within = rows.writtenOrder()
	}
	if insert.Files > 0 {
		var file *tree.Expr
		if t.Buckets > 0 {
			keys := named(entries(out, ""), t.BucketColumns, query)
			if slices.ContainsFunc(keys, func(key *tree.Expr) bool { return key.Type.Kind == column.Timestamp }) {
				panic(query.Unsupported("a table bucketed by a TIMESTAMP")) // whose hash depends on the servers' zone
			}
			file = bucketOf(b.at(query), t, keys, int64(t.Buckets))
			within = append(bucketOrder(t, entries(out, ""), query), within...)
		} else {
			file = anyHash(given.Order[:len(spread)], insert.Files)
		}
		out.Columns, out.Names = append(out.Columns, rows.columns([]*tree.Expr{file})...), append(out.Names, "file")
	}
	for _, c := range out.Columns[width:] {
		out.Order = append(out.Order, tree.Order{Expr: c.Ref()})
	}
	out.Relation, out.Order = rows.relation, append(out.Order, within...)
	return out
}

// filling binds a query whose columns are those listed, and returns a value for each that is wanted.
func (b *Binder) filling(query *syntax.Query, listed, wanted []column.Field) (given *tree.Output, values []*tree.Expr) {
	if listed == nil {
		given = b.Query(query, wanted)
		return given, refs(given.Columns)
	}
	given = b.Query(query, listed)
	for _, field := range wanted {
		value := tree.Null(b.Session.Zoned(field.Type))
		if position := column.Find(listed, field.Name); position >= 0 {
			value = given.Columns[position].Ref()
		}
		values = append(values, value)
	}
	return given, values
}

// writtenOrder lets rows that come from no table, as those of VALUES, keep their order through a sort.
func (s *stage) writtenOrder() []tree.Order {
	position := &tree.Expr{Type: column.Of(column.BigInt), SQL: "row_number() OVER ()", Class: tree.Windowed}
	return []tree.Order{{Expr: s.columns([]*tree.Expr{position})[0].Ref()}}
}

// bucketOrder is SORTED BY, to which NULL is the least value.
func bucketOrder(t *catalog.Table, all []entry, at syntax.Node) (orders []tree.Order) {
	for _, sorted := range t.SortColumns {
		key := named(all, []string{sorted.Name}, at)[0]
		orders = append(orders, tree.Order{Expr: key, Descending: sorted.Descending, NullsFirst: !sorted.Descending})
	}
	return orders
}

// anyHash gives equal keys, of any type, the same one of some files.
func anyHash(keys []tree.Order, files int) *tree.Expr {
	e := &tree.Expr{Type: column.Of(column.Int), Op: "file"}
	var marks []string
	for i, key := range keys {
		e.Args, marks = append(e.Args, key.Expr), append(marks, fmt.Sprint("$", i+1))
	}
	e.SQL = fmt.Sprintf("hash(%s) %% %d", strings.Join(marks, ", "), files)
	return e
}

// sharedFrom is a FROM clause that has been bound once for all the queries that have it.
type sharedFrom struct {
	written syntax.Relation
	rows    *tree.Shared
	order   []tree.Order
	names   []entry
}

// Share makes the branches that are bound next read the same rows, even if those are random or come from a script.
// It returns nil for a plain table, which each branch had better scan for itself.
func (b *Binder) Share(multi *syntax.MultiInsert) *tree.Shared {
	rows, names := b.from(multi.From, &scope{with: multi.With})
	if scan, ok := rows.relation.(*tree.Scan); ok && scan.Input == nil && scan.Plan.Sample == nil {
		return nil
	}
	b.shared = &sharedFrom{multi.From, &tree.Shared{Input: rows.relation}, rows.order, names}
	return b.shared.rows
}
