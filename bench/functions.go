package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	allOrders   = 10_000_000
	xpathOrders = 40_000 // Spark would take twelve minutes over all

	documentColumns = orderColumns + ", json string, url string, xml string, tags array<string>"

	// makeDocuments copies the first orders, with documents made of them.
	makeDocuments = `copy (select *,
		'{"id":' || id || ',"status":"' || status || '","buyer":{"id":' || customer || ',"city":"' || city || '"},"prices":[' || price || ',1.5],"note":"' || note || '"}' json,
		'https://shop' || customer %% 50 || '.example.com/' || status || '/' || id || '?day=' || day || '&buyer=' || customer || '#top' url,
		'<order id="' || id || '"><status>' || status || '</status><item n="1">' || customer || '</item><item n="2">' || price || '</item></order>' xml,
		string_split(note, ' ') || [status] tags
		from read_parquet('%[1]s/source/orders') where id < %[2]d) to '%[1]s/%[3]s/orders' (format parquet, row_group_size %[4]d); select 1`
)

// functionFamilies holds queries whose answers depend on every call.
var functionFamilies = []struct {
	name  string
	query string
}{
	{"strings", "select max(upper(note)), sum(instr(note, 'via')), min(substr(note, 7, 5)), max(concat_ws('-', status, lpad(city, 20, '.'))) from %s"},
	{"regexes", "select max(regexp_extract(note, 'order ([0-9A-F]+) via', 1)), min(regexp_replace(city, '[0-9]+', '#')), " +
		"sum(if(note rlike '[A-F]{3}.*(web|app)', 1, 0)) from %s"},
	{"dates and zones", "select max(date_format(placed, 'yyyy/MM/dd HH')), sum(hour(from_utc_timestamp(placed, 'America/New_York'))), " +
		"sum(datediff(day, to_date(placed))), sum(weekofyear(day)), sum(unix_timestamp(from_unixtime(id * 60), 'yyyy-MM-dd HH:mm:ss')) from %s"},
	{"maths", "select sum(floor(sqrt(weight))), sum(cast(round(ln(weight + 1), 2) * 100 as bigint)), sum(pmod(id * 31 + customer, 97)), " +
		"sum(abs(customer - 500000)), sum(ceil(pow(quantity, 1.5))) from %s"},
	{"decimals", "select sum(price * quantity), sum(round(price / 7, 2)), max(price * 1.08 - 0.5), sum(floor(price)) from %s"},
	{"casts", "select sum(cast(substr(city, 9) as int)), max(cast(price as string)), sum(cast(weight as int)), max(cast(day as string)) from %s"},
	{"casts of doubles and times", "select max(cast(weight as string)), sum(cast(weight as decimal(12,3))), max(cast(cast(placed as string) as timestamp)) from %s"},
	{"hashes and ciphers", "select max(md5(note)), min(sha2(note, 256)), sum(crc32(note)), max(base64(cast(note as binary))), " +
		"max(hex(aes_encrypt(note, '0123456789abcdef'))) from %s"},
	{"JSON", "select max(get_json_object(json, '$.buyer.city')), min(get_json_object(json, '$.prices[1]')) from %s"},
	{"URL", "select max(parse_url(url, 'HOST')), min(parse_url(url, 'QUERY', 'buyer')) from %s"},
	{"XPath", "select max(xpath_string(xml, 'order/status')), sum(xpath_int(xml, '//item[@n=1]')) from %s"},
	{"collections", "select max(sort_array(tags)[0]), sum(if(array_contains(tags, 'web'), 1, 0)), sum(size(array_distinct(tags))), " +
		"max(split(note, ' ')[1]), max(map(status, id, city, 0)[status]) from %s"},
	{"masks", "select max(mask(note)), min(mask(city, 'U', 'l', '#')) from %s"},
	{"statistics and percentiles", "select status, cast(stddev_pop(weight) as int), cast(corr(weight, price) * 1e6 as int), " +
		"cast(percentile(quantity, 0.9) as int), cast(percentile(customer %% 10000, 0.5) as int) from %s group by status order by status"},
	{"table functions", "select count(*), max(tag), min(state), max(text) from %s lateral view json_tuple(json, 'status', 'note') j as state, text " +
		"lateral view explode(tags) t as tag"},
}

// functions times each family of functions over Parquet.
func functions(b *bench) error { return withOrders(b, allOrders, columnarBench.eachFamily) }

func (c columnarBench) eachFamily() error {
	if err := errors.Join(c.makeDocuments("documents", c.rows(allOrders)), c.makeDocuments("few", c.rows(xpathOrders))); err != nil {
		return err
	}
	for _, family := range functionFamilies {
		table, rows := "documents", allOrders
		if family.name == "XPath" {
			table, rows = "few", xpathOrders
		}
		query := fmt.Sprintf(family.query, table)
		sparkQuery := strings.Replace(query, "'0123456789abcdef'", "'0123456789abcdef', 'ECB'", 1) // Hive's only mode
		times, err := c.medians(
			func() (sample, error) { return run(c.hiveport("-e", query)) },
			func() (sample, error) { return c.spark.warm(sparkQuery) })
		if err != nil {
			return err
		}
		compare(fmt.Sprintf("%s, %s rows", family.name, humanize.Comma(int64(c.rows(rows)))), times[0], "Spark, warm", times[1], 2)
		if err := agree(query, times); err != nil {
			return err
		}
	}
	return nil
}

func (c columnarBench) makeDocuments(name string, rows int) error {
	if err := os.Mkdir(filepath.Join(c.folder, name), 0o777); err != nil {
		return err
	}
	if _, err := c.duckDB(fmt.Sprintf(makeDocuments, c.folder, rows, name, rows/16)); err != nil {
		return err
	}
	return c.declareOnBoth(c.spark, name, documentColumns, "parquet")
}
