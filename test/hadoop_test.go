package test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hiveport/internal/storage/storagetest"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

func wantSame(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %q\nwant %q", what, got, want)
	}
}

// awkward is a partition value that HttpFS, URLs and Hive each treat in a way of their own.
const awkward = "a;b %+?#数据"

// warehouseScript uses every kind of statement that touches files. Its paths have no scheme but for LOCAL ones.
const warehouseScript = `
	create database ${db} location '${root}/db'; use ${db};
	create table t (id int, s string) partitioned by (p string) row format delimited fields terminated by ',';
	insert into t partition (p) values (1, 'gone', '` + awkward + `'), (2, 'dropped', 'x');
	insert overwrite table t partition (p='` + awkward + `') values (3, 'c');
	load data local inpath 'local.txt' into table t partition (p='` + awkward + `');
	insert overwrite directory '${root}/out' row format delimited fields terminated by ',' select 5, 'e';
	load data inpath '${root}/o*/*' into table t partition (p='moved');
	alter table t drop partition (p='x');
	alter table t partition (p='` + awkward + `') concatenate;
	create external table again like t location '${root}/db/t';
	msck repair table again;
	create view v as select * from again;
	insert overwrite local directory 'exported' select count(*) from v;
	select * from v order by id;`

func runWarehouseScript(t *testing.T, h *harness.Hiveport, root string, flags ...string) (db string) {
	t.Helper()
	h.Write("local.txt", "4,d\n")
	db = servers.UniqueName()
	result := h.MustRun(append(flags, "-d", "db="+db, "-d", "root="+root, "-e", warehouseScript)...)
	wantSame(t, "the rows", result.Stdout, "3\tc\t"+awkward+"\n4\td\t"+awkward+"\n5\te\tmoved\n")
	if exported, err := os.ReadDir(h.Folder + "/exported"); len(exported) != 1 {
		t.Errorf("LOCAL DIRECTORY holds %v, %v", exported, err)
	}
	return db
}

func TestStatementsAndFormatsOnEachStorage(t *testing.T) {
	t.Parallel()
	for _, server := range []string{servers.HDFS, servers.WebHDFS, servers.HttpFS} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			folder, h := storagetest.NewFolder(t, storagetest.Mounts(t), server), harness.New(t)
			h.Env = []string{"HIVEPORT_WAREHOUSE=" + folder.String()}
			runWarehouseScript(t, h, folder.Path)
			if left := folder.Tree("out"); len(left) > 0 {
				t.Errorf("LOAD DATA left %v", left)
			}
			// Each file is too large to be fetched whole, and the plain text is read in several splits.
			const rows = 250_000
			var csv strings.Builder
			for i := range rows {
				fmt.Fprintf(&csv, "%d,%x\n", i, uint64(i)*0x9e3779b97f4a7c15)
			}
			h.SQL("create table textfile (id int, s string) row format delimited fields terminated by ','")
			h.MustRun("load", h.Write("rows.csv", "id,s\n"+csv.String()), "textfile")
			script := "set hive.exec.compress.output=true; select count(distinct s), sum(id) from textfile;"
			formats := []string{"textfile", "orc", "parquet", "sequencefile"}
			for _, format := range formats {
				script += fmt.Sprintf("create table as_%[1]s stored as %[1]s as select * from textfile; select count(distinct s), sum(id) from as_%[1]s;", format)
			}
			script += "truncate table textfile; select count(*) from textfile"
			wantSame(t, "the sums", h.SQL(script), strings.Repeat(fmt.Sprintf("%d\t%d\n", rows, rows*(rows-1)/2), 1+len(formats))+"0\n")
		})
	}
}

// sharedWarehouse is a database in the real metastore, with its folder on HDFS.
type sharedWarehouse struct {
	*harness.Hiveport
	t      *testing.T
	hive   *servers.Hive
	folder storagetest.Folder
	db     string
}

func newSharedWarehouse(t *testing.T) *sharedWarehouse {
	w := &sharedWarehouse{harness.New(t), t, servers.NewHive(t), storagetest.NewFolder(t, storagetest.Mounts(t), servers.HDFS), servers.UniqueName()}
	w.Write("conf/core-site.xml", "<configuration><property><name>fs.defaultFS</name><value>"+servers.HDFS+"</value></property></configuration>")
	w.Write("conf/hive-site.xml", "<configuration><property><name>hive.metastore.uris</name><value>"+servers.Metastore+"</value></property></configuration>")
	w.Env = []string{"HADOOP_CONF_DIR=" + w.Folder + "/conf", "HIVE_CONF_DIR=" + w.Folder + "/conf"}
	w.SQL("create database " + w.db + " location '" + w.folder.Path + "'")
	w.onHive("use " + w.db)
	t.Cleanup(func() { w.onHive("drop database if exists " + w.db + " cascade") })
	return w
}

