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

// stemLetters is how much of a word must match, so that "sorting" finds "Sort by".
const stemLetters = 4

// taskWords are an instruction's words, to be compared with labels.
type taskWords struct {
	words  []string
	joined string // without spaces, so that "dial pad" finds "Dialpad"
}

func wordsOf(instruction string) taskWords {
	words := fold.Words(instruction)
	return taskWords{words, strings.Join(words, "")}
}

// overlap weighs the words of a label that the instruction has, and all of them.
// Short words such as "to" match by chance, so they count only with others.
func (a taskWords) overlap(label string) (found, all int) {
	telling := false
	for _, word := range fold.Words(label) {
		letters := []rune(word)
		weight, has := 1, slices.Contains(a.words, word)
		switch {
		case unicode.IsDigit(letters[0]):
			weight = stemLetters
		case len(letters) >= stemLetters || fold.Unspaced(letters[0]):
			stem := string(letters[:min(len(letters), stemLetters)])
			sameStem := slices.ContainsFunc(a.words, func(said string) bool { return strings.HasPrefix(said, stem) })
			weight, has = stemLetters, sameStem || strings.Contains(a.joined, word)
		}
		if all += weight; has {
			found, telling = found+weight, telling || weight > 1
		}
	}
	if !telling && found < all {
		return 0, all
	}
	return found, all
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

// typable lists the texts that may be typed, quoted, the likeliest first: values
// that were read, what the user put in quotes, then any run of the user's words.
func typable(s State) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Values)) {
		texts = append(texts, `"{`+name+`}"`)
	}
	var said []string
	for _, match := range quotedText().FindAllStringSubmatch(s.Instruction, -1) {
		said = append(said, cmp.Or(match[1], match[2]))
	}
	for _, text := range append(said, stretches(s.Instruction)...) {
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
