package sop

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/wording"
)

// Limits on matching, which tries every way to fill a pattern.
const (
	maxInstruction = 4096 // bytes
	maxTries       = 20000
)

// Match reports whether an instruction is one of the SOP's wordings, and with
// which values. An instruction that could be read in two ways is not.
func (s SOP) Match(instruction string) (values map[string]string, ok bool) {
	if len(instruction) > maxInstruction {
		return nil, false
	}
	m := matcher{params: s.Parameters, source: instruction, values: map[string]string{}}
	text := wording.Split(instruction).Bare()
	for _, pattern := range s.wordings() {
		// A pattern without a word of its own would fit anything.
		if tokens := wording.SplitPattern(pattern).Bare(); len(tokens.Words()) > 0 {
			m.match(tokens, text)
		}
	}
	if len(m.found) != 1 || m.tries > maxTries || len(m.found[0]) != len(s.Names()) {
		return nil, false
	}
	return m.found[0], true
}

type matcher struct {
	params map[string]Param
	source string
	values map[string]string
	found  []map[string]string
	tries  int
}

func (m *matcher) match(pattern, text wording.Tokens) {
	for len(pattern) > 0 && len(text) > 0 && pattern[0].Same(text[0]) && !quotedSlot(pattern) {
		pattern, text = pattern[1:], text[1:]
	}
	switch {
	case len(pattern) == 0 && len(text) == 0:
		if !slices.ContainsFunc(m.found, func(v map[string]string) bool { return maps.Equal(v, m.values) }) {
			m.found = append(m.found, maps.Clone(m.values))
		}
	case len(pattern) == 0 || len(text) == 0:
	case quotedSlot(pattern):
		m.quoted(pattern[1].Text, pattern[3:], text)
	case pattern[0].Kind == wording.Slot && text[0].Kind == wording.Quote:
		m.quoted(pattern[0].Text, pattern[1:], text)
	case pattern[0].Kind == wording.Slot:
		for n := 1; n <= len(text) && m.tries <= maxTries; n++ {
			m.tries++
			if value, ok := m.params[pattern[0].Text].bare(m.source, text[:n], text[n:]); ok {
				m.bind(pattern[0].Text, value, pattern[1:], text[n:])
			}
		}
	}
}

func quotedSlot(pattern wording.Tokens) bool {
	return len(pattern) > 2 && pattern[0].Kind == wording.Quote && pattern[1].Kind == wording.Slot && pattern[2].Kind == wording.Quote
}

// quoted takes a value up to the first quote that can close it, so that
// "a" and then delete "b" is never one value.
func (m *matcher) quoted(name string, pattern, text wording.Tokens) {
	end := closing(m.source, text)
	if end < 2 {
		return
	}
	value, ok := m.source[text[0].End:text[end].Start], true
	if p := m.params[name]; !p.free() {
		value, ok = p.bare(m.source, text[1:end], nil)
	}
	if ok {
		m.bind(name, value, pattern, text[end+1:])
	}
}

// closing returns the index of the quote that closes the one that starts text, or -1.
func closing(source string, text wording.Tokens) int {
	single := func(t wording.Token) bool { return strings.ContainsAny(source[t.Start:t.End], "'‘’") }
	for i := 1; i < len(text) && text[0].Kind == wording.Quote; i++ {
		if text[i].Kind == wording.Quote && single(text[i]) == single(text[0]) {
			return i
		}
	}
	return -1
}

func (m *matcher) bind(name, value string, pattern, text wording.Tokens) {
	if earlier, bound := m.values[name]; bound {
		if earlier == value {
			m.match(pattern, text)
		}
		return
	}
	m.values[name] = value
	m.match(pattern, text)
	delete(m.values, name)
}

