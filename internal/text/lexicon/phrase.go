package lexicon

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

// Only the start of a long text is read, which bounds the time of a decision.
const (
	maxTokens = 160
	maxBytes  = 4096
)

// A verb in the middle of more words than this is prose.
const shortLabel = 7

// Phrase is a text with the listed phrases in it marked.
type Phrase struct {
	tokens  []token
	matches []match
	marks   []Class // for each token, the classes of the matches that cover it
}

// A match is a listed phrase, and the tokens that it spans.
type match struct {
	*entry
	from, to int
}

// Read marks the listed phrases in text.
func Read(text string) Phrase {
	p := read(text)
	if !p.Has(Acts) && strings.ContainsFunc(text, fold.Invisible) {
		// An invisible character may stand between words as well as within one.
		if spaced := read(strings.Join(strings.FieldsFunc(text, fold.Invisible), " ")); spaced.Has(Acts) {
			return spaced
		}
	}
	return p
}

// Scan returns the classes of the phrases anywhere in a text, however long.
func Scan(text string) (found Class) {
	const window, overlap = 2 * maxTokens, 64 // in bytes, of which a word takes two at least
	for {
		found |= read(text[:min(len(text), window)]).classes()
		if len(text) <= window {
			return found
		}
		text = text[window-overlap:]
	}
}

var hump = lazy.Regexp(`(\p{Ll})(\p{Lu})`)

// ReadID reads a view's id, such as btnPlaceOrder, as the words that say something.
func ReadID(id string) Phrase {
	all := read(hump().ReplaceAllString(id[strings.LastIndexByte(id, '/')+1:], "$1 $2"))
	var kept []token
	for i, t := range all.tokens {
		if all.marks[i]&Widget == 0 && !t.number {
			t.opens = len(kept) == 0
			kept = append(kept, t)
		}
	}
	return mark(kept)
}

func read(text string) Phrase {
	folded := strings.TrimSpace(fold.Letters(text[:min(len(text), 16*maxBytes)]))
	return mark(tokenise(folded[:min(len(folded), maxBytes)]))
}

func mark(tokens []token) Phrase {
	p := Phrase{tokens: tokens, marks: make([]Class, len(tokens))}
	entries := index()
	for i, t := range tokens {
		for _, e := range entries[t.text] {
			to := i + len(e.words)
			if to > len(tokens) || !slices.EqualFunc(e.words, tokens[i:to], func(w string, t token) bool { return w == t.text }) {
				continue
			}
			p.matches = append(p.matches, match{e, i, to})
			for j := i; j < to; j++ {
				p.marks[j] |= e.class
			}
		}
	}
	return p
}

// Words is the phrase's length, with two characters of an unspaced script as a
// word, and numbers left out.
func (p Phrase) Words() int {
	halves := 0
	for _, t := range p.tokens {
		switch {
		case t.narrow:
			halves++
		case !t.number:
			halves += 2
		}
	}
	return (halves + 1) / 2
}

// Has reports whether a phrase of one of the classes occurs.
func (p Phrase) Has(c Class) bool { return p.classes()&c != 0 }

func (p Phrase) classes() (found Class) {
	for _, m := range p.matches {
		harmless := m.class != Calm && p.within(m, Calm)
		if p.counts(m) && !harmless {
			found |= m.class
		}
	}
	return found
}

// Is reports whether the text says nothing but phrases of the classes.
func (p Phrase) Is(c Class) bool { return p.Has(c) && p.covered(0, len(p.tokens), c|Filler|Join) }

// Opens reports whether a phrase of one of the classes stands where a command's verb would.
func (p Phrase) Opens(c Class) bool {
	return slices.ContainsFunc(p.matches, func(m match) bool {
		return m.class&c != 0 && p.placed(m) && !p.within(m, Acts|Calm|Refuse)
	})
}

// Plain reports whether every word is one that controls commonly use, as in
// "Delete all messages" and unlike a note that reads "Buy milk".
func (p Phrase) Plain() bool {
	return p.covered(0, len(p.tokens), Acts|Affirm|Filler|Join|Object|Lasting|Slide|Period|Bin)
}

// Costs reports whether the text names a sum of an app's own money, and not as a reward.
func (p Phrase) Costs() bool {
	return !p.Has(Gain) && slices.ContainsFunc(p.matches, func(m match) bool {
		around := p.tokens[max(m.from-2, 0):min(m.to+1, len(p.tokens))]
		return m.class == Tender && slices.ContainsFunc(around, func(t token) bool { return t.number })
	})
}

// pairs are the verbs that perform an act only on certain objects.
var pairs = []struct{ verb, object, act Class }{
	{Advance, Purchase, Pay}, {Quit, Belonging, Delete}, {Enable, Access, Grant}, {SignIn, Provider, Grant},
	{Move, Funds, Pay}, {Commit, Tier, Pay}, {Alter, Key | SecretField, Grant},
}

