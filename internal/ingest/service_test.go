package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/catalog/sqlite"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/ingest"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/scratch"
	"hiveport/internal/state"
	"hiveport/internal/storage"
	"hiveport/internal/storage/local"
	"hiveport/internal/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// hookedFS calls a hook before and after each change, either of which may fail it.
type hookedFS struct {
	local.FS
	hook func(call, path string) error
}

func (h hookedFS) around(call, path string, change func() error) error {
	if err := h.hook(call, path); err != nil {
		return err
	}
	return errors.Join(change(), h.hook("after "+call, path))
}

func (h hookedFS) Put(ctx context.Context, from storage.Upload, path string) error {
	return h.around("put", path, func() error { return h.FS.Put(ctx, from, path) })
}

func (h hookedFS) Rename(ctx context.Context, from, to string) error {
	return h.around("rename", to, func() error { return h.FS.Rename(ctx, from, to) })
}

func (h hookedFS) Remove(ctx context.Context, path string) error {
	return h.around("remove", path, func() error { return h.FS.Remove(ctx, path) })
}

func (h hookedFS) RemoveAll(ctx context.Context, path string) error {
	return h.around("remove", path, func() error { return h.FS.RemoveAll(ctx, path) })
}

// home has the text table default.t (v string), partitioned by p.
type home struct {
	t              *testing.T
	folder, ofRows string
	catalog        *sqlite.Catalog
	ledger         *state.Ledger
}