func (w *sharedWarehouse) onHive(script string) string {
	w.t.Helper()
	return w.hive.MustRun(w.t, strings.ReplaceAll(script, "; ", ";\n")+";")
}

func (w *sharedWarehouse) sql(script string) string {
	w.t.Helper()
	return w.SQL("use " + w.db + "; " + script)
}

// both checks that Hive and hiveport give the same, known, answer.
func (w *sharedWarehouse) both(query, want string) {
	w.t.Helper()
	wantSame(w.t, "Hive: "+query, w.onHive(query), want)
	wantSame(w.t, query, w.sql(query), want)
}

func TestHiveSeesWhatWeWrite(t *testing.T) {
	w := newSharedWarehouse(t)
	w.sql(`create table t (id int comment 'the key', tags array<string>) comment 'ours' partitioned by (p string) stored as orc;
		insert into t partition (p) select 1, array('x'), '` + awkward + `' union all select 2, array('y', 'z'), null;
		create view v (n) as with big as (select * from t where id > 1) select size(tags) * 10 from big;
		create view star as select * from t; alter table t add columns (later int)`)
	w.both("select id, tags, later from t where p = concat('a\\073', 'b %+?#数据')", "1\t[\"x\"]\tNULL\n")
	w.both("show partitions t", "p=__HIVE_DEFAULT_PARTITION__\np=a;b %25+%3F%23数据\n")
	w.both("use default; select * from "+w.db+".v; use "+w.db, "20\n")
	w.both("select * from star where id = 2", "2\t[\"y\",\"z\"]\t__HIVE_DEFAULT_PARTITION__\n")

	w.onHive("create view theirs as select id + 1, upper(tags[0]) as tag from t where id = 1; alter table t add partition (p='empty')")
	w.both("select * from theirs; show views", "2\tX\nstar\ntheirs\nv\n")
	w.sql("create or replace view v as select 7 as seven; drop view star; alter table t drop partition (p='empty')")
	w.both("select seven from v; show tables", "7\nt\ntheirs\nv\n")

	warning := w.MustRun("--database", w.db, "-S", "-e", "create table logs row format serde 'pattern' with serdeproperties ('pattern'='{a} {b}'); drop table logs").Stderr
	if !strings.Contains(warning, "Only hiveport can read") {
		t.Errorf("creating a table of the pattern SerDe said %q", warning)
	}
}

func TestBothWaysWithSparkOnHDFS(t *testing.T) {
	w := newSharedWarehouse(t)
	w.sql(`create table ours (id int) partitioned by (p string) stored as parquet; insert into ours partition (p) values (1, 'a b'), (2, 'c');
		create view seen as select * from ours where id > 1`)
	out, err := servers.ScriptWith([]string{"STACK_METASTORE=" + servers.Metastore, "STACK_RUN=" + t.TempDir()}, "spark", "sql", "use "+w.db,
		"select count(*), min(p) from ours", "select * from seen",
		"create table theirs using parquet partitioned by (p) location '"+w.folder.Join("theirs").String()+"' as select * from ours",
		"create view their_view as select id * 10 as ten from theirs",
		"create table csv (id int) using csv location '"+w.folder.Join("csv").String()+"'")
	servers.Must(t, err)
	wantSame(t, "Spark", out, "2\ta b\n2\tc")
	wantSame(t, "Spark's table", w.SQL("insert into "+w.db+".theirs values (3, 'c'); select * from "+w.db+".their_view order by ten"), "10\n20\n30\n")
	w.Fails(4, "data source csv", "-e", "select * from "+w.db+".csv")
}

func TestStatisticsAndUnknownProperties(t *testing.T) {
	w := newSharedWarehouse(t)
	w.onHive(`create table plain (id int) skewed by (id) on (7) tblproperties ('their.own'='kept', 'spark.sql.statistics.numRows'='1')
		; create table parted (id int) partitioned by (p int); insert into plain values (1); insert into parted partition (p=1) values (1)`)
	describe := func() string {
		return strings.Join(strings.Fields(w.onHive("describe formatted plain; describe formatted parted partition (p=1)")), " ")
	}
	if before := describe(); strings.Count(before, "COLUMN_STATS_ACCURATE") != 2 || strings.Count(before, " numRows 1 ") != 2 {
		t.Fatalf("Hive has not counted the rows: %s", before)
	}
	w.sql("insert into plain values (2), (3); insert into parted partition (p=1) values (2), (3); alter table plain set tblproperties ('ours'='too')")
	after := describe()
	for text, count := range map[string]int{"COLUMN_STATS_ACCURATE": 0, "numRows": 0, "numFiles 2 ": 2, "totalSize 6 ": 2,
		"their.own kept": 1, "ours too": 1, "Skewed Values: [[7]]": 1} {
		if strings.Count(after, text) != count {
			t.Errorf("%q should occur %d times in: %s", text, count, after)
		}
	}
	w.both("select count(*) from plain; select count(*) from parted", "3\n3\n")
}

