package syncserver

import (
	"context"
	"time"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/syncapi"
)

const (
	// waitTimeout ends a wait for room before a client gives up, so that it hears why.
	waitTimeout = 10 * time.Second
	// bodyCopies is how many times over a body is held while it is checked, decoded and sealed.
	bodyCopies = 4
)

// ticket is what one request holds of its replica. Every request takes the parts in the order of these fields,
// and none twice, so no two wait for each other. A light request takes only a place.
type ticket struct {
	spec      *api.Spec
	allowance *allowance

	question, place, body, turn, work holding
	turnStarted                       time.Time
}

// enter waits for room for the request, and for a body of this size.
func (t *ticket) enter(ctx context.Context, bodyBytes int64) (err error) {
	if t.spec == api.Ask.Spec {
		if t.question, err = t.allowance.workspace.questions.take(ctx, 1); err != nil {
			return busy(ctx, "questions to the agent")
		}
	}
	if t.place, err = t.allowance.requests.take(ctx, 1); err != nil {
		return busy(ctx, "requests")
	}
	// A reply that waits for a slow reader counts as a body does.
	if size := bodyBytes + t.spec.ReplyBytes; size*bodyCopies > api.LightBytes {
		if t.body, err = t.allowance.bodies.take(ctx, size); err != nil {
			return busy(ctx, "large uploads and downloads")
		}
	}
	return nil
}

// begin waits for what the operation needs. The body has arrived, so a slow sender never holds a turn.
func (t *ticket) begin(ctx context.Context, bodyBytes int64) error {
	if t.spec == api.Ask.Spec {
		return nil // it mostly waits for the model, and each of its tool calls claims for itself
	}
	return t.claim(ctx, t.spec.Work()+bodyBytes*bodyCopies)
}

// claim is api.Claim.
func (t *ticket) claim(ctx context.Context, bytes int64) (err error) {
	if bytes > api.LightBytes && bytes <= t.work.amount {
		return nil
	}
	t.work.release()
	if bytes <= api.LightBytes {
		t.endTurn()
		return nil
	}
	// A refusal promises that nothing was done, which is no longer so once the model has been asked.
	if t.spec != api.Ask.Spec {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, waitTimeout)
		defer cancel()
	}
	if t.turn.from == nil {
		t.turn, err = t.turns().take(ctx, 1)
		t.turnStarted = time.Now()
	}
	if err == nil {
		t.work, err = t.allowance.workspace.work.take(ctx, bytes)
	}
	if err != nil {
		return busy(ctx, "heavy operations")
	}
	return nil
}

func (t *ticket) turns() *pool {
	if t.spec.Pace == api.Long && t.spec != api.Ask.Spec {
		return t.allowance.workspace.longTurns
	}
	return t.allowance.workspace.turns
}

// endTurn passes the turn to the workspace's next heavy operation, after any rest that is due. This request does not wait.
func (t *ticket) endTurn() {
	turn := t.turn
	t.turn = holding{}
	if turn.from != nil && t.allowance.workspace.mustRest() {
		time.AfterFunc(min(time.Since(t.turnStarted), longestRest), turn.release)
		return
	}
	turn.release()
}

// finish ends the operation. What stays held is the memory of a reply that only a claim foresaw.
func (t *ticket) finish() {
	t.endTurn()
	if t.spec.ReplyBytes > 0 {
		t.work.release()
	}
}

func (t *ticket) leave() {
	for _, held := range []*holding{&t.work, &t.turn, &t.body, &t.place, &t.question} {
		held.release()
	}
}

// busy explains a wait that ctx ended.
func busy(ctx context.Context, what string) error {
	if ctx.Err() == context.Canceled {
		return ctx.Err()
	}
	return fault.Wrap(ctx.Err(), syncapi.RateLimited, "too many %s are in flight", what)
}
