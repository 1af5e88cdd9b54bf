package memcached

import (
	"bufio"
	"bytes"
	"testing"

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
