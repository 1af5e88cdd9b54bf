package test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

func TestAltersAtOnceAllTakeEffect(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (a0 int, b0 int, c0 int, d0 int)")
	h.SQL("create database d; create view d.v as select 1 x")
	var runs []*exec.Cmd
	for _, name := range "abcd" {
		var script strings.Builder
		for i := range 15 {
			fmt.Fprintf(&script, "alter table t change %c%d %[1]c%[3]d int;", name, i, i+1)
		}
		for i := range 15 {
			fmt.Fprintf(&script, "alter view d.v set tblproperties ('%c%d' = 'kept'); alter view d.v as select 1 x;"+
				"alter database d set dbproperties ('%[1]c%[2]d' = 'kept');", name, i)
		}
		cmd := h.Command("-e", script.String())
		cmd.Stderr = t.Output()
		servers.Must(t, cmd.Start())
		runs = append(runs, cmd)
	}
	for _, cmd := range runs {
		servers.Must(t, cmd.Wait())
	}
	wantSame(t, "the columns", h.SQL("select count(a15 + b15 + c15 + d15) from t"), "0\n")
	for _, show := range []string{"show tblproperties d.v", "describe database extended d"} {
		wantSame(t, show, fmt.Sprint(strings.Count(h.SQL(show), "kept")), "60")
	}
}

func TestOutputThatCannotBeWrittenFailsTheStatement(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	servers.Must(t, err)
	defer full.Close()
	unread, closed, err := os.Pipe()
	servers.Must(t, err)
	defer closed.Close()
	servers.Must(t, unread.Close())
	for _, format := range []string{"tsv", "csv", "json", "table"} {
		for out, want := range map[*os.File]string{full: "1 no space left on device", closed: "141 "} {
			var message strings.Builder
			cmd := h.Command("-S", "--output-format", format, "-e", "create temporary table t (a int) location 'kept'; insert into t values (1); select * from t; create table later (a int)")
			cmd.Stdout, cmd.Stderr = out, &message
			_ = cmd.Run()
			code, cause, _ := strings.Cut(want, " ")
			left, _ := filepath.Glob(filepath.Join(h.Home, "tmp", "*"))
			rows, _ := filepath.Glob(filepath.Join(h.Folder, "kept", "*"))
			if fmt.Sprint(cmd.ProcessState.ExitCode()) != code || !strings.Contains(message.String(), cause) || len(left)+len(rows) > 0 {
				t.Errorf("%s to %s: %v, saying %q and leaving %v %v", format, out.Name(), cmd.ProcessState, &message, left, rows)
			}
		}
	}
	wantSame(t, "the tables", h.SQL("show tables"), "")
}

func TestRowsOfOneLargeFileAreSpilledToo(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	var rows strings.Builder
	for i := range 400_000 {
		fmt.Fprintf(&rows, "a name that is long enough to fill the memory soon %d\n", i)
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = packer.Write([]byte(rows.String()))
	servers.Must(t, packer.Close())
	h.Write("t/large.gz", packed.String())
	h.Write("t/small", "b\n")
	wantSame(t, "the count", h.MustRun("--memory-limit", "30MB", "--threads", "4", "-e",
		"create external table t (s string) location 't'; select count(*) from (select distinct s from t) d").Stdout, "400001\n")
}
