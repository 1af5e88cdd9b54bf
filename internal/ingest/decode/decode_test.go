package decode_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"hiveport/internal/column"
	"hiveport/internal/ingest/decode"
)

const (
	parts    = "id:int,part:string"
	twoParts = "1\tbolt\n2\t閥"
	schema   = `"schema":[{"column_name":"PART","column_type":"string"},{"column_name":"id","column_type":"int"}]`
)

func TestEveryShapeGivesTheSameRows(t *testing.T) {
	for _, text := range []string{
		`{` + schema + `,"data":[["bolt",1],["閥",2]]}`,
		`{"data":[["bolt",1],["閥",2]], ` + schema + "}\n",
		`{"data":[[1,"bolt"],{"id":2,"part":"閥"}]}`,
		` [ {"id":1,"part":"bolt"} , {"Part":"閥","ID":2} ] `,
		`[[1,"bolt"],[2,"閥"]]`,
		"[1,\"bolt\"]\n[2,\"閥\"]",
		"\xef\xbb\xbf{\"id\":1,\"part\":\"bolt\"}\r\n\r\n{\n \"id\": 2,\n \"part\": \"閥\"\n}",
		"id,part\n1,bolt\n2,閥\n",
		"\xef\xbb\xbfPART ;Id\r\nbolt;1\r\n\r\n;\r\n\"閥\";\"2\"",
		"id\tpart\r1\tbolt\r2\t閥\r",
		"id, part\n1, \"bolt\"\n2, 閥\n",
		"sep=|\nid|part|\n1|bolt|\n2|閥|\n",
		"Parts, March\nby: someone\n\nid,part\n1,bolt\n2,閥\n",
		"\xff\xfei\x00d\x00,\x00p\x00a\x00r\x00t\x00\n\x001\x00,\x00b\x00o\x00l\x00t\x00\n\x002\x00,\x00\xa5\x95",
	} {
		options := decode.Options{Spreadsheet: true}
		if strings.HasPrefix(text, "Parts, March") { // as wide as the header, so it may be a row
			check(t, text, options, parts, "!stands above the header")
			text = strings.Replace(text, ",", "", 1)
		}
		check(t, text, options, parts, twoParts)
	}
	check(t, "id,part\n1,bolt\n2,\xe9\x79", decode.Options{Encoding: "gbk"}, parts, twoParts)
	check(t, "1;bolt\n2;閥", decode.Options{NoHeader: true}, parts, twoParts)
}

func TestMistakesNameTheirPlace(t *testing.T) {
	for _, c := range [][2]string{
		{`{` + schema + `,"data":[["a",1],["b"]]}`, "!row 2, line 1, column id: wrong length: the row has 1 values for 2 columns"},
		{`{` + schema + `,"data":[["a",1,2]]}`, "!row 1, line 1: wrong length"},
		{`{` + schema + `,"data":[["a",1]],"data":[]}`, "!given twice"},
		{`{` + schema + `,"data":[["a",1]]} {}`, "!expected the end"},
		{`{` + schema + `,"data":[["a",1]]`, "!the text ends"},
		{`{` + schema + `,"rows":[]}`, `!unexpected key "rows"`},
		{`{"schema":[{"column_name":"size"}],"data":[]}`, "!column size: unknown column"},
		{`{"schema":"id","data":[]}`, `!"schema" must be`},
		{`[{"id":1},{"id":2}`, "!the text ends"},
		{`[{"id":1},]`, "!invalid JSON"},
		{`[{"id":1}}`, "!invalid JSON"},
		{`[{"id":1}] [{"id":2}]`, "!expected the end"},
		{"{\"id\":1}\n\n{\"id\":2,\"id\":3}", "!row 2, line 3, column id: it is given twice"},
		{"{\"id\":1}\n{\"size\":2}", "!row 2, line 2, column size: unknown column: the table has id, part"},
		{`{"id":` + strings.Repeat("[", 1e6), "!nests more than 64 deep"},
		{"id,part\n1,\"a\nb\"\nx,c", `!row 2, line 4, column id: "x" is not`},
		{"id,part\n1,a,b", "!wrong length"},
		{"id,part\n1,\"a", "!quote is not closed"},
		{"id,part\n1,\"a\"b", "!follows a closing quote"},
		{"id,part,\n1,a,b", "!no name in the header"},
		{"id,ID\n1,2", "!named twice"},
		{"1,bolt\n2,nut", "!names none of the table's columns"},
		{"title\nid,part\n1,a", "!names none"},
		{"id,part\n1,\xe9\x79", "!--encoding"},
		{" \n", "!it is empty"},
		{"id,part\n,\n1,\"\"\n\\N,\"\\N\"\n3,5\" pipe", "NULL\tNULL\n1\t\nNULL\t\\N\n3\t5\" pipe"},
	} {
		check(t, c[0], decode.Options{}, parts, c[1])
	}
	check(t, "id,part\n1,\x81", decode.Options{Encoding: "gbk"}, parts, "!not valid gbk")
	check(t, "part,id\na,1\nTotal,1\n,\n", decode.Options{Spreadsheet: true}, parts, "!row of totals")
	check(t, "{\"data\":[1]}\n{\"data\":[2]}", decode.Options{}, "data:array<int>", "[1]\n[2]")
}

