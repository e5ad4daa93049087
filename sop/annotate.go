package sop

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/phone/platform"
	"github.com/tapir/tapir/internal/phone/textbox"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/wording"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// An annotator writes down what each step of a run assumed: its page, whose record
// that was, its control, and that its field was empty.
type annotator struct {
	moves  []move
	midway bool     // the moves don't begin a run
	data   []string // the labels of controls that a value chose among
	used   []string // the values that steps have acted on so far
}

func (a *annotator) use(st Step) { a.used = append(a.used, st.uses()...) }

// step is a line with what is known from the move that it stood for.
func (a *annotator) step(text string, m move, values map[string]string) Step {
	s := Step{Do: text, Optional: m.Subgoal.Optional && !m.did.Steers() || m.popUp, By: authorOf(m.Step)}
	s.Find = m.selector(s.parsed(nil), values)
	s.Kinds = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(m.Kinds))), func(k lowlevel.Kind) bool { return !slices.Contains(kinds, k) })
	s.Reviewed = m.Reviewed && !m.byImage && !slices.Contains(m.Kinds, lowlevel.Blind) && s.By == ByModel
	s.Control = s.reviewedControl(m, values)
	if byValue := len(step.Names(s.parsed(nil).Target)) > 0; byValue && m.element.N > 0 && listOf(m.element) == nil && !m.picksOption() {
		for _, e := range m.Before.Elements {
			if e.Role == m.element.Role && e.Node != nil && e.Node.Parent == m.element.Node.Parent {
				a.data = append(a.data, e.Title())
			}
		}
	}
	s.Empty = s.parsed(nil).Verb == step.Type && m.fieldText(s.parsed(nil)) == "" && (m.element.N > 0 || s.Find.Label != "")
	typedOver := func(made lowlevel.Action) bool { return SOP{}.overwrites(made, m.Before) }
	hadText := m.fieldText(s.parsed(nil)) != "" || slices.ContainsFunc(m.Actions, typedOver)
	s.Replaces = s.parsed(nil).Verb == step.Type && s.By == "" && !s.Empty && hadText
	if m.did.Verb == step.Open && !m.did.OpensApp() {
		s.Then.App = m.After.App
	}
	if !m.did.Aimed() && m.did.Verb != step.Collect && !m.needsPage() {
		return s
	}
	s.Screen = a.screen(m.Before, m.n, values)
	if s.Reviewed {
		s.Screen.Dialog = dialogDigest(m.Before, values)
	}
	if !m.choosesTab() {
		s.Screen.Tab = selectedTab(m.Before)
	}
	if heading := headings(m.Before); a.isFirstInApp(m) && isInner(m.Before) && len(heading) > 0 {
		// No step led here, so only its heading tells this page from another record's, or New from Edit.
		s.Screen.About = []string{template(heading[0].Title(), values, literal)}
	}
	return s
}

// needsPage reports whether a move with no target still depends on where it is made.
func (m move) needsPage() bool {
	pressesKey := m.did.Verb == step.Press && !m.presses("home")
	usesFocus := slices.Contains([]step.Verb{step.Type, step.Paste, step.Scroll}, m.did.Verb)
	return m.did.Verb == "" || m.did.Condition != nil || pressesKey || usesFocus
}

// isFirstInApp reports whether a move was the first on the page that its app happened to show.
func (a *annotator) isFirstInApp(m move) bool {
	for _, earlier := range slices.Backward(a.moves) {
		if earlier.n < m.n && !earlier.skippable {
			return earlier.did.OpensApp()
		}
	}
	return !a.midway
}

// isInner reports whether a page has a way back, as an app's first page has not.
func isInner(screen perception.Screen) bool {
	return slices.ContainsFunc(content(screen), func(e perception.Element) bool {
		return e.Control() && wording.Retreats.Is(e.Label)
	})
}

// end describes the screen after a run's last action.
func (a *annotator) end(last move, values map[string]string) Screen {
	screen := last.After
	for _, m := range a.moves {
		if m.n > last.n && m.did.Verb == step.WaitFor || m.n > last.n && m.did.Verb == step.Wait {
			screen = m.After
		} else if m.n > last.n && !m.skippable {
			break
		}
	}
	end := a.screen(screen, last.n+1, values)
	if last.did.Verb == step.Turn && len(end.Shows) == 0 { // Even on a launcher, a setting's result needs some sign.
		end.Shows = landmarks(screen, last.Before, func(string) bool { return false })
	}
	return end
}

