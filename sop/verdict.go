package sop

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapir/tapir/highlevel"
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
		origin.Reviewed = !s.chosenByValue() || s.Control == s.controlDigest(values)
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
// may do something else. So the reviewer's verdict is kept for the learned value alone.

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

// reviewedControl is the [Step.Control] of a step that was just learned with these values.
func (s Step) reviewedControl(values map[string]string) string {
	if verb := s.parsed(nil).Verb; !s.Reviewed || !s.chosenByValue() || verb == "" || verb == step.Set {
		return ""
	}
	return s.controlDigest(values)
}
