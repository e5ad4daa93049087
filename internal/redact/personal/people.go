package personal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lexicon"
)

// People finds the names of a phone's contacts. Each word of a name is a value of its
// own, so that "Maria" in an instruction is still seen to be in "Maria Silva" on the
// screen. The zero value knows nobody.
type People struct {
	full     Known               // whole names, and the parts of those in scripts without spaces
	parts    map[string][]string // the keys of each whole name's parts
	words    map[string]nameRule // by key
	stems    map[string]string   // a word's key without its last vowel, to that key
	reserved map[string]bool
}

// nameRule says when a word is a name outside the whole that it belongs to.
type nameRule int

const (
	afterTitle  nameRule = iota + 1 // a family name that is an everyday word: "Mr White"
	withCapital                     // a given name that is one: "Rose"
	always
)

// Reserve names what is never a person, such as the phone's apps: a contact called
// "Bank" must not hide which app is the bank.
func (p *People) Reserve(label string) {
	if p.reserved == nil {
		p.reserved = map[string]bool{}
	}
	p.reserved[Key(label)] = true
}

// Add takes in a contact's name.
func (p *People) Add(name string) {
	if p.words == nil {
		p.parts, p.words, p.stems = map[string][]string{}, map[string]nameRule{}, map[string]string{}
	}
	key := Key(name)
	if p.reserved[key] || !strings.ContainsFunc(key, unicode.IsLetter) || strings.Contains(name, "@") {
		return // a number or an address is found by its form
	}
	parts := nameParts(name)
	p.parts[key] = nil // two contacts may have one name
	for i, part := range parts {
		p.parts[key] = append(p.parts[key], Key(part))
		p.addWord(part, i == 0, len(parts) == 1)
	}
	if len(parts) > 1 {
		p.full.Add(name, Name)
	}
	if plain := withoutUmlauts.Replace(name); plain != name {
		p.Add(plain)
	}
}

var withoutUmlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "Ae", "Ö", "Oe", "Ü", "Ue")

func (p *People) addWord(text string, leads, whole bool) {
	key := Key(text)
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case utf8.RuneCountInString(key) < 2 || p.reserved[key] || unicode.IsDigit(first):
	case fold.MayEndWord(first):
		p.full.Add(text, Name)
	case !whole && (parse(key).has(cueCommon|cueTitle|cueThe) || lexicon.Read(key).Is(lexicon.Acts|lexicon.Affirm|lexicon.Refuse)):
		// "Call" in "Call Center" is on too many buttons to hide.
	case !Everyday(key):
		p.words[key], p.stems[stem(key)] = always, key
	case leads:
		p.words[key] = withCapital
	case p.words[key] == 0:
		p.words[key] = afterTitle
	}
}

// nameParts splits a name at its spaces and signs. A Chinese, Japanese or Korean
// name is written as one word, and ends on a given name of two characters.
func nameParts(name string) []string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && !unicode.IsDigit(r) })
	if len(parts) != 1 {
		return parts
	}
	runes := []rune(parts[0])
	eastAsian := !slices.ContainsFunc(runes, func(r rune) bool { return !unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana) })
	switch {
	case !eastAsian || len(runes) < 3 || len(runes) > 6:
		return parts
	case len(runes) == 3:
		return []string{string(runes[:1]), string(runes[1:])}
	}
	return []string{string(runes[:2]), string(runes[2:])}
}

func stem(key string) string {
	key = strings.TrimRight(key, "ςσ")
	last, size := utf8.DecodeLastRuneInString(key)
	if strings.ContainsRune("aeioyаяйьеоиαηο", last) {
		return key[:len(key)-size]
	}
	return key
}

// Locate returns where names stand in a text.
func (p *People) Locate(text string) (spans []Span) {
	if len(p.parts) == 0 {
		return nil
	}
	for _, s := range p.full.Locate(text) {
		spans = append(spans, p.inParts(text, s)...)
	}
	words := split(text)
	for i, w := range words {
		if p.isName(words, i) {
			spans = append(spans, Span{w.start, w.end, Name})
		}
	}
	return spans
}

func (p *People) isName(words []word, i int) bool {
	w := words[i]
	switch p.words[w.folded] {
	case always:
		return true
	case withCapital:
		dated := i > 0 && words[i-1].number || i+1 < len(words) && words[i+1].number
		return w.capital && (!dated || !parse(w.folded).has(cueMonth))
	case afterTitle:
		return i > 0 && parse(words[i-1].folded).has(cueTitle)
	}
	return (w.capital || w.caseless) && p.inflected(w.folded) != ""
}

// inParts cuts a whole name's span into its words'.
func (p *People) inParts(text string, whole Span) (spans []Span) {
	t, from := NewText(text[whole.Start:whole.End]), 0
	for _, part := range p.parts[t.key] {
		if part != "" && from+len(part) <= len(t.key) {
			spans = append(spans, Span{whole.Start + t.at[from], whole.Start + runeEnd(t.source, t.at[from+len(part)-1]), Name})
		}
		from += len(part)
	}
	if len(spans) == 0 {
		return []Span{whole}
	}
	return spans
}

// Key is [Key], except that every inflection of a name has the same one.
func (p *People) Key(word string) string {
	key := Key(word)
	if base := p.inflected(key); base != "" && p.words[key] == 0 {
		return base
	}
	return key
}

// inflected returns the word of a name that a key is another form of, as "Marias" and "Марии" are, or "".
func (p *People) inflected(key string) string {
	runes := []rune(key)
	if len(runes) > 3 && unicode.In(runes[0], unicode.Arabic, unicode.Hebrew) {
		if _, ok := p.words[string(runes[1:])]; ok { // "to" and "and" are a letter before the name
			return string(runes[1:])
		}
	}
	shortest := 4
	if len(runes) > 0 && unicode.Is(unicode.Cyrillic, runes[0]) {
		shortest = 3
	}
	for cut := 0; cut <= 4 && len(runes)-cut >= shortest; cut++ {
		base, ok := p.stems[string(runes[:len(runes)-cut])]
		// The longer the stem, the less likely that another word begins with it, whatever the language's endings.
		kept := len(runes) - cut
		fits := kept >= 7 || kept >= 5 && cut <= 3 || slices.Contains(inflections, string(runes[kept:]))
		if ok && fits && !Everyday(key) {
			return base
		}
	}
	return ""
}

// inflections are the case endings of names in German, the Nordic languages and the Slavic ones, folded.
var inflections = strings.Fields("s as os es is a u e i y o ie em owi ovi ou ej а у е и ы ю я і ом ем ой ей ою ым ої ові")
