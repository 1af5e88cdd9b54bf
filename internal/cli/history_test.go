package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestHistoryKeepsTheLatestStatements(t *testing.T) {
	home := t.TempDir()
	var old []byte
	for i := range 2*keptStatements - 1 {
		old = fmt.Appendf(old, "\"select %d;\"\n", i)
	}
	if err := os.WriteFile(filepath.Join(home, "history"), old, 0o600); err != nil {
		t.Fatal(err)
	}
	one, other := openHistory(home, t.Output()), openHistory(home, t.Output())
	_, _ = one.Write("use a;")
	_, _ = other.Write("use b;")
	h := openHistory(home, t.Output())
	if got := fmt.Sprint(len(h.savedLines()), h.Len(), h.statements[h.Len()-3:]); got != "5001 5000 [select 9998; use a; use b;]" {
		t.Errorf("got %s", got)
	}
}
