package manual

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/textfile"
)

func readHTML(path string) ([]block, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if strings.Count(text, "<") > maxPieces {
		return nil, tooMany(path, "tags")
	}
	blocks, err := htmlBlocks(text)
	if err != nil {
		return nil, problem.New(problem.Usage, "%s can't be read as HTML: %w", path, err).Try("Print the page to a PDF, and import that.")
	}
	return blocks, nil
}

// htmlBlocks fetches nothing that the page refers to. The parser refuses more than 512 levels.
func htmlBlocks(text string) ([]block, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	var r htmlReader
	r.children(root)
	r.flush()
	return r.blocks, nil
}

type htmlReader struct {
	blocks []block
	next   block // what the text being gathered will be
	text   strings.Builder
	depth  int
	bold   bool
}

var (
	unread     = lazy.Regexp(`^(?:script|style|nav|footer|template|noscript|select|pre|del|s|strike)$`)
	chrome     = lazy.Regexp(`(?i)breadcrumb|headerlink|\btoc\b|toctree|sr-only|visually-hidden|navigation`)
	labelClass = lazy.Regexp(`(?i)guilabel|menuselection|uicontrol|\bbold\b|font-weight:\s*(?:bold|[6-9]00)`)
	blockTag   = lazy.Regexp(`^(?:p|div|section|article|main|aside|header|tr|dd|dl|blockquote|figure|figcaption|details|table|li)$`)
	headingTag = lazy.Regexp(`^(?:h[1-6]|title|summary|dt)$`)
)

func attribute(n *html.Node, key string) string {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key }); at >= 0 {
		return n.Attr[at].Val
	}
	return ""
}

func (r *htmlReader) children(n *html.Node) {
	for child := range n.ChildNodes() {
		r.node(child)
	}
}

func (r *htmlReader) node(n *html.Node) {
	if n.Type == html.TextNode {
		r.text.WriteString(sanitise(n.Data))
	}
	class := attribute(n, "class") + " " + attribute(n, "role") + " " + attribute(n, "style")
	switch name := n.Data; {
	case n.Type != html.ElementNode, unread().MatchString(name):
	case chrome().MatchString(class) && slices.Contains([]string{"a", "span", "ol", "ul"}, name):
	case name == "img" || name == "svg" || strings.Contains(class, "material-icons") || strings.Contains(class, "material-symbols"):
		r.text.WriteString(pictured(attribute(n, "alt") + attribute(n, "aria-label")))
	case name == "ol" || name == "ul":
		r.list(n)
	case name == "br":
		r.flush()
	case name == "td" || name == "th":
		r.children(n)
		r.text.WriteString(" ")
	case headingTag().MatchString(name) && r.depth == 0:
		r.flush()
		r.next.kind = heading
		r.children(n)
		r.flush()
		r.next.kind = paragraph
	case (blockTag().MatchString(name) || headingTag().MatchString(name)) && r.next.kind != heading:
		r.flush()
		r.children(n)
		r.flush()
	case !r.bold && (slices.Contains([]string{"b", "strong", "em", "kbd", "code"}, name) || labelClass().MatchString(class)):
		r.bold = true
		r.text.WriteString(opens)
		r.children(n)
		r.text.WriteString(closes)
		r.bold = false
	default:
		r.children(n)
	}
}

func (r *htmlReader) list(n *html.Node) {
	r.flush()
	number, err := strconv.Atoi(attribute(n, "start"))
	if err != nil {
		number = 1
	}
	r.depth++
	for child := range n.ChildNodes() {
		if child.Data == "li" && child.Type == html.ElementNode {
			if r.next = (block{kind: bullet}); n.Data == "ol" {
				r.next = block{kind: item, number: number}
			}
			r.next.indent = float64(4*r.depth - 4)
			number++
		}
		r.node(child)
	}
	r.flush()
	r.depth--
	r.next = block{indent: float64(4 * r.depth)}
}

func (r *htmlReader) flush() {
	text := tidyMarks(r.text.String())
	r.text.Reset()
	if plain(text) == "" {
		return
	}
	b := r.next
	b.text = text
	if typed := marker(text); b.kind == paragraph && typed.kind != paragraph || b.kind == bullet && typed.kind == item {
		b.kind, b.number, b.text = typed.kind, typed.number, typed.text
	} else if b.kind == paragraph && r.depth == 0 && isLabel(text) && !ended(text) {
		b.kind = heading
	}
	r.blocks, r.next = append(r.blocks, b), block{indent: float64(4 * r.depth)}
}
