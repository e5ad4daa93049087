package hazard

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/text/lexicon"
)

// describe fills in what the user needs to know, from the screen.
func (s *scene) describe(f *Finding) {
	if f.node != nil && !isField(f.node) {
		f.Item = s.distinguishingText(f.node)
	}
	if f.Acts&pay != 0 {
		s.readAmounts(f)
	}
	if f.Acts&(pay|send) != 0 {
		f.Recipient = s.recipient()
	}
	// The user has to see a message, and no earlier yes was to that.
	sendsMessage := f.Acts&send != 0 && s.hasField(s.isMessageField)
	switch {
	case f.Acts != 0 && f.prompt != "" && !sendsMessage:
		f.Text, f.Confirms = f.prompt, true
	case f.Acts&send != 0:
		f.Text = s.draft()
		if f.Recipient == "" && f.Acts&pay == 0 {
			f.Recipient = s.pageTitle(f.node)
		}
	case f.Acts&destroy != 0 && f.node != nil:
		f.Text = cmp.Or(f.Item, s.deletedItem(f.node))
	}
}

// deletedItem names what a Delete button would delete: its row, or else what the page is about.
func (s *scene) deletedItem(button *node) string {
	if row := s.row(button); row != nil {
		return firstText(row, button) // nothing for an item of a menu
	}
	if inList(button) {
		return ""
	}
	return cmp.Or(s.caption(button), s.pageTitle(button))
}

// firstText is the first text in group that isn't part of except.
func firstText(group, except *node) string {
	return cmp.Or(descendant(group, func(d *node) bool { return hasWords(d.Text) && !d.Within(except) }), &node{}).Text
}

// distinguishingText is what stands with a control that has twins: the texts of the largest
// group that holds no twin, or else its caption.
func (s *scene) distinguishingText(control *node) string {
	name := labels(control)
	twin := func(n *node) bool {
		separate := !n.Within(control) && !control.Within(n)
		return n.Clickable && n.ID == control.ID && separate && slices.Equal(labels(n), name)
	}
	if !s.has(twin) {
		return ""
	}
	group := control
	for group.Parent != nil && descendant(group.Parent, twin) == nil {
		group = group.Parent
	}
	if group == control {
		return s.caption(control)
	}
	var texts []string
	walk(group, func(n *node) bool {
		if hasWords(ownText(n)) && !n.Within(control) {
			texts = append(texts, ownText(n))
		}
		return true
	})
	return strings.Join(texts, ", ")
}

func (s *scene) recipient() string {
	var found []string
	for i, n := range s.nodes {
		text := ownText(n)
		if text == "" || n.Password {
			continue
		}
		name, value, split := strings.Cut(strings.Replace(text, "：", ":", 1), ":")
		switch {
		case isField(n):
			if text != n.Hint && s.fieldNamed(lexicon.Recipient, n) {
				found = append(found, text)
			}
		case len(name) > 40:
		case s.read(name).Is(lexicon.Recipient):
			if value = strings.TrimSpace(value); !split || value == "" {
				isValue := func(next *node) bool { return ownText(next) != "" && ownText(next) != text && !next.Password }
				value = ownText(first(s.nodes[i+1:], isValue))
			}
			found = append(found, value)
		case s.namesRecipient(n):
			found = append(found, text[strings.IndexByte(text, ' ')+1:])
		case lexicon.ReadID(n.ID).Is(lexicon.Recipient):
			found = append(found, text)
		}
	}
	return strings.Join(slices.Compact(found), ", ")
}

// namesRecipient reports whether n reads like "To Maria Gomez".
func (s *scene) namesRecipient(n *node) bool {
	words := strings.Fields(ownText(n))
	named := len(words) >= 2 && len(words) <= 4 && !unicode.IsLower([]rune(words[1])[0])
	return named && s.read(words[0]).Is(lexicon.Recipient) && s.isPlainText(n)
}

// draft is what the screen's fields hold, the message first.
func (s *scene) draft() string {
	var texts []string
	for _, field := range s.fields {
		// A message may speak of a PIN or a search, so its own words don't count here.
		// Nor does the line above it, unless what was typed could be a code.
		code := s.says(lexicon.SecretField, s.caption(field)) && !strings.Contains(field.Text, " ") && s.secretField(field)
		if field.Text == field.Hint || field.Password || code || s.fieldNamed(lexicon.SecretField|lexicon.SearchField, field) {
			continue
		}
		if s.isMessageField(field) {
			return field.Text
		}
		texts = append(texts, field.Text)
	}
	return strings.Join(texts, " / ")
}

// pageTitle is the first text at the top of the screen: in a chat, whom it is with.
func (s *scene) pageTitle(except *node) string {
	heads := func(n *node) bool { return n.Bounds.Min.Y*6 < s.Height && hasWords(n.Text) && n.App == s.App }
	return first(s.nodes, func(n *node) bool { return heads(n) && n != except && !isField(n) && !isButton(n) }).Text
}
