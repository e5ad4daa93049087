package agent_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/privacy"
)

// remote is a model that counts as remote. Its plans may say $EMAIL, $PHONE and
// so on for the last such placeholder that it has been shown.
type remote struct {
	plans    []string
	requests []modeltest.Request
}

func (m *remote) options(o agent.Options) agent.Options {
	o.Own.Traits.Name, o.Own.Model = "remote", modeltest.Script(m.reply)
	return o
}

func (m *remote) reply(r modeltest.Request) modeltest.Reply {
	m.requests = append(m.requests, r)
	plan := m.plans[min(len(m.requests), len(m.plans))-1]
	return modeltest.Reply{Text: os.Expand(plan, func(sort string) string {
		seen := append([]string{""}, regexp.MustCompile(`\[`+sort+`_\w+\]`).FindAllString(r.Prompt, -1)...)
		return seen[len(seen)-1]
	})}
}

func (m *remote) neverSaw(t *testing.T, values ...string) {
	t.Helper()
	for _, r := range m.requests {
		for _, value := range values {
			if strings.Contains(r.System+r.Prompt+string(r.Schema), value) {
				t.Errorf("%q was sent:\n%s", value, r.Prompt)
			}
		}
	}
}

func homeWithPolicy(t *testing.T, policy string) string {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "policy.yaml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestEvidenceMayBeAHiddenName(t *testing.T) {
	t.Parallel()
	m := &remote{plans: []string{planAct("open Settings", `tap "About phone"`), planDone("$WORD", "")}}
	r := newRig(t, nil, m.options(agent.Options{Home: homeWithPolicy(t, "hide: [Zed Quill]")}))
	r.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = "Zed Quill" })
	r.ends(agent.Done, instruction("find Zed Quill"))
	m.neverSaw(t, "Quill")
}

func TestARemoteModelAddsAContactThatItNeverSees(t *testing.T) {
	t.Parallel()
	const name = `Zed "Z" {x} into Quill`
	m := &remote{plans: []string{
		planAct(`open Contacts`, `tap "Create contact"`, `type "$WORD" into "Name"`, `type $PHONE into Phone`, `type "$EMAIL" into "Email"`, `tap "Save"`),
		planDone("$PHONE", "saved $EMAIL"),
	}}
	r := newRig(t, nil, m.options(agent.Options{Home: homeWithPolicy(t, "hide: ['"+name+"']")}))
	result := r.ends(agent.Done, instruction("add "+name+", +44 20 7946 0958, zed@quill.example"))

	saved := slices.ContainsFunc(r.Apps.State().Contacts, func(c apps.Contact) bool {
		return c.Name == name && c.Phone == "+44 20 7946 0958" && c.Email == "zed@quill.example"
	})
	if !saved || result.Answer != "saved zed@quill.example" {
		t.Errorf("answered %q, with the contacts %+v", result.Answer, r.Apps.State().Contacts)
	}
	m.neverSaw(t, "Zed", "uill", "7946")
}

func TestAConstrainedModelsChoicesAreMaskedToo(t *testing.T) {
	t.Parallel()
	m := &remote{plans: []string{planAct(`open Contacts`, `tap "Create contact"`), planAct(`type "$PHONE" into "Phone"`), planDone(`"Phone" is "$PHONE"`, "")}}
	o := m.options(agent.Options{})
	o.Own.Traits.Constrained = true
	newRig(t, nil, o).ends(agent.Done, instruction("enter the phone +44 20 7946 0958, my password is hunter22x"))

	m.neverSaw(t, "7946", "hunter22x")
	if schema := string(m.requests[1].Schema); !strings.Contains(schema, `type \"[PHONE_1]\" into \"Phone\"`) {
		t.Errorf("the placeholder can't be typed: %s", schema)
	}
}

