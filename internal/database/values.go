package database

import (
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// bind takes the types that it lists. Times are stored in Unix milliseconds, and the zero time as 0.
func bind(statement *sqlite3.Stmt, args []any) error {
	for i, arg := range args {
		if err := bindOne(statement, i+1, arg); err != nil {
			return err
		}
	}
	return nil
}

func bindOne(statement *sqlite3.Stmt, place int, arg any) error {
	switch v := arg.(type) {
	case int:
		return statement.BindInt(place, v)
	case int64:
		return statement.BindInt64(place, v)
	case bool:
		return statement.BindBool(place, v)
	case time.Time:
		return statement.BindInt64(place, Millis(v))
	case string:
		// A zero at the end of a text would be taken for damage.
		return statement.BindText(place, strings.TrimRight(v, "\x00"))
	case []byte:
		return statement.BindBlob(place, v)
	case JSONValue:
		text, err := v.encode()
		if err != nil {
			return err
		}
		return statement.BindText(place, text)
	}
	return fmt.Errorf("cannot store a %T", arg)
}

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

// scan sets what each destination points to. A []byte keeps its memory from one row to the next.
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
// A blob has to be checked by whoever decodes it.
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
		*d = string(data)
	case JSONValue:
		return d.decode(data)
	default:
		return fmt.Errorf("cannot scan into %T", dest)
	}
	return nil
}
