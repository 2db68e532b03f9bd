package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/api"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/keys"
)

func (r reader) AssetUsage(ctx context.Context) (api.AssetUsage, error) {
	var usage api.AssetUsage
	err := r.workspaceRow(ctx, `SELECT plan, quota_bytes, addon_bytes, used_bytes FROM workspaces WHERE number = $1`,
		&usage.Plan, &usage.QuotaBytes, &usage.AddonBytes, &usage.UsedBytes)
	return usage, err
}

const selectAssets = `SELECT token, header, is_folder, created_at FROM assets WHERE workspace = $1 AND `

func scanAsset(row *sql.Rows, asset *api.SealedAsset) error { return scanAssetAnd(row, asset) }

func scanAssetAnd(row *sql.Rows, asset *api.SealedAsset, more ...any) error {
	var at int64
	err := row.Scan(append(args{(*owned)(&asset.Token), (*owned)(&asset.Header), &asset.IsFolder, &at}, more...)...)
	asset.ModifiedAt = time.UnixMilli(at).UTC()
	return err
}

func (r reader) Assets(ctx context.Context, afterToken []byte, limit int) ([]api.SealedAsset, error) {
	if len(afterToken) == 0 {
		afterToken = []byte{0} // before every token, and not NULL
	}
	return collect(ctx, r.rows, selectAssets+`token > $2 ORDER BY token LIMIT $3`, args{r.workspace, afterToken, limit}, scanAsset)
}

func (r reader) Asset(ctx context.Context, token []byte) (api.SealedAsset, bool, error) {
	found, err := collect(ctx, r.rows, selectAssets+`token = $2`, args{r.workspace, token}, scanAsset)
	if err != nil || len(found) == 0 {
		return api.SealedAsset{}, false, err
	}
	return found[0], true, nil
}

func (r reader) AssetKinds(ctx context.Context, tokens [][]byte) (map[string]bool, error) {
	isFolder := map[string]bool{}
	return isFolder, inBatches(r.workspace, tokens, func(list string, values args) error {
		return r.queryRows(ctx, `SELECT token, is_folder FROM assets WHERE workspace = $1 AND token IN `+list, values, func(row *sql.Rows) error {
			var token owned
			var folder bool
			err := row.Scan(&token, &folder)
			isFolder[string(token)] = folder
			return err
		})
	})
}

const fromAssetWithBlob = ` FROM assets a LEFT JOIN asset_blobs b ON b.workspace = a.workspace AND b.token = a.token
	WHERE a.workspace = $1 AND a.token = $2`

func (r reader) AssetBlob(ctx context.Context, token []byte) (asset api.AssetBlob, found bool, _ error) {
	err := r.queryRows(ctx, `SELECT a.token, a.header, a.is_folder, a.created_at, b.sealed`+fromAssetWithBlob,
		args{r.workspace, token}, func(row *sql.Rows) error {
			found = true
			return scanAssetAnd(row, &asset.SealedAsset, (*owned)(&asset.Blob))
		})
	return asset, found, err
}

func (r reader) AssetSize(ctx context.Context, token []byte) (int64, error) {
	var sealed int64
	_, err := r.queryRow(ctx, `SELECT length(sealed) FROM asset_blobs WHERE workspace = $1 AND token = $2`,
		args{r.workspace, token}, &sealed)
	return max(0, sealed-keys.Overhead), err
}

func (w writer) AddAsset(ctx context.Context, asset api.AssetBlob, size int64) error {
	var isFolder int64
	if asset.IsFolder {
		isFolder = 1
	}
	w.tally.AssetRows++
	_, err := w.exec(ctx, `INSERT INTO assets (workspace, token, is_folder, created_at, header) VALUES ($1, $2, $3, $4, $5)`,
		w.workspace, asset.Token, isFolder, asset.ModifiedAt.UnixMilli(), asset.Header)
	if err != nil || asset.IsFolder {
		return err
	}
	if _, err := w.exec(ctx, `INSERT INTO asset_blobs (workspace, token, sealed) VALUES ($1, $2, $3)`, w.workspace, asset.Token, asset.Blob); err != nil {
		return err
	}
	return w.addUsedBytes(ctx, size)
}

func (w writer) DiscardAsset(ctx context.Context, token []byte, size int64) error {
	if err := w.deleteAsset(ctx, token); err != nil {
		return err
	}
	w.tally.AssetRows--
	return w.addUsedBytes(ctx, -size)
}

func (w writer) deleteAsset(ctx context.Context, token []byte) error {
	_, err := w.exec(ctx, `DELETE FROM assets WHERE workspace = $1 AND token = $2`, w.workspace, token)
	if err == nil {
		_, err = w.exec(ctx, `DELETE FROM asset_blobs WHERE workspace = $1 AND token = $2`, w.workspace, token)
	}
	return err
}

func (w writer) addUsedBytes(ctx context.Context, size int64) error {
	_, err := w.exec(ctx, `UPDATE workspaces SET used_bytes = used_bytes + $2 WHERE number = $1`, w.workspace, size)
	return err
}
