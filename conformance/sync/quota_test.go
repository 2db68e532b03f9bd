package sync_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zipnativemcpand/mcp-servers/conformance/harness"
)

func TestFoldersAndEmptyAssetsCountAgainstTheQuota(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, func(t *testing.T, db harness.Database) {
		token := db.Workspace(t, workspace)
		db.Admin(t, "quota", "set", "--workspace", workspace, "--bytes", "1")
		server := db.Serve(t)
		client := connect(t, server.URL, token)
		empty := filepath.Join(t.TempDir(), "empty")
		check(t, os.WriteFile(empty, nil, 0o600))
		const upload = `{"sourcePath":%q,"path":%[2]q,"idempotencyKey":%[2]q}`

		deep := strings.Repeat("a/", 90) + "b"
		client.fails("QUOTA_EXCEEDED", "allows 16 assets and folders", "create_asset_folder", `{"path":%q,"idempotencyKey":"k"}`, deep)
		client.fails("QUOTA_EXCEEDED", "would add 91 to 0", "upload_asset", upload, empty, deep)
		for i := range 16 {
			client.must("upload_asset", upload, empty, fmt.Sprint(i))
		}
		client.fails("QUOTA_EXCEEDED", "quota set", "upload_asset", upload, empty, "16")

		owner := harness.Remote(server.URL, workspace, token)
		mustRun(t, "zudotext-mcp", owner, "asset", "remove", "0")
		client.fails("QUOTA_EXCEEDED", "compact", "upload_asset", upload, empty, "16")
		compactAll(t, owner)
		client.must("upload_asset", upload, empty, "16")
	})
}

// A path's names are looked up 32 at a time.
func TestEveryFolderOfADeepPathIsChecked(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, func(t *testing.T, db harness.Database) {
		token := db.Workspace(t, workspace)
		db.Admin(t, "quota", "set", "--workspace", workspace, "--bytes", "204800") // 100 names
		client := connect(t, db.Serve(t).URL, token)
		empty := filepath.Join(t.TempDir(), "empty")
		check(t, os.WriteFile(empty, nil, 0o600))
		const upload = `{"sourcePath":%q,"path":%[2]q,"idempotencyKey":%[2]q}`

		deep := strings.Repeat("a/", 65)
		client.must("upload_asset", upload, empty, deep+"b")
		client.fails("ALREADY_EXISTS", "already an asset", "upload_asset", upload, empty, deep+"b/c")
		client.fails("QUOTA_EXCEEDED", "would add 35 to 66", "upload_asset", upload, empty, deep+strings.Repeat("c/", 34)+"d")
		client.must("upload_asset", upload, empty, deep+"c/d")
	})
}

func compactAll(t *testing.T, settings []string) {
	t.Helper()
	mustRun(t, "zudotext-mcp", settings, "compact", "--yes", "--before", harness.AfterAllChanges())
}

// incompressible is a line of text.
func incompressible(bytes int) string {
	data := make([]byte, bytes)
	_, _ = rand.Read(data)
	return base64.StdEncoding.EncodeToString(data) + "\n"
}