// screen describes a page that the run saw before its step n.
func (a *annotator) screen(screen perception.Screen, n int, values map[string]string) Screen {
	s := Screen{App: screen.App}
	if platform.IsLauncher(screen.App) {
		return s // Its pages are the user's to arrange.
	}
	var before perception.Screen
	for _, m := range slices.Backward(a.moves) {
		if m.n < n && before.App == "" && len(perception.Compare(m.Before, screen).Removed) > 2 {
			before = m.Before
		}
	}
	// A message for Alice must not be typed into Bob's chat.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(a.used))) {
		heads := func(e perception.Element) bool { return wording.Contains(e.Title(), values[name]) }
		if !quantity().MatchString(values[name]) && slices.ContainsFunc(headings(screen), heads) {
			s.About = append(s.About, "{"+name+"}")
		}
	}
	s.Shows = landmarks(screen, before, func(label string) bool {
		overlaps := func(value string) bool { return labelHas(label, value) || labelHas(value, label) }
		return slices.Contains(a.data, label) || slices.ContainsFunc(slices.Collect(maps.Values(values)), overlaps)
	})
	return s
}

// headings are the texts at the top of a page.
func headings(screen perception.Screen) []perception.Element {
	return slices.DeleteFunc(content(screen), func(e perception.Element) bool {
		isIcon := e.Node != nil && e.Node.Text == "" && len(e.Node.Children) == 0
		isButton := e.Control() && (isIcon || commands(e.Title()) || wording.Retreats.Is(e.Title()))
		operable := isButton || e.Role == perception.Tab || e.Checkable
		return !isFixedLabel(e) || operable || e.Bounds.Min.Y*5 > screen.Height
	})
}

// andMore ends a learned label of which the value was only a part.
const andMore = "…"

// selector is what is known of a move's target, less what will be different next time.
func (m move) selector(line step.Step, values map[string]string) perception.Selector {
	if m.byImage || line.Observes() || line.Verb == step.Set {
		return perception.Selector{}
	}
	sel := perception.Selector{ID: m.Target.ID, Role: m.Target.Role, Unlabelled: m.Target.Unlabelled}
	byValue, title := step.Names(line.Target), m.Target.Label
	if digits(sel.ID) != "" && (len(byValue) > 0 || line.Nth != 0 || line.Near != "") {
		sel.ID = "" // It numbers a place in a list.
	}
	switch value := step.Fill(line.Target, values); {
	case !wording.Contains(title, value): // It was found by something else, and this may be a field's old text.
	case len(byValue) == 1 && line.Target == "{"+byValue[0]+"}":
		// The label says that the value was the target's title, or part of it, and not just somewhere in its row.
		sel.Label = line.Target + either(wording.Equal(title, value), "", andMore)
	case len(byValue) == 0 && (line.Nth == 0 || wording.Equal(title, value)) && !m.onRow(), wording.Equal(title, line.Target):
		sel.Label = literal(title)
	}
	return sel
}

// commonWith keeps of two notes on one line what holds for both.
func (s Step) commonWith(other Step) Step {
	common := func(mine, theirs []string) []string {
		return slices.DeleteFunc(slices.Clone(mine), func(mark string) bool { return !slices.Contains(theirs, mark) })
	}
	s.Screen.About, s.Screen.Shows = common(s.Screen.About, other.Screen.About), common(s.Screen.Shows, other.Screen.Shows)
	s.Kinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Kinds, other.Kinds))))
	s.Reviewed, s.Empty, s.By = s.Reviewed && other.Reviewed, s.Empty && other.Empty, cmp.Or(s.By, other.By)
	s.Control, s.Replaces = either(s.Control == other.Control, s.Control, ""), s.Replaces || other.Replaces
	if s.Find.Label != other.Find.Label {
		s.Find.Label = ""
	}
	return s
}

// opening brings a replay to the app that the run happened to begin in.
func opening(first move) []Step {
	switch {
	case first.did.Verb == step.Open || first.presses("home") || first.Before.App == "":
		return nil
	case platform.IsLauncher(first.Before.App):
		return []Step{{Do: "press home"}}
	}
	return []Step{{Do: "open " + step.Quote(first.Before.App)}}
}

// fieldText is what the move's field held. The fixed words by which a line names a field are no text of the user's.
func (m move) fieldText(line step.Step) string {
	const longestHint = 6 // words
	short := len(strings.Fields(m.element.Value)) <= longestHint
	if short && len(step.Names(line.Target)) == 0 && wording.Contains(m.element.Value, line.Target) {
		return textbox.Contents(m.element, m.element.Value)
	}
	return textbox.Contents(m.element)
}

// holdsInput reports whether a field has text that someone might miss.
func (s SOP) holdsInput(e perception.Element) bool {
	var known []string
	for _, st := range s.Steps {
		if did := st.parsed(nil); isField(e) && (did.Verb == step.Type || did.Verb == step.Append) {
			known = append(known, did.Target, fill(st.Find.Label, nil))
		}
	}
	return firstpage.HoldsInput(e, known...)
}
