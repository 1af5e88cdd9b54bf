package hdfs

import (
	"bufio"
	"context"
	"net"
	"slices"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
)

// client can be made to hang up, which the library's cannot while it waits for a server.
type client struct {
	*gohdfs.Client
	life   context.Context
	hangUp context.CancelFunc
}

// grace lets the call of a statement that has ended finish, since others share its client.
const grace = time.Second

// watch hangs up if ctx ends well before stop is called.
func (c *client) watch(ctx context.Context) (stop func()) {
	stopped, end := context.WithCancel(context.Background())
	forget := context.AfterFunc(ctx, func() {
		if fault.Sleep(stopped, grace) == nil {
			c.hangUp()
		}
	})
	return func() {
		forget()
		end()
	}
}

// dialer returns a function that makes connections which end with the client.
func (c *client) dialer(silence time.Duration) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := hadoop.Dialer(silence)(c.life, network, address)
		if err != nil {
			return nil, err
		}
		return mortalConn{conn, bufio.NewReader(conn), context.AfterFunc(c.life, func() { _ = conn.Close() })}, nil
	}
}

type mortalConn struct {
	net.Conn
	in     *bufio.Reader // the library reads each packet's heading in three small parts
	forget func() bool
}

func (c mortalConn) Read(p []byte) (int, error) { return c.in.Read(p) }

func (c mortalConn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// prefer makes a NameNode the one that new clients try first, until it falls silent.
func (f *FS) prefer(conn net.Conn, address string) net.Conn {
	server := int32(slices.Index(f.addresses, address))
	f.active.Store(server)
	return preferredConn{conn, func() { f.active.CompareAndSwap(server, (server+1)%int32(len(f.addresses))) }}
}

type preferredConn struct {
	net.Conn
	passOver func()
}

func (c preferredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if hadoop.IsSilence(err) {
		c.passOver()
	}
	return n, err
}
