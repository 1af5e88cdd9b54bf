package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hiveport/test/harness"
)

const (
	actionPattern = "{time:bigint} {id:int} {tags:array<string>} {verb} {object}"
	actionLines   = "1700000000123 4711 RE_88 AT_POST_17 REPLY POST_17_4711\nbroken\n1 2 VISIT X\nx 2 VISIT X\n"
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLogByPattern(t *testing.T) {
	h := harness.New(t)
	log := h.Write("actions/a.log", actionLines)
	h.SQL("create external table actions row format serde 'pattern' with serdeproperties ('pattern' = '" + actionPattern + "') location 'actions'")
	wantText(t, h.SQL("describe actions"), strings.ReplaceAll("time\tbigint|id\tint|tags\tarray<string>|verb\tstring|object\tstring|", "|", "\tfrom deserializer\n"))

	result := h.MustRun("-e", "select * from actions")
	const nulls = "NULL\tNULL\tNULL\tNULL\tNULL\n"
	wantText(t, result.Stdout, "1700000000123\t4711\t[\"RE_88\",\"AT_POST_17\"]\tREPLY\tPOST_17_4711\n"+nulls+"1\t2\t[]\tVISIT\tX\n"+nulls)
	summary := "2 lines did not fit table default.actions and gave NULLs; the first is in file:" + log + " at byte 55"
	wantText(t, result.Stderr, summary+" (--show-misfits prints them all)\n")

	result = h.MustRun("--show-misfits", "-e", "select count(*) from actions where verb = 'VISIT'")
	wantText(t, result.Stdout+result.Stderr, fmt.Sprintf("1\nfile:%s: at byte 55: \"broken\"\nfile:%[1]s: at byte 74: \"x 2 VISIT X\"\n%s\n", log, summary))
	if result = h.MustRun("--json", "-e", "select count(*) from actions a join actions b on a.id = b.id"); strings.Count(result.Stderr, `"count":2,`) != 1 {
		t.Error(result.Stderr)
	}
	h.Fails(4, "can only be read", "-e", "insert into actions select * from actions")
	wantText(t, h.SQL("alter table actions set serdeproperties ('pattern' = '{head} {tail}'); select head from actions limit 1"), "1700000000123\n")
}

// Hive 4.0.1 ranks them so when it reads. Rows must be written by the same ranks.
func TestPropertiesOfPartitions(t *testing.T) {
	h := harness.New(t)
	h.Write("t/d=1/a", "head\nx,y|z\n")
	h.SQL(`create external table t (a string, b string) partitioned by (d int) row format serde 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
		with serdeproperties ('skip.header.line.count'='2') location 't'; msck repair table t`)
	const rows = "; select a, b from t where d = 1"
	wantText(t, h.SQL("alter table t set serdeproperties ('skip.header.line.count'='1')"+rows), "x,y|z\tNULL\n")
	wantText(t, h.SQL("alter table t set serdeproperties ('field.delim'='|')"+rows), "x,y\tz\n")
	wantText(t, h.SQL("alter table t partition (d = 1) set serdeproperties ('field.delim'=',')"+rows), "x\ty|z\n")
	wantText(t, h.SQL("alter table t set tblproperties ('field.delim'='y')"+rows), "x\ty|z\n")
	wantText(t, h.SQL("insert into t partition (d = 2) values ('y', ','); select a, b from t where d = 2"), "y\t,\n")
}

func TestJSONColumnsAreFromDeserializer(t *testing.T) {
	h := harness.New(t)
	h.SQL("create table j (a int comment 'mine') partitioned by (p string) stored as jsonfile")
	wantText(t, h.SQL("describe j a; describe j p"), "a\tint\tfrom deserializer\np\tstring\t\n")
}

func TestClassMappedToPattern(t *testing.T) {
	h := harness.New(t)
	h.Write("a.log", actionLines)
	const create = "create table actions partitioned by (dt string) row format serde 'com.example.ActionDeserializer'"
	h.Fails(4, `[serde."com.example.ActionDeserializer"]`, "--auxpath", "actions.jar", "-e", create)

	mapping := func(file, pattern string) {
		h.Write(file, fmt.Sprintf("[serde.\"com.example.ActionDeserializer\"]\npattern = %q\n", pattern))
	}
	mapping("serdes.toml", actionPattern)
	h.MustRun("--auxpath", "missing.jar,serdes.toml", "-e", create+"; load data local inpath 'a.log' into table actions partition (dt = '1')")
	wantText(t, h.MustRun("--auxpath", "a.jar:serdes.toml", "-e", "select verb, dt from actions where id = 4711").Stdout, "REPLY\t1\n")
	h.Fails(4, "pattern = ", "-e", "select * from actions")

	mapping("hiveport.toml", "{n:int} {rest}")
	wantText(t, h.SQL("select * from actions where n = 1"), "1\t2 VISIT X\t1\n")
	h.Write("hiveport.toml", "[serde.com.example.X]\npattern = '{a}'\n")
	h.Fails(2, "its class in quotes", "-e", "select 1")
	h.Write("hiveport.toml", "")
	h.Fails(2, "missing.toml", "--auxpath", "missing.toml", "-e", "select 1")
	h.SQL("drop table actions")
}

func TestExampleSerDeBuildsOutsideTheModule(t *testing.T) {
	h := harness.New(t)
	root, _ := filepath.Abs("..")
	for name, from := range map[string]string{"main.go": "examples/serde/main.go", "go.sum": "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, from))
		if err != nil {
			t.Fatal(err)
		}
		h.Write(name, string(content))
	}
	h.Write("go.mod", "module example.com/logs\n\ngo 1.26.0\n\nrequire hiveport v0.0.0\n\nreplace hiveport => "+root+"\n")
	build := exec.Command("go", "build", "-buildvcs=false", "-mod=mod", "-ldflags=-s", "-o", "logs")
	build.Dir = h.Folder
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	h.Write("events/a.log", "1700000000 level=warn took=1.5s msg=\"disk is full\" host=db1\nnonsense\n")
	cmd := h.Command("-e", "create external table events row format serde 'com.example.KeyValueDeserializer' location 'events'; select * from events")
	cmd.Path = filepath.Join(h.Folder, "logs")
	result := h.Finish(cmd)
	wantText(t, result.Stdout, "2023-11-14 22:13:20\twarn\t1500\t{\"host\":\"db1\",\"msg\":\"disk is full\"}\nNULL\tNULL\tNULL\tNULL\n")
	if !strings.HasPrefix(result.Stderr, "1 line did not fit") {
		t.Error(result.Stderr)
	}
}

func TestRowFormatsThroughSQL(t *testing.T) {
	h := harness.New(t)
	const rows = "select 1 id, 'a,\"b' s union all select 2, 'é'"
	var script string
	for i, clause := range []string{
		"stored as textfile", "stored as sequencefile", "stored as jsonfile", "row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
		"row format delimited fields terminated by ',' escaped by '\\\\'",
	} {
		script += fmt.Sprintf("set hive.exec.compress.output=%t; create table t%d %s as %s; select * from t%[2]d order by id;\n", i%2 == 1, i, clause, rows)
	}
	wantText(t, h.SQL(script), strings.Repeat("1\ta,\"b\n2\té\n", 5))

	wantText(t, h.SQL(`create table mixed (id int, s string) partitioned by (p int);
		insert into mixed partition (p = 1) values (1, 'text'); alter table mixed set fileformat sequencefile;
		insert into mixed partition (p = 2) values (2, 'sequence'); select * from mixed order by p`), "1\ttext\t1\n2\tsequence\t2\n")

	h.Fails(1, `column s: the value "a\nb" holds a line break`, "-e", `insert overwrite table t0 values (3, 'a\nb')`)
	wantText(t, h.SQL("select count(*) from t0"), "2\n")
	h.Fails(4, "RCFILE is not supported", "-e", "create table r (a int) stored as rcfile")
	h.Write("cut/part.gz", "\x1f\x8b\x08\x00")
	h.Fails(1, "part.gz: at byte 4: damaged or cut-off", "-e", "create external table cut (a int) location 'cut'; select count(*) from cut")
}

func TestAvroSchemaFromAFile(t *testing.T) {
	h := harness.New(t)
	data, _ := filepath.Abs("formats/testdata/other.avro")
	schema := h.Write("r.avsc", `{"type":"record","name":"R","fields":[{"name":"userId","type":"long","doc":"who"},{"name":"n","type":"int","default":7}]}`)
	wantText(t, h.SQL(fmt.Sprintf(`create table a stored as avro tblproperties ('avro.schema.url' = 'file://%s');
		load data local inpath '%s' into table a; describe a; select sum(userid), sum(n) from a`, schema, data)), "userid\tbigint\twho\nn\tint\t\n105\t105\n")
	h.Fails(4, "can only be read", "-e", "insert into a values (1, 2)")
	if err := os.Remove(schema); err != nil {
		t.Fatal(err)
	}
	h.Fails(4, "avro.schema.url", "-e", "select * from a")
}

func TestAMistakenLocationOfLogsIsCaught(t *testing.T) {
	h := harness.New(t)
	h.Write("logs/access.log", "a b\n")
	create := func(kind, location string) string {
		return "create " + kind + " table t row format serde 'pattern' with serdeproperties ('pattern'='{a} {b}') location '" + h.Folder + location + "'"
	}
	h.Fails(4, "write CREATE EXTERNAL TABLE", "-e", create("", "/logs"))
	h.Fails(4, "LIKE '%/access%'", "-e", create("external", "/logs/access*"))
	h.Fails(4, "LIKE '%/access.log'", "-e", create("external", "/logs/access.log"))
	h.Fails(0, "did not exist", "-e", create("external", "/lgos")+"; drop table t")
	wantTable(t, h, create("external", "/logs")+"; select b from t where input__file__name like '%/access%'", "b\n")
}
