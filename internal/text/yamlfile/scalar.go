package yamlfile

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/text/lazy"
)

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// scalar goes by the type that is wanted. The library goes by how a value looks,
// so it would read a name of 007 as "7", a count of 010 as 8, and one of 1.5 as 1.
func (f file) scalar(n ast.Node, t reflect.Type, what string) (ast.Node, error) {
	text, err := f.text(n, what)
	if err != nil {
		return nil, err
	}
	var want string
	switch {
	case t == reflect.TypeFor[time.Duration]():
		compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
		if d, err := time.ParseDuration(compact); err == nil && d >= 0 {
			return textNode(n, compact), nil
		}
		want = "a time such as 90s or 5m"
	case t.Kind() == reflect.Bool:
		if truth, ok := truths[strings.ToLower(text)]; ok {
			return &ast.BoolNode{BaseNode: &ast.BaseNode{}, Token: n.GetToken(), Value: truth}, nil
		}
		want = "true or false"
	case t.Kind() == reflect.Int:
		if number, err := strconv.Atoi(text); err == nil {
			return &ast.IntegerNode{BaseNode: &ast.BaseNode{}, Token: n.GetToken(), Value: int64(number)}, nil
		}
		want = "a whole number"
	case t.Kind() == reflect.Float64:
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return textNode(n, text), nil
		}
		want = "a number"
	default:
		return textNode(n, text), nil
	}
	return nil, f.at(n.GetToken(), "%s must be %s, not %.60q", what, want, text)
}

// textNode is a text in the place of another node.
func textNode(place ast.Node, text string) *ast.StringNode {
	n := ast.String(place.GetToken())
	n.Value = text
	return n
}

// Word processors and phones curl the quotes that were typed around a value.
var (
	curly     = lazy.Regexp(`^(?:[“”„]([^“”„]*)[“”]|[‘’‚]([^‘‚]*)[‘’])$`)
	halfCurly = lazy.Regexp(`^[“„‘][^“”‘’]*$`)
)

// text is [letters], with an error for what is no single value.
func (f file) text(n ast.Node, what string) (string, error) {
	text, ok := letters(n)
	if !ok {
		return "", f.at(n.GetToken(), "%s must be a single value", what).Try(quoteIt)
	}
	if halfCurly().MatchString(unquoted(n)) {
		return "", f.at(n.GetToken(), "a curly quote isn't closed in %s", what).Try("Text that holds a comma or a # needs straight quotes.")
	}
	return text, nil
}

// letters returns a single value as it was written, without its quotes.
func letters(n ast.Node) (string, bool) {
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

// unquoted returns a text that has no quotes around it as it lies in the file, or else "".
func unquoted(n ast.Node) string {
	if s, ok := n.(*ast.StringNode); ok && s.Token.Type == token.StringType && !curly().MatchString(s.Value) {
		return strings.TrimSpace(s.Token.Origin)
	}
	return ""
}
