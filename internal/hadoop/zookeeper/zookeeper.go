// Package zookeeper reads the nodes in which servers say where they are.
package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"time"

	"github.com/go-zookeeper/zk"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
)

// patience is how long all the reads of a session may take.
const patience = 15 * time.Second

// ErrNoNode is wrapped by the error for a node that does not exist. That is fault.Temporary: its server may be starting.
var ErrNoNode = zk.ErrNoNode

// Session is for a few reads in a row.
type Session struct {
	conn   *zk.Conn
	ctx    context.Context
	cancel func()
}

// Open does not wait for a server: the first read does.
func Open(ctx context.Context, quorum []string) (*Session, error) { return open(ctx, quorum, patience) }

func open(ctx context.Context, quorum []string, patience time.Duration) (*Session, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fault.Temporary.Errorf("it does not answer"))
	// The library would wait 100 s for a server that accepts and then hangs. A quorum works while most of it does.
	dial := hadoop.Dialer(patience / time.Duration(len(quorum)/2+1))
	conn, _, err := zk.Connect(quorum, patience, zk.WithLogger(log.New(io.Discard, "", 0)),
		zk.WithDialer(func(network, address string, timeout time.Duration) (net.Conn, error) {
			dialing, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			return dial(dialing, network, address)
		}))
	if err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, conn.Close) // which waits a second for a server that does not answer
	return &Session{conn, ctx, cancel}, nil
}

// Close ends the session.
func (s *Session) Close() { s.cancel() }

// Get returns a node's data.
func (s *Session) Get(name string) ([]byte, error) {
	data, _, err := s.conn.Get(name)
	return data, s.explain(name, err)
}

// Children returns the names of the nodes below one.
func (s *Session) Children(name string) ([]string, error) {
	names, _, err := s.conn.Children(name)
	return names, s.explain(name, err)
}

func (s *Session) explain(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case s.ctx.Err() != nil:
		return context.Cause(s.ctx)
	case errors.Is(err, zk.ErrNoAuth):
		return fmt.Errorf("%s may not be read", name)
	case errors.Is(err, zk.ErrNoServer): // reported as any other address at which nothing listens
		return fault.Temporary.Errorf("%w", &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("no server can be reached")})
	default:
		return fault.Temporary.Errorf("read %s: %w", name, err)
	}
}