func TestDropOverwriteAndTrash(t *testing.T) {
	w := newSharedWarehouse(t)
	servers.Must(t, w.folder.FS.MkdirMode(t.Context(), w.folder.At("open"), 0o777))
	w.Env = append(w.Env, "HADOOP_USER_NAME="+w.db)
	script := ""
	for name, kind := range map[string]string{"managed": "", "purged": "", "skips": "", "kept": "external", "replaced": "external"} {
		script += fmt.Sprintf("create %s table %s (s string) location '%s'; load data local inpath '%s' into table %[2]s;",
			kind, name, w.folder.At("open/"+name), w.Write("file", "old\n"))
	}
	w.sql(script + `alter table skips set tblproperties ('auto.purge'='true'); insert overwrite table skips values ('new'); drop table skips;
		drop table managed; drop table purged purge; drop table kept; insert overwrite table replaced values ('new')`)
	names := func(folder storagetest.Folder, below string) string {
		return regexp.MustCompile(`part-\S+`).ReplaceAllString(strings.Join(slices.Sorted(maps.Keys(folder.Tree(below))), " "), "new")
	}
	wantSame(t, "the warehouse", names(w.folder, "open"), "open/kept open/kept/file open/replaced open/replaced/new")
	trash := w.folder
	trash.Path = "/user/" + w.db + "/.Trash/Current" + w.folder.At("open")
	wantSame(t, "the trash", names(trash, ""), "managed managed/file replaced replaced/file")
	w.both("show tables; select * from replaced", "replaced\nnew\n")
	w.Fails(4, "refusing to delete", "-e", "insert overwrite directory '.' select 1")
}

func TestReaderNeedsNoWriteRights(t *testing.T) {
	w := newSharedWarehouse(t)
	w.sql("create table t (s string); insert into t values ('old')")
	// What a writer leaves that dies just after it has committed.
	w.folder.Write("t/.hiveport-x-new-0", "new\n")
	w.folder.Write("t/.hiveport/x.committed", `{"version":1,"changes":[{"new":["added"]}]}`)
	w.Env = append(w.Env, "HADOOP_USER_NAME=guest")
	wantSame(t, "the rows", w.sql("select * from t order by s"), "new\nold\n")
	w.Fails(1, "permission denied to the user guest", "--database", w.db, "-e", "insert into t values ('guest')")
}

func TestRefusalsByName(t *testing.T) {
	w := newSharedWarehouse(t)
	w.onHive(`set hive.support.concurrency=true; set hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager
		; create table acid (id int) stored as orc tblproperties ('transactional'='true')
		; create table inserts (id int) tblproperties ('transactional'='true', 'transactional_properties'='insert_only')
		; create table ice (id int) tblproperties ('table_type'='ICEBERG')
		; create table hudi (id int) tblproperties ('spark.sql.sources.provider'='hudi')
		; create table delta (col array<string>) stored as sequencefile tblproperties ('spark.sql.sources.provider'='delta')
		; create table handled (id int) stored by 'org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'
		; create table required (id int not null) stored as orc tblproperties ('transactional'='false')
		; create table filled (id int default 1) stored as orc tblproperties ('transactional'='false')
		; create table buckets (id int) clustered by (id) into 2 buckets; create view over_acid as select * from acid`)
	for name, kind := range map[string]string{"acid": "transactional (ACID)", "inserts": "transactional (ACID)", "ice": "Iceberg",
		"hudi": "Hudi", "delta": "data source delta", "handled": "storage handler"} {
		for _, statement := range []string{"select * from %s", "insert into %s select * from %[1]s", "drop table %s"} {
			w.Fails(4, kind, "--database", w.db, "-e", fmt.Sprintf(statement, name))
		}
	}
	w.Fails(4, "transactional (ACID)", "--database", w.db, "-e", "select * from over_acid")
	w.Fails(4, "bucketed", "--database", w.db, "load", w.Write("ids.csv", "id\n1\n"), "buckets")
	w.Fails(4, "NOT NULL on column id", "--database", w.db, "-e", "select * from required; insert into required values (1)")
	w.Fails(4, "a DEFAULT on column id", "--database", w.db, "-e", "insert into filled values (1)")
	w.Fails(4, "s3a://bucket/t is not supported", "--database", w.db, "-e", "create table far (id int) location 's3a://bucket/t'")
	w.Fails(4, "not supported", "-e", "drop database "+w.db+" cascade")
	wantSame(t, "the tables", fmt.Sprint(strings.Count(w.onHive("show tables"), "\n")), "10")
}

