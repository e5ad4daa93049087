package personal

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	armoured = lazy.Regexp(`(?s)-----BEGIN [A-Z ]*(?:PRIVATE|SECRET)[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|$)`)
	// Issuers' prefixes, for the keys that happen to read like words. Then Ethereum's
	// addresses and keys, and the two ends of an address that a wallet has cut short.
	issued = lazy.Regexp(`^(?:(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|shp[a-z]{2}|whsec|dop_v1|GOCSPX)[-_][\w-]{16,}|` +
		`(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|(?:eyJ|ya29\.|SG\.)[\w.-]{20,}|0x[\da-fA-F]{16,}|[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12})`)
	elided = lazy.Regexp(`\b[A-Za-z\d]{4,12}(?:…|\.{3})[A-Za-z\d]{3,12}\b`)
)

// inToken reports whether c may be part of a key: base64 in both its alphabets, and the dots of a JWT.
func inToken(c byte) bool {
	return isAlphanumeric(c) || strings.IndexByte("-_+/.", c) >= 0
}

func isAlphanumeric(c byte) bool { return isDigit(c) || isLower(c) || isUpper(c) }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }

// tokens returns the runs of a key's characters that are at least so long.
func tokens(text string, shortest int) (spans []Span) {
	for i := 0; i < len(text); i++ {
		if !isAlphanumeric(text[i]) {
			continue
		}
		start := i
		for i < len(text) && inToken(text[i]) {
			i++
		}
		end := start + len(strings.TrimRight(text[start:i], "."))
		padding := len(text[i:]) - len(strings.TrimLeft(text[i:], "="))
		if end == i && (i+padding == len(text) || !inToken(text[i+padding])) {
			end += padding
		}
		if end-start >= shortest {
			spans = append(spans, Span{start, end, Token})
		}
	}
	return spans
}

// randomStrings finds keys, tokens and crypto addresses, whoever issued them.
func randomStrings(text string) (spans []Span) {
	const shortest = 16
	if strings.Contains(text, "-----BEGIN") {
		spans = spansOf(armoured().FindAllStringIndex(text, -1), Token)
	}
	if strings.Contains(text, "…") || strings.Contains(text, "...") {
		spans = append(spans, slices.DeleteFunc(spansOf(elided().FindAllStringIndex(text, -1), Token), func(s Span) bool {
			shape := shapeOf(text[s.Start:s.End])
			return shape.changes < 2 && !strings.HasPrefix(text[s.Start:], "0x")
		})...)
	}
	for _, t := range tokens(text, shortest) {
		token := text[t.Start:t.End]
		if host, _, isPath := strings.Cut(token, "/"); isPath && strings.Contains(host, ".") {
			continue // linkTokens hides only the part that is secret
		}
		if issued().MatchString(token) && !shapeOf(token).words() || shapeOf(token).random() || hasRandomPart(token) {
			spans = append(spans, t)
		}
	}
	return spans
}

// hasRandomPart finds a key behind a prefix of words, as in "acme_live_…".
func hasRandomPart(token string) bool {
	parts := strings.FieldsFunc(token, func(r rune) bool { return strings.ContainsRune("-_./", r) })
	return len(parts) > 1 && slices.ContainsFunc(parts, func(part string) bool { return shapeOf(part).random() })
}

// shape is what tells a random string from a name such as "WifiSettingsActivity2" or "IMG_20260101_0930".
type shape struct {
	letters, digits int
	pronounceable   int // letters in stretches that could be words
	changes         int // between letters and digits, or from small letters to capitals, with no separator
	digitChanges    int // those between letters and digits
}

func shapeOf(token string) (s shape) {
	for i := 0; i < len(token); {
		start := i
		run := func(in func(byte) bool) {
			for i < len(token) && in(token[i]) {
				i++
			}
		}
		switch {
		case isDigit(token[i]):
			run(isDigit)
			s.digits += i - start
		case isAlphanumeric(token[i]):
			if run(isUpper); i-start <= 1 {
				run(isLower)
			} else if i < len(token) && isLower(token[i]) {
				i-- // the last capital begins the next word
			}
			if s.letters += i - start; pronounceable(token[start:i]) {
				s.pronounceable += i - start
			}
		default:
			i++
			continue
		}
		if start > 0 && isAlphanumeric(token[start-1]) {
			if s.changes++; isDigit(token[start-1]) != isDigit(token[start]) {
				s.digitChanges++
			}
		}
	}
	return s
}

