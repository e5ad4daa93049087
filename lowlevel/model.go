package lowlevel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"sync/atomic"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

// ModelOptions say how to use a model as an actor.
type ModelOptions struct {
	Model  models.Model
	Traits models.Traits

	Profile   string // how it is asked and answers, such as "ui-tars"; empty: by Traits.Name
	Space     string // its coordinates, if not the profile's: 1000, 999, pixels or screen
	MaxPixels int    // the area of its image, if not the profile's
	Prompt    string // replaces the profile's; {instruction}, {points}, {width} and {height} are filled in

	// Whole says that a subgoal is a whole instruction, so that no move is the
	// last until the model says that it has finished. That is only its word.
	Whole bool
}

// ModelActor is an [Actor] that asks a model. An action that doesn't fit its
// subgoal is asked for again, and then is a [Failure].
type ModelActor struct {
	options ModelOptions
	profile dialect.Profile

	refusedImage atomic.Bool
}

// NewModelActor checks the options. It doesn't call the model.
func NewModelActor(o ModelOptions) (*ModelActor, error) {
	profile, err := dialect.Choose(dialect.Choice{Model: o.Traits.Name, Sees: o.Traits.Vision, Profile: o.Profile, Space: o.Space, MaxPixels: o.MaxPixels})
	if err != nil {
		return nil, err
	}
	if o.Whole && profile.Locator {
		return nil, problem.New(problem.Usage, "%s only locates things, and can't carry out an instruction", o.Traits.Name).Try("Name a planner with --planner.")
	}
	return &ModelActor{options: o, profile: profile}, nil
}

// Request returns what [ModelActor.Ground] would first ask the model.
func (m *ModelActor) Request(a Attempt) (models.Request, error) {
	q, err := m.question(a)
	return q.request, err
}

// Ground implements [Actor]. A model that refuses the image is asked again as one
// that can't see, unless it is a specialist, which has nothing else to go by.
func (m *ModelActor) Ground(ctx context.Context, a Attempt) (Move, error) {
	move, err := m.ask(ctx, a)
	if !errors.Is(err, models.ErrBlind) || m.profile.Specialist {
		return move, err
	}
	m.refusedImage.Store(true)
	return m.ask(ctx, a)
}

func (m *ModelActor) ask(ctx context.Context, a Attempt) (Move, error) {
	goal := newModelGoal(a, m.options.Whole)
	if err := goal.askable(m.profile.Locator); err != nil {
		return Move{}, err
	}
	q, err := m.question(a)
	if err != nil {
		return Move{}, err
	}
	goal.pictured = q.request.Image != nil
	var gaveUp error
	move, err := reply.Ask(ctx, m.options.Model, q.request, func(text string) (Move, error) {
		call, err := q.profile.Read(text)
		switch {
		case err != nil:
			return Move{}, err
		case call.Verb == dialect.Ask && m.options.Whole: // otherwise a planner hears of it, and can ask
			gaveUp = problem.New(problem.Declined, "the action model needs the user: %.200s", cmp.Or(call.Text, "it gave no reason")).
				Try("Put the answer in the instruction, or do that part by hand, then run this again.")
			return Move{}, nil
		case call.Verb == dialect.GiveUp, call.Verb == dialect.Ask:
			gaveUp = Failure(fmt.Sprintf("the action model can't do it on this screen: %.200s", cmp.Or(call.Text, "it gave no reason")))
			return Move{}, nil
		case call.Verb == dialect.Finish:
			return goal.finish(call.Text)
		case q.profile.Locator:
			call = goal.locate(call)
		}
		action, target, err := q.action(call, a.Screen)
		if err != nil {
			return Move{}, err
		}
		return goal.fit(action, target)
	})
	if misfit, ok := errors.AsType[Failure](err); ok {
		return Move{}, "the action model's answer was refused: " + misfit
	}
	move.ByModel = true
	return move, cmp.Or(err, gaveUp)
}

// action puts a call into the phone's pixels. The element is the one that it
// names or touches, if any.
func (q modelQuestion) action(call dialect.Call, screen perception.Screen) (a Action, target perception.Element, err error) {
	a = Action{Verb: Verb(call.Verb), Duration: call.Duration, Flagged: call.Flagged}
	if a.Verb == Type || a.Verb == Key || a.Verb == Open {
		a.Text = call.Text
	}
	switch {
	case call.Element != 0:
		if target = numberedElement(screen, call.Element); target.N == 0 || !q.listed {
			return a, target, fmt.Errorf("there is no element %d", call.Element)
		}
		a.At = target.Point
	case call.At != nil:
		if a.At, err = q.profile.Space.Locate(*call.At, q.view); err != nil {
			return a, target, err
		}
		target = touchedElement(screen, a.At)
	}
	if a.Verb != Swipe && a.Verb != Drag {
		return a, target, nil
	}
	if call.To != nil {
		a.To, err = q.profile.Space.Locate(*call.To, q.view)
	} else {
		a.At, a.To = fingerPath(a.At, call.Finger, q.view.Screen)
	}
	if err == nil && a.At == a.To {
		err = errors.New("its swipe ends where it starts, and so is a tap")
	}
	return a, target, err
}

// fingerPath makes a swipe of a direction: a third of the screen, from its middle
// unless told otherwise.
func fingerPath(from, finger, size image.Point) (image.Point, image.Point) {
	if from == (image.Point{}) {
		from = size.Div(2)
	}
	along := func(start, step, length int) int { return min(max(start+step*length/3, 1), length-1) }
	return from, image.Pt(along(from.X, finger.X, size.X), along(from.Y, finger.Y, size.Y))
}

func numberedElement(screen perception.Screen, n int) perception.Element {
	for _, e := range screen.Elements {
		if e.N == n {
			return e
		}
	}
	return perception.Element{}
}

// touchedElement is the element that a point is on, when a tap at its own point
// would do the same. Where one lands on a slider or a picture matters, so those
// can't stand for the point in a learned procedure.
func touchedElement(screen perception.Screen, p image.Point) perception.Element {
	for node := screen.At(p); node != nil; node = node.Parent {
		for _, e := range screen.Elements {
			if e.Node != node {
				continue
			}
			whole := e.Role == perception.Button || e.Role == perception.Field || e.Role == perception.Tab || e.Checkable
			if whole && (strings.TrimSpace(e.Label) != "" || e.ID != "") && e.Bounds.Dy() < screen.Height/4 {
				return e
			}
			return perception.Element{}
		}
	}
	return perception.Element{}
}
