package runner

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/catalog"
)

// misfits counts the lines of one scan that do not fit its table's SerDe.
type misfits struct {
	session *Session
	table   *catalog.Table

	mu          sync.Mutex
	count       int64
	firstFile   string
	firstOffset int64
}

// add is called by all of the scan's threads.
func (m *misfits) add(file string, offset int64, line []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.count++; m.count == 1 || file < m.firstFile || file == m.firstFile && offset < m.firstOffset {
		m.firstFile, m.firstOffset = file, offset
	}
	if m.session.ShowMisfits {
		m.session.warnAs(map[string]any{"type": "misfit", "file": file, "offset": offset, "line": string(line)},
			fmt.Sprintf("%s: at byte %d: %q", file, offset, line))
	}
}

// reportMisfits says how many there were, once for a table that a query reads twice.
func (s *Session) reportMisfits(scans []*misfits) {
	said := map[string]bool{}
	for _, m := range scans {
		message := fmt.Sprintf("%s did not fit table %s and gave NULLs; the first is in %s at byte %d",
			english.Plural(int(m.count), "line", ""), m.table.FullName(), m.firstFile, m.firstOffset)
		if !s.ShowMisfits {
			message += " (--show-misfits prints them all)"
		}
		if m.count > 0 && !said[message] {
			said[message] = true
			s.warnAs(map[string]any{"type": "misfits", "table": m.table.FullName(), "count": m.count, "file": m.firstFile, "offset": m.firstOffset}, message)
		}
	}
}

// warnAs prints the object under --json, and otherwise the text.
func (s *Session) warnAs(object map[string]any, text string) {
	if s.JSON {
		encoded, _ := json.Marshal(object) // strings and numbers always encode
		text = string(encoded)
	}
	s.warnf("%s", text)
}
