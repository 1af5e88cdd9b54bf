package servers

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// Engine is a server for --engine that no other test uses, so that its jobs may be cancelled and its nodes killed.
type Engine struct {
	Name, Port string
	ShortLived bool // it is for tests, and not for a benchmark

	started bool // by this process
	start   sync.Once
	err     error
}

// The engines. Both share this machine's files.
var (
	HiveEngine  = &Engine{Name: "hive", Port: "12000"}
	SparkEngine = &Engine{Name: "spark", Port: "10001"}
)

// Path returns one of the engine's files, such as "log/hive-server.log".
func (e *Engine) Path(name string) string { return filepath.Join(RunFolder(), "engine", name) }

// URL is the engine's address.
func (e *Engine) URL() string { return "hive2://127.0.0.1:" + e.Port }

func (e *Engine) script(command string) error {
	env := []string{"STACK_RUN=" + e.Path(""), "STACK_PORT_OFFSET=2000"}
	if e.ShortLived {
		env = append(env, shortLived)
	}
	_, err := ScriptWith(env, e.Name, command)
	return err
}

// Start starts the engine unless it is running.
func (e *Engine) Start() error {
	e.start.Do(func() {
		running, _ := filepath.Glob(e.Path("pid/" + e.Name + "-*"))
		e.started, e.err = running == nil, e.script("up")
	})
	return e.err
}

// Stop stops the engine if Start has started it.
func (e *Engine) Stop() error {
	if !e.started {
		return nil
	}
	return e.script("down")
}

// Kill ends one of the engine's servers, such as "spark-worker2", as a crash would.
func (e *Engine) Kill(server string) error {
	text, err := os.ReadFile(e.Path("pid/" + server))
	id, notNumber := strconv.Atoi(strings.TrimSpace(string(text)))
	if err := errors.Join(err, notNumber); err != nil {
		return err
	}
	process, err := os.FindProcess(id)
	if err != nil {
		return err
	}
	return process.Kill()
}
