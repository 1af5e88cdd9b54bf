package servers

import (
	"net"
	"sync/atomic"
)

// Mute is a server that accepts, says its few words, and then neither reads nor writes.
type Mute struct {
	Address string
	callers atomic.Int64
}

// NewMute starts one on a free port.
func NewMute(t Owner, words string) *Mute {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	m := &Mute{Address: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			defer client.Close()
			m.callers.Add(1)
			_, _ = client.Write([]byte(words)) // the client may have gone
		}
	}()
	return m
}

// Callers counts the connections so far.
func (m *Mute) Callers() int { return int(m.callers.Load()) }