func TestAtTheLimitOnNotesAllThatMakesRoomStillWorks(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, func(t *testing.T, db harness.Database) {
		token, otherToken := db.Workspace(t, workspace), db.Workspace(t, "other")
		db.Admin(t, "quota", "set", "--workspace", workspace, "--notes", "3MB")
		server := db.Serve(t)
		client, owner := connect(t, server.URL, token), harness.Remote(server.URL, workspace, token)
		client.must("write_note", `{"path":"a.md","content":"1\n\n2\n\n3\n"}`)
		client.must("edit_note", `{"path":"a.md","edits":[{"oldText":"1","newText":"one"}]}`)
		client.must("edit_note", `{"path":"a.md","edits":[{"oldText":"3","newText":"three"}]}`)
		const big = `{"path":"big.md","content":%q,"idempotencyKey":"last"}`
		last := incompressible(4_000_000)
		client.must("write_note", big, last)

		client.fails("QUOTA_EXCEEDED", "quota set --notes", "write_note", `{"path":"b.md","content":"x"}`)
		client.fails("QUOTA_EXCEEDED", "compact", "edit_note", `{"path":"a.md","append":"x"}`)
		connect(t, server.URL, otherToken, "ZUDOTEXT_WORKSPACE_ID=other").must("write_note", `{"path":"b.md","content":"x"}`)

		client.must("write_note", big, last) // a retry
		client.must("begin_authoring_session", `{"label":"tidy"}`)
		client.must("revert_changes", `{"afterCursor":1,"untilCursor":2}`)
		contains(t, client.must("read_note", `{"path":"a.md"}`).Content, "1\n\n2\n\nthree\n")
		client.must("restore_note_version", `{"path":"a.md","versionId":1,"expectedVersion":5,"idempotencyKey":"r"}`)
		client.must("rollback_to_checkpoint", `{"checkpointId":"c1","expectedHeadCursor":6}`)
		folder := filepath.Join(t.TempDir(), "mirror")
		mustRun(t, "zudotext-mcp", owner, "export", filepath.Join(t.TempDir(), "export"))
		mustRun(t, "zudotext-mcp", owner, "mirror", folder)
		check(t, os.Remove(filepath.Join(folder, "a.md")))
		mustRun(t, "zudotext-mcp", owner, "mirror", folder)
		client.fails("NOT_FOUND", "was deleted", "read_note", `{"path":"a.md"}`)
		client.must("delete_note", `{"path":"big.md","expectedVersion":4}`)
		client.fails("QUOTA_EXCEEDED", "compact", "write_note", `{"path":"b.md","content":"x"}`)

		before := bytesOnDisk(db)
		compactAll(t, owner)
		if after := bytesOnDisk(db); before > 0 && (before < 4_000_000 || after > 1_000_000) {
			t.Errorf("the files went from %d bytes to %d", before, after)
		}
		client.must("write_note", `{"path":"b.md","content":"x"}`)
		mustRun(t, "zudotext-mcp", owner, "verify")
		contains(t, db.Admin(t, "workspace", "list"), "KiB  2.9 MiB")
	})
}

// bytesOnDisk is 0 for PostgreSQL.
func bytesOnDisk(db harness.Database) (total int64) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(string(db) + suffix); err == nil {
			total += info.Size()
		}
	}
	return total
}

func TestAnEmbeddedWorkspaceHasNoLimitOnNotes(t *testing.T) {
	t.Parallel()
	owner, db := embeddedWorkspace(t)
	db.Admin(t, "quota", "set", "--workspace", "default", "--notes", "1")
	owner.must("write_note", `{"path":"more.md","content":"x"}`)
}

func TestAServerKilledWhileItShrinksItsFileLosesNothing(t *testing.T) {
	t.Parallel()
	db := harness.SQLite(t)
	token, kept := db.Workspace(t, workspace), incompressible(100_000)
	for round := range harness.Rounds(2, 20) {
		server := db.Serve(t)
		client := connect(t, server.URL, token)
		// What is kept comes last in the file, so its pages have to move.
		dropped := client.must("write_note", `{"path":"big.md","content":%q}`, incompressible(6_000_000))
		client.must("write_note", `{"path":"%d.md","content":%q}`, round, kept)
		client.must("delete_note", `{"path":"big.md","expectedVersion":%d}`, dropped.Version)

		compacting := harness.Command(t, "zudotext-mcp", harness.Remote(server.URL, workspace, token)...)
		compacting.Args = append(compacting.Args, "compact", "--yes", "--before", harness.AfterAllChanges())
		check(t, compacting.Start())
		eventually(t, "the history to be dropped", func() bool {
			return client.try("read_note_version", `{"path":"big.md","versionId":%d,"maxBytes":16}`, dropped.Version).failure != nil
		})
		time.Sleep(time.Duration(round%10) * time.Millisecond)
		server.Kill()
		_ = compacting.Process.Kill()
		_ = compacting.Wait()
	}
	server := db.Serve(t)
	owner := harness.Remote(server.URL, workspace, token)
	compactAll(t, owner)
	mustRun(t, "zudotext-mcp", owner, "verify")
	if connect(t, server.URL, token).must("read_note", `{"path":"0.md","maxBytes":1000000}`).Content != kept || bytesOnDisk(db) > 4_000_000 {
		t.Errorf("the note changed, or %d bytes are left", bytesOnDisk(db))
	}
}
