package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
)

// embedded matches the Go names that encoding/json puts in a field's path.
var embedded = regexp.MustCompile(`\b[A-Z]\w*\.`)

// ExplainJSON words an error from decoding data for the person who wrote the
// file: with the line, the field, and what belongs there.
func ExplainJSON(data []byte, err error) error {
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not JSON: %w", LineAt(data, e.Offset), err)
	}
	e, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	place := fmt.Sprintf("line %d", LineAt(data, e.Offset))
	if e.Field != "" {
		place += ": " + embedded.ReplaceAllString(e.Field, "")
	}
	return fmt.Errorf("%s: found a JSON %.40s where %s belongs", place, e.Value, wanted(e.Type))
}

// LineAt returns the number of the line that holds a byte, from 1.
func LineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}

func wanted(t reflect.Type) string {
	switch v := reflect.Zero(t); {
	case v.CanFloat():
		return "a number"
	case v.CanInt() || v.CanUint():
		return "a whole number in plain digits"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "a list"
	}
	return "a JSON object"
}
