package sop

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/internal/text/lazy"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/perception"
)

// How much of what a learned screen showed must be there.
const (
	similar     = 0.5  // to go on, after a step that worked
	verySimilar = 0.75 // to start, from wherever the app was left
)

// landmarks are what tell a page from others whatever data it holds: the labels
// outside its lists, and its ids. Those that the page before lacked come first.
func landmarks(screen, before perception.Screen, skip func(label string) bool) []string {
	const most, mostTexts, longest = 6, 2, 40
	var labels, ids []string
	texts := 0
	for _, e := range content(screen) {
		if e.ID != "" && !strings.ContainsFunc(e.ID, unicode.IsDigit) && !slices.Contains(ids, "#"+e.ID) {
			ids = append(ids, "#"+e.ID)
		}
		label := e.Title()
		likeData := utf8.RuneCountInString(label) > longest || strings.ContainsAny(label, "0123456789@")
		usable := isFixedLabel(e) && label[0] != '#' && !likeData
		if !usable || slices.Contains(labels, label) || skip(label) {
			continue
		}
		if !e.Control() {
			if texts++; texts > mostTexts {
				continue // Below the heading, plain text is usually data.
			}
		}
		labels = append(labels, label)
	}
	old := indexLandmarks(before)
	pick := func(list []string) []string {
		age := func(mark string) int { return len(old[fold.Text(mark)]) }
		slices.SortStableFunc(list, func(a, b string) int { return cmp.Compare(min(age(a), 1), min(age(b), 1)) })
		return list[:min(len(list), most)]
	}
	return append(pick(labels), pick(ids)...)
}

// indexLandmarks indexes a screen's elements by their folded titles and #ids.
func indexLandmarks(screen perception.Screen) map[string][]perception.Element {
	index := map[string][]perception.Element{}
	for _, e := range screen.Elements {
		for _, mark := range []string{fold.Text(e.Title()), fold.Text("#" + e.ID)} {
			index[mark] = append(index[mark], e)
		}
	}
	return index
}

// content leaves out the status and navigation bars.
func content(screen perception.Screen) []perception.Element {
	return slices.DeleteFunc(slices.Clone(screen.Elements), func(e perception.Element) bool {
		return e.Node != nil && platform.IsBar(e.Node.App, screen.App)
	})
}

// isFixedLabel reports whether e's label belongs to the page, and not to a list or to an input.
func isFixedLabel(e perception.Element) bool {
	return e.Title() != "" && e.Value == "" && e.Role != perception.Field && listOf(e) == nil
}

// listOf returns the scrolling view that holds e, if any. A pager holds whole
// pages, and so isn't one.
func listOf(e perception.Element) *perception.Node {
	for n := e.Node; n != nil && n.Parent != nil; n = n.Parent {
		if p := n.Parent; (p.Scrollable || adapts(p)) && !strings.Contains(p.Class, "Pager") {
			return p
		}
	}
	return nil
}

// adapts reports whether a view is of a class that apps fill from their data.
func adapts(n *perception.Node) bool {
	return slices.ContainsFunc([]string{"RecyclerView", "ListView", "GridView"}, func(class string) bool { return strings.HasSuffix(n.Class, class) })
}

func selectedTab(screen perception.Screen) string {
	for _, e := range screen.Elements {
		if e.Role == perception.Tab && e.Selected {
			return e.Title()
		}
	}
	return ""
}

// similarity is how much of what s shows is on a screen: 0 in another app, on another
// tab, or about something else.
func (s Screen) similarity(screen perception.Screen, values map[string]string) float64 {
	if !s.couldBe(screen, values) {
		return 0
	}
	if len(s.Shows) == 0 {
		return 1
	}
	index, found := indexLandmarks(screen), 0
	for _, mark := range s.Shows {
		if len(index[fold.Text(mark)]) > 0 {
			found++
		}
	}
	return float64(found) / float64(len(s.Shows))
}

func (s Screen) couldBe(screen perception.Screen, values map[string]string) bool {
	if s.App != "" && s.App != screen.App || s.otherTab(screen) {
		return false
	}
	for _, subject := range s.About {
		subject = fill(subject, values)
		if !slices.ContainsFunc(screen.Elements, func(e perception.Element) bool { return isFixedLabel(e) && labelHas(e.Label, subject) }) {
			return false
		}
	}
	return true
}

// labelHas reports whether a label holds a value, which apps may show with other
// accents or, for a number, other spacing.
func labelHas(label, value string) bool {
	isLongNumber := len(digits(value)) > 4 && forms[typeNumber]().MatchString(value)
	return fold.Contains(label, value) || isLongNumber && strings.HasSuffix(digits(label), digits(value))
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// otherTab reports whether the learned tab is there, and another is selected.
func (s Screen) otherTab(screen perception.Screen) bool {
	if s.Tab == "" || selectedTab(screen) == "" {
		return false
	}
	tabs := screen.Find(perception.Selector{Label: s.Tab, Role: perception.Tab, Exact: true})
	return len(tabs) == 1 && !tabs[0].Selected
}

var numbers = lazy.Regexp(`\d+([,.]\d+)*\+?`)

// withCurrentCount returns a step with today's count in its target: "Show 415 results"
// becomes "Show 406 results". A number that the user gave, that is a row's name,
// or that says how much is paid or deleted, is no count.
func (s Step) withCurrentCount(instruction string, screen perception.Screen) Step {
	did, label := s.parsed(nil), s.Find.Label
	counts := s.Find.Role == perception.Tab || s.Find.Role == perception.Button && commands(label) && len(wording.Split(label)) > 2
	plainTap := did.Verb == step.Tap && did.Target == label && len(s.Kinds)+len(s.uses()) == 0
	hasOwnNumber := digits(label) != "" && !wording.Contains(instruction, numbers().FindString(label))
	if !plainTap || !counts || !hasOwnNumber {
		return s
	}
	alike := slices.DeleteFunc(slices.Clone(screen.Elements), func(e perception.Element) bool {
		return e.Role != s.Find.Role || numbers().ReplaceAllString(e.Title(), "#") != numbers().ReplaceAllString(label, "#")
	})
	if len(alike) == 1 {
		did.Target = alike[0].Title()
		s.Do, s.Find.Label = did.String(), literal(did.Target)
	}
	return s
}

// dismissal returns the one button that puts a pop-up away without agreeing to anything.
func dismissal(screen perception.Screen) (label string, ok bool) {
	for _, e := range screen.Elements {
		if e.Role == perception.Button && wording.Dismissals.Is(e.Label) {
			if ok {
				return "", false
			}
			label, ok = e.Label, true
		}
	}
	return label, ok
}

// summarise says in a line what is on a screen.
func summarise(screen perception.Screen) string {
	const most = 12
	var labels []string
	for _, e := range content(screen) {
		if e.Label != "" {
			labels = append(labels, fold.Excerpt(e.Title(), 30))
		}
	}
	if len(labels) > most {
		labels = append(labels[:most], "...")
	}
	return cmp.Or(fold.Clean(screen.App), "The screen") + " shows " + cmp.Or(strings.Join(labels, ", "), "nothing readable")
}
