package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/catalog/metastore"
	"hiveport/internal/catalog/sqlite"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/hadoop/kerberos"
	"hiveport/internal/storage"
	"hiveport/test/servers"
)

func openMetastore(t *testing.T, uris string, site hadoop.Site) catalog.Catalog {
	c, err := metastore.New(&hadoop.Config{Site: site, Kerberos: &kerberos.Login{}, Retries: 5}, uris)
	servers.Must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestEmbedded(t *testing.T) {
	c, err := sqlite.Open(t.Context(), t.TempDir(), storage.Local(t.TempDir()))
	servers.Must(t, err)
	defer c.Close()
	checkContract(t, c)
}

// All start at once, which t.Parallel would not allow: each spends most of its time starting, on one core.
func TestEachMetastore(t *testing.T) {
	servers.NeedsJVM(t)
	var all sync.WaitGroup
	defer all.Wait()
	run := func(release string, test func(*testing.T)) { all.Go(func() { t.Run(release, test) }) }
	run("4.0.1", func(t *testing.T) {
		servers.NewHive(t)
		checkContract(t, openMetastore(t, servers.Metastore, hadoop.Site{}))
	})
	for release, site := range map[string]hadoop.Site{
		"2.1.1": {},
		"2.3.9": {"hive.metastore.thrift.framed.transport.enabled": "true"},
		"3.1.3": {"hive.metastore.thrift.compact.protocol.enabled": "true"},
	} {
		run(release, func(t *testing.T) {
			port := servers.FreePort()
			args := []string{"up", release, port}
			for key, value := range site {
				args = append(args, key+"="+value)
			}
			t.Cleanup(func() { _, _ = servers.Script("metastore", "down", release) })
			_, err := servers.Script("metastore", args...)
			servers.Must(t, err)
			checkContract(t, openMetastore(t, "thrift://127.0.0.1:"+port, site))
		})
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

// gives returns a check of a call's two results.
func gives[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func newTable(t *testing.T, db string) *catalog.Table {
	nested, err := column.ParseType("map<string,array<decimal(9,2)>>")
	servers.Must(t, err)
	return &catalog.Table{Database: db, Name: "orders", External: true, Owner: "tester",
		Layout: catalog.Layout{Location: "file:" + t.TempDir(), Columns: []column.Field{{Name: "prices", Type: nested, Comment: "by shop"}},
			InputFormat: "org.apache.hadoop.mapred.TextInputFormat", OutputFormat: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
			SerDe: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", SerDeProperties: map[string]string{"field.delim": "\t"}},
		PartitionKeys: []column.Field{{Name: "day", Type: column.Of(column.String)}}, Properties: map[string]string{"own": "kept"}}
}

func checkContract(t *testing.T, c catalog.Catalog) {
	ctx := t.Context()
	db := &catalog.Database{Name: servers.UniqueName(), Location: "file:" + t.TempDir(), Comment: "shop", Owner: "tester",
		Properties: map[string]string{"k": "v"}}
	servers.Must(t, c.CreateDatabase(ctx, db))
	wantError(t, c.CreateDatabase(ctx, db), catalog.ErrExists)
	gives(t, db)(c.Database(ctx, db.Name))
	if names, err := c.DatabaseNames(ctx); !slices.Contains(names, db.Name) {
		t.Errorf("the databases are %v, %v", names, err)
	}

	table := newTable(t, db.Name)
	want := table.Layout
	unconstrained := func() {
		if constrained, ok := c.(catalog.Constrained); ok {
			gives(t, "")(constrained.EnforcedConstraint(ctx, table))
		}
	}
	unconstrained()
	servers.Must(t, c.CreateTable(ctx, table))
	unconstrained()
	wantError(t, c.CreateTable(ctx, table), catalog.ErrExists)
	table.Properties["added"] = "too"
	servers.Must(t, c.AlterTable(ctx, table))
	table, err := c.Table(ctx, db.Name, table.Name)
	if err != nil || fmt.Sprint(table.Layout) != fmt.Sprint(want) || !table.External || table.Properties["own"]+table.Properties["added"] != "kepttoo" {
		t.Fatalf("got %+v, %v", table, err)
	}
	view := &catalog.Table{Database: db.Name, Name: "all_orders", Owner: "tester", Layout: catalog.Layout{Columns: table.Columns},
		View: &catalog.View{Original: "select 1", Expanded: "SELECT 1"}}
	servers.Must(t, c.CreateTable(ctx, view))
	if found, err := c.Table(ctx, db.Name, view.Name); err != nil || *found.View != (catalog.View{Original: "select 1", Expanded: "SELECT 1"}) {
		t.Errorf("got %+v, %v", found, err)
	}
	gives(t, []string{"all_orders", "orders"})(c.TableNames(ctx, db.Name))
	gives(t, []string{"all_orders"})(c.ViewNames(ctx, db.Name))

	checkPartitions(t, c, table)
	checkLocks(t, c, table)
	checkStatistics(t, c, db.Name)
	checkFunctions(t, c, db.Name)
	checkRenames(t, c, db.Name)
	db.Properties["k"], db.Owner = "w", "heir"
	servers.Must(t, c.AlterDatabase(ctx, db))
	gives(t, db)(c.Database(ctx, db.Name))

	servers.Must(t, errors.Join(c.DropTable(ctx, table), c.DropTable(ctx, view)))
	wantError(t, c.DropTable(ctx, table), catalog.ErrNotFound)
	_, err = c.Table(ctx, db.Name, table.Name)
	wantError(t, err, catalog.ErrNotFound)
	servers.Must(t, c.DropDatabase(ctx, db.Name))
	_, err = c.Database(ctx, db.Name)
	wantError(t, err, catalog.ErrNotFound)
}

func checkPartitions(t *testing.T, c catalog.Catalog, table *catalog.Table) {
	ctx := t.Context()
	var partitions []*catalog.Partition
	var names []string
	for i, value := range []string{"1", "a/b=c %+;?#", "数据"} {
		partition := &catalog.Partition{Values: []string{value}, Layout: table.Layout}
		partition.Location += fmt.Sprint("/", i)
		partitions, names = append(partitions, partition), append(names, catalog.PartitionName(table.PartitionKeys, partition.Values))
	}
	servers.Must(t, c.PutPartitions(ctx, table, partitions[:2]))
	partitions[1].Location += "moved"
	servers.Must(t, c.PutPartitions(ctx, table, partitions[1:]))
	gives(t, names)(c.PartitionNames(ctx, table))
	gives(t, []*catalog.Partition{partitions[2], partitions[1]})(c.Partitions(ctx, table, []string{names[2], "day=none", names[1]}))
	servers.Must(t, c.ForgetStatistics(ctx, table, []string{names[0], "day=none"}))
	if watched, ok := c.(catalog.Watched); ok {
		servers.Must(t, watched.Announce(ctx, table, []catalog.Written{{Values: []string{"1"}, Added: []string{table.Location + "/0/a"}, Files: 1}}))
	}
	servers.Must(t, c.DropPartitions(ctx, table, []string{names[1], "day=none"}))
	gives(t, []string{names[0], names[2]})(c.PartitionNames(ctx, table))
}

func checkStatistics(t *testing.T, c catalog.Catalog, db string) {
	ctx, table := t.Context(), newTable(t, db)
	want := map[string]catalog.ColumnStatistics{
		"int": {Min: "-1", Max: "7", Nulls: 1, Distinct: 2}, "bigint": {Nulls: 3}, "double": {Min: "0.5", Max: "1.0E10", Distinct: 3},
		"decimal(9,2)": {Min: "-1.28", Max: "1.28", Distinct: 3}, "date": {Min: "1969-12-31", Max: "2020-01-01", Distinct: 2},
		"timestamp": {Min: "1969-12-31 23:59:59", Max: "2020-01-01 00:00:00", Distinct: 2},
		"string":    {MaxLength: 3, AverageLength: 1.5, Distinct: 2}, "boolean": {Trues: 1, Falses: 2},
	}
	table.Name, table.PartitionKeys, table.Columns = "counted", nil, nil
	counts := &catalog.Statistics{Parameters: map[string]string{"numRows": "3", catalog.AccurateKey: `{"BASIC_STATS":"true"}`},
		Columns: map[string]catalog.ColumnStatistics{}}
	for typeName, counted := range want {
		columnType, err := column.ParseType(typeName)
		servers.Must(t, err)
		name := "a_" + typeName[:3]
		table.Columns, counts.Columns[name] = append(table.Columns, column.Field{Name: name, Type: columnType}), counted
	}
	servers.Must(t, c.CreateTable(ctx, table))
	servers.Must(t, c.PutStatistics(ctx, table, "", counts))
	table, err := c.Table(ctx, db, table.Name)
	servers.Must(t, err)
	for name, counted := range counts.Columns {
		if found, err := c.Statistics(ctx, table, "", name); err != nil || found.Columns[name] != counted || found.Parameters["numRows"] != "3" {
			t.Errorf("%s: got %+v, %v", name, found, err)
		}
	}
	servers.Must(t, c.DropTable(ctx, table))
}

func checkFunctions(t *testing.T, c catalog.Catalog, db string) {
	ctx, function := t.Context(), &catalog.Function{Database: db, Name: "f", Class: "a.B", Owner: "tester",
		Resources: []catalog.Resource{{Kind: "jar", Location: "file:/a.jar"}}}
	servers.Must(t, c.CreateFunction(ctx, function))
	wantError(t, c.CreateFunction(ctx, function), catalog.ErrExists)
	gives(t, []string{"f"})(c.FunctionNames(ctx, db))
	gives(t, "a.B")(c.FunctionClass(ctx, db, "f"))
	servers.Must(t, c.DropFunction(ctx, db, "f"))
	_, err := c.FunctionClass(ctx, db, "f")
	wantError(t, err, catalog.ErrNotFound)
}

func checkRenames(t *testing.T, c catalog.Catalog, db string) {
	ctx, table, other := t.Context(), newTable(t, db), newTable(t, db)
	table.Name, other.Name = "before", "other"
	servers.Must(t, errors.Join(c.CreateTable(ctx, table), c.CreateTable(ctx, other)))
	partition := func(day string) *catalog.Partition {
		p := &catalog.Partition{Values: []string{day}, Layout: table.Layout}
		p.Location += "/day=" + day
		return p
	}
	servers.Must(t, c.PutPartitions(ctx, table, []*catalog.Partition{partition("1"), partition("2")}))
	servers.Must(t, c.MovePartitions(ctx, table, table, map[string]*catalog.Partition{"day=1": partition("3")}))
	servers.Must(t, c.MovePartitions(ctx, table, other, map[string]*catalog.Partition{"day=2": partition("2")}))
	wantError(t, c.RenameTable(ctx, table, other), catalog.ErrExists)
	renamed := *table
	renamed.Name = "after"
	servers.Must(t, c.RenameTable(ctx, table, &renamed))
	gives(t, []string{"day=3"})(c.PartitionNames(ctx, &renamed))
	gives(t, []string{"day=2"})(c.PartitionNames(ctx, other))
	servers.Must(t, errors.Join(c.DropTable(ctx, &renamed), c.DropTable(ctx, other)))
}

func checkLocks(t *testing.T, c catalog.Catalog, table *catalog.Table) {
	lock := func(mode catalog.LockMode) func() {
		unlock, err := c.Lock(t.Context(), table, mode)
		servers.Must(t, err)
		return unlock
	}
	first, second := lock(catalog.Shared), lock(catalog.Shared)
	first()
	brief, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := c.Lock(brief, table, catalog.Exclusive)
	wantError(t, err, context.DeadlineExceeded)
	second()
	lock(catalog.Exclusive)()
}

func TestBrokenLockIsNoticed(t *testing.T) {
	servers.NewHive(t)
	ctx, owners := t.Context(), t.TempDir()
	t.Setenv("TMPDIR", owners)
	slow, other := openMetastore(t, servers.Metastore, hadoop.Site{}), openMetastore(t, servers.Metastore, hadoop.Site{})
	table := newTable(t, servers.UniqueName())
	unlock, err := slow.Lock(ctx, table, catalog.Exclusive)
	servers.Must(t, err)
	defer unlock()
	servers.Must(t, slow.(catalog.Leased).CheckLock(ctx, table))
	// An owner whose file nobody has locked passes for dead.
	files, err := filepath.Glob(owners + "/hiveport-lock-*")
	servers.Must(t, errors.Join(err, os.Remove(files[0]), os.WriteFile(files[0], nil, 0o644)))
	unlock, err = other.Lock(ctx, table, catalog.Exclusive)
	servers.Must(t, err)
	defer unlock()
	servers.Must(t, other.(catalog.Leased).CheckLock(ctx, table))
	if err := slow.(catalog.Leased).CheckLock(ctx, table); fault.KindOf(err) != fault.Temporary {
		t.Errorf("the broken lock gives %v", err)
	}
}

func TestMetastoreFailover(t *testing.T) {
	servers.NewHive(t)
	ctx, relay := t.Context(), servers.NewRelay(t, servers.Metastore)
	down := servers.NewRelay(t, "thrift://"+relay.Address)
	down.CutAfter(1)
	c := openMetastore(t, "thrift://"+down.Address+",thrift://"+relay.Address, hadoop.Site{"hive.metastore.sasl.enabled": "false"})
	db := &catalog.Database{Name: servers.UniqueName(), Location: "file:" + t.TempDir(), Owner: "tester"}
	table := newTable(t, db.Name)
	steps := []struct {
		method string
		call   func() error
	}{
		{"create_database", func() error { return c.CreateDatabase(ctx, db) }},
		{"create_table", func() error { return c.CreateTable(ctx, table) }},
		{"add_partitions_req", func() error {
			return c.PutPartitions(ctx, table, []*catalog.Partition{{Values: []string{"1"}, Layout: table.Layout}})
		}},
		{"\x04lock", func() error {
			brief, cancel := context.WithTimeout(ctx, 15*time.Second) // less than a lease
			defer cancel()
			unlock, err := c.Lock(brief, table, catalog.Exclusive)
			if err == nil {
				unlock()
			}
			return err
		}},
		{"drop_table", func() error { return c.DropTable(ctx, table) }},
		{"drop_database", func() error { return c.DropDatabase(ctx, db.Name) }},
	}
	for _, step := range steps {
		relay.LoseReply(step.method)
		if err := step.call(); err != nil {
			t.Errorf("%q, with its reply lost: %v", step.method, err)
		}
	}
	if down.Broken() == 0 || relay.Broken() < len(steps) {
		t.Errorf("only %d and %d connections were broken", down.Broken(), relay.Broken())
	}
}
