// Package metastore is the Hive Metastore, from 2.1 to 4, as a catalog.
package metastore

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/hadoop/kerberos"
	"hiveport/internal/hadoop/thrift"
)

// Catalog implements catalog.Catalog, catalog.Watched and catalog.Leased.
type Catalog struct {
	config    *hadoop.Config
	addresses []string
	active    atomic.Int32 // which address answered last
	secure    atomic.Bool
	isOld     atomic.Bool // before 2.3
	held      sync.Map    // the ID of each exclusive lock, by its *catalog.Table

	mu   sync.Mutex
	idle []*thrift.Conn
}

// setting returns one of the metastore's settings, by its name in Hive 2 or in Hive 3.
func (c *Catalog) setting(name string) string {
	return c.config.Site.Get("hive.metastore."+name, "metastore."+name)
}

func (c *Catalog) enabled(name string) bool {
	return strings.EqualFold(c.setting(name), "true")
}

// New returns the metastore at a list of URIs, such as "thrift://a:9083,thrift://b:9083", without dialling any.
func New(config *hadoop.Config, uris string) (*Catalog, error) {
	c := &Catalog{config: config}
	for _, uri := range hadoop.List(uris) {
		address, isThrift := strings.CutPrefix(strings.TrimSuffix(uri, "/"), "thrift://")
		if !isThrift || address == "" || strings.Contains(address, "/") {
			return nil, fault.Usage.Errorf("%q is not the address of a metastore: write thrift://HOST:9083", uri)
		}
		c.addresses = append(c.addresses, hadoop.WithPort(address, "9083"))
	}
	switch {
	case len(c.addresses) == 0:
		return nil, fault.Usage.Errorf("%q names no metastore: write thrift://HOST:9083", uris)
	case c.setting("service.discovery.mode") != "":
		return nil, fault.Usage.Errorf("finding the metastore through ZooKeeper is not supported: give --metastore, " +
			"and --hiveconf hive.metastore.service.discovery.mode=")
	case strings.EqualFold(c.setting("client.transport.mode"), "http"):
		return nil, fault.Usage.Errorf("a metastore that speaks Thrift over HTTP is not supported")
	}
	c.secure.Store(c.enabled("sasl.enabled"))
	return c, nil
}

// Close implements catalog.Catalog.
func (c *Catalog) Close() error {
	for conn := c.takeIdle(); conn != nil; conn = c.takeIdle() {
		_ = conn.Close() // nothing is under way on it
	}
	return nil
}

func (c *Catalog) takeIdle() (conn *thrift.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.idle); n > 0 {
		conn, c.idle = c.idle[n-1], c.idle[:n-1]
	}
	return conn
}

// connect tries the server that answered last, and then the others.
func (c *Catalog) connect(ctx context.Context) (conn *thrift.Conn, err error) {
	if conn := c.takeIdle(); conn != nil {
		return conn, nil
	}
	first := int(c.active.Load())
	for i := range c.addresses {
		server := (first + i) % len(c.addresses)
		if conn, err = c.greet(ctx, c.addresses[server]); err == nil {
			c.active.Store(int32(server))
			return conn, nil
		}
	}
	if _, explained := errors.AsType[fault.Kinded](err); !explained {
		err = hadoop.Unreachable(ctx, err)
	}
	return nil, fmt.Errorf("the metastore at %s: %w", strings.Join(c.addresses, ", "), err)
}

// greet finds out whether a server wants Kerberos, unless the settings say. One that does hangs up on a plain call.
func (c *Catalog) greet(ctx context.Context, address string) (*thrift.Conn, error) {
	conn, err := c.dial(ctx, address, c.secure.Load())
	if !errors.Is(err, errHungUp) || hadoop.IsSilence(err) || c.setting("sasl.enabled") != "" {
		return conn, err
	}
	if _, noTicket := c.config.Kerberos.Client(); noTicket != nil {
		return nil, fault.Temporary.Errorf("%w, as it does if it wants Kerberos: %w", err, noTicket)
	}
	if conn, err = c.dial(ctx, address, true); err == nil {
		c.secure.Store(true)
	}
	return conn, err
}

var errHungUp = errors.New("it hung up")