func TestARejectedRowLeavesNoTrace(t *testing.T) {
	text := `{"a":[{"x":1,"m":{"k":1}}]}
{"a":[{"x":2,"m":{"k":2,"l":"bad"}}]}
{"a":
{"a":null}
{"a":[{"x":3}],"b":1}
{"a":[{"m":{"k":4}}]}`
	rows, rejects, err := read(t, file(text), decode.Options{}, "a:array<struct<x:int,m:map<string,int>>>", true)
	if want := []string{`[{"x":1,"m":{"k":1}}]`, "NULL", `[{"x":null,"m":{"k":4}}]`}; err != nil || !slices.Equal(rows, want) {
		t.Errorf("got %q, %v", rows, err)
	}
	if len(rejects) != 3 || !strings.Contains(rejects[0], `line 2, column a[0].m["l"]`) || !strings.HasSuffix(rejects[1], `<{"a":>`) {
		t.Errorf("rejected %q", rejects)
	}
}

func TestAGzipFileThatIsCutShortIsAnError(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, "id,part\n1,bolt\n2,閥\n")
	w.Close()
	if rows, _, err := read(t, file(zipped.String()), decode.Options{}, parts, false); strings.Join(rows, "\n") != twoParts {
		t.Errorf("got %q, %v", rows, err)
	}
	if _, _, err := read(t, file(zipped.String()[:zipped.Len()-4]), decode.Options{}, parts, true); err == nil {
		t.Error("no error")
	}
}

