// Package gateway is the HTTP side of hiveport serve: routes, tokens and limits.
package gateway

import (
	"context"
	"crypto/tls"
	_ "embed" // the OpenAPI document
	"errors"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"hiveport/internal/fault"
	"hiveport/internal/ingest"
	"hiveport/internal/state"
)

//go:embed openapi.json
var openAPI []byte

// Config is what a gateway is started with.
type Config struct {
	Tables *ingest.Tables
	Ledger *state.Ledger
	Tokens *Tokens
	TLS    *tls.Config // nil for plain HTTP
	Limits Limits
	Log    *slog.Logger
}

// Limits keep one client from taking more than its share.
type Limits struct {
	Body     int64         // bytes, also after unzipping
	Memory   int64         // bytes, for all requests under way
	Patience time.Duration // for a client that sends or reads nothing
}

// DefaultLimits leave room for 10,000 small requests at once.
var DefaultLimits = Limits{Body: 64 << 20, Memory: 512 << 20, Patience: 20 * time.Second}

const (
	idleTimeout  = 2 * time.Minute
	drainTimeout = 2 * time.Minute
	sweepEvery   = 5 * time.Second
)

type gateway struct {
	Config
	service *ingest.Service
	metrics *metrics
	memory  budget
}

// Serve answers requests until ctx ends, and then finishes those under way. It calls ready once it is about to.
func Serve(ctx context.Context, listener net.Listener, config Config, ready func()) error {
	g := &gateway{Config: config, memory: budget{limit: config.Limits.Memory}}
	g.metrics = newMetrics(&g.memory)
	g.service = ingest.NewService(config.Tables, config.Ledger, config.Log, g.metrics.committed)
	g.sweep(ctx)

	server := &http.Server{
		Handler: g.routes(), TLSConfig: config.TLS, Protocols: new(http.Protocols),
		ReadHeaderTimeout: config.Limits.Patience, IdleTimeout: idleTimeout, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	server.Protocols.SetHTTP1(true) // with one request to a connection, limiting connections limits all
	listener = netutil.LimitListener(listener, connectionLimit())
	if config.TLS != nil {
		listener = tls.NewListener(listener, config.TLS)
	}
	failed := make(chan error, 1)
	ready()
	go func() { failed <- server.Serve(listener) }()
	for {
		select {
		case err := <-failed:
			return err
		case <-time.After(sweepEvery):
			g.sweep(ctx)
		case <-ctx.Done():
			return g.drain(context.WithoutCancel(ctx), server)
		}
	}
}

// connectionLimit leaves enough file descriptors for commits. Further clients wait in the system's queue.
func connectionLimit() int {
	const most, forFiles = 16_384, 512
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return most
	}
	return int(min(most, max(files.Cur, 2*forFiles)-forFiles))
}

// sweep only warns, since a table whose storage is down must not close the others. Its own requests sweep first.
func (g *gateway) sweep(ctx context.Context) {
	if err := g.service.Sweep(ctx); err != nil && ctx.Err() == nil {
		g.Log.Warn("an interrupted commit is not yet finished", "error", fault.Redact(err.Error()))
	}
}

func (g *gateway) drain(ctx context.Context, server *http.Server) error {
	g.Log.Info("draining")
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return fault.Temporary.Errorf("requests were still under way after %s: %w", drainTimeout, errors.Join(err, server.Close()))
	}
	g.sweep(ctx)
	g.Log.Info("stopped")
	return nil
}

func (g *gateway) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/tables/{db}/{table}/rows", g.postRows)
	mux.HandleFunc("POST /v1/tables/{db}/{table}", func(w http.ResponseWriter, _ *http.Request) {
		g.sendError(w, problemOf(refusal(http.StatusNotFound, "the path must end in /rows")))
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { g.send(w, http.StatusOK, []byte(`{"status":"ok"}`)) })
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { g.send(w, http.StatusOK, openAPI) })
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if _, err := g.Tokens.authenticate(r); err != nil {
			g.sendError(w, problemOf(err))
		} else {
			g.metrics.handler.ServeHTTP(w, r)
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The server reads on through a body that nobody wanted, and a client may not read its answer.
		deadlines, soon := http.NewResponseController(w), time.Now().Add(g.Limits.Patience)
		_, _ = deadlines.SetReadDeadline(soon), deadlines.SetWriteDeadline(soon) // they fail once the connection is gone
		mux.ServeHTTP(w, r)
	})
}

func (g *gateway) send(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(g.Limits.Patience))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone asks again with its key
	_, _ = w.Write([]byte("\n"))
}
