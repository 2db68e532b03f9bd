package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

const question = "When do the beans go in?"

// cuttingModel treats a long prompt as Ollama does: it drops the oldest messages but the system's and the last,
// then cuts what is still too long, and says nothing. To it, a token is four bytes.
type cuttingModel struct {
	told, real int
	// reply is given the prompt as it was read, and how many came before.
	reply        func(read ports.Prompt, earlier int) ports.Message
	prompts, cut int
}

func (m *cuttingModel) ContextTokens() int { return m.told }

func countOf(prompt ports.Prompt) int {
	bytes := len(must(json.Marshal(prompt.Tools)))
	for _, message := range prompt.Messages {
		bytes += 16 + len(sent(message))
	}
	return bytes / 4
}

func (m *cuttingModel) Complete(_ context.Context, prompt ports.Prompt) (ports.Message, error) {
	if countOf(prompt) > m.real {
		m.cut++
	}
	prompt.Messages = slices.Clone(prompt.Messages)
	for countOf(prompt) > m.real && len(prompt.Messages) > 2 {
		prompt.Messages = slices.Delete(prompt.Messages, 1, 2)
	}
	reply := m.reply(prompt, m.prompts)
	reply.PromptTokens = min(countOf(prompt), m.real)
	m.prompts++
	return reply, nil
}

func holds(prompt ports.Prompt, text string) bool {
	return slices.ContainsFunc(prompt.Messages, func(m ports.Message) bool { return strings.Contains(m.Text, text) })
}

func (d *desk) askOf(model ports.Model, message string) (api.Answer, error) {
	d.Model = model
	return d.Ask(d.t.Context(), api.AskRequest{Message: message, ConversationID: "c"})
}

func gardenDesk(t *testing.T) *desk {
	notes := []string{"long.md", strings.Repeat("The beans go in when the frost is over.\n", 2000), "庭.md", strings.Repeat("豆は五月。", 9000)}
	for i := range 30 {
		notes = append(notes, fmt.Sprintf("beds/%s%d.md", strings.Repeat("row ", 20), i), strings.Repeat("beans, 2027-05-01; ", 40))
	}
	return newDesk(t, notes...)
}

func TestEveryRequestFitsTheContextWithItsQuestion(t *testing.T) {
	d, random := gardenDesk(t), rand.New(rand.NewPCG(1, 2))
	calls := [][]string{
		{"read_note", `{"path":"long.md"}`}, {"read_note", `{"path":"庭.md"}`}, {"list_notes", `{}`}, {"search_notes", `{"query":"beans"}`},
		{"search_notes", `{"query":"beans","mode":"content"}`}, {"read_note", `{"path":"absent"}`},
		{"propose_edit", `{"path":"new.md","append":"` + strings.Repeat(`more\n`, 900) + `"}`},
	}
	for round := range 30 {
		tokens := []int{4096, 8192, 32768}[round%3]
		asked := question + strings.Repeat(" Say why.", random.IntN(tokens/16))
		model := &cuttingModel{told: tokens, real: tokens}
		model.reply = func(read ports.Prompt, _ int) ports.Message {
			if !holds(read, asked) || promptTokens(read) > tokens*3/4 {
				t.Fatalf("round %d: %d tokens of %d, and the question is there: %t", round, promptTokens(read), tokens, holds(read, asked))
			}
			if read.Tools == nil {
				return must(say(strings.Repeat("In May. ", random.IntN(2000)+1))())
			}
			var chosen []string
			for range 1 + random.IntN(4) {
				chosen = append(chosen, calls[random.IntN(len(calls))]...)
			}
			reply := must(call(chosen...)())
			reply.Whole = must(json.Marshal(append(chosen, strings.Repeat("thinking ", random.IntN(1500)))))
			return reply
		}
		answer, err := d.askOf(model, asked)
		if err != nil || model.cut > 0 || strings.Contains(answer.Answer, "[") {
			t.Fatalf("round %d: %d cut, %v", round, model.cut, err)
		}
	}
}

func TestASmallContextStillShowsWhatWasJustRead(t *testing.T) {
	model := &cuttingModel{told: 4096, real: 4096, reply: func(read ports.Prompt, earlier int) ports.Message {
		if earlier > 0 && !holds(read, fmt.Sprintf(`"offset":%d,`, 40*earlier)) {
			t.Errorf("request %d lacks the last result: %v", earlier, read.Messages)
		}
		if read.Tools == nil {
			return must(say("In May.")())
		}
		return must(call("read_note", fmt.Sprintf(`{"path":"long.md","offset":%d}`, 40*(earlier+1)))())
	}}
	if answer := must(gardenDesk(t).askOf(model, question)); answer.Answer != "In May." || model.prompts != maxSteps {
		t.Errorf("%q after %d requests", answer.Answer, model.prompts)
	}
}

