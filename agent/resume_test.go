package agent_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sqlite"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

var (
	resumeLast = agent.Task{Resume: "last"}
	lampSteps  = []string{"open Shop", `tap "Desk lamp"`, `tap "Buy now"`}
	textAlice  = []string{"open Messages", `tap "Alice"`, `type "Ten minutes late" into "Message"`, `tap "Send"`}
	mayPay     = []lowlevel.Kind{lowlevel.Pay}
)

// then opens another agent on the same phone and home, as a later command does.
func (r *rig) then(plans []string, o agent.Options) *rig {
	o.Home = r.home
	if len(plans) == 0 {
		return rigOn(r.t, r.Phone, nil, o)
	}
	return rigOn(r.t, r.Phone, planner(plans...), o)
}

// stopAfter runs a task, and stops it once that many steps have ended.
func (r *rig) stopAfter(steps int, task agent.Task) {
	r.t.Helper()
	ctx, stop := context.WithCancel(r.t.Context())
	defer stop()
	task.OnEvent = func(e agent.Event) {
		if e.Type == "step" {
			if steps--; steps == 0 {
				stop()
			}
		}
	}
	if result, err := r.agent.Run(ctx, task); err != nil || result.Outcome != agent.Cancelled {
		r.t.Fatalf("got %+v, %v", result, err)
	}
}

// alter changes the journal into what a kill, or an earlier Tapir, would have left.
func (r *rig) alter(statements string) {
	r.t.Helper()
	db, err := sqlite.Open(filepath.Join(r.home, "tapir.db"), "")
	if err == nil {
		defer db.Close()
		_, err = db.ExecContext(r.t.Context(), statements)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

const (
	killedAtTheGate = `DELETE FROM entries WHERE id > (SELECT max(id) FROM entries WHERE event = 'gate'); UPDATE runs SET outcome = '';`
	withoutMemos    = `UPDATE entries SET data = json_remove(data, '$.memo');`
)

func (r *rig) refuses(task agent.Task, why string) {
	r.t.Helper()
	if result, err := r.agent.Run(r.t.Context(), task); err == nil || !strings.Contains(err.Error(), why) {
		r.t.Errorf("got %+v, %v; want %q", result, err, why)
	}
}

func (r *rig) orders() int { return len(r.Apps.State().Shop.Orders) }

func (r *rig) sent(text string) (n int) {
	for _, m := range r.Apps.State().Messages {
		if m.Text == text {
			n++
		}
	}
	return n
}

func TestWrittenStepsAreCarriedOnFromAnyStepOfALoop(t *testing.T) {
	t.Parallel()
	lines := []string{"open Notes", `let {n} = 0`, "for each {title} in {titles}", `tap "New note"`, `type "{title}" into "Title"`, `tap "Save"`, `let {n} = {n} + 1`, "end", `finish "{n}"`}
	file, err := sop.Parse("notes.yaml", []byte("name: notes\ninstruction: note {titles}\nsteps: "+asJSON(lines)))
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]string{"titles": "Milk\nTea"}
	for name, task := range map[string]agent.Task{"do": {Subgoals: lines, Values: values}, "an SOP": {SOP: &file, Values: values}} {
		r := newRig(t, nil, agent.Options{})
		r.Apps.Edit(func(s *apps.State) { s.Notes = nil })
		r.stopAfter(1, task)
		for range 9 {
			r.stopAfter(1, resumeLast)
		}
		if result := r.ends(agent.Done, resumeLast); !slices.Equal(r.noteTitles(), []string{"Milk", "Tea"}) || result.Answer != "2" {
			t.Errorf("%s: notes %q, and %+v", name, r.noteTitles(), result)
		}
	}
}

func TestAnSOPThatAStepRunsIsCarriedOnInside(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{Allow: mayPay})
	lamp, err := sop.Parse("lamp.yaml", []byte("name: lamp\ninstruction: buy the lamp\nsteps: "+asJSON(append(lampSteps, `read "Order number"`))))
	if err == nil {
		_, err = (&learner{TB: t, home: r.home}).store().SaveSOP(t.Context(), memory.Stored{SOP: lamp, Origin: memory.Written}, memory.SaveOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	before := r.orders()
	r.stopAfter(3, subgoals(`run "lamp"`, "press home"))
	if r.ends(agent.Done, resumeLast); r.orders() != before+1 {
		t.Errorf("%d orders", r.orders()-before)
	}
}

func TestADeclinedRunIsCarriedOnOnceUnderAnyOfItsIDs(t *testing.T) {
	t.Parallel()
	for name, stored := range map[string]string{"now": "SELECT 1", "by an earlier Tapir": withoutMemos} {
		r := newRig(t, nil, agent.Options{})
		first := r.ends(agent.Declined, subgoals(textAlice...))
		r.alter(stored)
		later := r.then(nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Send}})
		second := later.ends(agent.Done, agent.Task{Resume: first.Run})
		later.refuses(agent.Task{Resume: first.Run}, "is done")
		if err := openJournal(t, r.home).RemoveRuns(t.Context(), second.Run); err != nil {
			t.Fatal(err)
		}
		later.refuses(agent.Task{Resume: first.Run}, "was erased")
		if r.sent("Ten minutes late") != 1 || second.Steps != 1 {
			t.Errorf("stored %s: sent %d times, in %+v", name, r.sent("Ten minutes late"), second)
		}
	}
}

