package hbase

import (
	"net"
	"os"
	"strings"
	"testing"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

// These need no server.

func TestMistakesOfUsage(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.Env = []string{"HBASE_CONF_DIR=", "HBASE_HOME="}
	nobody, err := net.Listen("tcp", "127.0.0.1:0") // for the URLs; no mistake gets as far as dialling
	servers.Must(t, err)
	defer nobody.Close()
	server := nobody.Addr().String()
	for _, c := range [][2]string{
		{"hfile:out", "needs either --family"},
		{"hbase:///t --family f", "set HBASE_CONF_DIR"},
		{"hbase://" + server + " --family f", "write the table as"},
		{"hbase://" + server + "/a:b:c --family f", "cannot name an HBase table"},
		{"hfile:out --family a/b", "cannot name a column family"},
		{"hfile:out --family f --compression lzo", "choose snappy"},
		{"hfile:out --family f --ttl 1d", "give the family a TTL"},
		{"hfile:out --family f --timestamp nowhere", "--timestamp nowhere"},
		{"hfile:out --family f --timestamp v", "is a string"},
		{"hfile:out --family f --regions 2 --split-keys a", "not both"},
		{"hfile:out --family f --verify", "cannot be verified"},
		{"hfile:out --columns :key,f:a", "has 2 entries"},
		{"hfile:out --columns :key,f:a,f:a", "twice"},
		{"hfile:out --columns :key,f:,f:b", "only a map"},
		{"hfile:out --columns :key,f:a,f:b#b", "cannot store as binary"},
		{"hfile:out --columns :key,f:a#x,f:b", "not binary, string"},
		{"redis://" + server + " --family f", "need an hbase://"},
	} {
		h.Fails(2, c[1], append([]string{"push", "select 'k' k, 'v' v, 1.5 n"}, strings.Fields(c[0])...)...)
	}
	if files, _ := os.ReadDir(h.Folder); len(files) > 0 {
		t.Errorf("a refused push left %v", files)
	}
}

func TestDryRunShowsCells(t *testing.T) {
	t.Parallel()
	result := harness.New(t).MustRun("push", "select 'é' k, 7 a, null b", "hfile:out", "--columns", ":key,f:a#b,f:b", "--dry-run")
	if want := `put '\xC3\xA9', 'f:a', '\x00\x00\x00\x07'` + "\n" + `deleteall '\xC3\xA9', 'f:b'` + "\n"; result.Stdout != want {
		t.Errorf("got\n%swant\n%s", result.Stdout, want)
	}
}

// Hive's HBaseRowSerializer writes the values of a family's map at the fourth level of separators.
func TestNestedValuesOfAFamilysMap(t *testing.T) {
	t.Parallel()
	result := harness.New(t).MustRun("push", "select 'k', map('q', array(1, 2)) a, map('q', map('x', array(3, 4))) b, array(5, 6) c",
		"hfile:out", "--columns", ":key,a:,b:,c:q", "--dry-run")
	if want := `put 'k', 'a:q', '1\x042'` + "\n" + `put 'k', 'b:q', 'x\x053\x064'` + "\n" + `put 'k', 'c:q', '5\x026'` + "\n"; result.Stdout != want {
		t.Errorf("got\n%swant\n%s", result.Stdout, want)
	}
}

func TestGuide(t *testing.T) { newLoader(t).FollowGuide("../..", "hbase") }

func TestDoctor(t *testing.T) {
	l := newLoader(t)
	l.contains(l.MustRun("doctor", l.url, "hfile:"+l.hbase.HDFS+"/tmp/"+l.table).Stdout, "a table that a push would create", "a folder with 0 entries")
	l.ask("create", "f", "g", "--split", "k")
	l.contains(l.MustRun("doctor", l.url).Stdout, "ok +target .* a table with 2 regions and the families f, g")
	l.ask("disable")
	l.contains(l.Fails(1, "failed checks: 2", "doctor", l.url, l.url+"?znode=/nowhere").Stdout, "is disabled", "there is no HBase under /nowhere")
}
