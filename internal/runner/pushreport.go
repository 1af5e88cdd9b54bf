package runner

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/push"
	"hiveport/internal/state"
)

// Display shows progress until it is closed.
type Display interface {
	// Aside calls write with the display out of the way.
	Aside(write func())
	Close()
}

type noDisplay struct{}

func (noDisplay) Aside(write func()) { write() }
func (noDisplay) Close()             {}

// Jobs gives access to the pushes of the session's home.
func (s *Session) Jobs() *push.Env { return &push.Env{Home: s.Home} }

// watchPush shows what work does as it goes, and its summary at the end. What a program would want of that,
// which is differences, a dry run's commands and the summary in JSON, goes to results.
func (s *Session) watchPush(results io.Writer, work func(*push.Env) (*push.Report, error)) (*push.Report, error) {
	env := s.Jobs()
	env.Progress, env.Secret = &push.Progress{}, func(name string) string { return s.Secrets[name] }
	var display Display = noDisplay{}
	if s.Watch != nil {
		display = s.Watch(env.Progress)
	}
	env.Notice, env.Mounts = func(text string) { display.Aside(func() { s.notice(text) }) }, s.openMounts
	env.Difference = func(d push.Difference) {
		display.Aside(func() {
			s.PrintEvent(results, "difference", d, strings.TrimSuffix(d.Problem+"\t"+d.Key+"\t"+d.Detail, "\t"))
		})
	}
	s.display = display
	report, err := work(env)
	s.display = noDisplay{}
	if display.Close(); fault.KindOf(err) == fault.Other && state.IsDiskFull(err) {
		err = fault.Temporary.Errorf("%w", err)
	}
	switch {
	case report == nil:
	case s.JSON:
		s.PrintEvent(results, "summary", report, "")
	default:
		for _, command := range report.Commands {
			s.printLine(results, command)
		}
		if !s.Quiet || err != nil || len(report.Examples) > 0 {
			fmt.Fprintln(s.Stderr, report)
		}
	}
	return report, err
}

func (s *Session) notice(text string) {
	s.PrintEvent(s.Stderr, "notice", map[string]string{"message": text}, "hiveport: "+text)
}

// PrintEvent prints a line of text or, under --json, the fields of object after its type.
func (s *Session) PrintEvent(to io.Writer, kind string, object any, text string) {
	if s.JSON {
		fields, _ := json.Marshal(object) // these are plain structs and maps
		text = fmt.Sprintf(`{"type":%q,%s`, kind, fields[1:])
	}
	s.printLine(to, text)
}

// printLine lets the work go on if its results cannot be written. Close then fails.
func (s *Session) printLine(to io.Writer, text string) {
	if _, err := fmt.Fprintln(to, text); err != nil && to == s.Stdout {
		s.lostOutput = err
	}
}
