package hbase

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/hadoop/kerberos"
	"hiveport/internal/storage"
	"hiveport/internal/storage/mount"
	"hiveport/internal/target/hbase"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

// meddler sees each request on its way to a real server, and sends it, or not.
type meddler func(request []byte, server net.Conn) error

type meddledConn struct {
	net.Conn
	meddle meddler
}

func (c meddledConn) Write(request []byte) (int, error) {
	return len(request), c.meddle(request, c.Conn)
}

func pass(request []byte, server net.Conn) error {
	_, err := server.Write(request)
	return err
}

// onFirstLoad meddles with the first request to load files.
func onFirstLoad(meddle meddler) meddler {
	var done atomic.Bool
	return func(request []byte, server net.Conn) error {
		if bytes.Contains(request, []byte("BulkLoadHFile")) && !done.Swap(true) {
			return meddle(request, server)
		}
		return pass(request, server)
	}
}

func (l *loader) loadWith(dir string, meddle meddler) error {
	return l.loadThrough(dir, func(conn net.Conn) net.Conn { return meddledConn{conn, meddle} })
}

// loadThrough runs the loader that push and bulkload share, in this process.
func (l *loader) loadThrough(dir string, wrap func(net.Conn) net.Conn) error {
	config := &hadoop.Config{Site: hadoop.Site{"hbase.rootdir": l.hbase.HDFS + "/hbase"}, Kerberos: &kerberos.Login{}}
	env := &hbase.Env{Mounts: &mount.Table{Config: config}, Patience: time.Minute, Notice: func(text string) { l.t.Log(text) }}
	env.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return wrap(conn), err
	}
	defer env.Mounts.Close()
	address, err := hbase.ParseAddress(l.url)
	servers.Must(l.t, err)
	_, err = hbase.Bulkload(l.t.Context(), storage.ParseLocation(dir), address, &hbase.Options{}, env, l.t.TempDir())
	return err
}

func TestEveryCellArrivesDespite(t *testing.T) {
	for name, meddle := range map[string]func(l *loader) meddler{
		"a split": func(l *loader) meddler {
			return func(request []byte, server net.Conn) error {
				_, err := l.hbase.Tool("split", l.table, "k000500")
				return cmp.Or(err, pass(request, server))
			}
		},
		"a region that is closed for a while": func(l *loader) meddler {
			return func(request []byte, server net.Conn) error {
				_, err := l.hbase.Tool("close", l.table)
				time.AfterFunc(300*time.Millisecond, func() { _, _ = l.hbase.Tool("open", l.table) }) // or else the load fails
				return cmp.Or(err, pass(request, server))
			}
		},
		"a lost reply": func(*loader) meddler {
			return func(request []byte, server net.Conn) error {
				err := pass(request, server)
				_, _ = server.Read(make([]byte, 1))
				return cmp.Or(err, server.Close())
			}
		},
		"a connection that breaks during the call": func(*loader) meddler {
			return func(request []byte, server net.Conn) error { return cmp.Or(pass(request, server), server.Close()) }
		},
		"a lost request": func(*loader) meddler { return func([]byte, net.Conn) error { return io.ErrClosedPipe } },
	} {
		for _, where := range []string{"staged", "in place"} {
			t.Run(name+", "+where, func(t *testing.T) {
				l := newLoader(t)
				cells, dir := l.numbers(1000), l.hbase.HDFS+"/tmp/"+l.table
				if where == "staged" {
					dir = "file:" + l.Folder + "/out"
				}
				l.MustRun("push", "numbers", "hfile:"+dir, "--family", "f", "--regions", "1")
				servers.Must(t, l.loadWith(dir, onFirstLoad(meddle(l))))
				l.wantCells(cells)
				l.wantNoStaging()
			})
		}
	}
}

// HBase 2 still loads without a token. It answers a misspelt method as HBase 1 answers one that it lacks.
func TestTokenlessLoad(t *testing.T) {
	l := newLoader(t)
	cells, dir := l.numbers(2000), l.hbase.HDFS+"/tmp/"+l.table
	l.MustRun("push", "numbers", "hfile:"+dir, "--family", "f")
	var tokens atomic.Int32
	misspell := strings.NewReplacer("PrepareBulkLoad", "PrepareBulkLoa_", "GetTableState", "GetTableStat_")
	servers.Must(t, l.loadWith(dir, func(request []byte, server net.Conn) error {
		tokens.Add(int32(bytes.Count(request, []byte("/hbase/staging"))))
		return pass([]byte(misspell.Replace(string(request))), server)
	}))
	if l.wantCells(cells); tokens.Load() > 0 {
		t.Error("a token was used")
	}
}

func TestFilesThatAreDeclinedAreListed(t *testing.T) {
	l := newLoader(t)
	l.numbers(1000)
	l.MustRun("push", "numbers", "hfile:out", "--family", "f", "--split-keys", "k000500")
	err := l.loadWith("file:"+l.Folder+"/out", func(request []byte, server net.Conn) error {
		if bytes.Contains(request, []byte(",k000500")) { // the second region is told of a file that is not there
			request = bytes.ReplaceAll(request, []byte("/hiveport-"), []byte("/nowhere--"))
		}
		return pass(request, server)
	})
	if fault.KindOf(err) != fault.Partial {
		t.Fatalf("got %v", err)
	}
	l.contains(err.Error(), "declines", `1 of 2 files are not known to be loaded:\n  file:.*/out/f/\w+$`)
	l.same("rows", l.ask("check"), "500\n")
}

// editedConn shows its reader each reply as edit leaves it.
type editedConn struct {
	net.Conn
	edit  func(reply []byte) []byte
	reply bytes.Buffer
}

