// Package cluster tests --engine and --distribute against a real HiveServer2 and a real Spark cluster.
package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hiveport/internal/push"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

func TestMain(m *testing.M) {
	servers.SparkEngine.ShortLived = true
	harness.MostlyWaiting(32) // for their turn on an engine
	harness.Main(m)
	if err := errors.Join(servers.HiveEngine.Stop(), servers.SparkEngine.Stop()); err != nil {
		panic(err)
	}
}

// client is hiveport with an engine.
type client struct {
	*harness.Hiveport
	t   *testing.T
	url string
}

// turns give each engine to one test at a time, since tests fill its cores and kill its nodes. The two work side by side.
var turns = map[*servers.Engine]*sync.Mutex{servers.HiveEngine: {}, servers.SparkEngine: {}}

// newClient makes the test parallel, and calls each of first before it waits for the engine.
func newClient(t *testing.T, engine *servers.Engine, first ...func()) *client {
	t.Helper()
	servers.NeedsJVM(t)
	t.Parallel()
	for _, prepare := range first {
		prepare()
	}
	turns[engine].Lock()
	t.Cleanup(turns[engine].Unlock)
	servers.Must(t, engine.Start())
	c := &client{harness.New(t), t, engine.URL()}
	c.Env = []string{"HIVEPORT_ENGINE=" + engine.URL()}
	t.Cleanup(func() {
		if left := c.scratchFolders(); len(left) > 0 {
			t.Errorf("scratch folders are left: %v", left)
		}
	})
	return c
}

// onBoth runs a test on the two engines, side by side.
func onBoth(t *testing.T, test func(t *testing.T, c *client)) {
	t.Parallel()
	for engine := range turns {
		t.Run(engine.Name, func(t *testing.T) { test(t, newClient(t, engine)) })
	}
}

func (c *client) scratchFolders() []string {
	folders, _ := filepath.Glob(filepath.Join(c.Home, "cluster", "hiveport-scratch-*"))
	return folders
}

// table makes a table on the engine from files of text, in Hive's default delimiters.
func (c *client) table(columns string, files ...string) string {
	c.t.Helper()
	name := servers.UniqueName()
	for i, content := range files {
		c.Write(fmt.Sprint(name, "/", i), content)
	}
	c.SQL(fmt.Sprintf("create external table %s (%s) stored as textfile location 'file:%s'", name, columns, filepath.Join(c.Folder, name)))
	return name
}

// users is a table of (id, name) in two files, where the name of 7 is user7.
func (c *client) users(rows int) string {
	var files [2]strings.Builder
	for id := range rows {
		fmt.Fprintf(&files[id%2], "%d\x01user%[1]d\n", id)
	}
	return c.table("id int, name string", files[0].String(), files[1].String())
}

// report runs a command that ends with this code, and returns its summary.
func (c *client) report(code int, args ...string) (report push.Report) {
	c.t.Helper()
	result := c.Run(append(args, "--json")...)
	lines := strings.Split(strings.TrimSpace(result.Stdout), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &report); err != nil || result.Code != code {
		c.t.Fatalf("hiveport %q exited %d, not %d:\n%s%s", args, result.Code, code, result.Stdout, result.Stderr)
	}
	return report
}

// begin starts a command, and returns once it has got as far as reached says.
func (c *client) begin(reached func() bool, args ...string) (process *os.Process, wait func() harness.Result) {
	c.t.Helper()
	cmd, stderr, ended := c.Command(args...), &strings.Builder{}, make(chan struct{})
	cmd.Stderr = stderr
	servers.Must(c.t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code tells
		close(ended)
	}()
	wait = func() harness.Result {
		<-ended
		return harness.Result{Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
	defer time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	for !reached() {
		select {
		case <-ended:
			if !reached() { // as it may have since the last look
				c.t.Fatalf("hiveport %q did not get that far: %+v", args, wait())
			}
		case <-time.After(20 * time.Millisecond):
		}
	}
	return cmd.Process, wait
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// filesWith returns the small files below a folder that hold a text.
func filesWith(folder, text string) (found []string) {
	_ = filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, _ error) error { // files come and go meanwhile
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		if about, err := entry.Info(); err == nil && about.Size() < 20<<20 {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
				found = append(found, path)
			}
		}
		return nil
	})
	return found
}
