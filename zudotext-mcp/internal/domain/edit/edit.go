// Package edit changes parts of a note and leaves every other byte as it was.
package edit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/mcpkit/text/replace"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
)

// MaxEdits is the most edits that one call may hold.
const MaxEdits = 100

const (
	lf   = "\n"
	crlf = "\r\n"

	byteOrderMark = "\uFEFF"
)

// Edit replaces text.
type Edit struct {
	OldText    string `json:"oldText" minLength:"1" doc:"Text to replace, exactly as in the note; it must occur once. A line feed also matches CRLF"`
	NewText    string `json:"newText" doc:"Its replacement; empty deletes it"`
	ReplaceAll bool   `json:"replaceAll,omitempty" doc:"Replace every occurrence"`
}

// Apply makes the edits in order, each on the result of the last, then appends on a new line.
// It does not change content. Line ends are matched and written as replace.Edit says.
func Apply(ctx context.Context, content []byte, edits []Edit, appendText string, maxBytes int) ([]byte, error) {
	switch {
	case len(edits) == 0 && appendText == "":
		return nil, fault.New(code.Validation, "nothing to do: give edits, append or both")
	case len(edits) > MaxEdits:
		return nil, fault.New(code.Validation, "edits has %d items, and the limit is %d; send them in several calls", len(edits), MaxEdits)
	}
	// Each edit reads one of these and writes the other.
	var buffers [2][]byte
	for i, e := range edits {
		edited, err := e.apply(ctx, buffers[i%2], content, i, maxBytes)
		if err != nil {
			return nil, err
		}
		content, buffers[i%2] = edited, edited
	}
	if appendText != "" {
		content = appended(content, appendText)
	}
	if len(content) > maxBytes {
		return nil, tooLarge(maxBytes)
	}
	return content, nil
}

// appended adds text on a new line, with the note's last kind of line end.
func appended(content []byte, text string) []byte {
	last := bytes.LastIndexAny(content, crlf)
	lastLine := bytes.TrimPrefix(content[last+1:], []byte(byteOrderMark))
	if len(lastLine) > 0 && !strings.ContainsAny(text[:1], crlf) {
		lineEnd := lf
		if last < 0 && strings.Contains(text, crlf) {
			lineEnd = crlf // the note has none of its own yet
		}
		text = lineEnd + text
	}
	return slices.Concat(content, []byte(replace.WithLineEnd(text, replace.LineEndAt(content, last))))
}

func (e Edit) apply(ctx context.Context, buffer, content []byte, index, maxBytes int) ([]byte, error) {
	if e.OldText == "" {
		return nil, fault.New(code.Validation, "edits[%d].oldText is empty; to add text at the end, use append", index)
	}
	edited, _, err := replace.Edit(e).ApplyInto(ctx, buffer, content, maxBytes)
	if missing, ok := errors.AsType[*replace.NotFoundError](err); ok {
		return nil, notFound(missing, index)
	}
	if ambiguous, ok := errors.AsType[*replace.AmbiguousError](err); ok {
		return nil, fault.New(code.EditAmbiguous, "edits[%d].%v", index, ambiguous).
			WithInt("edit", int64(index)).WithInt("occurrences", int64(ambiguous.Occurrences))
	}
	if errors.Is(err, replace.ErrTooLarge) {
		return nil, tooLarge(maxBytes)
	}
	return edited, err
}

func notFound(missing *replace.NotFoundError, index int) error {
	advice := cmp.Or(missing.Nearest, "read the note again and copy the text exactly, spaces included")
	refusal := fault.New(code.EditNotFound, "edits[%d].oldText is not in the note, so nothing was changed; %s", index, advice).
		WithInt("edit", int64(index))
	if missing.Line > 0 {
		return refusal.WithInt("line", int64(missing.Line))
	}
	return refusal
}

func tooLarge(maxBytes int) error {
	return fault.New(code.TooLarge, "the edited note would pass the limit of %d bytes, so nothing was changed; split it into several notes", maxBytes)
}
