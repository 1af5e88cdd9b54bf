package test

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

// silentServer accepts connections, answers the first request of each with some bytes, and then says nothing more.
type silentServer struct {
	address string
	asked   atomic.Int32
}

func newSilentServer(t *testing.T, says string) *silentServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servers.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	s := &silentServer{address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				if _, err := conn.Read(make([]byte, 4096)); err != nil {
					return
				}
				s.asked.Add(1)
				fmt.Fprint(conn, says)
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}()
	return s
}

var shortTimeouts = []string{"--hiveconf", "ipc.client.rpc-timeout.ms=300", "--hiveconf", "dfs.webhdfs.socket.read-timeout=300ms",
	"--hiveconf", "hive.metastore.client.socket.timeout=300ms"}

func TestASilentServerIsNamedAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	const greeted = "\x80\x01\x00\x02\x00\x00\x00\x07set_ugi\x00\x00\x00\x00\x00"
	for name, c := range map[string]struct{ flag, says string }{
		"NameNode":               {"--warehouse=hdfs://%s/w", ""},
		"NameNode in mid-reply":  {"--warehouse=hdfs://%s/w", "\x00\x00\x00\x20abc"},
		"HttpFS":                 {"--warehouse=webhdfs://%s/w", ""},
		"HttpFS in mid-reply":    {"--warehouse=webhdfs://%s/w", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"},
		"HttpFS before TLS":      {"--warehouse=swebhdfs://%s/w", ""},
		"metastore":              {"--metastore=thrift://%s", ""},
		"metastore that greeted": {"--metastore=thrift://%s", greeted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := func(s *silentServer) []string {
				return []string{fmt.Sprintf(c.flag, s.address), "-e", "create table t (id int)"}
			}
			server := newSilentServer(t, c.says)
			harness.New(t).Fails(5, server.address+" has been silent for 300ms", append(run(server), shortTimeouts...)...)
			if asked := server.asked.Load(); asked > 2 {
				t.Errorf("it waited %d times", asked)
			}

			server = newSilentServer(t, c.says)
			cmd := harness.New(t).Command(append(run(server), "--hiveconf", "ipc.client.rpc-timeout.ms=3600000")...)
			servers.Must(t, cmd.Start())
			servers.Await(t, func() error {
				if server.asked.Load() == 0 {
					return os.ErrNotExist
				}
				return nil
			})
			servers.Must(t, cmd.Process.Signal(os.Interrupt))
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
				t.Errorf("interrupted, it gave %v", err)
			}
		})
	}
}

func TestASilentNameNodeIsPassedOver(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"hdfs", "webhdfs"} {
		first, second := newSilentServer(t, ""), newSilentServer(t, "")
		result := harness.New(t).Run(append(shortTimeouts, "--warehouse", scheme+"://"+first.address+","+second.address+"/w", "-e", "create table t (id int)")...)
		if !strings.Contains(result.Stderr, second.address+" has been silent") {
			t.Errorf("%s: %+v", scheme, result)
		}
	}
}
