package personal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/lazy"
)

// isNotAWord reports whether a chunk is something other than a word.
func isNotAWord(chunk string) bool {
	letters := strings.TrimRight(strings.Trim(chunk, "()"), "!?:")
	_, first := utf8.DecodeRuneInString(letters)
	innerCapital := strings.ContainsFunc(letters[first:], unicode.IsUpper) && strings.ContainsFunc(letters, unicode.IsLower)
	symbols := strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != '\'' })
	return utf8.RuneCountInString(chunk) >= 4 && (innerCapital || symbols) && !brand().MatchString(letters)
}

var brand = lazy.Regexp(`(?i)^(?:wi-?fi|e-mail|sign-in|log-in|1password|\d\d?-\d\d?|\d\d?:\d\d|[$€£][\d.,]+)$`)

// mixesLettersAndDigits reports whether a chunk has both letters and digits, and is long enough for a password.
func mixesLettersAndDigits(chunk string) bool {
	s := shapeOf(chunk)
	mixed := len(chunk) >= 6 && s.letters >= 3 && s.digits > 0
	return mixed && !brand().MatchString(chunk) && !measured().MatchString(chunk)
}

var measured = lazy.Regexp(`^\d+-?\pL\p{Ll}+$`) // "6-digit"

// strong reports whether a chunk meets the usual rules for a password, as a label seldom does.
func strong(chunk string) bool {
	cased := strings.ContainsFunc(chunk, unicode.IsUpper) && strings.ContainsFunc(chunk, unicode.IsLower)
	if len(chunk) < 8 || !mixesLettersAndDigits(chunk) {
		return false
	}
	return cased || strings.ContainsAny(chunk, "!#$%&*?@^-") || shapeOf(chunk).jumbled()
}

var webAddress = lazy.Regexp(`^(?:[a-z]+://|(?:[\w.+-]+@)?(?:[a-z\d-]+\.)+[a-z]{2,}(?:$|/))`)

// isAddress reports whether a chunk is an e-mail address or a link.
func isAddress(chunk string) bool {
	return strings.Contains(chunk, ".") && webAddress().MatchString(chunk)
}

var chunks = lazy.Regexp(`[^\s"“”„«»「」()\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}，。：、]{8,64}`)

// complexPasswords finds what sites make people choose, in any language and with no word to
// announce it: capitals, small letters, digits and a symbol, all in one chunk.
func complexPasswords(text string) (spans []Span) {
	const symbols = "!#$%&*?@^"
	if !strings.ContainsAny(text, symbols) || digitCount(text) == 0 {
		return nil
	}
	for _, at := range chunks().FindAllStringIndex(text, -1) {
		chunk := strings.TrimRight(text[at[0]:at[1]], ".,;?")
		cased := strings.ContainsFunc(chunk, unicode.IsUpper) && strings.ContainsFunc(chunk, unicode.IsLower)
		marked := strings.ContainsAny(strings.TrimLeft(chunk, "#@"), symbols) // a tag or a handle begins with one
		structured := strings.ContainsAny(chunk, "/:;=\\") || isAddress(strings.ToLower(chunk)) || isPlaceholder(chunk)
		meetsRules := cased && marked && len(chunk) >= 8 && mixesLettersAndDigits(chunk)
		if meetsRules && !structured {
			spans = append(spans, Span{at[0], at[0] + len(chunk), Password})
		}
	}
	return spans
}

var (
	afterMail = lazy.Regexp(`@[\w.-]+\.[a-z]{2,},?(?: /|\s+\pL+:) (\S+?)[.,]?(?:\s|$)`)
	labelled  = lazy.Regexp(`^\pL+: ?(\S+)$`)
)

// pairedPasswords finds the second half of a sign-in that someone has noted down or sent.
func pairedPasswords(l line, around surroundings) []Span {
	var found [][]int
	if strings.Contains(l.text, "@") {
		found = afterMail().FindAllStringSubmatchIndex(l.text, -1)
	} else if strings.Contains(around.before.text, "@") && strings.Contains(l.text, ":") {
		found = labelled().FindAllStringSubmatchIndex(l.text, 1)
	}
	return slices.DeleteFunc(spansOf(found, Password), func(s Span) bool {
		chunk := l.text[s.Start:s.End]
		return !mixesLettersAndDigits(chunk) || isAddress(chunk) || isPlaceholder(chunk)
	})
}
