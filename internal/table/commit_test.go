package table_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/storage/storagetest"
	"hiveport/internal/table"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

func TestMain(m *testing.M) {
	harness.MostlyWaiting(8)
	m.Run()
}

var statements = map[string]statement{
	"insert": {}, "overwrite": {Overwrite: true}, "load": {Load: true}, "load overwrite": {Load: true, Overwrite: true},
}

// everywhere runs a test on each storage with the embedded catalog, and on HDFS with the metastore.
func everywhere(t *testing.T, test func(*fixture)) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, folder storagetest.Folder) { test(newFixture(t, folder, "")) })
	t.Run("metastore", func(t *testing.T) {
		t.Parallel()
		test(metastoreFixture(t))
	})
}

func metastoreFixture(t *testing.T) *fixture {
	servers.NewHive(t)
	return newFixture(t, storagetest.NewFolder(t, storagetest.Mounts(t), servers.HDFS), servers.Metastore)
}

// harmEachStep runs each statement again and again, harming its first call, then its second, until one runs through.
func (f *fixture) harmEachStep(h harm) {
	f.mustRun(statement{Load: true, Name: "first"})
	before, _ := f.look()
	for kind, s := range statements {
		// The steps of those left out are among the steps of the others.
		if kind == "load" && !f.folder.IsLocal() || kind != "overwrite" && f.Metastore != "" {
			continue
		}
		outcomes := map[bool]int{}
		for n, struck := int32(1), true; struck; n++ {
			s.Name = fmt.Sprint(strings.ReplaceAll(kind, " ", "_"), n)
			f.prepare(s)
			var err error
			if h == kill {
				struck = f.runKilled(s, n)
			} else {
				i := &injector{harm: h, n: n}
				err = f.run(f.warehouse(i), s)
				struck = i.struck()
			}
			now := f.checkWhole(s, before)
			isNew := !slices.Equal(now, before)
			outcomes[isNew]++
			f.checkReport(s, isNew, h == kill && struck, err)
			before = f.keepSmall(now)
		}
		if outcomes[false] == 0 || outcomes[true] < 2 {
			f.Errorf("%s left the table old %d times and new %d times", kind, outcomes[false], outcomes[true])
		}
	}
}

// checkWhole checks a table after a statement that may have been cut short, and returns its rows.
func (f *fixture) checkWhole(s statement, before []string) []string {
	after := s.after(before)
	seen, unread := f.look()
	var hasOld, hasNew bool
	for _, row := range seen {
		isOld, isNew := slices.Contains(before, row), slices.Contains(after, row)
		if !isOld && !isNew {
			f.Fatalf("%s: Hive sees %q, a part of a file", s.Name, row)
		}
		hasOld, hasNew = hasOld || !isNew, hasNew || !isOld
	}
	if hasOld && hasNew {
		f.Fatalf("%s: Hive sees old and new rows together: %q", s.Name, seen)
	}
	var withoutRights []string
	if f.folder.IsLocal() {
		withoutRights = f.scan(f.warehouse(&injector{harm: readOnly}))
	}
	if len(unread) > 0 {
		_, err := f.warehouse(nil).Partitions(f.Context(), f.table, nil)
		servers.Must(f, err)
		seen, unread = f.look()
	}
	if !slices.Equal(seen, before) && !slices.Equal(seen, after) || len(unread) > 0 {
		f.Fatalf("%s: the table held %q, and now holds %q and the leftovers %q", s.Name, before, seen, unread)
	}
	if f.folder.IsLocal() && !slices.Equal(withoutRights, seen) {
		f.Fatalf("%s: one who may not write read %q, not %q", s.Name, withoutRights, seen)
	}
	return seen
}

// checkReport checks that the user was told the truth, and that no file to load has been lost.
func (f *fixture) checkReport(s statement, isNew, killed bool, err error) {
	warned := err != nil && (strings.Contains(err.Error(), " again") && fault.KindOf(err) != fault.Temporary)
	if !killed && (err == nil && !isNew || err != nil && isNew && !warned) {
		f.Fatalf("%s: the table is new: %t, but the statement returned: %v", s.Name, isNew, err)
	}
	if !s.Load {
		return
	}
	switch left := f.folder.Tree("in/" + s.Name); {
	case !isNew && (len(left) != 2 || f.folder.Read("in/"+s.Name+"/file1") != s.Name+"-1\n"):
		f.Fatalf("%s: nothing was loaded, yet the source holds %v", s.Name, left)
	case isNew && len(left) > 0 && (!f.folder.IsLocal() || !killed && err == nil): // local files are deleted last
		f.Fatalf("%s: the files were loaded, yet the source holds %v", s.Name, left)
	}
}

func TestEachCallFails(t *testing.T) { everywhere(t, func(f *fixture) { f.harmEachStep(refuse) }) }

func TestKillAtEachStep(t *testing.T) { everywhere(t, func(f *fixture) { f.harmEachStep(kill) }) }

func localFixture(t *testing.T) *fixture {
	return newFixture(t, storagetest.NewFolder(t, storagetest.Mounts(t), ""), "")
}

