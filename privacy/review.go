package privacy

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/tapir/tapir/internal/rect"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy/internal/hazard"
)

// reviewerName stands among the rules' names where the reviewer held an action.
const reviewerName = "reviewer"

// ErrNoReviewer is the error of [Options.Review] where there turns out to be no reviewer.
var ErrNoReviewer = errors.New("there is no reviewer")

// Effects is a reviewer's answer about one screen. The zero value clears nothing.
type Effects struct {
	Kinds  map[int][]lowlevel.Kind `json:"kinds"`  // by element number
	Judged []int                   `json:"judged"` // the elements that it was shown, and is sure of

	Failure string `json:"-"` // why it gave no usable answer, if it didn't
}

// Of returns what a tap on an element would do, and whether the reviewer is sure of that.
func (e Effects) Of(element int) (kinds []lowlevel.Kind, sure bool) {
	return e.Kinds[element], slices.Contains(e.Judged, element)
}

// An opinion is what the reviewer adds to the rules about one action.
type opinion struct {
	hazard.Review
	doubt   string // why the action is blind, if it is
	skipped bool   // it is a model's touch, but no answer could have changed the decision
	absent  bool   // it is a model's touch, and there is no reviewer

	sensitiveRows bool // as in Decision
}

// complete reports whether a replay of the action would need no reviewer.
func (o opinion) complete() bool { return o.doubt == "" && !o.skipped && !o.absent }

// WantsReview reports whether a reviewer's answer about a screen of this app could change a decision.
func (g *Gate) WantsReview(app string) bool {
	return !g.policy.AllowsAll(g.caseOf(judgement{question: Question{App: app}}), g.options.Allow)
}

// askReviewer gets the reviewer's opinion of a model's action, which the rules have
// judged. ByOCR says that they went by the image.
func (g *Gate) askReviewer(ctx context.Context, a lowlevel.Action, f hazard.Finding, byOCR bool) (opinion, error) {
	learned := hazard.Review{Answered: a.Origin.Reviewed, Kinds: a.Origin.Kinds}
	switch {
	case !a.Origin.Model || !dependsOnScreen(a) || g.last.offLimits || scrolls(a, f):
		return opinion{}, nil
	case a.Origin.Reviewed:
		return opinion{Review: learned}, nil
	case g.policy.AllowsAll(g.caseOf(judgement{Finding: f, question: Question{App: f.App}}), g.options.Allow):
		return opinion{skipped: true}, nil
	case g.options.Review == nil:
		return opinion{Review: learned, absent: true}, nil
	}
	screen := g.last.shown
	elements, listed := hitElements(a, f, g.last.raw)
	if byOCR {
		screen = g.screenFromOCR()
		elements, listed = linesUnder(a.At, screen)
	}
	if f.Blind && len(elements) == 0 {
		return opinion{skipped: true}, nil // it is held already, and there is nothing to ask about
	}
	effects, err := g.options.Review(ctx, screen)
	if errors.Is(err, ErrNoReviewer) {
		return opinion{Review: learned, absent: true}, nil
	}
	o := opinionOf(effects, elements, listed)
	o.Kinds = append(o.Kinds, learned.Kinds...)
	o.sensitiveRows = !opinionOf(effects, rowsLike(f.Hits, g.last.raw), true).clears()
	return o, err
}

func (o opinion) clears() bool { return o.Answered && len(o.Kinds) == 0 }

// rowsLike numbers the elements that are built as a control is, and stand in the same list.
func rowsLike(controls []*perception.Node, on perception.Screen) (numbers []int) {
	for _, control := range controls {
		list := control.Parent
		for list != nil && !list.Scrollable && !list.Recycles() {
			list = list.Parent
		}
		for _, e := range on.Elements {
			alike := e.Node != nil && e.Node.Class == control.Class && e.Node.ID == control.ID
			if list != nil && alike && e.Node.Within(list) {
				numbers = append(numbers, e.N)
			}
		}
	}
	return numbers
}

// opinionOf sums up the reviewer's answer for the elements that an action hits.
func opinionOf(effects Effects, elements []int, listed bool) (o opinion) {
	allSure := true
	for _, n := range elements {
		kinds, sure := effects.Of(n)
		o.Kinds, allSure = append(o.Kinds, kinds...), allSure && sure
	}
	switch {
	case effects.Failure != "":
		o.doubt = "The reviewer gave no usable answer: " + effects.Failure + "."
	case !listed:
		o.doubt = "This lands on nothing that the reviewer was shown."
	case !allSure:
		o.doubt = "The reviewer can't tell what this does."
	}
	o.Answered = o.doubt == ""
	return o
}

