package sqlstore

import (
	"os"
	"path/filepath"
	"testing"
)

const pageBytes = 4096

// growing is a database whose commits each add about 100 pages.
type growing struct {
	*testing.T
	db     *DB
	engine *sqliteEngine
}

func newGrowing(t *testing.T) growing {
	db, err := OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "sync.db"))
	if err != nil {
		t.Fatal(err)
	}
	engine, _ := db.engine.(*sqliteEngine)
	g := growing{t, db, engine}
	t.Cleanup(func() { g.must(db.Close()) })
	_, err = db.exec(t.Context(), "CREATE TABLE filler (data BLOB)")
	g.must(err)
	return g
}

func (g growing) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g growing) commit() {
	g.must(g.db.transact(g.Context(), func(tx rows) error {
		_, err := tx.exec(g.Context(), "INSERT INTO filler VALUES (zeroblob($1))", 100*pageBytes)
		return err
	}))
}

func (g growing) pagesIn(suffix string) int64 {
	info, err := os.Stat(g.engine.path + suffix)
	g.must(err)
	return info.Size() / pageBytes
}

func TestTheLogIsCopiedAndStartsOver(t *testing.T) {
	g := newGrowing(t)
	for range 50 {
		g.commit()
		g.engine.checkpointing.Lock() // waits for the copy, if there is one
		log := g.pagesIn("-wal")
		g.engine.checkpointing.Unlock()
		if log > checkpointPages+200 {
			t.Fatalf("the log has %d pages", log)
		}
	}
	if copied := g.pagesIn(""); copied < 4000 {
		t.Errorf("the database has %d pages of 5000", copied)
	}
}

func TestCommitsCopyTheLogOnlyWhenItIsOverdue(t *testing.T) {
	g := newGrowing(t)
	g.engine.checkpointing.Lock() // as if a copy were taking long
	defer g.engine.checkpointing.Unlock()
	for before := g.pagesIn(""); g.pagesIn("") == before; g.commit() {
		if log := g.pagesIn("-wal"); log > overduePages+200 {
			t.Fatalf("the log has %d pages", log)
		}
	}
	if log := g.pagesIn("-wal"); log < overduePages {
		t.Errorf("a commit copied a log of %d pages", log)
	}
}

// The watch must not take a copy that runs beside reads and commits for someone's overwriting the file.
func TestReadsAndCommitsGoOnBesideACopy(t *testing.T) {
	g := newGrowing(t)
	for want := 1; want <= 100; want++ {
		g.commit()
		var got int
		_, err := g.db.queryRow(t.Context(), "SELECT COUNT(*) FROM filler", nil, &got)
		if err != nil || got != want {
			t.Fatalf("%d rows after %d commits: %v", got, want, err)
		}
	}
	g.must(g.db.EmptyJournal(t.Context()))
	if log := g.pagesIn("-wal"); log != 0 {
		t.Errorf("the emptied log has %d pages", log)
	}
}
