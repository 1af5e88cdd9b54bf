package test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hiveport/test/harness"
)

const partsEnvelope = `{"schema":[{"column_name":"part","column_type":"string"},{"column_name":"price","column_type":"decimal(12,2)"}],
	"data":[["閥體 WCB", 12.50]]}`

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	fmt.Fprint(w, text)
	w.Close()
	return out.String()
}

func TestServeTakesEveryShape(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	g := serve(t, h)
	g.post("parts", partsEnvelope, 404, "does not exist")
	g.post("nowhere/parts?create=parquet", partsEnvelope, 404, "does not exist")
	g.post("Parts?create=parquet&partition=ds=2024-03-01", partsEnvelope, 200, `{"rows":1,"table":"default.parts","partitions":["ds=2024-03-01"]}`)
	g.post("parts", `[{"PART":"a","ds":"x"},{"price":1,"ds":null}]`, 200, `"rows":2`)
	g.post("parts?partition=ds=x", zipped(`{"part":"b"}`+"\n"+`{"part":"c","ds":"x"}`), 200, `"rows":2`, "Content-Encoding: gzip")
	g.post("parts?partition=ds=x", "Price;part\r\n2,5;\xe9\x79\r\n", 200, `"rows":1`, "Content-Type: text/csv; charset=gbk")
	wantTable(t, h, "select * from parts order by ds, part",
		"閥體 WCB\t12.50\t2024-03-01\nNULL\t1.00\t__HIVE_DEFAULT_PARTITION__\na\tNULL\tx\nb\tNULL\tx\nc\tNULL\tx\n閥\t2.50\tx\n")

	for kind, content := range g.api.Paths.Find("/v1/tables/{db}/{table}/rows").Post.RequestBody.Value.Content {
		example, isText := content.Example.(string)
		if !isText {
			encoded, _ := json.Marshal(content.Example)
			example = string(encoded)
		}
		g.post("parts?partition=ds=example", example, 200, `"rows":1`, "Content-Type: "+kind)
	}
	_, metrics := g.call("GET", "/metrics", "")
	if response, _ := g.call("GET", "/healthz", "", "Authorization: "); response.StatusCode != 200 ||
		!strings.Contains(metrics, "hiveport_rows_total 9\n") || !strings.Contains(metrics, `hiveport_requests_total{status="404"} 2`) {
		t.Errorf("health %s, metrics:\n%s", response.Status, metrics)
	}
}

func TestServeWritesNothingOfABadRequest(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (id int, v string) partitioned by (n int) row format delimited fields terminated by '|';" +
		"create table bucketed (id int) clustered by (id) into 2 buckets")
	g := serve(t, h)
	const to = "t?partition=n=1"
	g.post(to, `{"data":[[1,"a"],[2]]}`, 422, `"row":2,"line":1,"column":"v","cause":"wrong length`)
	g.post(to, `[{"id":1},{"size":2}]`, 422, `"row":2,"line":1,"column":"size","cause":"unknown column`)
	g.post(to, `[{"id":1},{"id":2147483648}]`, 422, `"row":2,"line":1,"column":"id"`)
	g.post(to, `[{"v":"a"},{"v":"a|b"}]`, 422, `"row":2,"line":1,"column":"v"`)
	g.post(to, "v\na\n\"a\nb\"", 422, `"row":2,"line":3,"column":"v"`)
	g.post(to, `[{"n":1},{"n":2}]`, 422, `"row":2,"line":1,"column":"n"`)
	g.post(to, `[{"id":1},{"id"`, 400, "invalid JSON")
	g.post(to, "", 400, "empty")
	g.post(to, zipped("id\n1\n")[:20], 400, "cannot be read")
	g.post(to, "id\n1", 415, "gzip", "Content-Encoding: br")
	g.post("t", `{"id":1}`, 422, "partition key has no value")
	g.post("t?partition=n=1.5", `{"id":1}`, 400, "has a fraction")
	g.post("t?partiton=n=1", `{"id":1}`, 400, "not known")
	g.post("bucketed", `{"id":1}`, 422, "bucketed")
	g.post("fresh?create=text&delimiter=%20", partsEnvelope, 422, `"column":"part"`)
	var many strings.Builder
	for n := range 1001 {
		fmt.Fprintf(&many, `{"n":%d}`+"\n", n)
	}
	g.post("t", many.String(), 422, "more than 1000 partitions")
	wantTable(t, h, "show partitions t; show tables", "bucketed\nt\n")
}

