package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/sqlstore"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/app/admin"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/ports"
)

type workspaceCreate struct {
	database
	ID string `arg:"" help:"Letters, digits, dots, dashes and underscores. Clients give it as ZUDOTEXT_WORKSPACE_ID."`
}

func (c *workspaceCreate) Run(ctx context.Context) error {
	if err := sqlstore.CheckWorkspaceID(c.ID); err != nil {
		return err
	}
	return c.DB.with(ctx, opening{create: true}, func(db *sqlstore.DB) error {
		_, err := db.CreateWorkspace(ctx, c.ID)
		if err == nil {
			fmt.Println("created", c.ID)
		}
		return err
	})
}

type workspaceList struct{ database }

func (c *workspaceList) Run(ctx context.Context) error {
	return c.DB.with(ctx, onlyToRead(), func(db *sqlstore.DB) error {
		all, err := db.Workspaces(ctx)
		if err == nil {
			err = printWorkspaces(all...)
		}
		return err
	})
}

func printWorkspaces(all ...ports.WorkspaceInfo) error {
	table := newTable("ID\tPASSWORD\tCHANGES\tASSETS\tQUOTA\tADD-ON\tPLAN\tNOTES\tNOTE-LIMIT")
	inUnits := func(bytes int64) string {
		if bytes < 0 {
			return "-"
		}
		return humanize.IBytes(uint64(bytes))
	}
	for _, info := range all {
		password := "unset"
		if info.HasKeys {
			password = "set"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%s\t%s\t%s\n", info.ID, password, info.Head,
			inUnits(info.Assets.UsedBytes), inUnits(info.Assets.QuotaBytes), inUnits(info.Assets.AddonBytes), info.Assets.Plan,
			inUnits(info.NoteBytes), inUnits(info.NoteLimit))
	}
	return table.Flush()
}

// size is a number of bytes, with or without a unit.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	// humanize drops commas, which would make 1,5GB fifteen.
	if err != nil || bytes > admin.MaxQuotaBytes || slices.Contains(text, ',') {
		return fmt.Errorf("%q is not a size such as 500MB or 1.5GiB, of at most 1PiB", text)
	}
	*s = size(bytes)
	return nil
}

type quotaSet struct {
	database
	Workspace string  `required:"" placeholder:"ID" help:"The workspace."`
	Bytes     *size   `placeholder:"SIZE" help:"The asset quota, such as 500MB or 20GiB."`
	Addon     *size   `placeholder:"SIZE" help:"Space granted on top of it."`
	Notes     *size   `placeholder:"SIZE" help:"The limit on notes and their history, as stored."`
	Plan      *string `placeholder:"NAME" help:"The name that get_asset_usage reports."`
}

func (c *quotaSet) Run(ctx context.Context) error {
	return c.DB.with(ctx, opening{}, func(db *sqlstore.DB) error {
		change := ports.QuotaChange{
			Plan: c.Plan, QuotaBytes: (*int64)(c.Bytes), AddonBytes: (*int64)(c.Addon), NoteLimit: (*int64)(c.Notes),
		}
		if err := admin.SetQuota(ctx, db, c.Workspace, change); err != nil {
			return err
		}
		info, err := admin.FindWorkspace(ctx, db, c.Workspace)
		if err == nil {
			err = printWorkspaces(info)
		}
		return err
	})
}

type copyCommand struct {
	From      location `required:"" placeholder:"FILE|URL" help:"The database to read. It may be in use."`
	To        location `required:"" placeholder:"FILE|URL" help:"The database to add to."`
	Workspace string   `placeholder:"ID" help:"Only this workspace."`
	As        string   `placeholder:"ID" help:"Give the copy another id."`
}

func (c *copyCommand) Run(ctx context.Context) error {
	return c.From.with(ctx, onlyToRead(), func(from *sqlstore.DB) error {
		// Opening the target creates it, so whatever can be refused without it comes first.
		plan, err := admin.PlanCopy(ctx, from, c.Workspace, c.As)
		if err == nil && c.As != "" {
			err = sqlstore.CheckWorkspaceID(c.As)
		}
		if err != nil {
			return err
		}
		return c.To.with(ctx, opening{create: true}, func(to *sqlstore.DB) error {
			if err := admin.CheckTarget(ctx, to, plan); err != nil {
				return err
			}
			for _, step := range plan {
				if err := to.CopyWorkspace(ctx, from, step.ID, step.NewID); err != nil {
					return fmt.Errorf("%s was not copied: %w", step.ID, err)
				}
				fmt.Println("copied", step.ID, "as", step.NewID)
			}
			return nil
		})
	})
}