func newHome(t *testing.T) *home {
	h := &home{t: t, folder: t.TempDir()}
	h.ofRows = filepath.Join(h.folder, "t")
	h.catalog = must(sqlite.Open(t.Context(), h.folder, storage.Local(h.folder)))
	h.ledger = must(state.OpenLedger(t.Context(), h.folder))
	t.Cleanup(func() { _, _ = h.catalog.Close(), h.ledger.Close() })
	text, classes := column.Of(column.String), table.StoredAs["textfile"]
	err := h.catalog.CreateTable(t.Context(), &catalog.Table{Database: "default", Name: "t", PartitionKeys: []column.Field{{Name: "p", Type: text}},
		Layout: catalog.Layout{Location: storage.Local(h.ofRows).String(), Columns: []column.Field{{Name: "v", Type: text}},
			InputFormat: classes.InputFormat, SerDe: classes.SerDe}})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// process stands for one gateway.
type process struct {
	*ingest.Service
	tables  *ingest.Tables
	scratch *scratch.Folder
	commits atomic.Int64
}

func (h *home) start(hook func(call, path string) error) *process {
	p := &process{scratch: must(scratch.New(filepath.Join(h.folder, "tmp")))}
	h.t.Cleanup(func() { _ = p.scratch.Remove() })
	warehouse := &table.Warehouse{Catalog: h.catalog, Scratch: p.scratch.Path,
		Mount: func(storage.Location) (storage.FS, error) { return hookedFS{hook: hook}, nil }}
	p.tables = &ingest.Tables{Warehouse: warehouse, Define: func(ctx context.Context, d ingest.Definition) (*catalog.Table, error) {
		t, err := h.catalog.Table(ctx, "default", "t")
		t.Name, t.Location = d.Table, storage.Local(filepath.Join(h.folder, d.Table)).String()
		return t, err
	}}
	p.Service = ingest.NewService(p.tables, h.ledger, slog.New(slog.DiscardHandler),
		func(int, time.Duration) { p.commits.Add(1) })
	return p
}

func noFaults(string, string) error { return nil }

// request has rows written as "partition/value".
func request(key string, overwrite bool, rows ...string) *ingest.Request {
	r := &ingest.Request{Order: ingest.Order{Database: "default", Table: "t", Overwrite: overwrite}, Key: key,
		Reserve: func(int64) error { return nil }}
	for _, row := range rows {
		partition, value, _ := strings.Cut(row, "/")
		r.Body = fmt.Appendf(r.Body, `{"p":%q,"v":%q}`+"\n", partition, value)
	}
	return r
}

// rows returns what Hive would see, in the registered partitions.
func (h *home) rows() string {
	t := must(h.catalog.Table(h.t.Context(), "default", "t"))
	var rows []string
	for _, name := range must(h.catalog.PartitionNames(h.t.Context(), t)) {
		for _, file := range must(filepath.Glob(filepath.Join(h.ofRows, name, "[^._]*"))) {
			for value := range strings.FieldsSeq(string(must(os.ReadFile(file)))) {
				rows = append(rows, name[len("p="):]+"/"+value)
			}
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func (h *home) wantTidy(when string) {
	h.t.Helper()
	_ = filepath.WalkDir(h.ofRows, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() && strings.Contains(path, "/.hiveport") {
			h.t.Errorf("%s: %s is left", when, path)
		}
		return nil
	})
	if batches := must(h.ledger.Batches(h.t.Context())); len(batches) > 0 {
		h.t.Errorf("%s: the ledger holds %d batches", when, len(batches))
	}
}

func TestACrashAtAnyStepLeavesEachRequestWrittenOnce(t *testing.T) {
	for overwrite, want := range map[bool]string{false: "a/new a/old b/new", true: "a/new b/new"} {
		for step, crashed := int64(1), true; crashed; step++ {
			h, when := newHome(t), fmt.Sprintf("overwrite=%t, step %d", overwrite, step)
			must(h.start(noFaults).Submit(t.Context(), request("", false, "a/old")))
			// From the crash on, the process can change neither the files nor, its context having ended, the databases.
			ctx, crash := context.WithCancel(t.Context())
			var calls atomic.Int64
			dying := h.start(func(string, string) error {
				if calls.Add(1) == step {
					crash()
				}
				return ctx.Err()
			})
			_, err := dying.Submit(ctx, request("k", overwrite, "a/new", "b/new"))
			crashed = calls.Load() >= step
			if crash(); !crashed && err != nil {
				t.Fatalf("%s: %v", when, err)
			}
			if got := h.rows(); overwrite && strings.Contains(got, "a/new a/old") {
				t.Errorf("%s: old and new rows together: %s", when, got)
			}
			_ = dying.scratch.Remove()

			next := h.start(noFaults)
			promised := err == nil || errors.Is(err, ingest.ErrUnsettled) && !overwrite
			if step%2 == 0 { // a request must not depend on the sweep having come first
				must(0, next.Sweep(t.Context()))
				if got := h.rows(); got != want && (got != "a/old" || promised) {
					t.Errorf("%s: the answer was %v, and after the restart the table holds %s", when, err, got)
				}
			}
			outcome := must(next.Submit(t.Context(), request("k", overwrite, "a/new", "b/new")))
			if got := h.rows(); got != want || string(outcome.JSON) != `{"rows":2,"table":"default.t","partitions":["p=a","p=b"]}` {
				t.Errorf("%s: the table holds %s, and the answer is %s", when, got, outcome.JSON)
			}
			must(next.Submit(t.Context(), request("", false, "c/later")))
			must(0, next.Sweep(t.Context()))
			h.wantTidy(when)
		}
	}
}

func TestAnAnswerIsTrueWhicheverCallFails(t *testing.T) {
	for overwrite, written := range map[bool]string{false: "a/new a/old", true: "a/new"} {
		for step, failed := int64(1), true; failed; step++ {
			h := newHome(t)
			must(h.start(noFaults).Submit(t.Context(), request("", false, "a/old")))
			var calls atomic.Int64
			p := h.start(func(string, string) error {
				if calls.Add(1) == step {
					return fault.Temporary.Errorf("the storage is down")
				}
				return nil
			})
			want := written
			_, err := p.Submit(t.Context(), request("", overwrite, "a/new"))
			if failed = calls.Load() >= step; err != nil {
				want = "a/old"
			}
			seen := h.rows()
			if must(0, p.Sweep(t.Context())); seen != want || h.rows() != want {
				t.Errorf("overwrite=%t, step %d: the answer was %v, and the table held %s and then %s", overwrite, step, err, seen, h.rows())
			}
		}
	}
}

// submitAll sends requests at once.
func submitAll(t *testing.T, to func(i int) *process, requests ...*ingest.Request) ([]ingest.Outcome, []error) {
	outcomes, failures := make([]ingest.Outcome, len(requests)), make([]error, len(requests))
	var all sync.WaitGroup
	for i, r := range requests {
		all.Go(func() { outcomes[i], failures[i] = to(i).Submit(t.Context(), r) })
	}
	all.Wait()
	return outcomes, failures
}

func TestRequestsShareCommitsButNotFailures(t *testing.T) {
	h := newHome(t)
	const count = 200
	var decoded sync.WaitGroup
	decoded.Add(count)
	p := h.start(func(_, path string) error {
		if decoded.Wait(); strings.Contains(path, "p=locked") {
			return fs.ErrPermission
		}
		return nil
	})
	var requests []*ingest.Request
	var want []string
	for i := range count {
		row := fmt.Sprintf("a/%03d", i)
		r := map[int]*ingest.Request{7: request("", false, "a/lost", "a/two\nlines"), 8: request("", false, "a/lost", "locked/x")}[i%100]
		if r == nil {
			r, want = request("", false, row), append(want, row)
		}
		arrived := sync.OnceFunc(decoded.Done)
		r.Reserve = func(int64) error { arrived(); return nil }
		requests = append(requests, r)
	}
	_, failures := submitAll(t, func(int) *process { return p }, requests...)
	for i, err := range failures {
		mistake, _ := errors.AsType[*decode.Mistake](err)
		if ok := map[int]bool{7: mistake != nil && mistake.Row == 2 && mistake.Column == "v", 8: errors.Is(err, fs.ErrPermission)}; !ok[i%100] &&
			(err != nil || i%100 == 7 || i%100 == 8) {
			t.Errorf("request %d: %v", i, err)
		}
	}
	if got := h.rows(); got != strings.Join(want, " ") || p.commits.Load() > count/5 {
		t.Errorf("%d commits wrote %s", p.commits.Load(), got)
	}
}

func TestOneKeyIsWrittenOnceByTwoGatewaysAtOnce(t *testing.T) {
	h := newHome(t)
	gateways := []*process{h.start(noFaults), h.start(noFaults)}
	var requests []*ingest.Request
	for i := range 40 {
		requests = append(requests, request(fmt.Sprint("k", i/8), false, fmt.Sprint("a/", i/8)))
	}
	outcomes, failures := submitAll(t, func(i int) *process { return gateways[i%2] }, requests...)
	firsts := slices.DeleteFunc(outcomes, func(o ingest.Outcome) bool { return o.Replayed })
	if got := h.rows(); errors.Join(failures...) != nil || len(firsts) != 5 || got != "a/0 a/1 a/2 a/3 a/4" {
		t.Errorf("%d first answers, the rows %s, and %v", len(firsts), got, errors.Join(failures...))
	}
	if _, err := gateways[0].Submit(t.Context(), request("k0", false, "a/other")); !errors.Is(err, ingest.ErrKeyReused) {
		t.Errorf("another request with the key gave %v", err)
	}
}

func TestAnOverwriteWaitsForTheAppendBeforeIt(t *testing.T) {
	h := newHome(t)
	uploading, goOn := make(chan struct{}), make(chan struct{})
	var first sync.Once
	p := h.start(func(string, string) error {
		stall := false
		if first.Do(func() { stall = true }); stall {
			close(uploading)
			<-goOn
		}
		return nil
	})
	var both sync.WaitGroup
	both.Go(func() { must(p.Submit(t.Context(), request("", false, "a/before", "b/kept"))) })
	<-uploading
	must(p.Submit(t.Context(), request("", false, "b/overtook"))) // appends overlap
	both.Go(func() { must(p.Submit(t.Context(), request("", true, "a/new"))) })
	time.Sleep(50 * time.Millisecond) // in which an overwrite that did not wait would finish
	close(goOn)
	if both.Wait(); h.rows() != "a/new b/kept b/overtook" {
		t.Errorf("the table holds %s", h.rows())
	}
}

func TestASmallRequestInAnotherEncodingTakesLittleMemory(t *testing.T) {
	target := decode.NewTarget([]column.Field{{Name: "v", Type: column.Of(column.String)}}, nil, nil)
	var before, after runtime.MemStats
	var got string
	runtime.ReadMemStats(&before)
	must(0, decode.Read(t.Context(), decode.Input{Text: []byte("v\ncaf\xe9\n")}, decode.Options{Encoding: "latin1"}, target,
		decode.Sink{Rows: func(block *decode.Block) error {
			got = string(block.Vectors[0].Bytes[0])
			return nil
		}}))
	if runtime.ReadMemStats(&after); got != "café" || after.TotalAlloc-before.TotalAlloc > 512<<10 {
		t.Errorf("%q took %d bytes", got, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestARequestThatCreatesItsTableReservesItsRowsOnce(t *testing.T) {
	p := newHome(t).start(noFaults)
	var held [2]int64
	for i := range held {
		r := request("", false, "a/x")
		r.Table, r.Create, r.Reserve = "fresh", "text", func(bytes int64) error { held[i] += bytes; return nil }
		must(p.Submit(t.Context(), r))
	}
	if held[0] != held[1] {
		t.Errorf("the first request held %d bytes, and the second %d", held[0], held[1])
	}
}

func TestABatchThatAnotherGatewayClearedAwayIsNotAcknowledged(t *testing.T) {
	h := newHome(t)
	other := h.start(noFaults)
	var mistaken *process
	mistaken = h.start(func(call, _ string) error {
		if call != "after put" {
			return nil
		}
		// Without its scratch folder, which a cleaner may delete, a gateway passes for dead.
		return errors.Join(os.RemoveAll(mistaken.scratch.Path), other.Sweep(t.Context()))
	})
	if _, err := mistaken.Submit(t.Context(), request("", false, "a/x")); err == nil || h.rows() != "" {
		t.Errorf("the answer was %v, and the table holds %q", err, h.rows())
	}
}
