// Package syncserver serves workspaces and their agent over HTTP.
package syncserver

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/access"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/workspace"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/syncapi"
)

const (
	// quickTimeout is the time allowed for a quick operation, and for a body on top of its transfer.
	quickTimeout = 30 * time.Second
	sweepEvery   = 2 * time.Second
	// drainTimeout is under the 30 s that Kubernetes gives by default.
	drainTimeout = 25 * time.Second
)

// Config is what a Server serves.
type Config struct {
	Gate *access.Gate
	// Agent returns the agent for one question of a token, inside its key session.
	Agent func(context.Context, ports.Token, *workspace.Session) (api.Agent, error)
	// HasModel says whether that agent can answer.
	HasModel bool
	// Ping reports whether the database answers.
	Ping func(context.Context) error
	// EraseOldKey is called after a change of password, and Reclaim after a compaction.
	EraseOldKey, Reclaim func(context.Context) error
	// Rate is the requests a second that one token may make of this replica. Zero is no limit.
	Rate int
	// Cores is how many processors the replica has.
	Cores   int
	Version string
	Log     *zap.Logger
}

// Server is an http.Handler for the whole API.
type Server struct {
	config      Config
	mux         *http.ServeMux
	description *huma.OpenAPI
	limits      *limits
	metrics     *metrics.Set
}

// New returns a server with every route in place.
func New(config Config) *Server {
	s := &Server{config: config, mux: http.NewServeMux(), limits: newLimits(config.Rate, config.Cores), metrics: metrics.NewSet()}
	s.description = newDescription(config.Version)
	for _, spec := range api.Operations() {
		s.addRoute(spec)
	}
	s.mux.HandleFunc("GET /healthz", s.serveHealth)
	s.mux.HandleFunc("GET /metrics", s.serveMetrics)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeFailure(w, &failure{Code: code.NotFound,
			Message: "the sync server has no such route; check that ZUDOTEXT_SERVER_URL has no stray path, and that both ends are the same release"})
	})
	s.metrics.NewGauge("zudotext_key_sessions", func() float64 { return float64(config.Gate.SessionCount()) })
	for name, p := range map[string]*pool{"requests": s.limits.requests, "body_bytes": s.limits.bodies, "work_bytes": s.limits.work} {
		s.metrics.NewGauge("zudotext_admitted_"+name, func() float64 { return float64(p.taken.Load()) })
	}
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(syncapi.VersionHeader, syncapi.Version)
	w.Header().Set(syncapi.RevisionHeader, strconv.Itoa(syncapi.Revision))
	w.Header().Set("Cache-Control", "no-store")
	s.mux.ServeHTTP(w, r)
}

// Serve answers on listener, with TLS if certificate is not nil, until ctx ends. It then lets the requests in flight finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener, certificate *tls.Certificate) error {
	errorLog, err := zap.NewStdLogAt(s.config.Log, zap.WarnLevel)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: s, ErrorLog: errorLog, MaxHeaderBytes: 32 << 10,
		// An admitted request gets longer, by its size and its pace.
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: quickTimeout, WriteTimeout: quickTimeout,
		IdleTimeout: 2 * time.Minute,
	}
	ended := make(chan error, 1)
	go func() {
		if certificate == nil {
			ended <- server.Serve(listener)
			return
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*certificate}}
		ended <- server.ServeTLS(listener, "", "")
	}()

	for sweeps := time.Tick(sweepEvery); ; {
		select {
		case err := <-ended:
			return err
		case <-sweeps:
			s.sweep(ctx)
		case <-ctx.Done():
			s.config.Log.Info("shutting down")
			draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
			err := server.Shutdown(draining)
			cancel()
			if errors.Is(err, context.DeadlineExceeded) {
				s.config.Log.Warn("cutting off the requests that are still running")
				return server.Close()
			}
			return err
		}
	}
}

func (s *Server) sweep(ctx context.Context) {
	s.limits.sweep()
	bounded, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := s.config.Gate.Sweep(bounded); err != nil && ctx.Err() == nil {
		s.config.Log.Warn("cannot check the key sessions", zap.String("code", string(fault.CodeOf(err))), zap.NamedError("cause", fault.RootCause(err)))
	}
}

func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if err := s.config.Ping(ctx); err != nil {
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

// serveMetrics needs no token, so no label names a workspace or a token.
func (s *Server) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.metrics.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}