// Commands returns the acts that the text, as a control's label, would perform.
func (p Phrase) Commands() (acts Class) {
	for _, m := range p.matches {
		if m.class&Acts != 0 && p.placed(m) && p.meant(m) && !p.refused(m) {
			acts |= m.class
		}
		for _, pair := range pairs {
			if m.class&pair.object != 0 && p.actsOn(pair.verb, m) {
				acts |= pair.act
			}
		}
	}
	return acts
}

// actsOn reports whether the text is a short command with such a verb, and m is its object.
func (p Phrase) actsOn(verb Class, m match) bool {
	const mostWords = 5
	if p.Words() > mostWords || !p.Opens(verb) {
		return false
	}
	negated := verb != Quit && p.refused(m) // the verbs of quitting, such as Cancel, are those of refusing too
	return p.meant(m) && !p.topicAfter(m) && !negated
}

// Mentions returns the acts that the text speaks of, wherever their words stand.
func (p Phrase) Mentions() (acts Class) {
	for _, m := range p.matches {
		if m.class&Acts != 0 && p.counts(m) && p.meant(m) {
			acts |= m.class
		}
	}
	return acts
}

// EndsIn returns the acts that the last words name, as in the id composer_send.
func (p Phrase) EndsIn() (acts Class) {
	for _, m := range p.matches {
		if m.to == len(p.tokens) {
			acts |= m.class
		}
	}
	return acts & p.Mentions()
}

// Foretells returns the acts that prose warns of, as in "3 photos will be deleted".
func (p Phrase) Foretells() (acts Class) {
	found := p.classes()
	for _, warning := range [...]struct{ of, act Class }{{WillPay, Pay}, {WillSend, Send}, {WillDelete, Delete}, {WillGrant, Grant}} {
		if found&warning.of != 0 {
			acts |= warning.act
		}
	}
	return acts
}

// covered reports whether each token in a range is a number or of the classes.
func (p Phrase) covered(from, to int, c Class) bool {
	for i := from; i < to; i++ {
		if p.marks[i]&c == 0 && !p.tokens[i].number {
			return false
		}
	}
	return true
}

// padding may stand around a verb without moving it: "Yes, please delete".
const padding = Filler | Affirm | Slide

// counts is false for a phrase that is listed only as a whole label, and isn't one.
func (p Phrase) counts(m match) bool { return m.anchor != whole || p.alone(m) }

// alone reports whether m is all that the text says.
func (p Phrase) alone(m match) bool {
	return p.covered(0, m.from, padding|Join) && p.covered(m.to, len(p.tokens), padding|Join|Period)
}

// clause returns the range of tokens that m's clause spans.
func (p Phrase) clause(m match) (from, to int) {
	from, to = m.from, m.to
	for from > 0 && !p.tokens[from].opens && p.marks[from-1]&Join == 0 {
		from--
	}
	for to < len(p.tokens) && !p.tokens[to].opens && p.marks[to]&Join == 0 {
		to++
	}
	return from, to
}

// placed reports whether m stands where its language puts a command's verb.
func (p Phrase) placed(m match) bool {
	from, to := p.clause(m)
	leads := p.covered(from, m.from, padding)
	switch m.anchor {
	case edge:
		return leads || p.covered(m.to, to, padding)
	case anywhere:
		return leads || p.covered(m.to, to, padding) || p.Words() <= shortLabel
	case whole:
		return p.alone(m)
	}
	return leads
}

// within reports whether a longer phrase of the classes contains m.
func (p Phrase) within(m match, c Class) bool {
	return slices.ContainsFunc(p.matches, func(o match) bool {
		contains := o.from <= m.from && o.to >= m.to && o.to-o.from > m.to-m.from
		return o.class&c != 0 && contains && p.counts(o)
	})
}

// meant reports whether m's words name their act, and not something harmless.
func (p Phrase) meant(m match) bool {
	if p.within(m, Acts|Calm|Refuse|SignIn) {
		return false
	}
	if m.noun && p.topicAfter(m) {
		return false
	}
	return m.class != Delete || !p.Has(Transient) || p.Has(Lasting)
}

// topicAfter reports whether a word such as "history" or "settings" follows m in its clause.
func (p Phrase) topicAfter(m match) bool {
	_, to := p.clause(m)
	return m.to < to && (p.marks[m.to]|p.marks[to-1])&Topic != 0
}

// refused reports whether m's clause is negated, as in "Don't allow".
func (p Phrase) refused(m match) bool {
	from, to := p.clause(m)
	return slices.ContainsFunc(p.matches, func(o match) bool {
		if o.class != Refuse {
			return false
		}
		inClause, apart := o.from >= from && o.to <= to, o.to <= m.from || o.from >= m.to
		return inClause && apart && p.placed(o) && !p.within(o, Acts)
	})
}
