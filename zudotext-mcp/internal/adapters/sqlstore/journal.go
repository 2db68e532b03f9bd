package sqlstore

import (
	"context"
	"fmt"
	"runtime"
	"time"
)

// This file copies SQLite's write-ahead log into the database, which SQLite calls a checkpoint.

const (
	// checkpointPages is how much of the log may wait before it is copied, beside the commits that follow.
	checkpointPages = 1000
	// overduePages is the length at which SQLite copies it inside a commit. That bounds the log if copying falls behind.
	overduePages = 16_000
	// checkpointWait is how long EmptyJournal waits for other programs' reads to end.
	checkpointWait = 10 * time.Second
)

// checkpoint returns how many pages are still to be copied, and whether another connection was in the way.
func (r rows) checkpoint(mode string) (left int64, blocked bool, _ error) {
	var pages, copied int64
	_, err := r.queryRow(context.Background(), "PRAGMA wal_checkpoint("+mode+")", nil, &blocked, &pages, &copied)
	return pages - copied, blocked, err
}

// checkpointIfDue follows a commit on writer. Left to itself, SQLite would make every workspace wait for the whole copy.
// A failure loses nothing: the pages stay in the log, and the next commit tries again.
func (e *sqliteEngine) checkpointIfDue(writer rows) {
	if !e.logged {
		return
	}
	if left, _, _ := writer.checkpoint("NOOP"); left < checkpointPages || !e.checkpointing.TryLock() {
		return
	}
	go func() {
		defer e.checkpointing.Unlock()
		if e.watch.checkWrite() != nil {
			return
		}
		_, _, _ = rows{querier: e.pool, dialect: e.dialect}.checkpoint("PASSIVE")
		// SQLite leaves the flush, which takes longest, to the pass that catches up. Only Linux reports a failed
		// write on every descriptor, so elsewhere an early flush could hide one from SQLite.
		if runtime.GOOS == "linux" {
			_ = e.watch.mainFile.Sync()
		}
		// The log starts over only once all of it is copied, so commits wait for the few pages that came meanwhile.
		e.writing.Lock()
		defer e.writing.Unlock()
		if e.watch.checkWrite() == nil {
			_, _, _ = writer.checkpoint("PASSIVE")
		}
	}()
}

// EmptyJournal removes the earlier states of rows from the database and its write-ahead log.
func (db *DB) EmptyJournal(ctx context.Context) error {
	if engine, ok := db.engine.(*sqliteEngine); ok {
		engine.checkpointing.Lock()
		defer engine.checkpointing.Unlock()
	}
	conn, err := db.pool().Conn(ctx)
	if err != nil {
		return explainSQLite(err)
	}
	defer conn.Close()
	own, uncancelled := rows{querier: conn, dialect: db.dialect}, context.WithoutCancel(ctx)
	// A checkpoint holds the write lock while it waits, so each try is short.
	if _, err := own.exec(uncancelled, "PRAGMA busy_timeout = 50"); err != nil {
		return err
	}
	defer func() {
		_, _ = own.exec(uncancelled, fmt.Sprintf("PRAGMA busy_timeout = %d", busyTimeout.Milliseconds()))
	}()
	for deadline := time.Now().Add(checkpointWait); ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if _, blocked, err := own.checkpoint("TRUNCATE"); err != nil || !blocked {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another program has kept a read or write open for %s", checkpointWait)
		}
	}
	return ctx.Err()
}