func (c *Catalog) dial(ctx context.Context, address string, secure bool) (*thrift.Conn, error) {
	longestCall := c.config.Timeout("hive.metastore.client.socket.timeout", time.Second, 10*time.Minute) // as in Hive
	socket, err := hadoop.Dialer(longestCall)(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	// A server that accepts but never answers must not keep the others from being tried.
	longestGreeting := min(longestCall, 30*time.Second)
	greeting, cancel := context.WithTimeoutCause(ctx, longestGreeting, hadoop.Silence(address, longestGreeting))
	defer cancel()
	raw := socket
	defer context.AfterFunc(greeting, func() { _ = raw.Close() })()
	if c.enabled("use.SSL") {
		host, _, _ := net.SplitHostPort(address)
		socket = tls.Client(socket, &tls.Config{ServerName: host})
	}
	options := thrift.Options{Framed: c.enabled("thrift.framed.transport.enabled"), Compact: c.enabled("thrift.compact.protocol.enabled")}
	if secure {
		principal := cmp.Or(c.setting("kerberos.principal"), "hive/_HOST")
		options.SASL = &thrift.SASL{Login: c.config.Kerberos, Service: kerberos.Service(principal, address)}
	}
	conn, err := thrift.NewConn(socket, options)
	if errors.Is(err, thrift.ErrNoSASL) {
		err = fmt.Errorf("%w: check hive.metastore.sasl.enabled", err)
	}
	if err == nil && options.SASL == nil { // so that the metastore makes folders as this user
		if _, err = conn.Call(ctx, "set_ugi", thrift.Struct{1: c.config.User(), 2: []string{}}); err != nil {
			err = fmt.Errorf("%w (%w)", errHungUp, err)
		}
	}
	if err != nil {
		_ = socket.Close() // it may be closed already
		return nil, cmp.Or(context.Cause(greeting), err)
	}
	return conn, nil
}

// request is one call of the service in Hive's hive_metastore.thrift.
type request struct {
	method    string
	arguments thrift.Struct
	about     string // what the call is about, such as "table shop.orders"
	// The numbers of the exceptions, if the method has them, that mean catalog.ErrNotFound and catalog.ErrExists.
	notFound, exists int16
	// settled, if set, is asked before the call is repeated whether the one that got no answer had its effect.
	settled func() (bool, error)
}

// call makes a request, repeats it after a passing failure, and returns its value.
func call[T any](ctx context.Context, c *Catalog, r request) (value T, err error) {
	var sent bool
	err = c.config.Retry(ctx, func() error {
		if sent && r.settled != nil {
			if done, err := r.settled(); done || err != nil {
				return err
			}
		}
		conn, err := c.connect(ctx)
		if err != nil {
			return err
		}
		sent = true
		result, err := c.exchange(ctx, conn, r)
		value = thrift.Get[T](result, 0)
		return err
	})
	return value, err
}

// run is call for a method whose value, if any, is of no use.
func (c *Catalog) run(ctx context.Context, r request) error {
	_, err := call[any](ctx, c, r)
	return err
}

func (c *Catalog) exchange(ctx context.Context, conn *thrift.Conn, r request) (thrift.Struct, error) {
	result, err := conn.Call(ctx, r.method, r.arguments)
	if err != nil {
		_ = conn.Close() // it is broken already
		if !errors.Is(err, thrift.ErrUnknownMethod) && !errors.Is(err, thrift.ErrRejected) {
			err = hadoop.Unreachable(ctx, errors.Join(err, c.Close())) // the idle ones lead to the same server
		}
		if hadoop.IsSilence(err) { // it may well go on greeting
			c.active.Store((c.active.Load() + 1) % int32(len(c.addresses)))
		}
		return nil, fmt.Errorf("%s: the metastore's %s: %w", r.about, r.method, err)
	}
	c.mu.Lock()
	c.idle = append(c.idle, conn)
	c.mu.Unlock()
	for id := range result {
		if id != 0 {
			return nil, r.thrown(id, result.Struct(id).Text(1))
		}
	}
	return result, nil
}

// ErrRefused is an exception that the metastore threw.
var ErrRefused = errors.New("the metastore refused")

func (r request) thrown(id int16, message string) error {
	switch id {
	case r.notFound:
		return fmt.Errorf("%s %w", r.about, catalog.ErrNotFound)
	case r.exists:
		return fmt.Errorf("%s %w", r.about, catalog.ErrExists)
	}
	kind := fault.Other
	// These tell of trouble between the metastore and its database.
	if regexp.MustCompile(`JDO\w*Exception|SQL(Transient|Recoverable|TransactionRollback)`).MatchString(message) &&
		!strings.Contains(message, "IntegrityConstraintViolation") {
		kind = fault.Temporary
	}
	message, _, _ = strings.Cut(message, "\n\tat ")
	return kind.Errorf("%s: %w %s: %s", r.about, ErrRefused, r.method, message)
}

// gone returns a request's settled for something that look finds until it has been dropped.
func gone(look func() error) func() (bool, error) {
	return func() (bool, error) {
		if err := look(); !errors.Is(err, catalog.ErrNotFound) {
			return false, err
		}
		return true, nil
	}
}

// ignoreMissing lets a request's settled say "not yet" of something that has not been created.
func ignoreMissing(err error) error {
	if errors.Is(err, catalog.ErrNotFound) {
		return nil
	}
	return err
}
