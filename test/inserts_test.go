package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hiveport/test/harness"
	"hiveport/test/servers"
)

func TestMultiInsertReadsItsSourceOnce(t *testing.T) {
	h := harness.New(t)
	wantSame(t, "the random split", h.SQL(`create table train (n int); create table test (n int);
		from (select n, rand() r from `+numbers+`) x
		insert overwrite table train select n where r < 0.8
		insert overwrite local directory 'out' select count(*)
		insert overwrite table test select n where r >= 0.8;
		select count(*), count(distinct n) from (select * from train union all select * from test) t`), "200000\t200000\n")
	files, _ := filepath.Glob(h.Folder + "/out/*")
	count, err := os.ReadFile(files[0])
	servers.Must(t, err)
	wantSame(t, "the directory", string(count), "200000\n")
}

func TestFailingBranchCommitsNothing(t *testing.T) {
	h := harness.New(t)
	h.SQL("create table a as select 1 n; create table b (n int) partitioned by (p int)")
	const first = "from a insert overwrite table a select 2 insert overwrite local directory 'out' select n "
	h.Fails(1, "assert", "-e", first+"insert into b partition (p=1) select n where assert_true(n > 1) is null")
	h.Fails(4, "two INSERTs", "-e", first+"insert overwrite table b partition (p=1) select n insert overwrite table b select n, n")
	h.Fails(4, "two INSERTs", "-e", first+"insert overwrite local directory 'out/inner' select n")
	wantSame(t, "the tables", h.SQL("select * from a; show partitions b"), "1\n")
	if files, _ := filepath.Glob(h.Folder + "/out/*"); files != nil {
		t.Errorf("the directory holds %v", files)
	}
}

// The script stands for another writer, who appends after the first branch has read the table.
func TestMultiInsertKeepsRowsThatOneBranchMissed(t *testing.T) {
	h := harness.New(t)
	h.SQL("create table queue as select 1 n; create table done (n int); create table other (n int)")
	h.Fails(5, "was written to while", "-e", `from queue insert into done select n where n < 5
		insert into other select transform(n) using 'sh -c "echo 2 >`+h.Home+`/warehouse/queue/late"' as n
		insert overwrite table queue select n where n >= 5`)
	wantSame(t, "the rows", h.SQL("select n from queue order by n; select count(*) from done"), "1\n2\n0\n")
}

func TestDecimalPartitionKeepsItsRegisteredDigits(t *testing.T) {
	h := harness.New(t)
	h.SQL(`create table t (n int) partitioned by (p string); insert into t values (1, '900.00'), (1, '7.0'), (1, '7.00');
		alter table t partition column (p decimal(5,2))`)
	h.Fails(4, "p=7.0 and p=7.00", "-e", "insert overwrite table t partition (p=7) select 2")
	h.SQL("alter table t drop partition (p=7); insert into t values (9, 1.50)")
	h.Fails(4, "p=900.00 of default.t already exists", "-e", "alter table t add partition (p=900)")
	h.Fails(4, "p=900.00 of default.t already exists", "-e", "alter table t partition (p=1.5) rename to partition (p=900)")
	servers.Must(t, os.Mkdir(h.Home+"/warehouse/t/p=900", 0o777))
	h.Write("five.txt", "5\n")
	h.Write("six.csv", "n,p\n6,900\n")
	h.SQL(`msck repair table t; insert overwrite table t partition (p=900) select 2; insert overwrite table t select n + 1, p from t;
		insert overwrite table t partition (p=900) if not exists select 0; insert into t values (4, 900);
		load data local inpath 'five.txt' into table t partition (p='900.0')`)
	h.MustRun("load", "six.csv", "t")
	wantSame(t, "the partitions and rows", h.SQL("show partitions t; select n from t where p = 900 order by n"), "p=1.5\np=900.00\n3\n4\n5\n6\n")
	wantSame(t, "what a drop leaves", h.SQL("alter table t drop partition (p=900); select * from t"), "10\t1.50\n")
}

// Hive keeps such names with hive.typecheck.on.insert=false.
func TestIntegerPartitionKeepsItsLeadingZero(t *testing.T) {
	h := harness.New(t)
	wantSame(t, "the partitions and rows", h.SQL(`create table t (n int) partitioned by (p string); insert into t values (1, '01'), (2, 'x');
		alter table t partition column (p int); insert overwrite table t partition (p=1) select 3; insert into t values (4, 1), (5, null);
		show partitions t; select n from t order by n`), "p=01\np=__HIVE_DEFAULT_PARTITION__\np=x\n2\n3\n4\n5\n")
}

