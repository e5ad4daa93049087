package textfile

import (
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
)

// DecodeYAML fills the value that into points to. Errors begin "name:line:".
//
// An unknown or repeated key is an error. A string gets the letters that were
// written, so 007, no, null and +49 stay as they are; the library's own decoder
// would rewrite them. One value may stand for a list of one. Fields are named by
// their yaml tags, compared as by [PlainKey], and an encoding.TextUnmarshaler may
// check its own value. More tags are understood:
//
//	textfile:"scalar"    takes the value when the whole struct is written as one
//	textfile:"line"      an int that takes the struct's line
//	textfile:"keywords"  is put in lower case; a list is also cut at commas, semicolons and spaces
//	textfile:"filled"    may be left out, but not left empty
func DecodeYAML(name, text string, into any) error {
	d := decoder{name}
	body, err := d.parse(text)
	if err != nil {
		return err
	}
	return d.decode(body, reflect.ValueOf(into).Elem(), "the file")
}

// PlainKey makes one name of max_steps, Max Steps and maxSteps.
func PlainKey(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("_-\ufeff", r) }), "")
}

// Keywords cuts a list such as "Pay, send; delete" into its words, in lower case.
func Keywords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
}

type decoder struct{ name string }

func (d decoder) at(t *token.Token, format string, args ...any) *problem.Error {
	return problem.New(problem.Usage, "%s:%d: %s", d.name, t.Position.Line, fmt.Sprintf(format, args...))
}

// decode fills v, which errors call what.
func (d decoder) decode(n ast.Node, v reflect.Value, what string) error {
	if n == nil || n.Type() == ast.NullType && (v.Kind() != reflect.String || n.GetToken().Type == token.ImplicitNullType) {
		return nil
	}
	if _, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return d.scalar(n, v, what)
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(n, v.Elem(), what)
	case reflect.Struct:
		return d.structure(n, v, what)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		return d.pairs(n, what, func(key string, pair *ast.MappingValueNode) error {
			k, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			if err := d.scalar(pair.Key, k, what); err != nil {
				return err
			}
			err := d.decode(pair.Value, item, key)
			v.SetMapIndex(k, item)
			return err
		})
	case reflect.Slice:
		return d.list(n, v, what)
	}
	return d.scalar(n, v, what)
}

// What YAML reads as one text, though it was meant for several entries. In a
// policy that would quietly protect none of them.
var (
	entryMark = `(?:[-–—•]|\d+[.)]\s)`
	runOn     = lazy.Regexp(`\n\s*` + entryMark)
	several   = lazy.Regexp(`^` + entryMark + `|[\n,;]`)
)

func (d decoder) list(n ast.Node, v reflect.Value, what string) error {
	items := []ast.Node{n}
	if sequence, ok := n.(*ast.SequenceNode); ok {
		items = sequence.Values
	} else if n.Type() == ast.LiteralType || several().MatchString(unquoted(n)) {
		return d.at(n.GetToken(), "%s could be one entry or several", what).
			Try("Put each on a line of its own, after a dash and a space.")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if item.GetToken().Type == token.ImplicitNullType {
			return d.at(item.GetToken(), "%s has an empty entry", what).Try("Take it out, or put text that begins with # in quotes.")
		}
		if runOn().MatchString(unquoted(item)) {
			return d.at(item.GetToken(), "an entry of %s runs on into the next", what).
				Try("Line up the dashes, and put a space after each.")
		}
		if err := d.decode(item, v.Index(i), what); err != nil {
			return err
		}
	}
	return nil
}

// unquoted returns a text that has no quotes around it as it lies in the file, or else "".
func unquoted(n ast.Node) string {
	if s, ok := n.(*ast.StringNode); ok && s.Token.Type == token.StringType && !curly().MatchString(s.Value) {
		return strings.TrimSpace(s.Token.Origin)
	}
	return ""
}

func (d decoder) keywords(n ast.Node, v reflect.Value, what string) error {
	if v.Kind() == reflect.String {
		err := d.decode(n, v, what)
		v.SetString(strings.ToLower(v.String()))
		return err
	}
	text, ok := written(n)
	if !ok || n.Type() == ast.NullType {
		var entries []string
		if err := d.decode(n, reflect.ValueOf(&entries).Elem(), what); err != nil {
			return err
		}
		text = strings.Join(entries, " ")
	}
	for _, word := range Keywords(text) {
		v.Set(reflect.Append(v, reflect.ValueOf(word).Convert(v.Type().Elem())))
	}
	return nil
}

