package lexicon

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
)

// listed reports whether any list is written in r's script.
func listed(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Arabic, unicode.Devanagari,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// narrow reports whether r is a token by itself, so that a listed word is found with no spaces around it.
func narrow(r rune) bool { return fold.MayEndWord(r) && listed(r) }

// Foreign reports whether text is written wholly in scripts that no list covers.
func Foreign(text string) bool {
	letters := 0
	for _, r := range fold.Letters(text) {
		if !unicode.IsLetter(r) {
			continue
		}
		if listed(r) {
			return false
		}
		letters++
	}
	return letters > 1
}

type token struct {
	text   string
	opens  bool // punctuation, or nothing, comes before it
	number bool
	narrow bool // one character of an unspaced script
}

// tokenise splits folded text into at most maxTokens words.
func tokenise(text string) []token {
	var tokens []token
	start, opens, digits := -1, true, false
	flush := func(end int) {
		if start >= 0 {
			tokens = append(tokens, token{text: unmix(strings.ReplaceAll(text[start:end], "'", "")), opens: opens, number: digits})
			start, opens = -1, false
		}
	}
	for i, r := range text {
		if len(tokens) >= maxTokens {
			return tokens
		}
		switch {
		case narrow(r), pictogram(r):
			flush(i)
			tokens = append(tokens, token{text: text[i : i+utf8.RuneLen(r)], opens: opens, narrow: true})
			opens = false
		case unicode.IsLetter(r), unicode.IsMark(r), unicode.IsDigit(r):
			if digits != unicode.IsDigit(r) {
				flush(i)
			}
			if start < 0 {
				start, digits = i, unicode.IsDigit(r)
			}
		case start >= 0 && !digits && r == '\'': // within "don't"
		case start >= 0 && digits && (r == '.' || r == ','): // within 1,299.50
		default:
			flush(i)
			opens = opens || strings.ContainsRune(".,;:!?|·•–—&+/(\n。、،؟।", r)
		}
	}
	flush(len(text))
	return joinSpacedOut(tokens)
}

// pictogram picks out the emoji that stand for an act on an icon button.
func pictogram(r rune) bool { return r > 0x2000 && strings.ContainsRune("🗑📞📤➤", r) }

// joinSpacedOut joins a word that is set with a space after every letter.
func joinSpacedOut(tokens []token) []token {
	if len(tokens) < 3 {
		return tokens
	}
	var word strings.Builder
	for _, t := range tokens {
		if t.narrow || t.number || utf8.RuneCountInString(t.text) != 1 {
			return tokens
		}
		word.WriteString(t.text)
	}
	return []token{{text: word.String(), opens: true}}
}

var lookalikes = map[rune]rune{
	'а': 'a', 'в': 'b', 'с': 'c', 'е': 'e', 'н': 'h', 'і': 'i', 'к': 'k', 'м': 'm', 'о': 'o', 'р': 'p', 'ѕ': 's', 'т': 't',
	'у': 'y', 'х': 'x', 'ԁ': 'd', 'α': 'a', 'β': 'b', 'ε': 'e', 'ι': 'i', 'ο': 'o', 'ρ': 'p', 'τ': 't', 'υ': 'y',
}

// unmix reads the Cyrillic and Greek letters in a Latin word as those that they resemble.
func unmix(word string) string {
	if utf8.RuneCountInString(word) == len(word) || !strings.ContainsFunc(word, func(r rune) bool { return r >= 'a' && r <= 'z' }) {
		return word
	}
	return strings.Map(func(r rune) rune { return cmp.Or(lookalikes[r], r) }, word)
}
