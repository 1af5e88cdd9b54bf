package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/push"
	"hiveport/internal/state"
	"hiveport/internal/storage"
)

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// The statuses of a Finding.
const (
	Passed  = "ok"
	Warned  = "warning"
	Failed  = "failed"
	Skipped = "skipped"
)

// check looks at one thing. Its run returns nothing at all if that is not configured.
type check struct {
	name  string
	needs string // the check that must not have failed
	run   func(context.Context) (detail string, err error)
	fix   string
}

// warning is a check's error that stops only some uses. It says itself what to do.
type warning struct{ error }

// advised is a check's error that calls for another fix than the usual one, or for none.
type advised struct {
	error
	fix string
}

// checkPatience is how long a service may take to answer. A busy HiveServer2 is slow to open a session.
const checkPatience = time.Minute

// Diagnose checks all that the session is set up to use, and the targets at urls.
func (s *Session) Diagnose(ctx context.Context, urls []string, options push.Options) iter.Seq[Finding] {
	checks := []check{
		{"home", "", s.checkHome, "choose a folder that you can write to with --home"},
		{"queries", "home", s.checkQueries, "raise --memory-limit, or lower --threads"},
		{"hadoop", "", s.checkSite, "point HADOOP_CONF_DIR and HIVE_CONF_DIR at folders with the cluster's site files, or unset them"},
		{"kerberos", "hadoop", s.checkKerberos, "run kinit, or give --keytab and --principal"},
		{"catalog", "home hadoop", s.checkCatalog, "check --metastore or hive.metastore.uris, and that this machine can reach that port"},
		{"hdfs-via", "catalog", s.checkHDFSVia, "check --hdfs-via, and that HttpFS or WebHDFS listens there"},
		{"warehouse", "catalog hdfs-via", s.checkWarehouse, "check --warehouse, in which the HTTP port of HttpFS or a NameNode takes webhdfs://; " +
			"where NameNodes or DataNodes are out of reach, use --hdfs-via"},
		{"engine", "hadoop", s.checkEngine, "check the address, user and transport in --engine, and HIVEPORT_ENGINE_PASSWORD"},
	}
	checks = slices.DeleteFunc(checks, func(c check) bool { return c.name == "hdfs-via" && s.Cluster.HDFSVia == "" })
	for _, url := range urls {
		run := func(ctx context.Context) (string, error) { return s.checkTarget(ctx, url, &options) }
		checks = append(checks, check{"target", "", run, "check the address, and that this machine can reach every server"})
	}
	return func(yield func(Finding) bool) {
		broken := map[string]bool{}
		for _, c := range checks {
			finding := c.perform(ctx, broken)
			broken[c.name] = finding.Status == Failed || finding.Status == Skipped
			if ctx.Err() != nil || finding.Detail != "" && !yield(finding) {
				return
			}
		}
	}
}

