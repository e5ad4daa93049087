package sop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Limits on an SOP and its file.
const (
	maxFile     = 256 << 10
	maxDepth    = 16
	maxSteps    = 200
	maxWordings = 50
)

const quoteHint = `Put a line that holds ": " or " #", or starts with a brace or a quote, inside single quotes: - 'type "a: b"'`

// Parse reads an SOP file, in YAML or JSON, of at most 256 KiB and 200 steps.
// An error gives the line and a hint.
func Parse(text []byte) (SOP, error) {
	root, err := document(text)
	if err != nil {
		return SOP{}, err
	}
	r := reader{lines: map[string]int{}}
	s := r.sop(root)
	if r.err != nil {
		return SOP{}, r.err
	}
	if where, err := s.fault(); err != nil {
		return SOP{}, atLine(max(r.lines[where], 1), err)
	}
	return s, nil
}

func atLine(line int, err *problem.Error) error {
	return problem.New(problem.Usage, "line %d: %w", line, err.Cause).Try("%s", err.Remedy)
}

func mistake(format string, args ...any) *problem.Error {
	return problem.New(problem.Usage, format, args...)
}

func document(text []byte) (ast.Node, error) {
	if len(text) > maxFile || !utf8.Valid(text) {
		return nil, mistake("an SOP file is text of at most %d KiB", maxFile>>10).Try("Check that this is the right file.")
	}
	tokens := lexer.Tokenize(strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"))
	depth, dashes := 0, 0
	for _, t := range tokens {
		switch dashes++; t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.SequenceEntryType, token.MappingKeyType:
		default:
			dashes = 0
		}
		if depth > maxDepth || dashes > maxDepth {
			return nil, atLine(t.Position.Line, mistake("this is nested too deeply").Try("An SOP is a flat list of steps."))
		}
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, atLine(syntax.GetToken().Position.Line, mistake("%s", syntax.GetMessage()).Try("Indent with spaces. %s", quoteHint))
	} else if err != nil {
		return nil, mistake("this is not YAML: %w", err).Try("%s", quoteHint)
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil })
	if len(docs) != 1 {
		return nil, mistake("the file holds %d SOPs", len(docs)).Try("Write one a file, with a name, an instruction and steps.")
	}
	return docs[0].Body, nil
}

// reader walks the YAML by hand, so that each mistake has its line, and 007 or
// "no" stays the text that was written.
type reader struct {
	lines map[string]int // of the places that fault names
	err   error
}

type fields []struct {
	key  string
	read func(ast.Node)
}

func (r *reader) fail(n ast.Node, err *problem.Error) {
	if r.err == nil {
		r.err = atLine(n.GetToken().Position.Line, err)
	}
}

func (r *reader) at(where string, n ast.Node) ast.Node {
	r.lines[where] = n.GetToken().Position.Line
	return n
}

func (r *reader) sop(root ast.Node) (s SOP) {
	s.Format = 1
	r.fields(root, fields{
		{"format", func(n ast.Node) { s.Format = r.number(r.at("format", n)) }},
		{"name", func(n ast.Node) { s.Name = r.text(r.at("name", n)) }},
		{"instruction", func(n ast.Node) { s.Instruction = r.text(r.at("instruction", n)) }},
		{"also", func(n ast.Node) { s.Also = r.texts(r.at("also", n)) }},
		{"parameters", func(n ast.Node) { s.Parameters = r.params(n) }},
		{"guide_only", func(n ast.Node) { s.GuideOnly = r.text(n) }},
		{"steps", func(n ast.Node) {
			for i, item := range r.list(r.at("steps", n)) {
				s.Steps = append(s.Steps, r.step(r.at(fmt.Sprint("step ", i), item)))
			}
		}},
		{"end", func(n ast.Node) { s.End = r.screen(n) }},
	})
	if s.Format > 1 {
		r.err = nil // Its unknown keys are no mistake, and fault says what is.
	}
	return s
}

