package decode

import (
	"bytes"
	"encoding/binary"
)

// expectedKey is what led from some column's value to the next in the last object: a comma, a key and a colon.
type expectedKey struct {
	text     []byte
	position int
	// Most are compared as two words.
	words, masks [2]uint64
}

func (k *expectedKey) starts(text []byte) bool {
	if len(text) < 16 || len(k.text) > 16 {
		return k.text != nil && bytes.HasPrefix(text, k.text)
	}
	return (binary.LittleEndian.Uint64(text)^k.words[0])&k.masks[0]|(binary.LittleEndian.Uint64(text[8:])^k.words[1])&k.masks[1] == 0 && k.text != nil
}

func (k *expectedKey) set(text []byte, position int) {
	var start [16]byte
	length := copy(start[:], text)
	k.text, k.position = append(k.text[:0], text...), position
	k.words = [2]uint64{binary.LittleEndian.Uint64(start[:]), binary.LittleEndian.Uint64(start[8:])}
	k.masks = [2]uint64{1<<(8*length) - 1, 1<<(8*max(0, length-8)) - 1}
}

// object adds a row that names its columns.
func (b *builder) object(s *scanner) *Mistake {
	vectors := b.vectors()
	row, given, previous := b.block.Rows, 0, len(vectors)
	if b.expected == nil {
		b.expected = make([]expectedKey, len(vectors)+1)
	}
	more, mistake := s.enter('}')
	for more {
		key := &b.expected[previous]
		if key.starts(s.text[s.at:]) {
			s.at += len(key.text)
		} else if more, mistake = b.learnKey(s, key, given == 0); !more {
			break
		}
		if v := vectors[key.position]; v.Len() > row {
			mistake = unfit("it is given twice")
		} else {
			mistake = b.jsonValue(s, v)
		}
		if mistake != nil {
			return mistake.in(b.target.columns[key.position].Name)
		}
		previous, given = key.position, given+1
	}
	if mistake != nil || given == len(vectors) {
		return mistake
	}
	return b.fillMissing()
}

// learnKey reads up to an object's next value, and reports whether there is one.
func (b *builder) learnKey(s *scanner, key *expectedKey, isFirst bool) (bool, *Mistake) {
	start := s.at
	if !isFirst {
		if more, mistake := s.more('}'); !more {
			return false, mistake
		}
	}
	name, mistake := s.key()
	if mistake != nil {
		return false, mistake
	}
	position, found := b.target.positions[string(name)]
	if !found {
		if position = b.target.find(string(name)); position < 0 {
			return false, b.target.unknown(string(name))
		}
	}
	s.peek()
	key.set(s.text[start:s.at], position)
	return true, nil
}

// fillMissing makes NULL of the columns that the row did not give.
func (b *builder) fillMissing() *Mistake {
	for i, v := range b.vectors() {
		if v.Len() == b.block.Rows {
			if v.AppendNull(); b.target.needed[i] {
				return b.target.missingKey(i)
			}
		}
	}
	return nil
}

// list adds a row that has a value for each of some columns.
func (b *builder) list(s *scanner, positions []int) *Mistake {
	vectors, given := b.vectors(), 0
	more, mistake := s.enter(']')
	for ; more; more, mistake = s.more(']') {
		if given >= len(positions) {
			if mistake = s.skip(); mistake != nil {
				return mistake
			}
		} else if mistake = b.jsonValue(s, vectors[positions[given]]); mistake != nil {
			return mistake.in(b.target.columns[positions[given]].Name)
		}
		given++
	}
	switch {
	case mistake != nil:
		return mistake
	case given != len(positions):
		return b.wrongLength(given, positions)
	case given == len(vectors):
		return nil
	}
	return b.fillMissing()
}

func (b *builder) wrongLength(given int, positions []int) *Mistake {
	mistake := unfit("wrong length: the row has %d values for %d columns", given, len(positions))
	if given < len(positions) && positions[given] >= 0 {
		mistake.Column = b.target.columns[positions[given]].Name
	}
	return mistake
}
