// Package program runs a user's command as a filter, the way Hive runs the script of a TRANSFORM.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"hiveport/internal/fault"
)

const (
	// pipeSize is what a pipe takes without being read. Whether a program that leaves less unread is caught
	// would depend on timing, so it never is.
	pipeSize   = 64 << 10
	shownBytes = 4 << 10 // of standard error
)

// Filter is a command that reads standard input and writes standard output.
type Filter struct {
	Command      string // split at blanks and quotes; no shell sees it
	Folder       string // where it runs, and is looked for first
	Env          []string
	Output       io.Writer
	MayStopEarly bool // it need not read all its input

	cmd     *exec.Cmd
	input   io.WriteCloser
	written int
	output  watchedWriter
	errors  tail
	exited  chan error
}

var errUnread = errors.New("it did not read all its input: if that is meant, SET hive.exec.script.allow.partial.consumption=true")

// Run gives the program what feed writes, and waits for its end. As in Hive it is not started if there is no input.
// It is killed, with all that it has started, if feed fails or ctx ends.
func (f *Filter) Run(ctx context.Context, feed func(write func([]byte) error) error) error {
	running, kill := context.WithCancel(ctx)
	defer kill()
	err := feed(func(data []byte) error { return f.write(running, data) })
	if f.exited == nil {
		return err
	}
	unread := errors.Is(err, errUnread)
	if err != nil && !unread {
		kill()
	}
	_ = f.input.Close() // a program that has gone has closed it
	failure := <-f.exited
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !unread:
		return err
	case f.output.failure != nil: // which the program sees only as a broken pipe
		return fmt.Errorf("keep the output of the script '%s': %w", f.Command, f.output.failure)
	case failure == nil && (!unread || f.MayStopEarly):
		return nil
	}
	return f.explain(cmp.Or(failure, errUnread))
}

func (f *Filter) write(ctx context.Context, data []byte) error {
	if f.exited == nil && len(data) > 0 {
		if err := f.start(ctx); err != nil {
			return f.explain(err)
		}
	}
	if f.written += len(data); len(data) > 0 {
		if _, err := f.input.Write(data); err != nil && f.written > pipeSize {
			return errUnread
		}
	}
	return nil
}

func (f *Filter) start(ctx context.Context) error {
	args := split(f.Command)
	if len(args) == 0 {
		return errors.New("it names no program")
	}
	if info, err := os.Stat(filepath.Join(f.Folder, args[0])); err == nil && !info.IsDir() && !filepath.IsAbs(args[0]) {
		args[0] = filepath.Join(f.Folder, args[0])
	}
	err := f.launch(args)
	if errors.Is(err, syscall.ENOEXEC) { // Java, too, takes a file without #! for a shell script
		err = f.launch(append([]string{"/bin/sh", f.cmd.Path}, args[1:]...))
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%w: ship it with ADD FILE, and check its #! line", err)
	} else if err != nil {
		return err
	}
	spare := context.AfterFunc(ctx, func() { _ = syscall.Kill(-f.cmd.Process.Pid, syscall.SIGKILL) })
	f.exited = make(chan error, 1)
	go func() {
		err := f.cmd.Wait()
		spare()
		f.exited <- err
	}()
	return nil
}

func (f *Filter) launch(args []string) (err error) {
	f.cmd = exec.Command(args[0], args[1:]...)
	f.output.to = f.Output
	// The wrapper has Wait last until the output is closed, which may be by a process that the program has started.
	f.cmd.Dir, f.cmd.Env, f.cmd.Stdout, f.cmd.Stderr = f.Folder, f.Env, &f.output, &f.errors
	f.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if f.input, err = f.cmd.StdinPipe(); err != nil {
		return err
	}
	return f.cmd.Start()
}

func (f *Filter) explain(err error) error {
	printed := strings.TrimSpace(strings.ToValidUTF8(string(f.errors), "?"))
	if printed != "" {
		printed = "\nIts standard error ends with:\n" + printed
	}
	return fault.Other.Errorf("the script '%s' failed: %v%s", f.Command, err, printed) //nolint:errorlint // its kind is not ours
}

// split cuts a command as Hive does: a quote also ends a word, and a backslash is nothing special.
func split(command string) (args []string) {
	for _, match := range regexp.MustCompile(`'([^']*)'?|"([^"]*)"?|([^ '"]+)`).FindAllStringSubmatch(command, -1) {
		if arg := strings.Join(match[1:], ""); arg != "" {
			args = append(args, arg)
		}
	}
	return args
}

// watchedWriter remembers why a write failed.
type watchedWriter struct {
	to      io.Writer
	failure error
}

func (w *watchedWriter) Write(data []byte) (n int, err error) {
	n, w.failure = w.to.Write(data)
	return n, w.failure
}

// tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-shownBytes):]
	return len(data), nil
}