func (r *reader) params(n ast.Node) map[string]Param {
	params := map[string]Param{}
	for _, pair := range r.pairs(n) {
		name, p := r.text(pair.Key), Param{}
		r.at("parameter "+name, pair.Key)
		if _, short := pair.Value.(*ast.StringNode); short {
			p.Type = r.text(pair.Value)
		} else {
			r.fields(pair.Value, fields{
				{"type", func(n ast.Node) { p.Type = r.text(n) }},
				{"words", func(n ast.Node) { p.Words = r.number(n) }},
				{"one_of", func(n ast.Node) { p.OneOf = r.texts(n) }},
			})
		}
		params[name] = p
	}
	return params
}

func (r *reader) step(n ast.Node) (s Step) {
	if _, long := n.(ast.MapNode); !long {
		return Step{Do: r.text(n)}
	}
	r.fields(n, fields{
		{"do", func(n ast.Node) { s.Do = r.text(n) }},
		{"optional", func(n ast.Node) {
			word := strings.ToLower(r.text(n))
			if s.Optional = word == "true" || word == "yes"; !s.Optional && word != "false" && word != "no" {
				r.fail(n, mistake("optional is %q", word).Try("Write true or false."))
			}
		}},
		{"kinds", func(n ast.Node) {
			for _, kind := range r.texts(n) {
				s.Kinds = append(s.Kinds, lowlevel.Kind(kind))
			}
		}},
		{"find", func(n ast.Node) {
			r.fields(n, fields{
				{"label", func(n ast.Node) { s.Find.Label = r.text(n) }},
				{"id", func(n ast.Node) { s.Find.ID = r.text(n) }},
				{"role", func(n ast.Node) { s.Find.Role = perception.Role(r.text(n)) }},
				{"near", func(n ast.Node) { s.Find.Near = r.texts(n) }},
			})
		}},
		{"screen", func(n ast.Node) { s.Screen = r.screen(n) }},
	})
	return s
}

func (r *reader) screen(n ast.Node) (s Screen) {
	r.fields(n, fields{
		{"app", func(n ast.Node) { s.App = r.text(n) }},
		{"tab", func(n ast.Node) { s.Tab = r.text(n) }},
		{"about", func(n ast.Node) { s.About = r.texts(n) }},
		{"shows", func(n ast.Node) { s.Shows = r.texts(n) }},
	})
	return s
}

func (r *reader) fields(n ast.Node, known fields) {
	var keys []string
	for _, f := range known {
		keys = append(keys, f.key)
	}
	for _, pair := range r.pairs(n) {
		key := r.text(pair.Key)
		i := slices.Index(keys, key)
		switch {
		case i >= 0:
			known[i].read(pair.Value)
		case strings.Contains(key, " "):
			r.fail(pair.Key, mistake("YAML reads %q as a key", key).Try("%s", quoteHint))
		case keys[0] == "do" && isStep(key+` "x"`):
			r.fail(pair.Key, mistake("unknown key %q", key).Try(`A step is plain words, with no colon: - %s "..."`, key))
		default:
			r.fail(pair.Key, mistake("unknown key %q", key).Try("The keys here are %s.", strings.Join(keys, ", ")))
		}
	}
}

func (r *reader) pairs(n ast.Node) []*ast.MappingValueNode {
	if mapping, ok := n.(*ast.MappingNode); ok {
		return mapping.Values
	}
	r.fail(n, mistake("this should be keys with values").Try("See an example with: tapir sop add --help"))
	return nil
}

func (r *reader) list(n ast.Node) []ast.Node {
	if list, ok := n.(*ast.SequenceNode); ok {
		return list.Values
	}
	r.fail(n, mistake("this should be a list").Try(`Start each item on its own line, with "- ".`))
	return nil
}

func (r *reader) texts(n ast.Node) (texts []string) {
	for _, item := range r.list(n) {
		texts = append(texts, r.text(item))
	}
	return texts
}

func (r *reader) text(n ast.Node) string {
	switch n := n.(type) {
	case *ast.StringNode:
		return n.Value
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value)
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value
	case *ast.NullNode:
		return ""
	}
	r.fail(n, mistake("this should be plain text").Try("%s", quoteHint))
	return ""
}

