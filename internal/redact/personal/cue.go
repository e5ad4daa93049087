package personal

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wordlist"
)

// cue is a set of the sections in cues/, whose words announce a value that has no
// form of its own. "-weg" also ends
// a longer word, and "birth-" also begins one. All languages apply at once.
type cue uint32

const (
	cuePassword cue = 1 << iota
	cuePIN
	cueCard
	cueKey
	cueCodes // a page of backup codes, or an authenticator
	cuePhrase
	cueBirth
	cueAddress
	cuePosition

	cueStreet
	cueWay // a kind of street that is an everyday word too
	cueUnit
	cueParticle
	cueMonth

	cueIs
	cueTo
	cueFrom
	cueOf // "from" in a language where it names the account too
	cueWith
	cueAs
	cueThe
	cueIt
	cueSignIn
	cueUser
	cueBreak // ends a password that is several words
	cueVerb  // can be a whole clause: "and continue"
	cueAbout // follows "password" where none is given: "manager", "incorrect"
	cueTell
	cueCommon // part of many contacts' names, and nobody's own: "van", "Support"
	cueTitle
	cueGivenName // an everyday word too
)

var sections = map[string]cue{
	"password": cuePassword, "pin": cuePIN, "card": cueCard, "key": cueKey, "codes": cueCodes, "phrase": cuePhrase,
	"birth": cueBirth, "address": cueAddress, "position": cuePosition,
	"street": cueStreet, "way": cueWay, "unit": cueUnit, "particle": cueParticle, "month": cueMonth,
	"is": cueIs, "to": cueTo, "from": cueFrom, "of": cueOf, "with": cueWith, "as": cueAs, "the": cueThe, "it": cueIt, "sign in": cueSignIn, "user": cueUser,
	"break": cueBreak, "verb": cueVerb, "about": cueAbout, "tell": cueTell, "common": cueCommon, "title": cueTitle, "given name": cueGivenName,
}

//go:embed cues/*.txt
var cueFiles embed.FS

type cuePhraseEntry struct {
	words []string
	cue   cue
}

type cueIndex struct {
	phrases        map[string][]cuePhraseEntry // by their first word
	stems, endings map[string]cue
}

// cues panics on a list that doesn't parse: that is a fault in the build, which any test meets.
var cues = sync.OnceValue(func() cueIndex {
	index := cueIndex{map[string][]cuePhraseEntry{}, map[string]cue{}, map[string]cue{}}
	for _, section := range slices.Concat(wordlist.Load(cueFiles)...) {
		c, known := sections[section.Name]
		if !known {
			panic("a list of cues has the unknown section " + section.Name)
		}
		for _, phrase := range section.Phrases {
			index.add(phrase, c)
		}
	}
	return index
})

func (x cueIndex) add(phrase string, c cue) {
	var words []string
	for _, w := range split(phrase) {
		words = append(words, w.folded)
	}
	switch {
	case len(words) == 0:
	case strings.HasPrefix(phrase, "-"):
		x.endings[words[0]] |= c
	case strings.HasSuffix(phrase, "-"):
		x.stems[words[0]] |= c
	default:
		x.phrases[words[0]] = append(x.phrases[words[0]], cuePhraseEntry{words, c})
	}
}

// affixes returns the cues that begin or end a word.
func (x cueIndex) affixes(folded string) (found cue) {
	const shortest, longest = 3, 24
	for n := shortest; n <= min(len(folded), longest); n++ {
		found |= x.stems[folded[:n]] | x.endings[folded[len(folded)-n:]]
	}
	return found
}

// endsOnStreet reports whether a word is a street's whole name, as "Hauptstrasse" is.
func (x cueIndex) endsOnStreet(folded string) bool {
	for i := 2; i < len(folded); i++ {
		if x.endings[folded[i:]]&(cueStreet|cueWay) != 0 {
			return true
		}
	}
	return false
}

// word is a run of letters, a run of digits, or one character of a script that doesn't space its words.
type word struct {
	folded          string
	start, end      int
	number, capital bool
	caseless        bool // its script has no capitals
	cues            cue  // of the phrases that it is part of
}

func (w word) is(c cue) bool { return w.cues&c != 0 }

func split(text string) (words []word) {
	open := false
	for i, r := range text {
		digit, alone := unicode.IsDigit(r), fold.MayEndWord(r)
		if !digit && !unicode.IsLetter(r) && !unicode.IsMark(r) {
			open = false
			continue
		}
		if !open || alone || digit != words[len(words)-1].number {
			capital := unicode.IsUpper(r)
			words = append(words, word{start: i, number: digit, capital: capital, caseless: !digit && !capital && !unicode.IsLower(r)})
		}
		words[len(words)-1].end, open = i+utf8.RuneLen(r), !alone
	}
	for i, w := range words {
		words[i].folded = fold.Letters(text[w.start:w.end])
	}
	return words
}

// line is a text with its cues marked.
type line struct {
	text  string
	words []word
	cues  cue
}

func parse(text string) line {
	l, index := line{text: text, words: split(text)}, cues()
	for i, w := range l.words {
		if w.number && len(w.folded) > 1 {
			continue
		}
		l.words[i].cues |= index.affixes(w.folded)
		for _, p := range index.phrases[w.folded] {
			rest := l.words[i:min(len(l.words), i+len(p.words))]
			if slices.EqualFunc(p.words, rest, func(want string, w word) bool { return want == w.folded }) {
				for j := range rest {
					rest[j].cues |= p.cue
				}
			}
		}
		l.cues |= l.words[i].cues
	}
	return l
}

func (l line) has(c cue) bool { return l.cues&c != 0 }

// isCaption reports whether the line is a caption with the cue, and not prose that mentions it.
func (l line) isCaption(c cue) bool {
	const longestCaption = 48 // characters
	return l.has(c) && utf8.RuneCountInString(l.text) <= longestCaption
}

// gap is the text between a word and the one before it.
func (l line) gap(i int) string {
	if i == 0 {
		return l.text[:l.words[0].start]
	}
	return l.text[l.words[i-1].end:l.words[i].start]
}

// wordAt returns the index of the first word that ends after an offset, or the number of words.
func (l line) wordAt(offset int) int {
	i, _ := slices.BinarySearchFunc(l.words, offset+1, func(w word, end int) int { return w.end - end })
	return i
}

// surroundings is what stands around a text on its screen.
type surroundings struct {
	before, after line
	above         cue  // of the captions anywhere before it
	screen        cue  // of all its texts
	ownView       bool // the text is one view's, and not several joined by commas
}
