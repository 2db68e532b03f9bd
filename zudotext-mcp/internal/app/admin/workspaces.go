package admin

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

// MaxQuotaBytes is 1 PiB, which keeps sums exact in JSON.
const MaxQuotaBytes = 1 << 50

// FindWorkspace returns one workspace, or NOT_FOUND.
func FindWorkspace(ctx context.Context, registry ports.Registry, id string) (ports.WorkspaceInfo, error) {
	id, err := registry.StoredID(ctx, id)
	if err != nil {
		return ports.WorkspaceInfo{}, err
	}
	all, err := registry.Workspaces(ctx)
	if err != nil {
		return ports.WorkspaceInfo{}, err
	}
	at := slices.IndexFunc(all, func(info ports.WorkspaceInfo) bool { return info.ID == id })
	if at < 0 {
		return ports.WorkspaceInfo{}, fault.New(code.NotFound, "there is no workspace %.100q; `zudotext-sync workspace list` shows what there is", id)
	}
	return all[at], nil
}

// SetQuota changes a workspace's quotas. One below what is in use soft-locks the workspace and deletes nothing.
func SetQuota(ctx context.Context, registry ports.Registry, workspace string, change ports.QuotaChange) error {
	if change == (ports.QuotaChange{}) {
		return fault.New(code.Validation, "there is nothing to set; give --bytes, --addon, --notes or --plan")
	}
	for _, size := range []*int64{change.QuotaBytes, change.AddonBytes, change.NoteLimit} {
		if size != nil && (*size < 0 || *size > MaxQuotaBytes) {
			return fault.New(code.Validation, "a quota must be between 0 and 1PiB")
		}
	}
	if change.Plan != nil {
		if err := checkLabel("plan", *change.Plan); err != nil {
			return err
		}
	}
	return registry.SetQuota(ctx, workspace, change)
}

// Copy is one workspace to be copied, and the id that it will have.
type Copy struct {
	ID, NewID string
	uid       []byte
}

// PlanCopy lists the copies that take one workspace or, if only is empty, all of them out of a database.
func PlanCopy(ctx context.Context, from ports.Registry, only, newID string) ([]Copy, error) {
	sources, err := from.Workspaces(ctx)
	if err == nil && only != "" {
		sources = make([]ports.WorkspaceInfo, 1)
		sources[0], err = FindWorkspace(ctx, from, only)
	}
	switch {
	case err != nil:
		return nil, err
	case len(sources) == 0:
		return nil, fault.New(code.NotFound, "the database named by --from holds no workspace")
	case len(sources) > 1 && newID != "":
		return nil, fault.New(code.Validation, "--as renames one workspace, and the source holds %d; choose one with --workspace", len(sources))
	}
	plan := make([]Copy, len(sources))
	for i, source := range sources {
		plan[i] = Copy{ID: source.ID, NewID: cmp.Or(newID, only, source.ID), uid: source.UID}
	}
	return plan, nil
}

// CheckTarget refuses the whole plan if any copy would meet a workspace that is already there.
func CheckTarget(ctx context.Context, to ports.Registry, plan []Copy) error {
	present, err := to.Workspaces(ctx)
	if err != nil {
		return err
	}
	for _, step := range plan {
		for _, other := range present {
			if bytes.Equal(other.UID, step.uid) {
				return fault.New(code.AlreadyExists, "the target already holds workspace %q, as %q, and a copy never merges or replaces; "+
					"choose other workspaces with --workspace, or another target", step.ID, other.ID)
			}
			if other.ID == step.NewID {
				return fault.New(code.AlreadyExists, "the target has another workspace called %q; give the copy a free id with --as", other.ID)
			}
		}
	}
	return nil
}
