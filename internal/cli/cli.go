// Package cli is the command line: flags, the prompt, progress and exit codes. Each command has a file.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"hiveport/internal/fault"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/runner"
)

// app is one run of the program.
type app struct {
	stdin   io.Reader
	options runner.Options
	start   startFlags
	session *runner.Session // set once the command line has been accepted
}

// Run runs the program with the arguments that follow its name, and returns the exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) (code int) {
	a := &app{stdin: stdin, options: runner.Options{Stdout: stdout, Stderr: stderr}}
	defer func() { // Go's own code for a crash would read as a mistake of usage
		if cause := recover(); cause != nil {
			code = a.report(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe then fails the write, and the session can tidy up
	root := a.rootCommand()
	root.SetArgs(withDoubleDashes(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteC()
	if a.session != nil {
		err = errors.Join(err, a.session.Close())
	} else if err != nil {
		err = fault.Usage.Errorf("%w\nSee %s --help", err, command.CommandPath())
	}
	return a.report(err)
}

// withDoubleDashes accepts the hive command's spellings with one dash, such as -hiveconf.
func withDoubleDashes(args []string) []string {
	spelled := make([]string, len(args))
	for i, arg := range args {
		switch spelled[i] = arg; arg {
		case "-hiveconf", "-hivevar", "-database", "-define", "-auxpath":
			spelled[i] = "-" + arg
		}
	}
	return spelled
}

// action is the body of a command. Its context ends on Ctrl-C.
type action func(ctx context.Context, args []string) error

// withSession turns an action into a cobra command's RunE. The action finds a.session ready.
func (a *app) withSession(run action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := a.applyDefaults(command.Root().PersistentFlags()); err != nil {
			return err
		}
		a.options.Format = cmp.Or(a.options.Format, a.defaultFormat())
		a.showProgress()
		a.session = runner.NewSession(a.options)
		ctx, stop := interruptible(command.Context())
		defer stop()
		err := a.startSession(ctx)
		if err == nil {
			err = run(ctx, args)
		}
		if errors.Is(err, runner.ErrExit) {
			return nil
		}
		return err
	}
}

// interruptible ends the context at the first signal, so that work can stop cleanly. A second ends the process.
func interruptible(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		defer signal.Stop(signals)
		select {
		case <-signals:
			cancel(errInterrupted{})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

type errInterrupted struct{}

func (errInterrupted) Error() string { return "interrupted" }
func (errInterrupted) Unwrap() error { return context.Canceled }

// report prints an error, and returns its exit code.
func (a *app) report(err error) int {
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE) {
		return int(fault.Unread)
	}
	code, message := int(fault.KindOf(err)), fault.Redact(strings.TrimSpace(err.Error()))
	if !a.options.JSON {
		fmt.Fprintln(a.options.Stderr, "hiveport:", message)
		return code
	}
	object := map[string]any{"type": "error", "message": message, "exit_code": code}
	if diagnostic, ok := errors.AsType[*syntax.Diagnostic](err); ok {
		object["line"], object["column"] = diagnostic.Line, diagnostic.Column
	}
	_ = json.NewEncoder(a.options.Stderr).Encode(object) // there is nowhere left to report to
	return code
}
