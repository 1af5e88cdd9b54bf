package push

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"hiveport/internal/fault"
	"hiveport/internal/push/spool"
	"hiveport/internal/target"
)

// keyReader reads a spool with the rows of each key folded into one, by the rule of --duplicates.
// Rows that were rejected when they were mapped come singly, before the others of their key.
type keyReader struct {
	*spool.Reader
	options   *Options
	conflicts *conflicts // where to note keys with different values; may be nil
}

func (r *keyReader) Next(into *spool.Record) bool {
	if !r.Reader.Next(into) {
		return false
	}
	if len(into.Reason) == 0 && r.NextHasKey(into) {
		r.fold(into)
	}
	return true
}

func (r *keyReader) fold(kept *spool.Record) {
	shape, rule := r.options.As, r.options.Duplicates
	var other spool.Record
	extra, noted, tidyAt := kept.Extra, false, 0
	for r.NextHasKey(kept) && r.Reader.Next(&other) {
		extra += 1 + other.Extra
		switch {
		case len(kept.Reason) > 0:
		case rule == mergeDuplicates && kept.Size() > largestRow:
			*kept = spool.Record{Row: target.Row{Rank: kept.Rank, Key: kept.Key}, Seq: kept.Seq, Marks: oversized}
			kept.Reason = []byte("the key's rows together are larger than 256 MB")
			kept.Add(nil)
		case rule == mergeDuplicates && (shape.Merges() || shape == target.List):
			kept.Items, kept.Absent = append(kept.Items, other.Items...), append(kept.Absent, other.Absent...)
			kept.Count, kept.Longest = kept.Count+other.Count, max(kept.Longest, other.Longest)
			kept.ExpireAt, kept.Version = max(kept.ExpireAt, other.ExpireAt), max(kept.Version, other.Version)
			kept.Whole = kept.Whole || other.Whole
			if shape.Merges() && (kept.Size() > tidyAt || !r.NextHasKey(kept)) {
				if dropRepeats(&kept.Row, shape.Paired()) && r.conflicts != nil && !noted {
					r.conflicts.add(&kept.Row, &other.Row, shape)
					noted = true
				}
				tidyAt = 2*kept.Size() + 4096
			}
		case rule == lastDuplicate, rule == mergeDuplicates && !other.Empty(),
			rule == anyDuplicate && digest(&other.Row, shape) < digest(&kept.Row, shape): // the same one in every run
			*kept = other
		case rule == failDuplicates && r.conflicts != nil && !noted && !sameChange(&kept.Row, &other.Row, shape):
			r.conflicts.add(&kept.Row, &other.Row, shape)
			noted = true
		}
	}
	kept.Extra = extra
}

// conflicts are the keys that are repeated with different values.
type conflicts struct {
	mu       sync.Mutex
	count    int64
	examples []string
}

func (c *conflicts) add(a, b *target.Row, shape target.Shape) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count++; len(c.examples) < mostExamples {
		c.examples = append(c.examples, fmt.Sprintf("%s: %s and %s", target.Quote(a.Key), excerpt(a, shape), excerpt(b, shape)))
	}
}

func (c *conflicts) err() error {
	if c.count == 0 {
		return nil
	}
	return fault.Other.Errorf("nothing was written: %s repeated with different values, such as\n  %s\n"+
		"make the keys unique with GROUP BY or --key, or choose --duplicates first, last, any or merge",
		plural(c.count, "key is", "keys are"), strings.Join(c.examples, "\n  "))
}

// excerpt shows the start of a row's value.
func excerpt(row *target.Row, shape target.Shape) string {
	text := appendValueJSON(nil, row, shape)
	if len(text) > 100 {
		text = append(bytes.ToValidUTF8(text[:100], nil), "..."...)
	}
	if row.ExpireAt != 0 {
		text = fmt.Appendf(text, " until %d", row.ExpireAt/1000)
	}
	if row.Version != 0 {
		text = fmt.Appendf(text, " version %d", row.Version)
	}
	return string(text)
}

func plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(n) + " " + many
}