func TestAReplyToAPromptThatWasCutIsThrownAway(t *testing.T) {
	for name, test := range map[string]struct{ real, reads int }{
		"one result overflows": {4096, 1}, "older results are dropped": {10_000, 3}, "a larger power of two": {8192, 2},
	} {
		model := &cuttingModel{told: 128_000, real: test.real, reply: func(read ports.Prompt, earlier int) ports.Message {
			switch {
			case !holds(read, question):
				return must(say("What was the question?")())
			case earlier < test.reads || !holds(read, "frost"):
				return must(call("read_note", `{"path":"long.md"}`)())
			}
			return must(say("In May.")())
		}}
		answer := must(gardenDesk(t).askOf(model, question))
		if model.cut == 0 || !strings.HasPrefix(answer.Answer, "In May.") || !strings.Contains(answer.Answer, "ZUDOTEXT_MODEL_CONTEXT") {
			t.Errorf("%s: %d cut: %s", name, model.cut, answer.Answer)
		}
	}
}

func TestEveryCutToADefaultContextIsNoticed(t *testing.T) {
	d, random, cuts := gardenDesk(t), rand.New(rand.NewPCG(3, 4)), 0
	for round := range 90 {
		model := &cuttingModel{told: 8000 + random.IntN(8000), real: usualCut}
		reads := 1 + random.IntN(3)
		if round%10 == 0 {
			model.told, model.real, reads = 128_000, largerCut, 10
		}
		model.reply = func(read ports.Prompt, earlier int) ports.Message {
			switch {
			case earlier >= reads || read.Tools == nil:
				return must(say(strings.Repeat("In May. ", 1+random.IntN(200)))())
			case earlier < reads-1 && model.real == usualCut:
				return must(call("search_notes", `{"query":"beans","limit":3}`)())
			}
			return must(call("read_note", `{"path":"long.md"}`)())
		}
		d.Model = model
		asked := question + strings.Repeat(" Say why.", random.IntN(200))
		answer, err := d.Ask(t.Context(), api.AskRequest{Message: asked, ConversationID: fmt.Sprint("c", round/3)})
		if noticed := strings.Contains(answer.Answer, "cut a request"); err != nil || noticed != (model.cut > 0) {
			t.Errorf("round %d: %d cut, noticed: %t, %v", round, model.cut, noticed, err)
		}
		cuts += min(model.cut, 1)
	}
	if cuts < 20 || cuts > 70 {
		t.Errorf("%d of 90 rounds were cut; both outcomes need testing", cuts)
	}
}

func TestACountThatOnlyLooksFullIsNoCut(t *testing.T) {
	d, count := newDesk(t), 2048
	answer := must(d.ask(question, func() (ports.Message, error) {
		count += 2
		return ports.Message{Text: "In May.", PromptTokens: count}, nil
	}))
	if answer.Answer != "In May." || len(d.prompts) != 2 {
		t.Errorf("%q after %d requests", answer.Answer, len(d.prompts))
	}
}

func TestAQuestionIsNeverCut(t *testing.T) {
	for told, want := range map[int]fault.Code{4096: code.TooLarge, 128_000: code.AgentUnavailable} {
		model := &cuttingModel{told: told, real: 4096, reply: func(ports.Prompt, int) ports.Message { return must(say("Half.")()) }}
		_, err := newDesk(t).askOf(model, strings.Repeat(question, 1000))
		if fault.CodeOf(err) != want || !strings.Contains(err.Error(), "ZUDOTEXT_MODEL_CONTEXT") {
			t.Errorf("%d: %v", told, err)
		}
	}
}

// costlyModel counts far more tokens than the text suggests, as one with a long chat template does.
type costlyModel struct{}

func (costlyModel) ContextTokens() int { return 4096 }

func (costlyModel) Complete(context.Context, ports.Prompt) (ports.Message, error) {
	reply, err := call("read_note", `{"path":"long.md"}`)()
	reply.PromptTokens = 2900
	return reply, err
}

func TestAShortQuestionIsNotBlamedForTheEndpointsCount(t *testing.T) {
	_, err := gardenDesk(t).askOf(costlyModel{}, question)
	if fault.CodeOf(err) != code.AgentUnavailable || !strings.Contains(err.Error(), "counted 2900 tokens") {
		t.Error(err)
	}
}

func TestANoteThatHasLeftTheContextCannotBeRewritten(t *testing.T) {
	d := gardenDesk(t)
	d.write("short.md", strings.Repeat("keep this\n", 50), 0)
	long, rewrite := call("read_note", `{"path":"long.md"}`), call("propose_edit", `{"path":"short.md","content":"x"}`)
	script := []step{call("read_note", `{"path":"short.md"}`), long, long, rewrite, call("read_note", `{"path":"short.md"}`), rewrite, say("Done.")}
	model := &cuttingModel{told: 4096, real: 4096, reply: func(_ ports.Prompt, earlier int) ports.Message { return must(script[earlier]()) }}
	if activity := must(d.askOf(model, question)).ToolActivity; activity[3].OK || !activity[5].OK {
		t.Errorf("%+v", activity)
	}
}
