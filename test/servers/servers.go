// Package servers starts the real servers that judge hiveport, on loopback, and talks to them.
// The scripts beside it install a server on first use. A server that cannot start fails the test.
package servers

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Script runs one of the scripts in this folder and returns what it printed.
func Script(name string, args ...string) (string, error) { return ScriptWith(nil, name, args...) }

func scriptCommand(env []string, name string, args ...string) *exec.Cmd {
	_, thisFile, _, _ := runtime.Caller(0)
	cmd := exec.Command(filepath.Join(filepath.Dir(thisFile), name), args...)
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

// ScriptWith is Script with more in its environment.
func ScriptWith(env []string, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := scriptCommand(env, name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// NeedsJVM leaves a test out of "go test -short".
func NeedsJVM(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a JVM")
	}
}

// shortLived spares a JVM that no benchmark uses the optimising compiler, whose work would cost more than it saves.
const shortLived = "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1"
