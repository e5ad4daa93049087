package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/phone/target"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/shell"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
	"github.com/tapir/tapir/privacy"
	"github.com/tapir/tapir/sop"
)

func inBank(r *rig) {
	r.Apps.Edit(func(s *apps.State) {
		*s = *onPage(apps.BankApp, apps.Page{})
		s.Bank.SignedIn = true
	})
}

func (m *remote) saw(text string) bool {
	return slices.ContainsFunc(m.requests, func(r modeltest.Request) bool { return strings.Contains(r.Prompt, text) })
}

const balance = "2,480.75"

func TestWhatWasOpenBeforeARunIsNotSentOrKept(t *testing.T) {
	t.Parallel()
	m := &remote{plans: []string{planAct(`open "Nowhere"`), planAct("open Notes"), planAct(`tap "New note"`), planDone("Title", "")}}
	r := newRig(t, nil, m.options(agent.Options{}))
	inBank(r)
	if _, err := r.agent.Run(t.Context(), instruction("start a note")); err != nil || len(m.requests) < 4 {
		t.Fatal(len(m.requests), err)
	}
	if m.saw(balance) || strings.Contains(testenv.EveryByte(t, r.home), balance) {
		t.Error("the balance was sent, or is in the journal")
	}
}

func TestASecureAppIsShownToARemoteModelOnlyAfterAYes(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string][]string{
		"asked to look": {"look"}, "passed through": {"open Bank", `read "Balance" as {sum}`, "open Notes"},
	} {
		for _, choice := range []privacy.Choice{privacy.No, privacy.Yes} {
			m, user := &remote{plans: []string{planAct(steps...), planAct("press home"), `{"status":"give_up"}`}}, &answerer{choice: choice}
			r := newRig(t, nil, m.options(agent.Options{User: user}))
			inBank(r)
			r.ends(map[privacy.Choice]agent.Outcome{privacy.No: agent.Declined, privacy.Yes: agent.Failed}[choice], instruction("what is there?"))
			askedOnce := len(user.asked) == 1 && user.asked[0].Kinds[0] == lowlevel.Leak && user.asked[0].App == apps.BankApp
			if !askedOnce || m.saw(balance) != (choice == privacy.Yes) {
				t.Errorf("%s, after %q: asked %s; the balance was sent: %t", name, choice, asJSON(user.asked), m.saw(balance))
			}
		}
	}
}

func refuseContacts(r *rig) {
	r.Install("content", func(_ context.Context, c *shell.Call) int {
		return c.Fail(0, "Error while accessing provider:com.android.contacts\njava.lang.SecurityException: Permission Denial")
	})
}

func TestNamesThatCannotBeHiddenAreSentOnlyAfterAYes(t *testing.T) {
	t.Parallel()
	for choice, outcome := range map[privacy.Choice]agent.Outcome{privacy.No: agent.Declined, privacy.Yes: agent.Failed} {
		m, user := &remote{plans: []string{planAct("open Messages"), `{"status":"give_up"}`}}, &answerer{choice: choice}
		r := newRig(t, nil, m.options(agent.Options{User: user}))
		refuseContacts(r)
		r.ends(outcome, instruction("who wrote?"))
		askedOnce := len(user.asked) == 1 && user.asked[0].Kinds[0] == lowlevel.Leak
		if !askedOnce || m.saw("Alice") != (choice == privacy.Yes) {
			t.Errorf("after %q: asked %s; the name was sent: %t", choice, asJSON(user.asked), m.saw("Alice"))
		}
	}
}

func TestAGuestSeesNoNamesThatCannotBeHidden(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{})
	refuseContacts(r)
	r.ends(agent.Done, subgoals("open Messages")) // the user's own steps send nothing anywhere
	guest, err := r.agent.Guest()
	if err != nil {
		t.Fatal(err)
	}
	_, lookErr := guest.Look(t.Context(), perception.Want{})
	result, err := guest.Run(t.Context(), subgoals(`collect "" as {rows}`))
	if err != nil || lookErr == nil || result.Outcome != agent.Declined || strings.Contains(asJSON(result), "Alice") {
		t.Errorf("%v, %v, %s", lookErr, err, asJSON(result))
	}
}

func TestAGuestSeesNothingOfASecureAppWithoutAYes(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{})
	guest, err := r.agent.Guest()
	if err != nil {
		t.Fatal(err)
	}
	for _, steps := range [][]string{{`read "Balance"`}, {"open Notes", "open Bank"}, {`open "Nowhere"`}} {
		inBank(r)
		screen, lookErr := guest.Look(t.Context(), perception.Want{})
		heard := screen.Render(0)
		result, err := guest.Run(t.Context(), agent.Task{Subgoals: steps, OnEvent: func(e agent.Event) {
			if heard += asJSON(e); e.Screen != nil {
				heard += e.Screen.Render(0)
			}
		}})
		if err != nil || lookErr == nil || result.Outcome == agent.Done || strings.Contains(heard, balance) {
			t.Errorf("%q: %v, %v, after\n%s", steps, lookErr, err, heard)
		}
	}
}

