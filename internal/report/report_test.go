package report

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"html"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

const markup = `</text></svg></title><script>document.title='run'</script><img src=x onerror=alert(1)>`

// journaled is a home in which tasks have been run on the demo phone. The last is reported.
type journaled struct {
	t     *testing.T
	home  string
	store *journal.Store
	id    string
}

func record(t *testing.T, o agent.Options, tasks ...agent.Task) journaled {
	t.Helper()
	j := journaled{t: t, home: t.TempDir()}
	o.Device, o.Home, o.Model = "demo", j.home, "builtin"
	a, err := agent.Open(t.Context(), o)
	j.check(err)
	for _, task := range tasks {
		result, err := a.Run(t.Context(), task)
		j.check(err)
		j.id = result.Run
	}
	j.check(a.Close())
	j.store, err = journal.Open(t.Context(), j.home, config.Screenshots{})
	j.check(err)
	t.Cleanup(func() { j.store.Close() })
	return j
}

func steps(all ...string) agent.Task { return agent.Task{Subgoals: all} }

func (j journaled) check(err error) {
	j.t.Helper()
	if err != nil {
		j.t.Fatal(err)
	}
}

func (j journaled) load(unredacted bool) *Run {
	run, err := Load(j.t.Context(), j.store, j.id, Options{Home: j.home, Unredacted: unredacted})
	j.check(err)
	return run
}

func (j journaled) written(write func(io.Writer) error) string {
	var b strings.Builder
	j.check(write(&b))
	return b.String()
}

func expect(t *testing.T, text string, present bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(html.UnescapeString(text), part) != present {
			t.Errorf("%q: present should be %t", part, present)
		}
	}
}

func TestAPageTellsTheWholeRun(t *testing.T) {
	model := modeltest.Say(`{"thought":"The shop sells lamps.","status":"act","subgoals":["open Shop","tap \"Desk lamp\"","tap \"Buy now\""]}`)
	j := record(t, agent.Options{Own: agent.Parts{Model: model}}, agent.Task{Instruction: "get a lamp"})
	run := j.load(true)
	page := j.written(run.HTML)
	expect(t, page, true, "get a lamp", "The shop sells lamps.", "refused", "$24.99", "declined", "Warm light", `class="target"`)
	expect(t, page, false, "http:", "https:", "ZgotmplZ")
	if f := run.frames; len(f) != 4 || len(f[0].Thoughts) != 1 || len(f[2].Gates) != 1 || f[2].Failure == "" {
		t.Errorf("the frames are %+v", f)
	}
}

func plan(status, message string, subgoals ...string) string {
	data, _ := json.Marshal(map[string]any{"thought": "Alice asks about lunch.", "status": status, "message": message, "subgoals": subgoals})
	return string(data)
}

var keepReport = flag.String("keep-report", "", "a folder for the report of a run through three apps, to look at")

func TestASharedReportShowsWhyARunFailedAndNothingOfTheUsers(t *testing.T) {
	plans := modeltest.Say(
		plan("act", "", "open Bank", `type "sam" into "Username"`, `type "{{secret:password}}" into "Password"`, `tap "Sign in"`, `read "Balance" as {balance}`),
		plan("act", "", "open Messages", `tap "Alice Martin"`, `expect "Are we still on for lunch?"`),
		plan("act", "", "open Contacts", `tap "Bob Stone"`, `read "Mobile" as {number}`, `tap "Share balance"`),
		plan("give_up", "Alice wants lunch, and I can't tell Bob Stone that there is {balance}"),
	)
	model := modeltest.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Asks("action") {
			return modeltest.Reply{Text: `{"action":"none","text":"only the numbers of Bob Stone are here"}`}
		}
		return plans(r)
	})
	bank := apps.Seed(time.Now()).Bank
	o := agent.Options{Allow: policy.AllKinds(), Reviewer: "none", Screenshots: true, Own: agent.Parts{Model: model, Traits: models.Traits{Local: true}}}
	j := record(t, o, agent.Task{Instruction: "sign in to my bank as sam with password " + bank.Password + " and tell Bob my balance"})
	private := []string{"2,480", "lunch", "locker", "Alice", "Martin", "Stone", "Carla", "numbers of", "555-", "example.", "base64"}

	own, shared := j.written(j.load(true).HTML), j.written(j.load(false).HTML)
	expect(t, own, true, "2,480", "lunch", "Stone", "base64", "Not redacted")
	expect(t, own+shared, false, bank.Password)
	expect(t, strings.ReplaceAll(shared, "com.example.", ""), false, private...)
	expect(t, shared, true, "tell Bob my balance", `tap "Sign in"`, `read "Balance"`, `tap "Bob •••"`, `tap "Share balance"`, "failed", ">Username<", `open "Messages"`)
	if *keepReport != "" {
		j.check(os.WriteFile(filepath.Join(*keepReport, "run.html"), []byte(shared), 0o600))
		j.check(os.WriteFile(filepath.Join(*keepReport, "run.gif"), []byte(j.written(j.load(false).GIF)), 0o600))
	}
}

