package personal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

var closingQuotes = map[rune]string{'"': `"`, '\'': `'`, '“': `”`, '„': `“`, '‘': `’`, '«': `»`, '「': `」`, '`': "`"}

// valueAt reads the value that starts at an offset.
func (p passwords) valueAt(at int, category Category, by emphasis) (Span, bool) {
	plain := by != mentioned && category == Password
	if s, ok := p.quotedAt(at); ok {
		s.Category = category
		return s, category == Password || digitCount(p.text[s.Start:s.End]) >= 3
	}
	if category == Code {
		pin := spacedDigits().FindString(p.text[at:])
		if end := at + len(pin); pin != "" && (p.chunkEnd(at) <= end || !isNotAWord(p.text[at:p.chunkEnd(at)])) {
			return Span{at, end, category}, true
		}
	}
	end := p.chunkEnd(at)
	first := p.text[at:end]
	switch {
	case first == "" || isAddress(first) && !plain:
		return Span{}, false
	case isPlaceholder(first):
		return Span{at, end, category}, true
	case isNotAWord(first) && (category == Password || digitCount(first) >= 3):
		for p.inInstruction && strings.HasPrefix(p.text[end:], " ") && category == Password {
			next := p.text[end+1 : p.chunkEnd(end+1)]
			continues := isNotAWord(next) || digitCount(next) > 0 && len(next) <= 3
			if !continues || isPlaceholder(next) || parse(next).has(cuePassword|cuePIN|cueSignIn) {
				break
			}
			end += 1 + len(next)
		}
		return Span{at, end, category}, true
	case !plain:
		return Span{}, false
	}
	return p.plainWordsAt(at, by)
}

var spacedDigits = lazy.Regexp(`^(?:\p{Nd}{3,12}|\p{Nd}{1,3}(?:[ -]\p{Nd}{1,3})+)`)

func (p passwords) quotedAt(at int) (Span, bool) {
	opener, size := utf8.DecodeRuneInString(p.text[at:])
	closer, ok := closingQuotes[opener]
	for i := at + size; ok && i < len(p.text); i++ {
		if p.text[i] == '\\' {
			i++
		} else if strings.HasPrefix(p.text[i:], closer) && (i+len(closer) == len(p.text) || !isAlphanumeric(p.text[i+len(closer)])) {
			return Span{Start: at + size, End: i}, i > at+size
		}
	}
	return Span{}, false
}

// plainWordsAt takes words up to the end of their clause, since nothing says where such a password ends.
func (p passwords) plainWordsAt(at int, by emphasis) (Span, bool) {
	const most = 8
	i := p.wordAt(at)
	if i == len(p.words) || p.words[i].caseless && !p.inInstruction {
		return Span{}, false
	}
	end := p.chunkEnd(at)
	for n := 1; n < most && strings.HasPrefix(p.text[end:], " "); n++ {
		next := p.wordAt(end)
		if next == len(p.words) || p.breaksAt(next) || p.chunkEnd(end+1) == end+1 {
			break
		}
		end = p.chunkEnd(end + 1)
	}
	return Span{at, end, Password}, !p.isProse(p.words[i:p.wordAt(end)], end-at, by)
}

// breaksAt reports whether word i begins another part of the sentence. With only one
// word after it, as in "salt and pepper", it may as well be part of the password.
func (p passwords) breaksAt(i int) bool {
	if !p.words[i].is(cueBreak | cuePassword | cuePIN) {
		return false
	}
	oneFollows := i+2 == len(p.words) || i+2 < len(p.words) && (p.words[i+2].is(cueBreak) || p.gap(i+2) != " ")
	return !p.inInstruction || !oneFollows || p.words[i+1].capital || p.words[i+1].is(cueVerb|cueSignIn|cueThe|cueAbout)
}

// chunkEnd returns the end of the run of characters at an offset, without the sentence's punctuation.
func (p passwords) chunkEnd(at int) int {
	chunk := p.text[at:]
	if n := strings.IndexFunc(chunk, endsChunk); n >= 0 {
		chunk = chunk[:n]
	}
	chunk = strings.TrimRight(chunk, ".,;")
	for _, pair := range []string{"()", `""`} {
		if strings.HasSuffix(chunk, pair[1:]) && !strings.Contains(chunk[:len(chunk)-1], pair[:1]) {
			chunk = strings.TrimRight(chunk[:len(chunk)-1], ".,;")
		}
	}
	return at + len(chunk)
}

func endsChunk(r rune) bool {
	foreignMark := r > unicode.MaxLatin1 && (unicode.IsPunct(r) && r != '•' || unicode.Is(unicode.So, r))
	return unicode.IsSpace(r) || fold.MayEndWord(r) || foreignMark
}
