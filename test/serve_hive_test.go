package test

import (
	"fmt"
	"strings"
	"testing"

	"hiveport/test/clients"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

// onRemoteWarehouse returns a hiveport that uses the real metastore and reaches HDFS through HttpFS, and a database there.
func onRemoteWarehouse(t *testing.T) (h *harness.Hiveport, hive *servers.Hive, database string) {
	hive, database = servers.NewHive(t), servers.UniqueName()
	hive.MustRun(t, fmt.Sprintf("create database %s location '%s';\nuse %[1]s", database, servers.HDFS+servers.NewHDFSFolder(t)))
	t.Cleanup(func() { hive.MustRun(t, "drop database "+database+" cascade") })
	h = harness.New(t)
	h.Env = []string{"HIVEPORT_METASTORE=" + servers.Metastore, "HIVEPORT_HDFS_VIA=" + servers.HttpFS}
	return h, hive, database
}

func wantOnHive(t *testing.T, hive *servers.Hive, query, want string) {
	t.Helper()
	if got := hive.MustRun(t, query); got != want {
		t.Errorf("on Hive: %s\n got %q\nwant %q", query, got, want)
	}
}

func TestHiveSeesExactValuesAsSoonAsTheyAreAcknowledged(t *testing.T) {
	h, hive, database := onRemoteWarehouse(t)
	g := serve(t, h)
	var schema []string
	for i, kind := range []string{"bigint", "decimal(38,10)", "timestamp", "date", "string", "array<int>", "map<string,double>", "struct<a:boolean>", "int"} {
		schema = append(schema, fmt.Sprintf(`{"column_name":"c%d","column_type":%q}`, i, kind))
	}
	body := `{"schema":[` + strings.Join(schema, ",") + `],"data":[[9007199254740993,1234567890123456789012345678.0123456789,` +
		`"2024-03-01 10:00:00.123456789","1500-01-01","閥體 WCB",[1,null],{"k":0.1},{"a":true},null]]}`
	const row = "9007199254740993\t1234567890123456789012345678.0123456789\t2024-03-01 10:00:00.123456789\t1500-01-01\t閥體 WCB\t" +
		"[1,null]\t{\"k\":0.1}\t{\"a\":true}\tNULL\ta/b;c %+閥\n"
	for _, format := range []string{"parquet", "orc", "text"} {
		name := "in_" + format
		to := database + "/" + name + "?create=" + format + "&partition=p=a%2Fb;c%20%25%2B%E9%96%A5"
		g.post(to, body, 200, `"rows":1`)
		g.post(to, body, 200, `"rows":1`)
		h.SQL("alter table " + database + "." + name + " concatenate")
		wantOnHive(t, hive, "select * from "+name, row+row)
		g.post(to+"&overwrite=true", body, 200, `"rows":1`)
		wantOnHive(t, hive, "select * from "+name, row)
	}
	h.MustRun("load", h.Write("a.csv", "Code;Price;ds\n007;1,5;x\n"), database+".loaded", "--create", "parquet", "--partition", "ds")
	wantOnHive(t, hive, "select * from loaded", "007\t1.5\tx\n")
}

func TestHiveCountsExactlyTheAcknowledgedRows(t *testing.T) {
	h, hive, database := onRemoteWarehouse(t)
	// Hive answers count(*) of a new table from its statistics, unless they are dropped.
	hive.MustRun(t, fmt.Sprintf("create external table t (%s) stored as parquet location 'hdfs://127.0.0.1:8020/tmp/%s/t';\n"+
		"analyze table t compute statistics", clients.Columns, database))
	g := startGateway(t, h)
	tally := underLoad(t, clients.Fleet{Address: g.Address, Path: "/v1/tables/" + database + "/t/rows", Clients: 200, Rows: 10}, func() {
		awaitAnswers(t, g, 600)
		g.Kill()
		g = startGateway(t, h, "--listen", g.Address)
		awaitAnswers(t, g, 600)
		h.SQL("alter table " + database + ".t concatenate")
	})
	wantOnHive(t, hive, fmt.Sprintf(clients.CountQuery, "t"), tally.Counted())
	wantOnHive(t, hive, "select count(*) from t", fmt.Sprintln(tally.Rows))
}
