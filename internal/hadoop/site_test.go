package hadoop

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func readSite(t *testing.T, files map[string]string) (Site, error) {
	folder := t.TempDir()
	for name, content := range files {
		content = `<?xml version="1.0"?><configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + content + "</configuration>"
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HADOOP_CONF_DIR", folder)
	t.Setenv("HIVE_CONF_DIR", folder)
	return ReadSite()
}

func property(name, value string) string {
	return "<property><name> " + name + "\n</name><value>\n" + value + " </value><description>why</description></property>"
}

func TestSiteFiles(t *testing.T) {
	t.Setenv("SITE_TEST_HOST", "b")
	site, err := readSite(t, map[string]string{
		"core-site.xml": property("replaced", "core") + "<property><name>fixed</name><value>core</value><final>true</final></property>" +
			`<xi:include href="ha.xml"/><xi:include href="none.xml"><xi:fallback>` + property("fallen", "back") + "</xi:fallback></xi:include>",
		"ha.xml": property("dfs.ha.namenodes.prod", "one, two") + property("dfs.namenode.rpc-address.prod.one", "a:${port}") +
			property("dfs.namenode.rpc-address.prod.two", "${env.SITE_TEST_HOST}${env.SITE_TEST_UNSET:-.lan}") + property("port", "9000"),
		"hive-site.xml": property("replaced", "hive") + property("fixed", "hive") + property("loop", "${loop}") + property("open", "${unknown}"),
	})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"replaced": "hive", "fixed": "core", "fallen": "back", "loop": "${loop}", "open": "${unknown}"} {
		if got := site.Get("unset", key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	for authority, want := range map[string][]string{"prod": {"a:9000", "b.lan:8020"}, "x,y:1": {"x:8020", "y:1"}, "[::1]": {"[::1]:8020"}} {
		if got := site.NameNodes(authority, "rpc", "8020"); !slices.Equal(got, want) {
			t.Errorf("%s stands for %q, want %q", authority, got, want)
		}
	}
}

func TestBrokenSiteFiles(t *testing.T) {
	for content, want := range map[string]string{"<property>": "core-site.xml", `<xi:include href="core-site.xml"/>`: "includes itself",
		`<xi:include href="none.xml"/>`: "none.xml"} {
		if _, err := readSite(t, map[string]string{"core-site.xml": content}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestTimeoutsAreReadInHadoopsSpellings(t *testing.T) {
	for text, want := range map[string]time.Duration{"600": 10 * time.Minute, "250ms": time.Second / 4, "2m": 2 * time.Minute,
		"": time.Hour, "0": time.Hour, "-1": time.Hour, "soon": time.Hour} {
		if got := (&Config{Site: Site{"key": text}}).Timeout("key", time.Second, time.Hour); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

// FuzzSite wants no panic or endless expansion, and a port on every address.
func FuzzSite(f *testing.F) {
	f.Add(property("a", "${b}${a}") + property("b", "${env.NONE:-x}") + property("dfs.namenode.rpc-address.a", "[::1],${b}:1"))
	f.Fuzz(func(t *testing.T, text string) {
		var root element
		r := siteReader{Site{}, map[string]bool{}}
		if strings.Contains(text, "include") || xml.Unmarshal([]byte("<c>"+text+"</c>"), &root) != nil { // an include could name any file
			return
		}
		if err := r.apply(root, "", 0); err != nil {
			t.Fatal(err)
		}
		for key := range r.site {
			for _, address := range r.site.NameNodes(r.site.Get(key), "rpc", "8020") {
				if !strings.Contains(address, ":") {
					t.Errorf("%q has no port", address)
				}
			}
		}
	})
}
