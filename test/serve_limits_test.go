package test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hiveport/test/clients"
	"hiveport/test/harness"
	"hiveport/test/servers"
)

// beginPost sends a request to default.t, but for the rest of its body.
func beginPost(t *testing.T, address string, length int, start string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err == nil {
		t.Cleanup(func() { conn.Close() })
		_, err = fmt.Fprintf(conn, "POST /v1/tables/default/t/rows HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
			clients.Token, length, start)
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func wantStatus(t *testing.T, conn net.Conn, status int) {
	t.Helper()
	if response, err := http.ReadResponse(bufio.NewReader(conn), nil); err != nil || response.StatusCode != status {
		t.Errorf("got %+v, %v; want status %d", response, err, status)
	}
}

// awaitReserved waits until the requests under way hold some memory, or with 0 none.
func (g *gateway) awaitReserved(least float64) {
	for {
		var held float64
		_, metrics := g.call("GET", "/metrics", "")
		_, value, _ := strings.Cut(metrics, "\nhiveport_reserved_bytes ")
		if _, err := fmt.Sscan(value, &held); err != nil {
			g.t.Fatal(err)
		} else if held >= least && (least > 0 || held == 0) {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestServeRefusesWhatItHasNoRoomFor(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v string, w string)")
	g := serve(t, h, "--memory-limit", "16MiB", "--max-body", "10MB")
	wantStatus(t, beginPost(t, g.Address, 10_000_001, ""), 413)
	g.post("t", zipped(strings.Repeat("\n", 10_000_001)), 413, "larger than")
	g.post("t", strings.Repeat("{}\n", 1_000_000), 413, "memory")

	large := "v\nx" + strings.Repeat("\n", 9_000_000)
	slow := beginPost(t, g.Address, len(large), large[:2_000_000])
	g.awaitReserved(9e6)
	g.post("t", large, 429, "busy") // the document requires its Retry-After
	g.post("t", "v\nsmall", 200, "")
	slow.Close()
	g.awaitReserved(0)
	g.post("t", large, 200, "")
	wantTable(t, h, "select v from t order by v", "small\nx\n")
}

func TestServeHangsUpOnAStalledClient(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	g := startGateway(t, h, "--client-timeout", "1s")
	silent, err := net.Dial("tcp", g.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	wantStatus(t, beginPost(t, g.Address, 100, "v\n1"), 408)
	dribbling := beginPost(t, g.Address, 1_000_000, "v\n1")
	for err == nil { // until it is hung up on
		_, err = dribbling.Write([]byte("\n"))
		time.Sleep(20 * time.Millisecond)
	}
	if _, err := silent.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("a connection without a request gave %v", err)
	}
}

func TestServeFinishesARequestUnderWayOnSIGTERM(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v int)")
	g := serve(t, h)
	conn := beginPost(t, g.Address, 4, "v\n1")
	g.awaitReserved(1)
	stopped := make(chan error)
	go func() { stopped <- g.Stop() }()
	for !strings.Contains(g.Log(), "draining") {
		time.Sleep(5 * time.Millisecond)
	}
	fmt.Fprint(conn, "2")
	wantStatus(t, conn, 200)
	if err := <-stopped; err != nil {
		t.Error(err)
	}
	wantTable(t, h, "select * from t", "12\n")
}

func TestServeMakesAPrivateTokenAndSpeaksTLS(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	model := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer model.Close()
	certificate := model.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	h.Env = []string{"HIVEPORT_TOKEN="}
	g := startGateway(t, h,
		"--tls-cert", h.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}))),
		"--tls-key", h.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
	file := filepath.Join(h.Home, "token")
	stored, _ := os.ReadFile(file)
	token := strings.TrimSpace(string(stored))
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 || len(token) < 20 || strings.Contains(g.Log(), token) {
		t.Fatalf("the token's file is %v, %v, and the log:\n%s", info, err, g.Log())
	}
	request, _ := http.NewRequest("POST", "https://"+g.Address+"/v1/tables/default/t/rows?create=orc", strings.NewReader("v\n1"))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := model.Client().Do(request)
	if err != nil || response.StatusCode != 200 || response.TLS.Version < tls.VersionTLS12 {
		t.Fatalf("got %+v, %v", response, err)
	}
	response.Body.Close()
}

