package goal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
)

const capitalised = `\p{Lu}\pL+(?:-\pL+)*`

var (
	// given matches a quotation, a number, or a word with a capital inside a sentence.
	given = lazy.Regexp(`["“]([^"“”]+)["”]|(\d+(?:[.:,-]\d+)*(?: ` + capitalised + `)*)|[^\s.?!] +(` + capitalised + `(?: ` + capitalised + `)*)`)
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
	for _, part := range parts(instruction) {
		if len(requests) == 0 || len(TermsOf(part).Without(values)) > 0 {
			requests = append(requests, part)
		}
	}
	return requests
}

func parts(instruction string) (all []string) {
	add := func(part string) { all = append(all, strings.Trim(part, " ,.")) }
	start := 0
	for _, at := range joint().FindAllStringSubmatchIndex(instruction, -1) {
		if at[2] > 0 {
			add(instruction[start:at[0]])
			start = at[1]
		}
	}
	add(instruction[start:])
	return all
}

// Directs reports whether an instruction says to turn a switch on, or else off. It may use
// the switch's own verb, as "lock the diary" does. One that has a negation says neither.
func Directs(instruction, label string, on bool) bool {
	if says(instruction, phrases("not")...) {
		return false
	}
	request := requestFor(instruction, label)
	switch off := saysOff(request); {
	case !on:
		return off
	case off: // a bare "on" is then that of "on my phone"
		return says(request, phrases("on")...)
	}
	bare, _ := cutStart(fold.Text(request), "polite")
	verb, _, _ := strings.Cut(fold.Text(label), " ")
	return saysOn(request) || Deed(label) && strings.HasPrefix(bare, verb+" ")
}

// requestFor returns the one request that names a switch and a way to turn it, or else the whole instruction.
func requestFor(instruction, label string) string {
	own := slices.DeleteFunc(parts(instruction), func(request string) bool {
		return !TermsOf(label).Within(TermsOf(request)) || !saysOn(request) && !saysOff(request)
	})
	if len(own) != 1 {
		return instruction
	}
	return own[0]
}

func says(text string, ways ...string) bool {
	return slices.ContainsFunc(ways, func(phrase string) bool { return fold.Contains(text, phrase) })
}

func saysOn(text string) bool { return says(text, "on") || says(text, phrases("on")...) }

func saysOff(text string) bool { return says(text, "off") || says(text, phrases("off")...) }

// Forbids reports whether an instruction is about one switch, and wants it the other way.
func Forbids(instruction, label string, on bool) bool {
	g, ok := Parse(instruction, nil)
	if !ok {
		return false
	}
	score, wanted := g.Switches(label, nil)
	return score > 0 && wanted != on
}

// Reverses reports whether two wordings disagree on where something comes from or goes, which their terms don't show.
func Reverses(one, other string) bool {
	a, b := ends(one), ends(other)
	return !a.Within(b) && !b.Within(a)
}

// ends returns the first term after each "from" and "to", marked with which it follows.
func ends(text string) (marked Terms) {
	words := tokens.FindAllString(canonical(text), -1)
	for i, word := range words {
		for _, way := range []string{"from", "to"} {
			if !Is(way, word) {
				continue
			}
			if after := TermsOf(strings.Join(words[i+1:], " ")); len(after) > 0 {
				marked = append(marked, way+" "+after[0])
			}
		}
	}
	return marked
}
