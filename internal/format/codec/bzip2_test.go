package codec

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"testing"
)

// streams returns what libbz2 made of four texts: one of three blocks, an empty one,
// and two whose tables of the bytes in use spell the marks of a block and of an end.
func streams(t testing.TB) []byte {
	packed, err := os.ReadFile("testdata/streams.bz2")
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

// The standard library's reader is the judge.
func expandBothWays(t *testing.T, packed []byte) (ours, its error) {
	got, ours := expand(Codec{NewReader: newParallelBzip2Reader}, packed)
	want, its := expand(Codec{NewReader: newBzip2Reader}, packed)
	if its == nil && (ours != nil || !bytes.Equal(got, want)) || segmentsAhead.Load() != 0 {
		t.Errorf("%d bytes gave %d and %v, not %d; %d segments are left", len(packed), len(got), ours, len(want), segmentsAhead.Load())
	}
	return ours, its
}

func TestBzip2IsWholeOrAnError(t *testing.T) {
	packed := streams(t)
	if ours, _ := expandBothWays(t, packed); ours != nil {
		t.Fatal(ours)
	}
	packed = packed[bytes.Index(packed, []byte("BZh9")):] // the short ones
	for at := 0; at < len(packed); at += 13 {
		changed := bytes.Clone(packed)
		changed[at] ^= 0x10
		for _, damaged := range [][]byte{packed[:at], changed} {
			if ours, its := expandBothWays(t, damaged); ours == nil && its != nil {
				t.Errorf("%d bytes damaged at %d passed; the library says %v", len(damaged), at, its)
			}
		}
	}
}

func TestBzip2GivesNothingAfterADamagedBlock(t *testing.T) {
	packed := streams(t)
	packed[len("BZh1")+markBits/8] ^= 1 // the first block's checksum
	r, _ := newParallelBzip2Reader(bufio.NewReader(bytes.NewReader(bytes.Repeat(packed, 3))))
	defer r.Close()
	for range 50 {
		if plain, err := io.ReadAll(r); len(plain) > 0 || err == nil {
			t.Fatalf("got %d bytes and %v", len(plain), err)
		}
	}
}

func FuzzBzip2(f *testing.F) {
	f.Add(streams(f))
	f.Fuzz(func(t *testing.T, packed []byte) { _, _ = expandBothWays(t, packed) })
}
