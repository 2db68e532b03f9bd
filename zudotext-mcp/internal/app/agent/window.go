package agent

import (
	"math/bits"

	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

const (
	// framingTokens is what a chat template adds to a message or a tool.
	framingTokens  = 12
	maxReplyTokens = 8192
	// usualCut is where an endpoint that cuts prompts most often does so.
	usualCut = 4096
	// largerCut is Ollama's default on a machine with 24 to 48 GiB of graphics memory.
	largerCut = 32_768
	// countingSlack allows for a router whose providers frame one prompt differently.
	countingSlack = 512
	// probeText is added to a message to see whether the endpoint counts that message.
	probeText = "\nBe exact."
)

// window is what one turn knows of the model's context.
type window struct {
	tokens int
	// scale rises above 1 if the endpoint counts more than mostTokens does.
	scale float64
	// largest is the highest count that the endpoint has reported.
	largest int
	wasCut  bool

	// lastCount is that of a prompt which the next one extends from lastLength messages on, or 0.
	lastCount, lastLength int
}

// room is what a prompt may take. The rest is for probeText and the reply.
func (w *window) room() int {
	return int(float64(w.tokens-min(w.tokens/4, maxReplyTokens))/w.scale) - mostTokens(probeText)
}

func promptTokens(prompt ports.Prompt) (tokens int) {
	for _, tool := range prompt.Tools {
		tokens += framingTokens + mostTokens(tool.Name+tool.Description+string(tool.Parameters))
	}
	for _, message := range prompt.Messages {
		tokens += framingTokens + mostTokens(sent(message))
	}
	return tokens
}

func sent(message ports.Message) string {
	if message.Whole != nil {
		return string(message.Whole)
	}
	return message.Text
}

// isShort reports whether an endpoint's count is too low for it to have read all of the prompt.
func (w *window) isShort(prompt ports.Prompt, count int) bool {
	least, leastAdded := 0, -countingSlack
	for i, message := range prompt.Messages {
		tokens := leastTokens(message.Text)
		least += tokens
		if i >= w.lastLength {
			leastAdded += tokens
		} else {
			leastAdded -= mostTokens(string(message.Whole)) // its reasoning may no longer count
		}
	}
	return count > 0 && (count < least || w.lastCount > 0 && count-w.lastCount < leastAdded)
}

// looksFull reports whether count is one that Ollama cuts prompts to: a power of two, or within two of one.
func (w *window) looksFull(count int) bool {
	power := 1 << (bits.Len(uint(count+2)) - 1)
	return power >= usualCut/2 && count <= power+2
}

// mayLackMessages reports whether count is within one of Ollama's default contexts, and the whole prompt may not be.
// Ollama then drops the oldest messages but the system's and the last, and counts only the rest.
func (w *window) mayLackMessages(prompt ports.Prompt, count int) bool {
	if count == 0 || len(prompt.Messages) <= 2 {
		return false
	}
	most := promptTokens(prompt)
	if w.lastCount > 0 {
		most = w.lastCount + promptTokens(ports.Prompt{Messages: prompt.Messages[w.lastLength:]})
	}
	seen := max(count, w.largest)
	return seen <= usualCut && most > usualCut || seen <= largerCut && most > largerCut
}

// accept learns from the count of a prompt that was read whole.
func (w *window) accept(prompt ports.Prompt, count int) {
	w.lastCount, w.lastLength = count, len(prompt.Messages)
	w.largest = max(w.largest, count)
	w.scale = max(w.scale, float64(count)/float64(promptTokens(prompt)))
}

// shrink follows a prompt that was cut to count.
func (w *window) shrink(count int) {
	w.largest = max(w.largest, count)
	w.tokens = min(w.tokens*3/4, max(w.largest, usualCut))
	w.wasCut, w.lastCount = true, 0
}
