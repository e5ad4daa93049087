package manual

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/tapir/tapir/internal/text/lazy"
)

// markdown parses one block's text. It knows no lists or quotations, which [textReader] has taken apart.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewATXHeadingParser(parser.WithHeadingAttribute()), 1),
			util.Prioritized(parser.NewParagraphParser(), 2)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewRawHTMLParser(), 3),
			util.Prioritized(lenientEmphasis{parser.NewEmphasisParser()}, 4)))
})

// lenientEmphasis lets asterisks stand between a letter and punctuation. CommonMark
// doesn't, which loses the label in a text without spaces, such as 点击**“设置”**按钮.
type lenientEmphasis struct{ parser.InlineParser }

func (e lenientEmphasis) Parse(parent ast.Node, block gtext.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	n := e.InlineParser.Parse(parent, block, pc)
	if d, ok := n.(*parser.Delimiter); ok && d.Char == '*' && d.Length > 1 {
		d.CanOpen, d.CanClose = true, d.CanClose || !unicode.IsSpace(before) || pairsWithEarlier(d)
	}
	return n
}

// pairsWithEarlier reports whether an odd number of like delimiters come before d, as in "**Save **".
func pairsWithEarlier(d *parser.Delimiter) (odd bool) {
	for earlier := d.PreviousDelimiter; earlier != nil; earlier = earlier.PreviousDelimiter {
		odd = odd != (earlier.Char == d.Char && earlier.Length == d.Length)
	}
	return odd
}

func isHeading(line string) bool {
	if !strings.HasPrefix(line, "#") {
		return false
	}
	first := markdown().Parse(gtext.NewReader([]byte(line))).FirstChild()
	return first != nil && first.Kind() == ast.KindHeading && first.HasChildren()
}

// What reStructuredText has within a line, and Markdown lacks.
var (
	role         = lazy.Regexp(":([\\w-]+):`([^`<]*?)\\s*(?:<[^`]*>)?`|`([^`<]*?)\\s*<[^`]*>`_+")
	substitution = lazy.Regexp(`\|[\w-]+\|`) // in manuals, nearly always an icon
)

func rstToMarkdown(text string) string {
	text = role().ReplaceAllStringFunc(text, func(match string) string {
		m := role().FindStringSubmatch(match)
		if m[1] == "guilabel" || m[1] == "menuselection" {
			return "<b>" + m[2] + "</b>"
		}
		return m[2] + m[3]
	})
	return substitution().ReplaceAllString(text, "<img>")
}

// inline turns the markup of a block's text into marks.
func inline(text string) string {
	// Entities can spell control characters, so the text is sanitised again. That keeps an icon only as a glyph.
	source := []byte(strings.ReplaceAll(rstToMarkdown(text), icon, "⚙"))
	w := markWriter{source: source}
	w.children(markdown().Parse(gtext.NewReader(source)))
	for w.depth > 0 {
		w.closeLabel()
	}
	return tidyMarks(w.String())
}

// markWriter writes parsed Markdown as text with marks.
type markWriter struct {
	strings.Builder
	source []byte
	depth  int // of emphasis, of which only the outermost is marked
}

func (w *markWriter) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.node(n)
	}
}

func (w *markWriter) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		text := n.Value(w.source)
		if !n.IsRaw() {
			text = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(text)))
		}
		w.WriteString(sanitise(string(text)))
	case *ast.Emphasis, *ast.CodeSpan:
		w.openLabel()
		w.children(n)
		w.closeLabel()
	case *ast.Image:
		description := markWriter{source: w.source}
		description.children(n)
		w.WriteString(pictured(description.String()))
	case *ast.RawHTML:
		w.tag(string(n.Segments.Value(w.source)))
	default:
		w.children(n)
	}
}

var (
	labelTags  = strings.Fields("b strong kbd em")
	layoutTags = strings.Fields("a br p span div sup u i details summary")
)

// tag keeps an unknown one as text, since "Tap <your name>" is no HTML.
func (w *markWriter) tag(tag string) {
	name, _, _ := strings.Cut(strings.Trim(tag, "</>"), " ")
	switch {
	case name == "img":
		w.WriteString(icon)
	case slices.Contains(labelTags, name) && strings.HasPrefix(tag, "</"):
		w.closeLabel()
	case slices.Contains(labelTags, name):
		w.openLabel()
	case !slices.Contains(layoutTags, name):
		w.WriteString(sanitise(tag))
	}
}

func (w *markWriter) openLabel() {
	if w.depth++; w.depth == 1 {
		w.WriteString(opens)
	}
}

func (w *markWriter) closeLabel() {
	if w.depth == 1 {
		w.WriteString(closes)
	}
	w.depth = max(w.depth-1, 0)
}
