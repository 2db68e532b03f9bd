package sync_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/zipnativemcpand/mcp-servers/conformance/harness"
)

func TestVersion(t *testing.T) {
	if got := mustRun(t, "zudotext-sync", nil, "--version"); !regexp.MustCompile(`^\d+\.\d+\.\d+\n$`).MatchString(got) {
		t.Errorf("--version printed %q", got)
	}
}

func TestTokensAreListedAndRevoked(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, func(t *testing.T, db harness.Database) {
		db.Workspace(t, "another")
		db.Admin(t, "workspace", "create", workspace)
		token := db.Admin(t, "token", "create", "--workspace", workspace, "--scope", "documents:read, assets:read", "--scope", "agent:invoke",
			"--expires", "720h", "--name", "Ann's; laptop")
		if !regexp.MustCompile(`^zudo_pat_[A-Z2-7]{26,}$`).MatchString(token) {
			t.Errorf("token create printed %q", token)
		}
		list := db.Admin(t, "token", "list", "--workspace", workspace)
		row := regexp.MustCompile(`^ID .*\n([0-9a-f]{12}) +team-notes +active +\S+Z +documents:read,assets:read,agent:invoke +Ann's; laptop$`).FindStringSubmatch(list)
		if row == nil {
			t.Fatalf("token list printed\n%s", list)
		}
		db.Admin(t, "token", "revoke", row[1])
		contains(t, db.Admin(t, "token", "list", "--workspace", workspace), "revoked")
		contains(t, db.Admin(t, "token", "list", "--workspace", "another"), "active")
	})
}

func TestMistakesOnTheCommandLineAreExplained(t *testing.T) {
	t.Parallel()
	db := harness.SQLite(t)
	db.Workspace(t, "w")
	absent := filepath.Join(t.TempDir(), "typo.db")
	for _, mistake := range []struct {
		line   string
		status int
		advice string
	}{
		{"workspace create w", 1, "already exists"},
		{"workspace create ../w", 1, "letters, digits"},
		{"token list --db ABSENT", 1, "there is no database at"},
		{"copy --from ABSENT --to other.db", 1, "there is no database at"},
		{"token list --workspace x", 1, `no workspace "x"`},
		{"token create --workspace x --scope full", 1, `no workspace "x"`},
		{"token create --workspace w --scope documents", 1, "choose from documents:read"},
		{"token create --workspace w --scope full --expires never", 2, "such as 12h or 90d"},
		{"token create --workspace w", 2, "--scope"},
		{"token revoke 0123", 1, "token list"},
		{"quota set --workspace w", 1, "nothing to set"},
		{"quota set --workspace w --bytes 1,5GB", 2, "1.5GiB"},
		{"serve --session-lifetime 2h", 2, "at most 1h"},
		{"serve --tls-cert cert.pem", 2, "--tls-key"},
		{"serve --tls-cert ABSENT --tls-key ABSENT", 1, "cannot load"},
		{"serve --listen 8787", 1, "such as 127.0.0.1:8787"},
	} {
		args := strings.Fields(mistake.line)
		for i := range args {
			args[i] = strings.Replace(args[i], "ABSENT", absent, 1)
		}
		status, output := run(t, "zudotext-sync", []string{"ZUDOTEXT_SYNC_DB=" + string(db)}, args...)
		if status != mistake.status || !strings.Contains(output, mistake.advice) {
			t.Errorf("%s exited %d with %q, want %d and %q", mistake.line, status, output, mistake.status, mistake.advice)
		}
	}
	if _, err := os.Stat(absent); err == nil {
		t.Error("a mistyped path became a database")
	}
}

func TestAQuotaSoftLocksUploadsOnly(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, func(t *testing.T, db harness.Database) {
		token := db.Workspace(t, workspace)
		client := connect(t, db.Serve(t).URL, token)
		source := filepath.Join(t.TempDir(), "asset")
		check(t, os.WriteFile(source, make([]byte, 1500), 0o600))
		client.must("upload_asset", `{"sourcePath":%q,"path":"one","idempotencyKey":"1"}`, source)

		contains(t, db.Admin(t, "quota", "set", "--workspace", workspace, "--bytes", "1kB", "--plan", "small"), "small")
		contains(t, client.must("get_asset_usage", `{}`).raw, `{"plan":"small","quotaBytes":1000,"usedBytes":1500,"addonBytes":0,"softLocked":true}`)
		client.fails("QUOTA_EXCEEDED", "quota set", "upload_asset", `{"sourcePath":%q,"path":"two","idempotencyKey":"2"}`, source)
		client.must("download_asset", `{"path":"one","destinationPath":%q}`, source+".copy")
		client.must("write_note", `{"path":"a.md","content":"notes do not count"}`)

		db.Admin(t, "quota", "set", "--workspace", workspace, "--addon", "5GiB")
		client.must("upload_asset", `{"sourcePath":%q,"path":"two","idempotencyKey":"2"}`, source)
		contains(t, client.must("get_asset_usage", `{}`).raw, `{"plan":"small","quotaBytes":1000,"usedBytes":3000,"addonBytes":5368709120,"softLocked":false}`)
	})
}

