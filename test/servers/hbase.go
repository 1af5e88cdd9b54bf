package servers

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// HBase is the real HBase on HDFS, and a JVM that runs the commands of HBaseTool.java.
type HBase struct {
	ZooKeeper, HDFS string   // as HOST:PORT, and as a URL
	ConfDir         string   // for HBASE_CONF_DIR
	Env             []string // that a client needs besides

	settings []string // of the scripts
	mu       sync.Mutex
	in       io.Writer
	calls    int
	waiting  map[string]chan<- string // for answers, by the numbers of their calls; nil once the tool has ended
}

// StartHBase starts the cluster unless it is running. The tool's JVM ends with this process.
func StartHBase() (*HBase, error) { return startHBase(0) }

// securePorts is added to the ports of the cluster that has Kerberos.
const securePorts = 4000

// StartSecureHBase starts a second cluster, in which all is under Kerberos and HBase's RPC is encrypted.
func StartSecureHBase() (*HBase, error) {
	folder := RunFolder() + "/secure-hbase"
	h, err := startHBase(securePorts, "STACK_KERBEROS=1", "STACK_RUN="+folder, shortLived)
	if err == nil {
		h.Env = []string{"HADOOP_CONF_DIR=" + folder + "/hadoop/conf", "KRB5_CONFIG=" + folder + "/kerberos/krb5.conf",
			"KRB5CCNAME=" + folder + "/kerberos/tester.ccache"}
	}
	return h, err
}

func startHBase(offset int, settings ...string) (h *HBase, err error) {
	h = &HBase{
		ZooKeeper: fmt.Sprint("127.0.0.1:", 2181+offset), HDFS: fmt.Sprint("hdfs://127.0.0.1:", 8020+offset),
		settings: append(settings, fmt.Sprint("STACK_PORT_OFFSET=", offset)),
	}
	if _, err := ScriptWith(h.settings, "hbase", "up"); err != nil {
		return nil, err
	}
	if h.ConfDir, err = ScriptWith(h.settings, "hbase", "conf"); err != nil {
		return nil, err
	}
	tool := h.Command("hbase", "tool")
	if h.in, err = tool.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := tool.StdoutPipe()
	if err != nil {
		return nil, err
	}
	h.waiting = map[string]chan<- string{}
	go h.deliver(bufio.NewReader(out))
	return h, tool.Start()
}

// Command returns a run of one of the scripts on this cluster.
func (h *HBase) Command(script string, args ...string) *exec.Cmd {
	return scriptCommand(h.settings, script, args...)
}

// Stop ends the servers of a cluster that nothing else shares.
func (h *HBase) Stop() error {
	return errors.Join(h.Command("hbase", "down").Run(), h.Command("hadoop", "down").Run(), h.Command("kerberos", "down").Run())
}

var sharedHBase = sync.OnceValues(StartHBase)

// NewHBase returns the cluster that tests share.
func NewHBase(t testing.TB) *HBase {
	t.Helper()
	NeedsJVM(t)
	h, err := sharedHBase()
	Must(t, err)
	return h
}

// Tool runs a command of HBaseTool.java and returns what it printed. Several may run at once.
func (h *HBase) Tool(words ...string) (string, error) {
	answers := make(chan string, 1)
	h.mu.Lock()
	if h.calls++; h.waiting == nil {
		close(answers)
	} else {
		h.waiting[fmt.Sprint(h.calls)] = answers
		_, _ = fmt.Fprintf(h.in, "%d\t%s\n", h.calls, strings.Join(words, "\t")) // deliver notices if it has ended
	}
	h.mu.Unlock()
	answer, answered := <-answers
	end := strings.LastIndexByte(strings.TrimSuffix(answer, "\n"), '\n') + 1
	if !answered {
		return "", fmt.Errorf("%s: the tool has ended", words)
	} else if problem, failed := strings.CutPrefix(answer[end:], "! "); failed {
		return "", fmt.Errorf("%s: %s", words, problem)
	}
	return answer[:end], nil
}

// deliver hands each of the tool's answers, with its last line, to the call that waits for it.
func (h *HBase) deliver(out *bufio.Reader) {
	var answer strings.Builder
	for line, err := out.ReadString('\n'); err == nil; line, err = out.ReadString('\n') {
		if answer.WriteString(line); line == ".\n" || strings.HasPrefix(line, "! ") {
			number, rest, _ := strings.Cut(answer.String(), "\n")
			h.mu.Lock()
			h.waiting[number] <- rest
			delete(h.waiting, number)
			h.mu.Unlock()
			answer.Reset()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, answers := range h.waiting {
		close(answers)
	}
	h.waiting = nil
}

// Must is Tool that fails the test on an error.
func (h *HBase) Must(t testing.TB, words ...string) string {
	t.Helper()
	answer, err := h.Tool(words...)
	Must(t, err)
	return answer
}
