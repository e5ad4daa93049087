package rewrite

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/perception"
)

// plant puts a text in every string of a value that a model could be shown.
func plant(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() { // a named type is one of Tapir's own keywords
			v.SetString(text)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		plant(v.Index(0), text)
	case reflect.Map:
		if values, ok := v.Addr().Interface().(*map[string]string); ok {
			*values = map[string]string{"name": text}
		}
	case reflect.Struct:
		if notice, ok := v.Addr().Interface().(*perception.Notification); ok {
			notice.Title, notice.Text = text, text // its label is an app's
			return
		}
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && !slices.Contains(notPersonal, field.Name) {
				plant(v.Field(i), text)
			}
		}
	}
}

var notPersonal = []string{"App", "Activity", "Locale", "Secrets", "Permission", "File"}

func TestNoTextOfAStateIsPassedOver(t *testing.T) {
	var state highlevel.State
	plant(reflect.ValueOf(&state).Elem(), "PRIVATE")
	f := Func(func(text string) string { return strings.ReplaceAll(text, "PRIVATE", "hidden") })
	data, err := json.MarshalIndent(f.State(state, f.Screen(state.Screen)), "", " ")
	if left := regexp.MustCompile(`.*\n.*PRIVATE`).FindAll(data, -1); err != nil || len(left) > 0 || !bytes.Contains(data, []byte("hidden")) {
		t.Errorf("%s, %v", bytes.Join(left, []byte("\n")), err)
	}
}

func TestJSONKeepsItsKeysAndIdentifiers(t *testing.T) {
	got := Func(strings.ToUpper).JSON([]byte(`{"run":"id","a":{"b":["x\u0079","z\":"],"n":1},"c":"w"}`))
	if want := `{"run":"id","a":{"b":["XY","Z\":"],"n":1},"c":"W"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
