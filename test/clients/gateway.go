// Package clients runs a gateway and puts it under load, for tests and benchmarks.
package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Token is the one that Start gives a gateway.
const Token = "test-token"

// Gateway is a running hiveport serve.
type Gateway struct {
	Address string
	process *exec.Cmd
	log     string
	ended   chan error
}

// Start runs a command that serves, with its log in a folder, and waits until it listens.
func Start(serve *exec.Cmd, folder string) (*Gateway, error) {
	log, err := os.CreateTemp(folder, "serve*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	serve.Stderr, serve.Env = log, append([]string{"HIVEPORT_TOKEN=" + Token}, serve.Environ()...)
	if err := serve.Start(); err != nil {
		return nil, err
	}
	g := &Gateway{process: serve, log: log.Name(), ended: make(chan error, 1)}
	go func() { g.ended <- serve.Wait() }()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline) && len(g.ended) == 0; time.Sleep(5 * time.Millisecond) {
		for line := range strings.Lines(g.Log()) {
			var event struct{ Msg, URL string }
			if json.Unmarshal([]byte(line), &event) == nil && event.Msg == "listening" {
				_, g.Address, _ = strings.Cut(event.URL, "://")
				return g, nil
			}
		}
	}
	g.Kill()
	return nil, fmt.Errorf("the gateway did not start:\n%s", g.Log())
}

// Log returns what the gateway has logged.
func (g *Gateway) Log() string {
	text, _ := os.ReadFile(g.log) // an empty log says as much
	return string(text)
}

func (g *Gateway) end(signal syscall.Signal) error {
	_ = g.process.Process.Signal(signal) // it may have ended
	err := <-g.ended
	g.ended <- err
	return err
}

// Kill ends the gateway at once.
func (g *Gateway) Kill() { _ = g.end(syscall.SIGKILL) }

// Stop lets the gateway drain, and returns an error unless it exits with 0.
func (g *Gateway) Stop() error {
	if err := g.end(syscall.SIGTERM); err != nil {
		log := g.Log()
		return errors.Join(err, errors.New(log[max(0, len(log)-2000):]))
	}
	return nil
}

// Resident returns the most bytes that a gateway which has ended had in memory.
func (g *Gateway) Resident() int64 {
	return g.process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// LimitFiles makes the gateway's writes fail past so many bytes of a file, much as on a full disk.
func (g *Gateway) LimitFiles(bytes int) error {
	return exec.Command("prlimit", fmt.Sprint("--pid=", g.process.Process.Pid), fmt.Sprintf("--fsize=%d:", bytes)).Run()
}
