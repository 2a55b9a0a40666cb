package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/format"
)

// An object is a JSON object whose fields keep their order. The table of figures
// decides the fields, so they cannot be those of a struct.
type object []field

type field struct {
	name  string
	value any
}

// A list makes its objects one at a time, since there may be a hundred thousand.
type list iter.Seq[object]

func listOf[T any](items []T, convert func(T) object) list {
	return func(yield func(object) bool) {
		for _, item := range items {
			if !yield(convert(item)) {
				return
			}
		}
	}
}

// plainText returns a number or a truth value as JSON and CSV both write it. An unknown number is empty.
func plainText(value any) (text string, isPlain bool) {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case *float64:
		if v == nil {
			return "", true
		}
		return plainText(*v)
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.RFC3339Nano)
}

// writeJSON writes an object, or null for nil, with indentation.
func writeJSON(w io.Writer, value any) error {
	out := jsonWriter{bufio.NewWriterSize(w, 64<<10)}
	out.value(value, "\n")
	out.put("\n")
	return out.buffer.Flush()
}

type jsonWriter struct{ buffer *bufio.Writer }

func (w jsonWriter) put(texts ...string) {
	for _, text := range texts {
		_, _ = w.buffer.WriteString(text) // Flush returns any error.
	}
}

// value writes one value. Each further line of it begins with newline, which includes the indentation.
func (w jsonWriter) value(value any, newline string) {
	switch v := value.(type) {
	case string:
		w.put(quoted(v))
	case object:
		inner := newline + "  "
		w.put("{")
		for i, f := range v {
			w.put(commaUnless(i == 0), inner, `"`, f.name, `": `)
			w.value(f.value, inner)
		}
		w.end("}", newline, len(v) == 0)
	case list:
		inner := newline + "  "
		isEmpty := true
		w.put("[")
		for item := range v {
			w.put(commaUnless(isEmpty), inner)
			w.value(item, inner)
			isEmpty = false
		}
		w.end("]", newline, isEmpty)
	default:
		text, _ := plainText(v)
		if text == "" {
			text = "null"
		}
		w.put(text)
	}
}

func (w jsonWriter) end(bracket, newline string, isEmpty bool) {
	if !isEmpty {
		w.put(newline)
	}
	w.put(bracket)
}

func commaUnless(isFirst bool) string {
	if isFirst {
		return ""
	}
	return ","
}

// quoted also escapes the controls from DEL up, which encoding/json leaves for a terminal to obey.
func quoted(text string) string {
	data, _ := json.Marshal(text) // A string always can be.
	var escaped strings.Builder
	for _, r := range string(data) {
		if r > '~' && format.IsControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
