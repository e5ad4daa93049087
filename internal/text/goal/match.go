package goal

import (
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
)

// Sure is the score from which a label is the goal wherever it is found. Below
// it, the label only begins with the goal's words, and the rest of the page may have a better one.
const Sure = 1000

// Names says how well a label is the setting or the page: 0 for not at all, and
// more for better. The context, such as the titles of the pages that led to the
// label, may account for the instruction's other words.
func (g Goal) Names(label string, context Terms) int { return g.fit(g.terms, TermsOf(label), context) }

func (g Goal) fit(asked, label, context Terms) int {
	if n := len(label) - 1; n >= 3 && len(asked) > n && len(label[n]) > 1 && !numeric(label[n]) && strings.HasPrefix(asked[len(asked)-1], label[n]) {
		label = append(label[:n:n], asked[len(asked)-1]) // a long label may be cut off in its last word
	}
	unasked := label.Without(asked)
	shared := len(label) - len(unasked)
	unasked = unasked.Without(implied())
	if shared >= 4 {
		context = slices.Concat(context, g.asides())
	}
	// A long label needn't be quoted whole, but "Wi-Fi" is not "Wi-Fi calling".
	switch {
	case shared == 0 || unasked.strict() || len(asked.Without(label, context)) > 0:
	case len(unasked)*3 <= shared:
		return Sure + 10*shared - len(unasked)
	case shared >= 2 && len(unasked) <= shared && len(label[:shared].Without(asked)) == 0 && !g.System():
		return 10*shared - len(unasked)
	}
	return 0
}

// asides are the participles inside the name, with which people pad a long label: "while it is running in".
func (g Goal) asides() (terms Terms) {
	words := fold.Words(g.Name)
	for i := 1; i < len(words)-1; i++ {
		if strings.HasSuffix(words[i], "ing") {
			terms = append(terms, stem(words[i]))
		}
	}
	return terms
}

// Switches says how well a switch's label is the setting, and whether it should be on.
func (g Goal) Switches(label string, context Terms) (score int, on bool) {
	p, rest := polarityOf(label)
	if g.Choice {
		// "Set the theme to dark" is the switch "Dark theme".
		terms := TermsOf(rest)
		if p.negative || len(g.terms.Without(terms))+len(TermsOf(g.Value).Without(terms)) > 0 {
			return 0, false
		}
		return g.fit(slices.Concat(g.terms, TermsOf(g.Value)), terms, nil), true
	}
	// "Show Bluetooth" doesn't ask for Bluetooth to be turned on.
	visibility := p.visibility || len(context.Without(TermsOf(strings.Join(phrases("visible"), " ")))) < len(context)
	if !g.Switch || g.polarity.visibility && !visibility {
		return 0, false
	}
	return g.fit(g.terms, TermsOf(rest), context), g.polarity.negative == p.negative
}

// Picks returns the indexes of the options that together are the value, or nil.
// "By date, descending" is two.
func (g Goal) Picks(options []string) []int {
	value := TermsOf(g.Value)
	if len(value) == 0 {
		return only(g.Value, options)
	}
	var picks []int
	for left := value; len(left.Without(g.terms, g.Sorted)) > 0 || picks == nil; {
		best, most, tied := -1, 0, false
		for i, option := range options {
			terms := TermsOf(option)
			covered := len(left) - len(left.Without(terms))
			if covered == 0 || len(terms.Without(left, g.terms)) > 0 {
				continue
			}
			if tied = tied || covered == most && slices.Equal(terms, TermsOf(options[best])); covered > most {
				best, most, tied = i, covered, false
			}
		}
		// Only a sorting has two parts: "light or dark" is not a value.
		if best < 0 || tied || len(picks) > 0 && g.Name != "sort" {
			return only(g.Value, options)
		}
		picks, left = append(picks, best), left.Without(TermsOf(options[best]))
	}
	slices.Sort(picks)
	return picks
}

// only finds the option that is the value to the letter, or else the one that
// adds words to its number: "96" is "96 kbps", if no other option begins so.
func only(value string, options []string) (picks []int) {
	if i := slices.IndexFunc(options, func(option string) bool { return fold.Text(option) == fold.Text(value) }); i >= 0 {
		return []int{i}
	}
	want := TermsOf(value)
	for i, option := range options {
		terms := TermsOf(option)
		if len(want) > 0 && numeric(want[0]) && len(terms) == len(want)+1 && slices.Equal(terms[:len(want)], want) && !numeric(terms[len(want)]) {
			picks = append(picks, i)
		}
	}
	if len(picks) != 1 {
		return nil
	}
	return picks
}

// Leads says how likely a row is to lead to the goal, from its title and its summary: 0 for no sign.
func (g Goal) Leads(title, summary string) int {
	asked, words := slices.Concat(g.terms, g.Sorted), TermsOf(title)
	score := 0
	for _, part := range strings.Split(summary, ",") {
		if g.Names(part, words) >= Sure {
			score += 4
		}
	}
	if len(words) > 0 && len(words.Without(asked)) == 0 {
		score += 3
	}
	said := slices.Concat(asked, TermsOf(g.Value))
	for _, line := range lists()["under"] {
		if slices.Contains(words, stem(line[0])) && len(said.Without(TermsOf(strings.Join(line[1:], " ")))) < len(said) {
			score += 2
		}
	}
	switch {
	case score > 0 && len(words) > 2:
		score-- // the plainer title first
	case score == 0 && summary == "" && len(words.Without(asked)) < len(words):
		score = 1
	}
	return score
}

// Part reports whether all of a label's words are in the instruction, as a tab's may be.
func (g Goal) Part(label string) bool {
	words := TermsOf(label)
	return len(words) > 0 && len(words.Without(g.terms, g.Sorted)) == 0
}

// System reports whether the goal is a setting of the phone's own.
func (g Goal) System() bool {
	asked := slices.Concat(g.terms, TermsOf(g.Value))
	return slices.ContainsFunc(phrases("system"), func(name string) bool { return len(TermsOf(name).Without(asked)) == 0 })
}

// Abridges reports whether some words of a switch's label are enough to name it:
// "Wi-Fi" is "Use Wi-Fi" and a long label needn't be quoted whole, but it is not "Wi-Fi calling".
func Abridges(words, label string) bool {
	label, _, _ = strings.Cut(label, "(")
	p, rest := polarityOf(label)
	asked, _ := polarityOf(words)
	left := TermsOf(rest).Without(TermsOf(words), implied(), TermsOf(strings.Join(phrases("idle"), " ")))
	return len(strings.Fields(words)) >= 3 || len(left) == 0 && p.negative == asked.negative
}
