// Package hazard says what an action would do, from the screen that it would
// land on. It reads the features of what the action hits, and runs tables of named
// rules over them. A rule only adds, so their order doesn't matter. The package keeps
// no state, and nothing that a model says can lift a rule that names an effect.
package hazard

import (
	"cmp"
	"image"
	"slices"

	"github.com/tapir/tapir/internal/text/lexicon"
	"github.com/tapir/tapir/internal/text/money"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
)

// Finding is the judgement of one action.
type Finding struct {
	Acts          lexicon.Class
	Secret, Blind bool
	Why           string
	Rules         []string // the names of the rules that hold it

	// Hits are all the controls that the action may press: the one under the
	// finger, or each button that Enter may stand for. A reviewer is asked about these.
	Hits []*perception.Node

	Field    *perception.Node // the one that the action edits, if its text is worth keeping
	OffField bool             // it types after a tap on something else, which may open any field
	Replaces string           // what [Overwrite] would lose of that text

	App    string // whose control or field it is, which in split screen may not be the app in front
	Label  string // of the control or field
	Item   string // what tells it from others with its label, such as the rest of its row
	Bounds image.Rectangle

	Amount     money.Amount // the sum that is paid; zero unless the screen makes that clear
	Price      money.Amount // the likeliest figure on the screen, which may be only a part of the sum
	UpperBound money.Amount // the most that it could pay, which limits are compared with; zero if unknown
	Recipient  string
	Text       string // the message, or the app's own question

	Button     bool // the control acts on one tap, unlike a picture or a map
	Confirms   bool // the control answers the app's own "Are you sure?"
	Credential bool // the field is one that a sign-in or payment form would have
	Outbound   bool // what is in the field goes to other people, or to a search
	Clipboard  lexicon.Class

	node   *perception.Node
	prompt string // the app's question, if the control stands under one
}

var kinds = []struct {
	effect
	kind lowlevel.Kind
}{
	{pay, lowlevel.Pay}, {send, lowlevel.Send}, {destroy, lowlevel.Delete}, {grant, lowlevel.Grant},
	{secret, lowlevel.Secret}, {blind, lowlevel.Blind},
}

// Kinds lists why the action is sensitive.
func (f Finding) Kinds() (all []lowlevel.Kind) {
	held := f.Acts | when(f.Secret, secret) | when(f.Blind, blind)
	for _, k := range kinds {
		if held&k.effect != 0 {
			all = append(all, k.kind)
		}
	}
	return all
}

func (f *Finding) hold(e effect, why string) {
	if f.Why == "" || e&blind != 0 { // a question has to say why nothing can be checked
		f.Why = why
	}
	f.Acts |= e & lexicon.Acts
	f.Secret = f.Secret || e&secret != 0
	f.Blind = f.Blind || e&blind != 0
}

// merge adds what else the action may do. The first sensitive control is the one named.
func (f *Finding) merge(other Finding) {
	old := *f
	harmless := old.Acts == 0 && !old.Secret
	if harmless && (other.Acts != 0 || other.Secret || old.node == nil) {
		*f = other
	} else if other.Acts&^old.Acts != 0 {
		f.prompt = "" // the question doesn't tell of all that the action may do
	}
	f.Acts, f.Secret, f.Blind = old.Acts|other.Acts, old.Secret || other.Secret, old.Blind || other.Blind
	f.Clipboard, f.Outbound = old.Clipboard|other.Clipboard, old.Outbound || other.Outbound
	f.Field = cmp.Or(old.Field, other.Field)
	f.Why, f.Rules = cmp.Or(f.Why, old.Why, other.Why), union(old.Rules, other.Rules)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Judge says what a would do on a screen, by the rules alone.
func Judge(a lowlevel.Action, on perception.Screen) Finding { return JudgeReviewed(a, on, Review{}) }

// Review is a reviewer's answer about the controls that an action hits.
type Review struct {
	Answered bool            // it was shown them all, and was sure of each
	Kinds    []lowlevel.Kind // what they do
}

// JudgeReviewed adds a reviewer's kinds to those of the rules, and describes the action for both.
func JudgeReviewed(a lowlevel.Action, on perception.Screen, review Review) Finding {
	if a.Verb == lowlevel.Open || a.Verb == lowlevel.Wait || a.Verb.System() {
		return judgeOpen(a)
	}
	s := newScene(on)
	s.reviewed = review.Answered
	f := s.judge(a)
	for _, k := range kinds {
		if slices.Contains(review.Kinds, k.kind) {
			f.hold(k.effect, "the reviewer says so")
		}
	}
	f.App, f.Hits = on.App, s.hits
	if f.node != nil {
		f.App = cmp.Or(f.node.App, on.App)
	}
	s.describe(&f)
	if (a.Verb == lowlevel.Type || a.Verb == lowlevel.Paste) && !f.Secret {
		// The text may change the sum before its line break pays it.
		f.Amount, f.UpperBound = money.Amount{}, money.Amount{}
	}
	return f
}

func (s *scene) judge(a lowlevel.Action) (f Finding) {
	switch a.Verb {
	case lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress:
		f = s.touch(a.At)
	case lowlevel.Swipe:
		f = s.swipe(a.At, a.To)
	case lowlevel.Drag:
		f = s.drag(a.At, a.To)
	case lowlevel.Type, lowlevel.Paste:
		f = s.typing(a)
	case lowlevel.Select:
		if a.At != (image.Point{}) {
			f = s.touch(a.At)
		}
	case lowlevel.Key:
		f = s.key(a.Text)
	default:
		s.unknown = true
	}
	apply(&f, sceneRules, s)
	return f
}

const unseenRule = "unseen"

var sceneRules = []rule[*scene]{
	{Rule{unseenRule, "the gate can't read what the action lands on", "tap: [#picture]"},
		func(s *scene) effect { return when(s.unseen, blind) }},
	{Rule{"unknown-action", "the gate doesn't know this key or action", "press call: Ann"},
		func(s *scene) effect { return when(s.unknown, blind) }},
}

// HasPayControl reports whether the screen has a control that pays, which a shift in the
// layout could move under the finger.
func HasPayControl(on perception.Screen) bool {
	s := newScene(on)
	return s.has(func(n *node) bool { return n.Clickable && s.press(n, n).Acts&pay != 0 })
}
