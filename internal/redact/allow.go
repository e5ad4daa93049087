package redact

import (
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/redact/personal"
	"github.com/tapir/tapir/internal/redact/placeholder"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/perception"
)

// Gap stands for text that an allow-list leaves out, however long it was.
const Gap = "•••"

// AllowList is what may be shown of a run to anyone: the words of its instruction,
// and the labels that its steps name. Unlike [Redactor.Hide], it needn't recognise what it leaves out.
type AllowList struct {
	redactor *Redactor
	screens  []perception.Screen

	instruction string          // as a key
	given       map[string]bool // its words
	labels      map[string]bool
	labelWords  map[string]bool

	// Tapir's own messages quote most of what they repeat. These find the rest.
	privateWords map[string]bool    // names and numbers from the phone or a model
	phrases      map[[3]string]bool // their runs of three words
}

// AllowList begins the list of a run whose screens have been learned.
func (r *Redactor) AllowList(instruction string, screens []perception.Screen) *AllowList {
	instruction = r.Hide(instruction)
	a := &AllowList{
		redactor: r, screens: screens, instruction: personal.Key(instruction), given: map[string]bool{},
		labels: map[string]bool{}, labelWords: map[string]bool{}, privateWords: map[string]bool{}, phrases: map[[3]string]bool{},
	}
	for _, key := range keysOf(strings.Fields(instruction)) {
		a.given[key] = true
	}
	for _, s := range screens {
		for _, n := range Nodes(s.Tree) {
			a.Private(n.Text)
			a.Private(n.Description)
		}
	}
	return a
}

func keysOf(words []string) (keys []string) {
	for _, w := range words {
		keys = append(keys, personal.Key(w))
	}
	return keys
}

// Private notes a text that came from the phone or a model, so that no message repeats it.
func (a *AllowList) Private(text string) {
	words := strings.Fields(text)
	keys := keysOf(words)
	for i, key := range keys {
		if key != "" && !isLowercase(words[i]) {
			a.privateWords[key] = true
		}
		if i >= 2 {
			a.phrases[[3]string(keys[i-2:i+1])] = true
		}
	}
}

// isLowercase reports whether a word has only small letters, as no name or number does.
func isLowercase(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsLetter(r) && !unicode.IsLower(r) })
}

func (a *AllowList) isGiven(word string) bool {
	key := personal.Key(word)
	unspaced := strings.ContainsFunc(key, fold.Unspaced)
	standsIn := strings.Trim(placeholder.Any().ReplaceAllString(word, ""), `.,;:()"`) == "" || len(secret.References(word)) > 0
	standsIn = standsIn && !strings.Contains(word, "[TEXT_") // that is the journal's own placeholder, hidden again
	inInstruction := a.given[key] || unspaced && strings.Contains(a.instruction, key)
	return key != "" && (inInstruction || standsIn)
}

// Text returns what may be shown of a text from the phone or a model.
func (a *AllowList) Text(text string) string {
	if strings.HasPrefix(text, "•") && personal.Key(text) == "" {
		return Gap // or it would tell a password's length
	}
	if text = a.redactor.Hide(text); a.labels[personal.Key(text)] || personal.Key(text) == "" {
		return text
	}
	words := strings.Fields(text)
	shown := make([]bool, len(words))
	whole, informative := true, false
	for i, w := range words {
		shown[i] = a.isGiven(w) || personal.Key(w) == "" && i > 0 && shown[i-1]
		whole = whole && shown[i]
		informative = informative || shown[i] && (len(w) > len("the") || !isLowercase(w))
	}
	switch {
	case whole:
		return text
	case !informative:
		return Gap // "••• to ••• the •••" helps nobody
	}
	return withGaps(words, shown)
}

func withGaps(words []string, shown []bool) string {
	var kept []string
	for i, w := range words {
		if shown[i] {
			kept = append(kept, w)
		} else if i == 0 || shown[i-1] {
			kept = append(kept, Gap)
		}
	}
	return strings.Join(kept, " ")
}

// Screen returns a screen's layout, with the texts that may be shown and no image.
func (a *AllowList) Screen(s perception.Screen) perception.Screen {
	s.Image = nil
	return s.Rewrite(a.Text)
}

// A message may have been cut short inside a quotation.
var quotation = lazy.Regexp(`"((?:[^"\\]|\\.)*)(?:"|$)`)

// A remedy may quote one of Tapir's commands.
var command = lazy.Regexp(`^tapir(?: [a-z-]+){1,2}$`)

// Message returns what may be shown of a text in Tapir's own words.
func (a *AllowList) Message(text string) string {
	var b strings.Builder
	last := 0
	for _, at := range quotation().FindAllStringSubmatchIndex(text, -1) {
		quoted := text[at[2]:at[3]]
		if !command().MatchString(quoted) {
			quoted = a.Text(quoted)
		}
		b.WriteString(a.ownWords(text[last:at[0]]) + `"` + quoted + `"`)
		last = at[1]
	}
	return b.String() + a.ownWords(text[last:])
}

var wordsInLine = lazy.Regexp(`\S+(?: \S+)*`)

func (a *AllowList) ownWords(text string) string {
	return wordsInLine().ReplaceAllStringFunc(a.redactor.Hide(text), func(line string) string {
		words := strings.Fields(line)
		keys, private := keysOf(words), make([]bool, len(words))
		for i, key := range keys {
			private[i] = a.privateWords[key] && !isLowercase(words[i])
			if i >= 2 && a.phrases[[3]string(keys[i-2:i+1])] {
				private[i-2], private[i-1], private[i] = true, true, true
			}
		}
		shown := make([]bool, len(words))
		for i, w := range words {
			shown[i] = !private[i] || a.isGiven(w) || a.labelWords[keys[i]]
		}
		return withGaps(words, shown)
	})
}

// Step returns what may be shown of a step.
func (a *AllowList) Step(text string) string {
	if shown := a.Text(text); !strings.Contains(shown, Gap) {
		return shown
	}
	if s, err := step.Parse(text, nil); err == nil {
		s.Loose = false // so that it quotes all that isn't a keyword
		return a.Message(s.String())
	}
	if verb, rest, _ := strings.Cut(text, " "); isLowercase(verb) {
		return verb + " " + a.Text(rest)
	}
	return a.Text(text)
}
