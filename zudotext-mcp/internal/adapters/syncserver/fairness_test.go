package syncserver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/sqlstore"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/access"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/admin"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/scope"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/syncapi"
)

// These tests run on synctest's clock, which moves only when everything waits. So their times are exact.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// replica is a server on connections in memory, with the workspaces "noisy" and "quiet".
type replica struct {
	t        *testing.T
	db       *sqlstore.DB
	arrivals chan net.Conn
}

func (r *replica) Addr() net.Addr { return &net.TCPAddr{} }

func (r *replica) Close() error {
	close(r.arrivals)
	return nil
}

func (r *replica) Accept() (net.Conn, error) {
	if conn, open := <-r.arrivals; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func startReplica(t *testing.T) *replica {
	r := &replica{t: t, db: must(sqlstore.OpenMemory(t.Context())), arrivals: make(chan net.Conn)}
	must(r.db.CreateWorkspace(t.Context(), "noisy"))
	must(r.db.CreateWorkspace(t.Context(), "quiet"))
	server := New(Config{Log: zap.NewNop(), Gate: access.New(access.Config{
		Credentials: r.db,
		Store:       func(ctx context.Context, id string) (ports.Store, error) { return r.db.Workspace(ctx, id) },
	})})
	ended := make(chan error)
	go func() { ended <- server.Serve(t.Context(), r, nil) }()
	t.Cleanup(func() {
		if err := errors.Join(<-ended, r.db.Close()); err != nil {
			t.Error(err)
		}
	})
	return r
}

type caller struct {
	*replica
	workspace, token string
}

func (r *replica) mint(workspace string) caller {
	request := admin.TokenRequest{Workspace: workspace, Scopes: scope.Set{scope.Full}, Lifetime: time.Hour}
	return caller{r, workspace, must(admin.CreateToken(r.t.Context(), r.db, request))}
}

// open starts a request that declares a body of this size, and sends the start of it.
func (c caller) open(spec *api.Spec, size int, start string) net.Conn {
	near, far := net.Pipe()
	c.arrivals <- far
	c.t.Cleanup(func() { _ = near.Close() })
	go fmt.Fprintf(near, "POST %s HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %s\r\n%s: %s\r\nContent-Length: %d\r\n\r\n%s",
		spec.Path, c.token, syncapi.WorkspaceHeader, c.workspace, size, start)
	synctest.Wait()
	return near
}

func (c caller) send(spec *api.Spec, body string) net.Conn { return c.open(spec, len(body), body) }

func statusOn(conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	return response.StatusCode
}

var assetToken = make([]byte, 32)

func upload(size int) string {
	return string(must(syncapi.EncodeRequest(api.PutAssetRequest{
		NewAsset: api.NewAsset{AssetName: api.AssetName{Token: assetToken, Header: make([]byte, 100)}, Blob: make([]byte, size)},
		RetryKey: assetToken, Fingerprint: assetToken,
	})))
}

func TestStalledUploadsHoldUpNoOtherWorkspace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, started := startReplica(t), time.Now()
		for range 4 {
			noisy := r.mint("noisy")
			for range 4 {
				noisy.open(api.PutAsset.Spec, 32<<20, "{")
			}
		}
		for name, conn := range map[string]net.Conn{
			"another workspace's upload":   r.mint("quiet").send(api.PutAsset.Spec, upload(2<<20)),
			"another workspace's list":     r.mint("quiet").send(api.ListAssets.Spec, "{}"),
			"the same one's small request": r.mint("noisy").send(api.ListAssets.Spec, "{}"),
		} {
			if status := statusOn(conn); status != http.StatusOK || time.Since(started) != 0 {
				t.Errorf("%s: %d after %s", name, status, time.Since(started))
			}
		}
		if status := statusOn(r.mint("noisy").send(api.PutAsset.Spec, upload(2<<20))); status != http.StatusTooManyRequests {
			t.Errorf("an upload past the workspace's share: %d", status)
		}
	})
}

func TestABodyMustKeepArriving(t *testing.T) {
	const kiB = 1 << 10
	for name, test := range map[string]struct {
		atOnce, eachSecond int
		status             int
		after              time.Duration
	}{
		"one byte":           {1, 0, http.StatusRequestTimeout, 30 * time.Second},
		"most, then nothing": {7000 * kiB, 0, http.StatusRequestTimeout, 30 * time.Second},
		"a byte a second":    {1, 1, http.StatusRequestTimeout, 30 * time.Second},
		"a quarter of pace":  {1, 16 * kiB, http.StatusRequestTimeout, 40 * time.Second},
		"the slowest pace":   {1, 64 * kiB, http.StatusOK, 128 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			body := upload(6000 * kiB)
			body += strings.Repeat(" ", 8192*kiB-len(body))
			conn, started := startReplica(t).mint("noisy").open(api.PutAsset.Spec, len(body), body[:test.atOnce]), time.Now()
			go func() {
				for rest := body[test.atOnce:]; rest != ""; {
					select {
					case <-t.Context().Done():
						return
					case <-time.After(time.Second):
					}
					sent, _ := io.WriteString(conn, rest[:min(test.eachSecond, len(rest))])
					rest = rest[sent:]
				}
			}()
			if status := statusOn(conn); status != test.status || time.Since(started).Round(time.Second) != test.after {
				t.Errorf("%s: %d after %s", name, status, time.Since(started))
			}
		})
	}
}

func TestADownloadThatIsNotReadIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		noisy := startReplica(t).mint("noisy")
		statusOn(noisy.send(api.PutAsset.Spec, upload(1<<20)))
		download := string(must(syncapi.EncodeRequest(api.GetAssetRequest{Token: assetToken})))
		for range tokenBodyBytes / api.GetAsset.ReplyBytes {
			noisy.send(api.GetAsset.Spec, download)
		}
		time.Sleep(25 * time.Second)
		started := time.Now()
		if status := statusOn(noisy.send(api.GetAsset.Spec, download)); status != http.StatusOK || time.Since(started) != 5*time.Second {
			t.Errorf("%d after %s", status, time.Since(started))
		}
	})
}

func TestHeavyOperationsTakeTurnsWithinTheirWorkspace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimits(0, 8)
		claim := func(workspace string, spec *api.Spec, bytes int64) (*ticket, fault.Code) {
			held := &ticket{spec: spec, allowance: l.of(ports.Token{ID: workspace, Workspace: workspace})}
			return held, fault.CodeOf(held.claim(t.Context(), bytes))
		}
		expect := func(what string, want fault.Code, workspace string, spec *api.Spec, bytes int64) {
			held, got := claim(workspace, spec, bytes)
			if held.leave(); got != want {
				t.Errorf("%s: %q, want %q", what, got, want)
			}
		}
		const heavy = api.LightBytes + 1
		var running []*ticket
		for range 3 {
			held, _ := claim("noisy", api.ReadNote.Spec, heavy)
			running = append(running, held)
		}
		expect("one turn too many", syncapi.RateLimited, "noisy", api.ReadNote.Spec, heavy)
		expect("a light one", "", "noisy", api.ReadNote.Spec, api.LightBytes)
		expect("a long one", "", "noisy", api.Compact.Spec, heavy)
		expect("another workspace's", "", "quiet", api.ReadNote.Spec, 1<<40)

		for _, held := range running {
			held.finish()
		}
		expect("while replies are sent", "", "noisy", api.ReadNote.Spec, heavy)
		expect("more than those leave", syncapi.RateLimited, "noisy", api.ReadNote.Spec, workspaceWorkBytes)
		for _, held := range running {
			held.leave()
		}
		expect("all of the share", "", "noisy", api.ReadNote.Spec, workspaceWorkBytes)
		if !l.work.free.TryAcquire(replicaWorkBytes) {
			t.Error("memory was not given back")
		}
	})
}

func TestOnFewCoresATurnRestsWhileAnotherWorkspaceIsActive(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		cores          int
		other          string
		took, ago, gap time.Duration
	}{
		"beside another workspace": {cores: 2, other: "quiet", took: 300 * ms, gap: 300 * ms},
		"after a long operation":   {cores: 1, other: "quiet", took: time.Minute, gap: longestRest},
		"beside its own tokens":    {cores: 2, other: "noisy", took: 300 * ms},
		"once the other is idle":   {cores: 2, other: "quiet", took: 3000 * ms, ago: 2000 * ms},
		"with cores to spare":      {cores: 3, other: "quiet", took: 300 * ms},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := newLimits(0, test.cores)
			begin := func(bytes int64) *ticket {
				held := &ticket{spec: api.ReadNote.Spec, allowance: l.of(ports.Token{ID: "first", Workspace: "noisy"})}
				if err := held.claim(t.Context(), bytes); err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				return held
			}
			first := begin(api.LightBytes + 1)
			time.Sleep(test.took - test.ago)
			l.of(ports.Token{ID: "second", Workspace: test.other})
			time.Sleep(test.ago)

			ended := time.Now()
			first.finish()
			first.leave()
			if begin(api.LightBytes).leave(); time.Since(ended) != 0 {
				t.Errorf("%s: the reply and a light request waited %s", name, time.Since(ended))
			}
			if begin(api.LightBytes + 1).leave(); time.Since(ended) != test.gap {
				t.Errorf("%s: the next heavy one waited %s, want %s", name, time.Since(ended), test.gap)
			}
		})
	}
}
