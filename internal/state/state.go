// Package state is what hiveport remembers between runs: jobs and their baselines in SQLite, and locks on them.
package state

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"hiveport/internal/sqlitefile"
)

var migrations = []string{`
	CREATE TABLE jobs (
		id      INTEGER PRIMARY KEY AUTOINCREMENT,
		name    TEXT NOT NULL,
		started INTEGER NOT NULL, -- Unix milliseconds
		updated INTEGER NOT NULL,
		detail  TEXT NOT NULL     -- JSON
	);
	CREATE INDEX jobs_by_name ON jobs (name, id);
	CREATE TABLE baselines (
		name   TEXT PRIMARY KEY,
		detail TEXT NOT NULL      -- JSON
	);`,
}

// Store is the state in one home folder, which several processes may share. Changes are synced.
type Store struct{ db *sql.DB }

// Open opens or creates the store in home.
func Open(ctx context.Context, home string) (*Store, error) {
	db, err := sqlitefile.Open(ctx, filepath.Join(home, "state.db"), migrations)
	if err != nil {
		return nil, err
	}
	return &Store{db}, nil
}

// Close ends the use of the store.
func (s *Store) Close() error { return s.db.Close() }

// ErrLocked means that someone else holds a lock.
var ErrLocked = errors.New("locked")

// Lock makes a folder if need be, and locks it until unlock is called or the process ends.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// Locked takes the lock for an instant, which must not turn anyone away.
	brief, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(brief, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // closing the file releases it, whatever else fails
}

// Locked reports whether someone holds the lock on a folder.
func Locked(folder string) bool {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist) // when in doubt, as with too many open files, its owner lives
}
