package test

import (
	"strings"
	"testing"

	"hiveport/test/harness"
)

func TestLimitsOfATable(t *testing.T) {
	h := harness.New(t)
	h.SQL("create table t (v int); create table parts (v int) partitioned by (p string)")
	h.Fails(4, "set it to 1000 or less", "-e", "set mapred.reduce.tasks=1001; insert into t values (1)")

	longest := strings.Repeat("a", 255-len("p="))
	h.Fails(1, "the limit is 255 bytes", "-e", "insert into parts partition (p='a"+longest+"') values (1)")
	wantTable(t, h, "insert into parts partition (p='"+longest+"') values (1); select v from parts", "1\n")

	schema := `{"type": "record", "name": "r", "fields": [{"name": "a", "type": "int"}]}`
	create := func(padding int) string {
		return "create table described stored as avro tblproperties ('avro.schema.url'='file://" +
			h.Write("schema", schema+strings.Repeat(" ", padding-len(schema))) + "')"
	}
	h.Fails(4, "at most 16 MiB", "-e", create(16<<20+1))
	h.SQL(create(16 << 20))
}

func TestNestingInAJSONTableIsLimited(t *testing.T) {
	h := harness.New(t)
	nested := func(depth int) string {
		return `{"v":1,"other":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}\n"
	}
	h.Write("rows/a", nested(1000))
	wantTable(t, h, "create external table t (v int) stored as jsonfile location '"+h.Folder+"/rows'; select v from t", "1\n")
	for _, depth := range []int{1001, 5_000_000} {
		h.Write("rows/a", nested(depth))
		h.Fails(1, "nests more than 1000 deep", "-e", "select v from t")
	}
}
