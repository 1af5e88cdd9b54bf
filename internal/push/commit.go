package push

import (
	"errors"
	"slices"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

var errOverLimit = errors.New("more rows were rejected than --max-errors")

// commit moves the lane past the records of the batch that have results, and keeps the rejected ones.
func (c *courier) commit(l *lane, numbers []int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var counts Counts
	var rejects []spool.Record
	var ahead []int64
	passed, limit := l.Passed, c.options.MaxErrors.of(c.job.Read)
	for i, stopped := 0, false; i < len(c.records); i++ {
		record, result := &c.records[i], &c.results[i]
		// Rejects after the one that broke the limit are left for a resume to find.
		if result.Outcome == target.Pending || result.Outcome == target.Rejected && c.overLimit {
			stopped = true
			continue
		}
		if stopped {
			ahead = append(ahead, numbers[i])
		} else {
			passed = numbers[i] + 1
		}
		counts.count(record, result.Outcome, c.options.Duplicates == mergeDuplicates)
		if result.Outcome == target.Rejected {
			rejects = append(rejects, c.asReject(record, result.Reason))
			c.overLimit = c.failures+counts.failures() > limit
		}
	}
	log, err := l.Rejects.Append(c.dir, rejects)
	if err != nil {
		return err
	}
	l.Ahead = slices.DeleteFunc(append(l.Ahead, ahead...), func(n int64) bool { return n < passed })
	slices.Sort(l.Ahead)
	l.Passed, l.Rejects = passed, log
	l.Counts.add(counts)
	for _, stamp := range c.link.Stamps() {
		if !slices.Contains(l.Stamps, stamp) {
			l.Stamps = append(l.Stamps, stamp)
		}
	}
	c.failures += counts.failures()
	c.env.Progress.done.Add(counts.all())
	if c.overLimit {
		return fault.Partial.Errorf("stopped: %w %s allows", errOverLimit, &c.options.MaxErrors)
	}
	return nil
}

// count adds the source rows that a record stands for. Those folded into it share its fate if they were merged.
func (c *Counts) count(record *spool.Record, outcome target.Outcome, merged bool) {
	rows := int64(1)
	if merged {
		rows += record.Extra
	} else {
		c.Skipped += record.Extra
	}
	switch removal := record.Op == target.Remove; {
	case removal && outcome == target.Rejected:
		c.Undeleted++
	case removal:
		c.Deleted++
	case outcome == target.Written:
		c.Written += rows
	case outcome == target.Rejected:
		c.Rejected += rows
	case record.Empty():
		c.Skipped += rows
	default:
		c.Unchanged += rows
	}
}
