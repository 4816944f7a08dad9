package server

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// forbidNullLists makes a schema say what fillNilLists makes true. Huma's own
// switch for this is a global variable.
func forbidNullLists(schema *huma.Schema) {
	if schema == nil {
		return
	}
	if schema.Type == huma.TypeArray {
		schema.Nullable = false
	}
	forbidNullLists(schema.Items)
	for _, property := range schema.Properties {
		forbidNullLists(property)
	}
	if values, ok := schema.AdditionalProperties.(*huma.Schema); ok {
		forbidNullLists(values)
	}
}

// fillNilLists has nil slices and maps sent as [] and {}, not as null.
func fillNilLists(_ huma.Context, _ string, body any) (any, error) {
	if body == nil {
		return body, nil
	}
	return filled(reflect.ValueOf(body)).Interface(), nil
}

// filled returns a copy, because a handler's answer may be shared with other requests.
func filled(value reflect.Value) reflect.Value {
	switch value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return value
		}
		result := reflect.New(value.Type().Elem())
		result.Elem().Set(filled(value.Elem()))
		return result
	case reflect.Struct:
		result := reflect.New(value.Type()).Elem()
		result.Set(value)
		fillFields(result)
		return result
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return value
		}
		result := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		for i := range value.Len() {
			result.Index(i).Set(filled(value.Index(i)))
		}
		return result
	case reflect.Map:
		result := reflect.MakeMapWithSize(value.Type(), value.Len())
		for key, element := range value.Seq2() {
			result.SetMapIndex(key, filled(element))
		}
		return result
	default:
		return value
	}
}

func fillFields(record reflect.Value) {
	for i := range record.NumField() {
		switch field := record.Field(i); {
		case field.Kind() == reflect.Struct:
			fillFields(field)
		case field.CanSet():
			field.Set(filled(field))
		}
	}
}