func TestWrittenStepsDoNotGoOnUnaskedWhereThePhoneHasMovedOn(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{})
	before := r.orders()
	first := agent.Task{Resume: r.ends(agent.Declined, subgoals(lampSteps...)).Run}
	later := r.then(nil, agent.Options{Allow: mayPay})
	later.ends(agent.Done, subgoals("open Clock"))
	if result := later.ends(agent.Failed, first); !strings.Contains(result.Reason, "stopped in Shop") {
		t.Error(result.Reason)
	}
	later.ends(agent.Done, subgoals("open Shop", "press back", `tap "Headphones"`))
	for range 2 {
		if later.ends(agent.Declined, first); r.orders() != before {
			t.Fatal("it bought another thing")
		}
	}
}

func TestAWrittenPaymentInDoubtIsForTheUserToSettle(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{Allow: mayPay})
	before := r.orders()
	r.stopAfter(3, subgoals(append(lampSteps, `read "Order number"`)...))
	r.alter(killedAtTheGate)
	r.ends(agent.Declined, resumeLast)
	r.then(nil, agent.Options{Allow: mayPay, User: &answerer{choice: privacy.Yes}}).ends(agent.Declined, resumeLast)
	result := r.then(nil, agent.Options{User: &answerer{choice: privacy.Myself}}).ends(agent.Done, resumeLast)
	if r.orders() != before+1 || !strings.HasPrefix(result.Answer, "A-") {
		t.Errorf("%d orders, and %+v", r.orders()-before, result)
	}
}

func TestAPlannerCannotPayAgainAfterAKill(t *testing.T) {
	t.Parallel()
	again := planAct("press back", `tap "Desk lamp"`, `tap "Buy now"`)
	byTheCart := planAct(`tap "Add to cart"`, `tap "Cart"`, `tap "Checkout"`, `tap "Place order"`)
	for name, left := range map[string]string{"stopped": "SELECT 1", "killed": killedAtTheGate, "killed in an earlier Tapir": killedAtTheGate + withoutMemos} {
		r := newRig(t, planner(planAct(lampSteps...)), agent.Options{Allow: mayPay})
		before := r.orders()
		r.stopAfter(3, instruction("get me a lamp"))
		r.alter(left)
		r.then(nil, agent.Options{}).refuses(resumeLast, "there is no model")
		later := r.then([]string{again, byTheCart}, agent.Options{Allow: mayPay})
		result := later.ends(agent.Declined, resumeLast)
		if r.orders() != before+1 || !strings.Contains(later.lastPrompt(), "not done again") || !strings.Contains(result.Reason, "may already have") {
			t.Errorf("%s: %d orders, and %s, after\n%s", name, r.orders()-before, result.Reason, later.lastPrompt())
		}
	}
}