// The types of parameter.
const (
	typeText   = "text"
	typeName   = "name"   // capitalised words
	typeTitle  = "title"  // a row's: its first word is capitalised
	typeNumber = "number" // a phone number too
	typeAmount = "amount" // a number and its unit
	typeTime   = "time"   // as it was written
	typeClock  = "clock"  // a time, turned into 24-hour HH:MM
	typeDate   = "date"
	typeEmail  = "email"
	typeLink   = "link"
	typeChoice = "choice"
)

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}`

var (
	types = []string{typeText, typeName, typeTitle, typeNumber, typeAmount, typeTime, typeClock, typeDate, typeEmail, typeLink, typeChoice}

	wordRuns = regexp.MustCompile(`[\pL\pN\pM]+`)
	forms    = map[string]*regexp.Regexp{
		typeNumber: regexp.MustCompile(`^\+?\(?\d+([-., ()]{1,2}\d+)*$`),
		typeAmount: regexp.MustCompile(`^\d+([.,]\d+)? ?(\p{Ll}+|%)$`),
		typeTime:   regexp.MustCompile(`(?i)^\d\d?:\d\d( ?[ap]m)?$`),
		typeDate:   regexp.MustCompile(`(?i)^(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|(` + month + ` \d\d?|\d\d? ` + month + `)(,? \d{4})?)$`),
		typeEmail:  regexp.MustCompile(`^[\pL\pN._+-]+@[\pL\pN.-]+\.\pL+$`),
		typeLink:   regexp.MustCompile(`^(https?://)?[\pL\pN-]+(\.[\pL\pN-]+)*\.\pL{2,}(/[^\s,;]*)?$`),
	}
	clockForm = regexp.MustCompile(`(?i)^(\d\d?)(?::([0-5]\d))? ?([ap]m)?$`)
)

// free reports whether quotes let any value through.
func (p Param) free() bool {
	return p.Type == "" || p.Type == typeText || p.Type == typeName || p.Type == typeTitle
}

// bare judges a value that has no quotes to say where it ends.
func (p Param) bare(source string, tokens, following wording.Tokens) (string, bool) {
	value := tokens.In(source)
	for _, choice := range p.OneOf {
		if wording.Split(choice).Equal(tokens) {
			if p.Type == typeChoice {
				value = choice
			}
			return value, true
		}
	}
	halfDay := len(following) > 0 && slices.Contains([]string{"am", "pm", "a.m", "p.m"}, following[0].Text)
	switch p.Type {
	case typeChoice:
		return "", false
	case typeClock:
		value, ok := clock(value)
		return value, ok && !halfDay
	case typeTime:
		// Before a fixed "am", 12:30 would be taken for half past noon.
		return value, forms[typeTime].MatchString(value) && (!halfDay || !strings.HasPrefix(value, "12"))
	case typeNumber:
		return value, forms[typeNumber].MatchString(value) && !strings.Contains(value, ", ") && !strings.Contains(value, ". ")
	case typeAmount:
		return value, forms[typeAmount].MatchString(value) && !wording.Joiners.In(tokens)
	case typeDate, typeEmail, typeLink:
		return value, forms[p.Type].MatchString(value)
	case typeName:
		return value, p.plain(source, tokens) && capitalised(source, tokens)
	case typeTitle:
		return value, p.plain(source, tokens) && capitalised(source, tokens[:1])
	}
	return value, p.plain(source, tokens) || forms[typeNumber].MatchString(value) && !strings.Contains(value, ", ")
}

// plain reports whether words can only be a value: they start no other clause,
// and describe nothing.
func (p Param) plain(source string, tokens wording.Tokens) bool {
	if len(tokens) > cmp.Or(p.Words, 8) || len(tokens.Words()) < len(tokens) {
		return false
	}
	common := slices.DeleteFunc(slices.Clone(tokens), func(t wording.Token) bool { return capitalised(source, wording.Tokens{t}) })
	return !wording.Joiners.In(tokens) && !wording.Vague.In(tokens) && !wording.Commands.In(tokens[1:]) &&
		!wording.Particles.In(common) && !wording.Choosers.In(common)
}

func capitalised(source string, tokens wording.Tokens) bool {
	return !slices.ContainsFunc(tokens, func(t wording.Token) bool {
		first, _ := utf8.DecodeRuneInString(source[t.Start:])
		return !unicode.IsUpper(first)
	})
}

func unspaced(text string) bool { return strings.ContainsFunc(text, wording.Unspaced) }

