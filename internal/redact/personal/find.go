// Package personal finds credentials and personal data in text: by their form where
// they have one, and otherwise by the words around them.
package personal

import (
	"slices"
	"strings"
)

// Category is what a value is.
type Category string

// The categories.
const (
	Email   Category = "EMAIL"
	Phone   Category = "PHONE"
	Account Category = "ACCOUNT"
	ID      Category = "ID"
	Word    Category = "WORD" // one that the user listed
	Name    Category = "NAME" // one word of a contact's name, or an account's
	Address Category = "ADDRESS"
	Birth   Category = "BIRTH"
	Place   Category = "PLACE" // coordinates

	Card     Category = "CARD"
	Code     Category = "CODE"
	Password Category = "PASSWORD"
	Token    Category = "KEY"    // a key, a token, a crypto address, or any other random string
	Phrase   Category = "PHRASE" // a recovery phrase, or one word of it
)

// Credential reports whether values of the category open something, and so are never stored.
func (s Category) Credential() bool {
	return slices.Contains([]Category{Card, Code, Password, Token, Phrase}, s)
}

// Span is a value's place in a text, in bytes.
type Span struct {
	Start, End int
	Category   Category
}

func (s Span) covers(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Find returns the values in text, in order. Caption is the text that introduces
// it on the screen, if any: "482913" alone is only a number.
func Find(text, caption string) []Span {
	l, before := parse(text), parse(caption)
	spans := l.find(surroundings{before: before, above: before.cues, screen: l.cues | before.cues})
	return Merge(append(phrases([]line{l}, l.cues|before.cues)[0], spans...))
}

// FindAll is Find for each of a screen's texts, which are in reading order. It also
// finds a value that is spread over several, and one that is known only by a heading above it.
func FindAll(texts []string) [][]Span {
	lines, around := make([]line, len(texts)+1), surroundings{ownView: true}
	for i, text := range texts {
		lines[i] = parse(text)
		around.screen |= lines[i].cues
	}
	if listsCodes(texts) {
		around.screen |= cueCodes
	}
	all := phrases(lines[:len(texts)], around.screen)
	inArmour := false // of a private key that has a view for each line
	for i, l := range lines[:len(texts)] {
		around.after = lines[i+1]
		for j, group := range splitCard(texts[i:], around.before.text) {
			all[i+j] = append(all[i+j], Span{0, len(group), Card})
		}
		all[i] = append(all[i], l.find(around)...)
		if len(all[i]) == 0 && i > 0 && endsOnAddress(texts[i-1], all[i-1]) && isTown(l) {
			all[i] = []Span{{0, len(l.text), Address}}
		}
		if inArmour = inArmour && l.text != "" && !strings.Contains(l.text, " "); inArmour {
			all[i] = []Span{{0, len(l.text), Token}}
		}
		inArmour = inArmour || strings.HasPrefix(l.text, "-----BEGIN") && !strings.Contains(l.text, "-----END")
		all[i] = Merge(all[i])
		if around.before = l; l.isCaption(l.cues) {
			around.above |= l.cues
		}
	}
	return all
}

// FindKeys returns only the credentials that are known by their form alone. It suits
// a text such as a prompt, where a word and the number beside it may be unrelated.
func FindKeys(text string) []Span {
	spans := slices.Concat(randomStrings(text), linkTokens(text), cardNumbers(text))
	const shortestPhrase = 23 // twelve Chinese characters are longer still
	if len(text) >= shortestPhrase {
		spans = append(spans, phrases([]line{{text: text, words: split(text)}}, 0)[0]...)
	}
	if len(spans) == 0 {
		return nil
	}
	return slices.DeleteFunc(withNumbers(text, numbers(text, ""), spans), func(s Span) bool {
		return !s.Category.Credential() || s.Category == Code
	})
}

func (l line) find(around surroundings) []Span {
	found := slices.Concat(
		cardNumbers(l.text), randomStrings(l.text), linkTokens(l.text), groupedKeys(l, around), captionedKeys(l, around), listedCodes(l, around),
		shownPasswords(l, around), complexPasswords(l.text), pairedPasswords(l, around), addresses(l, around), birthDates(l, around), coordinates(l, around),
	)
	return withNumbers(l.text, numbers(l.text, around.before.text), found)
}

// withNumbers joins the numbers in a text with its other values. A strict form, such as an
// IBAN's, is the better reading of what it covers. Otherwise a number is part of the other value.
func withNumbers(text string, numbers, others []Span) []Span {
	others = slices.DeleteFunc(others, func(other Span) bool {
		return slices.ContainsFunc(numbers, func(n Span) bool { return readsBetter(text, n, other) })
	})
	return Merge(append(others, numbers...))
}

func readsBetter(text string, number, other Span) bool {
	switch {
	case number.Category == Phone, other.Category == Password && number.Category != Code:
		return false
	case number.Category == ID && other.Category.Credential() && other.Category != Token:
		return false
	case number.Category != Account:
		return number.covers(other)
	case other.Category == Token: // an IBAN may be glued to its caption
		return iban().MatchString(text[number.Start:number.End]) && number.covers(Span{other.Start + len("IBAN "), other.End, ""}) ||
			checkedIBAN(text[number.Start:]) > 0 && number.covers(other)
	}
	return !other.Category.Credential() && number.covers(other)
}

// Merge puts spans in order, and makes one of those that overlap. It has the category of
// the first, or of a credential in it.
func Merge(spans []Span) []Span {
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var merged []Span
	for _, s := range spans {
		if len(merged) == 0 || s.Start >= merged[len(merged)-1].End {
			merged = append(merged, s)
			continue
		}
		last := &merged[len(merged)-1]
		if s.Category.Credential() && !last.Category.Credential() && s.End >= last.End {
			last.Category = s.Category
		}
		last.End = max(last.End, s.End)
	}
	return merged
}

// Replace returns text with each span replaced, and those that overlap as one.
func Replace(text string, spans []Span, with func(Span) string) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	last := 0
	for _, s := range Merge(slices.Clone(spans)) {
		b.WriteString(text[last:s.Start])
		b.WriteString(with(s))
		last = s.End
	}
	return b.String() + text[last:]
}

func spansOf(matches [][]int, category Category) (spans []Span) {
	for _, m := range matches {
		spans = append(spans, Span{m[len(m)-2], m[len(m)-1], category}) // the last group, or else the whole
	}
	return spans
}
