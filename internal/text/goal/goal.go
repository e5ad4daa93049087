// Package goal reads an instruction that names one setting or one page, in
// English, and says which labels it means. A label is meant only if every word of
// the instruction is accounted for, so a condition or a second request matches nothing.
package goal

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/fold"
)

// Goal is what an instruction asks for. It may have more than one reading:
// "show favorites" is a page, and "show word count" a switch.
type Goal struct {
	App   string // the label of an app that it names
	Name  string // the setting or the page
	Value string // what to set it to, as the user wrote it

	Switch, Choice, Page bool // the readings

	Sorted Terms // what is to be sorted, if Name is the sorting

	terms    Terms
	polarity polarity
}

const maxInstruction = 400

var (
	tokens  = regexp.MustCompile(`\d+(?:[.:,]\d+)*|[\pL\pM]+`)
	setTo   = regexp.MustCompile(`^(.*) (?:to|as) (.+)$`)
	sortBy  = regexp.MustCompile(`^(.*?) ?\b(?:by|based on|according to|in|to) (.+)$`)
	stateAt = regexp.MustCompile(`^(.+?)(?: to| back)? (on|off)$`)
)

// Parse reads an instruction, given the labels of the phone's apps. It reports
// false for one that is anything but a single setting or page.
func Parse(instruction string, apps []string) (g Goal, ok bool) {
	text := withoutCourtesies(fold.Text(instruction))
	if len(text) > maxInstruction {
		return g, false
	}
	text, g.App = cutApp(text, apps)
	setting := strings.TrimSuffix(strings.TrimSuffix(text, " in settings"), " in the settings")
	if HasSecondRequest(text) || !g.read(setting) {
		return g, false
	}
	if g.Page && g.App == "" {
		if i := slices.IndexFunc(apps, func(app string) bool { return namesApp(g.Name, app) }); i >= 0 {
			return Goal{App: apps[i], Page: true}, true
		}
	}
	g.Value = asWritten(instruction, strings.Trim(g.Value, `"'`))
	if g.terms = TermsOf(g.Name); len(g.terms) > 1 {
		g.terms = g.terms.Without(TermsOf("settings"))
	}
	return g, len(g.terms) > 0 && (!g.Choice || g.Value != "")
}

// read fills in the goal by the verb that text begins with, and reports whether it could.
func (g *Goal) read(text string) bool {
	if rest, ok := cutStart(text, "sort"); ok {
		m := sortBy.FindStringSubmatch(rest)
		if m == nil {
			return false
		}
		g.Choice, g.Name, g.Sorted, g.Value = true, "sort", TermsOf(m[1]), m[2]
		g.Sorted = g.Sorted.Without(TermsOf("all"))
		return len(g.Sorted) <= 2 && !g.Sorted.strict()
	}
	if rest, ok := cutStart(text, "open"); ok {
		g.Page, g.Name = true, rest
		return true
	}
	if rest, ok := cutStart(text, "not"); ok && isCommand(rest) {
		return false // "don't turn on X" doesn't ask for X to be turned off
	}
	if what, ok := strings.CutPrefix(text, "use "); ok {
		g.readUse(what)
		return true
	}
	if p, rest := polarityOf(text); p.stated || p.visibility || p.negative {
		g.Switch, g.polarity, g.Name = true, p, rest
		g.Page = p == polarity{visibility: true}
		return true
	}
	if rest, ok := cutStart(text, "set"); ok {
		return g.readSetting(rest)
	}
	_, habit := cutStart(text, "habit")
	g.Switch, g.Name = true, text
	return habit && len(TermsOf(text)) >= 2
}

// readSetting reads what follows a verb such as "set" or "turn".
func (g *Goal) readSetting(rest string) bool {
	if m := stateAt.FindStringSubmatch(rest); m != nil {
		g.polarity, g.Name = polarityOf("turn " + m[2] + " " + m[1])
		g.Switch = true
		return true
	}
	m := setTo.FindStringSubmatch("the " + rest)
	switch {
	case m == nil:
		return false
	case TermsOf(m[1]).Within(implied()):
		g.readUse(m[2])
	default:
		g.Choice, g.Name, g.Value = true, strings.TrimPrefix(m[1], "the "), m[2]
	}
	return true
}

