package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"hiveport/internal/fault"
	"hiveport/internal/format/hfile"
	"hiveport/internal/target"
	"hiveport/internal/target/hbase/client"
)

// table is a destination in HBase.
type table struct {
	env               *Env
	client            *client.Client
	name              client.TableName
	allowUnreplicated bool

	families map[string]client.Family // nil if there is no such table
	folder   string                   // local
	ready    errgroup.Group           // ends once the table and the staging folder are there
	staging  *staging
	regions  atomic.Pointer[client.Regions] // for reading; nil after a failure
}

func newTable(address target.Address, o *Options, env *Env) (*table, error) {
	name, err := parseTableName(address.Path)
	if err != nil {
		return nil, err
	}
	config, err := env.clientConfig(address)
	if err != nil {
		return nil, err
	}
	return &table{env: env, client: client.New(config), name: name, allowUnreplicated: o.AllowUnreplicated}, nil
}

func (t *table) describe(ctx context.Context) (err error) {
	t.families, err = t.client.Families(ctx, t.name)
	return err
}

func (t *table) retry(ctx context.Context, try func() error) error {
	return fault.Retry(ctx, fault.Patience{For: t.env.Patience}, try)
}

func (t *table) awaitRegions(ctx context.Context) (regions client.Regions, err error) {
	err = t.retry(ctx, func() error {
		regions, err = t.client.Regions(ctx, t.name)
		return err
	})
	return regions, err
}

// check refuses a table that exists, if its families could not take files, or not safely.
func (t *table) check(ctx context.Context, families []string) error {
	for _, name := range families {
		switch family, exists := t.families[name]; {
		case !exists:
			return fmt.Errorf("the table %s has no family %s, only %s: add it with alter in HBase's shell, or choose one of those",
				t.name, name, strings.Join(slices.Sorted(maps.Keys(t.families)), ", "))
		case family["ENCRYPTION"] != "":
			return fmt.Errorf("the family %s of %s is encrypted, and encrypted HFiles are not supported", name, t.name)
		case cmp.Or(family["REPLICATION_SCOPE"], "0") != "0" && !t.allowUnreplicated && !t.env.enabled(replicatesLoads):
			return fmt.Errorf("the family %s of %s is replicated, and its peers would not get a bulk load: use --allow-unreplicated to load "+
				"this cluster alone or, if it has %s=true, set HBASE_CONF_DIR to a configuration that says so", name, t.name, replicatesLoads)
		}
	}
	return t.retry(ctx, func() error { return t.checkEnabled(ctx) })
}

func (t *table) checkEnabled(ctx context.Context) error {
	disabled, err := t.client.Disabled(ctx, t.name)
	if disabled {
		return fmt.Errorf("the table %s is disabled: enable it first", t.name)
	}
	return err
}

const replicatesLoads = "hbase.replication.bulkload.enabled"

// begin goes on in the background if the table is missing: the files can be written while HBase makes it.
func (t *table) begin(ctx context.Context, wanted blueprint, folder string) (*layout, error) {
	t.folder = folder
	if err := t.retry(ctx, func() error { return t.describe(ctx) }); err != nil {
		return nil, err
	}
	if t.families == nil {
		t.ready.Go(func() error { return t.create(ctx, wanted) })
		return &layout{splits: wanted.splits, options: wanted.fileOptions, empty: true, rewrite: true}, nil
	}
	names := slices.Sorted(maps.Keys(wanted.families))
	if err := t.check(ctx, names); err != nil {
		return nil, err
	}
	regions, err := t.awaitRegions(ctx)
	if err != nil {
		return nil, err
	}
	l := &layout{splits: regions.Splits(), options: t.fileOptions}
	for _, name := range names {
		family := t.families[name]
		if ttl := family["TTL"]; ttl != "" && ttl != "2147483647" && ttl != "FOREVER" {
			l.rewrite = true // or else the rows that never change would expire
		}
		if used := t.fileOptions(name).Compression; used != compressionOf(family) {
			t.env.Notice(fmt.Sprintf("new files of the family %s are written with %s, and get its %s when HBase compacts them", name, used, compressionOf(family)))
		}
	}
	return l, t.openStaging(ctx)
}

func (t *table) create(ctx context.Context, wanted blueprint) error {
	families := map[string]client.Family{}
	for name := range wanted.families {
		options := wanted.fileOptions(name)
		families[name] = client.Family{"COMPRESSION": string(options.Compression), "BLOOMFILTER": string(options.Bloom)}
	}
	tries := 0
	err := t.retry(ctx, func() error {
		tries++
		created, err := t.client.CreateTable(ctx, t.name, families, wanted.splits)
		if err == nil && !created && tries == 1 { // later it is most likely ours, and only the reply was lost
			return errors.New("someone else has just done so")
		} else if err == nil {
			err = t.describe(ctx)
		}
		if err == nil && t.families == nil {
			return fault.Temporary.Errorf("it is not there yet")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("create the table %s: %w", t.name, err)
	}
	t.env.Notice(fmt.Sprintf("created the table %s with %s", t.name, english.Plural(len(wanted.splits)+1, "region", "")))
	return t.openStaging(ctx)
}

func compressionOf(family client.Family) hfile.Compression {
	return hfile.Compression(strings.ToUpper(cmp.Or(family["COMPRESSION"], string(hfile.None))))
}

// fileOptions follows a family's settings. GZ stands in for a codec that we lack, since every server has it.
func (t *table) fileOptions(name string) (o hfile.Options) {
	family := t.families[name]
	var err error
	if o.Compression, err = hfile.ParseCompression(string(compressionOf(family))); err != nil {
		o.Compression = hfile.GZ
	}
	ownZstd := strings.HasPrefix(t.env.setting("hbase.io.compress.zstd.codec"), "org.apache.hadoop.hbase.")
	if compressionOf(family) == hfile.Zstd && ownZstd {
		o.Compression = hfile.Zstd
	}
	o.BlockSize, _ = strconv.Atoi(family["BLOCKSIZE"]) // zero is the default
	o.BloomPrefix, _ = strconv.Atoi(family["RowPrefixBloomFilter.prefix_length"])
	o.Bloom = hfile.Bloom(strings.ToUpper(cmp.Or(family["BLOOMFILTER"], string(hfile.RowBloom))))
	return o
}
