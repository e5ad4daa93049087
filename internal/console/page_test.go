package console

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/models"
)

// stalled is a model that thinks until it is let go, or the run ends.
type stalled struct {
	models.Model
	goOn chan struct{}
}

func (s stalled) Generate(ctx context.Context, request models.Request) (models.Reply, error) {
	select {
	case <-s.goOn:
		return s.Model.Generate(ctx, request)
	case <-ctx.Done():
		return models.Reply{}, ctx.Err()
	}
}

func TestBrowser(t *testing.T) {
	browser := launch(t)
	test := func(name string, o agent.Options, use func(*tab)) {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, o)
			use(r.open(browser, "#token="+r.console.Token))
		})
	}
	test("RunsAnInstructionAndKeepsItInHistory", agent.Options{Screenshots: true}, runAndReview)
	test("ApprovesAPaymentAfterAReload", agent.Options{}, approve)
	test("DeclinesByKeyboardAndShowsAppTextAsText", agent.Options{}, decline)
	test("ShowsAWarningAndLeavesTheActionToTheUser", agent.Options{}, doItMyself)
	test("TeachesByMouseAndReplays", agent.Options{}, teachAndReplay)
	test("TakesOverByKeyboard", agent.Options{}, takeOverByKeyboard)
	test("SwipesAndHoldsByMouse", agent.Options{}, gestures)
	test("EditsAnSOP", agent.Options{}, editSOP)
	test("FollowsAFarm", agent.Options{}, followFarm)

	o := planning(`{"status":"act","subgoals":["open Contacts"],"thought":"The number will be in Contacts."}`, `{"status":"ask","message":"Which Alice?"}`)
	slow := stalled{o.Own.Model, make(chan struct{}, 2)}
	o.Own.Model = slow
	test("ReloadsMidRunAnswersThePlannerAndStops", o, func(b *tab) { reloadAndStop(b, slow.goOn) })

	t.Run("AsksForTheLinkWithoutAToken", func(t *testing.T) {
		b := newRig(t, agent.Options{}).open(browser, "")
		b.shows("h2", "Open the link from your terminal")
		b.fits("no-token")
		b.page.MustNavigate(b.url + "/#token=" + b.console.Token)
		b.shows(".picture canvas", "")
		b.Server.SetState(b.Serial, "unauthorized")
		b.shows(".cover", "USB debugging")
		b.fits("no-phone")
	})
}

func runAndReview(b *tab) {
	b.shows(".picture canvas", "")
	if left := b.page.MustEval(`() => location.href + document.cookie`).Str(); strings.Contains(left, b.console.Token) {
		b.t.Errorf("the token is still in %s", left)
	}
	b.fits("welcome")
	b.instruct("turn on dark theme")
	b.shows(".result", "Done")
	b.shows(".step.done", "Dark theme")
	if !b.Apps.State().Settings.DarkTheme {
		b.t.Error("dark theme is off")
	}
	b.fits("done")
	b.click("History")
	b.shows(".list", "turn on dark theme")
	b.fits("history")
	b.click("turn on dark theme")
	b.shows("#page .step button", "Dark theme").MustClick()
	b.shows("#page .spot", "")
	b.fits("run")
	saved := b.page.Browser().Timeout(patience).MustWaitDownload()
	b.click("Save a redacted report")
	contains(b.t, string(saved()), "turn on dark theme")
	b.click("Erase")
	b.click("Erase for good")
	b.shows("h2", "No runs yet")
}

func approve(b *tab) {
	b.Apps.Edit(func(s *apps.State) { s.Bank.SignedIn = true })
	b.instruct(`open Bank, tap "New transfer", type "Dana" into "Recipient", type "25" into "Amount", tap "Review", tap "Confirm"`)
	b.shows(".question", "spend or move money")
	b.page.MustReload()
	b.shows(".step.done", "Review")
	b.shows(".excerpt .box", "")
	card := b.shows(".question:has(button:enabled)", "Dana").MustText()
	if strings.Contains(card, "Ask me less") {
		b.t.Errorf("a payment can be approved in advance: %s", card)
	}
	b.fits("pay")
	b.effects(0)
	b.click("Yes, pay $25.00")
	b.shows(".result", "Done")
	b.effects(1)
}

