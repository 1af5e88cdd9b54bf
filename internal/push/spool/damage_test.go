package spool

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"hiveport/internal/target"
)

// FuzzDamageIsNoticed overwrites a stretch of a run and of a log, and cuts them short.
func FuzzDamageIsNoticed(f *testing.F) {
	f.Add(uint8(0), uint8(0), []byte{})
	f.Add(uint8(0), uint8(0), []byte{0xFF, 0xFF, 0xFF, 0x7F})
	f.Add(uint8(70), uint8(0), []byte{1})
	f.Add(uint8(0), uint8(9), []byte{})
	records := []Record{{Row: target.Row{Rank: 1, Key: []byte("a")}, Reason: []byte("why")}, {Row: target.Row{Rank: 2, Key: []byte("b")}}}
	f.Fuzz(func(t *testing.T, at, cut uint8, patch []byte) {
		dir := t.TempDir()
		w := NewWriter(dir)
		w.Add(&records[0])
		w.Add(&records[1])
		name, err := w.Close()
		log, logErr := Log{File: "log"}.Append(dir, records)
		if err != nil || logErr != nil {
			t.Fatal(err, logErr)
		}
		damage := func(name string) (changed bool) {
			whole, _ := os.ReadFile(filepath.Join(dir, name))
			damaged := bytes.Clone(whole[:max(len(whole)-int(cut), 0)])
			copy(damaged[min(int(at), len(damaged)):], patch)
			if err := os.WriteFile(filepath.Join(dir, name), damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			return !bytes.Equal(damaged, whole)
		}
		if changed, err := damage(log.File), log.Each(dir, func(*Record) error { return nil }); changed != (err != nil) {
			t.Errorf("the log was changed: %t, and gives %v", changed, err)
		}
		changed := damage(name)
		s, err := Open(dir, []string{name})
		if err == nil {
			defer s.Close()
			err = s.Read(t.Context(), 0, math.MaxUint64).Err() // which has read the only block
		}
		if changed != (err != nil) {
			t.Errorf("the run was changed: %t, and gives %v", changed, err)
		}
	})
}
