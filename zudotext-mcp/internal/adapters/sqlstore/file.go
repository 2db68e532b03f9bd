package sqlstore

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
)

// The methods in this file are about a SQLite database's file.

// Embedded returns the workspace that the file was opened for, creating it in an empty file.
// A file with one workspace yields it under any id, so that a backup opens whatever it has been named.
func (db *DB) Embedded(ctx context.Context, id string) (*Store, error) {
	ids, err := db.WorkspaceIDs(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 1:
		id = ids[0]
	case len(ids) == 0:
		if store, err := db.CreateWorkspace(ctx, id); fault.CodeOf(err) != code.AlreadyExists {
			return store, err
		}
	}
	return db.Workspace(ctx, id)
}

// StoredID returns the id under which the workspace called id is stored. That is id itself, except that the only
// workspace in the file NAME.db also answers to NAME, as it does when embedded: a backup is restored by naming its file.
func (db *DB) StoredID(ctx context.Context, id string) (string, error) {
	if filepath.Base(db.file()) != id+".db" {
		return id, nil
	}
	ids, err := db.WorkspaceIDs(ctx)
	if len(ids) == 1 {
		id = ids[0]
	}
	return id, err
}

// CopyTo writes a consistent copy of the database, which others may be using, to path: an empty file that the caller has made.
func (db *DB) CopyTo(ctx context.Context, path string) error {
	// An absolute path cannot be mistaken for a file: URI.
	path, err := filepath.Abs(path)
	if err != nil {
		return fault.Wrap(err, code.IO, "cannot find the working folder: %v", err)
	}
	_, err = db.exec(ctx, "VACUUM INTO $1", path)
	return err
}

// CheckRoomToShrink fails unless the disk has the space that Shrink needs: a working copy, and as much again of log.
func (db *DB) CheckRoomToShrink(ctx context.Context) error {
	var size uint64
	if _, err := db.queryRow(ctx, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", nil, &size); err != nil {
		return err
	}
	folder := filepath.Dir(db.file())
	if free, err := freeBytes(folder); err == nil && free < 2*size {
		return fault.New(code.IO, "compacting needs %s free in %s, twice the database's size, and there is %s; "+
			"nothing was dropped. Free some space and retry", humanize.IBytes(2*size), folder, humanize.IBytes(free))
	}
	return nil
}

// Shrink follows a compaction. It gives the space of dropped rows back to the file system, and with it their remains.
func (db *DB) Shrink(ctx context.Context) error {
	_, err := db.exec(ctx, "VACUUM")
	return db.finishShrinking(ctx, err)
}

// finishShrinking is given the outcome of the vacuum.
func (db *DB) finishShrinking(ctx context.Context, err error) error {
	if err == nil {
		err = db.EmptyJournal(ctx)
	}
	if err != nil {
		return fault.New(code.IO, "the history is dropped, but its remains are still in the database's files (%v); "+
			"run the same command again to remove them", cmp.Or(fault.RootCause(err), err))
	}
	return nil
}

// EraseOldKey follows a change of password. It removes the replaced key record from a SQLite database's files.
func (db *DB) EraseOldKey(ctx context.Context) error {
	if db.file() == "" {
		return nil
	}
	if err := cmp.Or(db.removeFormat1Copy(), db.EmptyJournal(ctx)); err != nil {
		return fault.New(code.IO, "the password is changed, but the old one still opens a copy of the database's files (%v); "+
			"run passwd again, with the new password, to end that", cmp.Or(fault.RootCause(err), err))
	}
	return nil
}

// file is the path of a SQLite database on disk, or empty.
func (db *DB) file() string {
	if engine, ok := db.engine.(*sqliteEngine); ok {
		return engine.path
	}
	return ""
}

// CheckPages returns what SQLite finds wrong with the file's structure.
func (db *DB) CheckPages(ctx context.Context) ([]string, error) {
	findings, err := collect(ctx, db.rows, "PRAGMA integrity_check(20)", nil, scanText)
	if len(findings) == 1 && findings[0] == "ok" {
		return nil, err
	}
	return findings, err
}
