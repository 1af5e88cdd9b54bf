package target

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"hiveport/internal/fault"
)

// Timeout is how long a server may stay silent, or refuse to read, before its connection is given up.
const Timeout = 5 * time.Second

// Conn is a connection to a server. Errors in reading and writing are fault.Temporary.
type Conn struct {
	*bufio.Reader
	Address string
	socket  net.Conn
	source  *timedReader
	unwatch func() bool
}

// Dial opens a connection, with TLS unless config is nil. It is closed when ctx ends.
func Dial(ctx context.Context, address string, config *tls.Config) (*Conn, error) {
	dialer := &net.Dialer{Timeout: Timeout}
	dial := dialer.DialContext
	if config != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext
	}
	socket, err := dial(ctx, "tcp", address)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fault.Other.Errorf("connect to %s: %w; --tls-ca names the authority to trust", address, err)
	} else if refusal := certificateRefusal(address, err); refusal != nil {
		return nil, refusal
	} else if op, _ := errors.AsType[*net.OpError](err); err != nil && config != nil && ctx.Err() == nil && (op == nil || op.Op != "dial") {
		return nil, fault.Temporary.Errorf("connect to %s: TLS handshake: %w; if the server has no TLS, leave the last s off the scheme", address, err)
	} else if err != nil {
		return nil, fault.Temporary.Errorf("connect to %s: %w", address, err)
	}
	source := &timedReader{address: address, socket: socket}
	return &Conn{
		Reader:  bufio.NewReaderSize(source, 32<<10),
		source:  source,
		Address: address,
		socket:  socket,
		unwatch: context.AfterFunc(ctx, func() { _ = socket.Close() }),
	}, nil
}

// Send writes all of data.
func (c *Conn) Send(data []byte) error {
	for piece := range slices.Chunk(data, 512<<10) {
		_ = c.socket.SetWriteDeadline(time.Now().Add(Timeout)) // fails only once closed, as Write then does
		if _, err := c.socket.Write(piece); err != nil {
			return broken(c.Address, err)
		}
	}
	return nil
}

// Expect says that at least so many bytes are to be read, and that there is no hurry to see the first of them.
// A server answers a pipeline in dozens of small pieces, and waking for each one costs both sides.
func (c *Conn) Expect(bytes int) { c.source.expected = bytes - c.Buffered() }

// Line reads a line that ends in CR LF and is not empty. It lasts until the next read.
func (c *Conn) Line() ([]byte, error) {
	line, err := c.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) || err == nil && (len(line) < 3 || line[len(line)-2] != '\r') {
		return nil, c.Garbled(line)
	} else if err != nil {
		return nil, err
	}
	return line[:len(line)-2], nil
}

// Body reads size bytes and the CR LF after them. They last until the next read.
func (c *Conn) Body(size int) ([]byte, error) {
	var body []byte
	for left := size + 2; left > 0; { // memory grows with what arrives, not with what was announced
		piece, err := c.Peek(min(left, c.Size()))
		if err != nil {
			return nil, err
		}
		_, _ = c.Discard(len(piece)) // they are buffered
		if len(piece) == size+2 {
			return piece[:size], nil
		}
		body, left = append(body, piece...), left-len(piece)
	}
	return body[:size], nil
}

// Garbled returns the error for a reply that is not of the protocol.
func (c *Conn) Garbled(reply []byte) error {
	return fault.Other.Errorf("%s gave the unexpected reply %.40q: check the target's scheme and port",
		c.Address, reply)
}

// Close may be called more than once.
func (c *Conn) Close() {
	c.unwatch()
	_ = c.socket.Close() // every reply that matters has been read
}

type timedReader struct {
	address            string
	socket             net.Conn
	expected, lowWater int
}

func (r *timedReader) Read(into []byte) (int, error) {
	r.wakeAt(max(r.expected, 1))
	_ = r.socket.SetReadDeadline(time.Now().Add(Timeout)) // fails only once closed, as Read then does
	n, err := r.socket.Read(into)
	if errors.Is(err, os.ErrDeadlineExceeded) && r.expected > 1 { // the server may be slow rather than silent
		r.wakeAt(1)
		_ = r.socket.SetReadDeadline(time.Now().Add(Timeout / 50))
		n, err = r.socket.Read(into)
	}
	if r.expected -= n; err != nil {
		err = broken(r.address, err)
	}
	return n, err
}

// wakeAt sets how many bytes must have arrived to end a wait. It is left at 1 under TLS, which reads ahead.
func (r *timedReader) wakeAt(bytes int) {
	tcp, plain := r.socket.(*net.TCPConn)
	if !plain || bytes == max(r.lowWater, 1) {
		return
	}
	if raw, err := tcp.SyscallConn(); err == nil { // these fail only once it is closed, as Read then does
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT, bytes) })
	}
	r.lowWater = bytes
}

// certificateRefusal returns nil unless err is a server's alert about the client's certificate.
// Under TLS 1.3 that comes with the first read; before, as a failed handshake.
func certificateRefusal(address string, err error) error {
	alert, ok := errors.AsType[*net.OpError](err)
	if !ok || alert.Op != "remote error" ||
		!strings.Contains(alert.Error(), "certificate") && !strings.Contains(alert.Error(), "handshake failure") {
		return nil
	}
	return fault.Other.Errorf("%s refused the connection: %w; if it wants a client certificate, give one that it trusts "+
		"with --tls-cert and --tls-key", address, err)
}

func broken(address string, err error) error {
	if refusal := certificateRefusal(address, err); refusal != nil {
		return refusal
	}
	return fault.Temporary.Errorf("lost the connection to %s: %w", address, err)
}

// HungUp reports whether the server closed the connection, as proxies do on a command that they do not know.
func HungUp(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) }

// Worse returns the error to report of two, either of which may be nil: one that will not pass, else the first.
func Worse(first, second error) error {
	if first == nil || second != nil && fault.KindOf(first) == fault.Temporary && fault.KindOf(second) != fault.Temporary {
		return second
	}
	return first
}
