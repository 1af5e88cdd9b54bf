package client

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop/kerberos"
	"hiveport/test/servers"
)

func TestCallToAServerThatHangsEnds(t *testing.T) {
	for name, c := range map[string]struct {
		words   string
		request int
	}{"before its reply": {}, "within its reply": {words: "\x7f\x00\x00\x00part"}, "without reading": {request: 32 << 20}} {
		client := New(Config{Timeout: 50 * time.Millisecond, Dial: new(net.Dialer).DialContext})
		_, err := client.callRegion(t.Context(), &Region{Server: servers.NewMute(t, c.words).Address}, "Scan", make(message, c.request))
		if fault.KindOf(err) != fault.Temporary {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// stuckMaster answers every call with a 1, which is both a procedure's number and its state "running".
func stuckMaster(conn net.Conn) {
	_, err := io.CopyN(io.Discard, conn, int64(len(simplePreamble)))
	for call := int64(0); err == nil; call++ {
		if _, err = kerberos.ReadFrame(conn); err == nil && call > 0 { // the first frame is the connection's header
			_, err = conn.Write(kerberos.Frame(message{}.WithInt(1, 1).AppendDelimited(message{}.WithInt(1, call).AppendDelimited(nil))))
		}
	}
}

func TestCreatingATableIsGivenTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := New(Config{Timeout: time.Minute, Dial: func(context.Context, string, string) (net.Conn, error) {
			ours, its := net.Pipe()
			go stuckMaster(its)
			return ours, nil
		}})
		defer client.Close()
		client.located = &locations{}
		start := time.Now()
		_, err := client.CreateTable(t.Context(), TableName{}, nil, nil)
		if waited := time.Since(start); waited != 10*time.Minute || fault.KindOf(err) != fault.Temporary || !strings.Contains(err.Error(), "has not finished CreateTable") {
			t.Errorf("gave up after %s with %v", waited, err)
		}
	})
}
