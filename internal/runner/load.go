package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/ingest"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/push"
)

// Load is the command that loads files.
type Load struct {
	ingest.Order
	Files     []string // "-" is Stdin
	Stdin     io.Reader
	Into      string // [DATABASE.]TABLE
	MaxErrors push.Share
}

// Load writes the rows of files to a table, in one commit.
func (s *Session) Load(ctx context.Context, l *Load) error {
	started := time.Now()
	if err := s.completeOrder(l); err != nil {
		return err
	}
	tables, err := s.IngestTables(ctx)
	if err != nil {
		return err
	}
	if _, err := s.findTable(ctx, nameOf(l.Database, l.Table)); err != nil && (l.Create == "" || !errors.Is(err, catalog.ErrNotFound)) {
		return plainly(err)
	}
	inputs := make([]decode.Input, len(l.Files))
	for i, name := range l.Files {
		file, err := s.openInput(ctx, name, l.Stdin)
		if err != nil {
			return err
		}
		defer file.Close()
		if inputs[i], err = describeInput(name, file); err != nil {
			return err
		}
	}
	if !l.MaxErrors.Given {
		done, err := tables.Load(ctx, &l.Order, inputs, nil)
		if err == nil {
			s.reportLoad(done, &push.Report{}, started)
		}
		return err
	}
	job, err := s.Jobs().BeginLoad(ctx, strings.Join(l.Files, " "), l.Database+"."+l.Table, l.MaxErrors)
	if err != nil {
		return err
	}
	done, err := tables.Load(ctx, &l.Order, inputs, tolerance{job})
	report, endErr := job.End(ctx, err)
	if err != nil {
		return errors.Join(err, endErr)
	}
	// The rows and the rejects are stored, so a failure now would only have them loaded twice.
	if s.reportLoad(done, cmp.Or(report, &push.Report{}), started); endErr != nil {
		s.warnf("The rows are loaded, but the job's end was not recorded: %v. See hiveport jobs rejects last", endErr)
	}
	return nil
}

func (s *Session) completeOrder(l *Load) error {
	database, name, qualified := strings.Cut(strings.ToLower(strings.ReplaceAll(l.Into, "`", "")), ".")
	if !qualified {
		database, name = s.database, database
	}
	if !ingest.IsName(database) || !ingest.IsName(name) {
		return fault.Usage.Errorf("%q cannot name a table: the last argument is TABLE or DATABASE.TABLE", l.Into)
	}
	l.Database, l.Table, l.Spreadsheet = database, name, true
	l.Zone, l.Threads, l.Notef = s.zone(), s.threads(), func(format string, args ...any) {
		message := fmt.Sprintf(format, args...)
		s.PrintEvent(s.Stderr, "notice", map[string]string{"message": message}, message)
	}
	return l.Check()
}

// openInput returns a file that can be read at any offset, and more than once: a pipe is first copied to one.
func (s *Session) openInput(ctx context.Context, name string, stream io.Reader) (*os.File, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fault.Usage.Errorf("%w", err)
		}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
		defer file.Close()
		stream = file
	}
	copied, err := os.CreateTemp(s.warehouse.Scratch, "input")
	if err != nil {
		return nil, err
	}
	if err := CopyInput(ctx, copied, stream); err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	return copied, nil
}

// CopyInput is io.Copy that gives up when ctx ends, though the read may go on.
func CopyInput(ctx context.Context, to io.Writer, stream io.Reader) error {
	ended := make(chan error, 1)
	go func() {
		_, err := io.Copy(to, struct{ io.Reader }{stream}) // hiding a file keeps its errors plain
		ended <- err
	}()
	select {
	case err := <-ended:
		return cmp.Or(context.Cause(ctx), err) // the signal may have ended the writer too, and so cut the input short
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func describeInput(name string, file *os.File) (decode.Input, error) {
	info, err := file.Stat()
	if err != nil {
		return decode.Input{}, err
	}
	in := decode.Input{Name: name, File: file, Size: info.Size()}
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".json", ".jsonl", ".ndjson":
		in.Syntax = decode.JSON
	case ".csv", ".tsv":
		in.Syntax = decode.CSV
	}
	if name == "-" {
		in.Name = "stdin"
	}
	return in, nil
}

// tolerance keeps a load's bad rows in its job.
type tolerance struct{ *push.LoadJob }

func (t tolerance) Reject(m *decode.Mistake) error {
	reason := m.Cause
	if m.Column != "" {
		reason = "column " + m.Column + ": " + reason
	}
	return t.LoadJob.Reject(fmt.Sprintf("%s:%d", m.Input, cmp.Or(m.Line, m.Row)), reason, m.Text)
}

func (s *Session) reportLoad(done ingest.Loaded, job *push.Report, started time.Time) {
	name := done.Table.FullName()
	if s.JSON {
		s.PrintEvent(s.Stdout, "summary", map[string]any{"table": name, "rows": done.Rows, "partitions": done.Partitions,
			"created": done.Created, "rejected": job.Rejected, "job": job.Job, "seconds": time.Since(started).Seconds()}, "")
		return
	}
	if done.Created {
		var columns []string
		for _, field := range done.Table.AllColumns() {
			columns = append(columns, field.Name+" "+field.Type.String())
		}
		s.notef("Created table %s (%s)", name, strings.Join(columns, ", "))
	}
	s.notef("Loaded %s into table %s in %.1f s", english.Plural(int(done.Rows), "row", ""), name, time.Since(started).Seconds())
	if job.Rejected > 0 {
		s.warnf("Rejected %s: see hiveport jobs rejects %d", english.Plural(int(job.Rejected), "row", ""), job.Job)
	}
	for _, reject := range job.Examples {
		s.warnf("  %s: %s", reject.Key, reject.Reason)
	}
}
