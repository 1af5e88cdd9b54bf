package push

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/zeebo/xxh3"

	"hiveport/internal/target"
)

// nameSet notices, cheaply, when a row may have the same name twice. A hash restored with a repeated field
// crashes Redis later, so this does not rely on what a source promises about its maps.
type nameSet struct {
	slots    [1 << 11]uint64 // the high half of a name's hash, and the round in which it was added
	round    uint32
	count    int
	repeated bool // perhaps
}

func (s *nameSet) clear() {
	if s.round++; s.round == 0 {
		*s = nameSet{round: 1}
	}
	s.count, s.repeated = 0, false
}

func (s *nameSet) add(name []byte) {
	if s.count++; s.count > len(s.slots)/2 {
		s.repeated = true
		return
	}
	var hash uint64
	if n := len(name); n >= 4 && n <= 16 { // four loads that cover it all cost less than a call
		word, quarter := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(name[at:])) }, min(n>>3<<2, 4)
		high, low := bits.Mul64(word(0)<<32^word(quarter)^0xA0761D6478BD642F, word(n-4)<<32^word(n-4-quarter)^0xE7037ED1A0B428DB+uint64(n))
		hash = high ^ low
	} else {
		hash = xxh3.Hash(name)
	}
	entry := hash>>32<<32 | uint64(s.round)
	for ; ; hash++ {
		slot := &s.slots[hash%uint64(len(s.slots))]
		if uint32(*slot) != s.round {
			*slot = entry
			return
		} else if *slot == entry {
			s.repeated = true
			return
		}
	}
}

// dropRepeats leaves each name once: the last value wins, and any value wins over a NULL.
// It reports whether a value has lost to a different one.
func dropRepeats(row *target.Row, paired bool) (overridden bool) {
	type place struct {
		at  int
		sum uint64 // of the value
	}
	last, i := map[string]place{}, 0
	for name, value := range row.Items.Entries(paired) {
		i++
		last[string(name)] = place{i, xxh3.Hash(value)}
	}
	items, absent := row.Items, row.Absent
	row.Items, row.Absent, row.Count, i = nil, nil, 0, 0
	for name, value := range items.Entries(paired) {
		i++
		if winner := last[string(name)]; winner.at != i {
			overridden = overridden || winner.sum != xxh3.Hash(value)
		} else if row.Add(name); paired {
			row.Add(value)
		}
	}
	for name := range absent.Entries(false) {
		if _, seen := last[string(name)]; !seen {
			last[string(name)], row.Absent = place{}, row.Absent.Append(name)
		}
	}
	return overridden
}

// appendNames adds the names of a row's entries to names.
func appendNames(names target.Items, row *target.Row, shape target.Shape) target.Items {
	if shape.Merges() {
		for name := range row.Items.Entries(shape.Paired()) {
			names = names.Append(name)
		}
	}
	return names
}

// entryMap returns the values of some entries by their names.
func entryMap(items target.Items, paired bool) map[string]string {
	entries := map[string]string{}
	for name, value := range items.Entries(paired) {
		entries[string(name)] = string(value)
	}
	return entries
}

// digest stands for all that a row does to its key. The order of entries does not count, except in a list.
func digest(row *target.Row, shape target.Shape) (sum uint64) {
	if shape.Merges() {
		for name, value := range row.Items.Entries(shape.Paired()) {
			sum += xxh3.HashSeed(value, xxh3.Hash(name))
		}
	} else {
		sum = xxh3.Hash(row.Items)
	}
	for name := range row.Absent.Entries(false) {
		sum += xxh3.HashSeed(name, 1)
	}
	var room [48]byte
	rest := strconv.AppendInt(strconv.AppendBool(strconv.AppendInt(room[:0], row.ExpireAt, 10), row.Whole), row.Version, 10)
	return xxh3.HashSeed(rest, sum)
}

// sameChange reports whether two rows with one key do the same to it.
func sameChange(a, b *target.Row, shape target.Shape) bool {
	if a.Count != b.Count || a.Whole != b.Whole || a.ExpireAt != b.ExpireAt || a.Version != b.Version {
		return false
	}
	return bytes.Equal(a.Items, b.Items) && bytes.Equal(a.Absent, b.Absent) || digest(a, shape) == digest(b, shape)
}