func TestViaDialsOnlyTheGateway(t *testing.T) {
	w := newSharedWarehouse(t)
	w.Write("local.txt", "4,d\n")
	db := servers.UniqueName()
	defer w.onHive("drop database if exists " + db + " cascade")
	cmd := w.Command("--hdfs-via", servers.HttpFS, "-d", "db="+db, "-d", "root="+w.folder.Path, "-e", warehouseScript)
	strace, err := exec.LookPath("strace")
	servers.Must(t, err)
	cmd.Path, cmd.Args = strace, append([]string{"strace", "-f", "--seccomp-bpf", "-e", "trace=connect", "-o", "dialled"}, cmd.Args...)
	if result := w.Finish(cmd); result.Code != 0 {
		t.Fatal(result.Stderr)
	}
	dialled, err := os.ReadFile(w.Folder + "/dialled")
	servers.Must(t, err)
	ports := regexp.MustCompile(`htons\(\d+\)`).FindAllString(string(dialled), -1)
	slices.Sort(ports)
	wantSame(t, "the ports", fmt.Sprint(slices.Compact(ports)), "[htons(14000) htons(9083)]")
	wantSame(t, "the file, to Hive", w.onHive("select substr(input__file__name, 1, 21), id from "+db+".t where p = 'moved'"), servers.HDFS+"\t5\n")
	w.Fails(4, "leads to one cluster", "--hdfs-via", servers.HttpFS, "--database", db, "-e",
		"select * from t; create external table other (id int) location 'hdfs://127.0.0.1:"+servers.FreePort()+"/tmp'")
}

func TestWrongClusterSettings(t *testing.T) {
	t.Parallel()
	h, closed := harness.New(t), "127.0.0.1:"+servers.FreePort()
	h.Fails(2, "write thrift://HOST:9083", "--metastore", "http://"+closed, "-e", "show tables")
	h.Fails(2, "write webhdfs://HOST:PORT", "--hdfs-via", "hdfs://"+closed, "-e", "show tables")
	h.Fails(5, "the metastore at "+closed, "--metastore", "thrift://"+closed, "--hadoop-retries", "0", "-e", "show tables")
	for _, scheme := range []string{"hdfs://", "webhdfs://"} {
		h.Fails(5, "connection refused", "--warehouse", scheme+closed+"/w", "--hadoop-retries", "0", "-e", "create table t (id int)")
	}
	h.Fails(4, "LOCAL means", "-e", "insert overwrite local directory 'hdfs://"+closed+"/x' select 1")
	h.Write("conf/hive-site.xml", "<configuration><property>")
	h.Env = []string{"HIVE_CONF_DIR=" + h.Folder + "/conf"}
	h.Fails(2, "hive-site.xml", "-e", "show tables")
	wantSame(t, "a query without tables", h.SQL("select 1"), "1\n")
}

func TestViews(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	wantSame(t, "the rows", h.SQL(`create database shop; use shop; create table t (id int) partitioned by (p int);
		insert into t partition (p) values (1, 1), (2, 2);
		create view a comment 'all' as select * from t -- a comment
		; create view b (n, total) as select count(*), sum(id) from a union all select 0, 0 from t where p = 1;
		create view if not exists a as select 1; alter table t add columns (later int);
		use default; create table t (id int);
		select * from shop.a where p = 2; with t as (select 9 as id) select n, total from shop.b order by n; show views in shop`),
		"2\t2\n0\t0\n2\t3\na\nb\n")
	for statement, message := range map[string]string{
		"insert into a values (1, 1)":                 "is a view",
		"drop table a":                                "use DROP VIEW",
		"drop view t":                                 "is a table",
		"create or replace view t as select 1":        "is a table",
		"create view a as select 1":                   "already exists",
		"create view c (x, y) as select 1":            "2 columns are named",
		"create view c as select 1 as x, 2 as x":      "two columns named x",
		"create or replace view a as select * from b": "defined by itself",
		"alter table a set tblproperties ('k' = 'v')": "is a view",
	} {
		h.Fails(4, message, "--database", "shop", "-e", statement)
	}
	wantSame(t, "what is left", h.SQL("drop view shop.b; show views in shop; drop database shop cascade; show databases"), "a\ndefault\n")
}
