// Package replace replaces a passage of a text exactly, and leaves every other byte as it was.
package replace

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/text/lines"
)

// replacementsPerCheck is how often ReplaceAll looks for cancellation.
const replacementsPerCheck = 1 << 12

const (
	lf   = "\n"
	cr   = "\r"
	crlf = "\r\n"
)

// Edit replaces OldText, which must not be empty, and must occur once unless ReplaceAll is set.
//
// A line feed in OldText matches any kind of line end, and one in NewText is written as the line end that the text
// has there. If OldText holds a carriage return, both are taken byte for byte instead, so that line ends can be
// changed on purpose.
type Edit struct {
	OldText, NewText string
	ReplaceAll       bool
}

// Apply returns the edited text and the number of replacements. It does not change content.
// It fails with a *NotFoundError, an *AmbiguousError, ErrTooLarge or the context's error.
func (e Edit) Apply(ctx context.Context, content []byte, maxBytes int) (edited []byte, replaced int, err error) {
	return e.ApplyInto(ctx, nil, content, maxBytes)
}

// ApplyInto is Apply, but overwrites buffer with the edited text if it has room. It must not overlap content.
func (e Edit) ApplyInto(ctx context.Context, buffer, content []byte, maxBytes int) (edited []byte, replaced int, err error) {
	withLFs, verbatim := lines.LoneCRsAsLFs(content), strings.Contains(e.OldText, cr)
	// The view is what OldText is looked for in.
	view := content
	if !verbatim && strings.Contains(e.OldText, lf) {
		if view = withLFs; bytes.Contains(withLFs, []byte(crlf)) {
			view = bytes.ReplaceAll(withLFs, []byte(crlf), []byte(lf))
		}
	}
	old := spellingIn(view, e.OldText)
	if err := e.checkOccurrences(ctx, view, old); err != nil {
		return nil, 0, err
	}

	forCRLF, forCR := e.NewText, e.NewText
	if !verbatim {
		forCRLF, forCR = WithLineEnd(e.NewText, crlf), WithLineEnd(e.NewText, cr)
	}
	edited = slices.Grow(buffer[:0], len(content)+len(forCRLF))
	offsets := viewOffsets{content: content, same: len(view) == len(content)}
	// A last line without a line end follows the one before it.
	copied, lineEnd, lastLineEnd := 0, -1, bytes.LastIndexByte(withLFs, '\n')
	for from := 0; ; replaced++ {
		if replaced%replacementsPerCheck == 0 && ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		skip := bytes.Index(view[from:], old)
		if skip < 0 {
			return append(edited, content[copied:]...), replaced, nil
		}
		start := offsets.inContent(from + skip)
		from += skip + len(old)
		if lineEnd < start {
			lineEnd = nextLineFeed(withLFs, start)
		}
		replacement := e.NewText
		switch LineEndAt(content, min(lineEnd, lastLineEnd)) {
		case crlf:
			replacement = forCRLF
		case cr:
			replacement = forCR
		}
		edited = append(append(edited, content[copied:start]...), replacement...)
		if len(edited) > maxBytes {
			return nil, 0, ErrTooLarge
		}
		copied = offsets.inContent(from)
	}
}

// spellingIn returns text as it is if view holds it so, and otherwise composed or decomposed as view holds it.
// The spellings look alike, so whoever copies text cannot see which to use.
func spellingIn(view []byte, text string) []byte {
	composed, decomposed := norm.NFC.String(text), norm.NFD.String(text)
	if composed != decomposed {
		for _, spelling := range []string{text, composed, decomposed} {
			if bytes.Contains(view, []byte(spelling)) {
				return []byte(spelling)
			}
		}
	}
	return []byte(text)
}

func (e Edit) checkOccurrences(ctx context.Context, view, old []byte) error {
	first := bytes.Index(view, old)
	if first < 0 {
		return notFound(ctx, view, e.OldText)
	}
	// Overlapping occurrences are as ambiguous as separate ones.
	skip := bytes.Index(view[first+1:], old)
	if skip < 0 || e.ReplaceAll {
		return nil
	}
	line := func(at int) int { return bytes.Count(lines.LoneCRsAsLFs(view)[:at], []byte(lf)) + 1 }
	return &AmbiguousError{Occurrences: max(bytes.Count(view, old), 2), First: line(first), Second: line(first + 1 + skip)}
}

// viewOffsets maps rising offsets in a view that has LF for CRLF back to the content.
type viewOffsets struct {
	content           []byte
	same              bool
	viewAt, contentAt int
}

func (v *viewOffsets) inContent(offset int) int {
	if v.same {
		return offset
	}
	for v.viewAt < offset {
		// Look one byte further, for a CRLF that starts on the last byte to pass.
		span := offset - v.viewAt
		before := bytes.Index(v.content[v.contentAt:min(v.contentAt+span+1, len(v.content))], []byte(crlf))
		if before < 0 {
			v.viewAt, v.contentAt = offset, v.contentAt+span
		} else {
			v.viewAt, v.contentAt = v.viewAt+before+len(lf), v.contentAt+before+len(crlf)
		}
	}
	return v.contentAt
}

func nextLineFeed(content []byte, from int) int {
	if skip := bytes.IndexByte(content[from:], '\n'); skip >= 0 {
		return from + skip
	}
	return len(content)
}

// LineEndAt returns the line end whose last byte is content[at], or LF if at is -1.
func LineEndAt(content []byte, at int) string {
	switch {
	case at >= 0 && content[at] == '\r':
		return cr
	case at > 0 && content[at-1] == '\r':
		return crlf
	default:
		return lf
	}
}

// WithLineEnd spells the line ends of text as lineEnd. For LF it leaves them as they are.
func WithLineEnd(text, lineEnd string) string {
	if lineEnd == lf {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, crlf, lf), lf, lineEnd)
}
