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

// fit scores a label by the terms that it shares with what was asked, less those that it adds.
func (g Goal) fit(asked, label, context Terms) int {
	const longLabel = 4 // terms
	label = completed(label, asked)
	added := label.Without(asked)
	shared := len(label) - len(added)
	added = added.Without(implied())
	if shared >= longLabel {
		context = slices.Concat(context, g.asides())
	}
	if shared == 0 || added.strict() || !asked.Within(label, context) {
		return 0
	}
	// A long label needn't be quoted whole, but "Wi-Fi" is not "Wi-Fi calling".
	score := 10*shared - len(added)
	addsLittle := len(added)*3 <= shared
	beginsAlike := shared >= 2 && len(added) <= shared && label[:shared].Within(asked)
	switch {
	case addsLittle:
		return Sure + score
	case beginsAlike && !g.System():
		return score
	}
	return 0
}

// completed mends a long label that the screen has cut off in its last word.
func completed(label, asked Terms) Terms {
	last := len(label) - 1
	if last < 3 || len(asked) <= last {
		return label
	}
	stump, whole := label[last], asked[len(asked)-1]
	if len(stump) > 1 && !numeric(stump) && strings.HasPrefix(whole, stump) {
		return append(label[:last:last], whole)
	}
	return label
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
		if p.negative || !g.terms.Within(terms) || !TermsOf(g.Value).Within(terms) {
			return 0, false
		}
		return g.fit(slices.Concat(g.terms, TermsOf(g.Value)), terms, nil), true
	}
	// "Show Bluetooth" doesn't ask for Bluetooth to be turned on.
	visibility := p.visibility || context.Meets(termsOfKind("visible"))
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
		return literalOption(g.Value, options)
	}
	var picks []int
	for left := value; picks == nil || !left.Within(g.terms, g.Sorted); {
		best, tied := g.bestOption(left, options)
		// Only a sorting has two parts: "light or dark" is not a value.
		if best < 0 || tied || len(picks) > 0 && g.Name != "sort" {
			return literalOption(g.Value, options)
		}
		picks, left = append(picks, best), left.Without(TermsOf(options[best]))
	}
	slices.Sort(picks)
	return picks
}

// bestOption finds the option that has most of a value's terms and adds none, or -1.
// It is tied if another has the very same terms.
func (g Goal) bestOption(value Terms, options []string) (best int, tied bool) {
	best, most := -1, 0
	for i, option := range options {
		terms := TermsOf(option)
		switch covered := len(value) - len(value.Without(terms)); {
		case covered == 0 || !terms.Within(value, g.terms):
		case covered > most:
			best, most, tied = i, covered, false
		case covered == most && slices.Equal(terms, TermsOf(options[best])):
			tied = true
		}
	}
	return best, tied
}

// literalOption finds the option that is the value to the letter, or else the one that
// adds words to its number: "96" is "96 kbps", if no other option begins so.
func literalOption(value string, options []string) (picks []int) {
	if i := slices.IndexFunc(options, func(option string) bool { return fold.Text(option) == fold.Text(value) }); i >= 0 {
		return []int{i}
	}
	want := TermsOf(value)
	if len(want) == 0 || !numeric(want[0]) {
		return nil
	}
	for i, option := range options {
		terms := TermsOf(option)
		addsUnit := len(terms) == len(want)+1 && !numeric(terms[len(want)])
		if addsUnit && slices.Equal(terms[:len(want)], want) {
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
	const namedInSummary, namedInTitle, usualPlace, sharesAWord = 4, 3, 2, 1
	score := 0
	for _, part := range strings.Split(summary, ",") {
		if g.Names(part, words) >= Sure {
			score += namedInSummary
		}
	}
	if len(words) > 0 && words.Within(asked) {
		score += namedInTitle
	}
	said := slices.Concat(asked, TermsOf(g.Value))
	for _, line := range lists()["under"] {
		if slices.Contains(words, stem(line[0])) && said.Meets(TermsOf(strings.Join(line[1:], " "))) {
			score += usualPlace
		}
	}
	switch {
	case score > 0 && len(words) > 2:
		score-- // the plainer title first
	case score == 0 && summary == "" && words.Meets(asked):
		score = sharesAWord
	}
	return score
}

// Part reports whether all of a label's words are in the instruction, as a tab's may be.
func (g Goal) Part(label string) bool {
	words := TermsOf(label)
	return len(words) > 0 && words.Within(g.terms, g.Sorted)
}

// System reports whether the goal is a setting of the phone's own.
func (g Goal) System() bool {
	asked := slices.Concat(g.terms, TermsOf(g.Value))
	return slices.ContainsFunc(phrases("system"), func(name string) bool { return TermsOf(name).Within(asked) })
}

// Abridges reports whether some words of a switch's label are enough to name it:
// "Wi-Fi" is "Use Wi-Fi" and a long label needn't be quoted whole, but it is not "Wi-Fi calling".
func Abridges(words, label string) bool {
	label, _, _ = strings.Cut(label, "(")
	p, rest := polarityOf(label)
	asked, _ := polarityOf(words)
	left := TermsOf(rest).Without(TermsOf(words), implied(), termsOfKind("idle"))
	return len(strings.Fields(words)) >= 3 || len(left) == 0 && p.negative == asked.negative
}