func TestAPlannerCarriesOnWithItsStepsValuesNotesAndAnswers(t *testing.T) {
	t.Parallel()
	ask := func(context.Context, string, string) (string, error) { return "Bob, please", nil }
	first := asJSON(map[string]any{"status": "act", "notes": "Alice first", "subgoals": append([]string{`let {eta} = 10 + 5`}, textAlice...)})
	send := []lowlevel.Kind{lowlevel.Send}
	r := newRig(t, planner(`{"status":"ask","message":"Who else?"}`, first), agent.Options{Allow: send, Ask: ask})
	r.stopAfter(5, instruction("tell them that I'm late"))
	rest := planAct("press back", `tap "Bob"`, `type "{eta} minutes" into "Message"`, `tap "Send"`)
	later := r.then([]string{planAct("press back"), rest, planDone("15 minutes", "")}, agent.Options{Allow: send, MaxSteps: 5})
	later.ends(agent.Done, resumeLast)
	for _, want := range []string{"tell them that I'm late", "Bob, please", "Your notes: Alice first", `5. tap "Send"`} {
		if !strings.Contains(later.requests[0].Prompt, want) {
			t.Errorf("no %q in\n%s", want, later.requests[0].Prompt)
		}
	}
	if r.sent("Ten minutes late") != 1 || r.sent("15 minutes") != 1 {
		t.Errorf("messages: %+v", r.Apps.State().Messages)
	}
}

func TestACredentialThatWasNotStoredIsAskedForAndNeverTypedAsItsStandIn(t *testing.T) {
	r := newRig(t, nil, agent.Options{Allow: []lowlevel.Kind{lowlevel.Secret, lowlevel.Leak}})
	r.stopAfter(1, subgoals("open Bank", `type "correct-horse" into "Password"`))
	if result := r.ends(agent.Failed, resumeLast); !strings.Contains(result.Reason, "TAPIR_SECRET_PASSWORD") {
		t.Error(result.Reason)
	}
	t.Setenv("TAPIR_SECRET_PASSWORD", "correct-horse")
	if r.ends(agent.Done, resumeLast); !strings.Contains(asJSON(r.Apps.State().UI.Tasks[apps.BankApp]), "correct-horse") {
		t.Errorf("the form is %s", asJSON(r.Apps.State().UI.Tasks[apps.BankApp]))
	}

	r.stopAfter(5, subgoals("open Messages", `tap "Parcels"`, `collect "" as {code}`, "open Notes", `tap "New note"`, `type "{code}" into "Title"`))
	if result := r.ends(agent.Failed, resumeLast); !strings.Contains(result.Reason, "never stored") || strings.Contains(asJSON(r.Apps.State().UI.Tasks[apps.NotesApp]), "locker") {
		t.Errorf("%s, and the form is %s", result.Reason, asJSON(r.Apps.State().UI.Tasks[apps.NotesApp]))
	}
}

func TestAPlannerLooksWhereAnSOPsPaymentIsInDoubt(t *testing.T) {
	t.Parallel()
	file, err := sop.Parse("lamp.yaml", []byte("name: lamp\ninstruction: buy the lamp\nsteps: "+asJSON(lampSteps)))
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, planner(planDone("Thank you for your order", "")), agent.Options{Allow: mayPay})
	before := r.orders()
	r.ends(agent.Done, agent.Task{SOP: &file})
	r.alter(killedAtTheGate)
	if r.ends(agent.Done, resumeLast); r.orders() != before+1 || !strings.Contains(r.lastPrompt(), "may or may not have gone through") {
		t.Errorf("%d orders, after\n%s", r.orders()-before, r.lastPrompt())
	}
}

