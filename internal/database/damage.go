package database

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// ErrDamaged is for damage that SQLite itself does not notice.
var ErrDamaged = errors.New("the history is damaged")

// IsDamage reports whether an error shows that the file is not as it was written.
func IsDamage(err error) bool {
	// SQLite gives its generic error for a table or a column that is missing.
	isMissing := errors.Is(err, sqlite3.ERROR) && strings.Contains(err.Error(), "no such")
	return isMissing || hasCode(err, ErrDamaged, sqlite3.CORRUPT, sqlite3.NOTADB, sqlite3.IOERR_DATA)
}

// CheckPages reads every page that is in use.
func (db *DB) CheckPages() error {
	var verdict string
	if err := db.One("PRAGMA quick_check(1)", nil, &verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return ErrDamaged
	}
	return nil
}

// CheckTexts looks in every table for a value that ends in a zero; see scanBytes.
func (db *DB) CheckTexts() error {
	tables, err := Column[string](db, "SELECT name FROM sqlite_schema WHERE type = 'table'")
	if err != nil {
		return err
	}
	for _, table := range tables {
		columns, err := Column[string](db, "SELECT name FROM pragma_table_info(?) WHERE type IN ('TEXT', 'BLOB')", table)
		if err != nil {
			return err
		}
		zeroed := []string{"false"}
		for _, column := range columns {
			zeroed = append(zeroed, fmt.Sprintf("%[1]q != '' AND substr(CAST(%[1]q AS BLOB), -1) = x'00'", column))
		}
		var found bool
		if err := db.One(fmt.Sprintf("SELECT EXISTS (SELECT 1 FROM %q WHERE %s)", table, strings.Join(zeroed, " OR ")), nil, &found); err != nil {
			return err
		}
		if found {
			return ErrDamaged
		}
	}
	return nil
}

// A Salvage reads what it can of a database that may be damaged.
type Salvage struct {
	DB      *DB
	Damaged bool // something could not be read
}

// Each is as DB.Each, but it skips a row that is damaged, and ends without an error at a page that is.
func (s *Salvage) Each(query string, args, dest []any, visit func() error) error {
	statement, err := s.DB.prepare(query, args)
	if err != nil {
		return s.Note(err)
	}
	defer func() { _ = statement.Reset() }()
	for statement.Step() {
		if scan(statement, dest) != nil {
			s.Damaged = true
		} else if err := visit(); err != nil {
			return err
		}
	}
	return s.Note(statement.Err())
}

// EachRow visits the rows of a table in the order in which they were added. It steps
// over damaged pages, because the newest rows lie behind them and are in no backup yet.
func (s *Salvage) EachRow(table, columns string, dest []any, visit func() error) error {
	// After this many unreadable rows in a row, the rest of the table is taken to be lost.
	const mostFailures = 10_000
	var rowid int64
	dest = append([]any{&rowid}, dest...)
	for failures := 0; failures < mostFailures; failures++ {
		var visitErr error
		err := s.DB.Each("SELECT rowid, "+columns+" FROM "+table+" WHERE rowid > ?", []any{rowid}, dest, func() error {
			failures = 0
			visitErr = visit()
			return visitErr
		})
		if visitErr != nil || !IsDamage(err) {
			return err
		}
		s.Damaged = true
		// A row that could not be scanned has set rowid, and the next row may be sound.
		if !errors.Is(err, ErrDamaged) {
			rowid++
		}
	}
	return nil
}

// Note notes an error that is damage, and returns any other.
func (s *Salvage) Note(err error) error {
	if IsDamage(err) {
		s.Damaged = true
		return nil
	}
	return err
}
