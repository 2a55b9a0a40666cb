package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
)

// A database is one connection to a history.
type database struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	payees     payees

	path    string // empty if no other process uses it
	written bool
	warn    func(string)
	skip    func() // if set, it is told of each bad row, and the reading goes on
}

// scratch names a database that is gone when it is closed, and is in memory while it is small.
const scratch = "file:?_pragma=journal_mode(memory)&_pragma=cache_size(-32000)"

func fileURI(path string, wait time.Duration) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	// The slash is for Windows: file:///C:/...
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return fmt.Sprintf("%s?_pragma=busy_timeout(%d)&_pragma=cell_size_check(on)", &uri, wait.Milliseconds())
}

// connect calls f with an open database.
func connect(uri string, warn func(string), f func(*database) error) error {
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	h := &database{conn: conn, statements: map[string]*sql.Stmt{}, warn: warn}
	defer func() {
		for _, statement := range h.statements {
			_ = statement.Close()
		}
	}()
	return f(h)
}

func (h *database) script(text string) error {
	_, err := h.conn.ExecContext(context.Background(), text)
	return err
}

func (h *database) transact(begin string, f func() error) error {
	if err := h.script(begin); err != nil {
		return err
	}
	err := f()
	if err == nil {
		err = h.script("COMMIT")
	}
	if err != nil {
		_ = h.script("ROLLBACK") // SQLite has often done so itself
	}
	return err
}

// read runs f on one consistent state of the history.
func (h *database) read(f func() error) error { return h.transact("BEGIN", f) }

// write makes all of f's changes, or with an error none.
func (h *database) write(f func() error) error {
	if err := h.transact("BEGIN IMMEDIATE", f); err != nil {
		h.payees = payees{} // it may hold ids that were rolled back
		return err
	}
	h.written = true
	seal(h.path)
	return nil
}

// eachInSteps writes each item. Each transaction is short, and lets any Pi go
// first that is waiting to record a run.
func eachInSteps[T any](h *database, items []T, write func(T) error) error {
	const length = 250 * time.Millisecond
	for len(items) > 0 {
		giveWay(h.path)
		err := h.write(func() (err error) {
			for began := time.Now(); err == nil && len(items) > 0 && time.Since(began) < length; items = items[1:] {
				err = write(items[0])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *database) prepare(query string) (statement *sql.Stmt, err error) {
	if statement = h.statements[query]; statement == nil {
		if statement, err = h.conn.PrepareContext(context.Background(), query); err == nil {
			h.statements[query] = statement
		}
	}
	return statement, err
}

// change runs a statement, and returns how many rows it changed.
func (h *database) change(query string, args ...any) (int, error) {
	statement, err := h.prepare(query) //nolint:sqlclosecheck // connect closes it
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

func (h *database) exec(query string, args ...any) error {
	_, err := h.change(query, args...)
	return err
}

// each calls row for every row of a query's result, after scanning it into dest.
func (h *database) each(query string, args, dest []any, row func() error) error {
	statement, err := h.prepare(query) //nolint:sqlclosecheck // connect closes it
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if rows.Scan(dest...) != nil {
			err = h.badRow()
		} else {
			err = row()
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

// badRow has the history rebuilt. The rebuilding passes over that row alone.
func (h *database) badRow() error {
	if h.skip == nil {
		return errDamaged
	}
	h.skip()
	return nil
}

// one scans a query's only row into dest, which it leaves alone if there is none.
func (h *database) one(query string, args []any, dest ...any) error {
	return h.each(query, args, dest, func() error { return nil })
}

// column returns the values of a query for one column.
func column[T any](h *database, query string, args ...any) (values []T, err error) {
	var v T
	err = h.each(query, args, []any{&v}, func() error {
		values = append(values, v)
		return nil
	})
	return values, err
}

func (h *database) note(topic string) (text string, err error) {
	err = h.one("SELECT text FROM notes WHERE topic = ?", []any{topic}, &text)
	return text, err
}

func (h *database) setNote(topic, text string) error {
	return h.exec("REPLACE INTO notes VALUES (?, ?)", topic, text)
}

func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, e.Code()&0xff)
}

// millis returns a time as it is stored, which is 0 for none.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func timeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