func (d decoder) structure(n ast.Node, v reflect.Value, what string) error {
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if f.Tag.Get("textfile") == "line" {
			v.FieldByIndex(f.Index).SetInt(int64(n.GetToken().Position.Line))
			continue
		}
		key, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		if key == "" && !f.Anonymous {
			key = strings.ToLower(f.Name)
		}
		if f.IsExported() && key != "" && key != "-" {
			fields[key] = f
		}
	}
	names := slices.Sorted(maps.Keys(fields))
	if _, ok := written(n); ok {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(fields[name].Tag.Get("textfile"), "scalar") }); i >= 0 {
			return d.field(n, v, fields[names[i]], what)
		}
	}
	seen := make([]bool, len(names))
	return d.pairs(n, what, func(key string, pair *ast.MappingValueNode) error {
		plain := PlainKey(key)
		i := slices.IndexFunc(names, func(name string) bool { return PlainKey(name) == plain })
		switch {
		case i < 0:
			return d.at(pair.Key.GetToken(), "unknown key %.60q", key).Try("%s", Suggest(key, names))
		case seen[i]:
			return d.at(pair.Key.GetToken(), "%s is given twice", names[i]).Try("Keep one.")
		}
		seen[i] = true
		return d.field(pair.Value, v, fields[names[i]], names[i])
	})
}

// field fills one of v's fields, as its tag says.
func (d decoder) field(n ast.Node, v reflect.Value, f reflect.StructField, what string) error {
	switch tag := f.Tag.Get("textfile"); {
	case strings.Contains(tag, "filled") && n.Type() == ast.NullType:
		return d.at(n.GetToken(), "%s has no value", what).Try("Give it one, in quotes if it begins with #, or take it out.")
	case strings.Contains(tag, "keywords"):
		return d.keywords(n, v.FieldByIndex(f.Index), what)
	}
	return d.decode(n, v.FieldByIndex(f.Index), what)
}

func (d decoder) pairs(n ast.Node, what string, each func(string, *ast.MappingValueNode) error) error {
	mapping, ok := n.(*ast.MappingNode)
	if !ok {
		return d.at(n.GetToken(), "%s must be lines of \"key: value\"", what).Try("Put a space after each colon.")
	}
	for _, pair := range mapping.Values {
		key, ok := written(pair.Key)
		if !ok {
			return d.at(pair.GetToken(), "a key must be plain text")
		}
		if err := each(key, pair); err != nil {
			return err
		}
	}
	return nil
}

// Word processors and phones curl the quotes that were typed around a value.
var (
	curly     = lazy.Regexp(`^(?:[“”„]([^“”„]*)[“”]|[‘’‚]([^‘‚]*)[‘’])$`)
	halfCurly = lazy.Regexp(`^[“„‘][^“”‘’]*$`)
)

// written returns a scalar's letters.
func written(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.LiteralNode:
		return n.Value.Value, true
	case *ast.StringNode:
		if m := curly().FindStringSubmatch(n.Value); m != nil && n.Token.Type == token.StringType {
			return m[1] + m[2], true
		}
		return n.Value, true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NullNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value, true
	}
	return "", false
}

func (d decoder) scalar(n ast.Node, v reflect.Value, what string) error {
	text, ok := written(n)
	if !ok {
		return d.at(n.GetToken(), "%s must be a single value", what).Try(quoteIt)
	}
	if halfCurly().MatchString(unquoted(n)) {
		return d.at(n.GetToken(), "a curly quote isn't closed in %s", what).Try("Text that holds a comma or a # needs straight quotes.")
	}
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err := u.UnmarshalText([]byte(text)); err != nil {
			return d.at(n.GetToken(), "%s: %v", what, err)
		}
		return nil
	}
	if want, ok := set(v, text); !ok {
		return d.at(n.GetToken(), "%s must be %s, not %.60q", what, want, text)
	}
	return nil
}

// set parses text into v, and says what it should have been.
func set(v reflect.Value, text string) (want string, ok bool) {
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		v.SetInt(int64(d))
		return "a time such as 90s or 5m", err == nil && d >= 0
	case v.Kind() == reflect.String:
		v.SetString(text)
		return "", true
	case v.Kind() == reflect.Bool:
		text = strings.ToLower(text)
		v.SetBool(slices.Contains([]string{"true", "yes", "on"}, text))
		return "true or false", v.Bool() || slices.Contains([]string{"false", "no", "off"}, text)
	case v.CanInt():
		i, err := strconv.ParseInt(text, 10, v.Type().Bits())
		v.SetInt(i)
		return "a whole number", err == nil
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, 64)
		v.SetFloat(f)
		return "a number", err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
	}
	panic("textfile: can't decode into " + v.Type().String())
}
