package console

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
)

// presser presses buttons twice, by mouse or by touch.
type presser struct {
	*tab
	touches bool
}

// twice presses a button, waits for what that brings, and presses the same spot again. The second press is
// stamped as a double click's would be, so a slow machine only gives the new controls more time to wake.
func (p presser) twice(label, selector, text string) {
	p.t.Helper()
	at := p.shows("summary, button:enabled", label).MustScrollIntoView().MustShape().OnePointInside()
	began := time.Now()
	p.press(*at, began)
	p.shows(selector, text)
	p.press(*at, began.Add(200*time.Millisecond))
	if clicks := p.page.MustEval(`() => clicks.splice(0)`).Arr(); len(clicks) != 1 {
		p.t.Errorf("two presses on %q reached %v", label, clicks)
	}
	time.Sleep(time.Until(began.Add(time.Second))) // or the next press would be a third
}

func (p presser) press(at proto.Point, when time.Time) {
	stamp := proto.TimeSinceEpoch(float64(when.UnixMicro()) / 1e6)
	mouse := proto.InputDispatchMouseEvent{Type: "mousePressed", X: at.X, Y: at.Y, Button: "left", ClickCount: 1, Timestamp: stamp}
	down, up := mouse.Call, mouse
	up.Type = "mouseReleased"
	release := up.Call
	if p.touches {
		down = proto.InputDispatchTouchEvent{Type: "touchStart", TouchPoints: []*proto.InputTouchPoint{{X: at.X, Y: at.Y}}, Timestamp: stamp}.Call
		release = proto.InputDispatchTouchEvent{Type: "touchEnd", TouchPoints: []*proto.InputTouchPoint{}, Timestamp: stamp}.Call
	}
	for _, send := range []func(proto.Client) error{down, release} {
		if err := send(p.page); err != nil {
			p.t.Fatal(err)
		}
	}
}

// chatty is a planner that sends Bob another message for as long as it is let.
func chatty() agent.Options {
	o, plans := planning(), 0
	o.Reviewer, o.Own.WrapPhone, o.MaxSteps = "none", target.AsVirtual, 14
	o.Own.Model = modeltest.Script(func(modeltest.Request) modeltest.Reply {
		if plans++; plans == 1 {
			return modeltest.Reply{Text: `{"status":"act","subgoals":["open Messages","tap \"Bob Stone\""]}`}
		}
		return modeltest.Reply{Text: fmt.Sprintf(`{"status":"act","subgoals":["type \"Hi%s\" into \"Message\"","tap \"Send\""]}`, strings.Repeat("i", plans))}
	})
	return o
}

func TestBrowserTakesOnePressOfTwo(t *testing.T) {
	browser := launch(t)
	for name, c := range map[string]struct {
		width   int
		touches bool
	}{"desk mouse": {1280, false}, "desk touch": {1280, true}, "phone mouse": {390, false}, "phone touch": {390, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, chatty())
			p := presser{r.open(browser.MustIncognito(), "#token="+r.console.Token), c.touches}
			p.page.MustSetViewport(c.width, 760, 1, false)
			if err := (proto.EmulationSetTouchEmulationEnabled{Enabled: c.touches}).Call(p.page); err != nil {
				t.Fatal(err)
			}
			p.shows("#instruction", "").MustInput("greet Bob")
			p.page.MustEval(`() => { window.clicks = []; document.addEventListener("click", (e) => e.detail && clicks.push(e.target.textContent)) }`)
			pressEveryButton(p)
		})
	}
}

func pressEveryButton(p presser) {
	const asking = ".question:has(button:enabled)"
	next := func(label string, sent int) {
		p.t.Helper()
		p.twice(label, asking+`:not([data-id="`+p.console.snapshot().Question.ID+`"])`, "")
		p.effects(sent)
	}
	p.twice("Run", asking, "Held by")
	if *shots != "" {
		p.page.MustScreenshot(*shots + "/" + strings.ReplaceAll(p.t.Name(), "/", "-") + ".png")
	}
	p.twice("I'll do it myself", ".by-hand button:enabled", "I've done it")
	p.twice("Back", "button:enabled", "Yes, go ahead")
	p.effects(0)
	next("Yes, go ahead", 1)
	p.shows(".reply", "").MustInput("say hello")
	next("Correct", 1)
	p.twice("I'll do it myself", ".by-hand button:enabled", "I've done it")
	next("I've done it", 1)
	p.twice("Ask me less", "button:enabled", "Allow")
	p.shows(`[type="number"]`, "").MustSelectAllText().MustInput("1")
	next("Allow", 2)
	p.twice("No, end the run", "button:enabled", "Carry on")
	p.twice("Carry on", asking, "")

	p.shows("#instruction", "").MustInput("a draft")
	p.twice("Stop", ".composer button:enabled", "Run")
	if draft := p.shows("#instruction", "").MustText(); draft != "a draft" || p.console.snapshot().Running || len(p.page.MustElements(".run")) != 2 {
		p.t.Errorf("Stop started or cleared something: the draft is %q", draft)
	}
	p.effects(2)
	p.twice("Run", asking, "")
	p.twice("Ask me less", "button:enabled", "Allow")
	p.twice("Always allow", ".run:last-child .gate", "always")
}

func TestBrowserKeepsWhatHappenedAndWhatWasTyped(t *testing.T) {
	browser := launch(t)
	test := func(name string, use func(*tab)) {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, agent.Options{})
			use(r.open(browser, "#token="+r.console.Token))
		})
	}
	test("PaymentByHand", func(b *tab) {
		b.call(200, "POST /api/run", object{"subgoals": []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`, "press home"}})
		b.click("I'll do it myself")
		b.spot("Buy now")
		b.shows(".handset input", "").MustFocus().MustType(input.Escape)
		b.touch("Buy now")
		b.shows(".question", "You have done this yourself")
		b.page.MustReload()
		b.click("End the run")
		if text := b.shows(".run:has(.result)", "this went to the phone").MustText(); strings.Contains(text, "not done") {
			b.t.Error(text)
		}
		b.effects(1)
	})
	test("TextForEachField", func(b *tab) {
		b.call(200, "POST /api/run", object{"subgoals": []string{"open Contacts", `tap "Create contact"`, `tap "Name"`}})
		b.shows(".result", "Done")
		b.click("Take over")
		b.spot("Phone")
		b.shows(".handset input", "").MustInput("Ada")
		b.touch("Phone")
		b.shows(".handset input", "").MustFocus()
		b.enter("5550100") // while the tap may still be on its way
		b.shows(".glass:not([aria-busy]) .touch:focus", "")
		b.touch("Name")
		b.page.MustWait(`() => document.querySelector(".handset input").value === "Ada"`)
		b.shows(".handset input", "").MustFocus().MustType(input.Enter)
		b.shows(".glass:not([aria-busy]) .touch:focus", "")
		b.touch("Save")
		b.spot("Edit")
		if !slices.ContainsFunc(b.Apps.State().Contacts, func(c apps.Contact) bool { return c.Name == "Ada" && c.Phone == "5550100" }) {
			b.t.Errorf("contacts: %+v", b.Apps.State().Contacts)
		}
	})
}