// The standard library writes values full of quotes, brackets and line breaks, which the pieces must not cut.
func TestLargeInputsAreCutBetweenRows(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var want []string
	var table, lines bytes.Buffer
	var lists [][]any
	writer := csv.NewWriter(&table)
	_ = writer.Write([]string{"id", "part"})
	for id := range 30_000 {
		part := "p"
		for range random.IntN(12) {
			part += []string{`"`, "\n", "}\n{", ",", "]", `\`, "閥", strings.Repeat("x", 380)}[random.IntN(8)]
		}
		want, lists = append(want, fmt.Sprint(id, "\t", part)), append(lists, []any{part, id})
		_ = writer.Write([]string{strconv.Itoa(id), part})
		_ = json.NewEncoder(&lines).Encode(map[string]any{"id": id, "part": part})
	}
	writer.Flush()
	data, _ := json.Marshal(lists)
	slices.Sort(want)
	for _, text := range []string{table.String(), lines.String(), `{"data":` + string(data) + "," + schema + "}"} {
		rows, _, err := read(t, file(text), decode.Options{Threads: 3}, parts, false)
		if slices.Sort(rows); err != nil || !slices.Equal(rows, want) {
			t.Errorf("%.20q: %d rows, %v", text, len(rows), err)
		}
	}
	_, _, err := read(t, file(lines.String()+`{"id":"x"}`), decode.Options{Threads: 3}, parts, false)
	if err == nil || !strings.HasPrefix(err.Error(), "line 30001, column id") {
		t.Errorf("got %v", err)
	}
}

func TestInferenceKeepsEveryValue(t *testing.T) {
	for _, c := range [][2]string{
		{"a,b,c,d,e\n007,1,1.5,true,\n12,-2,10.25,FALSE,", "a:string,b:bigint,c:decimal(18,2),d:boolean,e:string"},
		{"a,b,c,d\n+4930,99999999999999999999,1e3,20240301", "a:string,b:decimal(38,0),c:double,d:bigint"},
		{"Sales;;\n\nUnit Price;Day;At\n1.234,5;15.03.2024;2024-03-01\n2;01.03.2024;2024-03-01 10:00", "unit_price:decimal(18,1),day:date,at:timestamp"},
		{"note\na; b\nc; d", "note:string"},
		{"a\n" + strings.Repeat("1\n", 600_000) + "x", "a:string"},
		{`{"a":"12","b":[1,2.5],"c":{"x":null,"Y":true}}` + "\n" + `{"d":{"a b":1},"e":{},"f":"2024-03-01T10:00:00Z"}`,
			"a:string,b:array<decimal(18,1)>,c:struct<x:string,y:boolean>,d:map<string,bigint>,e:map<string,string>,f:timestamp"},
		{`{"schema":[{"column_name":"a","column_type":"INTEGER"},{"column_name":"b"}],"data":[[1,true]]}`, "a:int,b:boolean"},
		{`{"schema":[{"column_name":"a","column_type":"number"}],"data":[]}`, `column a: "number" is not a Hive type`},
		{`[{"a":1},{"a":[1]}]`, "column a: no one type"},
		{"bolt,12\nnut,3", "line 1: the header holds \"12\""},
	} {
		found, err := decode.Infer(t.Context(), []decode.Input{file(c[0])}, decode.Options{Spreadsheet: true})
		if err != nil {
			if !strings.HasPrefix(err.Error(), c[1]) {
				t.Errorf("%.80q: %v", c[0], err)
			}
			continue
		}
		got := strings.TrimSuffix(strings.TrimPrefix(column.StructOf(found.Columns...).String(), "struct<"), ">")
		if _, _, err := read(t, file(c[0]), decode.Options{Spreadsheet: true}, got, false); got != c[1] || err != nil {
			t.Errorf("%.80q\n got %s, %v\nwant %s", c[0], got, err, c[1])
		}
	}
}

// FuzzRead wants no panic, and no JSON accepted that the standard library finds invalid.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"data":[["a",1]],` + schema + `}`, `[{"id":1,"m":{"a":[1.5]},"at":"1/2/2024 1:00 PM"},{"part":"\u00e9"}]`,
		"id;part;m;at\n1;\"a\"\"\";{};2024-03-01T10:00+08\n", "t\n\nid, part\n1,5, \"x\"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const columns = parts + ",m:map<string,array<decimal(5,2)>>,at:timestamp"
		in, options := decode.Input{Text: []byte(text)}, decode.Options{Spreadsheet: true}
		_, _ = decode.Infer(t.Context(), []decode.Input{in}, options)
		rows, _, _ := read(t, in, options, columns, true)
		if !utf8.ValidString(strings.Join(rows, "")) {
			t.Errorf("accepted text that is not UTF-8: %q", rows)
		}
		_, _, err := read(t, in, options, columns, false)
		if err == nil && strings.HasPrefix(text, "[{") && !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") && !json.Valid(in.Text) {
			t.Error("accepted invalid JSON")
		}
	})
}

// The standard library judges the short ways to read numbers, on both sides of where each ends.
func TestNumbersOfEveryLengthArriveExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		number := strconv.FormatUint(1+random.Uint64()>>random.IntN(64), 10)
		if point := 1 + random.IntN(2*len(number)); point < len(number) {
			number = number[:point] + "." + number[point:]
		}
		exact, _ := new(big.Rat).SetString(number)
		nearest, _ := exact.Float64()
		whole := "!column v"
		if exact.IsInt() && exact.Num().IsInt64() {
			whole = exact.Num().String()
		}
		in := decode.Input{Text: []byte(`{"v":` + number + "}")}
		if rows, _, err := read(t, in, decode.Options{}, "v:double", false); err != nil || must(strconv.ParseFloat(rows[0], 64)) != nearest {
			t.Errorf("%s came as %q, %v", number, rows, err)
		}
		for columns, want := range map[string]string{"v:bigint": whole, "v:decimal(38,18)": exact.FloatString(18)} {
			rows, _, err := read(t, in, decode.Options{}, columns, false)
			if _, fraction, _ := strings.Cut(number, "."); len(fraction) <= 18 && (err != nil) != (want[0] == '!') || err == nil && rows[0] != want {
				t.Errorf("%s came into %s as %q, %v", number, columns, rows, err)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestLimitsHoldOnBothSides(t *testing.T) {
	nested := func(depth int) string {
		return `{"schema":[{"column_name":"id","note":` + strings.Repeat("[", depth-2) + "1" + strings.Repeat("]", depth-2) + `}],"data":[[1]]}`
	}
	check(t, nested(decode.MaxDepth), decode.Options{}, "id:int", "1")
	check(t, nested(decode.MaxDepth+1), decode.Options{}, "id:int", "!nests more than 64")
	load := func(text, columns string) error {
		return decode.Read(t.Context(), file(text), decode.Options{}, targetOf(t, columns), decode.Sink{Rows: func(*decode.Block) error { return nil }})
	}
	for _, past := range []int{0, 1} {
		names := make([]string, decode.MaxColumns+past)
		for i := range names {
			names[i] = fmt.Sprint("c", i)
		}
		_, wide := decode.Infer(t.Context(), []decode.Input{file(strings.Join(names, ",") + "\n")}, decode.Options{})
		long := load("v\n"+strings.Repeat("x", decode.MaxRowBytes-1+past)+"\ny", "v:string")
		many := load(`{"v":[`+strings.Repeat("1,", decode.MaxRowValues-1+past)+"1]}", "v:array<int>")
		for want, err := range map[string]error{"1 to 4096 columns": wide, "longer than 64 MiB": long, "more than 4194304 values": many} {
			if past == 0 && err != nil || past == 1 && !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%d past %q: %v", past, want, err)
			}
		}
	}
}