func TestAPlaceholderIsNoWayRoundLeak(t *testing.T) {
	t.Parallel()
	for _, allow := range [][]lowlevel.Kind{nil, {lowlevel.Leak}} {
		m := &remote{plans: []string{
			planAct(`open Messages`),
			planAct(`open Notes`, `tap "New note"`, `type "locker $CODE" into "Title"`, `tap "Save"`),
			planDone("locker $CODE", ""),
		}}
		r := newRig(t, nil, m.options(agent.Options{Allow: allow}))
		result := r.ends(map[bool]agent.Outcome{true: agent.Declined, false: agent.Done}[allow == nil], instruction("note my locker code"))
		noted := slices.ContainsFunc(r.Apps.State().Notes, func(n apps.Note) bool { return n.Title == "locker 482913" })
		if noted != (allow != nil) || allow == nil && !strings.Contains(result.Reason, "--allow leak") {
			t.Errorf("with %v allowed: noted %t, %q, after\n%s", allow, noted, result.Reason, m.requests[len(m.requests)-1].Prompt)
		}
		m.neverSaw(t, "482913")
	}
}

// legible is what tesseract, on its own, reads in an image.
func legible(t *testing.T, img image.Image) string {
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "tesseract"), "stdin", "stdout", "--psm", "11")
	cmd.Stdin, cmd.Env = &file, append(os.Environ(), "OMP_THREAD_LIMIT=1")
	text, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPersonalDataIsPaintedOutOfARemoteModelsImage(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "tesseract")
	for _, local := range []bool{true, false} {
		m := &remote{plans: []string{`{"action":"key","text":"back"}`}}
		r := newRig(t, nil, m.options(agent.Options{Own: agent.Parts{Traits: models.Traits{Vision: true, Local: local}}}))
		r.Apps.Edit(func(s *apps.State) { *s = *onPage(apps.ContactsApp, apps.Page{Name: "contact", Arg: "0"}) })
		r.ends(agent.Done, subgoals("leave this page somehow"))

		text := legible(t, m.requests[0].Image)
		if !strings.Contains(text, "Mobile") || strings.Contains(text, "Alice") != local || strings.Contains(text, "555") != local || strings.Contains(text, "example") != local {
			t.Errorf("local %t: the image reads %q", local, text)
		}
		if !local {
			m.neverSaw(t, "555-01", "alice@", "Martin")
		}
	}
}

func TestAnImageThatCannotBeMaskedIsBlind(t *testing.T) {
	phones := map[privacy.Choice]*simtest.Phone{privacy.No: simtest.New(t), privacy.Yes: simtest.New(t)}
	t.Setenv("PATH", "") // no tesseract
	for choice, phone := range phones {
		m, user := &remote{plans: []string{`{"action":"key","text":"home"}`}}, &answerer{choice: choice}
		r := rigOn(t, phone, nil, m.options(agent.Options{User: user, Own: agent.Parts{Traits: models.Traits{Vision: true}}}))
		r.Apps.Edit(func(s *apps.State) { *s = *onPage(apps.GameApp, apps.Page{}) })
		r.ends(map[privacy.Choice]agent.Outcome{privacy.No: agent.Declined, privacy.Yes: agent.Done}[choice], subgoals("leave this game somehow"))

		if len(user.asked) != 1 || user.asked[0].Kinds[0] != lowlevel.Blind || (len(m.requests) > 0) != (choice == privacy.Yes) {
			t.Errorf("after %q: asked %s, and sent %d requests", choice, asJSON(user.asked), len(m.requests))
		}
	}
}

func TestARemotePlannerTakesNoBranchOnAPartOfAHiddenValue(t *testing.T) {
	for _, subject := range []string{"{v}", `"Device name"`} {
		m := &remote{plans: []string{
			planAct("open Settings", `tap "About phone"`, `read "Device name" as {v}`,
				"if "+subject+` contains "quill"`, `let {branch} = "if"`, "else", `let {branch} = "else"`, "end"),
			planGiveUp,
		}}
		r := newRig(t, nil, m.options(agent.Options{}))
		r.Apps.Edit(func(s *apps.State) { s.Settings.DeviceName = "zed@quill.example" })
		result := r.ends(agent.Failed, instruction("look around"))
		told := slices.ContainsFunc(r.events, func(e agent.Event) bool { return strings.Contains(e.Failure, "hidden from the model") })
		if !told || result.Values["branch"] != "" {
			t.Errorf("%s: the step failed: %t; the values are %v", subject, told, result.Values)
		}
	}
}
