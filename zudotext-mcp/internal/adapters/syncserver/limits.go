package syncserver

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

// What may be in flight. A token has part of its workspace's share, and a workspace part of the replica.
const (
	tokenRequests     = 256
	workspaceRequests = 384
	replicaRequests   = 2048

	// Large bodies, from before their first byte until the reply's last.
	tokenBodyBytes     = 128 << 20
	workspaceBodyBytes = 192 << 20
	replicaBodyBytes   = 512 << 20

	// What heavy operations need beside their bodies.
	workspaceWorkBytes = 128 << 20
	replicaWorkBytes   = 512 << 20

	workspaceQuestions = 8
)

// On up to fewCores, one turn is half of the machine or more, and light requests often queue for a core behind it.
// So while other workspaces are active, a turn rests after each operation for as long as that took.
const (
	fewCores    = 2
	activeFor   = time.Second
	longestRest = time.Second
)

// limits holds every share of one replica.
type limits struct {
	rate, cores            int
	requests, bodies, work *pool

	mu          sync.Mutex
	byWorkspace map[string]*share
	byToken     map[string]*allowance
}

// share is one workspace's part of the replica.
type share struct {
	replica  *limits
	lastUsed time.Time

	requests, bodies, work *pool
	// Heavy operations take turns on under half of the processors, which leaves the rest to other workspaces.
	// Those that may last minutes have turns of their own, so as not to hold up a search.
	turns, longTurns, questions *pool
}

// allowance is one token's part of its workspace's share.
type allowance struct {
	workspace        *share
	requests, bodies *pool
	// Closing a session has a bucket of its own, so that a busy client can still take its key away.
	calls, closings *rate.Limiter
	lastUsed        time.Time
}

func newLimits(perSecond, cores int) *limits {
	return &limits{
		rate:     perSecond,
		cores:    cores,
		requests: newPool(replicaRequests, nil),
		bodies:   newPool(replicaBodyBytes, nil),
		work:     newPool(replicaWorkBytes, nil),

		byWorkspace: map[string]*share{},
		byToken:     map[string]*allowance{},
	}
}

func (l *limits) of(token ports.Token) *allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.byToken[token.ID]
	if a == nil {
		limit := rate.Limit(l.rate)
		if l.rate == 0 {
			limit = rate.Inf
		}
		workspace := l.shareOf(token.Workspace)
		a = &allowance{
			workspace: workspace,
			requests:  newPool(tokenRequests, workspace.requests),
			bodies:    newPool(tokenBodyBytes, workspace.bodies),
			calls:     rate.NewLimiter(limit, 2*l.rate),
			closings:  rate.NewLimiter(limit, 2*l.rate),
		}
		l.byToken[token.ID] = a
	}
	a.lastUsed = time.Now()
	a.workspace.lastUsed = a.lastUsed
	return a
}

func (l *limits) shareOf(workspace string) *share {
	if l.byWorkspace[workspace] == nil {
		l.byWorkspace[workspace] = &share{
			replica:   l,
			requests:  newPool(workspaceRequests, l.requests),
			bodies:    newPool(workspaceBodyBytes, l.bodies),
			work:      newPool(workspaceWorkBytes, l.work),
			turns:     newPool(int64(max((l.cores-1)/2, 1)), nil),
			longTurns: newPool(1, nil),
			questions: newPool(workspaceQuestions, nil),
		}
	}
	return l.byWorkspace[workspace]
}

func (s *share) mustRest() bool {
	l := s.replica
	if l.cores > fewCores {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	activeSince := time.Now().Add(-activeFor)
	for _, other := range l.byWorkspace {
		if other != s && other.lastUsed.After(activeSince) {
			return true
		}
	}
	return false
}

func (a *allowance) permits(spec *api.Spec) bool {
	if spec == api.CloseSession {
		return a.closings.Allow()
	}
	return a.calls.Allow()
}

// sweep forgets the tokens that have been idle for longer than any request lasts.
func (l *limits) sweep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, a := range l.byToken {
		if time.Since(a.lastUsed) > time.Hour {
			delete(l.byToken, id)
		}
	}
}