func TestServeOverwritesOnlyWhatIsNamed(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	g := serve(t, h)
	g.post("t?create=text&delimiter=,&partition=p", "v,p\n1,a\n2,b\n3,c", 200, "")
	g.post("t?overwrite=true", "v,p\n4,a\n5,d", 200, "")
	g.post("t?overwrite=true&partition=p=b", "[]", 400, "allow_empty")
	g.post("t?overwrite=true&allow_empty=true", "[]", 400, "no partition to overwrite")
	g.post("t?overwrite=true&allow_empty=true&partition=p=b", "[]", 200, `"rows":0`)
	g.post("t", "[]", 200, `"rows":0`)
	wantTable(t, h, "select * from t order by v", "3\tc\n4\ta\n5\td\n")
	g.post("whole?create=orc", "v\n1", 200, "")
	g.post("whole?overwrite=true", "v\n2", 200, "")
	wantTable(t, h, "select * from whole", "2\n")
}

func TestServeFollowsChangesToATable(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	g := serve(t, h)
	g.post("t?create=parquet", "a\n1", 200, "")
	h.SQL("alter table t add columns (b string)")
	g.post("t", "a,b\n2,x", 200, "")
	wantTable(t, h, "select * from t order by a; drop table t; create table t (b string, a int)", "1\tNULL\n2\tx\n")
	g.post("t", "a,b\n3,y", 200, "")
	wantTable(t, h, "select * from t; drop table t", "y\t3\n")
	g.post("t", "a,b\n3,y", 404, "")
}

func TestServeKeepsKeysForATokenAndATable(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	tokens := h.Write("tokens.toml", "[[token]]\nname = 'site'\nsecret = 'site-secret'\ntables = ['default.a*']\nappend_only = true\n")
	h.Fails(2, "chmod 600", "serve", "--listen", "127.0.0.1:0", "--tokens", tokens)
	if err := os.Chmod(tokens, 0o600); err != nil {
		t.Fatal(err)
	}
	h.SQL("create table a (v int); create table b (v int)")
	g := serve(t, h, "--tokens", tokens)
	const key, site = "Idempotency-Key: k", "Authorization: Bearer site-secret"
	g.post("a", "v\nx", 422, "", key) // which does not use the key up
	g.post("a", "v\n1", 200, "", key)
	g.post("b", "v\n1", 200, "", key)
	g.post("a", "v\n2", 200, "", key, site)
	g.post("b", "v\n2", 403, "may not write", site)
	g.post("a?overwrite=true", "v\n2", 403, "only append", site)
	g.post("a2?create=orc", "v\n2", 403, "only append", site)
	g.post("a", "v\n2", 401, "", "Authorization: Bearer wrong")
	g.post("a", "v\n2", 401, "", "Authorization: ")
	if g.Kill(); strings.Contains(g.Log(), "site-secret") {
		t.Error("the log holds a secret")
	}

	g = serve(t, h)
	if response := g.post("a", zipped("v\n1"), 200, `{"rows":1,"table":"default.a"}`, key); response.Header.Get("Idempotent-Replayed") != "true" {
		t.Error("the answer is not marked as replayed")
	}
	g.post("a", "v\n3", 422, "another request", key)
	g.post("a?overwrite=true", "v\n1", 422, "another request", key)
	wantTable(t, h, "select * from a order by v; select * from b", "1\n2\n1\n")
}

func TestServeStaysInsideTheTablesFolder(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	g := serve(t, h)
	g.post("..%2Fout?create=text", "v\n1", 400, "cannot name")
	g.post("t?create=text&partition=../k=1", "v\n1", 400, "cannot name")
	g.post("t?create=text&partition=p=../../out", "v\n1", 200, "")
	g.post("t", `[{"v":2,"p":"/out"},{"v":3,"p":".."}]`, 200, "")
	g.post("t", `{"v":4,"p":"`+strings.Repeat("/", 90)+`"}`, 422, "too long")
	wantTable(t, h, "select * from t order by v", "1\t../../out\n2\t/out\n3\t..\n")
	if inside, _ := filepath.Glob(filepath.Join(h.Home, "warehouse", "t", "p=*", "part-*")); len(inside) != 3 {
		t.Errorf("the table's folder holds %q", inside)
	}
}
