package contract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

var (
	givenWords  = map[string]string{"bool": "true or false", "number": "a number", "string": "text", "array": "a list", "object": "a mapping"}
	wantedWords = map[reflect.Kind]string{
		reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Int32: "a whole number", reflect.String: "text",
		reflect.Slice: "a list, such as [a, b]", reflect.Map: "a mapping", reflect.Struct: "a mapping",
	}
)

// inYAMLTerms rewords the decoder's complaint about a value's type, which speaks of Go and leaves out map keys.
func inYAMLTerms(err error, document []byte) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	place := placeOf(json.NewDecoder(bytes.NewReader(document)), wrong.Offset, "")
	// A type that decodes itself counts the offset from its own start.
	if !strings.Contains(place, wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]) {
		place = wrong.Field
	}
	text := fmt.Sprintf("%s: is %s, and must be %s", strings.TrimPrefix(place, "."),
		cmp.Or(givenWords[wrong.Value], wrong.Value), cmp.Or(wantedWords[wrong.Type.Kind()], wrong.Type.String()))
	if wrong.Type.Kind() == reflect.String && (wrong.Value == "bool" || wrong.Value == "number") {
		text += ": put it in quotes"
	}
	return errors.New(text)
}

// placeOf reads one value, and returns the path of the first value in it that reaches an offset, if any does.
func placeOf(decoder *json.Decoder, offset int64, place string) string {
	token, err := decoder.Token()
	if err != nil || decoder.InputOffset() >= offset {
		return cmp.Or(place, ".")
	}
	if _, nested := token.(json.Delim); !nested {
		return ""
	}
	for i := 0; decoder.More(); i++ {
		inner := fmt.Sprintf("%s[%d]", place, i)
		if token == json.Delim('{') {
			key, _ := decoder.Token()
			inner = fmt.Sprintf("%s.%s", place, key)
		}
		if found := placeOf(decoder, offset, inner); found != "" {
			return found
		}
	}
	_, _ = decoder.Token()
	return ""
}
