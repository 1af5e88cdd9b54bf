package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/hadoop/kerberos"
)

// connections is how many calls the NameNode gets at once: a client makes one at a time.
const connections = 4

// connection is a client that is made on first use, and again after a failure.
type connection struct {
	users  atomic.Int32
	mu     sync.Mutex
	client *client
}

// with makes calls on the least busy connection, and gives their error its meaning.
func (f *FS) with(ctx context.Context, calls func(*client) error) error {
	c := &f.connections[0]
	for i := range f.connections {
		if other := &f.connections[i]; other.users.Load() < c.users.Load() {
			c = other
		}
	}
	c.users.Add(1)
	defer c.users.Add(-1)
	client, err := f.clientOf(ctx, c)
	if err != nil {
		return err
	}
	defer client.watch(ctx)()
	if err = f.explain(ctx, calls(client)); fault.KindOf(err) == fault.Temporary {
		c.drop(client) // a new one has a fresh ticket, and tries every NameNode again
	}
	return err
}

func (f *FS) clientOf(ctx context.Context, c *connection) (_ *client, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil || c.client.life.Err() != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		secure := f.secure.Load()
		if c.client, err = f.connect(ctx, secure); !secure && f.secure.Load() {
			c.client, err = f.connect(ctx, true)
		}
	}
	return c.client, err
}

func (c *connection) drop(client *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if client != nil && c.client == client {
		c.client = nil
		go client.Close() // waits for any call that is under way
	}
}

func (f *FS) connect(ctx context.Context, secure bool) (_ *client, err error) {
	c, site := &client{}, f.config.Site
	c.life, c.hangUp = context.WithCancel(context.Background())
	defer c.watch(ctx)()
	if secure && insistsOnProtection(site.Get("hadoop.rpc.protection"), "authentication") {
		return nil, unprotectable()
	}
	settings := map[string]string{}
	for _, key := range []string{"dfs.client.use.datanode.hostname", "dfs.data.transfer.protection", "dfs.encrypt.data.transfer"} {
		settings[key] = site.Get(key)
	}
	options := gohdfs.ClientOptionsFromConf(settings)
	active := int(f.active.Load())
	options.Addresses, options.DatanodeDialFunc = slices.Concat(f.addresses[active:], f.addresses[:active]),
		c.dialer(f.config.Timeout("dfs.client.socket-timeout", time.Millisecond, time.Minute))
	dial := c.dialer(f.config.Timeout("ipc.client.rpc-timeout.ms", time.Millisecond, time.Minute))
	var dialled atomic.Value // how the last attempt ended, which the library reports only as text
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err == nil {
			conn = f.prefer(conn, address)
		}
		if err == nil && secure {
			conn = &screenedConn{Conn: conn, insisted: &f.insisted}
		}
		if err == nil && secure && f.config.TokenFile != "" {
			conn = &tokenConn{Conn: conn}
		}
		dialled.Store([]error{err})
		return conn, err
	}
	if !secure {
		options.User = f.config.User()
	} else if err = f.identify(&options); err != nil {
		return nil, err
	} else {
		options.KerberosServicePrincipleName, _, _ = strings.Cut(f.principal(), "@")
		// A secure DataNode has either a privileged port, where the library skips this, or SASL.
		options.DataTransferProtection = cmp.Or(options.DataTransferProtection, gohdfs.DataTransferProtectionAuthentication)
	}
	if c.Client, err = gohdfs.NewClient(options); err != nil {
		if last, _ := dialled.Load().([]error); len(last) > 0 && last[0] != nil && !f.insisted.Load() {
			return nil, hadoop.Unreachable(ctx, last[0])
		}
		return nil, f.explainRefusal(ctx, err, secure)
	}
	// The first call finds the active NameNode, and fills a cache that the library does not guard.
	if _, err := c.ServerDefaults(); err != nil {
		_ = c.Close()
		return nil, f.explainRefusal(ctx, err, secure)
	}
	return c, nil
}

// explainRefusal is explain for a new client. In an old one the same errors pass: its ticket may just have expired.
func (f *FS) explainRefusal(ctx context.Context, err error, secure bool) error {
	if f.insisted.Load() {
		return unprotectable()
	}
	if hadoop.IsSilence(err) {
		return f.explain(ctx, err)
	}
	text := err.Error()
	// That is all the library makes of a NameNode's refusal to talk, as to one who comes without a ticket.
	turnedAway := strings.Contains(text, "unexpected sequence number")
	if secure && (turnedAway || strings.Contains(text, "Root cause") || strings.Contains(text, "sasl call failed")) {
		return f.config.Kerberos.Explain(err, kerberos.Service(f.principal(), f.addresses[f.active.Load()]))
	}
	if turnedAway {
		f.secure.Store(true)
	}
	return f.explain(ctx, err)
}

func (f *FS) principal() string {
	return cmp.Or(f.config.Site.Get("dfs.namenode.kerberos.principal"), "hdfs/_HOST")
}

// refusal is an error of our own, which explain leaves as it is.
type refusal struct{ error }

func (f *FS) explain(ctx context.Context, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if err == nil {
		return nil
	}
	if own, ok := errors.AsType[refusal](err); ok {
		return own.error
	}
	if thrown, ok := err.(gohdfs.Error); ok { //nolint:errorlint // that interface is no error
		return hadoop.Exception(thrown.Exception(), thrown.Message())
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w to the user %s", fs.ErrPermission, f.config.User())
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrExist), errors.Is(err, fs.ErrInvalid), errors.Is(err, syscall.ENOTDIR):
		return err
	}
	return hadoop.Unreachable(ctx, err)
}
