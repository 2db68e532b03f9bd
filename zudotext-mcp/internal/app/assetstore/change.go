// Package assetstore holds the rules by which a workspace adds, retires and restores assets that it cannot read.
package assetstore

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/retry"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/history"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/keys"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

// Change is a request on its way into the store. Plan and then Save run under the write lock.
type Change struct {
	remove  *api.AssetRemoval
	add     *api.NewAsset
	restore int64
	reply   ports.Reply
	expires bool

	// Plan finds the rest.
	repeated    bool
	removedSize int64
	newFolders  []api.AssetName
}

func (c *Change) isFolder() bool { return len(c.add.Blob) == 0 }

func (c *Change) size() int64 { return int64(max(0, len(c.add.Blob)-keys.Overhead)) }

// Plan refuses the change or readies it, and writes nothing.
func (c *Change) Plan(ctx context.Context, store ports.StoreTx) (err error) {
	if _, c.repeated, err = retry.Find(ctx, store, c.reply); err != nil || c.repeated {
		return err
	}
	if c.remove != nil {
		if err := c.planRemoval(ctx, store); err != nil {
			return err
		}
	}
	if c.add == nil {
		return nil
	}
	if err := c.planPath(ctx, store); err != nil {
		return err
	}
	switch {
	case c.restore != 0:
		err = c.checkRetired(ctx, store)
	case c.remove != nil && c.remove.Moved:
		if c.size() != c.removedSize {
			return fault.New(code.Validation, "a moved asset must keep its size")
		}
	default:
		return c.checkQuota(ctx, store, c.size(), 1+len(c.newFolders))
	}
	// A restored or moved asset is counted already.
	if err != nil || len(c.newFolders) == 0 {
		return err
	}
	return c.checkQuota(ctx, store, 0, len(c.newFolders))
}

func (c *Change) planRemoval(ctx context.Context, store ports.StoreReader) error {
	asset, found, err := store.Asset(ctx, c.remove.Token)
	if err != nil {
		return err
	}
	if !found || asset.Version() != c.remove.Version {
		return fault.New(code.VersionConflict, "someone else has just replaced or removed it, and nothing was written; try again")
	}
	c.removedSize, err = store.AssetSize(ctx, c.remove.Token)
	return err
}

func (c *Change) planPath(ctx context.Context, store ports.StoreReader) error {
	tokens := [][]byte{c.add.Token}
	for _, folder := range c.add.Folders {
		tokens = append(tokens, folder.Token)
	}
	kinds, err := store.AssetKinds(ctx, tokens)
	if err != nil {
		return err
	}
	if c.remove != nil {
		delete(kinds, string(c.remove.Token))
	}
	for _, folder := range c.add.Folders {
		switch isFolder, found := kinds[string(folder.Token)]; {
		case !found:
			c.newFolders = append(c.newFolders, folder)
		case !isFolder:
			return fault.New(code.AlreadyExists, "a folder in the path is already an asset; choose another path")
		}
	}
	if _, taken := kinds[string(c.add.Token)]; taken {
		return fault.New(code.AlreadyExists, "the path is taken, and only the owner can replace an asset; choose another path")
	}
	return nil
}

func (c *Change) checkRetired(ctx context.Context, store ports.StoreReader) error {
	next, err := store.RetiredAssets(ctx, c.restore-1, 1)
	if err == nil && (len(next) == 0 || next[0].Number != c.restore || string(next[0].Token) != string(c.add.Token)) {
		return fault.New(code.NotFound, "that content has just been restored or compacted away")
	}
	return err
}

// A name takes up to this much of the disk whatever its content, so the quota bounds their number too.
const (
	quotaBytesPerName = 2 << 10
	leastNames        = 16
)

func (c *Change) checkQuota(ctx context.Context, store ports.StoreTx, size int64, names int) error {
	usage, err := store.AssetUsage(ctx)
	if err != nil {
		return err
	}
	quota, held := usage.QuotaBytes+usage.AddonBytes, store.Usage().AssetRows
	var reason string
	switch left, mostNames := usage.Room(), max(quota/quotaBytesPerName, leastNames); {
	case left <= 0:
		reason = "the asset quota is used up"
	case size > left:
		reason = fmt.Sprintf("the upload is %d bytes and %d remain of the asset quota", size, left)
	case held+int64(names) > mostNames:
		reason = fmt.Sprintf("the asset quota allows %d assets and folders, and this would add %d to %d", mostNames, names, held)
	default:
		return nil
	}
	return fault.New(code.QuotaExceeded, "%s; raise it with `zudotext-sync quota set`, "+
		"or free replaced and removed assets with `zudotext-mcp compact`", reason).
		WithInt("usedBytes", usage.UsedBytes).WithInt("quotaBytes", quota)
}

// Save writes what Plan has accepted.
func (c *Change) Save(ctx context.Context, tx ports.StoreTx) error {
	if c.repeated {
		return nil
	}
	now, tag := time.Now(), make([]byte, history.TagBytes)
	_, _ = rand.Read(tag) // never fails
	number, err := tx.LogAssetChange(ctx, tag)
	switch {
	case err != nil || c.remove == nil:
	case c.remove.Moved:
		err = tx.DiscardAsset(ctx, c.remove.Token, c.removedSize)
	default:
		err = tx.RetireAsset(ctx, c.remove.Token, number, c.removedSize, now)
	}
	if err == nil && c.add != nil {
		err = c.saveAdded(ctx, tx, now)
	}
	if err != nil {
		return err
	}
	c.reply.At = now.UnixMilli()
	if c.expires {
		c.reply.ExpiresAt = retry.Expiry(c.reply.At)
	}
	return tx.AddReply(ctx, c.reply)
}

func (c *Change) saveAdded(ctx context.Context, tx ports.StoreTx, now time.Time) error {
	for _, folder := range c.newFolders {
		marker := api.SealedAsset{AssetName: folder, IsFolder: true, ModifiedAt: now}
		if err := tx.AddAsset(ctx, api.AssetBlob{SealedAsset: marker}, 0); err != nil {
			return err
		}
	}
	if c.restore != 0 {
		return tx.RestoreAsset(ctx, c.restore, now)
	}
	asset := api.SealedAsset{AssetName: c.add.AssetName, IsFolder: c.isFolder(), ModifiedAt: now}
	return tx.AddAsset(ctx, api.AssetBlob{SealedAsset: asset, Blob: c.add.Blob}, c.size())
}
