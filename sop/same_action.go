package sop

import (
	"context"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// groundOn is the tree actor's first move on a screen that no search can change.
func groundOn(screen perception.Screen, subgoal lowlevel.Subgoal, earlier ...perception.Screen) (lowlevel.Move, error) {
	const most = 40
	screen.Keyboard = false
	actor, attempt := lowlevel.NewActor(lowlevel.ActorOptions{}), lowlevel.Attempt{Subgoal: subgoal, Screen: screen, Earlier: earlier}
	for range most {
		// On the tree alone the actor neither waits nor acts, so there is nothing to cancel.
		found, err := actor.Ground(context.Background(), attempt)
		if err != nil || found.Last || found.Action == nil || found.Target.Role != "" {
			return found, err
		}
		attempt.Tried = append(attempt.Tried, lowlevel.Try{Action: *found.Action, Screen: screen})
	}
	return lowlevel.Move{}, lowlevel.Failure("its target isn't on the screen")
}

// madeBy reports whether a subgoal, on the move's screen, would do what the move did.
func (m move) madeBy(subgoal lowlevel.Subgoal, apps map[string]string) bool {
	did := subgoal.Step()
	switch {
	case m.failed || m.did.Observes() || len(did.Secrets) != len(m.did.Secrets):
		return false
	case did.Verb == "" || m.did.Verb == "":
		return m.byImage && subgoal.String() == m.Subgoal.String()
	case did.String() == m.did.String():
		return true
	case did.Verb == step.Open && m.did.Verb == step.Open:
		return sameAddress(did.Text, m.did.Text) || did.OpensApp() && m.did.OpensApp() && isApp(did.Text, m.After.App, apps)
	case did.Verb == step.Append && m.did.Verb == step.Type:
		old := m.fieldText(did)
		added, kept := strings.CutPrefix(m.did.Text, old)
		return kept && m.element.N > 0 && sameText(did.Text, strings.TrimSpace(added)) && m.aimedAt(subgoal)
	}
	return did.Verb == m.did.Verb && did.State == m.did.State && sameText(did.Text, m.did.Text) && m.aimedAt(subgoal)
}

// aimedAt reports whether a subgoal's target is the move's.
func (m move) aimedAt(subgoal lowlevel.Subgoal) bool {
	did := subgoal.Step()
	if did.Target == m.did.Target && did.Near == m.did.Near && did.Nth == m.did.Nth {
		return true
	}
	found, err := groundOn(m.Before, subgoal)
	if err != nil {
		return m.scrolledFor(did)
	}
	if m.element.N == 0 || !reflect.DeepEqual(found.Target, m.Before.Select(m.element)) {
		return false
	}
	hasTwins := len(m.Before.Find(found.Target)) > 1
	return !hasTwins || found.Action != nil && found.Action.At.In(m.element.Bounds)
}

// scrolledFor reports whether the move found a step's target beyond the screen that it began on.
func (m move) scrolledFor(did step.Step) bool {
	checksState := did.Op != "" || did.State != "" && did.Verb != step.Turn
	plain := did.Nth == 0 && did.Near == m.did.Near && !checksState
	title := m.Target.Label
	isItsRow := strings.HasPrefix(did.Target, title+", ")
	wasOutOfView := m.element.N == 0 && title != ""
	return plain && wasOutOfView && (fold.Contains(title, did.Target) || isItsRow)
}

// sameText allows for how a planner may have spelled a value that it entered.
func sameText(mine, theirs string) bool {
	// Points and commas count: a field that took 125.50 as 12550 would take 20 for 0.20.
	bare := strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", "%", "").Replace
	isNumber := forms[typeNumber]().MatchString(strings.TrimSuffix(mine, "%"))
	return strings.EqualFold(mine, theirs) || sameTime(mine, theirs) || isNumber && bare(mine) == bare(theirs)
}

func sameAddress(mine, theirs string) bool {
	a, isShortcut, err := step.Shortcut(mine)
	b, _, _ := step.Shortcut(theirs)
	plain := func(link string) string {
		text, err := url.PathUnescape(link)
		return either(err == nil, text, link)
	}
	return plain(mine) == plain(theirs) || isShortcut && err == nil && reflect.DeepEqual(a, b)
}

func isApp(name, app string, labels map[string]string) bool {
	return slices.Contains([]string{fold.Text(app), fold.Text(labels[app])}, fold.Text(name))
}
