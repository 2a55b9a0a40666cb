// Package database is a thin layer over one SQLite connection. It binds and scans
// Go values, keeps prepared statements, and tells damage from other errors. It
// knows nothing of the history's tables.
package database

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// A DB is one connection. It is not for use by several goroutines at once.
type DB struct {
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	shared     bool      // other processes may be waiting for it
	writeBegan time.Time // of the open transaction
	written    bool
}

// Open opens a file that exists. It waits for another process's lock for the given time.
func Open(path string, wait time.Duration) (*DB, error) {
	// SQLite would make a file that is missing, and let everyone read it.
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	// An absolute path cannot be taken for a URI.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	db, err := open(absolute)
	if err != nil {
		return nil, err
	}
	db.shared = wait > 0
	if err := db.Script(fmt.Sprintf("PRAGMA busy_timeout = %d; PRAGMA cell_size_check = on", wait.Milliseconds())); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// OpenScratch opens a database that is gone when it is closed, and is in memory while it is small.
func OpenScratch() (*DB, error) {
	return open("file:?_pragma=journal_mode(memory)&_pragma=cache_size(-24000)")
}

func open(name string) (*DB, error) {
	// The driver sets aside this much address space, which counts against a limit such as ulimit -v.
	const mostMemory = 128 << 20
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), mostMemory), name)
	if err != nil {
		return nil, err
	}
	return &DB{conn: conn, statements: map[string]*sqlite3.Stmt{}}, nil
}

// Close closes the connection, and rolls back any open transaction.
func (db *DB) Close() {
	for _, statement := range db.statements {
		_ = statement.Close() // Its error is that of its last use, which was returned then.
	}
	_ = db.conn.Close()
}

// EnableChecksums has SQLite keep a checksum in each page, and check it at each read.
func (db *DB) EnableChecksums() error { return db.conn.EnableChecksums("main") }

// HasChecksums reports whether pages are being checked. One bit in the file's header turns that off.
func (db *DB) HasChecksums() (bool, error) {
	var on string
	err := db.One("PRAGMA checksum_verification", nil, &on)
	return on == "1", err
}

// Script runs statements that have no arguments.
func (db *DB) Script(sql string) error { return db.conn.Exec(sql) }

// Exec runs one statement.
func (db *DB) Exec(query string, args ...any) error {
	statement, err := db.prepare(query, args)
	if err != nil {
		return err
	}
	return statement.Exec()
}

// Each scans each row of a query's result into dest, and then calls visit. The same
// query must not be run again from within visit.
func (db *DB) Each(query string, args, dest []any, visit func() error) error {
	statement, err := db.prepare(query, args)
	if err != nil {
		return err
	}
	defer func() { _ = statement.Reset() }()
	for statement.Step() {
		if err := scan(statement, dest); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return statement.Err()
}

// One scans a query's only row into dest, which it leaves alone if there is none.
func (db *DB) One(query string, args []any, dest ...any) error {
	return db.Each(query, args, dest, func() error { return nil })
}

// Column returns the values of a query for one column.
func Column[T any](db *DB, query string, args ...any) ([]T, error) {
	var values []T
	var value T
	err := db.Each(query, args, []any{&value}, func() error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// HasTable reports whether the database has a table of the given name.
func (db *DB) HasTable(name string) (bool, error) {
	var has bool
	err := db.One("SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ?", []any{name}, &has)
	return has, err
}

func (db *DB) prepare(query string, args []any) (*sqlite3.Stmt, error) {
	statement := db.statements[query]
	if statement == nil {
		var err error
		statement, _, err = db.conn.Prepare(query)
		if err != nil {
			return nil, err
		}
		db.statements[query] = statement
	}
	return statement, bind(statement, args)
}

// IsBusy reports whether another process held the database for too long.
func IsBusy(err error) bool { return errors.Is(err, sqlite3.BUSY) }

// IsUnwritable reports whether the file or its directory cannot be written, or the disk is full.
func IsUnwritable(err error) bool {
	return !IsDamage(err) && hasCode(err, sqlite3.READONLY, sqlite3.CANTOPEN, sqlite3.FULL, sqlite3.IOERR, sqlite3.PERM)
}

func hasCode(err error, codes ...error) bool {
	for _, code := range codes {
		if errors.Is(err, code) {
			return true
		}
	}
	return false
}
