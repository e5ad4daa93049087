package sop

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
)

// Limits on matching, which tries every way to fill a pattern.
const (
	maxInstruction = 4096 // bytes
	maxTries       = 20000
	maxReadings    = 64
)

// Match reports whether an instruction is certain to be one of the SOP's wordings,
// and with which values: it has the wording's own words, every value is quoted or
// has a form that can be checked, and there is no second way to read it.
func (s SOP) Match(instruction string) (values map[string]string, ok bool) {
	return s.only(instruction, s.certain)
}

// MatchPeople is Match for an instruction that is certain only if some of its words
// are a contact's whole name, which the caller must find out. It returns those names too.
func (s SOP) MatchPeople(instruction string) (values map[string]string, people []string, ok bool) {
	doubted := map[string]bool{}
	values, ok = s.only(instruction, func(v binding) bool {
		sure := s.certain(v)
		doubted[v.name+"="+v.text] = !sure
		return sure || s.mayBePerson(v)
	})
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if doubted[name+"="+values[name]] {
			people = append(people, values[name])
		}
	}
	return values, people, ok
}

func (s SOP) mayBePerson(v binding) bool {
	const mostTokens = 5
	p, tokens := s.Parameters[v.name], wording.Split(v.text)
	isMessage := p.Type == typeText && s.does(lowlevel.Send) && s.enters(v.name)
	return p.takesAnyText() && !isMessage && len(tokens) <= mostTokens && len(tokens) == len(tokens.Words())
}

// only returns the values of an instruction that can be read in just one way.
func (s SOP) only(instruction string, passes func(binding) bool) (values map[string]string, ok bool) {
	for _, pattern := range s.wordings() {
		all, complete := allBindings(pattern, instruction, passes)
		if !complete {
			return nil, false
		}
		for _, reading := range all {
			found, _ := s.accept(reading)
			if values != nil && !maps.Equal(values, found) {
				return nil, false
			}
			values = found
		}
	}
	if values == nil || len(values) != len(s.Names()) {
		return nil, false
	}
	return values, true
}

// Quoted returns an instruction that has the SOP's own words with the quotes that
// would make it fit, or "" if none would.
func (s SOP) Quoted(instruction string) string {
	all, _ := allBindings(s.Instruction, instruction, s.possible)
	if len(all) == 0 {
		return ""
	}
	values := map[string]string{}
	for _, v := range all[0] {
		values[v.name] = either(s.Parameters[v.name].takesAnyText(), `"`+v.text+`"`, v.text)
	}
	quoted := fill(unquoted(s.Instruction), values)
	_, fits := s.Match(quoted)
	return either(fits, quoted, "")
}

// A binding is the part of an instruction that stands where a pattern has a parameter.
type binding struct {
	name, text     string
	quoted         bool
	capitalMarksIt bool   // a capital marks it: it doesn't start the sentence, nor touch other bare words that are a value
	next           string // the instruction's token after it
}

// possible reports whether a value could be the parameter's.
func (s SOP) possible(v binding) bool {
	_, ok := s.Parameters[v.name].accept(v.text)
	return ok
}

// certain reports whether words can be nothing but the parameter's value.
func (s SOP) certain(v binding) bool {
	p := s.Parameters[v.name]
	switch halfDay := slices.Contains([]string{"am", "pm", "a.m", "p.m"}, v.next); {
	case !s.possible(v):
		return false
	case v.quoted || p.listed(v.text) >= 0:
		return true
	case halfDay && (p.Type == typeClock || p.Type == typeTime && strings.HasPrefix(v.text, "12")):
		return false // Before a fixed "am", 12:30 would be taken for half past noon.
	case isRange(v.text):
		return false
	case !p.takesAnyText():
		return true
	case (s.does(lowlevel.Send) || s.does(lowlevel.Pay)) && s.enters(v.name):
		// A capital makes a name of "Her" and "Flowers", and nothing on the screen would say otherwise.
		return p.Type == "" && formOf(v.text) != "" && formOf(v.text) != typeAmount
	}
	// No word closes a name at the end, so "Bob Tomorrow" passes only where the screen has to show it.
	endIsKnown := v.next != "" || !strings.Contains(v.text, " ") || !s.enters(v.name)
	isName := v.capitalMarksIt && p.isName(v.text) && endIsKnown
	form := formOf(v.text)
	anyForm := p.Type == "" || p.Type == typeText
	return isName || anyForm && form != "" && form != typeAmount
}

// isRange reports whether a phone number might as well be "1000-2000".
func isRange(text string) bool {
	from, to, _ := strings.Cut(text, "-")
	return len(from) == len(to) && quantity().MatchString(from+to)
}

// enters reports whether the SOP puts a parameter into the phone, and doesn't only look for it.
func (s SOP) enters(name string) bool {
	return slices.ContainsFunc(s.Steps, func(st Step) bool {
		if !strings.Contains(st.Do, "{"+name+"}") {
			return false
		}
		did := st.parsed(nil)
		return !did.Observes() && !slices.Contains(step.Names(did.Target+did.Near), name)
	})
}

func (s SOP) does(kind lowlevel.Kind) bool {
	return slices.ContainsFunc(s.Steps, func(st Step) bool { return slices.Contains(st.Kinds, kind) })
}

