package manual

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wordlist"
)

//go:embed words/*.txt
var wordFiles embed.FS

// language is a file of words/: its phrases by section, longest first. words/en.txt explains the sections.
type language map[string][]string

var languages = sync.OnceValue(func() (all []language) {
	for _, sections := range wordlist.Load(wordFiles) {
		l := language{}
		for _, section := range sections {
			l[section.Name] = append(l[section.Name], section.Phrases...)
		}
		for _, section := range verbs {
			for _, form := range l[section] {
				before, after, _ := strings.Cut(form, "_")
				if before != "" {
					l["act"] = append(l["act"], strings.TrimSpace(before))
				} else {
					l["closing"] = append(l["closing"], strings.TrimSpace(after))
				}
			}
		}
		for _, phrases := range l {
			slices.SortStableFunc(phrases, func(a, b string) int { return len(b) - len(a) })
		}
		all = append(all, l)
	}
	return all
})

// verbs are the sections that become steps, the more particular first.
var verbs = []string{"on", "off", "hold", "go", "open", "tap"}

func anyLanguage(fits func(language) bool) bool { return slices.ContainsFunc(languages(), fits) }

func (l language) is(section, text string) bool {
	return slices.ContainsFunc(l[section], func(phrase string) bool { return strings.EqualFold(phrase, text) })
}

// boundary reports whether a word may begin or end at i.
func boundary(text string, i int) bool {
	isSmall := func(c byte) bool { return 'a' <= c && c <= 'z' }
	if i > 0 && i < len(text) && isSmall(text[i-1]) && isSmall(text[i]) {
		return false // by far the commonest case
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	joins := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') && !fold.MayEndWord(r)
	}
	return !joins(before) || !joins(after)
}

func cutStart(text, phrase string) (string, bool) {
	if n := len(phrase); n <= len(text) && strings.EqualFold(text[:n], phrase) && boundary(text, n) {
		return strings.TrimSpace(text[n:]), true
	}
	return text, false
}

func cutEnd(text, phrase string) (string, bool) {
	if n := len(text) - len(phrase); n >= 0 && strings.EqualFold(text[n:], phrase) && boundary(text, n) {
		return strings.TrimSpace(text[:n]), true
	}
	return text, false
}

func (l language) cut(section, text string, by func(text, phrase string) (string, bool)) (string, bool) {
	for _, phrase := range l[section] {
		if rest, ok := by(text, phrase); ok {
			return rest, true
		}
	}
	return text, false
}

func (l language) starts(section, text string) bool {
	_, ok := l.cut(section, text, cutStart)
	return ok
}

func (l language) ends(section, text string) bool {
	_, ok := l.cut(section, text, cutEnd)
	return ok
}

// fit returns what stands for _ in the first form of a section that fits.
func (l language) fit(section, text string) (operand string, ok bool) {
	for _, form := range l[section] {
		before, after, _ := strings.Cut(form, "_")
		if rest, ok := cutStart(text, strings.TrimSpace(before)); ok {
			if rest, ok = cutEnd(rest, strings.TrimSpace(after)); ok && rest != "" {
				return rest, true
			}
		}
	}
	return "", false
}

// find returns where a section's first phrase stands, outside labels and brackets, and what follows it.
func (l language) find(section, text string) (at int, rest string) {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(l[section], func(phrase string) bool { return strings.Contains(lower, phrase) }) {
		return -1, ""
	}
	depth := 0
	for i, r := range text {
		if depth == 0 && boundary(text, i) {
			if rest, ok := l.cut(section, text[i:], cutStart); ok {
				return i, rest
			}
		}
		switch string(r) {
		case opens, "(", "（":
			depth++
		case closes, ")", "）":
			depth = max(depth-1, 0)
		}
	}
	return -1, ""
}

func (l language) has(section, text string) bool {
	at, _ := l.find(section, text)
	return at >= 0
}

// commands reports whether a clause of text tells the reader to do something.
func commands(text string) bool {
	for clause := range strings.FieldsFuncSeq(plain(text), func(r rune) bool { return strings.ContainsRune(",，、.。;:", r) }) {
		clause = strings.TrimSpace(clause)
		if anyLanguage(func(l language) bool {
			return l.starts("act", clause) || l.ends("closing", clause) || l.has("anywhere", clause)
		}) {
			return true
		}
	}
	return false
}
