package runner

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"hiveport/internal/fault"
	"hiveport/internal/push"
	"hiveport/internal/target"
	"hiveport/internal/target/hbase"
)

// parseTarget completes the folder of hfile: as any other location.
func (s *Session) parseTarget(url string) (target.Address, error) {
	address, err := push.ParseTarget(url)
	if err != nil || address.Scheme != hbase.FilesScheme {
		return address, err
	}
	if _, err := s.openMounts(); err != nil {
		return address, err
	}
	folder, err := s.absolute(address.Opaque, false)
	address.Opaque = folder.String()
	return address, err
}

// Bulkload loads the HFiles in dir into the table at url.
func (s *Session) Bulkload(ctx context.Context, dir, url string, options push.Options) error {
	started := time.Now()
	address, err := push.ParseTarget(url)
	if err != nil {
		return err
	} else if address.Scheme != hbase.TableScheme {
		return fault.Usage.Errorf("the target of bulkload is a table, as in hbase://ZOOKEEPER:PORT/[NAMESPACE:]TABLE")
	}
	mounts, err := s.openMounts()
	if err != nil {
		return err
	}
	env := &hbase.Env{Mounts: mounts, Patience: time.Duration(options.RetryFor), Notice: s.notice}
	location, err := s.absolute(dir, false)
	if err != nil {
		return fault.Usage.Errorf("%w", err)
	}
	scratch, err := s.scratchFolder()
	if err != nil {
		return err
	}
	loaded, err := hbase.Bulkload(ctx, location, address, &options.HBase, env, scratch)
	if s.JSON {
		s.PrintEvent(s.Stdout, "summary", loaded, "")
	} else if loaded.Files > 0 {
		s.notef("loaded %s with %s cells into %s in %.1f s",
			english.Plural(loaded.Files, "file", ""), humanize.Comma(loaded.Cells), loaded.Target, time.Since(started).Seconds())
	}
	return err
}
