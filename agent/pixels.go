package agent

import (
	"cmp"
	"context"
	"image"
	"slices"
	"sync"

	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/perception"
)

// baseline asks for the current screen's image, to compare with another.
var baseline = perception.Want{Image: true, Again: true, Baseline: true}

// comparesPixels reports whether a step is to be compared by image too. A planner that
// heard "nothing changed" of a star that only changed its colour would tap it again.
func (r *run) comparesPixels(did step.Step) bool {
	return r.author.byPlanner && (did.Touches() || did.Verb == "")
}

// wordless reports whether a step touches a point, an icon or a picture. Its effect
// may well be only in the pixels, so it is worth the time of a screenshot before it.
func wordless(did step.Step, on perception.Screen) bool {
	switch {
	case did.Verb == "" || did.At != nil:
		return true
	case !did.Aimed():
		return false
	}
	targets := on.Find(perception.Selector{Label: did.Target})
	if did.Element != 0 {
		targets = slices.DeleteFunc(slices.Clone(on.Elements), func(e perception.Element) bool { return e.N != did.Element })
	}
	isIcon := func(e perception.Element) bool { return !e.Checkable && !hasText(e.Node) }
	return did.Loose && len(targets) == 0 || slices.ContainsFunc(targets, isIcon)
}

func hasText(n *perception.Node) bool {
	return n != nil && (n.Text != "" || slices.ContainsFunc(n.Children, hasText))
}

func (r *run) lacksImage() bool { return r.state.Screen.Image == nil && len(r.state.Screen.Notes) == 0 }

// fetchImage gives the current screen its image, if it has none and the phone hasn't said why.
func (r *run) fetchImage(ctx context.Context) error {
	if !r.lacksImage() {
		return nil
	}
	screen, err := r.gate.Look(ctx, baseline)
	if err != nil {
		return err
	}
	return r.seeAgain(ctx, screen)
}

// fetchImageBeside takes a screenshot while a planner thinks, when it costs no time. Nothing
// else may use the gate until wait has returned. A fault of the phone is left for the next look to meet.
func (r *run) fetchImageBeside(ctx context.Context) (wait func() error) {
	if !r.lacksImage() {
		return func() error { return nil }
	}
	var screen perception.Screen
	var err error
	var looking sync.WaitGroup
	looking.Go(func() { screen, err = r.gate.Look(ctx, baseline) })
	return func() error {
		if looking.Wait(); err == nil {
			return r.seeAgain(ctx, screen)
		}
		return nil
	}
}

// seeAgain takes in a look that was only for the image, but may have found another window.
func (r *run) seeAgain(ctx context.Context, screen perception.Screen) error {
	if perception.Compare(r.state.Screen, screen).None() {
		r.state.Screen.Image = screen.Image
		return nil
	}
	r.author.replaced = cmp.Or(r.author.replaced, new(r.state.Screen))
	return r.setScreen(ctx, screen)
}

// changeOf says what a step changed. A thin stroke falls between the samples by which
// whole images are compared, so a drag between two points is also looked for halfway along.
func changeOf(did step.Step, before, after perception.Screen) perception.Change {
	change := perception.Compare(before, after)
	if change.None() && did.At != nil && did.To != nil {
		halfway := step.Point{X: (did.At.X + did.To.X) / 2, Y: (did.At.Y + did.To.Y) / 2}
		change = perception.Compare(closeUp(before, halfway), closeUp(after, halfway))
	}
	return change
}

// closeUp is a screen of nothing but the image around a point.
func closeUp(s perception.Screen, at step.Point) perception.Screen {
	whole, ok := s.Image.(interface {
		SubImage(image.Rectangle) image.Image
	})
	if !ok {
		return perception.Screen{}
	}
	size := s.Image.Bounds().Size()
	middle := s.Image.Bounds().Min.Add(image.Pt(at.X*size.X, at.Y*size.Y).Div(step.Grid))
	return perception.Screen{Image: whole.SubImage(image.Rectangle{Min: middle, Max: middle}.Inset(-size.X / 20))}
}