func TestEachReplyIsLost(t *testing.T) { localFixture(t).harmEachStep(loseReply) }

// Between the crash and the recovery, others add a file, add one to an old folder, and write one under an old or new name.
func TestRecoveryKeepsWhatOthersWrote(t *testing.T) {
	for n, killed := int32(1), true; killed; n++ {
		f, s := localFixture(t), statement{Load: true, Overwrite: true, Name: "mine"}
		f.mustRun(statement{Load: true, Name: "old"})
		f.folder.Write("t/p=a/union/part", "old-2\n")
		f.prepare(s)
		killed = f.runKilled(s, n)
		servers.Must(t, f.folder.FS.Remove(t.Context(), f.folder.At("t/p=a/file0")))
		for i, name := range []string{"file0", "000000_0", "union/later"} {
			f.folder.Write("t/p=a/"+name, fmt.Sprintf("theirs-%d\n", i))
		}
		rows := strings.Join(f.scan(f.warehouse(nil)), " ")
		rest, kept := strings.CutSuffix(rows, " a/theirs-0 a/theirs-1 a/theirs-2")
		if !kept || !slices.Contains([]string{"a/old-1 a/old-2", "a/mine-0 a/mine-1", "a/mine-1"}, rest) {
			t.Fatalf("killed at step %d, the table holds %s", n, rows)
		}
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	everywhere(t, func(f *fixture) {
		var want []string
		var writers sync.WaitGroup
		for writer := range 4 {
			batch := []statement{{Name: fmt.Sprint("insert", writer)}, {Load: true, Name: fmt.Sprint("load", writer)}}
			want = batch[1].after(batch[0].after(want))
			f.prepare(batch[1])
			writers.Go(func() {
				for _, s := range batch {
					f.runKilled(s, 0)
				}
			})
		}
		if rows := f.scan(f.warehouse(nil)); len(rows)%2 != 0 {
			f.Errorf("a reader saw a part of a statement: %q", rows)
		}
		writers.Wait()
		if rows := f.scan(f.warehouse(nil)); !slices.Equal(rows, want) {
			f.Errorf("got %q, want %q", rows, want)
		}
	})
}

// unlocked is the catalog of a process whose lock is broken when the injector strikes.
type unlocked struct {
	catalog.Catalog
	*injector
}

func (unlocked) Lock(context.Context, *catalog.Table, catalog.LockMode) (func(), error) {
	return func() {}, nil
}

func (u unlocked) CheckLock(context.Context, *catalog.Table) error {
	if u.struck() {
		return errInjected
	}
	return nil
}

// A writer stands still at each step in turn, while another takes its lock and writes.
func TestWriterThatLostItsLock(t *testing.T) {
	for _, slow := range []statement{{Name: "slow"}, {Name: "slow", Overwrite: true}, {Name: "slow", Load: true}} {
		for n := int32(1); ; n++ {
			f, other := localFixture(t), statement{Name: "other", Overwrite: slow.Overwrite}
			f.prepare(slow)
			i := &injector{n: n, before: func() { f.mustRun(other) }}
			w := f.warehouse(i)
			w.Catalog = unlocked{w.Catalog, i}
			err := f.run(w, slow)
			if !i.struck() {
				break
			}
			want := other.after(nil)
			if err == nil || strings.Contains(err.Error(), "again") && !strings.Contains(err.Error(), "wholly old") {
				want = other.after(slow.after(nil))
			}
			rows := f.scan(f.warehouse(nil))
			if _, unread := f.look(); !slices.Equal(rows, want) || len(unread) > 0 {
				t.Errorf("%v, stopped at step %d, returned %v; the table holds %q and the leftovers %q", slow, n, err, rows, unread)
			}
		}
	}
}

// The same, for files that take the names of those which they replace.
func TestLoadThatLostItsLock(t *testing.T) {
	slow := statement{Name: "slow", Load: true, Overwrite: true}
	for n := int32(1); ; n++ {
		f, first, other := localFixture(t), statement{Name: "first", Load: true}, statement{Name: "other"}
		f.mustRun(first)
		f.prepare(slow)
		i := &injector{n: n, before: func() { f.mustRun(other) }}
		w := f.warehouse(i)
		w.Catalog = unlocked{w.Catalog, i}
		err := f.run(w, slow)
		if !i.struck() {
			break
		}
		rows := f.scan(f.warehouse(nil))
		if !slices.Equal(rows, other.after(slow.after(nil))) && (err == nil || !slices.Equal(rows, other.after(first.after(nil)))) {
			t.Errorf("stopped at step %d, it returned %v; the table holds %q", n, err, rows)
		}
	}
}

// meddling is a catalog in which something happens just before a lock is granted.
type meddling struct {
	catalog.Catalog
	meddle func()
}

func (m meddling) Lock(ctx context.Context, t *catalog.Table, mode catalog.LockMode) (func(), error) {
	m.meddle()
	return m.Catalog.Lock(ctx, t, mode)
}

func TestTruncateEmptiesPartitions(t *testing.T) {
	f := localFixture(t)
	f.mustRun(statement{Name: "first"})
	servers.Must(t, f.warehouse(nil).Truncate(t.Context(), f.table, nil))
	if rows := f.scan(f.warehouse(nil)); len(rows) > 0 {
		t.Errorf("the table holds %q", rows)
	}
}

func TestPartitionAlteredDuringInsert(t *testing.T) {
	f := localFixture(t)
	w, altered := f.warehouse(nil), &catalog.Partition{Values: []string{"a"}, Layout: f.table.Layout}
	altered.Location += "/p=a"
	altered.SerDeProperties = map[string]string{"field.delim": "-"}
	w.Catalog = meddling{w.Catalog, func() { servers.Must(t, f.catalog.PutPartitions(t.Context(), f.table, []*catalog.Partition{altered})) }}
	err := f.run(w, statement{Name: "late"})
	if rows := f.scan(f.warehouse(nil)); !errors.Is(err, table.ErrAltered) || len(rows) > 0 {
		t.Errorf("it returned %v, and the table holds %q", err, rows)
	}
}

// The other host knows nothing of the dead process, so it must wait until the lock's heartbeats have been missing for long enough.
func TestLockOfAnotherHostIsBroken(t *testing.T) {
	t.Parallel()
	f, s := metastoreFixture(t), statement{Name: "far"}
	const justCommitted = 2
	if !f.runKilled(s, justCommitted, "TMPDIR="+t.TempDir()) {
		t.Fatal("it was not killed")
	}
	start := time.Now()
	if rows := f.scan(f.warehouse(nil)); !slices.Equal(rows, s.after(nil)) || time.Since(start) < 5*time.Second {
		t.Errorf("after %s the table holds %q", time.Since(start), rows)
	}
}

func TestForgedIntentReachesNothingOutside(t *testing.T) {
	f := localFixture(t)
	f.mustRun(statement{Load: true, Name: "old"})
	f.folder.Write("outside/file", "precious")
	f.folder.Write("t/p=a/.hiveport-x-new-0", "planted")
	f.folder.Write("t/.hiveport/x.staging", fmt.Sprintf(`{"version":1,"changes":[{"partition":["a"],"new":["n"],"sources":[%q]}]}`, f.folder.At("outside/planted")))
	f.scan(f.warehouse(nil))
	f.folder.Write("t/.hiveport/y.committed", `{"version":1,"changes":[{"partition":["a"],"old":[{"Name":"../../outside","IsFolder":true}]}]}`)
	if _, err := f.warehouse(nil).NewScan(t.Context(), f.table, table.Env{}, nil, nil); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
	if outside := f.folder.Tree("outside"); len(outside) != 1 {
		t.Errorf("outside the table there is %v", outside)
	}
}

func TestFileReplacedDuringQuery(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, folder storagetest.Folder) {
		f := newFixture(t, folder, "")
		f.mustRun(statement{Load: true, Name: "old"})
		scan, err := f.warehouse(nil).NewScan(t.Context(), f.table, table.Env{}, nil, nil)
		servers.Must(t, err)
		f.mustRun(statement{Load: true, Overwrite: true, Name: "much_longer"})
		reader, err := scan.Open(t.Context(), 0, []int{0})
		servers.Must(t, err)
		_, err = reader.Next()
		if err = errors.Join(err, reader.Close()); fault.KindOf(err) != fault.Temporary {
			t.Errorf("got %v", err)
		}
	})
}

