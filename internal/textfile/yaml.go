package textfile

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/problem"
)

// Limits on a YAML file. The parser's cost grows faster than its input.
const (
	maxYAMLSize  = 1 << 20
	maxYAMLDepth = 32
)

// DecodeYAML fills the value that into points to. Errors begin "name:line:".
//
// An unknown or repeated key is an error. A string gets the letters that were
// written, so 007, no, null and +49 stay as they are; the library's own decoder
// would rewrite them. One value may stand for a list of one. Fields are named by
// their yaml tags, and an encoding.TextUnmarshaler may check its own value.
// Two more tags are understood:
//
//	textfile:"scalar"  takes the value when the whole struct is written as one
//	textfile:"line"    an int that takes the struct's line
func DecodeYAML(name, text string, into any) error {
	d := decoder{name}
	if len(text) > maxYAMLSize {
		return problem.New(problem.Usage, "%s is larger than %d MB", name, maxYAMLSize>>20)
	}
	tokens := lexer.Tokenize(text)
	if t := tooDeep(tokens); t != nil {
		return d.at(t, "nested more than %d deep", maxYAMLDepth)
	}
	file, err := parser.Parse(tokens, 0)
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return d.at(e.GetToken(), "%s", e.GetMessage()).
			Try("Indent with spaces, and put text that holds : # { or [ in single quotes.")
	} else if err != nil {
		return problem.New(problem.Usage, "%s: %w", name, err)
	}
	var body ast.Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return d.at(doc.Body.GetToken(), "a second document").Try("Keep one to a file.")
		}
		body = doc.Body
	}
	return d.decode(body, reflect.ValueOf(into).Elem(), "the file")
}

// tooDeep returns the token at which brackets, or dashes on one line, pass the limit.
func tooDeep(tokens token.Tokens) *token.Token {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxYAMLDepth {
			return t
		}
	}
	return nil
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
	switch n.(type) {
	case *ast.AnchorNode, *ast.AliasNode, *ast.TagNode:
		return d.at(n.GetToken(), "anchors, aliases and tags are not supported").Try("Put text that begins with & * or ! in quotes.")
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

func (d decoder) list(n ast.Node, v reflect.Value, what string) error {
	items := []ast.Node{n}
	if sequence, ok := n.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode(item, v.Index(i), what); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) structure(n ast.Node, v reflect.Value, what string) error {
	fields := map[string]reflect.Value{}
	var short reflect.Value
	for _, f := range reflect.VisibleFields(v.Type()) {
		switch f.Tag.Get("textfile") {
		case "line":
			v.FieldByIndex(f.Index).SetInt(int64(n.GetToken().Position.Line))
			continue
		case "scalar":
			short = v.FieldByIndex(f.Index)
		}
		key, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		if key == "" && !f.Anonymous {
			key = strings.ToLower(f.Name)
		}
		if f.IsExported() && key != "" && key != "-" {
			fields[key] = v.FieldByIndex(f.Index)
		}
	}
	if _, ok := written(n); ok && short.IsValid() {
		return d.decode(n, short, what)
	}
	return d.pairs(n, what, func(key string, pair *ast.MappingValueNode) error {
		field, ok := fields[key]
		if !ok {
			return d.at(pair.Key.GetToken(), "unknown key %.60q", key).Try("%s", Suggest(key, slices.Sorted(maps.Keys(fields))))
		}
		return d.decode(pair.Value, field, key)
	})
}

func (d decoder) pairs(n ast.Node, what string, each func(string, *ast.MappingValueNode) error) error {
	mapping, ok := n.(*ast.MappingNode)
	if !ok {
		return d.at(n.GetToken(), "%s must be lines of \"key: value\"", what)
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

// written returns a scalar's letters.
func written(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.LiteralNode:
		return n.Value.Value, true
	case *ast.StringNode:
		return n.Value, true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NullNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value, true
	}
	return "", false
}

func (d decoder) scalar(n ast.Node, v reflect.Value, what string) error {
	text, ok := written(n)
	if !ok {
		return d.at(n.GetToken(), "%s must be a single value", what).Try("Put text that holds : { or [ in single quotes.")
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
		d, err := time.ParseDuration(text)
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

// Line returns the line of the value that keys lead to in a text that
// [DecodeYAML] accepted, or of the last of them that is there.
func Line(text string, keys ...string) int {
	line := 1
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return line
	}
	for _, doc := range file.Docs {
		n := doc.Body
		for _, key := range keys {
			mapping, ok := n.(*ast.MappingNode)
			if !ok {
				break
			}
			for _, pair := range mapping.Values {
				if k, _ := written(pair.Key); k == key {
					n, line = pair.Value, pair.Key.GetToken().Position.Line
				}
			}
		}
	}
	return line
}
