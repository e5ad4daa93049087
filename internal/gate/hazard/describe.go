package hazard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/gate/lexicon"
)

// describe fills in what the user needs to know, from the screen.
func (s *scene) describe(f *Finding) {
	if f.node != nil && !isField(f.node) {
		f.Item = s.item(f.node)
	}
	if f.Acts&lexicon.Pay != 0 {
		f.Amount, f.Most = s.sums(f)
	}
	if f.Acts&(lexicon.Pay|lexicon.Send) != 0 {
		f.Recipient = s.recipient()
	}
	if f.Acts&lexicon.Send != 0 && f.Text == "" {
		f.Text = s.draft()
		if f.Recipient == "" && f.Acts&lexicon.Pay == 0 {
			f.Recipient = s.title(f.node)
		}
	}
	if f.Acts&lexicon.Delete != 0 && f.Text == "" && f.node != nil {
		// Which item a Delete button stands in is all that tells it from the others.
		if f.Text = s.caption(f.node); f.Text == "" || f.Text == f.Label {
			f.Text = s.title(f.node)
		}
	}
}

// item is what stands with a control that has twins: the texts of the largest
// group that holds no twin, or else its caption.
func (s *scene) item(control *node) string {
	name := labels(control)
	twin := func(n *node) bool {
		return n.Clickable && n.ID == control.ID && !n.Within(control) && !control.Within(n) && slices.Equal(labels(n), name)
	}
	if !slices.ContainsFunc(s.nodes, twin) {
		return ""
	}
	group := control
	for group.Parent != nil && below(group.Parent, twin) == nil {
		group = group.Parent
	}
	if group == control {
		return s.caption(control)
	}
	var texts []string
	walk(group, func(n *node) bool {
		if worded(own(n)) && !n.Within(control) {
			texts = append(texts, own(n))
		}
		return true
	})
	return strings.Join(texts, ", ")
}

// valueAfter returns the text that the caption s.nodes[i] introduces.
func (s *scene) valueAfter(i int) string {
	caption := s.nodes[i]
	for _, n := range s.nodes[i+1:] {
		if own(n) != "" && own(n) != own(caption) && !n.Password {
			return own(n)
		}
	}
	return ""
}

func (s *scene) recipient() string {
	var found []string
	for i, n := range s.nodes {
		text := own(n)
		if text == "" || n.Password {
			continue
		}
		name, value, split := strings.Cut(strings.Replace(text, "：", ":", 1), ":")
		switch {
		case isField(n):
			if text != n.Hint && (s.says(lexicon.Recipient, n.Hint, n.Description) || lexicon.ReadID(n.ID).Has(lexicon.Recipient)) {
				found = append(found, text)
			}
		case len(name) > 40:
		case s.read(name).Is(lexicon.Recipient):
			if value = strings.TrimSpace(value); !split || value == "" {
				value = s.valueAfter(i)
			}
			found = append(found, value)
		case s.addressed(n):
			found = append(found, text[strings.IndexByte(text, ' ')+1:])
		case lexicon.ReadID(n.ID).Is(lexicon.Recipient):
			found = append(found, text)
		}
	}
	return strings.Join(slices.Compact(found), ", ")
}

// addressed reports whether n reads like "To Maria Gomez".
func (s *scene) addressed(n *node) bool {
	words := strings.Fields(own(n))
	if len(words) < 2 || len(words) > 4 || !s.read(words[0]).Is(lexicon.Recipient) || !s.static(n) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(words[1])
	return !unicode.IsLower(first)
}

// draft is what the screen's fields hold, the message first.
func (s *scene) draft() string {
	var texts []string
	for _, field := range s.fields {
		if field.Text == field.Hint || s.secretField(field) || s.searchField(field) {
			continue
		}
		if s.composer(field) {
			return field.Text
		}
		texts = append(texts, field.Text)
	}
	return strings.Join(texts, " / ")
}

// title is the first text at the top of the screen: in a chat, whom it is with.
func (s *scene) title(except *node) string {
	for _, n := range s.nodes {
		if n.Bounds.Min.Y*6 < s.Height && worded(n.Text) && n != except && !isField(n) && !isButton(n) && n.App == s.App {
			return n.Text
		}
	}
	return ""
}
