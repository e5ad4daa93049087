package yamlfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
)

// Limits on a YAML file. The library's parser is quadratic in a mapping's keys
// and in empty values, and gives every value a copy of all the keys above it.
const (
	maxSize   = 1 << 20
	maxTokens = 50_000
	maxDepth  = 16
	maxKeys   = 1000 // of one mapping
	maxKey    = 128  // bytes
)

const quoteIt = "Put text that holds : # { or [ in single quotes."

// layout is the part of a line in which spaces have a meaning. Copied from a web
// page they are no-break spaces, which YAML takes for letters.
var layout = lazy.Regexp(`(?m)^[ \x{a0}-]*(?:[\w -]+:[ \x{a0}]+)?`)

// parse returns the file's one document, or nil if it is empty.
func (f file) parse(text string) (ast.Node, error) {
	if len(text) > maxSize {
		return nil, problem.New(problem.Usage, "%s is larger than %d MB", f.name, maxSize>>20).Try("Check that it is the right file.")
	}
	if marks(text) > 2*maxTokens { // counted before lexing, which takes 300 bytes for each
		return nil, f.tooDense()
	}
	if strings.Contains(text, "\u00a0") {
		text = layout().ReplaceAllStringFunc(text, strings.NewReplacer("\u00a0", " ").Replace)
	}
	tokens := slices.DeleteFunc(lexer.Tokenize(text), func(t *token.Token) bool { return t.Type == token.CommentType })
	if err := f.bound(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return nil, f.at(e.GetToken(), "%s", e.GetMessage()).Try("%s", remedy(text, e.GetToken().Position.Line))
	} else if err != nil {
		return nil, problem.New(problem.Usage, "%s: %w", f.name, err)
	}
	var body ast.Node
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, f.at(doc.Body.GetToken(), "a second document").Try("Keep one to a file.")
		}
		body = doc.Body
	}
	return body, nil
}

// remedy guesses from the line that doesn't parse what its writer did.
func remedy(text string, number int) string {
	lines := strings.Split(text, "\n")
	line := lines[max(0, min(number, len(lines))-1)]
	switch bare := strings.TrimLeft(line, " "); {
	case strings.HasPrefix(bare, "```"):
		return "Take out the lines of ``` that were copied with it."
	case strings.HasPrefix(bare, "\t"):
		return "Indent with spaces, not tabs."
	case strings.ContainsAny(line, "“‘„"):
		return "Text that holds : # { or [ needs straight single quotes, not curly ones."
	case !strings.ContainsAny(line, ":-[]{}'\""):
		return "Begin a title or a note with #, and an entry of a list with a dash and a space."
	}
	return "Indent with spaces, and put text that holds : # { or [ in single quotes."
}

// marks counts the characters that may end a value, some of which are only text.
func marks(text string) (n int) {
	for _, mark := range []string{"[", "]", "{", "}", ",", ":", "- ", "? ", "&", "*", "!", "\n"} {
		n += strings.Count(text, mark)
	}
	return n
}

func (f file) tooDense() error {
	return problem.New(problem.Usage, "%s has more than %d values and marks", f.name, maxTokens).Try("Check that it is the right file.")
}

// bound refuses what is past a limit before the parser sees it.
func (f file) bound(tokens token.Tokens) error {
	if len(tokens) > maxTokens {
		return f.tooDense()
	}
	var blocks outline
	brackets := 0
	for i, t := range tokens {
		switch t.Type {
		case token.AnchorType, token.AliasType, token.TagType:
			return f.at(t, "anchors, aliases and tags are not supported").Try("Put text that begins with & * or ! in quotes.")
		case token.MappingKeyType:
			return f.at(t, "a key must be plain text").Try("Put text that begins with ? in quotes.")
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType:
			blocks.enter(t.Position.Column)
		case token.MappingValueType:
			key := tokens[max(0, i-1)]
			if len(key.Value) > maxKey {
				return f.at(key, "a key is longer than %d bytes", maxKey).Try(quoteIt)
			}
			if brackets > 0 && opensEntry(tokens[max(0, i-2)]) {
				continue // keys within braces are cheap, and their columns mean nothing
			}
			level := blocks.enter(key.Position.Column)
			if level.keys++; level.keys > maxKeys {
				return f.at(key, "more than %d keys in a row", maxKeys).Try("Check that it is the right file.")
			}
		}
		if brackets+len(blocks) > maxDepth {
			return f.at(t, "nested more than %d deep", maxDepth).Try("Check the indentation and the brackets.")
		}
	}
	return nil
}

func opensEntry(t *token.Token) bool {
	return t.Type == token.MappingStartType || t.Type == token.CollectEntryType
}

// outline is the levels of indentation that are open, from the left.
type outline []level

type level struct{ column, keys int }

func (o *outline) enter(column int) *level {
	*o = slices.DeleteFunc(*o, func(l level) bool { return l.column > column })
	if len(*o) == 0 || (*o)[len(*o)-1].column < column {
		*o = append(*o, level{column: column})
	}
	return &(*o)[len(*o)-1]
}
