package highlevel

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

const (
	// stemLetters is the least that two forms of a word share, as "sorting" and "sort" do,
	// and endingLetters how much of the shorter may differ.
	stemLetters, endingLetters = 4, 2

	// fullWeight is that of a word that tells labels apart. One that matches by chance weighs 1.
	fullWeight = 4
)

// taskWords are an instruction's words, to be compared with labels.
type taskWords struct {
	words []string
	app   []string // of its package, which name what the whole app is about
}

func wordsOf(s State) taskWords {
	return taskWords{fold.Words(s.Instruction), fold.Words(s.Screen.App)}
}

// without leaves out the words that a text has too.
func (a taskWords) without(text string) taskWords {
	other := fold.Words(text)
	var left []string
	for i, word := range a.words {
		halfOfOne := i > 0 && slices.Contains(other, a.words[i-1]+word) || i+1 < len(a.words) && slices.Contains(other, word+a.words[i+1])
		if !halfOfOne && !says(other, word) {
			left = append(left, word)
		}
	}
	return taskWords{left, a.app}
}

// says reports whether words have a form of a word, or its halves: "dial pad" for "dialpad".
func says(words []string, word string) bool {
	for i, said := range words {
		if sameWord(said, word) || i > 0 && words[i-1]+said == word {
			return true
		}
	}
	return false
}

func sameWord(a, b string) bool {
	p, q := []rune(a), []rune(b)
	switch {
	case strings.ContainsFunc(a+b, unicode.IsDigit):
		return a == b
	case fold.Unspaced(p[0]) || fold.Unspaced(q[0]):
		return strings.Contains(a, b) || strings.Contains(b, a)
	}
	stem := max(stemLetters, min(len(p), len(q))-endingLetters)
	return a == b || min(len(p), len(q)) >= stem && slices.Equal(p[:stem], q[:stem])
}

func (a taskWords) weight(word string) int {
	letters := []rune(word)
	short := len(letters) < stemLetters && !strings.ContainsFunc(word, unicode.IsDigit) && !fold.Unspaced(letters[0])
	if short || says(a.app, word) {
		return 1
	}
	return fullWeight
}

// overlap weighs the words of a label that the instruction has, and all of them.
// Words that match by chance count only with others, or as a whole label of more than a letter.
func (a taskWords) overlap(label string) (found, all int) {
	telling := false
	for _, word := range fold.Words(label) {
		weight := a.weight(word)
		if all += weight; says(a.words, word) {
			found, telling = found+weight, telling || weight == fullWeight
		}
	}
	if !telling && (found < all || utf8.RuneCountInString(label) == 1) {
		return 0, all
	}
	return found, all
}

// wordsLeft is what of the instruction the steps haven't used, as the user spelled it.
// A short word stays only if it may be a name.
func wordsLeft(s State, used string) string {
	left := wordsOf(s).without(used)
	var kept []string
	for i, spelled := range strings.Fields(s.Instruction) {
		named := i > 0 && spelled != strings.ToLower(spelled)
		if slices.ContainsFunc(fold.Words(spelled), func(word string) bool {
			return slices.Contains(left.words, word) && (named || left.weight(word) == fullWeight)
		}) {
			kept = append(kept, spelled)
		}
	}
	return strings.Join(kept, " ")
}

// rank sorts targets by how much of the instruction they repeat, and how little else.
func (a taskWords) rank(targets []target) []target {
	merit := map[int]int{}
	for _, t := range targets {
		found, all := a.overlap(t.Title())
		merit[t.N] = 100 * found * found / max(all, 1)
	}
	return slices.SortedStableFunc(slices.Values(targets), func(p, q target) int { return merit[q.N] - merit[p.N] })
}

// A single quotation mark beside a letter is an apostrophe.
var quotedText = lazy.Regexp(`["“„«「『]([^"“”»」』]+)["“”»」』]|(?:^|[^\pL\pN])['‘](.+?)['’](?:$|[^\pL\pN])`)

func quotations(instruction string) (texts []string) {
	for _, match := range quotedText().FindAllStringSubmatch(instruction, -1) {
		texts = append(texts, cmp.Or(match[1], match[2]))
	}
	return texts
}

// metQuotations reports whether each text that the user quoted was typed or shown on
// the way here. Half of its words will do, since people quote labels from memory.
func metQuotations(s State, h history) bool {
	met := fold.Words(h.used())
	for _, made := range h.path {
		for _, e := range slices.Concat(made.Before.Elements, made.After.Elements) {
			met = append(met, fold.Words(e.Label+" "+e.Value)...)
		}
	}
	return !slices.ContainsFunc(quotations(s.Instruction), func(text string) bool {
		words := fold.Words(text)
		missing := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return says(met, word) })
		return 2*len(missing) > len(words)
	})
}

// typable lists the texts that may be typed, quoted, the likeliest first: values
// that were read, what the user put in quotes, then any run of the user's words.
func typable(s State) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Values)) {
		texts = append(texts, `"{`+name+`}"`)
	}
	for _, text := range append(quotations(s.Instruction), stretches(s.Instruction)...) {
		typed := step.Step{Verb: step.Type, Text: text, Secrets: secret.References(text)}
		if quoted := strings.TrimPrefix(typed.String(), "type "); text != "" && !slices.Contains(texts, quoted) {
			texts = append(texts, quoted)
		}
	}
	return texts
}

// stretches lists runs of a text's words, without the marks around them. The short
// come first, each with a run to the end, which is where a message usually stands.
func stretches(text string) (all []string) {
	words := wordPlaces(text)
	add := func(from, to int) {
		run := strings.Trim(text[words[from][0]:words[to-1][1]], `"'“”‘’«»「」,.;:，。 `)
		all = append(all, strings.TrimFunc(run, mayBeSpare), run)
	}
	for length := 1; length <= len(words) && len(all) < 2*mostTyping; length++ {
		for from := range len(words) - length + 1 {
			add(from, from+length)
			if length == 2 {
				add(from, len(words))
			}
		}
	}
	return all
}

// mayBeSpare reports whether a mark beside a text may be the sentence's, or a unit that a field shows by itself.
func mayBeSpare(r rune) bool { return strings.ContainsRune("?!()", r) || unicode.Is(unicode.Sc, r) }

// wordPlaces cuts at spaces, which keeps an address, a secret or a mask's placeholder
// whole. In a script that has none, each character is a word.
func wordPlaces(text string) (places [][2]int) {
	inWord := false
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case unicode.IsSpace(r):
		case inWord && !fold.Unspaced(r):
			places[len(places)-1][1] = i + size
		default:
			places = append(places, [2]int{i, i + size})
		}
		inWord = !unicode.IsSpace(r) && !fold.Unspaced(r)
	}
	return places
}