// readUse reads what follows "switch to" or "use". In "the light theme", the last word is the setting.
func (g *Goal) readUse(what string) {
	const mostTerms = 3
	i := strings.LastIndexByte(what, ' ')
	value, name := what[:max(i, 0)], what[i+1:]
	if len(TermsOf(value)) > 0 && len(TermsOf(name)) > 0 && len(TermsOf(what)) <= mostTerms {
		g.Choice, g.Name, g.Value = true, name, value
		return
	}
	g.polarity, g.Name = polarityOf("turn on " + what)
	g.Switch = true
}

func isCommand(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return Is("set", first) || Is("open", first) || slices.Contains([]string{"enable", "disable", "activate", "deactivate", "toggle"}, first)
}

// withoutCourtesies takes "could you please" off the start, and "for me, thanks" off the end.
func withoutCourtesies(text string) string {
	text, _ = cutStart(text, "polite")
	text, _ = cutStart(text, "polite")
	for again := true; again; {
		text, again = strings.TrimRight(text, " .,!?"), false
		for _, closing := range phrases("closing") {
			if rest, ok := strings.CutSuffix(text, " "+closing); ok {
				text, again = rest, true
			}
		}
	}
	return text
}

var quotation = regexp.MustCompile(`"[^"]*"|(^| )'[^']*'`)

// HasSecondRequest reports whether a text goes on to ask for something else, as in "… and send it".
func HasSecondRequest(text string) bool {
	words := strings.Fields(quotation.ReplaceAllString(fold.Text(text), " it "))
	for i := 1; i < len(words); i++ {
		joined := Is("joins", words[i-1]) || strings.ContainsAny(words[i-1][len(words[i-1])-1:], ",;.")
		isVerb := Is("deed", words[i]) || isCommand(words[i]) || Is("not", words[i])
		if words[i] == "then" || joined && isVerb {
			return true
		}
	}
	return false
}

// cutApp removes "in Clock" or "of the Notes app".
func cutApp(text string, apps []string) (rest, app string) {
	for _, app := range apps {
		var letters []string
		for _, r := range strings.ReplaceAll(fold.Text(app), " ", "") {
			letters = append(letters, regexp.QuoteMeta(string(r)))
		}
		name := strings.Join(letters, " ?")
		mention := regexp.MustCompile(` (?:in|of|on|for) (?:the |my )?` + name + ` app\b| in (?:the )?` + name + `$|^in (?:the )?` + name + `(?: app)?,? `)
		if at := mention.FindStringIndex(text); at != nil && name != "" {
			return text[:at[0]] + text[at[1]:], app
		}
	}
	return text, ""
}

func namesApp(name, app string) bool {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "the "), "my ")
	return strings.Trim(strings.TrimSuffix(name, " app"), `"'`) == fold.Text(app)
}

// asWritten finds the user's own spelling of a folded value, since it may be typed.
func asWritten(instruction, value string) string {
	words := strings.Fields(instruction)
	n := len(strings.Fields(value))
	for i := len(words) - n; i >= 0 && n > 0; i-- {
		written := strings.Join(words[i:i+n], " ")
		for _, candidate := range []string{written, strings.Trim(strings.TrimRight(written, ".,!?"), `"'“”‘’`)} {
			if fold.Text(candidate) == value {
				return candidate
			}
		}
	}
	return value
}

// A polarity is what the first words of an instruction or a label make of the rest.
type polarity struct {
	negative   bool
	stated     bool // by on or off, in so many words
	visibility bool // by show or hide
}

func polarityOf(text string) (p polarity, rest string) {
	for rest = canonical(text); ; {
		bare := strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(rest, `"'`), "try "), "the ")
		kind := ""
		for _, k := range []string{"on", "off", "shown", "hidden", "not"} {
			if after, ok := cutStart(bare, k); ok {
				kind, rest = k, after
				break
			}
		}
		if kind == "" {
			return p, rest
		}
		p.negative = p.negative != (kind == "off" || kind == "hidden" || kind == "not")
		p.stated = p.stated || kind == "on" || kind == "off"
		p.visibility = p.visibility || kind == "shown" || kind == "hidden"
	}
}