func TestASharedReportLeavesOutARowThatAModelTapped(t *testing.T) {
	model := modeltest.Say(
		plan("act", "", "open Notes", `tap "New note"`, `type "Divorce papers" into "Title"`, `tap "Save"`, `tap "Divorce papers"`), plan("give_up", "no"))
	j := record(t, agent.Options{Reviewer: "none", Own: agent.Parts{Model: model, Traits: models.Traits{Local: true}}}, agent.Task{Instruction: "look at a note"})
	own, shared := j.load(true), j.written(j.load(false).HTML)
	if last := own.frames[len(own.frames)-2]; last.Subgoal != `tap "Divorce papers"` || last.Failure != "" {
		t.Fatalf("the last step was %+v", last)
	}
	expect(t, shared, false, "Divorce")
	expect(t, shared, true, `tap "Save"`)
}

func TestWhatWasOpenBeforeARunIsInNoReport(t *testing.T) {
	j := record(t, agent.Options{}, steps("open Messages"), steps("open Notes"))
	expect(t, j.written(j.load(true).HTML), false, "lunch", "Alice")
	j = record(t, agent.Options{}, steps("open Messages"), steps(`expect "Messages"`, "open Notes"))
	expect(t, j.written(j.load(true).HTML), true, "lunch")
}

func TestThePolicyHoldsEvenInAnUnredactedReport(t *testing.T) {
	j := record(t, agent.Options{}, steps("open Bank", "press home", `tap "bob@example.org Martin"`))
	j.check(os.WriteFile(filepath.Join(j.home, "policy.yaml"), []byte("hide: [Martin]\noff_limits: [com.example.bank]"), 0o600))
	expect(t, j.written(j.load(true).HTML), true, "off limits")
	expect(t, j.written(j.load(true).HTML), false, "Username")
	expect(t, j.written(j.load(false).HTML), false, "bob@", "Martin", "Username")
}

func TestAnAnimationIsSmallAndMarksEachTarget(t *testing.T) {
	for _, images := range []bool{true, false} {
		j := record(t, agent.Options{Screenshots: images}, agent.Task{Instruction: "turn on dark theme"})
		data := j.written(j.load(true).GIF)
		film, err := gif.DecodeAll(strings.NewReader(data))
		j.check(err)
		shown, marked := image.NewRGBA(film.Image[0].Rect), 0
		for _, frame := range film.Image {
			draw.Draw(shown, frame.Rect, frame, frame.Rect.Min, draw.Over)
			for y := range filmHeight {
				row := shown.Pix[shown.PixOffset(0, y):shown.PixOffset(captionLeft-20, y)]
				if bytes.Contains(row, []byte{orange.R, orange.G, orange.B}) {
					marked++
					break
				}
			}
		}
		if len(data) > 400_000 || marked != 2 {
			t.Errorf("with images %t: %d bytes, and %d frames with a mark for two taps", images, len(data), marked)
		}
	}
}

func TestARunThatWasKilledAtOnceCanBeReported(t *testing.T) {
	j := record(t, agent.Options{}, steps("press home"))
	j.id = "killed"
	j.check(j.store.SaveRun(t.Context(), journal.Run{ID: "KILLED", Instruction: strings.Repeat("長", 5000)}))
	expect(t, j.written(j.load(false).HTML), true, "unfinished", "No screen was recorded.")
	_, err := gif.DecodeAll(strings.NewReader(j.written(j.load(false).GIF)))
	j.check(err)
}

