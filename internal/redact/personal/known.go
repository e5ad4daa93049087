package personal

import (
	"slices"
	"strings"
	"unicode"
)

// Known finds values again in other texts, without their captions and however they are
// formatted. The zero value is empty.
type Known struct {
	byStart     map[string][]known // by the first two bytes of their keys
	phraseWords map[string]bool
}

type known struct {
	key      string
	category Category
	whole    bool // it must not be part of a longer word or number

	// The symbols at a password's ends are part of it, though not of its key.
	before, after string
}

// Add remembers a value, and reports whether it is new.
func (k *Known) Add(value string, category Category) bool {
	const distinctive = 9
	if k.byStart == nil {
		k.byStart, k.phraseWords = map[string][]known{}, map[string]bool{}
	}
	t := NewText(value)
	if category == Phrase && len(split(value)) == 1 {
		isNew := !k.phraseWords[t.key]
		k.phraseWords[t.key] = true
		return isNew
	}
	if len(t.key) < 2 {
		return false
	}
	v := known{key: t.key, category: category, whole: len(t.key) < distinctive || category == Word || category == Name}
	if category == Password || category == Token {
		v.before, v.after = value[:t.at[0]], value[runeEnd(value, t.at[len(t.at)-1]):]
	}
	same := func(old known) bool {
		sameText := old.key == v.key && old.before == v.before && old.after == v.after
		return sameText && (old.category.Credential() || !category.Credential())
	}
	if slices.ContainsFunc(k.byStart[v.key[:2]], same) {
		return false
	}
	k.byStart[v.key[:2]] = append(k.byStart[v.key[:2]], v)
	return true
}

// Locate returns where the known values stand in a text.
func (k *Known) Locate(text string) (spans []Span) {
	if len(k.phraseWords) > 0 {
		spans = k.locatePhraseWords(text)
	}
	if len(k.byStart) == 0 {
		return spans
	}
	t := NewText(text)
	for i := 0; i+2 <= len(t.key); i++ {
		for _, v := range k.byStart[t.key[i:i+2]] {
			if s, ok := v.at(t, i); ok {
				spans = append(spans, s)
			}
		}
	}
	return spans
}

// at reports whether the value starts at an offset in a text's key. The start of a long
// credential counts, since a label may have been cut short.
func (v known) at(t Text, i int) (Span, bool) {
	const long, shortestPrefix = 16, 10
	n := 0
	for n < len(v.key) && i+n < len(t.key) && v.key[n] == t.key[i+n] {
		n++
	}
	if n < len(v.key) && (!v.category.Credential() || len(v.key) < long || n < shortestPrefix) {
		return Span{}, false
	}
	s := Span{t.at[i], runeEnd(t.source, t.at[i+n-1]), v.category}
	if v.whole && !StandsAlone(t.source, s) {
		return Span{}, false
	}
	if strings.HasSuffix(t.source[:s.Start], v.before) {
		s.Start -= len(v.before)
	}
	if strings.HasPrefix(t.source[s.End:], v.after) {
		s.End += len(v.after)
	}
	return s, true
}

// locatePhraseWords finds the words of a recovery phrase where they stand alone or together.
// They are everyday words, and to hide "open" in "open Notes" would give it away.
func (k *Known) locatePhraseWords(text string) (spans []Span) {
	const together = 3
	words := slices.DeleteFunc(split(text), func(w word) bool { return w.number })
	bounds := func(gap string) bool {
		return strings.ContainsAny(gap, "\",;|\n") || strings.ContainsFunc(gap, unicode.IsDigit)
	}
	for from := 0; from < len(words); from++ {
		to := from
		for to < len(words) && k.phraseWords[words[to].folded] {
			to++
		}
		if to == from {
			continue
		}
		opens := from == 0 || bounds(text[words[from-1].end:words[from].start])
		closes := to == len(words) || bounds(text[words[to-1].end:words[to].start])
		isVerb := from == 0 && to < len(words) && to-from == 1 && strings.HasPrefix(text[words[from].end:], ` "`)
		if to-from >= together || opens && closes && !isVerb {
			for _, w := range words[from:to] {
				spans = append(spans, Span{w.start, w.end, Phrase})
			}
		}
		from = to
	}
	return spans
}
