package edit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/unicode/norm"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
)

func TestApply(t *testing.T) {
	for _, test := range []struct {
		name, content string
		edits         []Edit
		append, want  string
		wantCode      fault.Code
	}{
		{name: "in order", content: "a b", edits: []Edit{{"a", "c", false}, {"c b", "d", false}}, want: "d"},
		{name: "growing and shrinking", content: "a-b-c", want: "<1234>-b", edits: []Edit{
			{"a", "123456789", false}, {"56789", "", false}, {"-c", "", false}, {"1234", "<1234>", false},
		}},
		{name: "all", content: "a a", edits: []Edit{{"a", "aa", true}}, want: "aa aa"},
		{name: "LF matches CRLF", content: "a\r\nb\r\nc", edits: []Edit{{"a\nb\n", "x\ny\nz\n", false}}, want: "x\r\ny\r\nz\r\nc"},
		{name: "new line in the last line", content: "a\r\nb", edits: []Edit{{"b", "b\nc", false}}, want: "a\r\nb\r\nc"},
		{name: "mixed line ends stay", content: "a\r\nb\na\n", edits: []Edit{{"a", "1\n2", true}}, want: "1\r\n2\r\nb\n1\n2\n"},
		{name: "line ends changed on purpose", content: "a\r\nb\r\n", edits: []Edit{{"\r\n", "\n", true}}, want: "a\nb\n"},
		{name: "append to broken front matter", content: "\uFEFF---\nid: 007\n[: \n---", append: "\nx", want: "\uFEFF---\nid: 007\n[: \n---\nx"},
		{name: "append to CRLF", content: "a\r\n", append: "b\nc\r\n", want: "a\r\nb\r\nc\r\n"},
		{name: "append starts a line", content: "- [ ] Water", append: "- [ ] Weed\n", want: "- [ ] Water\n- [ ] Weed\n"},
		{name: "append starts a CRLF line", content: "a\r\nb", append: "c\n", want: "a\r\nb\r\nc\r\n"},
		{name: "append starts a CR line", content: "a\rb", append: "c", want: "a\rb\rc"},
		{name: "append brings the first line end", content: "a", append: "b\r\n", want: "a\r\nb\r\n"},
		{name: "append starts its own line", content: "a\r\nb", append: "\r\nc", want: "a\r\nb\r\nc"},
		{name: "append to nothing", append: "a", want: "a"},
		{name: "append to a byte order mark", content: "\uFEFF", append: "a", want: "\uFEFFa"},
		{name: "append after an edit took the line end", content: "a\n", edits: []Edit{{"a\n", "b", false}}, append: "c", want: "b\nc"},
		{name: "LF matches CR", content: "a\rb\rc\r", edits: []Edit{{"a\nb", "x\ny\nz", false}}, append: "d\n", want: "x\ry\rz\rc\rd\r"},
		{name: "CR before CRLF", content: "\r\r\na\n\r", edits: []Edit{{"\n\n", "", true}}, want: "a"},
		{name: "decomposed note", content: "カ\u3099イト\u3099 e\u0301", edits: []Edit{{"ガイド", "x", false}}, want: "x e\u0301"},
		{name: "decomposed edit", content: "\u00e9 b", edits: []Edit{{"e\u0301", "x", false}}, want: "x b"},
		{name: "the exact spelling first", content: "\u00e9 e\u0301", edits: []Edit{{"e\u0301", "x", false}}, want: "\u00e9 x"},
		{name: "missing", content: "a", edits: []Edit{{"a", "b", false}, {"a", "c", true}}, wantCode: code.EditNotFound},
		{name: "twice", content: "a\r\na\n", edits: []Edit{{"a\n", "", false}}, wantCode: code.EditAmbiguous},
		{name: "overlapping", content: "aaa", edits: []Edit{{"aa", "", false}}, wantCode: code.EditAmbiguous},
		{name: "nothing", content: "a", wantCode: code.Validation},
		{name: "empty oldText", content: "a", edits: []Edit{{"", "b", true}}, wantCode: code.Validation},
		{name: "too many", content: "a", edits: make([]Edit, MaxEdits+1), wantCode: code.Validation},
		{name: "grows too large", content: "aaaaaaaa", edits: []Edit{{"a", "12345678", true}}, wantCode: code.TooLarge},
		{name: "append too large", content: "a", append: strings.Repeat("b", 40), wantCode: code.TooLarge},
	} {
		t.Run(test.name, func(t *testing.T) {
			content := []byte(test.content)
			got, err := Apply(t.Context(), content, test.edits, test.append, 40)
			if string(got) != test.want || fault.CodeOf(err) != test.wantCode || string(content) != test.content {
				t.Errorf("got %q, %v; the input is now %q", got, err, content)
			}
		})
	}
}

