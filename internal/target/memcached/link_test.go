package memcached

import (
	"bufio"
	"bytes"
	"testing"
	"time"

	"hiveport/internal/target"
)

func FuzzOnlyStoredIsWritten(f *testing.F) {
	for _, seed := range []string{"STORED\r\n", "NOT_FOUND\r\n", "VALUE k 0 2\r\nab\r\nEND\r\n", "VALUE k 0 2147483647\r\n", "SERVER_ERROR out of memory\r\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, reply []byte) {
		for _, verb := range []string{"set", "get", "touch"} {
			var result target.Result
			p := pipe{session: &session{Conn: &target.Conn{Reader: bufio.NewReaderSize(bytes.NewReader(reply), 64)}}}
			err := p.receive(call{verb, &target.Row{}, &result})
			if (result.Outcome == target.Written) != (verb == "set" && bytes.HasPrefix(reply, []byte("STORED\r\n"))) {
				t.Errorf("%s answered by %q gives %+v, %v", verb, reply, result, err)
			}
		}
	})
}

// memcached reads an expiry of more than 30 days as a Unix time.
func TestLongExpiryIsSentAsATime(t *testing.T) {
	const month = 30 * 24 * time.Hour
	for ttl, isTime := range map[time.Duration]bool{time.Millisecond: false, month: false, month + time.Millisecond: true} {
		got := (&Target{config: target.Config{TTL: ttl}}).expiry(&target.Row{})
		if got <= 0 || (got > time.Now().Unix()) != isTime {
			t.Errorf("%s is sent as %d", ttl, got)
		}
	}
}
