package text

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/column/columntest"
	"hiveport/internal/format"
)

func writeRows(f format.Format, batch *column.Batch) ([]byte, error) {
	var out bytes.Buffer
	w, err := f.NewWriter(&out)
	if err == nil {
		err = w.Write(batch)
	}
	if err == nil {
		err = w.Close()
	}
	return out.Bytes(), err
}

func randomBatch(spec format.Spec, seed uint64) *column.Batch {
	random := rand.New(rand.NewPCG(seed, 1))
	batch := column.NewBatch(column.Types(spec.Columns))
	for ; batch.Rows < 1500; batch.Rows++ {
		for _, v := range batch.Vectors {
			columntest.AppendRandom(v, random)
		}
	}
	return batch
}

func TestRoundTripWithEachCodec(t *testing.T) {
	for _, codec := range []string{"", "Default", "Gzip", "ZStandard", "Snappy", "Lz4"} {
		spec := specOf(t, LazySimple, "b:boolean,t:tinyint,n:bigint,d:double,x:decimal(38,9),s:string,y:binary,day:date,at:timestamp,"+
			"m:map<bigint,struct<a:string,b:int>>", "skip.header.line.count", "2", "skip.footer.line.count", "1")
		spec.Settings = map[string]string{
			"hive.exec.compress.output":       fmt.Sprint(codec != ""),
			"mapred.output.compression.codec": "org.apache.hadoop.io.compress." + codec + "Codec",
		}
		f, batch := mustNew(t, spec), randomBatch(spec, 1)
		data, err := writeRows(f, batch)
		if err != nil {
			t.Fatal(err)
		}
		name := "000000_0" + f.Extension()
		got, err := readRows(f, wholeFile(name, data), everything(spec))
		if err != nil || !slices.Equal(got, columntest.Lines(batch)) {
			t.Errorf("%s: %d rows, %v", name, len(got), err)
		}
		if f.Splittable(name) != (codec == "") {
			t.Errorf("%s: Splittable is %v", name, codec != "")
		}
		if _, err := readRows(f, wholeFile(name, data[:len(data)-5]), everything(spec)); codec != "" && !strings.Contains(fmt.Sprint(err), name+": at byte ") {
			t.Errorf("%s cut off: %v", name, err)
		}
	}
}

func TestWriterRefusesWhatWouldCorruptTheRow(t *testing.T) {
	source := specOf(t, LazySimple, "s:string,m:map<string,string>", "field.delim", "|", "mapkey.delim", "=", "escape.delim", "~")
	for _, c := range []struct {
		row        string
		properties []string
		want       string
	}{
		{"a,b|k=v", []string{"field.delim", ","}, `column s: the value "a,b" holds the table's separator ","`},
		{"a~nb|k=v", nil, `column s: the value "a\nb" holds a line break`},
		{"a|k=v~r", []string{"escape.delim", `\`}, "serialization.escape.crlf"},
		{"a|k:1=v", []string{"mapkey.delim", ":"}, `column m["k:1"]: the value "k:1"`},
		{`~\N|k=v`, nil, "read back as NULL"},
		{"a|k=v", []string{"field.delim", ",", "mapkey.delim", ","}, "at two levels"},
		{"中|k=v", []string{"serialization.encoding", "ISO-8859-1"}, "holds '中'"},
		{"a:b|k=http://v", []string{"mapkey.delim", ":"}, "<nil>"},
		{"a~nb|k,=v", []string{"field.delim", ",", "escape.delim", `\`, "serialization.escape.crlf", "true"}, "<nil>"},
	} {
		r, _ := mustNew(t, source).NewReader(wholeFile("f", []byte(c.row)), everything(source))
		batch, _ := r.Next()
		spec := specOf(t, LazySimple, "s:string,m:map<string,string>", c.properties...)
		data, err := writeRows(mustNew(t, spec), batch)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.row, err, c.want)
		}
		if got, _ := readRows(mustNew(t, spec), wholeFile("f", data), everything(spec)); err == nil && !slices.Equal(got, columntest.Lines(batch)) {
			t.Errorf("%s came back as %q", c.row, got)
		}
	}
}

func TestFilterKeepsEveryRowThatPasses(t *testing.T) {
	spec := specOf(t, LazySimple, "t:tinyint,s:string,d:double,n:bigint")
	f, batch := mustNew(t, spec), randomBatch(spec, 2)
	data, _ := writeRows(f, batch)
	for position, v := range batch.Vectors {
		for op := format.In; op <= format.IsNotNull; op++ {
			predicate := format.Predicate{Column: position, Op: op, Values: column.NewVector(v.Type)}
			if op < format.IsNull {
				predicate.Values.AppendFrom(v, slices.Index(v.Null, false))
			}
			request := everything(spec)
			request.Filter = []format.Predicate{predicate}
			got, _ := readRows(f, wholeFile("f", data), request)
			if op == format.In && len(got) > batch.Rows/4 {
				t.Errorf("column %d: the filter left %d rows", position, len(got))
			}
			for row, line := range columntest.Lines(batch) {
				if len(got) > 0 && got[0] == line {
					got = got[1:]
				} else if predicate.Matches(v, row) {
					t.Fatalf("column %d, test %d: lost %s", position, op, line)
				}
			}
		}
	}
}

func TestLargeMapKeepsTheFirstOfRepeatedKeys(t *testing.T) {
	var entries, want []string
	for i := range 3000 {
		entries = append(entries, fmt.Sprintf("key number %d\x03%d", i%1000, i))
		want = append(want, fmt.Sprintf(`"key number %d":"%d"`, i, i))
	}
	spec := specOf(t, LazySimple, "m:map<string,string>")
	got, err := readRows(mustNew(t, spec), wholeFile("f", []byte(strings.Join(entries, "\x02"))), everything(spec))
	if err != nil || got[0] != "{"+strings.Join(want[:1000], ",")+"}" {
		t.Fatalf("%.200s, %v", got, err)
	}
}
