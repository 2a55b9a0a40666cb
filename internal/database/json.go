package database

import (
	"encoding/json"
	"reflect"
)

// A JSONValue is an argument or a destination that is stored as JSON. The zero value is stored as an empty text.
type JSONValue struct{ pointer any }

// JSON wraps a pointer to any value.
func JSON[T any](pointer *T) JSONValue { return JSONValue{pointer} }

func (j JSONValue) encode() (string, error) {
	if reflect.ValueOf(j.pointer).Elem().IsZero() {
		return "", nil
	}
	text, err := json.Marshal(j.pointer)
	return string(text), err
}

func (j JSONValue) decode(text []byte) error {
	reflect.ValueOf(j.pointer).Elem().SetZero()
	if len(text) > 0 && json.Unmarshal(text, j.pointer) != nil {
		return ErrDamaged
	}
	return nil
}
