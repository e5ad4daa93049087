package manual

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

// move is one step: in the step language if it has a verb, and else the manual's words.
type move struct {
	step.Step
	words    string
	optional bool
	by       string // as in sop.Step
}

const maxSentence = 600 // bytes; a longer one is kept as words

var (
	separator   = lazy.Regexp(`\s*(?:-{0,2}>+|=>|[–—]>|[›»→⇒▸▶►➔➜➤＞〉❯‣])\s*`)
	quoted      = lazy.Regexp(`"([^"]{1,80})"|“([^”]{1,80})”|„([^“”]{1,80})[“”]|«([^»]{1,80})»|「([^」]{1,80})」|『([^』]{1,80})』|【([^】]{1,80})】|[\[［]([^\]］]{1,80})[\]］]|‘([^’]{1,80})’`)
	labelled    = lazy.Regexp(`\x02[^\x02\x03]*\x03`)
	sentenceEnd = lazy.Regexp(`[.!?]\s+(?:- )?[\p{Lu}\p{Lo}\x02(]|[。！？]`)
	placeholder = lazy.Regexp(`<([\pL_][\pL\pN_ -]*)>`)
	shortened   = lazy.Regexp(`(?i)\b(?:e\.g|i\.e|z\. ?B|etc|no|vs)$`)
)

func isLabel(text string) bool { return text != "" && labelled().FindString(text) == text }

// normalise marks what is quoted, gives each part of a path its own marks, and writes its arrows as >.
func normalise(text string) string {
	text = labelled().ReplaceAllStringFunc(placeholder().ReplaceAllString(text, "($1)"), func(match string) string {
		inside := plainMarks(match)
		opensSentence := strings.HasPrefix(text, match) && strings.Contains(inside, " ")
		if (opensSentence || quoted().MatchString(inside)) && commands(inside) {
			return inside // the order itself is in bold
		}
		return match
	})
	text = quoted().ReplaceAllStringFunc(text, func(match string) string {
		return marked(strings.TrimSpace(strings.Join(quoted().FindStringSubmatch(match)[1:], "")))
	})
	text = strings.NewReplacer(opens+opens, opens, closes+closes, closes).Replace(text)
	text = labelled().ReplaceAllStringFunc(separator().ReplaceAllString(text, " > "), func(match string) string {
		inside := plainMarks(match)
		label := strings.TrimRight(inside, ".,:。")
		if strings.HasSuffix(inside, "...") {
			label = inside
		}
		parts := strings.Split(label, " > ")
		for i, part := range parts {
			parts[i] = marked(part)
		}
		return strings.Join(parts, " > ") + inside[len(label):]
	})
	return squeeze(text)
}

func sentences(text string) (all []string) {
	from := 0
	for _, at := range sentenceEnd().FindAllStringIndex(text, -1) {
		head := text[from:at[0]]
		if strings.Count(head, opens) > strings.Count(head, closes) || strings.Count(head, "(") > strings.Count(head, ")") || shortened().MatchString(head) {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[at[0]:])
		all, from = append(all, head), at[0]+size
	}
	all = append(all, text[from:])
	for i := range all {
		all[i] = strings.Trim(all[i], " .。:：!-")
	}
	return slices.DeleteFunc(all, func(s string) bool { return plain(s) == "" })
}

// translate makes steps of one item of a list. First says that no step precedes it. Only
// a plain order becomes a step. From the first sentence that is anything else, the rest stays
// in the manual's words, since it may be a condition on all that follows.
func translate(text string, first bool) (moves []move) {
	all := sentences(normalise(text))
	for i, sentence := range all {
		order := plainOrder(sentence, first && len(moves) == 0)
		if order == nil && i > 0 && !commands(strings.Join(all[i:], ". ")) {
			return moves // It only says what the phone will do.
		} else if order == nil {
			return append(moves, move{words: strings.Join(all[i:], ". ")})
		}
		moves = append(moves, order...)
	}
	return moves
}

// plainOrder translates a sentence that is nothing but orders, or returns nil.
func plainOrder(sentence string, first bool) []move {
	if len(sentence) > maxSentence {
		return nil
	}
	for _, l := range languages() {
		if moves := l.orders(sentence, first); moves != nil {
			return moves
		}
	}
	return nil
}