func TestAGuestGetsValuesMasked(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil, agent.Options{Allow: policy.AllKinds()})
	guest, err := r.agent.Guest()
	if err != nil {
		t.Fatal(err)
	}
	result, err := guest.Run(t.Context(), subgoals("open Messages", `collect "" as {rows}`))
	if said := asJSON(result); err != nil || !strings.Contains(said, "[NAME_1]") || strings.Contains(said, "Alice") || strings.Contains(said, "482913") {
		t.Errorf("%s, %v", said, err)
	}
}

func TestTheFirstUseOfARemoteModelSaysWhatItSees(t *testing.T) {
	t.Parallel()
	m := &remote{plans: []string{`{"status":"give_up"}`}}
	r := newRig(t, nil, m.options(agent.Options{}))
	for range 2 {
		r.ends(agent.Failed, instruction("do something"))
	}
	if said := asJSON(r.events); strings.Count(said, "remote is remote") != 1 || strings.Count(said, "tapir audit") != 1 {
		t.Error(said)
	}
}

func TestAPasswordSignsInHoweverItWasGivenAndNoModelSeesIt(t *testing.T) {
	t.Parallel()
	const password = "maple drum"
	signIn := func(value string) []string {
		return []string{"open Bank", `type "sam" into "Username"`, `type "` + value + `" into "Password"`, `tap "Sign in"`}
	}
	byName := []string{planAct(signIn("{{secret:password}}")...), planDone("Balance", "")}
	written := sop.SOP{Name: "in", Instruction: "let me in with {pass}"}
	for _, text := range signIn("{pass}") {
		written.Steps = append(written.Steps, sop.Step{Do: text})
	}
	for name, c := range map[string]struct {
		task  agent.Task
		plans []string
	}{
		"in the instruction": {instruction("sign in to Bank as sam, the password is " + password), byName},
		"as an answer":       {instruction("sign in to Bank"), append([]string{`{"status":"ask","message":"What is the password?"}`}, byName...)},
		"in a step":          {subgoals(signIn(password)...), byName},
		"as a value":         {agent.Task{SOP: &written, Values: map[string]string{"pass": password}}, byName},
	} {
		answer := func(context.Context, string, string) (string, error) { return password, nil }
		r := newRig(t, planner(c.plans...), agent.Options{Allow: []lowlevel.Kind{lowlevel.Secret, lowlevel.Grant}, Ask: answer})
		r.Apps.Edit(func(s *apps.State) { s.Bank.SignedIn, s.Bank.Password = false, password })
		r.ends(agent.Done, c.task)
		seen := asJSON(r.events) + testenv.EveryByte(t, r.home)
		for _, request := range r.requests {
			seen += request.Prompt
		}
		if !r.Apps.State().Bank.SignedIn || strings.Contains(seen, "maple") {
			t.Errorf("%s: signed in %t, after %s", name, r.Apps.State().Bank.SignedIn, asJSON(r.events))
		}
	}
}

func TestAnImageIsReadAtMostOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for tesseract is a shell script")
	}
	phone, bin := simtest.New(t), t.TempDir()
	script := "#!/bin/sh\nif [ $1 = --list-langs ]; then echo eng; else echo >>'" + bin + "/readings'; fi\n"
	if err := os.WriteFile(filepath.Join(bin, "tesseract"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv("TAPIR_SECRET_ANY", "makes-every-image-suspect")
	m := &remote{plans: []string{`{"action":"tap","x":500,"y":500}`}}
	images := &imageCounter{}
	own := agent.Parts{Traits: models.Traits{Vision: true}, WrapPhone: func(p privacy.Phone) privacy.Phone { images.Phone = p; return target.AsVirtual(images) }}
	r := rigOn(t, phone, nil, m.options(agent.Options{Allow: policy.AllKinds(), Screenshots: true, Own: own}))
	r.Apps.Edit(func(s *apps.State) { *s = *onPage(apps.GameApp, apps.Page{}) })
	_, err := r.agent.Run(t.Context(), subgoals("hit the target somehow"))
	readings, _ := os.ReadFile(filepath.Join(bin, "readings"))
	if err != nil || len(m.requests) == 0 || len(readings) == 0 || len(readings) > images.n {
		t.Errorf("%d readings of %d images, with %d requests: %v", len(readings), images.n, len(m.requests), err)
	}
}

type imageCounter struct {
	privacy.Phone
	n int
}

func (c *imageCounter) count(s perception.Screen, err error) (perception.Screen, error) {
	if s.Image != nil {
		c.n++
	}
	return s, err
}

func (c *imageCounter) Look(ctx context.Context, want perception.Want) (perception.Screen, error) {
	return c.count(c.Phone.Look(ctx, want))
}

func (c *imageCounter) Do(ctx context.Context, a lowlevel.Action, on perception.Screen, want perception.Want) (perception.Screen, error) {
	return c.count(c.Phone.Do(ctx, a, on, want))
}
