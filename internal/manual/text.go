package manual

import (
	"html"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	hashHeading = lazy.Regexp(`^#{1,6}\s+(.*?)[\s#]*(?:\{#.*\})?$`)
	directive   = lazy.Regexp(`^\.\. (?:([\w-]+)::\s*(.*))?`)
	role        = lazy.Regexp(":([\\w-]+):`([^`<]*?)\\s*(?:<[^`]*>)?`|`([^`<]*?)\\s*<[^`]*>`_+")
	picture     = lazy.Regexp(`!\[([^\]]*)\]\([^)]*\)|<img [^>]*>|\|[\w-]+\|`)
	link        = lazy.Regexp(`\[([^\]]+)\]\([^)]*\)`)
	emphasis    = lazy.Regexp("\\*\\*(.+?)\\*\\*|\\b__(.+?)__\\b|`+([^`]+)`+|\\*([^*\\s][^*]*)\\*|\\b_([^_]+)_\\b|<(?:b|strong|kbd|em)>(.*?)</\\w+>")
	tag         = lazy.Regexp(`</?(?:a|br|p|span|div|sup|u|i|details|summary)\b[^>]*>|<!--.*?-->`)
	comment     = lazy.Regexp(`(?s)<!--.*?-->|\A---\n.*?\n---\n`)
)

// textReader reads plain text, Markdown and reStructuredText alike, since a
// file's name seldom says which it is.
type textReader struct {
	blocks []block
	open   bool    // the last block may go on
	fence  string  // inside a block of code
	skip   float64 // inside a directive: lines indented more than this; else -1
	counts map[float64]count
}

// count is how far a list has got, and how its last number was written.
type count struct{ reached, written int }

func textBlocks(text string) []block {
	r := textReader{skip: -1, counts: map[float64]count{}}
	text = comment().ReplaceAllString(sanitise(strings.ReplaceAll(text, "\r\n", "\n")), "")
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(line, "\t", "    ")
		body := strings.TrimLeft(line, " ")
		r.line(squeeze(body), float64(len(line)-len(body)))
	}
	for i := range r.blocks {
		r.blocks[i].text = inline(r.blocks[i].text)
	}
	return promoteTitles(r.blocks)
}

func (r *textReader) line(text string, indent float64) {
	switch {
	case r.fence != "":
		if strings.HasPrefix(text, r.fence) {
			r.fence = ""
		}
		return
	case text == "" || text == ">" || r.skip >= 0 && indent > r.skip:
		r.open = false
		return
	}
	r.skip = -1
	if m := hashHeading().FindStringSubmatch(text); m != nil {
		r.add(block{kind: heading, text: m[1]})
		r.open = false
	} else if m := directive().FindStringSubmatch(text); m != nil {
		if strings.Contains(" note tip hint warning important caution seealso admonition container only tab tabs ", " "+m[1]+" ") {
			r.add(block{text: m[1] + ": " + m[2], indent: indent})
		} else {
			r.skip = indent
		}
		r.open = false
	} else if strings.HasPrefix(text, "```") && strings.Count(text, "`") < 5 || strings.HasPrefix(text, "~~~") && !r.open && strings.Count(text, "~") == 3 {
		r.fence, r.open = text[:3], false
	} else if len(text) >= 3 && strings.Contains(`=-~^"*#+_`, text[:1]) && strings.Trim(text, text[:1]) == "" {
		r.underline()
	} else {
		r.prose(text, indent)
	}
}

func (r *textReader) underline() {
	if n := len(r.blocks) - 1; r.open && len(r.blocks[n].text) < 200 && r.blocks[n].kind != bullet && (r.blocks[n].kind != item || !ended(r.blocks[n].text)) {
		r.blocks[n].kind = heading
		clear(r.counts)
	}
	r.open = false
}

func (r *textReader) prose(text string, indent float64) {
	if !r.open || r.blocks[len(r.blocks)-1].kind == paragraph && ended(r.blocks[len(r.blocks)-1].text) || marker(strings.TrimPrefix(text, "> ")).kind != paragraph {
		text = strings.TrimPrefix(text, "> ") // a quotation, where it isn't a path that was wrapped
	}
	if rest, auto := strings.CutPrefix(text, "#. "); auto {
		text = "0. " + rest
	}
	b := marker(text)
	if bold := marker(inline(text)); b.kind == paragraph && bold.kind == item {
		b = bold
	}
	if b.indent = indent; b.kind == paragraph && r.open {
		last := &r.blocks[len(r.blocks)-1]
		last.text = join(last.text, text)
		return
	}
	r.add(b)
}

func (r *textReader) add(b block) {
	was, listed := r.counts[b.indent]
	for indent := range r.counts {
		if indent >= b.indent {
			delete(r.counts, indent)
		}
	}
	if written := b.number; b.kind == item {
		if written == 0 || listed && written == 1 && was.written == 1 { // #. and 1. 1. 1. number themselves
			b.number = was.reached + 1
		}
		r.counts[b.indent] = count{b.number, written}
	}
	r.blocks, r.open = append(r.blocks, b), true
}

// inline turns the markup within a line into marks.
func inline(text string) string {
	text = role().ReplaceAllStringFunc(text, func(match string) string {
		m := role().FindStringSubmatch(match)
		if m[1] == "guilabel" || m[1] == "menuselection" {
			return marked(m[2])
		}
		return m[2] + m[3]
	})
	text = picture().ReplaceAllStringFunc(text, func(match string) string { return pictured(picture().FindStringSubmatch(match)[1]) })
	text = tag().ReplaceAllString(link().ReplaceAllString(text, "$1"), "")
	text = emphasis().ReplaceAllStringFunc(text, func(match string) string {
		return marked(strings.Trim(strings.Join(emphasis().FindStringSubmatch(match)[1:], ""), "*_"))
	})
	if strings.Contains(text, "&") {
		text = entity().ReplaceAllStringFunc(text, func(match string) string { return sanitise(html.UnescapeString(match)) })
	}
	return squeeze(strings.NewReplacer(`\>`, ">", `\.`, ".", `\_`, "_").Replace(text))
}

var entity = lazy.Regexp(`&#?\w+;`)

// pictured is what stands for a picture. Help centres draw a path's arrow, and describe it.
func pictured(description string) string {
	description = strings.TrimSpace(description)
	if separator().ReplaceAllString(description, "") == "" && description != "" ||
		anyLanguage(func(l language) bool { return l.is("then", description) || l.is("arrow", description) }) {
		return " > "
	}
	return icon
}

// promoteTitles finds headings that nothing marks: short lines that aren't sentences.
func promoteTitles(blocks []block) []block {
	for i, b := range blocks[:max(len(blocks)-1, 0)] {
		text := plain(b.text)
		if b.kind == paragraph && b.indent == 0 && len(text) < 90 && text != "" && !ended(text) && !strings.ContainsAny(text, ">→|") &&
			(blocks[i+1].kind != item || blocks[i+1].number <= 1) && blocks[i+1].kind != heading {
			blocks[i].kind = heading
		}
	}
	return blocks
}
