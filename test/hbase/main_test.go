// Package hbase runs hiveport against the real HBase, whose own client and tools judge what it wrote.
package hbase

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

func TestMain(m *testing.M) {
	harness.MostlyWaiting(6) // for HBase to make a table
	harness.Main(m)
}

// loader is a hiveport, and a table in HBase that does not exist yet.
type loader struct {
	*harness.Hiveport
	t          *testing.T
	hbase      *servers.HBase
	table, url string
}

func newLoader(t *testing.T) *loader {
	cluster := servers.NewHBase(t)
	t.Parallel()
	return newLoaderOn(t, cluster)
}

func newLoaderOn(t *testing.T, cluster *servers.HBase) *loader {
	l := &loader{Hiveport: harness.New(t), t: t, hbase: cluster}
	l.Env = append([]string{"HADOOP_USER_NAME=tester"}, cluster.Env...) // who is not the superuser
	l.rename(servers.UniqueName())
	return l
}

func (l *loader) rename(table string) { l.table, l.url = table, "hbase://"+l.hbase.ZooKeeper+"/"+table }

// source makes, or fills anew, a table of lines such as `7|a:1,b:2|\N`.
func (l *loader) source(name, columns string, lines ...string) {
	l.t.Helper()
	l.Write(name+"/part", strings.Join(append(lines, ""), "\n"))
	l.SQL(fmt.Sprintf(`create external table if not exists %s (%s) row format delimited fields terminated by '|'
		collection items terminated by ',' map keys terminated by ':' location 'file:%s/%[1]s'`, name, columns, l.Folder))
}

// numbers makes the table numbers, and returns the cells that it should become in the family f.
func (l *loader) numbers(rows int) (cells string) {
	lines := make([]string, rows)
	var want strings.Builder
	for i := range rows {
		lines[i*7919%rows] = fmt.Sprintf("k%06dé|%d|text %[2]d", i, i*3)
		fmt.Fprintf(&want, "k%06d\\xC3\\xA9\tf:a\t%d\nk%06[1]d\\xC3\\xA9\tf:b\ttext %[2]d\n", i, i*3)
	}
	l.source("numbers", "k string, a int, b string", lines...)
	return want.String()
}

func (l *loader) push(source string, flags ...string) harness.Result {
	l.t.Helper()
	return l.MustRun(append([]string{"push", source, l.url}, flags...)...)
}

// ask runs a command of HBaseTool on the table.
func (l *loader) ask(command string, args ...string) string {
	l.t.Helper()
	return l.hbase.Must(l.t, append([]string{command, l.table}, args...)...)
}

// want compares the answer to a command with lines in which blanks around "|" stand for a tab.
func (l *loader) want(command string, lines ...string) {
	l.t.Helper()
	l.same(command, l.ask(command), strings.ReplaceAll(strings.Join(append(lines, ""), "\n"), " | ", "\t"))
}

func (l *loader) same(what, got, want string) {
	l.t.Helper()
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	if at = strings.LastIndexByte(got[:at], '\n') + 1; got != want {
		l.t.Fatalf("%s: from byte %d on, got\n%.600s\nwant\n%.600s", what, at, got[at:], want[at:])
	}
}

// wantCells also has every way of reading agree.
func (l *loader) wantCells(cells string) {
	l.t.Helper()
	l.same("cells", l.ask("cells"), cells)
	l.ask("check")
}

func (l *loader) contains(text string, patterns ...string) {
	l.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			l.t.Errorf("want %q in:\n%.3000s", pattern, text)
		}
	}
}

// wantNoStaging checks that no file of this table's loads is left in HBase's staging folder.
func (l *loader) wantNoStaging() {
	l.t.Helper()
	for _, folder := range strings.Fields(l.hbase.Must(l.t, "children", l.hbase.HDFS+"/hbase/staging")) {
		if strings.Contains(folder, l.table) {
			l.t.Errorf("%s is left", folder)
		}
	}
}
