package decode_test

import (
	"strings"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/ingest/decode"
)

func TestDoubtfulCSVIsRefusedUntilAnOptionSettlesIt(t *testing.T) {
	const amounts, texts = "id:int,amount:decimal(10,3)", "a:string,b:string"
	thousands, inches := "id;amount\n1;1.234\n", "a\tb\n1\t\"big\n2\t6\"\n"
	check(t, thousands, decode.Options{}, amounts, "!ambiguous")
	check(t, thousands, decode.Options{DecimalMark: '.'}, amounts, "1\t1.234")
	check(t, thousands, decode.Options{DecimalMark: ','}, amounts, "1\t1234.000")
	check(t, thousands+strings.Repeat("2;\n", 300)+"3;0,5", decode.Options{}, amounts, "1\t1234.000\n"+strings.Repeat("2\tNULL\n", 300)+"3\t0.500")
	check(t, inches, decode.Options{Spreadsheet: true}, texts, "!--no-quotes")
	check(t, inches, decode.Options{Spreadsheet: true, NoQuotes: true}, texts, "1\t\"big\n2\t6\"")
	check(t, inches, decode.Options{Spreadsheet: true, Separator: '\t'}, texts, "1\tbig\n2\t6")
	check(t, "a,b1,x", decode.Options{Spreadsheet: true}, texts, "!--data-binary")
	check(t, "a,b\nx,y\na,b\n", decode.Options{Spreadsheet: true}, texts, "!repeats the header")
}

func TestATitleNeverNamesANewTablesColumns(t *testing.T) {
	for text, want := range map[string]string{
		"Parts report\n\nCode\n007\n":                    "either may be the header",
		"Exported by:,Anna\nCode,Qty\n007,3\n":           "either may be the header",
		"Part,Weight\n,kg\nbolt,3\n":                     "either may be the header",
		"code,name1,bolt2,nut":                           "--data-binary",
		"Report,March 2024,\n\nCode,Part,Qty\n007,a,3\n": "code part qty",
		"part,weight\nnut,NULL\nbolt,3\n":                "part weight",
	} {
		schema, err := decode.Infer(t.Context(), []decode.Input{file(text)}, decode.Options{Spreadsheet: true})
		got := strings.Join(column.Names(schema.Columns), " ")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
