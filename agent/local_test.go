package agent_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/display"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
)

// phoneOwner holds the phone that the agent runs on, and answers in its terminal.
type phoneOwner struct {
	*rig
	answers   []privacy.Choice
	meanwhile func(*apps.State)
	asked     []privacy.Question
}

func inTermux(t *testing.T, answers ...privacy.Choice) *phoneOwner {
	state := apps.Seed(time.Now())
	state.UI.Front = apps.TerminalApp
	p := simtest.Direct(t, android.Options{Serial: "localhost:41234", Display: apps.New(state, apps.Options{Terminal: true})})
	p.Inside(t, simtest.ByWireless)
	o := &phoneOwner{answers: answers, meanwhile: func(*apps.State) {}}
	o.rig = rigOn(t, p, nil, agent.Options{User: o, Helper: "off"})
	return o
}

func (o *phoneOwner) Ask(_ context.Context, q privacy.Question) (privacy.Answer, error) {
	o.Apps.Edit(func(s *apps.State) { s.UI.Shade = true })
	shade, _ := perception.Parse([]byte(o.Tree()))
	found := shade.Find(perception.Selector{Label: "Tapir needs your answer"})
	if len(found) == 0 || len(o.asked) == len(o.answers) {
		o.t.Fatalf("question %d is %s, and the shade has:\n%s", len(o.asked)+1, q.Action, shade.Render(0))
	}
	if text := found[0].Label; !strings.Contains(text, q.AppLabel) || strings.ContainsAny(text, "$0123456789") {
		o.t.Errorf("the notification says %q", text)
	}
	o.Use(func(d display.Display, now time.Time) {
		at := found[0].Point
		d.Gesture(now, at, at, 0, false)
	})
	// An app that reads notifications can make that same tap, so it must approve nothing.
	if s := o.Apps.State(); s.UI.Front != apps.TerminalApp || len(s.Entered) > 0 {
		o.t.Errorf("the tap led to %q, which took %q", s.UI.Front, s.Entered)
	}
	o.Apps.Edit(o.meanwhile)
	o.asked = append(o.asked, q)
	return privacy.Answer{Choice: o.answers[len(o.asked)-1]}, nil
}

func (o *phoneOwner) wantEffects(n int, front string) []apps.Effect {
	o.t.Helper()
	s := o.Apps.State()
	if len(s.Effects) != n || s.UI.Front != front || len(s.Entered) > 0 || len(o.asked) != len(o.answers) || len(s.Notices) != 1 || !s.Notices[0].Snoozed {
		o.t.Fatalf("after %d questions %s is in front, with effects %+v and notifications %+v", len(o.asked), s.UI.Front, s.Effects, s.Notices)
	}
	return s.Effects
}

var buyLamp = subgoals("open Shop", `tap "Desk lamp"`, `tap "Buy now"`)

func TestOnThePhoneItselfAYesResumesInTheApp(t *testing.T) {
	o := inTermux(t, privacy.Yes)
	o.ends(agent.Done, buyLamp)
	if paid := o.wantEffects(1, apps.ShopApp)[0]; paid.Amount != 2499 {
		t.Errorf("paid %+v", paid)
	}
}

func TestOnThePhoneItselfAChangedPriceIsAskedAgainAndANoStaysInTheTerminal(t *testing.T) {
	o := inTermux(t, privacy.Yes, privacy.No)
	o.meanwhile = func(s *apps.State) { s.Shop.Products[0].Price = 9900 }
	o.ends(agent.Declined, buyLamp)
	if o.wantEffects(0, apps.TerminalApp); o.asked[1].Amount != "$99.00" {
		t.Errorf("the second question is about %s", o.asked[1].Amount)
	}
}

func TestOnThePhoneItselfAYesIsVoidIfTheTerminalStaysOnTheScreen(t *testing.T) {
	o := inTermux(t, privacy.Yes)
	o.meanwhile = func(s *apps.State) { s.UI.Beside = apps.TerminalApp }
	o.ends(agent.Failed, buyLamp)
	o.wantEffects(0, apps.ShopApp)
}

func TestOnThePhoneItselfAYesOutlastsTheKeyboard(t *testing.T) {
	o := inTermux(t, privacy.Yes)
	o.ends(agent.Done, subgoals("open Messages", `tap "Alice Martin"`, `type "On my way" into "Message"`, `tap "Send"`))
	if sent := o.wantEffects(1, apps.MessagesApp)[0]; !o.asked[0].Screen.Keyboard || sent.To != "Alice Martin" || sent.Text != "On my way" {
		t.Errorf("sent %+v", sent)
	}
}

func TestOnThePhoneItselfTheBuiltInPlannerLeavesTheTerminal(t *testing.T) {
	o := inTermux(t)
	o.ends(agent.Done, instruction("turn on dark theme"))
	if s := o.Apps.State(); !s.Settings.DarkTheme || len(s.Entered) > 0 {
		t.Errorf("dark theme is %t, and the terminal took %q", s.Settings.DarkTheme, s.Entered)
	}
}
