package yamlfile

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/spelling"
)

// tidy rewrites a node in the one form that the library reads rightly into type t, or
// says what is wrong with it. Errors call the node what. With one, the node may be nil.
func (f file) tidy(n ast.Node, t reflect.Type, what string) (ast.Node, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case isBlank(n), n.Type() == ast.NullType && t.Kind() != reflect.String:
		return n, nil
	case t.Kind() == reflect.Struct:
		return f.structure(n, t, what)
	case t.Kind() == reflect.Slice:
		return f.list(n, t.Elem(), what)
	case t.Kind() == reflect.Map:
		return f.mapping(n, what, func(key string, pair *ast.MappingValueNode) (string, ast.Node, error) {
			value, err := f.tidy(pair.Value, t.Elem(), key)
			return key, value, err
		})
	}
	return f.scalar(n, t, what)
}

// mapping tidies each pair with a function that returns its proper key and its value.
func (f file) mapping(n ast.Node, what string, each func(string, *ast.MappingValueNode) (string, ast.Node, error)) (ast.Node, error) {
	written, ok := n.(*ast.MappingNode)
	if !ok {
		return nil, f.at(n.GetToken(), `%s must be lines of "key: value"`, what).Try("Put a space after each colon.")
	}
	tidied, seen := ast.Mapping(n.GetToken(), false), map[string]bool{}
	for _, pair := range written.Values {
		key, ok := letters(pair.Key)
		if !ok {
			return tidied, f.at(pair.GetToken(), "a key must be plain text")
		}
		key, value, err := each(key, pair)
		if err != nil {
			return tidied, err
		}
		if seen[key] {
			return tidied, f.at(pair.Key.GetToken(), "%s is given twice", key).Try("Keep one.")
		}
		seen[key] = true
		tidied.Values = append(tidied.Values, ast.MappingValue(pair.GetToken(), textNode(pair.Key, key), value))
	}
	return tidied, nil
}

// field is one of a struct's, under the key that the library knows it by.
type field struct {
	reflect.StructField
	key string
}

func (f field) is(option string) bool { return strings.Contains(f.Tag.Get("yamlfile"), option) }

func fieldsOf(t reflect.Type) (fields []field) {
	for _, f := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(cmp.Or(f.Tag.Get("yaml"), f.Tag.Get("json")), ",")
		if f.IsExported() && !f.Anonymous && key != "-" {
			fields = append(fields, field{f, cmp.Or(key, strings.ToLower(f.Name))})
		}
	}
	return fields
}

func (f file) structure(n ast.Node, t reflect.Type, what string) (ast.Node, error) {
	fields := fieldsOf(t)
	_, isScalar := letters(n)
	if i := slices.IndexFunc(fields, func(f field) bool { return f.is("scalar") }); isScalar && i >= 0 {
		value, err := f.field(n, fields[i], what)
		if err != nil {
			return nil, err
		}
		return ast.Mapping(n.GetToken(), false, ast.MappingValue(n.GetToken(), textNode(n, fields[i].key), value)), nil
	}
	return f.mapping(n, what, func(key string, pair *ast.MappingValueNode) (string, ast.Node, error) {
		var known []string
		for _, field := range fields {
			if spelling.Key(field.key) == spelling.Key(key) {
				value, err := f.field(pair.Value, field, field.key)
				return field.key, value, err
			}
			known = append(known, field.key)
		}
		slices.Sort(known)
		return "", nil, f.at(pair.Key.GetToken(), "unknown key %.60q", key).Try("%s", spelling.Suggest(key, known))
	})
}

// field tidies a field's value as its tag says.
func (f file) field(n ast.Node, field field, what string) (ast.Node, error) {
	switch {
	case field.is("filled") && n.Type() == ast.NullType:
		return nil, f.at(n.GetToken(), "%s has no value", what).Try("Give it one, in quotes if it begins with #, or take it out.")
	case !field.is("keywords"), n.Type() == ast.NullType:
		return f.tidy(n, field.Type, what)
	case field.Type.Kind() == reflect.String:
		text, err := f.text(n, what)
		return textNode(n, strings.ToLower(text)), err
	}
	return f.keywords(n, what)
}

// keywords takes a list, or one text with several, and gives a list with a word in each entry.
func (f file) keywords(n ast.Node, what string) (ast.Node, error) {
	entries, err := []ast.Node{n}, error(nil)
	if _, isScalar := letters(n); !isScalar {
		if entries, err = f.entries(n, what); err != nil {
			return nil, err
		}
	}
	words := ast.Sequence(n.GetToken(), false)
	for _, entry := range entries {
		text, err := f.text(entry, what)
		if err != nil {
			return nil, err
		}
		for _, word := range spelling.Keywords(text) {
			words.Values = append(words.Values, textNode(entry, word))
		}
	}
	return words, nil
}

func (f file) list(n ast.Node, element reflect.Type, what string) (ast.Node, error) {
	entries, err := f.entries(n, what)
	if err != nil {
		return nil, err
	}
	tidied := ast.Sequence(n.GetToken(), false)
	for _, entry := range entries {
		if entry, err = f.tidy(entry, element, what); err != nil {
			return nil, err
		}
		tidied.Values = append(tidied.Values, entry)
	}
	return tidied, nil
}

// What YAML reads as one text, though it was meant for several entries. In a
// policy that would quietly protect none of them.
var (
	entryMark = `(?:[-–—•]|\d+[.)]\s)`
	runOn     = lazy.Regexp(`\n\s*` + entryMark)
	several   = lazy.Regexp(`^` + entryMark + `|[\n,;]`)
)

// entries returns those of a list, or the one value that stands for a list.
func (f file) entries(n ast.Node, what string) ([]ast.Node, error) {
	sequence, ok := n.(*ast.SequenceNode)
	if !ok {
		if n.Type() == ast.LiteralType || several().MatchString(unquoted(n)) {
			return nil, f.at(n.GetToken(), "%s could be one entry or several", what).
				Try("Put each on a line of its own, after a dash and a space.")
		}
		return []ast.Node{n}, nil
	}
	for _, entry := range sequence.Values {
		if isBlank(entry) {
			return nil, f.at(entry.GetToken(), "%s has an empty entry", what).Try("Take it out, or put text that begins with # in quotes.")
		}
		if runOn().MatchString(unquoted(entry)) {
			return nil, f.at(entry.GetToken(), "an entry of %s runs on into the next", what).
				Try("Line up the dashes, and put a space after each.")
		}
	}
	return sequence.Values, nil
}

// isBlank tells a value that was left out from the word null.
func isBlank(n ast.Node) bool { return n.GetToken().Type == token.ImplicitNullType }
