package test

import (
	"net"
	"regexp"
	"strings"
	"testing"

	"hiveport/internal/storage/storagetest"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

// verdicts returns each check's status and name.
func verdicts(report string) string {
	var all []string
	for _, found := range regexp.MustCompile(`(?m)^(\w+) +(\w+)`).FindAllStringSubmatch(report, -1) {
		all = append(all, found[1]+" "+found[2])
	}
	// A machine may be short of disk space.
	return strings.Replace(strings.Join(all, ", "), "warning home", "ok home", 1)
}

func TestDoctorSaysWhatToFix(t *testing.T) {
	t.Parallel()
	h, server := harness.New(t), servers.NewRedis(t, servers.Redis7)
	server.Do("ACL", "SETUSER", "ann", "on", ">right", "~*", "+@all")
	const healthy = "ok home, ok queries, ok catalog, ok warehouse"
	wantSame(t, "a healthy setup", verdicts(h.MustRun("doctor", "redis://ann:right@"+server.Address).Stdout), healthy+", ok target")

	report := h.Fails(1, "failed checks: 1", "doctor", "redis://ann:hunter2@"+server.Address).Stdout
	if verdicts(report) != healthy+", failed target" || !strings.Contains(report, "refused the user name or the password") || strings.Contains(report, "hunter2") {
		t.Errorf("with a wrong password:\n%s", report)
	}
	memcached := servers.NewMemcached(t)
	report = h.MustRun("doctor", "memcache://"+memcached.Address, server.URL()).Stdout
	wantSame(t, "with memcached", verdicts(report), healthy+", ok target, ok target")
	if strings.Count(report, ", with 1 server\n") != 2 {
		t.Errorf("each target is one server:\n%s", report)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servers.Must(t, err)
	servers.Must(t, listener.Close())
	report = h.Fails(1, "failed checks: 2", "doctor", "--metastore", "thrift://"+listener.Addr().String(), "--keytab", "absent").Stdout
	wantSame(t, "without a metastore", verdicts(report), "ok home, ok queries, failed kerberos, failed catalog, skipped warehouse")
	report = h.Fails(1, "failed checks: 1", "doctor", "--hdfs-via", "webhdfs://"+listener.Addr().String()).Stdout
	wantSame(t, "without HttpFS", verdicts(report), "ok home, ok queries, ok catalog, failed hdfs, skipped warehouse")
	for address, fix := range map[string]string{listener.Addr().String(): "check the address", server.Address + "/99": ""} {
		report = h.Fails(1, "failed checks: 1", "doctor", "redis://"+address).Stdout
		if _, got, _ := strings.Cut(report, "fix: "); !strings.HasPrefix(got, fix) || fix == "" && got != "" {
			t.Errorf("want the fix %q:\n%s", fix, report)
		}
	}
	report = h.Fails(1, "failed checks: 1", "doctor", "--warehouse", h.Write("a file", "")).Stdout
	wantSame(t, "with a file for a warehouse", verdicts(report), "ok home, ok queries, ok catalog, failed warehouse")
}

func TestDoctorOnACluster(t *testing.T) {
	servers.NewHive(t)
	folder := storagetest.NewFolder(t, storagetest.Mounts(t), servers.HDFS)
	report := harness.New(t).MustRun("doctor", "--metastore", servers.Metastore, "--warehouse", folder.String(), "--engine", "hive2://127.0.0.1:10000")
	wantSame(t, "the checks", verdicts(report.Stdout), "ok home, ok queries, ok hadoop, ok catalog, ok warehouse, ok engine")
	if left := folder.Tree("."); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
