// Package fill gives every field of a value something other than its zero, so that
// a test can notice a field that some code has forgotten.
package fill

import (
	"fmt"
	"reflect"
	"time"

	"pi-metrics/internal/speed"
)

// Every sets each exported field below what pointer points to. No two get the same number or text.
func Every(pointer any) {
	next := int64(0)
	set(reflect.ValueOf(pointer).Elem(), &next)
}

func set(v reflect.Value, next *int64) {
	*next++
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.UnixMilli(*next)))
		return
	case speed.Basis:
		v.Set(reflect.ValueOf(speed.Measured))
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int64:
		v.SetInt(*next)
	case reflect.Uint64:
		v.SetUint(uint64(*next))
	case reflect.Float64:
		v.SetFloat(float64(*next))
	case reflect.String:
		v.SetString(fmt.Sprint("text", *next))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		set(v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			set(v.Index(i), next)
		}
	default:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				set(v.Field(i), next)
			}
		}
	}
}