func TestRewriteInPlaceKeepsAppends(t *testing.T) {
	f := localFixture(t)
	f.mustRun(statement{Load: true, Name: "old"})
	for _, appended := range []bool{true, false} {
		w := f.warehouse(nil)
		scan, err := w.NewScan(t.Context(), f.table, table.Env{}, nil, nil)
		servers.Must(t, err)
		insert, err := w.NewInsert(t.Context(), f.table, table.Env{}, table.InsertOptions{Overwrite: true, Static: []string{"a"}})
		servers.Must(t, err)
		insert.ComesFrom(scan)
		if appended {
			f.mustRun(statement{Load: true, Name: "late"})
		}
		err = insert.Commit(t.Context())
		if rows := f.scan(w); appended != (fault.KindOf(err) == fault.Temporary) || appended != (len(rows) == 4) {
			t.Errorf("appended: %t; got %v and %q", appended, err, rows)
		}
	}
}

func TestLoadNamesThatHDFSRefuses(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, folder storagetest.Folder) {
		f, from := newFixture(t, folder, ""), storagetest.NewFolder(t, storagetest.Mounts(t), "")
		for _, name := range []string{"12:00.log", ":", strings.Repeat("数", 85), "\xff"} {
			from.Write(name, "row\n")
		}
		for range 2 {
			_, err := f.warehouse(nil).Load(t.Context(), f.table, table.Env{}, table.LoadOptions{From: from.Location, Partition: []string{"a"}})
			servers.Must(t, err)
		}
		if rows, unread := f.look(); len(rows) != 8 || len(unread) > 0 {
			t.Errorf("Hive sees %q, but not %q", rows, unread)
		}
	})
}