func pronounceable(letters string) bool {
	vowels, consonants, cluster := 0, 0, 0
	for i := range len(letters) {
		if consonants++; strings.IndexByte("aeiouy", letters[i]|0x20) >= 0 {
			vowels, consonants = vowels+1, 0
		}
		cluster = max(cluster, consonants)
	}
	return len(letters) >= 3 && vowels*5 >= len(letters) && (cluster <= 4 || vowels*4 >= len(letters))
}

// words reports whether the string is nothing but words.
func (s shape) words() bool {
	return s.changes == 0 && s.digits == 0 && s.pronounceable*5 >= s.letters*4
}

// jumbled reports whether the string is unlike words and numbers, however short it is.
func (s shape) jumbled() bool {
	halfUnspeakable := s.changes >= 3 && s.pronounceable*2 <= s.letters
	mostlyUnspeakable := s.digitChanges >= 2 && s.pronounceable*4 <= s.letters
	return halfUnspeakable || mostlyUnspeakable || s.digitChanges >= 5
}

func (s shape) random() bool {
	size := s.letters + s.digits
	unspeakable := s.letters >= 20 && s.pronounceable*4 <= s.letters
	restless := size >= 32 && s.changes*5 >= size && s.digitChanges >= 2
	longJumble := size >= 16 && s.jumbled() && s.changes*8 >= size
	return longJumble || unspeakable || restless
}

var groups = lazy.Regexp(`\b(?:[A-Za-z\d]{4}(?:[ \n-]{1,2}[A-Za-z\d]{4}\b){3,}(?:[ -][A-Z\d]{1,3}\b)?|[A-Za-z\d]{5}(?:[ \n-][A-Za-z\d]{5}\b){2,}|` +
	`[A-Za-z\d]{6}(?:[ \n-][A-Za-z\d]{6}\b){2,}|[A-Z\d]{2,8}(?:-[A-Z\d]{4,8}\b){3,})`)

// groupedKeys finds a key that is set in groups for copying by hand, as two-factor setup keys and app passwords are.
func groupedKeys(l line, around surroundings) (spans []Span) {
	if len(l.text) < len("12345-12345-12345") {
		return nil
	}
	announced := around.screen&(cueKey|cueCodes|cuePassword) != 0
	for _, m := range groups().FindAllStringIndex(l.text, -1) {
		key := l.text[m[0]:m[1]]
		s := shapeOf(key)
		whole := len(key) == len(strings.TrimSpace(l.text))
		gibberish := s.pronounceable*2 <= s.letters || announced && whole && s.pronounceable < s.letters
		if s.letters >= 4 && (s.digitChanges >= 2 || gibberish) {
			spans = append(spans, Span{m[0], m[1], Token})
		}
	}
	return spans
}

// captionedKeys finds a key that is too short or too like words to be known without its caption.
func captionedKeys(l line, around surroundings) []Span {
	const shortest = 10
	beside := around.before.isCaption(cueKey) || around.after.isCaption(cueKey)
	if !l.has(cueKey) && !beside && around.above&(cueKey|cueCodes) == 0 {
		return nil
	}
	return slices.DeleteFunc(tokens(l.text, shortest), func(t Span) bool {
		token := l.text[t.Start:t.End]
		s := shapeOf(token)
		inLink := strings.Contains(token, ".") && strings.Contains(l.text, "/")
		base32 := len(token) >= 16 && token == strings.ToUpper(token) && s.letters+s.digits == len(token) && s.letters > s.digits
		withDigits := s.digits >= 2 && (s.digitChanges > 0 || len(token) >= 16)
		mixed := s.letters >= 3 && (withDigits || s.changes >= 4)
		mixed = mixed && (l.has(cueKey) || beside)
		return inLink || !s.jumbled() && !base32 && !mixed
	})
}