// underLoad runs clients against a gateway for as long as meanwhile takes.
func underLoad(t *testing.T, fleet clients.Fleet, meanwhile func()) clients.Tally {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var tally clients.Tally
	ended := make(chan error, 1)
	go func() {
		var err error
		tally, err = fleet.Run(ctx)
		ended <- err
	}()
	meanwhile()
	stop()
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	return tally
}

func awaitAnswers(t *testing.T, g *clients.Gateway, count int) {
	t.Helper()
	for start := time.Now(); strings.Count(g.Log(), `"status":200`) < count; {
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("too few answers:\n%.2000s", g.Log())
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestServeLosesAndRepeatsNothingWhenKilledOrConcatenated(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (" + clients.Columns + ") partitioned by (ds string) stored as parquet")
	g := startGateway(t, h)
	tally := underLoad(t, clients.Fleet{Address: g.Address, Path: "/v1/tables/default/t/rows?partition=ds=1", Clients: 50, Rows: 10}, func() {
		for range 2 {
			awaitAnswers(t, g, 120)
			h.SQL("alter table t partition (ds='1') concatenate")
			g.Kill()
			g = startGateway(t, h, "--listen", g.Address)
		}
	})
	wantTable(t, h, "alter table t concatenate;"+fmt.Sprintf(clients.CountQuery, "t"), tally.Counted())
	if files, _ := os.ReadDir(filepath.Join(h.Home, "warehouse", "t", "ds=1")); len(files) != 1 {
		t.Errorf("the partition holds %v", files)
	}
}

func TestServeTakesRequestsUpToEachLimit(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v int) partitioned by (p int) stored as orc; create table " + strings.Repeat("n", 128) + " (v int)")
	g := serve(t, h, "--max-body", "100000")
	full := "v,p\n1,1" + strings.Repeat("\n", 100_000-7)
	for _, encode := range []func(string) string{strings.Clone, zipped} {
		g.post("t", encode(full), 200, "")
		g.post("t", encode(full+"\n"), 413, "larger than")
	}
	g.post("t", "v,p\n1,1", 200, "", "Idempotency-Key: "+strings.Repeat("k", 256), "Padding: "+strings.Repeat("x", 15<<10))
	g.post("t", "v,p\n1,1", 400, "1 to 256 bytes", "Idempotency-Key: "+strings.Repeat("k", 257))
	g.post(strings.Repeat("n", 128), "v\n1", 200, "")
	g.post(strings.Repeat("n", 129), "v\n1", 400, "up to 128")
	conn, err := net.Dial("tcp", g.Address)
	servers.Must(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "GET /healthz HTTP/1.1\r\nPadding: "+strings.Repeat("x", 20<<10-len("GET /healthz HTTP/1.1\r\nPadding: ")))
	wantStatus(t, conn, 431) // net/http allows 4 KiB more than it is told

	// Each partition gets more rows than a batch holds.
	rows := "v,p\n" + strings.Repeat("2,2\n3,3\n", 5000)
	g.post("t", rows+"x,2", 422, `"row":10001`)
	g.post("t", rows, 200, `"partitions":["p=2","p=3"]`)
	wantTable(t, h, "select p, count(*), sum(v) from t group by p order by p", "1\t3\t3\n2\t5000\t10000\n3\t5000\t15000\n")
}

func TestServeAsksForPatienceWhileItCannotWrite(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	h.SQL("create table t (v string)")
	g := serve(t, h)
	rows := "v\n" + strings.Repeat("x", 2<<20)
	servers.Must(t, g.LimitFiles(1<<20))
	g.post("t", rows, 503, "file too large", "Idempotency-Key: a")
	servers.Must(t, g.LimitFiles(100)) // which is enough for the rows, and not for the ledger
	g.post("t", "v\ny", 503, "", "Idempotency-Key: b")
	servers.Must(t, g.LimitFiles(1<<30))
	g.post("t", rows, 200, "", "Idempotency-Key: a")
	g.post("t", "v\ny", 200, "", "Idempotency-Key: b")
	wantTable(t, h, "select length(v) n from t order by n", "1\n2097152\n")
}
