package hbase

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzFlags(f *testing.F) {
	for _, seed := range []string{"hbase://a,[::1]:2/ns:t?znode=/h", "hfile:/out", ":key#b,a:x,b:#s:b,c:p.*,:timestamp", "\\x00\xff\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text); err == nil && Handles(text) {
			if again, err := ParseAddress(address.String()); err != nil || again.String() != address.String() {
				t.Errorf("%q is shown as %s, which gives %s, %v", text, address, again, err)
			}
		}
		if entries, err := parseMapping(text, false); err == nil {
			if keys := slices.DeleteFunc(entries, func(e entry) bool { return e.role != asKey }); len(keys) != 1 {
				t.Errorf("%q has %d keys", text, len(keys))
			}
		}
		if keys := (&Options{SplitKeys: []string{Escape([]byte(text))}}).splitKeys(); !bytes.Equal(keys[0], []byte(text)) {
			t.Errorf("the split key %q comes back as %q", text, keys[0])
		}
	})
}
