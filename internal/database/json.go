package database

import (
	"encoding/json"
	"reflect"
)

// JSON returns a Text that stores what field points to as JSON, and its zero value as an empty text.
func JSON[T any](field *T) Text { return jsonText[T]{field} }

type jsonText[T any] struct{ field *T }

func (j jsonText[T]) Encode() string {
	if reflect.ValueOf(j.field).Elem().IsZero() {
		return ""
	}
	// Only a number that is not finite could fail, and the readers of sessions and events let none through.
	text, _ := json.Marshal(j.field)
	return string(text)
}

func (j jsonText[T]) Decode(text []byte) error {
	var zero T
	*j.field = zero
	if len(text) == 0 {
		return nil
	}
	return json.Unmarshal(text, j.field)
}