func TestDistributeByKeepsKeysTogether(t *testing.T) {
	h := harness.New(t)
	wantSame(t, "files, keys, keys in files, rows out of order", h.SQL(`create table t (n int, k int); set mapred.reduce.tasks=3;
		insert overwrite table t select n, n % 50 k from `+numbers+` distribute by k sort by n desc;
		select count(distinct f), count(distinct k), count(distinct f, k), count(if(n > previous, 1, null))
		from (select *, input__file__name f, lag(n) over (partition by input__file__name order by block__offset__inside__file) previous from t) x`),
		"3\t50\t50\t0\n")
}

func TestBucketsAreOnlyWrittenByInsert(t *testing.T) {
	h := harness.New(t)
	h.SQL("create table t clustered by (n) into 4 buckets as select 1 n")
	if files, _ := filepath.Glob(h.Home + "/warehouse/t/00000[0-3]_0"); len(files) != 4 {
		t.Errorf("not every bucket has a file: %v", files)
	}
	h.Write("rows.csv", "n\n2\n")
	h.Fails(4, "is bucketed", "load", "rows.csv", "t")
	h.Fails(4, "is bucketed", "-e", "load data local inpath 'rows.csv' into table t")
	h.Fails(4, "is bucketed", "-e", "alter table t concatenate")
}

// Hive picks a bucket by the names of its files and then filters by its own hash, so a misplaced row would be in no sample.
func TestHiveFindsRowsInTheirBuckets(t *testing.T) {
	hive, h, db := servers.NewHive(t), harness.New(t), servers.UniqueName()
	h.Env = []string{"HIVEPORT_METASTORE=" + servers.Metastore}
	t.Cleanup(func() { hive.MustRun(t, "drop database if exists "+db+" cascade;") })
	const rows = "select n, concat('s', n % 97) s from " + numbers + " where n < 1000"
	h.SQL(`create database ` + db + `; use ` + db + `;
		create table v2 clustered by (s) sorted by (n desc) into 3 buckets stored as orc as ` + rows + `;
		create table v1 (n int, s string) partitioned by (p int) clustered by (n, s) into 3 buckets tblproperties ('bucketing_version'='1');
		from v2 insert overwrite table v1 partition (p) select n, s, n % 2 where n < 500;
		insert into v1 select n, s, 1 from v2 where n >= 500`)
	for _, table := range []string{db + ".v1", db + ".v2"} {
		found := 0
		for bucket := range 3 {
			files := hive.MustRun(t, fmt.Sprintf("select input__file__name from %s tablesample (bucket %d out of 3);", table, bucket+1))
			found += strings.Count(files, fmt.Sprintf("/00000%d_0", bucket))
		}
		if found != 1000 {
			t.Errorf("Hive finds %d rows of %s in their buckets", found, table)
		}
	}
	if described := hive.MustRun(t, "show create table "+db+".v2;"); !strings.Contains(described, "`n` DESC") || strings.Contains(described, "hiveport.") {
		t.Errorf("Hive describes the table as:\n%s", described)
	}
}

func TestExplainListsFilesAndRunsNothing(t *testing.T) {
	h := harness.New(t)
	for _, day := range []string{"1", "2", "3"} {
		h.Write("t/d="+day+"/rows", "7\n8\n")
	}
	h.SQL("create external table t (n int) partitioned by (d int) location 't'; msck repair table t; create table u (n int) partitioned by (p int)")
	file := func(day string) string {
		return "  partition d=" + day + "\n    file:" + h.Folder + "/t/d=" + day + "/rows (4 bytes)\n"
	}
	wantSame(t, "the plan", h.SQL(`explain extended from (select n + 1 n, d from t) x
		insert overwrite table u partition (p=1) select n where d = 1
		insert into u select transform(n, d) using 'touch `+h.Folder+`/ran' as n, p where d > 2; show partitions u`),
		"read table default.t: 2 partitions, 2 files, 8 bytes\n"+file("1")+file("3")+
			"overwrite table default.u partition p=1\nrun script touch "+h.Folder+"/ran\nappend to table default.u\n")
	if _, err := os.Stat(h.Folder + "/ran"); err == nil {
		t.Error("the script ran")
	}
	wantSame(t, "the dependencies, in Hive's form", h.SQL("explain dependency select * from t where d = 2"),
		`{"input_tables":[{"tablename":"default@t","tabletype":"EXTERNAL_TABLE"}],"input_partitions":[{"partitionName":"default@t@d=2"}]}`+"\n")
	wantSame(t, "the plan as JSON", h.SQL("explain formatted create table c as select 1 n; show tables"),
		`{"steps":[{"action":"create","object":"table default.c"}]}`+"\nt\nu\n")
	wantSame(t, "the samples", h.SQL("select max(d) from t tablesample (5b); select max(d) from t tablesample (0.1 percent); "+
		"select max(d) from t tablesample (1K)"), "2\n1\n3\n")
	h.Fails(4, "EXPLAIN ANALYZE", "-e", "explain analyze select 1")
}