// orders reads: ORDER [then ORDER]...
func (l language) orders(text string, first bool) []move {
	at, rest := l.find("then", text)
	if at <= 0 {
		return l.order(text, first)
	}
	head, tail := l.order(strings.TrimRight(text[:at], " ,，、"), first), l.orders(strings.TrimLeft(rest, " ,"), false)
	if head == nil || tail == nil {
		return l.order(text, first) // "Hotspot and tethering"
	}
	return append(head, tail...)
}

// order reads a verb and a label, a verb and a path, or a path alone.
func (l language) order(text string, first bool) (moves []move) {
	verb, object := "go", text
	if at := slices.IndexFunc(verbs, func(verb string) bool { _, ok := l.fit(verb, text); return ok }); at >= 0 {
		verb = verbs[at]
		object, _ = l.fit(verb, text)
	} else if !strings.Contains(text, " > ") || commands(strings.Split(text, " > ")[0]) {
		return nil
	}
	parts := strings.Split(object, " > ")
	for i, part := range parts {
		name, isApp := l.app(part)
		label, ok := l.label(name)
		if !ok {
			return nil
		}
		did := step.Step{Verb: step.Tap, Target: label}
		begins := verb == "open" || verb == "go" || len(parts) > 1
		startsInApp := first && begins && isApp
		calledApp, onlyPart := isApp && name != part, first && len(parts) == 1
		switch {
		case i == 0 && (startsInApp || verb == "open" && (calledApp || onlyPart)):
			did = step.Step{Verb: step.Open, Text: label}
		case i < len(parts)-1:
		case verb == "on" || verb == "off":
			did.Verb, did.State = step.Turn, step.State(verb)
		case verb == "hold":
			did.Verb = step.LongPress
		}
		moves = append(moves, move{Step: did})
	}
	return moves
}

// app takes the words that call something an app from around its name.
func (l language) app(text string) (name string, isApp bool) {
	text, _ = l.cut("article", text, cutStart)
	if name, isApp = l.fit("app", text); !isApp {
		name = text
	}
	if at := slices.IndexFunc(l["settings"], func(word string) bool { return strings.EqualFold(word, plain(name)) }); at >= 0 {
		return l["settings"][at], true
	}
	return name, isApp
}

// label returns the words on the screen that an object names: what is bold or quoted, or a few words that begin with a capital.
func (l language) label(text string) (string, bool) {
	const mostWords, mostCharacters = 4, 10
	text = squeeze(strings.TrimRight(text, icon+" "))
	text, _ = l.cut("noun", text, cutEnd)
	if isLabel(text) {
		return plain(text), strings.ContainsFunc(text, legible) && !l.is("hardware", plain(text))
	}
	words := strings.Fields(text)
	small := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 })
	isPhrase := strings.ContainsAny(text, ",，、;:/(（"+opens+closes+icon) || l.has("vague", strings.Join(small, " "))
	if len(words) == 0 || len(words) > mostWords || isPhrase {
		return "", false
	}
	first, _ := utf8.DecodeRuneInString(text)
	return text, unicode.IsUpper(first) && !l.is("hardware", text) || fold.MayEndWord(first) && utf8.RuneCountInString(text) <= mostCharacters
}

// exact counts the moves that are in the step language.
func exact(moves []move) (n int) {
	for _, m := range moves {
		if m.Verb != "" {
			n++
		}
	}
	return n
}

func legible(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// String writes a move as an SOP's step. A manual's braces are only text.
func (m move) String() string {
	if m.Verb != "" {
		return m.Step.String()
	}
	text := strings.ReplaceAll(m.words, icon, "[icon]")
	text = strings.NewReplacer(opens, `"`, closes, `"`, `\`, `\\`, "{", `\{`, `"`, "”").Replace(text)
	if text = fold.Clip(fold.Clean(text), maxSentence); strings.Count(text, `"`)%2 == 1 {
		text = strings.ReplaceAll(text, `"`, "")
	}
	// "Type your name" would parse, and type those two words.
	did, err := step.Parse(text, nil)
	exactForm := !did.Loose && (did.Verb == step.Type || did.Verb == step.Scroll || did.Verb == step.Press)
	if err == nil && !exactForm {
		return "now: " + text
	}
	return text
}
