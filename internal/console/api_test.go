package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/farm"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/secret"
	"github.com/tapir/tapir/internal/secret/keyring"
	"github.com/tapir/tapir/internal/sim/android"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
)

var buyLamp = object{"subgoals": []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`}}

func TestARenamedSOPKeepsItsVersionsAndOnlyTheOneShownRuns(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.call(200, "POST /api/sops", object{"yaml": timerSOP})
	renamed := "# Mine.\n" + strings.Replace(timerSOP, "name: timer", "name: tabs", 1)
	r.call(409, "POST /api/sops", object{"yaml": renamed, "name": "timer", "version": 7})
	r.call(200, "POST /api/sops", object{"yaml": renamed, "name": "timer", "version": 1})
	r.call(404, "GET /api/sops/timer", nil)
	contains(t, r.call(200, "GET /api/sops/tabs", nil), `"version":2`, `"version":1`, "# Mine.")
	r.call(409, "POST /api/run", object{"sop": "tabs", "version": 1})
}

func TestAnEditIsCheckedOnlyInItsNewSteps(t *testing.T) {
	r := newRig(t, agent.Options{})
	const old = "name: a\ninstruction: b\nsteps:\n  - look for something nice\n"
	edited := func(step string) object {
		return object{"yaml": old + "  - " + step + "\n", "name": "a", "version": 1, "check": true}
	}
	r.call(200, "POST /api/sops", object{"yaml": old})
	contains(t, r.call(422, "POST /api/sops", edited(`tpa "Save"`)), "a.yaml:5", "Did you mean: tap")
	contains(t, r.call(422, "POST /api/sops", edited(`run "absent"`)), "there is no SOP")
	r.call(200, "POST /api/sops", edited(`tap "Save"`))
}

func TestHistoryIsSearchedByEachWordBeyondTheNewest(t *testing.T) {
	r := newRig(t, agent.Options{})
	for i, text := range []string{"Text Zoë about dinner", "text Bob", "open Clock"} {
		if err := r.console.journal.SaveRun(t.Context(), journal.Run{ID: strconv.Itoa(i), Instruction: text, Outcome: "cancelled", Started: time.Unix(int64(i), 0)}); err != nil {
			t.Fatal(err)
		}
	}
	contains(t, r.call(200, "GET /api/runs?limit=1&q=dinner+stopped+TEXT", nil), "about dinner")
	contains(t, r.call(200, "GET /api/runs?q=dinner+bob", nil), "[]")
}

func TestABatchShowsThatItHasStoppedAndItsFalseDoneSaysSo(t *testing.T) {
	r, ctx := newRig(t, agent.Options{}), t.Context()
	store := must(farm.OpenStore(ctx, r.home))
	defer store.Close()
	tasks := []farm.Task{{ID: "1"}, {ID: "2"}}
	batch := must(store.Begin(ctx, farm.Setup{"suite": "list"}, slices.Values(tasks), true))
	must(batch.Finish(ctx, farm.Result{Task: tasks[0], Result: agent.Result{Run: "A", Outcome: agent.Done}, Fault: "no contact was added"}))
	contains(t, r.call(200, "GET /api/batches", nil), `"running":true`)
	if err := errors.Join(batch.Close(), r.console.journal.SaveRun(ctx, journal.Run{ID: "A", Outcome: "done"})); err != nil {
		t.Fatal(err)
	}
	contains(t, r.call(200, "GET /api/batches/last", nil), `"running":false`)
	contains(t, r.call(200, "GET /api/runs/A", nil), `"fault":"no contact was added"`)
}

func TestADeclinedRunIsCarriedOnAndCorrected(t *testing.T) {
	o := planning(
		`{"status":"act","subgoals":["open Messages","tap \"Bob Stone\"","type \"Ten\" into \"Message\"","tap \"Send\""]}`,
		`{"status":"act","subgoals":["tap \"Send\""]}`,
		`{"status":"act","subgoals":["type \"Twenty\" into \"Message\"","tap \"Send\""]}`,
		`{"status":"done","evidence":"Twenty"}`)
	o.Reviewer, o.Own.WrapPhone = "none", target.AsVirtual
	r := newRig(t, o)
	r.call(404, "POST /api/run", object{"resume": "last"})
	r.call(200, "POST /api/run", object{"instruction": "tell Bob how late I am"})
	r.call(200, r.question(), object{"choice": "no"})
	r.ends(agent.Declined)
	r.call(200, "POST /api/run", object{"instruction": "Carry on."})
	question := r.question()
	contains(t, r.call(200, "GET /api/state", nil), `"held_by":["label"]`, `"correct"`)
	r.call(400, question, object{"choice": "correct", "text": " "})
	r.call(400, question, object{"choice": "yes", "text": "but make it twenty"})
	r.call(200, question, object{"choice": "correct", "text": "make it twenty"})
	r.call(200, r.question(), object{"choice": "yes"})
	r.await(`"outcome":"done"`)
	if r.effects(1); r.Apps.State().Effects[0].Text != "Twenty" {
		t.Errorf("sent %+v", r.Apps.State().Effects)
	}
}

func TestRequestsWithoutTheTokenOrFromElsewhereAreRefused(t *testing.T) {
	r := newRig(t, agent.Options{})
	before := len(r.Lines())
	header := func(name, value string) func(*http.Request) {
		return func(q *http.Request) { q.Header.Set(name, value) }
	}
	for _, c := range []struct {
		want   int
		change func(*http.Request)
	}{
		{401, func(q *http.Request) { q.Header.Del("Authorization") }},
		{401, header("Authorization", "Bearer ")},
		{401, header("Authorization", "Bearer "+r.console.Token[1:])},
		{401, func(q *http.Request) {
			q.Header.Del("Authorization")
			q.URL.RawQuery = "token=" + r.console.Token
			q.AddCookie(&http.Cookie{Name: "token", Value: r.console.Token})
		}},
		{403, header("Origin", "https://site.invalid")},
		{403, header("Origin", "null")},
		{403, header("Origin", "http://127.0.0.1:1")},
		{403, func(q *http.Request) { q.Host = "site.invalid" }},
		{403, func(q *http.Request) {
			q.Host = "localhost.site.invalid"
			q.Header.Set("Origin", "http://"+q.Host)
		}},
	} {
		for _, route := range []string{"POST /api/run", "POST /api/look", "POST /api/hand", "GET /api/events", "GET /api/runs", "OPTIONS /api/run"} {
			request := r.request(route, buyLamp)
			c.change(request)
			r.send(c.want, request)
		}
	}
	if touched := r.Lines()[before:]; len(touched) > 0 {
		t.Errorf("the phone was sent %q", touched)
	}
	own := r.request("GET /api/state", nil)
	own.Host = "localhost:9000" // as through a tunnel
	own.Header.Set("Origin", "http://localhost:9000")
	r.send(200, own)
}

func TestThePageHoldsNoTokenAndSetsNoCookie(t *testing.T) {
	r := newRig(t, agent.Options{})
	w := httptest.NewRecorder()
	r.console.ServeHTTP(w, httptest.NewRequest("GET", r.url+"/", nil))
	if w.Code != 200 || strings.Contains(w.Body.String(), r.console.Token) || w.Header().Get("Set-Cookie") != "" {
		t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
	}
	contains(t, fmt.Sprint(w.Header()), "no-referrer", "frame-ancestors 'none'", "default-src 'none'")
	r.call(404, "GET /../console.go", nil)
}

func TestBadRequestsStartNothing(t *testing.T) {
	r := newRig(t, agent.Options{})
	for body, want := range map[string]int{
		``: 400, `[]`: 400, `{"instruction":" "}`: 400, `{"instruction":"x","allow":["pay"]}`: 400, `{"instruction":"x"} {}`: 400,
		`{"instruction":"x","sop":"y"}`: 400, `{"subgoals":[""]}`: 400, `{"sop":"none"}`: 404,
		`{"instruction":"` + strings.Repeat("x", maxText+1) + `"}`: 413,
		`{"instruction":"` + strings.Repeat("x", maxBody) + `"}`:   413,
	} {
		contains(t, r.call(want, "POST /api/run", body), `"error"`)
	}
	contains(t, r.call(413, "POST /api/stop", strings.Repeat(" ", maxBody+1)), "over 1 MiB")
	contains(t, r.await("{"), `"event":"state"`, `"running":false`)
	r.byHand(409, object{"verb": "key", "text": "home"})
	r.byHand(400, object{"verb": "tap", "at": []int{1}})
	r.byHand(400, object{"verb": "shake"})
}

func TestAConfirmationTakesOneOfItsChoicesOnce(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.call(200, "POST /api/run", buyLamp)
	answer := r.question()
	r.call(409, "POST /api/run", buyLamp)
	r.call(409, "POST /api/questions/another", object{"choice": "yes"})
	for _, reply := range []object{{"choice": "always"}, {"choice": "times", "n": 3}, {"text": "yes"}, {}} {
		r.call(400, answer, reply)
	}
	r.effects(0)
	r.call(200, answer, object{"choice": "yes"})
	r.call(409, answer, object{"choice": "yes"})
	r.ends(agent.Done)
	r.effects(1)

	r.call(200, "DELETE /api/conversation", nil)
	r.call(200, "POST /api/run", object{"subgoals": []string{"press back", "open Shop", `tap "Water bottle"`, `tap "Buy now"`}})
	r.call(409, answer, object{"choice": "yes"})
	r.call(200, "POST /api/stop", nil)
	r.ends(agent.Cancelled)
	r.effects(1)
}

func TestAReplyIsShownWithItsOwnTextAndMayBeApprovedInAdvance(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.call(200, "POST /api/run", object{"subgoals": []string{
		"open Messages", `tap "Bob Stone"`, `type "One" into "Message"`, `tap "Send SMS"`, `type "Two" into "Message"`, `tap "Send SMS"`,
	}})
	answer := r.question()
	contains(t, r.call(200, "GET /api/state", nil), `"recipient":"Bob Stone"`, `"text":"One"`)
	r.call(400, answer, object{"choice": "times"})
	r.call(200, answer, object{"choice": "times", "n": 2})
	r.ends(agent.Done)
	r.effects(2)
}

func TestAStreamCarriesOnFromTheLastEventSeen(t *testing.T) {
	r := newRig(t, agent.Options{})
	contains(t, r.call(200, "POST /api/run", object{"subgoals": []string{"open Clock"}}), `"seq":1`)
	r.ends(agent.Done)
	contains(t, r.awaitAfter("0", "{"), `"event":"task"`)
	contains(t, r.awaitAfter("1", "{"), `"event":"start"`)
	contains(t, r.awaitAfter("999", "{"), `"event":"state"`)
}

func TestThePhoneIsLookedAtOnlyOnRequestAndNeverBesideARun(t *testing.T) {
	r := newRig(t, agent.Options{})
	dumps := func() int { return strings.Count(strings.Join(r.Lines(), "\n"), "uiautomator") }
	if r.await(`"event":"state"`); dumps() > 0 {
		t.Error("the phone was looked at unasked")
	}
	r.call(200, "POST /api/run", buyLamp)
	r.question()
	before := dumps()
	if r.call(200, "POST /api/look", nil); dumps() != before {
		t.Error("the phone was looked at beside the run")
	}
	r.call(200, "POST /api/stop", nil)
	r.ends(agent.Cancelled)
	if r.call(200, "POST /api/look", nil); dumps() == before {
		t.Error("the idle phone was not looked at")
	}
	if shown := r.call(200, "GET /api/runs/last", nil); !strings.Contains(shown, `"screens":[`) || strings.Contains(shown, `"screens":[]`) {
		t.Errorf("the journal has no screen: %s", shown)
	}
	for _, index := range []string{"0", "-1", "9999", "x"} {
		r.call(404, "GET /api/runs/last/screens/"+index, nil)
	}
	entries, _ := r.console.journal.Entries(t.Context(), must(r.console.journal.Run(t.Context(), "last")).ID)
	for _, e := range entries {
		if e.Image != nil {
			t.Error("the journal has an image, without --screenshots")
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestALookLeavesAPhoneThatAnotherRunHas(t *testing.T) {
	r := newRig(t, agent.Options{})
	other := rigOn(t, r.Phone, agent.Options{})
	other.call(200, "POST /api/hand", nil)
	contains(t, r.call(200, "POST /api/look", nil), "in use by another run")
	other.call(200, "DELETE /api/hand", nil)
	contains(t, r.call(200, "POST /api/look", nil), `"trouble":""`)
}

func TestAConsoleWithNoPhoneSaysWhyAndFindsItLater(t *testing.T) {
	p := simtest.Direct(t, android.Options{})
	p.Server.SetState(p.Serial, "unauthorized")
	r := rigOn(t, p, agent.Options{})
	contains(t, r.call(200, "GET /api/state", nil), "authorised")
	r.call(200, "POST /api/run", buyLamp)
	r.ends(agent.DeviceError)
	p.Server.SetState(p.Serial, "device")
	contains(t, r.call(200, "POST /api/look", nil), `"trouble":""`, `"screen":1`)
}

func TestTheUserMayDoAHeldActionByHand(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.call(200, "POST /api/run", buyLamp)
	answer := r.question()
	r.call(200, "POST /api/hand", nil)
	r.tap(200, "Buy now")
	r.call(200, answer, object{"choice": "myself"})
	r.ends(agent.Done)
	r.effects(1)
	r.byHand(409, object{"verb": "key", "text": "home"})
	audit := string(must(json.Marshal(must(r.console.journal.Audit(t.Context(), "", 0)))))
	if strings.Count(audit, "the user did it by hand") != 2 {
		t.Errorf("the audit should have the tap and the answer: %s", audit)
	}
}

func TestTakeOverKeepsToThePolicy(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.policy("off_limits: [Notes]\nrules:\n  - deny: pay\n")
	r.call(200, "POST /api/hand", nil)
	contains(t, r.tap(403, "Notes"), "off limits")
	r.byHand(403, object{"verb": "open", "text": "Notes"})
	r.tap(200, "Shop")
	r.tap(200, "Desk lamp")
	r.tap(403, "Buy now")
	r.effects(0)
	r.byHand(200, object{"verb": "key", "text": "home"})
}

func TestAnOffLimitsAppIsNotShown(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.call(200, "POST /api/run", object{"subgoals": []string{"open Notes"}})
	r.ends(agent.Done)
	r.policy("off_limits: [Notes]\n")
	r.call(200, "POST /api/look", nil)
	if v := r.screen(); v.Image != nil || len(v.Elements) > 0 || v.App != apps.NotesApp {
		t.Errorf("shown: %s with %+v", v.App, v.Elements)
	}
}

func TestASecretTypedByHandStaysHiddenAndInItsApp(t *testing.T) {
	const value = "correct-horse-42"
	t.Setenv("TAPIR_SECRET_BANK", value)
	r := newRig(t, agent.Options{})
	if err := (keyring.Store{Home: r.home}).Set(secret.Secret{Name: "bank", App: apps.BankApp}); err != nil {
		t.Fatal(err)
	}
	r.call(200, "POST /api/hand", nil)
	r.tap(200, "Shop")
	r.byHand(403, object{"verb": "type", "at": r.find("Search").At, "text": "{{secret:bank}}"})
	r.byHand(200, object{"verb": "open", "text": "Bank"})
	r.byHand(200, object{"verb": "type", "at": r.find("Username").At, "text": "{{secret:bank}}"})
	contains(t, string(must(json.Marshal(r.Apps.State().UI))), value)
	if shown := fmt.Sprint(r.screen().Elements); strings.Contains(shown, value) {
		t.Errorf("the secret is shown: %s", shown)
	}
}

func TestALessonKeepsNoStoredSecret(t *testing.T) {
	const value = "correct-horse-42"
	t.Setenv("TAPIR_SECRET_DOOR", value)
	r := newRig(t, agent.Options{})
	contains(t, r.call(200, "POST /api/lesson", object{"instruction": "note down " + value}), "note down {{secret:")
	r.call(200, "DELETE /api/hand", nil)
	r.call(200, "POST /api/lesson", object{"instruction": "note down the door's word"})
	r.tap(200, "Notes")
	r.tap(200, "New note")
	r.byHand(200, object{"verb": "type", "at": r.find("Title").At, "text": value})
	saved := r.call(200, "POST /api/lesson/save", nil)
	if contains(t, saved, "{{secret:"); strings.Contains(saved, "horse") {
		t.Errorf("the SOP has the secret: %s", saved)
	}
}

const timerSOP = "name: timer\ninstruction: show the {tab} tab\nsteps:\n  - open Clock\n  - tap \"{tab}\"\n"

func TestAnEditReplacesOnlyTheVersionThatItBeganFrom(t *testing.T) {
	r := newRig(t, agent.Options{})
	r.call(200, "POST /api/sops", object{"yaml": timerSOP})
	edited := timerSOP + "  - press home\n"
	r.call(409, "POST /api/sops", object{"yaml": edited})
	r.call(200, "POST /api/sops", object{"yaml": edited, "name": "timer", "version": 1})
	r.call(409, "POST /api/sops", object{"yaml": timerSOP, "name": "timer", "version": 1})
	contains(t, r.call(400, "POST /api/sops", object{"yaml": edited + "colour: red\n", "name": "timer", "version": 2}), "timer.yaml:7")
	if versions := must(r.console.memory.SOP(t.Context(), "timer")); len(versions) != 2 || len(versions[0].SOP.Steps) != 3 {
		t.Errorf("stored: %+v", versions)
	}
	r.call(400, "POST /api/run", object{"sop": "timer"})
	r.call(200, "DELETE /api/sops/timer", nil)
	r.call(404, "GET /api/sops/timer", nil)
}

func TestTheLogKeepsItsNumbersAsItDropsOldEvents(t *testing.T) {
	var log eventLog
	for i := range maxEvents + 10 {
		log.add(i + 1)
	}
	for seq, want := range map[int]int{-5: 10, 0: 10, 12: 12} {
		if from, events := log.after(seq); from != want || string(events[0]) != fmt.Sprint(want+1) {
			t.Errorf("after %d: from %d, first %s", seq, from, events[0])
		}
	}
}
