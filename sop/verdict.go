package sop

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone/firstpage"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// ByModel is the [Step.By] of a step that a model wrote or grounded.
const ByModel = "model"

// authorOf is the By of a step that is learned from one that was made.
func authorOf(made highlevel.Step) string {
	if made.Subgoal.Origin.Model || made.ByModel {
		return ByModel
	}
	return ""
}

// origin says whose step this is. Its verdict holds only on the page that the reviewer saw.
// It is a model's too if a model chose its values.
func (s Step) origin(screen perception.Screen, values map[string]string, modelsValues bool) lowlevel.Origin {
	origin := lowlevel.Origin{Model: s.By == ByModel || modelsValues && len(s.uses()) > 0}
	if s.Reviewed && s.Screen.is(screen, values) {
		anyRow := s.forRows() && !modelsValues // With a model at hand, another row can be reviewed.
		origin.Reviewed = !s.chosenByValue() || anyRow || s.Control == s.controlDigest(values)
		origin.Kinds = s.Kinds
	}
	// What a learned step types over was never the user's choice, unless the step says so.
	// One that says Empty is stopped by the replay itself.
	learned := s.Find.Role != "" || s.Find.Label != "" || s.Find.ID != "" || s.Screen.App != ""
	saysWhatFieldHolds := s.Replaces || s.Empty
	origin.KeepsText = !origin.Model && learned && !saysWhatFieldHolds && s.parsed(nil).Verb == step.Type
	return origin
}

// is reports whether a screen is the very page, and not only one like it.
func (s Screen) is(screen perception.Screen, values map[string]string) bool {
	return s.App != "" && s.similarity(screen, values) >= verySimilar && s.Dialog == dialogDigest(screen, values)
}

// sameControl reports whether a target is the control that the step was learned
// on, as far as its role, its id and a fixed label tell.
func (s Step) sameControl(target perception.Selector, values map[string]string) bool {
	if target.Role != s.Find.Role || s.Find.ID != "" && target.ID != s.Find.ID {
		return false
	}
	named := len(paramsOf(s.Find.Label)) > 0 || s.Find.Label == "" && !s.Find.Unlabelled
	return named || target.Role == perception.Field || fold.Text(target.Label) == fold.Text(fill(s.Find.Label, values))
}

// dialogDigest stands for what a dialog says, apart from values and numbers, since
// all of an app's dialogs have the same ids and buttons. It is empty for a page.
func dialogDigest(screen perception.Screen, values map[string]string) string {
	if !isDialog(screen) {
		return ""
	}
	// The longest first, as one value may be part of another.
	blanks := slices.SortedFunc(maps.Values(values), func(a, b string) int { return len(b) - len(a) })
	digest := sha256.New()
	for _, e := range content(screen) {
		if !isFixedLabel(e) && e.Role != perception.Text {
			continue
		}
		text := fold.Text(e.Label)
		for _, value := range blanks {
			if value = fold.Text(value); len(value) > 2 {
				text = strings.ReplaceAll(text, value, "")
			}
		}
		fmt.Fprintln(digest, numbers().ReplaceAllString(text, ""))
	}
	return fmt.Sprintf("d%.6x", digest.Sum(nil))
}

// isDialog reports whether the app's window leaves much of the screen free, or
// holds little more than a question and its answers.
func isDialog(screen perception.Screen) bool {
	const few = 5
	elements := content(screen)
	if len(elements) == 0 {
		return false
	}
	root := elements[0].Node
	for root != nil && root.Parent != nil && root.Parent.App == root.App {
		root = root.Parent
	}
	floats := root != nil && root.Bounds.Min.Y*10 > screen.Height
	ofAPage := func(e perception.Element) bool { return e.Role == perception.List || isField(e) }
	bare := len(elements) <= few && !slices.ContainsFunc(elements, ofAPage)
	return floats || bare
}

// Where a value chooses a step's target, another value is another control, which
// may do something else. So the reviewer's verdict is kept for the learned value alone,
// unless the target is a row of the user's data in a list whose rows only open pages.

// rowsPrefix begins a [Step.Control] that stands for a list's rows.
const rowsPrefix = "rows of "

func (s Step) forRows() bool { return strings.HasPrefix(s.Control, rowsPrefix) }

// chosenByValue reports whether a value decides what the step presses.
func (s Step) chosenByValue() bool {
	did := s.parsed(nil)
	if did.Verb == "" || did.Verb == step.Drag || did.Verb == step.Set {
		return len(s.uses()) > 0
	}
	return len(step.Names(did.Target+" "+did.Near)) > 0
}

// controlDigest stands for the words by which the step names its control, with these values.
func (s Step) controlDigest(values map[string]string) string {
	did := s.parsed(values)
	if did.Verb == step.Type || did.Verb == step.Append {
		did.Text = ""
	}
	return fmt.Sprintf("c%.6x", sha256.Sum256([]byte(fold.Text(did.String()))))
}

// reviewedControl is the [Step.Control] of a step that was just learned from a move.
func (s Step) reviewedControl(m move, values map[string]string) string {
	if verb := s.parsed(nil).Verb; !s.Reviewed || !s.chosenByValue() || verb == "" || verb == step.Set {
		return ""
	}
	if did := s.parsed(nil); did.Verb == step.Tap && did.Near == "" && m.opensRow() {
		return cmp.Or(m.rows(), s.controlDigest(values))
	}
	return s.controlDigest(values)
}

// opensRow reports whether the move only opened the page of a row of the user's data. A menu may
// be drawn as such rows too, and is told by the reviewer's having found one of them sensitive.
func (m move) opensRow() bool {
	return m.onRow() && m.navigates() && !m.SensitiveRows && !firstpage.SamePage(m.Before, m.After)
}

// rows names the list of which the move's target is a plain row, or is "".
func (m move) rows() string {
	if m.element.N > 0 {
		return rowsOf(m.element)
	}
	// The row had to be scrolled for, so one like it stands in.
	for _, e := range m.Before.Elements {
		if rows := rowsOf(e); rows != "" && e.Role == m.Target.Role && e.ID == m.Target.ID {
			return rows
		}
	}
	return ""
}

// rowsOf names the list of which e is a plain row. It is empty for a button,
// a switch or a command in a list, and for what is on a page that merely scrolls.
func rowsOf(e perception.Element) string {
	list := listOf(e)
	if list == nil || strings.HasSuffix(list.Class, "ScrollView") || strings.HasSuffix(list.Class, "WebView") {
		return ""
	}
	isControl := e.Checkable || strings.HasSuffix(e.Node.Class, "Button")
	if isControl || !navigates(step.Step{Verb: step.Tap, Target: e.Title()}, e.Role, nil) {
		return ""
	}
	return rowsPrefix + cmp.Or(list.ID, list.Class)
}

// leavesRows reports whether a verdict on a list's rows has met something that isn't one of them.
func (s Step) leavesRows(target perception.Selector, screen perception.Screen) bool {
	found := screen.Find(target)
	other := func(e perception.Element) bool { return rowsOf(e) != s.Control }
	return s.forRows() && (len(found) == 0 || slices.ContainsFunc(found, other))
}