func FuzzApply(f *testing.F) {
	f.Add("a\r\nb\r\n\r\nb\n", "\nb", "x")
	f.Add("\r\n\n\r\n", "\n\n", "")
	f.Fuzz(func(t *testing.T, content, oldText, newText string) {
		if oldText == "" || strings.Contains(oldText, "\r") || strings.Contains(newText, "\n") || !utf8.ValidString(content) || !utf8.ValidString(oldText) {
			return
		}
		// Other spellings match too. So does a lone CR, which RE2 cannot tell from half a CRLF.
		hasLoneCR := strings.Count(content, "\r") != strings.Count(content, "\r\n")
		if !norm.NFC.IsNormalString(oldText) || !norm.NFD.IsNormalString(oldText) || hasLoneCR && strings.Contains(oldText, "\n") {
			return
		}
		re := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(oldText), "\n", `\r?\n`))
		got, err := Apply(t.Context(), []byte(content), []Edit{{oldText, newText, true}}, "", 1<<30)
		if (err == nil) != re.MatchString(content) || err == nil && string(got) != re.ReplaceAllLiteralString(content, newText) {
			t.Fatalf("got %q, %v", got, err)
		}
		if diff := diffOf(t, []byte(content), got); (diff == "") != (content == string(got)) {
			t.Fatalf("diff %q", diff)
		}
	})
}

func TestDiffShowsDistantChangesInALargeNote(t *testing.T) {
	middle := strings.Repeat("same\r\n", 1_000_000)
	got := diffOf(t, []byte("first\r\n"+middle+"last"), []byte("1st\r\nnew\r\n"+middle+"end\r\n"))
	want := "@@ -1,3 +1,4 @@\n-first\n+1st\n+new\n same\n same\n" +
		"@@ -1000000,3 +1000001,3 @@\n same\n same\n-last\n\\ No newline at end of file\n+end\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDiffTakesCRAsALineEnd(t *testing.T) {
	if got := diffOf(t, []byte("a\rb\r"), []byte("a\rc\r")); got != "@@ -1,2 +1,2 @@\n a\n-b\n+c\n" {
		t.Errorf("got %q", got)
	}
}

func TestDiffStaysShort(t *testing.T) {
	padding := strings.Repeat("あ", 1_000_000)
	got := diffOf(t, []byte(padding+"old"+padding), []byte(padding+"new"+padding))
	if len(got) > 600 || !strings.Contains(got, "あoldあ") || !strings.Contains(got, "あnewあ") || !utf8.ValidString(got) {
		t.Errorf("one long line: %.700q", got)
	}
	got = diffOf(t, []byte(strings.Repeat("a\n1\n2\n3\n4\n5\n", 100_000)), []byte(strings.Repeat("b\n1\n2\n3\n4\n5\n", 100_000)))
	if len(got) > 5000 || !strings.HasPrefix(got, "@@ -1,3 +1,3 @@\n-a\n+b\n 1\n") || !strings.HasSuffix(got, "not shown)\n") {
		t.Errorf("many changes: %.700q", got)
	}
}

func TestDiffCountsWhatItLeavesOut(t *testing.T) {
	var before, after strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&before, "This is line %d.\n", i)
		fmt.Fprintf(&after, "This is line %d%c\n", i, "!........."[i%10])
	}
	got := diffOf(t, []byte(before.String()), []byte(after.String()))
	if !strings.Contains(got, "100 added, 100 removed") || strings.Contains(got, "-This is line 1.") {
		t.Errorf("got %q", got)
	}
}

func diffOf(t *testing.T, before, after []byte) string {
	t.Helper()
	diff, err := Diff(t.Context(), before, after)
	if err != nil {
		t.Fatal(err)
	}
	return diff
}

func TestApplyStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, oldText := range []string{"\n", "absent"} {
		if _, err := Apply(ctx, []byte("a\r\n"), []Edit{{oldText, "\n", true}}, "", 40); !errors.Is(err, context.Canceled) {
			t.Errorf("%q: %v", oldText, err)
		}
	}
}

func TestAMissingTextIsShownItsNearest(t *testing.T) {
	const content = "# Plan\r\nSam’s list — soon\r\n\t- [x] Water the\u00A0beds  \r\n- [ ] Weed the path\r\nガイド"
	for oldText, want := range map[string]string{
		"Sam's list - soon":                        `line 2 differs only in spaces, case or look-alike characters: "Sam’s list — soon"`,
		"  - [x] water the beds\n- [ ] Weed":       `line 3 differs only in spaces, case or look-alike characters: "- [x] Water the\u00a0beds  \n- [ ] Weed"`,
		"ｶﾞｲﾄﾞ":                                    `line 5 differs only in spaces, case or look-alike characters: "ガイド"`,
		"- [ ] Water the beds":                     `the nearest text is on line 3: "\t- [x] Water the\u00a0beds  "`,
		"[x] Water the beds\n- [ ] Weed the drive": `the nearest text is on line 4: "- [ ] Weed the path"`,
		"Something else":                           "read the note again",
		" \n\n":                                    "read the note again",
	} {
		_, err := Apply(t.Context(), []byte(content), []Edit{{oldText, "", false}}, "", 1000)
		if fault.CodeOf(err) != code.EditNotFound || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", oldText, err)
		}
	}
}