// accept returns a reading's values as the steps are to get them, and the first that lacks its type's form.
func (s SOP) accept(reading []binding) (values map[string]string, refused *binding) {
	values = map[string]string{}
	for i, v := range reading {
		var ok bool
		if values[v.name], ok = s.Parameters[v.name].accept(v.text); !ok && refused == nil {
			refused = &reading[i]
		}
	}
	return values, refused
}

// allBindings lists the ways in which an instruction is a pattern with values that pass a test.
func allBindings(pattern, instruction string, passes func(binding) bool) (all [][]binding, complete bool) {
	own := wording.SplitPattern(pattern).Bare()
	if len(instruction) > maxInstruction || len(own.Words()) == 0 { // with no word of its own, it would fit anything
		return nil, true
	}
	m := matcher{source: instruction, text: wording.Split(instruction).Bare(), passes: passes, capitalsTell: true}
	for _, t := range m.text[min(1, len(m.text)):] {
		// Where the pattern's small words have capitals too, a capital marks no name.
		small := func(o wording.Token) bool { return o.Same(t) && !capital(pattern, o) }
		exact := func(o wording.Token) bool { return instruction[o.Start:o.End] == t.Text }
		if capital(instruction, t) && slices.ContainsFunc(own[1:], small) && !slices.ContainsFunc(m.text, exact) {
			m.capitalsTell = false
		}
	}
	m.match(own, 0, nil, false)
	return m.found, !m.overLimit()
}

func capital(source string, t wording.Token) bool {
	return strings.IndexFunc(source[t.Start:t.End], unicode.IsUpper) == 0
}

type matcher struct {
	source       string
	text         wording.Tokens
	passes       func(binding) bool
	capitalsTell bool
	found        [][]binding
	tries        int
}

func (m *matcher) overLimit() bool { return m.tries > maxTries || len(m.found) > maxReadings }

// match fits the rest of a pattern to the text from a place on. AfterWords says
// that a value of bare words ends there.
func (m *matcher) match(pattern wording.Tokens, at int, values []binding, afterWords bool) {
	for len(pattern) > 0 && at < len(m.text) && m.same(pattern[0], at) && !quotedSlot(pattern) {
		pattern, at, afterWords = pattern[1:], at+1, false
	}
	bind := func(v binding, rest wording.Tokens, end int) {
		differs := func(earlier binding) bool { return earlier.name == v.name && earlier.text != v.text }
		if m.tries++; !slices.ContainsFunc(values, differs) && m.passes(v) {
			m.match(rest, end, append(slices.Clip(values), v), !v.quoted && digits(v.text) == "")
		}
	}
	text := m.text[at:]
	switch {
	case len(pattern) == 0 && len(text) == 0:
		m.found = append(m.found, values)
	case len(pattern) == 0 || len(text) == 0:
	case quotedSlot(pattern) || pattern[0].Kind == wording.Slot && text[0].Kind == wording.Quote:
		slot, rest := pattern[0], pattern[1:]
		if quotedSlot(pattern) {
			slot, rest = pattern[1], pattern[3:]
		}
		if end := closing(m.source, text); end > 1 {
			bind(binding{name: slot.Text, text: m.source[text[0].End:text[end].Start], quoted: true}, rest, at+end+1)
		}
	case pattern[0].Kind == wording.Slot:
		for n := 1; n <= len(text) && !m.overLimit(); n++ {
			v := binding{name: pattern[0].Text, text: text[:n].In(m.source)}
			if n < len(text) {
				v.next = text[n].Text
			}
			beginsSentence := at == 0 && !strings.ContainsFunc(v.next, fold.MayEndWord)
			v.capitalMarksIt = m.capitalsTell && !beginsSentence && !afterWords
			bind(v, pattern[1:], at+n)
		}
	}
}

// same reports whether the text has a pattern's own word at a place. After a number, a unit may be one or many.
func (m *matcher) same(own wording.Token, at int) bool {
	counted := at > 0 && own.Kind == wording.Word && quantity().MatchString(m.text[at-1].Text)
	return own.Same(m.text[at]) || counted && sameUnit(own.Text, m.text[at].Text)
}

func quotedSlot(pattern wording.Tokens) bool {
	return len(pattern) > 2 && pattern[0].Kind == wording.Quote && pattern[1].Kind == wording.Slot && pattern[2].Kind == wording.Quote
}

// unquoted takes the quotes from around a pattern's parameters.
func unquoted(pattern string) string {
	tokens := wording.SplitPattern(pattern)
	for i := len(tokens) - 3; i >= 0; i-- {
		if quotedSlot(tokens[i:]) {
			pattern = pattern[:tokens[i].Start] + "{" + tokens[i+1].Text + "}" + pattern[tokens[i+2].End:]
			i -= 2
		}
	}
	return pattern
}

// closing returns the index of the first quote that can close the one that starts
// text, or -1. So "a" and then delete "b" is never one value.
func closing(source string, text wording.Tokens) int {
	single := func(t wording.Token) bool { return strings.ContainsAny(source[t.Start:t.End], "'‘’") }
	for i := 1; i < len(text) && text[0].Kind == wording.Quote; i++ {
		if text[i].Kind == wording.Quote && single(text[i]) == single(text[0]) {
			return i
		}
	}
	return -1
}
