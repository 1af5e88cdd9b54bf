package program

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func oneLine(write func([]byte) error) error { return write([]byte("a\n")) }

func TestAFullDiskIsNotBlamedOnTheScript(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	if err := (&Filter{Command: "yes", Output: full}).Run(t.Context(), oneLine); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestAScriptThatIsKilledFails(t *testing.T) {
	err := (&Filter{Command: `sh -c "cat; kill -9 $$"`, Output: io.Discard}).Run(t.Context(), oneLine)
	if err == nil || !strings.Contains(err.Error(), "signal: killed") {
		t.Errorf("got %v", err)
	}
}

func TestCommandsAreSplitAtBlanksAndQuotes(t *testing.T) {
	if got := split(`a  'b "c'd "e`); !slices.Equal(got, []string{"a", `b "c`, "d", "e"}) {
		t.Errorf("got %q", got)
	}
}
