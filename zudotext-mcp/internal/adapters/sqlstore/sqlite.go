package sqlstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/zipnativemcpand/mcp-servers/mcpkit/fault"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
)

const busyTimeout = 30 * time.Second

// sqliteEngine reads through a pool and writes through one connection, so that writers in this process
// queue on a mutex instead of polling the file's lock.
type sqliteEngine struct {
	pool    *sql.DB
	dialect *dialect
	path    string // empty if the database is in memory
	watch   *watch
	logged  bool // it is open, and has a write-ahead log

	// checkpointing is held while the log is copied. Whoever waits for both takes it before writing.
	checkpointing sync.Mutex

	writing sync.Mutex
	conn    *sql.Conn
	writer  *statements
}

// OpenSQLite opens the database at path, creating it for the owner alone if need be.
func OpenSQLite(ctx context.Context, path string, options ...Option) (*DB, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fault.New(code.IO, "cannot create the database (%v); check that its folder exists and is writable", err)
	}
	return openSQLite(ctx, path, urlPath(path), url.Values{}, options)
}

// urlPath spells an absolute path for a file: URL.
func urlPath(path string) string { return "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

func sqliteURL(name string, parameters url.Values) string {
	location := url.URL{Scheme: "file", Path: name, RawQuery: parameters.Encode()}
	return location.String()
}

// OpenMemory opens a new database that lasts until it is closed and touches no file.
func OpenMemory(ctx context.Context) (*DB, error) {
	// The connections of one process share a memdb whose name starts with a slash.
	return openSQLite(ctx, "", "/"+rand.Text(), url.Values{"vfs": {"memdb"}}, nil)
}

func openSQLite(ctx context.Context, path, name string, parameters url.Values, options []Option) (*DB, error) {
	_, _ = sqlite.Fdatasync(true) // as durable as fsync and quicker; fullfsync covers macOS, which lacks it
	parameters["_pragma"] = []string{
		fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()),
		"synchronous(FULL)", "fullfsync(ON)", "secure_delete(FAST)", "cell_size_check(ON)", "trusted_schema(OFF)",
		"journal_size_limit(8388608)", fmt.Sprintf("wal_autocheckpoint(%d)", overduePages),
	}
	pool, err := sql.Open("sqlite", sqliteURL(name, parameters))
	if err != nil {
		return nil, explainSQLite(err)
	}
	connections := 1 + min(max(runtime.GOMAXPROCS(0), 4), 8)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)

	engine := &sqliteEngine{pool: pool, path: path, dialect: &dialect{
		bytes: "BLOB", clustered: "WITHOUT ROWID", randomTag: "randomblob(8)", lockSchema: "SELECT 1",
		tables:  "SELECT name FROM sqlite_schema WHERE type = 'table'",
		explain: explainSQLite,
	}}
	reads := &statements{on: pool}
	db := &DB{rows: rows{querier: reads, dialect: engine.dialect}, engine: engine}
	err = db.migrate(ctx, options, func() error { return db.useWAL(ctx) })
	if err == nil && path != "" {
		_, err = db.WorkspaceIDs(ctx) // the first read in WAL mode makes the log's files
	}
	if err == nil && path != "" {
		engine.watch, err = startWatch(path)
		reads.watch, engine.logged = engine.watch, true
	}
	if err != nil {
		return nil, errors.Join(explainSQLite(err), db.Close())
	}
	return db, nil
}

// createPrivate makes an empty file with mode 0600, which SQLite then gives to its WAL too.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // the owner chose the path
	if err != nil {
		return err
	}
	return file.Close()
}

// useWAL retries because SQLite does not wait for the lock that changing the journal mode needs.
func (db *DB) useWAL(ctx context.Context) error {
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.exec(ctx, "PRAGMA journal_mode = WAL")
		if sqliteResult(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func (e *sqliteEngine) transact(ctx context.Context, work func(rows) error) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	if err := e.watch.checkWrite(); err != nil {
		return err
	}
	if e.conn == nil {
		conn, err := e.pool.Conn(ctx)
		if err != nil {
			return explainSQLite(err)
		}
		e.conn, e.writer = conn, &statements{on: conn}
	}
	tx := rows{querier: e.writer, dialect: e.dialect}
	if _, err := tx.exec(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			// This fails only if SQLite has rolled back already, as it does on a full disk.
			_, _ = tx.exec(context.WithoutCancel(ctx), "ROLLBACK")
		}
	}()
	if err := work(tx); err != nil {
		return err
	}
	if _, err := tx.exec(ctx, "COMMIT"); err != nil {
		return err
	}
	committed = true
	e.checkpointIfDue(tx)
	return e.watch.checkWrite()
}

func (e *sqliteEngine) close() error {
	e.checkpointing.Lock()
	defer e.checkpointing.Unlock()
	e.writing.Lock()
	defer e.writing.Unlock()
	if err := e.watch.checkWrite(); err != nil && !e.watch.onlyLostLog() {
		return err // closing would copy this log into, or delete the log of, whatever is there now
	}
	if e.conn != nil {
		_ = e.conn.Close() // only hands it back to the pool
	}
	return explainSQLite(errors.Join(e.pool.Close(), e.watch.close()))
}

// statements prepares each query once. Preparing costs SQLite more than running most of them.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	watch    *watch   // nil inside a transaction, which is checked as a whole
	prepared sync.Map // query to *sql.Stmt
}

func (s *statements) get(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := cmp.Or(ctx.Err(), s.watch.checkRead()); err != nil {
		return nil, err
	}
	known, ok := s.prepared.Load(query)
	if !ok {
		statement, err := s.on.PrepareContext(context.WithoutCancel(ctx), query)
		if err != nil {
			return nil, err
		}
		if known, ok = s.prepared.LoadOrStore(query, statement); ok {
			_ = statement.Close()
		}
	}
	statement, _ := known.(*sql.Stmt)
	return statement, nil
}

// Statements are short, so cancellation is checked between them: watching during one costs two goroutines.

func (s *statements) ExecContext(ctx context.Context, query string, values ...any) (sql.Result, error) {
	statement, err := s.get(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.WithoutCancel(ctx), values...)
}

func (s *statements) QueryContext(ctx context.Context, query string, values ...any) (*sql.Rows, error) {
	statement, err := s.get(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.WithoutCancel(ctx), values...)
}
