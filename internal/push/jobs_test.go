package push

import (
	"testing"
	"time"

	"hiveport/internal/state"
)

func TestPruneSparesAJobThatRunsOrHasJustRun(t *testing.T) {
	env := &Env{Home: t.TempDir()}
	wantPruned := func(when string, idle time.Duration, want int) {
		t.Helper()
		if pruned, err := env.Prune(t.Context(), idle); err != nil || pruned != want {
			t.Errorf("%s: pruned %d, %v", when, pruned, err)
		}
	}
	load, err := env.BeginLoad(t.Context(), "rows.csv", "default.t", Share{})
	if err != nil {
		t.Fatal(err)
	}
	wantPruned("while it runs", 0, 0)
	if _, err := load.End(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	wantPruned("just after", time.Hour, 0)

	listed := state.Job{ID: load.run.row.ID, Updated: time.Now().Add(-time.Hour)}
	err = env.withStore(t.Context(), func(r *run) error {
		gone, err := r.prune(t.Context(), listed)
		if gone {
			t.Error("it was pruned though it had run since it was listed")
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	wantPruned("once it is old enough", 0, 1)
}
