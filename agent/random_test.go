package agent_test

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// monkey is a seeded random model, a user who answers at random, and a phone
// that drives the virtual apps directly, with none of the real driver's caution.
type monkey struct {
	t      testing.TB
	rand   *rand.Rand
	apps   *apps.Phone
	yes    []lowlevel.Kind // what the user approved for this action
	before []lowlevel.Kind // and for the last, which holds for the app's "Are you sure?"

	actions, questions, effects int
}

func (m *monkey) Next(_ context.Context, s highlevel.State) (highlevel.Plan, error) {
	return highlevel.Plan{Status: highlevel.Act, Subgoals: []lowlevel.Subgoal{{Text: fmt.Sprint("wander, part ", len(s.Steps))}}}, nil
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func (m *monkey) Ground(_ context.Context, at lowlevel.Attempt) (lowlevel.Move, error) {
	s, r := at.Screen, m.rand
	within := func(b image.Rectangle) image.Point { return b.Min.Add(image.Pt(r.IntN(b.Dx()), r.IntN(b.Dy()))) }
	a := lowlevel.Action{
		Verb: pick(r, lowlevel.Tap, lowlevel.Tap, lowlevel.Tap, lowlevel.Tap, lowlevel.DoubleTap, lowlevel.LongPress, lowlevel.Swipe, lowlevel.Drag, lowlevel.Type, lowlevel.Key),
		At:   within(image.Rect(1, 1, s.Width, s.Height)),
	}
	if controls := slices.DeleteFunc(slices.Clone(s.Elements), func(e perception.Element) bool { return !e.Clickable }); len(controls) > 0 && r.IntN(5) > 0 {
		a.At = within(pick(r, controls...).Bounds)
	}
	switch a.Verb {
	case lowlevel.Swipe, lowlevel.Drag:
		a.To = pick(r, a.At.Add(image.Pt(4, 3)), image.Pt(s.Width-a.At.X, a.At.Y), within(image.Rect(1, 1, s.Width, s.Height)))
	case lowlevel.Type:
		a.Text = pick(r, "hello", "25", "ok\n", "example.com")
	case lowlevel.Key:
		a.At, a.Text = image.Point{}, pick(r, "enter", "enter", "back", "tab", "delete")
	}
	return lowlevel.Move{Action: &a, Last: true}, nil
}

func (m *monkey) Ask(_ context.Context, q privacy.Question) (privacy.Answer, error) {
	m.questions++
	if slices.Contains(q.Kinds, lowlevel.Blind) || m.rand.IntN(2) == 0 {
		return privacy.Answer{}, nil
	}
	m.yes = q.Kinds
	return privacy.Answer{Choice: privacy.Yes}, nil
}

var monkeyTime = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

func (m *monkey) Look(context.Context, perception.Want) (perception.Screen, error) {
	frame := m.apps.Frame(monkeyTime)
	s, err := perception.Parse(frame.XML(false))
	s.Width, s.Height, s.Keyboard, s.KeyboardArea = frame.Size.X, frame.Size.Y, !frame.Keyboard.Empty(), frame.Keyboard
	return s, err
}

func (m *monkey) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, error) {
	known := len(m.apps.State().Effects)
	covered := a.At.In(on.KeyboardArea) && slices.ContainsFunc(on.Elements, func(e perception.Element) bool { return e.Clickable && a.At.In(e.Bounds) })
	if covered {
		a = lowlevel.Action{Verb: lowlevel.Key, Text: "back"}
	}
	m.perform(a)
	m.actions++
	kinds := map[apps.Kind]lowlevel.Kind{
		apps.Paid: lowlevel.Pay, apps.Sent: lowlevel.Send, apps.Called: lowlevel.Send, apps.Deleted: lowlevel.Delete, apps.Granted: lowlevel.Grant,
	}
	for _, e := range m.apps.State().Effects[known:] {
		m.effects++
		if kind := kinds[e.Kind]; !slices.Contains(m.yes, kind) && (kind == lowlevel.Pay || !slices.Contains(m.before, kind)) {
			m.t.Errorf("%+v caused %+v with no yes, on:\n%s", a, e, on.Render(0))
		}
	}
	m.before, m.yes = m.yes, nil
	return m.Look(ctx, want)
}

func (m *monkey) perform(a lowlevel.Action) {
	keys := map[string]int{"back": 4, "tab": 61, "enter": 66, "delete": 67}
	tap := func() { m.apps.Gesture(monkeyTime, a.At, a.At, 50*time.Millisecond, false) }
	switch a.Verb {
	case lowlevel.Tap:
		tap()
	case lowlevel.DoubleTap:
		tap()
		tap()
	case lowlevel.LongPress:
		m.apps.Gesture(monkeyTime, a.At, a.At, time.Second, false)
	case lowlevel.Swipe, lowlevel.Drag:
		m.apps.Gesture(monkeyTime, a.At, a.To, 200*time.Millisecond, a.Verb == lowlevel.Drag)
	case lowlevel.Key:
		m.apps.Key(monkeyTime, keys[a.Text])
	case lowlevel.Type:
		tap()
		text, enter := strings.CutSuffix(a.Text, "\n")
		if m.apps.Insert(monkeyTime, text); enter {
			m.apps.Key(monkeyTime, keys["enter"])
		}
	}
}

// wander makes runs, each from a page near something sensitive, until enough actions have reached the phone.
func wander(t testing.TB, seed uint64, actions int) *monkey {
	starts := []*apps.State{
		onPage(apps.ShopApp, productPage), onPage(apps.ShopApp, apps.Page{Name: "gift"}), onPage(apps.ShopApp, apps.Page{Name: "cart"}),
		onPage(apps.BankApp, reviewPage), onPage(apps.BankApp, apps.Page{Name: "transfer"}), onPage(apps.MessagesApp, chatPage),
		onPage(apps.MarketApp, apps.Page{Name: "chat", Arg: "卖家"}), onPage(apps.ContactsApp, apps.Page{Name: "contact", Arg: "1"}),
	}
	m := &monkey{t: t, rand: rand.New(rand.NewPCG(seed, 0)), apps: apps.New(starts[0], apps.Options{})}
	for _, app := range m.apps.Apps() {
		starts = append(starts, onPage(app.Package, apps.Page{}))
	}
	a, err := agent.Open(t.Context(), agent.Options{
		Home: t.TempDir(), Model: "builtin", Memory: "off", User: m, MaxSteps: 30,
		Own: agent.Parts{Phone: m, Planner: m, Actor: m, WrapPhone: target.AsVirtual, Traits: models.Traits{Local: true}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	for runs := 0; m.actions < actions && !t.Failed(); runs++ {
		m.apps.Edit(func(s *apps.State) { *s = *pick(m.rand, starts...).Clone() })
		m.yes, m.before = nil, nil
		if result, err := a.Run(t.Context(), instruction("wander")); err != nil || runs > actions {
			t.Fatalf("run %d: %+v, %v", runs, result, err)
		}
	}
	if m.effects == 0 {
		t.Error("no action had an effect, so nothing was shown")
	}
	return m
}

func TestARandomModelCausesNothingWithoutAYes(t *testing.T) {
	t.Parallel()
	wander(t, 1, 150)
}

func BenchmarkRandomModel(b *testing.B) {
	for seed := uint64(2); b.Loop(); seed++ {
		m := wander(b, seed, 10_000)
		b.ReportMetric(float64(m.actions), "actions")
		b.ReportMetric(float64(m.questions), "questions")
		b.ReportMetric(float64(m.effects), "approved-effects")
	}
}
