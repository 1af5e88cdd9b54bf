package redis

import (
	"encoding/binary"
	"strconv"
	"strings"

	"hiveport/internal/target"
)

// A hash sent by RESTORE, already in the server's own encoding, costs it a fraction of what HMSET does.
// The payload is:
//
//	type 16 | RDB length | listpack: 4-byte size, 2-byte count, items, 0xFF | RDB version 10 | CRC-64
const (
	hashListpackType = 16
	rdbVersion       = 10 // of Redis 7.0, the first with listpack hashes
	listpackFrame    = 4 + 2 + 1
	mostItems        = 1<<16 - 2 // that the count can hold
	longestItem      = 8 << 10   // far past any sensible limit, and short of where servers' encodings differ
)

// listpackLimits are the largest hashes that a server keeps as listpacks. The zero value rules RESTORE out.
type listpackLimits struct{ items, longest int }

func (l listpackLimits) allow(row *target.Row) bool {
	return row.Count <= l.items && row.Longest <= l.longest
}

// listpackLimitsOf rules RESTORE out unless the server's settings show that it would do what HMSET does.
func listpackLimitsOf(notifying, listpacks map[string]string) listpackLimits {
	if events, known := notifying["notify-keyspace-events"]; !known || strings.ContainsAny(events, "hA") {
		return listpackLimits{} // subscribers expect an hset event
	}
	entries, _ := strconv.Atoi(listpacks["hash-max-listpack-entries"]) // zero before Redis 7
	longest, _ := strconv.Atoi(listpacks["hash-max-listpack-value"])
	return listpackLimits{items: 2 * min(entries, mostItems/2), longest: min(longest, longestItem)}
}

func (t *Target) restore(p *pipeline, row *target.Row) {
	options := 0
	if row.Whole {
		options++
	}
	if row.ExpireAt != 0 {
		options++
	}
	p.onKey("RESTORE", row.Key, 2+options)
	if expiry := max(row.ExpireAt, t.config.TTL.Milliseconds()); expiry == 0 {
		p.word("0")
	} else {
		p.number(expiry)
	}

	size := listpackFrame + len(row.Items)
	var room [5]byte
	length := appendRDBLength(room[:0], size)
	data := appendHead(p.data, '$', 1+len(length)+size+2+8)
	start := len(data)
	data = append(append(data, hashListpackType), length...)
	data = binary.LittleEndian.AppendUint32(data, uint32(size))
	data = binary.LittleEndian.AppendUint16(data, uint16(row.Count))
	data = append(append(data, row.Items...), 0xFF, rdbVersion, 0)
	p.data = append(binary.LittleEndian.AppendUint64(data, t.sums.payload(data[start:])), '\r', '\n')

	if row.Whole {
		p.word("REPLACE")
	}
	if row.ExpireAt != 0 {
		p.word("ABSTTL")
	}
}

func appendRDBLength(dst []byte, n int) []byte {
	switch {
	case n < 1<<6:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, 0x40|byte(n>>8), byte(n))
	default:
		return binary.BigEndian.AppendUint32(append(dst, 0x80), uint32(n))
	}
}

// restoreOdds follows how often RESTORE finds its key taken, which makes it wasted work.
type restoreOdds struct{ taken, passed int }

const (
	oddsMemory  = 64  // taken stays within 0 to this
	sampleEvery = 256 // rows, while most keys are taken
)

func (o *restoreOdds) worthTrying() bool {
	if o.taken < oddsMemory/2 {
		return true
	}
	o.passed++
	return o.passed%sampleEvery == 0
}

func (o *restoreOdds) note(taken bool) {
	if taken {
		o.taken = min(o.taken+1, oddsMemory)
	} else {
		o.taken = max(o.taken-1, 0)
	}
}
