package goal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

var (
	// given matches a quotation, a number, or a word with a capital inside a sentence.
	given = lazy.Regexp(`["“]([^"“”]+)["”]|(\d+(?:[.:,-]\d+)*(?: \p{Lu}\pL+)*)|[^\s.?!] +(\p{Lu}\pL+(?: \p{Lu}\pL+)*)`)
	// joint matches a quotation too, so that none is cut.
	joint = lazy.Regexp(`["“][^"“”]*["”]|(?i)\b(and|then|also)\b`)
)

// Values lists what an instruction gives to be used as it stands: quotations, numbers and names.
func Values(instruction string) (values []string) {
	for _, match := range given().FindAllStringSubmatch(instruction, -1) {
		values = append(values, cmp.Or(match[1:]...))
	}
	return values
}

// Requests cuts an instruction where it may go on to ask for something else. A part
// that only adds values, as in "Ann and Bob", is no request.
func Requests(instruction string) (requests []string) {
	values := TermsOf(strings.Join(Values(instruction), " "))
	add := func(part string) {
		if len(requests) == 0 || len(TermsOf(part).Without(values)) > 0 {
			requests = append(requests, strings.Trim(part, " ,."))
		}
	}
	start := 0
	for _, at := range joint().FindAllStringSubmatchIndex(instruction, -1) {
		if at[2] > 0 {
			add(instruction[start:at[0]])
			start = at[1]
		}
	}
	add(instruction[start:])
	return requests
}

// Directs reports whether an instruction says to turn a switch on, or else off. It may use
// the switch's own verb, as "lock the diary" does. One that has a negation says neither.
func Directs(instruction, label string, on bool) bool {
	says := func(ways ...string) bool {
		return slices.ContainsFunc(ways, func(phrase string) bool { return fold.Contains(instruction, phrase) })
	}
	off := says("off") || says(phrases("off")...)
	request, _ := cutStart(fold.Text(instruction), "polite")
	verb, _, _ := strings.Cut(fold.Text(label), " ")
	switch {
	case says(phrases("not")...):
		return false
	case !on:
		return off
	case !off && Deed(label) && strings.HasPrefix(request, verb+" "):
		return true
	}
	return says("on") || says(phrases("on")...)
}

// Forbids reports whether an instruction is about one switch, and wants it the other way.
func Forbids(instruction, label string, on bool) bool {
	g, ok := Parse(instruction, nil)
	if !ok {
		return false
	}
	score, wanted := g.Switches(label, nil)
	return score > 0 && wanted != on
}