func (c *editedConn) Read(p []byte) (int, error) {
	if c.reply.Len() == 0 {
		var size uint32
		if err := binary.Read(c.Conn, binary.BigEndian, &size); err != nil {
			return 0, err
		}
		reply := make([]byte, size)
		if _, err := io.ReadFull(c.Conn, reply); err != nil {
			return 0, err
		}
		c.reply.Write(append(binary.BigEndian.AppendUint32(nil, size), c.edit(reply)...))
	}
	return c.reply.Read(p)
}

// A region that is closing gives no exception, but declines as it does for a bad file. Only hbase:meta tells them apart.
func TestRegionThatIsSlowToCloseIsWaitedFor(t *testing.T) {
	l := newLoader(t)
	cells := l.numbers(10)
	l.ask("create", "f")
	l.MustRun("push", "numbers", "hfile:out", "--family", "f")
	var offers atomic.Int32
	const declined = 4
	decline := func(request []byte, server net.Conn) error {
		if bytes.Contains(request, []byte("BulkLoadHFile")) && offers.Add(1) <= declined {
			request = bytes.ReplaceAll(request, []byte("/hiveport-"), []byte("/nowhere--"))
		}
		return pass(request, server)
	}
	closing := func(reply []byte) []byte {
		if offers.Load() < declined {
			return bytes.ReplaceAll(reply, []byte("OPEN"), []byte("SHUT"))
		}
		return reply
	}
	servers.Must(t, l.loadThrough("file:"+l.Folder+"/out", func(conn net.Conn) net.Conn {
		return &editedConn{Conn: meddledConn{conn, decline}, edit: closing}
	}))
	l.wantCells(cells)
}

// killPush kills a slow push of numbers once it has begun a file.
func (l *loader) killPush(url string) {
	t := l.t
	t.Helper()
	cmd := l.Command("push", "numbers", url, "--family", "f", "--rate", "200")
	servers.Must(t, cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if files, _ := filepath.Glob(l.Home + "/jobs/*/hfiles/*"); len(files) > 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("no file was begun")
		}
	}
	time.Sleep(time.Second) // for a checkpoint
	servers.Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
}

func TestResumeLeavesTheFilesOfALaterPush(t *testing.T) {
	t.Parallel()
	l := &loader{Hiveport: harness.New(t), t: t}
	l.numbers(5000)
	l.killPush("hfile:out")
	l.MustRun("push", "select 'k', 'later' v", "hfile:out", "--family", "f")
	l.Fails(1, "already holds files", "jobs", "resume", "1", "--rate", "0")
	servers.Must(t, os.RemoveAll(l.Folder+"/out/f"))
	l.contains(l.MustRun("jobs", "resume", "1", "--rate", "0").Stderr, "5,000 written")
}

func TestResumeAfterKill(t *testing.T) {
	l := newLoader(t)
	cells := l.numbers(5000)
	l.killPush(l.url)
	l.contains(l.MustRun("jobs", "show", "last", "--json").Stdout, `"written":0`, `"unsent":5000`)
	servers.Must(t, os.RemoveAll(l.Folder+"/numbers"))
	resumed := l.Run("jobs", "resume", "last", "--rate", "0")
	if resumed.Code != 0 { // a busy master may only now have made the table that the killed push asked for
		l.contains(resumed.Stderr, "someone else has just done so")
		resumed = l.MustRun("jobs", "resume", "last", "--rate", "0")
	}
	l.contains(resumed.Stderr, "5,000 written")
	l.wantCells(cells)
	l.wantNoStaging()
}

func TestPermissionFaultsNamePathAndUser(t *testing.T) {
	l := newLoader(t)
	cells, dir := l.numbers(10), l.hbase.HDFS+"/tmp/"+l.table
	l.contains(l.Fails(1, "/forbidden", "push", "numbers", "hfile:"+l.hbase.HDFS+"/forbidden", "--family", "f").Stderr, "tester")
	l.MustRun("push", "numbers", "hfile:"+dir, "--family", "f")
	file := strings.TrimSpace(l.hbase.Must(t, "list", dir))

	l.Env = []string{"HADOOP_USER_NAME=stranger"}
	l.hbase.Must(t, "chmod", file, "600")
	l.contains(l.Fails(1, file, "bulkload", dir, l.url).Stderr, "stranger")
	l.hbase.Must(t, "chmod", file, "644")
	l.contains(l.MustRun("bulkload", dir, l.url).Stderr, "could not be removed.*stranger")
	l.wantCells(cells)
}

func TestKerberos(t *testing.T) {
	servers.NewHBase(t) // which installs what both clusters need
	start := sync.OnceValues(servers.StartSecureHBase)
	go func() { _, _ = start() }() // while the other tests run
	t.Parallel()
	cluster, err := start()
	servers.Must(t, err)
	defer func() { servers.Must(t, cluster.Stop()) }()
	l := newLoaderOn(t, cluster)
	cells := l.numbers(3000)
	l.Env = append(slices.Clone(cluster.Env), "HBASE_CONF_DIR=")
	l.Fails(1, "set HBASE_CONF_DIR", "push", "numbers", l.url+"?znode=/hbase-secure", "--family", "f")
	l.Env, l.url = append(l.Env, "HBASE_CONF_DIR="+cluster.ConfDir), "hbase:///"+l.table
	l.push("numbers", "--family", "f", "--verify")
	l.wantCells(cells)

	l.ask("truncate")
	l.MustRun("push", "numbers", "hfile:/tmp/"+l.table, "--family", "f", "--regions", "1")
	l.MustRun("bulkload", "/tmp/"+l.table, l.url)
	l.wantCells(cells)
	l.Env = append(l.Env, "KRB5CCNAME="+l.Folder+"/none")
	l.Fails(1, "kinit", "push", "numbers", l.url, "--family", "f")
}
