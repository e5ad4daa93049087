package yamlfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/text/lazy"
)

// Encode writes a struct so that [Decode] reads it back. The values under the keys in
// blocks get a line for each entry, and any other list or mapping is put on one line.
func Encode(value any, blocks ...string) []byte {
	root, err := yaml.ValueToNode(value, yaml.IndentSequence(true))
	if err != nil {
		panic(err) // only for a type that YAML has no form for
	}
	ast.Walk(styler{blocks: blocks, block: true}, root)
	return []byte(root.String() + "\n")
}

// styler chooses how each node is written.
type styler struct {
	blocks []string
	block  bool // a list or mapping here has a line for each entry
	inFlow bool // within brackets or braces
}

func (s styler) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.MappingValueNode:
		s.block = slices.Contains(s.blocks, n.Key.GetToken().Value) && !s.inFlow
		s.blocks = nil // only the file's own keys
	case *ast.MappingNode:
		n.SetIsFlowStyle(!s.block)
		s.inFlow = !s.block
	case *ast.SequenceNode:
		n.SetIsFlowStyle(!s.block)
		s.inFlow = !s.block
	case *ast.StringNode:
		quote(n, s.inFlow)
	}
	return s
}

var (
	plainInBlock = lazy.Regexp(`^\pL`)
	plainInFlow  = lazy.Regexp(`^\pL[\pL\pN._ -]*$`)
)

// quote prefers single quotes, since steps are full of double ones. It also quotes what the library
// leaves bare and can't read back: control characters, and brackets within brackets.
func quote(n *ast.StringNode, inFlow bool) {
	text, err := strconv.Unquote(n.Value)
	quoted := err == nil // by the library
	if quoted {
		n.Value = text
	}
	n.Value = strings.ToValidUTF8(n.Value, "\ufffd")
	plain := plainInBlock
	if inFlow {
		plain = plainInFlow
	}
	switch {
	case strings.ContainsFunc(n.Value, func(r rune) bool { return !unicode.IsPrint(r) }):
		n.Token.Type = token.DoubleQuoteType
	case quoted || !plain().MatchString(n.Value):
		n.Token.Type = token.SingleQuoteType
	}
}
