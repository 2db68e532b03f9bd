package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/logging"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/chatmodel"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/heap"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/sqlstore"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/syncserver"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/access"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/agent"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/workspace"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/search"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

type serveCommand struct {
	database
	Listen          string        `default:"127.0.0.1:8787" placeholder:"ADDR" help:"Where to listen (${default}). Anything but loopback needs TLS or --behind-proxy."`
	TLSCert         string        `name:"tls-cert" and:"tls" placeholder:"FILE" help:"The certificate chain, in PEM."`
	TLSKey          string        `name:"tls-key" and:"tls" placeholder:"FILE" help:"Its private key, in PEM."`
	BehindProxy     bool          `help:"Allow plain HTTP beyond loopback, because a proxy on a trusted network provides TLS."`
	RateLimit       int           `default:"500" help:"Requests a second for each token, in bursts of twice that. 0 is no limit."`
	SessionLifetime time.Duration `default:"1h" help:"How long a key is held before its client must send it again, up to 1h."`
	SearchMemory    size          `default:"2GiB" placeholder:"SIZE" help:"The most note text kept in memory for search, over all workspaces (${default})."`
	Connections     int           `default:"16" help:"The most connections to PostgreSQL."`
}

func (*serveCommand) Help() string {
	return "The agent is set up by ZUDOTEXT_MODEL_URL, ZUDOTEXT_MODEL, ZUDOTEXT_MODEL_KEY, ZUDOTEXT_MODEL_CONTEXT, " +
		"ZUDOTEXT_AGENT_DAILY_QUOTA and ZUDOTEXT_AGENT_TIMEOUT."
}

// Validate is called by kong.
func (c *serveCommand) Validate() error {
	switch {
	case c.RateLimit < 0 || c.RateLimit > 1e6:
		return errors.New("--rate-limit must be from 0 to 1000000")
	case c.SessionLifetime <= 0 || c.SessionLifetime > access.MaxSessionLifetime:
		return errors.New("--session-lifetime must be more than 0 and at most 1h")
	case c.Connections < 2:
		return errors.New("--connections must be at least 2")
	}
	return nil
}

// minProcessors may exceed the cores. With two, one heavy operation and the garbage collector fill both, and Go makes
// other requests wait up to 10 ms for one. With more, the kernel shares the cores, and it favours short work.
const minProcessors = 4

// minHeadroom is generous, because a collection that one workspace causes slows them all.
const minHeadroom = 64 << 20

func (c *serveCommand) Run(ctx context.Context, log *logging.Logger) error {
	heap.Pace(minHeadroom)
	cores := runtime.GOMAXPROCS(0)
	if cores < minProcessors && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(minProcessors)
	}
	log.Secret(strings.TrimSpace(os.Getenv("ZUDOTEXT_MODEL_KEY")))
	model, err := chatmodel.FromEnvironment(os.Getenv)
	if err != nil {
		return err
	}
	limits, err := agent.ReadLimits(os.Getenv)
	if err != nil {
		return err
	}
	address, err := c.address()
	if err != nil {
		return err
	}
	scheme, certificate := "http", (*tls.Certificate)(nil)
	if c.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return fmt.Errorf("cannot load --tls-cert and --tls-key: %w", err)
		}
		scheme, certificate = "https", &pair
	}

	return c.DB.with(ctx, opening{create: true, connections: c.Connections}, func(db *sqlstore.DB) error {
		db.OnCopyDeleted(func(path string) {
			log.Warn("a workspace's compact or passwd has deleted the copy of the whole database from before its upgrade; "+
				"going back to release 0.1.0 now needs a backup of your own", zap.String("file", path))
		})
		server := syncserver.New(syncserver.Config{
			Gate: c.gate(db), Agent: agents(db, agent.Agent{Model: model, Limits: limits}), HasModel: model != nil, Ping: db.Ping,
			EraseOldKey: db.EraseOldKey, Reclaim: db.Reclaim, Rate: c.RateLimit, Cores: cores, Version: version, Log: log.Logger,
		})
		ids, err := db.WorkspaceIDs(ctx)
		if err != nil {
			return err
		}
		if err := db.PrepareToReclaim(ctx, func() { log.Info("rewriting the database once, so that compaction can shrink it") }); err != nil {
			log.Warn("until that works at a later start, the file will reuse its free space but not shrink", zap.Error(err))
		}
		listener, err := net.ListenTCP("tcp", address)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --listen", err)
		}
		log.Info("serving on "+scheme+"://"+listener.Addr().String(),
			zap.String("version", version), zap.Int("workspaces", len(ids)), zap.Bool("agent", model != nil))
		return server.Serve(ctx, listener, certificate)
	})
}

// address refuses to put keys on a network in clear.
func (c *serveCommand) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen must be a host and port such as 127.0.0.1:8787: %w", err)
	}
	if !address.IP.IsLoopback() && c.TLSCert == "" && !c.BehindProxy {
		return nil, fmt.Errorf("--listen %q is open to the network, and keys would cross it in clear; "+
			"add --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS", c.Listen)
	}
	return address, nil
}

func (c *serveCommand) gate(db *sqlstore.DB) *access.Gate {
	return access.New(access.Config{
		Credentials: db, SessionLifetime: c.SessionLifetime, SearchBudget: search.NewBudget(int64(c.SearchMemory)),
		Store: func(ctx context.Context, id string) (ports.Store, error) { return db.Workspace(ctx, id) },
	})
}

// agents completes template for each question.
func agents(db *sqlstore.DB, template agent.Agent) func(context.Context, ports.Token, *workspace.Session) (api.Agent, error) {
	return func(ctx context.Context, token ports.Token, session *workspace.Session) (api.Agent, error) {
		store, err := db.Workspace(ctx, token.Workspace)
		if err != nil {
			return nil, err
		}
		own := template
		own.Store, own.Owner, own.Notes, own.Cipher = store, token.ID, session, session.Cipher()
		return own, nil
	}
}