// scrolls reports whether an action only moves the page, and presses nothing.
func scrolls(a lowlevel.Action, f hazard.Finding) bool {
	return a.Verb == lowlevel.Swipe && len(f.Hits) == 0 && len(f.Kinds()) == 0
}

// hitElements numbers what an action may press. Listed is false if some of that is no element.
func hitElements(a lowlevel.Action, f hazard.Finding, on perception.Screen) (numbers []int, listed bool) {
	hits := f.Hits
	if len(hits) == 0 && a.At != (image.Point{}) {
		hits = []*perception.Node{on.At(a.At)}
	}
	listed = true
	for _, hit := range hits {
		n, found := elementOf(hit, on)
		if found {
			numbers = append(numbers, n)
		}
		listed = listed && (found || isBackdrop(hit, hits[0]))
	}
	return numbers, listed
}

// isBackdrop reports whether an unlisted node is only the page or the scrim
// behind a control. The rules have judged it all the same.
func isBackdrop(node, control *perception.Node) bool {
	return node != control && control.Bounds.Overlaps(node.Bounds) && rect.Area(node.Bounds) > 4*rect.Area(control.Bounds)
}

// elementOf finds the element that stands for a node: its own, or that of the control around it.
func elementOf(node *perception.Node, on perception.Screen) (number int, found bool) {
	for n := node; n != nil; n = n.Parent {
		i := slices.IndexFunc(on.Elements, func(e perception.Element) bool { return e.Node == n })
		if i < 0 {
			continue
		}
		// A list that was cleared says nothing of an unlisted control inside it.
		e := on.Elements[i]
		return e.N, e.Role != perception.List || n == node
	}
	return 0, false
}

// screenFromOCR lists the lines of the last image as the elements of a screen.
func (g *Gate) screenFromOCR() perception.Screen {
	raw := g.last.raw
	screen := perception.Screen{App: raw.App, Width: raw.Width, Height: raw.Height}
	for i, line := range g.last.lines {
		screen.Elements = append(screen.Elements, perception.Element{N: i + 1, Role: perception.Text, Label: g.Scrub(line.Text), Bounds: line.Bounds})
	}
	return screen
}

func linesUnder(p image.Point, screen perception.Screen) (numbers []int, listed bool) {
	for _, line := range screen.Elements {
		if p.In(line.Bounds.Inset(-line.Bounds.Dy())) { // a button reaches well beyond its words
			numbers = append(numbers, line.N)
		}
	}
	return numbers, len(numbers) > 0
}

// addOpinion puts an opinion into the judgement of its action.
func (j *judgement) addOpinion(o opinion) {
	j.opinion = o
	j.question.HeldBy = slices.Clone(j.Rules)
	if len(o.Kinds) > 0 || o.doubt != "" {
		j.question.HeldBy = append(j.question.HeldBy, reviewerName)
	}
	if o.doubt == "" {
		return
	}
	j.askEachTime = true
	if j.Blind {
		j.question.Warning = "" // it promised that a yes holds for the app
	} else {
		j.question.Kinds = append(j.question.Kinds, lowlevel.Blind)
	}
	j.question.Warning = join(j.question.Warning, o.doubt)
}

// needsUnreviewedConsent reports whether the user has yet to let a model touch this app with no reviewer.
func (g *Gate) needsUnreviewedConsent(a lowlevel.Action, j judgement) bool {
	if !j.opinion.absent || g.options.Virtual || g.consent.unreviewed[j.question.App] {
		return false
	}
	return g.whyForbidden(a, j) == "" && g.reachesOwn(a, j) == "" // no answer would get it through
}

// decideUnreviewed decides on unreviewed. It is a question of its own, so that a yes lifts nothing else.
func (g *Gate) decideUnreviewed(ctx context.Context, a lowlevel.Action, j judgement) (d Decision, asked bool, err error) {
	q := j.question
	j.question = Question{
		Kinds: []lowlevel.Kind{lowlevel.Unreviewed}, App: q.App, AppLabel: q.AppLabel, Action: q.Action, Bounds: q.Bounds, Screen: q.Screen,
		Warning: "Only the built-in rules check what the model touches, and they miss some controls. " +
			"A yes holds for this app until the run or session ends. To have a reviewer, name one with --reviewer.",
	}
	j.unreviewedApp, j.askEachTime, j.mustAsk = true, false, false
	d, answer, err := g.decide(ctx, a, j)
	if d.Allowed {
		g.consent.unreviewed[q.App] = true
	}
	return d, answer != No, err
}
