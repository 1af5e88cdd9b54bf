package servers

import (
	"bufio"
	_ "embed" // for the model
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
)

//go:embed tair.lua
var tairModel string

// Tair stands in for Tair's proxy, since neither that nor the TairString and TairHash modules can be installed.
// A real Redis behind it holds the data, and runs both hiveport's scripts and a model of the modules' commands.
type Tair struct {
	Address     string
	Behind      *Redis
	Failures    atomic.Int64 // so many of the next writes get the proxy's passing error
	MostPending atomic.Int64 // commands that have been waiting on one connection
}

// NewTair starts the stand-in.
func NewTair(t Owner) *Tair {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	tair := &Tair{Address: listener.Addr().String(), Behind: NewRedis(t, Redis7)}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go tair.serve(client)
		}
	}()
	return tair
}

func (t *Tair) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", t.Behind.Address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	in, out := bufio.NewReaderSize(client, 1<<20), bufio.NewWriter(server)
	for pending := int64(1); ; pending++ {
		words, err := readCommand(in)
		if err != nil {
			return
		}
		if words = t.translate(words); pending > 1000 {
			words = []string{"EVAL", "return {err = 'ERR request refused, too many pending request, now count 1001, beyond threshold 1000'}", "0"}
		}
		fmt.Fprintf(out, "*%d\r\n", len(words))
		for _, word := range words {
			fmt.Fprintf(out, "$%d\r\n%s\r\n", len(word), word)
		}
		if pending > t.MostPending.Load() {
			t.MostPending.Store(pending)
		}
		if in.Buffered() == 0 {
			if pending = 0; out.Flush() != nil {
				return
			}
		}
	}
}

func readCommand(in *bufio.Reader) (words []string, err error) {
	var count, size int
	_, err = fmt.Fscanf(in, "*%d\r\n", &count)
	for len(words) < count && err == nil {
		if _, err = fmt.Fscanf(in, "$%d\r\n", &size); err == nil {
			word := make([]byte, size+2)
			_, err = io.ReadFull(in, word)
			words = append(words, string(word[:size]))
		}
	}
	return words, err
}

// translate returns the command for Redis that gives the proxy's reply.
func (t *Tair) translate(words []string) []string {
	answer := func(lua string) []string { return []string{"EVAL", "return " + lua, "0"} }
	switch name := strings.ToUpper(words[0]); {
	case name == "HELLO" || name == "RESTORE":
		return answer("{err = 'ERR unknown command'}")
	case name == "CLUSTER":
		host, port, _ := net.SplitHostPort(t.Address)
		return answer(fmt.Sprintf("{{0, 8191, {'%s', %s, 'a'}}, {8192, 16383, {'%[1]s', %[2]s, 'b'}}}", host, port))
	case (name == "HMSET" || name == "EVAL") && t.Failures.Add(-1) >= 0:
		return answer("{err = 'ERR redis temporary failure'}")
	case name == "EVAL":
		words[1] = tairModel + "\n" + words[1]
	case strings.HasPrefix(name, "EX") && name != "EXISTS" && name != "EXEC":
		return append([]string{"EVAL", tairModel + "\nreturn redis.call(unpack(ARGV))", "0"}, words...)
	}
	return words
}
