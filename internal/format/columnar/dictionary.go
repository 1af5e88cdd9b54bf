package columnar

import (
	"bytes"
	"hash/maphash"
)

// Dictionary numbers distinct values in the order they come. Unlike a map it gives the collector nothing to trace.
type Dictionary struct {
	seed  maphash.Seed
	bytes []byte // the entries, end to end
	ends  []int  // where each ends, after a leading zero
	slots []slot // open addressing, at most half full
}

type slot struct{ hash, entryPlusOne uint32 }

// Add returns the number of a value, of which it keeps a copy if it is new.
func (d *Dictionary) Add(value []byte) int32 {
	if 2*len(d.ends) >= len(d.slots) {
		d.grow()
	}
	hash, mask := uint32(maphash.Bytes(d.seed, value)), uint32(len(d.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		switch s := d.slots[at]; {
		case s.entryPlusOne == 0:
			d.bytes = append(d.bytes, value...)
			d.ends = append(d.ends, len(d.bytes))
			d.slots[at] = slot{hash, uint32(d.Len())}
			return int32(d.Len() - 1)
		case s.hash == hash && bytes.Equal(d.Entry(int(s.entryPlusOne-1)), value):
			return int32(s.entryPlusOne - 1)
		}
	}
}

// Reset empties the dictionary. It keeps its memory, unless that was mostly unused and so is not worth clearing.
func (d *Dictionary) Reset() {
	if d.Len() == 0 {
		return
	} else if 32*d.Len() < len(d.slots) {
		d.slots = nil
	}
	clear(d.slots)
	d.bytes, d.ends = d.bytes[:0], append(d.ends[:0], 0)
}

func (d *Dictionary) grow() {
	old := d.slots
	if old == nil {
		d.seed, d.ends = maphash.MakeSeed(), append(d.ends[:0], 0)
	}
	d.slots = make([]slot, max(256, 4*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, s := range old {
		if s.entryPlusOne != 0 {
			at := s.hash & mask
			for d.slots[at].entryPlusOne != 0 {
				at = (at + 1) & mask
			}
			d.slots[at] = s
		}
	}
}

// DictionaryTrial is how many values usually show whether a dictionary is worth filling.
const DictionaryTrial = 4096

// IsHopeless reports whether hardly any of the values that were added has come twice, once there are enough to tell.
func (d *Dictionary) IsHopeless(added, enough int) bool {
	return added >= enough && d.Len() > added*99/100
}

// Len returns the number of entries.
func (d *Dictionary) Len() int { return max(0, len(d.ends)-1) }

// Entry returns a value by its number.
func (d *Dictionary) Entry(n int) []byte { return d.bytes[d.ends[n]:d.ends[n+1]] }

// Bytes returns all entries, end to end.
func (d *Dictionary) Bytes() []byte { return d.bytes }

// Memory returns about how many bytes the dictionary takes.
func (d *Dictionary) Memory() int { return len(d.bytes) + 8*(len(d.ends)+len(d.slots)) }