func (c check) perform(ctx context.Context, broken map[string]bool) Finding {
	for needed := range strings.FieldsSeq(c.needs) {
		if broken[needed] {
			return Finding{Check: c.name, Status: Skipped, Detail: "it needs " + needed}
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, checkPatience, errors.New("no answer within a minute"))
	defer cancel()
	switch detail, err := c.run(ctx); {
	case err == nil:
		return Finding{Check: c.name, Status: Passed, Detail: fault.Redact(detail)}
	case errors.As(err, new(warning)) && ctx.Err() == nil:
		return Finding{Check: c.name, Status: Warned, Detail: fault.Redact(err.Error())}
	default:
		if special, ok := errors.AsType[advised](err); ok && ctx.Err() == nil {
			c.fix = special.fix
		} else if detail == "" && fault.KindOf(err) == fault.Usage { // which says itself what is wrong
			c.fix = ""
		}
		return Finding{c.name, Failed, fault.Redact(strings.TrimPrefix(detail+": ", ": ") + cmp.Or(context.Cause(ctx), err).Error()), c.fix}
	}
}

func (s *Session) checkHome(ctx context.Context) (string, error) {
	if _, err := s.scratchFolder(); err != nil {
		return "", err
	}
	jobs, err := state.Open(ctx, s.Home)
	if err != nil {
		return "", err
	}
	var disk syscall.Statfs_t
	if err := errors.Join(jobs.Close(), syscall.Statfs(s.Home, &disk)); err != nil {
		return "", err
	}
	free := disk.Bavail * uint64(disk.Bsize)
	detail := fmt.Sprintf("%s, with %s free", s.Home, humanize.Bytes(free))
	if free < 1<<30 {
		return "", warning{errors.New(detail + "\nInserts, pushes and large sorts need room there: run hiveport jobs prune, or give another --home")}
	}
	return detail, nil
}

func (s *Session) checkQueries(ctx context.Context) (string, error) {
	query, err := s.compileText(ctx, "select 1")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("on %s, in the time zone %s", english.Plural(s.threads(), "thread", ""), time.Now().In(s.zone()).Format("MST (-07:00)")),
		s.eachBatch(ctx, query, func(*column.Batch) {})
}

func (s *Session) checkSite(context.Context) (string, error) {
	mounts, err := s.openMounts()
	if err != nil || mounts.Default.IsLocal() {
		return "", err
	}
	return fmt.Sprintf("paths are on %s://%s, as user %s", mounts.Default.Scheme, mounts.Default.Authority, mounts.Config.User()), nil
}

func (s *Session) checkKerberos(context.Context) (string, error) {
	config := s.mounts.Config
	if s.Cluster.Keytab == "" && !config.Site.Is("hadoop.security.authentication", "kerberos") {
		return "", nil
	}
	client, err := config.Kerberos.Client()
	if err != nil {
		return "", err
	}
	return "a ticket for " + client.Credentials.CName().PrincipalNameString() + "@" + client.Credentials.Domain(), nil
}

func (s *Session) checkCatalog(ctx context.Context) (string, error) {
	name := cmp.Or(s.metastoreURIs(), "the embedded one")
	w, err := s.openWarehouse(ctx)
	if err != nil {
		return name, err
	}
	databases, err := w.Catalog.DatabaseNames(ctx)
	if err != nil {
		return name, err
	}
	unlock, err := w.Catalog.Lock(ctx, &catalog.Table{Database: catalog.DefaultDatabase, Name: "hiveport_doctor"}, catalog.Shared)
	if err != nil {
		return name + " grants no locks, which every read and write takes", err
	}
	unlock()
	return name + ", with " + english.Plural(len(databases), "database", ""), nil
}

func (s *Session) checkHDFSVia(ctx context.Context) (string, error) {
	root := storage.ParseLocation(s.Cluster.HDFSVia)
	root.Path = "/"
	_, err := s.warehouse.Glob(ctx, root)
	return root.String(), err
}

// checkWarehouse reads back a file, because on HDFS only that reaches the DataNodes.
func (s *Session) checkWarehouse(ctx context.Context) (string, error) {
	db, err := s.warehouse.Catalog.Database(ctx, s.database)
	if err != nil {
		return "", err
	}
	root := storage.ParseLocation(db.Location)
	if s.Warehouse != "" {
		if root, err = s.warehouseRoot(); err != nil {
			return "", err
		}
	}
	trial := root.Join(".hiveport-doctor-" + rand.Text())
	if err = s.warehouse.MakeFolder(ctx, root.String()); err == nil {
		err = s.writeFile(ctx, trial, func(file *os.File) error {
			_, err := file.WriteString("written by hiveport doctor\n")
			return err
		})
	}
	if errors.Is(err, os.ErrPermission) {
		return "", warning{fmt.Errorf("user %s may not write to %s, and so cannot create tables there: ask for the right, or give a LOCATION", s.owner(), root)}
	} else if err != nil && root.IsLocal() {
		return root.String(), advised{err, "give --warehouse a folder that you can write to"}
	} else if err != nil {
		return root.String(), err
	}
	files, err := s.warehouse.Glob(ctx, trial)
	for _, file := range files {
		err = s.warehouse.Print(ctx, file, io.Discard)
	}
	if err := errors.Join(err, s.warehouse.Delete(context.WithoutCancel(ctx), trial, true)); err != nil {
		return root.String(), err
	}
	return root.String() + " can be written and read", nil
}

func (s *Session) checkEngine(ctx context.Context) (string, error) {
	if s.engineAddress == nil {
		return "", nil
	}
	_, err := s.openRemote(ctx)
	return s.engineAddress.String(), err
}

func (s *Session) checkTarget(ctx context.Context, url string, options *push.Options) (string, error) {
	address, err := s.parseTarget(url)
	if err != nil {
		return "", err
	}
	env := s.Jobs()
	env.Secret, env.Mounts, env.Notice = func(name string) string { return s.Secrets[name] }, s.openMounts, s.notice
	about, evictions, err := env.Examine(ctx, address, *options)
	switch {
	case fault.KindOf(err) == fault.Temporary:
		return address.String(), err
	case err != nil: // the server has answered, and says what is wrong
		return address.String(), advised{err, ""}
	case evictions > 0:
		return "", warning{fmt.Errorf("%s has evicted %s since it started: give it more memory, or pushed rows may not stay", address, english.Plural(int(evictions), "key", ""))}
	}
	return address.String() + ", " + about, nil
}