func (r *reader) number(n ast.Node) (number int) {
	if err := json.Unmarshal([]byte(r.text(n)), &number); err != nil {
		r.fail(n, mistake("this should be a whole number").Try("Write one such as 1."))
	}
	return number
}

func isStep(text string) bool {
	_, err := step.Parse(text, nil)
	return err == nil
}

// MarshalJSON writes a step that has only Do as a string.
func (s Step) MarshalJSON() ([]byte, error) {
	type long Step
	data, err := json.Marshal(long(s))
	if short, _ := json.Marshal(long{Do: s.Do}); bytes.Equal(data, short) {
		return json.Marshal(s.Do)
	}
	return data, err
}

// UnmarshalJSON reads either form.
func (s *Step) UnmarshalJSON(data []byte) error {
	if *s = (Step{}); bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &s.Do)
	}
	type long Step
	return json.Unmarshal(data, (*long)(s))
}

// YAML writes the SOP's file, with what was learned about a step on a line or
// two under it.
func (s SOP) YAML() []byte {
	var b bytes.Buffer
	line := func(indent, key, value string) {
		if value != "" {
			fmt.Fprintf(&b, "%s%s: %s\n", indent, key, value)
		}
	}
	fmt.Fprintf(&b, "format: 1\nname: %s\ninstruction: %s\n", scalar(s.Name, false), scalar(s.Instruction, false))
	if len(s.Also) > 0 {
		b.WriteString("also:\n")
	}
	for _, pattern := range s.Also {
		fmt.Fprintf(&b, "  - %s\n", scalar(pattern, false))
	}
	if len(s.Parameters) > 0 {
		b.WriteString("parameters:\n")
	}
	for _, name := range s.Names() {
		if p, ok := s.Parameters[name]; ok {
			line("  ", scalar(name, true), "{"+strings.Trim(flow("type", p.Type, "words", p.Words, "one_of", p.OneOf), "{}")+"}")
		}
	}
	line("", "guide_only", scalar(s.GuideOnly, false))
	b.WriteString("steps:\n")
	for _, st := range s.Steps {
		find, screen := flow("label", st.Find.Label, "id", st.Find.ID, "role", string(st.Find.Role), "near", st.Find.Near), st.Screen.flow()
		if !st.Optional && len(st.Kinds) == 0 && find+screen == "" {
			fmt.Fprintf(&b, "  - %s\n", scalar(st.Do, false))
			continue
		}
		line("  - ", "do", scalar(st.Do, false))
		if st.Optional {
			line("    ", "optional", "true")
		}
		line("    ", "kinds", flowList(st.Kinds))
		line("    ", "find", find)
		line("    ", "screen", screen)
	}
	line("", "end", s.End.flow())
	return b.Bytes()
}

func (s Screen) flow() string {
	return flow("app", s.App, "tab", s.Tab, "about", s.About, "shows", s.Shows)
}

// flow writes keys and their values on one line, without the empty ones.
func flow(pairs ...any) string {
	var items []string
	for pair := range slices.Chunk(pairs, 2) {
		text := ""
		switch value := pair[1].(type) {
		case string:
			text = scalar(value, true)
		case []string:
			text = flowList(value)
		case int:
			if value != 0 {
				text = fmt.Sprint(value)
			}
		}
		if text != "" {
			items = append(items, fmt.Sprintf("%s: %s", pair[0], text))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func flowList[T ~string](list []T) string {
	if len(list) == 0 {
		return ""
	}
	items := make([]string, len(list))
	for i, item := range list {
		if items[i] = scalar(string(item), true); item == "" {
			items[i] = "''"
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var (
	plainInBlock = regexp.MustCompile(`^\pL([^:#]*[^:# ])?$`)
	plainInFlow  = regexp.MustCompile(`^\pL([\pL\pN._ -]*[\pL\pN])?$`)
	keywords     = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// scalar quotes text only where YAML needs it.
func scalar(text string, inFlow bool) string {
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Sprintf("%q", strings.ToValidUTF8(text, "\ufffd"))
	case text == "", !keywords.MatchString(text) && (plainInFlow.MatchString(text) || !inFlow && plainInBlock.MatchString(text)):
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
