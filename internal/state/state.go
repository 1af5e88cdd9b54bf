// Package state is what hiveport remembers between runs: jobs and their baselines in SQLite, and locks on them.
package state

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/mattn/go-sqlite3"

	"hiveport/internal/fault"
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

// IsDiskFull reports whether err is due to a lack of room, for a file or for a database.
func IsDiskFull(err error) bool {
	if cause, ok := errors.AsType[sqlite3.Error](err); ok {
		return cause.Code == sqlite3.ErrFull || cause.ExtendedCode == sqlite3.ErrIoErrSHMSize || IsDiskFull(cause.SystemErrno)
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// ErrLocked means that someone else holds a lock.
var ErrLocked = errors.New("locked")

// Lock makes a folder if need be, and locks it until unlock is called or the process ends.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	// Locked takes the lock for an instant, which must not turn anyone away.
	if err := fault.Retry(ctx, fault.Patience{Retries: 5}, func() error { return tryLock(lock) }); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil // closing the file releases it, whatever else fails
}

// tryLock minds that the last holder may remove the folder at any moment.
func tryLock(lock *flock.Flock) error {
	if err := os.MkdirAll(lock.Path(), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	locked, err := lock.TryLock()
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if locked {
		held, _ := lock.Stat() // nil is the same as no file
		if named, _ := os.Stat(lock.Path()); os.SameFile(held, named) {
			return nil
		}
		_ = lock.Close()
	}
	return fault.Temporary.Errorf("%w", ErrLocked)
}

// Locked reports whether someone holds the lock on a folder.
func Locked(folder string) bool {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist) // when in doubt, as with too many open files, its owner lives
}
