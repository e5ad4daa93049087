package personal

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	halvedCode = lazy.Regexp(`^\s*(\d{3}[ \x{a0}\x{2009}\x{202f}]\d{3})\s*$`)
	listedCode = lazy.Regexp(`\b(?:\d{3,5}(?:[ \x{a0}]\d{3,5}){1,2}|[A-Za-z\d]{3,8}(?:-[A-Za-z\d]{3,8}){1,3}|[A-Za-z\d]{5,16})\b`)
	halvedPair = lazy.Regexp(`^(?:\d{1,2}[.)] +)?([A-Za-z\d]{4,5} [A-Za-z\d]{4,5})$`)
)

// listedCodes finds backup codes and an authenticator's, which have no caption of their own.
func listedCodes(l line, around surroundings) (spans []Span) {
	if around.screen&cueCodes == 0 {
		if len(l.words) != 2 || !l.words[0].number {
			return nil
		}
		return spansOf(halvedCode().FindAllStringSubmatchIndex(l.text, 1), Code)
	}
	if m := halvedPair().FindStringSubmatchIndex(l.text); m != nil && shapeOf(l.text[m[2]:]).digitChanges > 0 {
		return []Span{{m[2], m[3], Code}}
	}
	for _, m := range listedCode().FindAllStringIndex(l.text, -1) {
		inAddress := strings.HasPrefix(l.text[m[1]:], "@") || strings.HasSuffix(l.text[:m[0]], "+")
		if !inAddress && isCode(l.text[m[0]:m[1]]) {
			spans = append(spans, Span{m[0], m[1], Code})
		}
	}
	return spans
}

func isCode(text string) bool {
	s := shapeOf(text)
	halves := strings.Split(text, "-")
	even := len(halves) > 1 && len(halves[0]) >= 4 && len(halves[0]) == len(halves[1])
	oneCase := text == strings.ToLower(text) || text == strings.ToUpper(text)
	switch {
	case s.letters == 0:
		return s.digits >= 6
	case s.digits == 0:
		gibberish := s.letters >= 5 && s.pronounceable == 0 && len(halves) == 1 && s.letters != len("https")
		return oneCase && (gibberish || even && s.pronounceable < s.letters)
	}
	unlikeAWord := s.pronounceable == 0 || len(text) >= 8 && len(halves) == 1
	return even || s.digitChanges >= 2 || oneCase && unlikeAWord
}

// listsCodes reports whether several texts are codes of one shape, which tells a page of them in any language.
func listsCodes(texts []string) bool {
	const several = 3
	alike := map[string]int{}
	for _, text := range texts {
		if len(text) > 400 {
			continue
		}
		for row := range strings.Lines(text) {
			if pattern := codePattern(strings.TrimSpace(row)); pattern != "" {
				if alike[pattern]++; alike[pattern] == several {
					return true
				}
			}
		}
	}
	return false
}

// codePattern writes a text that may be a code as its groups, such as "xxxx-xxxx".
func codePattern(text string) string {
	if len(text) < 6 || len(text) > 19 {
		return ""
	}
	pattern := []byte(text)
	for i, c := range pattern {
		if isAlphanumeric(c) {
			pattern[i] = 'x'
		} else if c != '-' && c != ' ' {
			return ""
		}
	}
	s := shapeOf(text)
	numeric := s.letters == 0 && slices.Contains([]string{"xxxxxx", "xxx xxx", "xxxx xxxx"}, string(pattern))
	lettered := s.pronounceable < s.letters && (string(pattern) == "xxxx-xxxx" || string(pattern) == "xxxxx-xxxxx")
	if numeric || lettered || s.digitChanges >= 3 {
		return string(pattern)
	}
	return ""
}
