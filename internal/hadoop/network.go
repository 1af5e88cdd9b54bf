package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"hiveport/internal/fault"
)

// Retry repeats a call that fails for a passing reason. Five retries outlast an orderly failover.
// Waiting for a silent server takes so long that it is done only twice.
func (c *Config) Retry(ctx context.Context, try func() error) (err error) {
	if c.Retries == 0 {
		return try()
	}
	silences := 0
	ended := fault.Retry(ctx, fault.Patience{Retries: c.Retries, Pause: 250 * time.Millisecond}, func() error {
		if err = try(); IsSilence(err) {
			if silences++; silences == 2 {
				return nil
			}
		}
		return err
	})
	return cmp.Or(ended, err)
}

// Timeout returns a setting such as 500ms or 2m, in which a bare number counts some unit. Any other value means the usual.
func (c *Config) Timeout(key string, unit, usual time.Duration) time.Duration {
	text := c.Site.Get(key)
	timeout, _ := time.ParseDuration(text)
	if count, err := strconv.ParseInt(text, 10, 32); err == nil {
		timeout = time.Duration(count) * unit
	}
	return cmp.Or(max(timeout, 0), usual)
}

// WithPort adds a port to an address that has none.
func WithPort(address, port string) string {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return net.JoinHostPort(strings.Trim(address, "[]"), port)
	}
	return address
}

// Dialer returns a function that makes connections which fail once a read or write has waited this long.
func Dialer(silence time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &impatientConn{conn, silence}, nil
	}
}

type impatientConn struct {
	net.Conn
	silence time.Duration
}

func (c *impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // the read fails too
	return c.explain(c.Conn.Read(p))
}

// Write also extends a read that waits for the reply to a long upload.
func (c *impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.explain(c.Conn.Write(p))
}

const silent = "has been silent for"

func (c *impatientConn) explain(n int, err error) (int, error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, Silence(c.RemoteAddr().String(), c.silence)
	}
	return n, err
}

// Silence is the error about a server that has accepted a connection, and then neither answers nor reads.
func Silence(address string, waited time.Duration) error {
	return fault.Temporary.Errorf("%s %s %s", address, silent, waited)
}

// IsSilence goes by the text, which is all that some libraries keep of an error.
func IsSilence(err error) bool { return err != nil && strings.Contains(err.Error(), silent) }

// Unreachable marks a failure of the network as worth retrying.
func Unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return fmt.Errorf("%w: if that is a name service, set HADOOP_CONF_DIR or give --hdfs-via", err)
	}
	return fault.Temporary.Errorf("%v", err) // not wrapped: a broken connection's EOF is no file's end
}