// clock turns 6:45 pm, 7am or 18:45 into HH:MM.
func clock(text string) (string, bool) {
	m := clockForm.FindStringSubmatch(text)
	if m == nil || m[2] == "" && m[3] == "" {
		return "", false
	}
	hour, _ := strconv.Atoi(m[1])
	if m[3] != "" {
		if hour < 1 || hour > 12 {
			return "", false
		}
		if hour %= 12; strings.EqualFold(m[3], "pm") {
			hour += 12
		}
	}
	return fmt.Sprintf("%02d:%s", hour, cmp.Or(m[2], "00")), hour < 24
}

// paramLike is the narrowest parameter for values like this one.
func paramLike(source string, tokens wording.Tokens, english bool) Param {
	value := tokens.In(source)
	for _, form := range []string{typeTime, typeDate, typeNumber, typeEmail, typeLink, typeAmount} {
		if forms[form].MatchString(value) {
			return Param{Type: form}
		}
	}
	p := Param{Type: typeText}
	switch {
	case capitalised(source, tokens):
		p = Param{Type: typeName, Words: max(len(tokens), 3)}
	case unspaced(value):
		p.Words = max(len(tokens)+1, 4)
	case !english:
		// The word lists are thinner here, or absent; but another clause takes two more words.
		p.Words = len(tokens) + 1
	}
	return p
}

// Merge adds other's wordings to s, if both do the same required steps, whatever
// they call their parameters.
func (s SOP) Merge(other SOP) (SOP, bool) {
	mine, myNames := s.outline()
	theirs, theirNames := other.outline()
	if !slices.Equal(mine, theirs) || (s.GuideOnly == "") != (other.GuideOnly == "") || len(s.Names()) != len(other.Names()) {
		return s, false
	}
	s.Also, s.Parameters = slices.Clone(s.Also), maps.Clone(s.Parameters)
	renamed := map[string]string{}
	for i, name := range theirNames {
		renamed[name] = myNames[i]
		// A parameter with no entry stands in quotes, or its author let it be any text.
		p, described := other.Parameters[name]
		if old, ok := s.Parameters[myNames[i]]; described && ok {
			if (old.Type == typeClock) != (p.Type == typeClock) {
				return s, false
			}
			s.Parameters[myNames[i]] = old.widened(p)
		}
	}
	for _, pattern := range other.wordings() {
		pattern = rewrite(pattern, func(t wording.Token) (string, bool) {
			name, ok := renamed[t.Text]
			return "{" + name + "}", ok && t.Kind == wording.Slot
		})
		same := func(known string) bool {
			return wording.SplitPattern(known).Bare().Equal(wording.SplitPattern(pattern).Bare())
		}
		if !slices.ContainsFunc(s.wordings(), same) && len(s.Also) < maxWordings {
			s.Also = append(s.Also, pattern)
		}
	}
	return s, true
}

// outline is the required steps with their values numbered, and those values' names.
func (s SOP) outline() (steps, names []string) {
	for _, st := range s.Steps {
		if st.Optional {
			continue
		}
		text := st.Do
		if parsed := st.parsed(nil); parsed.Verb != "" {
			text = parsed.Format(func(operand string) string { return operand })
		}
		steps = append(steps, rewrite(text, func(t wording.Token) (string, bool) {
			if t.Kind != wording.Slot {
				return "", false
			}
			if !slices.Contains(names, t.Text) {
				names = append(names, t.Text)
			}
			return fmt.Sprintf("{%d}", slices.Index(names, t.Text)), true
		}))
	}
	return steps, names
}

// widened accepts what p does and, where one type can, what other does.
func (p Param) widened(other Param) Param {
	if p.free() && other.free() {
		if p.Type != other.Type {
			p.Type = typeText
		}
		p.Words = max(cmp.Or(p.Words, 8), cmp.Or(other.Words, 8))
	}
	p.OneOf = slices.Clone(p.OneOf)
	for _, choice := range other.OneOf {
		if !slices.Contains(p.OneOf, choice) {
			p.OneOf = append(p.OneOf, choice)
		}
	}
	return p
}
