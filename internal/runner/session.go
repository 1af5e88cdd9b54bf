// Package runner runs statements and jobs from start to end.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"sync"

	"hiveport/internal/catalog"
	"hiveport/internal/cluster"
	"hiveport/internal/engine"
	"hiveport/internal/hql"
	"hiveport/internal/push"
	"hiveport/internal/scratch"
	"hiveport/internal/storage/mount"
	"hiveport/internal/table"
)

// Options are what every command is told.
type Options struct {
	Home        string // an absolute path
	Warehouse   string // where new databases go; by default inside Home
	Cluster     ClusterOptions
	Threads     int
	MemoryLimit int64
	JSON        bool
	Format      Format // of rows
	Quiet       bool
	Verbose     bool // each statement is shown before it runs
	ShowMisfits bool
	Patterns    map[string]string            // by the SerDe class that each stands for
	Stdout      io.Writer                    // rows
	Stderr      io.Writer                    // all else
	Secrets     map[string]string            // by name, such as "redis-password"
	Watch       func(*push.Progress) Display // shows a push's progress; may be nil
	// Follow shows a query's progress, given a count of the bytes that it reads. It may be nil.
	Follow func(bytes func() (begun, total int64)) Display
}

// Session holds what lasts from one statement to the next. It runs one at a time.
type Session struct {
	Options
	database  string
	settings  map[string]string
	variables map[string]string // by their full names, such as "hivevar:day"
	macros    hql.Macros
	functions map[string]string // the built-in one that each temporary function stands for
	initial   map[string]string // the settings from the command line
	sourcing  int               // how many SOURCE statements are under way
	resources []resource

	// These start on first use, so that a command pays only for what it needs.
	scratch   *scratch.Folder
	engine    *engine.Engine
	opening   func() (*engine.Engine, error) // waits for the engine, once that has begun to start
	mounts    *mount.Table
	warehouse *table.Warehouse
	remote    *cluster.Session

	engineAddress *cluster.Address // nil unless a cluster runs the statements
	display       Display          // of the push or query that is under way
	lostOutput    error            // from printing a result
}

// NewSession returns a session in the default database. The caller must Close it.
func NewSession(options Options) *Session {
	return &Session{Options: options, display: noDisplay{}, database: catalog.DefaultDatabase,
		settings: map[string]string{}, variables: map[string]string{}, functions: map[string]string{}, initial: map[string]string{}}
}

// Close frees all that the session started.
func (s *Session) Close() (err error) {
	if s.opening != nil {
		go func() { // a process that is about to end need not wait for its memory to be freed
			if opened, err := s.opening(); err == nil {
				opened.Close()
			}
		}()
	}
	if s.warehouse != nil {
		err = errors.Join(s.dropTemporaryTables(), s.warehouse.Catalog.Close())
	}
	if s.remote != nil {
		err = errors.Join(err, s.remote.Close())
	}
	if s.mounts != nil {
		s.mounts.Close()
		s.mounts.Config.Kerberos.Close()
	}
	if s.scratch != nil {
		err = errors.Join(err, s.scratch.Remove())
	}
	return errors.Join(err, s.lostOutput)
}

// Database returns the name of the current database.
func (s *Session) Database() string { return s.database }

func (s *Session) threads() int { return cmp.Or(s.Threads, runtime.GOMAXPROCS(0)) }

// notef tells the user something that is not a result.
func (s *Session) notef(format string, args ...any) {
	if !s.Quiet {
		s.warnf(format, args...)
	}
}

// warnf is notef for what even a quiet run must say.
func (s *Session) warnf(format string, args ...any) { fmt.Fprintf(s.Stderr, format+"\n", args...) }

// scratchFolder returns a private folder that is deleted with the session.
func (s *Session) scratchFolder() (string, error) {
	if s.scratch == nil {
		folder, err := scratch.New(filepath.Join(s.Home, "tmp"))
		if err != nil {
			return "", fmt.Errorf("cannot use %s as the home folder (choose another with --home): %w", s.Home, err)
		}
		s.scratch = folder
	}
	return s.scratch.Path, nil
}

// startEngine lets the engine start while a statement is compiled.
func (s *Session) startEngine() error {
	if s.opening != nil {
		return nil
	}
	folder, err := s.scratchFolder()
	if err != nil {
		return err
	}
	options := engine.Options{Threads: s.Threads, MemoryLimit: s.MemoryLimit, SpillFolder: filepath.Join(folder, "spill")}
	s.opening = sync.OnceValues(func() (*engine.Engine, error) { return engine.Open(options) })
	go s.opening() //nolint:errcheck // openEngine gets the outcome
	return nil
}

func (s *Session) openEngine() (err error) {
	if err = s.startEngine(); err == nil {
		s.engine, err = s.opening()
	}
	return err
}
