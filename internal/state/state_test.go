package state

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestLockHoldsThoughItsHoldersRemoveTheFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "job")
	var holders atomic.Int32
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			for range 100 {
				unlock, err := Lock(t.Context(), folder)
				if errors.Is(err, ErrLocked) {
					return
				} else if err != nil {
					t.Error(err)
					return
				}
				others := holders.Add(1) - 1
				err = os.WriteFile(filepath.Join(folder, "run"), nil, 0o600)
				if holders.Add(-1); others > 0 || errors.Join(err, os.RemoveAll(folder)) != nil {
					t.Errorf("%d others hold the lock, and writing gives %v", others, err)
				}
				unlock()
			}
		})
	}
	rivals.Wait()
}
