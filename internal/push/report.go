package push

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
)

const mostExamples = 5

// Report is the state of a job, or the outcome of a dry run or of a verification.
type Report struct {
	Job     int64     `json:"job,omitempty"`
	Name    string    `json:"name,omitempty"`
	Status  string    `json:"status,omitempty"` // running, stopped, failed (before writing), partial, done or "dry run"
	Source  string    `json:"source,omitempty"`
	Target  string    `json:"target"`
	Started time.Time `json:"started,omitzero"`
	Seconds float64   `json:"seconds"`

	Read int64 `json:"read"`
	Counts
	Unsent    int64     `json:"unsent"`
	Evictions int64     `json:"evictions"`
	Verified  *Verified `json:"verified,omitempty"`
	Examples  []Reject  `json:"rejects,omitempty"`  // the first few
	Commands  []string  `json:"commands,omitempty"` // of a dry run
	Error     string    `json:"error,omitempty"`

	rejected rankSet // as tickets
}

// Stored reports whether the row that was given this ticket is in the target.
func (r *Report) Stored(ticket int64) bool {
	return ticket != noTicket && r.Commands == nil && !r.rejected.has(uint64(ticket))
}

func (r *Report) addExample(reject Reject) {
	if len(r.Examples) < mostExamples {
		r.Examples = append(r.Examples, reject)
	}
}

// summary describes the job as it was last saved.
func (r *run) summary() *Report {
	j := r.job
	report := &Report{
		Job: r.row.ID, Name: r.row.Name, Source: j.Origin.Query, Target: j.Address.String(), Started: r.row.Started,
		Seconds: inSeconds(r.row.Updated.Sub(r.row.Started)),
		Read:    j.Read, Counts: j.counts(), Evictions: j.Evictions, Verified: j.Verified, Error: j.Error,
	}
	if j.Unloaded != nil { // so far they are only in files
		report.Written, report.Deleted = 0, 0
	}
	report.Unsent = j.Read - report.rows()
	switch {
	case j.Phase == reading && j.Error != "":
		report.Status = "failed"
	case j.Phase != done:
		report.Status = "stopped"
	case r.verdict() != nil:
		report.Status = "partial"
	default:
		report.Status = "done"
	}
	return report
}

var errEnough = errors.New("enough")

// report adds examples of the rejects to the summary, and for the function form what Stored needs.
func (r *run) report() (*Report, error) {
	report := r.summary()
	err := r.eachReject(func(record *spool.Record) error {
		if report.addExample(r.describeReject(record)); len(report.Examples) == mostExamples {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err == nil && r.job.Origin.Query == "" {
		report.rejected, err = r.rejectedRanks()
		for i, rank := range report.rejected {
			report.rejected[i] = uint64(ticketFor(rank))
		}
	}
	return report, err
}

// verdict returns the error, if any, of a job that has reached its end.
func (r *run) verdict() error {
	failures, limit := r.job.counts().failures(), &r.options.MaxErrors
	if failures > 0 && (!limit.Given || failures > limit.of(r.job.Read)) {
		return errors.Join(fault.Partial.Errorf("%s not stored: see hiveport jobs rejects %d; hiveport jobs retry %[2]d sends again those that the target refused",
			plural(failures, "row was", "rows were"), r.row.ID), r.job.Verified.err())
	}
	return r.job.Verified.err()
}

// Ended reports whether every row has been dealt with.
func (r *Report) Ended() bool {
	return r.Status == "done" || r.Status == "partial" || r.Commands != nil
}

// String is the closing summary.
func (r *Report) String() string {
	var lines []string
	if r.Commands != nil {
		lines = append(lines, "dry run: nothing was sent; a real one would have "+r.tally())
	} else if r.Status != "" { // it is not only a verification
		lines = append(lines, fmt.Sprintf("job %d: %s in %.1f s", r.Job, r.tally(), r.Seconds))
	}
	for _, reject := range r.Examples {
		lines = append(lines, fmt.Sprintf("  rejected %.200s: %s", reject.Name(), reject.Reason))
	}
	if r.Evictions > 0 {
		lines = append(lines, fmt.Sprintf("the target evicted %s meanwhile", plural(r.Evictions, "key", "keys")))
	}
	if v := r.Verified; v != nil {
		lines = append(lines, fmt.Sprintf("verified %s: %s missing, %s different",
			plural(v.Checked, "key", "keys"), humanize.Comma(v.Missing), humanize.Comma(v.Different)))
	}
	return strings.Join(lines, "\n")
}

// tally gives the counts that are not zero.
func (r *Report) tally() string {
	text := plural(r.Read, "row", "rows") + " read, " + humanize.Comma(r.Written) + " written"
	for _, count := range []struct {
		n    int64
		what string
	}{
		{r.Unchanged, "unchanged"}, {r.Skipped, "skipped"}, {r.Rejected, "rejected"}, {r.Unsent, "not yet sent"},
		{r.Deleted, "deleted"}, {r.Undeleted, "not deleted"},
	} {
		if count.n > 0 {
			text += ", " + humanize.Comma(count.n) + " " + count.what
		}
	}
	return text
}
