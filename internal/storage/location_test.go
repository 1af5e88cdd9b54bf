package storage_test

import (
	"testing"

	"hiveport/internal/storage"
)

func FuzzLocation(f *testing.F) {
	for _, seed := range []string{"hdfs://name:8020/a b/../c", "FILE:/x;y", "webhdfs://a,b", "/bare"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if l := storage.ParseLocation(text); l.Scheme != "" && (storage.ParseLocation(l.String()) != l || !l.Holds(l.Join("below"))) {
			t.Errorf("%q is %#v, which is written as %s", text, l, l)
		}
	})
}
