package client

import (
	"net"
	"testing"
	"time"

	"hiveport/internal/fault"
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
