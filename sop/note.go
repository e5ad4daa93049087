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

// A notebook writes down what each step of a run assumed: its page, whose record
// that was, its control, and that its field was empty.
type notebook struct {
	moves  []move
	midway bool     // the moves don't begin a run
	data   []string // the labels of controls that a value chose among
	used   []string // the values that steps have acted on so far
}

func (b *notebook) use(st Step) { b.used = append(b.used, st.uses()...) }

// step is a line with what is known from the move that it stood for.
func (b *notebook) step(text string, m move, values map[string]string) Step {
	s := Step{Do: text, Optional: m.Subgoal.Optional && !m.did.Steers() || m.popUp, By: authorOf(m.Step)}
	s.Find = m.selector(s.parsed(nil), values)
	s.Kinds = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(m.Kinds))), func(k lowlevel.Kind) bool { return !slices.Contains(kinds, k) })
	s.Reviewed = m.Reviewed && !m.byImage && !slices.Contains(m.Kinds, lowlevel.Blind) && s.By == ByModel
	s.Control = s.reviewedControl(values)
	if byValue := len(step.Names(s.parsed(nil).Target)) > 0; byValue && m.hit.N > 0 && listOf(m.hit) == nil && !m.picksOption() {
		for _, e := range m.Before.Elements {
			if e.Role == m.hit.Role && e.Node != nil && e.Node.Parent == m.hit.Node.Parent {
				b.data = append(b.data, e.Title())
			}
		}
	}
	s.Empty = s.parsed(nil).Verb == step.Type && m.held(s.parsed(nil)) == "" && (m.hit.N > 0 || s.Find.Label != "")
	typedOver := func(a lowlevel.Action) bool { return SOP{}.overwrites(a, m.Before) }
	hadText := m.held(s.parsed(nil)) != "" || slices.ContainsFunc(m.Actions, typedOver)
	s.Replaces = s.parsed(nil).Verb == step.Type && s.By == "" && !s.Empty && hadText
	if m.did.Verb == step.Open && !m.did.OpensApp() {
		s.Then.App = m.After.App
	}
	if !m.did.Aimed() && m.did.Verb != step.Collect && !m.needsPage() {
		return s
	}
	s.Screen = b.screen(m.Before, m.n, values)
	if s.Reviewed {
		s.Screen.Dialog = dialogDigest(m.Before, values)
	}
	if !m.choosesTab() {
		s.Screen.Tab = selectedTab(m.Before)
	}
	if heading := headings(m.Before); b.arrivedAt(m) && isInner(m.Before) && len(heading) > 0 {
		// No step led here, so only its heading tells this page from another record's, or New from Edit.
		s.Screen.About = []string{template(heading[0].Title(), values, literal)}
	}
	return s
}

// needsPage reports whether a move with no target still depends on where it is made.
func (m move) needsPage() bool {
	return m.did.Verb == "" || m.did.Condition != nil || m.did.Verb == step.Press && !m.presses("home") ||
		slices.Contains([]step.Verb{step.Type, step.Paste, step.Scroll}, m.did.Verb)
}

// arrivedAt reports whether a move was the first on the page that its app happened to show.
func (b *notebook) arrivedAt(m move) bool {
	for _, earlier := range slices.Backward(b.moves) {
		if earlier.n < m.n && !earlier.slight {
			return earlier.did.OpensApp()
		}
	}
	return !b.midway
}

// isInner reports whether a page has a way back, as an app's first page has not.
func isInner(screen perception.Screen) bool {
	return slices.ContainsFunc(content(screen), func(e perception.Element) bool {
		return e.Control() && wording.Retreats.Is(e.Label)
	})
}

// end describes the screen after a run's last action.
func (b *notebook) end(last move, values map[string]string) Screen {
	screen := last.After
	for _, m := range b.moves {
		if m.n > last.n && m.did.Verb == step.WaitFor || m.n > last.n && m.did.Verb == step.Wait {
			screen = m.After
		} else if m.n > last.n && !m.slight {
			break
		}
	}
	end := b.screen(screen, last.n+1, values)
	if last.did.Verb == step.Turn && len(end.Shows) == 0 { // Even on a launcher, a setting's result needs some sign.
		end.Shows = landmarks(screen, last.Before, func(string) bool { return false })
	}
	return end
}

// screen describes a page that the run saw before its step n.
func (b *notebook) screen(screen perception.Screen, n int, values map[string]string) Screen {
	s := Screen{App: screen.App}
	if platform.IsLauncher(screen.App) {
		return s // Its pages are the user's to arrange.
	}
	var before perception.Screen
	for _, m := range slices.Backward(b.moves) {
		if m.n < n && before.App == "" && len(perception.Compare(m.Before, screen).Removed) > 2 {
			before = m.Before
		}
	}
	// A message for Alice must not be typed into Bob's chat.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(b.used))) {
		heads := func(e perception.Element) bool { return wording.Contains(e.Title(), values[name]) }
		if !quantity().MatchString(values[name]) && slices.ContainsFunc(headings(screen), heads) {
			s.About = append(s.About, "{"+name+"}")
		}
	}
	s.Shows = landmarks(screen, before, func(label string) bool {
		overlaps := func(value string) bool { return names(label, value) || names(value, label) }
		return slices.Contains(b.data, label) || slices.ContainsFunc(slices.Collect(maps.Values(values)), overlaps)
	})
	return s
}

// headings are the texts at the top of a page.
func headings(screen perception.Screen) []perception.Element {
	return slices.DeleteFunc(content(screen), func(e perception.Element) bool {
		isButton := e.Control() && (commands(e.Title()) || wording.Retreats.Is(e.Title()) || e.Node != nil && e.Node.Text == "" && len(e.Node.Children) == 0)
		return !fixture(e) || isButton || e.Role == perception.Tab || e.Checkable || e.Bounds.Min.Y*5 > screen.Height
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

// shared keeps of two notes on one line what holds for both.
func (s Step) shared(other Step) Step {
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

// held is what the move's field held. The fixed words by which a line names a field are no text of the user's.
func (m move) held(line step.Step) string {
	if len(strings.Fields(m.hit.Value)) <= textbox.LongestHint && len(step.Names(line.Target)) == 0 && wording.Contains(m.hit.Value, line.Target) {
		return textbox.Contents(m.hit, m.hit.Value)
	}
	return textbox.Contents(m.hit)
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
