package sop

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/wording"
)

// Limits on matching, which tries every way to fill a pattern.
const (
	maxInstruction = 4096 // bytes
	maxTries       = 20000
)

// Match reports whether an instruction is one of the SOP's wordings, and with
// which values. An instruction that could be read in two ways is not.
func (s SOP) Match(instruction string) (values map[string]string, ok bool) {
	if len(instruction) > maxInstruction {
		return nil, false
	}
	m := matcher{params: s.Parameters, source: instruction, values: map[string]string{}}
	text := wording.Split(instruction).Bare()
	for _, pattern := range s.wordings() {
		// A pattern without a word of its own would fit anything.
		if tokens := wording.SplitPattern(pattern).Bare(); len(tokens.Words()) > 0 {
			m.handed = s.handedOver(tokens)
			m.match(tokens, text)
		}
	}
	if len(m.found) != 1 || m.tries > maxTries || len(m.found[0]) != len(s.Names()) {
		return nil, false
	}
	return m.found[0], true
}

type matcher struct {
	params map[string]Param
	source string
	handed string // the parameter whose words could name a thing to send
	values map[string]string
	found  []map[string]string
	tries  int
}

func (m *matcher) match(pattern, text wording.Tokens) {
	for len(pattern) > 0 && len(text) > 0 && pattern[0].Same(text[0]) && !quotedSlot(pattern) {
		pattern, text = pattern[1:], text[1:]
	}
	switch {
	case len(pattern) == 0 && len(text) == 0:
		if !slices.ContainsFunc(m.found, func(v map[string]string) bool { return maps.Equal(v, m.values) }) {
			m.found = append(m.found, maps.Clone(m.values))
		}
	case len(pattern) == 0 || len(text) == 0:
	case quotedSlot(pattern):
		m.quoted(pattern[1].Text, pattern[3:], text)
	case pattern[0].Kind == wording.Slot && text[0].Kind == wording.Quote:
		m.quoted(pattern[0].Text, pattern[1:], text)
	case pattern[0].Kind == wording.Slot:
		for n := 1; n <= len(text) && m.tries <= maxTries; n++ {
			m.tries++
			p := m.params[pattern[0].Text]
			value, ok := p.named(pattern[0].Text, m.source, text[:n], text[n:])
			if pattern[0].Text == m.handed {
				ok = p.spoken(m.source, text[:n], text[n:], ok)
			}
			if ok {
				m.bind(pattern[0].Text, value, pattern[1:], text[n:])
			}
		}
	}
}

func quotedSlot(pattern wording.Tokens) bool {
	return len(pattern) > 2 && pattern[0].Kind == wording.Quote && pattern[1].Kind == wording.Slot && pattern[2].Kind == wording.Quote
}

// quoted takes a value up to the first quote that can close it, so that
// "a" and then delete "b" is never one value.
func (m *matcher) quoted(name string, pattern, text wording.Tokens) {
	end := closing(m.source, text)
	if end < 2 {
		return
	}
	value, ok := m.source[text[0].End:text[end].Start], true
	if p := m.params[name]; !p.free() {
		value, ok = p.bare(m.source, text[1:end], nil)
	}
	if ok {
		m.bind(name, value, pattern, text[end+1:])
	}
}

// closing returns the index of the quote that closes the one that starts text, or -1.
func closing(source string, text wording.Tokens) int {
	single := func(t wording.Token) bool { return strings.ContainsAny(source[t.Start:t.End], "'‘’") }
	for i := 1; i < len(text) && text[0].Kind == wording.Quote; i++ {
		if text[i].Kind == wording.Quote && single(text[i]) == single(text[0]) {
			return i
		}
	}
	return -1
}

func (m *matcher) bind(name, value string, pattern, text wording.Tokens) {
	if earlier, bound := m.values[name]; bound {
		if earlier == value {
			m.match(pattern, text)
		}
		return
	}
	m.values[name] = value
	m.match(pattern, text)
	delete(m.values, name)
}