// embeddedWorkspace makes a workspace with history, a checkpoint, a stored reply and assets, and leaves it in use.
func embeddedWorkspace(t *testing.T) (user, harness.Database) {
	folder := t.TempDir()
	owner := user{harness.Start(t, "zudotext-mcp", "ZUDOTEXT_DATA_DIR="+folder, "ZUDOTEXT_WORKSPACE_PASSWORD="+harness.Password), t}
	owner.must("write_note", `{"path":"a.md","content":"one\n","idempotencyKey":"first"}`)
	owner.must("begin_authoring_session", `{"label":"start"}`)
	for n := range 40 {
		owner.must("edit_note", `{"path":"a.md","append":"%d\n"}`, n)
	}
	owner.must("write_note", `{"path":"empty.md","content":""}`)
	owner.must("move_note", `{"fromPath":"empty.md","toPath":"日本語.md","expectedVersion":42}`)
	source := filepath.Join(t.TempDir(), "asset")
	check(t, os.WriteFile(source, []byte("pixels"), 0o600))
	owner.must("upload_asset", `{"sourcePath":%q,"path":"images/plan.png","idempotencyKey":"k"}`, source)
	return owner, harness.Database(filepath.Join(folder, "default.db"))
}

func sameWorkspace(t *testing.T, want, got user) {
	t.Helper()
	for tool, arguments := range map[string]string{
		"what_changed": `{"afterCursor":0}`, "list_notes": `{}`, "list_checkpoints": `{}`, "list_assets": `{}`, "get_asset_usage": `{}`,
		"read_note_version": `{"path":"a.md","versionId":20}`, "write_note": `{"path":"a.md","content":"one\n","idempotencyKey":"first"}`,
	} {
		if a, b := want.must(tool, "%s", arguments).raw, got.must(tool, "%s", arguments).raw; a != b {
			t.Errorf("%s gave\n%s\nwant\n%s", tool, b, a)
		}
	}
}

func TestAnEmbeddedFileIsServedAsItIs(t *testing.T) {
	t.Parallel()
	owner, file := embeddedWorkspace(t)
	remote := connect(t, file.Serve(t).URL, file.Token(t, "default", "full"), "ZUDOTEXT_WORKSPACE_ID=default")
	remote.must("write_note", `{"path":"b.md","content":"from afar"}`)
	sameWorkspace(t, owner, remote)
}

func TestARefusedCopyLeavesNoFile(t *testing.T) {
	t.Parallel()
	db := harness.SQLite(t)
	db.Workspace(t, "one")
	db.Workspace(t, "two")
	for reason, flags := range map[string][]string{
		"no workspace":     {"--workspace", "three"},
		"choose one":       {"--as", "three"},
		"must be 1 to 100": {"--workspace", "one", "--as", "a/b"},
	} {
		folder := t.TempDir()
		command := append([]string{"copy", "--from", string(db), "--to", filepath.Join(folder, "backup.db")}, flags...)
		status, output := run(t, "zudotext-sync", nil, command...)
		left, err := os.ReadDir(folder)
		check(t, err)
		if status != 1 || !strings.Contains(output, reason) || len(left) > 0 {
			t.Errorf("%s: %d %s, and left %v", flags, status, output, left)
		}
	}
}

func TestCopyMovesAWorkspaceThereAndBack(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, func(t *testing.T, db harness.Database) {
		owner, file := embeddedWorkspace(t)
		token := file.Token(t, "default", "full")
		db.Workspace(t, "default")
		there := []string{"copy", "--from", string(file), "--to", string(db)}
		if status, output := run(t, "zudotext-sync", nil, there...); status != 1 || !strings.Contains(output, "--as") {
			t.Errorf("copying onto a taken id: %d %s", status, output)
		}
		contains(t, db.Admin(t, append(there, "--as", workspace)...), "copied default as "+workspace)
		if status, output := run(t, "zudotext-sync", nil, append(there, "--as", "twice")...); status != 1 || !strings.Contains(output, "already holds") {
			t.Errorf("copying twice: %d %s", status, output)
		}
		server := db.Serve(t)
		remote := connect(t, server.URL, token)
		sameWorkspace(t, owner, remote)
		mustRun(t, "zudotext-mcp", harness.Remote(server.URL, workspace, token), "verify")

		// Back again, while writes go on: the copy must be of one moment.
		stop, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				select {
				case <-stop:
					return
				default:
					remote.try("edit_note", `{"path":"a.md","append":"more\n"}`)
				}
			}
		}()
		folder := t.TempDir()
		status, output := run(t, "zudotext-sync", nil, "copy", "--from", string(db), "--to", filepath.Join(folder, "default.db"), "--workspace", workspace)
		close(stop)
		<-stopped
		if status != 0 {
			t.Fatal(output)
		}
		settings := []string{"ZUDOTEXT_DATA_DIR=" + folder, "ZUDOTEXT_WORKSPACE_PASSWORD=" + harness.Password}
		mustRun(t, "zudotext-mcp", settings, "verify")
		contains(t, mustRun(t, "zudotext-mcp", settings, "call", "edit_note", `{"path":"a.md","append":"last"}`), `"fileId":"f1"`)
	})
}
