// Command bench times hiveport beside its peers in one run, checks that both produced the same data, and prints ratios.
// At full size it also writes them into the docs.
//
//	go run ./bench [-runs N] [-scale FACTOR] [SUITE...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// suite is a group of comparisons. Each has a file.
type suite struct {
	name   string
	byName bool // too long for the default run
	run    func(b *bench) error
}

var suites = []suite{
	{name: "startup", run: startup},
	{name: "text", run: text},
	{name: "serdes", run: serdes},
	{name: "codecs", byName: true, run: codecs},
	{name: "columnar", run: columnar},
	{name: "star", run: star},
	{name: "functions", run: functions},
	{name: "hadoop", run: hadoop},
	{name: "redis", run: withCluster(redisLoads)},
	{name: "shapes", run: oddShapes},
	{name: "push-shapes", run: withCluster(pushShapes)},
	{name: "job", run: withCluster(wholeJob)},
	{name: "cluster", run: withCluster(onCluster)},
	{name: "load", run: loadFiles(200)},
	{name: "gateway", run: withWarehouse(thousandClients)},
	{name: "gateway-bodies", run: largeBodies},
	{name: "gateway-shapes", run: gatewayShapes},
	{name: "load-1gb", byName: true, run: loadFiles(1000)},
	{name: "gateway-10k", byName: true, run: withWarehouse(tenThousandClients)},
	{name: "hbase", run: withHBase(hbaseLoads)},
	{name: "hbase-20m", run: withHBase(hbaseScaling)},
	{name: "hbase-prefixed", byName: true, run: withHBase(hbasePrefixed)},
	{name: "redis-10m", byName: true, run: withCluster(redisLarge)},
	{name: "job-120m", byName: true, run: withCluster(hugeJob)},
	{name: "latency", byName: true, run: withCluster(readerLatency)},
}

func main() {
	b := &bench{}
	flag.IntVar(&b.runs, "runs", 3, "how often each side runs; the median counts")
	flag.Float64Var(&b.scale, "scale", 1, "multiplies the number of rows")
	flag.Parse()
	if err := b.runSuites(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) runSuites(names []string) error {
	for _, name := range names {
		if suiteNumber(name) < 0 {
			return fmt.Errorf("there is no suite %q", name)
		}
	}
	root, err := os.MkdirTemp("", "hiveport-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	b.binary = filepath.Join(root, "hiveport")
	if _, err := run(command("go", "build", "-o", b.binary, "hiveport/cmd/hiveport")); err != nil {
		return err
	}
	var failures error
	for _, s := range suites {
		if len(names) == 0 && !s.byName || slices.Contains(names, s.name) {
			if err := b.runSuite(s, filepath.Join(root, s.name)); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
			}
		}
	}
	return failures
}

func (b *bench) runSuite(s suite, folder string) error {
	fmt.Printf("\n%s\n", s.name)
	b.folder, measured = folder, nil
	if err := errors.Join(os.Mkdir(folder, 0o777), s.run(b), os.RemoveAll(folder)); err != nil || b.scale != 1 {
		return err
	}
	return publish(s.name, b.runs, measured)
}

func suiteNumber(name string) int {
	return slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
}
