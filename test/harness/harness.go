// Package harness runs the real hiveport binary for end-to-end tests.
package harness

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var buildFolder string

// Main is the TestMain of a package that uses the harness.
func Main(m *testing.M) {
	var err error
	if buildFolder, err = os.MkdirTemp("", "hiveport-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildFolder)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(buildFolder, "hiveport")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", binary, "hiveport/cmd/hiveport").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build hiveport: %w\n%s", err, out)
	}
	return binary, nil
})

// NoCluster keeps a run on an edge node away from the real cluster.
var NoCluster = []string{"HADOOP_CONF_DIR=", "HADOOP_HOME=", "HIVE_CONF_DIR=", "HIVE_HOME=",
	"HIVEPORT_METASTORE=", "HIVEPORT_ENGINE=", "HIVEPORT_WAREHOUSE=", "HIVEPORT_HDFS_VIA=", "HIVEPORT_KEYTAB=", "KRB5CCNAME=" + os.DevNull}

// Hiveport is the binary with a home and a working folder of its own.
type Hiveport struct {
	Home, Folder string
	Env          []string // added to the environment

	t      testing.TB
	binary string
}

// Result is the outcome of one run.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// New returns a hiveport with an empty home, in the time zone UTC.
func New(t testing.TB) *Hiveport {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return &Hiveport{Home: t.TempDir(), Folder: t.TempDir(), t: t, binary: binary}
}

// Command returns a run that has not been started, and that ends with the test.
func (h *Hiveport) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.t.Context(), h.binary, args...)
	cmd.Dir = h.Folder
	cmd.Env = slices.Concat(os.Environ(), NoCluster, []string{"HIVEPORT_HOME=" + h.Home, "TZ=UTC"}, h.Env)
	return cmd
}

// Run runs hiveport to its end.
func (h *Hiveport) Run(args ...string) Result {
	h.t.Helper()
	return h.Finish(h.Command(args...))
}

// Finish runs a Command to its end.
func (h *Hiveport) Finish(cmd *exec.Cmd) Result {
	h.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		h.t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// MustRun is Run that fails the test unless the exit code is 0.
func (h *Hiveport) MustRun(args ...string) Result {
	h.t.Helper()
	result := h.Run(args...)
	if result.Code != 0 {
		h.t.Fatalf("hiveport %q exited %d:\n%s", args, result.Code, result.Stderr)
	}
	return result
}

// SQL runs a script that must succeed, and returns its rows.
func (h *Hiveport) SQL(script string) string {
	h.t.Helper()
	cmd := h.Command()
	cmd.Stdin = strings.NewReader(script)
	result := h.Finish(cmd)
	if result.Code != 0 {
		h.t.Fatalf("%.2000s\nexited %d:\n%s", script, result.Code, result.Stderr)
	}
	return result.Stdout
}

// Fails runs hiveport, and checks its exit code and that standard error holds the message.
func (h *Hiveport) Fails(code int, message string, args ...string) Result {
	h.t.Helper()
	result := h.Run(args...)
	if result.Code != code || !strings.Contains(result.Stderr, message) {
		h.t.Errorf("hiveport %q: want exit %d and %q, got %d and:\n%s", args, code, message, result.Code, result.Stderr)
	}
	return result
}

// Write makes a file, with its folders, in the working folder, and returns its absolute path.
func (h *Hiveport) Write(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.Folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// MostlyWaiting lets this many parallel tests run at once, however few the cores, unless -parallel says otherwise.
func MostlyWaiting(tests int) {
	if err := flag.Set("test.parallel", fmt.Sprint(tests)); err != nil { // the command line is read later
		panic(err)
	}
}
