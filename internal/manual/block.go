package manual

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

type kind int

const (
	paragraph kind = iota
	heading
	item     // of a numbered list
	lettered // a, b, c under an item
	bullet
)

// block is a stretch of a manual. Its text has marks around what was bold or
// quoted, and in place of pictures.
type block struct {
	kind   kind
	text   string
	number int     // of an item
	indent float64 // in characters, near enough
	page   int
}

// The marks are control characters, which are taken out of a manual's own text.
const (
	opens  = "\x02"
	closes = "\x03"
	icon   = "\x1a"
)

func marked(text string) string {
	label := strings.TrimSpace(plainMarks(text))
	if label == "" {
		return text
	}
	before, after, _ := strings.Cut(plainMarks(text), label)
	return before + opens + label + closes + after
}

var (
	markSpacing = lazy.Regexp(`\x02( *)([^\x02\x03]*?)( *)\x03`)
	emptyMark   = strings.NewReplacer(opens+closes, "", closes+opens, "")
)

// tidyMarks moves spaces out of marks, drops empty marks, and joins those that touch.
func tidyMarks(text string) string {
	return squeeze(emptyMark.Replace(markSpacing().ReplaceAllString(squeeze(text), "$1"+opens+"$2"+closes+"$3")))
}

func plainMarks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, opens, ""), closes, "")
}

// plain is text without its marks.
func plain(text string) string { return fold.Clean(strings.ReplaceAll(plainMarks(text), icon, " ")) }

// sanitise readies a manual's own text for marks. An icon font's glyph or an emoji is an icon.
func sanitise(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case unicode.IsSpace(r):
			return ' '
		case r == '\uf0b7' || r == '\uf0a7': // Word's bullets
			return '•'
		case r == '\uf0e0' || r == '\uf0ae': // and its arrows
			return '→'
		case isIcon(r):
			return rune(icon[0])
		case isInvisible(r):
			return -1
		case r >= 0x2e80 && r <= 0x2fdf: // PDFs often have a radical for the character of the same shape
			r, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		}
		return r
	}, text)
}

// cutMark ends a block that was longer than maxBlock.
const cutMark = " [cut short]"

// squeeze leaves one space between words, and no more words than a block may have.
func squeeze(text string) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		if room := max(maxBlock-b.Len(), 0); len(word) > room {
			return b.String() + strings.ToValidUTF8(word[:room], "") + cutMark
		}
		b.WriteString(word)
	}
	return b.String()
}

// join mends a line that was wrapped.
func join(a, b string) string {
	last, size := utf8.DecodeLastRuneInString(strings.TrimSuffix(a, closes))
	first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(b, opens))
	switch {
	case strings.HasSuffix(a, cutMark):
		return a
	case len(a) > maxBlock:
		return a + cutMark
	case strings.HasSuffix(a, closes) && strings.HasPrefix(b, opens):
		a, b = a[:len(a)-1], b[1:]
	}
	switch {
	case (last == '-' || last == '‐') && !strings.HasSuffix(a, " -") && !strings.HasSuffix(a, closes):
		if unicode.IsLower(first) {
			a = a[:len(a)-size]
		}
		return a + b
	case a == "" || fold.MayEndWord(last) && fold.MayEndWord(first):
		return a + b
	}
	return a + " " + b
}

var (
	numberMark = lazy.Regexp(`^\x02?(?:[(（]?([0-9０-９]{1,3})\x03?(?:[.)]\x03?(?:\s+|$)|[.)]\x03?([^\x00-\x7f]|\x02)|[．、）]\x03?\s*)|([①-⑳❶-❿➀-➓])\x03?\s*)`)
	bareMark   = lazy.Regexp(`^\x02?([0-9]{1,2})\x03?(?:\s+(\x02?[\p{Lu}\p{Lo}\[「“"])|$)`)
	letterMark = lazy.Regexp(`^\(?(?:[a-z]|[ivx]{2,4})[.)](?:\s+|$)`)
	bulletMark = lazy.Regexp(`^\x02?(?:[-*+–—]\x03?(?:\s+|$)|[•◦▪■●○‣·・►▶]\x03?\s*)`)
	stepMark   = lazy.Regexp(`^\x02?(\pL+?)\s*([0-9]{1,2})\s*[步단계]*\x03?\s*(?:[:：.)–—-]\x03?\s*|\s|$)`)
)

// marker reads what begins a list's item, and returns a paragraph if nothing does.
func marker(text string) block {
	rest := func(end int) string { // a mark may have opened before the marker
		if head := text[:end]; strings.Count(head, opens) > strings.Count(head, closes) {
			return opens + text[end:]
		}
		return text[end:]
	}
	if m := numberMark().FindStringSubmatch(text); m != nil {
		return block{kind: item, number: numeral(m[1] + m[3]), text: rest(len(m[0]) - len(m[2]))}
	}
	if m := stepMark().FindStringSubmatch(text); m != nil && anyLanguage(func(l language) bool { return l.is("step", m[1]) }) {
		return block{kind: item, number: numeral(m[2]), text: rest(len(m[0]))}
	}
	if m := bareMark().FindStringSubmatch(text); m != nil {
		if after := rest(len(m[0]) - len(m[2])); after == "" || commands(after) {
			return block{kind: item, number: numeral(m[1]), text: after}
		}
	}
	if m := letterMark().FindString(text); m != "" {
		return block{kind: lettered, text: text[len(m):]}
	}
	if m := bulletMark().FindString(text); m != "" {
		return block{kind: bullet, text: rest(len(m))}
	}
	return block{text: text}
}

func numeral(text string) int {
	r, _ := utf8.DecodeRuneInString(text)
	for _, one := range []rune{'❶', '➀', '➊'} {
		if r >= one && r < one+10 {
			return int(r-one) + 1
		}
	}
	n, _ := strconv.Atoi(norm.NFKC.String(text))
	return n
}

// ended reports whether text stops where a sentence may.
func ended(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, closes+` "”)`))
	return strings.ContainsRune(".:!?。：！？", last)
}

// isIcon reports a character that stands for a picture: an icon font's, an emoji, or a menu's sign.
func isIcon(r rune) bool {
	isEmoji := r >= 0x1f300 && r <= 0x1faff
	return unicode.Is(unicode.Co, r) || r == utf8.RuneError || isEmoji || strings.ContainsRune("⚙⋮⋯☰≡", r)
}

// isInvisible leaves out the two joiners, which are part of the spelling in Persian and Indic scripts.
func isInvisible(r rune) bool {
	isJoiner := r == '\u200c' || r == '\u200d'
	return unicode.IsControl(r) || r == '\ufe0f' || unicode.Is(unicode.Cf, r) && !isJoiner
}
