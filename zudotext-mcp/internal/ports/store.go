package ports

import (
	"context"
	"time"

	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/history"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/keys"
)

// Store holds one workspace's rows. It sees no plaintext and decides nothing.
type Store interface {
	StoreReader
	// Update runs change while holding the workspace's write lock, against every process.
	// If it returns nil the writes are durable. It is given the state as of taking the lock.
	Update(ctx context.Context, change func(StoreTx, history.State) error) error
}

// StoreReader reads committed rows or, inside Update, also the transaction's own. The caller owns every slice returned.
// A row that does not exist is left out of a list, or reported by found.
type StoreReader interface {
	Metadata(context.Context) (api.Metadata, error)
	State(context.Context) (history.State, error)

	// Heads returns the newest change of up to limit files after afterFile, in file order and from one snapshot.
	Heads(ctx context.Context, afterFile int64, limit int) ([]history.Row, error)
	// Changes returns up to limit changes in (after, through], in cursor order.
	Changes(ctx context.Context, after, through int64, limit int) ([]history.Row, error)
	// ChangesAt returns the changes at the given cursors, in any order.
	ChangesAt(ctx context.Context, cursors []int64) ([]history.Row, error)
	// Lineage returns the change at cursor and those before it on the same file, newest first, up to limit.
	Lineage(ctx context.Context, cursor int64, limit int) ([]history.Row, error)
	// Texts returns the sealed texts stored at the given cursors.
	Texts(ctx context.Context, cursors []int64) (map[int64][]byte, error)
	// Points returns the points of the changes at the given cursors, compacted ones included.
	Points(ctx context.Context, cursors []int64) (map[int64]history.Point, error)
	// Checkpoints returns up to limit checkpoints numbered through or lower, highest first.
	Checkpoints(ctx context.Context, through int64, limit int) ([]history.CheckpointRow, error)
	Reply(ctx context.Context, key []byte) (reply Reply, found bool, err error)

	AssetUsage(context.Context) (api.AssetUsage, error)
	Assets(ctx context.Context, afterToken []byte, limit int) ([]api.SealedAsset, error)
	Asset(ctx context.Context, token []byte) (asset api.SealedAsset, found bool, err error)
	// AssetKinds has a key for each of tokens that is in use, and says whether it is a folder's.
	AssetKinds(ctx context.Context, tokens [][]byte) (isFolder map[string]bool, err error)
	// AssetBlob reads a header and its content from one snapshot.
	AssetBlob(ctx context.Context, token []byte) (asset api.AssetBlob, found bool, err error)
	// AssetSize returns what an asset counts against the quota.
	AssetSize(ctx context.Context, token []byte) (int64, error)
	// RetiredAssets returns up to limit of those numbered above after, in order.
	RetiredAssets(ctx context.Context, after int64, limit int) ([]api.RetiredAsset, error)
	// AssetPoint returns the point of the newest change to the assets that is numbered through or lower.
	AssetPoint(ctx context.Context, through int64) (history.Point, error)
}

// StoreTx writes inside Update. After an error the transaction must be abandoned.
type StoreTx interface {
	StoreReader
	// Usage includes the transaction's own writes.
	Usage() Usage
	SetKeys(context.Context, keys.Record) error
	SetState(context.Context, history.State) error
	// Append adds changes, makes each file's last its head and stores the texts that they bring.
	Append(ctx context.Context, changes []history.Row, texts []history.TextRow) error
	// ReplaceText stores the same text in another way.
	ReplaceText(context.Context, history.TextRow) error
	AddCheckpoint(context.Context, history.CheckpointRow) error
	// AddReply also forgets, now and then, the replies that have expired.
	AddReply(context.Context, Reply) error
	// AddAsset stores an asset and counts size against the quota.
	AddAsset(ctx context.Context, asset api.AssetBlob, size int64) error
	// LogAssetChange returns the number that it gives the change.
	LogAssetChange(ctx context.Context, tag []byte) (int64, error)
	// RetireAsset sets an asset aside under number. It still counts against the quota.
	RetireAsset(ctx context.Context, token []byte, number, size int64, at time.Time) error
	// RestoreAsset undoes RetireAsset.
	RestoreAsset(ctx context.Context, number int64, at time.Time) error
	// DiscardAsset undoes AddAsset.
	DiscardAsset(ctx context.Context, token []byte, size int64) error
	// Compact returns how many changes and retired assets it dropped.
	Compact(context.Context, Compaction) (changes, assets int64, err error)
}

// Usage is what a workspace stores beside the contents of its assets.
type Usage struct {
	// NoteBytes is the stored size of its notes, their history, its checkpoints and its replies.
	NoteBytes, NoteLimit int64
	// AssetRows counts its assets and folders, retired ones included.
	AssetRows int64
}

// Compaction is what to drop.
type Compaction struct {
	// Changes and Texts are cursors. The changes' points are kept.
	Changes, Texts []int64
	// Before is in Unix milliseconds. Replies given and assets retired before it are dropped.
	Before int64
}

// Reply is the stored outcome of a request that had an idempotency key.
type Reply struct {
	Key, Fingerprint, Sealed []byte
	At                       int64 // Unix milliseconds
	// ExpiresAt is 0 for a reply that is kept until a compaction.
	ExpiresAt int64
}
