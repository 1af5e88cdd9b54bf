package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/state"
	"hiveport/test/servers"
)

// pipeListener accepts connections in memory, so that minutes pass at once under synctest.
type pipeListener struct {
	net.Listener
	callers chan net.Conn
	closed  chan struct{}
}

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.callers:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l pipeListener) Close() error {
	close(l.closed)
	return nil
}

// dial returns nil if the gateway is not accepting.
func (l pipeListener) dial(t *testing.T) net.Conn {
	synctest.Wait()
	client, server := net.Pipe()
	select {
	case l.callers <- server:
		t.Cleanup(func() { _ = client.Close() })
		return client
	default:
		return nil
	}
}

func serveInMemory(t *testing.T) (listener pipeListener, stop func() error) {
	ledger, err := state.OpenLedger(t.Context(), t.TempDir())
	servers.Must(t, err)
	listener = pipeListener{callers: make(chan net.Conn), closed: make(chan struct{})}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		defer ledger.Close()
		ended <- Serve(ctx, listener, Config{Ledger: ledger, Limits: Limits{Patience: time.Hour}, Log: slog.New(slog.DiscardHandler)}, func() {})
	}()
	return listener, func() error {
		cancel()
		return <-ended
	}
}

const healthRequest = "GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n"

func readAnswer(conn net.Conn) error {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	return err
}

func TestConnectionsPastTheLimitWait(t *testing.T) {
	var files syscall.Rlimit
	servers.Must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	servers.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 1024, Max: files.Max}))
	defer func() { servers.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)) }()
	synctest.Test(t, func(t *testing.T) {
		listener, stop := serveInMemory(t)
		var held []net.Conn
		for conn := listener.dial(t); conn != nil && len(held) < 1024; conn = listener.dial(t) {
			held = append(held, conn)
		}
		if len(held) != 512 {
			t.Fatalf("%d connections were accepted", len(held))
		}
		if _ = held[0].Close(); listener.dial(t) == nil {
			t.Error("a place that came free was not given out")
		}
		servers.Must(t, stop())
	})
}

func TestAnIdleConnectionIsClosedAfterTwoMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener, stop := serveInMemory(t)
		conn := listener.dial(t)
		fmt.Fprint(conn, healthRequest)
		servers.Must(t, readAnswer(conn))
		start := time.Now()
		if _, err := io.ReadAll(conn); err != nil || time.Since(start) != 2*time.Minute {
			t.Errorf("it ended after %s with %v", time.Since(start), err)
		}
		servers.Must(t, stop())
	})
}

func TestDrainingWaitsTwoMinutesAndNoMore(t *testing.T) {
	for delay, inTime := range map[time.Duration]bool{119 * time.Second: true, 121 * time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			listener, stop := serveInMemory(t)
			conn := listener.dial(t)
			fmt.Fprint(conn, healthRequest) // which is under way until its answer is read
			synctest.Wait()
			stopped := make(chan error)
			go func() { stopped <- stop() }()
			time.Sleep(delay)
			answered, err := readAnswer(conn) == nil, <-stopped
			if answered != inTime || inTime && err != nil || !inTime && fault.KindOf(err) != fault.Temporary {
				t.Errorf("after %s: answered %t, and stopped with %v", delay, answered, err)
			}
		})
	}
}
