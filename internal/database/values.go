package database

import (
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// Arguments and destinations may point to an int64, a uint64, a float64, a bool, a
// string, a []byte, a time.Time or a time.Duration, or be a Text. An argument may also
// be one of the plain types itself. Times and durations are stored in milliseconds,
// and the zero time as 0.

// A Text is a value that is stored as text of its own making.
type Text interface {
	Encode() string
	// Decode is given bytes that are valid only until it returns.
	Decode([]byte) error
}

func bind(statement *sqlite3.Stmt, args []any) error {
	for i, arg := range args {
		var err error
		switch v := valueOf(arg); v.kind {
		case sqlite3.INTEGER:
			err = statement.BindInt64(i+1, v.integer)
		case sqlite3.FLOAT:
			err = statement.BindFloat(i+1, v.float)
		case sqlite3.TEXT:
			// A zero at the end of a text is taken for damage.
			err = statement.BindText(i+1, strings.TrimRight(v.text, "\x00"))
		default:
			err = statement.BindBlob(i+1, arg.([]byte))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A value is an argument in the form in which it is stored.
type value struct {
	kind    sqlite3.Datatype
	integer int64
	float   float64
	text    string
}

func valueOf(arg any) value {
	switch v := arg.(type) {
	case *int64:
		return integer(*v)
	case int64:
		return integer(v)
	case int:
		return integer(int64(v))
	case *uint64:
		return integer(int64(*v))
	case *bool:
		return boolean(*v)
	case bool:
		return boolean(v)
	case *time.Time:
		return moment(*v)
	case time.Time:
		return moment(v)
	case *time.Duration:
		return integer(v.Milliseconds())
	case time.Duration:
		return integer(v.Milliseconds())
	case *float64:
		return value{kind: sqlite3.FLOAT, float: *v}
	case *string:
		return value{kind: sqlite3.TEXT, text: *v}
	case string:
		return value{kind: sqlite3.TEXT, text: v}
	case Text:
		return value{kind: sqlite3.TEXT, text: v.Encode()}
	}
	return value{kind: sqlite3.BLOB}
}

func integer(n int64) value { return value{kind: sqlite3.INTEGER, integer: n} }

func boolean(is bool) value {
	if is {
		return integer(1)
	}
	return integer(0)
}

func moment(t time.Time) value { return integer(Millis(t)) }

// Millis returns a time as it is stored.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// TimeOf returns the time that was stored as the given number.
func TimeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

// TypeOf returns the name of the SQL type under which an argument is stored.
func TypeOf(arg any) string { return valueOf(arg).kind.String() }

// Equal reports whether two lists of arguments, with no []byte among them, would be stored alike.
func Equal(a, b []any) bool {
	for i := range a {
		if valueOf(a[i]) != valueOf(b[i]) {
			return false
		}
	}
	return true
}

func scan(statement *sqlite3.Stmt, dest []any) error {
	for i, d := range dest {
		switch d := d.(type) {
		case *int64:
			*d = statement.ColumnInt64(i)
		case *uint64:
			*d = uint64(statement.ColumnInt64(i))
		case *bool:
			*d = statement.ColumnBool(i)
		case *time.Time:
			*d = TimeOf(statement.ColumnInt64(i))
		case *time.Duration:
			*d = time.Duration(statement.ColumnInt64(i)) * time.Millisecond
		case *float64:
			*d = statement.ColumnFloat(i)
		default:
			if err := scanBytes(statement.ColumnRawBlob(i), d); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanBytes checks a text for the one damage that SQLite misses. A page of zeros
// passes its checksum, and if it is the last page of a long row, nothing else is
// wrong with it. So tables keep their texts last, and none of those ends in a zero.
func scanBytes(data []byte, dest any) error {
	if blob, ok := dest.(*[]byte); ok {
		*blob = append((*blob)[:0], data...)
		return nil
	}
	if len(data) > 0 && data[len(data)-1] == 0 {
		return ErrDamaged
	}
	switch d := dest.(type) {
	case *string:
		// Neighbouring rows mostly repeat their names, which then need no new memory.
		if *d != string(data) {
			*d = string(data)
		}
	case Text:
		if d.Decode(data) != nil {
			return ErrDamaged
		}
	default:
		return fmt.Errorf("cannot scan into %T", dest)
	}
	return nil
}
