package hiveql

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "ask Hive for the answers that the cases lack")

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// Each line of the files is a comment, or an expression, its type and its value in each row of the table edge.
func TestRecordedExpressions(t *testing.T) {
	const path = "testdata/expressions.tsv"
	lines := strings.Split(strings.TrimSuffix(read(t, path), "\n"), "\n")
	isComment := func(line string) bool { return line == "" || strings.HasPrefix(line, "#") }
	if *record {
		unanswered := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return isComment(line) || strings.Contains(line, "\t") })
		for i, answer := range hive(t).evaluate(unanswered) {
			if answer[0] == failed {
				answer = answer[:1]
			}
			lines[slices.Index(lines, unanswered[i])] += "\t" + strings.Join(answer, "\t")
		}
		write(t, path, strings.Join(lines, "\n")+"\n")
	}
	lines = append(lines, strings.Split(read(t, "testdata/generated.tsv"), "\n")...)
	ours := hiveport(t)
	var expressions []string
	var answers [][]string
	for _, line := range slices.DeleteFunc(lines, isComment) {
		fields := strings.Split(line, "\t")
		switch {
		case len(fields) == 1:
			t.Errorf("%s has no answer: run with -record", line)
		case fields[1] != failed:
			expressions, answers = append(expressions, fields[0]), append(answers, fields[1:])
		case ours.evaluate(fields[:1])[0][0] != failed:
			t.Errorf("%s: Hive refuses it", fields[0])
		}
	}
	for i, answer := range ours.evaluate(expressions) {
		if d := difference(answer, answers[i]); d != "" {
			t.Errorf("%s: %s", expressions[i], d)
		}
	}
}

// answer returns a script's rows, sorted unless its last query sorts them.
func (run side) answer(script string) (string, error) {
	out, err := run(script)
	rows := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	switch {
	case err != nil:
		return failed, err
	case out == "":
		return "(no rows)", nil
	case !regexp.MustCompile(`(order|sort|cluster) by([^()]|\([^()]*\))*;`).MatchString(script):
		slices.Sort(rows)
	}
	return strings.Join(rows, "\n"), nil
}

func sameRows(a, b string) bool {
	fields := func(s string) []string { return strings.Split(strings.ReplaceAll(s, "\n", "\t\n\t"), "\t") }
	return slices.EqualFunc(fields(a), fields(b), func(x, y string) bool { return x == y || len(x) > 15 && nearlyEqual(x, y) })
}

func TestRecordedQueries(t *testing.T) { replayQueries(t, "testdata/queries.txt") }
func TestRecordedFrames(t *testing.T)  { replayQueries(t, "testdata/frames.txt") }
func TestRecordedScripts(t *testing.T) { replayQueries(t, "testdata/scripts.txt") }
func TestRecordedInserts(t *testing.T) { replayQueries(t, "testdata/inserts.txt") }
func TestRecordedForms(t *testing.T)   { replayQueries(t, "testdata/forms.txt") }

const divider = "\n----\n"

// Each case of the file is a script, a line of dashes, its rows, and an empty line.
func replayQueries(t *testing.T, path string) {
	cases := strings.Split(strings.TrimSuffix(read(t, path), "\n"), "\n\n")
	if *record {
		reference := hive(t)
		for i, script := range cases {
			if !strings.Contains(script, divider) {
				rows, err := reference.answer(script)
				if err != nil {
					t.Logf("%.400v", err)
				}
				cases[i] += divider + rows
			}
		}
		write(t, path, strings.Join(cases, "\n\n")+"\n")
	}
	t.Parallel()
	ours := hiveport(t)
	for _, text := range cases {
		script, want, _ := strings.Cut(text, divider)
		if got, err := ours.answer(script); !sameRows(got, want) {
			t.Errorf("%s\ngot (%v):\n%s\nHive has:\n%s", script, err, got, want)
		}
	}
}
