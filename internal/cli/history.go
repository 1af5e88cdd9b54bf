package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"hiveport/internal/fault"
)

// keptStatements is how many of the latest the prompt recalls.
const keptStatements = 5000

// history is what has been typed at the prompt. Its file has a JSON string on each line.
// Prompts that share it take turns to change it.
type history struct {
	file       string
	statements []string
	warnings   io.Writer
}

func openHistory(home string, warnings io.Writer) *history {
	h := &history{file: filepath.Join(home, "history"), warnings: warnings}
	for _, line := range latest(h.savedLines()) {
		var statement string
		if json.Unmarshal([]byte(line), &statement) == nil {
			h.statements = append(h.statements, statement)
		}
	}
	return h
}

func (h *history) savedLines() []string {
	text, _ := os.ReadFile(h.file) // there is none at first
	return slices.Collect(strings.Lines(string(text)))
}

func latest(lines []string) []string { return lines[max(0, len(lines)-keptStatements):] }

// mayHoldSecret errs on the safe side: such a statement can still be recalled until the prompt ends.
// No rule can tell which of a program's words is a password, so "!PROGRAM WORD" always may.
func mayHoldSecret(statement string) bool {
	return fault.Redact(statement) != statement ||
		regexp.MustCompile(`(?is)passw|pwd|secret|token|credential|aes_\w+crypt|(api|access|private|account)\W?_?key|\bset\s[^=]*(key|auth|pass)[^=]*=`+
			`|(auth|pass)[\w.-]*['"]\s*=|(^|[;\n])\s*!\s*\S+\s+\S`).MatchString(statement)
}

// Write implements readline.History.
func (h *history) Write(statement string) (int, error) {
	statement = strings.TrimSpace(statement)
	if h.statements = append(h.statements, statement); h.file == "" || mayHoldSecret(statement) {
		return h.Len(), nil
	}
	if err := h.save(statement); err != nil {
		fmt.Fprintf(h.warnings, "hiveport: the history is not saved: %v\r\n", err)
		h.file = ""
	}
	return h.Len(), nil
}

func (h *history) save(statement string) error {
	if err := os.MkdirAll(filepath.Dir(h.file), 0o700); err != nil {
		return err
	}
	turn := flock.New(h.file + ".lock")
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close()
	if err := h.trim(); err != nil {
		return err
	}
	file, err := os.OpenFile(h.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)
	return errors.Join(lines.Encode(statement), file.Close())
}

// trim halves a file that has grown to twice what is recalled.
func (h *history) trim() error {
	lines := h.savedLines()
	if len(lines) < 2*keptStatements {
		return nil
	}
	if err := os.WriteFile(h.file+".new", []byte(strings.Join(latest(lines), "")), 0o600); err != nil {
		return err
	}
	return os.Rename(h.file+".new", h.file)
}

// GetLine implements readline.History.
func (h *history) GetLine(position int) (string, error) {
	if position < 0 || position >= h.Len() {
		return "", io.EOF
	}
	return h.statements[position], nil
}

// Len implements readline.History.
func (h *history) Len() int { return len(h.statements) }

// Dump implements readline.History.
func (h *history) Dump() any { return h.statements }
