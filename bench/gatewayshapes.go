package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"hiveport/test/clients"
)

// gatewayShapes posts the rows of the unusual tables as JSON Lines. No gateway can serve as a peer, so the yardstick
// is DuckDB turning the same text from a file into Parquet, with no HTTP and one commit; the goal is half its speed.
func gatewayShapes(b *bench) error {
	duckDB, err := b.duckDB()
	if err != nil {
		return err
	}
	own := *b
	own.folder = filepath.Join(b.folder, "shape")
	post := func(s shape, partitions int) error {
		return errors.Join(os.Mkdir(own.folder, 0o777), shapeBench{bench: &own, duckDB: duckDB}.post(s, partitions), os.RemoveAll(own.folder))
	}
	for _, s := range shapes {
		err = errors.Join(err, post(s, 0))
	}
	spread := plainShape
	spread.name, spread.rows = "1,000 partitions", spread.rows/3
	return errors.Join(err, post(spread, 1000)) // as many as a request may name
}

// post times one table. If it has partitions, each request has rows for all of them.
func (b shapeBench) post(s shape, partitions int) error {
	lines, source, columns := b.folder+"/rows.json", s.source(b.bench), s.duckColumns()
	create, options := "create table copied ("+s.definitions()+")", "per_thread_output"
	if partitions > 0 {
		source = fmt.Sprintf("(select *, id %% %d part from %s)", partitions, source)
		create, options, columns = create+" partitioned by (part bigint)", "partition_by (part)", columns[:len(columns)-1]+", part: bigint}"
	}
	if _, err := b.duckDB(fmt.Sprintf("copy %s to '%s'; select 1", source, lines)); err != nil {
		return err
	}
	times, err := b.medians(
		func() (sample, error) {
			return b.postFile(lines, "drop table if exists copied; "+create+" stored as parquet")
		},
		func() (sample, error) {
			return b.duckDB(fmt.Sprintf("set preserve_insertion_order = false; copy (from read_json('%s', format = 'newline_delimited', %s)) "+
				"to '%s/duck' (format parquet, overwrite, %s); select 1", lines, columns, b.folder, options))
		})
	if err != nil {
		return err
	}
	return b.judge(s.name+": JSON Lines over HTTP", s, times, 0.5)
}

// postFile times eight clients that share a file's lines in bodies of 4 MB, after a script has made the table "copied".
func (b shapeBench) postFile(file, script string) (sample, error) {
	const bodyBytes, atOnce = 4 << 20, 8
	if _, err := run(b.hiveport("-e", script)); err != nil {
		return sample{}, err
	}
	gateway, err := clients.Start(b.hiveport("serve", "--listen", anyPort), b.folder)
	if err != nil {
		return sample{}, err
	}
	text, err := os.ReadFile(file)
	var posts errgroup.Group
	posts.SetLimit(atOnce)
	started := time.Now()
	for len(text) > 0 {
		end := min(bodyBytes, len(text)-1)
		body := text[:end+bytes.IndexByte(text[end:], '\n')+1]
		text = text[len(body):]
		posts.Go(func() error { return postRows("http://"+gateway.Address+"/v1/tables/default/copied/rows", body) })
	}
	err = errors.Join(err, posts.Wait())
	elapsed := time.Since(started)
	err = errors.Join(err, gateway.Stop())
	return sample{elapsed: elapsed, resident: gateway.Resident()}, err
}

func postRows(url string, body []byte) error {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+clients.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %.300s", response.Status, answer)
	}
	return err
}