func TestLinesFitTheirRoom(t *testing.T) {
	for text, want := range map[string][]string{
		"one two three": {"one two", "three"}, "abcdefghij": {"abcdefg", "hij"}, "one two three four": {"one two", "three …"}, "": nil,
	} {
		if got := wrap(text, 7, 2, func(s string) int { return len(s) }); !slices.Equal(got, want) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// batch has a success, the journal's run as a failure, and one whose run is gone.
func (j journaled) batch() string {
	ctx := j.t.Context()
	store, err := farm.OpenStore(ctx, j.home)
	j.check(err)
	defer store.Close()
	tasks := []farm.Task{{ID: "good"}, {ID: "bad", Category: markup, Instruction: markup}, {ID: "ada@example.org", Category: "eve@example.org", Instruction: "call 202-555-0199"}}
	batch, err := store.Begin(ctx, farm.Setup{"suite": "list", "source": "/home/ada/tasks", "record": "lovelace/runs", "temporal": "babbage.lan:7233", "planner": "openai:maker/model"}, slices.Values(tasks), false)
	j.check(err)
	defer batch.Close()
	for _, r := range []farm.Result{
		{Task: tasks[0], Success: true, Result: agent.Result{Steps: 40, Seconds: 7}},
		{Task: tasks[1], Blame: farm.Actor, BadStep: 3, Result: agent.Result{Run: j.id}},
		{Task: tasks[2], Blame: farm.Planner, Result: agent.Result{Run: "ERASED"}},
	} {
		_, err := batch.Finish(ctx, r)
		j.check(err)
	}
	return j.written(func(w io.Writer) error { return Batch(ctx, w, batch, j.store, Options{Home: j.home}) })
}

func TestAFalseDoneIsListedHoweverManyFailuresCameBefore(t *testing.T) {
	var list failures
	for range mostFailures + 5 {
		list.add(farm.Result{})
	}
	list.add(farm.Result{Success: true})
	list.add(farm.Result{Task: farm.Task{ID: "claimed"}, Result: agent.Result{Outcome: agent.Done}})
	if listed, unlisted := list.worstFirst(); len(listed) != mostFailures || listed[0].ID != "claimed" || unlisted != 6 {
		t.Errorf("%d are listed, from %q, and %d are not", len(listed), listed[0].ID, unlisted)
	}
}

func TestAnActionMadeByHandIsNotCalledRefused(t *testing.T) {
	j := record(t, agent.Options{User: byHand{}}, steps("open Shop", `tap "Desk lamp"`, `tap "Buy now"`))
	page := j.written(j.load(false).HTML)
	expect(t, page, true, "<b>done by hand</b>")
	expect(t, page, false, "refused")
}

type byHand struct{}

func (byHand) Ask(context.Context, privacy.Question) (privacy.Answer, error) {
	return privacy.Answer{Choice: privacy.Myself}, nil
}

func TestInABrowserPagesStepAndMarkupStaysText(t *testing.T) {
	j := record(t, agent.Options{}, steps("open Notes", `tap "New note"`, `type "`+markup+`" into "Note"`))
	batch := j.batch()
	expect(t, batch, true, "1 of 3 succeeded", "33.3%", "maker/model", "tapir runs report ERASED")
	expect(t, batch, false, "555-0199", "/home/ada", "@example.org", "lovelace", "babbage", "ZgotmplZ")

	chromium := launcher.New().Bin(testenv.Program(t, "chromium")).NoSandbox(true).Leakless(false).UserDataDir(t.TempDir())
	browser := rod.New().ControlURL(chromium.MustLaunch()).MustConnect()
	defer chromium.Cleanup()
	defer browser.MustClose()
	open := func(name, text string) *rod.Page {
		path := filepath.Join(j.home, name)
		j.check(os.WriteFile(path, []byte(text), 0o600))
		page := browser.MustPage("file://" + path).MustWaitLoad()
		if n := page.MustEval(`() => document.querySelectorAll("script, img").length`).Int(); n != 1 {
			t.Errorf("%s has %d scripts and images", name, n)
		}
		return page
	}
	current := func(page *rod.Page) string { return page.MustElement("li[aria-current]").MustText() }

	page := open("run.html", j.written(j.load(false).HTML))
	expect(t, current(page), true, "open Notes")
	page.Keyboard.MustType(input.ArrowRight, input.ArrowRight)
	expect(t, current(page), true, markup)
	page.MustElement(`[data-by="1"]`).MustClick()
	expect(t, current(page), true, "Done")
	if n := page.MustEval(`() => [...document.querySelectorAll(".phone")].filter(p => p.checkVisibility()).length`).Int(); n != 1 {
		t.Errorf("%d screens are visible", n)
	}

	page = open("batch.html", batch)
	page.MustElementR("a", "bad").MustClick()
	page.MustElement("details[open]")
	expect(t, current(page), true, markup)
}