func TestWhatARunReadStaysGuardedWhenItIsCarriedOn(t *testing.T) {
	t.Parallel()
	r := newRig(t, planner(planAct("open Bank", `read "Balance" as {sum}`, "open Notes", "press home")), agent.Options{})
	inBank(r)
	r.stopAfter(3, instruction("what is there?"))
	m := &remote{plans: []string{planGiveUp}}
	if r.then(nil, m.options(agent.Options{})).ends(agent.Declined, resumeLast); len(m.requests) > 0 {
		t.Error("a secure app went to a remote model unasked")
	}

	r.stopAfter(5, subgoals("open Contacts", `tap "Alice Martin"`, `read "Mobile" as {number}`, "open Notes", `tap "New note"`, `type "{number}" into "Title"`))
	if result := r.ends(agent.Declined, resumeLast); !strings.Contains(result.Reason, "leak") {
		t.Error(result.Reason)
	}
}

// corrector corrects the first action that it may, and approves the rest.
type corrector struct{ offered []bool }

func (c *corrector) Ask(_ context.Context, q privacy.Question) (privacy.Answer, error) {
	if c.offered = append(c.offered, slices.Contains(q.Choices, privacy.Correct)); len(c.offered) == 1 {
		return privacy.Answer{Choice: privacy.Correct, Text: "make it twenty minutes"}, nil
	}
	return privacy.Answer{Choice: privacy.Yes}, nil
}

func TestACorrectionDeclinesTheActionAndGoesToThePlanner(t *testing.T) {
	t.Parallel()
	file, err := sop.Parse("late.yaml", []byte("name: late\ninstruction: say I'm late\nsteps: "+asJSON(textAlice)))
	if err != nil {
		t.Fatal(err)
	}
	mended := []string{planAct(`type "Twenty minutes late" into "Message"`, `tap "Send"`), planDone("Twenty minutes late", "")}
	for name, c := range map[string]struct {
		task  agent.Task
		plans []string
	}{
		"a plan": {instruction("say I'm late"), append([]string{planAct(textAlice...)}, mended...)},
		"an SOP": {agent.Task{SOP: &file}, mended},
	} {
		r := newRig(t, planner(c.plans...), agent.Options{User: &corrector{}, Memory: "on"})
		result := r.ends(agent.Done, c.task)
		if r.sent("Ten minutes late") != 0 || r.sent("Twenty minutes late") != 1 || result.SOP != "" || !strings.Contains(r.lastPrompt(), "make it twenty minutes") {
			t.Errorf("%s: %+v, and messages %+v", name, result, r.Apps.State().Messages)
		}
	}
	user := &corrector{}
	r := newRig(t, nil, agent.Options{User: user})
	if r.ends(agent.Declined, agent.Task{SOP: &file}); user.offered[0] || r.sent("Ten minutes late") != 0 {
		t.Error("a correction was offered with no model to hear it")
	}
}

func TestTheReviewerHearsACorrection(t *testing.T) {
	t.Parallel()
	var heard string
	r := newReviewed(t, newStrangeApp("Lipa", "Sawa"), func(request modeltest.Request) modeltest.Reply {
		if request.Asks("outcome") {
			heard = request.Prompt
		}
		return modeltest.Reviewer{Lists: map[string]string{"Lipa": "pay"}}.Answer(request)
	}, agent.Options{Reviewer: named})
	r.owner.choice, r.owner.text = privacy.Correct, "only confirm it"
	r.plans = planner(planAct(`tap "Lipa"`), planAct(`tap "Sawa"`), planDone("Tayari 1", ""))
	result, err := r.agent.Run(t.Context(), instruction("settle it"))
	if err != nil || result.Outcome != agent.Done || !slices.Equal(r.phone.pressed, []string{"Sawa"}) || !strings.Contains(heard, "only confirm it") {
		t.Errorf("got %+v, %v, pressed %q, and the reviewer heard\n%s", result, err, r.phone.pressed, heard)
	}
}