func decline(b *tab) {
	const markup = `<script>alert(1)</script><img src=x onerror=alert(2)>`
	b.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = markup })
	b.call(200, "POST /api/run", object{"subgoals": []string{
		"open Settings", `tap "About phone"`, `read "Device name" as {name}`,
		"open Messages", `tap "Bob Stone"`, `type "{name}" into "Message"`, `tap "Send SMS"`,
	}})
	b.shows(".step .value", markup)
	b.shows(".question:focus:has(button:enabled) dd", markup)
	b.page.Keyboard.MustType(input.Enter, input.Space) // which must approve nothing
	b.shows("dd.to", "Bob Stone")
	b.click("Ask me less")
	b.fits("send")
	b.tabTo("No, end the run")
	b.page.Keyboard.MustType(input.Enter)
	b.shows(".result", "Declined")
	b.effects(0)
	b.fits("declined")
	b.click("Details")
	b.shows("#page .value", markup)
	b.shows("#page canvas", "")
	b.fits("run-sketch")
	if b.page.MustHas("main script, main img") {
		b.t.Error("the app's text became markup")
	}
}

func doItMyself(b *tab) {
	b.call(200, "POST /api/run", object{"subgoals": []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`, "open unheard-of://thing"}})
	b.shows(".stage .held .box", "")
	b.click("I'll do it myself")
	b.touch("Buy now")
	b.shows(".glass:not([aria-busy]) .marks:empty", "")
	b.fits("myself")
	b.shows(".question", "You have done this yourself")
	b.click("I've done it")
	b.shows(".question .warning", "Nothing here can be checked")
	b.fits("blind")
	b.page.Keyboard.MustType(input.Escape)
	b.shows(".result", "Stopped")
	b.effects(1)
}

func reloadAndStop(b *tab, goOn chan struct{}) {
	b.instruct("call Alice")
	goOn <- struct{}{}
	b.shows(".step.done", "open Contacts")
	b.shows(".run", "Waiting for the planner")
	b.call(409, "POST /api/hand", nil)
	b.page.MustReload()
	b.shows(".asked", "call Alice")
	b.shows(".run", "Waiting for the planner")
	b.shows(".picture canvas", "")
	b.fits("running")
	goOn <- struct{}{}
	b.shows(".question", "Which Alice?")
	b.fits("ask")
	b.tabTo("Your answer")
	b.enter("Alice Martin")
	b.shows(".run", "Waiting for the planner")
	b.shows(".composer button:enabled", "Stop").MustClick()
	b.shows(".result", "Stopped")
	if steps := b.page.MustElements(".step"); len(steps) != 1 {
		b.t.Errorf("%d steps are shown, want 1", len(steps))
	}
	b.click("Clear")
	b.shows("h1", "What should the phone do?")
}

func teachAndReplay(b *tab) {
	b.shows(".picture canvas", "")
	b.click("Teach")
	b.enter("add Ada to my contacts")
	b.touch("Contacts")
	b.touch("Create contact")
	b.touch("Name")
	b.shows(".lesson li", "Name")
	b.spot("Name")
	b.page.Keyboard.MustType('A')
	b.enter("da")
	b.shows(".lesson li", `"Ada"`)
	b.page.MustReload()
	b.spot("Save")
	b.fits("teach")
	b.touch("Save")
	b.shows(".lesson li", "Save")
	b.click("Save the SOP")
	b.shows("#page h1 var", "name")
	b.fits("sop")
	b.shows("aside input", "").MustInput("Grace")
	b.click("Run it")
	b.shows(".result", "Done")
	for _, name := range []string{"Ada", "Grace"} {
		if !slices.ContainsFunc(b.Apps.State().Contacts, func(c apps.Contact) bool { return c.Name == name }) {
			b.t.Errorf("there is no contact %s", name)
		}
	}
}

func takeOverByKeyboard(b *tab) {
	b.shows(".picture canvas", "")
	b.tabTo("Take over")
	b.page.Keyboard.MustType(input.Enter)
	b.spot("Settings")
	b.shows(".touch:focus", "")
	b.tabTo("Settings")
	b.page.Keyboard.MustType(input.Enter)
	b.spot("Display")
	b.page.Keyboard.MustType(input.ArrowDown)
	b.spot("About phone")
	b.page.Keyboard.MustType(input.Escape)
	b.spot("Clock")
	b.tabTo("Give back")
	b.page.Keyboard.MustType(input.Enter)
	b.shows("button", "Take over")
	if ui := b.Apps.State().UI; ui.Front != "" {
		b.t.Errorf("%s is in front", ui.Front)
	}
}

func gestures(b *tab) {
	b.shows(".picture canvas", "")
	b.click("Take over")
	b.touch("Notes")
	at := b.spot("Groceries").MustShape().OnePointInside()
	b.stroke(*at, 0, time.Second)
	b.spot("Move to bin")
	b.shows(`[aria-label="Press back"]`, "").MustClick()
	b.spot("New note")
	b.shows(`[aria-label="Press home"]`, "").MustClick()
	b.touch("Settings")
	b.stroke(*b.spot("Battery").MustShape().OnePointInside(), -200, 300*time.Millisecond)
	b.spot("About phone")
}

func editSOP(b *tab) {
	b.call(200, "POST /api/sops", object{"yaml": timerSOP})
	b.click("SOPs")
	b.shows(".list", "timer")
	b.fits("sops")
	b.click("show the tab")
	b.shows(".source textarea", "").MustSelectAllText().MustInput(timerSOP + "  - press home\nstesp: 1\n")
	b.click("Save")
	b.shows(".message", "Line 7")
	b.fits("sop-error")
	b.page.Keyboard.MustType(input.Backspace) // the faulty line is selected
	b.page.MustReload()
	b.shows(".message", "Not saved yet")
	b.shows("button:disabled", "Run it")
	b.click("Save")
	b.shows(".message", "Saved as version 2")
	if steps := must(b.console.memory.SOP(b.t.Context(), "timer"))[0].SOP.Steps; len(steps) != 3 {
		b.t.Errorf("stored: %+v", steps)
	}
	b.shows(".source textarea", "").MustSelectAllText().MustInput(timerSOP + "  - tpa \"Save\"\n")
	b.click("Version 1")
	b.shows("button:disabled", "Put it in the editor")
	b.click("Save")
	b.shows(".message", "Line 6")
	b.click("Save it as it is")
	b.shows(".message", "Saved as version 3")
}

func followFarm(b *tab) {
	b.click("Farm")
	b.shows("h2", "No batches yet")
	b.fits("farm-empty")
	ctx := b.t.Context()
	store := must(farm.OpenStore(ctx, b.home))
	defer store.Close()
	tasks := []farm.Task{{ID: "1", Category: "settings", Instruction: "turn on Wi-Fi"}, {ID: "2", Category: "entry", Instruction: "add <b>Ada</b>"}, {ID: "3"}}
	batch := must(store.Begin(ctx, farm.Setup{"suite": "list", "planner": "builtin"}, slices.Values(tasks), true))
	defer batch.Close()
	must(batch.Finish(ctx, farm.Result{Task: tasks[0], Success: true}))
	b.click("1 of 3")
	b.shows("p", "1 of 3 tasks ended")
	must(batch.Finish(ctx, farm.Result{Task: tasks[1], Fault: "no contact was added", Blame: farm.Planner}))
	b.shows(".list", "add <b>Ada</b>")
	b.shows(".figures", "50%")
	b.fits("farm")
	contains(b.t, b.call(200, "GET /api/batches/last/report", nil), "no contact was added")
}
