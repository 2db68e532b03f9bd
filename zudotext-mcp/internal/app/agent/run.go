package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

// run is one turn's exchange with the model.
type run struct {
	model  ports.Model
	tools  *toolbox
	window window
	transcript

	activity  []api.ToolActivity
	replies   int
	exchanged int // bytes
}

// newRun fails if the question leaves the model no room to work.
func newRun(model ports.Model, notes Notes, start transcript) (*run, error) {
	r := &run{
		model: model, tools: newToolbox(notes), window: window{tokens: model.ContextTokens(), scale: 1},
		transcript: start, activity: []api.ToolActivity{},
	}
	return r, r.fitPast()
}

func (r *run) fitPast() error {
	r.limitPast(r.window.room())
	switch {
	case r.spare(r.window.room()) >= leastSpareTokens:
		return nil
	case r.window.wasCut:
		return fault.New(code.AgentUnavailable, "the model endpoint cut the conversation to about %d tokens, "+
			"which is too few for this question; %s", r.window.largest, contextAdvice)
	case r.window.scale > 1:
		return fault.New(code.AgentUnavailable, "the model endpoint counted %d tokens for a request, more than expected, "+
			"which leaves no room for notes in a context of %d; %s", r.window.largest, r.window.tokens, contextAdvice)
	}
	return fault.New(code.TooLarge, "the message takes up to %d tokens, which leaves no room for notes in a context of %d; "+
		"shorten it, or %s", mostTokens(r.question), r.window.tokens, contextAdvice)
}

const contextAdvice = "give the model a larger context (OLLAMA_CONTEXT_LENGTH for Ollama) and set ZUDOTEXT_MODEL_CONTEXT to its size"

func (r *run) toAnswer(ctx context.Context) (api.Answer, error) {
	for {
		r.closing = r.replies >= maxSteps-1 || r.exhausted()
		reply, err := r.ask(ctx)
		switch {
		case err != nil:
			return api.Answer{}, err
		case len(reply.Calls) == 0:
			return r.conclude(ctx, reply)
		case r.closing || len(reply.Calls) > maxCalls:
			return api.Answer{}, fault.New(code.AgentUnavailable,
				"the model kept calling tools and gave no answer (the limits are %d steps, %d calls and %d KiB); "+
					"nothing was changed. Ask something narrower, or use the direct tools",
				maxSteps, maxCalls, maxExchangeBytes>>10)
		}
		if err := r.serve(ctx, reply); err != nil {
			return api.Answer{}, err
		}
	}
}

func (r *run) exhausted() bool { return len(r.activity) >= maxCalls || r.exchanged >= maxExchangeBytes }

// ask returns the model's reply to a prompt that it has read whole. One to a prompt that was cut is thrown away.
func (r *run) ask(ctx context.Context) (ports.Message, error) {
	for {
		if r.closing || promptTokens(r.prompt()) > r.window.room() {
			r.window.lastCount = 0
			if err := r.fitPast(); err != nil {
				return ports.Message{}, err
			}
			r.tools.forget(r.retell(r.window.room()))
		}
		prompt := r.prompt()
		reply, err := r.model.Complete(ctx, prompt)
		if err != nil {
			return reply, err
		}
		r.replies++
		cut, err := r.wasCut(ctx, prompt, reply.PromptTokens)
		if err != nil {
			return ports.Message{}, err
		}
		if !cut {
			r.window.accept(prompt, reply.PromptTokens)
			return reply, nil
		}
		r.window.shrink(reply.PromptTokens)
	}
}

// wasCut reports whether the endpoint, which gave this count for prompt, left part of it out.
func (r *run) wasCut(ctx context.Context, prompt ports.Prompt, count int) (bool, error) {
	if r.window.isShort(prompt, count) {
		return true, nil
	}
	if !r.window.looksFull(count) && !r.window.mayLackMessages(prompt, count) {
		return false, nil
	}
	// It may be chance. If it is not, adding to the message that is dropped first leaves the count as it is.
	prompt.Messages = slices.Clone(prompt.Messages)
	prompt.Messages[1].Text += probeText
	probe, err := r.model.Complete(ctx, prompt)
	return probe.PromptTokens == count, err
}

// serve runs a reply's calls in order and adds their results to the transcript. They share the room that is spare.
func (r *run) serve(ctx context.Context, reply ports.Message) error {
	r.addReply(reply)
	spare := r.spare(r.window.room())
	left := spare
	for _, call := range reply.Calls {
		left -= mostTokens(finding{call: call}.String())
	}
	for _, call := range reply.Calls {
		found, err := r.call(ctx, call, min(left, spare/2))
		found.call, found.failed = call, err != nil
		r.activity = append(r.activity, api.ToolActivity{Tool: call.Name, Arguments: call.Arguments, OK: err == nil})
		if err != nil {
			mistake, ok := modelsMistake(err)
			if !ok {
				return err
			}
			if found.result, err = encode(mistake); err != nil {
				return err
			}
		}
		r.add(found)
		left -= mostTokens(found.result)
		r.exchanged += len(found.result)
	}
	r.exchanged += len(sent(reply)) // only now, so that a long proposal is not refused for its own length
	return nil
}

func (r *run) call(ctx context.Context, call ports.ToolCall, room int) (finding, error) {
	if err := ctx.Err(); err != nil {
		return finding{}, err
	}
	if r.exhausted() {
		return finding{}, fault.New(code.TooLarge, "no more tools can be used for this question; answer with what you have")
	}
	// What a call has claimed is given back before the long wait for the model. That cannot fail.
	defer func() { _ = api.Claim(ctx, 0) }()
	return r.tools.run(ctx, call, room)
}

// modelsMistake picks out the failures that the model can mend. Any other ends the turn,
// since an answer given around a damaged or unreachable store would mislead.
func modelsMistake(err error) (*fault.Error, bool) {
	coded, ok := fault.As(err)
	return coded, ok && slices.Contains([]fault.Code{
		code.Validation, code.InvalidPath, code.InvalidQuery, code.NotFound, code.VersionConflict,
		code.EditNotFound, code.EditAmbiguous, code.TooLarge, code.AlreadyExists,
	}, coded.Code)
}

func (r *run) conclude(ctx context.Context, reply ports.Message) (api.Answer, error) {
	previews, stale, err := r.tools.currentPreviews(ctx)
	if err != nil {
		return api.Answer{}, err
	}
	paragraphs := []string{strings.TrimSpace(reply.Text)}
	if reply.CutShort {
		paragraphs = append(paragraphs, "[The model reached its length limit, so this answer is incomplete.]")
	}
	for _, path := range stale {
		paragraphs = append(paragraphs, fmt.Sprintf("[The edit proposed for %q is left out: the note changed after it was read.]", path))
	}
	text := strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
	if text == "" && len(previews) == 0 {
		return api.Answer{}, fault.New(code.AgentUnavailable, "the model's answer was empty; ask again, or check that ZUDOTEXT_MODEL names a model that can call tools")
	}
	if r.window.wasCut {
		text += fmt.Sprintf("\n\n[The model endpoint cut a request to about %d tokens, so the model was asked again with less. To end that, %s.]",
			r.window.largest, contextAdvice)
	}
	return api.Answer{Answer: text, ToolActivity: r.activity, EditPreviews: previews}, nil
}

// encode leaves <, > and & as they are, so that the model can copy a note's text into an edit.
func encode[T any](value T) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}
