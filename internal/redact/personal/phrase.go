package personal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tyler-smith/go-bip39/wordlists"

	"github.com/tapir/tapir/internal/text/fold"
)

// wordLists is a set of BIP-39's lists, a bit for each.
type wordLists uint16

const english wordLists = 1

// These say which lists have a folded word. All of them take longer to fold than a
// screen may, so they are read only once a text has the shape of a phrase.
var (
	inEnglish = sync.OnceValue(func() map[string]wordLists { return indexLists(wordlists.English) })
	inAnyList = sync.OnceValue(func() map[string]wordLists {
		return indexLists(wordlists.English, wordlists.Spanish, wordlists.French, wordlists.Italian, wordlists.Czech,
			wordlists.Japanese, wordlists.Korean, wordlists.ChineseSimplified, wordlists.ChineseTraditional)
	})
)

func indexLists(lists ...[]string) map[string]wordLists {
	index := make(map[string]wordLists, 2048*len(lists))
	for i, list := range lists {
		for _, w := range list {
			index[fold.Letters(w)] |= 1 << i
		}
	}
	return index
}

// phraseWord is a word that may belong to a recovery phrase.
type phraseWord struct {
	line     int
	span     Span
	folded   string
	capital  bool
	numbered bool // a number stands before it
	apart    bool // it can't continue a phrase
}

const shortestPhrase = 12

// phrases finds recovery phrases, be they one text or a view for each word. It returns the spans of each line.
func phrases(lines []line, screen cue) [][]Span {
	all, words := make([][]Span, len(lines)), phraseWords(lines)
	announced := screen&cuePhrase != 0
	for from := 0; from < len(words); {
		to := from + 1
		for to < len(words) && !words[to].apart && words[to].capital == words[from].capital {
			to++
		}
		for _, w := range phraseIn(words[from:to], lines, announced) {
			spans := all[w.line]
			// A phrase in one text is one value, so that it can be typed.
			if n := len(spans); n > 0 && !w.numbered && strings.Trim(lines[w.line].text[spans[n-1].End:w.span.Start], " ,\n\u3000") == "" {
				spans[n-1].End = w.span.End
			} else {
				all[w.line] = append(spans, w.span)
			}
		}
		from = to
	}
	return all
}

// phraseWords lists the words of the lines without the numbers between them. Here a
// word of Japanese or Korean ends only at a space.
func phraseWords(lines []line) (words []phraseWord) {
	numbered := false
	for n, l := range lines {
		for i, w := range l.words {
			last, gap := len(words)-1, l.gap(i)
			switch {
			case w.number:
				numbered = true
				continue
			case w.is(cuePhrase) && len(l.words) < shortestPhrase && l.has(cueThe|cueAbout):
				continue // it is in the heading
			case i > 0 && gap == "" && !numbered:
				words[last].span.End, words[last].folded = w.end, words[last].folded+w.folded
			default:
				punctuated := !numbered && i > 0 && strings.ContainsAny(gap, ".:!?'’/_")
				words = append(words, phraseWord{n, Span{w.start, w.end, Phrase}, w.folded, w.capital, numbered, punctuated})
			}
			numbered = false
		}
	}
	return withoutCaptions(words)
}

// withoutCaptions drops a word that stands before the numbers again and again, as in "Word 1: legal".
func withoutCaptions(words []phraseWord) []phraseWord {
	const often = 4
	if len(words) < 2*often {
		return words
	}
	beforeNumber := map[string]int{}
	for i, w := range words[1:] {
		if w.numbered {
			beforeNumber[words[i].folded]++
		}
	}
	return slices.DeleteFunc(words, func(w phraseWord) bool { return beforeNumber[w.folded] >= often })
}

// phraseIn returns the words of a run that are a phrase. Under a heading that announces
// one, a part is enough, as on the page that asks for some words back.
func phraseIn(run []phraseWord, lines []line, announced bool) []phraseWord {
	enough := shortestPhrase - 2
	if announced {
		enough = 4
	}
	if len(run) < enough {
		return nil
	}
	found := listedStretches(run, enough)
	if len(run) >= shortestPhrase && len(found) < len(run) && !run[0].capital {
		found = append(found, unlistedPhrase(run, lines, announced, found)...)
		slices.SortFunc(found, func(a, b phraseWord) int { return cmp.Or(a.line-b.line, a.span.Start-b.span.Start) })
	}
	distinct := map[string]bool{}
	for _, w := range found {
		distinct[w.folded] = true
	}
	if len(distinct)*2 < len(found) && len(distinct) < shortestPhrase/2 {
		return nil // a menu: "2 columns", "3 columns"
	}
	return found
}

// listedStretches returns the stretches that have enough words of one list. One word
// between two of the list may be unlisted, since OCR misreads some.
func listedStretches(run []phraseWord, enough int) (found []phraseWord) {
	index := inAnyList()
	for from := 0; from < len(run); from++ {
		lists, listed, unlisted, to := index[fold.Letters(run[from].folded)], 0, 0, from
		for i := from; i < len(run) && lists != 0 && i-to < 2; i++ {
			if shared := lists & index[fold.Letters(run[i].folded)]; shared != 0 {
				lists, listed, unlisted, to = shared, listed+1, unlisted+i-to, i+1
			}
		}
		if listed >= enough && unlisted*4 < listed {
			found, from = append(found, run[from:to]...), to-1
		}
	}
	return found
}

// unlistedPhrase knows a phrase from a list that isn't here, such as Monero's, by its
// layout: small words that are each numbered, or as many as a phrase has and with no prose among them.
func unlistedPhrase(run []phraseWord, lines []line, announced bool, found []phraseWord) (words []phraseWord) {
	var stretch []phraseWord
	flush := func() {
		unnumbered := slices.ContainsFunc(stretch, func(w phraseWord) bool { return !w.numbered })
		usualLength := len(stretch)%3 == 0 && len(stretch) <= 24 || len(stretch) == 25
		prose := slices.ContainsFunc(stretch, func(w phraseWord) bool { return parse(w.folded).has(cueThe | cueBreak | cueIs | cueParticle) })
		laidOutAsPhrase := !unnumbered || announced || usualLength && !prose
		if len(stretch) >= shortestPhrase && laidOutAsPhrase {
			words = append(words, stretch...)
		}
		stretch = nil
	}
	for _, w := range run {
		small := len(w.folded) >= 3 && unicode.IsLower([]rune(w.folded)[0])
		text := lines[w.line].text
		afterCaption := text[strings.LastIndexByte(text[:w.span.Start], ':')+1:]
		if small && (w.numbered || !strings.ContainsFunc(afterCaption, unicode.IsUpper)) {
			stretch = append(stretch, w)
		} else {
			flush()
		}
	}
	flush()
	return slices.DeleteFunc(words, func(w phraseWord) bool { return slices.Contains(found, w) })
}

// Everyday reports whether a folded word is in common use as something other than a name.
func Everyday(folded string) bool {
	return inEnglish()[folded]&english != 0 || parse(folded).has(cueCommon|cueGivenName|cueMonth|cueThe|cueBreak|cueParticle)
}
